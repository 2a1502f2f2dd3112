//! A file's tokens, found once for a batch of compiles.
//!
//! What [`Cursor::next`] gives depends only on the offset that it starts from, so this is a table of its answers. A
//! cursor at an offset that the table lacks reads the text as usual. So does one inside a directive.

use std::sync::Arc;

use super::cursor::Cursor;
use crate::{Interner, Keywords, Session, SourceFile, Symbol, Token, TokenKind};

#[derive(Debug)]
pub(crate) struct Lexed {
    /// Each token after the offset from which it is the next. Spans are offsets in the file, and symbols are of `names`.
    tokens: Vec<(u32, Token)>,
    names: Interner,
}

impl Lexed {
    pub(crate) fn new(file: &Arc<SourceFile>) -> Self {
        static NO_KEYWORDS: Keywords = Keywords::new("");
        let (mut session, mut cursor) = (Session::new(&NO_KEYWORDS), Cursor::new(file.clone(), 0));
        let mut tokens = Vec::new();
        loop {
            let (from, token) = (cursor.offset() as u32, cursor.next(&mut session));
            // An error is left for each compile to find.
            if token.kind == TokenKind::End || session.diagnostics.has_errors() {
                return Self { tokens, names: session.names };
            }
            tokens.push((from, token));
            if token.kind == TokenKind::Directive {
                cursor.skip_line(&mut session);
            }
        }
    }
}

/// One compile's way through a [`Lexed`].
#[derive(Debug)]
pub(super) struct Replay {
    /// The token that comes next, unless text is skipped.
    expected: usize,
    /// The compile's symbol for each of the file's that it has met.
    symbols: Vec<Option<Symbol>>,
}

impl Replay {
    pub(super) fn new(lexed: &Lexed) -> Self {
        Self { expected: 0, symbols: vec![None; lexed.names.count()] }
    }

    /// The token after `offset`, with its span as offsets in the file.
    #[inline(always)]
    pub(super) fn next(&mut self, lexed: &Lexed, offset: u32, names: &mut Interner) -> Option<Token> {
        let mut token = match lexed.tokens.get(self.expected) {
            Some(&(from, token)) if from == offset => token,
            _ => self.seek(lexed, offset)?,
        };
        self.expected += 1;
        if token.kind.has_symbol() {
            let symbol = &mut self.symbols[token.symbol.index()];
            token.symbol = *symbol.get_or_insert_with(|| names.intern(lexed.names.text(token.symbol)));
        }
        Some(token)
    }

    #[inline(never)]
    fn seek(&mut self, lexed: &Lexed, offset: u32) -> Option<Token> {
        self.expected = lexed.tokens.binary_search_by_key(&offset, |&(from, _)| from).ok()?;
        Some(lexed.tokens[self.expected].1)
    }
}
