//! `cargo xtask bench`: builds Scoria and the benchmark in release mode, and runs the benchmark.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Result, ensure};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let cargo = |command: &str, package: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([command, "--release", "--quiet", "--package", package]);
        cargo
    };
    ensure!(cargo("build", "scoria-cli").status()?.success(), "Scoria does not build");
    ensure!(cargo("run", "xtask-bench").arg("--").args(&args.arguments).status()?.success(), "the benchmark failed");
    Ok(())
}
