//! The parser: recursive descent, with recovery at statements and declarations.
//!
//! It builds no tree of its own. Each construct goes to the [`Checker`] as soon as it is complete.

mod attributes;
mod declaration;
mod expression;
mod function;
mod literal;
mod qualifiers;
mod spirv;
mod statement;
mod types;

use scoria_lower::{StmtId, StmtKind, Type};
use scoria_source::{Diagnostic, Directive, Preprocessor, Span, Symbol, TokenKind};

use crate::check::{Checker, Name, Word};
use crate::language::{Extension, Keyword};

/// How deeply expressions, statements and types may nest, all told.
const MOST_NESTING: u32 = 256;

/// Parses one file. Adds to `prologue` the statements that initialize its globals, and gives where it ends.
pub(crate) fn translation_unit<'c>(
    preprocessor: Preprocessor<'_>,
    checker: Checker<'c>,
    prologue: &mut Vec<StmtId>,
) -> (Checker<'c>, Span) {
    let start = Token { kind: TokenKind::End, word: Word::Name, symbol: Symbol::from_index(0), span: Span::NONE };
    let mut parser = Parser {
        preprocessor,
        c: checker,
        token: start,
        ahead: None,
        last: Span::NONE,
        consumed: 0,
        nesting: 0,
        stmts: Vec::with_capacity(64),
        constructor: None,
    };
    parser.advance();
    while !parser.at(TokenKind::End) {
        if !parser.eat(TokenKind::Semicolon) && parser.declaration().is_err() {
            parser.recover();
            parser.eat(TokenKind::RightBrace);
        }
    }
    prologue.append(&mut parser.stmts);
    (parser.c, parser.last)
}

/// A syntax error, which has been reported.
struct Stop;

type Parsed<T> = Result<T, Stop>;

#[derive(Clone, Copy)]
struct Token {
    kind: TokenKind,
    /// What an identifier means. Other tokens have [`Word::Other`].
    word: Word,
    symbol: Symbol,
    span: Span,
}

struct Parser<'p, 'c> {
    preprocessor: Preprocessor<'p>,
    c: Checker<'c>,
    token: Token,
    ahead: Option<Token>,
    /// The span of the token before `token`.
    last: Span,
    /// How many tokens came before `token`.
    consumed: usize,
    nesting: u32,
    /// The statements of every open block. Those at the bottom initialize globals.
    stmts: Vec<StmtId>,
    /// A type that seemed to start a declaration, and turned out to start an expression.
    constructor: Option<(Type, Span)>,
}

impl Parser<'_, '_> {
    #[inline(always)]
    fn classified(&mut self, mut token: scoria_source::Token) -> Token {
        if token.kind == TokenKind::Directive {
            token = self.obey_directives(token);
        }
        let word =
            if token.kind == TokenKind::Identifier { self.c.word(token.symbol, token.span) } else { Word::Other };
        Token { kind: token.kind, word, symbol: token.symbol, span: token.span }
    }

    /// Gives the first token that is not a directive.
    #[cold]
    fn obey_directives(&mut self, mut token: scoria_source::Token) -> scoria_source::Token {
        while token.kind == TokenKind::Directive {
            match self.preprocessor.directive(token) {
                Directive::Extension { name, behavior } => self.c.extension(*name, *behavior, token.span),
                Directive::Pragma(tokens) => self.c.pragma(tokens),
                Directive::Version(_) | Directive::Include => {}
            }
            // A header that spells an extension in SPIR-V defines that extension's macro itself.
            if self.c.language.has(Extension::EXT_spirv_intrinsics) {
                self.preprocessor.release_reserved_names();
            }
            token = self.preprocessor.next(self.c.session);
        }
        token
    }

    /// Gives the present token, and moves on.
    #[inline(always)]
    fn advance(&mut self) -> Token {
        let token = self.token;
        self.step();
        token
    }

    #[inline(never)]
    fn step(&mut self) {
        self.last = self.token.span;
        self.consumed += 1;
        if let Some(ahead) = self.ahead {
            (self.token, self.ahead) = (ahead, None);
        } else {
            let next = self.preprocessor.next_inlined(self.c.session);
            self.token = self.classified(next);
        }
    }

    /// The token after the present one.
    fn peek(&mut self) -> Token {
        self.ahead.unwrap_or_else(|| {
            let next = self.preprocessor.next(self.c.session);
            let next = self.classified(next);
            *self.ahead.insert(next)
        })
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn at_keyword(&self, keyword: Keyword) -> bool {
        self.token.word == Word::Keyword(keyword)
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let is_there = self.at_keyword(keyword);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected_token(kind)) }
    }

    #[cold]
    fn expected_token(&mut self, kind: TokenKind) -> Stop {
        self.expected(&format!("`{}`", kind.spelling()))
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.token.word == Word::Name { self.any_word() } else { Err(self.expected("a name")) }
    }

    /// A name, or a keyword where it can have no other meaning.
    fn any_word(&mut self) -> Parsed<Name> {
        if !self.at(TokenKind::Identifier) {
            return Err(self.expected("a name"));
        }
        let Token { symbol, span, .. } = self.advance();
        Ok(Name { symbol, span })
    }

    /// From `start` to the end of the last token that was read.
    fn since(&self, start: Span) -> Span {
        start.to(self.last)
    }

    #[cold]
    fn expected(&mut self, wanted: &str) -> Stop {
        let Token { kind, word, symbol, span } = self.token;
        let text = if kind.has_symbol() { self.c.text(symbol) } else { kind.spelling() };
        let (span, found) = match word {
            _ if kind == TokenKind::End => (self.last, text.to_owned()),
            Word::Keyword(_) | Word::Type(_) => (span, format!("the keyword `{text}`")),
            _ => (span, format!("`{text}`")),
        };
        let mut error = Diagnostic::error(span, format!("expected {wanted}, found {found}"));
        if wanted == "`;`" && kind != TokenKind::End {
            error = error.label(self.last, "the statement may end here");
        }
        self.c.report(error);
        Stop
    }

    /// Skips to the end of a statement or declaration, or to the `}` that ends its block.
    #[cold]
    fn recover(&mut self) {
        let mut depth = 0;
        self.constructor = None;
        loop {
            match self.token.kind {
                TokenKind::End => return,
                TokenKind::RightBrace if depth == 0 => return,
                TokenKind::LeftBrace => depth += 1,
                TokenKind::RightBrace => depth -= 1,
                _ => {}
            }
            if matches!(self.advance().kind, TokenKind::Semicolon | TokenKind::RightBrace) && depth == 0 {
                return;
            }
        }
    }

    /// Runs `parse` one level deeper, unless that would put the stack at risk.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MOST_NESTING {
            return Err(self.too_deep(self.token.span));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    #[cold]
    fn too_deep(&mut self, span: Span) -> Stop {
        let error = Diagnostic::error(span, format!("this is nested deeper than the limit of {MOST_NESTING}"));
        self.c.session.diagnostics.stop(error);
        Stop
    }

    /// Parses items with commas between them, up to and including `close`.
    fn comma_list(&mut self, close: TokenKind, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(TokenKind::Comma) {
                return self.expect(close);
            }
        }
    }

    fn push_stmt(&mut self, kind: StmtKind, span: Span) {
        self.stmts.push(self.c.program.add_stmt(kind, span));
    }

    /// Gathers the statements that were pushed after the first `mark`.
    fn take_block(&mut self, mark: usize, span: Span) -> StmtId {
        let block = match self.stmts[mark..] {
            [only] => only,
            ref all => {
                let list = self.c.program.stmt_list(all);
                self.c.program.add_stmt(StmtKind::Block(list), span)
            }
        };
        self.stmts.truncate(mark);
        block
    }
}
