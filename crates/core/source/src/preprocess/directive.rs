//! Directives: which is which, and those that concern neither macros nor conditionals.

use super::cursor::Cursor;
use super::{Behavior, Directive, Preprocessor, Profile, Rules, Version, expected};
use crate::{Diagnostic, IncludeKind, Session, Span, Token, TokenKind, closest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
    Define,
    Undef,
    Include,
    Line,
    Error,
    Warning,
    Pragma,
    Extension,
    Version,
    Nameless,
    Unknown,
}

const NAMES: &str = "if ifdef ifndef elif else endif define undef include line error warning pragma extension version";

impl Kind {
    /// Reads the name after a `#`.
    pub(super) fn read(cursor: &mut Cursor, session: &mut Session) -> (Self, Span) {
        let (name, span) = cursor.directive_name(session);
        let kind = match name {
            "if" => Self::If,
            "ifdef" => Self::Ifdef,
            "ifndef" => Self::Ifndef,
            "elif" => Self::Elif,
            "else" => Self::Else,
            "endif" => Self::Endif,
            "define" => Self::Define,
            "undef" => Self::Undef,
            "include" => Self::Include,
            "line" => Self::Line,
            "error" => Self::Error,
            "warning" => Self::Warning,
            "pragma" => Self::Pragma,
            "extension" => Self::Extension,
            "version" => Self::Version,
            "" => Self::Nameless,
            _ => Self::Unknown,
        };
        (kind, span)
    }
}

/// Reads `#version` if the file starts with it.
pub(super) fn leading_version(cursor: &mut Cursor, session: &mut Session) -> (Option<Version>, Span) {
    let hash = cursor.next(session);
    if hash.kind != TokenKind::Directive || Kind::read(cursor, session).0 != Kind::Version {
        cursor.rewind();
        return (None, Span::NONE);
    }
    let version = version(cursor, session);
    (version, hash.span.to(cursor.skip_line(session)))
}

fn version(cursor: &mut Cursor, session: &mut Session) -> Option<Version> {
    let token = cursor.next_in_line(session);
    let Ok(number) = token.text(&session.names).parse() else {
        expected("a version number, such as 450", token, session);
        return None;
    };
    let token = cursor.next_in_line(session);
    let profile = Profile::from_name(token.text(&session.names));
    if profile.is_some() {
        expect_end(cursor.next_in_line(session), session);
    } else if token.kind != TokenKind::End {
        expected("the profile `core`, `compatibility` or `es`", token, session);
    }
    Some(Version { number, profile })
}

pub(super) fn expect_end(token: Token, session: &mut Session) {
    if token.kind != TokenKind::End {
        expected("the end of the directive", token, session);
    }
}

/// Checks what follows the name that is a directive's whole argument.
pub(super) fn expect_end_after_name(token: Token, rules: Rules, session: &mut Session) {
    match token.kind {
        TokenKind::End => {}
        _ if rules.has_cpp_extensions => session.diagnostics.warning(token.span, "the text after the name is ignored"),
        _ => expect_end(token, session),
    }
}

impl Preprocessor<'_> {
    /// Obeys the directive that `hash` opens, and returns its token if the language should see it.
    #[inline(never)]
    pub(super) fn obey(&mut self, hash: Span, session: &mut Session) -> Option<Token> {
        let (kind, name) = Kind::read(&mut self.cursor, session);
        let span = hash.to(name);
        let mut announced = None;
        match kind {
            Kind::If | Kind::Ifdef | Kind::Ifndef => self.open_conditional(kind, span, session),
            Kind::Elif | Kind::Else | Kind::Endif => self.end_active_group(kind, span, session),
            Kind::Define => self.macros.define(&mut self.cursor, self.rules, session),
            Kind::Undef => self.macros.undefine(&mut self.cursor, self.rules, session),
            Kind::Include => return self.include(span, session),
            Kind::Line => self.line(span, session),
            Kind::Pragma => announced = self.pragma(session),
            Kind::Extension => announced = self.extension(session),
            Kind::Error | Kind::Warning => self.message(kind, span, session),
            Kind::Version => {
                let error = Diagnostic::error(span, "`#version` must come first: only comments may precede it");
                session.diagnostics.push(error.label(self.version_span, "the version is set here"));
            }
            Kind::Nameless => {
                let token = self.cursor.next_in_line(session);
                if token.kind != TokenKind::End {
                    expected("the name of a directive", token, session);
                }
            }
            Kind::Unknown => {
                let name = session.sources.text(name);
                let mut error = Diagnostic::error(span, format!("unknown directive `#{name}`"));
                error.help.extend(closest(name, NAMES.split(' ')).map(|near| format!("did you mean `#{near}`?")));
                session.diagnostics.push(error);
            }
        }
        let rest = self.cursor.skip_line(session);
        announced.map(|directive| self.announce(directive, span.to(rest)))
    }

    /// Runs `read`, for which [`Self::next`] gives the rest of the line with its macros expanded.
    pub(super) fn with_expanded_line<T>(
        &mut self,
        session: &mut Session,
        read: impl FnOnce(&mut Self, &mut Session) -> T,
    ) -> T {
        self.in_directive = true;
        let result = read(self, session);
        while self.next_pending().is_some() {}
        self.in_directive = false;
        result
    }

    fn message(&mut self, kind: Kind, span: Span, session: &mut Session) {
        let rest = self.cursor.skip_line(session);
        let words: Vec<&str> = session.sources.text(rest).split_whitespace().filter(|&word| word != "\\").collect();
        let (span, text) = (span.to(rest), words.join(" "));
        session.diagnostics.push(match kind {
            Kind::Error => Diagnostic::error(span, format!("#error {text}").trim_end()),
            _ => Diagnostic::warning(span, format!("#warning {text}").trim_end()),
        });
    }

    fn pragma(&mut self, session: &mut Session) -> Option<Directive> {
        let line = std::iter::repeat_with(|| self.cursor.next_in_line(session));
        let tokens: Vec<Token> = line.take_while(|token| token.kind != TokenKind::End).collect();
        if matches!(tokens[..], [only] if only.text(&session.names) == "once") {
            self.included_once.push(self.cursor.file.clone());
            return None;
        }
        Some(Directive::Pragma(tokens))
    }

    fn extension(&mut self, session: &mut Session) -> Option<Directive> {
        let [name, colon, word, end] = std::array::from_fn(|_| self.cursor.next_in_line(session));
        if name.kind != TokenKind::Identifier {
            expected("the name of an extension", name, session);
        } else if colon.kind != TokenKind::Colon {
            expected("`:` after the extension's name", colon, session);
        } else if let Some(behavior) = Behavior::from_name(word.text(&session.names)) {
            expect_end(end, session);
            return Some(Directive::Extension { name: name.symbol, behavior });
        } else {
            expected("`require`, `enable`, `warn` or `disable`", word, session);
        }
        None
    }

    fn line(&mut self, span: Span, session: &mut Session) {
        let operands = self.with_expanded_line(session, |this, session| {
            let first = this.next(session);
            let (line, after) = this.evaluate(first, session)?;
            let (name, end) = match after.kind {
                TokenKind::End => (None, after),
                TokenKind::String => {
                    // Escapes stay, since tools write Windows paths here without doubling their backslashes.
                    let quoted = after.text(&session.names);
                    (Some(quoted[1..quoted.len() - 1].replace(r"\\", r"\")), this.next(session))
                }
                _ => this.evaluate(after, session).map(|(number, end)| (Some(number.to_string()), end))?,
            };
            expect_end(end, session);
            Some((line, name))
        });
        let Some((line, name)) = operands else { return };
        let newline = self.cursor.skip_line(session).end;
        if (0..=i64::from(i32::MAX)).contains(&line) {
            session.sources.renumber(newline, line as u32 + u32::from(self.rules.line_sets_previous), name.as_deref());
        } else {
            session.diagnostics.error(span, format!("the line number {line} is not between 0 and {}", i32::MAX));
        }
    }

    fn include(&mut self, span: Span, session: &mut Session) -> Option<Token> {
        let header = self.header_name(session);
        let span = span.to(self.cursor.skip_line(session));
        let (name, kind) = header?;
        match self.includer.include(&name, kind, &self.cursor.file) {
            Ok(file) if self.included_once.iter().any(|once| once.name() == file.name()) => {}
            Ok(file) => self.enter(file, span, session),
            Err(reason) => {
                session.diagnostics.stop(Diagnostic::error(span, format!("cannot include `{name}`: {reason}")));
                return None;
            }
        }
        Some(self.announce(Directive::Include, span))
    }

    /// Reads `"name"` or `<name>`, in which backslashes and `//` are plain text, or macros that expand to one.
    fn header_name(&mut self, session: &mut Session) -> Option<(String, IncludeKind)> {
        self.cursor.skip_space(false, session);
        if let Some((name, kind)) = delimited(self.cursor.rest()) {
            let name = name.to_owned();
            self.cursor.advance(name.len() + 2);
            expect_end_after_name(self.cursor.next_in_line(session), self.rules, session);
            return Some((name, kind));
        }
        self.with_expanded_line(session, |this, session| {
            let first = this.next(session);
            let (mut text, mut token) = (String::new(), first);
            while token.kind != TokenKind::End {
                text.push_str(token.text(&session.names));
                token = this.next(session);
            }
            let header = delimited(&text).filter(|(name, _)| name.len() + 2 == text.len());
            if header.is_none() {
                expected("a file name, as \"name\" or <name>", first, session);
            }
            header.map(|(name, kind)| (name.to_owned(), kind))
        })
    }
}

fn delimited(text: &str) -> Option<(&str, IncludeKind)> {
    let (close, kind) = match text.bytes().next()? {
        b'"' => (b'"', IncludeKind::Quoted),
        b'<' => (b'>', IncludeKind::Angled),
        _ => return None,
    };
    let end = 1 + memchr::memchr2(close, b'\n', &text.as_bytes()[1..])?;
    (text.as_bytes()[end] == close).then(|| (&text[1..end], kind))
}
