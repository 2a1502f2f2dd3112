//! `#if` and its relatives: which groups of lines are active.

use super::directive::{Kind, expect_end, expect_end_after_name};
use super::{Preprocessor, expected};
use crate::{Diagnostic, Session, Span, TokenKind};

/// An `#if` whose `#endif` has not come yet.
#[derive(Debug)]
pub(super) struct Conditional {
    opening: Span,
    /// Whether one of its groups has been active.
    taken: bool,
    else_span: Option<Span>,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, kind: Kind, opening: Span, session: &mut Session) {
        let taken = match kind {
            Kind::If => self.condition(session),
            _ => self.name_is_defined(session) == Some(kind == Kind::Ifdef),
        };
        self.conditionals.push(Conditional { opening, taken, else_span: None });
        if !taken {
            self.skip_inactive_groups(session);
        }
    }

    /// Obeys an `#elif`, `#else` or `#endif` that follows active text.
    pub(super) fn end_active_group(&mut self, kind: Kind, span: Span, session: &mut Session) {
        if self.conditionals.len() == self.outer_conditionals {
            let message = format!("`{}` has no `#if` before it", session.sources.text(span));
            session.diagnostics.error(span, message);
        } else if !self.activates(kind, span, session) {
            self.skip_inactive_groups(session);
        }
    }

    /// Applies an `#elif`, `#else` or `#endif` to the innermost conditional, and says whether what follows is active.
    fn activates(&mut self, kind: Kind, span: Span, session: &mut Session) -> bool {
        let Some(mut conditional) = self.conditionals.pop() else { return true };
        if kind != Kind::Elif {
            let extra = self.cursor.next_in_line(session);
            if extra.kind != TokenKind::End {
                let message = format!("the text after `{}` is ignored", session.sources.text(span));
                session.diagnostics.warning(extra.span, message);
            }
        }
        if kind == Kind::Endif {
            return true;
        }
        if let Some(else_span) = conditional.else_span {
            let error = Diagnostic::error(span, format!("`{}` cannot follow `#else`", session.sources.text(span)));
            session.diagnostics.push(error.label(else_span, "the `#else` is here"));
        }
        if kind == Kind::Else {
            conditional.else_span = Some(span);
        }
        let active = !conditional.taken && (kind == Kind::Else || self.condition(session));
        conditional.taken |= active;
        self.conditionals.push(conditional);
        active
    }

    /// Moves to the directive after which text is active again, and stays on its line.
    fn skip_inactive_groups(&mut self, session: &mut Session) {
        let mut depth = 0_usize;
        while let Some(hash) = self.cursor.skip_to_directive(session) {
            match Kind::read(&mut self.cursor, session) {
                (Kind::If | Kind::Ifdef | Kind::Ifndef, _) => depth += 1,
                (Kind::Endif, _) if depth > 0 => depth -= 1,
                (kind @ (Kind::Elif | Kind::Else | Kind::Endif), name)
                    if depth == 0 && self.activates(kind, hash.to(name), session) =>
                {
                    return;
                }
                _ => {}
            }
        }
    }

    pub(super) fn report_open_conditionals(&mut self, session: &mut Session) {
        for Conditional { opening, .. } in self.conditionals.drain(self.outer_conditionals..) {
            let message = format!("this `{}` has no `#endif`", session.sources.text(opening));
            session.diagnostics.error(opening, message);
        }
    }

    fn condition(&mut self, session: &mut Session) -> bool {
        self.with_expanded_line(session, |this, session| {
            let first = this.next(session);
            this.evaluate(first, session).is_some_and(|(value, after)| {
                expect_end(after, session);
                value != 0
            })
        })
    }

    fn name_is_defined(&mut self, session: &mut Session) -> Option<bool> {
        let name = self.cursor.next_in_line(session);
        if name.kind != TokenKind::Identifier {
            expected("the name of a macro", name, session);
            return None;
        }
        expect_end_after_name(self.cursor.next_in_line(session), self.rules, session);
        Some(self.macros.find(name.symbol, &session.names).is_some())
    }
}
