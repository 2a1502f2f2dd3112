//! What Scoria's source languages share before parsing: files, spans, diagnostics, names, tokens and the
//! preprocessor.
//!
//! This crate is internal to Scoria and promises no stable interface: depend on `scoria`.

#![forbid(unsafe_code)]

mod diagnostic;
mod file;
mod intern;
mod map;
mod preprocess;
mod spelling;
mod token;

pub use diagnostic::{Diagnostic, Diagnostics, Label, Severity};
pub use file::{IncludeKind, Includer, NoIncludes, SourceFile};
pub use intern::{Interner, Keywords, Symbol};
pub use map::{FileId, Location, SourceMap, Span};
pub use preprocess::{
    Behavior, Dialect, Directive, Input, MacroOption, Preprocessor, Profile, Rules, Version, fingerprint,
    preprocess_to_text,
};
pub use spelling::closest;
pub use token::{Token, TokenKind, unquote};

/// The state of one compile that the preprocessor and a front end both add to.
#[derive(Debug)]
pub struct Session {
    pub sources: SourceMap,
    pub names: Interner,
    pub diagnostics: Diagnostics,
}

impl Session {
    pub fn new(keywords: &Keywords) -> Self {
        Self { sources: SourceMap::default(), names: Interner::new(keywords), diagnostics: Diagnostics::default() }
    }
}
