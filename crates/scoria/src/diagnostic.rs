//! Errors and warnings.

use std::fmt;
use std::ops::Range;

use crate::Source;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on.
    Warning,
}

/// `error` or `warning`.
impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// A place in a file, as `#line` numbers it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Location {
    /// The [`Source::name`], or the name that `#line` gave.
    pub file: String,
    /// From 1; 0 where the place is the whole file.
    pub line: u32,
    /// In characters from 1; 0 where it is not known.
    pub column: u32,
    pub(crate) excerpt: Option<(Source, Range<usize>)>,
}

impl Location {
    /// A place for which there is no text to show.
    pub fn new(file: &str, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column, excerpt: None }
    }

    /// The place of some bytes of [`Source::text`], which a diagnostic then shows.
    pub fn in_source(source: &Source, bytes: Range<usize>) -> Self {
        let text = source.text();
        let start = text.floor_char_boundary(bytes.start.min(text.len() - 1));
        let end = text.floor_char_boundary(bytes.end).max(start);
        let (index, line_start) = source.0.line_at(start);
        let column = text[line_start..start].chars().count() as u32 + 1;
        Self { excerpt: Some((source.clone(), start..end)), ..Self::new(source.name(), index + 1, column) }
    }
}

/// A remark on a place that bears on a [`Diagnostic`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Label {
    /// The place.
    pub location: Location,
    /// The remark.
    pub message: String,
}

/// One error or warning. `Display` shows it with excerpts of the source, and `{:#}` adds a terminal's colours.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error.
    pub severity: Severity,
    /// What is wrong, in one line. The wording may change in any release.
    pub message: String,
    /// The broken rule's name in the Vulkan specification, if it has one.
    pub vuid: Option<String>,
    /// Where it is, if it has a place.
    pub location: Option<Location>,
    /// Remarks on that place and on others.
    pub labels: Vec<Label>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// What might be changed.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// A diagnostic with a message and nothing else, for tools that report faults of their own beside Scoria's.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        let (labels, notes, help) = Default::default();
        Self { severity, message: message.into(), vuid: None, location: None, labels, notes, help }
    }
}

/// Why some work failed: at least one error, with any warnings. `Display` shows them all.
#[derive(Clone)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The errors and warnings, in the order in which they were found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn message(message: impl fmt::Display) -> Self {
        Diagnostic::new(Severity::Error, message.to_string()).into()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl Extend<Diagnostic> for Error {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.diagnostics.extend(diagnostics);
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n\n" })?;
            diagnostic.fmt(f)?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` and `main` show something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl std::error::Error for Error {}
