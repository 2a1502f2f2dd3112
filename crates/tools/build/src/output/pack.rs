//! Output as one pack. The crate `scoria-pack` documents the format, and reads it.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scoria::Error;

use super::{Format, Table, Writer, cannot_write, index};
use crate::cache::Blob;
use crate::digest::Digest;

pub(super) const NAME: &str = "shaders.pack";
const HEADER_SIZE: u64 = 32;
const ALIGNMENT: u64 = 8;
const NO_ARTEFACT: u32 = u32::MAX;
/// How many artefacts a thread gathers for one write.
const ARTEFACTS_PER_WRITE: usize = 64;

/// Where everything goes.
struct Layout {
    /// The distinct artefacts in order of first use, each with its offset.
    artefacts: Vec<(Blob, u64)>,
    end: u64,
    /// For each table, each row's number and then the index of each of its artefacts.
    rows: Vec<Vec<u32>>,
}

/// Writes the pack, and gives the index.
pub(super) fn write(tables: &[Table<'_>], writer: &Writer<'_>) -> Result<String, Error> {
    let layout = Layout::new(tables, &keep_for_failures(tables, writer));
    let shaders = shader_list(tables, &layout);
    let digest = Digest::of_value(&(Digest::of(&shaders), &layout.artefacts));
    let write_pack = || {
        if !writer.keep(NAME, digest) {
            writer.replace(NAME, |staged| write_file(staged, &layout, &shaders, writer))?;
            writer.record(NAME, digest);
        }
        Ok(())
    };
    let place = |table: usize, row: usize, kind: usize| {
        let width = 1 + tables[table].shader.method.recipe.kinds().len();
        let (blob, offset) = layout.artefacts.get(layout.rows[table][row * width + 1 + kind] as usize)?;
        Some(format!("{{\"offset\": {offset}, \"size\": {}}}", blob.size))
    };
    let (written, index) = rayon::join(write_pack, || index::text(tables, Format::Pack, &place));
    written.map(|()| index)
}

/// For failed permutations, moves the earlier pack's artefacts to the store. They come by table, row and kind.
fn keep_for_failures(tables: &[Table<'_>], writer: &Writer<'_>) -> FxHashMap<(usize, usize, usize), Blob> {
    let mut kept = FxHashMap::default();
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
    writer.store.flush();
    kept
}

impl Layout {
    fn new(tables: &[Table<'_>], kept: &FxHashMap<(usize, usize, usize), Blob>) -> Self {
        let (mut artefacts, mut end, mut indices) = (Vec::new(), HEADER_SIZE, FxHashMap::default());
        let mut index_of = |&blob: &Blob| {
            *indices.entry(blob.digest).or_insert_with(|| {
                artefacts.push((blob, end));
                end = (end + u64::from(blob.size)).next_multiple_of(ALIGNMENT);
                artefacts.len() as u32 - 1
            })
        };
        let mut all_rows = Vec::new();
        for (table, Table { shader, rows }) in tables.iter().enumerate() {
            let mut numbers = Vec::new();
            for (index, row) in rows.iter().enumerate() {
                numbers.push(row.number);
                numbers.extend((0..shader.method.recipe.kinds().len()).map(|kind| {
                    let blob = row.artefacts.get(kind).or_else(|| kept.get(&(table, index, kind)));
                    blob.map_or(NO_ARTEFACT, &mut index_of)
                }));
            }
            all_rows.push(numbers);
        }
        Self { artefacts, end, rows: all_rows }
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
fn shader_list(tables: &[Table<'_>], layout: &Layout) -> Vec<u8> {
    let mut sorted: Vec<_> = tables.iter().zip(&layout.rows).collect();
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

fn write_file(staged: &Path, layout: &Layout, shaders: &[u8], writer: &Writer<'_>) -> Result<(), Error> {
    let failed = |error| cannot_write(&writer.folder.join(NAME), &error);
    let file = Mutex::new(File::create(staged).map_err(failed)?);
    let write_at = |offset: u64, bytes: &[u8]| {
        let mut file = file.lock().unwrap();
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes)).map_err(failed)
    };
    let write_run = |run: &[(Blob, u64)]| {
        let (mut bytes, mut entries) = (Vec::new(), Encoder::default());
        for &(blob, offset) in run {
            let artefact = writer.read(blob)?;
            entries.0.extend(offset.to_le_bytes());
            entries.number(artefact.len());
            entries.0.extend(crc32fast::hash(&artefact).to_le_bytes());
            bytes.extend(artefact);
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT as usize), 0);
        }
        write_at(run[0].1, &bytes).map(|()| entries.0)
    };
    let entries = layout.artefacts.par_chunks(ARTEFACTS_PER_WRITE).map(write_run).collect::<Result<Vec<_>, _>>()?;

    let directory = [&(layout.artefacts.len() as u32).to_le_bytes()[..], &entries.concat(), shaders].concat();
    write_at(layout.end, &directory)?;
    let (version, checksum, size) = (1_u32, crc32fast::hash(&directory), directory.len() as u64);
    let header = [
        &b"SCORPACK"[..],
        &version.to_le_bytes(),
        &checksum.to_le_bytes(),
        &layout.end.to_le_bytes(),
        &size.to_le_bytes(),
    ];
    write_at(0, &header.concat())
}
