//! `scoria run`: runs a shader on values from the command line, and shows what it wrote.

mod contents;
mod images;
mod opencl;
mod place;
mod resources;
mod results;
mod stages;
mod vulkan;

use std::num::NonZero;

use clap::ValueEnum;
use scoria::{DebugInfo, Diagnostic, Error, Location, Optimization, Options, Severity};
use scoria_cpu::{Finding, Line, Outputs, Resources, Settings};
use scoria_interface::{Shader, Stage};
use scoria_spirv::{Instruction, Module, Op, decode_string};

use self::resources::Bound;
use self::results::Results;
use self::stages::Launch;
use super::input::{InputArgs, Reflected};
use super::optimize::OptimizeArgs;
use super::report::{Report, Style, plain_error};
use crate::failure::Outcome;
use crate::io;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// GLSL, a SPIR-V module, or assembly.
    file: String,
    /// Look for what a GPU hides: bad indices, unset memory, races and divergent barriers.
    #[arg(long)]
    check: bool,
    /// Print the results and the diagnostics as JSON.
    #[arg(long)]
    json: bool,
    /// Save the picture as a PNG file, or else the one buffer or image that is written.
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// Save a buffer as bytes, or an image as a PNG file.
    #[arg(long, value_name = "RESOURCE=FILE", value_parser = assignment)]
    save: Vec<Assignment>,

    /// How many workgroups of a compute shader to run.
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = extent::<3>, help_heading = "Launch")]
    groups: Option<[u32; 3]>,
    /// The picture that a fragment shader fills: 256x256 with -o, and else 2x2.
    #[arg(long, value_name = "WxH", value_parser = extent::<2>, help_heading = "Launch")]
    size: Option<[u32; 2]>,
    /// How many times to run a vertex shader: by default, as many as the inputs have values for.
    #[arg(long, value_name = "N", help_heading = "Launch")]
    vertices: Option<u32>,
    /// Where to run.
    #[arg(long, value_enum, default_value = "cpu", help_heading = "Launch")]
    device: Device,
    /// A power of two up to 128.
    #[arg(long, value_name = "N", default_value_t = Settings::default().subgroup_size, help_heading = "Launch")]
    subgroup_size: u32,
    /// Give up on loops after about this many steps.
    #[arg(long, value_name = "N", default_value_t = Settings::default().step_limit, help_heading = "Launch")]
    step_limit: u64,
    /// All cores by default. A checked run uses one.
    #[arg(long, value_name = "N", help_heading = "Launch")]
    threads: Option<NonZero<usize>>,

    #[command(flatten)]
    resources: resources::Args,
    /// The values of a stage input, by name or location, for one invocation after another.
    #[arg(long = "input", value_name = "INPUT=VALUES", value_parser = assignment, help_heading = "Data")]
    inputs: Vec<Assignment>,
    #[command(flatten)]
    optimize: OptimizeArgs,
    #[command(flatten)]
    source: InputArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Device {
    /// Scoria's own executor.
    Cpu,
    /// The first Vulkan adapter of `scoria devices`, or the one that SCORIA_ADAPTER names.
    Vulkan,
    /// The same for OpenCL, which runs only compute shaders.
    #[value(name = "opencl")]
    OpenCl,
}

/// What a run leaves: the resources, what it printed and wrote, and the stage's outputs.
type Ran = (Bound, scoria_cpu::Report, Outputs);

/// The two sides of `LEFT=RIGHT`.
type Assignment = (String, String);

fn assignment(text: &str) -> Result<Assignment, String> {
    text.split_once('=')
        .map(|(left, right)| (left.to_owned(), right.to_owned()))
        .ok_or_else(|| "expected an `=`".into())
}

/// Up to `N` numbers with `,` or `x` between them. Those left out are 1.
fn extent<const N: usize>(text: &str) -> Result<[u32; N], String> {
    let mut sides = [1; N];
    for (axis, side) in text.split([',', 'x']).enumerate() {
        let side = side.parse().ok().filter(|&side| side > 0);
        *sides.get_mut(axis).ok_or(format!("expected at most {N} numbers"))? =
            side.ok_or("expected numbers from 1 up")?;
    }
    Ok(sides)
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut report = Report::default();
    let adjust = |options: &mut Options| {
        // The optimizer may remove the very access that a check would find.
        args.optimize.apply(if args.check { Optimization::None } else { Optimization::Speed }, options);
        options.debug_info = DebugInfo::Lines;
        (options.auto_bindings, options.auto_locations, options.freeze_constants) = (true, true, true);
        (options.preserve_bindings, options.preserve_interface) = (true, true);
    };
    if let [module] = &args.source.reflect(std::slice::from_ref(&args.file), adjust, &mut report)[..] {
        let outcome = args.execute(module, &mut report);
        report.take(Some(&args.file), outcome);
    }
    report.finish(if args.json { Style::JsonOnStdout } else { Style::Text })
}

impl Args {
    fn execute(&self, input: &Reflected, report: &mut Report) -> Result<(), Error> {
        let entries = &input.reflection.entry_points;
        let entry_point = entries.iter().position(|entry| entries.len() == 1 || entry.name == self.source.entry);
        let entry_point = entry_point.ok_or_else(|| {
            plain_error(format!("there is no entry point `{}`: choose one with --entry", self.source.entry))
        })?;
        let shader = Shader { name: &self.file, module: &input.reflection, entry: &entries[entry_point] };
        let launch = Launch::new(self, shader).map_err(plain_error)?;
        if self.device != Device::Cpu {
            report.add(Some(&self.file), lost_messages(input).as_slice());
            refuse_executor_flags(self).map_err(plain_error)?;
        }
        let ran = match self.device {
            Device::Cpu => self.run_on_cpu(input, entry_point, &launch).map_err(plain_error),
            Device::Vulkan => vulkan::run(self, input, entry_point, &launch).map_err(|it| plain_error(it.to_string())),
            Device::OpenCl => opencl::run(self, input, &launch),
        };
        self.show(&launch, ran?, report).map_err(plain_error)
    }

    fn show(&self, launch: &Launch<'_>, (bound, run, outputs): Ran, report: &mut Report) -> Result<(), String> {
        report.add(Some(&self.file), &run.findings.iter().map(diagnostic).collect::<Vec<_>>());
        let shader = launch.shader;
        let mut results = Results::new(shader, &bound, &run);
        match &self.output {
            Some(path) if shader.entry.stage == Stage::Fragment => io::write(path, &launch.picture(&outputs)?)?,
            Some(path) => results.save_only_resource(path)?,
            None => {}
        }
        if self.output.is_none() || shader.entry.stage != Stage::Fragment {
            results.outputs = launch.output_values(&outputs);
        }
        self.save.iter().try_for_each(|(resource, path)| results.save(resource, path))?;
        if self.json {
            report.results = results.into_json();
            return Ok(());
        }
        io::print(results.into_text())
    }

    fn run_on_cpu(&self, input: &Reflected, entry_point: usize, launch: &Launch<'_>) -> Result<Ran, String> {
        let mut bound = self.resources.bind(launch.shader, launch.extent, Resources::address_of)?;
        let module = scoria_spirv_reader::read(input.module.words()).map_err(|error| error.to_string())?;
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let (subgroup_size, step_limit) = (self.subgroup_size, self.step_limit);
        let settings = Settings { entry_point, subgroup_size, is_checked: self.check, step_limit, threads };
        let (run, outputs) = launch.run(&module, &settings, &mut bound.resources)?;
        Ok((bound, run, outputs))
    }
}

/// A warning, if the shader has something to print.
fn lost_messages(input: &Reflected) -> Option<Diagnostic> {
    let imports_printf = |instruction: Instruction<'_>| {
        instruction.op == Op::ExtInstImport && decode_string(instruction.operand_words()) == "NonSemantic.DebugPrintf"
    };
    let prints = Module::new(input.module.words()).ok()?.instructions().map_while(|read| read.ok()).any(imports_printf);
    prints.then(|| Diagnostic::new(Severity::Warning, "debugPrintfEXT prints only with --device cpu"))
}

fn refuse_executor_flags(args: &Args) -> Result<(), String> {
    let usual = Settings::default();
    let flags = [
        ("--check", args.check),
        ("--subgroup-size", args.subgroup_size != usual.subgroup_size),
        ("--step-limit", args.step_limit != usual.step_limit),
        ("--threads", args.threads.is_some()),
    ];
    flags.iter().find(|(_, is_used)| *is_used).map_or(Ok(()), |(name, _)| Err(format!("{name} needs --device cpu")))
}

fn diagnostic(finding: &Finding) -> Diagnostic {
    let mut diagnostic = Diagnostic::new(Severity::Error, Finding { line: None, ..finding.clone() }.to_string());
    diagnostic.location = finding.line.as_ref().map(|Line { file, line }| Location::new(file, *line, 0));
    diagnostic
}
