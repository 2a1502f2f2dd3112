//! A client of Bazel's Remote Execution API, version 2: it runs one program on many sets of files.
//!
//! This crate is internal to Scoria and promises no stable interface: use `scoria build --remote`.

#![forbid(unsafe_code)]

mod action;
mod connection;
mod execution;
mod retry;
mod storage;

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::{StreamExt, stream};

use self::action::Action;
use self::connection::Connection;
use self::storage::Blob;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `grpc://HOST:PORT`, or `grpcs://HOST:PORT` for TLS.
    pub address: String,
    pub instance: String,
    /// Sent with every call.
    pub headers: Vec<(String, String)>,
    /// What a worker must have.
    pub platform: Vec<(String, String)>,
    /// Certificates to trust in place of the system's, in PEM.
    pub authority: Option<Vec<u8>>,
    /// The client's certificate and key, in PEM.
    pub identity: Option<(Vec<u8>, Vec<u8>)>,
    /// How many actions the farm is given at once.
    pub concurrency: usize,
    /// How long to wait for the next action to finish.
    pub patience: Duration,
}

/// What each action runs.
pub struct Program<'a> {
    /// The executable's name and contents. It goes beside the action's files.
    pub name: &'a str,
    pub executable: Vec<u8>,
    pub arguments: &'a [&'a str],
    /// The file that it writes.
    pub output: &'a str,
}

/// The actions, by index.
pub trait Work {
    fn count(&self) -> usize;

    /// The contents of an action's files, by name.
    fn inputs(&self, index: usize) -> BTreeMap<String, Vec<u8>>;

    fn accept(&self, index: usize, output: &[u8]) -> Result<(), String>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub executed: usize,
    /// Served from the action cache.
    pub cached: usize,
    /// Calls and actions that were tried again.
    pub retries: usize,
}

/// Runs every action, or stops at the first that fails for good. An error is a sentence that names the farm.
pub fn run(options: &Options, program: Program<'_>, work: &dyn Work) -> Result<Tally, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| error.to_string())?.block_on(run_all(options, program, work))
}

async fn run_all(options: &Options, mut program: Program<'_>, work: &dyn Work) -> Result<Tally, String> {
    let address = &options.address;
    let farm = Connection::open(options).await.map_err(|why| format!("cannot use the farm at {address}: {why}"))?;
    let executable = Blob::new(std::mem::take(&mut program.executable));
    let run_one = async |index| {
        let action = Action::new(&program, &executable, work.inputs(index), &options.platform, farm.has_output_paths);
        let (output, was_cached) = farm.output_of(&action, program.output).await?;
        work.accept(index, &output).map(|()| was_cached)
    };
    let mut results = stream::iter(0..work.count()).map(&run_one).buffer_unordered(options.concurrency);
    let mut tally = Tally::default();
    loop {
        let result = tokio::time::timeout(options.patience, results.next()).await.unwrap_or_else(|_| {
            let seconds = options.patience.as_secs();
            Some(Err(format!("nothing finished in {seconds} s: has it a worker with these platform properties?")))
        });
        match result {
            Some(Ok(true)) => tally.cached += 1,
            Some(Ok(false)) => tally.executed += 1,
            Some(Err(why)) => return Err(format!("the farm at {address} failed: {why}")),
            None => return Ok(Tally { retries: farm.retries.get(), ..tally }),
        }
    }
}
