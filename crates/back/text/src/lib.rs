//! What the printers of C-like languages share: names, expressions, temporaries and control flow.
//!
//! This crate is internal to Scoria and promises no stable interface: depend on `scoria`.
//!
//! A back end implements [`Language`], which spells types and single instructions. [`Schedule`] decides which values
//! are nested into their users, and [`print_body`] prints a legalized function around them.

#![forbid(unsafe_code)]

mod body;
mod expr;
mod namer;
mod schedule;

use std::fmt;

use scoria_ir::{Location, Module, Terminator, Type, Value};

pub use body::print_body;
pub use expr::Expr;
pub use namer::Namer;
pub use schedule::{Role, Schedule};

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
}

/// A target language, as [`print_body`] needs it.
pub trait Language<'m> {
    fn module(&self) -> &'m Module;

    fn schedule(&self) -> &Schedule;

    /// The name of a value that has a variable.
    fn name(&mut self, value: Value) -> String;

    /// A name that no value has.
    fn fresh_name(&mut self, hint: &str) -> String;

    fn type_name(&mut self, ty: Type) -> Result<String>;

    /// The value where it is used: its name, or its definition if it is nested.
    fn operand(&mut self, value: Value) -> Result<Expr>;

    fn statement(&mut self, inst: Value) -> Result<Statement>;

    /// A `case` label for a selector of the type `ty`.
    fn label(&mut self, ty: Type, bits: u64) -> Result<String>;

    /// The statements, with their semicolons, for a `Halt` or `Unreachable` in a function that returns `ty`.
    fn halt(&mut self, terminator: &Terminator, ty: Type) -> Result<Vec<String>>;
}
