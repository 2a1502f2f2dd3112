//! What the fuzzers do with their bytes. Nothing may panic, and the optimizer must keep a valid module valid.
//!
//! An input is a file and then one byte that chooses settings, so any shader with a byte added is a seed.

use scoria::{Compiler, DebugInfo, Language, Module, Optimization, Options, Source, Stage, Target};

const STAGES: [&str; 8] = ["comp", "frag", "vert", "geom", "tesc", "tese", "mesh", "rchit"];
const TARGETS: [&str; 4] = ["vulkan1.3", "vulkan1.0", "vulkan1.1", "spv1.6"];

fn split(input: &[u8]) -> Option<(&[u8], Options)> {
    let (&choice, file) = input.split_last()?;
    let mut options = Options::default();
    options.stage = STAGES[usize::from(choice & 7)].parse::<Stage>().ok();
    options.target = TARGETS[usize::from(choice >> 3 & 3)].parse::<Target>().ok()?;
    options.debug_info = if choice & 32 == 0 { DebugInfo::Names } else { DebugInfo::Debugger };
    (options.auto_bindings, options.auto_locations) = (true, true);
    Some((file, options))
}

pub fn source(input: &[u8], language: Language) {
    let Some((file, mut options)) = split(input) else { return };
    options.language = Some(language);
    match Compiler::new(&options).compile(&Source::new("input", file)) {
        Ok(compiled) => optimize_and_translate(&compiled.module, options),
        Err(error) => drop(error.to_string()),
    }
}

pub fn assembler(input: &[u8]) {
    if let Ok(module) = Module::assemble(&Source::new("input", input), None) {
        _ = module.disassemble();
    }
}

pub fn validator(input: &[u8]) {
    let Some((file, options)) = split(input) else { return };
    let Ok(module) = Module::from_bytes(file) else { return };
    _ = module.validate(options.target);
    _ = module.disassemble();
    _ = scoria_interface::reflect(module.words()).map(|reflection| reflection.to_json());
}

pub fn reader(input: &[u8]) {
    let Some((file, options)) = split(input) else { return };
    let Ok(module) = Module::from_bytes(file) else { return };
    if module.validate(options.target).is_ok() {
        optimize_and_translate(&module, options);
    } else {
        _ = module.with_ir(drop);
    }
}

pub fn layout(input: &[u8]) {
    _ = scoria::PipelineLayout::parse(&Source::new("input", input)).map_err(|error| error.to_string());
}

pub fn manifest(input: &[u8]) {
    _ = scoria_build::check_manifest(&Source::new("input", input)).map_err(|error| error.to_string());
}

fn optimize_and_translate(module: &Module, mut options: Options) {
    translate(module);
    (options.optimization, options.validate) = (Optimization::Speed, false);
    // The reader refuses a few things by name.
    let Ok(optimized) = Compiler::new(&options).optimize(module) else { return };
    if let Err(error) = optimized.module.validate(options.target) {
        panic!("the optimized module is invalid: {error}");
    }
}

/// One back end for each module, so that the fuzzer tries more modules.
fn translate(module: &Module) {
    match module.words().len() % 3 {
        0 => drop(module.to_msl(&Default::default())),
        1 => drop(module.to_glsl(&Default::default())),
        _ => drop(module.to_hlsl(&Default::default())),
    }
}
