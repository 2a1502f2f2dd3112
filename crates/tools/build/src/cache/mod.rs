//! The cache: a folder that any number of builds use at once, without locks.
//!
//! It holds segments of outcomes and artefacts, and a memo for each output folder. No file is changed once it is written
//! except a memo, and all are checked as they are read, so the worst that can happen to the cache costs only time.

mod segment;
mod store;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::store::{Blob, Store};
use crate::digest::{Digest, encode};

/// The folder for this version of the format.
const VERSION: &str = "v1";
const MEMO_EXTENSION: &str = "memo";
/// Each small build leaves a small segment. Past this many they are joined, since a build may have to open them all.
const MAX_SMALL_SEGMENTS: usize = 32;
const SMALL_SEGMENT_SIZE: u64 = 16 << 20;
/// A segment that was changed more recently may still be growing.
const SETTLED: Duration = Duration::from_secs(5);

pub(crate) struct Cache {
    folder: PathBuf,
    /// Each compiler has entries of its own.
    compiler: Digest,
}

struct Listed {
    path: PathBuf,
    size: u64,
    used: SystemTime,
}

impl Cache {
    pub(crate) fn new(folder: &Path, compiler: Digest) -> Self {
        Self { folder: folder.join(VERSION), compiler }
    }

    pub(crate) fn store(&self) -> Store {
        Store::open(&self.folder, self.compiler)
    }

    fn memo_path(&self, key: Digest) -> PathBuf {
        self.folder.join(format!("{}-{key}.{MEMO_EXTENSION}", self.compiler))
    }

    /// A memo is the digest of its contents, and then those.
    pub(crate) fn read_memo<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let bytes = fs::read(self.memo_path(key)).ok()?;
        let (digest, contents) = bytes.split_first_chunk()?;
        (Digest::of(contents).0 == u128::from_le_bytes(*digest)).then(|| postcard::from_bytes(contents).ok())?
    }

    pub(crate) fn write_memo(&self, key: Digest, memo: &impl Serialize) -> io::Result<()> {
        let contents = encode(memo);
        fs::create_dir_all(&self.folder)?;
        fs::write(self.memo_path(key), [&Digest::of(&contents).0.to_le_bytes()[..], &contents].concat())
    }

    /// Removes the files that were used longest ago, until at most `limit` bytes are left.
    pub(crate) fn trim(&self, limit: u64) {
        // If joining fails, the segments stay as they are.
        _ = self.join_small_segments();
        let mut total = 0;
        for file in self.list() {
            total += file.size;
            if total > limit {
                _ = fs::remove_file(file.path);
            }
        }
    }

    fn join_small_segments(&self) -> io::Result<()> {
        let mut small = self.list();
        small.retain(|file| {
            let is_settled = file.used.elapsed().is_ok_and(|age| age > SETTLED);
            file.size < SMALL_SEGMENT_SIZE && is_settled && segment::is_of(&file.path, self.compiler)
        });
        if small.len() <= MAX_SMALL_SEGMENTS {
            return Ok(());
        }
        let mut joined = segment::create(&self.folder, self.compiler)?;
        for Listed { path, .. } in &small {
            let (_, sound) = segment::read(&File::open(path)?);
            io::copy(&mut File::open(path)?.take(sound), &mut joined)?;
            fs::remove_file(path)?;
        }
        joined.set_modified(small[0].used)
    }

    /// The cache's own files, the most recently used first.
    fn list(&self) -> Vec<Listed> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let (path, metadata) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?))).ok()?;
            let is_ours = path.extension().is_some_and(|it| it == MEMO_EXTENSION || it == segment::EXTENSION);
            is_ours.then_some(Listed { path, size: metadata.len(), used: metadata.modified().ok()? })
        };
        let mut files: Vec<_> = fs::read_dir(&self.folder).into_iter().flatten().filter_map(describe).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.used));
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_segments_are_joined_and_the_oldest_removed() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path(), Digest(1));
        let put = |value: &[u8]| {
            let store = cache.store();
            let blob = store.put_blob(value);
            assert!(store.close().is_none());
            blob.digest
        };
        let old: Vec<_> = (0..40).map(|value| put(&[value; 100])).collect();
        for Listed { path, used, .. } in cache.list() {
            File::options().write(true).open(path).unwrap().set_modified(used - 2 * SETTLED).unwrap();
        }
        let new = put(&[99; 100]);
        cache.trim(u64::MAX);
        assert_eq!(cache.list().len(), 2);
        assert!(old.iter().all(|&key| cache.store().had(key)));
        assert!(!Cache::new(folder.path(), Digest(2)).store().had(new));

        cache.trim(1000);
        assert!(cache.store().had(new) && !cache.store().had(old[0]));
    }
}
