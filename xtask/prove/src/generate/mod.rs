//! `cargo xtask generate`: random programs, compiled by every route and run.

mod expression;
mod program;
mod statement;
mod types;

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use scoria::{Compiled, Compiler, Module, Optimization, Options, Source, Stage, Target};
use scoria_fs::Files;
use xtask_bench::jobs::Job;
use xtask_bench::shaderc::Shaderc;

use crate::compare::{STYLES, Trial, ZEROS_AND_ONES, load};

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
        print!("{}", program::program(args.first).text);
        return Ok(());
    }
    let shaderc = Shaderc::load(&crate::reference_folder()?.join("../lib/libshaderc.so"))?;
    let (failures, without_glslang) = (AtomicUsize::new(0), AtomicUsize::new(0));
    (args.first..args.first + args.count).into_par_iter().for_each(|seed| {
        let case = Case::new(seed);
        let reference = case.by_glslang(&shaderc);
        without_glslang.fetch_add(reference.is_none().into(), Relaxed);
        if let Err(how) = std::panic::catch_unwind(AssertUnwindSafe(|| case.check(reference)))
            .unwrap_or_else(|_| Err("a panic".to_owned()))
        {
            println!("seed {seed}: {how}");
            failures.fetch_add(1, Relaxed);
        }
    });
    let failures = failures.into_inner();
    println!("{} programs, {failures} with a difference", args.count);
    println!("{} were compared without glslang, which makes no valid module of them", without_glslang.into_inner());
    ensure!(failures == 0, "see one with --print --first SEED");
    Ok(())
}

struct Case {
    input_seed: u64,
    source: Source,
    vulkan_minor: u32,
}

impl Case {
    fn new(seed: u64) -> Self {
        let program = program::program(seed);
        let input_seed = seed * STYLES + if program.has_stored_booleans { ZEROS_AND_ONES } else { 0 };
        // Selects and copies differ from SPIR-V 1.4 on.
        Self { input_seed, source: Source::new("generated.comp", program.text), vulkan_minor: seed as u32 % 2 * 3 }
    }

    fn options(&self, optimization: Optimization) -> Options {
        let mut options = Options::default();
        options.target = if self.vulkan_minor == 0 { Target::VULKAN_1_0 } else { Target::VULKAN_1_3 };
        options.optimization = optimization;
        options
    }

    /// glslang's module, if it is valid. Some selects and copies of arrays come out wrong.
    fn by_glslang(&self, shaderc: &Shaderc) -> Option<Module> {
        let (file, vulkan_minor) = (self.source.name().to_owned(), self.vulkan_minor);
        let job = Job { file, stage: Stage::Compute, vulkan_minor, defines: Vec::new(), include_folders: Vec::new() };
        let compiled = shaderc.compile(&job, &self.source, &mut Files::new(&job.include_folders), false).ok()??;
        Module::from_words(compiled.words)
            .ok()
            .filter(|module| module.validate(self.options(Optimization::None).target).is_ok())
    }

    /// Without a reference, our unoptimized module is one.
    fn check(&self, reference: Option<Module>) -> Result<(), String> {
        let module_of = |outcome: Result<Compiled, scoria::Error>| {
            outcome.map(|compiled| compiled.module).map_err(|error| error.to_string())
        };
        let compile =
            |optimization: Optimization| module_of(Compiler::new(&self.options(optimization)).compile(&self.source));
        let plain = compile(Optimization::None);
        let reference = reference.map_or_else(|| plain.clone(), Ok)?;
        let trial = Trial::new(&load(reference.words())?, [self.input_seed].into_iter())
            .map_err(|verdict| format!("the reference: {verdict:?}"))?;
        let read_back = module_of(Compiler::new(&self.options(Optimization::Speed)).optimize(&reference));
        let routes = [
            ("unoptimized", plain),
            ("-O", compile(Optimization::Speed)),
            ("-Os", compile(Optimization::Size)),
            ("spirv-opt -O", read_back),
        ];
        routes.into_iter().try_for_each(|(route, module)| {
            module.and_then(|module| trial.check(&load(module.words())?)).map_err(|how| format!("{route}: {how}"))
        })
    }
}

#[test]
fn optimizing_changes_no_result() {
    for seed in 0..40 {
        assert_eq!(Case::new(seed).check(None), Ok(()), "seed {seed}");
    }
}
