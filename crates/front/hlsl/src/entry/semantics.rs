//! System values: which built-in variable each is, and in which stages.

use scoria_spirv::{BuiltIn, ExecutionMode, ExecutionModel};

use crate::types::{Base, Ty};

/// Each stage's letter in the table below, and its name in `[shader("…")]`.
pub(super) const STAGES: [(&str, (ExecutionModel, char)); 14] = [
    ("vertex", (ExecutionModel::Vertex, 'v')),
    ("hull", (ExecutionModel::TessellationControl, 'h')),
    ("domain", (ExecutionModel::TessellationEvaluation, 'd')),
    ("geometry", (ExecutionModel::Geometry, 'g')),
    ("pixel", (ExecutionModel::Fragment, 'p')),
    ("compute", (ExecutionModel::GLCompute, 'c')),
    ("amplification", (ExecutionModel::TaskEXT, 'a')),
    ("mesh", (ExecutionModel::MeshEXT, 'm')),
    ("raygeneration", (ExecutionModel::RayGenerationKHR, 'r')),
    ("intersection", (ExecutionModel::IntersectionKHR, 'r')),
    ("anyhit", (ExecutionModel::AnyHitKHR, 'r')),
    ("closesthit", (ExecutionModel::ClosestHitKHR, 'r')),
    ("miss", (ExecutionModel::MissKHR, 'r')),
    ("callable", (ExecutionModel::CallableKHR, 'r')),
];

pub(super) fn stage_letter(stage: ExecutionModel) -> char {
    STAGES.iter().find(|row| row.1.0 == stage).map_or('r', |row| row.1.1)
}

#[derive(Clone, Copy)]
pub(super) struct SystemValue {
    /// What follows `SV_`, or the argument of `vk::builtin`.
    name: &'static str,
    pub(super) built_in: BuiltIn,
    /// The type of the variable, or of its elements if `length` is not 0.
    pub(super) ty: Ty,
    pub(super) length: u32,
    /// The letters of the stages that read it and that write it. In others it is an ordinary value.
    inputs: &'static str,
    outputs: &'static str,
    pub(super) modes: &'static [ExecutionMode],
}

const fn value(
    name: &'static str,
    built_in: BuiltIn,
    ty: Ty,
    inputs: &'static str,
    outputs: &'static str,
) -> SystemValue {
    SystemValue { name, built_in, ty, length: 0, inputs, outputs, modes: &[] }
}

const fn depth(name: &'static str, modes: &'static [ExecutionMode]) -> SystemValue {
    SystemValue { modes, ..value(name, BuiltIn::FragDepth, Ty::FLOAT, "", "p") }
}

const FLOAT3: Ty = Base::Float.vector(3);
const FLOAT4: Ty = Base::Float.vector(4);
const UINT3: Ty = Base::Uint.vector(3);

static SYSTEM_VALUES: &[SystemValue] = &[
    value("Position", BuiltIn::Position, FLOAT4, "hdg", "vhdgm"),
    value("Position", BuiltIn::FragCoord, FLOAT4, "p", ""),
    value("Target", BuiltIn::Position, FLOAT4, "", ""),
    value("ClipDistance", BuiltIn::ClipDistance, Ty::FLOAT, "hdgp", "vhdgm"),
    value("CullDistance", BuiltIn::CullDistance, Ty::FLOAT, "hdgp", "vhdgm"),
    value("VertexID", BuiltIn::VertexIndex, Ty::UINT, "v", ""),
    value("InstanceID", BuiltIn::InstanceIndex, Ty::UINT, "v", ""),
    value("StartVertexLocation", BuiltIn::BaseVertex, Ty::UINT, "v", ""),
    value("StartInstanceLocation", BuiltIn::BaseInstance, Ty::UINT, "v", ""),
    depth("Depth", &[ExecutionMode::DepthReplacing]),
    depth("DepthGreaterEqual", &[ExecutionMode::DepthReplacing, ExecutionMode::DepthGreater]),
    depth("DepthLessEqual", &[ExecutionMode::DepthReplacing, ExecutionMode::DepthLess]),
    SystemValue {
        modes: &[ExecutionMode::StencilRefReplacingEXT],
        ..value("StencilRef", BuiltIn::FragStencilRefEXT, Ty::UINT, "", "p")
    },
    value("IsFrontFace", BuiltIn::FrontFacing, Ty::BOOL, "p", ""),
    value("SampleIndex", BuiltIn::SampleId, Ty::UINT, "p", ""),
    SystemValue { length: 1, ..value("Coverage", BuiltIn::SampleMask, Ty::UINT, "p", "p") },
    value("InnerCoverage", BuiltIn::FullyCoveredEXT, Ty::BOOL, "p", ""),
    value("Barycentrics", BuiltIn::BaryCoordKHR, FLOAT3, "p", ""),
    value("ShadingRate", BuiltIn::ShadingRateKHR, Ty::UINT, "p", ""),
    value("ShadingRate", BuiltIn::PrimitiveShadingRateKHR, Ty::UINT, "", "vgm"),
    value("DispatchThreadID", BuiltIn::GlobalInvocationId, UINT3, "cam", ""),
    value("GroupID", BuiltIn::WorkgroupId, UINT3, "cam", ""),
    value("GroupThreadID", BuiltIn::LocalInvocationId, UINT3, "cam", ""),
    value("GroupIndex", BuiltIn::LocalInvocationIndex, Ty::UINT, "cam", ""),
    value("OutputControlPointID", BuiltIn::InvocationId, Ty::UINT, "h", ""),
    value("GSInstanceID", BuiltIn::InvocationId, Ty::UINT, "g", ""),
    value("DomainLocation", BuiltIn::TessCoord, FLOAT3, "d", ""),
    SystemValue { length: 4, ..value("TessFactor", BuiltIn::TessLevelOuter, Ty::FLOAT, "d", "h") },
    SystemValue { length: 2, ..value("InsideTessFactor", BuiltIn::TessLevelInner, Ty::FLOAT, "d", "h") },
    value("PrimitiveID", BuiltIn::PrimitiveId, Ty::UINT, "hdgp", "gm"),
    value("RenderTargetArrayIndex", BuiltIn::Layer, Ty::UINT, "p", "vdgm"),
    value("ViewportArrayIndex", BuiltIn::ViewportIndex, Ty::UINT, "p", "vdgm"),
    value("ViewID", BuiltIn::ViewIndex, Ty::UINT, "vhdgpm", ""),
    value("CullPrimitive", BuiltIn::CullPrimitiveEXT, Ty::BOOL, "", "m"),
];

static VULKAN_BUILT_INS: &[SystemValue] = &[
    value("PointSize", BuiltIn::PointSize, Ty::FLOAT, "hdg", "vhdgm"),
    value("HelperInvocation", BuiltIn::HelperInvocation, Ty::BOOL, "p", ""),
    value("BaseVertex", BuiltIn::BaseVertex, Ty::UINT, "v", ""),
    value("BaseInstance", BuiltIn::BaseInstance, Ty::UINT, "v", ""),
    value("DrawIndex", BuiltIn::DrawIndex, Ty::UINT, "vam", ""),
    value("DeviceIndex", BuiltIn::DeviceIndex, Ty::UINT, "vhdgpcam", ""),
    SystemValue { length: 1, ..value("ViewportMaskNV", BuiltIn::ViewportMaskNV, Ty::UINT, "", "vdgm") },
];

/// What a name is to one side of one stage.
pub(super) enum Found {
    BuiltIn(SystemValue),
    /// It is known, but is no built-in there.
    Elsewhere,
    Unknown,
}

/// Looks up what follows `SV_` in a semantic, or else the argument of `vk::builtin`.
pub(super) fn find(name: &str, is_semantic: bool, stage: ExecutionModel, is_output: bool) -> Found {
    let table = if is_semantic { SYSTEM_VALUES } else { VULKAN_BUILT_INS };
    let mut named = table.iter().filter(|value| value.name.eq_ignore_ascii_case(name)).peekable();
    if named.peek().is_none() {
        return Found::Unknown;
    }
    let is_here =
        |value: &&SystemValue| if is_output { value.outputs } else { value.inputs }.contains(stage_letter(stage));
    named.find(is_here).map_or(Found::Elsewhere, |value| Found::BuiltIn(*value))
}

/// A semantic's name and its index, which is 0 if it has none.
pub(super) fn split(semantic: &str) -> (&str, u32) {
    let name = semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name, semantic[name.len()..].parse().unwrap_or(0))
}

/// What follows `SV_`, if the semantic starts with that.
pub(crate) fn system_name(semantic: &str) -> Option<&str> {
    semantic.split_at_checked(3).filter(|(start, _)| start.eq_ignore_ascii_case("sv_")).map(|(_, name)| name)
}
