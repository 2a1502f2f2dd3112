//! Image layouts, for each layer of each mip level.
//!
//! Every image has a resting layout, in which lists find it and leave it and shaders see it. So a list has only to
//! remember what it has itself moved away from rest, and can be recorded without knowing what is submitted before it.

use std::collections::BTreeMap;

use ash::vk;

use crate::resources::{Image, Subresources};

/// An image's index, a mip level and a layer.
type Key = (u32, u32, u32);

#[derive(Clone, Copy)]
struct Displaced {
    image: vk::Image,
    aspects: vk::ImageAspectFlags,
    layout: vk::ImageLayout,
    resting: vk::ImageLayout,
    /// The last command that asked for this layout.
    wanted_by: u64,
}

#[derive(Default)]
pub(super) struct Layouts {
    displaced: BTreeMap<Key, Displaced>,
    /// What the next barrier has to do.
    pub(super) transitions: Vec<vk::ImageMemoryBarrier2<'static>>,
}

impl Layouts {
    /// Moves subresources to a layout for command `now`, which must not ask for two layouts of one subresource. A new
    /// image has no layout yet.
    pub(super) fn request(
        &mut self,
        image: &Image,
        part: &Subresources,
        layout: vk::ImageLayout,
        now: u64,
        is_new: bool,
    ) {
        let (aspects, resting) =
            (vk::ImageAspectFlags::from_raw(image.desc.format.aspects().0), image.resting_layout());
        let wanted = Displaced { image: image.raw, aspects, layout, resting, wanted_by: now };
        let usual = if is_new { vk::ImageLayout::UNDEFINED } else { resting };
        for mip in part.mips.clone() {
            for layer in part.layers.clone() {
                let key = (image.identity.index, mip, layer);
                let before =
                    if layout == resting { self.displaced.remove(&key) } else { self.displaced.insert(key, wanted) };
                let from = before.map_or(usual, |before| before.layout);
                if from != layout {
                    add_transition(&mut self.transitions, &wanted, key, from, layout);
                }
            }
        }
    }

    /// Brings back to rest everything but what command `now` asked for.
    #[inline]
    pub(super) fn rest_others(&mut self, now: u64) {
        if self.displaced.is_empty() {
            return;
        }
        self.displaced.retain(|&key, displaced| {
            let stays = displaced.wanted_by == now;
            if !stays {
                add_transition(&mut self.transitions, displaced, key, displaced.layout, displaced.resting);
            }
            stays
        });
    }
}

/// Joins it to the one before where that ends at the layer before.
fn add_transition(
    transitions: &mut Vec<vk::ImageMemoryBarrier2<'static>>,
    subject: &Displaced,
    (_, mip, layer): Key,
    from: vk::ImageLayout,
    to: vk::ImageLayout,
) {
    if let Some(last) = transitions.last_mut()
        && (last.image, last.old_layout, last.new_layout) == (subject.image, from, to)
        && let range = &mut last.subresource_range
        && (range.base_mip_level, range.base_array_layer + range.layer_count) == (mip, layer)
    {
        range.layer_count += 1;
        return;
    }
    let range = vk::ImageSubresourceRange {
        aspect_mask: subject.aspects,
        base_mip_level: mip,
        level_count: 1,
        base_array_layer: layer,
        layer_count: 1,
    };
    transitions.push(transition(subject.image, range, from, to));
}

/// A change of layout that comes after all earlier work and before all later work.
pub(crate) fn transition(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    from: vk::ImageLayout,
    to: vk::ImageLayout,
) -> vk::ImageMemoryBarrier2<'static> {
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
        .old_layout(from)
        .new_layout(to)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range)
}
