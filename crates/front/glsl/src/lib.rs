//! The GLSL front end: GLSL in, IR out.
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
mod limits;
mod parse;

use std::sync::Arc;

use scoria_ir::Module;
use scoria_lower::Debugger;
use scoria_source::{Input, Preprocessor, Session, SourceFile};

pub use language::{Client, Glsl, KEYWORDS, Stage};
pub use limits::{default_limits, is_limit};

/// A block that [`Client::Relaxed`] makes.
#[derive(Clone, Copy, Debug)]
pub struct Gathering<'a> {
    pub name: &'a str,
    pub set: Option<u32>,
    /// Not for counters, which have their own.
    pub binding: Option<u32>,
}

/// How to compile a shader.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub stage: Stage,
    pub client: Client,
    pub default_block: Gathering<'a>,
    pub counter_blocks: Gathering<'a>,
    /// Those that are not at their defaults. Of several with one name, the last counts.
    pub limits: &'a [(String, i32)],
    /// The SPIR-V version, as the word in a module's header.
    pub spirv: u32,
    /// The entry point's name in the module.
    pub entry_name: &'a str,
    /// The entry point's name in the source.
    pub source_entry: &'a str,
    /// Whether to record lines and the source text.
    pub line_info: bool,
    pub debugger: Option<Debugger>,
    /// Whether a resource may lack a binding, which a later step then gives it.
    pub auto_bindings: bool,
    /// Whether an input or output may lack a location, likewise.
    pub auto_locations: bool,
    /// Whether the members of blocks lie where glslang puts those of HLSL's buffers.
    pub hlsl_offsets: bool,
    /// Whether the optimizer follows. Locals that are never reassigned then get no variable.
    pub optimizing: bool,
}

impl Options<'_> {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            client: Client::Vulkan,
            default_block: Gathering { name: "gl_DefaultUniformBlock", set: None, binding: None },
            counter_blocks: Gathering { name: "gl_AtomicCounterBlock", set: None, binding: None },
            limits: &[],
            spirv: 0x0001_0000,
            entry_name: "main",
            source_entry: "main",
            line_info: false,
            debugger: None,
            auto_bindings: false,
            auto_locations: false,
            hlsl_offsets: false,
            optimizing: false,
        }
    }
}

/// Compiles a shader, or reports why it cannot be in `session`, which must have been made with
/// [`KEYWORDS`]. The module lacks the capabilities and extensions that its instructions imply.
pub fn compile(input: Input<'_>, options: &Options<'_>, session: &mut Session) -> Option<Module> {
    link(input, &[], options, session)
}

/// Like [`compile`], for a stage that has `others` files too. Each is read with the macros and the preamble of `input`.
pub fn link(
    input: Input<'_>,
    others: &[Arc<SourceFile>],
    options: &Options<'_>,
    session: &mut Session,
) -> Option<Module> {
    let (dialect, mut prologue) = (Glsl::new(options.stage, options.client), Vec::new());
    let first = Input { includer: &mut *input.includer, file: input.file.clone(), ..input };
    let preprocessor = Preprocessor::new(first, &dialect, session);
    let checker = check::Checker::new(preprocessor.version(), preprocessor.version_span(), options, session);
    let (mut checker, mut end) = parse::translation_unit(preprocessor, checker, &mut prologue);
    for file in others {
        let next = Input { includer: &mut *input.includer, file: file.clone(), ..input };
        let preprocessor = Preprocessor::new(next, &dialect, checker.session);
        checker.begin_next_file(preprocessor.version(), preprocessor.version_span());
        (checker, end) = parse::translation_unit(preprocessor, checker, &mut prologue);
    }
    checker.finish(prologue, end)
}
