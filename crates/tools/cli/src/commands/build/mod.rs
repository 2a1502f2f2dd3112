//! `scoria build`: a manifest's shaders, with all their permutations.

mod display;
mod recipe;
#[cfg(feature = "remote")]
mod remote;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use etcetera::BaseStrategy;
use scoria_build::{Config, Event, Inputs};

use self::display::Display;
use self::recipe::Compile;
use crate::failure::{Failure, Outcome};

const FAILED: u8 = 1;
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The manifest, or the folder that holds scoria.toml.
    #[arg(default_value = "scoria.toml")]
    manifest: PathBuf,
    /// Write to this folder, not to the manifest's `output`.
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Use this many threads; one for each core by default.
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Keep the cache here, not in the user's cache folder.
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Leave the cache no larger than this, in bytes or with K, M or G.
    #[arg(long, value_name = "SIZE", default_value = "4G", value_parser = size)]
    cache_size: u64,
    /// Say what would be compiled, and change nothing.
    #[arg(long, short = 'n', conflicts_with = "watch")]
    dry_run: bool,
    /// Build again whenever a file changes.
    #[arg(long, short)]
    watch: bool,
    /// Report on standard output, with one JSON object on each line.
    #[arg(long)]
    json: bool,
    /// Compile the batch in this folder, as a farm's worker does.
    #[arg(long, hide = true)]
    worker: bool,
    #[cfg(feature = "remote")]
    #[command(flatten)]
    remote: remote::RemoteArgs,
}

fn size(text: &str) -> Result<u64, &'static str> {
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let unit = unit.trim().to_ascii_uppercase();
    let power = ["", "K", "M", "G", "T"].iter().position(|&it| it == unit.trim_end_matches('B').trim_end_matches('I'));
    let bytes = power.and_then(|power| digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power)));
    bytes.ok_or("expected a size such as 500M or 4G")
}

fn failure(message: impl std::fmt::Display) -> Failure {
    Failure::new(FAILED, format!("error: {message}"))
}

pub(super) fn run(args: &Args) -> Outcome {
    crate::process::expect_large_heap();
    show_only_the_first_panic();
    if args.worker {
        return scoria_build::work(Path::new(""), &Compile).map_err(failure);
    }
    loop {
        let (succeeded, inputs) = args.build()?;
        if !args.watch {
            return if succeeded { Ok(()) } else { Err(Failure::reported(FAILED)) };
        }
        Display::new(args.json).event(Event::Notice { message: "watching for changes" });
        // Asking works where notifications do not, as on network drives, and cannot miss an edit made during the build.
        while !inputs.have_changed() {
            std::thread::sleep(WATCH_INTERVAL);
        }
        // An editor may save in several steps.
        std::thread::sleep(WATCH_INTERVAL / 4);
    }
}

/// The build reports each panic as an error, once for all the permutations that have it.
fn show_only_the_first_panic() {
    let (show, is_shown) = (std::panic::take_hook(), AtomicBool::new(false));
    std::panic::set_hook(Box::new(move |panic| {
        if !is_shown.swap(true, Ordering::Relaxed) {
            show(panic);
        }
    }));
}

/// This program, even if its file has since been replaced.
fn executable() -> Outcome<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe().map_err(failure) }
}

impl Args {
    fn cache(&self) -> Outcome<PathBuf> {
        let of_user = || Ok(etcetera::base_strategy::choose_native_strategy()?.cache_dir().join("scoria"));
        let folder: Result<_, etcetera::HomeDirError> = self.cache.clone().map_or_else(of_user, Ok);
        folder.map_err(|error| failure(format!("{error}: give `--cache`")))
    }

    /// Builds and reports, and says whether all went well.
    fn build(&self) -> Outcome<(bool, Inputs)> {
        let display = Display::new(self.json);
        let manifest = if self.manifest.is_dir() { &self.manifest.join("scoria.toml") } else { &self.manifest };
        let compilers = vec![executable()?];
        #[cfg(feature = "remote")]
        let remote = self.remote.farm(&compilers[0], &display).map_err(failure)?;
        #[cfg(feature = "remote")]
        let (farm, compilers) = (remote.as_ref().map(|farm| farm as _), [compilers, self.remote.compilers()].concat());
        #[cfg(not(feature = "remote"))]
        let farm = None;
        let (result, inputs) = scoria_build::build(&Config {
            manifest,
            output: self.output.as_deref(),
            cache: &self.cache()?,
            cache_limit: self.cache_size,
            compilers: &compilers,
            threads: self.jobs.map(NonZero::get),
            is_dry_run: self.dry_run,
            toolchain: &Compile,
            farm,
            observer: &|event| display.event(event),
        });
        match &result {
            Ok(built) => display.finished(built, self.dry_run),
            Err(error) => display.stopped(error),
        }
        Ok((result.is_ok_and(|built| self.dry_run || built.summary.failed == 0), inputs))
    }
}
