//! The methods of integers. Vulkan counts bits only in words of 32.

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, Value};
use scoria_opt::lowering::Term;
use scoria_spirv::{GlslStd450, Op};

use super::floats::abs;
use crate::lower::{Flow, Lowerer, Val, cast, shift_amount, unsigned};
use crate::probe::Numbers;
use crate::tree::Operator;
use crate::ty::Ty;

formulas! {
    wrapping_add(x, y) => x + y;
    wrapping_add_signed | wrapping_add_unsigned (x, y) => x + cast(y, x.lanes().0);
    wrapping_sub(x, y) => x - y;
    wrapping_mul(x, y) => x * y;
    wrapping_neg(x) => x.like(0) - x;
    wrapping_shl(x, bits) => x << shift_amount(x, bits);
    wrapping_shr(x, bits) => x >> shift_amount(x, bits);
    saturating_add(x, y) => sum_overflows(x, y).select(limit(x, x.like(-1)), x + y);
    saturating_sub(x, y) => difference_overflows(x, y).select(limit(x, x.like(0)), x - y);
    abs_diff(x, y) => unsigned(x.less(y).select(y - x, x - y));
    unsigned_abs(x) => unsigned(abs(x));
    cast_unsigned(x) => unsigned(x);
    cast_signed(x) => x.bits_as(Scalar::int(x.lanes().0.width(), true).unwrap_or(Scalar::I32));
    is_positive(x) => x.greater(0);
    is_negative(x) => x.less(0);
    count_ones(x) => count_ones(x);
    count_zeros(x) => count_ones(!x);
    leading_zeros(x) => leading_zeros(x);
    leading_ones(x) => leading_zeros(!x);
    trailing_zeros(x) => count_ones(!x & (x - 1));
    trailing_ones(x) => count_ones(x & !(x + 1));
    rotate_left(x, bits) => rotate_left(x, bits);
    rotate_right(x, bits) => rotate_left(x, bits.like(0) - bits);
    reverse_bits(x) => reverse_bits(x);
    swap_bytes(x) => {
        let (bits, last) = (unsigned(x), width(x) - 8);
        (0..=last).step_by(8).fold(bits.like(0), |all, at| all | (bits >> at & 0xff) << (last - at)).bits_as(x.lanes().0)
    };
    is_power_of_two(x) => count_ones(x).equals(1);
    next_power_of_two(x) => x.less(2).select(x.like(1), (x.like(-1) >> shift_amount(x, leading_zeros(x - 1))) + 1);
}

methods! { Numbers, Value, l;
    wrapping_div(x: Value, y: Value) => operate(l, Operator::Divide, x, y);
    wrapping_rem(x: Value, y: Value) => operate(l, Operator::Remainder, x, y);
    overflowing_add(x: Value, y: Value) => {
        let pair = [l.arithmetic(Operator::Add, x, y), l.compute([x, y], |[x, y]| sum_overflows(x, y))];
        l.tuple(pair.map(|value| l.scalar(value)).into())
    };
    overflowing_sub(x: Value, y: Value) => {
        let pair = [l.arithmetic(Operator::Subtract, x, y), l.compute([x, y], |[x, y]| difference_overflows(x, y))];
        l.tuple(pair.map(|value| l.scalar(value)).into())
    };
    overflowing_mul(x: Value, y: Value) => {
        let pair = multiply(l, x, y);
        l.tuple(pair.map(|value| l.scalar(value)).into())
    };
    saturating_mul(x: Value, y: Value) => {
        let [product, overflows] = multiply(l, x, y);
        let value = l.compute([x, y, product, overflows], |[x, y, product, over]| over.select(limit(x ^ y, x.like(-1)), product));
        Ok(l.scalar(value))
    };
    isqrt(x: Value) => {
        if l.scalar_of(x).is_signed() {
            let is_valid = l.compute([x], |[x]| !x.less(0));
            l.check(is_valid, "argument of integer square root cannot be negative");
        }
        let value = l.compute([x], |[x]| square_root(unsigned(x)).bits_as(x.lanes().0));
        Ok(l.scalar(value))
    };
    pow | wrapping_pow (x: Value, exponent: Value) => {
        let value = power(l, x, exponent);
        Ok(l.scalar(value))
    };
    div_ceil(x: Value, y: Value) => {
        let value = divide_up(l, x, y);
        Ok(l.scalar(value))
    };
    next_multiple_of(x: Value, y: Value) => {
        let count = divide_up(l, x, y);
        operate(l, Operator::Multiply, count, y)
    };
    is_multiple_of(x: Value, y: Value) => {
        let rest = l.without_checks(|l| l.arithmetic(Operator::Remainder, x, y));
        let value = l.compute([x, y, rest], |[x, y, rest]| y.equals(0).select(x, rest).equals(0));
        Ok(l.scalar(value))
    };
    ilog2(x: Value) => {
        let is_positive = l.compute([x], |[x]| x.greater(0));
        l.check(is_positive, "argument of integer logarithm must be positive");
        let value = l.compute([x], |[x]| x.constant(Scalar::U32, width(x) as u64 - 1) - leading_zeros(x));
        Ok(l.scalar(value))
    };
}

typed_methods! { Numbers, Value, l -> ty;
    to_le_bytes(x: Value) => to_bytes(l, x, ty, false);
    to_be_bytes(x: Value) => to_bytes(l, x, ty, true);
    from_le_bytes(bytes: Val) => from_bytes(l, bytes, ty, false);
    from_be_bytes(bytes: Val) => from_bytes(l, bytes, ty, true);
}

/// How far up each of a number's bytes lies, in the order that they are listed in.
fn byte_shifts(lowerer: &Lowerer, number: Scalar, bytes: &Ty, is_big_endian: bool) -> Flow<Vec<i32>> {
    let count = number.width() as i32 / 8;
    if bytes.count() != Some(count as usize) {
        return lowerer.refuse("a kernel's `usize` has fewer bytes than the host's: cast it to `u32` first");
    }
    Ok((0..count).map(|at| 8 * if is_big_endian { count - 1 - at } else { at }).collect())
}

fn to_bytes(lowerer: &mut Lowerer, number: Value, ty: &Ty, is_big_endian: bool) -> Flow {
    let shifts = byte_shifts(lowerer, lowerer.scalar_of(number), ty, is_big_endian)?;
    let byte = |shift: i32| lowerer.compute([number], |[number]| (unsigned(number) >> shift).to(Scalar::U8));
    let bytes: Vec<Value> = shifts.into_iter().map(byte).collect();
    Ok(Val::Data(lowerer.construct(ty, &bytes), ty.clone()))
}

fn from_bytes(lowerer: &mut Lowerer, bytes: Val, ty: &Ty, is_big_endian: bool) -> Flow {
    let ((bytes, array), &Ty::Scalar(scalar)) = (lowerer.data(bytes)?, ty) else {
        unreachable!("a number is a scalar")
    };
    let shifts = byte_shifts(lowerer, scalar, &array, is_big_endian)?;
    let zero = lowerer.builder.const_scalar(scalar, 0);
    let number = lowerer.compute([bytes, zero], |[bytes, zero]| {
        let placed = (0..).zip(shifts).map(|(at, shift)| bytes.part(at).to(unsigned(zero).lanes().0) << shift);
        placed.fold(unsigned(zero), |all, byte| all | byte).bits_as(scalar)
    });
    Ok(Val::Data(number, ty.clone()))
}

fn operate(lowerer: &mut Lowerer, operator: Operator, left: Value, right: Value) -> Flow<Val> {
    let value = lowerer.arithmetic(operator, left, right);
    Ok(lowerer.scalar(value))
}

/// The wrapped product, and whether it overflowed.
fn multiply(lowerer: &mut Lowerer, x: Value, y: Value) -> [Value; 2] {
    let product = lowerer.arithmetic(Operator::Multiply, x, y);
    let quotient = lowerer.without_checks(|lowerer| lowerer.arithmetic(Operator::Divide, product, x));
    let overflows = lowerer.compute([x, y, product, quotient], |[x, y, product, quotient]| {
        let is_lost = x.differs(0) & quotient.differs(y);
        // The least integer times -1 wraps, and so does the quotient.
        if x.lanes().0.is_signed() { is_lost | (x & y & product).less(0) } else { is_lost }
    });
    [product, overflows]
}

/// One bit at a time, from the highest.
fn square_root<'f, 'b>(x: Term<'f, 'b>) -> Term<'f, 'b> {
    (0..width(x) / 2).rev().fold(x.like(0), |root, bit| {
        let trial = root | x.with_bits(1 << bit);
        (trial * trial).greater(x).select(root, trial)
    })
}

fn divide_up(lowerer: &mut Lowerer, x: Value, y: Value) -> Value {
    let quotient = lowerer.arithmetic(Operator::Divide, x, y);
    lowerer.compute([x, y, quotient], |[x, y, quotient]| quotient + cast((quotient * y).differs(x), x.lanes().0))
}

/// By repeated squaring, in the order that Rust's `powi` has.
pub(super) fn power(lowerer: &mut Lowerer, base: Value, exponent: Value) -> Value {
    let (one, ty) = (lowerer.compute([base], |[base]| base.like(1)), Ty::Scalar(lowerer.scalar_of(base)));
    let [result, square] = [one, base].map(|start| lowerer.temporary(start, ty.clone()));
    let bits = lowerer.compute([exponent], |[exponent]| exponent.like(32) - leading_zeros(exponent));
    lowerer.count_to(bits, |lowerer, bit| {
        let values = [lowerer.load(&result), lowerer.load(&square), exponent, bit];
        let product = lowerer
            .compute(values, |[so_far, square, all, bit]| (all >> bit & 1).differs(0).select(so_far * square, so_far));
        let next = lowerer.arithmetic(Operator::Multiply, values[1], values[1]);
        lowerer.store(&result, product);
        lowerer.store(&square, next);
    });
    lowerer.load(&result)
}

fn width(x: Term<'_, '_>) -> i32 {
    x.lanes().0.width() as i32
}

fn sum_overflows<'f, 'b>(x: Term<'f, 'b>, y: Term<'f, 'b>) -> Term<'f, 'b> {
    let sum = x + y;
    if x.lanes().0.is_signed() { ((x ^ sum) & (y ^ sum)).less(0) } else { sum.less(x) }
}

fn difference_overflows<'f, 'b>(x: Term<'f, 'b>, y: Term<'f, 'b>) -> Term<'f, 'b> {
    if x.lanes().0.is_signed() { ((x ^ y) & (x ^ (x - y))).less(0) } else { x.less(y) }
}

/// Where an overflow from `x` stops. A signed number overflows on its own side of zero.
fn limit<'f, 'b>(x: Term<'f, 'b>, if_unsigned: Term<'f, 'b>) -> Term<'f, 'b> {
    let most = x.lanes().0.mask() >> 1;
    if x.lanes().0.is_signed() { x.less(0).select(x.with_bits(!most), x.with_bits(most)) } else { if_unsigned }
}

/// Its low word, and its high one if it has 64 bits.
fn words<'f, 'b>(x: Term<'f, 'b>) -> (Term<'f, 'b>, Option<Term<'f, 'b>>) {
    let bits = unsigned(x);
    (bits.to(Scalar::U32), (width(x) == 64).then(|| (bits >> 32).to(Scalar::U32)))
}

fn count_ones<'f, 'b>(x: Term<'f, 'b>) -> Term<'f, 'b> {
    let ((low, high), count) = (words(x), |word: Term<'f, 'b>| word.apply(Op::BitCount, Type::U32, &[]));
    high.map_or(count(low), |high| count(low) + count(high))
}

fn leading_zeros<'f, 'b>(x: Term<'f, 'b>) -> Term<'f, 'b> {
    // `FindUMsb` gives -1 for zero.
    let ((low, high), used) = (words(x), |word: Term<'f, 'b>| word.call(GlslStd450::FindUMsb, &[]) + 1);
    low.like(width(x)) - high.map_or(used(low), |high| high.equals(0).select(used(low), used(high) + 32))
}

fn rotate_left<'f, 'b>(x: Term<'f, 'b>, count: Term<'f, 'b>) -> Term<'f, 'b> {
    let bits = unsigned(x);
    (bits << shift_amount(x, count) | bits >> shift_amount(x, count.like(0) - count)).bits_as(x.lanes().0)
}

fn reverse_bits<'f, 'b>(x: Term<'f, 'b>) -> Term<'f, 'b> {
    let ((low, high), reverse) = (words(x), |word: Term<'f, 'b>| word.apply(Op::BitReverse, Type::U32, &[]));
    let reversed = match high {
        Some(high) => reverse(low).to(Scalar::U64) << 32 | reverse(high).to(Scalar::U64),
        None => reverse(low) >> (32 - width(x)),
    };
    cast(reversed, x.lanes().0)
}
