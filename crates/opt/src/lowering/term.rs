//! Writing IR as arithmetic: `a - b * (a / b)` on [`Term`]s adds three instructions.
//!
//! As in C, types choose the operation. A scalar beside a vector is repeated, and a Rust number takes the type of the
//! term beside it.

use std::cell::{RefCell, RefMut};
use std::ops;

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Type, Value, Values};
use scoria_spirv::{GlslStd450, Op};

/// Where terms add their instructions.
pub struct Formula<'b>(RefCell<&'b mut Builder>);

impl<'b> Formula<'b> {
    pub fn new(builder: &'b mut Builder) -> Self {
        Self(RefCell::new(builder))
    }

    pub fn term(&self, value: Value) -> Term<'_, 'b> {
        Term { formula: self, value }
    }

    /// A composite of type `ty`, or the one part if `ty` is a scalar.
    pub fn construct<'f>(&'f self, ty: Type, parts: impl IntoIterator<Item = Term<'f, 'b>>) -> Term<'f, 'b> {
        let parts: Values = parts.into_iter().map(Term::value).collect();
        let is_scalar = self.builder().as_scalar(ty).is_some();
        self.term(if is_scalar { parts[0] } else { self.builder().op(Op::CompositeConstruct, ty, &parts) })
    }

    pub fn builder(&self) -> RefMut<'_, &'b mut Builder> {
        self.0.borrow_mut()
    }
}

/// A value, usually a scalar or a vector.
#[derive(Clone, Copy)]
pub struct Term<'f, 'b> {
    formula: &'f Formula<'b>,
    value: Value,
}

/// What can stand on the right of an operator.
pub trait Beside {
    /// Its value, with as many lanes as `left`.
    fn beside(self, left: Term<'_, '_>) -> Value;
}

impl Beside for Term<'_, '_> {
    fn beside(self, left: Term<'_, '_>) -> Value {
        let ((scalar, own), (_, count)) = (self.lanes(), left.lanes());
        if own >= count {
            return self.value;
        }
        let ty = self.formula.builder().lanes_type(scalar, count);
        self.formula.construct(ty, vec![self; count as usize]).value
    }
}

impl Beside for f64 {
    fn beside(self, left: Term<'_, '_>) -> Value {
        let scalar = left.lanes().0;
        left.with_bits(if scalar.is_float() { scalar.encode(self) } else { self as i64 as u64 }).value
    }
}

impl Beside for i32 {
    fn beside(self, left: Term<'_, '_>) -> Value {
        f64::from(self).beside(left)
    }
}

/// An operation's opcodes for floats, signed integers, unsigned integers and Booleans.
type Opcodes = [Op; 4];

impl Term<'_, '_> {
    pub fn value(self) -> Value {
        self.value
    }

    pub fn ty(self) -> Type {
        self.formula.builder()[self.value].ty
    }

    /// Its component and their count.
    pub fn lanes(self) -> (Scalar, u32) {
        let ty = self.ty();
        self.formula.builder().lanes(ty).unwrap_or((Scalar::F32, 1))
    }

    /// The constant of its type that has these bits in each lane.
    #[must_use]
    pub fn with_bits(self, bits: u64) -> Self {
        let (ty, lanes) = (self.ty(), vec![bits; self.lanes().1 as usize]);
        let constant = self.formula.builder().const_lanes(ty, &lanes);
        self.formula.term(constant.unwrap_or(self.value))
    }

    /// A scalar constant of any type, as a term of the same formula.
    #[must_use]
    pub fn constant(self, scalar: Scalar, bits: u64) -> Self {
        let constant = self.formula.builder().const_scalar(scalar, bits);
        self.formula.term(constant)
    }

    /// `other` with as many lanes as this has; a number gets its type too.
    #[must_use]
    pub fn like(self, other: impl Beside) -> Self {
        self.formula.term(other.beside(self))
    }

    /// Another value as a term of the same formula.
    #[must_use]
    pub fn beside_it(self, value: Value) -> Self {
        self.formula.term(value)
    }

    /// A lane, column or member. A scalar is its own only part.
    #[must_use]
    pub fn part(self, index: u32) -> Self {
        let (ty, mut builder) = (self.ty(), self.formula.builder());
        if builder.as_scalar(ty).is_some() { self } else { self.formula.term(builder.extract(self.value, index)) }
    }

    /// Its first `count` lanes, with zeros for those that it lacks.
    #[must_use]
    pub fn resized(self, count: u32) -> Self {
        let (scalar, own) = self.lanes();
        if count == 1 || count <= own {
            let some = || super::shuffle(&mut self.formula.builder(), Type::scalar(scalar), self.value, 0..count);
            return if count == 1 { self.part(0) } else { self.formula.term(some()) };
        }
        let zero = self.formula.term(self.formula.builder().const_scalar(scalar, 0));
        self.followed_by(&vec![zero; (count - own) as usize])
    }

    /// The vector of its lanes and then these scalars.
    #[must_use]
    pub fn followed_by(self, scalars: &[Self]) -> Self {
        let (scalar, own) = self.lanes();
        let ty = self.formula.builder().lanes_type(scalar, own + scalars.len() as u32);
        self.apply(Op::CompositeConstruct, ty, scalars)
    }

    /// Any instruction with this as its first operand.
    #[must_use]
    pub fn apply(self, op: Op, ty: Type, rest: &[Self]) -> Self {
        let args: Values = [self].iter().chain(rest).map(|term| term.value).collect();
        self.formula.term(self.formula.builder().op(op, ty, &args))
    }

    /// A function of `GLSL.std.450` that gives the type of its first argument, which is this.
    #[must_use]
    pub fn call(self, function: GlslStd450, rest: &[Self]) -> Self {
        let (ty, args): (Type, Values) = (self.ty(), [self].iter().chain(rest).map(|term| term.value).collect());
        self.formula.term(self.formula.builder().glsl(function, ty, &args))
    }

    /// The same bits, with each lane taken as a `scalar` of the same width.
    #[must_use]
    pub fn bits_as(self, scalar: Scalar) -> Self {
        if self.lanes().0 == scalar { self } else { self.convert(Op::Bitcast, scalar) }
    }

    /// The same number as a `scalar`, as a cast in C gives it.
    #[must_use]
    pub fn to(self, scalar: Scalar) -> Self {
        let own = self.lanes().0;
        let op = match (own.is_float(), scalar.is_float()) {
            _ if own == scalar => return self,
            (true, true) => Op::FConvert,
            (true, false) if scalar.is_signed() => Op::ConvertFToS,
            (true, false) => Op::ConvertFToU,
            (false, true) if own.is_signed() => Op::ConvertSToF,
            (false, true) => Op::ConvertUToF,
            _ if own.width() == scalar.width() => Op::Bitcast,
            _ if own.is_signed() => Op::SConvert,
            _ => Op::UConvert,
        };
        self.convert(op, scalar)
    }

    /// A constant stays one, since some operands must be.
    fn convert(self, op: Op, scalar: Scalar) -> Self {
        let ty = self.type_with(scalar);
        let folded = self.formula.builder().fold_op(op, ty, &[self.value]);
        folded.map_or_else(|| self.apply(op, ty, &[]), |constant| self.formula.term(constant))
    }

    #[must_use]
    pub fn less(self, other: impl Beside) -> Self {
        self.compare([Op::FOrdLessThan, Op::SLessThan, Op::ULessThan, Op::Nop], other)
    }

    #[must_use]
    pub fn greater(self, other: impl Beside) -> Self {
        self.compare([Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan, Op::Nop], other)
    }

    #[must_use]
    pub fn equals(self, other: impl Beside) -> Self {
        self.compare([Op::FOrdEqual, Op::IEqual, Op::IEqual, Op::LogicalEqual], other)
    }

    #[must_use]
    pub fn differs(self, other: impl Beside) -> Self {
        self.compare([Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual, Op::LogicalNotEqual], other)
    }

    #[must_use]
    pub fn is_nan(self) -> Self {
        self.apply(Op::IsNan, self.type_with(Scalar::Bool), &[])
    }

    /// `self ? then : otherwise`, lane by lane.
    #[must_use]
    pub fn select(self, then: Self, otherwise: impl Beside) -> Self {
        self.apply(Op::Select, then.ty(), &[then, then.like(otherwise)])
    }

    fn type_with(self, scalar: Scalar) -> Type {
        let count = self.lanes().1;
        self.formula.builder().lanes_type(scalar, count)
    }

    fn choose(self, [float, signed, unsigned, boolean]: Opcodes) -> Op {
        match self.lanes().0 {
            Scalar::Bool => boolean,
            scalar if scalar.is_float() => float,
            scalar if scalar.is_signed() => signed,
            _ => unsigned,
        }
    }

    fn compare(self, opcodes: Opcodes, other: impl Beside) -> Self {
        self.apply(self.choose(opcodes), self.type_with(Scalar::Bool), &[self.like(other)])
    }
}

macro_rules! binary_operators {
    ($($trait:ident $method:ident $opcodes:expr;)*) => {$(
        impl<Right: Beside> ops::$trait<Right> for Term<'_, '_> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                self.apply(self.choose($opcodes), self.ty(), &[self.like(right)])
            }
        }
    )*};
}

binary_operators! {
    Add add [Op::FAdd, Op::IAdd, Op::IAdd, Op::Nop];
    Sub sub [Op::FSub, Op::ISub, Op::ISub, Op::Nop];
    Mul mul [Op::FMul, Op::IMul, Op::IMul, Op::Nop];
    Div div [Op::FDiv, Op::SDiv, Op::UDiv, Op::Nop];
    Shl shl [Op::Nop, Op::ShiftLeftLogical, Op::ShiftLeftLogical, Op::Nop];
    Shr shr [Op::Nop, Op::ShiftRightArithmetic, Op::ShiftRightLogical, Op::Nop];
    BitAnd bitand [Op::Nop, Op::BitwiseAnd, Op::BitwiseAnd, Op::LogicalAnd];
    BitOr bitor [Op::Nop, Op::BitwiseOr, Op::BitwiseOr, Op::LogicalOr];
    BitXor bitxor [Op::Nop, Op::BitwiseXor, Op::BitwiseXor, Op::LogicalNotEqual];
}

impl ops::Neg for Term<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(self.choose([Op::FNegate, Op::SNegate, Op::SNegate, Op::Nop]), self.ty(), &[])
    }
}

impl ops::Not for Term<'_, '_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(self.choose([Op::Nop, Op::Not, Op::Not, Op::LogicalNot]), self.ty(), &[])
    }
}
