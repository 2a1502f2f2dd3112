//! Copies between buffers, textures and the host. The rules are those of `scoria_interface::copy`.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use scoria_interface::Finding;
use scoria_interface::copy::{self, Aspects, BufferCopy, BufferImageCopy, Direction, Form, ImageCopy};
use smallvec::SmallVec;

use super::Recorder;
use crate::resources::{Image, Level};
use crate::{Buffer, BufferSlice, Error, ErrorKind, Format, Region, Result};

pub(super) type Levels = SmallVec<[Level; 1]>;

fn judge(command: &str, findings: Vec<Finding>) -> Result<()> {
    Error::unless_clean(ErrorKind::Misuse, command, findings)
}

impl Recorder {
    pub(crate) fn write_buffer(&mut self, destination: BufferSlice<'_>, bytes: &[u8]) -> Result<()> {
        let (room, size) =
            (destination.resolve(&self.context, "write_buffer: the destination")?.size, bytes.len() as u64);
        ensure!(size > 0, Misuse, "write_buffer: the data is empty");
        ensure!(size <= room, Misuse, "write_buffer: the data has {size} bytes, but the destination only {room}");
        let (staging, offset) = self.stage(bytes)?;
        self.copy_buffer(staging.slice(offset..offset + size), destination)
    }

    pub(crate) fn copy_buffer(&mut self, source: BufferSlice<'_>, destination: BufferSlice<'_>) -> Result<()> {
        let size = source.end.saturating_sub(source.start);
        let region = BufferCopy { source_offset: source.start, destination_offset: destination.start, size };
        source.buffer.0.identity.check_owner(&self.context, "copy_buffer: the source")?;
        let (from, to) = (source.buffer.for_copies(), destination.buffer.for_copies());
        judge("copy_buffer", copy::check_buffer_copy(&from, &to, &[region], Form::Original))?;
        let room = destination.resolve(&self.context, "copy_buffer: the destination")?.size;
        ensure!(size <= room, Misuse, "copy_buffer: the source has {size} bytes, but the destination only {room}");

        self.start_command();
        self.use_buffer(source.buffer, false);
        self.use_buffer(destination.buffer, true);
        self.ready();
        let region = vk::BufferCopy { src_offset: source.start, dst_offset: destination.start, size };
        // SAFETY: the copy rules passed, and both buffers are held.
        unsafe { self.context.raw.cmd_copy_buffer(self.raw, source.buffer.0.raw, destination.buffer.0.raw, &[region]) };
        Ok(())
    }

    pub(crate) fn write_texture(&mut self, destination: &Region<'_>, bytes: &[u8]) -> Result<()> {
        const COMMAND: &str = "write_texture";
        let (image, given) = (destination.image(), bytes.len() as u64);
        let (mut regions, size) = destination.checked_buffer_copies(&self.context, COMMAND, Direction::ToImage)?;
        let levels = if regions.len() > 1 { format!(" in its {} mip levels", regions.len()) } else { String::new() };
        ensure!(
            given == size,
            Misuse,
            "{COMMAND}: the data has {given} bytes, but the destination takes {size}{levels}"
        );
        if has_float_depth(image, &regions) {
            let is_in_range = |&bytes: &[u8; 4]| (0.0..=1.0).contains(&f32::from_ne_bytes(bytes));
            ensure!(bytes.as_chunks().0.iter().all(is_in_range), Misuse, "{COMMAND}: a depth is not from 0 to 1");
        }
        let (staging, offset) = self.stage(bytes)?;
        regions.iter_mut().for_each(|region| region.buffer_offset += offset);
        self.record_buffer_image_copy(Direction::ToImage, &staging, image, &regions);
        Ok(())
    }

    pub(super) fn copy_buffer_to_texture(&mut self, source: BufferSlice<'_>, destination: &Region<'_>) -> Result<()> {
        self.copy_with_buffer("copy_buffer_to_texture", Direction::ToImage, source, destination)
    }

    pub(crate) fn copy_texture_to_buffer(&mut self, source: &Region<'_>, destination: BufferSlice<'_>) -> Result<()> {
        self.copy_with_buffer("copy_texture_to_buffer", Direction::ToBuffer, destination, source)
    }

    fn copy_with_buffer(
        &mut self,
        command: &str,
        direction: Direction,
        slice: BufferSlice<'_>,
        region: &Region<'_>,
    ) -> Result<()> {
        let (about, image) = (|error: Error| error.about(command), region.image());
        let (regions, size) = region.buffer_copies(&self.context, "the texture", slice.start).map_err(about)?;
        let (buffer, described) = (slice.buffer.for_copies(), image.for_copies());
        judge(command, copy::check_buffer_image_copy(direction, &buffer, &described, &regions, Form::Original))?;
        let room = slice.resolve(&self.context, "the buffer's range").map_err(about)?.size;
        ensure!(size <= room, Misuse, "{command}: the region takes {size} bytes, but the buffer's range has {room}");
        ensure!(
            direction == Direction::ToBuffer || !has_float_depth(image, &regions),
            Unsupported,
            "{command}: float depths must be from 0 to 1, which only `write_texture` can check"
        );
        self.record_buffer_image_copy(direction, slice.buffer, image, &regions);
        Ok(())
    }

    /// The regions must meet the copy rules.
    fn record_buffer_image_copy(
        &mut self,
        direction: Direction,
        buffer: &Buffer,
        image: &Arc<Image>,
        regions: &[BufferImageCopy],
    ) {
        let is_upload = direction == Direction::ToImage;
        let layout = if is_upload { ImageLayout::TRANSFER_DST_OPTIMAL } else { ImageLayout::TRANSFER_SRC_OPTIMAL };
        self.start_command();
        self.use_buffer(buffer, !is_upload);
        self.use_image(image, is_upload);
        let mut raw = SmallVec::<[_; 1]>::new();
        for region in regions {
            let level = Level { place: region.place, extent: region.extent };
            self.set_layout(image, &level.subresources(), layout);
            raw.push(level.raw_buffer_copy(region.buffer_offset, region.row_length));
        }
        self.ready();
        // SAFETY: the caller checked the regions. Both resources are held, and the image is in this layout.
        unsafe {
            if is_upload {
                self.context.raw.cmd_copy_buffer_to_image(self.raw, buffer.0.raw, image.raw, layout, &raw);
            } else {
                self.context.raw.cmd_copy_image_to_buffer(self.raw, image.raw, layout, buffer.0.raw, &raw);
            }
        }
    }

    pub(super) fn copy_texture(&mut self, source: &Region<'_>, destination: &Region<'_>) -> Result<()> {
        let (read, written) = self.pair_levels("copy_texture", source, destination, copy::check_image_copy)?;
        let (from, to) = (source.image(), destination.image());
        let (from_layout, to_layout) = self.start_between_images((from, &read), (to, &written));
        let region = |(read, written): (&Level, &Level)| vk::ImageCopy {
            src_subresource: read.raw_layers(),
            src_offset: read.raw_corners()[0],
            dst_subresource: written.raw_layers(),
            dst_offset: written.raw_corners()[0],
            extent: read.raw_extent(),
        };
        let regions: SmallVec<[_; 1]> = read.iter().zip(&written).map(region).collect();
        // SAFETY: the copy rules passed. Both images are held, and in these layouts.
        unsafe { self.context.raw.cmd_copy_image(self.raw, from.raw, from_layout, to.raw, to_layout, &regions) };
        Ok(())
    }

    pub(super) fn resolve(&mut self, source: &Region<'_>, destination: &Region<'_>) -> Result<()> {
        let (read, written) = self.pair_levels("resolve", source, destination, copy::check_resolve)?;
        let (from, to) = (source.image(), destination.image());
        ensure!(!read[0].extent.contains(&0), Misuse, "resolve: the size {:?} is empty", read[0].extent);
        let can_resolve = to.features.contains(vk::FormatFeatureFlags2::COLOR_ATTACHMENT);
        ensure!(can_resolve, Unsupported, "resolve: the device cannot resolve {:?}", to.desc.format);
        let (from_layout, to_layout) = self.start_between_images((from, &read), (to, &written));
        let region = vk::ImageResolve {
            src_subresource: read[0].raw_layers(),
            src_offset: read[0].raw_corners()[0],
            dst_subresource: written[0].raw_layers(),
            dst_offset: written[0].raw_corners()[0],
            extent: read[0].raw_extent(),
        };
        // SAFETY: as for a copy. The source, being multisampled, has one level.
        unsafe { self.context.raw.cmd_resolve_image(self.raw, from.raw, from_layout, to.raw, to_layout, &[region]) };
        Ok(())
    }

    /// The levels that are read and those that are written, once `rules` have passed them.
    fn pair_levels(
        &self,
        command: &str,
        source: &Region<'_>,
        destination: &Region<'_>,
        rules: fn(&copy::Image, &copy::Image, &[ImageCopy], Form, copy::Features) -> Vec<Finding>,
    ) -> Result<(Levels, Levels)> {
        let about = |error: Error| error.about(command);
        let (from, to) = (source.image().for_copies(), destination.image().for_copies());
        let mut read = source.levels(&self.context, "the source").map_err(about)?;
        let written = destination.following(&read, source.image()).levels(&self.context, "the destination");
        let written = written.map_err(about)?;
        if (from.dimensions, to.dimensions) == (2, 3) {
            // Layers become slices.
            read.iter_mut()
                .filter(|level| level.extent[2] == 1)
                .for_each(|level| level.extent[2] = level.place.layer_count);
        }
        let pair = |(read, written): (&Level, &Level)| ImageCopy {
            source: read.place,
            destination: written.place,
            extent: read.extent,
        };
        let regions: SmallVec<[_; 1]> = read.iter().zip(&written).map(pair).collect();
        judge(command, rules(&from, &to, &regions, Form::Original, copy::Features::default()))?;

        let (count, room) = (read.len(), written.len());
        ensure!(count == room, Misuse, "{command}: the source has {count} mip levels, but the destination {room}");
        let size = regions[0].destination_extent(&from, &to);
        let given = destination.given_size().unwrap_or(size);
        ensure!(given == size, Misuse, "{command}: the destination's size is {given:?}, but the source fills {size:?}");
        Ok((read, written))
    }

    /// Starts a command from one image to another, and returns their layouts.
    pub(super) fn start_between_images(
        &mut self,
        (source, read): (&Arc<Image>, &[Level]),
        (destination, written): (&Arc<Image>, &[Level]),
    ) -> (ImageLayout, ImageLayout) {
        let is_also_written =
            |level: &Level| written.iter().any(|other| level.subresources().overlaps(&other.subresources()));
        let layouts = if Arc::ptr_eq(source, destination) && read.iter().any(is_also_written) {
            (ImageLayout::GENERAL, ImageLayout::GENERAL)
        } else {
            (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL)
        };
        self.start_command();
        self.use_image(source, false);
        self.use_image(destination, true);
        read.iter().for_each(|level| self.set_layout(source, &level.subresources(), layouts.0));
        written.iter().for_each(|level| self.set_layout(destination, &level.subresources(), layouts.1));
        self.ready();
        layouts
    }
}

fn has_float_depth(image: &Image, regions: &[BufferImageCopy]) -> bool {
    matches!(image.desc.format, Format::Depth32Float | Format::Depth32FloatStencil8)
        && regions[0].place.aspects == Aspects::DEPTH
}
