//! The `glslang` and `glslangValidator` face.

mod flags;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use scoria::{Compiler, Diagnostic, Language, Module, Severity, Source, Stage};
use scoria_common::one_line;
use scoria_fs::Files;

use self::flags::{Answer, Request, WITHOUT_EFFECT};
use super::args::{Args, help_with_ignored};
use super::compilers::{list_limits, read_limits, read_source};
use crate::c_array::hex_words;
use crate::failure::{Failure, Outcome, first_message};
use crate::io;

const HELP: &str = include_str!("help.txt");

/// The release of glslang whose behaviour this face has. Builds compare it with the oldest that they accept.
const BARE_VERSION: &str = "11:16.6.0";
const VERSION: &str = concat!(
    "Glslang Version: 11:16.6.0\n",
    "ESSL Version: OpenGL ES GLSL 3.20 glslang Khronos. 16.6.0\n",
    "GLSL Version: 4.60 glslang Khronos. 16.6.0\n",
    "SPIR-V Version 0x00010600, Revision 1\n",
    "GLSL.std.450 Version 100, Revision 1\n",
    "GL_KHR_vulkan_glsl version 100\n",
    "This is Scoria ",
    env!("CARGO_PKG_VERSION"),
    ", which stands in for that glslang.\n"
);

const USAGE_FAILED: u8 = 1;
const COMPILE_FAILED: u8 = 2;
const LINK_FAILED: u8 = 3;

fn usage_error(message: impl AsRef<str>) -> Failure {
    Failure::new(USAGE_FAILED, format!("glslang: Error: {} (use -h for usage)", message.as_ref()))
}

fn output_error(message: String) -> Failure {
    Failure::new(USAGE_FAILED, format!("ERROR: {message}"))
}

pub(super) fn run(args: Args) -> Outcome {
    let mut request = Request::parse(args).map_err(usage_error)?;
    match request.answer {
        Some(Answer::Help) => return io::print(help_with_ignored(HELP, &[WITHOUT_EFFECT])).map_err(output_error),
        Some(Answer::Version) => return io::print(VERSION).map_err(output_error),
        Some(Answer::BareVersion) => return io::print(format!("{BARE_VERSION}\n")).map_err(output_error),
        Some(Answer::Limits) => return io::print(list_limits(&[])).map_err(output_error),
        None => {}
    }
    for path in request.inputs.extract_if(.., |input| io::has_extension(input, "conf")) {
        read_limits(&path, &mut request.options).map_err(usage_error)?;
    }
    let stages = stages(&request).map_err(usage_error)?;

    // Every file is compiled before any is written, as when glslang links them.
    let (mut modules, mut dependencies, mut failure) = (Vec::new(), Vec::<PathBuf>::new(), None);
    for (stage, inputs) in stages {
        let set = request.default_sets.iter().rfind(|(only, _)| only.is_none_or(|only| only == stage));
        request.options.default_set = set.map_or(0, |&(_, set)| set);
        request.options.stage = Some(stage);
        let mut files = Files::new(&request.include_folders).searching_outer_folders();
        match process(&request, &inputs, &mut files)? {
            Ok(module) => modules.extend(module.map(|module| (stage, module))),
            Err(code) => failure = Some(code),
        }
        dependencies.extend(files.paths().map(Path::to_owned));
    }
    if let Some(code) = failure {
        if request.generate {
            io::print("SPIR-V is not generated for failed compile or link\n").map_err(output_error)?;
        }
        return Err(Failure::reported(code));
    }
    write_outputs(&request, &modules, &dependencies).map_err(output_error)
}

/// The inputs that make each module, if the request as a whole makes sense.
fn stages(request: &Request) -> Result<Vec<(Stage, Vec<String>)>, String> {
    match (request.generate, request.preprocess) {
        _ if request.inputs.is_empty() => return Err("no input files".into()),
        (true, true) => return Err("can't use -E when linking is selected".into()),
        (false, false) => return Err("checking GLSL that is not for SPIR-V is not supported: give -V or -G".into()),
        (false, true) if request.output.is_some() => return Err("no binary generation requested (e.g., -V)".into()),
        _ => {}
    }
    let mut stages: Vec<(Stage, Vec<String>)> = Vec::new();
    for input in &request.inputs {
        let language = request.options.language.unwrap_or_else(|| Language::from_file_name(input));
        if request.is_direct3d_9 && language == Language::Hlsl {
            return Err("--hlsl-dx9-compatible is not supported for HLSL".into());
        }
        let stage = request.options.stage.or_else(|| Stage::from_file_name(input));
        let stage = stage.ok_or_else(|| format!("the name '{input}' gives no stage: use -S"))?;
        match stages.iter_mut().find(|(known, _)| *known == stage && request.generate) {
            Some((_, inputs)) => inputs.push(input.clone()),
            None => stages.push((stage, vec![input.clone()])),
        }
    }
    if request.output.is_some() && stages.len() > 1 {
        return Err("-o takes only one stage".into());
    }
    Ok(stages)
}

/// Compiles or preprocesses one stage, and reports on it. The inner error is the exit code for a faulty shader.
fn process(request: &Request, inputs: &[String], files: &mut Files) -> Outcome<Result<Option<Module>, u8>> {
    let sources: Result<Vec<_>, _> = inputs.iter().map(|input| read_source(input, "stdin", files)).collect();
    let sources = sources.map_err(|error| usage_error(format!("unable to open input file {error}")))?;
    let mut observer = request.trace.observer();
    let mut compiler = Compiler::new(&request.options).includer(files).observer(&mut observer);
    let result = if request.preprocess {
        let result = compiler.preprocess(&sources[0]);
        io::print(result.as_ref().map_or("", |preprocessed| &preprocessed.text)).map_err(output_error)?;
        result.map(|preprocessed| (None, preprocessed.warnings))
    } else {
        compiler.link(&sources).map(|compiled| (Some(compiled.module), compiled.warnings))
    };
    let diagnostics = result.as_ref().map_or_else(|error| error.diagnostics(), |(_, warnings)| warnings);
    if !request.silent {
        io::complain(&log(request, &sources, diagnostics));
    }
    // What glslang finds when it links, such as a missing `main`, has no line.
    let has_line = |diagnostic: &Diagnostic| diagnostic.location.as_ref().is_some_and(|at| at.line > 0);
    let code = if diagnostics.iter().filter(|it| it.severity == Severity::Error).any(has_line) {
        COMPILE_FAILED
    } else {
        LINK_FAILED
    };
    Ok(result.map(|(module, _)| module).map_err(|_| code))
}

fn log(request: &Request, sources: &[Source], diagnostics: &[Diagnostic]) -> String {
    let named = sources.iter().filter(|_| !request.quiet && !request.preprocess);
    let mut log: String = named.flat_map(|source| [source.name(), "\n"]).collect();
    for diagnostic in diagnostics {
        log.push_str(if diagnostic.severity == Severity::Error { "ERROR: " } else { "WARNING: " });
        if let Some(at) = &diagnostic.location {
            let absolute = request.absolute_paths.then(|| std::path::absolute(&at.file).ok()).flatten();
            _ = write!(log, "{}:", absolute.as_deref().unwrap_or(at.file.as_ref()).display());
            _ = match (at.line, request.columns) {
                (0, _) => write!(log, " "),
                (line, false) => write!(log, "{line}: "),
                (line, true) => write!(log, "{line}:{}: ", at.column),
            };
        }
        _ = writeln!(log, "{}", one_line(diagnostic));
    }
    if let errors @ 1.. = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count() {
        _ = writeln!(log, "ERROR: {errors} compilation errors.  No code generated.\n");
    }
    log
}

fn write_outputs(request: &Request, modules: &[(Stage, Module)], dependencies: &[PathBuf]) -> Result<(), String> {
    let mut rules = String::new();
    for (stage, module) in modules {
        let path = request.output.clone().unwrap_or_else(|| format!("{}.spv", stage.extension()));
        let heading = || format!("\t// {BARE_VERSION}\n");
        let words = || hex_words(module.words(), 8, "\t");
        let contents = match &request.variable_name {
            Some(name) => {
                format!("{}\t #pragma once\nconst uint32_t {name}[] = {{\n{}\n}};\n", heading(), words()).into()
            }
            None if request.hexadecimal => format!("{}{}\n", heading(), words()).into(),
            None => module.to_bytes(),
        };
        io::write(&path, &contents)?;
        if request.disassemble {
            io::print(module.disassemble().map_err(first_message)?)?;
        }
        if request.depfile.is_some() {
            rules += &scoria_fs::depfile(&path, dependencies);
        }
    }
    request.depfile.as_ref().map_or(Ok(()), |path| io::write(path, rules.as_bytes()))
}
