//! Builds a manifest's shaders and their permutations, through a cache.
//!
//! This crate is internal to Scoria and promises no stable interface: use `scoria build`.
//!
//! | Step | Module | Result |
//! |---|---|---|
//! | Plan | `manifest` | The shaders, each with its switches and its [`Recipe`] |
//! | Scan | `scan` | For each permutation, the files that it reads, and a key made from its preprocessed tokens |
//! | Compile | `compile`, `batch` | For each distinct key, an outcome in the cache: found there, made here, or made by a [`Farm`] |
//! | Write | `output` | The artefacts and `index.json` |
//!
//! A compile sees only the files that its scan saw, as they were then. So an outcome is a function of its key, wherever
//! it is made and whatever is edited meanwhile. Artefacts go straight to the cache, and memory holds only their digests.

#![forbid(unsafe_code)]

mod batch;
mod cache;
mod compile;
mod digest;
mod disk;
mod manifest;
mod output;
mod recipe;
mod report;
mod run;
mod scan;
mod sources;

pub use batch::{Batches, Farm, work};
pub use manifest::check_manifest;
pub use recipe::{Job, Kind, Message, Product, Recipe, Refusal, Setting, Settings, Toolchain};
pub use report::{Event, Finding, Slow, Step, Summary, diagnostic_json};
pub use run::{Built, Config, Inputs, build};

/// An error with no place in a file.
fn plain_error(message: impl Into<String>) -> scoria::Error {
    scoria::Diagnostic::new(scoria::Severity::Error, message).into()
}
