//! Conversions between numeric types, and to and from pointers.

use scoria_spirv::{AddressingModel, Extension, Op, StorageClass, Version};

use super::constants::not_storage_only;
use super::cooperative;
use crate::fault::Check;
use crate::index::{Form, Node, Role, Scalar};
use crate::want::{ANY_FLOAT, F32, I32, INT, MICROSCALING, NUMBER, U32, UINT, Want};

#[inline]
pub(super) fn check(inst: Node<'_>) -> Check {
    let input = inst.arg(0);
    match inst.op() {
        Op::ConvertFToU => between_classes(inst, UINT, ANY_FLOAT),
        Op::ConvertFToS => between_classes(inst, INT, ANY_FLOAT),
        Op::ConvertSToF | Op::ConvertUToF => between_classes(inst, ANY_FLOAT, INT),
        Op::UConvert => between_widths(inst, UINT, INT),
        Op::SConvert => between_widths(inst, INT, INT),
        Op::FConvert => {
            between_widths(inst, ANY_FLOAT, ANY_FLOAT)?;
            vulkan!(
                inst,
                inst.shape().scalar != Scalar::Microscaling,
                "OpFConvert-12466",
                "OpFConvert cannot make a microscaling type"
            );
            Ok(())
        }
        Op::QuantizeToF16 => {
            inst.result_is(F32.or_vector())?;
            inst.args_have_result_type(0)
        }
        Op::Bitcast => bitcast(inst),
        Op::ConvertPtrToU => {
            inst.result_is(UINT)?;
            address(inst, input, inst.ty())
        }
        Op::ConvertUToPtr => {
            inst.wants(input, INT)?;
            address(inst, inst.ty(), input)
        }
        Op::ConvertUToAccelerationStructureKHR => {
            inst.wants_kind(inst.ty(), Op::TypeAccelerationStructureKHR)?;
            inst.wants(input, if input.shape().form == Form::Vector { U32.vector_of(2) } else { UINT.bits(64) })
        }
        Op::BitcastExtractEXT => extract(inst),
        _ => cooperative::check(inst),
    }
}

#[inline(always)]
fn componentwise(inst: Node<'_>, to: Want, from: Want) -> Check {
    inst.result_is(to.or_vector().or_cooperative_matrix())?;
    inst.wants(inst.arg(0), from.counted_as(inst.shape()))?;
    if inst.shape().form == Form::CooperativeMatrix { cooperative::conversion(inst) } else { Ok(()) }
}

#[inline(always)]
fn between_classes(inst: Node<'_>, to: Want, from: Want) -> Check {
    componentwise(inst, to, from)?;
    vulkan!(
        inst,
        inst.shape().scalar != Scalar::Microscaling && inst.arg(0).shape().scalar != Scalar::Microscaling,
        "OpConvertFToU-12465",
        "microscaling types cannot be converted to or from integers"
    );
    not_storage_only(inst)
}

#[inline(always)]
fn between_widths(inst: Node<'_>, to: Want, from: Want) -> Check {
    componentwise(inst, to, from)?;
    let (input, shape) = (inst.arg(0), inst.shape());
    let differs = shape.width != input.shape().width || (!shape.is_integer() && inst.component() != input.component());
    require!(
        inst,
        differs,
        "{} must change the width or the encoding, but {input} already has the result's",
        inst.op()
    );
    Ok(())
}

/// A conversion between `pointer` and its address, `integer`.
fn address<'a>(inst: Node<'a>, pointer: Node<'a>, integer: Node<'a>) -> Check {
    if !pointer.is_pointer() {
        return Err(inst.mismatch(pointer, &"a pointer"));
    }
    match inst.module.addressing {
        AddressingModel::Logical => fail!(inst, "with Logical addressing, pointers have no address"),
        AddressingModel::PhysicalStorageBuffer64 => {
            let is_physical = pointer.storage_class() == Some(StorageClass::PhysicalStorageBuffer);
            require!(inst, is_physical, "only pointers into PhysicalStorageBuffer have an address");
            vulkan!(
                inst,
                integer.shape().width == 64,
                "PhysicalStorageBuffer64-04710",
                "an address is 64 bits wide, but {integer} is not"
            );
        }
        _ => {}
    }
    Ok(())
}

#[inline]
fn bitcast(inst: Node<'_>) -> Check {
    let (module, input) = (inst.module, inst.arg(0));
    not_storage_only(inst)?;
    if inst.is_pointer() || input.is_pointer() {
        require!(
            inst,
            !module.restricts_pointers() || inst.role() != Role::LogicalPointer,
            "OpBitcast cannot make a logical pointer"
        );
        let other = if inst.is_pointer() { input } else { inst.ty() };
        let takes_vectors =
            module.version >= Version::V1_5 || module.has_extension(Extension::SPV_KHR_physical_storage_buffer);
        return match other.shape().form {
            Form::Pointer => Ok(()),
            Form::Vector if takes_vectors => inst.wants(other, I32.vector()),
            _ => inst.wants(other, INT),
        };
    }
    if inst.shape().form == Form::CooperativeMatrix {
        inst.wants(input, NUMBER.cooperative_matrix())?;
        inst.wants_result_width(input)?;
        return cooperative::same_shape(inst, input);
    }
    inst.result_is(NUMBER.or_vector())?;
    inst.wants(input, NUMBER.or_vector())?;
    let [to, from] = [inst.shape(), input.shape()].map(|shape| u32::from(shape.width) * u32::from(shape.count));
    require!(inst, to == from || to == 0 || from == 0, "{input} has {from} bits, but the result has {to}");
    Ok(())
}

fn extract(inst: Node<'_>) -> Check {
    let base = inst.arg(0);
    inst.result_is(NUMBER.or_vector())?;
    inst.wants(base, NUMBER.counted_as(inst.shape()))?;
    inst.wants(inst.arg(1), INT)?;
    require!(
        inst,
        base.shape().width > inst.shape().width,
        "the components of {base} must be wider than those of the result"
    );
    let is_sub_byte = inst.is(MICROSCALING.or_vector()) && inst.shape().width < 8;
    vulkan!(inst, is_sub_byte, "Result-12468", "the result must have 4-bit or 6-bit floating-point components");
    vulkan!(inst, base.shape().is_integer(), "Base-12469", "{base} must have integer components");
    Ok(())
}
