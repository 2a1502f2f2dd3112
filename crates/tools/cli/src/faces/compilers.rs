//! What the `glslang`, `glslc` and `dxc` faces share.

use scoria::{Diagnostic, HlslConventions, Language, Options, Source, Target};
use scoria_fs::Files;

use crate::{io, process};

/// Applies `-DNAME` or `-DNAME=VALUE`. Unlike C compilers, both tools give a bare name the empty value.
pub(crate) fn define(options: &mut Options, definition: &str) {
    let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
    options.define(name, value);
}

/// Flags that were given, and that Scoria has for only one of the languages.
#[derive(Debug, Default)]
pub(super) struct LanguageFlags {
    pub(super) hlsl_only: Option<&'static str>,
    /// It makes no difference to GLSL.
    pub(super) glsl_only: Option<&'static str>,
}

impl LanguageFlags {
    /// The language of an input, unless a flag cannot be obeyed for it.
    pub(super) fn language_of(&self, input: &str, options: &Options) -> Result<Language, String> {
        let language = options.language.unwrap_or_else(|| Language::from_file_name(input));
        let (refused, name) =
            if language == Language::Hlsl { (self.glsl_only, "HLSL") } else { (self.hlsl_only, "GLSL") };
        refused.map_or(Ok(language), |flag| Err(format!("{flag} is not supported for {name}")))
    }
}

/// Options with which HLSL is compiled as glslang does it.
pub(super) fn glslang_options() -> Options {
    let mut options = Options::default();
    (options.hlsl.conventions, options.hlsl.version) = (HlslConventions::Glslang, 2018);
    options.hlsl.warn_of_truncation = false;
    options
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

/// The message on one line, with its VUID and its help.
pub(super) fn one_line(diagnostic: &Diagnostic) -> String {
    let vuid = diagnostic.vuid.iter().map(|vuid| format!(" [{vuid}]"));
    let advice = diagnostic.notes.iter().chain(&diagnostic.help).map(|remark| format!("; {remark}"));
    let line: String = [diagnostic.message.clone()].into_iter().chain(vuid).chain(advice).collect();
    line.replace('\n', " ")
}
