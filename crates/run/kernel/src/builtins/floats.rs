//! The methods of floats, and those that all numbers share.

use std::f64::consts::{LN_2, LOG10_2, PI};

use scoria_ir::Value;
use scoria_ir::eval::Scalar;
use scoria_opt::lowering::Term;
use scoria_spirv::GlslStd450 as F;

use crate::lower::{Flow, Lowerer, Val, cast, compare, unsigned};
use crate::probe::Numbers;
use crate::tree::Operator;
use crate::ty::Ty;

typed_methods! { Numbers, Value, l -> ty;
    cast | from | into | from_f32 | from_f64 | to_f32 | to_f64 (x: Value) => convert(l, x, ty, cast);
    from_bits (x: Value) => convert(l, x, ty, |x, to| x.bits_as(to));
}

formulas! {
    clone(x) => x;
    min | at_most (x, y) => extreme(x, y, [F::NMin, F::SMin, F::UMin]);
    max | at_least (x, y) => extreme(x, y, [F::NMax, F::SMax, F::UMax]);
    clamp(x, least, most) => {
        let clamped = compare(Operator::Less, x, least).select(least, compare(Operator::Greater, x, most).select(most, x));
        if x.lanes().0.is_float() { x.is_nan().select(x, clamped) } else { clamped }
    };
    abs | wrapping_abs (x) => abs(x);
    signum(x) => match x.lanes().0.is_float() {
        true => x.is_nan().select(x, with_sign(x.like(1), x)),
        false => x.call(F::SSign, &[]),
    };

    floor(x) => x.call(F::Floor, &[]);
    ceil(x) => x.call(F::Ceil, &[]);
    trunc(x) => x.call(F::Trunc, &[]);
    round_ties_even(x) => x.call(F::RoundEven, &[]);
    round(x) => {
        let whole = x.call(F::Trunc, &[]);
        abs(x - whole).less(0.5).select(whole, whole + with_sign(x.like(1), x))
    };
    fract(x) => x - x.call(F::Trunc, &[]);
    copysign(x, sign) => with_sign(x, sign);
    mul_add(x, factor, term) => x.call(F::Fma, &[factor, term]);
    recip(x) => x.like(1) / x;
    sqrt(x) => x.call(F::Sqrt, &[]);
    cbrt(x) => x.equals(0).select(x, with_sign(abs(x).call(F::Pow, &[x.like(1.0 / 3.0)]), x));
    hypot(x, y) => hypot(abs(x), abs(y));
    powf(x, y) => power(x, y);
    exp(x) => x.call(F::Exp, &[]);
    exp2(x) => x.call(F::Exp2, &[]);
    exp_m1(x) => abs(x).less(SMALL).select(series(x, [1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0]), x.call(F::Exp, &[]) - 1);
    ln(x) => x.call(F::Log, &[]);
    ln_1p(x) => abs(x).less(SMALL).select(series(x, [1.0, -1.0 / 2.0, 1.0 / 3.0, -1.0 / 4.0]), (x + 1).call(F::Log, &[]));
    log2(x) => x.call(F::Log2, &[]);
    log10(x) => x.call(F::Log, &[]) * (LOG10_2 / LN_2);
    log(x, base) => x.call(F::Log, &[]) / base.call(F::Log, &[]);
    sin(x) => x.call(F::Sin, &[]);
    cos(x) => x.call(F::Cos, &[]);
    tan(x) => x.call(F::Tan, &[]);
    asin(x) => x.call(F::Asin, &[]);
    acos(x) => x.call(F::Acos, &[]);
    atan(x) => x.call(F::Atan, &[]);
    atan2(y, x) => {
        let on_axis = with_sign(has_sign(x).select(x.like(PI), 0), y);
        (y.equals(0) & !x.is_nan()).select(on_axis, y.call(F::Atan2, &[x]))
    };
    sinh(x) => x.call(F::Sinh, &[]);
    cosh(x) => x.call(F::Cosh, &[]);
    // Some drivers divide one infinity by another for a large argument.
    tanh(x) => abs(x).greater(20).select(with_sign(x.like(1), x), x.call(F::Tanh, &[]));
    asinh(x) => x.call(F::Asinh, &[]);
    acosh(x) => x.call(F::Acosh, &[]);
    atanh(x) => x.call(F::Atanh, &[]);
    to_degrees(x) => x * (180.0 / PI);
    to_radians(x) => x * (PI / 180.0);
    to_bits(x) => unsigned(x);
    is_nan(x) => x.is_nan();
    is_infinite(x) => abs(x).equals(f64::INFINITY);
    is_finite(x) => abs(x).less(f64::INFINITY);
    is_sign_negative(x) => has_sign(x);
    is_sign_positive(x) => !has_sign(x);
}

methods! { Numbers, Value, l;
    sin_cos(x: Value) => {
        let both = [F::Sin, F::Cos].map(|function| l.compute([x], |[x]| x.call(function, &[])));
        l.tuple(both.map(|value| l.scalar(value)).into())
    };
    powi(x: Value, exponent: Value) => {
        let magnitude = l.compute([exponent], |[exponent]| unsigned(abs(exponent)));
        let power = super::integers::power(l, x, magnitude);
        let value = l.compute([power, exponent], |[power, exponent]| exponent.less(0).select(power.like(1) / power, power));
        Ok(l.scalar(value))
    };
    rem_euclid(x: Value, y: Value) => {
        let rest = l.arithmetic(Operator::Remainder, x, y);
        let value = l.compute([rest, y], |[rest, y]| rest.less(0).select(rest + abs(y), rest));
        Ok(l.scalar(value))
    };
    div_euclid(x: Value, y: Value) => {
        let [quotient, rest] = [Operator::Divide, Operator::Remainder].map(|operator| l.arithmetic(operator, x, y));
        let value = l.compute([quotient, rest, y], |[quotient, rest, y]| {
            let whole = if y.lanes().0.is_float() { quotient.call(F::Trunc, &[]) } else { quotient };
            rest.less(0).select(y.greater(0).select(whole - 1, whole + 1), whole)
        });
        Ok(l.scalar(value))
    };
}

/// Below this, four terms of a series beat a function that loses the low bits of its argument.
const SMALL: f64 = 1.0 / 2048.0;

type Conversion = for<'f, 'b> fn(Term<'f, 'b>, Scalar) -> Term<'f, 'b>;

fn convert(lowerer: &mut Lowerer, number: Value, to: &Ty, conversion: Conversion) -> Flow {
    match (to, lowerer.builder.as_scalar(lowerer.builder.type_of(number))) {
        (&Ty::Scalar(scalar), Some(_)) => {
            Ok(Val::Data(lowerer.compute([number], |[it]| conversion(it, scalar)), to.clone()))
        }
        _ => lowerer.refuse("kernels have `From` only between numbers: call a `#[device]` function"),
    }
}

/// The choice for a float, a signed integer or an unsigned one.
pub(super) fn by_kind<T: Copy>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match scalar {
        scalar if scalar.is_float() => float,
        scalar if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

fn extreme<'f, 'b>(x: Term<'f, 'b>, y: Term<'f, 'b>, functions: [F; 3]) -> Term<'f, 'b> {
    match x.lanes().0 {
        Scalar::Bool => extreme(cast(x, Scalar::U32), cast(y, Scalar::U32), functions).differs(0),
        scalar => x.call(by_kind(scalar, functions), &[y]),
    }
}

pub(super) fn abs<'f, 'b>(x: Term<'f, 'b>) -> Term<'f, 'b> {
    by_kind(x.lanes().0, [Some(F::FAbs), Some(F::SAbs), None]).map_or(x, |function| x.call(function, &[]))
}

fn sign_bit<'f, 'b>(x: Term<'f, 'b>) -> Term<'f, 'b> {
    let bits = unsigned(x);
    bits & bits.with_bits(1 << (x.lanes().0.width() - 1))
}

fn has_sign<'f, 'b>(x: Term<'f, 'b>) -> Term<'f, 'b> {
    sign_bit(x).differs(0)
}

fn with_sign<'f, 'b>(x: Term<'f, 'b>, sign: Term<'f, 'b>) -> Term<'f, 'b> {
    (unsigned(x) ^ sign_bit(x) | sign_bit(sign)).bits_as(x.lanes().0)
}

/// The polynomial with these coefficients for `x`, its square and so on.
fn series<'f, 'b>(x: Term<'f, 'b>, coefficients: [f64; 4]) -> Term<'f, 'b> {
    coefficients.into_iter().rev().fold(x.like(0), |sum, coefficient| (sum + coefficient) * x)
}

/// Scaling keeps the squares from overflowing.
fn hypot<'f, 'b>(x: Term<'f, 'b>, y: Term<'f, 'b>) -> Term<'f, 'b> {
    let (large, small) = (x.less(y).select(y, x), x.less(y).select(x, y));
    let ratio = small / large;
    let length = small.equals(0).select(large, large * (ratio * ratio + 1).call(F::Sqrt, &[]));
    (x.equals(f64::INFINITY) | y.equals(f64::INFINITY)).select(x.like(f64::INFINITY), length)
}

/// `Pow` is undefined for a base that is not positive.
fn power<'f, 'b>(x: Term<'f, 'b>, y: Term<'f, 'b>) -> Term<'f, 'b> {
    let is_whole = |number: Term<'f, 'b>| number.call(F::Trunc, &[]).equals(number);
    let of_zero = y.less(0).select(x.like(f64::INFINITY), y.is_nan().select(y, 0));
    let magnitude = x.equals(0).select(of_zero, abs(x).call(F::Pow, &[y]));
    let signed = (is_whole(y) & !is_whole(y * 0.5)).select(with_sign(magnitude, x), magnitude);
    let is_undefined = x.less(0) & x.greater(f64::NEG_INFINITY) & !is_whole(y);
    (y.equals(0) | x.equals(1)).select(x.like(1), is_undefined.select(x.like(f64::NAN), signed))
}
