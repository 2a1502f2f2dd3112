//! Translating to GLSL.

use super::{check_layout, diagnostic, refusal};
use crate::{Diagnostic, Error, Module, PipelineLayout, Severity};

/// The GLSL that [`Module::to_glsl`] writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GlslDialect {
    /// GLSL 4.60 for Vulkan, which has every stage.
    #[default]
    Vulkan,
    /// The number after `#version`, from 330 to 460.
    OpenGl(u32),
    /// The number after `#version`, from 300 to 320.
    OpenGlEs(u32),
}

/// The settings of [`Module::to_glsl`]. Start from the default and change what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ToGlslOptions {
    /// Vulkan's by default.
    pub dialect: GlslDialect,
    /// The entry point's name; the module's first by default. It becomes `main`.
    pub entry_point: Option<String>,
    /// The shader is checked against it first, and its resources get the same places as in every shader with that layout.
    pub layout: Option<PipelineLayout>,
    /// Negates the Y of the output position.
    pub flip_y: bool,
    /// Converts the output position's depth from Vulkan's range, 0 to `w`, to OpenGL's, `-w` to `w`.
    pub fix_clip_space: bool,
    /// For OpenGL, makes push constants a uniform block, rather than a plain uniform of a struct.
    pub push_constants_as_block: bool,
    /// Always declares `gl_PerVertex`, as separable programs must.
    pub separate_shader_objects: bool,
}

/// GLSL, and what a host needs to know to use it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Glsl {
    /// The text.
    pub source: String,
    /// The resources that the entry point uses. No others are declared.
    pub bindings: Vec<GlslBinding>,
    /// What was moved or left out.
    pub warnings: Vec<Diagnostic>,
}

/// Where a resource went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GlslBinding {
    /// The name by which OpenGL knows it: a uniform's, or a block's.
    pub name: String,
    /// Its set and binding in the module. Push constants have none.
    pub descriptor: Option<(u32, u32)>,
    /// The set and binding of the separate sampler that was combined with it.
    pub sampler: Option<(u32, u32)>,
    /// For OpenGL, its first texture unit, image unit or block binding. Before GLSL 4.20 and ES 3.10 the source cannot
    /// say so, and the host must.
    pub slot: Option<u32>,
}

impl Module {
    /// Translates one entry point to GLSL. An error names what the dialect lacks, and with
    /// [`DebugInfo::Lines`](crate::DebugInfo::Lines) where the source has it.
    pub fn to_glsl(&self, options: &ToGlslOptions) -> Result<Glsl, Error> {
        let mut warnings = check_layout(self, options.layout.as_ref(), options.entry_point.as_deref())?;
        let (version, es, vulkan) = match options.dialect {
            GlslDialect::Vulkan => (460, false, true),
            GlslDialect::OpenGl(version) => (version, false, false),
            GlslDialect::OpenGlEs(version) => (version, true, false),
        };
        let options = scoria_glsl_writer::Options {
            version,
            es,
            vulkan,
            entry_point: options.entry_point.clone(),
            layout: options.layout.clone().map(|layout| layout.0),
            flip_y: options.flip_y,
            fix_clip_space: options.fix_clip_space,
            push_constants_as_block: options.push_constants_as_block,
            separate_shader_objects: options.separate_shader_objects,
            ..Default::default()
        };
        let translation = self.with_ir(|module| scoria_glsl_writer::translate(module, &options))?.map_err(refusal)?;
        warnings.extend(translation.warnings.into_iter().map(|warning| diagnostic(Severity::Warning, warning)));
        let binding = |scoria_glsl_writer::Binding { name, descriptor, sampler, slot }| GlslBinding {
            name,
            descriptor,
            sampler,
            slot,
        };
        Ok(Glsl {
            source: translation.source,
            bindings: translation.bindings.into_iter().map(binding).collect(),
            warnings,
        })
    }
}
