//! The cache's files of entries. A segment is a row of blocks, which the one build that made it appends.
//!
//! A block is the number of its entries in 32 bits, the digest of its table, the table, and then the values. A row of the
//! table is a key, the digest of its value, and the value's size in 32 bits. Numbers are little-endian. Reading stops at
//! a block that is cut short or whose table is damaged, so a kill or a full disk needs no repair.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use crate::digest::Digest;
use crate::disk::read_at;

pub(super) const EXTENSION: &str = "segment";
const HEADER_SIZE: usize = 20;
const ROW_SIZE: usize = 36;

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) key: Digest,
    pub(super) digest: Digest,
    pub(super) size: u32,
}

/// What comes before a block's values.
pub(super) fn head(rows: &[Row]) -> Vec<u8> {
    let mut table = Vec::with_capacity(rows.len() * ROW_SIZE);
    for row in rows {
        table.extend(row.key.0.to_le_bytes());
        table.extend(row.digest.0.to_le_bytes());
        table.extend(row.size.to_le_bytes());
    }
    [&(rows.len() as u32).to_le_bytes()[..], &Digest::of(&table).0.to_le_bytes(), &table].concat()
}

/// The entries of a segment's sound blocks, each with its value's offset, and where those blocks end.
pub(super) fn read(file: &File) -> (Vec<(Row, u64)>, u64) {
    let file_size = file.metadata().map_or(0, |metadata| metadata.len());
    let (mut entries, mut end) = (Vec::new(), 0);
    while let Some(rows) = read_table(file, end, file_size) {
        let mut offset = end + (HEADER_SIZE + rows.len() * ROW_SIZE) as u64;
        if offset + rows.iter().map(|row| u64::from(row.size)).sum::<u64>() > file_size {
            break;
        }
        for row in rows {
            entries.push((row, offset));
            offset += u64::from(row.size);
        }
        end = offset;
    }
    (entries, end)
}

fn read_table(file: &File, offset: u64, file_size: u64) -> Option<Vec<Row>> {
    let digest = |bytes: &[u8]| Some(Digest(u128::from_le_bytes(*bytes.first_chunk()?)));
    let number = |bytes: &[u8]| Some(u32::from_le_bytes(*bytes.first_chunk()?));
    let header = read_at(file, offset, HEADER_SIZE).ok()?;
    let size = Some(u64::from(number(&header)?) * ROW_SIZE as u64).filter(|&size| size <= file_size)?;
    let table = read_at(file, offset + HEADER_SIZE as u64, size as usize).ok()?;
    if Digest::of(&table) != digest(&header[4..])? {
        return None;
    }
    let row = |row: &[u8]| Some(Row { key: digest(row)?, digest: digest(&row[16..])?, size: number(&row[32..])? });
    table.chunks(ROW_SIZE).map(row).collect()
}

/// Makes an empty segment, whose name starts with the digest of the compiler.
pub(super) fn create(folder: &Path, compiler: Digest) -> io::Result<File> {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    let path = folder.join(format!("{compiler}-{time:x}-{process:x}-{count:x}.{EXTENSION}"));
    std::fs::create_dir_all(folder)?;
    File::options().read(true).append(true).create_new(true).open(path)
}

pub(super) fn is_of(path: &Path, compiler: Digest) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(&compiler.to_string()) && name.ends_with(EXTENSION)
}
