//! The kinds of memory that only kernels have. The host knows their types, and can make no value of them.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use crate::probe::{Call, Callee, Marked};
use crate::ty::Ty;
use crate::{Integer, Number, Stored};

/// Makes a type impossible to construct. It is private, so that rustc does not call a kernel's body unreachable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DeviceOnly(Infallible);

impl DeviceOnly {
    pub(crate) fn never(self) -> ! {
        match self.0 {}
    }
}

/// Memory that the invocations of a workgroup share, which is zero when the kernel starts. It dereferences to `T`.
///
/// It comes from [`shared`]. A kernel's parameter can also be a `Shared<[T]>` or a `Shared<Grid<T, RANK>>`, whose
/// size each launch gives.
#[derive(Debug)]
pub struct Shared<T: ?Sized>(DeviceOnly, PhantomData<T>);

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.never()
    }
}

impl<T: ?Sized> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.never()
    }
}

/// Declares memory that the invocations of a workgroup share. A call in a loop gives the same memory each time.
///
/// # Panics
///
/// If the host calls it.
pub fn shared<T: Stored>() -> Shared<T> {
    panic!("only a kernel has shared memory")
}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub struct shared<T> {
    _stored: PhantomData<T>,
}

impl<T> shared<T> {
    pub fn call0() -> Call<Shared<T>, Self> {
        Call::NEVER
    }
}

impl<T: Stored> Marked for shared<T> {
    fn callee() -> Callee {
        Callee::shared(T::ty())
    }
}

/// An array whose shape is known only at launch, indexed as `grid[[row, column]]`. The last index varies fastest.
#[derive(Debug)]
pub struct Grid<T, const RANK: usize>(DeviceOnly, PhantomData<T>);

impl<T, const RANK: usize> Grid<T, RANK> {
    /// Its length along each axis.
    pub fn shape(&self) -> [usize; RANK] {
        self.0.never()
    }
}

impl<T, const RANK: usize> Index<[usize; RANK]> for Grid<T, RANK> {
    type Output = T;

    fn index(&self, _: [usize; RANK]) -> &T {
        self.0.never()
    }
}

impl<T, const RANK: usize> IndexMut<[usize; RANK]> for Grid<T, RANK> {
    fn index_mut(&mut self, _: [usize; RANK]) -> &mut T {
        self.0.never()
    }
}

/// A number of 32 or 64 bits, which an [`Atomic`] can hold.
#[diagnostic::on_unimplemented(message = "there is no atomic `{Self}`", note = "write a number of 32 or 64 bits")]
pub trait AtomicNumber: Number {}

impl AtomicNumber for u32 {}
impl AtomicNumber for i32 {}
impl AtomicNumber for f32 {}
impl AtomicNumber for u64 {}
impl AtomicNumber for i64 {}
impl AtomicNumber for f64 {}

/// A number, in a buffer or in shared memory, that many invocations can update at once.
///
/// Its operations order no other memory, as with `Ordering::Relaxed`. Each that changes it gives the value before.
#[derive(Debug)]
pub struct Atomic<T>(DeviceOnly, PhantomData<T>);

impl<T: AtomicNumber> Stored for Atomic<T> {
    fn ty() -> Ty {
        let Ty::Scalar(scalar) = T::ty() else { unreachable!("a number is a scalar") };
        Ty::Atomic(scalar)
    }
}

/// Declares methods that only a device runs, of a type whose first field is [`DeviceOnly`].
macro_rules! device_methods {
    ($($(#[$doc:meta])* fn $name:ident $(<$generic:ident: $bound:ident>)? ($($parameters:tt)*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[allow(unused_variables)]
        pub fn $name $(<$generic: $bound>)? (&self, $($parameters)*) $(-> $result)? {
            self.0.never()
        }
    )*};
}

pub(crate) use device_methods;

impl<T: AtomicNumber> Atomic<T> {
    device_methods! {
        /// Its value.
        fn load() -> T;
        /// Sets it.
        fn store(value: T);
        /// Sets it.
        fn swap(value: T) -> T;
        /// Sets it to `new` if it has the bits of `expected`.
        fn compare_and_swap(expected: T, new: T) -> T;
        /// Adds to it.
        fn fetch_add(value: T) -> T;
        /// Subtracts from it.
        fn fetch_sub(value: T) -> T;
        /// Keeps the lesser.
        fn fetch_min(value: T) -> T;
        /// Keeps the greater.
        fn fetch_max(value: T) -> T;
    }
}

impl<T: AtomicNumber + Integer> Atomic<T> {
    device_methods! {
        /// Keeps only these bits.
        fn fetch_and(bits: T) -> T;
        /// Sets these bits.
        fn fetch_or(bits: T) -> T;
        /// Flips these bits.
        fn fetch_xor(bits: T) -> T;
    }
}
