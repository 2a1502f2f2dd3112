//! The files of one build, each read once, and the trail of those that one permutation reads.
//!
//! A trail records each search and its answer, not only the files that were found. Asking again therefore notices a new
//! header that shadows an old one.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};
use scoria::{Include, Includer, Source};
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::disk::Stamp;

#[derive(Debug)]
pub(crate) struct File {
    pub(crate) source: Source,
    /// Of the decoded text, so that how a file is saved makes no difference.
    pub(crate) digest: Digest,
    /// The same for every name of one file.
    identity: Digest,
}

impl File {
    pub(crate) fn new(source: Source, identity: &[u8]) -> Arc<Self> {
        Arc::new(Self { digest: Digest::of(source.text().as_bytes()), source, identity: Digest::of(identity) })
    }
}

/// A search for a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Lookup {
    /// A file that the manifest names.
    Named(String),
    Included {
        name: String,
        angled: bool,
        from: String,
        windows_style: bool,
    },
}

impl Lookup {
    fn is(&self, include: Include<'_>) -> bool {
        matches!(self, Self::Included { name, angled, from, .. }
            if name == include.name && *angled == include.angled && from == include.from)
    }
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) lookup: Lookup,
    pub(crate) file: Result<Arc<File>, String>,
    /// Changes if anything about the answer does.
    pub(crate) digest: Digest,
}

impl Answer {
    pub(crate) fn new(lookup: Lookup, file: Result<Arc<File>, String>) -> Arc<Self> {
        let found = file.as_ref().map(|file| (file.source.name(), file.digest, file.identity));
        Arc::new(Self { digest: Digest::of_value(&(&lookup, found)), lookup, file })
    }
}

/// What was at a path when the build first looked.
#[derive(Debug)]
struct Probe {
    stamp: Option<Stamp>,
    file: Result<Arc<File>, (ErrorKind, String)>,
}

/// Names are paths from the manifest's folder, so that output does not depend on where that is.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub(crate) root: PathBuf,
    probes: Mutex<BTreeMap<PathBuf, Arc<OnceLock<Probe>>>>,
}

impl Sources {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), probes: Mutex::default() }
    }

    pub(crate) fn read(&self, name: &Path) -> io::Result<Arc<File>> {
        let slot = self.probes.lock().unwrap().entry(name.to_owned()).or_default().clone();
        let probe = slot.get_or_init(|| {
            let path = self.root.join(name);
            // Taken first, so that an edit during the read counts as a change.
            let stamp = Stamp::of(&path);
            let mut bytes = Vec::new();
            let file = scoria_fs::search::read(&path, &mut bytes).and_then(|()| {
                let source = Source::new(&name.to_string_lossy(), bytes);
                Ok(File::new(source, path.canonicalize()?.as_os_str().as_encoded_bytes()))
            });
            Probe { stamp, file: file.map_err(|error| (error.kind(), error.to_string())) }
        });
        probe.file.clone().map_err(|(kind, message)| io::Error::new(kind, message))
    }

    /// The files that have been read so far, under any name.
    pub(crate) fn read_so_far(&self) -> FileSet {
        let probes = self.probes.lock().unwrap();
        FileSet(probes.values().filter_map(|slot| Some(slot.get()?.file.as_ref().ok()?.identity)).collect())
    }

    /// Whether a file that was read has changed, or one that was looked for has appeared.
    pub(crate) fn have_changed(&self) -> bool {
        let probes = self.probes.lock().unwrap();
        probes.iter().any(|(name, slot)| slot.get().is_some_and(|it| it.stamp != Stamp::of(&self.root.join(name))))
    }
}

pub(crate) struct FileSet(FxHashSet<Digest>);

impl FileSet {
    pub(crate) fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.0.contains(&Digest::of(path.as_os_str().as_encoded_bytes())))
    }
}

/// The searches of all shaders that have the same include folders.
#[derive(Debug)]
pub(crate) struct Finder {
    sources: Arc<Sources>,
    pub(crate) folders: Vec<PathBuf>,
    answers: RwLock<FxHashMap<Lookup, Arc<Answer>>>,
}

impl Finder {
    pub(crate) fn new(sources: Arc<Sources>, folders: Vec<PathBuf>) -> Self {
        Self { sources, folders, answers: RwLock::default() }
    }

    pub(crate) fn answer(&self, lookup: &Lookup) -> Arc<Answer> {
        if let Some(known) = self.answers.read().unwrap().get(lookup) {
            return known.clone();
        }
        let file = match lookup {
            Lookup::Named(name) => self.sources.read(name.as_ref()).map_err(|error| format!("cannot read it: {error}")),
            Lookup::Included { name, angled, from, windows_style } => {
                let mut include = Include::new(name, *angled, from);
                include.windows_style = *windows_style;
                let beside = Path::new(from).parent().filter(|_| !angled).map(Path::to_owned);
                let folders = beside.into_iter().chain(self.folders.iter().cloned()).collect();
                scoria_fs::search::find(include, &self.sources.root, folders, |path| self.sources.read(path))
            }
        };
        let answer = Answer::new(lookup.clone(), file);
        self.answers.write().unwrap().entry(lookup.clone()).or_insert(answer).clone()
    }
}

/// The distinct searches of one compile, in order. The first is for its source.
#[derive(Debug)]
pub(crate) struct Trail(pub(crate) Vec<Arc<Answer>>);

impl Trail {
    /// The answer's file, under the first name by which this trail met it: `#pragma once` goes by names.
    pub(crate) fn file<'a>(&'a self, answer: &'a Answer) -> Result<&'a Arc<File>, &'a String> {
        let file = answer.file.as_ref()?;
        let mut files = self.0.iter().filter_map(|answer| answer.file.as_ref().ok());
        Ok(files.find(|first| first.identity == file.identity).unwrap_or(file))
    }

    pub(crate) fn source(&self) -> Result<Source, String> {
        self.lexed(&self.0[0])
    }

    fn lexed(&self, answer: &Answer) -> Result<Source, String> {
        let source = &self.file(answer)?.source;
        scoria::batch::lex_ahead(source);
        Ok(source.clone())
    }

    fn find(&self, include: Include<'_>) -> Option<Result<Source, String>> {
        self.0.iter().find(|answer| answer.lookup.is(include)).map(|answer| self.lexed(answer))
    }

    /// Stands for the names and the texts of its files, wherever they lie.
    pub(crate) fn digest(&self) -> Digest {
        let files = self.0.iter().map(|answer| self.file(answer).map(|file| (file.source.name(), file.digest)));
        Digest::of_value(&files.collect::<Vec<_>>())
    }
}

/// Finds only what the trail has.
impl Includer for &Trail {
    fn include(&mut self, include: Include<'_>) -> Result<Source, String> {
        self.find(include).unwrap_or_else(|| Err("preprocessing had stopped before this line".into()))
    }
}

/// Finds files on disk, and adds them to a trail.
pub(crate) struct Recorder<'a> {
    pub(crate) finder: &'a Finder,
    pub(crate) trail: Trail,
}

impl Includer for Recorder<'_> {
    fn include(&mut self, include: Include<'_>) -> Result<Source, String> {
        self.trail.find(include).unwrap_or_else(|| {
            let Include { name, angled, from, windows_style, .. } = include;
            let lookup = Lookup::Included { name: name.into(), angled, from: from.into(), windows_style };
            let answer = self.finder.answer(&lookup);
            self.trail.0.push(answer.clone());
            self.trail.lexed(&answer)
        })
    }
}
