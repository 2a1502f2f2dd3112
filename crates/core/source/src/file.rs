//! Source files, and the trait through which included ones arrive.

use std::sync::{Arc, OnceLock};

use crate::preprocess::Lexed;

/// A named text. It is immutable and belongs to no one compile, so threads can share it.
///
/// However the file was saved, the text is UTF-8, its lines end in `\n`, and its last line is complete. The scanner
/// relies on that final newline as a sentinel.
#[derive(Debug)]
#[repr(align(128))] // Away from the reference counts, which other threads keep writing.
pub struct SourceFile {
    name: Box<str>,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
    pub(crate) lexed: OnceLock<Lexed>,
}

impl SourceFile {
    /// Decodes `bytes` as UTF-8, or as what their byte order mark says.
    pub fn new(name: &str, bytes: &[u8]) -> Arc<Self> {
        let (decoded, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut text = String::with_capacity(decoded.len() + 2);
        let mut copied = 0;
        for at in memchr::memchr_iter(b'\r', decoded.as_bytes()) {
            text.push_str(&decoded[copied..at]);
            copied = at + 1;
            if !decoded[copied..].starts_with('\n') {
                text.push('\n');
            }
        }
        text.push_str(&decoded[copied..]);
        while !text.ends_with('\n') || text.ends_with("\\\n") {
            text.push('\n');
        }
        Arc::new(Self { name: name.into(), text, line_starts: OnceLock::new(), lexed: OnceLock::new() })
    }

    /// Lexes the file now, so that the compiles that read it need not. It changes no result.
    pub fn lex_ahead(self: &Arc<Self>) {
        self.lexed.get_or_init(|| Lexed::new(self));
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The index, from 0, of the line that holds `offset`, and where that line starts.
    pub fn line_at(&self, offset: usize) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let mut starts = Vec::with_capacity(memchr::memchr_iter(b'\n', bytes).count() + 1);
            starts.push(0);
            starts.extend(memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1));
            starts
        });
        let index = starts.partition_point(|&start| start as usize <= offset) - 1;
        (index as u32, starts[index] as usize)
    }
}

/// How an `#include` names its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncludeKind {
    /// `#include "name"`
    Quoted,
    /// `#include <name>`
    Angled,
}

/// Finds the files that `#include` names.
pub trait Includer {
    /// The file that `name` means when `from` includes it, or the reason why there is none.
    ///
    /// `#pragma once` tells files apart by [`SourceFile::name`], so one file must always come under one name.
    fn include(&mut self, name: &str, kind: IncludeKind, from: &SourceFile) -> Result<Arc<SourceFile>, String>;
}

/// An [`Includer`] that has no files.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includer for NoIncludes {
    fn include(&mut self, _: &str, _: IncludeKind, _: &SourceFile) -> Result<Arc<SourceFile>, String> {
        Err("this compile was given no way to find files".into())
    }
}
