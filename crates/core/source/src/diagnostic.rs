//! Errors and warnings as data. Printing them is the caller's job.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

/// A remark on a piece of source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// One error or warning. The message is a single line that makes sense alone, since some output formats show no more.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub labels: Vec<Label>,
    /// Facts that explain the message.
    pub notes: Vec<String>,
    /// What the user might change.
    pub help: Vec<String>,
}

impl Diagnostic {
    #[cold]
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self { severity, span, message: message.into(), labels: Vec::new(), notes: Vec::new(), help: Vec::new() }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// Adds a remark on the diagnostic's own span or on another. One with no place is left out.
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        if !span.is_none() {
            self.labels.push(Label { span, message: message.into() });
        }
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }
}

/// The diagnostics of one compile, in the order of their discovery.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    stopped: bool,
}

impl Diagnostics {
    /// The most errors, and the most warnings, that one compile reports.
    const LIMIT: usize = 500;

    #[cold]
    pub fn push(&mut self, diagnostic: Diagnostic) {
        // A macro gives all its tokens one span, so one mistake in it can be found several times running.
        if self.stopped || self.list.last() == Some(&diagnostic) {
            return;
        }
        let span = diagnostic.span;
        let warnings = self.list.len() - self.errors;
        match diagnostic.severity {
            Severity::Error if self.errors == Self::LIMIT => {
                self.stop(Diagnostic::error(span, format!("stopping at the limit of {} errors", Self::LIMIT)));
            }
            Severity::Error => {
                self.errors += 1;
                self.list.push(diagnostic);
            }
            Severity::Warning if warnings < Self::LIMIT => self.list.push(diagnostic),
            Severity::Warning if warnings == Self::LIMIT => {
                self.list.push(Diagnostic::warning(span, format!("showing only the first {warnings} warnings")));
            }
            Severity::Warning => {}
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(span, message));
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::warning(span, message));
    }

    /// Reports an error after which all others would be noise. They are dropped, and the preprocessor's stream ends.
    #[cold]
    pub fn stop(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.errors += 1;
            self.list.push(error);
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }
}
