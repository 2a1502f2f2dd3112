//! The bounds with which a kernel can be generic over its numbers.

use std::fmt::Debug;
use std::iter::{Product, Sum};
use std::ops::*;

use half::f16;

use crate::Element;
use crate::probe::{Numbers, Operand, Receiver};

/// An integer or a float of a fixed width. Only this crate implements it.
pub trait Number:
    Element
    + Operand
    + Receiver<Class = Numbers>
    + sealed::Sealed
    + Debug
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + Sum
    + for<'a> Sum<&'a Self>
    + Product
    + for<'a> Product<&'a Self>
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    /// `self as T`, where either type may be generic or [`f16`](struct@f16).
    fn cast<T: Number>(self) -> T {
        T::narrow(self.widen())
    }

    /// `min`, for integers and floats alike.
    fn at_most(self, other: Self) -> Self;

    /// `max`, for integers and floats alike.
    fn at_least(self, other: Self) -> Self;
}

mod sealed {
    /// Holds any number exactly.
    pub enum Wide {
        Integer(i128),
        Float(f64),
    }

    pub trait Sealed {
        fn widen(self) -> Wide;
        fn narrow(wide: Wide) -> Self;
    }
}

use sealed::{Sealed, Wide};

macro_rules! number {
    ($ty:ty, $zero:expr, $one:expr) => {
        impl Element for $ty {}

        impl Number for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;

            fn at_most(self, other: Self) -> Self {
                self.min(other)
            }

            fn at_least(self, other: Self) -> Self {
                self.max(other)
            }
        }
    };
}

macro_rules! primitives {
    ($($ty:ty: $variant:ident),*) => {$(
        number!($ty, 0 as $ty, 1 as $ty);

        impl Sealed for $ty {
            fn widen(self) -> Wide {
                Wide::$variant(self.into())
            }

            fn narrow(wide: Wide) -> Self {
                match wide {
                    Wide::Integer(number) => number as $ty,
                    Wide::Float(number) => number as $ty,
                }
            }
        }
    )*};
}

primitives!(u8: Integer, u16: Integer, u32: Integer, u64: Integer, i8: Integer, i16: Integer, i32: Integer);
primitives!(i64: Integer, f32: Float, f64: Float);
number!(f16, f16::ZERO, f16::ONE);

impl Sealed for f16 {
    fn widen(self) -> Wide {
        Wide::Float(self.into())
    }

    fn narrow(wide: Wide) -> Self {
        Self::from_f64(f64::narrow(wide))
    }
}

/// Declares a trait of methods that its types have of their own, and implements it with those.
macro_rules! forwarding_trait {
    ($(#[$doc:meta])* $name:ident: [$($bounds:tt)*] for $($ty:ty),*; $methods:tt) => {
        forwarding_trait!(@declare $(#[$doc])* $name: [$($bounds)*] $methods);
        $(forwarding_trait!(@implement $name for $ty; $methods);)*
    };
    (@declare $(#[$doc:meta])* $name:ident: [$($bounds:tt)*]
        { $($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)* }) => {
        $(#[$doc])*
        pub trait $name: $($bounds)* {$(
            #[doc = concat!("The type's own `", stringify!($method), "`.")]
            fn $method(self, $($argument: $type),*) -> $result;
        )*}
    };
    (@implement $name:ident for $ty:ty; { $($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)* }) => {
        impl $name for $ty {$(
            fn $method(self, $($argument: $type),*) -> $result {
                <$ty>::$method(self, $($argument),*)
            }
        )*}
    };
}

forwarding_trait! {
    /// An integer of a fixed width.
    Integer: [
        Number + Ord + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
            + Shl<u32, Output = Self> + Shr<u32, Output = Self>
            + BitAndAssign + BitOrAssign + BitXorAssign + ShlAssign<u32> + ShrAssign<u32>
    ] for u8, u16, u32, u64, i8, i16, i32, i64;
    {
        wrapping_add(other: Self) -> Self; wrapping_sub(other: Self) -> Self; wrapping_mul(other: Self) -> Self;
        saturating_add(other: Self) -> Self; saturating_sub(other: Self) -> Self;
        rem_euclid(divisor: Self) -> Self; div_euclid(divisor: Self) -> Self; pow(exponent: u32) -> Self;
        count_ones() -> u32; leading_zeros() -> u32; trailing_zeros() -> u32; reverse_bits() -> Self;
        rotate_left(bits: u32) -> Self; rotate_right(bits: u32) -> Self;
    }
}

forwarding_trait! {
    /// `f32` or `f64`.
    Float: [Number + Neg<Output = Self>] for f32, f64;
    {
        abs() -> Self; signum() -> Self; min(other: Self) -> Self; max(other: Self) -> Self;
        clamp(least: Self, most: Self) -> Self; copysign(sign: Self) -> Self; recip() -> Self;
        floor() -> Self; ceil() -> Self; round() -> Self; trunc() -> Self; fract() -> Self;
        mul_add(factor: Self, term: Self) -> Self; sqrt() -> Self; hypot(other: Self) -> Self;
        powi(exponent: i32) -> Self; powf(exponent: Self) -> Self; exp() -> Self; exp2() -> Self;
        ln() -> Self; log2() -> Self; log10() -> Self; sin() -> Self; cos() -> Self; tan() -> Self;
        asin() -> Self; acos() -> Self; atan() -> Self; atan2(other: Self) -> Self;
        sinh() -> Self; cosh() -> Self; tanh() -> Self; is_nan() -> bool; is_finite() -> bool; is_infinite() -> bool;
    }
}
