//! The front end's tests are shaders, compiled through the library so that their resources are resolved:
//!
//! - `values/` check their own results, on the CPU executor.
//! - `modules/` say what their SPIR-V must hold, in lines such as `// 2 × OpImageFetch`.
//! - `errors/` have their diagnostics beside them. `UPDATE_EXPECT=1` rewrites those.
//!
//! A line such as `// options: 2018 16-bit` changes how a shader is compiled.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use scoria::{
    BindingShift, BufferLayout, Compiled, Compiler, Diagnostic, Error, HlslConventions, Include, Optimization, Options,
    ResourceKind, Source, Target,
};
use scoria_cpu::{Descriptor, Resources, Settings};

struct Shader {
    path: PathBuf,
    text: String,
}

fn test_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

fn shaders(folder: &str) -> Vec<Shader> {
    let paths = std::fs::read_dir(test_folder().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "hlsl").collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| Shader { text: std::fs::read_to_string(&path).unwrap(), path }).collect()
}

impl Shader {
    fn options(&self, optimization: Optimization) -> Options {
        let mut options = Options::default();
        (options.target, options.optimization) = (Target::VULKAN_1_2, optimization);
        for word in self.text.lines().filter_map(|line| line.strip_prefix("// options: ")).flat_map(|it| it.split(' '))
        {
            match word {
                "2018" => options.hlsl.version = 2018,
                "16-bit" => options.hlsl.sixteen_bit_types = true,
                "glslang" => options.hlsl.conventions = HlslConventions::Glslang,
                "direct3d" => options.hlsl.layout = BufferLayout::Direct3D,
                "shifted" => options.binding_shifts.push(BindingShift::new(ResourceKind::Texture, 10)),
                "optimized" => options.optimization = Optimization::Speed,
                target => options.target = target.parse().unwrap(),
            }
        }
        options
    }

    /// The module has been validated.
    fn compile_with(&self, options: &Options) -> Result<Compiled, Error> {
        let mut includer = |include: Include<'_>| {
            let contents = std::fs::read(self.path.with_file_name(include.name));
            contents.map(|contents| Source::new(include.name, contents)).map_err(|error| error.to_string())
        };
        let source = Source::new(self.path.file_name().unwrap().to_str().unwrap(), &self.text);
        Compiler::new(options).includer(&mut includer).compile(&source)
    }

    fn compile(&self, optimization: Optimization) -> Result<Compiled, Error> {
        self.compile_with(&self.options(optimization))
    }
}

fn describe(diagnostics: &[Diagnostic]) -> String {
    let mut text = String::new();
    for found in diagnostics {
        let place = found.location.as_ref().map_or(String::new(), |at| format!("{}:{}", at.line, at.column));
        writeln!(text, "{place}: {}: {}", found.severity, found.message).unwrap();
        for label in &found.labels {
            writeln!(text, "    {}:{}: {}", label.location.line, label.location.column, label.message).unwrap();
        }
        found.notes.iter().chain(&found.help).for_each(|line| writeln!(text, "    {line}").unwrap());
    }
    text
}

/// The line of the first check that fails.
fn run(compiled: &Compiled) -> Result<(), String> {
    let module = scoria_spirv_reader::read(compiled.module.words()).unwrap();
    let mut resources = Resources::default();
    for binding in 0..6 {
        resources
            .bindings
            .insert((0, binding), vec![Descriptor::Buffer(vec![0; 256]); 1 + usize::from(binding == 5) * 5]);
    }
    scoria_cpu::dispatch(&module, &Settings::default(), [1; 3], &mut resources).map_err(|error| error.to_string())?;
    let Descriptor::Buffer(bytes) = &resources.bindings[&(0, 0)][0] else { unreachable!() };
    match [0, 4].map(|at| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())) {
        [0, 1] => Ok(()),
        [line, _] => Err(format!("fails at line {line}")),
    }
}

#[test]
fn shaders_compute_the_right_values() {
    let mut wrong = String::new();
    for shader in shaders("values") {
        for (target, optimization) in
            [(Target::VULKAN_1_1, Optimization::None), (Target::VULKAN_1_3, Optimization::Speed)]
        {
            let mut options = shader.options(optimization);
            options.target = target;
            let compiled = shader.compile_with(&options).map_err(|error| describe(error.diagnostics()));
            if let Err(how) = compiled.and_then(|compiled| run(&compiled)) {
                writeln!(wrong, "{} with {optimization:?}: {how}", shader.path.display()).unwrap();
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn modules_hold_what_their_shaders_say() {
    let mut wrong = String::new();
    for shader in shaders("modules") {
        let name = shader.path.display();
        let text = match shader.compile(Optimization::Speed).and_then(|_| shader.compile(Optimization::None)) {
            Ok(compiled) => compiled.module.disassemble().unwrap(),
            Err(error) => {
                writeln!(wrong, "{name}: {}", describe(error.diagnostics())).unwrap();
                continue;
            }
        };
        let claims: Vec<_> =
            shader.text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(" × ")).collect();
        assert!(!claims.is_empty());
        for (count, pattern) in claims {
            let holds =
                |line: &&str| pattern.split(' ').all(|wanted| line.split_whitespace().any(|word| word == wanted));
            let found = text.lines().filter(holds).count();
            if found.to_string() != count {
                writeln!(wrong, "{name}: {found} × {pattern}, not {count}").unwrap();
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn errors_are_all_reported() {
    for shader in shaders("errors") {
        let error = shader.compile(Optimization::None).unwrap_err();
        expect_test::expect_file![shader.path.with_extension("expected")].assert_eq(&describe(error.diagnostics()));
    }
}

#[test]
fn dead_loops_go_and_every_thread_gets_the_same_bytes() {
    let path = test_folder().join("dead-loops.vert.hlsl");
    let shader = Shader { text: std::fs::read_to_string(&path).unwrap(), path };
    let mut options = shader.options(Optimization::Size);
    (options.target, options.invert_y, options.source_entry_point) = (Target::VULKAN_1_0, true, Some("MainVs".into()));
    (options.hlsl.conventions, options.hlsl.version) = (HlslConventions::Glslang, 2018);
    let first = shader.compile_with(&options).unwrap().module;
    assert_eq!(first.disassemble().unwrap().matches("OpLoopMerge").count(), 1);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                (0..250).for_each(|_| assert_eq!(shader.compile_with(&options).unwrap().module.words(), first.words()))
            });
        }
    });
}

fn compute_shader(globals: &str, body: &str) -> Shader {
    let text = format!("groupshared int x;\n{globals}\n[numthreads(1, 1, 1)] void main() {{ {body} }}");
    Shader { path: "made.comp.hlsl".into(), text }
}

fn errors_of(shader: &Shader) -> String {
    describe(shader.compile(Optimization::None).map(drop).unwrap_err().diagnostics())
}

#[test]
fn nesting_is_limited_and_the_limit_is_safe() {
    let makers: [fn(usize) -> Shader; 13] = [
        |n| compute_shader("", &format!("x = {}x{};", "(".repeat(n), ")".repeat(n))),
        |n| compute_shader("", &format!("x = {}x{};", "abs(".repeat(n), ")".repeat(n))),
        |n| compute_shader("", &format!("x = {}x;", "~".repeat(n))),
        |n| compute_shader("", &format!("x = {}x;", "(int)".repeat(n))),
        |n| compute_shader("", &format!("{}x;", "x = ".repeat(n))),
        |n| compute_shader("", &format!("{}x;", "x++, ".repeat(n))),
        |n| compute_shader("", &format!("x = {}0;", "x > 0 ? x : ".repeat(n))),
        |n| compute_shader("", &format!("{};", "if (x > 0) x--; else ".repeat(n))),
        |n| compute_shader("", &format!("{}x--;", "for (; x > 0;) ".repeat(n / 2))),
        |n| compute_shader("", &format!("int a = {}1{};", "{".repeat(n), "}".repeat(n))),
        |n| compute_shader(&format!("static int a{};", "[1]".repeat(n / 4)), ""),
        |n| compute_shader(&format!("{}{}", "namespace a {".repeat(n), "}".repeat(n)), ""),
        |n| compute_shader(&format!("{}{}", "struct A {".repeat(n), "};".repeat(n)), ""),
    ];
    for make in makers {
        make(190).compile(Optimization::None).unwrap();
        let errors = errors_of(&make(20_000));
        assert!(errors.contains("nested deeper than the limit"), "{errors}");
    }
    compute_shader("", &format!("x = {}x;", "x + ".repeat(20_000))).compile(Optimization::None).unwrap();
}

#[test]
fn templates_without_an_end_are_stopped() {
    for (globals, body) in [
        ("template<int N> struct A { A<N + 1> a; };", "A<0> a;"),
        ("template<int N> void f() { f<N + 1>(); }", "f<0>();"),
        ("template<int N> struct A { static const int v = A<N + 1>::v; };", "x = A<0>::v;"),
        (
            "template<int N> using A = vector<int, N>; template<int N, int M = sizeof(A<N>)> void f(int a = f<N>()) {}",
            "f<1>(f<2>());",
        ),
    ] {
        assert!(!errors_of(&compute_shader(globals, body)).is_empty());
    }
    let doubling: String = (0..60).map(|n| format!("struct S{} {{ S{n} a, b; }};", n + 1)).collect();
    assert!(
        errors_of(&compute_shader(&format!("struct S0 {{}}; {doubling}"), "S60 s = (S60)x;"))
            .contains("the limit of 65536")
    );
}

#[test]
fn damaged_shaders_give_errors_or_valid_modules() {
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(rounds);
    for shader in ["values", "modules", "errors"].into_iter().flat_map(shaders) {
        let pieces: Vec<&str> = shader.text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_').collect();
        let options = shader.options(Optimization::None);
        for _ in 0..rounds {
            let mut damaged = pieces.clone();
            damaged[random.usize(..pieces.len())] = pieces[random.usize(..pieces.len())];
            let damaged = Shader { path: shader.path.clone(), text: damaged.concat() };
            let result = std::panic::catch_unwind(|| damaged.compile_with(&options).map(drop));
            let errors =
                result.unwrap_or_else(|_| panic!("{}", damaged.text)).err().map(|it| describe(it.diagnostics()));
            assert!(!errors.is_some_and(|errors| errors.contains("gave no reason")), "{}", damaged.text);
        }
    }
}
