//! Tensors, and the layouts and views that cooperative matrices are loaded from them through.

use scoria_spirv::{Op, StorageClass, TensorAddressingOperands, TensorClampMode};

use super::functions;
use crate::fault::Check;
use crate::index::{Form, Node};
use crate::want::{BOOL, I32, INT, SCALAR};

const MOST_DIMENSIONS: u64 = 5;

pub(super) fn check(inst: Node<'_>) -> Check {
    let (layout, view) = (Op::TypeTensorLayoutNV, Op::TypeTensorViewNV);
    let dimensions = || inst.ty().arg(0).constant();
    match inst.op() {
        Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => addressing_type(inst),
        Op::CreateTensorLayoutNV => inst.wants_kind(inst.ty(), layout),
        Op::CreateTensorViewNV => inst.wants_kind(inst.ty(), view),
        Op::TensorLayoutSetDimensionNV | Op::TensorLayoutSetStrideNV | Op::TensorLayoutSetBlockSizeNV => {
            update(inst, layout, dimensions())
        }
        Op::TensorLayoutSliceNV => update(inst, layout, dimensions().map(|count| count.saturating_mul(2))),
        Op::TensorLayoutSetClampValueNV => update(inst, layout, None),
        Op::TensorViewSetDimensionNV | Op::TensorViewSetStrideNV => update(inst, view, dimensions()),
        Op::TensorViewSetClipNV => update(inst, view, None),
        Op::TypeTensorARM => {
            inst.wants(inst.arg(0), SCALAR)?;
            require!(inst, inst.arg(1).constant() != Some(0), "a tensor's rank must be above 0");
            inst.args(1).take(1).try_for_each(|rank| inst.wants_constant(rank, INT))
        }
        Op::TensorReadARM => element_access(inst, inst.ty()),
        Op::TensorWriteARM => element_access(inst, inst.arg(2)),
        Op::TensorQuerySizeARM => {
            inst.result_is(INT)?;
            inst.wants_kind(inst.arg(0), Op::TypeTensorARM)?;
            inst.wants_constant(inst.arg(1), INT)?;
            let (dimension, rank) = (inst.arg(1), inst.arg(0).ty().arg(1));
            require!(
                inst,
                dimension.constant().zip(rank.constant()).is_none_or(|(at, rank)| at < rank),
                "the dimension {dimension} must be below the rank {rank}"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn addressing_type(ty: Node<'_>) -> Check {
    ty.wants(ty.arg(0), I32)?;
    let dimensions = ty.arg(0).constant();
    require!(
        ty,
        dimensions.is_none_or(|count| (1..=MOST_DIMENSIONS).contains(&count)),
        "there must be 1 to {MOST_DIMENSIONS} dimensions"
    );
    if ty.op() == Op::TypeTensorLayoutNV {
        let mode = ty.arg(1);
        ty.wants(mode, I32)?;
        require!(
            ty,
            mode.constant_u32().is_none_or(|mode| TensorClampMode(mode).info().is_some()),
            "the value of {mode} is no clamp mode"
        );
        return Ok(());
    }
    ty.wants(ty.arg(1), BOOL)?;
    ty.args_are(2, I32)?;
    let count = ty.args(2).len() as u64;
    require!(
        ty,
        count <= MOST_DIMENSIONS && dimensions.is_none_or(|dimensions| dimensions == count),
        "the permutation must have one entry for each dimension"
    );
    let known = || ty.args(2).filter_map(Node::constant);
    let is_permutation = known().all(|entry| entry < count && known().filter(|&other| other == entry).count() == 1);
    require!(ty, is_permutation, "the permutation must name each dimension once");
    Ok(())
}

/// An instruction that makes a layout or a view from another and some numbers.
fn update(inst: Node<'_>, kind: Op, number_count: Option<u64>) -> Check {
    inst.wants_kind(inst.ty(), kind)?;
    inst.wants_type(inst.arg(0), inst.ty())?;
    if let Some(count) = number_count {
        require!(
            inst,
            inst.args(1).len() as u64 == count,
            "for {} there must be {count} numbers, not {}",
            inst.ty(),
            inst.args(1).len()
        );
    }
    inst.args_are(1, I32)
}

fn element_access<'a>(inst: Node<'a>, elements: Node<'a>) -> Check {
    let (tensor, coordinates) = (inst.arg(0), inst.arg(1));
    inst.wants_kind(tensor, Op::TypeTensorARM)?;
    require!(
        inst,
        elements.without_array() == tensor.element(),
        "{elements} must be a {} or an array of them",
        tensor.element()
    );
    inst.wants_kind(coordinates, Op::TypeArray)?;
    inst.wants(coordinates.element(), INT)
}

/// The tensor layout of a load or a store of `component`s, and its addressing operands at `at`.
pub(super) fn addressing<'a>(inst: Node<'a>, at: usize, component: Node<'a>) -> Check {
    use TensorAddressingOperands as O;
    inst.wants_kind(inst.arg(2), Op::TypeTensorLayoutNV)?;
    let mask = O(inst.word(at));
    for (bit, operand) in mask.bits().zip(inst.args(at + 1)) {
        if bit == O::TensorView {
            inst.wants_kind(operand, Op::TypeTensorViewNV)?;
            continue;
        }
        require!(inst, inst.op() == Op::CooperativeMatrixLoadTensorNV, "only a load can have a {bit}");
        require!(inst, mask.contains(O::DecodeFunc), "{bit} needs DecodeFunc too");
        let signature = functions::signature(inst, operand)?;
        let result = signature.arg(0);
        if bit == O::DecodeFunc {
            require!(inst, result == component, "{operand} must return a {component}, not a {result}");
        } else {
            let is_run = result.shape().form == Form::Vector
                && result.element() == component
                && matches!(result.length(), None | Some(2 | 4 | 8));
            require!(inst, is_run, "{operand} must return a vector of 2, 4 or 8 {component}, not a {result}");
        }
        let dimensions = inst.arg(2).ty().arg(0).constant();
        let is_coordinate = |ty: Node<'_>| {
            ty.op() == Op::TypeArray && ty.element().is(I32) && ty.length().zip(dimensions).is_none_or(|(a, b)| a == b)
        };
        require!(
            inst,
            signature.len() >= 4
                && signature.arg(1).storage_class() == Some(StorageClass::PhysicalStorageBuffer)
                && signature.args(2).take(2).all(is_coordinate),
            "{operand} must take a pointer into PhysicalStorageBuffer, and two arrays of one 32-bit integer a dimension"
        );
    }
    Ok(())
}
