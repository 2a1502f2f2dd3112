//! Built-in constants. The limits are those that glslang has by default.

use scoria_lower::Scalar::I32;
use scoria_lower::Type;

use crate::language::Extension::*;
use crate::language::{ALWAYS, Needs, since, with};

#[derive(Clone, Copy)]
pub(in crate::builtins) struct Constant {
    pub(in crate::builtins) ty: Type,
    pub(in crate::builtins) components: [i32; 3],
    pub(in crate::builtins) needs: Needs,
}

const fn int(value: i32) -> Constant {
    Constant { ty: Type::INT, components: [value; 3], needs: ALWAYS }
}

const fn uint(value: i32) -> Constant {
    Constant { ty: Type::UINT, ..int(value) }
}

const fn ivec3(x: i32, y: i32, z: i32) -> Constant {
    Constant { ty: Type::vector(I32, 3), components: [x, y, z], needs: ALWAYS }
}

impl Constant {
    const fn in_group(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }
}

table! { Constant:
    ALWAYS => {
        "gl_MinProgramTexelOffset" => [int(-8)];
        "gl_MaxImageSamples" | "gl_MaxVertexImageUniforms" | "gl_MaxTessControlImageUniforms"
            | "gl_MaxTessEvaluationImageUniforms" | "gl_MaxGeometryImageUniforms" | "gl_MaxVertexAtomicCounters"
            | "gl_MaxTessControlAtomicCounters" | "gl_MaxTessEvaluationAtomicCounters"
            | "gl_MaxGeometryAtomicCounters" | "gl_MaxVertexAtomicCounterBuffers"
            | "gl_MaxTessControlAtomicCounterBuffers" | "gl_MaxTessEvaluationAtomicCounterBuffers"
            | "gl_MaxGeometryAtomicCounterBuffers" => [int(0)];
        "gl_MaxComputeAtomicCounterBuffers" | "gl_MaxAtomicCounterBindings" | "gl_MaxFragmentAtomicCounterBuffers"
            | "gl_MaxCombinedAtomicCounterBuffers" => [int(1)];
        "gl_MaxTransformFeedbackBuffers" | "gl_MaxSamples" => [int(4)];
        "gl_MaxProgramTexelOffset" => [int(7)];
        "gl_MaxVaryingVectors" | "gl_MaxClipDistances" | "gl_MaxComputeImageUniforms"
            | "gl_MaxComputeAtomicCounters" | "gl_MaxImageUnits" | "gl_MaxCombinedImageUnitsAndFragmentOutputs"
            | "gl_MaxCombinedShaderOutputResources" | "gl_MaxFragmentImageUniforms" | "gl_MaxCombinedImageUniforms"
            | "gl_MaxFragmentAtomicCounters" | "gl_MaxCombinedAtomicCounters" | "gl_MaxCullDistances"
            | "gl_MaxCombinedClipAndCullDistances" => [int(8)];
        "gl_MaxFragmentInputVectors" => [int(15)];
        "gl_MaxFragmentUniformVectors" | "gl_MaxVertexOutputVectors" | "gl_MaxComputeTextureImageUnits"
            | "gl_MaxGeometryTextureImageUnits" | "gl_MaxTessControlTextureImageUnits"
            | "gl_MaxTessEvaluationTextureImageUnits" | "gl_MaxViewports" => [int(16)];
        "gl_MaxVertexTextureImageUnits" | "gl_MaxTextureImageUnits" | "gl_MaxDrawBuffers" | "gl_MaxPatchVertices"
            => [int(32)];
        "gl_MaxVaryingComponents" => [int(60)];
        "gl_MaxVertexAttribs" | "gl_MaxVaryingFloats" | "gl_MaxVertexOutputComponents"
            | "gl_MaxGeometryInputComponents" | "gl_MaxGeometryVaryingComponents" | "gl_MaxTessGenLevel"
            | "gl_MaxTransformFeedbackInterleavedComponents" => [int(64)];
        "gl_MaxCombinedTextureImageUnits" => [int(80)];
        "gl_MaxTessPatchComponents" => [int(120)];
        "gl_MaxVertexUniformVectors" | "gl_MaxGeometryOutputComponents" | "gl_MaxFragmentInputComponents"
            | "gl_MaxTessControlInputComponents" | "gl_MaxTessControlOutputComponents"
            | "gl_MaxTessEvaluationInputComponents" | "gl_MaxTessEvaluationOutputComponents" => [int(128)];
        "gl_MaxGeometryOutputVertices" => [int(256)];
        "gl_MaxComputeUniformComponents" | "gl_MaxGeometryTotalOutputComponents" | "gl_MaxGeometryUniformComponents"
            | "gl_MaxTessControlUniformComponents" | "gl_MaxTessEvaluationUniformComponents" => [int(1024)];
        "gl_MaxVertexUniformComponents" | "gl_MaxFragmentUniformComponents"
            | "gl_MaxTessControlTotalOutputComponents" => [int(4096)];
        "gl_MaxAtomicCounterBufferSize" => [int(16384)];
        "gl_MaxInputAttachments" => [int(4)];
    }
    since(420, 310) => {
        "gl_MaxComputeWorkGroupCount" => [ivec3(65535, 65535, 65535)];
        "gl_MaxComputeWorkGroupSize" => [ivec3(1024, 1024, 64)];
    }
    with(NV_mesh_shader) => {
        "gl_MaxMeshOutputVerticesNV" => [int(256)];
        "gl_MaxMeshOutputPrimitivesNV" => [int(512)];
        "gl_MaxMeshViewCountNV" => [int(4)];
    }
    with(KHR_memory_scope_semantics).or(KHR_cooperative_matrix).or(NV_cooperative_matrix).or(EXT_split_barrier) => {
        "gl_ScopeDevice" => [int(1)];
        "gl_ScopeWorkgroup" => [int(2)];
        "gl_ScopeSubgroup" => [int(3)];
        "gl_ScopeInvocation" => [int(4)];
        "gl_ScopeQueueFamily" => [int(5)];
        "gl_ScopeShaderCallEXT" => [int(6)];
        "gl_SemanticsRelaxed" | "gl_StorageSemanticsNone" => [int(0)];
        "gl_SemanticsAcquire" => [int(0x2)];
        "gl_SemanticsRelease" => [int(0x4)];
        "gl_SemanticsAcquireRelease" => [int(0x8)];
        "gl_SemanticsMakeAvailable" => [int(0x2000)];
        "gl_SemanticsMakeVisible" => [int(0x4000)];
        "gl_SemanticsVolatile" => [int(0x8000)];
        "gl_StorageSemanticsBuffer" => [int(0x40)];
        "gl_StorageSemanticsShared" => [int(0x100)];
        "gl_StorageSemanticsImage" => [int(0x800)];
        "gl_StorageSemanticsOutput" => [int(0x1000)];
    }
    with(EXT_ray_tracing).or(EXT_ray_query).or(NV_ray_tracing) => {
        "gl_RayFlagsNoneEXT" | "gl_RayFlagsNoneNV" => [uint(0)];
        "gl_RayFlagsOpaqueEXT" | "gl_RayFlagsOpaqueNV" => [uint(1)];
        "gl_RayFlagsNoOpaqueEXT" | "gl_RayFlagsNoOpaqueNV" => [uint(2)];
        "gl_RayFlagsTerminateOnFirstHitEXT" | "gl_RayFlagsTerminateOnFirstHitNV" => [uint(4)];
        "gl_RayFlagsSkipClosestHitShaderEXT" | "gl_RayFlagsSkipClosestHitShaderNV" => [uint(8)];
        "gl_RayFlagsCullBackFacingTrianglesEXT" | "gl_RayFlagsCullBackFacingTrianglesNV" => [uint(16)];
        "gl_RayFlagsCullFrontFacingTrianglesEXT" | "gl_RayFlagsCullFrontFacingTrianglesNV" => [uint(32)];
        "gl_RayFlagsCullOpaqueEXT" | "gl_RayFlagsCullOpaqueNV" => [uint(64)];
        "gl_RayFlagsCullNoOpaqueEXT" | "gl_RayFlagsCullNoOpaqueNV" => [uint(128)];
        "gl_HitKindFrontFacingTriangleEXT" => [uint(0xfe)];
        "gl_HitKindBackFacingTriangleEXT" => [uint(0xff)];
    }
    with(EXT_ray_flags_primitive_culling) => {
        "gl_RayFlagsSkipTrianglesEXT" => [uint(256)];
        "gl_RayFlagsSkipAABBEXT" => [uint(512)];
    }
    with(EXT_opacity_micromap) => { "gl_RayFlagsForceOpacityMicromap2StateEXT" => [uint(1024)]; }
    with(NV_cluster_acceleration_structure) => { "gl_ClusterIDNoneNV" => [int(-1)]; }
    with(EXT_ray_query) => {
        "gl_RayQueryCandidateIntersectionEXT" | "gl_RayQueryCommittedIntersectionNoneEXT" => [uint(0)];
        "gl_RayQueryCommittedIntersectionEXT" | "gl_RayQueryCommittedIntersectionTriangleEXT" => [uint(1)];
        "gl_RayQueryCommittedIntersectionGeneratedEXT" => [uint(2)];
        "gl_RayQueryCandidateIntersectionTriangleEXT" => [uint(0)];
        "gl_RayQueryCandidateIntersectionAABBEXT" => [uint(1)];
    }
    with(EXT_fragment_shading_rate) => {
        "gl_ShadingRateFlag2VerticalPixelsEXT" => [int(1)];
        "gl_ShadingRateFlag4VerticalPixelsEXT" => [int(2)];
        "gl_ShadingRateFlag2HorizontalPixelsEXT" => [int(4)];
        "gl_ShadingRateFlag4HorizontalPixelsEXT" => [int(8)];
    }
    with(KHR_cooperative_matrix) => {
        "gl_MatrixUseA" | "gl_CooperativeMatrixLayoutRowMajor" => [int(0)];
        "gl_MatrixUseB" | "gl_CooperativeMatrixLayoutColumnMajor" => [int(1)];
        "gl_MatrixUseAccumulator" => [int(2)];
        "gl_MatrixOperandsSaturatingAccumulation" => [int(0x10)];
        "gl_CooperativeMatrixLayoutRowBlockedInterleavedARM" => [int(4202)];
        "gl_CooperativeMatrixLayoutColumnBlockedInterleavedARM" => [int(4203)];
    }
    with(NV_cooperative_matrix2) => {
        "gl_CooperativeMatrixClampModeUndefinedNV" => [int(0)];
        "gl_CooperativeMatrixClampModeConstantNV" | "gl_CooperativeMatrixReduceRowNV" => [int(1)];
        "gl_CooperativeMatrixClampModeClampToEdgeNV" | "gl_CooperativeMatrixReduceColumnNV" => [int(2)];
        "gl_CooperativeMatrixClampModeRepeatNV" | "gl_CooperativeMatrixReduceRowAndColumnNV" => [int(3)];
        "gl_CooperativeMatrixClampModeMirrorRepeatNV" | "gl_CooperativeMatrixReduce2x2NV" => [int(4)];
    }
    with(NV_cooperative_vector) => {
        "gl_ComponentTypeFloat16NV" => [int(0)];
        "gl_ComponentTypeFloat32NV" => [int(1)];
        "gl_ComponentTypeFloat64NV" => [int(2)];
        "gl_ComponentTypeSignedInt8NV" => [int(3)];
        "gl_ComponentTypeSignedInt16NV" => [int(4)];
        "gl_ComponentTypeSignedInt32NV" => [int(5)];
        "gl_ComponentTypeSignedInt64NV" => [int(6)];
        "gl_ComponentTypeUnsignedInt8NV" => [int(7)];
        "gl_ComponentTypeUnsignedInt16NV" => [int(8)];
        "gl_ComponentTypeUnsignedInt32NV" => [int(9)];
        "gl_ComponentTypeUnsignedInt64NV" => [int(10)];
        "gl_ComponentTypeSignedInt8PackedNV" => [int(1_000_491_000)];
        "gl_ComponentTypeUnsignedInt8PackedNV" => [int(1_000_491_001)];
        "gl_ComponentTypeFloatE4M3NV" => [int(1_000_491_002)];
        "gl_ComponentTypeFloatE5M2NV" => [int(1_000_491_003)];
        "gl_CooperativeVectorMatrixLayoutRowMajorNV" => [int(0)];
        "gl_CooperativeVectorMatrixLayoutColumnMajorNV" => [int(1)];
        "gl_CooperativeVectorMatrixLayoutInferencingOptimalNV" => [int(2)];
        "gl_CooperativeVectorMatrixLayoutTrainingOptimalNV" => [int(3)];
    }
    with(ARM_tensors) => {
        "gl_TensorOperandsNonTemporalARM" => [uint(1)];
        "gl_TensorOperandsOutOfBoundsValueARM" => [uint(2)];
    }
}
