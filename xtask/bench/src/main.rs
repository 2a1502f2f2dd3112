//! Times Scoria beside the tools that it replaces, a job at a time and in turns, and prints the ratios as a table.

mod rows;
mod table;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use xtask_bench::jobs;

use crate::rows::{Bench, Row};

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Args {
    /// A folder of shaders, or a file with one glslc command line on each line. HLSL takes `-xhlsl`.
    input: PathBuf,
    /// Time at most this many jobs, evenly spaced.
    #[arg(long, default_value_t = 100)]
    sample: usize,
    /// Take the best of this many runs of each job.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Give the rows that start from modules those of `glslc -O`, not unoptimized ones.
    #[arg(long)]
    optimized: bool,
    /// The comparisons to make; all by default.
    #[arg(long, value_delimiter = ',')]
    rows: Vec<Row>,
    /// The folder of glslc and spirv-opt, beside a `lib` with their libraries. By default $REFERENCE_BIN, or else the
    /// system's.
    #[arg(long)]
    peers: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let all = jobs::read(&args.input).with_context(|| format!("reading {}", args.input.display()))?;
    ensure!(!all.is_empty() && args.sample > 0, "there are no jobs");
    let count = args.sample.min(all.len());
    let jobs: Vec<_> = (0..count).map(|index| &all[index * all.len() / count]).collect();

    let bench = Bench {
        scoria: std::env::current_exe()?.with_file_name(format!("scoria{}", std::env::consts::EXE_SUFFIX)),
        peers: args.peers.or_else(|| std::env::var_os("REFERENCE_BIN").map(PathBuf::from)),
        scratch: tempfile::tempdir()?,
        runs: args.runs,
        module_level: if args.optimized { "-O" } else { "-O0" },
    };
    println!("{count} of {} jobs; the best of {} runs of each\n\n{}", all.len(), args.runs, table::HEADING);
    let rows = if args.rows.is_empty() { Row::value_variants() } else { &args.rows };
    for &row in rows {
        println!("{}", bench.measure(row, &jobs).with_context(|| row.title())?.line(row.title(), row.unit()));
    }
    Ok(())
}
