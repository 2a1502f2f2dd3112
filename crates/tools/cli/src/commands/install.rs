//! `scoria link` and `scoria cmake`: the files by which build systems find Scoria. `cargo install` installs only the
//! executable, so that makes the rest.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::failure::{Failure, Outcome};
use crate::{faces, io};

const CMAKE_FILES: [(&str, &str); 2] = [
    ("ScoriaConfig.cmake", include_str!("../../cmake/ScoriaConfig.cmake")),
    ("ScoriaConfigVersion.cmake", include_str!("../../cmake/ScoriaConfigVersion.cmake")),
];

#[derive(Debug, clap::Args)]
pub(super) struct LinkArgs {
    /// Where to make them. Put it first on the PATH.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Replace other programs of those names.
    #[arg(long)]
    force: bool,
}

pub(super) fn link(args: &LinkArgs) -> Outcome {
    let program = env::current_exe().and_then(fs::canonicalize).map_err(|error| cannot("find", "scoria", error))?;
    let links: Vec<PathBuf> = faces::names().map(|name| args.folder.join(name.to_owned() + EXE_SUFFIX)).collect();
    if let Some(other) = links.iter().find(|link| !args.force && is_another_program(link, &program)) {
        return Err(Failure::new(1, format!("error: '{}' is another program; --force replaces it", other.display())));
    }
    fs::create_dir_all(&args.folder).map_err(|error| cannot("make", &args.folder, error))?;
    // Removing this very program would leave the links with nothing to lead to.
    links.iter().filter(|&link| link.is_symlink() || !leads_to(link, &program)).try_for_each(|link| {
        _ = fs::remove_file(link);
        make_link(&program, link).map_err(|error| cannot("make", link, error))
    })
}

fn leads_to(link: &Path, program: &Path) -> bool {
    fs::canonicalize(link).is_ok_and(|target| target == program)
}

/// A link to a Scoria that has since moved or been replaced is still ours.
fn is_another_program(link: &Path, program: &Path) -> bool {
    let is_ours = fs::read_link(link).is_ok_and(|target| target.file_name() == program.file_name());
    link.exists() && !is_ours && !leads_to(link, program)
}

#[cfg(unix)]
use std::os::unix::fs::symlink as make_link;

/// Windows lets only some users make symbolic links, and a hard link cannot cross drives.
#[cfg(not(unix))]
fn make_link(program: &Path, link: &Path) -> std::io::Result<()> {
    fs::copy(program, link).map(drop)
}

pub(super) fn cmake(prefix: &str) -> Outcome {
    let folder = format!("{prefix}/share/cmake/Scoria");
    fs::create_dir_all(&folder).map_err(|error| cannot("make", &folder, error))?;
    CMAKE_FILES.iter().try_for_each(|(name, text)| {
        let text = text.replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        io::write(&format!("{folder}/{name}"), text.as_bytes())
            .map_err(|cause| Failure::new(1, format!("error: {cause}")))
    })
}

fn cannot(verb: &str, path: impl AsRef<Path>, error: std::io::Error) -> Failure {
    Failure::new(1, format!("error: cannot {verb} '{}': {error}", path.as_ref().display()))
}
