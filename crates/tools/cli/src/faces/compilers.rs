//! What the `glslang` and `glslc` faces share.

use scoria::{Diagnostic, Options, Source, Target};
use scoria_fs::Files;

use crate::{io, process};

/// Applies `-DNAME` or `-DNAME=VALUE`. Unlike C compilers, both tools give a bare name the empty value.
pub(crate) fn define(options: &mut Options, definition: &str) {
    let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
    options.define(name, value);
}

/// `target` with the version of SPIR-V that `text` gives as `MAJOR.MINOR`.
pub(super) fn with_spirv(target: Target, text: &str) -> Option<Target> {
    let (major, minor) = text.split_once('.')?;
    target.with_spirv(major.parse().ok()?, minor.parse().ok()?)
}

/// Reads a file, or for `-` standard input, which is then called `stdin_name`.
pub(super) fn read_source(path: &str, stdin_name: &str, files: &mut Files) -> Result<Source, String> {
    if path == "-" {
        return Ok(Source::new(stdin_name, io::read(path)?));
    }
    files.read(path).inspect(process::prepare_for).map_err(|error| format!("'{path}': {error}"))
}

/// The message on one line, with its VUID and its help.
pub(super) fn one_line(diagnostic: &Diagnostic) -> String {
    let vuid = diagnostic.vuid.iter().map(|vuid| format!(" [{vuid}]"));
    let advice = diagnostic.notes.iter().chain(&diagnostic.help).map(|remark| format!("; {remark}"));
    let line: String = [diagnostic.message.clone()].into_iter().chain(vuid).chain(advice).collect();
    line.replace('\n', " ")
}
