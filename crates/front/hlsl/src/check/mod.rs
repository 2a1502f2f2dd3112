//! HLSL's rules. Each takes what the parser has read, reports what is wrong with it, and adds it to the typed tree.

mod access;
mod aggregate;
mod assign;
mod bindings;
mod blocks;
mod calls;
mod convert;
mod functions;
mod operators;
mod resources;
mod term;
mod variables;

pub(crate) use self::assign::Part;
pub(crate) use self::calls::{Callable, Overloads, ReadOnlyObject};
pub(crate) use self::functions::{Function, Head, Parameter};
pub(crate) use self::operators::{Operator, Unary};
pub(crate) use self::resources::Resources;
pub(crate) use self::term::{Place, Term, Terms, ids};
pub(crate) use self::variables::{Declared, Initializer};
