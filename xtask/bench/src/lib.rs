//! Job lists, and the Khronos libraries loaded at run time: what the benchmark shares with the other tasks.

pub mod jobs;
mod library;
pub mod shaderc;
pub mod spirv_cross;
pub mod spirv_tools;

use std::time::Instant;

/// The milliseconds that `work` takes, if it succeeds.
pub fn time(work: impl FnOnce() -> bool) -> Option<f64> {
    let start = Instant::now();
    work().then(|| start.elapsed().as_secs_f64() * 1e3)
}
