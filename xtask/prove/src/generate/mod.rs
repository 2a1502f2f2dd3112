//! `cargo xtask generate`: random programs, compiled by every route and run.

mod expression;
mod program;
mod statement;
mod types;

use std::num::NonZeroUsize;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use scoria::{Compiled, Compiler, Module, Optimization, Options, Source, Stage, Target};
use scoria_fs::Files;
use xtask_bench::jobs::Job;
use xtask_bench::shaderc::Shaderc;

use crate::compare::{STYLES, Trial, ZEROS_AND_ONES, load};
use crate::driver::Driver;
use crate::routes::{QUICK, Routes, SLOW};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many programs to try.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The seed of the first.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Try only every so many seeds. Those that divide by 100 also run on the Vulkan driver.
    #[arg(long, default_value_t = NonZeroUsize::MIN)]
    step: NonZeroUsize,
    /// Also translate to each text target and run that: with other compilers for every tenth seed.
    #[arg(long)]
    translate: bool,
    /// Take only the routes whose names start like this, such as `opencl`, and for every seed.
    #[arg(long, requires = "translate")]
    route: Option<String>,
    /// Try these seeds instead.
    seeds: Vec<u64>,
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
    let driver = Mutex::new(Driver::new()?);
    let routes = args.translate.then(|| Routes::with_tools(args.route.as_deref())).transpose()?;
    let seeds: Vec<u64> = if args.seeds.is_empty() {
        (args.first..args.first + args.count).step_by(args.step.get()).collect()
    } else {
        args.seeds.clone()
    };
    let counts: [AtomicUsize; 4] = Default::default();
    let [failures, on_driver, invalid, misfolded] = &counts;
    seeds.par_iter().for_each(|&seed| {
        let (mut case, driver) = (Case::new(seed), seed.is_multiple_of(100).then_some(&driver));
        case.takes_slow_routes |= args.route.is_some();
        let check = |reference: Option<Module>| {
            std::panic::catch_unwind(AssertUnwindSafe(|| case.check(reference, driver, routes.as_ref())))
                .unwrap_or_else(|_| Err("a panic".to_owned()))
        };
        let reference = case.by_glslang(&shaderc, None);
        invalid.fetch_add(reference.is_none().into(), Relaxed);
        on_driver.fetch_add(driver.is_some().into(), Relaxed);
        let Err(how) = check(reference) else { return };
        // Where glslang agrees with us once it cannot fold, it disagrees with itself.
        if case.by_glslang(&shaderc, Some("OPAQUE")).is_some_and(|unfolded| check(Some(unfolded)).is_ok()) {
            misfolded.fetch_add(1, Relaxed);
        } else {
            println!("seed {seed}: {how}");
            failures.fetch_add(1, Relaxed);
        }
    });
    let [failures, on_driver, invalid, misfolded] = counts.map(AtomicUsize::into_inner);
    println!("{} programs, {on_driver} of them also on the Vulkan driver: {failures} with a difference", seeds.len());
    println!("glslang made no valid module of {invalid}, and folded a constant wrongly in {misfolded}");
    routes.into_iter().for_each(|routes| routes.report(true));
    ensure!(failures == 0, "see one with --print --first SEED");
    Ok(())
}

struct Case {
    input_seed: u64,
    source: Source,
    vulkan_minor: u32,
    takes_slow_routes: bool,
}

impl Case {
    fn new(seed: u64) -> Self {
        let program = program::program(seed);
        let input_seed = seed * STYLES + if program.has_stored_booleans { ZEROS_AND_ONES } else { 0 };
        // Selects and copies differ from SPIR-V 1.4 on.
        Self {
            input_seed,
            source: Source::new("generated.comp", program.text),
            vulkan_minor: seed as u32 % 2 * 3,
            takes_slow_routes: matches!(seed % 20, 0 | 11),
        }
    }

    fn options(&self, optimization: Optimization) -> Options {
        let mut options = Options::default();
        options.target = if self.vulkan_minor == 0 { Target::VULKAN_1_0 } else { Target::VULKAN_1_3 };
        options.optimization = optimization;
        options
    }

    /// glslang's module, if it is valid. Some selects and copies of arrays come out wrong.
    fn by_glslang(&self, shaderc: &Shaderc, define: Option<&str>) -> Option<Module> {
        let defines = define.map(|name| (name.to_owned(), String::new())).into_iter().collect();
        let (file, vulkan_minor) = (self.source.name().to_owned(), self.vulkan_minor);
        let job = Job {
            file,
            language: scoria::Language::Glsl,
            stage: Stage::Compute,
            vulkan_minor,
            defines,
            include_folders: Vec::new(),
        };
        let compiled = shaderc.compile(&job, &self.source, &mut Files::new(&job.include_folders), false).ok()??;
        Module::from_words(compiled.words)
            .ok()
            .filter(|module| module.validate(self.options(Optimization::None).target).is_ok())
    }

    /// Without a reference, our unoptimized module is one.
    fn check(
        &self,
        reference: Option<Module>,
        driver: Option<&Mutex<Driver>>,
        translations: Option<&Routes>,
    ) -> Result<(), String> {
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
            let module = module.map_err(|why| format!("{route}: {why}"))?;
            trial.check(&load(module.words())?).map_err(|how| format!("{route}: {how}"))?;
            if let Some(translations) = translations.filter(|_| matches!(route, "unoptimized" | "-O")) {
                let slow = if self.takes_slow_routes && translations.has_tools() { &SLOW[..] } else { &[] };
                translations
                    .check(&[&QUICK, slow].concat(), &module, &trial)
                    .map_err(|how| format!("{route}, {how}"))?;
            }
            let Some(driver) = driver else { return Ok(()) };
            let mut resources = trial.inputs().clone();
            let ran = driver
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .dispatch(module.words(), [1; 3], &mut resources)
                .map_err(|error| error.to_string());
            ran.and_then(|()| trial.check_resources(&resources)).map_err(|how| format!("{route}, on the driver: {how}"))
        })
    }
}

#[test]
fn optimizing_and_translating_change_no_result() {
    for seed in 0..40 {
        assert_eq!(Case::new(seed).check(None, None, Some(&Routes::default())), Ok(()), "seed {seed}");
    }
}
