//! Jobs of the form `dxc -spirv … FILE`. There is no reference `dxc` to run, so the reference is the module that a
//! project keeps beside its shader: `FILE.spv`, or the file with `.spv` in place of its extension.

use std::path::{Path, PathBuf};

use anyhow::Result;

/// The flag that each route adds. Those modules are optimized, which hides the uninitialized variables and the unused
/// resources that an unoptimized one would be faulted for.
pub(super) const ROUTES: [&str; 1] = ["-O3"];

/// The module that DXC made for a job with these arguments, if there is one. It is copied to `copy`.
pub(super) fn checked_in(arguments: &[String], copy: &Path) -> Result<Option<Vec<u32>>> {
    let Some(shader) = arguments.last() else { return Ok(None) };
    let places = [PathBuf::from(format!("{shader}.spv")), Path::new(shader).with_extension("spv")];
    let Some(path) = places.into_iter().find(|path| path.exists()) else { return Ok(None) };
    let bytes = std::fs::read(path)?;
    std::fs::write(copy, &bytes)?;
    Ok(Some(scoria_spirv::words_from_bytes(&bytes)?))
}
