//! Scoria's own commands.

mod build;
mod check;
mod compile;
mod devices;
mod input;
mod install;
mod lint;
mod manual;
mod optimize;
mod reduce;
mod reflect;
mod report;
mod run;
mod watch_vulkan;

use clap::Parser;

use crate::failure::Outcome;

const FACES: &str = "\
Scoria also takes the flags of these tools, as `scoria TOOL …` or through a link named TOOL:
  glslang, glslangValidator, glslc, dxc, spirv-as, spirv-dis, spirv-val, spirv-opt, spirv-cross";

/// Compiles, optimizes, validates and reflects GPU programs.
#[derive(Debug, Parser)]
#[command(name = "scoria", version, after_help = FACES)]
enum Command {
    /// Compile a shader, or optimize or convert a module. The output is always valid.
    Compile(compile::Args),
    /// Check shaders, alone, against each other, and against a pipeline layout.
    Check(check::Args),
    /// Describe what a shader takes from its pipeline, or write the layout that shaders need.
    Reflect(reflect::Args),
    /// Run a compute, vertex or fragment shader, and show what it wrote.
    Run(run::Args),
    /// List the devices that shaders can run on.
    Devices(devices::Args),
    /// Build the shaders that a manifest lists, with all their permutations.
    Build(build::Args),
    /// Shrink a shader while a command still fails on it.
    Reduce(reduce::Args),
    /// Make links named glslc, glslangValidator, dxc and so on, for builds that run those tools.
    Link(install::LinkArgs),
    /// Write the CMake package, into PREFIX/share/cmake/Scoria.
    Cmake { prefix: String },
    /// Print the script that completes this command in a shell.
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man -l -` or a file named scoria.1.
    Manual,
    /// Run a program under the Vulkan layer, and fail if the layer reports an error.
    WatchVulkan(watch_vulkan::Args),
}

/// `words` are the arguments after the program's name.
pub(crate) fn run(mut words: Vec<String>) -> Outcome {
    optimize::expand_short_flags(&mut words);
    match Command::parse_from(std::iter::once("scoria".to_owned()).chain(words)) {
        Command::Compile(args) => compile::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Reflect(args) => reflect::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Devices(args) => devices::run(&args),
        Command::Build(args) => build::run(&args),
        Command::Reduce(args) => reduce::run(&args),
        Command::Link(args) => install::link(&args),
        Command::Cmake { prefix } => install::cmake(&prefix),
        Command::Completions { shell } => manual::completions(shell),
        Command::Manual => manual::page(),
        Command::WatchVulkan(args) => watch_vulkan::run(&args),
    }
}
