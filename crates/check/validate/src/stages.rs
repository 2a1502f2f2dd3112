//! Sets of execution models.

use std::fmt;

use scoria_spirv::ExecutionModel;

use crate::fault::OneOf;

/// One bit for each of `MODELS`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stages(u32);

const MODELS: [ExecutionModel; 17] = [
    ExecutionModel::Vertex,
    ExecutionModel::TessellationControl,
    ExecutionModel::TessellationEvaluation,
    ExecutionModel::Geometry,
    ExecutionModel::Fragment,
    ExecutionModel::GLCompute,
    ExecutionModel::TaskEXT,
    ExecutionModel::MeshEXT,
    ExecutionModel::TaskNV,
    ExecutionModel::MeshNV,
    ExecutionModel::RayGenerationKHR,
    ExecutionModel::IntersectionKHR,
    ExecutionModel::AnyHitKHR,
    ExecutionModel::ClosestHitKHR,
    ExecutionModel::MissKHR,
    ExecutionModel::CallableKHR,
    ExecutionModel::Kernel,
];

pub(crate) const NONE: Stages = Stages(0);
pub(crate) const ALL: Stages = Stages((1 << MODELS.len()) - 1);
pub(crate) const VERTEX: Stages = Stages::of(ExecutionModel::Vertex);
pub(crate) const CONTROL: Stages = Stages::of(ExecutionModel::TessellationControl);
pub(crate) const EVALUATION: Stages = Stages::of(ExecutionModel::TessellationEvaluation);
pub(crate) const GEOMETRY: Stages = Stages::of(ExecutionModel::Geometry);
pub(crate) const FRAGMENT: Stages = Stages::of(ExecutionModel::Fragment);
pub(crate) const COMPUTE: Stages = Stages::of(ExecutionModel::GLCompute);
pub(crate) const TASK_EXT: Stages = Stages::of(ExecutionModel::TaskEXT);
pub(crate) const MESH_EXT: Stages = Stages::of(ExecutionModel::MeshEXT);
pub(crate) const TASK_NV: Stages = Stages::of(ExecutionModel::TaskNV);
pub(crate) const MESH_NV: Stages = Stages::of(ExecutionModel::MeshNV);
pub(crate) const RAY_GENERATION: Stages = Stages::of(ExecutionModel::RayGenerationKHR);
pub(crate) const INTERSECTION: Stages = Stages::of(ExecutionModel::IntersectionKHR);
pub(crate) const ANY_HIT: Stages = Stages::of(ExecutionModel::AnyHitKHR);
pub(crate) const CLOSEST_HIT: Stages = Stages::of(ExecutionModel::ClosestHitKHR);
pub(crate) const MISS: Stages = Stages::of(ExecutionModel::MissKHR);
pub(crate) const CALLABLE: Stages = Stages::of(ExecutionModel::CallableKHR);
pub(crate) const KERNEL: Stages = Stages::of(ExecutionModel::Kernel);

pub(crate) const TESSELLATION: Stages = CONTROL.or(EVALUATION);
pub(crate) const MESH: Stages = MESH_EXT.or(MESH_NV);
pub(crate) const TASK: Stages = TASK_EXT.or(TASK_NV);
/// The stages that run in workgroups.
pub(crate) const WORKGROUPS: Stages = COMPUTE.or(MESH).or(TASK);
/// The stages that run for a primitive that a ray may have hit.
pub(crate) const HIT_GROUP: Stages = INTERSECTION.or(ANY_HIT).or(CLOSEST_HIT);
/// The stages that may trace a ray.
pub(crate) const TRACING: Stages = RAY_GENERATION.or(CLOSEST_HIT).or(MISS);
pub(crate) const RAY: Stages = HIT_GROUP.or(TRACING).or(CALLABLE);

impl Stages {
    pub(crate) const fn of(model: ExecutionModel) -> Self {
        let mut index = 0;
        while index < MODELS.len() {
            if MODELS[index].0 == model.0 {
                return Self(1 << index);
            }
            index += 1;
        }
        NONE
    }

    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) const fn within(self, allowed: Self) -> bool {
        self.0 & !allowed.0 == 0
    }

    pub(crate) const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        OneOf(MODELS.iter().filter(|&&model| Self::of(model).intersects(*self))).fmt(f)
    }
}
