//! The `glslang` and `glslangValidator` face.

mod flags;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use scoria::{Compiler, Diagnostic, Module, Severity, Stage};
use scoria_fs::Files;

use self::flags::{Answer, Request};
use super::Args;
use super::compilers::{one_line, read_source};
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
        Some(Answer::Help) => return io::print(HELP).map_err(output_error),
        Some(Answer::Version) => return io::print(VERSION).map_err(output_error),
        Some(Answer::BareVersion) => return io::print(format!("{BARE_VERSION}\n")).map_err(output_error),
        None => {}
    }
    let stages = stages(&request).map_err(usage_error)?;

    // Every file is compiled before any is written, as when glslang links them.
    let (mut modules, mut dependencies, mut failure) = (Vec::new(), Vec::<PathBuf>::new(), None);
    for (input, stage) in std::mem::take(&mut request.inputs).iter().zip(stages) {
        let set = request.default_sets.iter().rfind(|(only, _)| only.is_none_or(|only| only == stage));
        request.options.default_set = set.map_or(0, |&(_, set)| set);
        request.options.stage = Some(stage);
        let mut files = Files::new(&request.include_folders).searching_outer_folders();
        match process(&request, input, &mut files)? {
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

/// The stage of each input, if the request as a whole makes sense.
fn stages(request: &Request) -> Result<Vec<Stage>, String> {
    match (request.generate, request.preprocess) {
        _ if request.inputs.is_empty() => return Err("no input files".into()),
        (true, true) => return Err("can't use -E when linking is selected".into()),
        (false, false) => return Err("checking GLSL by OpenGL's rules is not supported: give -V for Vulkan's".into()),
        (false, true) if request.output.is_some() => return Err("no binary generation requested (e.g., -V)".into()),
        _ if request.output.is_some() && request.inputs.len() > 1 => return Err("-o takes only one input".into()),
        _ => {}
    }
    let mut stages = Vec::new();
    for input in &request.inputs {
        if io::has_extension(input, "conf") {
            return Err(format!("'{input}': configuration files are not supported"));
        }
        request.language_flags.language_of(input, &request.options)?;
        let stage = request.options.stage.or_else(|| Stage::from_file_name(input));
        let stage = stage.ok_or_else(|| format!("the name '{input}' gives no stage: use -S"))?;
        if request.generate && stages.contains(&stage) {
            return Err(format!("linking several files into one {} stage is not supported", stage.extension()));
        }
        stages.push(stage);
    }
    Ok(stages)
}

/// Compiles or preprocesses one input, and reports on it. The inner error is the exit code for a faulty shader.
fn process(request: &Request, input: &str, files: &mut Files) -> Outcome<Result<Option<Module>, u8>> {
    let source = read_source(input, "stdin", files)
        .map_err(|error| usage_error(format!("unable to open input file {error}")))?;
    let mut observer = request.trace.observer();
    let mut compiler = Compiler::new(&request.options).includer(files).observer(&mut observer);
    let result = if request.preprocess {
        let result = compiler.preprocess(&source);
        io::print(result.as_ref().map_or("", |preprocessed| &preprocessed.text)).map_err(output_error)?;
        result.map(|preprocessed| (None, preprocessed.warnings))
    } else {
        compiler.compile(&source).map(|compiled| (Some(compiled.module), compiled.warnings))
    };
    let diagnostics = result.as_ref().map_or_else(|error| error.diagnostics(), |(_, warnings)| warnings);
    if !request.silent {
        io::complain(&log(request, source.name(), diagnostics));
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

fn log(request: &Request, name: &str, diagnostics: &[Diagnostic]) -> String {
    let mut log = if request.quiet || request.preprocess { String::new() } else { format!("{name}\n") };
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
