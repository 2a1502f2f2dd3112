//! Atomic operations in terms of the few that every target has.

use scoria_ir::{Builder, Type, Value, Values};
use scoria_spirv::{GlslStd450, Op};

use crate::lowering::{Formula, Rewrite, reinterpret};

pub(super) fn expand(builder: &mut Builder, inst: Value) -> Rewrite {
    let (op, args) = (builder[inst].op, builder.value_operands(inst).collect::<Values>());
    let Some(ty) = args.first().and_then(|&pointer| builder.pointee(builder[pointer].ty)) else { return Rewrite::Keep };
    let Some(scalar) = builder.as_scalar(ty) else { return Rewrite::Keep };
    let (op, operand) = match (op, args.get(3)) {
        (Op::AtomicIIncrement, _) => (Op::AtomicIAdd, builder.const_scalar(scalar, 1)),
        (Op::AtomicIDecrement, _) => (Op::AtomicIAdd, builder.const_scalar(scalar, u64::MAX)),
        (Op::AtomicLoad, _) if scalar.is_int() => (Op::AtomicOr, builder.const_scalar(scalar, 0)),
        (Op::AtomicISub, Some(&value)) => {
            let formula = Formula::new(builder);
            (Op::AtomicIAdd, (formula.term(value).like(0) - formula.term(value)).value())
        }
        (Op::AtomicStore, Some(&value)) => {
            builder.op(Op::AtomicExchange, ty, &[args[0], args[1], args[2], value]);
            return Rewrite::Remove;
        }
        (Op::AtomicSMin, _) => return retry(builder, ty, &args, GlslStd450::SMin, true),
        (Op::AtomicSMax, _) => return retry(builder, ty, &args, GlslStd450::SMax, true),
        (Op::AtomicUMin, _) => return retry(builder, ty, &args, GlslStd450::UMin, false),
        (Op::AtomicUMax, _) => return retry(builder, ty, &args, GlslStd450::UMax, false),
        _ => return Rewrite::Keep,
    };
    Rewrite::Replace(builder.op(op, ty, &[args[0], args[1], args[2], operand]))
}

/// A minimum or maximum whose sign is not the variable's: guesses the old value, until an exchange finds it.
fn retry(builder: &mut Builder, ty: Type, args: &[Value], function: GlslStd450, is_signed: bool) -> Rewrite {
    let &[pointer, scope, semantics, operand] = args else { return Rewrite::Keep };
    let (guess, zero, relaxed) = (builder.local(ty), builder.const_null(ty), builder.const_u32(0));
    builder.store(guess, zero);
    let repeat = builder.begin_loop();
    let expected = builder.load(guess);
    let operands = [expected, operand].map(|value| reinterpret(builder, value, is_signed));
    let result_type = builder[operands[0]].ty;
    let result = builder.glsl(function, result_type, &operands);
    let result = builder.op(Op::Bitcast, ty, &[result]);
    let found = builder.op(Op::AtomicCompareExchange, ty, &[pointer, scope, semantics, relaxed, result, expected]);
    let was_wrong = builder.op(Op::INotEqual, Type::BOOL, &[found, expected]);
    builder.break_unless(was_wrong, repeat);
    builder.store(guess, found);
    builder.end_node();
    Rewrite::Replace(builder.load(guess))
}
