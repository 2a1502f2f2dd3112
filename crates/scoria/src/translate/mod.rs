//! From a module to source for another graphics API. Each target has a cargo feature and a file.

#[cfg(feature = "to-glsl")]
pub(crate) mod glsl;
#[cfg(feature = "to-hlsl")]
pub(crate) mod hlsl;
#[cfg(feature = "to-msl")]
pub(crate) mod msl;
#[cfg(feature = "to-opencl")]
pub(crate) mod opencl;

use crate::{Diagnostic, Error, Location, Module, PipelineLayout, Severity};

fn read(module: &Module) -> Result<scoria_ir::Module, Error> {
    scoria_spirv_reader::read(module.words()).map_err(Error::message)
}

/// The pipeline checks, if there is a layout. Gives their warnings.
fn check_layout(
    module: &Module,
    layout: Option<&PipelineLayout>,
    entry_point: Option<&str>,
) -> Result<Vec<Diagnostic>, Error> {
    layout.map_or(Ok(Vec::new()), |layout| layout.check(module, entry_point))
}

/// What a back end says about a construct, with its line where the module has one.
fn diagnostic(severity: Severity, remark: scoria_text::Error) -> Diagnostic {
    let location = remark.place.map(|(file, line)| Location::new(&file, line, 0));
    Diagnostic { location, ..Diagnostic::new(severity, remark.message) }
}

fn refusal(error: scoria_text::Error) -> Error {
    diagnostic(Severity::Error, error).into()
}
