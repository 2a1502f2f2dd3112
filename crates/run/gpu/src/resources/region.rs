//! Regions: the part of a texture that a copy or a clear touches.

use std::ops::RangeBounds;
use std::sync::Arc;

use ash::vk;
use scoria_interface::copy::{self, Aspects, BufferImageCopy, Direction, Form, Place};
use smallvec::SmallVec;

use super::{Aspect, Image, Run, Subresources, Texture};
use crate::device::Context;
use crate::{Error, ErrorKind, Result};

/// A part of a texture, from [`Texture::region`], which is checked where it is used. A `&Texture` converts to the
/// whole of it: every mip level, every layer and every aspect.
///
/// In a buffer, a region's texels lie row by row, then by slice or layer, then by mip level, with no gaps. A buffer
/// holds one aspect: without [`Self::aspect`], the color or the depth.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Region<'a> {
    texture: &'a Texture,
    mips: Option<Run>,
    layers: Run,
    origin: Option<[u32; 3]>,
    size: Option<[u32; 3]>,
    aspect: Option<Aspect>,
    row_length: u32,
}

impl<'a> From<&'a Texture> for Region<'a> {
    fn from(texture: &'a Texture) -> Self {
        Self { texture, mips: None, layers: Run::default(), origin: None, size: None, aspect: None, row_length: 0 }
    }
}

/// What a region covers of one mip level. It has not been checked.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub(crate) place: Place,
    pub(crate) extent: [u32; 3],
}

impl<'a> Region<'a> {
    /// Narrows it to one mip level.
    pub fn mip(self, level: u32) -> Self {
        Self { mips: Some(Run::one(level)), ..self }
    }

    /// Narrows it to some whole mip levels.
    pub fn mips(self, levels: impl RangeBounds<u32>) -> Self {
        Self { mips: Some(Run::of(&levels)), ..self }
    }

    /// Narrows it to one layer, or to one face of a cube.
    pub fn layer(self, layer: u32) -> Self {
        Self { layers: Run::one(layer), ..self }
    }

    /// Narrows it to some layers.
    pub fn layers(self, layers: impl RangeBounds<u32>) -> Self {
        Self { layers: Run::of(&layers), ..self }
    }

    /// Starts it at this texel of one mip level: the first, unless [`Self::mip`] names another.
    pub fn origin(self, origin: [u32; 3]) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// Gives it this width, height and depth within one mip level, where it would else reach the far edges. The depth
    /// of anything but a volume is 1.
    pub fn size(self, size: [u32; 3]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Narrows it to the depth or to the stencil.
    pub fn aspect(self, aspect: Aspect) -> Self {
        Self { aspect: Some(aspect), ..self }
    }

    /// Says that in the buffer, or in the host's data, each row of one mip level starts this many texels after the last.
    pub fn row_length(self, texels: u32) -> Self {
        Self { row_length: texels, ..self }
    }

    pub(crate) fn image(&self) -> &'a Arc<Image> {
        self.texture.image()
    }

    /// Whether it is something less than whole mip levels.
    pub(crate) fn is_box(&self) -> bool {
        self.origin.is_some() || self.size.is_some()
    }

    pub(crate) fn aspects(&self) -> Aspects {
        self.aspect.map_or(self.texture.format().aspects(), Aspect::bits)
    }

    fn mip_run(&self) -> Run {
        self.mips.unwrap_or(if self.is_box() || self.row_length != 0 { Run::one(0) } else { Run::default() })
    }

    pub(crate) fn subresources(&self) -> Result<Subresources> {
        let mips = self.mip_run().within(self.texture.mip_count(), "mip levels")?;
        Ok(Subresources { mips, layers: self.layers.within(self.texture.layer_count(), "layers")? })
    }

    /// What it covers of each mip level. A level past the texture's last is left for the copy rules to find.
    pub(crate) fn levels(&self, context: &Arc<Context>, role: &str) -> Result<SmallVec<[Level; 1]>> {
        self.image().identity.check_owner(context, role)?;
        let (run, total) = (self.mip_run(), self.texture.mip_count());
        let count = run.count_of(total);
        ensure!(count > 0, Misuse, "{role}'s range of mip levels is empty");
        let is_one_level = count == 1 || !self.is_box() && self.row_length == 0;
        ensure!(is_one_level, Misuse, "{role} has an origin, a size or a row length, so it must be one mip level");
        let last = run.first.saturating_add(count - 1).min(total.max(run.first));
        Ok((run.first..=last).map(|mip| self.level(mip)).collect())
    }

    fn level(&self, mip: u32) -> Level {
        let (origin, limit) = (self.origin.unwrap_or_default(), self.image().mip_size(mip));
        // An origin past the edge is to be reported as that, and not as an empty region.
        let extent = self.size.unwrap_or(std::array::from_fn(|axis| limit[axis].saturating_sub(origin[axis]).max(1)));
        let place = Place {
            aspects: self.aspects(),
            mip,
            first_layer: self.layers.first,
            layer_count: self.layers.count_of(self.texture.layer_count()),
            offset: origin.map(i64::from),
        };
        Level { place, extent }
    }

    /// Takes from the source of a copy what this, its destination, leaves open: the numbers of mip levels and layers.
    pub(crate) fn following(mut self, source: &[Level], source_image: &Image) -> Self {
        let first_mip = self.mips.map_or(0, |run| run.first);
        let mip_count = self.mips.and_then(|run| run.count).unwrap_or(source.len() as u32);
        self.mips = Some(Run { first: first_mip, count: Some(mip_count) });
        let layer_count = match (source_image.desc.kind.dimensions(), self.texture.kind().dimensions()) {
            (_, 3) => 1,
            (3, _) => source[0].extent[2],
            _ => source[0].place.layer_count,
        };
        self.layers.count.get_or_insert(layer_count);
        self
    }

    pub(crate) fn given_size(&self) -> Option<[u32; 3]> {
        self.size
    }

    /// The copies between it and a buffer from `offset` on, and the bytes that they span. They have not been checked.
    pub(crate) fn buffer_copies(
        &self,
        context: &Arc<Context>,
        role: &str,
        offset: u64,
    ) -> Result<(SmallVec<[BufferImageCopy; 1]>, u64)> {
        let (format, aspects) = (self.texture.format().for_copies(), self.aspect.unwrap_or(self.image().main_aspect()));
        let mut size: u64 = 0;
        let place_next = |Level { place, extent }| {
            let (buffer_offset, place) = (offset.saturating_add(size), Place { aspects: aspects.bits(), ..place });
            let copy = BufferImageCopy { buffer_offset, row_length: self.row_length, image_height: 0, place, extent };
            size = size.saturating_add(copy.buffer_bytes(&format));
            copy
        };
        let copies = self.levels(context, role)?.into_iter().map(place_next).collect();
        Ok((copies, size))
    }

    /// The same from the start of a buffer that is large enough, once the copy rules have passed them.
    pub(crate) fn checked_buffer_copies(
        &self,
        context: &Arc<Context>,
        command: &str,
        direction: Direction,
    ) -> Result<(SmallVec<[BufferImageCopy; 1]>, u64)> {
        let (copies, size) = self.buffer_copies(context, "the texture", 0).map_err(|error| error.about(command))?;
        let endless = copy::Buffer { handle: 0, size: u64::MAX, usage: copy::Usage::BOTH };
        let findings =
            copy::check_buffer_image_copy(direction, &endless, &self.image().for_copies(), &copies, Form::Original);
        Error::unless_clean(ErrorKind::Misuse, command, findings).map(|()| (copies, size))
    }
}

/// Conversions of a level that the copy rules have passed, so that every number fits.
impl Level {
    pub(crate) fn subresources(&self) -> Subresources {
        let Place { mip, first_layer, layer_count, .. } = self.place;
        Subresources { mips: mip..mip + 1, layers: first_layer..first_layer + layer_count }
    }

    pub(crate) fn raw_layers(&self) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers {
            aspect_mask: vk::ImageAspectFlags::from_raw(self.place.aspects.0),
            mip_level: self.place.mip,
            base_array_layer: self.place.first_layer,
            layer_count: self.place.layer_count,
        }
    }

    pub(crate) fn raw_extent(&self) -> vk::Extent3D {
        let [width, height, depth] = self.extent;
        vk::Extent3D { width, height, depth }
    }

    pub(crate) fn raw_buffer_copy(&self, buffer_offset: u64, buffer_row_length: u32) -> vk::BufferImageCopy {
        vk::BufferImageCopy {
            buffer_offset,
            buffer_row_length,
            buffer_image_height: 0,
            image_subresource: self.raw_layers(),
            image_offset: self.raw_corners()[0],
            image_extent: self.raw_extent(),
        }
    }

    /// Its near corner, then its far one.
    pub(crate) fn raw_corners(&self) -> [vk::Offset3D; 2] {
        [[0; 3], self.extent].map(|distance| {
            let [x, y, z] = std::array::from_fn(|axis| (self.place.offset[axis] + i64::from(distance[axis])) as i32);
            vk::Offset3D { x, y, z }
        })
    }
}
