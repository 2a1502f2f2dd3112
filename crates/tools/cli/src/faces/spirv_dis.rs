//! The `spirv-dis` face: a binary module to assembly text.

use scoria_spirv::{DisassembleOptions, disassemble_to_bytes};

use super::Args;
use super::spirv_tools::{Parsed, parse, read_module, run_tool};
use crate::failure::Outcome;
use crate::io;

const HELP: &str = "\
Usage: spirv-dis [options] [FILE]

Disassembles the SPIR-V module in FILE, or on standard input if FILE is '-' or left out.

  -o FILE                   Write the text here. The default is standard output.
  --raw-id                  Print ids as numbers, not as friendly names.
  --no-indent               Do not line the opcodes up.
  --no-header               Leave out the header's comments.
  --no-color                Accepted; the text is never coloured.
  --offsets                 Give each instruction's byte offset.
  --comment                 Title the sections, and repeat decorations beside their targets.
  --handle-unknown-opcodes  Print what the grammar does not know as OpUnknown.
  --version, -h, --help
";

pub(super) fn run(args: Args) -> Outcome {
    run_tool(|| {
        let (mut options, mut output) = (DisassembleOptions::default(), "-".to_owned());
        let parsed = parse(args, HELP, |flag, word, args| {
            match flag {
                "-o" => output = args.long_value(word)?,
                "--raw-id" => options.friendly_names = false,
                "--no-indent" => options.indent = false,
                "--no-header" => options.header = false,
                "--no-color" => {}
                "--offsets" => options.offsets = true,
                "--comment" => options.comments = true,
                "--handle-unknown-opcodes" => options.unknown_as_words = true,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        let Parsed::Input(input) = parsed else { return Ok(()) };
        let text = disassemble_to_bytes(&read_module(&input)?, &options).map_err(|error| error.to_string())?;
        io::write(&output, &text)
    })
}
