//! Reads shaders and their includes from disk for [`scoria`], and says which files a compile depended on.
//!
//! ```no_run
//! use scoria::{Compiler, Options};
//! use scoria_fs::Files;
//!
//! let mut files = Files::new(["shaders/common"]);
//! let source = files.read("shaders/sky.frag")?;
//! let compiled = Compiler::new(&Options::default()).includer(&mut files).compile(&source)?;
//! std::fs::write("sky.spv", compiled.module.to_bytes())?;
//! std::fs::write("sky.spv.d", scoria_fs::depfile("sky.spv", files.paths()))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! In a `build.rs`, [`BuildScript`] does that and tells Cargo.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod build_script;
mod depfile;
mod files;
#[doc(hidden)]
pub mod search;

pub use build_script::BuildScript;
pub use depfile::depfile;
pub use files::Files;
