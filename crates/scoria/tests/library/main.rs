mod allocations;
mod limits;
mod translate;

use std::path::Path;

use scoria::*;

const SHADER: &str = "#version 450\n#include \"size.h\"\nlayout(local_size_x = SIZE) in;\nvoid main() {}\n";

/// Each shader's first line lists the capabilities, besides `Shader`, and the extensions that it must get.
#[test]
fn modules_declare_what_they_need_and_no_more() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/requirements");
    let paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let source = Source::new(path.to_str().unwrap(), std::fs::read(&path).unwrap());
        let (target, wanted) = source.text().lines().next().unwrap().trim_start_matches("// ").split_once(':').unwrap();
        let mut options = Options::default();
        options.target = target.parse().unwrap();
        let text = Compiler::new(&options).compile(&source).unwrap().module.disassemble().unwrap();
        let declared = text.lines().filter_map(|line| {
            line.trim()
                .strip_prefix("OpCapability ")
                .or(line.trim().strip_prefix("OpExtension "))
                .map(|name| name.trim_matches('"'))
        });
        let mut declared: Vec<&str> = declared.filter(|&name| name != "Shader").collect();
        declared.sort_unstable();
        assert_eq!(declared.join(" "), wanted.trim(), "{}", path.display());
    }
}

#[test]
fn a_closure_finds_includes_and_output_is_the_same_on_every_thread() {
    let (source, header) = (Source::new("a.comp", SHADER), Source::new("size.h", "#define SIZE 32"));
    let compile = || {
        let mut includer = |include: Include<'_>| {
            assert_eq!((include.name, include.from, include.angled), ("size.h", "a.comp", false));
            Ok(header.clone())
        };
        Compiler::new(&Options::default()).includer(&mut includer).compile(&source).unwrap().module
    };
    let module = compile();
    assert!(module.disassemble().unwrap().contains("LocalSize 32 1 1"));
    assert_eq!(std::thread::scope(|scope| scope.spawn(compile).join().unwrap()), module);
    assert_eq!(Module::from_bytes(&module.to_bytes()).unwrap(), module);
}

#[test]
fn errors_have_places_as_line_directives_number_them() {
    let source = Source::new("a.comp", "#version 450\n#line 40 \"made.glsl\"\n/* é */ #error no\nvoid main() {}");
    let error = Compiler::new(&Options::default()).compile(&source).unwrap_err();
    let at = error.diagnostics()[0].location.as_ref().unwrap();
    assert_eq!((at.file.as_str(), at.line, at.column), ("made.glsl", 40, 9));
    assert!(error.to_string().contains("40 | /* é */ #error no"), "{error}");
}

#[test]
fn the_observer_sees_both_ends_of_each_pass() {
    let mut options = Options::default();
    options.optimization = Optimization::Speed;
    let mut events = Vec::new();
    let mut observer = |event: PassEvent<'_>| events.push((event.pass.to_owned(), event.is_done));
    Compiler::new(&options)
        .observer(&mut observer)
        .compile(&Source::new("a.vert", "#version 450\nvoid main() {}"))
        .unwrap();
    assert!(!events.is_empty());
    assert!(events.chunks(2).all(|pair| pair[0].0 == pair[1].0 && !pair[0].1 && pair[1].1), "{events:?}");
}

#[test]
fn names_parse() {
    assert_eq!(Stage::from_file_name("dir.vert/sky.frag.glsl"), Some(Stage::Fragment));
    assert_eq!(Stage::from_file_name("frag"), None);
    assert_eq!(Target::VULKAN_1_0.with_spirv(1, 4), Some("vulkan1.1spv1.4".parse().unwrap()));
    assert_eq!(Target::VULKAN_1_0.with_spirv(1, 7), None);
    let values = ["true", "-0x10", "4294967296", "1e3"].map(|text| text.parse::<ConstantValue>().unwrap());
    assert_eq!(values, [true.into(), (-16).into(), (1_u64 << 32).into(), 1000.0.into()]);
}

#[test]
fn a_function_that_a_remark_names_is_written_before_the_remark() {
    let function = |name: &str, body: &str| {
        format!("%{name} = OpFunction %void None %fn\n%{name}_entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n")
    };
    let text = [
        "OpCapability Shader\nOpExtension \"SPV_KHR_non_semantic_info\"\n%notes = OpExtInstImport \"NonSemantic.Notes\"
         OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1
         %void = OpTypeVoid\n%fn = OpTypeFunction %void\n",
        &function("first", "%1 = OpFunctionCall %void %third"),
        &function("second", "%2 = OpExtInst %void %notes 1 %first %second"),
        &function("third", "%3 = OpExtInst %void %notes 1 %second"),
        &function("fourth", "%4 = OpExtInst %void %notes 1 %fourth"),
        &function("main", "%5 = OpFunctionCall %void %first\n%6 = OpFunctionCall %void %fourth"),
    ];
    let module = Module::assemble(&Source::new("a.spvasm", text.concat()), Some(Target::default())).unwrap();
    let mut options = Options::default();
    options.optimization = Optimization::Speed;
    let optimized = Compiler::new(&options).optimize(&module).unwrap().module;
    optimized.validate(Target::default()).unwrap();
    assert!(optimized.disassemble().unwrap().matches("OpExtInst ").count() >= 3);
}
