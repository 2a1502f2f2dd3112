//! Where each built-in variable comes from or goes: a semantic, or an expression.

use scoria_ir::Value;
use scoria_spirv::{BuiltIn, ExecutionMode};
use scoria_text::Result;
use scoria_text::shading::built_in;

use crate::printer::Printer;
use crate::{ShaderModel, unsupported};

pub(crate) enum Source {
    /// A type and a semantic.
    Semantic(&'static str, &'static str),
    /// Distances go four to a semantic, which ends in a number.
    Distances(&'static str),
    Expression(&'static str),
    /// The variable is all there is to it.
    Nothing,
}

impl Printer<'_> {
    pub(crate) fn uses_built_in(&self, wanted: BuiltIn) -> bool {
        let is_used = |&variable: &Value| {
            built_in(self.module.decorations(variable)) == Some(wanted) && self.usage.variable(variable).is_some()
        };
        self.module.entry_points[0].interface.iter().any(is_used)
    }

    pub(crate) fn has_mode(&self, kind: ExecutionMode) -> bool {
        self.module.entry_points[0].modes.iter().any(|mode| mode.kind == kind)
    }

    pub(crate) fn source_of(&mut self, built_in: BuiltIn, is_input: bool) -> Result<Source> {
        use BuiltIn as B;
        use Source::{Distances, Expression, Nothing, Semantic};
        const ANY: ShaderModel = (5, 0);
        let (source, model) = match built_in {
            B::Position | B::FragCoord => (Semantic("float4", "SV_Position"), ANY),
            B::PointSize if is_input => (Expression("1.0f"), ANY),
            B::PointSize => {
                self.warn("Direct3D draws every point one pixel wide, so gl_PointSize has no effect");
                (Nothing, ANY)
            }
            B::PointCoord => {
                self.warn("Direct3D draws every point one pixel wide, so gl_PointCoord is always its centre");
                (Expression("float2(0.5f, 0.5f)"), ANY)
            }
            B::ClipDistance => (Distances("SV_ClipDistance"), ANY),
            B::CullDistance => (Distances("SV_CullDistance"), ANY),
            B::VertexIndex | B::VertexId => (Semantic("uint", "SV_VertexID"), ANY),
            B::InstanceIndex | B::InstanceId => (Semantic("uint", "SV_InstanceID"), ANY),
            B::BaseVertex => (Expression("SPIRV_Cross_BaseVertex"), ANY),
            B::BaseInstance => (Expression("SPIRV_Cross_BaseInstance"), ANY),
            B::PrimitiveId => (Semantic("uint", "SV_PrimitiveID"), ANY),
            B::InvocationId => (Semantic("uint", "SV_GSInstanceID"), ANY),
            B::Layer => (Semantic("uint", "SV_RenderTargetArrayIndex"), ANY),
            B::ViewportIndex => (Semantic("uint", "SV_ViewportArrayIndex"), ANY),
            B::FrontFacing => (Semantic("bool", "SV_IsFrontFace"), ANY),
            B::SampleId => (Semantic("uint", "SV_SampleIndex"), ANY),
            B::SampleMask => (Semantic("uint", "SV_Coverage"), ANY),
            B::FragDepth if self.has_mode(ExecutionMode::DepthGreater) => {
                (Semantic("float", "SV_DepthGreaterEqual"), ANY)
            }
            B::FragDepth if self.has_mode(ExecutionMode::DepthLess) => (Semantic("float", "SV_DepthLessEqual"), ANY),
            B::FragDepth => (Semantic("float", "SV_Depth"), ANY),
            B::FragStencilRefEXT => (Semantic("uint", "SV_StencilRef"), (5, 1)),
            B::GlobalInvocationId => (Semantic("uint3", "SV_DispatchThreadID"), ANY),
            B::LocalInvocationId => (Semantic("uint3", "SV_GroupThreadID"), ANY),
            B::LocalInvocationIndex => (Semantic("uint", "SV_GroupIndex"), ANY),
            B::WorkgroupId => (Semantic("uint3", "SV_GroupID"), ANY),
            B::NumWorkgroups => (Expression("SPIRV_Cross_NumWorkgroups_count"), ANY),
            B::SubgroupSize => (Expression("WaveGetLaneCount()"), (6, 0)),
            B::SubgroupLocalInvocationId => (Expression("WaveGetLaneIndex()"), (6, 0)),

            B::ViewIndex => (Semantic("uint", "SV_ViewID"), (6, 1)),
            B::BaryCoordKHR => (Semantic("float3", "SV_Barycentrics0"), (6, 1)),
            B::BaryCoordNoPerspKHR => (Semantic("noperspective float3", "SV_Barycentrics1"), (6, 1)),
            B::PrimitiveShadingRateKHR | B::ShadingRateKHR => (Semantic("uint", "SV_ShadingRate"), (6, 4)),
            B::HelperInvocation => (Expression("IsHelperLane()"), (6, 6)),
            _ => return Err(unsupported(format_args!("the built-in {built_in}"))),
        };
        self.require(format_args!("the built-in {built_in}"), model).map(|()| source)
    }
}
