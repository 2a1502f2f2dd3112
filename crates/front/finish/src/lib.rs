//! The steps that complete a module after any source front end: each takes IR and changes it in place.
//!
//! This crate is internal to Scoria and promises no stable interface: depend on `scoria`.

#![forbid(unsafe_code)]

mod bindings;
mod invert_y;
mod locations;
mod nan_clamp;
mod requirements;
mod resource;

pub use bindings::{BindingOptions, Shift, assign_bindings};
pub use invert_y::invert_y;
pub use locations::assign_locations;
pub use nan_clamp::prefer_numbers_to_nans;
pub use requirements::declare_requirements;
pub use resource::ResourceKind;
