//! Access chains, and the other instructions that make one pointer from another.

use scoria_spirv::{BuiltIn, Capability, Op, RawAccessChainOperands, StorageClass};

use super::composites::is_composite;
use super::memory::pointer_class;
use crate::fault::Check;
use crate::index::{Form, Node};
use crate::want::{I32, INT};

/// Where an access chain's indexes start among its operands, and whether an `Element` comes before them.
#[inline]
pub(super) fn first_index(op: Op) -> (usize, bool) {
    match op {
        Op::AccessChain | Op::InBoundsAccessChain => (1, false),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (2, true),
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (2, false),
        _ => (3, true),
    }
}

#[inline]
pub(super) fn check(inst: Node<'_>) -> Check {
    let (first, has_element) = first_index(inst.op());
    let is_untyped = first - usize::from(has_element) == 2;
    inst.wants_kind(inst.ty(), if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer })?;
    let base = inst.arg(is_untyped.into());
    let class = pointer_class(inst, base)?;
    require!(inst, inst.storage_class() == Some(class), "the result must point into {class}, as {base} does");
    let mut ty = if is_untyped { base_type(inst, base)? } else { base.pointee() };
    require!(inst, ty.exists(), "{base} is untyped, so it needs an untyped access chain");
    if has_element {
        element(inst, base, ty, inst.arg(first - 1))?;
    }
    let (indexes, limit) = (inst.args(first), inst.module.options.limits.access_chain_indexes);
    require!(inst, indexes.len() <= limit as usize, "there are {} indexes, over the limit of {limit}", indexes.len());
    for index in indexes {
        inst.wants(index, INT)?;
        ty = if ty.op() == Op::TypeStruct {
            let Some(member) = index.constant() else {
                fail!(inst, "{index} selects a member of {ty}, so it must be an OpConstant")
            };
            require!(
                inst,
                member < ty.len() as u64,
                "the index {index} is outside {ty}, which has {} members",
                ty.len()
            );
            ty.arg(member as usize)
        } else {
            require!(inst, is_composite(ty), "there are indexes left, but {ty} has no parts");
            let is_negative = index.op() == Op::Constant && index.is_negative();
            require!(
                inst,
                !is_negative || !inst.module.is_logical() || class == StorageClass::PhysicalStorageBuffer,
                "the index {index} is negative"
            );
            ty.arg(0)
        };
    }
    require!(
        inst,
        is_untyped || inst.pointee() == ty,
        "the indexes lead to {ty}, but the result points to {}",
        inst.pointee()
    );
    Ok(())
}

/// The type that an untyped access chain reads its base as.
fn base_type<'a>(inst: Node<'a>, base: Node<'a>) -> Check<Node<'a>> {
    let ty = inst.arg(0);
    require!(inst, ty.is_type() && !ty.is_pointer(), "the base type {ty} must be a type, and no pointer");
    let source = base.trace().find(|pointer| pointer.op() != Op::CopyObject).unwrap_or(base);
    let is_block_array = |ty: Node<'_>| ty.is_array() && ty.element().is_block();
    let declared = source.data_type();
    require!(
        inst,
        !(is_block_array(ty) || is_block_array(declared)) || ty == declared || source.is_heap(),
        "an array of blocks can only be read as its own type, and nothing else as one; here {declared} is read as {ty}"
    );
    Ok(ty)
}

/// The `Element` operand, which steps through the array that `base` points into.
fn element<'a>(inst: Node<'a>, base: Node<'a>, ty: Node<'a>, element: Node<'a>) -> Check {
    let (module, class) = (inst.module, base.storage_class().unwrap_or_default());
    inst.wants(element, INT)?;
    require!(
        inst,
        !ty.is_block() || element.constant().is_none_or(|steps| steps == 0),
        "{ty} is a block, so the element must be 0"
    );
    let needs_stride = module.is_laid_out(class) && module.has(Capability::Shader);
    require!(inst, !needs_stride || base.ty().has_stride(), "the type of {base} must be decorated with ArrayStride");
    vulkan!(
        inst,
        matches!(class, StorageClass::Workgroup | StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer),
        "Base-07650",
        "{base} must point into Workgroup, StorageBuffer or PhysicalStorageBuffer, not {class}"
    );
    Ok(())
}

pub(super) fn raw(inst: Node<'_>) -> Check {
    inst.wants_kind(inst.ty(), Op::TypePointer)?;
    let (class, pointee, stride) = (inst.storage_class().unwrap_or_default(), inst.pointee(), inst.arg(1));
    let is_buffer =
        matches!(class, StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer | StorageClass::Uniform);
    require!(inst, is_buffer, "the result must point into a buffer, not {class}");
    require!(
        inst,
        !is_composite(pointee) || pointee.shape().form == Form::Vector,
        "the result must point to a scalar or a vector, not {pointee}"
    );
    inst.wants(stride, INT)?;
    require!(inst, stride.op() == Op::Constant, "the stride {stride} must be an OpConstant");
    inst.wants(inst.arg(2), I32)?;
    inst.wants(inst.arg(3), I32)?;
    let robustness = RawAccessChainOperands(inst.word(4));
    let is_per_element = robustness.contains(RawAccessChainOperands::RobustnessPerElementNV);
    require!(inst, robustness.bits().count() < 2, "robustness is per component or per element, not both");
    require!(inst, !is_per_element || stride.literal() != 0, "robustness per element needs a stride above 0");
    require!(
        inst,
        robustness.is_empty() || class != StorageClass::PhysicalStorageBuffer,
        "PhysicalStorageBuffer has no robustness"
    );
    Ok(())
}

pub(super) fn buffer_pointer(inst: Node<'_>) -> Check {
    if !matches!(inst.storage_class(), Some(StorageClass::Uniform | StorageClass::StorageBuffer)) {
        return Err(inst.mismatch(inst.ty(), &"a pointer into Uniform or StorageBuffer"));
    }
    let (buffer, origin) = (inst.arg(0), inst.arg(0).origin());
    inst.wants_kind(buffer, Op::TypeUntypedPointerKHR)?;
    let is_from_heap = origin.built_in() == Some(BuiltIn::ResourceHeapEXT) || origin.op() == Op::FunctionParameter;
    require!(inst, is_from_heap, "{buffer} must point into the ResourceHeapEXT");
    Ok(())
}
