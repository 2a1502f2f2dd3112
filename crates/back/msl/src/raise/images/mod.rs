//! Images and samplers.

mod combined_samplers;
mod input_attachments;
mod linear_atomics;
mod operations;
mod sampling;
mod texture;
mod types;

use scoria_ir::{Module, TypeKind, Value};
use scoria_spirv::Op;
use scoria_text::Result;

pub(crate) use self::types::Textures;
use super::support::is_chain;
use crate::context::Context;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    if module.types().any(|ty| matches!(module[ty], TypeKind::Image(_))) {
        input_attachments::run(module, context)?;
        combined_samplers::run(module, context)?;
        types::run(module, context)?;
        linear_atomics::run(module, context)?;
        operations::run(module, context)?;
    }
    Ok(())
}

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
