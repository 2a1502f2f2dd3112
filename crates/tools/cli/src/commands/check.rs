//! `scoria check`: validates shaders, and checks them against each other and against a layout.

use scoria::{DebugInfo, Diagnostic, Error, Location, Severity, Source};
use scoria_interface::{PipelineLayout, check_pipeline};
use scoria_spirv::TargetEnv;

use super::input::{InputArgs, Reflected};
use super::lint;
use super::report::{Report, Style, plain_error};
use crate::failure::Outcome;
use crate::io;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Sources or modules. The graphics stages among them are checked as one pipeline.
    #[arg(required = true)]
    files: Vec<String>,
    /// The pipeline layout, and what is known of the device.
    #[arg(long, value_name = "FILE.toml")]
    layout: Option<String>,
    /// Make it an error to read a variable before it is set, or to take a derivative or wait at a barrier in divergent code.
    #[arg(long)]
    deny_lints: bool,
    /// Report errors and warnings as JSON, on standard output.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut report = Report::default();
    let layout = args.layout.as_ref().and_then(|path| report.take(None, read_layout(path)));
    // A pipeline fixes every constant, so those that are not given count at their defaults.
    let adjust = |options: &mut scoria::Options| {
        (options.freeze_constants, options.debug_info) = (args.input.is_specializing(), DebugInfo::Lines);
    };
    let modules = args.input.reflect(&args.files, adjust, &mut report);
    let severity = if args.deny_lints { Severity::Error } else { Severity::Warning };
    for module in &modules {
        report.add(Some(&module.name), &lint::warnings(&module.module, severity));
    }

    // With a stage missing, its neighbours would be matched with each other.
    if modules.len() == args.files.len() {
        let env = args.input.target_env.and_then(|target| target.to_string().parse().ok());
        let findings =
            check_pipeline(&Reflected::shaders(&modules), layout.as_ref(), env.unwrap_or(TargetEnv::Vulkan1_4));
        report.add_findings(args.layout.as_deref(), findings);
    }
    report.finish(if args.json { Style::JsonOnStdout } else { Style::Text })
}

pub(super) fn read_layout(path: &str) -> Result<PipelineLayout, Error> {
    let source = Source::new(path, io::read(path).map_err(plain_error)?);
    source.require_text()?;
    PipelineLayout::from_toml(source.text()).map_err(|error| {
        let mut diagnostic = Diagnostic::new(Severity::Error, error.message);
        diagnostic.location = Some(Location::in_source(&source, error.range));
        diagnostic.into()
    })
}
