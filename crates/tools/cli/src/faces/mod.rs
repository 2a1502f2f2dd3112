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

/// The face that stands for the tool `name`.
pub(crate) fn find(name: &str) -> Option<fn(Args) -> Outcome> {
    match name {
        "dxc" => Some(dxc::run),
        "glslang" | "glslangValidator" => Some(glslang::run),
        "glslc" => Some(glslc::run),
        "spirv-cross" => Some(spirv_cross::run),
        "spirv-opt" => Some(spirv_opt::run),
        "spirv-as" => Some(spirv_as::run),
        "spirv-dis" => Some(spirv_dis::run),
        "spirv-val" => Some(spirv_val::run),
        _ => None,
    }
}
