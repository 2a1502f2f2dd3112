//! Spans, and the map from them to files and lines.
//!
//! Each reading of a file takes the next free range of one 32-bit space of offsets, so a span needs no file id.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::SourceFile;

/// A range of offsets in a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of what has no place in any file.
    pub const NONE: Self = Self { start: 0, end: 0 };

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// The smallest span that covers both.
    #[must_use]
    pub fn to(self, other: Self) -> Self {
        if self.is_none() || other.is_none() {
            return self.max(other);
        }
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A file's name: that of a file that was read, or one that `#line` gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

impl FileId {
    /// Ids are dense, from 0, which is the main file.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A place as users count it: after `#line`, from 1, with the column in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

/// From `offset` on, the line with index `i` is called line `i + shift` of `file`.
#[derive(Clone, Copy, Debug)]
struct Numbering {
    offset: u32,
    file: FileId,
    shift: u32,
}

/// One reading of a file. A header that is included twice is read twice, and may be numbered differently.
#[derive(Debug)]
struct Reading {
    base: u32,
    file: Arc<SourceFile>,
    id: FileId,
    renumberings: Vec<Numbering>,
}

/// The files of one compile.
#[derive(Debug, Default)]
pub struct SourceMap {
    readings: Vec<Reading>,
    files: Vec<(Arc<str>, Option<Arc<SourceFile>>)>,
    ids: FxHashMap<Arc<str>, FileId>,
}

impl SourceMap {
    /// The most text that one compile reads, counting a file each time that it is included.
    pub(crate) const MAX_BYTES: usize = 1 << 28;

    /// Gives `file` a range of offsets and returns its first, unless that would pass [`Self::MAX_BYTES`].
    pub(crate) fn add(&mut self, file: &Arc<SourceFile>) -> Option<u32> {
        let base = self.readings.last().map_or(0, |last| last.base + last.file.text().len() as u32) + 1;
        if base as usize + file.text().len() > Self::MAX_BYTES {
            return None;
        }
        let id = self.id(file.name());
        self.files[id.index()].1.get_or_insert_with(|| file.clone());
        self.readings.push(Reading { base, file: file.clone(), id, renumberings: Vec::new() });
        Some(base)
    }

    fn id(&mut self, name: &str) -> FileId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let (id, name) = (FileId(self.files.len() as u32), Arc::<str>::from(name));
        self.files.push((name.clone(), None));
        self.ids.insert(name, id);
        id
    }

    /// Records a `#line` whose newline is at `newline`: the line after it is `line`, of the file `name` if given.
    pub(crate) fn renumber(&mut self, newline: u32, line: u32, name: Option<&str>) {
        let Some(index) = self.reading_index(newline) else { return };
        let named = name.map(|name| self.id(name));
        let reading = &mut self.readings[index];
        let next_index = reading.file.line_at((newline - reading.base) as usize).0 + 1;
        let file = named.or(reading.renumberings.last().map(|last| last.file)).unwrap_or(reading.id);
        reading.renumberings.push(Numbering { offset: newline + 1, file, shift: line.wrapping_sub(next_index) });
    }

    fn reading_index(&self, offset: u32) -> Option<usize> {
        self.readings.partition_point(|reading| reading.base <= offset).checked_sub(1)
    }

    /// Where `span` starts. It costs three binary searches.
    pub fn location(&self, span: Span) -> Option<Location> {
        let reading = &self.readings[self.reading_index(span.start)?];
        let offset = (span.start - reading.base) as usize;
        let (index, line_start) = reading.file.line_at(offset);
        let earlier = reading.renumberings.partition_point(|numbering| numbering.offset <= span.start);
        let (file, shift) = reading.renumberings[..earlier].last().map_or((reading.id, 1), |it| (it.file, it.shift));
        Some(Location { file, line: index.wrapping_add(shift), column: (offset - line_start) as u32 + 1 })
    }

    /// The file in which `span` starts, and the part of its text that the span covers.
    pub fn resolve(&self, span: Span) -> Option<(&Arc<SourceFile>, Range<usize>)> {
        let Reading { base, file, .. } = &self.readings[self.reading_index(span.start)?];
        let clamp = |offset: u32| file.text().floor_char_boundary((offset.max(span.start) - base) as usize);
        Some((file, clamp(span.start)..clamp(span.end)))
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        self.resolve(span).map_or("", |(file, range)| &file.text()[range])
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.index()].0
    }

    /// The file that was read under this name; none where the name came from `#line` alone.
    pub fn file(&self, file: FileId) -> Option<&SourceFile> {
        self.files[file.index()].1.as_deref()
    }

    /// Every name so far, in order of first appearance.
    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }
}
