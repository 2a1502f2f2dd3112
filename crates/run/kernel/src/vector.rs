//! Vectors. Their methods are written in the kernels' own subset, so the host and the devices run the same code.

use std::ops::*;

use half::f16;

use crate::data::Scalars;
use crate::probe::{Callee, Method, Operand, Receiver, key};
use crate::ty::Ty;
use crate::{Data, Element, Float, Number, Stored, device};

macro_rules! operators {
    ($name:ident $lanes:tt) => {
        operators!($name $lanes Add add AddAssign add_assign);
        operators!($name $lanes Sub sub SubAssign sub_assign);
        operators!($name $lanes Mul mul MulAssign mul_assign);
        operators!($name $lanes Div div DivAssign div_assign);
        operators!($name $lanes Rem rem RemAssign rem_assign);
    };
    ($name:ident [$($lane:ident)*] $trait:ident $method:ident $assign:ident $update:ident) => {
        impl<T: Number> $trait for $name<T> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self { $($lane: self.$lane.$method(other.$lane)),* }
            }
        }

        impl<T: Number> $trait<T> for $name<T> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.$method(Self::splat(other))
            }
        }

        impl<T: Number> $assign for $name<T> {
            fn $update(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }

        impl<T: Number> $assign<T> for $name<T> {
            fn $update(&mut self, other: T) {
                *self = self.$method(other);
            }
        }

        operators!(@scalar_first $name $trait $method: u32, i32, f16, f32, f64);
    };
    (@scalar_first $name:ident $trait:ident $method:ident: $($scalar:ty),*) => {$(
        impl $trait<$name<$scalar>> for $scalar {
            type Output = $name<$scalar>;

            fn $method(self, other: $name<$scalar>) -> $name<$scalar> {
                $name::splat(self).$method(other)
            }
        }
    )*};
}

macro_rules! vector {
    ($name:ident $function:ident $count:literal: $first:ident $($lane:ident)*) => {
        vector!(@all $name $function $count [$first $($lane)*] $first [$($lane)*]);
    };
    (@all $name:ident $function:ident $count:literal [$($lane:ident)*] $first:ident [$($other:ident)*]) => {
        #[doc = concat!(stringify!($count), " numbers, laid out as an array of them is.")]
        ///
        /// `+`, `-`, `*`, `/` and `%` work lane by lane, with another vector or with a scalar.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C)]
        pub struct $name<T = f32> {$(
            #[doc = concat!("The lane `", stringify!($lane), "`.")]
            pub $lane: T,
        )*}

        /// Makes a vector.
        #[device]
        pub const fn $function<T: Number>($($lane: T),*) -> $name<T> {
            $name { $($lane),* }
        }

        #[device]
        impl<T: Number> $name<T> {
            /// Zero in every lane.
            pub const ZERO: Self = Self::splat(T::ZERO);

            /// Makes a vector.
            pub const fn new($($lane: T),*) -> Self {
                Self { $($lane),* }
            }

            /// One value in every lane.
            pub const fn splat(value: T) -> Self {
                Self { $($lane: value),* }
            }

            /// Makes a vector from its lanes.
            pub const fn from_array([$($lane),*]: [T; $count]) -> Self {
                Self { $($lane),* }
            }

            /// Its lanes.
            pub const fn to_array(self) -> [T; $count] {
                [$(self.$lane),*]
            }

            /// The sum of the products of the lanes.
            pub fn dot(self, other: Self) -> T {
                self.$first * other.$first $(+ self.$other * other.$other)*
            }

            /// The dot product with itself.
            pub fn length_squared(self) -> T {
                self.dot(self)
            }

            /// The lesser of each pair of lanes.
            pub fn min(self, other: Self) -> Self {
                Self { $($lane: self.$lane.at_most(other.$lane)),* }
            }

            /// The greater of each pair of lanes.
            pub fn max(self, other: Self) -> Self {
                Self { $($lane: self.$lane.at_least(other.$lane)),* }
            }
        }

        #[device]
        impl<T: Float> $name<T> {
            /// Its length.
            pub fn length(self) -> T {
                self.length_squared().sqrt()
            }

            /// The length of the difference.
            pub fn distance(self, other: Self) -> T {
                (self - other).length()
            }

            /// Itself over its length.
            pub fn normalize(self) -> Self {
                self / self.length()
            }

            /// The magnitude of each lane.
            pub fn abs(self) -> Self {
                Self { $($lane: self.$lane.abs()),* }
            }
        }

        operators!($name [$($lane)*]);

        impl<T: Number + Neg<Output = T>> Neg for $name<T> {
            type Output = Self;

            fn neg(self) -> Self {
                Self { $($lane: -self.$lane),* }
            }
        }

        impl<T: Number> Index<usize> for $name<T> {
            type Output = T;

            fn index(&self, lane: usize) -> &T {
                [$(&self.$lane),*][lane]
            }
        }

        impl<T: Number> IndexMut<usize> for $name<T> {
            fn index_mut(&mut self, lane: usize) -> &mut T {
                &mut bytemuck::cast_mut::<Self, [T; $count]>(self)[lane]
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Number, R> Method<{ key("index") }, R> for $name<T> {
            fn callee() -> Callee {
                Callee::index()
            }
        }

        impl<T: Number> Stored for $name<T> {
            fn ty() -> Ty {
                let Ty::Scalar(scalar) = T::ty() else { unreachable!("a number is a scalar") };
                Ty::Vector(scalar, $count)
            }
        }

        impl<T: Number> Data for $name<T> {
            fn flatten(&self, scalars: &mut Scalars) {
                self.to_array().flatten(scalars);
            }
        }

        // SAFETY: it is `repr(C)` with fields of one type, which is `Pod`, so it has no padding.
        unsafe impl<T: Number> bytemuck::Pod for $name<T> {}
        // SAFETY: as above.
        unsafe impl<T: Number> bytemuck::Zeroable for $name<T> {}
        impl<T: Number> Element for $name<T> {}
        impl<T: Number> Operand for $name<T> {}

        impl<T: Number> Receiver for $name<T> {
            type Class = Self;
        }
    };
}

vector!(Vec2 vec2 2: x y);
vector!(Vec3 vec3 3: x y z);
vector!(Vec4 vec4 4: x y z w);

#[device]
impl<T: Number> Vec3<T> {
    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        let [a, b] = [self, other];
        vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }

    /// With a fourth lane.
    pub const fn extend(self, w: T) -> Vec4<T> {
        vec4(self.x, self.y, self.z, w)
    }
}

#[device]
impl<T: Number> Vec4<T> {
    /// Without its fourth lane.
    pub const fn truncate(self) -> Vec3<T> {
        vec3(self.x, self.y, self.z)
    }
}
