//! The GLSL back end: one entry point, as GLSL for Vulkan, OpenGL or OpenGL ES.
//!
//! This crate is internal to Scoria and promises no stable interface: use `scoria::Module::to_glsl`.
//!
//! `raise` rewrites the IR until each instruction is one GLSL expression or statement. The rest is a printer, which
//! asks `features` for whatever a version may lack.

#![forbid(unsafe_code)]

mod built_ins;
mod constants;
mod features;
mod images;
mod layout;
mod math;
mod modes;
mod names;
mod printer;
mod raise;
mod rays;
mod resources;
mod stage_io;
mod subgroups;
mod synchronization;
mod types;

use scoria_ir::Module;
use scoria_spirv::ExecutionModel;
pub use scoria_text::Error;

#[derive(Clone, Debug)]
pub struct Options {
    /// The number after `#version`.
    pub version: u32,
    pub es: bool,
    pub vulkan: bool,
    /// The entry point's name and stage; the first that fits by default.
    pub entry_point: Option<String>,
    pub stage: Option<ExecutionModel>,
    /// Its bindings are numbered before the shader's own, which must have been checked against it.
    pub layout: Option<scoria_interface::PipelineLayout>,
    pub flip_y: bool,
    /// Converts depth in clip space from Vulkan's range to OpenGL's.
    pub fix_clip_space: bool,
    /// For OpenGL, makes push constants a uniform block, rather than a plain uniform.
    pub push_constants_as_block: bool,
    /// Before GLSL 4.20, states bindings through `GL_ARB_shading_language_420pack`.
    pub bindings_by_extension: bool,
    /// Always declares `gl_PerVertex`, as separable programs must.
    pub separate_shader_objects: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            version: 460,
            es: false,
            vulkan: true,
            entry_point: None,
            stage: None,
            layout: None,
            flip_y: false,
            fix_clip_space: false,
            push_constants_as_block: false,
            bindings_by_extension: false,
            separate_shader_objects: false,
        }
    }
}

/// GLSL, and what a host needs to know to use it.
#[derive(Clone, Debug)]
pub struct Translation {
    pub source: String,
    /// The resources that the entry point uses.
    pub bindings: Vec<Binding>,
    pub warnings: Vec<Error>,
}

/// Where a resource went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The name by which OpenGL knows it: a uniform's, or a block's.
    pub name: String,
    /// Its set and binding; none for push constants.
    pub descriptor: Option<(u32, u32)>,
    /// The set and binding of the sampler that was combined with it.
    pub sampler: Option<(u32, u32)>,
    /// Its first texture unit, image unit or block binding in OpenGL. A plain uniform has none.
    pub slot: Option<u32>,
}

pub fn translate(mut module: Module, options: &Options) -> Result<Translation, Error> {
    features::check_version(options)?;
    let raised = raise::raise(&mut module, options)?;
    printer::Printer::new(&module, options, raised).translation()
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} cannot be translated to GLSL"))
}
