//! What a build needs from the compiler. A manifest's settings are the flags of `scoria compile`, so the command line
//! supplies these traits, and the two cannot come to differ.

use std::collections::BTreeMap;
use std::sync::Arc;

use scoria::{Error, Includer, PipelineLayout, Source};
use serde::{Deserialize, Serialize};

/// The value of one of a shader's keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Setting {
    /// A flag without a value, and whether it is given.
    Flag(bool),
    /// A flag that is given once for each value.
    Values(Vec<String>),
}

/// A shader's keys, apart from those about files, macros and permutations.
pub type Settings = BTreeMap<String, Setting>;

/// Why settings make no recipe.
#[derive(Debug)]
pub struct Refusal {
    /// The key that is wrong, if one is.
    pub key: Option<String>,
    pub message: String,
}

pub trait Toolchain: Sync {
    fn recipe(&self, settings: &Settings, layout: Option<PipelineLayout>) -> Result<Box<dyn Recipe>, Refusal>;
}

/// A kind of artefact.
#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    pub extension: &'static str,
}

/// One permutation to compile.
pub struct Job<'a> {
    pub source: &'a Source,
    pub defines: &'a [(&'a str, &'a str)],
    pub includer: &'a mut dyn Includer,
}

/// How to compile the permutations of the shaders that have the same settings.
pub trait Recipe: Send + Sync {
    /// What [`Self::compile`] makes, in order. The last is the reflection.
    fn kinds(&self) -> &[Kind];

    /// Preprocesses a job, and gives bytes that are equal only for jobs with equal artefacts. None if that takes the
    /// same files and macros.
    fn fingerprint(&self, job: Job<'_>) -> Option<Vec<u8>>;

    fn compile(&self, job: Job<'_>) -> Product;

    /// The flags with which `scoria compile` makes the artefact of the kind with this index.
    fn flags(&self, kind: usize) -> Vec<String>;
}

/// What a compile gives.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Product {
    /// One of each kind, or none after an error.
    pub artefacts: Vec<serde_bytes::ByteBuf>,
    pub messages: Vec<Message>,
}

/// A diagnostic in each form in which it may be shown, since a cached one outlives its source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub is_error: bool,
    /// Its place and its first line. Messages with equal headlines are shown once.
    pub headline: String,
    pub plain: String,
    pub coloured: String,
    pub json: String,
    /// The index of the kind of artefact that was being made.
    pub kind: usize,
}

impl Message {
    /// An error about a whole file.
    pub(crate) fn error(file: &str, text: &str) -> Self {
        let mut diagnostic = scoria::Diagnostic::new(scoria::Severity::Error, text);
        diagnostic.location = Some(scoria::Location::new(file, 0, 0));
        Self::new(&diagnostic, 0)
    }

    pub fn new(diagnostic: &scoria::Diagnostic, kind: usize) -> Self {
        let place = diagnostic.location.as_ref().map(|at| (&at.file, at.line, at.column));
        Self {
            is_error: diagnostic.severity == scoria::Severity::Error,
            headline: format!("{place:?} {}: {}", diagnostic.severity, diagnostic.message),
            plain: format!("{diagnostic}"),
            coloured: format!("{diagnostic:#}"),
            json: crate::report::diagnostic_json(diagnostic).to_string(),
            kind,
        }
    }
}

/// All that makes a recipe, in a form that can be hashed and sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) settings: Settings,
    /// The layout file's name and text.
    pub(crate) layout: Option<(String, Arc<str>)>,
}

impl Profile {
    pub(crate) fn layout(&self) -> Result<Option<PipelineLayout>, Error> {
        let parse = |(name, text): &(String, Arc<str>)| PipelineLayout::parse(&Source::new(name, &**text));
        self.layout.as_ref().map(parse).transpose()
    }
}
