//! Development tasks, run as `cargo xtask TASK`.

mod bench;
mod grammar;
mod vulkan;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Time Scoria beside the tools that it replaces.
    Bench(bench::Args),
    /// Generate the SPIR-V tables from Khronos's JSON grammars.
    Grammar(grammar::Args),
    /// Generate the table of what enables each capability from the Vulkan registry.
    Vulkan(vulkan::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Grammar(args) => grammar::run(&args),
        Task::Vulkan(args) => vulkan::run(&args),
    }
}
