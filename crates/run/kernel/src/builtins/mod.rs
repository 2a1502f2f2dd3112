//! The methods that kernels have for the standard types. Each row of a table here is also what lets a call compile.

/// Implements [`Method`](crate::probe::Method) for a class, with a row for each set of names. A row lists its arguments
/// as the [`Argument`]s that it wants, and gives a `Flow`.
macro_rules! methods {
    ($class:ty, $passing:ident, $lowerer:ident; $($($name:ident)|+ ($($arguments:tt)*) => $body:expr;)*) => {
        $(methods!(@names $class, [$($name)+], builtin!($passing, None, |$lowerer, _, $($arguments)*| $body));)*
    };
    (@names $class:ty, [$($name:ident)+], $callee:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl<R> $crate::probe::Method<{ $crate::probe::key(stringify!($name)) }, R> for $class {
            fn callee() -> $crate::builtins::Callee {
                $callee
            }
        }
    )+};
}

/// The same for methods whose arguments do not say what they give. A row is told the type of its result.
macro_rules! typed_methods {
    ($class:ty, $passing:ident, $lowerer:ident -> $result:ident;
        $($($name:ident)|+ ($($arguments:tt)*) => $body:expr;)*) => {
        $(typed_methods!(@names $class, [$($name)+], R,
            builtin!($passing, Some(R::ty()), |$lowerer, $result, $($arguments)*| $body));)*
    };
    (@names $class:ty, [$($name:ident)+], $generic:ident, $callee:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl<$generic: $crate::Data> $crate::probe::Method<{ $crate::probe::key(stringify!($name)) }, $generic> for $class {
            fn callee() -> $crate::builtins::Callee {
                $callee
            }
        }
    )+};
}

macro_rules! builtin {
    ($passing:ident, $ty:expr, |$lowerer:ident, $result:pat_param $(, $argument:ident: $wanted:ty)* $(,)?| $body:expr) => {
        $crate::builtins::Callee::builtin($crate::builtins::Passing::$passing, $ty, |$lowerer, $result, _arguments| {
            let _ = &$lowerer;
            $(let $argument = <$wanted as $crate::builtins::Argument>::next($lowerer, _arguments)?;)*
            $body
        })
    };
}

/// The same for [`Numbers`](crate::probe::Numbers), where a row is a formula on the arguments.
macro_rules! formulas {
    ($($($name:ident)|+ ($($argument:ident),*) => $formula:expr;)*) => {
        $(methods!(@names $crate::probe::Numbers, [$($name)+], builtin!(Value, None, |l, _, $($argument: scoria_ir::Value),*| {
            let value = l.compute([$($argument),*], |[$($argument),*]| $formula);
            Ok(l.scalar(value))
        }));)*
    };
}

mod atomics;
mod floats;
mod integers;
mod invocation;
mod sequences;

use scoria_ir::Value;

use crate::lower::{Flow, Items, Lowerer, Place, Spot, Val};
use crate::tree::Function;
use crate::ty::Ty;

/// What a call leads to.
pub struct Callee(Kind);

enum Kind {
    Function(Function),
    Builtin { passing: Passing, result: Option<Ty>, lower: Builtin },
}

/// How a method takes its receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Value,
    Reference,
}

type Arguments = std::vec::IntoIter<Val>;

/// Takes the type of the result, which means something only if the row has asked for it.
type Builtin = fn(&mut Lowerer, &Ty, &mut Arguments) -> Flow;

impl Callee {
    pub fn function(function: Function) -> Self {
        Self(Kind::Function(function))
    }

    const fn builtin(passing: Passing, result: Option<Ty>, lower: Builtin) -> Self {
        Self(Kind::Builtin { passing, result, lower })
    }

    pub(crate) fn shared(ty: Ty) -> Self {
        builtin!(Value, Some(ty), |l, ty| l.unnamed_shared(ty.clone()).map(Val::Reference))
    }

    pub(crate) fn index() -> Self {
        builtin!(Reference, None, |l, _, all: Place, index: Val| l.index(all, index).map(Val::Reference))
    }

    pub(crate) fn borrows_receiver(&self) -> bool {
        match &self.0 {
            Kind::Function(function) => function.borrows_receiver,
            Kind::Builtin { passing, .. } => *passing == Passing::Reference,
        }
    }

    pub(crate) fn lower(&self, lowerer: &mut Lowerer, arguments: Vec<Val>) -> Flow {
        match &self.0 {
            Kind::Function(function) => lowerer.inline(function, arguments),
            Kind::Builtin { result, lower, .. } => {
                lower(lowerer, result.as_ref().unwrap_or(&Ty::BOOL), &mut arguments.into_iter())
            }
        }
    }
}

/// A form in which a row can take an argument.
trait Argument: Sized {
    fn convert(lowerer: &mut Lowerer, value: Val) -> Flow<Self>;

    fn next(lowerer: &mut Lowerer, arguments: &mut Arguments) -> Flow<Self> {
        match arguments.next() {
            Some(value) => Self::convert(lowerer, value),
            None => lowerer.refuse("this is not the standard method of that name, so kernels cannot call it"),
        }
    }
}

impl Argument for Val {
    fn convert(_: &mut Lowerer, value: Val) -> Flow<Self> {
        Ok(value)
    }
}

impl Argument for Value {
    fn convert(lowerer: &mut Lowerer, value: Val) -> Flow<Self> {
        Ok(lowerer.data(value)?.0)
    }
}

impl Argument for Place {
    fn convert(lowerer: &mut Lowerer, value: Val) -> Flow<Self> {
        lowerer.memory(Spot::Held(value))
    }
}

impl Argument for Items {
    fn convert(lowerer: &mut Lowerer, value: Val) -> Flow<Self> {
        lowerer.items(value)
    }
}
