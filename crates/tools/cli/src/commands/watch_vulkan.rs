//! `scoria watch-vulkan`: runs a program under the Vulkan layer, which this executable carries.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

use scoria_layer::{NAME, TALLY_INSTANCE, TALLY_VARIABLE};

use crate::failure::{Failure, Outcome};
use crate::io;

const LIBRARY: Option<&[u8]> = scoria_embed::shared_library!(scoria_layer);

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The program to run, and its arguments.
    #[arg(required_unless_present = "install", trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
    /// Do not report this VUID, which may be given by its last part.
    #[arg(long, value_name = "VUID", value_delimiter = ',')]
    mute: Vec<String>,
    /// Report each VUID at most this often: 10 by default, and 0 for no limit.
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// Write every shader to this folder, with its layout and its specialization.
    #[arg(long, value_name = "FOLDER")]
    dump: Option<PathBuf>,
    /// Run nothing, and write the layer and its manifest to this folder.
    #[arg(long, value_name = "FOLDER", exclusive = true)]
    install: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let failure = |message: String| Failure::new(2, format!("scoria: error: {message}"));
    if let Some(folder) = &args.install {
        return install(folder).map_err(failure);
    }
    let (status, tally) = watch(args).map_err(failure)?;
    let errors = summarize(&tally);
    match exit_code(status) {
        0 if errors == 0 => Ok(()),
        0 => Err(Failure::reported(1)),
        code => Err(Failure::reported(code)),
    }
}

fn install(folder: &Path) -> Result<(), String> {
    let library =
        LIBRARY.ok_or("this build of Scoria has no Vulkan layer, since its target has no shared libraries")?;
    fs::create_dir_all(folder).map_err(|error| format!("cannot make '{}': {error}", folder.display()))?;
    let name = format!("{}VkLayer_scoria_validation{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    let write = |name: &str, bytes| io::write(&folder.join(name).to_string_lossy(), bytes);
    write(&name, library)?;
    // The loader takes a path with a separator as relative to the manifest.
    let manifest = scoria_layer::manifest(&Path::new(".").join(&name).to_string_lossy());
    write("VkLayer_scoria_validation.json", manifest.as_bytes())
}

/// Returns how the program ended, and the lines that the layer left.
fn watch(args: &Args) -> Result<(ExitStatus, String), String> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a folder for the layer: {error}"))?;
    install(folder.path())?;
    let tally = folder.path().join("tally");
    io::write(&tally.to_string_lossy(), b"")?;

    let program = &args.command[0];
    let mut command = Command::new(program);
    command.args(&args.command[1..]).env(TALLY_VARIABLE, &tally);
    // Where the first of these is set, the loader looks nowhere else.
    let search = if env::var_os("VK_LAYER_PATH").is_some() { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
    let separator = if cfg!(windows) { ";" } else { ":" };
    prepend(&mut command, search, folder.path(), separator);
    prepend(&mut command, "VK_INSTANCE_LAYERS", NAME, separator);
    if !args.mute.is_empty() {
        prepend(&mut command, "SCORIA_LAYER_MUTE", args.mute.join(","), ",");
    }
    if let Some(repeats) = args.repeats {
        command.env("SCORIA_LAYER_REPEATS", repeats.to_string());
    }
    if let Some(dump) = &args.dump {
        // The program may change its folder.
        let dump = std::path::absolute(dump).map_err(|error| format!("cannot use '{}': {error}", dump.display()))?;
        command.env("SCORIA_LAYER_DUMP", dump);
    }
    let status = command.status().map_err(|error| format!("cannot run '{program}': {error}"))?;
    Ok((status, String::from_utf8_lossy(&io::read(&tally.to_string_lossy())?).into_owned()))
}

/// Puts `first` before what a list in the environment has.
fn prepend(command: &mut Command, variable: &str, first: impl Into<OsString>, separator: &str) {
    let mut list = first.into();
    if let Some(rest) = env::var_os(variable).filter(|rest| !rest.is_empty()) {
        list.extend([separator.into(), rest]);
    }
    command.env(variable, list);
}

/// Lists the errors, which the program's own messenger may have kept to itself, and returns their number.
fn summarize(tally: &str) -> usize {
    let mut counts = BTreeMap::<&str, usize>::new();
    tally.lines().for_each(|line| *counts.entry(line).or_default() += 1);
    if counts.remove(TALLY_INSTANCE).is_none() {
        io::complain("scoria: warning: nothing was checked: the program made no Vulkan instance with the layer\n");
    }
    let errors = counts.values().sum();
    if errors > 0 {
        let mut text = format!("scoria: {errors} Vulkan {} reported:\n", if errors == 1 { "error" } else { "errors" });
        counts.iter().for_each(|(vuid, count)| _ = writeln!(text, "{count:>5} {vuid}"));
        io::complain(&text);
    }
    errors
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX)
}
