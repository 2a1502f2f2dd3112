//! `scoria build --remote`: its flags, and a build's batches as a farm's actions.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scoria_build::{Batches, Event, Farm};
use scoria_farm::{Options, Program, Tally, Work};

use super::display::Display;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Farm")]
pub(super) struct RemoteArgs {
    /// Compile on a Remote Execution server: grpc://HOST:PORT, or grpcs://HOST:PORT for TLS.
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// If the farm cannot be used, or fails, compile the rest here.
    #[arg(long, requires = "remote")]
    remote_fallback: bool,
    /// The server's instance name.
    #[arg(long, value_name = "NAME", requires = "remote")]
    remote_instance: Option<String>,
    /// Send this header with every call.
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair, requires = "remote")]
    remote_header: Vec<(String, String)>,
    /// Ask for workers with this platform property.
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair, requires = "remote")]
    remote_platform: Vec<(String, String)>,
    /// Trust the certificates in this PEM file, not the system's.
    #[arg(long, value_name = "FILE", requires = "remote")]
    remote_ca: Option<PathBuf>,
    /// Show the server the certificate in this PEM file.
    #[arg(long, value_name = "FILE", requires_all = ["remote", "remote_key"])]
    remote_certificate: Option<PathBuf>,
    /// That certificate's key.
    #[arg(long, value_name = "FILE", requires = "remote_certificate")]
    remote_key: Option<PathBuf>,
    /// Send this build of the same release of Scoria, for workers that cannot run this one.
    #[arg(long, value_name = "FILE", requires = "remote")]
    remote_compiler: Option<PathBuf>,
    /// Put this many compiles in each action.
    #[arg(long, value_name = "N", default_value = "1000")]
    remote_batch: NonZero<usize>,
    /// Give the farm this many actions at once.
    #[arg(long, value_name = "N", default_value = "200")]
    remote_jobs: NonZero<usize>,
    /// Give up when no action has finished for this long.
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    remote_timeout: u64,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE")
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read '{}': {error}", path.display()))
}

impl RemoteArgs {
    /// The executables, besides this one, that may compile.
    pub(super) fn compilers(&self) -> Vec<PathBuf> {
        self.remote_compiler.iter().cloned().collect()
    }

    pub(super) fn farm<'a>(&'a self, executable: &Path, display: &'a Display) -> Result<Option<Remote<'a>>, String> {
        let Some(address) = self.remote.clone() else { return Ok(None) };
        let read_given = |path: &Option<PathBuf>| path.as_deref().map(read).transpose();
        let options = Options {
            address,
            instance: self.remote_instance.clone().unwrap_or_default(),
            headers: self.remote_header.clone(),
            platform: self.remote_platform.clone(),
            authority: read_given(&self.remote_ca)?,
            identity: read_given(&self.remote_certificate)?.zip(read_given(&self.remote_key)?),
            concurrency: self.remote_jobs.get(),
            patience: Duration::from_secs(self.remote_timeout),
        };
        let compiler = self.remote_compiler.as_deref().unwrap_or(executable).to_owned();
        Ok(Some(Remote { args: self, options, compiler, display }))
    }
}

pub(super) struct Remote<'a> {
    args: &'a RemoteArgs,
    options: Options,
    compiler: PathBuf,
    display: &'a Display,
}

impl Farm for Remote<'_> {
    fn batch_size(&self) -> usize {
        self.args.remote_batch.get()
    }

    fn falls_back(&self) -> bool {
        self.args.remote_fallback
    }

    fn run(&self, batches: &Batches<'_>) -> Result<(), String> {
        let executable = read(&self.compiler)?;
        // Windows runs a program only under that extension.
        let name = if executable.starts_with(b"MZ") { "scoria.exe" } else { "scoria" };
        let program = Program { name, executable, arguments: &["build", "--worker"], output: Batches::OUTPUT };
        let Tally { executed, cached, retries } = scoria_farm::run(&self.options, program, &Actions(batches))?;
        self.display.event(Event::Farm { executed, cached, retries });
        Ok(())
    }
}

struct Actions<'a>(&'a Batches<'a>);

impl Work for Actions<'_> {
    fn count(&self) -> usize {
        self.0.count()
    }

    fn inputs(&self, index: usize) -> BTreeMap<String, Vec<u8>> {
        self.0.inputs(index)
    }

    fn accept(&self, index: usize, output: &[u8]) -> Result<(), String> {
        self.0.accept(index, output)
    }
}
