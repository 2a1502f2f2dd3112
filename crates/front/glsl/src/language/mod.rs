//! What each version, profile, stage and extension of GLSL has.

mod extensions;
mod layouts;
mod needs;
mod type_names;
mod words;

use scoria_source::{Dialect, Profile, Rules, Version};
use scoria_spirv::ExecutionModel;

pub(crate) use extensions::{Extension, Extensions};
pub(crate) use layouts::{LayoutId, Sites, find_layout, layout_names};
pub(crate) use needs::{ALWAYS, COUNTERS, DESKTOP_ONLY, NEVER, Needs, VULKAN_ONLY, since, with};
pub(crate) use type_names::{TypeName, decode_type_name, image_name, numeric_name, scalar_needs};
pub use words::KEYWORDS;
pub(crate) use words::{Keyword, is_reserved};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// Whose rules a shader follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    Vulkan,
    /// `GL_EXT_vulkan_glsl_relaxed`: what was written for OpenGL, compiled for Vulkan.
    Relaxed,
    /// `GL_ARB_gl_spirv`.
    OpenGl,
}

scoria_lower::flag_set! {
    /// A set of clients. The bits are in the order of [`Client`].
    pub(crate) Clients(u8) {
        VULKAN = 0,
        RELAXED = 1,
        OPENGL = 2,
    }
}

impl Clients {
    pub(crate) const ALL: Self = Self(u8::MAX);
    pub(crate) const ANY_VULKAN: Self = Self::VULKAN.with(Self::RELAXED);
    pub(crate) const OPENGL_STYLE: Self = Self::OPENGL.with(Self::RELAXED);
}

scoria_lower::flag_set! {
    /// A set of stages. The bits are in the order of [`Stage`].
    pub(crate) Stages(u16) {
        VERTEX = 0,
        CONTROL = 1,
        EVALUATION = 2,
        GEOMETRY = 3,
        FRAGMENT = 4,
        COMPUTE = 5,
        TASK = 6,
        MESH = 7,
        RAY_GENERATION = 8,
        INTERSECTION = 9,
        ANY_HIT = 10,
        CLOSEST_HIT = 11,
        MISS = 12,
        CALLABLE = 13,
    }
}

impl Stages {
    pub(crate) const ALL: Self = Self(u16::MAX);
    pub(crate) const TESSELLATION: Self = Self::CONTROL.with(Self::EVALUATION);
    /// The stages that may hand vertices to the rasterizer through `gl_Position`.
    pub(crate) const LAST_VERTEX: Self = Self::VERTEX.with(Self::EVALUATION).with(Self::GEOMETRY);
    pub(crate) const GRAPHICS: Self = Self::LAST_VERTEX.with(Self::CONTROL).with(Self::FRAGMENT);
    pub(crate) const MESHING: Self = Self::TASK.with(Self::MESH);
    pub(crate) const WORKGROUP: Self = Self::COMPUTE.with(Self::MESHING);
    pub(crate) const HIT: Self = Self::ANY_HIT.with(Self::CLOSEST_HIT);
    /// The stages that know which primitive a ray has met.
    pub(crate) const PRIMITIVE: Self = Self::HIT.with(Self::INTERSECTION);
    /// The stages that run on behalf of a ray.
    pub(crate) const RAY: Self = Self::PRIMITIVE.with(Self::MISS);
    /// The stages that may trace a ray.
    pub(crate) const TRACING: Self = Self::RAY_GENERATION.with(Self::CLOSEST_HIT).with(Self::MISS);
    pub(crate) const RAY_PIPELINE: Self = Self::RAY.with(Self::RAY_GENERATION).with(Self::CALLABLE);
}

impl Stage {
    pub(crate) fn is(self, stages: Stages) -> bool {
        stages.has(Stages(1 << self as u16))
    }

    /// Its execution model, its name in prose, and the macro that is defined in it.
    fn facts(self) -> (ExecutionModel, &'static str, &'static str) {
        use ExecutionModel as Model;
        match self {
            Self::Vertex => (Model::Vertex, "vertex", "VERTEX_SHADER"),
            Self::TessellationControl => {
                (Model::TessellationControl, "tessellation control", "TESSELLATION_CONTROL_SHADER")
            }
            Self::TessellationEvaluation => {
                (Model::TessellationEvaluation, "tessellation evaluation", "TESSELLATION_EVALUATION_SHADER")
            }
            Self::Geometry => (Model::Geometry, "geometry", "GEOMETRY_SHADER"),
            Self::Fragment => (Model::Fragment, "fragment", "FRAGMENT_SHADER"),
            Self::Compute => (Model::GLCompute, "compute", "COMPUTE_SHADER"),
            Self::Task => (Model::TaskEXT, "task", "TASK_SHADER_EXT"),
            Self::Mesh => (Model::MeshEXT, "mesh", "MESH_SHADER_EXT"),
            Self::RayGeneration => (Model::RayGenerationKHR, "ray generation", "RAY_GENERATION_SHADER_EXT"),
            Self::Intersection => (Model::IntersectionKHR, "intersection", "INTERSECTION_SHADER_EXT"),
            Self::AnyHit => (Model::AnyHitKHR, "any-hit", "ANY_HIT_SHADER_EXT"),
            Self::ClosestHit => (Model::ClosestHitKHR, "closest-hit", "CLOSEST_HIT_SHADER_EXT"),
            Self::Miss => (Model::MissKHR, "miss", "MISS_SHADER_EXT"),
            Self::Callable => (Model::CallableKHR, "callable", "CALLABLE_SHADER_EXT"),
        }
    }

    pub(crate) fn model(self) -> ExecutionModel {
        self.facts().0
    }

    pub(crate) fn name(self) -> &'static str {
        self.facts().1
    }
}

/// The language that one shader is written in, at some point in its source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Language {
    pub(crate) version: u32,
    pub(crate) is_es: bool,
    pub(crate) stage: Stage,
    /// One client.
    pub(crate) client: Clients,
    pub(crate) extensions: Extensions,
}

impl Language {
    pub(crate) fn new(version: Option<Version>, stage: Stage, client: Client) -> Self {
        let is_es =
            version.is_some_and(|it| it.profile == Some(Profile::Es) || matches!(it.number, 100 | 300 | 310 | 320));
        let client = Clients(1 << client as u8);
        Self { version: version.map_or(450, |it| it.number), is_es, stage, client, extensions: Extensions::default() }
    }

    pub(crate) fn has(&self, extension: Extension) -> bool {
        self.extensions.contains(extension)
    }
}

/// GLSL as the preprocessor sees it.
#[derive(Clone, Copy, Debug)]
pub struct Glsl {
    stage: Stage,
    client: Client,
}

impl Glsl {
    pub fn new(stage: Stage, client: Client) -> Self {
        Self { stage, client }
    }
}

impl Dialect for Glsl {
    fn predefined(&self, name: &str, version: Option<Version>) -> Option<i64> {
        let language = || Language::new(version, self.stage, self.client);
        let Some(rest) = name.strip_prefix("GL_") else {
            return match name {
                "VULKAN" if self.client != Client::OpenGl => Some(100),
                "__VERSION__" => Some(language().version.into()),
                _ => None,
            };
        };
        let Language { version: number, is_es, .. } = language();
        let is_defined = match rest {
            "SPIRV" => return (self.client == Client::OpenGl).then_some(100),
            "EXT_vulkan_glsl_relaxed" => self.client == Client::Relaxed,
            "ES" => is_es,
            "FRAGMENT_PRECISION_HIGH" => true,
            "core_profile" => !is_es && number >= 150,
            "compatibility_profile" => version.is_some_and(|it| it.profile == Some(Profile::Compatibility)),
            _ if rest == self.stage.facts().2 => true,
            _ => Extension::from_name(name).is_some() && !rest.starts_with(if is_es { "ARB_" } else { "OES_" }),
        };
        is_defined.then_some(1)
    }

    fn rules(&self, version: Option<Version>) -> Rules {
        let language = Language::new(version, self.stage, self.client);
        Rules {
            reserved_prefix: Some("GL_"),
            undefined_is_error: language.is_es,
            line_sets_previous: !language.is_es && language.version < 330,
            redefinition_is_error: true,
            file_is_number: true,
            expands_before_pasting: false,
            has_cpp_extensions: false,
        }
    }
}
