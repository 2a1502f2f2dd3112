//! The steps that complete a module after any source front end: each takes IR and changes it in place.
//!
//! This crate is internal to Scoria and promises no stable interface: depend on `scoria`.

#![forbid(unsafe_code)]

mod bindings;
mod invert_y;
mod locations;
mod nan_clamp;
mod non_uniform;
mod requirements;
mod resource;
mod sampling;

use scoria_ir::{Module, Value};

pub use bindings::{BindingOptions, Shift, assign_bindings};
pub use invert_y::invert_y;
pub use locations::{assign_locations, assign_uniform_locations};
pub use nan_clamp::prefer_numbers_to_nans;
pub use non_uniform::spread_non_uniform;
pub use requirements::declare_requirements;
pub use resource::ResourceKind;
pub use sampling::{declare_derivative_groups, use_constant_offsets};

/// The instructions that the entry points can reach and that are `wanted`, in order.
fn instructions(module: &Module, wanted: impl Fn(Value) -> bool) -> Vec<Value> {
    let mut insts = Vec::new();
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        module.walk_insts(body, &mut |inst| insts.extend(wanted(inst).then_some(inst)));
    }
    insts
}
