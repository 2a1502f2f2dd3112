//! `scoria compile`: any input to any output.

use std::path::Path;

use clap::ValueEnum;
use scoria::{Compiler, DebugInfo, Diagnostic, Error, Module, Optimization, Options, PipelineLayout, Source, Target};
use scoria_common::translate::{Destination, Request, TranslateArgs};
use serde_json::{Map, Value};

use super::input::{Input, InputArgs};
use super::optimize::OptimizeArgs;
use super::report::{Report, Style, plain_error};
use crate::failure::Outcome;
use crate::trace::Trace;
use crate::{c_array, io};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// GLSL, HLSL, a SPIR-V module, or assembly in a .spvasm file; `-` is standard input.
    file: String,
    /// Where to write; `-` is standard output. By default text goes there, and a module to FILE.spv in this folder.
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// What to write. By default the output's extension says, or else it is spirv.
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Option<Format>,
    /// Only preprocess.
    #[arg(long, short = 'E', conflicts_with = "to")]
    preprocess: bool,
    #[command(flatten)]
    optimize: OptimizeArgs,
    /// Add the source and each instruction's line.
    #[arg(long, short = 'g')]
    debug: bool,
    /// Add the source, scopes, types and variables for a debugger such as RenderDoc or Nsight.
    #[arg(long, conflicts_with = "strip_debug")]
    debugger: bool,
    /// Remove names and all other debug information.
    #[arg(long, conflicts_with = "debug")]
    strip_debug: bool,
    /// Keep resources that optimized code does not use.
    #[arg(long)]
    preserve_bindings: bool,
    /// Keep inputs and outputs that optimized code does not use.
    #[arg(long)]
    preserve_interface: bool,
    /// The name of the array in a C header. By default it is made from the input's name.
    #[arg(long, value_name = "NAME", value_parser = c_array::identifier)]
    variable_name: Option<String>,
    /// Also write the files that were read, as a Makefile rule.
    #[arg(long, value_name = "FILE")]
    depfile: Option<String>,
    /// Report errors and warnings as JSON: on standard output, unless the result goes there.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    /// Negate the Y of the output position.
    #[arg(long, help_heading = "Source")]
    invert_y: bool,
    /// The pipeline layout. The shader is checked against it, and resources go where they do in every shader with it.
    #[arg(long, value_name = "FILE.toml", help_heading = "Translation")]
    layout: Option<String>,
    #[command(flatten)]
    translate: TranslateArgs,
    #[command(flatten)]
    trace: Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    /// A binary module (.spv).
    Spirv,
    /// Assembly text (.spvasm).
    Spvasm,
    /// The module's words as a C array (.h).
    CHeader,
    /// Metal Shading Language (.metal).
    Msl,
    /// GLSL for Vulkan, or with --opengl for OpenGL (.glsl).
    Glsl,
    /// HLSL (.hlsl).
    Hlsl,
    /// OpenCL C (.cl), for a compute shader.
    #[value(name = "opencl")]
    OpenCl,
}

impl Format {
    pub(super) fn is_translation(self) -> bool {
        self.destination().is_some()
    }

    fn destination(self) -> Option<Destination> {
        match self {
            Self::Msl => Some(Destination::Msl),
            Self::Glsl => Some(Destination::Glsl),
            Self::Hlsl => Some(Destination::Hlsl),
            Self::OpenCl => Some(Destination::OpenCl),
            _ => None,
        }
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let output = args.output_path();
    let mut report = Report::default();
    args.compile(&output, &mut report);
    report.finish(match (args.json, output.as_str()) {
        (false, _) => Style::Text,
        (true, "-") => Style::JsonOnStderr,
        (true, _) => Style::JsonOnStdout,
    })
}

impl Args {
    fn format(&self) -> Format {
        self.to.unwrap_or(match self.output.as_ref().and_then(|path| path.rsplit_once('.')) {
            Some((_, "spvasm")) => Format::Spvasm,
            Some((_, "metal")) => Format::Msl,
            Some((_, "glsl")) => Format::Glsl,
            Some((_, "hlsl")) => Format::Hlsl,
            Some((_, "cl")) => Format::OpenCl,
            Some((_, "h")) => Format::CHeader,
            _ => Format::Spirv,
        })
    }

    fn base_name(&self) -> &str {
        let name = Path::new(&self.file).file_name().and_then(|name| name.to_str()).filter(|&name| name != "-");
        name.map_or("shader", |name| name.strip_suffix(".spvasm").or(name.strip_suffix(".glsl")).unwrap_or(name))
    }

    fn layout(&self) -> Result<Option<PipelineLayout>, Error> {
        let read = |path: &str| PipelineLayout::parse(&Source::new(path, io::read(path).map_err(plain_error)?));
        self.layout.as_deref().map(read).transpose()
    }

    fn output_path(&self) -> String {
        let is_text = self.preprocess || self.format() != Format::Spirv;
        self.output.clone().unwrap_or_else(|| if is_text { "-".into() } else { format!("{}.spv", self.base_name()) })
    }

    pub(super) fn options(&self, default_target: Target) -> Options {
        let mut options = self.input.options(default_target);
        self.optimize.apply(Optimization::None, &mut options);
        options.debug_info = match (self.debug, self.strip_debug) {
            _ if self.debugger => DebugInfo::DebuggerWithSource,
            (true, _) => DebugInfo::Lines,
            (_, true) => DebugInfo::None,
            // Lines let an error say where the source has what the target lacks.
            _ if self.format().is_translation() => DebugInfo::Lines,
            _ => DebugInfo::Names,
        };
        (options.preserve_bindings, options.preserve_interface) = (self.preserve_bindings, self.preserve_interface);
        // A translation negates it itself, which works for a module too.
        options.invert_y = self.invert_y && !self.format().is_translation();
        options.validate_each_pass = self.trace.validate_after_all;
        options
    }

    /// None once an error has been reported.
    fn compile(&self, output: &str, report: &mut Report) -> Option<()> {
        let (file, mut files) = (Some(self.file.as_str()), self.input.files());
        let input = Input::read(&self.file, self.input.target_env, &mut files, report)?;
        let (options, mut observer) = (self.options(input.default_target(Target::default())), self.trace.observer());
        let mut compiler = Compiler::new(&options).includer(&mut files).observer(&mut observer);
        let mut results = Map::new();
        let result = match &input {
            Input::Source(source) if self.preprocess => {
                compiler.preprocess(source).map(|done| (done.text.into(), done.warnings))
            }
            Input::Module(_) if self.preprocess => Err(plain_error("a module cannot be preprocessed")),
            _ => input.compile(&mut compiler).and_then(|mut done| {
                if self.optimize.opt_limit.is_some() && !self.json {
                    io::complain(&format!("{} rewrites\n", done.rewrites));
                }
                let layout = self.layout()?;
                Ok((self.contents(&done.module, layout.as_ref(), &mut results, &mut done.warnings)?, done.warnings))
            }),
        };
        let (contents, warnings) = report.take(file, result)?;
        report.add(file, &warnings);
        report.results = results;
        report.take(None, io::write(output, &contents).map_err(plain_error))?;

        let Some(depfile) = &self.depfile else { return Some(()) };
        let module = matches!(input, Input::Module(_) if self.file != "-").then(|| Path::new(&self.file));
        let rule = scoria_fs::depfile(output, files.paths().chain(module));
        report.take(None, io::write(depfile, rule.as_bytes()).map_err(plain_error))
    }

    /// `results` gets what the JSON report should add.
    pub(super) fn contents(
        &self,
        module: &Module,
        layout: Option<&PipelineLayout>,
        results: &mut Map<String, Value>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<u8>, Error> {
        self.translate.check(self.format().destination())?;
        let request = Request { module, entry: &self.input.entry, layout: layout.cloned(), flip_y: self.invert_y };
        if let Some(layout) = layout.filter(|_| !self.format().is_translation()) {
            warnings.extend(scoria::batch::check_layout(module, layout, request.entry_point().as_deref())?);
        }
        let mut translate = |to| self.translate.translate(to, &request, results, warnings);
        Ok(match self.format() {
            Format::Spirv => module.to_bytes(),
            Format::Spvasm => module.disassemble()?.into(),
            Format::Msl => translate(Destination::Msl)?.into(),
            Format::Glsl => translate(Destination::Glsl)?.into(),
            Format::Hlsl => translate(Destination::Hlsl)?.into(),
            Format::OpenCl => translate(Destination::OpenCl)?.into(),
            Format::CHeader => {
                let name = self.variable_name.clone().unwrap_or_else(|| c_array::identifier_like(self.base_name()));
                let words = c_array::hex_words(module.words(), 8, "    ");
                format!("#pragma once\n#include <stdint.h>\n\nstatic const uint32_t {name}[] = {{\n{words}\n}};\n")
                    .into()
            }
        })
    }
}
