//! What source languages share: a typed tree, and its lowering to the IR.
//!
//! This crate is internal to Scoria: its interface may change in any release.
//!
//! A front end parses and checks its own language, and records the meaning in a [`Program`]. Every
//! conversion in that tree is explicit and every overload is resolved. [`Program::add`] folds
//! constants as nodes are made, so the front end can ask for an array's length at once. [`emit`]
//! then turns what the entry point reaches into an IR module; it decides places, copies between
//! layouts, calling conventions and memory-model operands.
//!
//! Operands are evaluated from left to right, and the target of an assignment before its value.

#![forbid(unsafe_code)]

#[macro_use]
mod ids;

mod build;
mod calls;
mod emit;
mod expr;
mod fold;
mod layout;
mod operators;
mod overload;
mod precise;
mod program;
mod scalar;
mod types;

pub use calls::{Call, CallFault};
pub use emit::{Debugger, EmitOptions, emit};
pub use expr::{Constness, Expr, ExprId, ExprKind, Precision, Swizzle, Traits};
pub use ids::List;
pub use layout::{Footprint, Layout, Layouts, Packing};
pub use operators::{BinaryOp, ByClass, UnaryOp};
pub use overload::{Choice, choose};
pub use program::*;
pub use scalar::{Scalars, one};
pub use scoria_ir::OPAQUE;
pub use scoria_ir::eval::Scalar;
pub use types::*;
