//! Images and samplers.

pub(super) mod combined_samplers;
pub(super) mod input_attachments;
pub(super) mod linear_atomics;
pub(super) mod operations;
mod sampling;
mod texture;
pub(super) mod types;

use scoria_ir::{Module, Value};
use scoria_spirv::Op;

pub(crate) use self::types::Textures;
use super::support::is_chain;

/// The variable that an image, or a pointer to one, comes from, and its index there if that is an array.
fn descriptor_of(module: &Module, mut value: Value) -> Option<(Value, Option<Value>)> {
    let mut index = None;
    while module[value].op != Op::Variable {
        if is_chain(module, value) {
            index = index.or(module.arg(value, 1));
        } else if !matches!(
            module[value].op,
            Op::Load | Op::CopyObject | Op::Image | Op::SampledImage | Op::ImageTexelPointer
        ) {
            return None;
        }
        value = module.arg(value, 0)?;
    }
    Some((value, index))
}
