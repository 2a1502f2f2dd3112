//! Warnings of code that is valid but probably wrong. Internal to Scoria: its interface may change in any release.
//!
//! Each analysis prefers silence to a guess: what it cannot follow counts as right.

#![forbid(unsafe_code)]

mod uniformity;
mod unset;

use scoria_ir::Location;

pub use uniformity::divergent_operations;
pub use unset::unset_reads;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub message: String,
    pub location: Option<Location>,
    /// A remark on another place.
    pub cause: Option<(&'static str, Location)>,
}
