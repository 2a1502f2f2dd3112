//! A description of some shaders with their layout, and each way to hand it to Vulkan.

use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts, ShaderStageFlags as Stage};
use ash::{ext, khr};
use scoria::{Compiler, DebugInfo, Options, Source, Target};

use super::Gpu;

/// The extension of a stage's files, and what its source needs besides.
const STAGES: [(Stage, &str, &str); 7] = [
    (Stage::VERTEX, "vert", ""),
    (Stage::GEOMETRY, "geom", "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;"),
    (Stage::FRAGMENT, "frag", ""),
    (Stage::COMPUTE, "comp", ""),
    (Stage::TASK_EXT, "task", "#extension GL_EXT_mesh_shader : require"),
    (
        Stage::MESH_EXT,
        "mesh",
        "#extension GL_EXT_mesh_shader : require\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;",
    ),
    (Stage::RAYGEN_KHR, "rgen", "#extension GL_EXT_ray_tracing : require"),
];

/// The file is named `shader`, and `text` starts on its third line.
pub(crate) fn compile_for(target: Target, stage: Stage, text: &str) -> Vec<u32> {
    let (_, extension, prelude) = STAGES.iter().find(|row| row.0 == stage).unwrap();
    let mut options = Options::default();
    (options.target, options.debug_info) = (target, DebugInfo::Lines);
    let source = Source::new(&format!("shader.{extension}"), format!("#version 460\n{prelude}\n{text}"));
    let compiled = Compiler::new(&options).compile(&source).unwrap_or_else(|error| panic!("{error}"));
    compiled.module.words().to_vec()
}

pub(crate) fn compile(stage: Stage, text: &str) -> Vec<u32> {
    compile_for(Target::VULKAN_1_2, stage, text)
}

/// How the code reaches the driver.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Route {
    #[default]
    Modules,
    Inline,
    Objects,
    /// A graphics pipeline that is linked from a library for each part.
    Libraries,
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub(crate) route: Route,
    pub(crate) stages: Vec<(Stage, Vec<u32>)>,
    /// Added to the size of each stage's code.
    pub(crate) extra_bytes: isize,
    /// `main` if none.
    pub(crate) entry: Option<&'static CStr>,
    pub(crate) constants: Vec<vk::SpecializationMapEntry>,
    pub(crate) values: Vec<u32>,
    pub(crate) bindings: Vec<vk::DescriptorSetLayoutBinding<'static>>,
    pub(crate) ranges: Vec<vk::PushConstantRange>,
    /// By location.
    pub(crate) attributes: Vec<vk::Format>,
    pub(crate) dynamic: Vec<vk::DynamicState>,
}

impl Program {
    /// Adds a stage, or replaces it.
    pub(crate) fn with(&mut self, stage: Stage, text: &str) -> &mut Self {
        self.stages.retain(|(known, _)| *known != stage);
        self.stages.push((stage, compile(stage, text)));
        self.stages.sort_by_key(|&(stage, _)| (stage == Stage::FRAGMENT, stage.as_raw()));
        self
    }

    /// Adds the next binding, for all stages.
    pub(crate) fn bind(&mut self, ty: vk::DescriptorType, count: u32) -> &mut Self {
        let binding = vk::DescriptorSetLayoutBinding::default().binding(self.bindings.len() as u32);
        self.bindings.push(binding.descriptor_type(ty).descriptor_count(count).stage_flags(Stage::ALL));
        self
    }

    /// Gives the constants from 0 on these values.
    pub(crate) fn specialize(&mut self, values: &[u32]) -> &mut Self {
        let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        (self.constants, self.values) = ((0..values.len() as u32).map(entry).collect(), values.to_vec());
        self
    }

    fn code<'a>(&self, words: &'a [u32]) -> vk::ShaderModuleCreateInfo<'a> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        vk::ShaderModuleCreateInfo { code_size: info.code_size.saturating_add_signed(self.extra_bytes), ..info }
    }

    fn set_layout(&self, gpu: &Gpu<'_>) -> vk::DescriptorSetLayout {
        let either = [vk::DescriptorType::UNIFORM_BUFFER, vk::DescriptorType::STORAGE_BUFFER];
        let list = |binding: &vk::DescriptorSetLayoutBinding<'_>| {
            let is_mutable = binding.descriptor_type == vk::DescriptorType::MUTABLE_EXT;
            vk::MutableDescriptorTypeListEXT::default().descriptor_types(if is_mutable { &either } else { &[] })
        };
        let lists: Vec<_> = self.bindings.iter().map(list).collect();
        let mut mutable = vk::MutableDescriptorTypeCreateInfoEXT::default().mutable_descriptor_type_lists(&lists);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&self.bindings);
        if lists.iter().any(|list| list.descriptor_type_count != 0) {
            info = info.push_next(&mut mutable);
        }
        gpu.own(unsafe { gpu.create_descriptor_set_layout(&info, None) }, ash::Device::destroy_descriptor_set_layout)
    }

    /// The modules are named `code`, and the layout `layout`.
    pub(crate) fn build(&self, gpu: &Gpu<'_>) -> VkResult<()> {
        let data: Vec<u8> = self.values.iter().flat_map(|value| value.to_ne_bytes()).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&self.constants).data(&data);
        let (sets, entry) = ([self.set_layout(gpu)], self.entry.unwrap_or(c"main"));
        if self.route == Route::Objects {
            let common = vk::ShaderCreateInfoEXT::default().name(entry).set_layouts(&sets);
            return self.build_objects(gpu, common.specialization_info(&specialization));
        }
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&self.ranges);
        let layout = gpu.own(unsafe { gpu.create_pipeline_layout(&info, None) }, ash::Device::destroy_pipeline_layout);
        gpu.name(layout, c"layout");
        let mut codes: Vec<_> = self.stages.iter().map(|(_, words)| self.code(words)).collect();
        let mut stages = Vec::new();
        for (&(stage, _), code) in self.stages.iter().zip(&mut codes) {
            let info = vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .name(entry)
                .specialization_info(&specialization);
            if self.route == Route::Inline {
                stages.push(info.push_next(code));
            } else {
                let module =
                    gpu.own(Ok(unsafe { gpu.create_shader_module(code, None) }?), ash::Device::destroy_shader_module);
                gpu.name(module, c"code");
                stages.push(info.module(module));
            }
        }
        let cache = vk::PipelineCache::null();
        match stages[0].stage {
            Stage::COMPUTE => {
                let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
                own_pipeline(gpu, unsafe { gpu.create_compute_pipelines(cache, &[info], None) }).map(drop)
            }
            Stage::RAYGEN_KHR => build_rays(gpu, &stages, layout),
            _ => self.build_graphics(gpu, &stages, layout),
        }
    }

    fn build_objects(&self, gpu: &Gpu<'_>, common: vk::ShaderCreateInfoEXT<'_>) -> VkResult<()> {
        let describe = |(stage, words): &(Stage, Vec<u32>)| vk::ShaderCreateInfoEXT {
            stage: *stage,
            code_type: vk::ShaderCodeTypeEXT::SPIRV,
            code_size: self.code(words).code_size,
            p_code: words.as_ptr().cast(),
            ..common.push_constant_ranges(&self.ranges)
        };
        let infos: Vec<_> = self.stages.iter().map(describe).collect();
        let device = ext::shader_object::Device::new(&gpu.instance.raw, gpu);
        let shaders = unsafe { device.create_shaders(&infos, None) }.map_err(|(_, error)| error)?;
        shaders.into_iter().for_each(|shader| unsafe { device.destroy_shader(shader, None) });
        Ok(())
    }

    fn build_graphics(
        &self,
        gpu: &Gpu<'_>,
        stages: &[vk::PipelineShaderStageCreateInfo<'_>],
        layout: vk::PipelineLayout,
    ) -> VkResult<()> {
        let attribute =
            |(location, &format)| vk::VertexInputAttributeDescription { location, binding: 0, format, offset: 0 };
        let attributes: Vec<_> = (0..).zip(&self.attributes).map(attribute).collect();
        let buffers = [vk::VertexInputBindingDescription::default().stride(32)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_attribute_descriptions(&attributes)
            .vertex_binding_descriptions(&buffers);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let (depth, blend) = Default::default();
        let dynamic = [&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR], &self.dynamic[..]].concat();
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let whole = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout);
        let create = |info| {
            own_pipeline(gpu, unsafe { gpu.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
        };
        if self.route != Route::Libraries {
            return create(whole).map(drop);
        }
        let (before, fragment) = stages.split_at(stages.len() - 1);
        let mut parts = [
            (Parts::VERTEX_INPUT_INTERFACE, &[][..]),
            (Parts::PRE_RASTERIZATION_SHADERS, before),
            (Parts::FRAGMENT_SHADER, fragment),
            (Parts::FRAGMENT_OUTPUT_INTERFACE, &[]),
        ]
        .map(|(part, stages)| (vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(part), stages));
        let library = whole.flags(vk::PipelineCreateFlags::LIBRARY_KHR);
        let libraries = parts.iter_mut().map(|(part, stages)| create(library.stages(stages).push_next(part)));
        let libraries = libraries.collect::<VkResult<Vec<_>>>()?;
        let mut links = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
        let linked = vk::GraphicsPipelineCreateInfo::default().layout(layout).push_next(&mut links);
        own_pipeline(gpu, unsafe { gpu.create_graphics_pipelines(vk::PipelineCache::null(), &[linked], None) })
            .map(drop)
    }
}

fn build_rays(
    gpu: &Gpu<'_>,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    layout: vk::PipelineLayout,
) -> VkResult<()> {
    let unused = vk::SHADER_UNUSED_KHR;
    let groups = [vk::RayTracingShaderGroupCreateInfoKHR::default()
        .closest_hit_shader(unused)
        .any_hit_shader(unused)
        .intersection_shader(unused)];
    let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(stages).groups(&groups).layout(layout);
    let device = khr::ray_tracing_pipeline::Device::new(&gpu.instance.raw, gpu);
    let made = unsafe { device.create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None) };
    own_pipeline(gpu, made).map(drop)
}

fn own_pipeline(
    gpu: &Gpu<'_>,
    made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> VkResult<vk::Pipeline> {
    Ok(gpu.own(Ok(made.map_err(|(_, error)| error)?[0]), ash::Device::destroy_pipeline))
}
