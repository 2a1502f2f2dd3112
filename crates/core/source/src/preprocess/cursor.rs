//! A position in a file, which moves a token at a time, or quickly over text that needs no tokens.

use std::sync::Arc;

use super::lexed::Replay;
use super::scan::{self, Comment};
use crate::{Diagnostic, Session, SourceFile, Span, Symbol, Token, TokenKind};

#[derive(Debug)]
pub(super) struct Cursor {
    pub(super) file: Arc<SourceFile>,
    /// The file's first offset in the source map.
    base: u32,
    at: usize,
    /// Whether no token has been read on this line.
    on_fresh_line: bool,
    /// For a file that was lexed ahead.
    replay: Option<Replay>,
}

impl Cursor {
    pub(super) fn new(file: Arc<SourceFile>, base: u32) -> Self {
        let replay = file.lexed.get().map(Replay::new);
        Self { file, base, at: 0, on_fresh_line: true, replay }
    }

    /// A cursor at the start of a span that is in the middle of a line.
    pub(super) fn within_line(span: Span, session: &Session) -> Option<Self> {
        let (file, range) = session.sources.resolve(span)?;
        let base = span.start - range.start as u32;
        Some(Self { file: file.clone(), base, at: range.start, on_fresh_line: false, replay: None })
    }

    pub(super) fn rewind(&mut self) {
        (self.at, self.on_fresh_line) = (0, true);
    }

    /// The text of a span in this file.
    pub(super) fn text(&self, span: Span) -> &str {
        &self.file.text()[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    /// Moves past a `(` that follows with no space before it, and says whether there was one.
    pub(super) fn opens_parameters(&mut self) -> bool {
        let bytes = self.file.text().as_bytes();
        let at = scan::after_splices(bytes, self.at);
        if bytes[at] == b'(' {
            self.at = at + 1;
        }
        bytes[at] == b'('
    }

    pub(super) fn offset(&self) -> usize {
        self.at
    }

    pub(super) fn rest(&self) -> &str {
        &self.file.text()[self.at..]
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.at += length;
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + end as u32 }
    }

    /// The next token of the file. The `#` that opens a directive has the kind `Directive`.
    #[inline(always)]
    pub(super) fn next(&mut self, session: &mut Session) -> Token {
        if let Some(replay) = &mut self.replay
            && let Some(lexed) = self.file.lexed.get()
            && let Some(token) = replay.next(lexed, self.at as u32, &mut session.names)
        {
            (self.at, self.on_fresh_line) = (token.span.end as usize, false);
            return Token { span: self.span(token.span.start as usize, self.at), ..token };
        }
        let spaced = self.skip_space(true, session);
        if self.at == self.file.text().len() {
            return Token::end(self.span(self.at - 1, self.at - 1));
        }
        let mut token = self.token(spaced, session);
        if std::mem::take(&mut self.on_fresh_line) && token.kind == TokenKind::Hash {
            token.kind = TokenKind::Directive;
        }
        token
    }

    /// The next token of the line. At the line's end, the cursor stays before the newline.
    pub(super) fn next_in_line(&mut self, session: &mut Session) -> Token {
        let spaced = self.skip_space(false, session);
        if self.rest().starts_with('\n') {
            Token::end(self.span(self.at, self.at))
        } else {
            self.token(spaced, session)
        }
    }

    /// Moves over whitespace and comments, and says whether there were any.
    #[inline(always)]
    pub(super) fn skip_space(&mut self, newlines_too: bool, session: &mut Session) -> bool {
        let bytes = self.file.text().as_bytes();
        let (mut at, mut spaced) = (self.at, false);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b' ' | b'\t' | b'\x0b' | b'\x0c' => at += 1,
                b'\n' if newlines_too => {
                    at += 1;
                    self.on_fresh_line = true;
                }
                b'/' => match self.comment_end(at, session) {
                    Some(end) => at = end,
                    None => break,
                },
                b'\\' if bytes[at + 1] == b'\n' => {
                    at += 2;
                    continue;
                }
                _ => break,
            }
            spaced = true;
        }
        self.at = at;
        spaced
    }

    fn comment_end(&self, slash: usize, session: &mut Session) -> Option<usize> {
        let bytes = self.file.text().as_bytes();
        match scan::comment(bytes, slash) {
            Comment::None => None,
            Comment::Until(end) => Some(end),
            Comment::Unterminated => {
                session.diagnostics.stop(Diagnostic::error(self.span(slash, slash + 2), "this comment has no `*/`"));
                Some(bytes.len() - 1)
            }
        }
    }

    #[inline(always)]
    fn token(&mut self, spaced: bool, session: &mut Session) -> Token {
        let (text, start) = (self.file.text(), self.at);
        let (mut kind, length) = scan::token(&text.as_bytes()[start..]);
        let mut symbol = Symbol::default();
        self.at += length;
        if text.as_bytes()[self.at] == b'\\' || kind == TokenKind::String {
            (kind, symbol) = self.spliced_token(start, session);
        } else if kind.has_symbol() {
            symbol = session.names.intern(&text[start..self.at]);
        }
        Token { spaced, ..Token::new(kind, symbol, self.span(start, self.at)) }
    }

    /// Reads a token that a backslash and newline may cut in two, from a copy of the text with its lines joined.
    #[cold]
    fn spliced_token(&mut self, start: usize, session: &mut Session) -> (TokenKind, Symbol) {
        /// How far past a token's end the scanner can look.
        const LOOKAHEAD: usize = 3;
        let (text, bytes) = (self.file.text(), self.file.text().as_bytes());
        let (mut joined, mut ends) = (String::new(), Vec::new());
        let (mut at, mut wanted) = (start, self.at - start + 2 * LOOKAHEAD);
        loop {
            while joined.len() < wanted {
                at = scan::after_splices(bytes, at);
                let Some(character) = text[at..].chars().next().filter(|&character| character != '\n') else { break };
                at += character.len_utf8();
                joined.push(character);
                ends.resize(joined.len(), at);
            }
            joined.push('\n');
            let (kind, length) = scan::token(joined.as_bytes());
            joined.pop();
            if joined.len() < wanted || length + LOOKAHEAD <= joined.len() {
                self.at = ends[length - 1];
                let symbol =
                    if kind.has_symbol() { session.names.intern(&joined[..length]) } else { Symbol::default() };
                return (kind, symbol);
            }
            wanted *= 2;
        }
    }

    /// Reads the name of a directive, which may be empty.
    pub(super) fn directive_name<'a>(&'a mut self, session: &'a mut Session) -> (&'a str, Span) {
        self.skip_space(false, session);
        let start = self.at;
        self.at += scan::word(self.rest().as_bytes());
        if self.at > start && self.rest().starts_with('\\') {
            let (_, symbol) = self.spliced_token(start, session);
            return (session.names.text(symbol), self.span(start, self.at));
        }
        (&self.file.text()[start..self.at], self.span(start, self.at))
    }

    /// Moves to the newline that ends this line, and returns the span passed over.
    pub(super) fn skip_line(&mut self, session: &mut Session) -> Span {
        let bytes = self.file.text().as_bytes();
        let mut at = self.at;
        while let Some(found) = memchr::memchr3(b'\n', b'/', b'"', &bytes[at..]) {
            at += found;
            at = match bytes[at] {
                b'\n' if !bytes[..at].ends_with(b"\\") => break,
                b'/' => self.comment_end(at, session).unwrap_or(at + 1),
                b'"' => at + scan::string(&bytes[at..]).unwrap_or(1),
                _ => at + 1,
            };
        }
        let span = self.span(self.at, at);
        self.at = at;
        span
    }

    /// Moves past the next `#` that opens a directive, looking only at what could hide one.
    pub(super) fn skip_to_directive(&mut self, session: &mut Session) -> Option<Span> {
        let bytes = self.file.text().as_bytes();
        let mut at = self.at;
        // The end of the last comment that had only whitespace and comments before it on its line.
        let mut blank_until = 0;
        while let Some(found) = memchr::memchr3(b'#', b'/', b'"', &bytes[at..]) {
            at += found;
            match bytes[at] {
                b'#' if starts_line(bytes, at, blank_until) => {
                    (self.at, self.on_fresh_line) = (at + 1, false);
                    return Some(self.span(at, at + 1));
                }
                b'#' => at += 1,
                b'"' => at += scan::string(&bytes[at..]).unwrap_or(1),
                _ => {
                    let end = self.comment_end(at, session);
                    if let Some(end) = end.filter(|&end| bytes[end] != b'\n' && starts_line(bytes, at, blank_until)) {
                        blank_until = end;
                    }
                    at = end.unwrap_or(at + 1);
                }
            }
        }
        self.at = bytes.len();
        None
    }
}

/// Whether only whitespace lies between `at` and either the start of its line or `blank_until`.
fn starts_line(bytes: &[u8], at: usize, blank_until: usize) -> bool {
    let mut before = &bytes[blank_until..at];
    loop {
        before = match before {
            [rest @ .., b'\\', b'\n'] | [rest @ .., b' ' | b'\t' | b'\x0b' | b'\x0c'] => rest,
            [] | [.., b'\n'] => return true,
            _ => return false,
        };
    }
}
