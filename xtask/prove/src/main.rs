//! Proof by execution: Scoria's output is run and compared with other compilers' and with its own.

mod compare;
mod driver;
mod generate;
mod matrix;
mod metal;
mod opencl;
mod opengl;
mod operations;
mod routes;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    Compare(compare::Args),
    Generate(generate::Args),
    Matrix(matrix::Args),
    Operations(operations::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Compare(args) => compare::run(&args),
        Task::Generate(args) => generate::run(&args),
        Task::Matrix(args) => matrix::run(&args),
        Task::Operations(args) => operations::run(&args),
    }
}

/// The folder of the Khronos tools, beside a `lib` with their libraries.
fn reference_folder() -> Result<PathBuf> {
    std::env::var_os("REFERENCE_BIN").map(PathBuf::from).context("set REFERENCE_BIN to the folder of glslang and glslc")
}

/// Compiles a GLSL compute shader for Vulkan 1.3.
fn compile_compute(text: &str, optimization: scoria::Optimization) -> Result<Vec<u32>> {
    let mut options = scoria::Options::default();
    (options.target, options.optimization) = (scoria::Target::VULKAN_1_3, optimization);
    let compiled = scoria::Compiler::new(&options).compile(&scoria::Source::new("shader.comp", text));
    Ok(compiled.map_err(|error| anyhow::anyhow!("{error}"))?.module.words().to_vec())
}
