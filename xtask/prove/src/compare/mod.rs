//! `cargo xtask compare`: runs glslang's SPIR-V for each shader beside ours, unoptimized, `-O` and `-Os`, and
//! beside what our optimizer makes of glslang's.

mod dxc;
mod inputs;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use scoria_spirv::ExecutionModel;

pub(crate) use self::inputs::{STYLES, ZEROS_AND_ONES};
pub(crate) use self::trial::{Trial, Verdict, load};
use crate::routes::{QUICK, Routes, SLOW};

const SEEDS: u64 = 2 * STYLES;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of shaders, or a file with one glslang, glslc or dxc command line on each line.
    input: PathBuf,
    /// Take at most this many jobs, evenly spaced.
    #[arg(long)]
    sample: Option<usize>,
    /// Also translate glslang's module and our optimized one to each text target, and run that.
    #[arg(long)]
    translate: bool,
    /// Take only the routes whose names start like this, such as `opencl`.
    #[arg(long, requires = "translate")]
    route: Option<String>,
    /// Name each shader that was not compared.
    #[arg(long)]
    verbose: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let all = command_lines(&args.input).with_context(|| format!("reading {}", args.input.display()))?;
    let count = args.sample.unwrap_or(usize::MAX).min(all.len());
    let (reference, scoria) = (crate::reference_folder()?, std::env::current_exe()?.with_file_name("scoria"));
    let routes = args.translate.then(|| Routes::with_tools(args.route.as_deref())).transpose()?;
    let jobs = (0..count).into_par_iter().map(|index| &all[index * all.len() / count]);
    let verdicts = jobs
        .map(|job| Ok((job, compare(job, &reference, &scoria, routes.as_ref())?)))
        .collect::<Result<Vec<(&Vec<String>, Option<Verdict>)>>>()?;

    let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
    for (job, verdict) in verdicts.into_iter().filter_map(|(job, verdict)| Some((job, verdict?))) {
        if matches!(verdict, Verdict::Different(_)) || args.verbose && verdict != Verdict::Same {
            println!("{}: {verdict:?}", job.join(" "));
        }
        *counts
            .entry(if let Verdict::Different(_) = verdict { Verdict::Different(String::new()) } else { verdict })
            .or_default() += 1;
    }
    for (verdict, count) in &counts {
        match verdict {
            Verdict::Same => println!("{count:6} the same"),
            Verdict::Different(_) => println!("{count:6} DIFFERENT"),
            Verdict::Undefined(kind) => println!("{count:6} set aside, undefined on each of {SEEDS} seeds: {kind}"),
            Verdict::NoOutput => println!("{count:6} write no output"),
            Verdict::Unsupported(what) => println!("{count:6} use {what}"),
        }
    }
    routes.into_iter().for_each(|routes| routes.report(args.verbose));
    let total = |counts_as: fn(&Verdict) -> bool| {
        counts.iter().filter(|(verdict, _)| counts_as(verdict)).map(|(_, count)| count).sum::<usize>()
    };
    let (different, undefined) = (
        total(|verdict| matches!(verdict, Verdict::Different(_))),
        total(|verdict| matches!(verdict, Verdict::Undefined(_))),
    );
    let compared = different + total(|verdict| *verdict == Verdict::Same);
    println!(
        "compared {compared} of the {} that can run and write an output ({:.1}%)",
        compared + undefined,
        100.0 * compared as f64 / (compared + undefined) as f64
    );
    ensure!(different == 0 && compared > 0, "{different} of {compared} differ");
    Ok(())
}

fn command_lines(input: &Path) -> Result<Vec<Vec<String>>> {
    if input.is_dir() {
        let jobs = xtask_bench::jobs::read(input)?;
        return Ok(jobs
            .iter()
            .map(|job| std::iter::once("glslc".to_owned()).chain(job.glslc_arguments()).collect())
            .collect());
    }
    let words = |line: &str| shlex::split(line).with_context(|| format!("a quote is not closed in `{line}`"));
    let lines = std::fs::read_to_string(input)?
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(words)
        .collect::<Result<Vec<Vec<String>>>>()?;
    Ok(lines
        .into_iter()
        .map(|words| words.into_iter().filter(|word| !matches!(word.as_str(), "-O" | "-Os")).collect())
        .collect())
}

/// The module that a command writes, or the first line of its complaint.
pub(crate) fn output_of(command: &mut Command, file: &Path) -> Result<Result<Vec<u32>, String>> {
    let flag = if command.get_args().next().is_some_and(|face| face == "dxc") { "-Fo" } else { "-o" };
    let ran = command.arg(flag).arg(file).output().with_context(|| format!("running {command:?}"))?;
    if !ran.status.success() {
        let text = String::from_utf8_lossy(&[ran.stderr, ran.stdout].concat()).into_owned();
        return Ok(Err(text
            .lines()
            .find(|line| line.to_lowercase().contains("error"))
            .unwrap_or("it failed")
            .to_owned()));
    }
    Ok(Ok(scoria_spirv::words_from_bytes(&std::fs::read(file)?)?))
}

/// `None` for a shader that the reference does not compile, or of a stage that the executor does not run.
fn compare(job: &[String], reference: &Path, scoria: &Path, translations: Option<&Routes>) -> Result<Option<Verdict>> {
    let (scratch, (tool, arguments)) = (tempfile::tempdir()?, job.split_first().context("an empty job")?);
    let [theirs, ours] = ["theirs.spv", "ours.spv"].map(|name| scratch.path().join(name));
    let words = match tool.as_str() {
        "dxc" => dxc::checked_in(arguments, &theirs)?,
        _ => output_of(Command::new(reference.join(tool)).args(arguments), &theirs)?.ok(),
    };
    let Some(words) = words else { return Ok(None) };
    let module = match load(&words) {
        Ok(module) => module,
        Err(why) => return Ok(Some(Verdict::Different(format!("the reference module cannot be read: {why}")))),
    };
    if !module.entry_points.iter().all(|entry| {
        matches!(entry.model, ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute)
    }) {
        return Ok(None);
    }
    let trial = match Trial::new(&module, 0..SEEDS) {
        Ok(trial) => trial,
        Err(verdict) => return Ok(Some(verdict)),
    };
    let compile = |level: &[&str]| {
        [std::slice::from_ref(tool), arguments]
            .concat()
            .into_iter()
            .chain(level.iter().map(|&flag| flag.to_owned()))
            .collect()
    };
    let optimize =
        |level: &str| ["spirv-opt", level, "--skip-validation", &theirs.to_string_lossy()].map(str::to_owned).to_vec();
    // glslang has no `-O`.
    let routes: [(&str, Option<Vec<String>>); 5] = [
        ("unoptimized", Some(compile(&[]))),
        ("-O", (tool == "glslc").then(|| compile(&["-O"]))),
        ("-Os", Some(compile(&["-Os"]))),
        ("spirv-opt -O", Some(optimize("-O"))),
        ("spirv-opt -Os", Some(optimize("-Os"))),
    ];
    let routes = if tool == "dxc" {
        dxc::ROUTES.map(|level| (level, Some(compile(&[level])))).to_vec()
    } else {
        routes.to_vec()
    };
    for (route, arguments) in routes.into_iter().filter_map(|(route, arguments)| Some((route, arguments?))) {
        if let Err(how) =
            output_of(Command::new(scoria).args(arguments), &ours)?.and_then(|words| trial.check(&load(&words)?))
        {
            return Ok(Some(Verdict::Different(format!("{route}: {how}"))));
        }
    }
    let Some(translations) = translations else { return Ok(Some(Verdict::Same)) };
    let [plain, optimized] = [theirs, ours].map(|file| anyhow::Ok(scoria::Module::from_bytes(&std::fs::read(file)?)?));
    let (plain, optimized) = (plain?, optimized?);
    let outcome = translations.check(&[&QUICK[..], &SLOW].concat(), &plain, &trial);
    let outcome = outcome
        .and_then(|()| translations.check(&QUICK, &optimized, &trial).map_err(|how| format!("optimized, {how}")));
    Ok(Some(outcome.map_or_else(Verdict::Different, |()| Verdict::Same)))
}
