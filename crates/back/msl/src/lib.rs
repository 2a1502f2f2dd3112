//! The Metal back end: one vertex, fragment or compute entry point, as Metal Shading Language.
//!
//! This crate is internal to Scoria and promises no stable interface: depend on `scoria`.
//!
//! `raise` holds the IR-to-IR passes, which leave only what Metal can say. `bind` numbers the resources, `layout`
//! works out how buffers' types are held, and `print` writes down what those have decided.

#![forbid(unsafe_code)]

mod bind;
mod context;
mod defaults;
mod features;
mod intrinsic;
mod layout;
mod options;
mod print;
mod raise;
mod report;

use scoria_ir::Module;
pub use scoria_text::Error;

use crate::context::Context;
pub use crate::options::{Descriptor, Indices, Options, Platform};
pub use crate::report::{AuxiliaryBuffers, Binding, Translation};

/// Translates an entry point. If the options have a layout, the shader must have been checked against it.
pub fn translate(mut module: Module, options: &Options<'_>) -> Result<Translation, Error> {
    let mut context = Context::new(&mut module, options)?;
    raise::run(&mut module, &mut context)?;
    let (source, entry_name) = print::print(&module, &context)?;
    Ok(Translation {
        source,
        entry_name,
        workgroup_size: context.defaults.workgroup_size(&module),
        bindings: report::bindings(&module, &context),
        auxiliary_buffers: context.auxiliary_buffers,
        warnings: context.warnings,
    })
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} cannot be translated to Metal"))
}
