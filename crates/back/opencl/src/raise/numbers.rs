//! Makes C's arithmetic give SPIR-V's results.

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Operand, Operands, Value, Values};
use scoria_opt::lowering::{Rewrite, change_operand, change_result, give_sign, reinterpret, rewrite};
use scoria_spirv::{Class, Op};

fn class(module: &Module, inst: Value) -> Option<Class> {
    module[inst].op.info().map(|info| info.class)
}

/// Overflow is undefined for C's signed integers, so whatever can overflow works on unsigned ones. A vector's shifts
/// get its own type.
pub(super) fn wrap_around(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        let (op, Some((scalar, count))) = (builder[inst].op, builder.lanes(builder[inst].ty)) else {
            return Rewrite::Keep;
        };
        if count > 1 && matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic) {
            change_operand(builder, inst, Some(1), |amount| amount.to(scalar));
        }
        if !scalar.is_signed() || !matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::SNegate | Op::ShiftLeftLogical) {
            return Rewrite::Keep;
        }
        for (position, operand) in builder.value_operands(inst).collect::<Values>().into_iter().enumerate() {
            builder.operands_mut(inst)[position] = reinterpret(builder, operand, false).into();
        }
        give_sign(builder, inst, false)
    });
}

/// A half is held in a `float`, so an operation gives one of those, and a conversion rounds it. Rounding twice changes
/// no sum, product, quotient or square root.
pub(super) fn round_halves(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        let computes = match builder[inst].op {
            Op::FNegate => false,
            Op::ExtInst | Op::ConvertSToF | Op::ConvertUToF | Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul => true,
            _ => class(builder, inst) == Some(Class::Arithmetic),
        };
        let (true, Some((Scalar::F16, count))) = (computes, builder.lanes(builder[inst].ty)) else {
            return Rewrite::Keep;
        };
        let wide = builder.lanes_type(Scalar::F32, count);
        change_result(builder, inst, wide, |result| result.to(Scalar::F16))
    });
}

/// Does lane by lane what OpenCL C does otherwise for vectors, or only for scalars.
pub(super) fn split_lanes(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        let (op, ty, operands) = (builder[inst].op, builder[inst].ty, Operands::from_slice(builder.operands(inst)));
        let Some((scalar, count)) = builder.lanes(ty).filter(|&(_, count)| count > 1 && needs_scalars(builder, inst))
        else {
            return Rewrite::Keep;
        };
        let mut lanes = Values::new();
        for lane in 0..count {
            let part = |&operand: &Operand| match operand {
                Operand::Value(vector) if builder.part_count(builder[vector].ty).is_some() => {
                    let known = builder.is_constant(vector).then(|| builder.const_part(vector, lane)).flatten();
                    known.unwrap_or_else(|| builder.extract(vector, lane)).into()
                }
                other => other,
            };
            let parts: Operands = operands.iter().map(part).collect();
            lanes.push(builder.inst(op, scoria_ir::Type::scalar(scalar), &parts));
        }
        Rewrite::Replace(builder.op(Op::CompositeConstruct, ty, &lanes))
    });
}

fn needs_scalars(module: &Module, inst: Value) -> bool {
    let is_half = |value: Value| matches!(module.lanes(module[value].ty), Some((Scalar::F16, _)));
    let first = module.arg(inst, 0);
    match (module[inst].op, class(module, inst)) {
        (Op::Select, _) => first.is_some_and(|condition| module.part_count(module[condition].ty).is_some()),
        (Op::FConvert, _) => is_half(inst),
        (Op::Bitcast, _) => is_half(inst) || first.is_some_and(is_half),
        (Op::GroupNonUniformBallot, _) => false,
        (_, class) => matches!(class, Some(Class::RelationalAndLogical | Class::NonUniform)),
    }
}
