//! GLSL computes an operation at the highest precision among its operands, where SPIR-V says it of each result. So an
//! operation that is not relaxed, but has only relaxed operands, gets a `highp` copy of one.

use rustc_hash::FxHashSet;
use scoria_ir::{Flags, Id, Module, Table, Value, Values};
use scoria_opt::lowering::{Rewrite, origin, rewrite};
use scoria_spirv::{Class, Op};

/// Gives the copies, which must each have a variable.
pub(super) fn keep_high(module: &mut Module) -> FxHashSet<Value> {
    let mut copies = FxHashSet::default();
    let is_relaxed = |module: &Module, value: Value| module[value].flags.has(Flags::RELAXED_PRECISION);
    if !(0..module.value_count()).any(|index| is_relaxed(module, Value::from_index(index))) {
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
        Rewrite::Keep
    });
    copies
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
