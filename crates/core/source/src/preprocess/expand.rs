//! Macro expansion, by C's rules.
//!
//! An expansion is pushed on a stack of pending tokens, above a mark that ends it. A macro is active until its mark is
//! popped, and a token that names an active macro is frozen for good.

use std::ops::Range;

use super::macros::{Form, MacroId, Source};
use super::{Preprocessor, scan};
use crate::{Diagnostic, Interner, Session, Span, Symbol, Token, TokenKind};

/// How deeply macro calls may nest in the arguments of others. Each level takes a few frames of the stack.
const MAX_ARGUMENT_DEPTH: usize = 200;
/// How many tokens, and bytes of pasted or quoted text, all the expansions of one compile may make.
const MAX_WORK: usize = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub(super) enum Pending {
    Token(Token),
    EndOfMacro(MacroId),
}

/// Ranges of the scratch stack.
#[derive(Clone, Debug)]
pub(super) struct Argument {
    verbatim: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn next_pending(&mut self) -> Option<Token> {
        loop {
            match self.pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOfMacro(id) => self.macros[id].active = false,
            }
        }
    }

    /// Keeps the lexer from being inlined anywhere but in [`Self::next_inlined`].
    #[inline(never)]
    pub(super) fn next_unexpanded_out_of_line(&mut self, session: &mut Session) -> Token {
        self.next_unexpanded(session)
    }

    /// Replaces `name`, a use of the macro `id`, with pending tokens. Otherwise returns false, and `name` stands.
    #[inline(never)]
    pub(super) fn expand(&mut self, id: MacroId, name: &mut Token, session: &mut Session) -> bool {
        if self.macros[id].active {
            name.frozen = true;
            return false;
        }
        let (first_token, first_argument) = (self.scratch.len(), self.arguments.len());
        match self.macros[id].form {
            Form::Object => self.substitute(id, *name, first_argument, session),
            Form::Function { variadic } => {
                let after = self.next_unexpanded_out_of_line(session);
                if after.kind != TokenKind::LeftParen {
                    self.pending.push(Pending::Token(after));
                    return false;
                }
                if self.read_arguments(id, *name, variadic, session) {
                    self.substitute(id, *name, first_argument, session);
                }
            }
            form => {
                let (kind, text) = self.built_in(form, name.span, session);
                *name = Token { kind, symbol: session.names.intern(&text), ..*name };
                return false;
            }
        }
        self.scratch.truncate(first_token);
        self.arguments.truncate(first_argument);
        true
    }

    fn built_in(&self, form: Form, span: Span, session: &Session) -> (TokenKind, String) {
        if let Form::Predefined(value) = form {
            return (TokenKind::Number, value.to_string());
        }
        let (file, line) =
            session.sources.location(span).map_or(("", 0), |at| (session.sources.name(at.file), at.line));
        match form {
            Form::File if self.rules.file_is_number => (TokenKind::Number, file.parse().unwrap_or(0_u32).to_string()),
            Form::File => (TokenKind::String, format!("\"{}\"", escaped(file))),
            _ => (TokenKind::Number, line.to_string()),
        }
    }

    /// Reads the arguments after `(`, and says whether they suit the macro.
    fn read_arguments(&mut self, id: MacroId, name: Token, variadic: bool, session: &mut Session) -> bool {
        let (wanted, first) = (self.macros[id].parameter_count(), self.arguments.len());
        let (mut start, mut depth) = (self.scratch.len(), 0_usize);
        loop {
            let mut token = self.next_unexpanded_out_of_line(session);
            let takes_the_rest = variadic && self.arguments.len() - first + 1 == wanted;
            match token.kind {
                TokenKind::End => {
                    let message = format!("the call of the macro `{}` has no `)`", name.text(&session.names));
                    session.diagnostics.error(name.span, message);
                    self.pending.push(Pending::Token(token));
                    return false;
                }
                TokenKind::Comma | TokenKind::RightParen
                    if depth == 0 && !(takes_the_rest && token.kind == TokenKind::Comma) =>
                {
                    self.arguments.push(Argument { verbatim: start..self.scratch.len(), expanded: None });
                    start = self.scratch.len();
                    if token.kind == TokenKind::RightParen {
                        break;
                    }
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                TokenKind::Identifier => {
                    token.frozen |=
                        self.macros.find(token.symbol, &session.names).is_some_and(|id| self.macros[id].active);
                }
                _ => {}
            }
            self.scratch.push(token);
        }
        if variadic && self.arguments.len() - first + 1 == wanted {
            self.arguments.push(Argument { verbatim: start..start, expanded: None });
        }
        let given = self.arguments.len() - first;
        if given == wanted || (wanted, given) == (0, 1) && self.arguments[first].verbatim.is_empty() {
            return true;
        }
        let (least, wanted) = if variadic { ("at least ", wanted - 1) } else { ("", wanted) };
        let (text, plural) = (name.text(&session.names), if wanted == 1 { "" } else { "s" });
        let message = format!("the macro `{text}` takes {least}{wanted} argument{plural}, but is given {given}");
        session
            .diagnostics
            .push(Diagnostic::error(name.span, message).label(self.macros[id].span, "it is defined here"));
        false
    }

    /// Expands the macros in an argument as if it were all the input, once however often it is used.
    fn expand_argument(&mut self, index: usize, name: Token, session: &mut Session) {
        let Argument { verbatim, expanded: None } = self.arguments[index].clone() else { return };
        let is_macro = |token: &Token| {
            token.kind == TokenKind::Identifier && self.macros.find(token.symbol, &session.names).is_some()
        };
        if !self.scratch[verbatim.clone()].iter().any(is_macro) {
            return;
        }
        if self.argument_depth == MAX_ARGUMENT_DEPTH {
            let message = format!("macro calls are nested deeper than the limit of {MAX_ARGUMENT_DEPTH}");
            return session.diagnostics.stop(Diagnostic::error(name.span, message));
        }
        self.charge(verbatim.len(), name, session);
        self.pending.push(Pending::Token(Token::end(name.span)));
        self.pending.extend(self.scratch[verbatim].iter().rev().copied().map(Pending::Token));
        let start = self.scratch.len();
        self.argument_depth += 1;
        loop {
            match self.next(session) {
                Token { kind: TokenKind::End, .. } => break,
                token => self.scratch.push(token),
            }
        }
        self.argument_depth -= 1;
        self.arguments[index].expanded = Some(start..self.scratch.len());
    }

    /// Whether a part of a macro's body is `__VA_ARGS__`.
    fn is_variadic_part(&self, id: MacroId, index: usize, first_argument: usize) -> bool {
        let is_last = |parameter: u16| first_argument + usize::from(parameter) + 1 == self.arguments.len();
        self.macros[id].form == Form::Function { variadic: true }
            && matches!(self.macros.parts[index].source, Source::Verbatim(parameter) if is_last(parameter))
    }

    #[inline]
    fn part_source(&self, index: usize) -> Source {
        match self.macros.parts[index].source {
            Source::Verbatim(parameter) if self.rules.expands_before_pasting => Source::Expanded(parameter),
            source => source,
        }
    }

    /// Makes the macro's body pending, with the arguments from `first_argument` on in place of its parameters.
    fn substitute(&mut self, id: MacroId, name: Token, first_argument: usize, session: &mut Session) {
        let body = self.macros.body(id, session);
        if self.arguments.len() > first_argument {
            for index in body.clone() {
                if let Source::Expanded(parameter) = self.part_source(index) {
                    self.expand_argument(first_argument + usize::from(parameter), name, session);
                }
            }
        }
        let start = self.scratch.len();
        // Where the operand to the left of a `##` starts. It may be empty.
        let mut operand = start;
        for index in body {
            let (part, end) = (self.macros.parts[index], self.scratch.len());
            let argument = |parameter: u16| self.arguments[first_argument + usize::from(parameter)].clone();
            match self.part_source(index) {
                Source::Token(kind, symbol) => self.scratch.push(Token::new(kind, symbol, name.span)),
                Source::Verbatim(parameter) => self.scratch.extend_from_within(argument(parameter).verbatim),
                Source::Expanded(parameter) => {
                    let Argument { verbatim, expanded } = argument(parameter);
                    self.scratch.extend_from_within(expanded.unwrap_or(verbatim));
                }
                Source::Quoted(parameter) => {
                    let text = quoted(&self.scratch[argument(parameter).verbatim], &session.names);
                    self.charge(text.len(), name, session);
                    self.scratch.push(Token::new(TokenKind::String, session.names.intern(&text), name.span));
                }
            }
            if !self.charge(1 + self.scratch.len() - end, name, session) {
                return;
            }
            if !part.pasted {
                operand = end;
            }
            if let Some(first) = self.scratch.get_mut(end) {
                first.spaced = part.spaced;
                if operand < end {
                    self.paste(end, name, session);
                }
            } else if operand < end && self.rules.has_cpp_extensions && self.is_variadic_part(id, index, first_argument)
            {
                self.scratch.pop_if(|last| last.kind == TokenKind::Comma);
            }
        }
        if let Some(first) = self.scratch.get_mut(start) {
            first.spaced = name.spaced;
        }
        self.macros[id].active = true;
        self.pending.push(Pending::EndOfMacro(id));
        self.pending.extend(self.scratch[start..].iter().rev().copied().map(Pending::Token));
    }

    /// Joins the scratch token at `index` to the one before it.
    fn paste(&mut self, index: usize, name: Token, session: &mut Session) {
        let (left, right) = (self.scratch[index - 1], self.scratch[index]);
        let (left_text, right_text) = (left.text(&session.names), right.text(&session.names));
        let line = [left_text, right_text, "\n"].concat();
        let (kind, length) = scan::token(line.as_bytes());
        if length + 1 != line.len() {
            // C leaves this undefined. Shaders rely on the two tokens staying, as in `v.##x` and `f##(x)`.
            return;
        }
        let symbol = if kind.has_symbol() { session.names.intern(&line[..length]) } else { Symbol::default() };
        self.scratch[index - 1] = Token { spaced: left.spaced, ..Token::new(kind, symbol, name.span) };
        self.scratch.remove(index);
        self.charge(length, name, session);
    }

    /// Counts `work` towards the limit, and says whether expansion may go on.
    #[inline]
    fn charge(&mut self, work: usize, name: Token, session: &mut Session) -> bool {
        self.expansion_work += work;
        if self.expansion_work > MAX_WORK {
            let message = format!("macros expand to more than the limit of {MAX_WORK} tokens");
            session.diagnostics.stop(Diagnostic::error(name.span, message));
        }
        !session.diagnostics.is_stopped()
    }
}

/// The string that `#` makes of an argument.
fn quoted(tokens: &[Token], names: &Interner) -> String {
    let mut text = String::from('"');
    for (index, token) in tokens.iter().enumerate() {
        if token.spaced && index > 0 {
            text.push(' ');
        }
        text.push_str(&escaped(token.text(names)));
        if text.len() > MAX_WORK {
            break;
        }
    }
    text + "\""
}

fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"")
}
