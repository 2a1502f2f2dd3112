//! Compiling shaders in a Cargo build script.

use std::path::{Path, PathBuf};
use std::{env, fs};

use scoria::{Compiler, Diagnostic, Error, Module, Options, Severity};

use crate::Files;

/// Compiles shaders in a `build.rs`, and has Cargo run that again when one of their files changes.
///
/// ```no_run
/// let script = scoria_fs::BuildScript::new(["shaders/common"]);
/// script.compile("shaders/sky.frag", &scoria::Options::default(), "sky.rs")?;
/// # Ok::<(), scoria::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BuildScript {
    folders: Vec<PathBuf>,
}

impl BuildScript {
    /// Takes the search folders, as `-I` gives them.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { folders: folders.into_iter().map(Into::into).collect() }
    }

    /// Compiles the file `source` to the file `output` in Cargo's `OUT_DIR`. Warnings become Cargo's.
    ///
    /// If `output` ends in `.rs`, it is an expression of type `&[u32]`, for `include!`. Otherwise it is a `.spv` file.
    pub fn compile(
        &self,
        source: impl AsRef<Path>,
        options: &Options,
        output: impl AsRef<Path>,
    ) -> Result<Module, Error> {
        let folder =
            env::var_os("OUT_DIR").ok_or_else(|| error("OUT_DIR is not set: is this a build script?".into()))?;
        let (path, mut files) = (source.as_ref(), Files::new(&self.folders));
        let source = files.read(path).map_err(|why| error(format!("cannot read '{}': {why}", path.display())))?;
        let compiled = Compiler::new(options).includer(&mut files).compile(&source);
        // Even after an error, since a script may go on without the shader.
        files.paths().for_each(rerun_if_changed);
        let compiled = compiled?;
        for warning in &compiled.warnings {
            let text = warning.to_string();
            text.trim_start_matches("warning: ").lines().for_each(|line| println!("cargo::warning={line}"));
        }
        write(&compiled.module, &Path::new(&folder).join(output))?;
        Ok(compiled.module)
    }
}

fn rerun_if_changed(path: &Path) {
    // An instruction is one line of Unicode. A name that does not fit is watched through a folder above it.
    let fits = |name: &&str| !name.contains(['\n', '\r']);
    let name = path.ancestors().find_map(|path| path.to_str().filter(fits)).filter(|name| !name.is_empty());
    println!("cargo::rerun-if-changed={}", name.unwrap_or("."));
}

fn write(module: &Module, path: &Path) -> Result<(), Error> {
    let is_rust = path.extension().is_some_and(|extension| extension == "rs");
    let contents = if is_rust { format!("&{:?}\n", module.words()).into_bytes() } else { module.to_bytes() };
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents));
    written.map_err(|why| error(format!("cannot write '{}': {why}", path.display())))
}

fn error(message: String) -> Error {
    Diagnostic::new(Severity::Error, message).into()
}
