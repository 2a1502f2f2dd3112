//! Iterators. Each one that kernels have can give any of its items by number, so a `for` loop only counts.

use scoria_ir::Value;
use scoria_ir::eval::Scalar;
use scoria_opt::lowering::Term;
use scoria_spirv::GlslStd450;

use super::{Flow, Lowerer, Place, Spot, Val, cast, unsigned};
use crate::ty::Ty;

/// A range.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) start: Option<Value>,
    pub(crate) end: Option<Value>,
    pub(crate) is_inclusive: bool,
}

#[derive(Clone)]
pub(crate) struct Items {
    pub(super) is_empty: Value,
    /// The number of the last item, as a `u32` or a `u64`. A count could be one too great for that.
    pub(super) last: Value,
    /// Whether it could.
    pub(super) may_be_full: bool,
    /// The count, where it has a simpler formula than the one from `last`.
    count: Option<Value>,
    source: Box<Source>,
}

#[derive(Clone)]
enum Source {
    From(Value),
    Elements(Place),
    /// Slices that start `step` apart, and have up to `size` elements.
    Pieces {
        whole: Place,
        step: Value,
        size: Value,
    },
    Copied(Items),
    Enumerated(Items),
    Zipped(Items, Items),
    /// Item `n` is the inner one's item `first + n * step`, where the arithmetic wraps.
    Picked {
        inner: Items,
        first: Value,
        step: Value,
    },
}

impl Items {
    fn around(self, source: impl FnOnce(Self) -> Source) -> Self {
        let Self { is_empty, last, may_be_full, count, .. } = self;
        Self { is_empty, last, may_be_full, count, source: source(self).into() }
    }

    pub(crate) fn copied(self) -> Self {
        self.around(Source::Copied)
    }

    pub(crate) fn enumerated(self) -> Self {
        self.around(Source::Enumerated)
    }
}

/// `number` as the type of `other`.
fn like<'f, 'b>(number: Term<'f, 'b>, other: Term<'f, 'b>) -> Term<'f, 'b> {
    cast(number, other.lanes().0)
}

impl Lowerer {
    /// `IntoIterator::into_iter`.
    pub(crate) fn items(&mut self, value: Val) -> Flow<Items> {
        match value {
            Val::Items(items) => Ok(items),
            Val::Range(Span { start: Some(start), end, is_inclusive }) => {
                let scalar = self.scalar_of(start);
                let greatest = self.builder.const_scalar(scalar, scalar.mask() >> u32::from(scalar.is_signed()));
                Ok(self.numbers(start, end.unwrap_or(greatest), is_inclusive || end.is_none()))
            }
            Val::Reference(sequence) if sequence.ty.is_sequence() => {
                let (zero, length) = (self.builder.const_u32(0), self.length(&sequence));
                Ok(Items { source: Source::Elements(sequence).into(), ..self.numbers(zero, length, false) })
            }
            Val::Data(array, ty @ Ty::Array(..)) => {
                let copy = self.temporary(array, ty);
                self.items(Val::Reference(copy)).map(Items::copied)
            }
            _ => self.refuse("a kernel's `for` loop goes over a range, an array or a slice"),
        }
    }

    fn numbers(&mut self, start: Value, end: Value, is_inclusive: bool) -> Items {
        let width = self.scalar_of(start).width();
        let is_empty = self.compute([start, end], |[a, b]| if is_inclusive { a.greater(b) } else { !a.less(b) });
        let last = self.compute([start, end], |[start, end]| {
            let distance = unsigned(end - start).to(if width == 64 { Scalar::U64 } else { Scalar::U32 });
            distance - i32::from(!is_inclusive)
        });
        let is_from_zero = self.builder.as_bits(start) == Some(0) && self.scalar_of(start) == self.scalar_of(last);
        let count = (is_from_zero && !is_inclusive).then_some(end);
        Items { is_empty, last, may_be_full: is_inclusive && width >= 32, count, source: Source::From(start).into() }
    }

    pub(crate) fn count(&mut self, items: &Items) -> Value {
        let ends = [items.is_empty, items.last];
        items.count.unwrap_or_else(|| self.compute(ends, |[is_empty, last]| is_empty.select(last.like(0), last + 1)))
    }

    pub(crate) fn item(&mut self, items: &Items, number: Value) -> Flow {
        let number = self.compute([number, items.last], |[number, last]| like(number, last));
        match &*items.source {
            &Source::From(start) => {
                let value = self.compute([start, number], |[start, number]| start + like(number, start));
                Ok(self.scalar(value))
            }
            Source::Elements(sequence) => Ok(Val::Reference(self.element(sequence.clone(), number, None))),
            Source::Pieces { whole, step, size } => {
                let (start, length) =
                    (self.compute([number, *step], |[number, step]| number * step), self.length(whole));
                let size = self
                    .compute([length, start, *size], |[all, start, size]| size.call(GlslStd450::UMin, &[all - start]));
                Ok(Val::Reference(self.window(whole.clone(), start, size, None)))
            }
            Source::Copied(inner) => {
                let reference = self.item(inner, number)?;
                let referent = self.follow(Spot::Held(reference))?;
                self.read(referent)
            }
            Source::Enumerated(inner) => {
                let position = self.compute([number], |[number]| number.to(Scalar::U32));
                let pair = vec![self.scalar(position), self.item(inner, number)?];
                self.tuple(pair)
            }
            Source::Zipped(first, second) => {
                let pair = vec![self.item(first, number)?, self.item(second, number)?];
                self.tuple(pair)
            }
            Source::Picked { inner, first, step } => {
                let picked = self.compute([*first, *step, number], |[first, step, number]| first + number * step);
                self.item(inner, picked)
            }
        }
    }

    /// Slices of `size` elements that start `step` apart, for as long as `least` are left.
    pub(crate) fn pieces(&mut self, whole: Place, [size, step, least]: [Value; 3]) -> Items {
        let (is_valid, length) = (self.compute([size], |[size]| size.differs(0)), self.length(&whole));
        self.check(is_valid, "the size of a chunk or a window must not be zero");
        let is_empty = self.compute([length, least, is_valid], |[length, least, valid]| length.less(least) | !valid);
        let last = self.compute([length, least, step], |[all, least, step]| {
            (all - least) / step.call(GlslStd450::UMax, &[step.like(1)])
        });
        Items { is_empty, last, may_be_full: false, count: None, source: Source::Pieces { whole, step, size }.into() }
    }

    pub(crate) fn reversed(&mut self, items: Items) -> Items {
        let (first, step) = (items.last, self.compute([items.last], |[last]| last.with_bits(u64::MAX)));
        items.around(|inner| Source::Picked { inner, first, step })
    }

    pub(crate) fn stepped(&mut self, items: Items, step: Value) -> Items {
        let step = self.compute([step, items.last], |[step, last]| like(step, last));
        let is_valid = self.compute([step], |[step]| step.differs(0));
        self.check(is_valid, "`step_by` needs a step that is not zero");
        let last =
            self.compute([items.last, step, is_valid], |[last, step, is_valid]| last / is_valid.select(step, -1));
        let first = self.compute([last], |[last]| last.like(0));
        Items { last, count: None, ..items.around(|inner| Source::Picked { inner, first, step }) }
    }

    pub(crate) fn skipped(&mut self, items: Items, count: Value) -> Items {
        let first = self.compute([count, items.last], |[count, last]| like(count, last));
        let is_empty =
            self.compute([items.is_empty, first, items.last], |[was, first, last]| was | first.greater(last));
        let last = self.compute([items.last, first], |[last, first]| last - first);
        let step = self.compute([last], |[last]| last.like(1));
        Items { is_empty, last, count: None, ..items.around(|inner| Source::Picked { inner, first, step }) }
    }

    pub(crate) fn taken(&mut self, items: Items, count: Value) -> Items {
        let zero = self.builder.const_u32(0);
        let limit = self.numbers(zero, count, false);
        Items { source: items.source.clone(), ..self.zipped(items, limit) }
    }

    /// It counts in the type of `first`.
    pub(crate) fn zipped(&mut self, first: Items, second: Items) -> Items {
        let is_empty = self.compute([first.is_empty, second.is_empty], |[first, second]| first | second);
        let last = self.compute([first.last, second.last], |[first, second]| {
            let wider = if first.lanes().0 == Scalar::U64 { first } else { second };
            let [own, other] = [first, second].map(|last| like(last, wider));
            like(own.less(other).select(own, other), first)
        });
        let may_be_full = first.may_be_full && second.may_be_full;
        Items { is_empty, last, may_be_full, count: None, source: Source::Zipped(first, second).into() }
    }
}
