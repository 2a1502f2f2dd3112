//! The output folder.
//!
//! A build first adds its files, then replaces `index.json`, and only then removes what that no longer names. Each file
//! appears whole. So whenever the build stops, the folder has an index whose files are all there.

mod c_headers;
mod files;
mod index;
mod pack;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scoria::Error;
use serde::{Deserialize, Serialize};

use self::index::Earlier;
use self::pack::Packer;
use crate::cache::{Blob, Store};
use crate::compile::Tasks;
use crate::digest::Digest;
use crate::disk::Stamp;
use crate::manifest::{Plan, Shader};
use crate::plain_error;
use crate::scan::Scan;
use crate::sources::FileSet;

/// Holds files until they are whole. If it is there when a build starts, the last one did not finish.
const STAGING: &str = ".unfinished";
/// Holds the files that are named after their contents.
const OBJECTS: &str = "objects";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    Files,
    Pack,
    CHeaders,
}

impl Format {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

/// A shader, with the artefacts of each of its permutations.
struct Table<'a> {
    shader: &'a Shader,
    rows: Vec<Row<'a>>,
}

#[derive(Clone, Copy)]
struct Row<'a> {
    number: u32,
    /// One of each kind, or none if it failed.
    artefacts: &'a [Blob],
}

/// The files that a build left, each with the digest that stands for its contents.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Written(FxHashMap<String, (Digest, Stamp)>);

impl Written {
    pub(crate) fn is_intact(&self, folder: &Path) -> bool {
        !folder.join(STAGING).exists()
            && self.0.par_iter().all(|(name, &(_, stamp))| Stamp::of(&folder.join(name)) == Some(stamp))
    }
}

/// An output folder that no other build is using.
pub(crate) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Calls `waiting` if it has to wait.
    pub(crate) fn lock(path: &Path, waiting: impl FnOnce()) -> Result<Self, Error> {
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join(".lock"))).and_then(|file| {
            // A file system that has no locks is used without one.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                waiting();
                file.lock()?;
            }
            Ok(file)
        });
        Ok(Self { path: path.to_owned(), _lock: lock.map_err(|error| cannot_write(path, &error))? })
    }

    /// Starts to bring the folder up to date, before the tasks are finished.
    pub(crate) fn update<'a>(
        &'a self,
        plan: &'a Plan,
        tasks: &'a Tasks<'a>,
        store: &'a Store,
        known: &'a Written,
    ) -> Result<Update<'a>, Error> {
        let staging = self.path.join(STAGING);
        fs::create_dir_all(&staging).map_err(|error| cannot_write(&staging, &error))?;
        let inputs = plan.sources.read_so_far();
        let writer = Writer { folder: &self.path, store, known, inputs, written: Mutex::default(), count: 0.into() };
        let packer = (plan.format == Format::Pack).then(|| Packer::new(&writer)).transpose()?;
        Ok(Update { folder: self, plan, tasks, writer, packer })
    }

    fn remove_stale_objects(&self, written: &Written) {
        (0..16).into_par_iter().for_each(|digit| {
            let shard = format!("{OBJECTS}/{digit:x}");
            for entry in fs::read_dir(self.path.join(&shard)).into_iter().flatten().flatten() {
                let name = format!("{shard}/{}", entry.file_name().display());
                if is_object(&name) && !written.0.contains_key(&name) {
                    self.remove(&name);
                }
            }
            _ = fs::remove_dir(self.path.join(shard));
        });
        _ = fs::remove_dir(self.path.join(OBJECTS));
    }

    /// Removes a file, and the folders that this leaves empty. A file that stays does no harm.
    fn remove(&self, name: &str) {
        _ = fs::remove_file(self.path.join(name));
        let folders = Path::new(name).ancestors().skip(1).filter(|folder| folder.file_name().is_some());
        _ = folders.map(|folder| self.path.join(folder)).try_for_each(fs::remove_dir);
    }
}

/// One build's changes to its folder.
pub(crate) struct Update<'a> {
    folder: &'a Folder,
    plan: &'a Plan,
    tasks: &'a Tasks<'a>,
    writer: Writer<'a>,
    packer: Option<Packer>,
}

impl Update<'_> {
    /// Writes some of what is ready. A file takes one writer at a time, so a pack that was left to the end would keep
    /// all other threads waiting.
    pub(crate) fn keep_up(&self) {
        if let Some(packer) = &self.packer {
            packer.keep_up(&self.tasks.all, &self.writer);
        }
    }

    /// Writes the rest, and says what the folder then holds and how many files that took.
    pub(crate) fn finish(self, scans: &[Scan]) -> Result<(Written, usize), Error> {
        let Self { folder, plan, tasks, writer, packer } = self;
        let mut tables = Vec::new();
        for ((shader, scan), indices) in plan.shaders.iter().zip(scans).zip(&tasks.indices) {
            let rows = scan.permutations.par_iter().zip(indices).map(|(permutation, &index)| Row {
                number: permutation.number,
                artefacts: &tasks.all[index as usize].outcome().artefacts,
            });
            tables.push(Table { shader, rows: rows.collect() });
        }
        let earlier_text = fs::read_to_string(folder.path.join(index::NAME)).unwrap_or_default();
        let earlier = Earlier::parse(&earlier_text);

        let index = match packer {
            Some(packer) => packer.finish(&tasks.all, &tables, &writer)?,
            None => files::write(&tables, plan.format, &earlier, &writer)?,
        };
        writer.put(index::NAME, Digest::of(index.as_bytes()), || Ok(index.into()))?;

        let written = writer.written.into_inner().unwrap();
        for name in earlier.named_files() {
            if !written.0.contains_key(&name) && !writer.inputs.contains(&folder.path.join(&name)) {
                folder.remove(&name);
            }
        }
        folder.remove_stale_objects(&written);
        let staging = folder.path.join(STAGING);
        fs::remove_dir_all(&staging).map_err(|error| cannot_write(&staging, &error))?;
        Ok((written, writer.count.into_inner()))
    }
}

/// Spread over folders, since threads that make files in one folder wait for each other.
fn object_name(digest: Digest, extension: &str) -> String {
    format!("{OBJECTS}/{:x}/{digest}.{extension}", digest.0 >> 124)
}

fn is_object(name: &str) -> bool {
    let digest = name.split(['/', '.']).nth(2).and_then(|digits| u128::from_str_radix(digits, 16).ok());
    digest.is_some_and(|digest| name.starts_with(&object_name(Digest(digest), "")))
}

struct Writer<'a> {
    folder: &'a Path,
    store: &'a Store,
    known: &'a Written,
    /// Sources may lie in the output folder, and are never replaced or removed.
    inputs: FileSet,
    written: Mutex<Written>,
    count: AtomicUsize,
}

impl Writer<'_> {
    fn read(&self, blob: Blob) -> Result<Vec<u8>, Error> {
        self.store.get(blob.digest).ok_or_else(lost)
    }

    /// Keeps the file if it is as the last build left it, with contents that `digest` stands for.
    fn keep(&self, name: &str, digest: Digest) -> bool {
        let known = self.known.0.get(name).filter(|known| known.0 == digest);
        let intact = known.filter(|known| Some(known.1) == Stamp::of(&self.folder.join(name)));
        intact.inspect(|&&known| _ = self.written.lock().unwrap().0.insert(name.to_owned(), known)).is_some()
    }

    /// Records a file as it is now, and says whether it is there.
    fn record(&self, name: &str, digest: Digest) -> bool {
        let stamp = Stamp::of(&self.folder.join(name));
        stamp.inspect(|&stamp| _ = self.written.lock().unwrap().0.insert(name.to_owned(), (digest, stamp))).is_some()
    }

    /// Gives a file these contents. One that has them already keeps its time, so that nothing after it is rebuilt.
    fn put(&self, name: &str, digest: Digest, contents: impl FnOnce() -> Result<Vec<u8>, Error>) -> Result<(), Error> {
        if self.keep(name, digest) {
            return Ok(());
        }
        let (path, contents) = (self.folder.join(name), contents()?);
        match fs::read(&path) {
            Ok(present) if present == contents => {}
            Ok(_) if self.inputs.contains(&path) => {
                let path = path.display();
                return Err(plain_error(format!("'{path}' is both read and written: give another `output` or `name`")));
            }
            // No index names a new object yet, so it need not appear whole.
            Err(_) if is_object(name) => {
                self.count.fetch_add(1, Ordering::Relaxed);
                in_new_folder(&path, || fs::write(&path, &contents))?;
            }
            _ => {
                let staged = Staged::new(self.folder, &self.count.fetch_add(1, Ordering::Relaxed).to_string());
                fs::write(&staged.0, &contents).map_err(|error| cannot_write(&path, &error))?;
                staged.move_to(&path)?;
            }
        }
        self.record(name, digest);
        Ok(())
    }
}

/// The path of a file that is not whole yet. It is removed unless it is moved into place.
struct Staged(PathBuf);

impl Staged {
    fn new(folder: &Path, name: &str) -> Self {
        Self(folder.join(STAGING).join(name))
    }

    fn move_to(self, path: &Path) -> Result<(), Error> {
        in_new_folder(path, || fs::rename(&self.0, path))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Makes the file `path` with `make`, and its folder first if that turns out to be missing.
fn in_new_folder(path: &Path, make: impl Fn() -> io::Result<()>) -> Result<(), Error> {
    let result = match (make(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| make())
        }
        (result, _) => result,
    };
    result.map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    plain_error(format!("cannot write '{}': {error}", path.display()))
}

/// The error for a value that was sound when this build found it or stored it.
pub(crate) fn lost() -> Error {
    plain_error("the cache was damaged during the build: building again will repair it")
}
