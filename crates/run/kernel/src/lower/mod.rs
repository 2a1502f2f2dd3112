//! From a kernel's tree to the IR, in one walk that inlines every call.
//!
//! Data lives in variables, which the optimizer promotes. A reference exists only during the walk: it is a [`Place`],
//! which says how to reach memory and whether that may be done. A failed bounds check makes a place that reads as zero
//! and drops writes, so it never changes where control goes.

mod cell;
mod checks;
mod control;
mod entry;
mod expr;
mod items;
mod operators;
mod pattern;
mod place;
mod synchronize;
mod types;

use std::any::TypeId;

use rustc_hash::FxHashMap;
use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, LocationData, Type, Value};
use scoria_opt::lowering::{Formula, Term};

use self::cell::{Cell, CellId};
pub(crate) use self::checks::{Failure, Fault, STATUS_WORDS};
use self::control::Exit;
pub(crate) use self::entry::{Lowered, MOST_PUSHED_WORDS, Position, Variant, lower};
pub(crate) use self::items::{Items, Span};
pub(crate) use self::operators::{cast, compare, shift_amount, unsigned};
pub(crate) use self::place::{Place, Target};
use self::synchronize::Cooperation;
pub(crate) use self::synchronize::workgroup_barrier;
use self::types::Types;
pub(crate) use self::types::atomic_bits;
use crate::Error;
use crate::tree::{Site, Variable};
use crate::ty::Ty;

/// The value of an expression.
#[derive(Clone)]
pub(crate) enum Val {
    Data(Value, Ty),
    /// Any number of references around some memory, or a `Shared`.
    Reference(Place),
    /// `()`, or a tuple that holds more than data.
    Tuple(Vec<Val>),
    Range(Span),
    Items(Items),
    Invocation,
}

impl Val {
    pub(crate) const UNIT: Self = Self::Tuple(Vec::new());
}

/// What a place expression names.
#[derive(Clone)]
pub(crate) enum Spot {
    Memory(Place),
    Cell(CellId),
    /// A temporary.
    Held(Val),
}

/// Why an expression has no value.
pub(crate) enum Stop {
    /// It jumps or panics, so the rest of its region is left out.
    Diverges,
    Refused(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub(crate) type Flow<T = Val> = Result<T, Stop>;

/// One inlined call.
#[derive(Default)]
struct Frame {
    variables: FxHashMap<Variable, Spot>,
    exits: Vec<Exit>,
}

pub(crate) struct Lowerer {
    pub(crate) builder: Builder,
    pub(crate) position: Position,
    pub(crate) cooperation: Cooperation,
    checks: checks::Checks,
    types: Types,
    /// The global variable that holds each constant array.
    tables: FxHashMap<Value, Value>,
    /// Where one of those is written, which in Rust would change only a copy.
    table_write: Option<Site>,
    cells: Vec<Cell>,
    frame: Frame,
    /// The functions that are being inlined.
    callers: Vec<TypeId>,
    loop_depth: usize,
    /// The depth of a loop that has given a reference a new target, of which its earlier reads know nothing.
    stale_loop: Option<usize>,
    site: Site,
}

impl Lowerer {
    fn set_site(&mut self, site: Site) {
        if std::mem::replace(&mut self.site, site) != site || self.builder.location.is_none() {
            let file = Some(self.builder.intern_name(site.file));
            let location = LocationData { file, line: site.line, ..LocationData::default() };
            self.builder.location = Some(self.builder.new_location(location));
        }
    }

    /// For the little that is outside the subset but that no macro or bound can see.
    pub(crate) fn refuse<T>(&self, message: &str) -> Flow<T> {
        Err(error!(Unsupported, "{message}").at(self.site).into())
    }

    /// Adds the instructions of a formula on some values.
    pub(crate) fn compute<const N: usize>(
        &mut self,
        values: [Value; N],
        formula: impl for<'f, 'b> FnOnce([Term<'f, 'b>; N]) -> Term<'f, 'b>,
    ) -> Value {
        let terms = Formula::new(&mut self.builder);
        formula(values.map(|value| terms.term(value))).value()
    }

    pub(crate) fn scalar_of(&self, value: Value) -> Scalar {
        self.builder.lanes(self.builder.type_of(value)).map_or(Scalar::Bool, |(scalar, _)| scalar)
    }

    pub(crate) fn scalar(&self, value: Value) -> Val {
        Val::Data(value, Ty::Scalar(self.scalar_of(value)))
    }

    /// Both conditions, where none is one that always holds.
    fn both(&mut self, first: Option<Value>, second: Option<Value>) -> Option<Value> {
        match (first, second) {
            (Some(first), Some(second)) => Some(self.compute([first, second], |[first, second]| first & second)),
            _ => first.or(second),
        }
    }

    /// Runs code only if a condition holds.
    pub(crate) fn when(&mut self, condition: Option<Value>, then: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return then(self) };
        self.builder.begin_if(condition);
        then(self);
        self.builder.end_node();
    }

    /// The value of some code if a condition holds, and else that of some other.
    pub(crate) fn either(
        &mut self,
        condition: Option<Value>,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let Some(condition) = condition else { return then(self) };
        let node = self.builder.begin_if(condition);
        let value = then(self);
        self.builder.break_(node, &[value]);
        self.builder.begin_else();
        let other = otherwise(self);
        self.builder.break_(node, &[other]);
        self.builder.end_node();
        let ty: Type = self.builder.type_of(value);
        self.builder.add_result(node, ty)
    }
}
