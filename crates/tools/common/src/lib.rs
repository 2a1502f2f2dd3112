//! What the `scoria` command and the C library share: how they stand in for glslang and shaderc, and the flags and
//! reports of a translation.
//!
//! This crate is internal to Scoria: its interface may change in any release.

#![forbid(unsafe_code)]

mod reports;
pub mod shaderc;
pub mod translate;

use scoria::{Diagnostic, Error, HlslConventions, Module, Options, Severity, Target};

/// Options with which HLSL is compiled as glslang does it.
pub fn glslang_options() -> Options {
    let mut options = Options::default();
    (options.hlsl.conventions, options.hlsl.version) = (HlslConventions::Glslang, 2018);
    options.hlsl.warn_of_truncation = false;
    options
}

/// Applies glslang's mapping of bindings by HLSL's classes of registers, or takes it back.
pub fn shift_by_register(options: &mut Options, is_on: bool) {
    options.shift_by_register = is_on;
    options.hlsl.conventions = if is_on { HlslConventions::GlslangByRegister } else { HlslConventions::Glslang };
}

/// The oldest Vulkan that takes a module's version of SPIR-V.
pub fn target_of(module: &Module) -> Target {
    let (major, minor) = module.version();
    Target::VULKAN_1_0.with_spirv(major, minor).unwrap_or(Target::VULKAN_1_4)
}

/// An error with no place, for a fault of files, streams or flags.
pub fn plain_error(message: impl Into<String>) -> Error {
    Diagnostic::new(Severity::Error, message).into()
}

/// The message on one line, with its VUID and its help.
pub fn one_line(diagnostic: &Diagnostic) -> String {
    let vuid = diagnostic.vuid.iter().map(|vuid| format!(" [{vuid}]"));
    let advice = diagnostic.notes.iter().chain(&diagnostic.help).map(|remark| format!("; {remark}"));
    let line: String = [diagnostic.message.clone()].into_iter().chain(vuid).chain(advice).collect();
    line.replace('\n', " ")
}
