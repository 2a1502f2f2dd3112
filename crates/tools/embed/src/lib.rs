//! Puts a dependency's shared library inside an executable, which is all that `cargo install` installs.
//!
//! This crate is internal to Scoria: its interface may change in any release.
//!
//! Stable Cargo has no dependencies on artifacts, but it does build every `crate-type` of a dependency, for the same
//! target and profile, and it tells the compiler where the `rlib` is. The shared library lies beside that.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro::TokenStream;

/// An `Option<&[u8]>` with the shared library of the named dependency, whose types must be `cdylib` and `rlib`.
///
/// It is `None` where none is built: in `cargo check`, and for a target without shared libraries.
#[proc_macro]
pub fn shared_library(dependency: TokenStream) -> TokenStream {
    let found = rlib(&dependency.to_string()).and_then(|rlib| beside(&rlib));
    let expression = match found {
        Some(path) => format!("Some(include_bytes!({:?}).as_slice())", path.display().to_string()),
        None => "None::<&[u8]>".to_owned(),
    };
    expression.parse().expect("the path is quoted")
}

/// An `Option<&str>` with the folder in which the named dependency's libraries are built. One must be an `rlib`.
#[proc_macro]
pub fn library_folder(dependency: TokenStream) -> TokenStream {
    let folder = rlib(&dependency.to_string()).and_then(|rlib| Some(rlib.parent()?.display().to_string()));
    let expression = folder.map_or("None::<&str>".to_owned(), |folder| format!("Some({folder:?})"));
    expression.parse().expect("the path is quoted")
}

/// The path in the compiler's argument `--extern NAME=PATH`. Long command lines come in a file, as `@FILE`.
fn rlib(dependency: &str) -> Option<PathBuf> {
    let expand = |argument: String| {
        argument.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()).unwrap_or(argument)
    };
    let arguments: Vec<String> =
        env::args_os().filter_map(|argument| argument.into_string().ok()).map(expand).collect();
    let mut paths = arguments
        .iter()
        .flat_map(|text| text.lines())
        .filter_map(|line| line.strip_prefix(dependency)?.strip_prefix('='));
    std::path::absolute(paths.find(|path| path.ends_with(".rlib"))?).ok()
}

fn beside(rlib: &Path) -> Option<PathBuf> {
    let name = rlib.file_stem()?.to_str()?.strip_prefix("lib")?;
    let names = [format!("lib{name}.so"), format!("lib{name}.dylib"), format!("{name}.dll")];
    names.into_iter().map(|name| rlib.with_file_name(name)).find(|path| path.is_file())
}
