//! Output as a file for each distinct artefact.
//!
//! A shader without switches has files that are named after it. The others share files that are named after their
//! contents.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scoria::Error;

use super::index::{self, Earlier};
use super::{Format, Table, Writer, c_headers, object_name};
use crate::Kind;
use crate::digest::Digest;

/// The files of the tables' artefacts.
pub(super) struct Names<'a> {
    tables: &'a [Table<'a>],
    format: Format,
    /// For failed permutations, the files that an earlier build made, by the indices of table, row and kind.
    kept: FxHashMap<(usize, usize, usize), String>,
}

impl Names<'_> {
    pub(super) fn get(&self, table: usize, row: usize, kind: usize) -> Option<Cow<'_, str>> {
        let Table { shader, rows } = &self.tables[table];
        let Some(blob) = rows[row].artefacts.get(kind) else {
            return self.kept.get(&(table, row, kind)).map(Cow::from);
        };
        let kinds = shader.method.recipe.kinds();
        let extension = [kinds[kind].extension, if self.is_header(kinds, kind) { ".h" } else { "" }].concat();
        Some(Cow::Owned(if shader.macros.switches.is_empty() {
            format!("{}.{extension}", shader.stem())
        } else {
            object_name(blob.digest, &extension)
        }))
    }

    /// Reflection stays JSON.
    fn is_header(&self, kinds: &[Kind], kind: usize) -> bool {
        self.format == Format::CHeaders && kind + 1 < kinds.len()
    }
}

/// Writes all but the index, and gives that.
pub(super) fn write(
    tables: &[Table<'_>],
    format: Format,
    earlier: &Earlier<'_>,
    writer: &Writer<'_>,
) -> Result<String, Error> {
    let kept =
        if earlier.format == Some(format) { keep_for_failures(tables, earlier, writer) } else { FxHashMap::default() };
    let names = Names { tables, format, kept };

    let (mut seen, mut distinct) = (FxHashSet::default(), Vec::new());
    for (table, Table { shader, rows }) in tables.iter().enumerate() {
        let owner = shader.macros.switches.is_empty().then_some(table);
        for (row, blobs) in rows.iter().map(|row| row.artefacts).enumerate() {
            for (kind, (&blob, Kind { extension, .. })) in blobs.iter().zip(shader.method.recipe.kinds()).enumerate() {
                if seen.insert((owner, blob, *extension)) {
                    distinct.push((table, row, kind, blob));
                }
            }
        }
    }
    distinct.into_par_iter().try_for_each(|(table, row, kind, blob)| {
        let (name, kinds) =
            (names.get(table, row, kind).unwrap_or_default(), tables[table].shader.method.recipe.kinds());
        writer.put(&name, blob.digest, || {
            let bytes = writer.read(blob)?;
            Ok(if names.is_header(kinds, kind) { c_headers::array(&name, &kinds[kind], &bytes).into() } else { bytes })
        })
    })?;

    if format == Format::CHeaders {
        let text = c_headers::table(tables, &names)?;
        writer.put(c_headers::NAME, Digest::of(text.as_bytes()), || Ok(text.into()))?;
    }
    Ok(index::text(tables, format, &|table, row, kind| serde_json::to_string(&names.get(table, row, kind)?).ok()))
}

fn keep_for_failures(
    tables: &[Table<'_>],
    earlier: &Earlier<'_>,
    writer: &Writer<'_>,
) -> FxHashMap<(usize, usize, usize), String> {
    let mut kept = FxHashMap::default();
    for (table, Table { shader, rows }) in tables.iter().enumerate() {
        let mut permutations = None;
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.artefacts.is_empty()) {
            let permutations = permutations.get_or_insert_with(|| earlier.permutations(&shader.name));
            let mut files = permutations.remove(&index::labels(shader, row.number)).unwrap_or_default();
            for (kind, Kind { name, .. }) in shader.method.recipe.kinds().iter().enumerate() {
                // Nothing vouches for its contents, so no artefact's digest may stand for them.
                let file = files.remove(name).filter(|file| writer.record(file, Digest::default()));
                kept.extend(file.map(|file| ((table, index, kind), file)));
            }
        }
    }
    kept
}
