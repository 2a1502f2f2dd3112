//! The `spirv-cross` face: source for another API, or reflection.

mod metal;
mod reflection;

use super::Args;
use super::spirv_tools::{Parsed, parse, read_module, run_tool};
use crate::failure::Outcome;
use crate::io;

const HELP: &str = "\
Usage: spirv-cross FILE (--msl | --reflect) [options]

Translates the SPIR-V module in FILE, or on standard input if FILE is '-'.

  --output FILE             Write here. The default is standard output.
  --reflect [json]          Describe the module's interface.
  --msl                     Make Metal source.
  --entry NAME              The entry point. The default is the first.
  --version, -h, --help
";

/// What the flags say for every target.
#[derive(Default)]
struct Common {
    entry_point: Option<String>,
}

pub(super) fn run(args: Args) -> Outcome {
    run_tool(|| {
        let (mut reflect, mut to_metal, mut output) = (false, false, "-".to_owned());
        let (mut common, mut metal) = (Common::default(), metal::Flags::default());
        let parsed = parse(args, &[HELP, metal::HELP].concat(), |flag, word, args| {
            match flag {
                "--reflect" => {
                    reflect = true;
                    args.skip_word("json");
                }
                "--output" => output = args.long_value(word)?,
                "--entry" => common.entry_point = Some(args.long_value(word)?),
                "--msl" => to_metal = true,
                _ => return metal.apply(flag, word, args),
            }
            Ok(true)
        })?;
        let Parsed::Input(input) = parsed else { return Ok(()) };
        let contents = match (reflect, to_metal) {
            (true, _) => reflection::json(&read_module(&input)?)?,
            (_, true) => {
                let module = scoria_spirv_reader::read(&read_module(&input)?).map_err(|error| error.to_string())?;
                metal.translate(module, common)?.into()
            }
            _ => return Err("translating to GLSL is not supported: give --msl or --reflect".into()),
        };
        io::write(&output, &contents)
    })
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
