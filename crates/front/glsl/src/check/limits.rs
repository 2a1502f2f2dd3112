//! The limits that the user has set. A default is not enforced, since only a device knows its own.

use std::ops::RangeInclusive;

use scoria_lower::{Extent, Type};
use scoria_source::Span;
use scoria_spirv::{BuiltIn, ExecutionMode as Mode};

use super::Checker;
use crate::language::{Extension, Stage};

const AXES: [char; 3] = ['X', 'Y', 'Z'];

impl Checker<'_> {
    fn limit(&self, name: &str) -> Option<i32> {
        self.options.limits.iter().rfind(|(known, _)| known == name).map(|&(_, value)| value)
    }

    /// The components of a built-in constant, of which there are `count`.
    pub(crate) fn apply_limits(&self, constant: &str, components: &mut [i32], count: usize) {
        let name = constant.trim_start_matches("gl_");
        for (component, axis) in components.iter_mut().zip(AXES).filter(|_| !self.options.limits.is_empty()) {
            let limit = if count == 1 { self.limit(name) } else { self.limit(&format!("{name}{axis}")) };
            *component = limit.unwrap_or(*component);
        }
    }

    /// The offsets that a lookup may add to its coordinates.
    pub(crate) fn texel_offsets(&self) -> RangeInclusive<i32> {
        self.limit("MinProgramTexelOffset").unwrap_or(-8)..=self.limit("MaxProgramTexelOffset").unwrap_or(7)
    }

    fn check_limit(&mut self, name: &str, value: u32, span: Span) {
        if let Some(limit) = self.limit(name).filter(|&limit| i64::from(value) > limit.into()) {
            self.error(span, format!("{value} is over the limit `{name}`, which is {limit}"));
        }
    }

    pub(crate) fn check_distance_limit(&mut self, built_in: BuiltIn, ty: Type, span: Span) {
        match (built_in, self.program.types.as_array(ty)) {
            (BuiltIn::ClipDistance, Some((_, Extent::Fixed(size)))) => self.check_limit("MaxClipDistances", size, span),
            (BuiltIn::CullDistance, Some((_, Extent::Fixed(size)))) => self.check_limit("MaxCullDistances", size, span),
            _ => {}
        }
    }

    fn mesh_vendor(&self) -> &'static str {
        if self.language.has(Extension::EXT_mesh_shader) { "EXT" } else { "NV" }
    }

    pub(super) fn check_workgroup_limit(&mut self, axis: u8, size: u32, span: Span) {
        if self.options.limits.is_empty() {
            return;
        }
        let (axis, vendor) = (AXES[usize::from(axis)], self.mesh_vendor());
        let name = match self.language.stage {
            Stage::Task => format!("MaxTaskWorkGroupSize{axis}_{vendor}"),
            Stage::Mesh => format!("MaxMeshWorkGroupSize{axis}_{vendor}"),
            _ => format!("MaxComputeWorkGroupSize{axis}"),
        };
        self.check_limit(&name, size, span);
    }

    pub(super) fn check_count_limit(&mut self, mode: Mode, count: u32, span: Span) {
        let name = match (mode, self.language.stage) {
            (Mode::OutputVertices, Stage::TessellationControl) => "MaxPatchVertices",
            (Mode::OutputVertices, Stage::Geometry) => "MaxGeometryOutputVertices",
            (Mode::OutputVertices, _) => &format!("MaxMeshOutputVertices{}", self.mesh_vendor()),
            (Mode::OutputPrimitivesEXT, _) => &format!("MaxMeshOutputPrimitives{}", self.mesh_vendor()),
            _ => return,
        };
        self.check_limit(name, count, span);
    }
}
