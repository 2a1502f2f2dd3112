//! GLSL computes an operation at the highest precision among its operands, where SPIR-V says it of each result. So an
//! operation that is not relaxed, but has only relaxed operands, gets a `highp` copy of one. In ES, the results of some
//! built-in functions count as relaxed too.

use rustc_hash::FxHashSet;
use scoria_ir::{Flags, Id, Module, Table, Value, Values};
use scoria_opt::lowering::{Rewrite, origin, rewrite};
use scoria_spirv::{Class, GlslStd450, Op};

/// Gives the copies, which must each have a variable.
pub(super) fn keep_high(module: &mut Module, is_es: bool) -> FxHashSet<Value> {
    let mut copies = FxHashSet::default();
    let is_relaxed = |module: &Module, value: Value| module[value].flags.has(Flags::RELAXED_PRECISION);
    let is_declared_low = |module: &Module, value: Value| is_es && has_low_result(module, value);
    let mut values = (0..module.value_count()).map(Value::from_index);
    if !values.any(|value| is_relaxed(module, value) || is_declared_low(module, value)) {
        return copies;
    }
    let mut inherited = Table::<Value, bool>::default();
    rewrite(module, &mut |builder, inst| {
        let is_low = |value: Value| is_relaxed(builder, value) || inherited.lookup(value);
        let has_precision = |&value: &Value| {
            let is_boolean = builder.lanes(builder[value].ty).is_some_and(|(scalar, _)| scalar.width() == 1);
            !builder.is_constant(value) && !is_boolean
        };
        let class = builder[inst].op.info().map(|info| info.class);
        let operands: Values = builder.value_operands(inst).filter(has_precision).collect();
        if is_relaxed(builder, inst) || !has_precision(&inst) {
            return Rewrite::Keep;
        }
        if builder[inst].op == Op::Load || class == Some(Class::Image) {
            *inherited.entry(inst) =
                builder.arg(inst, 0).is_some_and(|from| is_relaxed(builder, origin(builder, from)));
        } else if class == Some(Class::Composite) || builder[inst].op == Op::Select {
            *inherited.entry(inst) = operands.iter().copied().any(is_low);
        } else if computes(class, builder[inst].op)
            && let Some(first) = operands.first().copied().filter(|&first| builder.is_data(builder[first].ty))
            && (operands.iter().copied().all(is_low) || is_low(first) && takes_first_precision(builder[inst].op))
        {
            let ty = builder[first].ty;
            let copy = builder.op(Op::CopyObject, ty, &[first]);
            builder.map_operands(inst, |operand| if operand == first { copy } else { operand });
            copies.insert(copy);
        }
        *inherited.entry(inst) |= is_declared_low(builder, inst);
        Rewrite::Keep
    });
    copies
}

/// Whether ES declares the function's result `lowp` or `mediump`, whatever its arguments are.
fn has_low_result(module: &Module, inst: Value) -> bool {
    use GlslStd450 as F;
    let low = [F::FindILsb, F::FindSMsb, F::FindUMsb, F::UnpackHalf2x16, F::UnpackUnorm4x8, F::UnpackSnorm4x8];
    module[inst].op == Op::BitCount || module.glsl_inst(inst).is_some_and(|function| low.contains(&function))
}

fn computes(class: Option<Class>, op: Op) -> bool {
    op == Op::ExtInst
        || matches!(
            class,
            Some(Class::Arithmetic | Class::Bit | Class::Conversion | Class::Derivative | Class::NonUniform)
        )
}

fn takes_first_precision(op: Op) -> bool {
    matches!(
        op,
        Op::ShiftLeftLogical
            | Op::ShiftRightLogical
            | Op::ShiftRightArithmetic
            | Op::BitFieldSExtract
            | Op::BitFieldUExtract
    )
}
