//! Translating to HLSL.

use super::{check_layout, diagnostic, refusal};
use crate::{Diagnostic, Error, Module, PipelineLayout, Severity};

/// The settings of [`Module::to_hlsl`]. Start from the default and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToHlslOptions {
    /// Major, then minor, from 5.0 to 6.8; 6.0 by default.
    pub shader_model: (u8, u8),
    /// The entry point's name; the module's first by default. It becomes `main`.
    pub entry_point: Option<String>,
    /// The shader is checked against it first, and its resources get the same places as in every shader with that layout.
    pub layout: Option<PipelineLayout>,
    /// Negates the Y of the output position.
    pub flip_y: bool,
    /// Converts the output position's depth from OpenGL's range, `-w` to `w`, to Direct3D's, 0 to `w`.
    pub fix_clip_space: bool,
    /// Adds the draw's first vertex and instance, which Direct3D leaves out, to their indices. The host supplies them as
    /// two `int`s in the constant buffer `SPIRV_Cross_VertexInfo`.
    pub add_base_indices: bool,
}

impl Default for ToHlslOptions {
    fn default() -> Self {
        Self {
            shader_model: (6, 0),
            entry_point: None,
            layout: None,
            flip_y: false,
            fix_clip_space: false,
            add_base_indices: false,
        }
    }
}

/// HLSL, and what a host needs to know to use it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hlsl {
    /// The text.
    pub source: String,
    /// The resources that the entry point uses. No others are declared. A combined image sampler is two.
    pub bindings: Vec<HlslBinding>,
    /// What was moved or left out.
    pub warnings: Vec<Diagnostic>,
}

/// Where a resource went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HlslBinding {
    /// The name of its variable or its `cbuffer`.
    pub name: String,
    /// Its set and binding in the module. Push constants have none, nor have the buffers that the translation adds.
    pub descriptor: Option<(u32, u32)>,
    /// The letter of its register: `b`, `t`, `u` or `s`.
    pub class: char,
    /// The number of its first register.
    pub register: u32,
    /// Its register space, which is 0 in Shader Model 5.0.
    pub space: u32,
}

impl Module {
    /// Translates one vertex, fragment, compute or geometry entry point to HLSL. An error names what the shader model
    /// lacks, and with [`DebugInfo::Lines`](crate::DebugInfo::Lines) where the source has it.
    pub fn to_hlsl(&self, options: &ToHlslOptions) -> Result<Hlsl, Error> {
        let mut warnings = check_layout(self, options.layout.as_ref(), options.entry_point.as_deref())?;
        let ToHlslOptions { shader_model, entry_point, layout, flip_y, fix_clip_space, add_base_indices } =
            options.clone();
        let options = scoria_hlsl_writer::Options {
            shader_model,
            entry_point,
            stage: None,
            layout: layout.map(|layout| layout.0),
            flip_y,
            fix_clip_space,
            add_base_indices,
        };
        let translation = self.with_ir(|module| scoria_hlsl_writer::translate(module, &options))?.map_err(refusal)?;
        warnings.extend(translation.warnings.into_iter().map(|warning| diagnostic(Severity::Warning, warning)));
        let binding = |scoria_hlsl_writer::Binding { name, descriptor, class, register, space }| HlslBinding {
            name,
            descriptor,
            class,
            register,
            space,
        };
        Ok(Hlsl {
            source: translation.source,
            bindings: translation.bindings.into_iter().map(binding).collect(),
            warnings,
        })
    }
}
