//! Steps that several back ends take before they print. Each trades something that SPIR-V can say for what a C-like
//! language can, so the result is for a printer, and need not be valid SPIR-V.

mod addresses;
mod annotations;
mod bind_arguments;
mod chain;
mod entry_point;
mod expand;
mod fallthrough;
mod footprint;
mod known_indices;
mod outputs;
mod position;
mod raw_buffers;
mod rewrite;
mod shared_memory;
mod signs;
mod term;
mod tidy;
mod whole_accesses;

pub use addresses::compute_addresses;
pub use annotations::{drop_annotations, is_printf};
pub use bind_arguments::bind_arguments;
pub use chain::{Chain, with_element};
pub use entry_point::{built_in_input, inline_everything, isolate_entry_point, prepend_to_entry};
pub use expand::expand;
pub use fallthrough::remove_fallthrough;
pub use footprint::private_bytes;
pub use known_indices::bound_known_indices;
pub use outputs::{is_per_vertex, store_output_initializers};
pub use position::{DepthRange, fix_position};
pub use raw_buffers::{Addressing, BYTE_POINTER, Refusal, address_raw, is_uniform_buffer};
pub use rewrite::{Rewrite, change_operand, change_result, rewrite};
pub use shared_memory::store_shared_initializers;
pub use signs::{give_sign, match_signs, reinterpret, with_sign};
pub use term::{Formula, Term};
pub use tidy::{shuffle, tidy_constructors};
pub use whole_accesses::split_whole_accesses;

pub use crate::support::{is_resource, origin};
