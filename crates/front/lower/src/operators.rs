//! Operators, and the instruction that each stands for.

use scoria_spirv::Op;

use crate::Scalar;

/// One thing for each class of scalar.
#[derive(Clone, Copy, Debug)]
pub struct ByClass<T> {
    pub float: T,
    pub signed: T,
    pub unsigned: T,
    pub boolean: T,
}

impl<T: Copy> ByClass<T> {
    pub const fn new(float: T, signed: T, unsigned: T, boolean: T) -> Self {
        Self { float, signed, unsigned, boolean }
    }

    pub const fn all(each: T) -> Self {
        Self::new(each, each, each, each)
    }

    pub const fn get(&self, scalar: Scalar) -> T {
        match scalar {
            Scalar::Bool => self.boolean,
            _ if scalar.is_float() => self.float,
            _ if scalar.is_signed() => self.signed,
            _ => self.unsigned,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// Inverts a boolean, or each bit of an integer.
    Not,
}

impl UnaryOp {
    pub(crate) fn opcode(self, scalar: Scalar) -> Op {
        match self {
            Self::Negate if scalar.is_float() => Op::FNegate,
            Self::Negate => Op::SNegate,
            Self::Not if scalar == Scalar::Bool => Op::LogicalNot,
            Self::Not => Op::Not,
        }
    }
}

/// Operators work on each component, unless they say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// The product of linear algebra, where one operand is a matrix and neither is a scalar.
    Product,
    Divide,
    /// Takes the sign of the divisor.
    Modulo,
    /// Takes the sign of the dividend.
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    /// Whether two values of any type are equal throughout.
    Same,
    Different,
    /// Evaluates its right operand only if the left is true.
    AndThen,
    OrElse,
}

impl BinaryOp {
    /// The instruction for a pair of components.
    pub(crate) fn opcode(self, scalar: Scalar) -> Op {
        let numeric = |float, signed, unsigned| ByClass::new(float, signed, unsigned, Op::Nop);
        let bitwise = |integer, boolean| ByClass::new(Op::Nop, integer, integer, boolean);
        let choices = match self {
            Self::Add => numeric(Op::FAdd, Op::IAdd, Op::IAdd),
            Self::Subtract => numeric(Op::FSub, Op::ISub, Op::ISub),
            Self::Multiply | Self::Product => numeric(Op::FMul, Op::IMul, Op::IMul),
            Self::Divide => numeric(Op::FDiv, Op::SDiv, Op::UDiv),
            Self::Modulo => numeric(Op::FMod, Op::SMod, Op::UMod),
            Self::Remainder => numeric(Op::FRem, Op::SRem, Op::UMod),
            Self::ShiftLeft => ByClass::all(Op::ShiftLeftLogical),
            Self::ShiftRight => numeric(Op::Nop, Op::ShiftRightArithmetic, Op::ShiftRightLogical),
            Self::And | Self::AndThen => bitwise(Op::BitwiseAnd, Op::LogicalAnd),
            Self::Or | Self::OrElse => bitwise(Op::BitwiseOr, Op::LogicalOr),
            Self::Xor => bitwise(Op::BitwiseXor, Op::LogicalNotEqual),
            Self::Less => numeric(Op::FOrdLessThan, Op::SLessThan, Op::ULessThan),
            Self::Greater => numeric(Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan),
            Self::LessEqual => numeric(Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual),
            Self::GreaterEqual => numeric(Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual),
            Self::Equal | Self::Same => ByClass::new(Op::FOrdEqual, Op::IEqual, Op::IEqual, Op::LogicalEqual),
            Self::NotEqual | Self::Different => {
                ByClass::new(Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual, Op::LogicalNotEqual)
            }
        };
        choices.get(scalar)
    }
}
