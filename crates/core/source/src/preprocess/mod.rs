//! The preprocessor: C's, with GLSL's `#version` and `#extension`.
//!
//! The parser pulls tokens one at a time. Text is only turned into tokens when they are wanted: inactive text is
//! searched for `#` alone, and a macro's body is first read when the macro is first used.

mod condition;
mod cursor;
mod dialect;
mod directive;
mod expand;
mod expression;
mod fingerprint;
mod lexed;
mod macros;
mod print;
mod scan;

use std::fmt::Write;
use std::sync::Arc;

pub use dialect::{Behavior, Dialect, Directive, Profile, Rules, Version};
pub use fingerprint::fingerprint;
pub(crate) use lexed::Lexed;
pub use print::preprocess_to_text;

use self::condition::Conditional;
use self::cursor::Cursor;
use self::expand::Pending;
use self::macros::Macros;
use crate::{Diagnostic, Includer, Session, SourceFile, SourceMap, Span, Symbol, Token, TokenKind};

/// What diagnostics call the macro options and the preamble.
const PRELUDE_NAME: &str = "<command line>";
const MAX_INCLUDE_DEPTH: usize = 200;
const MAX_INCLUDES: usize = 100_000;

/// A macro defined or removed from outside the source, as by `-D` and `-U`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// The name may have parameters, as in `MAX(a, b)`.
    Define {
        name: String,
        value: String,
    },
    Undefine {
        name: String,
    },
}

impl MacroOption {
    fn name(&self) -> &str {
        let (Self::Define { name, .. } | Self::Undefine { name }) = self;
        name
    }
}

/// What to preprocess.
pub struct Input<'a> {
    pub file: Arc<SourceFile>,
    /// Of several with one name, the last counts.
    pub macros: &'a [MacroOption],
    /// Text that is read after `#version` and `macros`, and before the rest of the file.
    pub preamble: &'a str,
    /// Overrides `#version`.
    pub version: Option<Version>,
    pub includer: &'a mut dyn Includer,
}

impl<'a> Input<'a> {
    pub fn new(file: Arc<SourceFile>, includer: &'a mut dyn Includer) -> Self {
        Self { file, macros: &[], preamble: "", version: None, includer }
    }

    /// The macro options and the preamble, as a file.
    fn prelude(&self) -> Option<Arc<SourceFile>> {
        let mut text = String::new();
        for (index, option) in self.macros.iter().enumerate() {
            if self.macros[index + 1..].iter().any(|later| later.name() == option.name()) {
                continue;
            }
            let line = match option {
                MacroOption::Define { name, value } => format!("#define {name} {value}"),
                MacroOption::Undefine { name } => format!("#undef {name}"),
            };
            // Neither a newline nor a final backslash may change where the directive ends.
            _ = writeln!(text, "{} ", line.replace(['\n', '\r'], " "));
        }
        text.push_str(self.preamble);
        (!text.is_empty()).then(|| SourceFile::new(PRELUDE_NAME, text.as_bytes()))
    }
}

/// A stream of preprocessed tokens.
pub struct Preprocessor<'a> {
    includer: &'a mut dyn Includer,
    rules: Rules,
    version_span: Span,
    cursor: Cursor,
    /// The files that are waiting for an include to end, each with the `outer_conditionals` that it had.
    suspended: Vec<(Cursor, usize)>,
    includes: usize,
    included_once: Vec<Arc<SourceFile>>,
    conditionals: Vec<Conditional>,
    /// How many of `conditionals` were opened by other files than the present one.
    outer_conditionals: usize,
    /// While set, tokens end at the end of the line.
    in_directive: bool,
    directives: Vec<Directive>,
    macros: Macros<'a>,
    /// What comes before the cursor's next token, last first.
    pending: Vec<Pending>,
    /// A stack of the arguments and half-made expansions of the macros being expanded.
    scratch: Vec<Token>,
    /// A stack of those macros' arguments, as ranges of `scratch`.
    arguments: Vec<expand::Argument>,
    argument_depth: usize,
    expansion_work: usize,
}

impl<'a> Preprocessor<'a> {
    /// Starts on `input`, and reads its `#version`.
    pub fn new<'input: 'a>(input: Input<'input>, dialect: &'a dyn Dialect, session: &mut Session) -> Self {
        let prelude = input.prelude();
        let mut cursor =
            open(input.file, Span::NONE, session).unwrap_or_else(|| Cursor::new(SourceFile::new("", b""), 0));
        let (declared, version_span) = directive::leading_version(&mut cursor, session);
        let version = input.version.or(declared);
        let mut preprocessor = Self {
            includer: input.includer,
            rules: dialect.rules(version),
            version_span,
            cursor,
            suspended: Vec::new(),
            includes: 0,
            included_once: Vec::new(),
            conditionals: Vec::new(),
            outer_conditionals: 0,
            in_directive: false,
            directives: Vec::new(),
            macros: Macros::new(dialect, version, &mut session.names),
            pending: Vec::new(),
            scratch: Vec::new(),
            arguments: Vec::new(),
            argument_depth: 0,
            expansion_work: 0,
        };
        if let Some(version) = version {
            let token = preprocessor.announce(Directive::Version(version), version_span);
            preprocessor.pending.push(Pending::Token(token));
        }
        if let Some(prelude) = prelude {
            preprocessor.enter(prelude, Span::NONE, session);
        }
        preprocessor
    }

    pub fn version(&self) -> Option<Version> {
        self.macros.version
    }

    /// Lets macros have the names that [`Rules::reserved_prefix`] keeps.
    pub fn release_reserved_names(&mut self) {
        (self.rules.reserved_prefix, self.rules.redefinition_is_error) = (None, false);
    }

    /// The span of the `#version` line, or [`Span::NONE`].
    pub fn version_span(&self) -> Span {
        self.version_span
    }

    /// The next token. At the end of the input, or once the diagnostics have stopped, it is always `End`.
    #[inline(never)]
    pub fn next(&mut self, session: &mut Session) -> Token {
        self.next_inlined(session)
    }

    /// [`Self::next`], for the one place in a parser that takes nearly all tokens.
    #[inline(always)]
    pub fn next_inlined(&mut self, session: &mut Session) -> Token {
        loop {
            let mut token = self.next_unexpanded(session);
            if token.kind != TokenKind::Identifier || token.frozen {
                return token;
            }
            match self.macros.find(token.symbol, &session.names) {
                Some(id) if self.expand(id, &mut token, session) => {}
                _ => return token,
            }
        }
    }

    /// What a token of the kind [`TokenKind::Directive`] says.
    pub fn directive(&self, token: Token) -> &Directive {
        debug_assert_eq!(token.kind, TokenKind::Directive);
        &self.directives[token.symbol.index()]
    }

    /// The token that stands for `directive`.
    fn announce(&mut self, directive: Directive, span: Span) -> Token {
        self.directives.push(directive);
        Token::new(TokenKind::Directive, Symbol::from_index(self.directives.len() - 1), span)
    }

    #[inline(always)]
    fn next_unexpanded(&mut self, session: &mut Session) -> Token {
        if session.diagnostics.is_stopped() {
            return Token::end(Span::NONE);
        }
        if let Some(token) = self.next_pending() {
            return token;
        }
        if self.in_directive {
            return self.cursor.next_in_line(session);
        }
        loop {
            let token = self.cursor.next(session);
            match token.kind {
                TokenKind::Directive => {
                    if let Some(announced) = self.obey(token.span, session) {
                        return announced;
                    }
                }
                TokenKind::End if self.leave(session) => {}
                _ => return token,
            }
            if session.diagnostics.is_stopped() {
                return Token::end(Span::NONE);
            }
        }
    }

    /// Goes on in `file`, and comes back when it ends.
    fn enter(&mut self, file: Arc<SourceFile>, span: Span, session: &mut Session) {
        self.includes += 1;
        if self.suspended.len() == MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}");
            let help = format!("if `{}` includes itself, give it `#pragma once`", file.name());
            session.diagnostics.stop(Diagnostic::error(span, message).help(help));
        } else if self.includes > MAX_INCLUDES {
            let message = format!("there are more includes than the limit of {MAX_INCLUDES}");
            session.diagnostics.stop(Diagnostic::error(span, message));
        } else if let Some(cursor) = open(file, span, session) {
            self.suspended.push((std::mem::replace(&mut self.cursor, cursor), self.outer_conditionals));
            self.outer_conditionals = self.conditionals.len();
        }
    }

    /// Ends the present file, and says whether another goes on.
    #[inline(never)]
    fn leave(&mut self, session: &mut Session) -> bool {
        self.report_open_conditionals(session);
        self.suspended.pop().map(|resumed| (self.cursor, self.outer_conditionals) = resumed).is_some()
    }
}

fn open(file: Arc<SourceFile>, span: Span, session: &mut Session) -> Option<Cursor> {
    let Some(base) = session.sources.add(&file) else {
        let (name, limit) = (file.name(), SourceMap::MAX_BYTES >> 20);
        let message = format!("with `{name}`, the source is larger than the limit of {limit} MiB");
        session.diagnostics.stop(Diagnostic::error(span, message));
        return None;
    };
    Some(Cursor::new(file, base))
}

/// Reports that a directive has `found` where it needs something else.
#[cold]
fn expected(what: &str, found: Token, session: &mut Session) {
    let message = match found.kind {
        TokenKind::End => format!("expected {what} before the end of the line"),
        _ => format!("expected {what}, found `{}`", found.text(&session.names)),
    };
    session.diagnostics.error(found.span, message);
}
