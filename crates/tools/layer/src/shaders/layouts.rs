//! The layouts of descriptor sets and of pipelines.

use ash::vk;
use scoria_interface::{Binding, DescriptorType, PipelineLayout, PushConstantRange};

use super::stages;
use crate::call;
use crate::device::Device;
use crate::raw::{self, Allocator};

const DESCRIPTOR_TYPES: [(vk::DescriptorType, DescriptorType); 14] = [
    (vk::DescriptorType::SAMPLER, DescriptorType::Sampler),
    (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, DescriptorType::CombinedImageSampler),
    (vk::DescriptorType::SAMPLED_IMAGE, DescriptorType::SampledImage),
    (vk::DescriptorType::STORAGE_IMAGE, DescriptorType::StorageImage),
    (vk::DescriptorType::UNIFORM_TEXEL_BUFFER, DescriptorType::UniformTexelBuffer),
    (vk::DescriptorType::STORAGE_TEXEL_BUFFER, DescriptorType::StorageTexelBuffer),
    (vk::DescriptorType::UNIFORM_BUFFER, DescriptorType::UniformBuffer),
    (vk::DescriptorType::STORAGE_BUFFER, DescriptorType::StorageBuffer),
    (vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, DescriptorType::UniformBufferDynamic),
    (vk::DescriptorType::STORAGE_BUFFER_DYNAMIC, DescriptorType::StorageBufferDynamic),
    (vk::DescriptorType::INPUT_ATTACHMENT, DescriptorType::InputAttachment),
    (vk::DescriptorType::INLINE_UNIFORM_BLOCK, DescriptorType::InlineUniformBlock),
    (vk::DescriptorType::ACCELERATION_STRUCTURE_KHR, DescriptorType::AccelerationStructure),
    (vk::DescriptorType::ACCELERATION_STRUCTURE_NV, DescriptorType::AccelerationStructure),
];

/// Each binding, in set 0, with whether its type is known.
pub(crate) struct SetLayout(Vec<(Binding, bool)>);

pub(crate) struct Layout {
    pub(super) described: PipelineLayout,
    /// The bindings that are mutable, or of a type that the layer does not know. Their type above means nothing.
    pub(super) untyped: Vec<(u32, u32)>,
}

impl Layout {
    /// A null set has no bindings.
    pub(super) fn new(device: &Device, sets: &[vk::DescriptorSetLayout], ranges: &[vk::PushConstantRange]) -> Self {
        let mut layout = Self { described: PipelineLayout::default(), untyped: Vec::new() };
        for (set, &handle) in (0..).zip(sets) {
            let Some(set_layout) = device.objects.set_layouts.get(handle) else { continue };
            for &(binding, is_typed) in &set_layout.0 {
                layout.described.bindings.push(Binding { set, ..binding });
                layout.untyped.extend((!is_typed).then_some((set, binding.binding)));
            }
        }
        layout.described.push_constants.extend(ranges.iter().map(|range| PushConstantRange {
            offset: range.offset,
            size: range.size,
            stages: stages(range.stage_flags),
        }));
        layout
    }
}

fn describe(given: &vk::DescriptorSetLayoutBinding<'_>) -> (Binding, bool) {
    let ty = DESCRIPTOR_TYPES.iter().find(|(known, _)| *known == given.descriptor_type).map(|&(_, ty)| ty);
    let (binding, count, stages) = (given.binding, given.descriptor_count, stages(given.stage_flags));
    (Binding { set: 0, binding, ty: ty.unwrap_or(DescriptorType::SampledImage), count, stages }, ty.is_some())
}

pub(crate) unsafe extern "system" fn create_set_layout(
    handle: vk::Device,
    info: *const vk::DescriptorSetLayoutCreateInfo<'_>,
    allocator: Allocator<'_>,
    layout: *mut vk::DescriptorSetLayout,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            let bindings = raw::slice((*info).p_bindings, (*info).binding_count).iter().map(describe);
            device.objects.set_layouts.insert(*layout, SetLayout(bindings.collect()));
        };
        call::observe(handle, |next| (next.v1_0.create_descriptor_set_layout)(handle, info, allocator, layout), note)
    }
}

pub(crate) unsafe extern "system" fn destroy_set_layout(
    handle: vk::Device,
    layout: vk::DescriptorSetLayout,
    allocator: Allocator<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            layout,
            |device| &device.objects.set_layouts,
            |next| (next.v1_0.destroy_descriptor_set_layout)(handle, layout, allocator),
        );
    }
}

pub(crate) unsafe extern "system" fn create(
    handle: vk::Device,
    info: *const vk::PipelineLayoutCreateInfo<'_>,
    allocator: Allocator<'_>,
    layout: *mut vk::PipelineLayout,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            let sets = raw::slice((*info).p_set_layouts, (*info).set_layout_count);
            let ranges = raw::slice((*info).p_push_constant_ranges, (*info).push_constant_range_count);
            device.objects.layouts.insert(*layout, Layout::new(device, sets, ranges));
        };
        call::observe(handle, |next| (next.v1_0.create_pipeline_layout)(handle, info, allocator, layout), note)
    }
}

pub(crate) unsafe extern "system" fn destroy(handle: vk::Device, layout: vk::PipelineLayout, allocator: Allocator<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            layout,
            |device| &device.objects.layouts,
            |next| (next.v1_0.destroy_pipeline_layout)(handle, layout, allocator),
        );
    }
}
