//! The one error type.

use std::fmt;

use crate::tree::Site;

/// Makes an [`Error`] of some [`ErrorKind`] from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($error:tt)+) => {
        if !$holds {
            return Err(error!($($error)+).into());
        }
    };
}

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or a range is wrong, on any device. Nothing has run.
    Argument,
    /// The kernel or its arguments are past the device's features or limits. Nothing has run.
    Unsupported,
    /// An index or a range was out of bounds in the kernel.
    OutOfBounds,
    /// The kernel divided by zero, failed an assertion or reached a `panic!`.
    Panic,
    /// The checked CPU found a data race, or a barrier that only some of a workgroup reached.
    Race,
    /// No device of the kinds asked for can be opened.
    NoDevice,
    /// The driver failed, or ran out of memory.
    Driver,
}

/// Why a call failed. The wording of its `Display` may change in any release.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    location: Option<(String, u32)>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message, location: None }
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file and the line of the kernel's source that it is about.
    pub fn location(&self) -> Option<(&str, u32)> {
        self.location.as_ref().map(|(file, line)| (file.as_str(), *line))
    }

    pub(crate) fn at(self, site: Site) -> Self {
        self.at_line(site.file, site.line)
    }

    pub(crate) fn at_line(self, file: &str, line: u32) -> Self {
        Self { location: Some((file.to_owned(), line)), ..self }
    }

    /// Puts the kernel, the argument or the device at fault in front of the message.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = &self.location {
            write!(f, "{file}:{line}: ")?;
        }
        f.write_str(&self.message)
    }
}

/// The same as `Display`, so that `unwrap` and `main` show something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
