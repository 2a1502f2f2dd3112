//! Development tasks, run as `cargo xtask TASK`.

mod grammar;
mod vulkan;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Generate the SPIR-V tables from Khronos's JSON grammars.
    Grammar(grammar::Args),
    /// Generate the table of what enables each capability from the Vulkan registry.
    Vulkan(vulkan::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Grammar(args) => grammar::run(&args),
        Task::Vulkan(args) => vulkan::run(&args),
    }
}
