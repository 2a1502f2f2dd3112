//! Shader modules, and the pipelines and shader objects that are made from them.

mod cache;
mod dump;
pub(crate) mod layouts;
pub(crate) mod modules;
pub(crate) mod objects;
pub(crate) mod pipelines;
mod stage;

pub(crate) use self::cache::{Module, ModuleCache};
pub(crate) use self::layouts::{Layout, SetLayout};
pub(crate) use self::pipelines::Library;

use ash::vk;
use scoria_interface::{Stage, Stages};

const STAGE_FLAGS: [(vk::ShaderStageFlags, Stage); 14] = [
    (vk::ShaderStageFlags::VERTEX, Stage::Vertex),
    (vk::ShaderStageFlags::TESSELLATION_CONTROL, Stage::TessellationControl),
    (vk::ShaderStageFlags::TESSELLATION_EVALUATION, Stage::TessellationEvaluation),
    (vk::ShaderStageFlags::GEOMETRY, Stage::Geometry),
    (vk::ShaderStageFlags::TASK_EXT, Stage::Task),
    (vk::ShaderStageFlags::MESH_EXT, Stage::Mesh),
    (vk::ShaderStageFlags::FRAGMENT, Stage::Fragment),
    (vk::ShaderStageFlags::COMPUTE, Stage::Compute),
    (vk::ShaderStageFlags::RAYGEN_KHR, Stage::RayGeneration),
    (vk::ShaderStageFlags::INTERSECTION_KHR, Stage::Intersection),
    (vk::ShaderStageFlags::ANY_HIT_KHR, Stage::AnyHit),
    (vk::ShaderStageFlags::CLOSEST_HIT_KHR, Stage::ClosestHit),
    (vk::ShaderStageFlags::MISS_KHR, Stage::Miss),
    (vk::ShaderStageFlags::CALLABLE_KHR, Stage::Callable),
];

fn stages(flags: vk::ShaderStageFlags) -> Stages {
    let present = STAGE_FLAGS.iter().filter(|(flag, _)| flags.contains(*flag));
    present.fold(Stages::default(), |all, &(_, stage)| all.union(Stages::of(stage)))
}
