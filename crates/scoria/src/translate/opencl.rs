//! Translating to OpenCL C.

use scoria_opencl_writer::{Accesses, Argument, ArgumentKind};

use super::{check_layout, diagnostic, refusal};
use crate::{Diagnostic, Error, Module, PipelineLayout, Severity};

/// The settings of [`Module::to_opencl`]. Start from the default and change what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ToOpenClOptions {
    /// The entry point's name; the module's first compute shader by default.
    pub entry_point: Option<String>,
    /// The shader is checked against it first.
    pub layout: Option<PipelineLayout>,
}

/// OpenCL C, and what a host needs to know to use it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenCl {
    /// The text.
    pub source: String,
    /// The name of its kernel: the entry point's, but `main0` for `main`.
    pub kernel: String,
    /// The local size that it must be launched with.
    pub workgroup_size: [u32; 3],
    /// The kernel's parameters, in order. Only the resources that the entry point uses have any.
    pub arguments: Vec<OpenClArgument>,
    /// The least version of OpenCL C that it can be built as: 1.2, or 2.0.
    pub version: (u8, u8),
    /// The extensions that a device must have.
    pub extensions: Vec<String>,
    /// What was fixed or left out.
    pub warnings: Vec<Diagnostic>,
}

/// One of a kernel's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenClArgument {
    /// Its name in the source.
    pub name: String,
    /// What it takes.
    pub kind: OpenClArgumentKind,
    /// The set and binding of its resource. Push constants have none.
    pub descriptor: Option<(u32, u32)>,
    /// Its index in an array of buffers, or else 0.
    pub element: u32,
}

/// What a kernel's parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpenClArgumentKind {
    /// A uniform or storage buffer, with the layout that it has for Vulkan.
    Buffer,
    /// That buffer's size in bytes, as a `uint`.
    BufferSize,
    /// The push constants by value, filled up to this many bytes.
    PushConstants(u32),
    /// An image, or a texel buffer.
    Image,
    /// A sampler with normalized coordinates.
    Sampler,
    /// A texel buffer's number of texels, as a `uint`.
    TexelCount,
}

impl Module {
    /// Translates one compute entry point to OpenCL C. An error names what that lacks, and with
    /// [`DebugInfo::Lines`](crate::DebugInfo::Lines) where the source has it.
    pub fn to_opencl(&self, options: &ToOpenClOptions) -> Result<OpenCl, Error> {
        let entry_point = options.entry_point.as_deref();
        let mut warnings = check_layout(self, options.layout.as_ref(), entry_point)?;
        let translation = self
            .with_ir(|module| scoria_opencl_writer::translate(module, entry_point, Accesses::Trusted))?
            .map_err(refusal)?;
        warnings.extend(translation.warnings.into_iter().map(|warning| diagnostic(Severity::Warning, warning)));
        Ok(OpenCl {
            source: translation.source,
            kernel: translation.kernel,
            workgroup_size: translation.workgroup_size,
            arguments: translation.arguments.into_iter().map(argument).collect(),
            version: if translation.needs_version_2 { (2, 0) } else { (1, 2) },
            extensions: translation.extensions.iter().map(|extension| extension.name.to_owned()).collect(),
            warnings,
        })
    }
}

fn argument(Argument { name, kind, descriptor, element, .. }: Argument) -> OpenClArgument {
    let kind = match kind {
        ArgumentKind::Buffer => OpenClArgumentKind::Buffer,
        ArgumentKind::BufferSize => OpenClArgumentKind::BufferSize,
        ArgumentKind::PushConstants(size) => OpenClArgumentKind::PushConstants(size),
        ArgumentKind::Image { .. } => OpenClArgumentKind::Image,
        ArgumentKind::TexelCount => OpenClArgumentKind::TexelCount,
        ArgumentKind::Sampler => OpenClArgumentKind::Sampler,
    };
    OpenClArgument { name, kind, descriptor, element }
}
