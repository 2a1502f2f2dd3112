//! What the printers of C-like languages share: names, expressions, temporaries and control flow.
//!
//! This crate is internal to Scoria and promises no stable interface: depend on `scoria`.
//!
//! A back end implements [`Language`], which spells types and single instructions. [`Schedule`] decides which values
//! are nested into their users, and [`print_body`] prints a legalized function around them.

#![forbid(unsafe_code)]

mod body;
mod expr;
mod image;
mod locals;
mod namer;
mod names;
mod operators;
mod prepare;
mod schedule;
pub mod shading;
mod slots;
mod swizzle;
mod usage;

use std::fmt;

use scoria_ir::{Location, Module, Node, Terminator, Type, Value};

pub use body::print_body;
pub use expr::{Expr, integer_literal};
pub use image::{ImageAccess, ImageAction, coordinate_count, image_type};
pub use namer::{Namer, is_listed, with_small_initial};
pub use names::Names;
pub use operators::{HoldsOld, assignment, binary_operator, compound_operator, store, unary_operator};
pub use prepare::prepare;
pub use schedule::{Role, Schedule, is_path};
pub use slots::{Claim, assign_slots};
pub use swizzle::{LANES, runs};
pub use usage::{Usage, VariableUse, sampler_of};

/// Something that the target cannot express, or that its back end cannot yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    /// The file and the line, where the module has them.
    pub place: Option<(String, u32)>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None }
    }

    /// Gives it a place, unless it has one.
    #[must_use]
    pub fn at(self, module: &Module, location: Option<Location>) -> Self {
        let place =
            location.and_then(|location| Some((module[module[location].file?].to_owned(), module[location].line)));
        Self { place: self.place.or(place), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// What an instruction that stands on its own becomes.
pub enum Statement {
    /// An expression, whose value is the instruction's.
    Value(Expr),
    /// Expression statements, without their semicolons. The instruction has no value.
    Effects(Vec<String>),
    /// The same, but they go after the declaration of the instruction's value, which starts as the expression.
    Updated(Expr, Vec<String>),
    /// The same, but the value starts unset.
    Filled(Vec<String>),
}

/// A target language, as [`print_body`] needs it.
pub trait Language<'m> {
    fn module(&self) -> &'m Module;

    fn schedule(&self) -> &Schedule;

    fn names(&mut self) -> &mut Names<'m>;

    /// The name of a value that has a variable, which is [`Schedule::variable`]'s.
    fn name(&mut self, value: Value) -> String {
        let variable = self.schedule().variable(value);
        self.names().value(variable).as_str().to_owned()
    }

    /// A name that no value has.
    fn fresh_name(&mut self, hint: &str) -> String {
        self.names().namer.name(hint)
    }

    fn type_name(&mut self, ty: Type) -> Result<String>;

    /// A declaration of `name`, without an initializer.
    fn declarator(&mut self, ty: Type, name: &str) -> Result<String> {
        Ok([&self.type_name(ty)?, " ", name].concat())
    }

    /// The declaration of a local, or of the variable that holds a value, without an initializer.
    fn declaration(&mut self, variable: Value) -> Result<String> {
        let name = self.name(variable);
        self.declarator(held_type(self.module(), variable), &name)
    }

    /// The operator of `a op= b`, if an instruction may be written so.
    fn compound_operator(&self, _inst: Value) -> Option<&'static str> {
        None
    }

    /// Whether `&&`, `||` and `?:` skip the operand that they do not need.
    fn short_circuits(&self) -> bool {
        true
    }

    /// The attribute that asks for a node's control, such as unrolling.
    fn hint(&mut self, _node: Node) -> Option<&'static str> {
        None
    }

    /// The value where it is used: its name, or its definition if it is nested.
    fn operand(&mut self, value: Value) -> Result<Expr>;

    fn statement(&mut self, inst: Value) -> Result<Statement>;

    /// A `case` label for a selector of the type `ty`.
    fn label(&mut self, ty: Type, bits: u64) -> Result<String>;

    /// The statements, with their semicolons, for a `Halt` or `Unreachable` in a function that returns `ty`.
    fn halt(&mut self, terminator: &Terminator, ty: Type) -> Result<Vec<String>>;
}

/// The type of what a variable holds, or of any other value itself.
pub fn held_type(module: &Module, value: Value) -> Type {
    let ty = module.type_of(value);
    module.pointee(ty).filter(|_| module[value].op == scoria_spirv::Op::Variable).unwrap_or(ty)
}
