//! Preprocessed text, as `-E` prints it. Compiling it gives the same module, and errors at the same places.

use std::fmt::Write;

use super::{Directive, PRELUDE_NAME, Preprocessor, scan};
use crate::{FileId, Location, Session, Token, TokenKind};

/// A longer run of lines without tokens is replaced by `#line`.
const MAX_BLANK_LINES: u32 = 8;

/// Runs the preprocessor to its end, and returns the tokens as text.
pub fn preprocess_to_text(mut preprocessor: Preprocessor<'_>, session: &mut Session) -> String {
    let mut printer = Printer {
        text: String::new(),
        file: session.sources.file_ids().next(),
        line: 1,
        last_token: 0,
        in_prelude: false,
        line_bias: preprocessor.rules.line_sets_previous.into(),
    };
    loop {
        let token = preprocessor.next(session);
        match token.kind {
            TokenKind::End => break,
            TokenKind::Directive => printer.directive(preprocessor.directive(token), token, session),
            _ => {
                printer.move_to(token, session);
                printer.token(token, session);
            }
        }
    }
    printer.end_line();
    printer.text
}

struct Printer {
    text: String,
    /// The file and line that a reader of the text would be on at its end.
    file: Option<FileId>,
    line: u32,
    /// Where the last token starts in `text`.
    last_token: usize,
    line_bias: u32,
    in_prelude: bool,
}

impl Printer {
    fn is_line_empty(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if !self.is_line_empty() {
            self.text.push('\n');
            self.line = self.line.wrapping_add(1);
        }
        self.last_token = self.text.len();
    }

    /// Goes to the token's line, and indents it as the source does.
    fn move_to(&mut self, token: Token, session: &Session) {
        let Some(Location { file, line, column }) = session.sources.location(token.span) else { return };
        // The prelude is no file that `#line` could name, and may hold the `#extension` that allows naming one.
        let in_prelude = session.sources.name(file) == PRELUDE_NAME;
        if std::mem::replace(&mut self.in_prelude, in_prelude) != in_prelude {
            self.end_line();
        }
        if in_prelude {
            return;
        }
        let same_file = self.file == Some(file);
        // A call of a macro over several lines mixes tokens from each of them.
        if same_file && !self.is_line_empty() && self.line.wrapping_sub(line) <= MAX_BLANK_LINES {
            return;
        }
        self.end_line();
        let gap = line.wrapping_sub(self.line);
        // Nothing may come before `#version`, so a long comment there stays as blank lines.
        if same_file && (gap <= MAX_BLANK_LINES || self.text.is_empty() && token.kind == TokenKind::Directive) {
            self.text.extend(std::iter::repeat_n('\n', gap.min(u16::MAX.into()) as usize));
        } else {
            let (number, name) = (line.saturating_sub(self.line_bias), session.sources.name(file));
            _ = match name.parse::<u32>() {
                _ if same_file => writeln!(self.text, "#line {number}"),
                Ok(string) => writeln!(self.text, "#line {number} {string}"),
                Err(_) => writeln!(self.text, "#line {number} \"{}\"", name.replace(['"', '\n', '\r'], "_")),
            };
        }
        (self.file, self.line) = (Some(file), line);
        self.text.extend(std::iter::repeat_n(' ', column.min(256) as usize - 1));
        self.last_token = self.text.len();
    }

    fn token(&mut self, token: Token, session: &Session) {
        let text = token.text(&session.names);
        let previous = &self.text[self.last_token..];
        if !previous.is_empty() && (token.spaced || would_join(previous, text)) {
            self.text.push(' ');
        }
        self.last_token = self.text.len();
        self.text.push_str(text);
    }

    fn directive(&mut self, directive: &Directive, token: Token, session: &Session) {
        if *directive == Directive::Include {
            return;
        }
        self.end_line();
        self.move_to(token, session);
        match directive {
            Directive::Version(version) => _ = write!(self.text, "#version {version}"),
            Directive::Extension { name, behavior } => {
                _ = write!(self.text, "#extension {} : {}", session.names.text(*name), behavior.name());
            }
            Directive::Pragma(tokens) => {
                self.text.push_str("#pragma ");
                self.last_token = self.text.len();
                tokens.iter().for_each(|&token| self.token(token, session));
            }
            Directive::Include => {}
        }
        self.end_line();
    }
}

/// Whether two tokens, with no space between them, would be read as something else.
fn would_join(left: &str, right: &str) -> bool {
    let line = [left, right, "\n"].concat();
    line.starts_with("//") || line.starts_with("/*") || scan::token(line.as_bytes()).1 != left.len()
}
