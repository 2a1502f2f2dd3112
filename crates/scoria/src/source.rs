//! Source files, and how included ones are found.

use std::sync::Arc;

use scoria_source::SourceFile;

use crate::{Diagnostic, Error, Location, Severity};

/// A named source text. Clones share the text, and threads may share them.
#[derive(Clone, Debug)]
pub struct Source(pub(crate) Arc<SourceFile>);

impl Source {
    /// Takes a file's contents as they were saved: UTF-8, or UTF-16 with a byte order mark, with any line endings.
    ///
    /// The name appears in diagnostics, and its extension gives the [`Stage`](crate::Stage).
    pub fn new(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self(SourceFile::new(name, contents.as_ref()))
    }

    /// The name that it was made with.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// The decoded text, in which every line ends in `\n`.
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// An error about the file as a whole.
    pub(crate) fn error(&self, message: &str) -> Diagnostic {
        Diagnostic { location: Some(Location::new(self.name(), 0, 0)), ..Diagnostic::new(Severity::Error, message) }
    }

    /// Nearly every binary format has a zero byte in its header, or starts with a byte that is no character.
    #[doc(hidden)]
    pub fn require_text(&self) -> Result<(), Error> {
        let start = &self.text().as_bytes()[..self.text().len().min(256)];
        let is_binary = start.contains(&0) || self.text().starts_with(char::REPLACEMENT_CHARACTER);
        if is_binary { Err(self.error("this is binary data, not source text").into()) } else { Ok(()) }
    }
}

/// An `#include` directive.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Include<'a> {
    /// The text between the quotes or the angle brackets.
    pub name: &'a str,
    /// Whether it is written `<name>` rather than `"name"`.
    pub angled: bool,
    /// The [`Source::name`] of the file that holds the directive.
    pub from: &'a str,
    /// Whether the name may have been written for Windows, with backslashes or in another letter case, as HLSL's are.
    pub windows_style: bool,
}

impl<'a> Include<'a> {
    /// A directive to hand to an [`Includer`], as when one wraps another.
    pub fn new(name: &'a str, angled: bool, from: &'a str) -> Self {
        Self { name, angled, from, windows_style: false }
    }
}

/// Finds the files that `#include` names. A closure of the same signature as [`Self::include`] is one too.
pub trait Includer {
    /// Returns the file, or the reason why there is none.
    ///
    /// `#pragma once` tells files apart by [`Source::name`], so one file must always come under one name.
    fn include(&mut self, include: Include<'_>) -> Result<Source, String>;
}

impl<F: FnMut(Include<'_>) -> Result<Source, String>> Includer for F {
    fn include(&mut self, include: Include<'_>) -> Result<Source, String> {
        self(include)
    }
}
