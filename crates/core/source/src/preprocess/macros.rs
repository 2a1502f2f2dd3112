//! The table of macros, with `#define` and `#undef`.

use std::ops::Range;

use super::cursor::Cursor;
use super::directive::expect_end_after_name;
use super::{Dialect, Rules, Version, expected};
use crate::{Diagnostic, Interner, Session, Severity, Span, Symbol, Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MacroId(u32);

/// What a symbol is to the preprocessor: a macro's id, or one of two values above all ids.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Binding(u32);

impl Binding {
    /// The dialect has not been asked about it.
    const UNSEEN: Self = Self(u32::MAX);
    const NONE: Self = Self(u32::MAX - 1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Object,
    /// The last parameter of a variadic macro is `__VA_ARGS__`.
    Function {
        variadic: bool,
    },
    Predefined(i64),
    Line,
    File,
}

#[derive(Debug)]
pub(super) struct Macro {
    pub(super) form: Form,
    /// The span of its name.
    pub(super) span: Span,
    /// Whether its expansion is being read, in which its name stays as it is.
    pub(super) active: bool,
    parameters: Range<u32>,
    body_text: Span,
    /// The range of `Macros::parts`, once the body has been read.
    body: Option<Range<u32>>,
}

impl Macro {
    fn new(form: Form, span: Span) -> Self {
        Self { form, span, active: false, parameters: 0..0, body_text: Span::NONE, body: None }
    }

    pub(super) fn parameter_count(&self) -> usize {
        self.parameters.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Token(TokenKind, Symbol),
    /// An argument with its macros expanded.
    Expanded(u16),
    /// An argument as it was written, beside `##`.
    Verbatim(u16),
    /// An argument as a string, after `#`.
    Quoted(u16),
}

/// A piece of a macro's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub(super) source: Source,
    pub(super) spaced: bool,
    /// Whether `##` joins it to the part before.
    pub(super) pasted: bool,
}

const MAX_PARAMETERS: usize = 1024;

pub(super) struct Macros<'a> {
    dialect: &'a dyn Dialect,
    pub(super) version: Option<Version>,
    /// The symbol `defined`.
    pub(super) defined: Symbol,
    /// By symbol.
    bindings: Vec<Binding>,
    macros: Vec<Macro>,
    parameters: Vec<Symbol>,
    pub(super) parts: Vec<Part>,
}

impl std::ops::Index<MacroId> for Macros<'_> {
    type Output = Macro;

    fn index(&self, id: MacroId) -> &Macro {
        &self.macros[id.0 as usize]
    }
}

impl std::ops::IndexMut<MacroId> for Macros<'_> {
    fn index_mut(&mut self, id: MacroId) -> &mut Macro {
        &mut self.macros[id.0 as usize]
    }
}

impl<'a> Macros<'a> {
    pub(super) fn new(dialect: &'a dyn Dialect, version: Option<Version>, names: &mut Interner) -> Self {
        let (bindings, macros, parameters, parts) = Default::default();
        Self { dialect, version, defined: names.intern("defined"), bindings, macros, parameters, parts }
    }

    #[inline]
    pub(super) fn find(&mut self, name: Symbol, names: &Interner) -> Option<MacroId> {
        match self.bindings.get(name.index()) {
            Some(&Binding::NONE) => None,
            Some(&Binding::UNSEEN) | None => self.find_predefined(name, names),
            Some(&Binding(id)) => Some(MacroId(id)),
        }
    }

    #[inline(never)]
    fn find_predefined(&mut self, name: Symbol, names: &Interner) -> Option<MacroId> {
        if self.bindings.len() <= name.index() {
            self.bindings.resize(names.count() + 256, Binding::UNSEEN);
        }
        self.bindings[name.index()] = Binding::NONE;
        let form = match names.text(name) {
            "__LINE__" => Form::Line,
            "__FILE__" => Form::File,
            other => Form::Predefined(self.dialect.predefined(other, self.version)?),
        };
        Some(self.bind(name, Macro::new(form, Span::NONE)))
    }

    fn bind(&mut self, name: Symbol, definition: Macro) -> MacroId {
        let id = self.macros.len() as u32;
        self.macros.push(definition);
        self.bindings[name.index()] = Binding(id);
        MacroId(id)
    }

    /// Reads the name that a `#define` or `#undef` changes, and finds the macro that has it now.
    fn name_to_change(
        &mut self,
        cursor: &mut Cursor,
        rules: Rules,
        session: &mut Session,
    ) -> Option<(Token, Option<MacroId>)> {
        let name = cursor.next_in_line(session);
        if name.kind != TokenKind::Identifier || name.symbol == self.defined {
            expected("the name of a macro", name, session);
            return None;
        }
        let (text, present) = (name.text(&session.names), self.find(name.symbol, &session.names));
        let message = match rules.reserved_prefix {
            Some(prefix) if text.starts_with(prefix) => {
                format!("`{text}` cannot be defined or undefined: names that start with `{prefix}` are reserved")
            }
            Some(_) if text.starts_with("__") && present.is_some_and(|id| self[id].span.is_none()) => {
                format!("`{text}` is predefined, and cannot be defined or undefined")
            }
            _ => return Some((name, present)),
        };
        session.diagnostics.error(name.span, message);
        None
    }

    pub(super) fn undefine(&mut self, cursor: &mut Cursor, rules: Rules, session: &mut Session) {
        if let Some((name, _)) = self.name_to_change(cursor, rules, session) {
            self.bindings[name.symbol.index()] = Binding::NONE;
            expect_end_after_name(cursor.next_in_line(session), rules, session);
        }
    }

    pub(super) fn define(&mut self, cursor: &mut Cursor, rules: Rules, session: &mut Session) {
        let Some((name, earlier)) = self.name_to_change(cursor, rules, session) else { return };
        let mut definition = Macro::new(Form::Object, name.span);
        if cursor.opens_parameters() {
            let start = self.parameters.len();
            let Some(variadic) = self.read_parameters(cursor, start, session) else { return };
            definition.form = Form::Function { variadic };
            definition.parameters = start as u32..self.parameters.len() as u32;
        }
        definition.body_text = cursor.skip_line(session);
        // Only `#` and `##` can make a body wrong, and that is an error even in a macro that is never used.
        let may_be_wrong = memchr::memchr(b'#', cursor.text(definition.body_text).as_bytes()).is_some();
        let id = self.bind(name.symbol, definition);
        if may_be_wrong {
            self.body(id, session);
        }
        if let Some(earlier) = earlier
            && !self.are_same(earlier, id, session)
        {
            let severity = if rules.redefinition_is_error { Severity::Error } else { Severity::Warning };
            let message = format!("the macro `{}` is redefined differently", name.text(&session.names));
            let diagnostic = Diagnostic::new(severity, name.span, message)
                .label(self[earlier].span, "the earlier definition")
                .help(format!("put `#undef {}` before this line", name.text(&session.names)));
            session.diagnostics.push(diagnostic);
        }
    }

    /// Reads the parameters after `(`, and says whether the last is `...`.
    fn read_parameters(&mut self, cursor: &mut Cursor, start: usize, session: &mut Session) -> Option<bool> {
        loop {
            let name = cursor.next_in_line(session);
            let symbol = match name.kind {
                TokenKind::RightParen if self.parameters.len() == start => return Some(false),
                TokenKind::Identifier => name.symbol,
                TokenKind::Ellipsis => session.names.intern("__VA_ARGS__"),
                _ => {
                    expected("the name of a parameter", name, session);
                    return None;
                }
            };
            if self.parameters.len() - start == MAX_PARAMETERS {
                session.diagnostics.error(name.span, format!("a macro has a limit of {MAX_PARAMETERS} parameters"));
                return None;
            }
            if self.parameters[start..].contains(&symbol) {
                let message = format!("the macro has two parameters named `{}`", session.names.text(symbol));
                session.diagnostics.error(name.span, message);
            }
            self.parameters.push(symbol);
            let (variadic, after) = (name.kind == TokenKind::Ellipsis, cursor.next_in_line(session));
            match after.kind {
                TokenKind::RightParen => return Some(variadic),
                TokenKind::Comma if !variadic => {}
                _ => {
                    expected(if variadic { "`)`" } else { "`,` or `)`" }, after, session);
                    return None;
                }
            }
        }
    }

    fn are_same(&mut self, a: MacroId, b: MacroId, session: &mut Session) -> bool {
        let (a_body, b_body) = (self.body(a, session), self.body(b, session));
        let parameters = |id: MacroId| &self.parameters[indices(&self[id].parameters)];
        self[a].form == self[b].form && parameters(a) == parameters(b) && self.parts[a_body] == self.parts[b_body]
    }

    /// The range of [`Self::parts`] that is the macro's body.
    #[inline]
    pub(super) fn body(&mut self, id: MacroId, session: &mut Session) -> Range<usize> {
        if let Some(body) = &self[id].body {
            return indices(body);
        }
        let start = self.parts.len();
        if let Some(mut cursor) = Cursor::within_line(self[id].body_text, session) {
            self.read_body(id, &mut cursor, session);
        }
        self[id].body = Some(start as u32..self.parts.len() as u32);
        start..self.parts.len()
    }

    fn read_body(&mut self, id: MacroId, cursor: &mut Cursor, session: &mut Session) {
        let (start, is_function) = (self.parts.len(), self[id].form != Form::Object);
        let parameters = &self.parameters[indices(&self[id].parameters)];
        let parameter = |token: Token| {
            let is_named = |&name: &Symbol| token.kind == TokenKind::Identifier && name == token.symbol;
            parameters.iter().position(is_named).map(|index| index as u16)
        };
        let mut paste = None;
        loop {
            let token = cursor.next_in_line(session);
            let source = match token.kind {
                TokenKind::End => break,
                TokenKind::HashHash => {
                    match self.parts[start..].last_mut() {
                        Some(Part { source, .. }) => *source = source.verbatim(),
                        None => session.diagnostics.error(token.span, "a macro cannot start with `##`"),
                    }
                    paste = Some(token.span);
                    continue;
                }
                TokenKind::Hash if is_function => {
                    let name = cursor.next_in_line(session);
                    let Some(index) = parameter(name) else {
                        expected("a parameter of the macro after `#`", name, session);
                        continue;
                    };
                    Source::Quoted(index)
                }
                kind => parameter(token).map_or(Source::Token(kind, token.symbol), Source::Expanded),
            };
            let is_first = self.parts.len() == start;
            let pasted = paste.take().is_some() && !is_first;
            let source = if pasted { source.verbatim() } else { source };
            self.parts.push(Part { source, spaced: token.spaced && !is_first, pasted });
        }
        if let Some(span) = paste {
            session.diagnostics.error(span, "a macro cannot end with `##`");
        }
    }
}

impl Source {
    fn verbatim(self) -> Self {
        if let Self::Expanded(index) = self { Self::Verbatim(index) } else { self }
    }
}

fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
