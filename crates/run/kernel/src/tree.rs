//! The syntax trees that the macros build. rustc has checked them, so they hold only the types that nothing implies.

use std::any::TypeId;
use std::marker::PhantomData;

use crate::argument::Argument;
use crate::data::Scalars;
use crate::probe::Callee;
use crate::ty::Ty;
use crate::{Atomic, AtomicNumber, Data, Element, Grid, Invocation, Shared, Stored};

/// A line of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: &'static str,
    pub line: u32,
}

/// Variables are numbered in each function, and so are loops and labelled blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub u32);

/// The label of a function's body.
pub const RETURN: u32 = 0;

pub struct Function {
    /// The same for every call of it.
    pub identity: TypeId,
    pub site: Site,
    /// Whether it takes `&self` or `&mut self`.
    pub borrows_receiver: bool,
    pub parameters: Vec<Pattern>,
    pub body: Expr,
}

pub enum Expr {
    Constant(Site, Ty, Scalars),
    Variable(Variable),
    /// `_` on the left of an assignment.
    Ignored,
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Site, Operator, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// Of two places.
    Swap(Box<Expr>, Box<Expr>),
    Update(Site, Operator, Order, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Ty),
    Borrow(Box<Expr>),
    Deref(Box<Expr>),
    Field(Box<Expr>, &'static str),
    Index(Site, Box<Expr>, Box<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        is_inclusive: bool,
    },
    Tuple(Vec<Expr>),
    /// An array or a tuple struct.
    Composite(Ty, Vec<Expr>),
    Repeat(Ty, Box<Expr>),
    /// The fields as they were written, and what gives the rest.
    Struct(Ty, Vec<(&'static str, Expr)>, Option<Box<Expr>>),
    Call(Site, fn() -> Callee, Vec<Expr>),
    MethodCall(Site, fn() -> Callee, Box<Expr>, Vec<Expr>),
    /// Statements, and the result.
    Block(Vec<Expr>, Option<Box<Expr>>),
    /// A statement, with its value and its `else`.
    Let(Pattern, Option<Box<Expr>>, Option<Box<Expr>>),
    /// A `let` in a condition.
    Matches(Pattern, Box<Expr>),
    If(Guarded, Option<Box<Expr>>),
    Match(Box<Expr>, Vec<(Pattern, Guarded)>),
    Labelled(u32, Box<Expr>),
    Loop(u32, Box<Expr>),
    While(u32, Guarded),
    For(u32, Pattern, Box<Expr>, Box<Expr>),
    Break(u32, Option<Box<Expr>>),
    Continue(u32),
    Assert(Site, Box<Expr>, &'static str),
    Panic(Site, &'static str),
}

/// Code that runs if all the tests pass, in order.
pub struct Guarded {
    pub tests: Vec<Expr>,
    pub body: Box<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// Which side of `+=` is evaluated first. In Rust it is the right, but only where both are primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    PlaceFirst,
    ValueFirst,
}

pub enum Pattern {
    Any,
    /// `..` among parts.
    Rest,
    Bind {
        variable: Variable,
        name: &'static str,
        is_reference: bool,
        inner: Box<Pattern>,
    },
    Equal(Compared),
    Range {
        start: Option<Compared>,
        end: Option<Compared>,
        is_inclusive: bool,
    },
    Deref(Box<Pattern>),
    Or(Vec<Pattern>),
    /// Of a tuple, a tuple struct, an array or a slice.
    Parts(Vec<Pattern>),
    Fields(Vec<(&'static str, Pattern)>),
}

pub enum Compared {
    Integer(i128),
    Float(f64),
    Constant(Box<Expr>),
}

/// What `#[kernel]` implements.
pub trait Kernel: 'static {
    const NAME: &'static str;

    fn workgroup() -> Option<crate::launch::Sides>;

    fn definition() -> Definition;
}

pub struct Definition {
    pub parameters: Vec<Parameter>,
    pub function: Function,
    pub is_checked: bool,
    pub is_fast_math: bool,
}

/// One of a kernel's own parameters.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) kind: ParameterKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ParameterKind {
    Invocation,
    Value(Ty),
    /// `rank` counts the lengths that go with it.
    Memory {
        ty: Ty,
        rank: usize,
        is_writable: bool,
        /// It may not, if `Element` was implemented by hand.
        has_host_layout: bool,
    },
    /// A slice or a grid.
    Shared {
        element: Ty,
        rank: usize,
    },
}

impl Parameter {
    pub fn invocation(_: PhantomData<Invocation>) -> Self {
        Self { name: "", kind: ParameterKind::Invocation }
    }

    pub fn value<T: Data>(name: &'static str) -> Self {
        Self { name, kind: ParameterKind::Value(T::ty()) }
    }

    pub fn memory<T: Memory + ?Sized>(name: &'static str, is_mutable: bool) -> Self {
        let (ty, rank) = T::layout();
        let (is_writable, has_host_layout) = (is_mutable || ty.is_atomic(), ty.size() == T::SIZE as u64);
        Self { name, kind: ParameterKind::Memory { ty, rank, is_writable, has_host_layout } }
    }

    pub fn shared<T: SizedAtLaunch>(name: &'static str) -> Self {
        let (element, rank) = T::layout();
        Self { name, kind: ParameterKind::Shared { element, rank } }
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a `{Self}`",
    note = "write `Shared<[T]>` or `Shared<Grid<T, RANK>>`; for a fixed size, call `shared()` in the body"
)]
pub trait SizedAtLaunch {
    type Size;

    /// Its elements' type and its rank.
    fn layout() -> (Ty, usize);

    fn bind(size: Self::Size) -> Argument<'static>;
}

#[diagnostic::do_not_recommend]
impl<T: Stored> SizedAtLaunch for Shared<[T]> {
    type Size = usize;

    fn layout() -> (Ty, usize) {
        (T::ty(), 1)
    }

    fn bind(length: usize) -> Argument<'static> {
        Argument::shared(&[length])
    }
}

#[diagnostic::do_not_recommend]
impl<T: Stored, const RANK: usize> SizedAtLaunch for Shared<Grid<T, RANK>> {
    type Size = [usize; RANK];

    fn layout() -> (Ty, usize) {
        (T::ty(), RANK)
    }

    fn bind(shape: [usize; RANK]) -> Argument<'static> {
        Argument::shared(&shape)
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a reference to `{Self}`",
    label = "no buffer can hold this",
    note = "write a slice, an array or a `Grid` of numbers of a fixed width, such as `&[u32]`",
    note = "a struct needs `#[derive(Element)]`, and a generic type the bound `Element`"
)]
pub trait Memory {
    /// On the host, of the whole or of each element of a slice.
    const SIZE: usize;

    /// Its type and its rank.
    fn layout() -> (Ty, usize);
}

macro_rules! memories {
    ($([$($generics:tt)*] $memory:ty: $host:ty => $layout:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Memory for $memory {
            const SIZE: usize = size_of::<$host>();

            fn layout() -> (Ty, usize) {
                $layout
            }
        }
    )*};
}

memories! {
    [T: Element] T: T => (T::ty(), 0);
    [T: Element] [T]: T => (Ty::Slice(T::ty().into()), 1);
    [T: Element, const RANK: usize] Grid<T, RANK>: T => (Ty::Slice(T::ty().into()), RANK);
    [T: AtomicNumber] Atomic<T>: T => (Self::ty(), 0);
    [T: AtomicNumber, const N: usize] [Atomic<T>; N]: [T; N] => (Self::ty(), 0);
    [T: AtomicNumber] [Atomic<T>]: T => (Ty::Slice(Atomic::<T>::ty().into()), 1);
    [T: AtomicNumber, const RANK: usize] Grid<Atomic<T>, RANK>: T => (Ty::Slice(Atomic::<T>::ty().into()), RANK);
}
