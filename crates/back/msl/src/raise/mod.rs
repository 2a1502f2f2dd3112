//! The IR-to-IR passes, in the order in which they run. Each trades something that SPIR-V can say for what Metal can.

mod arithmetic;
mod atomics;
mod barriers;
pub(crate) mod doubles;
mod functions;
mod globals;
mod images;
mod logging;
mod memory;
mod modes;
mod precise;
mod ray_queries;
mod resources;
mod stage;
mod subgroups;
mod support;

use scoria_ir::Module;
use scoria_text::Result;

pub(crate) use self::images::Textures;
use crate::context::Context;

type Pass = fn(&mut Module, &mut Context<'_>) -> Result<()>;

const PASSES: &[Pass] = &[
    modes::run,
    doubles::run,
    logging::run,
    stage::fix_position,
    // From here on, each handle and each pointer into a buffer leads straight back to its variable.
    resources::run,
    stage::blocks::run,
    memory::shared::run,
    memory::coherence::run,
    // Operations become Metal's. Some of them need more resources, or more built-in inputs.
    arithmetic::run,
    precise::run,
    images::run,
    atomics::run,
    barriers::run,
    subgroups::run,
    ray_queries::run,
    // Inputs and outputs become the entry function's arguments and result.
    stage::interpolation::run,
    stage::locations::run,
    stage::built_in_outputs::run,
    stage::built_in_inputs::run,
    // Memory is read and written as Metal's types hold it.
    memory::copies::run,
    memory::pointers::run,
    memory::matrices::run,
    memory::split_accesses::run,
    functions::run,
    // Resources get their numbers, and functions their globals.
    resources::add_tables,
    crate::bind::run,
    memory::array_lengths::run,
    globals::run,
    doubles::refuse_arithmetic,
];

pub(crate) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    PASSES.iter().try_for_each(|pass| pass(module, context))?;
    scoria_opt::legalize(module);
    stage::return_outputs(module, context);
    Ok(())
}
