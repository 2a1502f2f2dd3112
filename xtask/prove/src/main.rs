//! Proof by execution: Scoria's output is run and compared with other compilers' and with its own.

mod compare;
mod generate;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    Compare(compare::Args),
    Generate(generate::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Compare(args) => compare::run(&args),
        Task::Generate(args) => generate::run(&args),
    }
}

/// The folder of the Khronos tools, beside a `lib` with their libraries.
fn reference_folder() -> Result<PathBuf> {
    std::env::var_os("REFERENCE_BIN").map(PathBuf::from).context("set REFERENCE_BIN to the folder of glslang and glslc")
}
