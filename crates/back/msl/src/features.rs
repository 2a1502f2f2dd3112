//! Which version of MSL has what, on each platform.

use scoria_text::{Error, Result};

use crate::{Options, Platform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    AccelerationStructure,
    ArgumentBuffer,
    Barycentrics,
    BufferReference,
    Coherence,
    ComparisonAtLevel,
    CubeArray,
    Demotion,
    Fence,
    FloatAtomic,
    FramebufferFetch,
    HelperThread,
    Integer64,
    Interpolant,
    Invariance,
    Layer,
    LevelQuery,
    Logging,
    MinimumLevel,
    MultisampledArray,
    PostDepthCoverage,
    PrimitiveId,
    QuadReduction,
    QuadShuffle,
    RasterOrderGroup,
    RayQuery,
    ReadWriteTexture,
    SamplerArray,
    SharedMatrix,
    SimdGroup,
    SimdGroupInFragment,
    SimdReduction,
    StencilOutput,
    TextureArray,
    TextureAtomic,
    TextureBuffer,
    ViewportIndex,
}

type Version = (u8, u8);

impl Feature {
    /// What errors call it, and the first versions that have it on macOS and on iOS.
    fn facts(self) -> (&'static str, Version, Version) {
        match self {
            Self::AccelerationStructure => ("an acceleration structure", (2, 3), (2, 3)),
            Self::ArgumentBuffer => ("an argument buffer", (2, 0), (2, 0)),
            Self::Barycentrics => ("a barycentric coordinate", (2, 2), (2, 3)),
            Self::BufferReference => ("a buffer reference", (2, 0), (2, 0)),
            Self::Coherence => ("memory that is coherent across the device", (3, 2), (3, 2)),
            Self::ComparisonAtLevel => ("a depth comparison with a bias, gradients or a level above 0", (2, 3), (1, 0)),
            Self::CubeArray => ("an array of cubes", (1, 1), (2, 0)),
            Self::Demotion => ("demoting to a helper invocation", (2, 3), (2, 3)),
            Self::Fence => ("a memory barrier outside a compute shader", (3, 2), (3, 2)),
            Self::FloatAtomic => ("an atomic on floats", (3, 0), (3, 0)),
            Self::FramebufferFetch => ("framebuffer fetch", (2, 3), (1, 0)),
            Self::HelperThread => ("asking for helper invocations", (2, 1), (2, 3)),
            Self::Integer64 => ("a 64-bit integer", (2, 2), (2, 2)),
            Self::Interpolant => ("interpolating an input at a chosen place", (2, 3), (2, 3)),
            Self::Invariance => ("an invariant position", (2, 1), (2, 1)),
            Self::Layer => ("the built-in Layer", (1, 1), (2, 1)),
            Self::LevelQuery => ("asking for a level of detail", (2, 2), (2, 3)),
            Self::Logging => ("printing from a shader", (3, 2), (3, 2)),
            Self::MinimumLevel => ("a least level of detail", (2, 2), (2, 2)),
            Self::MultisampledArray => ("a multisampled image with layers", (2, 0), (2, 3)),
            Self::PostDepthCoverage => ("post-depth coverage", (2, 3), (2, 0)),
            Self::PrimitiveId => ("the built-in PrimitiveId", (2, 2), (2, 3)),
            Self::QuadReduction => ("a vote or a reduction in a quad", (2, 1), (2, 2)),
            Self::QuadShuffle => ("a quad operation", (2, 1), (2, 0)),
            Self::RasterOrderGroup => ("fragment shader interlock", (2, 0), (2, 0)),
            Self::RayQuery => ("a ray query", (2, 4), (2, 4)),
            Self::ReadWriteTexture => ("an image that is both read and written", (1, 2), (2, 0)),
            Self::SamplerArray => ("an array of samplers", (2, 0), (1, 2)),
            Self::SharedMatrix => ("a matrix in threadgroup memory", (3, 0), (3, 0)),
            Self::SimdGroup => ("a subgroup", (2, 0), (2, 2)),
            Self::SimdGroupInFragment => ("a subgroup in a fragment shader", (2, 2), (2, 2)),
            Self::SimdReduction => ("a subgroup operation", (2, 1), (2, 3)),
            Self::StencilOutput => ("writing the stencil reference", (2, 1), (2, 1)),
            Self::TextureArray => ("an array of textures", (2, 0), (1, 2)),
            Self::TextureAtomic => ("an atomic on this image", (3, 1), (3, 1)),
            Self::TextureBuffer => ("a native texel buffer", (2, 1), (2, 1)),
            Self::ViewportIndex => ("the built-in ViewportIndex", (2, 0), (2, 1)),
        }
    }
}

impl Options<'_> {
    pub(crate) fn has(&self, feature: Feature) -> bool {
        let (_, on_macos, on_ios) = feature.facts();
        self.version >= if self.platform == Platform::Ios { on_ios } else { on_macos }
    }

    pub(crate) fn require(&self, feature: Feature) -> Result<()> {
        if self.has(feature) {
            return Ok(());
        }
        let (what, on_macos, on_ios) = feature.facts();
        let ((major, minor), suffix) =
            if self.platform == Platform::Ios { (on_ios, " on iOS") } else { (on_macos, "") };
        Err(Error::new(format!("{what} needs MSL {major}.{minor} or later{suffix}")))
    }
}
