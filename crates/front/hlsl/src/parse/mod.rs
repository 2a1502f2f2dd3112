//! The parser: recursive descent, with recovery at statements and declarations.

mod attributes;
mod declaration;
mod deduction;
mod expression;
mod function;
mod literal;
mod record;
mod specifier;
mod statement;
mod template;

use scoria_source::{Diagnostic, Directive, Preprocessor, Session, Span, Token, TokenKind};

pub(crate) use self::declaration::Site;
pub(crate) use self::function::DeferredBody;
pub(crate) use self::template::Template;
use crate::dialect::Word;
use crate::front::{Checked, Context, Front, Name, Reported};
use crate::scopes::ScopeId;

/// How deeply expressions, statements, types and templates may nest, all told.
const MOST_NESTING: u32 = 200;

/// How many tokens may be read again, for templates and default arguments.
const MOST_REREAD_TOKENS: usize = 1 << 23;

/// The preprocessed source. Each piece of it ends in [`TokenKind::End`].
///
/// `>>` is kept as two `>`, since it may close two lists of arguments.
#[derive(Default)]
pub(crate) struct Tokens {
    all: Vec<Token>,
    /// Each `#pragma pack_matrix`: the index of the token after it, and whether it says `row_major`.
    packings: Vec<(usize, bool)>,
    read: usize,
}

impl Tokens {
    /// Adds all that a preprocessor gives, and says where it starts.
    pub(crate) fn append(&mut self, mut preprocessor: Preprocessor<'_>, session: &mut Session) -> usize {
        let start = self.all.len();
        self.all.reserve(1024);
        loop {
            let mut token = preprocessor.next(session);
            match token.kind {
                TokenKind::Directive => self.obey(preprocessor.directive(token), token.span, session),
                TokenKind::ShiftRight => {
                    token.kind = TokenKind::Greater;
                    self.all.extend([token, token]);
                }
                TokenKind::End => {
                    token.span = self.all.last().map_or(token.span, |last| last.span);
                    self.all.push(token);
                    break;
                }
                _ => self.all.push(token),
            }
        }
        if session.diagnostics.is_stopped() {
            self.abandon();
        }
        start
    }

    fn obey(&mut self, directive: &Directive, span: Span, session: &mut Session) {
        let Directive::Pragma(tokens) = directive else { return };
        let words: Vec<String> = tokens.iter().map(|token| token.text(&session.names).to_ascii_lowercase()).collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["pack_matrix", "(", order @ ("row_major" | "column_major"), ")", ..] => {
                self.packings.push((self.all.len(), order == "row_major"));
            }
            ["pack_matrix", ..] => session.diagnostics.warning(span, "this takes `(row_major)` or `(column_major)`"),
            _ => {}
        }
    }

    /// What the last `#pragma pack_matrix` before the token at `position` says.
    pub(crate) fn row_major_at(&self, position: usize) -> Option<bool> {
        self.packings[..self.packings.partition_point(|(start, _)| *start < position)].last().map(|row| row.1)
    }

    pub(crate) fn end_of_file(&self) -> Span {
        self.all.iter().find(|token| token.kind == TokenKind::End).map_or(Span::NONE, |end| end.span)
    }

    /// Makes the input end wherever it is read.
    pub(crate) fn abandon(&mut self) {
        if self.all.first().is_some_and(|first| first.kind != TokenKind::End) {
            self.all.iter_mut().for_each(|token| token.kind = TokenKind::End);
        }
    }
}

impl Front<'_> {
    pub(crate) fn translation_unit(&mut self) {
        while !self.at(TokenKind::End) {
            self.declaration_or_recover(Site::Namespace);
            if self.at(TokenKind::RightBrace) {
                self.expected("a declaration");
                self.advance();
            }
        }
    }

    /// Reads the piece of the library that starts at the token `start`.
    pub(crate) fn library_declarations(&mut self, start: usize) -> Checked<()> {
        self.elsewhere(Context::at(start, ScopeId::LIBRARY), |this| {
            while !this.at(TokenKind::End) {
                this.declaration(Site::Namespace, Default::default())?;
            }
            Ok(())
        })
    }

    #[inline]
    fn token(&self) -> Token {
        self.tokens.all[self.context.position]
    }

    /// The token `count` after the present one.
    #[inline]
    fn ahead(&self, count: usize) -> Token {
        let all = &self.tokens.all;
        all[(self.context.position + count).min(all.len() - 1)]
    }

    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token();
        self.context.position += usize::from(token.kind != TokenKind::End);
        self.tokens.read += 1;
        token
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token().kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    fn word(&self) -> Option<Word> {
        word_of(self.token())
    }

    fn eat_word(&mut self, word: Word) -> bool {
        self.word() == Some(word) && self.eat(TokenKind::Identifier)
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Checked<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(&format!("`{}`", kind.spelling()))) }
    }

    #[inline]
    fn at_name(&self) -> bool {
        is_name(self.token())
    }

    #[inline]
    fn name(&mut self) -> Checked<Name> {
        if self.at_name() { self.any_word() } else { Err(self.expected("a name")) }
    }

    /// A name, or a keyword where it can have no other meaning.
    #[inline]
    fn any_word(&mut self) -> Checked<Name> {
        if self.at(TokenKind::Identifier) { Ok(name_of(self.advance())) } else { Err(self.expected("a name")) }
    }

    fn last_span(&self) -> Span {
        self.tokens.all[self.context.position.saturating_sub(1)].span
    }

    /// From `start` to the end of the last token that was read.
    #[inline]
    fn since(&self, start: Span) -> Span {
        start.to(self.last_span())
    }

    #[cold]
    fn expected(&mut self, wanted: &str) -> Reported {
        let token = self.token();
        let text = token.text(&self.session.names);
        let found = match token.kind {
            TokenKind::End => text.to_owned(),
            _ if self.word().is_some_and(Word::is_reserved) => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        let mut error = Diagnostic::error(token.span, format!("expected {wanted}, found {found}"));
        if wanted == "`;`" && token.kind != TokenKind::End {
            error = error.label(self.last_span(), "the statement may end here");
        }
        self.report(error)
    }

    /// Skips to the end of a statement or declaration, or to the `}` that ends its block.
    fn skip_statement(&mut self) {
        loop {
            match self.token().kind {
                TokenKind::End | TokenKind::RightBrace => return,
                TokenKind::LeftBrace => return self.skip_group(),
                _ if self.advance().kind == TokenKind::Semicolon => return,
                _ => {}
            }
        }
    }

    /// Skips one token, or from a bracket of any kind to its partner.
    fn skip_group(&mut self) {
        let open = self.advance().kind;
        let close = match open {
            TokenKind::LeftBrace => TokenKind::RightBrace,
            TokenKind::LeftParen => TokenKind::RightParen,
            TokenKind::LeftBracket => TokenKind::RightBracket,
            _ => return,
        };
        let mut depth = 1_usize;
        while depth > 0 && !self.at(TokenKind::End) {
            let kind = self.advance().kind;
            depth = depth + usize::from(kind == open) - usize::from(kind == close);
        }
    }

    /// Runs `parse` one level deeper, unless that would put the stack at risk or the work has no end.
    #[inline]
    pub(crate) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting == MOST_NESTING || self.tokens.read > 4 * self.tokens.all.len() + MOST_REREAD_TOKENS {
            return Err(self.limit_passed());
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    #[cold]
    fn limit_passed(&mut self) -> Reported {
        let message = match self.nesting {
            MOST_NESTING => format!("this is nested deeper than the limit of {MOST_NESTING}"),
            _ => format!("templates and default arguments here pass the limit of {MOST_REREAD_TOKENS} tokens"),
        };
        self.stop(self.token().span, message)
    }

    /// Runs `parse` somewhere else among the tokens, and comes back.
    pub(crate) fn elsewhere<T>(&mut self, context: Context, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = (std::mem::replace(&mut self.context, context), self.here);
        let parsed = self.nested(parse);
        (self.context, self.here) = outer;
        parsed
    }

    /// Runs `parse` with `scope` as the present scope.
    fn within<T>(&mut self, scope: ScopeId, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::replace(&mut self.context.scope, scope);
        let parsed = self.nested(parse);
        self.context.scope = outer;
        parsed
    }

    /// Parses items with commas between them, up to and including `close`.
    #[inline]
    fn comma_list(&mut self, close: TokenKind, mut item: impl FnMut(&mut Self) -> Checked<()>) -> Checked<()> {
        let outer = std::mem::replace(&mut self.context.in_angles, close == TokenKind::Greater);
        let mut items = || {
            let mut is_first = true;
            // Only a list in braces may end in a comma.
            while !((is_first || close == TokenKind::RightBrace) && self.at(close)) {
                item(self)?;
                is_first = false;
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.expect(close)
        };
        let parsed = items();
        self.context.in_angles = outer;
        parsed
    }
}

#[inline]
fn word_of(token: Token) -> Option<Word> {
    Word::of(token.symbol).filter(|_| token.kind == TokenKind::Identifier)
}

#[inline]
fn is_name(token: Token) -> bool {
    token.kind == TokenKind::Identifier && !Word::of(token.symbol).is_some_and(Word::is_reserved)
}

fn name_of(token: Token) -> Name {
    Name { symbol: token.symbol, span: token.span }
}
