//! Descriptions of the numeric and Boolean types that an instruction wants.
//!
//! Rules build them as constants, so a check compiles to a few comparisons, and the same constant
//! words the message.

use std::fmt;

use crate::fault::{Check, Fault, OneOf};
use crate::index::{Form, Node, Scalar, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Want {
    /// One bit for each [`Scalar`].
    scalars: u8,
    /// One bit for each [`Form`].
    forms: u8,
    /// The allowed widths, which are powers of two, added up; 0 for any.
    widths: u8,
    /// 0 for any.
    count: u16,
}

const fn scalar(scalar: Scalar) -> Want {
    Want { scalars: 1 << scalar as u8, forms: 1 << Form::Scalar as u8, widths: 0, count: 0 }
}

pub(crate) const BOOL: Want = scalar(Scalar::Bool);
pub(crate) const UINT: Want = scalar(Scalar::Unsigned);
pub(crate) const INT: Want = UINT.or(scalar(Scalar::Signed));
/// IEEE 754 only: the other encodings can do little but be moved and converted.
pub(crate) const FLOAT: Want = scalar(Scalar::Float);
pub(crate) const BFLOAT16: Want = scalar(Scalar::BFloat16);
pub(crate) const MICROSCALING: Want = scalar(Scalar::Microscaling);
pub(crate) const ANY_FLOAT: Want = FLOAT.or(BFLOAT16).or(scalar(Scalar::Float8)).or(MICROSCALING);
pub(crate) const NUMBER: Want = INT.or(ANY_FLOAT);
pub(crate) const SCALAR: Want = NUMBER.or(BOOL);
pub(crate) const I32: Want = INT.bits(32);
pub(crate) const U32: Want = UINT.bits(32);
pub(crate) const F32: Want = FLOAT.bits(32);

impl Want {
    /// Also takes the scalar types of `other`.
    pub(crate) const fn or(self, other: Self) -> Self {
        Self { scalars: self.scalars | other.scalars, ..self }
    }

    /// Takes these widths only: `bits(16 | 32)`.
    pub(crate) const fn bits(self, widths: u8) -> Self {
        Self { widths, ..self }
    }

    pub(crate) const fn or_vector(self) -> Self {
        Self { forms: self.forms | 1 << Form::Vector as u8, ..self }
    }

    pub(crate) const fn vector(self) -> Self {
        Self { forms: 1 << Form::Vector as u8, ..self }
    }

    pub(crate) const fn vector_of(self, count: u16) -> Self {
        Self { count, ..self.vector() }
    }

    pub(crate) const fn matrix(self) -> Self {
        Self { forms: 1 << Form::Matrix as u8, ..self }
    }

    pub(crate) const fn cooperative_matrix(self) -> Self {
        Self { forms: 1 << Form::CooperativeMatrix as u8, ..self }
    }

    pub(crate) const fn or_cooperative_matrix(self) -> Self {
        Self { forms: self.forms | 1 << Form::CooperativeMatrix as u8, ..self }
    }

    /// A scalar or a vector, as `shape` is, with as many components.
    #[inline(always)]
    pub(crate) const fn counted_as(self, shape: Shape) -> Self {
        Self { forms: 1 << shape.form as u8, count: shape.count, ..self }
    }

    #[inline(always)]
    pub(crate) fn matches(self, shape: Shape) -> bool {
        self.scalars >> shape.scalar as u8 & 1 != 0
            && self.forms >> shape.form as u8 & 1 != 0
            && (self.widths == 0 || (self.widths & shape.width != 0 && shape.width.is_power_of_two()))
            && (self.count == 0 || shape.may_count(self.count))
    }
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FORMS: [(Form, &str); 4] = [
            (Form::Scalar, "scalar"),
            (Form::Vector, "vector"),
            (Form::Matrix, "matrix"),
            (Form::CooperativeMatrix, "cooperative matrix"),
        ];
        // Wider classes come first, and each scalar type is named once.
        const CLASSES: [(Want, &str); 7] = [
            (INT, "integer"),
            (UINT, "unsigned integer"),
            (ANY_FLOAT, "floating-point"),
            (FLOAT, "IEEE floating-point"),
            (BFLOAT16, "bfloat16"),
            (MICROSCALING, "microscaling"),
            (BOOL, "Boolean"),
        ];
        write!(f, "a {}", OneOf(FORMS.iter().filter(|(form, _)| self.forms >> *form as u8 & 1 != 0).map(|row| row.1)))?;
        f.write_str(" of ")?;
        if self.count > 1 {
            write!(f, "{} components of ", self.count)?;
        }
        if self.widths != 0 {
            write!(f, "{}-bit ", OneOf((0..8).map(|bit| 1 << bit).filter(|width| self.widths & width != 0)))?;
        }
        let classes = CLASSES.iter().scan(self.scalars, |unnamed, (class, name)| {
            let is_wanted = *unnamed & class.scalars == class.scalars;
            *unnamed &= if is_wanted { !class.scalars } else { u8::MAX };
            Some(is_wanted.then_some(name))
        });
        write!(f, "{} type", OneOf(classes.flatten()))
    }
}

/// The checks that most rules are made of. Each is called on the instruction that is at fault.
impl<'a> Node<'a> {
    /// Whether this type, or this value's type, fits.
    #[inline(always)]
    pub(crate) fn is(self, want: Want) -> bool {
        want.matches(self.shape())
    }

    #[inline(always)]
    pub(crate) fn result_is(self, want: Want) -> Check {
        if self.is(want) { Ok(()) } else { Err(self.mismatch(self.ty(), &want)) }
    }

    /// `operand`, a value or a type, must fit.
    #[inline(always)]
    pub(crate) fn wants(self, operand: Node<'a>, want: Want) -> Check {
        if operand.is(want) { Ok(()) } else { Err(self.mismatch(operand, &want)) }
    }

    /// Every operand from the one at `first` must fit.
    #[inline(always)]
    pub(crate) fn args_are(self, first: usize, want: Want) -> Check {
        self.args(first).try_for_each(|operand| self.wants(operand, want))
    }

    /// `operand` must fit, and be a constant or a specialization constant.
    pub(crate) fn wants_constant(self, operand: Node<'a>, want: Want) -> Check {
        self.wants(operand, want)?;
        require!(self, operand.is_constant(), "{operand} must be a constant, but it is an {}", operand.op());
        Ok(())
    }

    /// `value` must have exactly the type `ty`.
    #[inline(always)]
    pub(crate) fn wants_type(self, value: Node<'a>, ty: Node<'a>) -> Check {
        if value.ty() == ty { Ok(()) } else { Err(self.wrong_type(value, ty)) }
    }

    /// The result type must be exactly `ty`, for the reason `what`.
    #[inline(always)]
    pub(crate) fn result_type_is(self, ty: Node<'a>, what: &str) -> Check {
        require!(self, self.ty() == ty, "the result type must be {ty}, {what}, but it is {}", self.ty());
        Ok(())
    }

    /// Every operand from the one at `first` must have the result type.
    #[inline(always)]
    pub(crate) fn args_have_result_type(self, first: usize) -> Check {
        self.args(first).try_for_each(|operand| self.wants_type(operand, self.ty()))
    }

    /// `operand`, a value or a type, must have components as wide as those of the result.
    #[inline(always)]
    pub(crate) fn wants_result_width(self, operand: Node<'a>) -> Check {
        let (wanted, found) = (self.shape().width, operand.shape().width);
        require!(
            self,
            wanted == found,
            "{operand} must have {wanted}-bit components as the result does, not {found}-bit"
        );
        Ok(())
    }

    /// `operand`, a value or a type, must be of a type that `op` declares.
    #[inline]
    pub(crate) fn wants_kind(self, operand: Node<'a>, op: scoria_spirv::Op) -> Check {
        if operand.as_type().op() == op { Ok(()) } else { Err(self.mismatch(operand, &format_args!("an {op}"))) }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn mismatch(self, operand: Node<'a>, wanted: &dyn fmt::Display) -> Box<Fault> {
        if operand == self.ty() {
            Fault::new(self, "", format_args!("the result type must be {wanted}, but it is {operand}"))
        } else if operand.ty().exists() {
            Fault::new(self, "", format_args!("{operand} must be {wanted}, but its type is {}", operand.ty()))
        } else {
            Fault::new(self, "", format_args!("{operand}, an {}, must be {wanted}", operand.op()))
        }
    }

    #[cold]
    #[inline(never)]
    fn wrong_type(self, value: Node<'a>, ty: Node<'a>) -> Box<Fault> {
        self.mismatch(value, &format_args!("of the type {ty}"))
    }
}
