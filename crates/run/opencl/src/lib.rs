//! Runs what the OpenCL C back end makes, through a driver that is loaded at run time. Internal to Scoria: its interface
//! may change in any release.
//!
//! OpenCL checks no access, and a driver for the CPU runs a kernel in this process, so launching one is `unsafe`.

#![warn(clippy::undocumented_unsafe_blocks)]

mod device;
mod kernel;
mod memory;
mod resources;

use std::fmt;

use opencl3::error_codes::ClError;
pub use scoria_opencl_writer::{Accesses, ArgumentKind, Translation, translate};

pub use self::device::{Adapter, Device};
pub use self::kernel::{Kernel, Value};
pub use self::memory::Buffer;
pub use self::resources::Guarded;

#[derive(Clone, Debug)]
pub enum Error {
    NoDevice(String),
    /// The kernel is past the device's features or limits.
    Unsupported(String),
    Driver(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<ClError> for Error {
    fn from(error: ClError) -> Self {
        Self::Driver(format!("the OpenCL driver failed with {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::NoDevice(message) | Self::Unsupported(message) | Self::Driver(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}
