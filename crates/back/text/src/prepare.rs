//! The steps that every text target takes first.

use scoria_ir::Module;
use scoria_opt::lowering;
use scoria_spirv::{Capability, ExecutionModel};

use crate::{Error, Result};

/// Leaves one entry point, no annotations, no resource or pointer that is chosen at run time, and no output with an
/// initializer.
pub fn prepare(module: &mut Module, entry_point: Option<&str>, stage: Option<ExecutionModel>) -> Result<()> {
    lowering::isolate_entry_point(module, entry_point, stage).map_err(Error::new)?;
    lowering::drop_annotations(module);
    let allows_choice = [Capability::VariablePointers, Capability::VariablePointersStorageBuffer];
    module.capabilities.retain(|capability| !allows_choice.contains(capability));
    scoria_opt::resolve_resources(module).map_err(|error| Error::new(error.message).at(module, error.location))?;
    lowering::store_output_initializers(module).map_err(|variable| {
        Error::new("a mesh shader's output cannot have an initializer").at(module, module[variable].location)
    })
}
