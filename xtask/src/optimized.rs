//! The tasks that need an optimized build. Each is a package of its own, which this builds and runs.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Result, ensure};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Builds `scoria` and `package` side by side, and runs `package` with `task` before the arguments.
pub(crate) fn run(profile: &str, package: &str, task: Option<&str>, args: &Args) -> Result<()> {
    let cargo = |command: &str, package: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([command, "--profile", profile, "--quiet", "--package", package]);
        cargo
    };
    ensure!(cargo("build", "scoria-cli").status()?.success(), "Scoria does not build");
    ensure!(cargo("run", package).arg("--").args(task).args(&args.arguments).status()?.success(), "the task failed");
    Ok(())
}
