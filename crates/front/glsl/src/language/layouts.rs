//! Layout qualifiers: their names, what they need, and where they may stand.

use scoria_lower::{Packing, Scalar};
use scoria_spirv::{Capability, Decoration, ExecutionMode as Mode, ImageFormat as Format};

use super::Extension::*;
use super::{ALWAYS, DESKTOP_ONLY, NEVER, Needs, Stages, VULKAN_ONLY, since, with};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LayoutId {
    Location,
    Component,
    Set,
    Binding,
    Offset,
    Align,
    ConstantId,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    BufferReferenceAlign,
    DescriptorStride,
    LocalSize(u8),
    LocalSizeId(u8),
    TileRate(u8),
    /// A decoration that takes the value.
    Valued(Decoration),
    /// An execution mode that takes the value.
    Count(Mode),
    /// A value that means nothing under Vulkan.
    IgnoredValue,

    PushConstant,
    ShaderRecord,
    BufferReference,
    DescriptorHeap,
    BufferType,
    HeapOffset,
    DescriptorSize,
    TileAttachment,
    Packing(Packing),
    RowMajor(bool),
    /// With the type of texel that it holds.
    Format(Format, Scalar),
    Decoration(Decoration),
    Mode(Mode),
    /// A primitive, with its modes as an input and as an output.
    Primitive(Mode, Mode),
    Capability(Capability),
    /// A qualifier that changes nothing under Vulkan.
    Ignored,
    /// A packing that the driver chooses, which SPIR-V does not have.
    DriverPacking,
}

impl LayoutId {
    pub(crate) fn takes_value(self) -> bool {
        use LayoutId::*;
        matches!(
            self,
            Location
                | Component
                | Set
                | Binding
                | Offset
                | Align
                | ConstantId
                | XfbBuffer
                | XfbOffset
                | XfbStride
                | Stream
                | BufferReferenceAlign
                | DescriptorStride
                | DescriptorSize
                | HeapOffset
                | LocalSize(_)
                | LocalSizeId(_)
                | TileRate(_)
                | Valued(_)
                | Count(_)
                | IgnoredValue
        )
    }
}

scoria_lower::flag_set! {
    /// Kinds of declaration.
    pub(crate) Sites(u32) {
        /// As in `layout(…) in;`.
        ALL_INPUTS = 0,
        ALL_OUTPUTS = 1,
        ALL_BLOCKS = 2,
        INPUT = 3,
        OUTPUT = 4,
        INPUT_MEMBER = 5,
        OUTPUT_MEMBER = 6,
        /// An opaque uniform.
        HANDLE = 7,
        UNIFORM_BLOCK = 8,
        BUFFER_BLOCK = 9,
        /// A block in other memory that has a layout.
        OTHER_BLOCK = 10,
        BLOCK_MEMBER = 11,
        CONSTANT = 12,
        /// A ray payload, or something else that a call finds by its location.
        PAYLOAD = 13,
        PARAMETER = 14,
        /// A layout with no storage qualifier and no name.
        SHADER = 15,
        /// Data that is `uniform` and in no block.
        LOOSE_UNIFORM = 16,
        COUNTER = 17,
        HEAP_BLOCK = 18,
        HEAP_MEMBER = 19,
        BUFFER_TYPE = 20,
    }
}

const IO: Sites = Sites::INPUT.with(Sites::OUTPUT).with(Sites::INPUT_MEMBER).with(Sites::OUTPUT_MEMBER);
const OUTPUTS: Sites = Sites::OUTPUT.with(Sites::OUTPUT_MEMBER);
const ANY_OUTPUT: Sites = OUTPUTS.with(Sites::ALL_OUTPUTS);
const BLOCK: Sites = Sites::UNIFORM_BLOCK.with(Sites::BUFFER_BLOCK);
const PACKED: Sites = BLOCK
    .with(Sites::BUFFER_TYPE)
    .with(Sites::OTHER_BLOCK)
    .with(Sites::ALL_BLOCKS)
    .with(Sites::INPUT)
    .with(Sites::OUTPUT);
const RESOURCE: Sites = BLOCK.with(Sites::HANDLE);
const IN: Sites = Sites::ALL_INPUTS;
const OUT: Sites = Sites::ALL_OUTPUTS;
const IMAGE: Sites = Sites::HANDLE.with(Sites::PARAMETER);

const ENHANCED: Needs = since(440, NEVER).or(ARB_enhanced_layouts);
const XFB: Needs = ENHANCED.only(Stages::LAST_VERTEX.with(Stages::CONTROL));
const FRAGMENT: Needs = ALWAYS.only(Stages::FRAGMENT);
const EVALUATION: Needs = ALWAYS.only(Stages::EVALUATION);
const GEOMETRY: Needs = ALWAYS.only(Stages::GEOMETRY);
const WORKGROUP: Needs = since(430, 310).or(ARB_compute_shader).only(Stages::WORKGROUP);
const DEPTH: Needs = since(420, NEVER).or(ARB_conservative_depth).or(EXT_conservative_depth).only(Stages::FRAGMENT);
const STENCIL: Needs = with(AMD_shader_early_and_late_fragment_tests).only(Stages::FRAGMENT);
const INTERLOCK: Needs = with(ARB_fragment_shader_interlock).only(Stages::FRAGMENT);
const TILE: Needs = with(EXT_shader_tile_image).only(Stages::FRAGMENT);
const DERIVATIVES: Needs =
    with(KHR_compute_shader_derivatives).or(NV_compute_shader_derivatives).only(Stages::WORKGROUP);
const BLEND: Needs = since(NEVER, 320).or(KHR_blend_equation_advanced).only(Stages::FRAGMENT);

macro_rules! layouts {
    ($($($name:literal)|+ => $id:expr, $sites:expr, $needs:expr;)*) => {
        /// Looks up a name in lower case.
        pub(crate) fn find_layout(name: &str) -> Option<(LayoutId, Sites, Needs)> {
            use LayoutId as L;
            match name {
                $($($name)|+ => Some(const { ($id, $sites, $needs) }),)*
                _ => find_format(name),
            }
        }

        pub(crate) fn layout_names() -> impl Iterator<Item = &'static str> {
            concat!($($($name, " ",)+)*).split_terminator(' ')
        }
    };
}

layouts! {
    "location" => L::Location, IO.with(Sites::PAYLOAD).with(Sites::HANDLE).with(Sites::LOOSE_UNIFORM), ALWAYS;
    "component" => L::Component, IO, ENHANCED;
    "index" => L::Valued(Decoration::Index), Sites::OUTPUT, FRAGMENT;
    "set" => L::Set, RESOURCE, ALWAYS;
    "binding" => L::Binding, RESOURCE.with(Sites::COUNTER), since(420, 310).or(ARB_shading_language_420pack);
    "offset" => L::Offset, Sites::BLOCK_MEMBER.with(Sites::COUNTER), ALWAYS;
    "align" => L::Align, BLOCK.with(Sites::OTHER_BLOCK).with(Sites::BLOCK_MEMBER), ALWAYS;
    "input_attachment_index" => L::Valued(Decoration::InputAttachmentIndex), Sites::HANDLE, FRAGMENT;
    "constant_id" => L::ConstantId, Sites::CONSTANT, ALWAYS;
    "push_constant" => L::PushConstant, Sites::UNIFORM_BLOCK, VULKAN_ONLY;
    "shaderrecordext" => L::ShaderRecord, Sites::BUFFER_BLOCK, with(EXT_ray_tracing).only(Stages::RAY_PIPELINE);
    "shaderrecordnv" => L::ShaderRecord, Sites::BUFFER_BLOCK, with(NV_ray_tracing).only(Stages::RAY_PIPELINE);
    "hitobjectshaderrecordext" => L::Decoration(Decoration::HitObjectShaderRecordBufferEXT), Sites::BUFFER_BLOCK,
        with(EXT_shader_invocation_reorder);
    "hitobjectshaderrecordnv" => L::Decoration(Decoration::HitObjectShaderRecordBufferNV), Sites::BUFFER_BLOCK,
        with(NV_shader_invocation_reorder);
    "buffer_reference" => L::BufferReference, Sites::BUFFER_BLOCK, with(EXT_buffer_reference);
    "buffer_reference_align" => L::BufferReferenceAlign, Sites::BUFFER_BLOCK, with(EXT_buffer_reference);
    "descriptor_heap" => L::DescriptorHeap, RESOURCE, with(EXT_descriptor_heap);
    "buffer_type" => L::BufferType, Sites::BUFFER_TYPE, with(EXT_structured_descriptor_heap);
    "heap_offset" => L::HeapOffset, Sites::HEAP_BLOCK, with(EXT_structured_descriptor_heap);
    "descriptor_size" => L::DescriptorSize, Sites::HEAP_MEMBER, with(EXT_structured_descriptor_heap);
    "descriptor_stride" => L::DescriptorStride, RESOURCE, with(EXT_descriptor_heap);
    "std140" => L::Packing(Packing::Std140), PACKED, ALWAYS;
    "std430" => L::Packing(Packing::Std430), PACKED,
        since(430, 310).or(ARB_shader_storage_buffer_object).or(EXT_scalar_block_layout);
    "scalar" => L::Packing(Packing::Scalar), PACKED, with(EXT_scalar_block_layout);
    "shared" | "packed" => L::DriverPacking, PACKED, ALWAYS;
    "row_major" => L::RowMajor(true), PACKED.with(Sites::BLOCK_MEMBER).with(Sites::HEAP_BLOCK), ALWAYS;
    "column_major" => L::RowMajor(false), PACKED.with(Sites::BLOCK_MEMBER).with(Sites::HEAP_BLOCK), ALWAYS;

    "xfb_buffer" => L::XfbBuffer, ANY_OUTPUT, XFB;
    "xfb_offset" => L::XfbOffset, OUTPUTS, XFB;
    "xfb_stride" => L::XfbStride, ANY_OUTPUT, XFB;
    "stream" => L::Stream, ANY_OUTPUT, DESKTOP_ONLY.only(Stages::GEOMETRY);

    "local_size_x" => L::LocalSize(0), IN, WORKGROUP;
    "local_size_y" => L::LocalSize(1), IN, WORKGROUP;
    "local_size_z" => L::LocalSize(2), IN, WORKGROUP;
    "local_size_x_id" => L::LocalSizeId(0), IN, WORKGROUP;
    "local_size_y_id" => L::LocalSizeId(1), IN, WORKGROUP;
    "local_size_z_id" => L::LocalSizeId(2), IN, WORKGROUP;
    "derivative_group_quadskhr" | "derivative_group_quadsnv" => L::Mode(Mode::DerivativeGroupQuadsKHR), IN, DERIVATIVES;
    "derivative_group_linearkhr" | "derivative_group_linearnv" => L::Mode(Mode::DerivativeGroupLinearKHR), IN, DERIVATIVES;

    "vertices" => L::Count(Mode::OutputVertices), OUT, ALWAYS.only(Stages::CONTROL);
    "max_vertices" => L::Count(Mode::OutputVertices), OUT, ALWAYS.only(Stages::GEOMETRY.with(Stages::MESH));
    "max_primitives" => L::Count(Mode::OutputPrimitivesEXT), OUT, ALWAYS.only(Stages::MESH);
    "invocations" => L::Count(Mode::Invocations), IN, since(400, 0).or(ARB_gpu_shader5).only(Stages::GEOMETRY);
    "points" => L::Primitive(Mode::InputPoints, Mode::OutputPoints), IN.with(OUT),
        ALWAYS.only(Stages::GEOMETRY.with(Stages::MESH));
    "lines" => L::Primitive(Mode::InputLines, Mode::OutputLinesEXT), IN.with(OUT),
        ALWAYS.only(Stages::GEOMETRY.with(Stages::MESH));
    "triangles" => L::Primitive(Mode::Triangles, Mode::OutputTrianglesEXT), IN.with(OUT),
        ALWAYS.only(Stages::GEOMETRY.with(Stages::MESH).with(Stages::EVALUATION));
    "lines_adjacency" => L::Mode(Mode::InputLinesAdjacency), IN, GEOMETRY;
    "triangles_adjacency" => L::Mode(Mode::InputTrianglesAdjacency), IN, GEOMETRY;
    "line_strip" => L::Mode(Mode::OutputLineStrip), OUT, GEOMETRY;
    "triangle_strip" => L::Mode(Mode::OutputTriangleStrip), OUT, GEOMETRY;
    "quads" => L::Mode(Mode::Quads), IN, EVALUATION;
    "isolines" => L::Mode(Mode::Isolines), IN, EVALUATION;
    "equal_spacing" => L::Mode(Mode::SpacingEqual), IN, EVALUATION;
    "fractional_even_spacing" => L::Mode(Mode::SpacingFractionalEven), IN, EVALUATION;
    "fractional_odd_spacing" => L::Mode(Mode::SpacingFractionalOdd), IN, EVALUATION;
    "cw" => L::Mode(Mode::VertexOrderCw), IN, EVALUATION;
    "ccw" => L::Mode(Mode::VertexOrderCcw), IN, EVALUATION;
    "point_mode" => L::Mode(Mode::PointMode), IN, EVALUATION;

    "origin_upper_left" => L::Mode(Mode::OriginUpperLeft), Sites::INPUT, DESKTOP_ONLY.only(Stages::FRAGMENT);
    "pixel_center_integer" => L::Mode(Mode::PixelCenterInteger), Sites::INPUT, DESKTOP_ONLY.only(Stages::FRAGMENT);
    "early_fragment_tests" => L::Mode(Mode::EarlyFragmentTests), IN,
        since(420, 310).or(ARB_shader_image_load_store).only(Stages::FRAGMENT);
    "early_and_late_fragment_tests_amd" => L::Mode(Mode::EarlyAndLateFragmentTestsAMD), IN, STENCIL;
    "post_depth_coverage" => L::Mode(Mode::PostDepthCoverage), IN,
        with(EXT_post_depth_coverage).or(ARB_post_depth_coverage).only(Stages::FRAGMENT);
    "depth_any" => L::Mode(Mode::DepthReplacing), Sites::OUTPUT, DEPTH;
    "depth_greater" => L::Mode(Mode::DepthGreater), Sites::OUTPUT, DEPTH;
    "depth_less" => L::Mode(Mode::DepthLess), Sites::OUTPUT, DEPTH;
    "depth_unchanged" => L::Mode(Mode::DepthUnchanged), Sites::OUTPUT, DEPTH;
    "stencil_ref_unchanged_front_amd" => L::Mode(Mode::StencilRefUnchangedFrontAMD), Sites::OUTPUT, STENCIL;
    "stencil_ref_greater_front_amd" => L::Mode(Mode::StencilRefGreaterFrontAMD), Sites::OUTPUT, STENCIL;
    "stencil_ref_less_front_amd" => L::Mode(Mode::StencilRefLessFrontAMD), Sites::OUTPUT, STENCIL;
    "stencil_ref_unchanged_back_amd" => L::Mode(Mode::StencilRefUnchangedBackAMD), Sites::OUTPUT, STENCIL;
    "stencil_ref_greater_back_amd" => L::Mode(Mode::StencilRefGreaterBackAMD), Sites::OUTPUT, STENCIL;
    "stencil_ref_less_back_amd" => L::Mode(Mode::StencilRefLessBackAMD), Sites::OUTPUT, STENCIL;
    "pixel_interlock_ordered" => L::Mode(Mode::PixelInterlockOrderedEXT), IN, INTERLOCK;
    "pixel_interlock_unordered" => L::Mode(Mode::PixelInterlockUnorderedEXT), IN, INTERLOCK;
    "sample_interlock_ordered" => L::Mode(Mode::SampleInterlockOrderedEXT), IN, INTERLOCK;
    "sample_interlock_unordered" => L::Mode(Mode::SampleInterlockUnorderedEXT), IN, INTERLOCK;
    "shading_rate_interlock_ordered" => L::Mode(Mode::ShadingRateInterlockOrderedEXT), IN, INTERLOCK;
    "shading_rate_interlock_unordered" => L::Mode(Mode::ShadingRateInterlockUnorderedEXT), IN, INTERLOCK;
    "non_coherent_color_attachment_readext" => L::Mode(Mode::NonCoherentColorAttachmentReadEXT), IN, TILE;
    "non_coherent_depth_attachment_readext" => L::Mode(Mode::NonCoherentDepthAttachmentReadEXT), IN, TILE;
    "non_coherent_stencil_attachment_readext" => L::Mode(Mode::NonCoherentStencilAttachmentReadEXT), IN, TILE;
    "quad_derivatives" => L::Mode(Mode::QuadDerivativesKHR), IN, with(EXT_shader_quad_control).only(Stages::FRAGMENT);
    "full_quads" => L::Mode(Mode::RequireFullQuadsKHR), IN, with(EXT_shader_quad_control).only(Stages::FRAGMENT);
    "blend_support_multiply" | "blend_support_screen" | "blend_support_overlay" | "blend_support_darken"
        | "blend_support_lighten" | "blend_support_colordodge" | "blend_support_colorburn" | "blend_support_hardlight"
        | "blend_support_softlight" | "blend_support_difference" | "blend_support_exclusion" | "blend_support_hsl_hue"
        | "blend_support_hsl_saturation" | "blend_support_hsl_color" | "blend_support_hsl_luminosity"
        | "blend_support_all_equations" => L::Ignored, OUT, BLEND;
    "num_views" => L::IgnoredValue, IN, with(OVR_multiview);
    "primitive_culling" => L::Capability(Capability::RayTraversalPrimitiveCullingKHR), Sites::SHADER,
        with(EXT_ray_flags_primitive_culling);

    "bank" => L::Valued(Decoration::BankNV), Sites::UNIFORM_BLOCK, with(NV_push_constant_bank);
    "member_offset" => L::Valued(Decoration::MemberOffsetNV), Sites::UNIFORM_BLOCK, with(NV_push_constant_bank);
    "tile_attachmentqcom" => L::TileAttachment, Sites::HANDLE, with(QCOM_tile_shading);
    "non_coherent_attachment_readqcom" => L::Mode(Mode::NonCoherentTileAttachmentReadQCOM), IN, with(QCOM_tile_shading);
    "shading_rate_xqcom" => L::TileRate(0), IN, with(QCOM_tile_shading);
    "shading_rate_yqcom" => L::TileRate(1), IN, with(QCOM_tile_shading);
    "shading_rate_zqcom" => L::TileRate(2), IN, with(QCOM_tile_shading);
    "override_coverage" => L::Decoration(Decoration::OverrideCoverageNV), Sites::OUTPUT,
        with(NV_sample_mask_override_coverage).only(Stages::FRAGMENT);
    "passthrough" => L::Decoration(Decoration::PassthroughNV), Sites::INPUT.with(Sites::INPUT_MEMBER),
        with(NV_geometry_shader_passthrough).only(Stages::GEOMETRY);
    "viewport_relative" => L::Decoration(Decoration::ViewportRelativeNV), OUTPUTS, with(NV_viewport_array2);
    "secondary_view_offset" => L::Valued(Decoration::SecondaryViewportRelativeNV), OUTPUTS, with(NV_stereo_view_rendering);
}

/// An image format. GLSL spells each as SPIR-V does, in lower case and with underscores.
fn find_format(name: &str) -> Option<(LayoutId, Sites, Needs)> {
    let spelled = match name.strip_prefix('r')? {
        "11f_g11f_b10f" => "R11fG11fB10f".to_owned(),
        rest => format!("R{}", rest.replace("_snorm", "Snorm").replace("10_a2", "10A2").replace("A2ui", "a2ui")),
    };
    let format = Format::from_name(&spelled)?;
    let bits = if name.starts_with("r64") { 64 } else { 32 };
    let texel = if name.ends_with('i') { Scalar::int(bits, !name.ends_with("ui"))? } else { Scalar::F32 };
    let is_in_es = name.starts_with("r32") || name.starts_with("rgba") && !matches!(name, "rgba16" | "rgba16_snorm");
    let needs = match bits {
        64 => with(EXT_shader_image_int64),
        _ if is_in_es => ALWAYS,
        _ => DESKTOP_ONLY,
    };
    Some((LayoutId::Format(format, texel), IMAGE.with(Sites::HEAP_MEMBER), needs))
}
