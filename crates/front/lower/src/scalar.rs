//! Sets of scalar types, and conversions among them.

use scoria_ir::eval::{self, Scalar};
use scoria_spirv::Op;

/// A set of scalar types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scalars(u32);

impl Scalars {
    pub const NONE: Self = Self(0);

    pub const fn of(mut scalars: &[Scalar]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = scalars {
            bits |= 1 << *first as u32;
            scalars = rest;
        }
        Self(bits)
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn contains(self, scalar: Scalar) -> bool {
        self.0 >> scalar as u32 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |scalar| self.contains(*scalar))
    }
}

/// The number that the bits of an integer or a boolean stand for.
pub(crate) fn integer_value(scalar: Scalar, bits: u64) -> i128 {
    if scalar.is_signed() { scalar.sign_extend(bits).into() } else { bits.into() }
}

/// The bits of the number 1.
pub fn one(scalar: Scalar) -> u64 {
    if scalar.is_float() { scalar.encode(1.0) } else { 1 }
}

/// The instruction that converts between two numeric types, of which one is a float.
pub(crate) fn float_conversion(from: Scalar, to: Scalar) -> Op {
    match (from.is_float(), to.is_float()) {
        (true, true) => Op::FConvert,
        (true, _) if to.is_signed() => Op::ConvertFToS,
        (true, _) => Op::ConvertFToU,
        _ if from.is_signed() => Op::ConvertSToF,
        _ => Op::ConvertUToF,
    }
}

pub(crate) fn convert(from: Scalar, to: Scalar, bits: u64) -> Option<u64> {
    match (from.is_float(), to.is_float()) {
        (true, _) if to == Scalar::Bool => Some((from.decode(bits) != 0.0).into()),
        (false, _) if to == Scalar::Bool => Some((bits != 0).into()),
        (false, false) => Some(to.truncate(integer_value(from, bits) as u64)),
        _ => eval::unary(float_conversion(from, to), from, to, bits),
    }
}
