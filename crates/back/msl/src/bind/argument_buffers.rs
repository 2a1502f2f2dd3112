//! The members of a set's argument buffer: those of the layout if there is one, and else those of the shader.

use scoria_interface::{Binding, DescriptorType};
use scoria_ir::Module;
use scoria_text::{Error, Result};

use super::{Count, Kind, Numbering, Slot};
use crate::context::Context;
use crate::features::Feature;
use crate::{Options, unsupported};

/// Every id stands for this many bytes: a pointer, a handle, or a piece of an inline block.
const BYTES_PER_ID: u64 = 8;

/// `members` are positions in the list of resources.
pub(super) fn slots(module: &Module, context: &Context<'_>, set: u32, members: &[usize]) -> Result<Vec<Slot>> {
    let options = context.options;
    let mut slots = Vec::new();
    for binding in options.layout.iter().flat_map(|layout| &layout.bindings) {
        if binding.set == set && binding.count > 0 {
            slots.extend(slots_of(binding, options)?);
        }
    }
    for &position in members {
        add_user(module, context, &mut slots, position)?;
    }
    for slot in &mut slots {
        let dynamic_offset = slot.descriptor.and_then(|descriptor| options.dynamic_offsets.get(&descriptor));
        slot.dynamic_offset = dynamic_offset.copied().filter(|_| slot.kind == Kind::Buffer);
    }
    number(&mut slots, options)?;
    match slots.iter().rev().skip(1).find(|slot| slot.count == Count::Unsized) {
        Some(slot) => Err(Error::new(format!("{} has no size and is not last: give a layout", slot.describe()))),
        None => Ok(slots),
    }
}

fn slots_of(binding: &Binding, options: &Options<'_>) -> Result<Vec<Slot>> {
    const TEXTURE: (Kind, &str) = (Kind::Texture, "texture2d<float>");
    const SAMPLER: (Kind, &str) = (Kind::Sampler, "sampler");
    let descriptor = Some((binding.set, binding.binding));
    let parts: &[(Kind, &str)] = match binding.ty {
        DescriptorType::Sampler => &[SAMPLER],
        DescriptorType::CombinedImageSampler => &[TEXTURE, SAMPLER],
        DescriptorType::UniformTexelBuffer | DescriptorType::StorageTexelBuffer if options.native_texture_buffers => {
            options.require(Feature::TextureBuffer)?;
            &[(Kind::Texture, "texture_buffer<float>")]
        }
        DescriptorType::UniformTexelBuffer | DescriptorType::StorageTexelBuffer => &[TEXTURE],
        DescriptorType::SampledImage | DescriptorType::StorageImage | DescriptorType::InputAttachment => &[TEXTURE],
        DescriptorType::UniformBuffer | DescriptorType::UniformBufferDynamic => &[(Kind::Buffer, "constant void*")],
        DescriptorType::AccelerationStructure if options.has(Feature::AccelerationStructure) => {
            &[(Kind::Buffer, crate::print::ACCELERATION_STRUCTURE)]
        }
        DescriptorType::StorageBuffer
        | DescriptorType::StorageBufferDynamic
        | DescriptorType::AccelerationStructure => &[(Kind::Buffer, "device void*")],
        DescriptorType::InlineUniformBlock => {
            return Ok(vec![inline(Slot::new(descriptor, Kind::Buffer, Count::One), binding.count.into())]);
        }
        DescriptorType::Tensor => return Err(unsupported(format_args!("a binding of the type {}", binding.ty))),
    };
    let count = if binding.count == 1 { Count::One } else { Count::Array(binding.count) };
    Ok(parts.iter().map(|&(kind, filler)| Slot { filler, ..Slot::new(descriptor, kind, count) }).collect())
}

fn inline(slot: Slot, bytes: u64) -> Slot {
    let count = Count::Array(bytes.div_ceil(BYTES_PER_ID).try_into().unwrap_or(u32::MAX));
    Slot { count, filler: "uint2", is_inline: true, ..slot }
}

fn add_user(module: &Module, context: &Context<'_>, slots: &mut Vec<Slot>, position: usize) -> Result<()> {
    let (options, resource) = (context.options, &context.resources[position]);
    let mut own = Slot::new(resource.descriptor, resource.kind, resource.count);
    if resource.descriptor.is_some_and(|descriptor| options.is_inline(descriptor)) {
        let block = context.layout.whole(resource.element(module)).filter(|_| resource.count == Count::One);
        let block = block.ok_or_else(|| Error::new(format!("{} cannot be an inline block", own.describe())))?;
        own = inline(own, block.size);
    }
    match slots.iter_mut().find(|slot| (slot.descriptor, slot.kind) == (own.descriptor, own.kind)) {
        Some(slot) => {
            // The layout's count stands, but an array of one must still be an array.
            let own_count = if options.layout.is_some() { own.count.min(Count::Array(1)) } else { own.count };
            slot.count = slot.count.max(own_count);
            slot.users.push(position);
        }
        None if options.layout.is_some() => {
            return Err(Error::new(format!("the layout has no binding for `{}`", resource.name(module))));
        }
        None => slots.push(Slot { users: vec![position], ..own }),
    }
    Ok(())
}

/// Gives each slot its id, and sorts them by it, as Metal demands.
fn number(slots: &mut [Slot], options: &Options<'_>) -> Result<()> {
    let goes_by_binding = options.layout.is_some() || options.bindings_as_indices;
    slots.sort_by_key(|slot| {
        (slot.count == Count::Unsized, slot.descriptor.filter(|_| goes_by_binding), slot.is_inline)
    });
    let (mut ids, mut free) = (Numbering::new("id"), Vec::new());
    for slot in slots.iter_mut() {
        match slot.chosen_index(options) {
            Some(id) => slot.index = ids.claim(id, slot)?,
            None => free.push(slot),
        }
    }
    for slot in free {
        let binding = slot.descriptor.map(|(_, binding)| binding).filter(|&binding| binding != super::Size::BINDING);
        slot.index =
            ids.take_from(binding.filter(|_| options.bindings_as_indices).unwrap_or(0), slot.count.indices())?;
    }
    slots.sort_by_key(|slot| slot.index);
    Ok(())
}
