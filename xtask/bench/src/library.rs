//! Calling the peers' C interfaces.

use std::ffi::c_void;
use std::path::Path;

use anyhow::{Context, Result};
use libloading::Library;

pub(crate) type Handle = *mut c_void;

/// Calls a C function of a library. The arguments' types, as written, must be the function's.
macro_rules! call {
    ($library:expr, $name:literal($($value:expr => $ty:ty),*) -> $result:ty) => {
        ($library.get::<unsafe extern "C" fn($($ty),*) -> $result>($name.as_bytes())?)($($value),*)
    };
}
pub(crate) use call;

pub(crate) fn load_library(path: &Path) -> Result<Library> {
    // SAFETY: the libraries that the benchmark loads run only ordinary C++ initializers.
    unsafe { Library::new(path) }.with_context(|| format!("loading {}", path.display()))
}
