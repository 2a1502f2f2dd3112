//! Checks a SPIR-V module against the rules of SPIR-V and of Vulkan.
//!
//! This crate is internal to Scoria: its interface may change in any release.
//!
//! One pass over the words builds an index (`index`). A second goes over the instructions, and
//! then come the rules that need the whole module (`rules`). Nothing is allocated for an
//! instruction, and no message is formatted until a rule fails.

#![forbid(unsafe_code)]

#[macro_use]
mod fault;

mod error;
mod index;
mod options;
mod rules;
mod source;
mod stages;
mod want;

pub use error::{Error, Place};
pub use options::{DescriptorLayout, Limits, Options};
pub use scoria_spirv::TargetEnv;
pub use source::SourceLine;

/// The most errors that one call reports.
pub const MAX_ERRORS: usize = 16;

/// Checks a module. The errors are in the order of their instructions, and there is at least one.
///
/// Any words at all may be given: this neither panics nor hangs.
pub fn validate(words: &[u32], options: &Options) -> Result<(), Vec<Error>> {
    let binary = scoria_spirv::Module::new(words).map_err(|error| vec![Error::of_module(error.to_string())])?;
    let mut module = index::Module::new(binary, options);
    let mut report = fault::Report::default();
    if report.note(module.read()) {
        rules::check(&module, &mut report);
    }
    let errors: Vec<_> = report.into_sorted().map(|fault| Error::new(fault, &module)).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
