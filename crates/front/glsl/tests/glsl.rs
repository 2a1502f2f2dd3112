//! The front end's tests are shaders:
//!
//! - `values/` check their own results, on the CPU executor.
//! - `modules/` say what their SPIR-V must hold, in lines such as `// 2 × NoContraction`.
//! - `errors/` have their diagnostics beside them. `UPDATE_EXPECT=1` rewrites those.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scoria_cpu::{Descriptor, Resources, Settings};
use scoria_glsl::{KEYWORDS, Options, Stage};
use scoria_ir::Module;
use scoria_source::{IncludeKind, Includer, Input, Session, SourceFile};
use scoria_spirv::{DisassembleOptions, TargetEnv};

struct Shader {
    path: PathBuf,
    text: String,
}

fn shaders(folder: &str) -> Vec<Shader> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| stage(path).is_some()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| Shader { text: std::fs::read_to_string(&path).unwrap(), path }).collect()
}

fn stage(path: &Path) -> Option<Stage> {
    Some(match path.extension()?.to_str()? {
        "vert" => Stage::Vertex,
        "tesc" => Stage::TessellationControl,
        "geom" => Stage::Geometry,
        "frag" => Stage::Fragment,
        "comp" => Stage::Compute,
        "mesh" => Stage::Mesh,
        "rgen" => Stage::RayGeneration,
        _ => return None,
    })
}

impl Includer for &Shader {
    fn include(&mut self, name: &str, _: IncludeKind, _: &SourceFile) -> Result<Arc<SourceFile>, String> {
        Ok(SourceFile::new(name, &std::fs::read(self.path.with_file_name(name)).map_err(|error| error.to_string())?))
    }
}

impl Shader {
    /// A verified module, or else the diagnostics as text.
    fn compile(&self, env: TargetEnv, optimizing: bool) -> Result<Module, String> {
        let options =
            Options { spirv: env.spirv_version().to_word(), optimizing, ..Options::new(stage(&self.path).unwrap()) };
        let (mut session, mut includer) = (Session::new(&KEYWORDS), self);
        let input = Input::new(SourceFile::new("main", self.text.as_bytes()), &mut includer);
        let Some(mut module) = scoria_glsl::compile(input, &options, &mut session) else {
            return Err(diagnostics(&session));
        };
        scoria_finish::assign_bindings(&mut module, &Default::default());
        scoria_finish::declare_requirements(&mut module);
        scoria_ir::verify(&module).unwrap_or_else(|error| panic!("{}: {error:?}\n{}", self.path.display(), self.text));
        Ok(module)
    }

    fn valid_module(&self, env: TargetEnv, optimizing: bool) -> (Module, Vec<u32>) {
        let name = self.path.display();
        let mut module = self.compile(env, optimizing).unwrap_or_else(|errors| panic!("{name}:\n{errors}"));
        scoria_opt::legalize(&mut module);
        let words = scoria_spirv_writer::write(&module).unwrap();
        scoria_validate::validate(&words, &scoria_validate::Options::new(env))
            .unwrap_or_else(|it| panic!("{name}: {}", it[0]));
        (module, words)
    }
}

fn diagnostics(session: &Session) -> String {
    let place = |span| session.sources.location(span).map_or(String::new(), |at| format!("{}:{}", at.line, at.column));
    let mut text = String::new();
    for found in session.diagnostics.iter() {
        writeln!(text, "{}: {:?}: {}", place(found.span), found.severity, found.message).unwrap();
        found.labels.iter().for_each(|label| writeln!(text, "    {}: {}", place(label.span), label.message).unwrap());
        found.notes.iter().chain(&found.help).for_each(|line| writeln!(text, "    {line}").unwrap());
    }
    text
}

#[test]
fn shaders_compute_the_right_values() {
    for shader in shaders("values") {
        for (env, optimizing) in
            [(TargetEnv::Vulkan1_1, false), (TargetEnv::Vulkan1_1, true), (TargetEnv::Vulkan1_3, true)]
        {
            let (module, _) = shader.valid_module(env, optimizing);
            let mut resources = Resources::default();
            resources.bindings.insert((0, 0), vec![Descriptor::Buffer(vec![0; 256])]);
            scoria_cpu::dispatch(&module, &Settings::default(), [1; 3], &mut resources).unwrap();
            let Descriptor::Buffer(bytes) = &resources.bindings[&(0, 0)][0] else { unreachable!() };
            let [failed, finished] = [0, 4].map(|at| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()));
            assert_eq!((failed, finished), (0, 1), "{} fails at line {failed} for {env:?}", shader.path.display());
        }
    }
}

#[test]
fn modules_hold_what_their_shaders_say() {
    let mut wrong = Vec::new();
    for shader in shaders("modules") {
        let env = shader.text.lines().find_map(|line| line.strip_prefix("// target: ")).unwrap_or("vulkan1.2");
        let (_, words) = shader.valid_module(env.parse().unwrap(), false);
        let text = scoria_spirv::disassemble(&words, &DisassembleOptions::default()).unwrap();
        let claims: Vec<_> =
            shader.text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(" × ")).collect();
        assert!(!claims.is_empty());
        for (count, pattern) in claims {
            let holds =
                |line: &&str| pattern.split(' ').all(|wanted| line.split_whitespace().any(|word| word == wanted));
            let found = text.lines().filter(holds).count();
            if found.to_string() != count {
                wrong.push(format!("{}: {found} × {pattern}, not {count}", shader.path.display()));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn errors_are_all_reported() {
    for shader in shaders("errors") {
        let errors = shader.compile(TargetEnv::Vulkan1_2, false).map(drop).unwrap_err();
        expect_test::expect_file![shader.path.with_extension("expected")].assert_eq(&errors);
    }
}

fn compute_shader(globals: &str, body: &str) -> Shader {
    Shader {
        path: "made.comp".into(),
        text: format!("#version 460\nshared int x;\n{globals}\nvoid main() {{ {body} }}"),
    }
}

#[test]
fn nesting_is_limited_and_the_limit_is_safe() {
    let makers: [fn(usize) -> Shader; 9] = [
        |n| compute_shader("", &format!("x = {}x{};", "(".repeat(n), ")".repeat(n))),
        |n| compute_shader("", &format!("x = {}x{};", "abs(".repeat(n), ")".repeat(n))),
        |n| compute_shader("", &format!("x = {}x;", "~".repeat(n))),
        |n| compute_shader("", &format!("{}x;", "x = ".repeat(n))),
        |n| compute_shader("", &format!("{}x;", "x++, ".repeat(n))),
        |n| compute_shader("", &format!("x = {}0;", "x > 0 ? x : ".repeat(n))),
        |n| compute_shader("", &"if (x > 0) x--; else ".repeat(n).chars().chain([';']).collect::<String>()),
        |n| compute_shader("", &format!("{}x--;", "for (; x > 0;) ".repeat(n))),
        |n| compute_shader(&format!("int a{};", "[1]".repeat(n / 4)), ""),
    ];
    for make in makers {
        make(240).valid_module(TargetEnv::Vulkan1_2, false);
        let errors = make(20_000).compile(TargetEnv::Vulkan1_2, false).map(drop).unwrap_err();
        assert!(errors.contains("nested deeper than the limit"), "{errors}");
    }
    compute_shader("", &format!("x = {}x;", "x + ".repeat(20_000))).valid_module(TargetEnv::Vulkan1_2, false);
}

#[test]
fn damaged_shaders_give_errors_or_sound_modules() {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    for shader in ["values", "modules", "errors"].into_iter().flat_map(shaders) {
        let pieces: Vec<&str> = shader.text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_').collect();
        for _ in 0..40 {
            let mut damaged = pieces.clone();
            damaged[below(pieces.len())] = pieces[below(pieces.len())];
            let damaged = Shader { path: shader.path.clone(), text: damaged.concat() };
            assert_ne!(damaged.compile(TargetEnv::Vulkan1_2, true).err(), Some(String::new()));
        }
    }
}
