//! Steps that several back ends take before they print. Each trades something that SPIR-V can say for what a C-like
//! language can, so the result is for a printer, and need not be valid SPIR-V.

mod bind_arguments;
mod entry_point;
mod expand;
mod position;
mod rewrite;
mod signs;
mod term;

pub use bind_arguments::bind_arguments;
pub use entry_point::{built_in_input, isolate_entry_point};
pub use expand::expand;
pub use position::{DepthRange, fix_position};
pub use rewrite::{Rewrite, rewrite};
pub use signs::{match_signs, reinterpret, with_sign};
pub use term::{Formula, Term};

pub use crate::support::{is_resource, origin};
