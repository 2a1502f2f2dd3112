//! The `spirv-cross` face: source for another API, or reflection.

mod glsl;
mod hlsl;
mod metal;
mod reflection;

use scoria_ir::Module;
use scoria_spirv::{Decoration, ExecutionModel, StorageClass};
use scoria_text::shading;

use super::Args;
use super::spirv_tools::{Parsed, parse, read_module, run_tool};
use crate::failure::{Outcome, first_message};
use crate::io;

const HELP: &str = "\
Usage: spirv-cross FILE [--msl | --hlsl | --reflect] [options]

Translates the SPIR-V module in FILE, or on standard input if FILE is '-'. The default target is GLSL.

  --output FILE             Write here. The default is standard output.
  --reflect [json]          Describe the module's interface.
  --msl, --hlsl             Make Metal source, or HLSL.
  --entry NAME              The entry point. The default is the first.
  --stage STAGE             Its stage: vert, tesc, tese, geom, frag or comp.
  --flip-vert-y             Negate the Y of the output position.
  --fixup-clipspace         Convert its depth: for GLSL to OpenGL's range, and else from that.
  --rename-interface-variable in|out LOCATION NAME
  --version, -h, --help
";

const STAGES: [(&str, ExecutionModel); 6] = [
    ("vert", ExecutionModel::Vertex),
    ("tesc", ExecutionModel::TessellationControl),
    ("tese", ExecutionModel::TessellationEvaluation),
    ("geom", ExecutionModel::Geometry),
    ("frag", ExecutionModel::Fragment),
    ("comp", ExecutionModel::GLCompute),
];

#[derive(Clone, Copy)]
enum Target {
    Glsl,
    Hlsl,
    Metal,
}

/// What the flags say for every target.
#[derive(Default)]
struct Common {
    entry_point: Option<String>,
    stage: Option<ExecutionModel>,
    flip_y: bool,
    fix_clip_space: bool,
}

/// A new name for the input or output at a location.
type Renaming = (StorageClass, u32, String);

pub(super) fn run(args: Args) -> Outcome {
    run_tool(|| {
        let (mut reflect, mut target, mut output) = (false, Target::Glsl, "-".to_owned());
        let (mut common, mut renamings) = (Common::default(), Vec::new());
        let (mut glsl, mut hlsl, mut metal) = (glsl::Flags::default(), hlsl::Flags::default(), metal::Flags::default());
        let parsed = parse(args, &[HELP, glsl::HELP, hlsl::HELP, metal::HELP].concat(), |flag, word, args| {
            match flag {
                "--reflect" => {
                    reflect = true;
                    args.skip_word("json");
                }
                "--output" => output = args.long_value(word)?,
                "--msl" => target = Target::Metal,
                "--hlsl" => target = Target::Hlsl,
                "--entry" => common.entry_point = Some(args.long_value(word)?),
                "--stage" => common.stage = Some(stage(&args.long_value(word)?)?),
                "--flip-vert-y" => common.flip_y = true,
                "--fixup-clipspace" => common.fix_clip_space = true,
                "--rename-interface-variable" => renamings.push(renaming(word, args)?),
                _ => {
                    return Ok(glsl.apply(flag, args)
                        || hlsl.apply(flag, word, args)?
                        || metal.apply(flag, word, args)?);
                }
            }
            Ok(true)
        })?;
        let Parsed::Input(input) = parsed else { return Ok(()) };
        let words = read_module(&input)?;
        if reflect {
            return io::write(&output, &reflection::json(&words)?);
        }
        let binary = scoria::Module::from_words(words).map_err(first_message)?;
        report_panics_only_if_valid(binary.clone());
        let source = binary.with_ir(|mut module| {
            renamings.iter().for_each(|renaming| rename(&mut module, renaming));
            match target {
                Target::Glsl => glsl.translate(module, common),
                Target::Hlsl => hlsl.translate(module, common),
                Target::Metal => metal.translate(module, common),
            }
        });
        io::write(&output, source.map_err(first_message)??.as_bytes())
    })
}

/// For an invalid module, the validator's error is all that the user needs.
fn report_panics_only_if_valid(module: scoria::Module) {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        module.validate(scoria::Target::ANY).into_iter().for_each(|()| report(panic))
    }));
}

fn stage(name: &str) -> Result<ExecutionModel, String> {
    let known = STAGES.iter().find(|(known, _)| *known == name);
    known.map(|(_, stage)| *stage).ok_or_else(|| format!("'{name}' is not a stage"))
}

fn renaming(flag: &str, args: &mut Args) -> Result<Renaming, String> {
    let class = match args.value(flag)?.as_str() {
        "in" => StorageClass::Input,
        "out" => StorageClass::Output,
        _ => return Err(format!("'{flag}' needs 'in' or 'out', a location and a name")),
    };
    Ok((class, number(flag, args)?, args.value(flag)?))
}

fn rename(module: &mut Module, (class, location, name): &Renaming) {
    let is_meant = |&variable: &scoria_ir::Value| {
        module.pointer_class(module[variable].ty) == Some(*class)
            && shading::number(module.decorations(variable), Decoration::Location) == Some(*location)
    };
    let (variables, name): (Vec<_>, _) =
        (module.globals.iter().copied().filter(is_meant).collect(), module.intern_name(name));
    variables.into_iter().for_each(|variable| module.set_name(variable, name));
}

fn warn(warnings: Vec<scoria_text::Error>) {
    warnings.into_iter().for_each(|warning| io::complain(&format!("warning: {}\n", refusal(warning))));
}

fn number(word: &str, args: &mut Args) -> Result<u32, String> {
    args.long_value(word)?.parse().map_err(|_| format!("'{word}' needs a number"))
}

/// A back end's error or warning as one line.
fn refusal(error: scoria_text::Error) -> String {
    match &error.place {
        Some((file, line)) => format!("{file}:{line}: {error}"),
        None => error.to_string(),
    }
}
