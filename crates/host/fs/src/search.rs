//! The search for an included file. It is internal to Scoria, whose builds share it, and may change in any release.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use scoria::Include;

/// The largest file. Without a limit, an endless device given as a file would use up the memory.
const MAX_BYTES: u64 = 1 << 28;

/// Adds a file's contents to `buffer`.
pub fn read(path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
    let file = File::open(path)?;
    let size = file.metadata()?.len().min(MAX_BYTES) as usize;
    buffer.reserve(size + 1);
    if file.take(MAX_BYTES + 1).read_to_end(buffer)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(())
}

/// Tries `load` on each path that `include` may mean. Those paths, like `folders`, start from `root`.
pub fn find<T>(
    include: Include<'_>,
    root: &Path,
    mut folders: Vec<PathBuf>,
    mut load: impl FnMut(&Path) -> io::Result<T>,
) -> Result<T, String> {
    if Path::new(include.name).is_absolute() {
        return load(include.name.as_ref()).map_err(|error| error.to_string());
    }
    folders.dedup();
    let loosely =
        folders.iter().filter(|_| include.windows_style).filter_map(|it| find_as_windows(root, it, include.name));
    for path in folders.iter().map(|folder| folder.join(include.name)).chain(loosely) {
        match load(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) => {
            }
            result => return result.map_err(|error| format!("cannot read '{}': {error}", path.display())),
        }
    }
    let quoted = |folder: &PathBuf| match folder.to_string_lossy() {
        name if name.is_empty() => "'.'".to_owned(),
        name => format!("'{name}'"),
    };
    Err(match folders.iter().map(quoted).collect::<Vec<_>>() {
        names if names.is_empty() => "no search folder is given".into(),
        names => format!("it is not in {}", names.join(" or ")),
    })
}

/// The file that `name` means in `folder` if letter case does not count. Of several, the first in order is taken.
fn find_as_windows(root: &Path, folder: &Path, name: &str) -> Option<PathBuf> {
    name.split(['/', '\\']).filter(|part| !part.is_empty()).try_fold(folder.to_owned(), |folder, part| {
        if root.join(&folder).join(part).exists() {
            return Some(folder.join(part));
        }
        let entries = fs::read_dir(root.join(".").join(&folder)).ok()?.flatten().map(|entry| entry.file_name());
        let found = entries.filter(|entry| entry.to_string_lossy().to_lowercase() == part.to_lowercase()).min()?;
        Some(folder.join(found))
    })
}
