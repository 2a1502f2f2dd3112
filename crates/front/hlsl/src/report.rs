//! Saying what is wrong: messages, their places, and suggestions.

use scoria_source::{Diagnostic, Span, closest};

use crate::check::Term;
use crate::front::{Checked, Front, Name, Reported};
use crate::intrinsics;
use crate::scopes::{Entity, ScopeId};
use crate::types::{self, Ty};

/// How many of the uses that led into a template an error shows.
const MOST_INSTANTIATIONS: usize = 4;

/// What a name was expected to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Variable,
    Function,
    Type,
}

impl Front<'_> {
    #[cold]
    pub(crate) fn report(&mut self, mut diagnostic: Diagnostic) -> Reported {
        if let Some(has_failed) = &mut self.trial {
            *has_failed = true;
            return Reported;
        }
        for span in self.instantiations.iter().rev().take(MOST_INSTANTIATIONS) {
            diagnostic = diagnostic.label(*span, "the template is instantiated here");
        }
        self.session.diagnostics.push(diagnostic);
        Reported
    }

    #[cold]
    pub(crate) fn error_at(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    /// Reports an error in the construct being checked.
    #[cold]
    pub(crate) fn fail<T>(&mut self, message: impl Into<String>) -> Checked<T> {
        Err(self.error_at(self.here, message))
    }

    #[cold]
    pub(crate) fn fail_with_help<T>(&mut self, message: impl Into<String>, help: impl Into<String>) -> Checked<T> {
        Err(self.report(Diagnostic::error(self.here, message).help(help)))
    }

    #[cold]
    pub(crate) fn warn(&mut self, span: Span, message: impl Into<String>) {
        if self.trial.is_none() {
            self.session.diagnostics.warning(span, message);
        }
    }

    /// Reports that a limit is passed, which ends the compile.
    #[cold]
    pub(crate) fn stop(&mut self, span: Span, message: String) -> Reported {
        self.session.diagnostics.stop(Diagnostic::error(span, message));
        self.tokens.abandon();
        Reported
    }

    /// Runs `attempt` with its errors unreported, and gives its result if there were none.
    pub(crate) fn attempt<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let outer = self.trial.replace(false);
        let result = attempt(self);
        let has_failed = std::mem::replace(&mut self.trial, outer) == Some(true);
        result.ok().filter(|_| !has_failed)
    }

    /// Reports that `term` is not what its place needs, unless it is an error already.
    #[cold]
    pub(crate) fn mismatch<T>(&mut self, term: Term, wanted: &str) -> Checked<T> {
        if term.ty == Ty::ERROR {
            return Err(Reported);
        }
        Err(self.error_at(self.span(term), format!("expected {wanted}, found `{}`", self.show(term.ty))))
    }

    /// Reports a name that is not in `within`, or that is not visible at all.
    #[cold]
    pub(crate) fn unknown_name(&mut self, name: Name, wanted: Wanted, within: Option<ScopeId>) -> Reported {
        let text = self.text(name.symbol);
        let (kind, predeclared): (_, Vec<&str>) = match wanted {
            Wanted::Type => ("type", types::common_names().collect()),
            Wanted::Function => ("function", intrinsics::names().chain(types::common_names()).collect()),
            Wanted::Variable => ("variable", Vec::new()),
        };
        let visible = self.scopes.visible(within.unwrap_or(self.context.scope));
        let candidates = visible.into_iter().map(|symbol| self.text(symbol)).chain(predeclared);
        let help = intrinsics::why_missing(text).map(str::to_owned).or_else(|| suggestion(text, candidates));
        let error = Diagnostic::error(name.span, format!("there is no {kind} named `{text}`"));
        if wanted == Wanted::Variable && within.is_none() && self.trial.is_none() {
            self.scopes.bind(self.context.scope, name, Entity::Unknown);
        }
        self.report(help.into_iter().fold(error, Diagnostic::help))
    }

    /// Reports that a value of type `ty` has no `name`, though it has `candidates`.
    #[cold]
    pub(crate) fn unknown_member<T>(&mut self, ty: Ty, name: Name, candidates: &[&str]) -> Checked<T> {
        let text = self.text(name.symbol);
        let fields = self.types.record(ty).map(|record| self.scopes.members(self.types[record].scope));
        let own = fields.into_iter().flatten().map(|symbol| self.text(symbol));
        let help = suggestion(text, own.chain(candidates.iter().copied()));
        let error = Diagnostic::error(name.span, format!("`{}` has no member named `{text}`", self.show(ty)));
        Err(self.report(help.into_iter().fold(error, Diagnostic::help)))
    }

    /// A call as its types: `max(int, float2)`.
    pub(crate) fn show_call(&self, name: &str, types: impl IntoIterator<Item = Ty>) -> String {
        let types: Vec<String> = types.into_iter().map(|ty| self.show(ty)).collect();
        format!("`{name}({})`", types.join(", "))
    }
}

fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(word, candidates).map(|near| format!("did you mean `{near}`?"))
}
