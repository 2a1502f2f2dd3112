//! What the host can pass for each kind of parameter.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::data::Scalars;
use crate::devices::Memory;
use crate::{Atomic, AtomicNumber, Buffer, Data, Device, Element, Grid};

/// What a launch takes for a parameter `&P`. Only this crate implements it.
///
/// | `P` | Argument |
/// |---|---|
/// | `[T]`, `[T; N]` | `&[T]`, `&[T; N]`, `&Vec<T>`, `&Buffer<T>`, or any `ndarray` array of `T` |
/// | `[[T; N]]`, `[[T; N]; M]` | The same, with `[T; N]` for `T`; or an `ndarray` array of `T` with two axes |
/// | [`Grid<T, RANK>`](Grid) | `&Buffer<T>` or an `ndarray` array with that many axes; or up to four axes of arrays in a slice, an array or a `Vec` |
/// | `T` | `&T`, or a `&Buffer<T>` of one element |
/// | Those with [`Atomic<T>`](Atomic) for `T` | What an [`Output`] of `T` would be |
///
/// What is on the host is copied to the device for the launch. A mutable reference serves for a shared one.
#[diagnostic::on_unimplemented(
    message = "this cannot be passed for a kernel's `&{P}`",
    note = "pass a reference to a slice, an array, a `Vec` or a `Buffer` of its elements; for atomics, a mutable one"
)]
pub trait Input<P: ?Sized> {
    #[doc(hidden)]
    fn bind<'a>(self) -> Argument<'a>
    where
        Self: 'a;
}

/// What a launch takes for a parameter `&mut P`: the mutable form of an [`Input`]. Only this crate implements it.
///
/// What is on the host is copied to the device, and back again if the launch succeeds.
#[diagnostic::on_unimplemented(
    message = "this cannot be passed for a kernel's `&mut {P}`",
    note = "pass a mutable reference to a slice, an array, a `Vec` or a `Buffer` of its elements"
)]
pub trait Output<P: ?Sized> {
    #[doc(hidden)]
    fn bind<'a>(self) -> Argument<'a>
    where
        Self: 'a;
}

pub struct Argument<'a>(pub(crate) Given<'a>);

pub(crate) enum Given<'a> {
    Value(Scalars),
    SharedShape(Shape),
    Memory { contents: Contents<'a>, shape: Shape, view: View },
}

pub(crate) type Shape = SmallVec<[usize; 4]>;

/// How the parameter sees an argument's shape.
#[derive(Clone, Copy)]
pub(crate) enum View {
    /// As one axis.
    Flat,
    /// As it is.
    Shaped,
    /// With its second axis as the length of each element.
    #[cfg_attr(not(feature = "ndarray"), expect(dead_code))]
    Rows,
}

type Scatter<'a> = Box<dyn FnMut(&[u8]) + 'a>;

pub(crate) enum Contents<'a> {
    Read(Cow<'a, [u8]>),
    Written(&'a mut [u8]),
    /// A copy of something that is not contiguous, and what puts it back.
    #[cfg_attr(not(feature = "ndarray"), expect(dead_code))]
    Gathered(Vec<u8>, Scatter<'a>),
    /// With its size in bytes.
    OnDevice(&'a Device, &'a dyn Memory, usize),
}

impl<'a> Argument<'a> {
    pub fn value<T: Data>(value: T) -> Self {
        Self(Given::Value(Scalars::of(&value)))
    }

    pub(crate) fn shared(shape: &[usize]) -> Self {
        Self(Given::SharedShape(shape.into()))
    }

    /// Those of each `Shared` argument in turn.
    pub(crate) fn shared_lengths(all: &[Self]) -> Vec<usize> {
        let shapes = all.iter().filter_map(|it| if let Given::SharedShape(shape) = &it.0 { Some(shape) } else { None });
        shapes.flatten().copied().collect()
    }

    pub(crate) fn memory(contents: Contents<'a>, shape: &[usize], view: View) -> Self {
        Self(Given::Memory { contents, shape: shape.into(), view })
    }

    fn read<T: Element>(elements: &'a [T]) -> Self {
        Self::memory(Contents::Read(as_bytes(elements).into()), &[elements.len()], View::Flat)
    }

    fn written<T: Element>(elements: &'a mut [T]) -> Self {
        let shape = [elements.len()];
        Self::memory(Contents::Written(as_bytes_mut(elements)), &shape, View::Flat)
    }

    fn buffer<T: Element>(buffer: &'a Buffer<T>, view: View) -> Self {
        Self::memory(
            Contents::OnDevice(&buffer.device, &*buffer.memory, buffer.len() * size_of::<T>()),
            &buffer.shape,
            view,
        )
    }

    /// Takes each element as an array of this shape.
    fn with_inner_axes(self, inner: &[usize]) -> Self {
        match self.0 {
            Given::Memory { contents, shape, .. } => Self::memory(contents, &[&shape, inner].concat(), View::Shaped),
            other => Self(other),
        }
    }
}

/// `cast_slice` would panic for a type of no size.
pub(crate) fn as_bytes<T: Element>(elements: &[T]) -> &[u8] {
    bytemuck::try_cast_slice(elements).unwrap_or_default()
}

pub(crate) fn as_bytes_mut<T: Element>(elements: &mut [T]) -> &mut [u8] {
    bytemuck::try_cast_slice_mut(elements).unwrap_or_default()
}

/// Each row is a trait, generic parameters, the host's type, the kernel's types, and how to bind it.
macro_rules! arguments {
    ($($trait:ident $generics:tt $host:ty => $($more:tt $parameter:ty),+: $bind:expr;)*) => {
        $($(arguments!(@one $trait $generics $more $host, $parameter, $bind);)+)*
    };
    (@one $trait:ident [$($generics:tt)*] [$($more:tt)*] $host:ty, $parameter:ty, $bind:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*, $($more)*> $trait<$parameter> for $host {
            fn bind<'a>(self) -> Argument<'a>
            where
                Self: 'a,
            {
                fn apply<'a, Host: 'a>(host: Host, bind: impl FnOnce(Host) -> Argument<'a>) -> Argument<'a> {
                    bind(host)
                }
                apply(self, $bind)
            }
        }
    };
}

#[cfg(feature = "ndarray")]
pub(crate) use arguments;

/// The rows for a trait, the reference that it is for, and the function that binds a slice.
macro_rules! elements {
    ($trait:ident [$($reference:tt)*] $bind:path, $one:path) => {
        arguments! {
            $trait [T: Element] $($reference)* [T] => [] [T], [const N: usize] [T; N], [] Grid<T, 1>: |all| $bind(all);
            $trait [T: Element] $($reference)* Vec<T> => [] [T], [const N: usize] [T; N], [] Grid<T, 1>:
                |all| $bind(all);
            $trait [T: Element, const M: usize] $($reference)* [T; M] => [] [T], [] Grid<T, 1>: |all| $bind(all);
            $trait [T: Element] $($reference)* T => [] T: |one| $bind($one(one));
            $trait [T: Element] $($reference)* Buffer<T> => [] [T], [const N: usize] [T; N], [] T:
                |all| Argument::buffer(all, View::Flat);
            $trait [T: Element] $($reference)* Buffer<T> => [const RANK: usize] Grid<T, RANK>:
                |all| Argument::buffer(all, View::Shaped);
        }
        elements!(@nested $trait [$($reference)*] $bind, [T; A], 2 [A]);
        elements!(@nested $trait [$($reference)*] $bind, [[T; B]; A], 3 [A B]);
        elements!(@nested $trait [$($reference)*] $bind, [[[T; C]; B]; A], 4 [A B C]);
    };
    (@nested $trait:ident [$($reference:tt)*] $bind:path, $row:ty, $rank:literal [$($side:ident)*]) => {
        arguments! {
            $trait [T: Element $(, const $side: usize)*] $($reference)* [$row] => [] Grid<T, $rank>:
                |all| $bind(all).with_inner_axes(&[$($side),*]);
            $trait [T: Element $(, const $side: usize)*] $($reference)* Vec<$row> => [] Grid<T, $rank>:
                |all| $bind(all).with_inner_axes(&[$($side),*]);
            $trait [T: Element $(, const $side: usize)*, const M: usize] $($reference)* [$row; M] => [] Grid<T, $rank>:
                |all| $bind(all).with_inner_axes(&[$($side),*]);
        }
    };
}

elements!(Input [&] Argument::read, std::slice::from_ref);
elements!(Input [&mut] Argument::read, std::slice::from_ref);
elements!(Output [&mut] Argument::written, std::slice::from_mut);

arguments! {
    Input [T: AtomicNumber] &mut [T] => [] [Atomic<T>], [const N: usize] [Atomic<T>; N]: Argument::written;
    Input [T: AtomicNumber] &mut Vec<T> => [] [Atomic<T>], [const N: usize] [Atomic<T>; N]: |all| Argument::written(all);
    Input [T: AtomicNumber, const N: usize] &mut [T; N] => [] [Atomic<T>], [] [Atomic<T>; N]: |all| Argument::written(all);
    Input [T: AtomicNumber] &mut T => [] Atomic<T>: |one| Argument::written(std::slice::from_mut(one));
    Input [T: AtomicNumber] &mut Buffer<T> => [] [Atomic<T>], [const N: usize] [Atomic<T>; N], [] Atomic<T>:
        |all| Argument::buffer(all, View::Flat);
    Input [T: AtomicNumber] &mut Buffer<T> => [const RANK: usize] Grid<Atomic<T>, RANK>:
        |all| Argument::buffer(all, View::Shaped);
    Input [T: AtomicNumber, const M: usize] &mut [[T; N]; M] => [const N: usize] Grid<Atomic<T>, 2>:
        |all| Argument::written(all).with_inner_axes(&[N]);
}
