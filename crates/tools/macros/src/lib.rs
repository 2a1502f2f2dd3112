//! [`include_shader!`] compiles a shader while a Rust program is built.
//!
//! The cargo features `glsl` and `hlsl`, both on by default, choose the languages.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod expand;
mod names;
mod request;
mod structs;

use proc_macro::TokenStream;

/// Compiles a GLSL or HLSL file to validated SPIR-V.
///
/// ```text
/// const SKY: &[u32] = include_shader!("shaders/sky.frag");
///
/// include_shader!(pub mod blur = "shaders/blur.comp", optimize = "speed", include = ["shaders/common"]);
/// ```
///
/// The first form is an expression of type `&'static [u32]`. The second declares a module with these items:
///
/// - `WORDS`, which is that expression.
/// - `WORKGROUP_SIZE: [u32; 3]`, for a stage that has one.
/// - A `repr(C)` struct for each uniform, storage and push-constant block, and for each struct that those hold or point
///   to. Padding is explicit, `Default` gives zeros, and each offset and size is asserted.
///
/// Paths start from the package's folder, which holds `Cargo.toml`. The crate is compiled again when the shader or a
/// file that it includes changes. The shader's errors and warnings are the Rust compiler's, with the shader's lines.
///
/// | Option | Value |
/// |---|---|
/// | `optimize` | `"none"` (the default), `"speed"` or `"size"` |
/// | `target_env` | `"vulkan1.0"` (the default) to `"vulkan1.4"`, or another name that `scoria::Target` parses |
/// | `include` | A list of folders to search |
/// | `defines` | A list of macros, each `"NAME"` or `"NAME=VALUE"` |
/// | `stage` | Such as `"frag"`, where the file's extension does not give it |
/// | `language` | `"glsl"` or `"hlsl"`, likewise |
/// | `entry` | The entry point's name, and in HLSL the function's too: `"main"` by default |
/// | `debug` | `true` adds the source and each instruction's line. Without it, an optimized module has no names |
/// | `derive` | A list of derive macros for the structs, each from its crate's name: `[bytemuck::Pod, bytemuck::Zeroable]` |
#[proc_macro]
pub fn include_shader(input: TokenStream) -> TokenStream {
    syn::parse(input).and_then(|request| expand::expand(&request)).unwrap_or_else(syn::Error::into_compile_error).into()
}
