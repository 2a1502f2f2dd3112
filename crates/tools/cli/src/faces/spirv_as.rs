//! The `spirv-as` face: assembly text to a binary module.

use scoria::Source;
use scoria_spirv::{AssembleError, AssembleOptions, TargetEnv, assemble, bytes_from_words};

use super::Args;
use super::spirv_tools::{Parsed, parse, run_tool};
use crate::failure::{Outcome, first_message};
use crate::io;

const HELP: &str = "\
Usage: spirv-as [options] [FILE]

Assembles SPIR-V text from FILE, or from standard input if FILE is '-' or left out.

  -o FILE                 Write the module here ('-' is standard output). The default is out.spv.
  --target-env ENV        Give the module this environment's SPIR-V version (spv1.3, vulkan1.2, ...).
  --preserve-numeric-ids  Make %7 id 7; other ids fill the gaps.
  --version, -h, --help
";

pub(super) fn run(args: Args) -> Outcome {
    run_tool(|| {
        let (mut options, mut output) = (AssembleOptions::default(), "out.spv".to_owned());
        let parsed = parse(args, HELP, |flag, word, args| {
            match flag {
                "-o" => output = args.long_value(word)?,
                "--target-env" => {
                    let env = args.long_value(word)?.parse::<TargetEnv>().map_err(|error| error.to_string())?;
                    options.version = Some(env.spirv_version());
                }
                "--preserve-numeric-ids" => options.preserve_numeric_ids = true,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        let Parsed::Input(input) = parsed else { return Ok(()) };
        let bytes = io::read(&input)?;
        // Only UTF-16 is decoded: other bytes go into the module's strings as they are.
        let words = match encoding_rs::Encoding::for_bom(&bytes) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => assemble(&*encoding.decode(&bytes).0, &options),
            _ => assemble(&bytes, &options),
        };
        let explain = |error: AssembleError| match Source::new(&input, &bytes).require_text() {
            Ok(()) => error.to_string(),
            Err(binary) => format!("{input}: {}", first_message(binary)),
        };
        let words = words.map_err(explain)?;
        io::write(&output, &bytes_from_words(&words))
    })
}
