//! Operators and casts, with Rust's meaning where SPIR-V has another or none.

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, Value};
use scoria_opt::lowering::Term;
use scoria_spirv::Op;

use super::Lowerer;
use crate::tree::Operator;
use crate::ty::Ty;

impl Lowerer {
    pub(crate) fn binary(&mut self, operator: Operator, left: (Value, Ty), right: (Value, Ty)) -> (Value, Ty) {
        use Operator::*;
        if matches!(operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) {
            return (self.compare_parts(operator, left.0, right.0, &left.1), Ty::BOOL);
        }
        let Some(count) = left.1.count().or(right.1.count()) else {
            return (self.arithmetic(operator, left.0, right.0), left.1);
        };
        let ty = if left.1.count().is_some() { left.1 } else { right.1 };
        if self.scalar_of(left.0).is_float() {
            let [left, right] = [(left.0, right.0), (right.0, left.0)]
                .map(|(own, other)| self.compute([own, other], |[own, other]| other.like(own)));
            return (self.arithmetic(operator, left, right), ty);
        }
        let lane = |lane: u32| {
            let [left, right] = [left.0, right.0].map(|side| self.compute([side], |[side]| side.part(lane)));
            self.arithmetic(operator, left, right)
        };
        let lanes: Vec<Value> = (0..count as u32).map(lane).collect();
        (self.construct(&ty, &lanes), ty)
    }

    pub(crate) fn arithmetic(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let is_float = self.scalar_of(left).is_float();
        if matches!(operator, Operator::Divide | Operator::Remainder) && !is_float {
            let is_valid = self.compute([right], |[divisor]| divisor.differs(0));
            self.check(is_valid, "attempt to divide by zero");
        }
        self.compute([left, right], |[left, right]| match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide if is_float => left / right,
            Operator::Divide => quotient(left, right),
            Operator::Remainder if is_float => left.apply(Op::FRem, left.ty(), &[right]),
            // Vulkan leaves `SRem` undefined for negative numbers.
            Operator::Remainder if left.lanes().0.is_signed() => left - quotient(left, right) * right,
            Operator::Remainder => left.apply(Op::UMod, left.ty(), &[right.equals(0).select(right.like(1), right)]),
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Xor => left ^ right,
            Operator::ShiftLeft => left << shift_amount(left, right),
            Operator::ShiftRight => left >> shift_amount(left, right),
            comparison => compare(comparison, left, right),
        })
    }

    /// Composites are ordered by the first parts that differ.
    pub(super) fn compare_parts(&mut self, operator: Operator, left: Value, right: Value, ty: &Ty) -> Value {
        let Some(count) = ty.count() else { return self.compute([left, right], |[a, b]| compare(operator, a, b)) };
        let if_equal = matches!(operator, Operator::Equal | Operator::LessOrEqual | Operator::GreaterOrEqual);
        let mut result = self.builder.const_bool(if_equal);
        for index in (0..count).rev() {
            let [left, right] = [left, right].map(|whole| self.builder.extract(whole, index as u32));
            let [is_equal, decision] =
                [Operator::Equal, operator].map(|operator| self.compare_parts(operator, left, right, &ty.part(index)));
            result = self.builder.op(Op::Select, Type::BOOL, &[is_equal, result, decision]);
        }
        result
    }
}

pub(crate) fn compare<'f, 'b>(operator: Operator, left: Term<'f, 'b>, right: Term<'f, 'b>) -> Term<'f, 'b> {
    match (operator, left.lanes().0) {
        (Operator::Equal, _) => left.equals(right),
        (Operator::NotEqual, _) => left.differs(right),
        (_, Scalar::Bool) => compare(operator, cast(left, Scalar::U32), cast(right, Scalar::U32)),
        (Operator::Less, _) => left.less(right),
        (Operator::Greater, _) => left.greater(right),
        (Operator::GreaterOrEqual, _) => compare(Operator::LessOrEqual, right, left),
        (_, scalar) if scalar.is_float() => left.apply(Op::FOrdLessThanEqual, Type::BOOL, &[right]),
        (_, scalar) if scalar.is_signed() => left.apply(Op::SLessThanEqual, Type::BOOL, &[right]),
        _ => left.apply(Op::ULessThanEqual, Type::BOOL, &[right]),
    }
}

/// No device is asked to divide by zero, or the least integer by -1: either traps on a CPU.
fn quotient<'f, 'b>(dividend: Term<'f, 'b>, divisor: Term<'f, 'b>) -> Term<'f, 'b> {
    let mut would_trap = divisor.equals(0);
    if divisor.lanes().0.is_signed() {
        let least = dividend.with_bits(1 << (dividend.lanes().0.width() - 1));
        would_trap = would_trap | divisor.equals(-1) & dividend.equals(least);
    }
    dividend / would_trap.select(divisor.like(1), divisor)
}

/// Only the low bits of an amount count.
pub(crate) fn shift_amount<'f, 'b>(shifted: Term<'f, 'b>, amount: Term<'f, 'b>) -> Term<'f, 'b> {
    cast(amount, Scalar::U32) & (shifted.lanes().0.width() as i32 - 1)
}

/// The bits of an integer or a float, as an unsigned integer.
pub(crate) fn unsigned<'f, 'b>(number: Term<'f, 'b>) -> Term<'f, 'b> {
    number.bits_as(Scalar::int(number.lanes().0.width(), false).unwrap_or(Scalar::U32))
}

/// `number as to`.
pub(crate) fn cast<'f, 'b>(number: Term<'f, 'b>, to: Scalar) -> Term<'f, 'b> {
    let from = number.lanes().0;
    match (from, to.is_float()) {
        _ if from == to => number,
        (Scalar::Bool, _) => {
            let one = number.constant(Scalar::U32, 1);
            cast(number.select(one, 0), to)
        }
        (_, true) => number.to(to),
        (Scalar::F16, false) => saturate(number.to(Scalar::F32), to),
        _ if from.is_float() => saturate(number, to),
        // The width changes first, since the source's sign says how it is extended.
        _ => number.to(Scalar::int(to.width(), from.is_signed()).unwrap_or(to)).bits_as(to),
    }
}

/// A float as an integer: NaN is zero, and what is out of range is the nearest that is in it.
fn saturate<'f, 'b>(float: Term<'f, 'b>, to: Scalar) -> Term<'f, 'b> {
    let magnitude = to.width() - u32::from(to.is_signed());
    let (past_most, most) = (2f64.powi(magnitude as i32), to.mask() >> u32::from(to.is_signed()));
    let (is_low, is_high) = (float.less(if to.is_signed() { -past_most } else { 0.0 }), !float.less(past_most));
    let inside = (is_low | is_high).select(float.like(0), float).to(to);
    let clamped = is_low.select(inside.with_bits(!most), is_high.select(inside.with_bits(most), inside));
    float.is_nan().select(inside.like(0), clamped)
}

/// A scalar from its lower word and, if it has 64 bits, its upper one.
pub(super) fn from_words<'f, 'b>(scalar: Scalar, low: Term<'f, 'b>, high: Term<'f, 'b>) -> Term<'f, 'b> {
    match scalar.width() {
        _ if scalar == Scalar::Bool => low.differs(0),
        64 => low.followed_by(&[high]).apply(Op::Bitcast, Type::scalar(scalar), &[]),
        width => low.to(Scalar::int(width, false).unwrap_or(scalar)).bits_as(scalar),
    }
}
