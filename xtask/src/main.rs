//! Development tasks, run as `cargo xtask TASK`.

mod grammar;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Generate the SPIR-V tables from Khronos's JSON grammars.
    Grammar(grammar::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Grammar(args) => grammar::run(&args),
    }
}
