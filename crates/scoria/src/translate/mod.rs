//! From a module to source for another graphics API. Each target has a cargo feature and a file.

#[cfg(feature = "to-glsl")]
pub(crate) mod glsl;
#[cfg(feature = "to-hlsl")]
pub(crate) mod hlsl;
#[cfg(feature = "to-msl")]
pub(crate) mod msl;
#[cfg(feature = "to-opencl")]
pub(crate) mod opencl;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::{Diagnostic, Error, Location, Module, PipelineLayout, Severity, Target};

impl Module {
    /// Gives the module's IR to a back end.
    ///
    /// Many modules in use break some rule that no translation depends on, so none is validated first. Back ends do rely on
    /// operands having the right types: where one panics, the validator says what was wrong.
    #[doc(hidden)]
    pub fn with_ir<T>(&self, back_end: impl FnOnce(scoria_ir::Module) -> T) -> Result<T, Error> {
        let module = scoria_spirv_reader::read(self.words()).map_err(Error::message)?;
        catch_unwind(AssertUnwindSafe(|| back_end(module))).or_else(|panic| {
            self.validate(Target::ANY)?;
            resume_unwind(panic)
        })
    }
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
