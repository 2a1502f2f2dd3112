//! Files and standard streams. The path `-` means a standard stream, and each error is a sentence that names its file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

/// The largest input. Without a limit, an endless device given as a file would use up the memory.
const MAX_INPUT_BYTES: u64 = 1 << 28;

/// Whether the path ends in a dot and `extension`, in any case.
pub(crate) fn has_extension(path: &str, extension: &str) -> bool {
    Path::new(path).extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn read(path: &str) -> Result<Vec<u8>, String> {
    let read_all = |source: &mut dyn Read, size: u64| {
        let mut bytes = Vec::with_capacity(size.min(MAX_INPUT_BYTES) as usize + 1);
        source.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_INPUT_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20)));
        }
        Ok(bytes)
    };
    if path == "-" {
        return read_all(&mut io::stdin(), 0).map_err(|error| format!("cannot read standard input: {error}"));
    }
    File::open(path)
        .and_then(|file| read_all(&mut &file, file.metadata()?.len()))
        .map_err(|error| format!("cannot read '{path}': {error}"))
}

/// Writes a file whole, or leaves what was there.
pub(crate) fn write(path: &str, bytes: &[u8]) -> Result<(), String> {
    if path == "-" {
        return print(bytes);
    }
    replace(Path::new(path), bytes).map_err(|error| format!("cannot write '{path}': {error}"))
}

pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<(), String> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| format!("cannot write to standard output: {error}"))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn complain(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match create(path, bytes) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        result => return result,
    }
    // A rename would replace a link or a device, and not write to it. `/dev/stdout` may be a link to a file that is open.
    let is_stream = path.starts_with("/dev") && path.is_symlink() || path.starts_with("/proc");
    let Some(path) = &fs::canonicalize(path).ok().filter(|real| real.is_file() && !is_stream) else {
        return fs::write(path, bytes);
    };
    let temporary = path.with_added_extension(format!("{}.tmp", std::process::id()));
    create(&temporary, bytes)?;
    fs::rename(&temporary, path).inspect_err(|_| _ = fs::remove_file(&temporary))
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    File::create_new(path)?.write_all(bytes).inspect_err(|_| _ = fs::remove_file(path))
}
