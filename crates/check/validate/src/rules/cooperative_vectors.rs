//! Cooperative vectors: loading and storing them, and their products with matrices in memory.

use scoria_spirv::{Capability, ComponentType, Op, StorageClass};

use super::cooperative::{agree, buffer_class, optional_access};
use super::memory::Direction;
use crate::fault::Check;
use crate::index::Node;
use crate::want::{BOOL, I32, INT, NUMBER};

pub(super) fn check(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::CooperativeVectorLoadNV => {
            vector(inst, inst.ty())?;
            optional_access(inst, 2, place(inst, 0)?, Direction::Read)
        }
        Op::CooperativeVectorStoreNV | Op::CooperativeVectorReduceSumAccumulateNV => {
            vector(inst, inst.arg(2))?;
            optional_access(inst, 3, place(inst, 0)?, Direction::Write)
        }
        Op::CooperativeVectorOuterProductAccumulateNV => outer_product(inst),
        Op::CooperativeVectorMatrixMulNV => product(inst, 5),
        Op::CooperativeVectorMatrixMulAddNV => place(inst, 5).and_then(|_| product(inst, 8)),
        _ => Ok(()),
    }
}

fn vector<'a>(inst: Node<'a>, operand: Node<'a>) -> Check {
    if inst.module.has(Capability::LongVectorEXT) {
        inst.wants(operand, NUMBER.vector())
    } else {
        inst.wants_kind(operand, Op::TypeVectorIdEXT)
    }
}

/// Checks the pointer at `at` and the offset after it.
fn place(inst: Node<'_>, at: usize) -> Check<StorageClass> {
    let pointer = inst.arg(at);
    require!(inst, !pointer.pointee().exists() || pointer.pointee().is_array(), "{pointer} must point to an array");
    inst.wants(inst.arg(at + 1), INT.bits(32 | 64))?;
    buffer_class(inst, pointer)
}

fn outer_product(inst: Node<'_>) -> Check {
    let (a, b) = (inst.arg(2), inst.arg(3));
    place(inst, 0)?;
    vector(inst, a)?;
    vector(inst, b)?;
    require!(inst, a.component() == b.component(), "{a} and {b} must have the same component type");
    inst.args(4).take(2).try_for_each(|enumerant| inst.wants_constant(enumerant, I32))?;
    inst.args_are(6, I32)
}

/// `sizes` is where M is among the operands. K, the layout, the transposition and the stride follow it.
fn product(inst: Node<'_>, sizes: usize) -> Check {
    let (input, interpretation) = (inst.arg(0), inst.arg(1));
    vector(inst, inst.ty())?;
    vector(inst, input)?;
    place(inst, 2)?;
    [1, 4, sizes - 1, sizes, sizes + 1, sizes + 2]
        .into_iter()
        .try_for_each(|at| inst.wants_constant(inst.arg(at), I32))?;
    inst.wants_constant(inst.arg(sizes + 3), BOOL)?;
    inst.args(sizes + 4).take(1).try_for_each(|stride| inst.wants(stride, I32))?;
    agree(inst, inst.length(), inst.arg(sizes).constant(), "the result's length and M")?;
    match interpretation.constant_u32().map(ComponentType) {
        // A packed input has several values in each component.
        None | Some(ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV) => Ok(()),
        Some(_) => agree(inst, input.length(), inst.arg(sizes + 1).constant(), "the input's length and K"),
    }
}
