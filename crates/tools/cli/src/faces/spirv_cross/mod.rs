//! The `spirv-cross` face: Metal source, or reflection.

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
  --msl-version MMmmpp      Such as 20100 for MSL 2.1. The default is 10200.
  --msl-argument-buffers    Put each descriptor set in an argument buffer.
  --msl-discrete-descriptor-set N
                            Keep this set out of argument buffers.
  --msl-decoration-binding  Take each resource's binding as its index.
  --msl-texture-buffer-native
                            Make texel buffers texture_buffers, not 2D textures.
  --version, -h, --help
";

pub(super) fn run(args: Args) -> Outcome {
    run_tool(|| {
        let (mut reflect, mut metal, mut output) = (false, false, "-".to_owned());
        let mut options = scoria_msl::Options { version: (1, 2), ..Default::default() };
        let parsed = parse(args, HELP, |flag, word, args| {
            let mut number = || args.long_value(word)?.parse::<u32>().map_err(|_| format!("'{flag}' needs a number"));
            match flag {
                "--reflect" => {
                    reflect = true;
                    args.skip_word("json");
                }
                "--output" => output = args.long_value(word)?,
                "--entry" => options.entry_point = Some(args.long_value(word)?),
                "--msl" => metal = true,
                "--msl-version" => {
                    options.version = number().map(|it| ((it / 10_000).min(255) as u8, (it / 100 % 100) as u8))?
                }
                "--msl-argument-buffers" => options.argument_buffers = true,
                "--msl-discrete-descriptor-set" => options.discrete_sets.push(number()?),
                // A higher tier only lifts limits, and we impose none.
                "--msl-argument-buffer-tier" => _ = number()?,
                "--msl-decoration-binding" => options.bindings_as_indices = true,
                "--msl-texture-buffer-native" => options.native_texture_buffers = true,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        let Parsed::Input(input) = parsed else { return Ok(()) };
        let contents = match (reflect, metal) {
            (true, _) => reflection::json(&read_module(&input)?)?,
            (_, true) => {
                let module = scoria_spirv_reader::read(&read_module(&input)?).map_err(|error| error.to_string())?;
                let translation = scoria_msl::translate(module, &options).map_err(|error| match &error.place {
                    Some((file, line)) => format!("{file}:{line}: {error}"),
                    None => error.to_string(),
                });
                translation?.source.into()
            }
            _ => return Err("translating to GLSL is not supported: give --msl or --reflect".into()),
        };
        io::write(&output, &contents)
    })
}
