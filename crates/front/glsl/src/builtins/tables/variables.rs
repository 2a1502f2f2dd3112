//! Built-in variables, and the members of built-in blocks.

use scoria_lower::Scalar::*;
use scoria_lower::Type;
use scoria_spirv::BuiltIn as B;

use crate::check::{Arrayed, Marks};
use crate::language::Extension::*;
use crate::language::{ALWAYS, Clients, DESKTOP_ONLY, NEVER, Needs, Stages, VULKAN_ONLY, since, with};

/// How the source sees a variable whose SPIR-V type is another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::builtins) enum View {
    Itself,
    Transposed,
    /// The first 64 bits.
    Long,
    /// Vulkan has no use for it, so it is a private variable.
    Unused,
    /// An old name for the fragment output at location 0.
    Color,
}

#[derive(Clone, Copy)]
pub(in crate::builtins) struct Variable {
    pub(in crate::builtins) built_in: B,
    pub(in crate::builtins) element: Type,
    /// For an array, its length, or 0 if the shader decides that.
    pub(in crate::builtins) length: Option<u8>,
    pub(in crate::builtins) arrayed: Option<Arrayed>,
    pub(in crate::builtins) is_output: bool,
    /// Whether it is in a block with `gl_Position` in the stages that end with a vertex.
    pub(in crate::builtins) is_per_vertex: bool,
    pub(in crate::builtins) marks: Marks,
    pub(in crate::builtins) view: View,
    stages: Stages,
    pub(in crate::builtins) needs: Needs,
}

const fn input(stages: Stages, element: Type, built_in: B) -> Variable {
    Variable {
        built_in,
        element,
        length: None,
        arrayed: None,
        is_output: false,
        is_per_vertex: false,
        marks: Marks::NONE,
        view: View::Itself,
        stages,
        needs: ALWAYS,
    }
}

const fn output(stages: Stages, element: Type, built_in: B) -> Variable {
    Variable { is_output: true, ..input(stages, element, built_in) }
}

const fn per_vertex(element: Type, built_in: B) -> Variable {
    Variable { is_per_vertex: true, ..output(Stages::LAST_VERTEX, element, built_in) }
}

/// A member of a block that always has an instance name.
const fn member(element: Type, built_in: B) -> Variable {
    output(Stages::NONE, element, built_in)
}

const fn indices(element: Type, built_in: B, arrayed: Arrayed) -> Variable {
    Variable { arrayed: Some(arrayed), ..output(Stages::MESH, element, built_in).array(0) }
}

impl Variable {
    const fn array(self, length: u8) -> Self {
        Self { length: Some(length), ..self }
    }

    const fn marked(self, marks: Marks) -> Self {
        Self { marks, ..self }
    }

    const fn seen(self, view: View) -> Self {
        Self { view, ..self }
    }

    const fn needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    const fn in_group(self, needs: Needs) -> Self {
        self.needs(if self.needs.is_always() { needs } else { self.needs }.only(self.stages))
    }
}

const INT: Type = Type::INT;
const UINT: Type = Type::UINT;
const FLOAT: Type = Type::FLOAT;
const BOOL: Type = Type::BOOL;
const VEC2: Type = Type::vector(F32, 2);
const VEC3: Type = Type::vector(F32, 3);
const VEC4: Type = Type::vector(F32, 4);
const UVEC3: Type = Type::vector(U32, 3);
const UVEC4: Type = Type::vector(U32, 4);
const MAT4X3: Type = Type::matrix(F32, 4, 3);

const ALL: Stages = Stages::ALL;
const VERTEX: Stages = Stages::VERTEX;
const GEOMETRY: Stages = Stages::GEOMETRY;
const FRAGMENT: Stages = Stages::FRAGMENT;
const WORKGROUP: Stages = Stages::WORKGROUP;
const PRIMITIVE: Stages = Stages::PRIMITIVE;
const TILED: Stages = FRAGMENT.with(Stages::COMPUTE);
const BEFORE_GEOMETRY: Stages = VERTEX.with(Stages::EVALUATION);
const LAYER_ARRAY: Needs = with(ARB_shader_viewport_layer_array).or(NV_viewport_array2);
const GEOMETRY_FEATURE: Needs = since(150, 320).or(EXT_geometry_shader).or(EXT_mesh_shader);
const OPENGL: Needs = ALWAYS.only_for(Clients::OPENGL);
const RELAXED: Needs = ALWAYS.only_for(Clients::RELAXED);
const RAYS: Needs = with(EXT_ray_tracing).or(NV_ray_tracing);

table! { Variable:
    ALWAYS => {
        "gl_Position" => [per_vertex(VEC4, B::Position)];
        "gl_PointSize" => [per_vertex(FLOAT, B::PointSize)];
        "gl_VertexIndex" => [input(VERTEX, INT, B::VertexIndex).needs(VULKAN_ONLY)];
        "gl_InstanceIndex" => [input(VERTEX, INT, B::InstanceIndex).needs(VULKAN_ONLY)];
        "gl_VertexID" => [input(VERTEX, INT, B::VertexId).needs(OPENGL), input(VERTEX, INT, B::VertexIndex).needs(RELAXED)];
        "gl_InstanceID" => [
            input(VERTEX, INT, B::InstanceId).needs(OPENGL),
            input(VERTEX, INT, B::InstanceIndex).needs(RELAXED),
            input(PRIMITIVE, INT, B::InstanceId).needs(RAYS),
        ];
        "gl_PatchVerticesIn" => [input(Stages::TESSELLATION, INT, B::PatchVertices)];
        "gl_InvocationID" => [input(Stages::CONTROL.with(GEOMETRY), INT, B::InvocationId)];
        "gl_TessCoord" => [input(Stages::EVALUATION, VEC3, B::TessCoord)];
        "gl_TessLevelOuter" => [
            output(Stages::CONTROL, FLOAT, B::TessLevelOuter).array(4).marked(Marks::PATCH),
            input(Stages::EVALUATION, FLOAT, B::TessLevelOuter).array(4).marked(Marks::PATCH),
        ];
        "gl_TessLevelInner" => [
            output(Stages::CONTROL, FLOAT, B::TessLevelInner).array(2).marked(Marks::PATCH),
            input(Stages::EVALUATION, FLOAT, B::TessLevelInner).array(2).marked(Marks::PATCH),
        ];
        "gl_PrimitiveIDIn" => [input(GEOMETRY, INT, B::PrimitiveId)];
        "gl_PrimitiveID" => [
            input(Stages::TESSELLATION.with(PRIMITIVE), INT, B::PrimitiveId),
            output(GEOMETRY, INT, B::PrimitiveId),
            input(FRAGMENT, INT, B::PrimitiveId).needs(GEOMETRY_FEATURE),
        ];
        "gl_Layer" => [
            output(GEOMETRY, INT, B::Layer),
            output(BEFORE_GEOMETRY.with(Stages::CONTROL), INT, B::Layer).needs(LAYER_ARRAY),
            input(FRAGMENT, INT, B::Layer).needs(GEOMETRY_FEATURE),
        ];
        "gl_ViewportIndex" => [
            output(GEOMETRY, INT, B::ViewportIndex).needs(since(410, NEVER).or(ARB_viewport_array)),
            output(BEFORE_GEOMETRY, INT, B::ViewportIndex).needs(LAYER_ARRAY),
            input(FRAGMENT, INT, B::ViewportIndex).needs(since(430, NEVER)),
        ];
        "gl_FragCoord" => [input(FRAGMENT, VEC4, B::FragCoord)];
        "gl_FrontFacing" => [input(FRAGMENT, BOOL, B::FrontFacing)];
        "gl_PointCoord" => [input(FRAGMENT, VEC2, B::PointCoord)];
        "gl_FragColor" => [output(FRAGMENT, VEC4, B::Position).seen(View::Color)];
        "gl_FragData" => [output(FRAGMENT, VEC4, B::PointSize).array(32).seen(View::Color)];
        "gl_FragDepth" => [output(FRAGMENT, FLOAT, B::FragDepth)];
        "gl_HelperInvocation" => [input(FRAGMENT, BOOL, B::HelperInvocation).needs(since(450, 310))];
        "gl_NumWorkGroups" => [input(WORKGROUP, UVEC3, B::NumWorkgroups)];
        "gl_WorkGroupID" => [input(WORKGROUP, UVEC3, B::WorkgroupId)];
        "gl_LocalInvocationID" => [input(WORKGROUP, UVEC3, B::LocalInvocationId)];
        "gl_GlobalInvocationID" => [input(WORKGROUP, UVEC3, B::GlobalInvocationId)];
        "gl_LocalInvocationIndex" => [input(WORKGROUP, UINT, B::LocalInvocationIndex)];
    }
    DESKTOP_ONLY.or(EXT_clip_cull_distance) => {
        "gl_ClipDistance" => [per_vertex(FLOAT, B::ClipDistance).array(0), input(FRAGMENT, FLOAT, B::ClipDistance).array(0)];
    }
    since(450, NEVER).or(ARB_cull_distance).or(EXT_clip_cull_distance) => {
        "gl_CullDistance" => [per_vertex(FLOAT, B::CullDistance).array(0), input(FRAGMENT, FLOAT, B::CullDistance).array(0)];
    }
    since(400, 320).or(ARB_sample_shading).or(OES_sample_variables).or(ARB_gpu_shader5) => {
        "gl_SampleID" => [input(FRAGMENT, INT, B::SampleId)];
        "gl_SamplePosition" => [input(FRAGMENT, VEC2, B::SamplePosition)];
        "gl_SampleMaskIn" => [input(FRAGMENT, INT, B::SampleMask).array(0)];
        "gl_SampleMask" => [output(FRAGMENT, INT, B::SampleMask).array(0)];
    }
    since(NEVER, 320).or(EXT_primitive_bounding_box) => {
        "gl_BoundingBox" | "gl_BoundingBoxEXT" | "gl_BoundingBoxOES" => [
            output(Stages::CONTROL, VEC4, B::Position).array(2).seen(View::Unused),
        ];
    }
    since(460, NEVER) => {
        "gl_BaseVertex" => [input(VERTEX, INT, B::BaseVertex)];
        "gl_BaseInstance" => [input(VERTEX, INT, B::BaseInstance)];
        "gl_DrawID" => [input(VERTEX.with(Stages::MESHING), INT, B::DrawIndex)];
    }
    with(ARB_shader_draw_parameters) => {
        "gl_BaseVertexARB" => [input(VERTEX, INT, B::BaseVertex)];
        "gl_BaseInstanceARB" => [input(VERTEX, INT, B::BaseInstance)];
        "gl_DrawIDARB" => [input(VERTEX.with(Stages::MESHING), INT, B::DrawIndex)];
    }
    with(EXT_device_group) => { "gl_DeviceIndex" => [input(ALL, INT, B::DeviceIndex)]; }
    with(EXT_multiview) => { "gl_ViewIndex" => [input(Stages::GRAPHICS.with(Stages::MESHING), INT, B::ViewIndex)]; }
    with(OVR_multiview) => { "gl_ViewID_OVR" => [input(Stages::GRAPHICS, UINT, B::ViewIndex)]; }
    with(ARB_shader_stencil_export) => { "gl_FragStencilRefARB" => [output(FRAGMENT, INT, B::FragStencilRefEXT)]; }
    with(EXT_fragment_invocation_density).or(NV_shading_rate_image) => {
        "gl_FragSizeEXT" | "gl_FragmentSizeNV" => [input(FRAGMENT, Type::vector(I32, 2), B::FragSizeEXT)];
        "gl_FragInvocationCountEXT" | "gl_InvocationsPerPixelNV" => [input(FRAGMENT, INT, B::FragInvocationCountEXT)];
    }
    with(EXT_fragment_shading_rate) => {
        "gl_ShadingRateEXT" => [input(FRAGMENT, INT, B::ShadingRateKHR)];
        "gl_PrimitiveShadingRateEXT" => [output(VERTEX.with(GEOMETRY), INT, B::PrimitiveShadingRateKHR)];
    }
    with(EXT_fragment_shader_barycentric).or(NV_fragment_shader_barycentric) => {
        "gl_BaryCoordEXT" | "gl_BaryCoordNV" => [input(FRAGMENT, VEC3, B::BaryCoordKHR)];
        "gl_BaryCoordNoPerspEXT" | "gl_BaryCoordNoPerspNV" => [input(FRAGMENT, VEC3, B::BaryCoordNoPerspKHR)];
    }
    with(KHR_shader_subgroup_basic) => {
        "gl_SubgroupSize" => [input(ALL, UINT, B::SubgroupSize)];
        "gl_SubgroupInvocationID" => [input(ALL, UINT, B::SubgroupLocalInvocationId)];
        "gl_NumSubgroups" => [input(WORKGROUP, UINT, B::NumSubgroups)];
        "gl_SubgroupID" => [input(WORKGROUP, UINT, B::SubgroupId)];
    }
    with(KHR_shader_subgroup_ballot) => {
        "gl_SubgroupEqMask" => [input(ALL, UVEC4, B::SubgroupEqMask)];
        "gl_SubgroupGeMask" => [input(ALL, UVEC4, B::SubgroupGeMask)];
        "gl_SubgroupGtMask" => [input(ALL, UVEC4, B::SubgroupGtMask)];
        "gl_SubgroupLeMask" => [input(ALL, UVEC4, B::SubgroupLeMask)];
        "gl_SubgroupLtMask" => [input(ALL, UVEC4, B::SubgroupLtMask)];
    }
    with(ARB_shader_ballot) => {
        "gl_SubGroupSizeARB" => [input(ALL, UINT, B::SubgroupSize)];
        "gl_SubGroupInvocationARB" => [input(ALL, UINT, B::SubgroupLocalInvocationId)];
        "gl_SubGroupEqMaskARB" => [input(ALL, UVEC4, B::SubgroupEqMask).seen(View::Long)];
        "gl_SubGroupGeMaskARB" => [input(ALL, UVEC4, B::SubgroupGeMask).seen(View::Long)];
        "gl_SubGroupGtMaskARB" => [input(ALL, UVEC4, B::SubgroupGtMask).seen(View::Long)];
        "gl_SubGroupLeMaskARB" => [input(ALL, UVEC4, B::SubgroupLeMask).seen(View::Long)];
        "gl_SubGroupLtMaskARB" => [input(ALL, UVEC4, B::SubgroupLtMask).seen(View::Long)];
    }
    with(EXT_mesh_shader) => {
        "gl_PrimitivePointIndicesEXT" => [indices(UINT, B::PrimitivePointIndicesEXT, Arrayed::OutputPrimitives)];
        "gl_PrimitiveLineIndicesEXT" => [indices(Type::vector(U32, 2), B::PrimitiveLineIndicesEXT, Arrayed::OutputPrimitives)];
        "gl_PrimitiveTriangleIndicesEXT" => [indices(UVEC3, B::PrimitiveTriangleIndicesEXT, Arrayed::OutputPrimitives)];
        "gl_CullPrimitiveEXT" => [member(BOOL, B::CullPrimitiveEXT)];
    }
    RAYS => {
        "gl_LaunchIDEXT" | "gl_LaunchIDNV" => [input(Stages::RAY_PIPELINE, UVEC3, B::LaunchIdKHR)];
        "gl_LaunchSizeEXT" | "gl_LaunchSizeNV" => [input(Stages::RAY_PIPELINE, UVEC3, B::LaunchSizeKHR)];
        "gl_InstanceCustomIndexEXT" | "gl_InstanceCustomIndexNV" => [input(PRIMITIVE, INT, B::InstanceCustomIndexKHR)];
        "gl_GeometryIndexEXT" => [input(PRIMITIVE, INT, B::RayGeometryIndexKHR)];
        "gl_WorldRayOriginEXT" | "gl_WorldRayOriginNV" => [input(Stages::RAY, VEC3, B::WorldRayOriginKHR)];
        "gl_WorldRayDirectionEXT" | "gl_WorldRayDirectionNV" => [input(Stages::RAY, VEC3, B::WorldRayDirectionKHR)];
        "gl_ObjectRayOriginEXT" | "gl_ObjectRayOriginNV" => [input(PRIMITIVE, VEC3, B::ObjectRayOriginKHR)];
        "gl_ObjectRayDirectionEXT" | "gl_ObjectRayDirectionNV" => [input(PRIMITIVE, VEC3, B::ObjectRayDirectionKHR)];
        "gl_RayTminEXT" | "gl_RayTminNV" => [input(Stages::RAY, FLOAT, B::RayTminKHR)];
        "gl_RayTmaxEXT" | "gl_RayTmaxNV" => [input(Stages::RAY, FLOAT, B::RayTmaxKHR)];
        "gl_IncomingRayFlagsEXT" | "gl_IncomingRayFlagsNV" => [input(Stages::RAY, UINT, B::IncomingRayFlagsKHR)];
        "gl_HitTEXT" | "gl_HitTNV" => [input(Stages::HIT, FLOAT, B::RayTmaxKHR)];
        "gl_HitKindEXT" | "gl_HitKindNV" => [input(Stages::HIT, UINT, B::HitKindKHR)];
        "gl_ObjectToWorldEXT" | "gl_ObjectToWorldNV" => [input(PRIMITIVE, MAT4X3, B::ObjectToWorldKHR)];
        "gl_WorldToObjectEXT" | "gl_WorldToObjectNV" => [input(PRIMITIVE, MAT4X3, B::WorldToObjectKHR)];
        "gl_ObjectToWorld3x4EXT" => [input(PRIMITIVE, MAT4X3, B::ObjectToWorldKHR).seen(View::Transposed)];
        "gl_WorldToObject3x4EXT" => [input(PRIMITIVE, MAT4X3, B::WorldToObjectKHR).seen(View::Transposed)];
    }
    with(EXT_ray_cull_mask) => { "gl_CullMaskEXT" => [input(Stages::RAY, UINT, B::CullMaskKHR)]; }
    with(EXT_ray_tracing_position_fetch) => {
        "gl_HitTriangleVertexPositionsEXT" => [input(Stages::HIT, VEC3, B::HitTriangleVertexPositionsKHR).array(3)];
    }

    with(AMD_shader_explicit_vertex_parameter) => {
        "gl_BaryCoordNoPerspAMD" => [input(FRAGMENT, VEC2, B::BaryCoordNoPerspAMD)];
        "gl_BaryCoordNoPerspCentroidAMD" => [input(FRAGMENT, VEC2, B::BaryCoordNoPerspCentroidAMD)];
        "gl_BaryCoordNoPerspSampleAMD" => [input(FRAGMENT, VEC2, B::BaryCoordNoPerspSampleAMD)];
        "gl_BaryCoordSmoothAMD" => [input(FRAGMENT, VEC2, B::BaryCoordSmoothAMD)];
        "gl_BaryCoordSmoothCentroidAMD" => [input(FRAGMENT, VEC2, B::BaryCoordSmoothCentroidAMD)];
        "gl_BaryCoordSmoothSampleAMD" => [input(FRAGMENT, VEC2, B::BaryCoordSmoothSampleAMD)];
        "gl_BaryCoordPullModelAMD" => [input(FRAGMENT, VEC3, B::BaryCoordPullModelAMD)];
    }
    with(ARM_shader_core_builtins) => {
        "gl_CoreIDARM" => [input(ALL, UINT, B::CoreIDARM)];
        "gl_CoreCountARM" => [input(ALL, UINT, B::CoreCountARM)];
        "gl_CoreMaxIDARM" => [input(ALL, UINT, B::CoreMaxIDARM)];
        "gl_WarpIDARM" => [input(ALL, UINT, B::WarpIDARM)];
        "gl_WarpMaxIDARM" => [input(ALL, UINT, B::WarpMaxIDARM)];
    }
    with(QCOM_tile_shading) => {
        "gl_TileOffsetQCOM" => [input(TILED, Type::vector(U32, 2), B::TileOffsetQCOM)];
        "gl_TileDimensionQCOM" => [input(TILED, UVEC3, B::TileDimensionQCOM)];
        "gl_TileApronSizeQCOM" => [input(TILED, Type::vector(U32, 2), B::TileApronSizeQCOM)];
    }
    with(NV_shader_sm_builtins) => {
        "gl_WarpsPerSMNV" => [input(ALL, UINT, B::WarpsPerSMNV)];
        "gl_SMCountNV" => [input(ALL, UINT, B::SMCountNV)];
        "gl_WarpIDNV" => [input(ALL, UINT, B::WarpIDNV)];
        "gl_SMIDNV" => [input(ALL, UINT, B::SMIDNV)];
    }
    with(NV_conservative_raster_underestimation) => { "gl_FragFullyCoveredNV" => [input(FRAGMENT, BOOL, B::FullyCoveredEXT)]; }
    with(NV_viewport_array2).or(NV_mesh_shader) => { "gl_ViewportMask" => [output(Stages::LAST_VERTEX, INT, B::ViewportMaskNV).array(0)]; }
    with(NV_stereo_view_rendering) => {
        "gl_SecondaryPositionNV" => [output(Stages::LAST_VERTEX, VEC4, B::SecondaryPositionNV)];
        "gl_SecondaryViewportMaskNV" => [output(Stages::LAST_VERTEX, INT, B::SecondaryViewportMaskNV).array(0)];
    }
    with(NVX_multiview_per_view_attributes).or(NV_mesh_shader) => {
        "gl_PositionPerViewNV" => [output(Stages::LAST_VERTEX, VEC4, B::PositionPerViewNV).array(0)];
        "gl_ViewportMaskPerViewNV" => [output(Stages::LAST_VERTEX, INT, B::ViewportMaskPerViewNV).array(0)];
    }
    with(NV_mesh_shader) => {
        "gl_TaskCountNV" => [output(Stages::TASK, UINT, B::TaskCountNV)];
        "gl_PrimitiveCountNV" => [output(Stages::MESH, UINT, B::PrimitiveCountNV)];
        "gl_PrimitiveIndicesNV" => [indices(UINT, B::PrimitiveIndicesNV, Arrayed::OutputIndices)];
        "gl_MeshViewCountNV" => [input(Stages::MESHING, UINT, B::MeshViewCountNV)];
        "gl_MeshViewIndicesNV" => [input(Stages::MESHING, UINT, B::MeshViewIndicesNV).array(4)];
        "gl_LayerPerViewNV" => [member(INT, B::LayerPerViewNV).array(4)];
        "gl_ClipDistancePerViewNV" => [member(FLOAT, B::ClipDistancePerViewNV).array(0)];
        "gl_CullDistancePerViewNV" => [member(FLOAT, B::CullDistancePerViewNV).array(0)];
    }
    with(NV_ray_tracing_motion_blur) => { "gl_CurrentRayTimeNV" => [input(Stages::RAY, FLOAT, B::CurrentRayTimeNV)]; }
    with(NV_cluster_acceleration_structure) => { "gl_ClusterIDNV" => [input(Stages::HIT, INT, B::ClusterIDNV)]; }
    with(NV_displacement_micromap) => {
        "gl_HitMicroTriangleVertexPositionsNV" => [input(Stages::HIT, VEC3, B::HitMicroTriangleVertexPositionsNV).array(3)];
        "gl_HitMicroTriangleVertexBarycentricsNV" => [input(Stages::HIT, VEC2, B::HitMicroTriangleVertexBarycentricsNV).array(3)];
        "gl_HitKindFrontFacingMicroTriangleNV" => [input(Stages::RAY_PIPELINE, UINT, B::HitKindFrontFacingMicroTriangleNV)];
        "gl_HitKindBackFacingMicroTriangleNV" => [input(Stages::RAY_PIPELINE, UINT, B::HitKindBackFacingMicroTriangleNV)];
    }
    with(NV_linear_swept_spheres) => {
        "gl_HitIsSphereNV" => [input(Stages::HIT, BOOL, B::HitIsSphereNV)];
        "gl_HitIsLSSNV" => [input(Stages::HIT, BOOL, B::HitIsLSSNV)];
        "gl_HitSpherePositionNV" => [input(Stages::HIT, VEC3, B::HitSpherePositionNV)];
        "gl_HitSphereRadiusNV" => [input(Stages::HIT, FLOAT, B::HitSphereRadiusNV)];
        "gl_HitLSSPositionsNV" => [input(Stages::HIT, VEC3, B::HitLSSPositionsNV).array(2)];
        "gl_HitLSSRadiiNV" => [input(Stages::HIT, FLOAT, B::HitLSSRadiiNV).array(2)];
    }
}
