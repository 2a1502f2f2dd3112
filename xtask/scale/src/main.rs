//! Takes large shaders through every stage at two sizes, and prints how much more ten times the size costs.

mod shapes;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use wait4::Wait4;

use crate::shapes::{GLSL, HLSL, SHAPES, Shape};

/// The most that ten times the size may cost.
const MOST_GROWTH: f64 = 15.0;

/// The arguments of `scoria`, in an order in which each stage finds its input.
const STAGES: [(&str, &str); 17] = [
    ("GLSL", "compile in.comp -o plain.spv"),
    ("GLSL -O", "compile in.comp -O -o fast.spv"),
    ("GLSL -gVS -Os", "glslang -V -gVS -Os in.comp -o out"),
    ("HLSL", "compile in.comp.hlsl -o out"),
    ("HLSL -O", "compile in.comp.hlsl -O -o out"),
    ("check", "check in.comp"),
    ("validate", "spirv-val plain.spv"),
    ("reflect", "reflect plain.spv --json"),
    ("disassemble", "spirv-dis plain.spv -o plain.spvasm"),
    ("assemble", "spirv-as plain.spvasm -o out"),
    ("optimize", "spirv-opt -O plain.spv -o out"),
    ("to Metal", "compile plain.spv --to msl"),
    ("to Metal, -O", "compile fast.spv --to msl"),
    ("to GLSL", "compile plain.spv --to glsl"),
    ("to GLSL, -O", "compile fast.spv --to glsl"),
    ("to HLSL", "compile plain.spv --to hlsl"),
    ("to OpenCL C", "compile plain.spv --to opencl"),
];

#[derive(Parser)]
#[command(name = "cargo xtask scale")]
struct Args {
    /// The shapes to take; all by default.
    shapes: Vec<String>,
    /// Take the best of this many runs.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Keep the shaders in this folder.
    #[arg(long)]
    keep: Option<PathBuf>,
    /// The executable to time, in place of the one beside this.
    #[arg(long)]
    scoria: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    mebibytes: f64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let beside = std::env::current_exe()?.with_file_name(format!("scoria{}", std::env::consts::EXE_SUFFIX));
    let (scratch, scoria) = (tempfile::tempdir()?, args.scoria.unwrap_or(beside));
    let mut too_costly = 0;
    println!(
        "| Shape | Stage | CPU time at ten times the size | Growth | Memory | Growth |\n|---|---|---|---|---|---|"
    );
    for shape in SHAPES.iter().filter(|shape| args.shapes.is_empty() || args.shapes.iter().any(|it| it == shape.name)) {
        let root = args.keep.as_deref().unwrap_or(scratch.path());
        let folders = [write(shape, shape.size, root)?, write(shape, shape.size * 10, root)?];
        for (stage, arguments) in STAGES {
            let best = |folder: &Path| -> Result<Cost> {
                let costs: Result<Vec<Cost>> = (0..args.runs).map(|_| run(&scoria, arguments, folder)).collect();
                costs?.into_iter().min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds)).context("no run")
            };
            match best(&folders[0]).and_then(|small| Ok((small, best(&folders[1])?))) {
                Ok((small, Cost { milliseconds, mebibytes })) => {
                    let (time, memory) = (milliseconds / small.milliseconds, mebibytes / small.mebibytes);
                    too_costly += usize::from(time.max(memory) > MOST_GROWTH);
                    let costs = format!("{milliseconds:.0} ms | {time:.1} | {mebibytes:.0} MiB | {memory:.1}");
                    println!("| {} | {stage} | {costs} |", shape.name);
                }
                Err(error) => println!("| {} | {stage} | {error} | | | |", shape.name),
            }
        }
    }
    ensure!(too_costly == 0, "{too_costly} stages grow by more than {MOST_GROWTH}");
    Ok(())
}

/// Writes a shape in both languages, and gives their folder.
fn write(shape: &Shape, size: usize, root: &Path) -> Result<PathBuf> {
    let folder = root.join(format!("{}-{size}", shape.name));
    std::fs::create_dir_all(&folder)?;
    for language in [GLSL, HLSL] {
        let mut file = BufWriter::new(File::create(folder.join(format!("in.{}", language.extension)))?);
        file.write_all(language.prelude.as_bytes())?;
        (shape.write)(&mut file, language, size)?;
        file.flush()?;
    }
    Ok(folder)
}

/// A child's peak memory counts its parent's, so this program never holds a whole shader.
fn run(scoria: &Path, arguments: &str, folder: &Path) -> Result<Cost> {
    let errors = folder.join("errors.txt");
    let mut command = Command::new(scoria);
    command.args(arguments.split(' ')).current_dir(folder).stdout(Stdio::null()).stderr(File::create(&errors)?);
    let ended = command.spawn()?.wait4()?;
    ensure!(ended.status.success(), "{}", std::fs::read_to_string(&errors)?.lines().next().unwrap_or("it was killed"));
    let milliseconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3;
    Ok(Cost { milliseconds, mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20) })
}
