//! Values by key, in segments. Whatever is read is checked against its digest, and what fails is simply not there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, RwLock};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::segment::{self, Row};
use crate::digest::Digest;
use crate::disk::read_at;

/// About what a kill loses.
const BLOCK_SIZE: usize = 1 << 20;
/// Segments are removed whole, so this is how finely the cache's size is kept.
const SEGMENT_SIZE: u64 = 64 << 20;

/// A value that is stored under its own digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub(crate) digest: Digest,
    pub(crate) size: u32,
}

pub(crate) struct Store {
    folder: PathBuf,
    compiler: Digest,
    segments: Vec<EarlierSegment>,
    /// In order of key. A key comes again if two builds made it at once, or one replaced a damaged value.
    earlier: Vec<EarlierEntry>,
    added: RwLock<Added>,
    writer: Mutex<Writer>,
}

struct EarlierSegment {
    path: PathBuf,
    /// Opened at its first use and kept, so that another build may remove it meanwhile.
    file: OnceLock<Option<File>>,
}

struct EarlierEntry {
    row: Row,
    segment: u32,
    offset: u64,
    is_checked: AtomicBool,
}

/// Where a block of this build's went.
enum Home {
    /// With the offset of its values.
    Segment(Arc<File>, u64),
    Memory(Vec<u8>),
}

#[derive(Default)]
struct Added {
    /// Each with its block, and its offset among that block's values.
    entries: FxHashMap<Digest, (Row, Arc<OnceLock<Home>>, usize)>,
    open: Block,
}

#[derive(Default)]
struct Block {
    rows: Vec<Row>,
    values: Vec<u8>,
    home: Arc<OnceLock<Home>>,
}

#[derive(Default)]
struct Writer {
    /// With its size.
    segment: Option<(Arc<File>, u64)>,
    /// Once there is one, blocks stay in memory.
    error: Option<io::Error>,
}

impl Store {
    /// Reads the tables of the segments that this compiler made.
    pub(super) fn open(folder: &Path, compiler: Digest) -> Self {
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let segment = |path| EarlierSegment { path, file: OnceLock::new() };
        let segments: Vec<_> = paths.filter(|path| segment::is_of(path, compiler)).map(segment).collect();
        let entries = |(index, segment): (usize, &EarlierSegment)| {
            let entries = File::open(&segment.path).map(|file| segment::read(&file).0).unwrap_or_default();
            let entry =
                move |(row, offset)| EarlierEntry { row, segment: index as u32, offset, is_checked: false.into() };
            entries.into_iter().map(entry)
        };
        let mut earlier: Vec<_> = segments.par_iter().enumerate().flat_map_iter(entries).collect();
        earlier.par_sort_unstable_by_key(|entry| entry.row.key);
        let (added, writer) = Default::default();
        Self { folder: folder.to_owned(), compiler, segments, earlier, added, writer }
    }

    pub(crate) fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let added = self.added.read().unwrap();
        let Some((row, home, start)) = added.entries.get(&key).cloned() else {
            drop(added);
            return self.earlier_entries(key).find_map(|entry| self.read_earlier(entry));
        };
        let copy_from = |values: &[u8]| Some(values[start..][..row.size as usize].to_vec());
        if Arc::ptr_eq(&home, &added.open.home) {
            return copy_from(&added.open.values);
        }
        drop(added);
        // Another thread may be writing the block.
        match home.wait() {
            Home::Segment(file, offset) => read_checked(file, offset + start as u64, row),
            Home::Memory(values) => copy_from(values),
        }
    }

    /// Whether an earlier build left a sound value.
    pub(crate) fn had(&self, key: Digest) -> bool {
        self.earlier_entries(key).any(|it| it.is_checked.load(Ordering::Relaxed) || self.read_earlier(it).is_some())
    }

    fn earlier_entries(&self, key: Digest) -> impl Iterator<Item = &EarlierEntry> {
        let first = self.earlier.partition_point(|entry| entry.row.key < key);
        self.earlier[first..].iter().take_while(move |entry| entry.row.key == key)
    }

    fn read_earlier(&self, entry: &EarlierEntry) -> Option<Vec<u8>> {
        let segment = &self.segments[entry.segment as usize];
        let file = segment.file.get_or_init(|| File::open(&segment.path).ok()).as_ref()?;
        read_checked(file, entry.offset, entry.row).inspect(|_| entry.is_checked.store(true, Ordering::Relaxed))
    }

    pub(crate) fn put_blob(&self, value: &[u8]) -> Blob {
        let digest = Digest::of(value);
        if !self.had(digest) {
            self.add(Row { key: digest, digest, size: value.len() as u32 }, value);
        }
        Blob { digest, size: value.len() as u32 }
    }

    pub(crate) fn put(&self, key: Digest, value: &[u8]) {
        self.add(Row { key, digest: Digest::of(value), size: value.len() as u32 }, value);
    }

    fn add(&self, row: Row, value: &[u8]) {
        let mut added = self.added.write().unwrap();
        let Added { entries, open } = &mut *added;
        entries.entry(row.key).or_insert_with(|| {
            let start = open.values.len();
            open.rows.push(row);
            open.values.extend_from_slice(value);
            (row, open.home.clone(), start)
        });
        if open.values.len() >= BLOCK_SIZE {
            let next = Block { values: Vec::with_capacity(2 * BLOCK_SIZE), ..Block::default() };
            let full = std::mem::replace(open, next);
            drop(added);
            self.write(full);
        }
    }

    pub(crate) fn flush(&self) {
        let last = std::mem::take(&mut self.added.write().unwrap().open);
        if !last.rows.is_empty() {
            self.write(last);
        }
    }

    fn write(&self, block: Block) {
        let head = segment::head(&block.rows);
        let mut writer = self.writer.lock().unwrap();
        let home = match writer.error {
            None => self.append(&mut writer, &head, &block.values).map_err(|error| writer.error = Some(error)).ok(),
            Some(_) => None,
        };
        block.home.get_or_init(|| home.unwrap_or(Home::Memory(block.values)));
    }

    fn append(&self, writer: &mut Writer, head: &[u8], values: &[u8]) -> io::Result<Home> {
        let (file, size) = match writer.segment.take().filter(|&(_, size)| size < SEGMENT_SIZE) {
            Some(segment) => segment,
            None => (Arc::new(segment::create(&self.folder, self.compiler)?), 0),
        };
        (&*file).write_all(head)?;
        (&*file).write_all(values)?;
        let offset = size + head.len() as u64;
        writer.segment = Some((file.clone(), offset + values.len() as u64));
        Ok(Home::Segment(file, offset))
    }

    /// Marks the segments that were used as recent, and says why values were not kept, if they were not.
    pub(crate) fn close(self) -> Option<io::Error> {
        self.flush();
        for segment in self.segments.iter().filter(|segment| segment.file.get().is_some()) {
            _ = File::options().write(true).open(&segment.path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        self.writer.into_inner().unwrap().error
    }
}

fn read_checked(file: &File, offset: u64, row: Row) -> Option<Vec<u8>> {
    read_at(file, offset, row.size as usize).ok().filter(|value| Digest::of(value) == row.digest)
}
