//! The least that a launch can cost: submitting a recorded dispatch of an empty shader, and waiting for a fence.

use anyhow::Result;
use ash::vk::{self, Handle};
use scoria_gpu::scoria::{Compiler, Source};
use scoria_gpu::{Device, Shader, raw};

/// Its objects are never destroyed, and so neither is its device.
pub(crate) struct Launch {
    device: &'static Device,
    vulkan: ash::Device,
    commands: [vk::CommandBuffer; 1],
    fence: [vk::Fence; 1],
}

impl Launch {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let (device, handles) = (Box::leak(Box::new(device.clone())), raw::device(device));
        let source = Source::new("empty.comp", "#version 450\nvoid main() {}");
        let module = Compiler::new(&Shader::options()).compile(&source)?.module;
        // SAFETY: the handles are live, and the rest is the plain recipe for a dispatch with no bindings.
        unsafe {
            let entry = ash::Entry::load()?;
            let instance = ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(handles.instance));
            let vulkan = ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(handles.device));
            let module =
                vulkan.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(module.words()), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(c"main");
            let layout = vulkan.create_pipeline_layout(&Default::default(), None)?;
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipeline =
                vulkan.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).map_err(|error| error.1)?[0];

            let info = vk::CommandPoolCreateInfo::default().queue_family_index(handles.queue_family);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(vulkan.create_command_pool(&info, None)?);
            let commands = vulkan.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            vulkan.begin_command_buffer(commands, &Default::default())?;
            vulkan.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            vulkan.cmd_dispatch(commands, 1, 1, 1);
            vulkan.end_command_buffer(commands)?;
            let fence = vulkan.create_fence(&Default::default(), None)?;
            Ok(Self { device, vulkan, commands: [commands], fence: [fence] })
        }
    }

    pub(crate) fn run(&self) -> Result<()> {
        let submit = [vk::SubmitInfo::default().command_buffers(&self.commands)];
        // SAFETY: the queue is locked for the submission, and the last run has finished with the buffer and the fence.
        unsafe {
            raw::with_queue(self.device, |queue| {
                self.vulkan.queue_submit(vk::Queue::from_raw(queue), &submit, self.fence[0])
            })?;
            self.vulkan.wait_for_fences(&self.fence, true, u64::MAX)?;
            Ok(self.vulkan.reset_fences(&self.fence)?)
        }
    }
}
