//! The one error type.

use std::fmt;

use ash::vk;
use scoria_interface::Finding;

/// Makes an [`Error`] of some [`ErrorKind`] from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(error!($kind, $($message)+));
        }
    };
}

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is wrong, on any device.
    Misuse,
    /// The request is past this device's features or limits, or this library lacks it.
    Unsupported,
    /// A shader cannot be read, does not compile, or does not fit its pipeline.
    Shader,
    /// There is no Vulkan, or no suitable adapter.
    NoDevice,
    /// The host or the device is out of memory.
    OutOfMemory,
    /// The device has stopped working, and only a new one can go on.
    DeviceLost,
    /// The driver or the window system failed in another way.
    Driver,
}

/// Why a call failed. The wording of its `Display` may change in any release.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    vuids: Vec<String>,
    compilation: Option<scoria::Error>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, vuids: Vec::new(), compilation: None }))
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The names in the Vulkan specification of the broken rules, where they are known.
    pub fn vuids(&self) -> &[String] {
        &self.0.vuids
    }

    /// The compiler's diagnostics, if a shader did not compile.
    pub fn diagnostics(&self) -> &[scoria::Diagnostic] {
        self.0.compilation.as_ref().map_or(&[], scoria::Error::diagnostics)
    }

    /// Puts the call or the argument at fault in front of the message.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Fails if any of the findings is an error.
    pub(crate) fn unless_clean(kind: ErrorKind, subject: &str, mut findings: Vec<Finding>) -> Result<()> {
        findings.retain(|finding| finding.is_error);
        if findings.is_empty() { Ok(()) } else { Err(Self::of_findings(kind, subject, findings)) }
    }

    /// An error with a line for each finding, which starts with its shader or else with `subject`.
    pub(crate) fn of_findings(kind: ErrorKind, subject: &str, findings: Vec<Finding>) -> Self {
        let line = |finding: &Finding| format!("{}: {finding}", finding.shader.as_deref().unwrap_or(subject));
        let mut error = Self::new(kind, findings.iter().map(line).collect::<Vec<_>>().join("\n"));
        error.0.vuids = findings.into_iter().filter_map(|finding| finding.vuid).collect();
        error
    }

    /// Not a `From`, which would put the type of `ash` in the public interface.
    pub(crate) fn vulkan(result: vk::Result) -> Self {
        let kind = match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_POOL_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => ErrorKind::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => ErrorKind::DeviceLost,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => return error!(NoDevice, "no Vulkan driver is installed"),
            _ => ErrorKind::Driver,
        };
        Self::new(kind, format!("Vulkan failed with {result:?}"))
    }
}

impl From<scoria::Error> for Error {
    fn from(compilation: scoria::Error) -> Self {
        let vuids = compilation.diagnostics().iter().filter_map(|diagnostic| diagnostic.vuid.clone()).collect();
        let message = compilation.to_string();
        Self(Box::new(Details { kind: ErrorKind::Shader, message, vuids, compilation: Some(compilation) }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// The same as `Display`, so that `unwrap` and `main` show something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Implements `Debug` as the type's name alone, for handles whose insides are the driver's.
macro_rules! opaque_debug {
    ($($name:ident $(<$lifetime:lifetime>)?),+) => {$(
        impl std::fmt::Debug for $name $(<$lifetime>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )+};
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_devices_and_exhausted_memory_have_kinds_of_their_own() {
        assert_eq!(Error::vulkan(vk::Result::ERROR_DEVICE_LOST).kind(), ErrorKind::DeviceLost);
        assert_eq!(Error::vulkan(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).kind(), ErrorKind::OutOfMemory);
        assert_eq!(Error::vulkan(vk::Result::ERROR_SURFACE_LOST_KHR).kind(), ErrorKind::Driver);
    }
}
