//! `cargo xtask generate`: random programs, compiled by every route and run.

mod expression;
mod program;
mod statement;
mod types;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use scoria::{Compiler, Module, Optimization, Options, Source, Stage, Target};
use scoria_fs::Files;
use xtask_bench::jobs::Job;
use xtask_bench::shaderc::Shaderc;

use crate::compare::{Trial, load};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many programs to try.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The seed of the first.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Print the first program, and do nothing else.
    #[arg(long)]
    print: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if args.print {
        print!("{}", program::program(args.first));
        return Ok(());
    }
    let shaderc = Shaderc::load(&crate::reference_folder()?.join("../lib/libshaderc_shared.so"))?;
    let failures = AtomicUsize::new(0);
    (args.first..args.first + args.count).into_par_iter().for_each(|seed| {
        let outcome =
            std::panic::catch_unwind(|| check(seed, Some(&shaderc))).unwrap_or_else(|_| Err("a panic".to_owned()));
        if let Err(how) = outcome {
            println!("seed {seed}: {how}");
            failures.fetch_add(1, Relaxed);
        }
    });
    let failures = failures.into_inner();
    println!("{} programs, {failures} with a difference", args.count);
    ensure!(failures == 0, "see one with --print --first SEED");
    Ok(())
}

/// The reference is glslang's module where there is `shaderc`, and else our unoptimized one.
fn check(seed: u64, shaderc: Option<&Shaderc>) -> Result<(), String> {
    let source = Source::new("generated.comp", program::program(seed));
    // Selects and copies differ from SPIR-V 1.4 on.
    let (target, vulkan_minor) = if seed.is_multiple_of(2) { (Target::VULKAN_1_0, 0) } else { (Target::VULKAN_1_3, 3) };
    let options = |optimization: Optimization| {
        let mut options = Options::default();
        (options.target, options.optimization) = (target, optimization);
        options
    };
    let compile = |optimization: Optimization| {
        Compiler::new(&options(optimization)).compile(&source).map(|compiled| compiled.module)
    };
    let (plain, job) = (
        compile(Optimization::None),
        Job {
            file: source.name().to_owned(),
            stage: Stage::Compute,
            vulkan_minor,
            defines: Vec::new(),
            include_folders: Vec::new(),
        },
    );
    let reference = match shaderc {
        Some(shaderc) => {
            let compiled = shaderc
                .compile(&job, &source, &mut Files::new(&job.include_folders), false)
                .map_err(|error| error.to_string())?;
            Module::from_words(compiled.ok_or("glslang refuses it")?.words)
        }
        None => plain.clone(),
    };
    let reference = reference.map_err(|error| error.to_string())?;
    let trial = Trial::new(&load(reference.words())?, [seed * 6].into_iter())
        .map_err(|verdict| format!("the reference: {verdict:?}"))?;
    let read_back = Compiler::new(&options(Optimization::Speed)).optimize(&reference).map(|compiled| compiled.module);
    let routes = [
        ("unoptimized", plain),
        ("-O", compile(Optimization::Speed)),
        ("-Os", compile(Optimization::Size)),
        ("spirv-opt -O", read_back),
    ];
    routes.into_iter().try_for_each(|(route, module)| {
        let checked = module.map_err(|error| error.to_string()).and_then(|module| trial.check(&load(module.words())?));
        checked.map_err(|how| format!("{route}: {how}"))
    })
}

#[test]
fn optimizing_changes_no_result() {
    for seed in 0..40 {
        assert_eq!(check(seed, None), Ok(()), "seed {seed}");
    }
}
