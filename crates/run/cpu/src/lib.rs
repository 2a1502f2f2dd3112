//! Runs shaders on the CPU. Internal to Scoria: its interface may change in any release.
//!
//! A batch of invocations (one workgroup, or up to 256 vertices or fragments) runs in step under a lane
//! mask. Each scalar of the program is a row with a word for each lane, so a step is a short loop that
//! vectorizes. The IR lets values leave a region only as a jump's arguments, which is why arithmetic needs no
//! mask: only jumps, stores and operations across lanes look at it.
//!
//! In [checked mode](Settings::is_checked) one thread runs the batches in order, and every word carries a
//! note of why it is undefined, if it is. That becomes a [`Finding`] only when the word decides a branch or
//! an address, or leaves the shader, so copying a half-written struct is not one.

#![forbid(unsafe_code)]

mod compile;
mod launch;
mod machine;
mod ops;
mod report;
mod resources;

pub use launch::{Inputs, Outputs, dispatch, shade};
pub use report::{Error, Finding, Invocation, Kind, Line, Report};
pub use resources::{Address, Compare, Descriptor, Filter, Image, Resources, Sampler};

use scoria_ir::eval::Scalar;
use scoria_spirv::BuiltIn;

#[derive(Clone, Debug)]
pub struct Settings {
    /// An index into the module's entry points.
    pub entry_point: usize,
    /// A power of two up to 128.
    pub subgroup_size: u32,
    pub is_checked: bool,
    /// About how many steps a batch may take in loops.
    pub step_limit: u64,
    pub threads: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { entry_point: 0, subgroup_size: 32, is_checked: false, step_limit: 1 << 26, threads: 1 }
    }
}

/// One scalar of a stage's inputs or outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port {
    pub place: Place,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// `index` is 1 for the second source of dual-source blending.
    Location { location: u32, component: u32, index: u32 },
    /// `component` counts the scalars of the built-in.
    BuiltIn { built_in: BuiltIn, component: u32 },
}
