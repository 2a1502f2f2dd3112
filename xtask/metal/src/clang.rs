//! Starting clang with the stand-in library as a precompiled header.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub(crate) struct Clang {
    language: &'static [&'static str],
    folder: TempDir,
}

impl Clang {
    pub(crate) fn new(language: &'static [&'static str]) -> Result<Self> {
        let clang = Self { language, folder: tempfile::tempdir()? };
        let mut command = clang.command();
        command
            .args(["-c", "-Xclang", "-emit-pch", "-fpch-instantiate-templates", "-o"])
            .arg(clang.path("library.pch"));
        must_succeed(command.arg(package_path("include/metal_stdlib")))?;
        Ok(clang)
    }

    /// Where to keep a file for as long as this lives.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(std::env::var_os("CLANG").unwrap_or("clang++-19".into()));
        command.args(self.language).args(["-fdeclspec", "-w", "-I"]).arg(package_path("include"));
        command
    }

    pub(crate) fn command_with_library(&self) -> Command {
        let mut command = self.command();
        command.arg("-include-pch").arg(self.path("library.pch"));
        command
    }
}

pub(crate) fn package_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What the command complains of, if it fails.
pub(crate) fn complaints(command: &mut Command) -> Result<Option<String>> {
    let output = command.output().with_context(|| format!("starting {}", command.get_program().display()))?;
    Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
}

pub(crate) fn must_succeed(command: &mut Command) -> Result<()> {
    let complaints = complaints(command)?;
    ensure!(complaints.is_none(), "{}", complaints.unwrap_or_default());
    Ok(())
}

/// The source with each line replaced by what `adapt` makes of it, if anything. Function constants get no values.
pub(crate) fn adapted(source: &str, adapt: impl Fn(&str) -> Option<String>) -> String {
    let adapt_line = |line: &str| {
        let line = if line.contains("[[function_constant(") { &line.replace(';', " = {};") } else { line };
        adapt(line).unwrap_or_else(|| line.to_owned()) + "\n"
    };
    source.lines().map(adapt_line).collect()
}

/// The type, name and array lengths in a line that declares a threadgroup variable.
pub(crate) fn threadgroup_variable(line: &str) -> Option<(&str, &str, &str)> {
    let declaration = line.strip_prefix("    threadgroup ")?.strip_suffix(';')?;
    if declaration.contains('=') {
        return None;
    }
    let after_type = declaration.rfind('>').unwrap_or(0);
    let lengths = declaration[after_type..].find('[').map_or(declaration.len(), |at| after_type + at);
    let (ty, name) = declaration[..lengths].rsplit_once(' ')?;
    Some((ty, name, &declaration[lengths..]))
}
