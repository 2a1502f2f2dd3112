//! The HLSL front end: Shader Model 4 to HLSL 2021 in, IR out.
//!
//! This crate is internal to Scoria: its interface may change in any release.
//!
//! The file is preprocessed into one vector of tokens. The parser (`parse`) builds no tree of its own: it hands each
//! construct to the rules in `check`, which add it to the typed tree that `scoria-lower` owns and lowers. What cannot
//! be checked where it stands, the body of a method or a template, is kept as a position among the tokens and read
//! when it is needed. `types` knows what HLSL tells apart and SPIR-V does not, `intrinsics` holds the predeclared
//! functions and methods, and `entry` wraps the entry point in code that moves its inputs and outputs.
//!
//! Resources come out as ordinary values, which may sit in variables. The caller resolves them.

#![forbid(unsafe_code)]

mod annotations;
mod check;
mod dialect;
mod entry;
mod front;
mod intrinsics;
mod options;
mod parse;
mod report;
mod scopes;
mod types;

use scoria_ir::Module;
use scoria_source::{Input, Preprocessor, Session};

pub use dialect::{Hlsl, KEYWORDS};
pub use options::{BufferLayout, Conventions, Options, RegisterShift, RegisterSlot, Slot};

/// Compiles a shader, or reports why it cannot be in `session`, which must have been made with [`KEYWORDS`].
/// The module lacks the capabilities and extensions that its instructions imply.
pub fn compile(input: Input<'_>, options: &Options<'_>, session: &mut Session) -> Option<Module> {
    let dialect = Hlsl::new(options);
    let input = Input { includer: &mut *input.includer, ..input };
    let preprocessor = Preprocessor::new(input, &dialect, session);
    let mut front = front::Front::new(options, session);
    front.tokens.append(preprocessor, front.session);
    front.translation_unit();
    front.finish()
}
