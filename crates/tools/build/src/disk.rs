//! What the standard library's files lack.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// What changes when a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    size: u64,
    nanoseconds: u128,
}

impl Stamp {
    /// None if there is no such file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let modified = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH);
        Some(Self { size: metadata.len(), nanoseconds: modified.unwrap_or_default().as_nanos() })
    }
}

/// Reads part of a file that other threads are reading too.
pub(crate) fn read_at(file: &File, offset: u64, size: usize) -> io::Result<Vec<u8>> {
    #[cfg(unix)]
    use std::os::unix::fs::FileExt;
    #[cfg(windows)]
    use std::os::windows::fs::FileExt;

    let mut bytes = vec![0; size];
    #[cfg(unix)]
    file.read_exact_at(&mut bytes, offset)?;
    #[cfg(windows)]
    if file.seek_read(&mut bytes, offset)? < size {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}
