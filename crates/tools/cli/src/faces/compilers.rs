//! What the `glslang`, `glslc` and `dxc` faces share.

use scoria::{Options, Source, Target};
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

/// Applies a configuration file.
pub(super) fn read_limits(path: &str, options: &mut Options) -> Result<(), String> {
    options.read_limits(&Source::new(path, io::read(path)?)).map_err(|error| {
        let fault = &error.diagnostics()[0];
        format!("{path}:{}: {}", fault.location.as_ref().map_or(0, |at| at.line), fault.message)
    })
}

/// A configuration file with every limit, which is glslang's default unless it is among `changed`.
pub(super) fn list_limits(changed: &[(&str, i32)]) -> String {
    let line = |(name, default)| {
        format!("{name} {}\n", changed.iter().find(|(known, _)| *known == name).map_or(default, |&(_, value)| value))
    };
    scoria_glsl::default_limits().map(line).collect()
}
