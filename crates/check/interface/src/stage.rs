//! Shader stages, and sets of them.

use std::fmt;

use scoria_spirv::ExecutionModel;

/// A stage. The graphics stages come first, in the order in which data flows through them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// In the order of [`Stage`].
const STAGES: [(Stage, &str, ExecutionModel); 14] = [
    (Stage::Vertex, "vertex", ExecutionModel::Vertex),
    (Stage::TessellationControl, "tessellation-control", ExecutionModel::TessellationControl),
    (Stage::TessellationEvaluation, "tessellation-evaluation", ExecutionModel::TessellationEvaluation),
    (Stage::Geometry, "geometry", ExecutionModel::Geometry),
    (Stage::Task, "task", ExecutionModel::TaskEXT),
    (Stage::Mesh, "mesh", ExecutionModel::MeshEXT),
    (Stage::Fragment, "fragment", ExecutionModel::Fragment),
    (Stage::Compute, "compute", ExecutionModel::GLCompute),
    (Stage::RayGeneration, "ray-generation", ExecutionModel::RayGenerationKHR),
    (Stage::Intersection, "intersection", ExecutionModel::IntersectionKHR),
    (Stage::AnyHit, "any-hit", ExecutionModel::AnyHitKHR),
    (Stage::ClosestHit, "closest-hit", ExecutionModel::ClosestHitKHR),
    (Stage::Miss, "miss", ExecutionModel::MissKHR),
    (Stage::Callable, "callable", ExecutionModel::CallableKHR),
];

impl Stage {
    pub fn all() -> impl Iterator<Item = Self> {
        STAGES.iter().map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        STAGES[self as usize].1
    }

    pub fn from_model(model: ExecutionModel) -> Option<Self> {
        match model {
            ExecutionModel::TaskNV => Some(Self::Task),
            ExecutionModel::MeshNV => Some(Self::Mesh),
            _ => STAGES.iter().find(|row| row.2 == model).map(|row| row.0),
        }
    }

    pub fn is_graphics(self) -> bool {
        self <= Self::Fragment
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stages(u16);

impl Stages {
    pub const ALL: Self = Self((1 << STAGES.len()) - 1);
    pub const ALL_GRAPHICS: Self = Self::of(Stage::Vertex)
        .union(Self::of(Stage::TessellationControl))
        .union(Self::of(Stage::TessellationEvaluation))
        .union(Self::of(Stage::Geometry))
        .union(Self::of(Stage::Fragment));

    pub const fn of(stage: Stage) -> Self {
        Self(1 << stage as u16)
    }

    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, stage: Stage) -> bool {
        self.0 & Self::of(stage).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::all().filter(move |&stage| self.contains(stage))
    }

    /// Every name that a layout file can give a set of stages.
    pub(crate) fn named() -> impl Iterator<Item = (&'static str, Self)> {
        let groups = [("all", Self::ALL), ("all-graphics", Self::ALL_GRAPHICS)];
        groups.into_iter().chain(Stage::all().map(|stage| (stage.name(), Self::of(stage))))
    }

    /// The names that stand for this set in a layout file.
    pub fn names(self) -> Vec<&'static str> {
        match Self::named().find(|&(_, stages)| stages == self) {
            Some((name, _)) => vec![name],
            None => self.iter().map(Stage::name).collect(),
        }
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.names().join(", "))
    }
}
