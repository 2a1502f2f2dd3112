//! The `scoria` command. It is also each Khronos tool: as `scoria TOOL`, or when run through a link named `TOOL`.

#![deny(unsafe_code)]
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

mod c_array;
mod commands;
mod faces;
mod failure;
mod io;
mod process;
mod trace;

use std::path::Path;

use crate::failure::{Failure, Outcome};

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    exit_code().into()
}

fn exit_code() -> u8 {
    run().map_or_else(Failure::report, |()| 0)
}

fn run() -> Outcome {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let not_unicode = |word| Failure::new(2, format!("scoria: error: the argument {word:?} is not Unicode"));
    let mut words = words.map(|word| word.into_string().map_err(not_unicode)).collect::<Result<Vec<_>, _>>()?;

    if let Some(face) = Path::new(&program).file_stem().and_then(|name| faces::find(name.to_str()?)) {
        return face(faces::Args::new(words));
    }
    if let Some(face) = words.first().and_then(|name| faces::find(name)) {
        words.remove(0);
        return face(faces::Args::new(words));
    }
    commands::run(words)
}
