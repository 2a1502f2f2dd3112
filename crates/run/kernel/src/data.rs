//! Which of the host's types kernels can hold, and how their values get there.

use bytemuck::Pod;
use half::f16;
use scoria_ir::eval::Scalar;
use smallvec::SmallVec;

use crate::Result;
use crate::ty::Ty;

/// What [shared memory](crate::shared) can hold: any [`Data`], [`Atomic`](crate::Atomic)s, and arrays of them.
#[diagnostic::on_unimplemented(
    message = "kernels cannot hold a `{Self}`",
    label = "not one of a kernel's types",
    note = "write numbers, `bool`, vectors, arrays, tuples, or a struct with `#[derive(Data)]`"
)]
pub trait Stored: 'static {
    #[doc(hidden)]
    fn ty() -> Ty;
}

/// What a kernel's variables, constants and by-value parameters can hold: numbers, `bool`, vectors, arrays, tuples, and
/// structs with `#[derive(Data)]`. Implement it only by deriving it.
#[diagnostic::on_unimplemented(
    message = "kernels cannot hold a `{Self}`",
    label = "not one of a kernel's types",
    note = "write numbers, `bool`, vectors, arrays, tuples, or a struct with `#[derive(Data)]`",
    note = "a generic type needs the bound `Data`"
)]
pub trait Data: Stored + Copy {
    #[doc(hidden)]
    fn flatten(&self, scalars: &mut Scalars);
}

/// What a buffer can hold: numbers of a fixed width, vectors, arrays, and structs with `#[derive(Element)]`. Implement
/// it only by deriving it.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold a `{Self}`",
    label = "has no layout that all devices share",
    note = "write `u32` for `usize` or `bool`, an array for a tuple, and `#[derive(Element)]` on a struct"
)]
pub trait Element: Data + Pod {}

pub const fn element_size<T: Element>() -> usize {
    size_of::<T>()
}

/// The scalars of a value in order: each a word, or two with the lower first.
#[derive(Clone, Debug, Default)]
pub struct Scalars {
    words: SmallVec<[u32; 8]>,
    /// A `usize` or an `isize` that does not fit.
    too_large: Option<i128>,
}

impl Scalars {
    pub(crate) fn of(value: &impl Data) -> Self {
        let mut scalars = Self::default();
        value.flatten(&mut scalars);
        scalars
    }

    pub(crate) fn words(&self) -> Result<&[u32]> {
        match self.too_large {
            Some(number) => Err(error!(Argument, "{number} does not fit a kernel's `usize` or `isize` of 32 bits")),
            None => Ok(&self.words),
        }
    }

    fn push(&mut self, scalar: Scalar, bits: u64) {
        self.words.push(scalar.truncate(bits) as u32);
        self.words.extend((scalar.width() == 64).then_some((bits >> 32) as u32));
    }
}

macro_rules! scalars {
    ($($ty:ty: $scalar:ident = |$value:ident, $scalars:pat_param| $bits:expr;)*) => {$(
        impl Stored for $ty {
            fn ty() -> Ty {
                Ty::Scalar(Scalar::$scalar)
            }
        }

        impl Data for $ty {
            fn flatten(&self, scalars: &mut Scalars) {
                let ($value, $scalars) = (*self, &mut *scalars);
                let bits = $bits as u64;
                scalars.push(Scalar::$scalar, bits);
            }
        }
    )*};
}

/// A host's integer as a kernel's. The least and the greatest stay the least and the greatest.
macro_rules! narrowed {
    ($value:ident: $wide:ty => $narrow:ty, $scalars:ident) => {
        <$narrow>::try_from($value).unwrap_or_else(|_| {
            if $value != <$wide>::MIN && $value != <$wide>::MAX {
                $scalars.too_large = Some($value as i128);
            }
            if $value > 0 { <$narrow>::MAX } else { <$narrow>::MIN }
        })
    };
}

scalars! {
    bool: Bool = |value, _| value;
    u8: U8 = |value, _| value;
    u16: U16 = |value, _| value;
    u32: U32 = |value, _| value;
    u64: U64 = |value, _| value;
    i8: I8 = |value, _| value;
    i16: I16 = |value, _| value;
    i32: I32 = |value, _| value;
    i64: I64 = |value, _| value;
    f16: F16 = |value, _| value.to_bits();
    f32: F32 = |value, _| value.to_bits();
    f64: F64 = |value, _| value.to_bits();
    usize: U32 = |value, scalars| narrowed!(value: usize => u32, scalars);
    isize: I32 = |value, scalars| narrowed!(value: isize => i32, scalars);
}

#[diagnostic::do_not_recommend]
impl<T: Stored, const N: usize> Stored for [T; N] {
    fn ty() -> Ty {
        Ty::Array(T::ty().into(), N)
    }
}

impl<T: Data, const N: usize> Data for [T; N] {
    fn flatten(&self, scalars: &mut Scalars) {
        self.iter().for_each(|element| element.flatten(scalars));
    }
}

impl<T: Element, const N: usize> Element for [T; N] {}

macro_rules! tuples {
    () => {};
    ($first:ident $($part:ident)*) => {
        tuples!($($part)*);

        #[diagnostic::do_not_recommend]
        impl<$first: Data, $($part: Data),*> Stored for ($first, $($part),*) {
            fn ty() -> Ty {
                Ty::tuple([$first::ty(), $($part::ty()),*])
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$first: Data, $($part: Data),*> Data for ($first, $($part),*) {
            #[expect(non_snake_case, reason = "each part is named after its type")]
            fn flatten(&self, scalars: &mut Scalars) {
                let ($first, $($part),*) = self;
                $first.flatten(scalars);
                $($part.flatten(scalars);)*
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$first: crate::probe::Operand, $($part: crate::probe::Operand),*> crate::probe::Operand
            for ($first, $($part),*) {}
    };
}

tuples!(A B C D E F G H I J K L);
