//! The executor's tests. `cargo xtask operations` checks its arithmetic against a Vulkan driver.

mod compute;
mod findings;
mod stages;

use scoria::{Compiler, DebugInfo, Options, Source, Target};
use scoria_cpu::{Descriptor, Error, Report, Resources, Settings};

/// What comes before each compute shader.
const HEADER: &str = "#version 460
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_EXT_debug_printf : enable
layout(binding = 0) coherent buffer Data { uint data[]; };
#define ID gl_LocalInvocationIndex
#line 1
";

/// Compiles with line information.
fn module(name: &str, text: &str) -> scoria_ir::Module {
    let mut options = Options::default();
    (options.target, options.debug_info) = (Target::VULKAN_1_3, DebugInfo::Lines);
    load(&Compiler::new(&options).compile(&Source::new(name, text)).unwrap().module)
}

/// Validates a module, and gives its IR with the specialization constants at their defaults.
fn load(module: &scoria::Module) -> scoria_ir::Module {
    module.validate(Target::VULKAN_1_3).unwrap();
    let mut module = scoria_spirv_reader::read(module.words()).unwrap();
    scoria_opt::specialize(&mut module);
    module
}

/// Runs a compute shader on a `data` of zeros, and gives what is in it afterwards.
fn dispatch(text: &str, settings: &Settings, workgroups: u32, words: usize) -> Result<(Report, Vec<u32>), Error> {
    let mut resources = Resources::default();
    resources.bindings.insert((0, 0), vec![Descriptor::Buffer(vec![0; 4 * words])]);
    let report = scoria_cpu::dispatch(
        &module("a.comp", &format!("{HEADER}{text}")),
        settings,
        [workgroups, 1, 1],
        &mut resources,
    )?;
    let Descriptor::Buffer(bytes) = &resources.bindings[&(0, 0)][0] else { panic!("the buffer has changed its kind") };
    Ok((report, bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()))
}

fn checked() -> Settings {
    Settings { is_checked: true, subgroup_size: 4, ..Settings::default() }
}
