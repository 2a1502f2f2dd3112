//! Makes types say what opcodes say. In SPIR-V the opcode decides whether integers are signed, and operands may differ
//! in type; in C the types decide. Afterwards an operator on an instruction's operands gives the instruction's type.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Operand, Type, Value};
use scoria_spirv::{GlslStd450, Op};

use super::{Rewrite, change_result, rewrite};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Signed,
    Unsigned,
    /// Either, but the same throughout.
    Alike,
}

const ALL: usize = usize::MAX;

/// The sign that an instruction works with, and how many of its first operands must have it.
fn rule(module: &Module, inst: Value) -> Option<(Sign, usize)> {
    Some(match module[inst].op {
        Op::IAdd | Op::ISub | Op::IMul | Op::Not | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor => {
            (Sign::Alike, ALL)
        }
        Op::IEqual | Op::INotEqual | Op::BitReverse => (Sign::Alike, ALL),
        Op::ShiftLeftLogical => (Sign::Alike, 1),
        Op::SNegate | Op::SDiv | Op::SRem | Op::SMod | Op::SConvert | Op::ConvertSToF | Op::ConvertFToS => {
            (Sign::Signed, ALL)
        }
        Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual => (Sign::Signed, ALL),
        Op::ShiftRightArithmetic | Op::BitFieldSExtract => (Sign::Signed, 1),
        Op::UDiv | Op::UMod | Op::UConvert | Op::ConvertUToF | Op::ConvertFToU => (Sign::Unsigned, ALL),
        Op::ULessThan | Op::ULessThanEqual | Op::UGreaterThan | Op::UGreaterThanEqual => (Sign::Unsigned, ALL),
        Op::ShiftRightLogical | Op::BitFieldUExtract => (Sign::Unsigned, 1),
        Op::GroupNonUniformSMin | Op::GroupNonUniformSMax => (Sign::Signed, 3),
        Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => (Sign::Unsigned, 3),
        Op::ExtInst => match module.glsl_inst(inst)? {
            GlslStd450::SAbs | GlslStd450::SSign | GlslStd450::FindSMsb => (Sign::Signed, ALL),
            GlslStd450::SMin | GlslStd450::SMax | GlslStd450::SClamp | GlslStd450::Ldexp => (Sign::Signed, ALL),
            GlslStd450::UMin | GlslStd450::UMax | GlslStd450::UClamp => (Sign::Unsigned, ALL),
            GlslStd450::FindUMsb => (Sign::Unsigned, ALL),
            _ => return None,
        },
        _ => return None,
    })
}

pub fn match_signs(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        let Some((sign, count)) = rule(builder, inst) else { return Rewrite::Keep };
        let is_signed = match sign {
            Sign::Alike => prevailing_sign(builder, inst),
            _ => sign == Sign::Signed,
        };
        for position in 0..builder.operands(inst).len().min(count) {
            if let Some(operand) = builder.arg(inst, position) {
                builder.operands_mut(inst)[position] = Operand::Value(reinterpret(builder, operand, is_signed));
            }
        }
        give_sign(builder, inst, is_signed)
    });
}

/// Has an instruction give integers with this sign, which are then taken as its own type.
pub fn give_sign(builder: &mut Builder, inst: Value, is_signed: bool) -> Rewrite {
    let ty = builder[inst].ty;
    let natural = with_sign(builder, ty, is_signed);
    change_result(builder, inst, natural, |result| result.apply(Op::Bitcast, ty, &[]))
}

/// That of the result, or for a comparison that of an operand which cannot simply be respelled.
fn prevailing_sign(module: &Module, inst: Value) -> bool {
    let variables = module.value_operands(inst).filter(|&operand| !module.is_constant(operand));
    let mut scalars = [inst].into_iter().chain(variables).filter_map(|value| module.lanes(module[value].ty));
    scalars.find(|(scalar, _)| scalar.is_int()).is_some_and(|(scalar, _)| scalar.is_signed())
}

/// The type of integers like `ty` with this sign. Any other type is its own answer.
pub fn with_sign(module: &mut Module, ty: Type, is_signed: bool) -> Type {
    match module.lanes(ty) {
        Some((scalar, count)) if scalar.is_int() && scalar.is_signed() != is_signed => {
            module.lanes_type(Scalar::int(scalar.width(), is_signed).unwrap_or(scalar), count)
        }
        _ => ty,
    }
}

/// The bits of an integer as one with this sign. Any other value is its own answer.
pub fn reinterpret(builder: &mut Builder, value: Value, is_signed: bool) -> Value {
    let own = builder[value].ty;
    let ty = with_sign(builder, own, is_signed);
    if ty == own {
        return value;
    }
    builder.fold_op(Op::Bitcast, ty, &[value]).unwrap_or_else(|| builder.op(Op::Bitcast, ty, &[value]))
}
