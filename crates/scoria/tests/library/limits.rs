//! Vast and deep input ends in a result, or in an error that names a limit, on a small stack.

use scoria::*;

/// Unoptimized frames are several times as large. CI runs this optimized as well.
const STACK: usize = if cfg!(debug_assertions) { 4 << 20 } else { 1 << 20 };

const FRAMES: [(&str, &str, &str); 2] = [
    ("a.comp", "#version 450\nlayout(binding = 0) buffer B { float d[]; };\n", "void main()"),
    ("a.comp.hlsl", "RWStructuredBuffer<float> d;\n", "[numthreads(1, 1, 1)] void main()"),
];

/// What stands before, at the heart of and after a nest.
const NESTS: [[&str; 3]; 12] = [
    ["(", "x", " + 1.0)"],
    ["x * (", "x", ")"],
    ["sin(", "x", ")"],
    ["- ", "x", ""],
    ["d[int(", "x", ")]"],
    ["d[1] > x ? d[2]++ : ", "x", ""],
    ["x += ", "x", ""],
    ["{ x++; ", "", "}"],
    ["if (x > d[1]++) ", "x++;", ""],
    ["if (x > d[1]++) d[2] = x; else ", "x++;", ""],
    ["while (x > d[1]++) ", "x++;", ""],
    ["switch (int(d[1]++)) { case 1: ", "x++;", "}"],
];

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap();
}

fn compile(frame: (&str, &str, &str), globals: &str, body: &str, level: Optimization) -> Result<Module, String> {
    let (name, prelude, main) = frame;
    let source = Source::new(name, format!("{prelude}{globals}\n{main} {{ float x = d[0];\n{body}\nd[0] = x; }}"));
    let mut options = Options::default();
    options.optimization = level;
    let mut itself = |_: Include<'_>| Ok(Source::new("again.h", "#include \"again.h\"\n"));
    let compiled = Compiler::new(&options).includer(&mut itself).compile(&source);
    compiled.map(|it| it.module).map_err(|error| error.diagnostics()[0].message.clone())
}

fn translate(module: &Module) {
    module.to_msl(&Default::default()).unwrap();
    module.to_glsl(&Default::default()).unwrap();
    module.to_hlsl(&Default::default()).unwrap();
}

/// `line` for each number below `count`, with `@` as the number and `~` as the next one.
fn each(count: usize, line: &str) -> String {
    (0..count).map(|at| line.replace('@', &at.to_string()).replace('~', &(at + 1).to_string())).collect()
}

#[test]
fn the_deepest_nest_of_each_kind_goes_through_every_stage_and_a_deeper_one_names_the_limit() {
    on_small_stack(|| {
        for (frame, [before, heart, after]) in FRAMES.into_iter().flat_map(|frame| NESTS.map(|nest| (frame, nest))) {
            let nest = |depth: usize, level| {
                let nest = format!("{}{heart}{}", before.repeat(depth), after.repeat(depth));
                compile(frame, "", &if heart == "x" { format!("x = {nest};") } else { nest }, level)
            };
            let error = nest(100_000, Optimization::None).unwrap_err();
            assert!(error.contains("the limit of"), "{before}: {error}");
            let depths: Vec<usize> = (0..1024).collect();
            let deepest = depths.partition_point(|&depth| nest(depth, Optimization::None).is_ok()) - 1;
            assert!(deepest >= 64, "{before}: {deepest}");
            assert_eq!(nest(deepest + 1, Optimization::None).unwrap_err(), error);
            translate(&nest(deepest, Optimization::None).unwrap());
            nest(deepest, Optimization::Speed).unwrap();
        }
    });
}

#[test]
fn what_doubles_forty_times_names_its_limit() {
    on_small_stack(|| {
        let structs = format!("struct S0 {{ float a; }};\n{}", each(40, "struct S~ { S@ a; S@ b; };\n"));
        let macros = format!("#define M0\n{}M40", each(40, "#define M~ M@ M@\n"));
        let cases = [(&*structs, "65536"), (&*macros, "16777216"), ("#include \"again.h\"", "200")];
        for (frame, (globals, limit)) in FRAMES.into_iter().flat_map(|frame| cases.map(|case| (frame, case))) {
            // The languages share a preprocessor, which is slow unoptimized.
            if limit != "16777216" || frame == FRAMES[0] {
                let error = compile(frame, globals, "", Optimization::Speed).unwrap_err();
                assert!(error.contains(&format!("limit of {limit}")), "{error}");
            }
        }
    });
}

#[test]
fn an_array_of_four_billion_elements_names_the_limit_and_one_of_two_billion_compiles() {
    for frame in FRAMES {
        let copy = |count| format!("float a[{count}u], b[{count}u]; a[int(x)] = x; b = a; x = b[int(x)];");
        let error = compile(frame, "", &copy(4_000_000_000u32), Optimization::Speed).unwrap_err();
        assert!(error.contains("2147483647"), "{error}");
        translate(&compile(frame, "", &copy(2_000_000_000), Optimization::Speed).unwrap());
    }
}

#[test]
fn a_join_of_more_edges_than_a_phi_can_list_stays_in_memory() {
    let returns = format!("float pick(float a) {{ {} return a; }}", each(33_000, "if (a > @.5) return d[0]++;"));
    compile(FRAMES[0], &returns, "x = pick(x);", Optimization::Speed).unwrap();
    let breaks = format!("while (x > 0.0) {{ {} }}", each(33_000, "if (++x > 1.0) break;"));
    compile(FRAMES[0], "", &breaks, Optimization::Speed).unwrap();
}

fn assemble(globals: &str, body: &str) -> Module {
    let text = format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
         OpExecutionMode %main LocalSize 1 1 1\n%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%bool = OpTypeBool
         %uint = OpTypeInt 32 0\n%zero = OpConstant %uint 0\n%two = OpConstant %uint 2\n%some = OpSpecConstant %uint 1
         %maybe = OpSpecConstantTrue %bool\n{globals}\n%main = OpFunction %void None %fn\n{body}\nOpFunctionEnd"
    );
    Module::assemble(&Source::new("a.spvasm", text), Some(Target::default())).unwrap()
}

#[test]
fn the_deepest_module_goes_through_every_stage_and_a_deeper_one_names_the_limit() {
    const KINDS: [(&str, &str); 3] = [
        ("OpSelectionMerge %m@ None\nOpBranchConditional %maybe %h~ %m@", "OpBranch %m@"),
        ("OpSelectionMerge %m@ None\nOpSwitch %some %m@ 1 %h~", "OpBranch %m@"),
        ("OpLoopMerge %m@ %c@ None\nOpBranchConditional %maybe %h~ %m@", "OpBranch %c@\n%c@ = OpLabel\nOpBranch %h@"),
    ];
    on_small_stack(|| {
        for (head, tail) in KINDS {
            let nest = |depth: usize| {
                let open = each(depth, &format!("%h@ = OpLabel\nOpControlBarrier %two %two %zero\n{head}\n"));
                let close = (0..depth).rev().map(|at| format!("{tail}\n%m@ = OpLabel\n").replace('@', &at.to_string()));
                let close: String = close.collect();
                assemble("", &format!("%entry = OpLabel\nOpBranch %h0\n{open}%h{depth} = OpLabel\n{close}OpReturn"))
            };
            let mut options = Options::default();
            options.optimization = Optimization::Speed;
            Compiler::new(&options).optimize(&nest(449)).unwrap();
            translate(&nest(449));
            let error = Compiler::new(&options).optimize(&nest(1000)).unwrap_err();
            assert!(error.to_string().contains("the limit of 450"), "{error}");
        }
    });
}

#[test]
fn a_module_whose_structs_double_or_whose_bound_is_huge_names_the_limit() {
    let body = "%entry = OpLabel\nOpReturn";
    let doubling = assemble(&format!("%s0 = OpTypeStruct %bool\n{}", each(40, "%s~ = OpTypeStruct %s@ %s@\n")), body);
    assert!(doubling.to_msl(&Default::default()).unwrap_err().to_string().contains("the limit of 65536"));
    let mut words = assemble("", body).words().to_vec();
    words[3] = u32::MAX;
    let vast = Module::from_words(words).unwrap();
    for error in [vast.validate(Target::default()).unwrap_err(), vast.to_msl(&Default::default()).unwrap_err()] {
        assert!(error.to_string().contains("4194303"), "{error}");
    }
}

#[test]
fn a_module_cut_short_at_any_word_is_an_error() {
    let whole = compile(FRAMES[0], "", "while (x > d[1]) x = sin(x);", Optimization::None).unwrap();
    for length in 0..whole.words().len() {
        let Ok(module) = Module::from_words(whole.words()[..length].to_vec()) else { continue };
        assert!(module.validate(Target::default()).is_err(), "{length}");
        assert!(module.to_msl(&Default::default()).is_err(), "{length}");
        _ = module.disassemble();
    }
}

#[test]
fn a_vast_input_or_output_names_the_limit_of_a_target_that_takes_it_apart() {
    let shaders = [
        ("a.vert", "out float gl_ClipDistance[7]; void main() { gl_ClipDistance[1] = 1.0; }"),
        ("a.frag", "in float a[7]; out float o; void main() { o = interpolateAtCentroid(a[int(a[0])]); }"),
    ];
    let mut options = Options::default();
    options.auto_locations = true;
    for (name, text) in shaders {
        let small =
            Compiler::new(&options).compile(&Source::new(name, format!("#version 450\n{text}"))).unwrap().module;
        let text = small.disassemble().unwrap().replace("%uint 7\n", "%uint 30000000\n");
        let vast = Module::assemble(&Source::new("a.spvasm", text), None).unwrap();
        let mut metal = ToMslOptions::default();
        metal.version = (3, 0);
        for error in [vast.to_msl(&metal).unwrap_err(), vast.to_hlsl(&Default::default()).unwrap_err()] {
            assert!(error.to_string().contains("the limit of 4096"), "{error}");
        }
    }
}
