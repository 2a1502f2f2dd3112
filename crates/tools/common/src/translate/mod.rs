//! The flags of a translation, which `scoria compile` and `scoria_translate` both take.

mod metal;

use scoria::{Diagnostic, Error, GlslDialect, Module, PipelineLayout, ToGlslOptions, ToHlslOptions, ToOpenClOptions};
use serde_json::{Map, Value};

use self::metal::MetalArgs;
use crate::{plain_error, reports};

/// What a module can be translated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Destination {
    Msl,
    Glsl,
    Hlsl,
    #[value(name = "opencl")]
    OpenCl,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct TranslateArgs {
    /// Write GLSL for this version of OpenGL, not for Vulkan: 330 to 460, or 300es to 320es.
    #[arg(long, value_name = "VERSION", value_parser = dialect)]
    opengl: Option<GlslDialect>,
    /// For OpenGL, make push constants a uniform block, not a plain uniform.
    #[arg(long, requires = "opengl")]
    push_constants_as_block: bool,
    /// For OpenGL, always declare gl_PerVertex, as separable programs must.
    #[arg(long, requires = "opengl")]
    separate_shader_objects: bool,
    /// The shader model of HLSL, from 5.0 to 6.8; 6.0 by default.
    #[arg(long, value_name = "M.N", value_parser = shader_model)]
    shader_model: Option<(u8, u8)>,
    /// For HLSL, add the bases in the constant buffer SPIRV_Cross_VertexInfo to the vertex and instance indices.
    #[arg(long)]
    add_base_indices: bool,
    /// Convert the output position's depth: for GLSL to OpenGL's range, and for HLSL and Metal from it.
    #[arg(long)]
    fix_clip_space: bool,
    #[command(flatten)]
    metal: MetalArgs,
}

/// What every target is told.
pub struct Request<'a> {
    pub module: &'a Module,
    pub entry: &'a str,
    pub layout: Option<PipelineLayout>,
    pub flip_y: bool,
}

impl Request<'_> {
    /// A module's only entry point needs no choosing, whatever its name.
    pub fn entry_point(&self) -> Option<String> {
        let reflection = scoria_interface::reflect(self.module.words()).ok()?;
        (reflection.entry_points.len() > 1).then(|| self.entry.to_owned())
    }
}

fn dialect(text: &str) -> Result<GlslDialect, &'static str> {
    let dialect = match text.strip_suffix("es") {
        Some(number) => number.trim_end().parse().map(GlslDialect::OpenGlEs),
        None => text.parse().map(GlslDialect::OpenGl),
    };
    dialect.map_err(|_| "expected a version such as 330 or 310es")
}

fn shader_model(text: &str) -> Result<(u8, u8), &'static str> {
    let model = text.split_once(['.', '_']).and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
    model.ok_or("expected a shader model such as 6.0")
}

impl TranslateArgs {
    /// Refuses the flags of a target that was not asked for.
    pub fn check(&self, to: Option<Destination>) -> Result<(), Error> {
        let (to_glsl, to_hlsl) = (to == Some(Destination::Glsl), to == Some(Destination::Hlsl));
        let rules = [
            (self.opengl.is_some() && !to_glsl, "`--opengl` needs `--to glsl`"),
            (self.shader_model.is_some() && !to_hlsl, "`--shader-model` needs `--to hlsl`"),
            (self.add_base_indices && !to_hlsl, "`--add-base-indices` needs `--to hlsl`"),
            (
                self.fix_clip_space && to.is_none_or(|to| to == Destination::OpenCl),
                "`--fix-clip-space` needs `--to glsl`, `hlsl` or `msl`",
            ),
            (self.metal.is_given() && to != Some(Destination::Msl), "the `--msl-…` flags need `--to msl`"),
        ];
        rules.into_iter().find(|(is_broken, _)| *is_broken).map_or(Ok(()), |(_, message)| Err(plain_error(message)))
    }

    /// The source. `results` gets what a host needs to know.
    pub fn translate(
        &self,
        to: Destination,
        request: &Request<'_>,
        results: &mut Map<String, Value>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<String, Error> {
        match to {
            Destination::Msl => self.metal.translate(request, self.fix_clip_space, results, warnings),
            Destination::Glsl => self.glsl(request, results, warnings),
            Destination::Hlsl => self.hlsl(request, results, warnings),
            Destination::OpenCl => opencl(request, results, warnings),
        }
    }

    fn glsl(
        &self,
        request: &Request<'_>,
        results: &mut Map<String, Value>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<String, Error> {
        let mut options = ToGlslOptions::default();
        options.dialect = self.opengl.unwrap_or_default();
        options.entry_point = request.entry_point();
        options.layout.clone_from(&request.layout);
        options.flip_y = request.flip_y;
        options.fix_clip_space = self.fix_clip_space;
        options.push_constants_as_block = self.push_constants_as_block;
        options.separate_shader_objects = self.separate_shader_objects;
        let glsl = request.module.to_glsl(&options)?;
        results.insert("glsl".into(), reports::glsl(&glsl));
        warnings.extend(glsl.warnings);
        Ok(glsl.source)
    }

    fn hlsl(
        &self,
        request: &Request<'_>,
        results: &mut Map<String, Value>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<String, Error> {
        let mut options = ToHlslOptions::default();
        options.shader_model = self.shader_model.unwrap_or(options.shader_model);
        options.entry_point = request.entry_point();
        options.layout.clone_from(&request.layout);
        options.flip_y = request.flip_y;
        options.fix_clip_space = self.fix_clip_space;
        options.add_base_indices = self.add_base_indices;
        let hlsl = request.module.to_hlsl(&options)?;
        results.insert("hlsl".into(), reports::hlsl(&hlsl));
        warnings.extend(hlsl.warnings);
        Ok(hlsl.source)
    }
}

fn opencl(
    request: &Request<'_>,
    results: &mut Map<String, Value>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<String, Error> {
    let mut options = ToOpenClOptions::default();
    options.entry_point = request.entry_point();
    options.layout.clone_from(&request.layout);
    let opencl = request.module.to_opencl(&options)?;
    results.insert("opencl".into(), reports::opencl(&opencl));
    warnings.extend(opencl.warnings);
    Ok(opencl.source)
}
