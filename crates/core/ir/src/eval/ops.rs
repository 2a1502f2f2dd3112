//! SPIR-V's core operations on scalars. Each function gives `None` for an opcode that is not its kind.

use scoria_spirv::Op;

use super::Scalar;

/// An operation on one scalar of type `from`, with a result of type `to`.
#[inline(always)]
pub fn unary(op: Op, from: Scalar, to: Scalar, a: u64) -> Option<u64> {
    let bits = match op {
        Op::SNegate => a.wrapping_neg(),
        Op::FNegate => a ^ 1 << (from.width() - 1),
        Op::Not | Op::LogicalNot => !a,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - from.width()),
        Op::IsNan => from.decode(a).is_nan().into(),
        Op::IsInf => from.decode(a).is_infinite().into(),
        Op::UConvert => a,
        Op::SConvert => from.sign_extend(a) as u64,
        Op::FConvert => to.encode(from.decode(a)),
        // Going through `f64` would round a 64-bit integer twice.
        Op::ConvertUToF if to == Scalar::F32 => (a as f32).to_bits().into(),
        Op::ConvertSToF if to == Scalar::F32 => (from.sign_extend(a) as f32).to_bits().into(),
        Op::ConvertUToF => to.encode(a as f64),
        Op::ConvertSToF => to.encode(from.sign_extend(a) as f64),
        Op::ConvertFToU => (from.decode(a) as u64).min(to.mask()),
        Op::ConvertFToS => {
            let largest = (to.mask() >> 1) as i64;
            (from.decode(a) as i64).clamp(-largest - 1, largest) as u64
        }
        Op::QuantizeToF16 => {
            let half = Scalar::F16.decode(Scalar::F16.encode(from.decode(a)));
            to.encode(if half.abs() < SMALLEST_NORMAL_F16 { 0f64.copysign(half) } else { half })
        }
        _ => return None,
    };
    Some(to.truncate(bits))
}

const SMALLEST_NORMAL_F16: f64 = 1.0 / 16384.0;

/// An operation on two scalars, of which the first has type `ty`. A comparison gives 0 or 1.
#[inline(always)]
#[expect(clippy::neg_cmp_op_on_partial_ord, reason = "an unordered comparison is the negation of an ordered one")]
pub fn binary(op: Op, ty: Scalar, a: u64, b: u64) -> Option<u64> {
    let signed = || (ty.sign_extend(a), ty.sign_extend(b));
    let float = |compute: fn(f64, f64) -> f64| ty.encode(compute(ty.decode(a), ty.decode(b)));
    let compare = |holds: fn(f64, f64) -> bool| u64::from(holds(ty.decode(a), ty.decode(b)));
    let shift = b as u32 & (ty.width() - 1);
    let bits = match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
        Op::UMod => a.checked_rem(b).unwrap_or(a),
        Op::SDiv if b == 0 => u64::MAX,
        Op::SRem | Op::SMod if b == 0 => a,
        Op::SDiv => signed().0.wrapping_div(signed().1) as u64,
        Op::SRem => signed().0.wrapping_rem(signed().1) as u64,
        Op::SMod => {
            let (a, b) = signed();
            let remainder = a.wrapping_rem(b);
            (if remainder != 0 && (remainder < 0) != (b < 0) { remainder + b } else { remainder }) as u64
        }
        Op::ShiftLeftLogical => a << shift,
        Op::ShiftRightLogical => a >> shift,
        Op::ShiftRightArithmetic => (signed().0 >> shift) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,

        Op::FAdd => float(|a, b| a + b),
        Op::FSub => float(|a, b| a - b),
        Op::FMul => float(|a, b| a * b),
        Op::FDiv => float(|a, b| a / b),
        Op::FRem => float(libm::fmod),
        Op::FMod => float(|a, b| {
            let remainder = libm::fmod(a, b);
            if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder.copysign(b) }
        }),

        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed().0 < signed().1).into(),
        Op::SLessThanEqual => (signed().0 <= signed().1).into(),
        Op::SGreaterThan => (signed().0 > signed().1).into(),
        Op::SGreaterThanEqual => (signed().0 >= signed().1).into(),

        Op::FOrdEqual => compare(|a, b| a == b),
        Op::FOrdNotEqual => compare(|a, b| a.partial_cmp(&b).is_some_and(|order| order.is_ne())),
        Op::FOrdLessThan => compare(|a, b| a < b),
        Op::FOrdLessThanEqual => compare(|a, b| a <= b),
        Op::FOrdGreaterThan => compare(|a, b| a > b),
        Op::FOrdGreaterThanEqual => compare(|a, b| a >= b),
        Op::FUnordEqual => compare(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_eq())),
        Op::FUnordNotEqual => compare(|a, b| a != b),
        Op::FUnordLessThan => compare(|a, b| !(a >= b)),
        Op::FUnordLessThanEqual => compare(|a, b| !(a > b)),
        Op::FUnordGreaterThan => compare(|a, b| !(a <= b)),
        Op::FUnordGreaterThanEqual => compare(|a, b| !(a < b)),
        _ => return None,
    };
    Some(ty.truncate(bits))
}

/// Whether SPIR-V leaves the result of [`unary`] or [`binary`] undefined. A unary operation ignores `b`.
#[inline]
pub fn is_undefined(op: Op, from: Scalar, to: Scalar, a: u64, b: u64) -> bool {
    let truncated = || libm::trunc(from.decode(a));
    let range = || libm::scalbn(1.0, to.width() as i32);
    match op {
        Op::UDiv | Op::UMod => b == 0,
        Op::SDiv | Op::SRem | Op::SMod => b == 0 || (b == from.mask() && a == 1 << (from.width() - 1)),
        Op::FRem | Op::FMod => from.decode(b) == 0.0,
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => b >= from.width().into(),
        Op::ConvertFToU => !(0.0..range()).contains(&truncated()),
        Op::ConvertFToS => !(-range() / 2.0..range() / 2.0).contains(&truncated()),
        _ => false,
    }
}

/// The low `count` bits set.
#[inline]
fn low_bits(count: u64) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

#[inline]
pub fn bit_field_insert(ty: Scalar, base: u64, insert: u64, offset: u64, count: u64) -> u64 {
    let field = low_bits(count) << (offset & 63);
    ty.truncate(base & !field | insert << (offset & 63) & field)
}

#[inline]
pub fn bit_field_extract(ty: Scalar, signed: bool, base: u64, offset: u64, count: u64) -> u64 {
    let field = base >> (offset & 63) & low_bits(count);
    let is_negative = signed && field > low_bits(count) >> 1;
    ty.truncate(if is_negative { field | !low_bits(count) } else { field })
}
