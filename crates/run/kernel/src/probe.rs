//! How a function's twin learns from rustc what its types and callees are.
//!
//! The bounds here are also the edge of the subset: what kernels lack fails one of them, with its message.

use std::iter::{Cloned, Copied, Enumerate, Rev, Skip, StepBy, Take, Zip};
use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeInclusive};
use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Windows};

use half::f16;

pub use crate::builtins::Callee;
use crate::data::Scalars;
use crate::tree::{Expr, Order, Site};
use crate::ty::Ty;
use crate::{Atomic, Data, Grid, Invocation, Shared, Stored};

fn checked_only() -> ! {
    unreachable!("a twin's copy of the body is only type-checked")
}

/// Holds nothing but a type, which its use in the checked copy of a body decides.
pub struct Slot<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> Slot<T> {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    pub fn pass(self, value: T) -> T {
        value
    }

    pub fn same(self, _: Self) {}

    pub fn call<R>(self, _: Call<R, T>) -> R {
        checked_only()
    }

    pub fn receiver<'a, R: Receiver<Class = T> + ?Sized>(self, _: &R) -> &'a mut R {
        checked_only()
    }

    pub fn classify<R: Receiver<Class = T>>(self, value: R) -> R {
        value
    }

    pub fn ty(self) -> Ty
    where
        T: Data,
    {
        T::ty()
    }

    #[track_caller]
    pub fn constant(self, value: T) -> Expr
    where
        T: Constant,
    {
        let caller = std::panic::Location::caller();
        value.tree(Site { file: caller.file(), line: caller.line() })
    }

    pub fn callee(self) -> fn() -> Callee
    where
        T: Marked,
    {
        T::callee
    }

    pub fn method<const KEY: u64, R>(self, _result: Slot<R>) -> fn() -> Callee
    where
        T: Method<KEY, R>,
    {
        T::callee
    }

    pub fn order(self) -> Order
    where
        T: Ordered,
    {
        T::ORDER
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot hold a `{Self}`",
    label = "not one of a kernel's types",
    note = "write numbers, `bool`, vectors, arrays, tuples, or a struct with `#[derive(Data)]`"
)]
pub trait Constant {
    fn tree(&self, site: Site) -> Expr;
}

#[diagnostic::do_not_recommend]
impl<T: Data> Constant for T {
    fn tree(&self, site: Site) -> Expr {
        Expr::Constant(site, T::ty(), Scalars::of(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Data> Constant for &[T] {
    fn tree(&self, site: Site) -> Expr {
        let mut scalars = Scalars::default();
        self.iter().for_each(|element| element.flatten(&mut scalars));
        Expr::Borrow(Expr::Constant(site, Ty::Array(T::ty().into(), self.len()), scalars).into())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Data, const N: usize> Constant for &[T; N] {
    fn tree(&self, site: Site) -> Expr {
        self.as_slice().tree(site)
    }
}

/// A call that gives an `R`, of the function whose companion is `M`.
pub struct Call<R, M>(PhantomData<fn() -> (R, M)>);

impl<R, M> Call<R, M> {
    pub const NEVER: Self = Self(PhantomData);
}

/// The companion of a `#[device]` function.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this function",
    label = "not a `#[device]` function",
    note = "put `#[device]` on it; for one of the standard library, write a method or an operator",
    note = "kernels do have `std::mem::swap`, `std::cmp::min` and `std::cmp::max`, by those whole paths",
    note = "for a value that is known beforehand, write `const {{ … }}`"
)]
pub trait Marked {
    fn callee() -> Callee;
}

/// Stands in for the companion of a function that has none.
pub struct Unmarked;

macro_rules! unmarked_calls {
    ($($name:ident($($argument:ident)*))*) => {
        #[expect(clippy::too_many_arguments)]
        impl Unmarked {$(
            pub fn $name<R, $($argument),*>($(_: $argument),*) -> Call<R, Self> {
                Call::NEVER
            }
        )*}
    };
}

unmarked_calls! {
    call0() call1(A) call2(A B) call3(A B C) call4(A B C D) call5(A B C D E) call6(A B C D E F) call7(A B C D E F G)
    call8(A B C D E F G H)
}

/// A method's name as a number: FNV-1a.
pub const fn key(name: &str) -> u64 {
    let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325, name.as_bytes());
    while let [first, others @ ..] = rest {
        (hash, rest) = ((hash ^ *first as u64).wrapping_mul(0x100_0000_01b3), others);
    }
    hash
}

/// Says that a class has the method with this key, and that it gives an `R`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this method",
    label = "not one of the methods that kernels have for this type",
    note = "for a type of your own, put `#[device]` on the `impl` block",
    note = "for any other, write it out in a `#[device]` function; docs/kernels.md lists the built-in methods"
)]
pub trait Method<const KEY: u64, R> {
    fn callee() -> Callee;
}

/// A type that has methods. Those of one class have the same ones.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use a `{Self}`",
    label = "not one of a kernel's types",
    note = "write numbers, vectors, arrays, slices, or a struct with `#[derive(Data)]`",
    note = "a generic type needs the bound `Number`, `Integer` or `Float`"
)]
pub trait Receiver {
    type Class;
}

/// The type before the `::` of a call. Every type has this, so that the error is about [`Receiver`].
pub trait Owner {
    fn __class() -> Slot<Self::Class>
    where
        Self: Receiver,
    {
        Slot::new()
    }
}

impl<T: ?Sized> Owner for T {}

pub struct Numbers;
pub struct Sequences;
pub struct Iterators;
pub struct Atomics;

macro_rules! receivers {
    ($($class:ty: $([$($generics:tt)*] $receiver:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Receiver for $receiver {
            type Class = $class;
        }
    )*)*};
}

receivers! {
    T::Class: [T: Receiver + ?Sized] &T, [T: Receiver + ?Sized] &mut T, [T: Receiver + ?Sized] Shared<T>;
    Numbers: [] f16;
    Sequences: [T] [T], [T, const N: usize] [T; N], [T, const RANK: usize] Grid<T, RANK>;
    Atomics: [T] Atomic<T>;
    Invocation: [] Invocation;
    Iterators: [T] Range<T>, [T] RangeInclusive<T>, [T] RangeFrom<T>, [T] std::slice::Iter<'_, T>,
        [T] std::slice::IterMut<'_, T>, [T, const N: usize] std::array::IntoIter<T, N>, [I] Rev<I>, [I] StepBy<I>,
        [I] Enumerate<I>, [I] Copied<I>, [I] Cloned<I>, [I] Take<I>, [I] Skip<I>, [I, J] Zip<I, J>, [T] Chunks<'_, T>,
        [T] ChunksMut<'_, T>, [T] ChunksExact<'_, T>, [T] ChunksExactMut<'_, T>, [T] Windows<'_, T>;
}

/// A type whose operators are known to kernels.
#[diagnostic::on_unimplemented(
    message = "kernels have no operators for `{Self}`",
    label = "not a number, a `bool` or a vector, or an array or a tuple of them",
    note = "write a method in a `#[device]` block, and call that",
    note = "a generic type needs the bound `Number`, `Integer` or `Float`"
)]
pub trait Operand {}

impl Operand for f16 {}
#[diagnostic::do_not_recommend]
impl<T: Operand> Operand for &T {}
#[diagnostic::do_not_recommend]
impl<T: Operand, const N: usize> Operand for [T; N] {}

pub fn operand<T: Operand>(value: T) -> T {
    value
}

pub fn updated<'a, T: Operand>(_: &T) -> &'a mut T {
    checked_only()
}

/// What `*` may lead to. It is never another reference, which lets lowering take `&&T` for `&T`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot dereference to a `{Self}`",
    label = "this must lead to data, or to a slice",
    note = "pass a reference on as it is, rather than a reference to it",
    note = "a generic type needs the bound `Data`"
)]
pub trait Referent {}

#[diagnostic::do_not_recommend]
impl<T: Stored> Referent for T {}
#[diagnostic::do_not_recommend]
impl<T> Referent for [T] {}
#[diagnostic::do_not_recommend]
impl<T, const RANK: usize> Referent for Grid<T, RANK> {}
#[diagnostic::do_not_recommend]
impl Referent for Invocation {}

pub fn referent<'a, T: Referent + ?Sized>(_: &T) -> &'a mut T {
    checked_only()
}

/// A type that the language itself has operators for.
pub trait Primitive {}

macro_rules! primitives {
    ($($ty:ty),*) => {$(
        impl Primitive for $ty {}
        #[diagnostic::do_not_recommend]
        impl Operand for $ty {}
        receivers!(Numbers: [] $ty;);
    )*};
}

primitives!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

/// The sides of a `+=`. Its own `order` is for primitives, and hides that of [`Overloaded`].
pub struct Operands<L, R>(PhantomData<(L, R)>);

impl<L, R> Operands<L, R> {
    pub fn of(_: &L, _: &R) -> Self {
        Self(PhantomData)
    }
}

impl<L: Primitive, R: Primitive> Operands<L, R> {
    pub fn order(self) -> ValueFirst {
        ValueFirst
    }
}

pub trait Overloaded: Sized {
    fn order(self) -> PlaceFirst {
        PlaceFirst
    }
}

impl<L, R> Overloaded for Operands<L, R> {}

pub struct ValueFirst;
pub struct PlaceFirst;

pub trait Ordered {
    const ORDER: Order;
}

impl Ordered for ValueFirst {
    const ORDER: Order = Order::ValueFirst;
}

impl Ordered for PlaceFirst {
    const ORDER: Order = Order::PlaceFirst;
}
