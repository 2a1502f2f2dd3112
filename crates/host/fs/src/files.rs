//! The files of one compile.

use std::path::{Path, PathBuf};
use std::{fs, io};

use scoria::{Include, Includer, Source};

use crate::search;

/// Reads the files of one compile, each once, and remembers which they were.
///
/// `#include "name"` looks beside the file that holds it, then in the search folders in order. `#include <name>` looks
/// only in the search folders. An HLSL include that is not found as it is written is looked for again as Windows
/// would: with backslashes between its parts, and in any letter case.
#[derive(Debug)]
pub struct Files {
    root: PathBuf,
    folders: Vec<PathBuf>,
    searches_outer_folders: bool,
    entries: Vec<Entry>,
    /// Kept between files, which saves touching fresh memory for each.
    buffer: Vec<u8>,
}

#[derive(Debug)]
struct Entry {
    path: PathBuf,
    source: Source,
    /// The entry that first included it, which is an earlier one.
    parent: Option<usize>,
}

impl Files {
    /// Takes the search folders, as `-I` gives them.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let folders = folders.into_iter().map(Into::into).collect();
        Self { root: PathBuf::new(), folders, searches_outer_folders: false, entries: Vec::new(), buffer: Vec::new() }
    }

    /// Makes `#include "name"` also look beside each file further out, before the search folders, as glslang does.
    #[must_use]
    pub fn searching_outer_folders(self) -> Self {
        Self { searches_outer_folders: true, ..self }
    }

    /// Makes relative paths start from `root`, not from the working folder. Names and [`Self::paths`] leave it out.
    #[must_use]
    pub fn relative_to(self, root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), ..self }
    }

    /// Reads a file. Its path is its name.
    pub fn read(&mut self, path: impl AsRef<Path>) -> io::Result<Source> {
        self.load(path.as_ref(), None)
    }

    /// Takes a file that the caller has read, as [`Self::read`] would have.
    pub fn add(&mut self, path: impl AsRef<Path>, contents: &[u8]) -> Source {
        let source = Source::new(&path.as_ref().to_string_lossy(), contents);
        self.entries.push(Entry { path: path.as_ref().to_owned(), source: source.clone(), parent: None });
        source
    }

    /// The files read so far, in order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| entry.path.as_path())
    }

    fn load(&mut self, path: &Path, parent: Option<usize>) -> io::Result<Source> {
        if let Some(known) = self.entries.iter().find(|entry| entry.path.as_os_str() == path.as_os_str()) {
            return Ok(known.source.clone());
        }
        self.buffer.clear();
        search::read(&self.root.join(path), &mut self.buffer)?;
        let source = Source::new(&path.to_string_lossy(), &self.buffer);

        // One file can be reached by several paths. Equal texts are rare, so the system is seldom asked.
        let real = |path: &Path| fs::canonicalize(self.root.join(path));
        for known in self.entries.iter().filter(|entry| entry.source.text() == source.text()) {
            if real(&known.path).is_ok_and(|known| real(path).is_ok_and(|path| path == known)) {
                return Ok(known.source.clone());
            }
        }
        self.entries.push(Entry { path: path.to_owned(), source: source.clone(), parent });
        Ok(source)
    }

    /// Where to look for a file that the entry `from` includes.
    fn search_path(&self, include: Include<'_>, from: Option<usize>) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if !include.angled {
            let includer = from.map_or(Path::new(include.from), |index| &self.entries[index].path);
            let parent = |index: Option<usize>| self.entries[index?].parent.filter(|_| self.searches_outer_folders);
            let outer = std::iter::successors(parent(from), |&index| parent(Some(index)));
            let files = [includer].into_iter().chain(outer.map(|index| self.entries[index].path.as_path()));
            folders.extend(files.filter_map(Path::parent).map(Path::to_owned));
        }
        folders.extend_from_slice(&self.folders);
        folders
    }
}

impl Includer for Files {
    fn include(&mut self, include: Include<'_>) -> Result<Source, String> {
        let from = self.entries.iter().position(|entry| entry.source.name() == include.from);
        search::find(include, &self.root.clone(), self.search_path(include, from), |path| self.load(path, from))
    }
}
