//! Shader stages and their names.

use std::str::FromStr;

use crate::Error;

/// The stage of a pipeline that a shader is for.
///
/// It parses from its file extension (`frag`) or its full name (`fragment`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
    Task,
    Mesh,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// In the order of [`Stage`]: its extension, then its other names, glslc's among them.
const NAMES: [(Stage, &str); 14] = [
    (Stage::Vertex, "vert vertex"),
    (Stage::TessellationControl, "tesc tessellation-control tesscontrol"),
    (Stage::TessellationEvaluation, "tese tessellation-evaluation tesseval"),
    (Stage::Geometry, "geom geometry"),
    (Stage::Fragment, "frag fragment"),
    (Stage::Compute, "comp compute"),
    (Stage::Task, "task"),
    (Stage::Mesh, "mesh"),
    (Stage::RayGeneration, "rgen ray-generation raygen"),
    (Stage::Intersection, "rint intersection intersect"),
    (Stage::AnyHit, "rahit any-hit anyhit"),
    (Stage::ClosestHit, "rchit closest-hit closest"),
    (Stage::Miss, "rmiss miss"),
    (Stage::Callable, "rcall callable"),
];

impl Stage {
    /// The stage that a name such as `sky.frag`, `sky.frag.glsl` or `sky.frag.hlsl` implies.
    pub fn from_file_name(name: &str) -> Option<Self> {
        let mut extensions = name.split_once('.')?.1.rsplit('.').peekable();
        extensions.next_if(|last| last.eq_ignore_ascii_case("glsl") || last.eq_ignore_ascii_case("hlsl"));
        let extension = extensions.next()?;
        Self::all().find(|stage| stage.extension().eq_ignore_ascii_case(extension))
    }

    /// The usual extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        let names = NAMES[self as usize].1;
        &names[..names.bytes().position(|byte| byte == b' ').unwrap_or(names.len())]
    }

    fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|&(stage, _)| stage)
    }
}

impl FromStr for Stage {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = NAMES.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
        found.map(|&(stage, _)| stage).ok_or_else(|| {
            let known: Vec<&str> = Self::all().map(Self::extension).collect();
            Error::message(format!("unknown stage `{name}`: expected one of {}", known.join(", ")))
        })
    }
}
