//! The tokens of the text form, and a cursor over them.

use std::fmt;

/// Why some text is not a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

pub(super) type Parsed<T> = Result<T, ParseError>;

/// A token is a word (with any sigil), a quoted string, a line's end or one mark of punctuation.
pub(super) struct Tokens<'t> {
    rest: &'t str,
    line: usize,
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-%$@^".contains(c)
}

impl<'t> Tokens<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        let mut tokens = Self { rest: text, line: 1 };
        tokens.skip_blanks();
        tokens
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
        if self.rest.starts_with("//") {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    /// The next token, which is empty at the end.
    pub(super) fn peek(&self) -> &'t str {
        let length = match self.rest.chars().next() {
            None => 0,
            Some('-') if self.rest.starts_with("->") => 2,
            Some('"') => {
                let mut escaped = true;
                let is_end = |c: char| {
                    let ends = c == '"' && !escaped;
                    escaped = c == '\\' && !escaped;
                    ends
                };
                self.rest.find(is_end).map_or(self.rest.len(), |end| end + 1)
            }
            Some(c) if is_word_char(c) => self.rest.find(|c| !is_word_char(c)).unwrap_or(self.rest.len()),
            Some(c) => c.len_utf8(),
        };
        &self.rest[..length]
    }

    pub(super) fn next(&mut self) -> &'t str {
        let token = self.peek();
        self.line += usize::from(token == "\n");
        self.rest = &self.rest[token.len()..];
        self.skip_blanks();
        token
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.next();
        }
        is_next
    }

    pub(super) fn skip_lines(&mut self) {
        while self.eat("\n") {}
    }

    pub(super) fn error(&self, message: String) -> ParseError {
        ParseError { line: self.line, message }
    }

    /// Takes the next token if `read` makes sense of it.
    pub(super) fn read<T>(&mut self, wanted: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        let found =
            read(self.peek()).ok_or_else(|| self.error(format!("expected {wanted}, found {:?}", self.peek())))?;
        self.next();
        Ok(found)
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        self.read(&format!("{token:?}"), |found| (found == token).then_some(()))
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.read("a number", |token| token.parse().ok())
    }

    /// A string with the escapes that Rust's `Debug` writes.
    pub(super) fn string(&mut self) -> Parsed<String> {
        self.read("a string", |token| {
            let mut chars = token.strip_prefix('"')?.strip_suffix('"')?.chars();
            let mut text = String::new();
            while let Some(c) = chars.next() {
                text.push(match if c == '\\' { chars.next() } else { None } {
                    None => c,
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    Some('0') => '\0',
                    Some('u') => {
                        let digits: String = chars.by_ref().skip(1).take_while(|&c| c != '}').collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    Some(other) => other,
                });
            }
            Some(text)
        })
    }
}
