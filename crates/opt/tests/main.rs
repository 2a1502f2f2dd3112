//! Each file in `passes/` names its steps on its first line, and has what they make of it beside it.
//! Every function but those named `helper…` is a root. `UPDATE_EXPECT=1` rewrites the expected files.

use std::path::Path;

use scoria_ir::{Decor, Module};
use scoria_opt::{Moment, Options, Pass, Recipe, Step};
use scoria_spirv::{Capability, Decoration, LinkageType, TargetEnv};

fn module_of(text: &str) -> Module {
    let mut module = scoria_ir::parse(text).unwrap();
    module.require_capability(Capability::Shader);
    module.require_capability(Capability::Linkage);
    for function in module.functions() {
        let name = module[function].name.unwrap();
        if !module[name].starts_with("helper") && &module[name] != "main" {
            let operands = [name.into(), LinkageType::Export.0.into()].into();
            module[function].decorations.push(Decor { kind: Decoration::LinkageAttributes, operands });
        }
    }
    scoria_ir::verify(&module).unwrap();
    module
}

fn steps_of(text: &str) -> Vec<Step> {
    let step = |name| match name {
        "-O" => Step::Recipe(Recipe::Speed),
        "-Os" => Step::Recipe(Recipe::Size),
        _ => Step::Pass(Pass::from_name(name).unwrap()),
    };
    text.lines().next().unwrap().strip_prefix("// steps:").unwrap().split_whitespace().map(step).collect()
}

/// Runs the steps, checks the module after each and as written, and gives it as the last step left it.
fn run(text: &str, options: &Options) -> (String, u64) {
    let (mut module, steps) = (module_of(text), steps_of(text));
    if text.contains("// resolves resources") {
        scoria_opt::resolve_resources(&mut module).unwrap();
        scoria_ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{module}"));
    }
    let shows_lowering = steps.contains(&Step::Pass(Pass::LowerExits));
    let mut shown = module.to_string();
    let rewrites = scoria_opt::run(&mut module, &steps, options, &mut |moment, pass, module| {
        if moment == Moment::After {
            scoria_ir::verify(module).unwrap_or_else(|error| panic!("after {pass:?}: {error}\n{module}"));
            if shows_lowering || pass != Pass::LowerExits {
                shown = module.to_string();
            }
        }
    });
    let words = scoria_spirv_writer::write(&module).unwrap();
    if let Err(errors) = scoria_validate::validate(&words, &scoria_validate::Options::new(TargetEnv::Universal1_6)) {
        panic!("{}\n{module}", errors[0]);
    }
    let without_linkage = |line: &str| match line.split_once(" [LinkageAttributes") {
        Some((head, rest)) => format!("{head}{}\n", rest.split_once(']').unwrap().1),
        None => format!("{line}\n"),
    };
    (shown.split_once("\n\n").unwrap().1.trim_start().lines().map(without_linkage).collect(), rewrites)
}

fn cases() -> Vec<(std::path::PathBuf, String)> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap();
    let inputs = files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "ir");
    inputs.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn passes_give_the_expected_code() {
    assert!(!cases().is_empty());
    for (path, text) in cases() {
        println!("{}", path.display());
        expect_test::expect_file![path.with_extension("expected")].assert_eq(&run(&text, &Options::default()).0);
    }
}

#[test]
fn stopping_after_any_rewrite_leaves_a_valid_module() {
    for (path, text) in cases() {
        println!("{}", path.display());
        let (whole, rewrites) = run(&text, &Options::default());
        let limited = |limit| run(&text, &Options { rewrite_limit: Some(limit), ..Options::default() });
        (0..=rewrites).for_each(|limit| assert!(limited(limit).1 <= limit));
        assert_eq!(limited(rewrites + 1).0, whole);
    }
}

#[test]
fn calls_that_double_forty_times_stop_at_the_budget() {
    let mut text =
        "// steps: inline\n%n: ptr<Private, u32> = Variable\nfn @helper0() -> void {\nStore %n 1_u32\nreturn\n}\n"
            .to_owned();
    for level in 1..=40 {
        let (name, call) = (
            if level == 40 { "top".to_owned() } else { format!("helper{level}") },
            format!("FunctionCall @helper{}\n", level - 1),
        );
        text += &format!("fn @{name}() -> void {{\n{call}{call}return\n}}\n");
    }
    let mut module = module_of(&text);
    scoria_opt::run(&mut module, &steps_of(&text), &Options::default(), &mut |_, _, _| {});
    scoria_ir::verify(&module).unwrap();
    assert!(module.reachable_functions().len() > 1 && module.value_count() < 1 << 21);
}

#[test]
fn a_resource_that_is_never_set_is_an_error() {
    let mut module = module_of(
        "fn @read() -> u32 {
            %local: ptr<Function, image<f32, 2D, 0, 0, 0, 1, Unknown>> = Variable
            %image: image<f32, 2D, 0, 0, 0, 1, Unknown> = Load %local
            %levels: u32 = ImageQueryLevels %image
            return %levels
        }",
    );
    let error = scoria_opt::resolve_resources(&mut module).unwrap_err();
    assert_eq!(error.message, "this resource is used before it is given a value");
}
