//! The HLSL back end: one vertex, fragment, compute or geometry entry point, for Shader Models 5.0 to 6.8.
//!
//! This crate is internal to Scoria and promises no stable interface: use `scoria::Module::to_hlsl`.
//!
//! `raise` rewrites the IR until each instruction is one HLSL expression or statement, and the rest is a printer. What
//! it prints means the same before and since HLSL 2021. A column in SPIR-V is a row here, so products swap their
//! operands and majorness swaps its name.

#![forbid(unsafe_code)]

mod built_ins;
mod constants;
mod entry;
mod images;
mod interpolation;
mod layout;
mod math;
mod names;
mod printer;
mod raise;
mod resources;
mod stage_variables;
mod synchronization;
mod types;

use scoria_ir::Module;
use scoria_spirv::ExecutionModel;
pub use scoria_text::Error;

/// Major, then minor.
pub type ShaderModel = (u8, u8);

#[derive(Clone, Debug)]
pub struct Options {
    pub shader_model: ShaderModel,
    /// The entry point's name and stage; the first that fits by default.
    pub entry_point: Option<String>,
    pub stage: Option<ExecutionModel>,
    /// Its bindings are numbered before the shader's own, which must have been checked against it.
    pub layout: Option<scoria_interface::PipelineLayout>,
    pub flip_y: bool,
    /// Converts depth in clip space from OpenGL's range to Direct3D's.
    pub fix_clip_space: bool,
    /// Adds the draw's first vertex and instance, which Direct3D leaves out, to their indices.
    pub add_base_indices: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            shader_model: (6, 0),
            entry_point: None,
            stage: None,
            layout: None,
            flip_y: false,
            fix_clip_space: false,
            add_base_indices: false,
        }
    }
}

/// HLSL whose entry point is `main`, and what a host needs to know to use it.
#[derive(Clone, Debug)]
pub struct Translation {
    pub source: String,
    /// The resources that the entry point uses. A combined image sampler is two.
    pub bindings: Vec<Binding>,
    pub warnings: Vec<Error>,
}

/// Where a resource went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub name: String,
    /// Its set and binding; none for push constants and for what the translation adds.
    pub descriptor: Option<(u32, u32)>,
    /// One of `b`, `t`, `u` and `s`.
    pub class: char,
    pub register: u32,
    pub space: u32,
}

pub fn translate(mut module: Module, options: &Options) -> Result<Translation, Error> {
    if !matches!(options.shader_model, (5, 0..=1) | (6, 0..=8)) {
        let (major, minor) = options.shader_model;
        return Err(Error::new(format!("the shader model must be 5.0, 5.1 or from 6.0 to 6.8, not {major}.{minor}")));
    }
    raise::raise(&mut module, options)?;
    printer::Printer::new(&module, options).translation()
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} cannot be translated to HLSL"))
}
