//! The methods of `Atomic`.

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, Value};
use scoria_spirv::{GlslStd450, Op, Scope};

use crate::lower::{Flow, Lowerer, Place, Target, Val, atomic_bits};
use crate::probe::Atomics;
use crate::ty::Ty;

methods! { Atomics, Reference, l;
    load(atomic: Place) => operate(l, &atomic, Op::AtomicLoad, &[]);
    store(atomic: Place, value: Value) => operate(l, &atomic, Op::AtomicExchange, &[value]).map(|_| Val::UNIT);
    swap(atomic: Place, value: Value) => operate(l, &atomic, Op::AtomicExchange, &[value]);
    compare_and_swap(atomic: Place, expected: Value, new: Value) => {
        operate(l, &atomic, Op::AtomicCompareExchange, &[new, expected])
    };
    fetch_add(atomic: Place, value: Value) => operate(l, &atomic, Op::AtomicIAdd, &[value]);
    fetch_sub(atomic: Place, value: Value) => operate(l, &atomic, Op::AtomicISub, &[value]);
    fetch_min(atomic: Place, value: Value) => {
        operate(l, &atomic, if l.scalar_of(value).is_signed() { Op::AtomicSMin } else { Op::AtomicUMin }, &[value])
    };
    fetch_max(atomic: Place, value: Value) => {
        operate(l, &atomic, if l.scalar_of(value).is_signed() { Op::AtomicSMax } else { Op::AtomicUMax }, &[value])
    };
    fetch_and(atomic: Place, bits: Value) => operate(l, &atomic, Op::AtomicAnd, &[bits]);
    fetch_or(atomic: Place, bits: Value) => operate(l, &atomic, Op::AtomicOr, &[bits]);
    fetch_xor(atomic: Place, bits: Value) => operate(l, &atomic, Op::AtomicXor, &[bits]);
}

/// Where padding may not write, it reads instead, so that a loop around `compare_and_swap` ends.
fn operate(lowerer: &mut Lowerer, atomic: &Place, op: Op, operands: &[Value]) -> Flow {
    let Ty::Atomic(scalar) = atomic.ty else { return lowerer.refuse("this is not an `Atomic`") };
    let held = atomic_bits(scalar);
    let operands: Vec<Value> = operands.iter().map(|&it| lowerer.compute([it], |[it]| it.bits_as(held))).collect();
    let is_arithmetic = !matches!(op, Op::AtomicLoad | Op::AtomicExchange | Op::AtomicCompareExchange);
    let before = lowerer.access(atomic, Type::scalar(held), |lowerer, target| {
        let may_write = lowerer.is_in_range().filter(|_| lowerer.is_in_buffer(target));
        let write = |lowerer: &mut Lowerer| match scalar.is_float() && is_arithmetic {
            true => update_float(lowerer, target, scalar, op, operands[0]),
            false => instruction(lowerer, target, op, &operands),
        };
        lowerer.either(may_write, write, |lowerer| instruction(lowerer, target, Op::AtomicLoad, &[]))
    });
    Ok(Val::Data(lowerer.compute([before], |[before]| before.bits_as(scalar)), Ty::Scalar(scalar)))
}

fn instruction(lowerer: &mut Lowerer, target: &Target, op: Op, operands: &[Value]) -> Value {
    let scope = if lowerer.is_in_buffer(target) { Scope::Device } else { Scope::Workgroup };
    let (pointer, [scope, relaxed]) = (lowerer.pointer(target), [scope.0, 0].map(|it| lowerer.builder.const_u32(it)));
    let mut all = vec![pointer, scope, relaxed];
    all.extend((op == Op::AtomicCompareExchange).then_some(relaxed));
    all.extend(operands);
    let ty = lowerer.builder.pointee(lowerer.builder.type_of(pointer)).unwrap_or(Type::U32);
    lowerer.builder.op(op, ty, &all)
}

/// Tries until no other invocation has come between the read and the exchange.
fn update_float(lowerer: &mut Lowerer, target: &Target, float: Scalar, op: Op, operand: Value) -> Value {
    let first = instruction(lowerer, target, Op::AtomicLoad, &[]);
    let seen = lowerer.temporary(first, Ty::Scalar(atomic_bits(float)));
    let node = lowerer.builder.begin_loop();
    let expected = lowerer.load(&seen);
    let new = lowerer.compute([expected, operand], |bits| {
        let [old, operand] = bits.map(|bits| bits.bits_as(float));
        let new = match op {
            Op::AtomicIAdd => old + operand,
            Op::AtomicISub => old - operand,
            Op::AtomicUMin => old.call(GlslStd450::NMin, &[operand]),
            _ => old.call(GlslStd450::NMax, &[operand]),
        };
        new.bits_as(atomic_bits(float))
    });
    let found = instruction(lowerer, target, Op::AtomicCompareExchange, &[new, expected]);
    lowerer.store(&seen, found);
    let was_stale = lowerer.compute([found, expected], |[found, expected]| found.differs(expected));
    lowerer.builder.break_unless(was_stale, node);
    lowerer.builder.end_node();
    lowerer.load(&seen)
}
