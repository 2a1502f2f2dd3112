//! Where in an image a region lies: the rules that every command has, each under VUIDs of its own.

use super::{Aspects, Image, Rules, SIDES, runs_overlap};

const AXES: [&str; 3] = ["x", "y", "z"];

/// A `VkImageSubresourceLayers` with an offset. The caller resolves `VK_REMAINING_ARRAY_LAYERS`.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub aspects: Aspects,
    pub mip: u32,
    pub first_layer: u32,
    pub layer_count: u32,
    pub offset: [i64; 3],
}

impl Place {
    /// Whether two regions of one image have a texel in common.
    pub(super) fn overlaps(&self, extent: [u32; 3], other: &Self, other_extent: [u32; 3]) -> bool {
        let layers = |place: &Self| (place.first_layer.into(), place.layer_count.into());
        let run = |place: &Self, extent: [u32; 3], axis: usize| (place.offset[axis].into(), extent[axis].into());
        self.aspects.intersects(other.aspects)
            && self.mip == other.mip
            && runs_overlap(layers(self), layers(other))
            && (0..3).all(|axis| runs_overlap(run(self, extent, axis), run(other, other_extent, axis)))
    }
}

/// One image of a command, with the names of its rules.
pub(super) struct Side {
    pub(super) role: &'static str,
    pub(super) aspects: &'static str,
    pub(super) mip: &'static str,
    pub(super) layers: &'static str,
    /// A 3D image has only layer 0. None where the image cannot be 3D.
    pub(super) volume_layers: Option<&'static str>,
    pub(super) bounds: [&'static str; 3],
    /// A 1D image has one row.
    pub(super) one_row: &'static str,
    /// A 1D image, then a 2D image, has one slice.
    pub(super) one_slice: [&'static str; 2],
    pub(super) whole_block_offset: Option<[&'static str; 3]>,
    pub(super) whole_block_extent: Option<[&'static str; 3]>,
}

impl Side {
    pub(super) fn check(&self, rules: &mut Rules, image: &Image, place: &Place, extent: [u32; 3]) {
        self.check_aspects(rules, image, place.aspects);
        self.check_layers(rules, image, place);
        let fault = || format!("the {} has no mip level {}: it has {}", self.role, place.mip, image.mips);
        if rules.command(place.mip < image.mips, self.mip, fault) {
            (0..3).for_each(|axis| self.check_axis(rules, image, place, extent, axis));
        }
    }

    fn check_aspects(&self, rules: &mut Rules, image: &Image, aspects: Aspects) {
        let (role, format) = (self.role, image.format);
        rules.named(aspects.0 != 0, SUBRESOURCE, "aspectMask-requiredbitmask", || format!("the {role} has no aspect"));
        let is_mixed = aspects.intersects(Aspects::COLOR) && aspects.intersects(Aspects::DEPTH_STENCIL);
        rules.named(!is_mixed, SUBRESOURCE, "aspectMask-00167", || {
            format!("the {role} has the color aspect with depth or stencil")
        });
        rules.command(format.aspects.contains(aspects), self.aspects, || {
            format!("the {role}'s format, {}, lacks the aspect {aspects}", format.name)
        });
    }

    fn check_layers(&self, rules: &mut Rules, image: &Image, place: &Place) {
        let (role, first) = (self.role, place.first_layer);
        let end = u64::from(first) + u64::from(place.layer_count);
        rules.named(place.layer_count != 0, SUBRESOURCE, "layerCount-01700", || {
            format!("the {role}'s range of layers is empty")
        });
        if let (3, Some(rule)) = (image.dimensions, self.volume_layers) {
            rules.command((first, end) == (0, 1), rule, || {
                format!("the {role} is 3D, so its layers must be 0..1, not {first}..{end}")
            });
        }
        rules.command(end <= image.layers.into(), self.layers, || {
            format!("the {role} has no layers {first}..{end}: it has {}", image.layers)
        });
    }

    fn check_axis(&self, rules: &mut Rules, image: &Image, place: &Place, extent: [u32; 3], axis: usize) {
        let (role, name, side) = (self.role, AXES[axis], SIDES[axis]);
        let (start, length) = (place.offset[axis], i64::from(extent[axis]));
        let (end, limit) = (start + length, i64::from(image.mip_extent(place.mip)[axis]));
        if axis as u32 >= image.dimensions {
            let rule = if axis == 1 { self.one_row } else { self.one_slice[usize::from(image.dimensions == 2)] };
            rules.command((start, length) == (0, 1), rule, || {
                let dimensions = image.dimensions;
                format!("the {role} is {dimensions}D, so {name} must be 0 and the {side} 1, not {start} and {length}")
            });
            return;
        }
        rules.command(start >= 0 && end <= limit, self.bounds[axis], || {
            format!(
                "{name} runs over {start}..{end}, but the {side} of the {role}'s mip level {} is {limit}",
                place.mip
            )
        });
        let block = i64::from(image.format.block_extent[axis]);
        let splits_block = |what: &str, value: i64| {
            format!("the {role}'s {what} is {value}, but the {side} of a block of {} is {block}", image.format.name)
        };
        if let Some(rule) = self.whole_block_offset {
            rules.command(start % block == 0, rule[axis], || splits_block(name, start));
        }
        if let Some(rule) = self.whole_block_extent {
            rules.command(length % block == 0 || end == limit, rule[axis], || splits_block(side, length));
        }
    }
}

const SUBRESOURCE: &str = "VkImageSubresourceLayers";
