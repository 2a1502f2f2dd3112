//! Constants, specialization constants and undefined values.

use scoria_spirv::{Capability, Extension, Op, Version};

use super::{arithmetic, composites, conversions, cooperative, ids};
use crate::fault::Check;
use crate::index::{Contains, Form, Node, Scalar};
use crate::want::{BOOL, INT, NUMBER};

pub(super) fn check(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::Constant | Op::SpecConstant => number(inst)?,
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => inst.result_is(BOOL)?,
        Op::ConstantComposite | Op::SpecConstantComposite => {
            constituents(inst)?;
            composites::construct(inst)?;
        }
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
            constituents(inst)?;
            composites::replicate(inst)?;
        }
        Op::ConstantNull => null(inst)?,
        Op::ConstantSampler => inst.wants_kind(inst.ty(), Op::TypeSampler)?,
        Op::ConstantDataKHR | Op::SpecConstantDataKHR => data(inst)?,
        Op::ConstantSizeOfEXT => {
            inst.result_is(INT.bits(32 | 64))?;
            require!(
                inst,
                inst.arg(0).is_type() && inst.arg(0).is_descriptor(),
                "{} must be the type of a descriptor",
                inst.arg(0)
            );
        }
        Op::SpecConstantOp => inst.as_operation(operation)?,
        _ => {}
    }
    not_storage_only(inst)
}

/// Without `Int8`, `Int16` or `Float16`, values of those types come only from loads and conversions.
#[inline]
pub(super) fn not_storage_only(inst: Node<'_>) -> Check {
    require!(
        inst,
        !inst.contains(Contains::STORAGE_ONLY),
        "{} cannot make a value of the type {} without the capability Int8, Int16 or Float16",
        inst.op(),
        inst.ty()
    );
    Ok(())
}

pub(super) fn undefined(inst: Node<'_>) -> Check {
    require!(inst, !inst.is_void(), "an undefined value cannot be void");
    not_storage_only(inst)
}

fn number(inst: Node<'_>) -> Check {
    inst.result_is(NUMBER)?;
    let width = inst.ty().word(0);
    let words = width.div_ceil(32) as usize;
    require!(inst, inst.len() == words, "a {width}-bit literal takes {words} words, not {}", inst.len());
    let (last, unused) = (inst.word(words.saturating_sub(1)), width.wrapping_neg() % 32);
    let extended = match inst.shape().scalar {
        Scalar::Signed => ((last << unused) as i32 >> unused) as u32,
        _ => last << unused >> unused,
    };
    require!(
        inst,
        last == extended,
        "the bits above the literal's {width} must be zero, or copies of a signed integer's sign"
    );
    Ok(())
}

fn constituents(inst: Node<'_>) -> Check {
    for part in inst.args(0) {
        let is_fixed = part.is_constant() || matches!(part.op(), Op::Undef | Op::PoisonKHR);
        require!(inst, is_fixed, "{part} must be a constant or undefined, but it is an {}", part.op());
        require!(
            inst,
            inst.is_spec_constant() || !part.is_spec_constant(),
            "{part} is a specialization constant, so what is made from it must be one too"
        );
        require!(
            inst,
            inst.shape().form != Form::Vector || part.shape().form != Form::Vector,
            "a constant vector is made of scalars, but {part} is a vector"
        );
    }
    Ok(())
}

fn null(inst: Node<'_>) -> Check {
    let never_null =
        Contains::DESCRIPTOR.or(Contains::OTHER_OPAQUE).or(Contains::RUNTIME_ARRAY).or(Contains::PHYSICAL_POINTER);
    let is_nullable = match inst.ty().op() {
        Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => true,
        Op::TypeTensorARM => inst.ty().len() == 3,
        Op::TypeVoid | Op::TypeFunction | Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => false,
        _ => !inst.contains(never_null),
    };
    require!(inst, is_nullable, "{} has no null value", inst.ty());
    ids::variable_pointer(inst, inst)
}

fn data(inst: Node<'_>) -> Check {
    inst.wants_kind(inst.ty(), Op::TypeArray)?;
    inst.wants(inst.element(), INT)?;
    require!(inst, inst.len() > 0, "there must be at least one word of data");
    if let Some(length) = inst.length() {
        let words = length.saturating_mul(inst.element().shape().width.into()).div_ceil(32);
        require!(inst, inst.len() as u64 == words, "{} takes {words} words of data, not {}", inst.ty(), inst.len());
    }
    Ok(())
}

fn operation(inst: Node<'_>) -> Check {
    let (module, op) = (inst.module, inst.op());
    match op {
        Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => {
            arithmetic::arithmetic(inst)
        }
        _ if op == Op::Not || (Op::ShiftRightLogical..=Op::BitwiseAnd).contains(&op) => arithmetic::bits(inst),
        _ if (Op::LogicalEqual..=Op::SLessThanEqual).contains(&op) => arithmetic::relation(inst),
        Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert => composites::check(inst),
        Op::SConvert | Op::FConvert | Op::QuantizeToF16 => conversions::check(inst),
        Op::UConvert
            if module.version >= Version::V1_4 || module.has_extension(Extension::SPV_AMD_gpu_shader_int16) =>
        {
            conversions::check(inst)
        }
        Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => cooperative::check(inst),
        _ if module.has(Capability::Kernel) => Ok(()),
        _ => fail!(inst, "in SPIR-V {}, a shader's specialization constants cannot use {op}", module.version),
    }
}
