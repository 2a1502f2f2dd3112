//! The fixed-function settings of a graphics pipeline.

use ash::vk;
use scoria_spirv::ExecutionMode;

use crate::Compare;

/// How vertices make up primitives. In a strip, the greatest index of the index type starts a new strip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each is a point, whose size the shader must set.
    Points,
    /// Each two are a line.
    Lines,
    /// Each is joined to the one before.
    LineStrip,
    /// Each three are a triangle.
    Triangles,
    /// Each makes a triangle with the two before.
    TriangleStrip,
    /// Each four are a line with its neighbours, for a geometry shader.
    LinesWithAdjacency,
    /// Each six are a triangle with its neighbours, for a geometry shader.
    TrianglesWithAdjacency,
    /// Each so many are a patch, for tessellation shaders.
    Patches(u32),
}

impl Topology {
    pub(super) fn raw(self) -> vk::PrimitiveTopology {
        match self {
            Self::Points => vk::PrimitiveTopology::POINT_LIST,
            Self::Lines => vk::PrimitiveTopology::LINE_LIST,
            Self::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
            Self::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Self::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
            Self::LinesWithAdjacency => vk::PrimitiveTopology::LINE_LIST_WITH_ADJACENCY,
            Self::TrianglesWithAdjacency => vk::PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY,
            Self::Patches(_) => vk::PrimitiveTopology::PATCH_LIST,
        }
    }

    /// The mode of a geometry shader that takes its primitives.
    pub(super) fn primitive(self) -> ExecutionMode {
        match self {
            Self::Points => ExecutionMode::InputPoints,
            Self::Lines | Self::LineStrip => ExecutionMode::InputLines,
            Self::LinesWithAdjacency => ExecutionMode::InputLinesAdjacency,
            Self::TrianglesWithAdjacency => ExecutionMode::InputTrianglesAdjacency,
            Self::Triangles | Self::TriangleStrip | Self::Patches(_) => ExecutionMode::Triangles,
        }
    }
}

/// Which triangles are not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cull {
    /// All are drawn.
    None,
    /// Those that face the viewer.
    Front,
    /// Those that face away.
    Back,
}

impl Cull {
    /// The variants are in Vulkan's order, as are those of the enumerations below.
    pub(super) fn raw(self) -> vk::CullModeFlags {
        vk::CullModeFlags::from_raw(self as u32)
    }
}

/// What a value is multiplied by in a [`Blend`]. The source is the shader's output, and the destination the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BlendFactor {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    DestinationColor,
    OneMinusDestinationColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationAlpha,
    OneMinusDestinationAlpha,
}

/// How the two products of a [`Blend`] are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendOp {
    /// Their sum.
    Add,
    /// The source less the destination.
    Subtract,
    /// The destination less the source.
    ReverseSubtract,
    /// The lesser, without the factors.
    Min,
    /// The greater, without the factors.
    Max,
}

/// How a fragment's color is mixed with the one in the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    color: (BlendFactor, BlendOp, BlendFactor),
    alpha: (BlendFactor, BlendOp, BlendFactor),
}

impl Blend {
    /// The source over the destination, where the source's color has been multiplied by its alpha.
    pub const PREMULTIPLIED: Self = Self::new(BlendFactor::One, BlendOp::Add, BlendFactor::OneMinusSourceAlpha);
    /// The source over the destination.
    pub const ALPHA: Self = Self {
        color: (BlendFactor::SourceAlpha, BlendOp::Add, BlendFactor::OneMinusSourceAlpha),
        ..Self::PREMULTIPLIED
    };
    /// Their sum.
    pub const ADD: Self = Self::new(BlendFactor::One, BlendOp::Add, BlendFactor::One);

    /// The same equation for color and for alpha.
    pub const fn new(source: BlendFactor, op: BlendOp, destination: BlendFactor) -> Self {
        Self { color: (source, op, destination), alpha: (source, op, destination) }
    }

    /// Gives alpha an equation of its own.
    #[must_use]
    pub const fn alpha(self, source: BlendFactor, op: BlendOp, destination: BlendFactor) -> Self {
        Self { alpha: (source, op, destination), ..self }
    }

    pub(super) fn raw(self) -> vk::PipelineColorBlendAttachmentState {
        let factor = |factor: BlendFactor| vk::BlendFactor::from_raw(factor as i32);
        vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(factor(self.color.0))
            .color_blend_op(vk::BlendOp::from_raw(self.color.1 as i32))
            .dst_color_blend_factor(factor(self.color.2))
            .src_alpha_blend_factor(factor(self.alpha.0))
            .alpha_blend_op(vk::BlendOp::from_raw(self.alpha.1 as i32))
            .dst_alpha_blend_factor(factor(self.alpha.2))
    }
}

/// What becomes of a stored stencil value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StencilOp {
    /// It stays.
    Keep,
    /// It becomes 0.
    Zero,
    /// It becomes the [reference](crate::RenderPass::set_stencil_reference).
    Replace,
    /// It goes up by 1, as far as 255.
    Increment,
    /// It goes down by 1, as far as 0.
    Decrement,
    /// Its bits are flipped.
    Invert,
    /// It goes up by 1, and from 255 to 0.
    IncrementWrap,
    /// It goes down by 1, and from 0 to 255.
    DecrementWrap,
}

/// The stencil test for one side of the triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Stencil {
    compare: Compare,
    on_pass: StencilOp,
    on_fail: StencilOp,
    on_depth_fail: StencilOp,
    read_mask: u8,
    write_mask: u8,
}

impl Stencil {
    /// Compares the reference with the stored value, which `on_pass` changes if this and the depth test both pass.
    pub fn new(compare: Compare, on_pass: StencilOp) -> Self {
        Self {
            compare,
            on_pass,
            on_fail: StencilOp::Keep,
            on_depth_fail: StencilOp::Keep,
            read_mask: !0,
            write_mask: !0,
        }
    }

    /// Sets what happens if this test fails.
    pub fn on_fail(self, on_fail: StencilOp) -> Self {
        Self { on_fail, ..self }
    }

    /// Sets what happens if only the depth test fails.
    pub fn on_depth_fail(self, on_depth_fail: StencilOp) -> Self {
        Self { on_depth_fail, ..self }
    }

    /// Sets the bits that are compared, and those that are changed.
    pub fn masks(self, read_mask: u8, write_mask: u8) -> Self {
        Self { read_mask, write_mask, ..self }
    }

    pub(super) fn raw(self) -> vk::StencilOpState {
        let op = |op: StencilOp| vk::StencilOp::from_raw(op as i32);
        vk::StencilOpState::default()
            .compare_op(self.compare.raw())
            .pass_op(op(self.on_pass))
            .fail_op(op(self.on_fail))
            .depth_fail_op(op(self.on_depth_fail))
            .compare_mask(self.read_mask.into())
            .write_mask(self.write_mask.into())
    }
}
