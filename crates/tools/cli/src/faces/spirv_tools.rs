//! What the `spirv-as`, `spirv-dis` and `spirv-val` faces share: one input, and `error:` lines.

use scoria_spirv::words_from_bytes;

use super::Args;
use crate::failure::{Failure, Outcome};
use crate::io;

pub(super) enum Parsed {
    Input(String),
    /// `--help` or `--version` has been answered.
    Answered,
}

pub(super) fn run_tool(tool: impl FnOnce() -> Result<(), String>) -> Outcome {
    tool().map_err(|message| Failure::new(1, format!("error: {message}")))
}

/// Reads the arguments. `apply` gets each flag's name and its whole word, and says if it knows it.
pub(super) fn parse(
    mut args: Args,
    help: &str,
    mut apply: impl FnMut(&str, &str, &mut Args) -> Result<bool, String>,
) -> Result<Parsed, String> {
    let mut input = None;
    while let Some(word) = args.next() {
        match word.split_once('=').map_or(word.as_str(), |(flag, _)| flag) {
            "-h" | "--help" => return io::print(help).map(|()| Parsed::Answered),
            // `spirv-cross` has a `--version` that takes a number.
            "--version" if apply("--version", &word, &mut args)? => {}
            "--version" => {
                return io::print(concat!("Scoria ", env!("CARGO_PKG_VERSION"), "\n")).map(|()| Parsed::Answered);
            }
            flag if flag.starts_with('-') && word != "-" => {
                if !apply(flag, &word, &mut args)? {
                    return Err(format!("the option '{flag}' is not supported"));
                }
            }
            _ => {
                if let Some(first) = input.replace(word.clone()) {
                    return Err(format!("more than one input: '{first}' and '{word}'"));
                }
            }
        }
    }
    Ok(Parsed::Input(input.unwrap_or_else(|| "-".to_owned())))
}

pub(super) fn read_module(path: &str) -> Result<Vec<u32>, String> {
    words_from_bytes(&io::read(path)?).map_err(|error| format!("{path}: {error}"))
}
