//! What the numbers of the header's enumerations stand for. A table's order is its enumeration's.

use std::ffi::c_int;

use scoria::{Error, Language, Optimization, ResourceKind, Stage, Target};
use scoria_common::plain_error;

pub(super) const LANGUAGES: [Language; 2] = [Language::Glsl, Language::Hlsl];
pub(super) const PROFILES: [&str; 4] = ["", "core", "compatibility", "es"];
pub(super) const LEVELS: [Optimization; 3] = [Optimization::None, Optimization::Size, Optimization::Speed];
pub(super) const UNIFORM_KINDS: [ResourceKind; 6] = [
    ResourceKind::Image,
    ResourceKind::Sampler,
    ResourceKind::Texture,
    ResourceKind::UniformBuffer,
    ResourceKind::StorageBuffer,
    ResourceKind::UnorderedAccess,
];

pub(super) const VULKAN: c_int = 0;
pub(super) const OPENGL: c_int = 1;
pub(super) const OPENGL_COMPATIBILITY: c_int = 2;

pub(super) const OPENGL_4_5: u32 = 450;
pub(super) const VULKAN_VERSIONS: [(u32, Target); 5] = [
    (0x40_0000, Target::VULKAN_1_0),
    (0x40_1000, Target::VULKAN_1_1),
    (0x40_2000, Target::VULKAN_1_2),
    (0x40_3000, Target::VULKAN_1_3),
    (0x40_4000, Target::VULKAN_1_4),
];

/// Each stage, with the kind that forces it and the kind that makes it the default.
const STAGES: [(Stage, c_int, c_int); 14] = [
    (Stage::Vertex, 0, 7),
    (Stage::Fragment, 1, 8),
    (Stage::Compute, 2, 9),
    (Stage::Geometry, 3, 10),
    (Stage::TessellationControl, 4, 11),
    (Stage::TessellationEvaluation, 5, 12),
    (Stage::RayGeneration, 14, 20),
    (Stage::AnyHit, 15, 21),
    (Stage::ClosestHit, 16, 22),
    (Stage::Miss, 17, 23),
    (Stage::Intersection, 18, 24),
    (Stage::Callable, 19, 25),
    (Stage::Task, 26, 28),
    (Stage::Mesh, 27, 29),
];

const GLSL_VERSIONS: [c_int; 17] =
    [100, 110, 120, 130, 140, 150, 300, 310, 320, 330, 400, 410, 420, 430, 440, 450, 460];

const LIMITS: &str = "\
    MaxLights MaxClipPlanes MaxTextureUnits MaxTextureCoords MaxVertexAttribs MaxVertexUniformComponents \
    MaxVaryingFloats MaxVertexTextureImageUnits MaxCombinedTextureImageUnits MaxTextureImageUnits \
    MaxFragmentUniformComponents MaxDrawBuffers MaxVertexUniformVectors MaxVaryingVectors MaxFragmentUniformVectors \
    MaxVertexOutputVectors MaxFragmentInputVectors MinProgramTexelOffset MaxProgramTexelOffset MaxClipDistances \
    MaxComputeWorkGroupCountX MaxComputeWorkGroupCountY MaxComputeWorkGroupCountZ MaxComputeWorkGroupSizeX \
    MaxComputeWorkGroupSizeY MaxComputeWorkGroupSizeZ MaxComputeUniformComponents MaxComputeTextureImageUnits \
    MaxComputeImageUniforms MaxComputeAtomicCounters MaxComputeAtomicCounterBuffers MaxVaryingComponents \
    MaxVertexOutputComponents MaxGeometryInputComponents MaxGeometryOutputComponents MaxFragmentInputComponents \
    MaxImageUnits MaxCombinedImageUnitsAndFragmentOutputs MaxCombinedShaderOutputResources MaxImageSamples \
    MaxVertexImageUniforms MaxTessControlImageUniforms MaxTessEvaluationImageUniforms MaxGeometryImageUniforms \
    MaxFragmentImageUniforms MaxCombinedImageUniforms MaxGeometryTextureImageUnits MaxGeometryOutputVertices \
    MaxGeometryTotalOutputComponents MaxGeometryUniformComponents MaxGeometryVaryingComponents \
    MaxTessControlInputComponents MaxTessControlOutputComponents MaxTessControlTextureImageUnits \
    MaxTessControlUniformComponents MaxTessControlTotalOutputComponents MaxTessEvaluationInputComponents \
    MaxTessEvaluationOutputComponents MaxTessEvaluationTextureImageUnits MaxTessEvaluationUniformComponents \
    MaxTessPatchComponents MaxPatchVertices MaxTessGenLevel MaxViewports MaxVertexAtomicCounters \
    MaxTessControlAtomicCounters MaxTessEvaluationAtomicCounters MaxGeometryAtomicCounters MaxFragmentAtomicCounters \
    MaxCombinedAtomicCounters MaxAtomicCounterBindings MaxVertexAtomicCounterBuffers \
    MaxTessControlAtomicCounterBuffers MaxTessEvaluationAtomicCounterBuffers MaxGeometryAtomicCounterBuffers \
    MaxFragmentAtomicCounterBuffers MaxCombinedAtomicCounterBuffers MaxAtomicCounterBufferSize \
    MaxTransformFeedbackBuffers MaxTransformFeedbackInterleavedComponents MaxCullDistances \
    MaxCombinedClipAndCullDistances MaxSamples MaxMeshOutputVerticesNV MaxMeshOutputPrimitivesNV \
    MaxMeshWorkGroupSizeX_NV MaxMeshWorkGroupSizeY_NV MaxMeshWorkGroupSizeZ_NV MaxTaskWorkGroupSizeX_NV \
    MaxTaskWorkGroupSizeY_NV MaxTaskWorkGroupSizeZ_NV MaxMeshViewCountNV MaxMeshOutputVerticesEXT \
    MaxMeshOutputPrimitivesEXT MaxMeshWorkGroupSizeX_EXT MaxMeshWorkGroupSizeY_EXT MaxMeshWorkGroupSizeZ_EXT \
    MaxTaskWorkGroupSizeX_EXT MaxTaskWorkGroupSizeY_EXT MaxTaskWorkGroupSizeZ_EXT MaxMeshViewCountEXT \
    MaxDualSourceDrawBuffersEXT";

/// `shaderc_shader_kind`. One that names no stage leaves it to the source.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub(super) stage: Option<Stage>,
    /// Whether the stage holds against a `#pragma shader_stage`.
    pub(super) is_forced: bool,
}

impl From<c_int> for Kind {
    fn from(kind: c_int) -> Self {
        let row = STAGES.iter().find(|&&(_, forced, default)| kind == forced || kind == default);
        Self { stage: row.map(|row| row.0), is_forced: row.is_some_and(|row| row.1 == kind) }
    }
}

pub(super) fn stage(kind: c_int) -> Result<Stage, Error> {
    Kind::from(kind).stage.ok_or_else(|| plain_error(format!("the `shaderc_shader_kind` {kind} names no stage")))
}

pub(super) fn limit(number: c_int) -> Result<&'static str, Error> {
    LIMITS.split(' ').nth(number as usize).ok_or_else(|| unknown(number, "limit"))
}

/// `enumeration` is the name after `shaderc_`.
pub(super) fn pick<T: Copy>(table: &[T], number: c_int, enumeration: &str) -> Result<T, Error> {
    table.get(number as usize).copied().ok_or_else(|| unknown(number, enumeration))
}

fn unknown(number: c_int, enumeration: &str) -> Error {
    plain_error(format!("{number} is not a `shaderc_{enumeration}`"))
}

/// From text such as `450` or `310es`.
pub(super) fn version_and_profile(text: &str) -> Option<(c_int, c_int)> {
    let (digits, name) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let version = digits.parse().ok().filter(|version| GLSL_VERSIONS.contains(version))?;
    Some((version, PROFILES.iter().position(|&known| known == name.trim())? as c_int))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_limits_are_in_the_headers_order() {
        let header = include_str!("../../include/shaderc/shaderc.h");
        let declared = header.split([' ', ',', '\r', '\n']).filter_map(|word| word.strip_prefix("shaderc_limit_"));
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        assert_eq!(Vec::from_iter(declared.map(plain)), Vec::from_iter(super::LIMITS.split(' ').map(plain)));
    }
}
