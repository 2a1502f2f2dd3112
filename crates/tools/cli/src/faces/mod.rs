//! The faces: each takes another tool's flags, and gives its exit codes and error lines.
//!
//! Build systems start them by the thousand, so they parse their arguments by hand and set nothing up.

mod args;
mod compilers;
mod dxc;
mod glslang;
mod glslc;
mod spirv_as;
mod spirv_cross;
mod spirv_dis;
mod spirv_opt;
mod spirv_tools;
mod spirv_val;

pub(crate) use args::Args;
pub(crate) use compilers::define;

use crate::failure::Outcome;

type Face = fn(Args) -> Outcome;

const FACES: [(&str, Face); 9] = [
    ("dxc", dxc::run),
    ("glslang", glslang::run),
    ("glslangValidator", glslang::run),
    ("glslc", glslc::run),
    ("spirv-as", spirv_as::run),
    ("spirv-cross", spirv_cross::run),
    ("spirv-dis", spirv_dis::run),
    ("spirv-opt", spirv_opt::run),
    ("spirv-val", spirv_val::run),
];

/// The face that stands for the tool `name`.
pub(crate) fn find(name: &str) -> Option<Face> {
    FACES.into_iter().find_map(|(tool, face)| (tool == name).then_some(face))
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    FACES.into_iter().map(|(tool, _)| tool)
}
