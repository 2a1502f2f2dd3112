//! Output as one pack. The crate `scoria-pack` documents the format, and reads it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scoria::Error;

use super::{Format, Staged, Table, Writer, cannot_write, index};
use crate::cache::Blob;
use crate::compile::Task;
use crate::digest::Digest;

pub(super) const NAME: &str = "shaders.pack";
const VERSION: u32 = 1;
const HEADER_SIZE: u64 = 32;
const ALIGNMENT: u64 = 8;
const NO_ARTEFACT: u32 = u32::MAX;
/// How many artefacts a thread gathers for one write.
const RUN_LENGTH: usize = 64;

/// By the indices of table, row and kind.
type Kept = BTreeMap<(usize, usize, usize), Blob>;

/// A pack that is being written.
pub(super) struct Packer {
    file: Mutex<File>,
    staged: Staged,
    layout: Mutex<Layout>,
    /// The directory's entries for each run that has been written.
    entries: Mutex<FxHashMap<usize, Vec<u8>>>,
}

/// Where artefacts go: in the order of their tasks, whichever finishes first.
#[derive(Default)]
struct Layout {
    /// The distinct artefacts, each with its offset.
    artefacts: Vec<(Blob, u64)>,
    indices: FxHashMap<Digest, u32>,
    placed_tasks: usize,
    claimed_runs: usize,
}

impl Packer {
    pub(super) fn new(writer: &Writer<'_>) -> Result<Self, Error> {
        let staged = Staged::new(writer.folder, NAME);
        let file = File::create(&staged.0).map_err(|error| cannot_write(&writer.folder.join(NAME), &error))?;
        Ok(Self { file: file.into(), staged, layout: Mutex::default(), entries: Mutex::default() })
    }

    /// Writes the next run if it is ready. If that fails, [`Self::finish`] tries again and has the error.
    pub(super) fn keep_up(&self, tasks: &[Task<'_>], writer: &Writer<'_>) {
        let Some((index, run)) = self.layout.try_lock().ok().and_then(|mut layout| layout.claim_run(tasks)) else {
            return;
        };
        if let Ok(entries) = self.write_run(&run, writer) {
            self.entries.lock().unwrap().insert(index, entries);
        }
    }

    /// Puts the pack in place, and gives the index.
    pub(super) fn finish(self, tasks: &[Task<'_>], tables: &[Table<'_>], writer: &Writer<'_>) -> Result<String, Error> {
        let mut layout = std::mem::take(&mut *self.layout.lock().unwrap());
        let kept = keep_for_failures(tables, writer);
        layout.place_finished(tasks);
        kept.values().for_each(|&blob| layout.place(blob));
        let rows = layout.rows(tables, &kept);

        let write_pack = || {
            let shaders = shader_list(tables, &rows);
            let digest = Digest::of_value(&(Digest::of(&shaders), &layout.artefacts));
            if !writer.keep(NAME, digest) {
                self.write_rest(&layout, &shaders, writer)?;
                drop(self.file);
                self.staged.move_to(&writer.folder.join(NAME))?;
                writer.count.fetch_add(1, Ordering::Relaxed);
                writer.record(NAME, digest);
            }
            Ok(())
        };
        let place = |table: usize, row: usize, kind: usize| {
            let width = 1 + tables[table].shader.method.recipe.kinds().len();
            let (blob, offset) = layout.artefacts.get(rows[table][row * width + 1 + kind] as usize)?;
            Some(format!("{{\"offset\": {offset}, \"size\": {}}}", blob.size))
        };
        let (written, index) = rayon::join(write_pack, || index::text(tables, Format::Pack, &place));
        written.map(|()| index)
    }

    fn write_rest(&self, layout: &Layout, shaders: &[u8], writer: &Writer<'_>) -> Result<(), Error> {
        let done = std::mem::take(&mut *self.entries.lock().unwrap());
        let entries = |(index, run)| done.get(&index).cloned().map_or_else(|| self.write_run(run, writer), Ok);
        let entries: Vec<_> =
            layout.artefacts.par_chunks(RUN_LENGTH).enumerate().map(entries).collect::<Result<_, _>>()?;

        let directory = [&(layout.artefacts.len() as u32).to_le_bytes()[..], &entries.concat(), shaders].concat();
        let (checksum, offset, size) = (crc32fast::hash(&directory), layout.end(), directory.len() as u64);
        self.write_at(offset, &directory, writer)?;
        let header = [
            &b"SCORPACK"[..],
            &VERSION.to_le_bytes(),
            &checksum.to_le_bytes(),
            &offset.to_le_bytes(),
            &size.to_le_bytes(),
        ];
        self.write_at(0, &header.concat(), writer)
    }

    /// Gives the directory's entries for the run.
    fn write_run(&self, run: &[(Blob, u64)], writer: &Writer<'_>) -> Result<Vec<u8>, Error> {
        let (start, mut entries) = (run[0].1, Encoder::default());
        let mut bytes = Vec::with_capacity((end_of(run[run.len() - 1]) - start) as usize);
        for &(blob, offset) in run {
            let artefact = writer.read(blob)?;
            entries.0.extend(offset.to_le_bytes());
            entries.number(artefact.len());
            entries.0.extend(crc32fast::hash(&artefact).to_le_bytes());
            bytes.extend(artefact);
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT as usize), 0);
        }
        self.write_at(start, &bytes, writer).map(|()| entries.0)
    }

    fn write_at(&self, offset: u64, bytes: &[u8], writer: &Writer<'_>) -> Result<(), Error> {
        let mut file = self.file.lock().unwrap();
        let written = file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes));
        written.map_err(|error| cannot_write(&writer.folder.join(NAME), &error))
    }
}

/// For failed permutations, moves the earlier pack's artefacts to the store.
fn keep_for_failures(tables: &[Table<'_>], writer: &Writer<'_>) -> Kept {
    let mut kept = Kept::new();
    let has_failures = tables.iter().flat_map(|table| &table.rows).any(|row| row.artefacts.is_empty());
    let bytes = has_failures.then(|| fs::read(writer.folder.join(NAME)).ok()).flatten().unwrap_or_default();
    let Ok(pack) = scoria_pack::Pack::new(&bytes) else { return kept };
    for (table, Table { shader, rows }) in tables.iter().enumerate() {
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.artefacts.is_empty()) {
            let values: Vec<_> = shader.macros.values(row.number).map(|(name, value)| (name, value.label())).collect();
            let Ok(earlier) = pack.shader(&shader.name).and_then(|shader| shader.permutation(&values)) else {
                continue;
            };
            for (kind_index, kind) in shader.method.recipe.kinds().iter().enumerate() {
                kept.extend(
                    earlier.get(&kind.name).map(|bytes| ((table, index, kind_index), writer.store.put_blob(bytes))),
                );
            }
        }
    }
    kept
}

/// Where the artefact after this one starts.
fn end_of((blob, offset): (Blob, u64)) -> u64 {
    (offset + u64::from(blob.size)).next_multiple_of(ALIGNMENT)
}

impl Layout {
    fn end(&self) -> u64 {
        self.artefacts.last().copied().map_or(HEADER_SIZE, end_of)
    }

    fn place(&mut self, blob: Blob) {
        let offset = self.end();
        self.indices.entry(blob.digest).or_insert_with(|| {
            self.artefacts.push((blob, offset));
            self.artefacts.len() as u32 - 1
        });
    }

    /// Places the artefacts of the tasks before the first that is unfinished.
    fn place_finished(&mut self, tasks: &[Task<'_>]) {
        for task in tasks[self.placed_tasks..].iter().take_while(|task| task.is_finished()) {
            task.outcome().artefacts.iter().for_each(|&blob| self.place(blob));
            self.placed_tasks += 1;
        }
    }

    /// The next run and its index, if all of it has been placed.
    fn claim_run(&mut self, tasks: &[Task<'_>]) -> Option<(usize, Vec<(Blob, u64)>)> {
        self.place_finished(tasks);
        let index = self.claimed_runs;
        let run = self.artefacts.chunks_exact(RUN_LENGTH).nth(index)?;
        self.claimed_runs += 1;
        Some((index, run.to_vec()))
    }

    /// For each table, each row's number and then the index of each of its artefacts.
    fn rows(&self, tables: &[Table<'_>], kept: &Kept) -> Vec<Vec<u32>> {
        let numbers = |(table, Table { shader, rows }): (usize, &Table<'_>)| {
            let numbers = rows.par_iter().enumerate().flat_map_iter(|(index, row)| {
                let artefacts = (0..shader.method.recipe.kinds().len()).map(move |kind| {
                    let blob = row.artefacts.get(kind).or_else(|| kept.get(&(table, index, kind)));
                    blob.map_or(NO_ARTEFACT, |blob| self.indices[&blob.digest])
                });
                std::iter::once(row.number).chain(artefacts)
            });
            numbers.collect()
        };
        tables.par_iter().enumerate().map(numbers).collect()
    }
}

#[derive(Default)]
struct Encoder(Vec<u8>);

impl Encoder {
    fn number(&mut self, number: usize) {
        self.0.extend((number as u32).to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.0.extend(text.as_bytes());
    }

    fn list<T>(&mut self, items: &[T], encode: impl Fn(&mut Self, &T)) {
        self.number(items.len());
        items.iter().for_each(|item| encode(self, item));
    }
}

/// The second half of the directory.
fn shader_list(tables: &[Table<'_>], rows: &[Vec<u32>]) -> Vec<u8> {
    let mut sorted: Vec<_> = tables.iter().zip(rows).collect();
    sorted.sort_by_key(|(table, _)| &table.shader.name);
    let mut encoder = Encoder::default();
    encoder.list(&sorted, |encoder, (Table { shader, rows }, numbers)| {
        encoder.text(&shader.name);
        encoder.list(shader.method.recipe.kinds(), |encoder, kind| encoder.text(&kind.name));
        encoder.list(&shader.macros.switches, |encoder, switch| {
            encoder.text(&switch.name);
            encoder.list(&switch.values, |encoder, value| encoder.text(value.label()));
        });
        encoder.number(rows.len());
        encoder.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    });
    encoder.0
}
