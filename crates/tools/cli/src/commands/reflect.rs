//! `scoria reflect`: describes a shader, or writes the layout file for a set of stages.

use scoria_interface::{Binding, PipelineLayout};

use super::input::{InputArgs, Reflected};
use super::report::{Report, Style, plain_error};
use crate::failure::{Failure, Outcome};
use crate::io;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A source or a module; with --layout, one for each stage.
    #[arg(required = true)]
    files: Vec<String>,
    /// Write JSON.
    #[arg(long)]
    json: bool,
    /// Write the layout file that the stages need together.
    #[arg(long, conflicts_with = "json")]
    layout: bool,
    /// Where to write; `-` is standard output.
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    output: String,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: &Args) -> Outcome {
    if args.files.len() > 1 && !args.layout {
        return Err(Failure::new(2, "error: only `--layout` takes more than one file"));
    }
    let mut report = Report::default();
    let modules = args.input.reflect(&args.files, |options| options.validate = false, &mut report);
    let text = match &modules[..] {
        _ if modules.len() < args.files.len() => None,
        [only] if args.json => Some(format!("{:#}\n", only.reflection.to_json())),
        [only] if !args.layout => Some(only.reflection.to_string()),
        _ => layout_file(&modules, &mut report),
    };
    if let Some(text) = text {
        report.take(None, io::write(&args.output, text.as_bytes()).map_err(plain_error));
    }
    report.finish(Style::Text)
}

fn layout_file(modules: &[Reflected], report: &mut Report) -> Option<String> {
    let shaders = Reflected::shaders(modules);
    let layout =
        PipelineLayout::for_shaders(&shaders).map_err(|conflicts| report.add_findings(None, conflicts)).ok()?;
    Some(layout.to_toml(|binding: &Binding| {
        let mut declared = modules.iter().flat_map(|module| module.reflection.descriptors());
        let (variable, descriptor) = declared.find(|(_, it)| (it.set, it.binding) == (binding.set, binding.binding))?;
        let advice =
            if descriptor.count.is_none() { ": an unsized array, so give it the count that you need" } else { "" };
        Some(format!("{}{advice}", variable.name))
    }))
}
