//! The `glslc` face.

mod flags;

use std::path::Path;

use scoria::{Compiler, Diagnostic, Error, Language, Module, Source, Stage};
use scoria_common::shaderc::Tally;
use scoria_fs::Files;

use self::flags::{Format, Request, Stop};
use super::Args;
use super::compilers::read_source;
use crate::c_array::hex_words;
use crate::failure::{Failure, Outcome};
use crate::io;

const FAILED: u8 = 1;

pub(super) fn run(args: Args) -> Outcome {
    let error_line = |message| format!("glslc: error: {message}");
    let fail = |message| Failure::new(FAILED, error_line(message));
    let mut request = Request::parse(args).map_err(fail)?;
    if let Some(answer) = &request.answer {
        return io::print(answer).map_err(fail);
    }

    let (mut tally, mut failed) = (Tally::default(), false);
    for (input, stage) in std::mem::take(&mut request.inputs) {
        request.options.stage = stage;
        if let Err(message) = process(&mut request, &input, &mut tally) {
            io::complain(&(error_line(message) + "\n"));
            failed = true;
        }
    }
    summarize(tally);
    if failed || tally.errors > 0 { Err(Failure::reported(FAILED)) } else { Ok(()) }
}

/// Takes one input to its outputs. Faults in the shader go to `tally`, and all others are returned.
fn process(request: &mut Request, input: &str, tally: &mut Tally) -> Result<(), String> {
    let is_hlsl = request.options.language.unwrap_or_else(|| Language::from_file_name(input)) == Language::Hlsl;
    request.options.entry_point = request.hlsl_entry_point.as_deref().filter(|_| is_hlsl).unwrap_or("main").to_owned();
    let mut files = Files::new(&request.include_folders);
    let source =
        read_source(input, "<stdin>", &mut files).map_err(|error| format!("cannot open input file: {error}"))?;
    let result = translate(request, &source, &mut files);
    let diagnostics = result.as_ref().map_or_else(Error::diagnostics, |(_, warnings)| warnings);
    io::complain(&tally.lines(source.name(), diagnostics));
    let Ok((contents, _)) = result else { return Ok(()) };

    let output = request.output.as_deref();
    if request.stop != Stop::Dependencies {
        let default = || match request.stop {
            Stop::Preprocessed => "-".to_owned(),
            Stop::Linked => "a.spv".to_owned(),
            _ => name_after(input, request.stop),
        };
        io::write(&output.map_or_else(default, str::to_owned), &contents)?;
    }
    if request.stop != Stop::Dependencies && !request.also_dependencies {
        return Ok(());
    }

    let target = output.map_or_else(|| name_after(input, request.stop), str::to_owned);
    let rule = match &request.dependency_target {
        // As with C compilers, this is the rule's own text, which may name several targets.
        Some(text) => text.clone() + &scoria_fs::depfile("", files.paths()),
        None => scoria_fs::depfile(&target, files.paths()),
    };
    let default = if request.also_dependencies { &format!("{target}.d") } else { output.unwrap_or("-") };
    io::write(request.dependency_file.as_deref().unwrap_or(default), rule.as_bytes())
}

/// The contents of the output, and the warnings.
fn translate(request: &Request, source: &Source, files: &mut Files) -> Result<(Vec<u8>, Vec<Diagnostic>), Error> {
    let mut observer = request.trace.observer();
    let mut compiler = Compiler::new(&request.options).includer(files).observer(&mut observer);
    let (module, warnings) = if request.stop <= Stop::Preprocessed {
        return compiler.preprocess(source).map(|preprocessed| (preprocessed.text.into(), preprocessed.warnings));
    } else if io::has_extension(source.name(), "spvasm") {
        (Module::assemble(source, Some(request.options.target))?, Vec::new())
    } else {
        compiler.compile(source).map(|compiled| (compiled.module, compiled.warnings))?
    };
    let contents = match request.format.unwrap_or_default() {
        _ if request.stop == Stop::Assembly => module.disassemble()?.into(),
        Format::Binary => module.to_bytes(),
        Format::Initializer => format!("{{{}}}\n", hex_words(module.words(), 4, "")).into(),
        Format::Numbers => format!("{}\n", hex_words(module.words(), 4, "")).into(),
    };
    Ok((contents, warnings))
}

/// The name of an output in the current folder: `sky.frag.spv` for `sky.frag`, and `sky.spv` for `sky.glsl`.
fn name_after(input: &str, stop: Stop) -> String {
    let path = Path::new(input);
    let names_stage =
        Stage::from_file_name(input).is_some() && !["glsl", "hlsl"].iter().any(|it| io::has_extension(input, it));
    let base = if names_stage { path.file_name() } else { path.file_stem() }.unwrap_or_default();
    format!("{}.{}", base.display(), if stop == Stop::Assembly { "spvasm" } else { "spv" })
}

fn summarize(tally: Tally) {
    let counts = [(tally.warnings, "warning"), (tally.errors, "error")].into_iter().filter(|&(count, _)| count > 0);
    let counts: Vec<_> =
        counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" })).collect();
    if !counts.is_empty() {
        io::complain(&format!("{} generated.\n", counts.join(" and ")));
    }
}
