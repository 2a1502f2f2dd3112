//! OpenCL 1.2's atomics update integers, and their type says whether they are signed. Afterwards an operation's type is
//! the one that it works with, whatever its pointer's is.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Type, Value, Values};
use scoria_opt::lowering::{Formula, Rewrite, rewrite};
use scoria_spirv::{Class, GlslStd450, Op};

pub(super) fn use_integers(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        let op = builder[inst].op;
        if op.info().is_none_or(|info| info.class != Class::Atomic) {
            return Rewrite::Keep;
        }
        let mut args: Values = builder.value_operands(inst).collect();
        let Some(held) = builder.pointee(builder[args[0]].ty).and_then(|ty| builder.as_scalar(ty)) else {
            return Rewrite::Keep;
        };
        let is_signed = match op {
            Op::AtomicSMin | Op::AtomicSMax => true,
            Op::AtomicUMin | Op::AtomicUMax => false,
            _ => held.is_signed(),
        };
        let integer = Scalar::int(held.width(), is_signed).unwrap_or(held);
        let first_value = if op == Op::AtomicCompareExchange { 4 } else { 3 };
        for value in args.iter_mut().skip(first_value) {
            *value = bits_as(builder, *value, integer);
        }
        let before = match op {
            Op::AtomicLoad => {
                args.push(builder.const_scalar(integer, 0));
                builder.op(Op::AtomicOr, Type::scalar(integer), &args)
            }
            Op::AtomicStore => {
                builder.op(Op::AtomicExchange, Type::scalar(integer), &args);
                return Rewrite::Remove;
            }
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => update_float(builder, op, held, &args),
            _ => builder.op(op, Type::scalar(integer), &args),
        };
        Rewrite::Replace(bits_as(builder, before, held))
    });
}

fn bits_as(builder: &mut Builder, value: Value, scalar: Scalar) -> Value {
    Formula::new(builder).term(value).bits_as(scalar).value()
}

/// Guesses the old bits, until an exchange finds them.
fn update_float(builder: &mut Builder, op: Op, float: Scalar, args: &[Value]) -> Value {
    let ty = builder[args[3]].ty;
    let (guess, zero, relaxed) = (builder.local(ty), builder.const_null(ty), builder.const_u32(0));
    builder.store(guess, zero);
    let repeat = builder.begin_loop();
    let expected = builder.load(guess);
    let formula = Formula::new(builder);
    let [old, operand] = [expected, args[3]].map(|bits| formula.term(bits).bits_as(float));
    let new = match op {
        Op::AtomicFAddEXT => old + operand,
        Op::AtomicFMinEXT => old.call(GlslStd450::NMin, &[operand]),
        _ => old.call(GlslStd450::NMax, &[operand]),
    };
    let new = new.apply(Op::Bitcast, ty, &[]).value();
    let found = builder.op(Op::AtomicCompareExchange, ty, &[args[0], args[1], args[2], relaxed, new, expected]);
    let was_wrong = builder.op(Op::INotEqual, Type::BOOL, &[found, expected]);
    builder.break_unless(was_wrong, repeat);
    builder.store(guess, found);
    builder.end_node();
    builder.load(guess)
}
