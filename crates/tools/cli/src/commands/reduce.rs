//! `scoria reduce`: shrinks a shader while a command still fails on it in the same way.

use std::io::{Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use scoria::{Compiler, Module, Source, Target};

use super::input::{Input, InputArgs};
use super::report::{Report, Style, plain_error};
use crate::failure::Outcome;
use crate::io;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// GLSL, a SPIR-V module, or assembly. It is not changed.
    file: String,
    /// The command. It gets each candidate's path in place of {}, or else as its last argument.
    #[arg(last = true, required = true)]
    command: Vec<String>,
    /// Where to keep the smallest so far: reduced.FILE in this folder by default.
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// What the command must print. By default, its first line about an error must stay the same but for numbers.
    #[arg(long, value_name = "TEXT")]
    expect: Option<String>,
    /// Stop the command after this long, which is a failure of its own kind.
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    timeout: u32,
    #[command(flatten)]
    input: InputArgs,
}

/// What tells one failure from another.
#[derive(Debug, PartialEq, Eq)]
struct Symptom {
    /// None after a timeout.
    status: Option<std::process::ExitStatus>,
    /// The telling part of the output.
    line: Option<String>,
}

/// Tries candidates, and keeps the last one that fails like the original.
struct Judge<'a> {
    args: &'a Args,
    /// It lies beside the original, so that includes are found alike.
    candidate: tempfile::TempPath,
    output: String,
    symptom: Option<Symptom>,
    runs: usize,
    /// The first fault of our own, after which nothing is run.
    error: Option<String>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut report = Report::default();
    if let Some(input) = Input::read(&args.file, args.input.target_env, &mut args.input.files(), &mut report) {
        report.take(None, args.reduce(&input).map_err(plain_error));
    }
    report.finish(Style::Text)
}

impl Args {
    fn reduce(&self, input: &Input) -> Result<(), String> {
        let mut judge = Judge::new(self)?;
        let (before, after, unit) = match input {
            Input::Source(source) => {
                (source.text().lines().count(), self.reduce_source(source, &mut judge).lines().count(), "lines")
            }
            Input::Module(module) => {
                let target = self.input.options(input.default_target(Target::default())).target;
                (module.words().len(), self.reduce_module(module, target, &mut judge).len(), "words")
            }
        };
        judge.error.map_or(Ok(()), Err)?;
        io::print(format!(
            "{}: {after} of {before} {unit} are left, after {} runs of the command\n",
            judge.output, judge.runs
        ))
    }

    /// If Scoria compiles the original, candidates that it refuses are dropped without running the command.
    fn reduce_source(&self, source: &Source, judge: &mut Judge<'_>) -> String {
        let (options, mut files) = (self.input.options(Target::VULKAN_1_4), self.input.files());
        let preprocessed = Compiler::new(&options).includer(&mut files).preprocess(source).map(|done| done.text);
        // The fault being reduced may be a panic of Scoria's own.
        std::panic::set_hook(Box::new(|_| {}));
        let mut compiles = |text: &str| {
            let compile =
                || Compiler::new(&options).includer(&mut files).compile(&Source::new(source.name(), text)).is_ok();
            catch_unwind(AssertUnwindSafe(compile)).unwrap_or(false)
        };
        let must_compile = compiles(source.text());
        let mut still_fails =
            |text: &str| judge.error.is_none() && (!must_compile || compiles(text)) && judge.accepts(text.as_bytes());
        let start = preprocessed.ok().filter(|text| still_fails(text));
        let reduced = scoria_reduce::reduce_source(start.as_deref().unwrap_or(source.text()), &mut still_fails);
        drop(std::panic::take_hook());
        reduced
    }

    /// A valid module stays valid.
    fn reduce_module(&self, module: &Module, target: Target, judge: &mut Judge<'_>) -> Vec<u32> {
        let must_be_valid = module.validate(target).is_ok();
        let is_assembly = io::has_extension(&self.file, "spvasm");
        let contents =
            |module: Module| if is_assembly { module.disassemble().map(Vec::from) } else { Ok(module.to_bytes()) };
        scoria_reduce::reduce_module(module.words(), &mut |words| {
            let module = Module::from_words(words.to_vec())
                .ok()
                .filter(|module| !must_be_valid || module.validate(target).is_ok());
            module.is_some_and(|module| contents(module).is_ok_and(|bytes| judge.accepts(&bytes)))
        })
    }
}

impl<'a> Judge<'a> {
    /// Runs the command on a copy of the original, to learn how it fails.
    fn new(args: &'a Args) -> Result<Self, String> {
        let path = Path::new(&args.file);
        let name = path.file_name().filter(|&name| name != "-").ok_or("only a file can be reduced")?.display();
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let candidate = tempfile::Builder::new().prefix("candidate-").suffix(&format!(".{name}")).tempfile_in(folder);
        let candidate =
            candidate.map_err(|error| format!("cannot make a file beside the input: {error}"))?.into_temp_path();
        let output = args.output.clone().unwrap_or_else(|| format!("reduced.{name}"));
        let mut judge = Self { args, candidate, output, symptom: None, runs: 0, error: None };

        let original = io::read(&args.file)?;
        let symptom = judge.observe(&original)?;
        if symptom.status.is_some_and(|status| status.success()) {
            return Err("the command does not fail on the input".into());
        }
        if let (Some(text), None) = (&args.expect, &symptom.line) {
            return Err(format!("the command fails on the input, but does not print `{text}`"));
        }
        io::write(&judge.output, &original)?;
        judge.symptom = Some(symptom);
        Ok(judge)
    }

    fn accepts(&mut self, contents: &[u8]) -> bool {
        if self.error.is_some() {
            return false;
        }
        let verdict = self.observe(contents).and_then(|symptom| {
            let is_same = self.symptom == Some(symptom);
            if is_same { io::write(&self.output, contents).map(|()| true) } else { Ok(false) }
        });
        verdict.map_err(|error| self.error = Some(error)).unwrap_or(false)
    }

    fn observe(&mut self, contents: &[u8]) -> Result<Symptom, String> {
        self.runs += 1;
        std::fs::write(&self.candidate, contents).map_err(|error| format!("cannot write a candidate: {error}"))?;
        let (status, output) =
            self.run_command().map_err(|error| format!("cannot run `{}`: {error}", self.args.command[0]))?;
        let is_about_error = |line: &&str| ["error", "panicked"].iter().any(|word| line.to_lowercase().contains(word));
        let line = match &self.args.expect {
            Some(text) => output.contains(text).then(|| text.clone()),
            None => {
                output.lines().find(is_about_error).map(|line| line.replace(|digit: char| digit.is_ascii_digit(), ""))
            }
        };
        Ok(Symptom { status, line })
    }

    fn run_command(&self) -> std::io::Result<(Option<std::process::ExitStatus>, String)> {
        let (words, path) = (&self.args.command, self.candidate.to_string_lossy());
        let mut command = Command::new(&words[0]);
        command.args(words[1..].iter().map(|word| word.replace("{}", &path)));
        if !words.iter().any(|word| word.contains("{}")) {
            command.arg(&*path);
        }
        // A file takes any amount of output, where a pipe would stall the command until we read it.
        let mut log = tempfile::tempfile()?;
        let mut child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
        let start = Instant::now();
        let mut status = child.try_wait()?;
        while status.is_none() && start.elapsed().as_secs() < self.args.timeout.into() {
            std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_micros(100), Duration::from_millis(20)));
            status = child.try_wait()?;
        }
        if status.is_none() {
            child.kill().and_then(|()| child.wait())?;
        }
        let mut output = Vec::new();
        log.rewind().and_then(|()| log.take(1 << 24).read_to_end(&mut output))?;
        Ok((status, String::from_utf8_lossy(&output).into_owned()))
    }
}
