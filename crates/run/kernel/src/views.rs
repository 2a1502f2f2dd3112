//! The arrays and views of `ndarray` as arguments. Whatever their strides, a kernel sees them in row-major order.

use ndarray::{
    ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Data, DataMut, Dimension, Ix0, Ix1, Ix2, Ix3, Ix4, Ix5, Ix6, IxDyn,
};

use crate::argument::{Argument, Contents, View, arguments, as_bytes, as_bytes_mut};
use crate::{Atomic, AtomicNumber, Element, Grid, Input, Number, Output};

fn gather<'a, T: Element>(elements: impl Iterator<Item = &'a T>) -> Vec<u8> {
    elements.flat_map(bytemuck::bytes_of).copied().collect()
}

fn read<T: Element, D: Dimension>(array: ArrayView<'_, T, D>, view: View) -> Argument<'_> {
    let bytes = array.to_slice().map_or_else(|| gather(array.iter()).into(), |all| as_bytes(all).into());
    Argument::memory(Contents::Read(bytes), array.shape(), view)
}

fn written<'a, T: Element, D: Dimension + 'a>(mut array: ArrayViewMut<'a, T, D>, view: View) -> Argument<'a> {
    let shape = array.shape().to_vec();
    if array.is_standard_layout() {
        return Argument::memory(Contents::Written(as_bytes_mut(array.into_slice().unwrap_or_default())), &shape, view);
    }
    let bytes = gather(array.iter());
    let scatter = move |bytes: &[u8]| {
        let elements = bytes.chunks_exact(size_of::<T>().max(1)).map(bytemuck::pod_read_unaligned);
        array.iter_mut().zip(elements).for_each(|(old, new)| *old = new);
    };
    Argument::memory(Contents::Gathered(bytes, Box::new(scatter)), &shape, view)
}

/// A matrix can be passed as rows too, so as a flat slice its elements must be ones that are not rows.
pub trait NotMatrix {}

macro_rules! not_matrices {
    ($($rank:ty),*) => { $(impl NotMatrix for $rank {})* };
}

not_matrices!(Ix0, Ix1, Ix3, Ix4, Ix5, Ix6, IxDyn);

/// The rows for one way to pass an array: its type with any number of axes, and with two.
macro_rules! arrays {
    ($trait:ident [$($generics:tt)*] $any:ty, $matrix:ty: |$array:ident, $view:ident| $bind:expr) => {
        arguments! {
            $trait [T: Element, D: Dimension + NotMatrix $($generics)*] $any => [] [T], [const N: usize] [T; N]:
                |$array| { let $view = View::Flat; $bind };
            $trait [T: Number $($generics)*] $matrix => [] [T], [const N: usize] [T; N]:
                |$array| { let $view = View::Flat; $bind };
            $trait [T: Element, D: Dimension $($generics)*] $any => [const RANK: usize] Grid<T, RANK>:
                |$array| { let $view = View::Shaped; $bind };
            $trait [T: Element, const N: usize $($generics)*] $matrix => [] [[T; N]], [const M: usize] [[T; N]; M]:
                |$array| { let $view = View::Rows; $bind };
        }
    };
}

arrays!(Input [] ArrayView<'_, T, D>, ArrayView<'_, T, Ix2>: |array, view| read(array.reborrow(), view));
arrays!(Input [, S: Data<Elem = T>] &ArrayBase<S, D>, &ArrayBase<S, Ix2>: |array, view| read(array.view(), view));
arrays!(Input [] &ArrayRef<T, D>, &ArrayRef<T, Ix2>: |array, view| read(array.view(), view));
arrays!(Output [] &mut ArrayRef<T, D>, &mut ArrayRef<T, Ix2>: |array, view| written(array.view_mut(), view));
arrays!(Output [] ArrayViewMut<'_, T, D>, ArrayViewMut<'_, T, Ix2>: |array, view| written(array.reborrow(), view));
arrays!(Output [, S: DataMut<Elem = T>] &mut ArrayBase<S, D>, &mut ArrayBase<S, Ix2>:
    |array, view| written(array.view_mut(), view));

arguments! {
    Input [T: AtomicNumber, D: Dimension] ArrayViewMut<'_, T, D> => [] [Atomic<T>]:
        |array| written(array.reborrow(), View::Flat);
    Input [T: AtomicNumber, D: Dimension, S: DataMut<Elem = T>] &mut ArrayBase<S, D> => [] [Atomic<T>]:
        |array| written(array.view_mut(), View::Flat);
    Input [T: AtomicNumber, D: Dimension] ArrayViewMut<'_, T, D> => [const RANK: usize] Grid<Atomic<T>, RANK>:
        |array| written(array.reborrow(), View::Shaped);
    Input [T: AtomicNumber, D: Dimension, S: DataMut<Elem = T>] &mut ArrayBase<S, D> =>
        [const RANK: usize] Grid<Atomic<T>, RANK>: |array| written(array.view_mut(), View::Shaped);
}
