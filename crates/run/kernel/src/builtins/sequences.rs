//! The methods of arrays, slices, grids, ranges and iterators.

use std::{array, slice};

use scoria_ir::Value;
use scoria_ir::eval::Scalar;

use super::Callee;
use crate::lower::{Flow, Items, Lowerer, Place, Span, Val, compare};
use crate::probe::{Iterators, Method, Sequences, key};
use crate::tree::Operator;
use crate::ty::Ty;

methods!(@names Sequences, [index], Callee::index());

methods! { Sequences, Reference, l;
    len(all: Place) => Ok(Val::Data(l.length(&all), Ty::USIZE));
    is_empty(all: Place) => {
        let length = l.length(&all);
        Ok(Val::Data(l.compute([length], |[length]| length.equals(0)), Ty::BOOL))
    };
    shape(grid: Place) => {
        let ty = Ty::Array(Ty::USIZE.into(), grid.lengths.len());
        Ok(Val::Data(l.construct(&ty, &grid.lengths), ty))
    };
    as_slice | as_mut_slice (all: Val) => Ok(all);
    iter | iter_mut (items: Items) => Ok(Val::Items(items));
    chunks_exact | chunks_exact_mut (all: Place, size: Value) => Ok(Val::Items(l.pieces(all, [size; 3])));
    chunks | chunks_mut (all: Place, size: Value) => {
        let one = l.builder.const_u32(1);
        Ok(Val::Items(l.pieces(all, [size, size, one])))
    };
    windows(all: Place, size: Value) => {
        let one = l.builder.const_u32(1);
        Ok(Val::Items(l.pieces(all, [size, one, size])))
    };
    get_unchecked | get_unchecked_mut (all: Place, index: Val) => {
        l.without_checks(|l| l.index(all, index)).map(Val::Reference)
    };
    split_at | split_at_mut (all: Place, middle: Value) => {
        let half = |(start, end)| Val::Reference(l.slice(all.clone(), Span { start, end, is_inclusive: false }));
        Ok(Val::Tuple([(None, Some(middle)), (Some(middle), None)].map(half).into()))
    };
    swap(all: Place, first: Val, second: Val) => {
        let places = [l.index(all.clone(), first)?, l.index(all, second)?];
        exchange(l, &places);
        Ok(Val::UNIT)
    };
    reverse(all: Place) => {
        let length = l.length(&all);
        let half = l.compute([length], |[length]| length / 2);
        l.count_to(half, |l, index| {
            let mirror = l.compute([length, index], |[length, index]| length - index - 1);
            let places = [index, mirror].map(|index| l.element(all.clone(), index, None));
            exchange(l, &places);
        });
        Ok(Val::UNIT)
    };
    fill(all: Place, value: Value) => {
        let length = l.length(&all);
        l.count_to(length, |l, index| {
            let element = l.element(all, index, None);
            l.store(&element, value);
        });
        Ok(Val::UNIT)
    };
    copy_from_slice(to: Place, from: Place) => {
        let lengths = [l.length(&to), l.length(&from)];
        let are_equal = l.compute(lengths, |[to, from]| to.equals(from));
        l.check(are_equal, "`copy_from_slice` needs two slices of the same length");
        let count = l.compute(lengths, |[to, from]| to.less(from).select(to, from));
        l.count_to(count, |l, index| {
            let [to, from] = [to, from].map(|all| l.element(all, index, None));
            let value = l.load(&from);
            l.store(&to, value);
        });
        Ok(Val::UNIT)
    };
}

typed_methods! { Sequences, Value, _l -> ty;
    clone(array: Value) => Ok(Val::Data(array, ty.clone()));
}

/// Only its result says whether `into_iter` was called on an array or on a reference to one.
macro_rules! into_iter {
    ($([$($generics:tt)*] $result:ty => $passing:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Method<{ key("into_iter") }, $result> for Sequences {
            fn callee() -> Callee {
                builtin!($passing, None, |l, _, items: Items| Ok(Val::Items(items)))
            }
        }
    )*};
}

into_iter! {
    [T, const N: usize] array::IntoIter<T, N> => Value;
    [T] slice::Iter<'_, T> => Reference;
    [T] slice::IterMut<'_, T> => Reference;
}

methods! { Iterators, Value, l;
    clone | into_iter (items: Val) => Ok(items);
    rev(items: Items) => Ok(Val::Items(l.reversed(items)));
    step_by(items: Items, step: Value) => Ok(Val::Items(l.stepped(items, step)));
    skip(items: Items, count: Value) => Ok(Val::Items(l.skipped(items, count)));
    take(items: Items, count: Value) => Ok(Val::Items(l.taken(items, count)));
    zip(first: Items, second: Items) => Ok(Val::Items(l.zipped(first, second)));
    enumerate(items: Items) => Ok(Val::Items(items.enumerated()));
    copied | cloned (items: Items) => Ok(Val::Items(items.copied()));
    len(items: Items) => {
        let count = l.count(&items);
        Ok(Val::Data(l.compute([count], |[count]| count.to(Scalar::U32)), Ty::USIZE))
    };
    contains(range: Val, value: Value) => contains(l, &range, value);
}

typed_methods! { Iterators, Value, l -> ty;
    sum(items: Items) => fold(l, &items, ty, Operator::Add, -0.0);
    product(items: Items) => fold(l, &items, ty, Operator::Multiply, 1.0);
}

fn exchange(lowerer: &mut Lowerer, places: &[Place; 2]) {
    let [first, second] = places.each_ref().map(|place| lowerer.load(place));
    lowerer.store(&places[0], second);
    lowerer.store(&places[1], first);
}

fn contains(lowerer: &mut Lowerer, range: &Val, value: Value) -> Flow {
    let &Val::Range(Span { start: Some(start), end, is_inclusive }) = range else {
        return lowerer.refuse("kernels have `contains` only for ranges");
    };
    let below = if is_inclusive || end.is_none() { Operator::LessOrEqual } else { Operator::Less };
    let is_inside = lowerer.compute([start, value, end.unwrap_or(value)], |[start, value, end]| {
        compare(Operator::LessOrEqual, start, value) & compare(below, value, end)
    });
    Ok(Val::Data(is_inside, Ty::BOOL))
}

fn fold(lowerer: &mut Lowerer, items: &Items, ty: &Ty, operator: Operator, identity: f64) -> Flow {
    let &Ty::Scalar(scalar) = ty else { return lowerer.refuse("kernels can sum only numbers: write a `for` loop") };
    let zero = lowerer.builder.const_scalar(scalar, 0);
    let identity = lowerer.compute([zero], |[zero]| zero.like(identity));
    let (total, count, mut outcome) = (lowerer.temporary(identity, ty.clone()), lowerer.count(items), Ok(()));
    lowerer.count_to(count, |lowerer, index| {
        outcome = lowerer.item(items, index).and_then(|item| lowerer.data(item)).map(|(item, _)| {
            let so_far = lowerer.load(&total);
            let next = lowerer.arithmetic(operator, so_far, item);
            lowerer.store(&total, next);
        });
    });
    outcome.map(|()| Val::Data(lowerer.load(&total), ty.clone()))
}
