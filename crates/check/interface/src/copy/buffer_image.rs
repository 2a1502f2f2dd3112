//! `vkCmdCopyBufferToImage` and `vkCmdCopyImageToBuffer`.

use super::place::Side;
use super::{Aspects, Buffer, Form, Format, Image, Place, Rules};
use crate::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToImage,
    ToBuffer,
}

/// A `VkBufferImageCopy`.
#[derive(Clone, Copy, Debug)]
pub struct BufferImageCopy {
    pub buffer_offset: u64,
    /// The texels from one row to the next in the buffer, or 0 for the extent's width.
    pub row_length: u32,
    /// The rows from one slice or layer to the next, or 0 for the extent's height.
    pub image_height: u32,
    pub place: Place,
    pub extent: [u32; 3],
}

impl BufferImageCopy {
    /// The bytes in the buffer from the first block to the end of the last.
    pub fn buffer_bytes(&self, format: &Format) -> u64 {
        let [width, height, depth] = self.extent;
        let [columns, rows, slices] = format.blocks(self.extent).map(u128::from);
        let pitches = [self.row_length.max(width), self.image_height.max(height), depth];
        let [row_pitch, slice_rows, _] = format.blocks(pitches).map(u128::from);
        let slices = slices * u128::from(self.place.layer_count);
        if columns == 0 || rows == 0 || slices == 0 {
            return 0;
        }
        let rows_before_last = (slices - 1).saturating_mul(slice_rows).saturating_add(rows - 1);
        let blocks = rows_before_last.saturating_mul(row_pitch).saturating_add(columns);
        u64::try_from(blocks.saturating_mul(format.bytes_of(self.place.aspects).into())).unwrap_or(u64::MAX)
    }
}

/// The names of the rules that differ with the direction.
struct Names {
    command: &'static str,
    buffer_role: &'static str,
    buffer_size: &'static str,
    single_sample: &'static str,
    /// The alignment of the buffer's offset for color, then for depth and stencil.
    alignment: [&'static str; 2],
    image: Side,
}

macro_rules! names {
    ($command:literal, $buffer_role:literal, $buffer_size:literal, $image_role:literal, $image:literal) => {
        Names {
            command: $command,
            buffer_role: $buffer_role,
            buffer_size: $buffer_size,
            single_sample: concat!($image, "-07973"),
            alignment: [concat!($image, "-07975"), concat!($image, "-07978")],
            image: Side {
                role: $image_role,
                aspects: "imageSubresource-09105",
                mip: "imageSubresource-07967",
                layers: "imageSubresource-07968",
                volume_layers: Some(concat!($image, "-07983")),
                bounds: ["imageSubresource-07971", "imageSubresource-07972", "imageOffset-09104"],
                one_row: concat!($image, "-07979"),
                one_slice: [concat!($image, "-07980"); 2],
                whole_block_offset: Some([
                    concat!($image, "-07274"),
                    concat!($image, "-07275"),
                    concat!($image, "-07276"),
                ]),
                whole_block_extent: Some([
                    concat!($image, "-00207"),
                    concat!($image, "-00208"),
                    concat!($image, "-00209"),
                ]),
            },
        }
    };
}

const TO_IMAGE: Names = names!("CopyBufferToImage", "source", "pRegions-00171", "destination", "dstImage");
const TO_BUFFER: Names = names!("CopyImageToBuffer", "destination", "pRegions-00183", "source", "srcImage");

pub fn check_buffer_image_copy(
    direction: Direction,
    buffer: &Buffer,
    image: &Image,
    regions: &[BufferImageCopy],
    form: Form,
) -> Vec<Finding> {
    let mut names = if direction == Direction::ToImage { TO_IMAGE } else { TO_BUFFER };
    if form == Form::Second {
        // The second form's regions may be rotated, so it has rules of its own for x and y.
        let [x, y] = match direction {
            Direction::ToImage => ["pRegions-06223", "pRegions-06224"],
            Direction::ToBuffer => ["imageOffset-00197", "imageOffset-00198"],
        };
        names.image.bounds = [x, y, names.image.bounds[2]];
    }
    let mut rules = Rules::new(names.command, "VkBufferImageCopy", form, regions.len());
    match direction {
        Direction::ToImage => rules.usage((buffer.usage, "srcBuffer-00174"), (image.usage, "dstImage-00177")),
        Direction::ToBuffer => rules.usage((image.usage, "srcImage-00186"), (buffer.usage, "dstBuffer-00191")),
    }
    rules.command(image.samples == 1, names.single_sample, || format!("the {} is multisampled", names.image.role));
    rules.each_region(regions, |rules, region| {
        rules.extent_is_not_empty(region.extent, ["imageExtent-06659", "imageExtent-06660", "imageExtent-06661"]);
        let aspects = region.place.aspects;
        rules.structure(aspects.0.count_ones() <= 1, "aspectMask-09103", || {
            format!("a buffer holds one aspect at a time, not {aspects}")
        });
        names.image.check(rules, image, &region.place, region.extent);
        check_pitches(rules, &image.format, region);
        check_buffer(rules, &names, buffer, &image.format, region);
    });
    rules.findings
}

fn check_pitches(rules: &mut Rules, format: &Format, region: &BufferImageCopy) {
    let pitches = [
        ("row length", region.row_length, "bufferRowLength-09101", "bufferRowLength-09106"),
        ("image height", region.image_height, "bufferImageHeight-09102", "bufferImageHeight-09107"),
    ];
    for (axis, (name, pitch, covers_rule, block_rule)) in pitches.into_iter().enumerate() {
        let (side, block) = (region.extent[axis], format.block_extent[axis]);
        rules.structure(pitch == 0 || pitch >= side, covers_rule, || {
            format!("the {name} is {pitch}, which is less than the region's {side}")
        });
        rules.command(pitch % block == 0, block_rule, || {
            format!("the {name} is {pitch}, which splits the blocks of {}", format.name)
        });
    }
    let row_bytes = u64::from(region.row_length / format.block_extent[0]) * u64::from(format.block_bytes);
    rules.command(row_bytes < 1 << 31, "bufferRowLength-09108", || {
        format!("the row length makes rows of {row_bytes} bytes, which is 2 GiB or more")
    });
}

fn check_buffer(rules: &mut Rules, names: &Names, buffer: &Buffer, format: &Format, region: &BufferImageCopy) {
    let (role, offset, bytes) = (names.buffer_role, region.buffer_offset, region.buffer_bytes(format));
    let (alignment, rule) = match format.aspects {
        Aspects::COLOR => (format.block_bytes, names.alignment[0]),
        _ => (4, names.alignment[1]),
    };
    rules.command(offset.is_multiple_of(alignment.into()), rule, || {
        format!("the {role}'s offset is {offset}, but {} needs a multiple of {alignment}", format.name)
    });
    rules.command(offset.checked_add(bytes).is_some_and(|end| end <= buffer.size), names.buffer_size, || {
        format!("{bytes} bytes at the offset {offset} do not fit the {role}, which has {}", buffer.size)
    });
}
