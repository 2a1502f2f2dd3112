//! Short ways to make resources and to record commands, in either of their forms.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout};
pub(crate) use scoria_interface::copy::Form;

use super::Gpu;

pub(crate) const FORMS: [Form; 2] = [Form::Original, Form::Second];

pub(crate) type ImageInfo = vk::ImageCreateInfo<'static>;

/// 16 by 16, with 2 mip levels and 2 layers.
pub(crate) fn color_image() -> ImageInfo {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(vk::Format::R8G8B8A8_UNORM)
        .extent(vk::Extent3D { width: 16, height: 16, depth: 1 })
        .mip_levels(2)
        .array_layers(2)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::SAMPLED)
}

pub(crate) fn whole(aspect_mask: Aspect) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange { aspect_mask, level_count: u32::MAX, layer_count: u32::MAX, ..Default::default() }
}

pub(crate) const FIRST_LAYER: vk::ImageSubresourceLayers =
    vk::ImageSubresourceLayers { aspect_mask: Aspect::COLOR, mip_level: 0, base_array_layer: 0, layer_count: 1 };

pub(crate) const FOUR_BY_FOUR: vk::Extent3D = vk::Extent3D { width: 4, height: 4, depth: 1 };

impl Gpu<'_> {
    fn memory(&self, needs: vk::MemoryRequirements) -> vk::DeviceMemory {
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(needs.memory_type_bits.trailing_zeros());
        self.own(unsafe { self.allocate_memory(&info, None) }, ash::Device::free_memory)
    }

    pub(crate) fn image(&self, info: &vk::ImageCreateInfo<'_>) -> vk::Image {
        unsafe {
            let image = self.own(self.create_image(info, None), ash::Device::destroy_image);
            self.bind_image_memory(image, self.memory(self.get_image_memory_requirements(image)), 0).unwrap();
            image
        }
    }

    pub(crate) fn buffer(&self, size: u64, usage: vk::BufferUsageFlags) -> vk::Buffer {
        unsafe {
            let info = vk::BufferCreateInfo::default().size(size).usage(usage);
            let buffer = self.own(self.create_buffer(&info, None), ash::Device::destroy_buffer);
            self.bind_buffer_memory(buffer, self.memory(self.get_buffer_memory_requirements(buffer)), 0).unwrap();
            buffer
        }
    }

    /// Records a command buffer.
    pub(crate) fn record_at(
        &self,
        level: vk::CommandBufferLevel,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> vk::CommandBuffer {
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let pool = self.own(self.create_command_pool(&info, None), ash::Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).level(level).command_buffer_count(1);
            let commands = self.allocate_command_buffers(&info).unwrap()[0];
            self.record_again(commands, record);
            commands
        }
    }

    pub(crate) fn record_again(&self, commands: vk::CommandBuffer, record: impl FnOnce(vk::CommandBuffer)) {
        let inherited = vk::CommandBufferInheritanceInfo::default();
        let info = vk::CommandBufferBeginInfo::default().inheritance_info(&inherited);
        unsafe { self.begin_command_buffer(commands, &info) }.unwrap();
        record(commands);
        unsafe { self.end_command_buffer(commands) }.unwrap();
    }

    pub(crate) fn record(&self, record: impl FnOnce(vk::CommandBuffer)) -> vk::CommandBuffer {
        self.record_at(vk::CommandBufferLevel::PRIMARY, record)
    }

    /// Submits one batch, and waits for it.
    pub(crate) fn submit(&self, form: Form, buffers: &[vk::CommandBuffer]) -> ash::prelude::VkResult<()> {
        let infos: Vec<_> =
            buffers.iter().map(|&one| vk::CommandBufferSubmitInfo::default().command_buffer(one)).collect();
        unsafe {
            let (queue, fence) = (self.get_device_queue(0, 0), vk::Fence::null());
            match form {
                Form::Original => {
                    self.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(buffers)], fence)
                }
                Form::Second => {
                    self.queue_submit2(queue, &[vk::SubmitInfo2::default().command_buffer_infos(&infos)], fence)
                }
            }?;
            self.queue_wait_idle(queue)
        }
    }

    /// With empty access masks.
    pub(crate) fn transition(
        &self,
        commands: vk::CommandBuffer,
        form: Form,
        (image, subresource_range): (vk::Image, vk::ImageSubresourceRange),
        [old_layout, new_layout]: [Layout; 2],
    ) {
        let first = vk::ImageMemoryBarrier { image, subresource_range, old_layout, new_layout, ..Default::default() };
        let second =
            [vk::ImageMemoryBarrier2 { image, subresource_range, old_layout, new_layout, ..Default::default() }];
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        unsafe {
            match form {
                Form::Original => self.cmd_pipeline_barrier(commands, all, all, flags, &[], &[], &[first]),
                Form::Second => {
                    self.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&second))
                }
            }
        }
    }

    /// Copies a part of an image, which it says is in `layout`, to a new buffer.
    pub(crate) fn read(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        part: vk::ImageSubresourceLayers,
        layout: Layout,
    ) {
        let region = vk::BufferImageCopy::default().image_subresource(part).image_extent(FOUR_BY_FOUR);
        let buffer = self.buffer(1024, vk::BufferUsageFlags::TRANSFER_DST);
        unsafe { self.cmd_copy_image_to_buffer(commands, image, layout, buffer, &[region]) };
    }
}
