//! Compute, graphics and ray-tracing pipelines.

use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts, Handle};
use scoria_interface::{Attribute, Stage, check_vertex_inputs};

use super::stage::{Checked, check_in_pipeline, check_neighbours};
use crate::call::{self, Call};
use crate::device::Device;
use crate::raw::{self, Allocator, find};

/// What a graphics pipeline has so far, which a library keeps for the pipelines that link it.
#[derive(Default)]
pub(crate) struct Library {
    stages: Vec<Checked>,
    /// None if it has no vertex input state, or if that is dynamic or not understood.
    attributes: Option<Vec<Attribute>>,
    /// Whether it has a stage that is not among `stages`, whose neighbours must then not be matched with each other.
    has_unknown_stage: bool,
}

pub(crate) unsafe extern "system" fn create_compute(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    allocator: Allocator<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        let check = |call: &mut Call<'_>| {
            for (index, info) in raw::slice(infos, count).iter().enumerate() {
                check_in_pipeline(call, format!("pCreateInfos[{index}].stage"), &info.stage, info.layout);
            }
        };
        let outcome = call::check(handle, "vkCreateComputePipelines", check, |next| {
            (next.v1_0.create_compute_pipelines)(handle, cache, count, infos, allocator, pipelines)
        });
        call::clear_if_refused(outcome, pipelines, count)
    }
}

pub(crate) unsafe extern "system" fn create_ray_tracing(
    handle: vk::Device,
    deferred: vk::DeferredOperationKHR,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoKHR<'_>,
    allocator: Allocator<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        let check = |call: &mut Call<'_>| {
            for (index, info) in raw::slice(infos, count).iter().enumerate() {
                check_stages(call, index, raw::slice(info.p_stages, info.stage_count), info.layout);
            }
        };
        let outcome = call::check(handle, "vkCreateRayTracingPipelinesKHR", check, |next| {
            let forward = next.ray_tracing.create_ray_tracing_pipelines_khr;
            forward(handle, deferred, cache, count, infos, allocator, pipelines)
        });
        call::clear_if_refused(outcome, pipelines, count)
    }
}

unsafe fn check_stages(
    call: &mut Call<'_>,
    pipeline: usize,
    infos: &[vk::PipelineShaderStageCreateInfo<'_>],
    layout: vk::PipelineLayout,
) -> Vec<Checked> {
    let place = |index| format!("pCreateInfos[{pipeline}].pStages[{index}]");
    // SAFETY: the caller's.
    let check = |(index, info)| unsafe { check_in_pipeline(call, place(index), info, layout) };
    infos.iter().enumerate().filter_map(check).collect()
}

pub(crate) unsafe extern "system" fn create_graphics(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo<'_>,
    allocator: Allocator<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handles that the driver wrote.
    unsafe {
        let check = |call: &mut Call<'_>| -> Vec<_> {
            raw::slice(infos, count).iter().enumerate().map(|(index, info)| check_graphics(call, index, info)).collect()
        };
        let note = |device: &Device, libraries: Vec<Option<Library>>| {
            for (&pipeline, library) in raw::slice(pipelines, count).iter().zip(libraries) {
                if let Some(library) = library.filter(|_| !pipeline.is_null()) {
                    device.objects.libraries.insert(pipeline, library);
                }
            }
        };
        let outcome = call::intercept(
            handle,
            "vkCreateGraphicsPipelines",
            check,
            |next| (next.v1_0.create_graphics_pipelines)(handle, cache, count, infos, allocator, pipelines),
            note,
        );
        call::clear_if_refused(outcome, pipelines, count)
    }
}

/// Returns what to keep, if the pipeline is a library.
unsafe fn check_graphics(
    call: &mut Call<'_>,
    index: usize,
    info: &vk::GraphicsPipelineCreateInfo<'_>,
) -> Option<Library> {
    // SAFETY: the caller's.
    let (is_library, links, parts) = unsafe {
        let is_library = match find::<vk::PipelineCreateFlags2CreateInfoKHR<'_>>(info.p_next) {
            Some(wide) => wide.flags.contains(vk::PipelineCreateFlags2KHR::LIBRARY),
            None => info.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR),
        };
        let links = find::<vk::PipelineLibraryCreateInfoKHR<'_>>(info.p_next);
        let links = links.map_or(&[][..], |links| raw::slice(links.p_libraries, links.library_count));
        let parts = match find::<vk::GraphicsPipelineLibraryCreateInfoEXT<'_>>(info.p_next) {
            Some(own) => own.flags,
            None if is_library || !links.is_empty() => Parts::empty(),
            None => Parts::from_raw(u32::MAX),
        };
        (is_library, links, parts)
    };
    // SAFETY: the caller's.
    let mut whole = unsafe { check_own_parts(call, index, info, parts) };
    for (number, &link) in links.iter().enumerate() {
        match call.device.objects.libraries.get(link) {
            Some(library) => whole.link(&library, &format!("pCreateInfos[{index}].pLibraries[{number}]")),
            None => whole.has_unknown_stage = true,
        }
    }
    if is_library {
        return Some(whole);
    }
    whole.check_interfaces(call);
    None
}

/// The pointers to the state of other parts may be anything, so they are not followed.
unsafe fn check_own_parts(
    call: &mut Call<'_>,
    index: usize,
    info: &vk::GraphicsPipelineCreateInfo<'_>,
    parts: Parts,
) -> Library {
    let mut own = Library::default();
    // SAFETY: the caller's, for the state that these parts have.
    unsafe {
        let dynamic = info.p_dynamic_state.as_ref();
        let dynamic = dynamic.map_or(&[][..], |state| raw::slice(state.p_dynamic_states, state.dynamic_state_count));
        let has_stages = parts.intersects(Parts::PRE_RASTERIZATION_SHADERS | Parts::FRAGMENT_SHADER);
        let infos = raw::slice(info.p_stages, if has_stages { info.stage_count } else { 0 });
        own.stages = check_stages(call, index, infos, info.layout);
        own.has_unknown_stage = own.stages.len() != infos.len();
        let has_mesh = infos.iter().any(|stage| stage.stage == vk::ShaderStageFlags::MESH_EXT);
        if parts.contains(Parts::VERTEX_INPUT_INTERFACE)
            && !has_mesh
            && !dynamic.contains(&vk::DynamicState::VERTEX_INPUT_EXT)
        {
            own.attributes = info.p_vertex_input_state.as_ref().and_then(|state| {
                let all = raw::slice(state.p_vertex_attribute_descriptions, state.vertex_attribute_description_count);
                all.iter()
                    .map(|attribute| Attribute::from_vulkan(attribute.location, attribute.format.as_raw()))
                    .collect()
            });
        }
    }
    own
}

impl Library {
    fn link(&mut self, library: &Self, place: &str) {
        for mut stage in library.stages.iter().cloned() {
            // The library's modules and layout may be gone by now.
            stage.site.objects.clear();
            stage.site.place = format!("{place}, {} stage", stage.stage);
            self.stages.push(stage);
        }
        self.attributes = self.attributes.take().or_else(|| library.attributes.clone());
        self.has_unknown_stage |= library.has_unknown_stage;
    }

    fn check_interfaces(&self, call: &mut Call<'_>) {
        let vertex = self.stages.iter().find(|stage| stage.stage == Stage::Vertex);
        if let (Some(vertex), Some(shader), Some(attributes)) =
            (vertex, vertex.and_then(Checked::shader), &self.attributes)
        {
            let device = &call.device.abilities.described;
            let has_defaults =
                ["vertexAttributeRobustness", "maintenance9"].iter().any(|name| device.may_have_feature(name));
            vertex.report(call, check_vertex_inputs(shader, attributes, has_defaults));
        }
        if !self.has_unknown_stage {
            check_neighbours(call, &self.stages);
        }
    }
}

pub(crate) unsafe extern "system" fn destroy(handle: vk::Device, pipeline: vk::Pipeline, allocator: Allocator<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            pipeline,
            |device| &device.objects.libraries,
            |next| (next.v1_0.destroy_pipeline)(handle, pipeline, allocator),
        );
    }
}
