//! `cargo xtask metal`: checks the types and address spaces in Metal source files.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use xtask_metal::Checker;

#[derive(Parser)]
#[command(name = "cargo xtask metal")]
struct Args {
    /// `.metal` files, or folders of them.
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Check at most this many files, evenly spaced.
    #[arg(long)]
    sample: Option<usize>,
    /// Fail if a smaller percentage is accepted.
    #[arg(long, default_value_t = 100.0)]
    floor: f64,
    /// Show all that clang says, and not only its first error.
    #[arg(long)]
    verbose: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut files = Vec::new();
    for entry in args.paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
        files.extend(Some(entry?.into_path()).filter(|path| path.extension().is_some_and(|it| it == "metal")));
    }
    let count = args.sample.unwrap_or(usize::MAX).min(files.len());
    ensure!(count > 0, "there are no .metal files");

    let checker = Checker::new()?;
    let check = |index: usize| {
        let file = &files[index * files.len() / count];
        let source = std::fs::read_to_string(file).with_context(|| format!("reading {}", file.display()))?;
        Ok(checker.errors(&source)?.map(|errors| (file, errors)))
    };
    let rejected = (0..count).into_par_iter().map(check).filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
    for (file, errors) in &rejected {
        let first = errors.lines().find_map(|line| line.split_once("error: ")).filter(|_| !args.verbose);
        println!("{}: {}", file.display(), first.map_or(errors.as_str(), |(_, message)| message));
    }
    let accepted = count - rejected.len();
    let percentage = 100.0 * accepted as f64 / count as f64;
    println!("{accepted} of {count} accepted ({percentage:.1}%)");
    ensure!(percentage >= args.floor, "that is under {}%", args.floor);
    Ok(())
}
