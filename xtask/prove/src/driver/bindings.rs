//! Descriptor sets and push constants: what a module declares, filled from [`Resources`].

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use ash::{Device, vk};
use scoria_cpu::{Descriptor, Resources};
use scoria_spirv::{Decoration, Dim, Instruction, Module, Op, StorageClass};

use super::images::{self, DeviceImage, ImageType};
use super::job::{Buffer, Job};

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

struct Declared {
    set: u32,
    binding: u32,
    kind: vk::DescriptorType,
    image: Option<ImageType>,
}

/// The device's copy of one descriptor's contents.
enum Contents {
    Buffer(Buffer),
    Image(DeviceImage),
    None,
}

pub(super) struct Bound {
    pub layout: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSet>,
    push_constants: Vec<u8>,
    /// By set and binding, for each array element.
    contents: Vec<((u32, u32), Vec<Contents>)>,
    addressed: Vec<Buffer>,
}

fn declarations(words: &[u32]) -> Result<Vec<Declared>> {
    use vk::DescriptorType as T;
    let instructions: Vec<_> = Module::new(words)?.instructions().collect::<Result<_, _>>()?;
    let definitions: HashMap<u32, &Instruction<'_>> =
        instructions.iter().filter_map(|it| Some((it.result()?, it))).collect();
    let decorations = instructions.iter().filter(|it| it.op == Op::Decorate);
    let decorations: HashMap<_, _> =
        decorations.map(|it| ((it.words[0], Decoration(it.words[1])), it.words.get(2).copied())).collect();
    let operand = |of: &Instruction<'_>, at: usize| definitions[&of.operand_words()[at]];
    let declare = |variable: &Instruction<'_>| {
        let number = |decoration| *decorations.get(&(variable.words[1], decoration))?;
        let (set, binding) = (number(Decoration::DescriptorSet)?, number(Decoration::Binding)?);
        let mut ty = operand(definitions[&variable.words[0]], 1);
        if matches!(ty.op, Op::TypeArray | Op::TypeRuntimeArray) {
            ty = operand(ty, 0);
        }
        let image =
            Some(if ty.op == Op::TypeSampledImage { operand(ty, 0) } else { ty }).filter(|ty| ty.op == Op::TypeImage);
        let image = image.map(|image| ImageType::new(image, operand(image, 0)));
        let is_uniform = StorageClass(variable.words[2]) == StorageClass::Uniform
            && !decorations.contains_key(&(ty.words[0], Decoration::BufferBlock));
        let kind = match (ty.op, image) {
            (_, Some(ImageType { dim: Dim::Buffer, is_storage, .. })) => {
                if is_storage {
                    T::STORAGE_TEXEL_BUFFER
                } else {
                    T::UNIFORM_TEXEL_BUFFER
                }
            }
            (Op::TypeSampledImage, _) => T::COMBINED_IMAGE_SAMPLER,
            (_, Some(image)) => {
                if image.is_storage {
                    T::STORAGE_IMAGE
                } else {
                    T::SAMPLED_IMAGE
                }
            }
            (Op::TypeSampler, _) => T::SAMPLER,
            _ => {
                if is_uniform {
                    T::UNIFORM_BUFFER
                } else {
                    T::STORAGE_BUFFER
                }
            }
        };
        Some(Declared { set, binding, kind, image })
    };
    let mut declared: Vec<_> = instructions.iter().filter(|it| it.op == Op::Variable).filter_map(declare).collect();
    declared.sort_by_key(|it| (it.set, it.binding));
    declared.dedup_by_key(|it| (it.set, it.binding));
    Ok(declared)
}

pub(super) fn bind(job: &mut Job<'_>, words: &[u32], resources: &Resources) -> Result<Bound> {
    let mut declared = declarations(words)?;
    declared.retain(|it| resources.bindings.contains_key(&(it.set, it.binding)));
    let descriptors = |it: &Declared| &resources.bindings[&(it.set, it.binding)];
    let (device, mut layouts, mut sets) = (job.device, Vec::new(), Vec::new());
    for set in 0..declared.last().map_or(0, |it| it.set + 1) {
        let members = || declared.iter().filter(|it| it.set == set).map(|it| (it, descriptors(it).len() as u32));
        let binding = |(it, count): (&Declared, u32)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(it.binding)
                .descriptor_type(it.kind)
                .descriptor_count(count)
                .stage_flags(STAGE)
        };
        let bindings: Vec<_> = members().map(binding).collect();
        let sizes: Vec<_> =
            members().map(|(it, descriptor_count)| vk::DescriptorPoolSize { ty: it.kind, descriptor_count }).collect();
        // SAFETY: see the parent module's comment, as for every block below.
        unsafe {
            let layout = device
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None);
            let layout = [job.own(layout, Device::destroy_descriptor_set_layout)?];
            let pool = device
                .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None);
            let pool = job.own(pool, Device::destroy_descriptor_pool)?;
            sets.extend(device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layout),
            )?);
            layouts.extend(layout);
        }
    }
    let mut contents = Vec::new();
    for it in &declared {
        let elements = descriptors(it)
            .iter()
            .zip(0..)
            .map(|(descriptor, element)| write(job, sets[it.set as usize], it, element, descriptor));
        contents.push(((it.set, it.binding), elements.collect::<Result<_>>()?));
    }

    let addressed: Vec<_> = resources.addressed.iter().map(|bytes| job.buffer(bytes)).collect::<Result<_>>()?;
    let mut push_constants = resources.push_constants.clone();
    for bytes in push_constants.as_chunks_mut::<8>().0 {
        if let Some(index) =
            (0..addressed.len()).find(|&index| Resources::address_of(index) == u64::from_le_bytes(*bytes))
        {
            *bytes = unsafe {
                device
                    .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(addressed[index].handle))
            }
            .to_le_bytes();
        }
    }
    let range = (!push_constants.is_empty()).then_some(vk::PushConstantRange {
        stage_flags: STAGE,
        offset: 0,
        size: push_constants.len() as u32,
    });
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(range.as_slice());
    let layout = job.own(unsafe { device.create_pipeline_layout(&info, None) }, Device::destroy_pipeline_layout)?;
    Ok(Bound { layout, sets, push_constants, contents, addressed })
}

fn write(
    job: &mut Job<'_>,
    set: vk::DescriptorSet,
    declared: &Declared,
    element: u32,
    descriptor: &Descriptor,
) -> Result<Contents> {
    let sampler = match descriptor {
        Descriptor::Sampler(sampler) | Descriptor::SampledImage(_, sampler) => {
            images::sampler(job, sampler, declared.image.is_some_and(|image| image.is_depth))?
        }
        _ => vk::Sampler::null(),
    };
    let contents = match (descriptor, declared.image) {
        (Descriptor::Buffer(bytes), None) => Contents::Buffer(job.buffer(bytes)?),
        (Descriptor::Image(image) | Descriptor::SampledImage(image, _), Some(ty)) => {
            Contents::Image(DeviceImage::new(job, image, ty)?)
        }
        (Descriptor::Sampler(_), None) => Contents::None,
        _ => bail!("set {}, binding {} is given the wrong kind of resource", declared.set, declared.binding),
    };
    let (mut buffer, mut image, mut texels) = (
        vk::DescriptorBufferInfo::default(),
        vk::DescriptorImageInfo::default().sampler(sampler),
        vk::BufferView::null(),
    );
    match &contents {
        Contents::Buffer(contents) => buffer = buffer.buffer(contents.handle).range(vk::WHOLE_SIZE),
        Contents::Image(contents) => {
            (image, texels) =
                (image.image_view(contents.view).image_layout(vk::ImageLayout::GENERAL), contents.buffer_view)
        }
        Contents::None => {}
    }
    // Vulkan reads only the one of the three that the type calls for.
    let (buffer, image, texels) = ([buffer], [image], [texels]);
    let write = vk::WriteDescriptorSet::default()
        .dst_set(set)
        .dst_binding(declared.binding)
        .dst_array_element(element)
        .descriptor_type(declared.kind);
    unsafe {
        job.device
            .update_descriptor_sets(&[write.buffer_info(&buffer).image_info(&image).texel_buffer_view(&texels)], &[])
    };
    Ok(contents)
}

impl Bound {
    pub(super) fn record(&self, device: &Device, commands: vk::CommandBuffer) {
        if !self.sets.is_empty() {
            unsafe {
                device.cmd_bind_descriptor_sets(
                    commands,
                    vk::PipelineBindPoint::COMPUTE,
                    self.layout,
                    0,
                    &self.sets,
                    &[],
                )
            };
        }
        if !self.push_constants.is_empty() {
            unsafe { device.cmd_push_constants(commands, self.layout, STAGE, 0, &self.push_constants) };
        }
    }

    pub(super) fn read_back(&self, job: &Job<'_>, resources: &mut Resources) -> Result<()> {
        for (place, elements) in &self.contents {
            for (contents, descriptor) in
                elements.iter().zip(resources.bindings.get_mut(place).context("a binding has gone")?)
            {
                match (contents, descriptor) {
                    (Contents::Buffer(buffer), Descriptor::Buffer(bytes)) => bytes.copy_from_slice(job.read(*buffer)),
                    (Contents::Image(contents), Descriptor::Image(image)) => contents.read_back(job, image)?,
                    _ => {}
                }
            }
        }
        self.addressed
            .iter()
            .zip(&mut resources.addressed)
            .for_each(|(buffer, bytes)| bytes.copy_from_slice(job.read(*buffer)));
        Ok(())
    }
}
