//! What a pipeline needs of whatever is bound to it, gathered once so that each draw has little to check.

use std::sync::Arc;

use ash::vk;
use scoria_interface::{Descriptor, DescriptorType, Image, PipelineLayout, Type, Variable};
use scoria_spirv::{Capability, Decoration};

use super::layout::{LayoutChoice, descriptor_type, names_at, stage_flags};
use super::stages::check_for_device;
use crate::bindings::{LayoutSlot, SetLayout};
use crate::device::Context;
use crate::shader::Stage;
use crate::{Error, Result};

pub(crate) struct Signature {
    context: Arc<Context>,
    pub(crate) raw: vk::PipelineLayout,
    pub(crate) sets: Vec<SetNeeds>,
    /// A bit for each set that a shader uses.
    pub(crate) used_sets: u32,
    /// The bytes of push constants in the layout, and those that the shaders reach.
    pub(crate) push_size: usize,
    pub(crate) push_needed: usize,
    /// The textures that are sampled through a sampler of another binding, each with that sampler.
    pub(crate) pairs: Vec<[Position; 2]>,
    /// Whether a shader may write to anything that is bound.
    pub(crate) writes: bool,
    pub(crate) follows_addresses: bool,
}

/// A set, and an index into its slots.
pub(crate) type Position = (usize, usize);

pub(crate) struct SetNeeds {
    /// Lets bindings remember that they meet these needs.
    pub(crate) serial: u64,
    pub(crate) layout: Arc<SetLayout>,
    /// One for each of the layout's slots.
    pub(crate) slots: Vec<SlotNeeds>,
}

/// What the variables that are used at one binding need.
#[derive(Default)]
pub(crate) struct SlotNeeds {
    pub(crate) names: Vec<String>,
    /// How many descriptors must be given: 0 if no shader uses the binding.
    pub(crate) count: u32,
    pub(crate) is_array: bool,
    pub(crate) writes: bool,
    /// One for each variable that is a block.
    pub(crate) block_sizes: Vec<u64>,
    /// One for each variable that is a texture or a texel buffer.
    pub(crate) textures: Vec<TextureNeed>,
    /// Whether its sampler is used for lookups with comparison, and for lookups without.
    pub(crate) compares: bool,
    pub(crate) samples_plainly: bool,
}

pub(crate) struct TextureNeed {
    pub(crate) declared: Image,
    pub(crate) is_read: bool,
    pub(crate) is_written: bool,
    pub(crate) is_compared: bool,
}

impl Signature {
    /// Checks the stages, each against the device and all against the layout.
    pub(super) fn new(context: &Arc<Context>, stages: &[Stage], choice: &LayoutChoice) -> Result<Self> {
        stages.iter().try_for_each(|stage| check_for_device(context, stage))?;
        let layout = choice.settle(context, stages)?;
        let set_count = layout.bindings.last().map_or(0, |binding| binding.set + 1);
        let sets = (0..set_count).map(|set| SetNeeds::new(context, stages, &layout, set));
        let mut signature = Self {
            context: Arc::clone(context),
            raw: vk::PipelineLayout::null(),
            sets: sets.collect::<Result<_>>()?,
            used_sets: 0,
            push_size: layout.push_constants.iter().map(|range| range.end() as usize).max().unwrap_or(0),
            push_needed: 0,
            pairs: Vec::new(),
            writes: false,
            follows_addresses: false,
        };
        stages.iter().for_each(|stage| signature.add(stage));

        let set_layouts: Vec<_> = signature.sets.iter().map(|set| set.layout.raw).collect();
        let size = signature.push_size as u32;
        let push =
            (size > 0).then_some(vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size });
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(push.as_slice());
        // SAFETY: the layout was checked against the device's limits.
        signature.raw = unsafe { context.raw.create_pipeline_layout(&info, None) }.map_err(Error::vulkan)?;
        Ok(signature)
    }

    fn add(&mut self, stage: &Stage) {
        let (reflection, entry) = (stage.reflection(), stage.entry());
        let mut positions = Vec::new();
        for (variable, descriptor) in reflection.descriptors().filter(|(variable, _)| entry.uses(variable)) {
            let set = descriptor.set as usize;
            let slot = self.sets[set].layout.slots.partition_point(|slot| slot.binding < descriptor.binding);
            let needs = &mut self.sets[set].slots[slot];
            needs.add(stage, variable, descriptor);
            self.writes |= needs.writes;
            self.used_sets |= 1 << set;
            positions.push((variable.id, (set, slot)));
        }
        let position_of = |id| positions.iter().find(|(known, _)| *known == id).map(|&(_, position)| position);
        for lookup in &stage.facts.lookups {
            if let (Some(texture), Some(sampler)) = (position_of(lookup.texture), position_of(lookup.sampler))
                && texture != sampler
                && !self.pairs.contains(&[texture, sampler])
            {
                self.pairs.push([texture, sampler]);
            }
        }
        for (_, bytes) in reflection.push_constants().filter(|(variable, _)| entry.uses(variable)) {
            self.push_needed = self.push_needed.max(bytes.end as usize);
        }
        self.follows_addresses |= reflection.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
    }
}

impl Drop for Signature {
    fn drop(&mut self) {
        // SAFETY: lists hold the pipeline that holds this. A null handle is ignored.
        unsafe { self.context.raw.destroy_pipeline_layout(self.raw, None) };
    }
}

impl SetNeeds {
    fn new(context: &Arc<Context>, stages: &[Stage], layout: &PipelineLayout, set: u32) -> Result<Self> {
        let (mut layout_slots, mut slots) = (Vec::new(), Vec::new());
        for binding in layout.bindings.iter().filter(|binding| binding.set == set) {
            let (ty, mut stage_flags) = (descriptor_type(binding)?, stage_flags(binding.stages));
            if context.mesh.is_none() && stage_flags != vk::ShaderStageFlags::ALL {
                stage_flags &= !(vk::ShaderStageFlags::TASK_EXT | vk::ShaderStageFlags::MESH_EXT);
            }
            layout_slots.push(LayoutSlot { binding: binding.binding, ty, count: binding.count, stages: stage_flags });
            slots.push(SlotNeeds { names: names_at(stages, set, binding.binding), ..SlotNeeds::default() });
        }
        Ok(Self { serial: context.next_serial(), layout: SetLayout::shared(context, layout_slots)?, slots })
    }

    /// A slot as messages name it.
    pub(crate) fn describe(&self, set: usize, slot: usize) -> String {
        let name = self.slots[slot].names.first().map_or(String::new(), |name| format!(" (`{name}`)"));
        format!("set {set}, binding {}{name}", self.layout.slots[slot].binding)
    }
}

impl SlotNeeds {
    fn add(&mut self, stage: &Stage, variable: &Variable, descriptor: Descriptor) {
        use DescriptorType::{StorageBuffer, StorageImage, StorageTexelBuffer};
        let (reflection, lookups) = (stage.reflection(), &stage.facts.lookups);
        let is_storage = matches!(descriptor.ty, StorageBuffer | StorageImage | StorageTexelBuffer);
        let is_written = is_storage && !reflection.is_wholly(variable, Decoration::NonWritable);
        self.count = self.count.max(descriptor.count.unwrap_or(1));
        self.is_array |= descriptor.is_array;
        self.writes |= is_written;
        for lookup in lookups.iter().filter(|lookup| lookup.sampler == variable.id) {
            self.compares |= lookup.is_comparison;
            self.samples_plainly |= !lookup.is_comparison;
        }
        let (element, _) = reflection.types.unwrap_arrays(variable.ty);
        match reflection.types[element] {
            Type::Struct(_) => self.block_sizes.push(reflection.types.size(element)),
            Type::Image(declared) => self.textures.push(TextureNeed {
                declared,
                is_read: !variable.decorations.has(Decoration::NonReadable),
                is_written,
                is_compared: lookups.iter().any(|lookup| lookup.texture == variable.id && lookup.is_comparison),
            }),
            _ => {}
        }
    }
}
