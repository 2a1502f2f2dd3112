//! The GLSL front end: Vulkan GLSL in, IR out.
//!
//! This crate is internal to Scoria: its interface may change in any release.
//!
//! GLSL declares everything before its use, so one pass is enough. The parser (`parse`) pulls tokens
//! from the preprocessor and hands each construct to the checker (`check`), which reports what is
//! wrong with it and adds it to a typed tree. `scoria-lower` owns that tree and lowers it. `language`
//! says what each version, stage and extension has, and `builtins` holds what is predeclared, in
//! static tables that cost nothing until a shader names an entry.

#![forbid(unsafe_code)]

mod builtins;
mod check;
mod language;
mod parse;

use scoria_ir::Module;
use scoria_source::{Input, Preprocessor, Session};

pub use language::{Glsl, KEYWORDS, Stage};

/// How to compile a shader.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub stage: Stage,
    /// The SPIR-V version, as the word in a module's header.
    pub spirv: u32,
    /// The entry point's name in the module.
    pub entry_name: &'a str,
    /// The entry point's name in the source.
    pub source_entry: &'a str,
    /// Whether to record lines and the source text.
    pub line_info: bool,
    /// Whether a resource may lack a binding, which a later step then gives it.
    pub auto_bindings: bool,
    /// Whether an input or output may lack a location, likewise.
    pub auto_locations: bool,
    /// Whether the optimizer follows. Locals that are never reassigned then get no variable.
    pub optimizing: bool,
}

impl Options<'_> {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            spirv: 0x0001_0000,
            entry_name: "main",
            source_entry: "main",
            line_info: false,
            auto_bindings: false,
            auto_locations: false,
            optimizing: false,
        }
    }
}

/// Compiles a shader, or reports why it cannot be in `session`, which must have been made with
/// [`KEYWORDS`]. The module lacks the capabilities and extensions that its instructions imply.
pub fn compile(input: Input<'_>, options: &Options<'_>, session: &mut Session) -> Option<Module> {
    let dialect = Glsl::new(options.stage);
    let input = Input { includer: &mut *input.includer, ..input };
    let preprocessor = Preprocessor::new(input, &dialect, session);
    let checker = check::Checker::new(preprocessor.version(), preprocessor.version_span(), options, session);
    parse::translation_unit(preprocessor, checker)
}
