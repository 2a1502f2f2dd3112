//! Development tasks, run as `cargo xtask TASK`.

mod grammar;
mod mutate;
mod optimized;
mod vulkan;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Time Scoria beside the tools that it replaces.
    Bench(optimized::Args),
    /// Run Scoria's output for some shaders beside glslang's.
    Compare(optimized::Args),
    /// Compile random programs by every route, and compare their results.
    Generate(optimized::Args),
    /// Generate the SPIR-V tables from Khronos's JSON grammars.
    Grammar(grammar::Args),
    /// Time kernels in Rust beside hand-written GLSL and OpenCL C.
    Kernels(optimized::Args),
    /// Time the Vulkan layer beside the Khronos layer.
    Layer(optimized::Args),
    /// Time a matrix product on the executor and on the Vulkan driver.
    Matrix(optimized::Args),
    /// Check the types and address spaces in Metal source files, with clang.
    Metal(optimized::Args),
    /// Compare the validator with spirv-val on modules with one operand changed.
    Mutate(mutate::Args),
    /// Compare the executor with a Vulkan or OpenCL driver, operation by operation.
    Operations(optimized::Args),
    /// Measure how time and memory grow with a shader's size.
    Scale(optimized::Args),
    /// Generate the tables of capabilities, features and formats from the Vulkan registry.
    Vulkan(vulkan::Args),
}

fn main() -> anyhow::Result<()> {
    let prove = |task: &str, args: &optimized::Args| optimized::run("profiling", "xtask-prove", Some(task), args);
    match Task::parse() {
        Task::Bench(args) => optimized::run("release", "xtask-bench", None, &args),
        Task::Compare(args) => prove("compare", &args),
        Task::Generate(args) => prove("generate", &args),
        Task::Grammar(args) => grammar::run(&args),
        Task::Kernels(args) => optimized::run("release", "xtask-kernels", None, &args),
        Task::Layer(args) => optimized::run("release", "xtask-layer", None, &args),
        Task::Matrix(args) => optimized::run("release", "xtask-prove", Some("matrix"), &args),
        Task::Metal(args) => optimized::run("dev", "xtask-metal", None, &args),
        Task::Mutate(args) => mutate::run(&args),
        Task::Operations(args) => prove("operations", &args),
        Task::Scale(args) => optimized::run("release", "xtask-scale", None, &args),
        Task::Vulkan(args) => vulkan::run(&args),
    }
}
