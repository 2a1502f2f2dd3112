//! The `dxc` face, for `dxc -spirv`.

mod flags;

use std::fmt::Write;
use std::path::Path;

use scoria::{Compiler, Diagnostic, Error, Module};
use scoria_common::one_line;
use scoria_fs::Files;

use self::flags::Request;
use super::Args;
use super::compilers::read_source;
use crate::failure::{Failure, Outcome, first_message};
use crate::{c_array, io};

const USAGE_FAILED: u8 = 1;
/// The low byte of `E_FAIL`.
const COMPILE_FAILED: u8 = 5;

fn failure(message: String) -> Failure {
    Failure::new(USAGE_FAILED, format!("dxc failed : {message}"))
}

enum Product {
    Text(String),
    Module(Module),
}

pub(super) fn run(args: Args) -> Outcome {
    let request = Request::parse(args).map_err(failure)?;
    if let Some(answer) = &request.answer {
        return io::print(answer).map_err(failure);
    }
    let (input, mut files) = (&request.inputs[0], Files::new(&request.include_folders).searching_outer_folders());
    let source = read_source(input, "<stdin>", &mut files).map_err(|error| failure(format!("cannot open {error}")))?;
    let mut observer = request.trace.observer();
    let mut compiler = Compiler::new(&request.options).includer(&mut files).observer(&mut observer);
    let result = match request.preprocess || request.only_dependencies {
        true => compiler.preprocess(&source).map(|done| (Product::Text(done.text), done.warnings)),
        false => compiler.compile(&source).map(|done| (Product::Module(done.module), done.warnings)),
    };
    let log = log(input, result.as_ref().map_or_else(Error::diagnostics, |(_, warnings)| warnings));
    match &request.error_file {
        Some(path) => io::write(path, log.as_bytes()).map_err(failure)?,
        None => io::complain(&log),
    }
    let (product, _) = result.map_err(|_| Failure::reported(COMPILE_FAILED))?;
    write_outputs(&request, &product, &files).map_err(failure)
}

fn log(input: &str, diagnostics: &[Diagnostic]) -> String {
    let mut log = String::new();
    for diagnostic in diagnostics {
        let place = match &diagnostic.location {
            Some(at) if at.line > 0 => &format!("{}:{}:{}", at.file, at.line, at.column.max(1)),
            Some(at) => &at.file,
            None => input,
        };
        _ = writeln!(log, "{place}: {}: {}", diagnostic.severity, one_line(diagnostic));
        for label in &diagnostic.labels {
            let at = &label.location;
            _ = writeln!(log, "{}:{}:{}: note: {}", at.file, at.line, at.column, label.message);
        }
    }
    log
}

fn write_outputs(request: &Request, product: &Product, files: &Files) -> Result<(), String> {
    let input = &request.inputs[0];
    let beside_input = |extension| Path::new(input).with_extension(extension).to_string_lossy().into_owned();
    if request.only_dependencies || request.also_dependencies {
        let rule = scoria_fs::depfile(request.output.as_ref().unwrap_or(input), files.paths());
        let default = if request.also_dependencies { beside_input("d") } else { "-".to_owned() };
        io::write(request.dependency_file.as_ref().unwrap_or(&default), rule.as_bytes())?;
    }
    match product {
        Product::Text(_) if !request.preprocess => Ok(()),
        Product::Text(text) => {
            io::write(request.preprocessed_file.as_ref().unwrap_or(&beside_input("i")), text.as_bytes())
        }
        Product::Module(module) => write_module(request, module),
    }
}

fn write_module(request: &Request, module: &Module) -> Result<(), String> {
    if let Some(path) = &request.output {
        io::write(path, &module.to_bytes())?;
    }
    if let Some(path) = &request.header {
        let entry = request.options.source_entry_point.as_deref().unwrap_or_default();
        let name = request.variable_name.clone().unwrap_or_else(|| c_array::identifier_like(&format!("g_{entry}")));
        let line = |bytes: &[u8]| bytes.iter().map(|byte| format!(" {byte:#04x},")).collect::<String>();
        let lines: Vec<String> = module.to_bytes().chunks(12).map(line).collect();
        io::write(path, format!("const unsigned char {name}[] = {{\n {}\n}};\n", lines.join("\n ")).as_bytes())?;
    }
    let is_printed = request.output.is_none() && request.header.is_none();
    match request.listing.as_deref().or(is_printed.then_some("-")) {
        Some(path) => io::write(path, module.disassemble().map_err(first_message)?.as_bytes()),
        None => Ok(()),
    }
}
