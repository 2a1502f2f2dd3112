//! Each shader in `translate/` names its targets on its first line, and has what they make of it beside it.

use std::path::Path;

use scoria::*;

fn compile(source: &Source, optimization: Optimization) -> Result<Module, Error> {
    let mut options = Options::default();
    (options.target, options.optimization, options.debug_info) = (Target::VULKAN_1_2, optimization, DebugInfo::Lines);
    Ok(Compiler::new(&options).compile(source)?.module)
}

/// The text, and the extension under which Scoria can read it back.
fn translate(module: &Module, target: &str) -> Result<(String, Vec<Diagnostic>, Option<&'static str>), Error> {
    if target == "opencl" {
        return module.to_opencl(&ToOpenClOptions::default()).map(|opencl| (opencl.source, opencl.warnings, None));
    }
    if let Some(model) = target.strip_prefix("hlsl") {
        let mut options = ToHlslOptions::default();
        options.shader_model = match model.split_once('.') {
            Some((major, minor)) => (major.parse().unwrap(), minor.parse().unwrap()),
            None => (6, 0),
        };
        return module.to_hlsl(&options).map(|hlsl| (hlsl.source, hlsl.warnings, Some(".hlsl")));
    }
    let mut options = ToGlslOptions::default();
    options.dialect = match target.strip_suffix("es") {
        Some(version) => GlslDialect::OpenGlEs(version.parse().unwrap()),
        None => target.parse().map_or(GlslDialect::Vulkan, GlslDialect::OpenGl),
    };
    module.to_glsl(&options).map(|glsl| (glsl.source, glsl.warnings, (target == "glsl").then_some("")))
}

#[test]
fn translations_are_as_expected_and_compile_again() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/translate");
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() != "expected");
    assert!(!paths.is_empty());
    for path in paths {
        let name = path.file_name().unwrap().to_str().unwrap();
        let (source, mut report) = (Source::new(name, std::fs::read(&path).unwrap()), String::new());
        for word in source.text().lines().next().unwrap().strip_prefix("// to:").unwrap().split_whitespace() {
            let (target, level) =
                word.strip_suffix("-O").map_or((word, Optimization::None), |it| (it, Optimization::Speed));
            report += &format!("==== {word}\n");
            let remarks = match translate(&compile(&source, level).unwrap(), target) {
                Ok((text, warnings, extension)) => {
                    if let Some(extension) = extension {
                        let again =
                            Source::new(&format!("{}{extension}", name.trim_end_matches(".hlsl")), text.clone());
                        compile(&again, Optimization::None).unwrap_or_else(|error| panic!("{error}\n{text}"));
                    }
                    report += &text;
                    warnings
                }
                Err(error) => error.diagnostics().to_vec(),
            };
            for remark in remarks {
                let line = remark.location.map_or(String::new(), |place| format!(" at line {}", place.line));
                report += &format!("{:?}{line}: {}\n", remark.severity, remark.message);
            }
        }
        expect_test::expect_file![path.with_file_name(format!("{name}.expected"))].assert_eq(&report);
    }
}
