//! Copies that scale and convert: blits, mipmap generation, and showing a texture in a window.

use std::sync::Arc;

use ash::vk::{self, FormatFeatureFlags2 as Can, ImageLayout};
use scoria_interface::copy::{Aspects, Direction, Place};

use super::Recorder;
use super::layouts::transition;
use crate::resources::{Image, Level, Numbers, Subresources};
use crate::{Aspect, Filter, Region, Result, Texture};

impl Recorder {
    pub(super) fn blit(&mut self, source: &Region<'_>, destination: &Region<'_>, filter: Filter) -> Result<()> {
        let read = self.blit_level("blit", source, Direction::ToBuffer)?;
        let written = self.blit_level("blit", destination, Direction::ToImage)?;
        let (from, to) = (source.image(), destination.image());
        check_formats(from, to, filter).map_err(|error| error.about("blit"))?;
        let (Place { layer_count: layers, aspects, .. }, other) = (read.place, written.place);
        ensure!(
            aspects == other.aspects,
            Misuse,
            "blit: the source is {aspects}, but the destination {}",
            other.aspects
        );
        let room = other.layer_count;
        ensure!(layers == room, Misuse, "blit: the source's layer count is {layers}, but the destination's is {room}");
        let has_volume = from.desc.kind.dimensions() == 3 || to.desc.kind.dimensions() == 3;
        let are_first = read.place.first_layer == 0 && other.first_layer == 0;
        ensure!(are_first || !has_volume, Misuse, "blit: to or from a volume, the layer must be 0");
        let is_apart = !Arc::ptr_eq(from, to) || !read.subresources().overlaps(&written.subresources());
        ensure!(is_apart, Misuse, "blit: the source and the destination overlap in a layer of a mip level");
        self.record_blit((from, read), (to, written), filter);
        Ok(())
    }

    /// A region can be blitted where it could be copied to or from a buffer: it is in bounds, and has one sample.
    fn blit_level(&self, command: &str, region: &Region<'_>, direction: Direction) -> Result<Level> {
        let (copies, _) = region.checked_buffer_copies(&self.context, command, direction)?;
        ensure!(copies.len() == 1, Misuse, "{command}: a region has {} mip levels: choose one", copies.len());
        Ok(Level { place: Place { aspects: region.aspects(), ..copies[0].place }, extent: copies[0].extent })
    }

    pub(super) fn generate_mipmaps(&mut self, texture: &Texture) -> Result<()> {
        let (image, filter) = (texture.image(), best_filter(texture.image()));
        let levels = texture.region().levels(&self.context, "generate_mipmaps: the texture")?;
        check_formats(image, image, filter).map_err(|error| error.about("generate_mipmaps"))?;
        levels.windows(2).for_each(|pair| self.record_blit((image, pair[0]), (image, pair[1]), filter));
        Ok(())
    }

    fn record_blit(&mut self, (from, read): (&Arc<Image>, Level), (to, written): (&Arc<Image>, Level), filter: Filter) {
        let (from_layout, to_layout) = self.start_between_images((from, &[read]), (to, &[written]));
        let regions = [raw_blit(&read, &written)];
        // SAFETY: the callers checked the regions and the formats. Both images are held, and in these layouts.
        unsafe {
            self.context.raw.cmd_blit_image(self.raw, from.raw, from_layout, to.raw, to_layout, &regions, filter.raw())
        };
    }

    /// The first layer of the first level of a texture, if a window can show it.
    pub(crate) fn presentable_level(&self, texture: &Texture) -> Result<Level> {
        let (image, format) = (texture.image(), texture.format());
        let level = self.blit_level("present", &texture.region().mip(0).layer(0), Direction::ToBuffer)?;
        let is_picture =
            texture.kind().dimensions() == 2 && format.has(Aspect::Color) && format.numbers() == Numbers::Float;
        ensure!(is_picture, Misuse, "present: the texture must be 2D, with colors that shaders see as floats");
        ensure!(image.features.contains(Can::BLIT_SRC), Unsupported, "present: the device cannot scale {format:?}");
        Ok(level)
    }

    /// Stretches a presentable level over a swapchain's image, and leaves that ready to present.
    pub(crate) fn blit_to_window(
        &mut self,
        texture: &Texture,
        read: Level,
        window: vk::Image,
        [width, height]: [u32; 2],
    ) {
        let (from, written) = (texture.image(), Level { extent: [width, height, 1], ..read });
        let (from_layout, to_layout) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        let whole = Subresources { mips: 0..1, layers: 0..1 }.raw(Aspects::COLOR);
        self.start_command();
        self.use_image(from, false);
        self.set_layout(from, &read.subresources(), from_layout);
        self.add_transition(transition(window, whole, ImageLayout::UNDEFINED, to_layout));
        self.ready();
        let (regions, filter) = ([raw_blit(&read, &written)], best_filter(from).raw());
        // SAFETY: the level was checked, and the swapchain's image has this size, and a format and a usage for blits.
        unsafe {
            self.context.raw.cmd_blit_image(self.raw, from.raw, from_layout, window, to_layout, &regions, filter)
        };
        self.add_transition(transition(window, whole, to_layout, ImageLayout::PRESENT_SRC_KHR));
    }
}

fn best_filter(image: &Image) -> Filter {
    let can_filter = image.desc.format.has(Aspect::Color) && image.features.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR);
    if can_filter { Filter::Linear } else { Filter::Nearest }
}

fn check_formats(source: &Image, destination: &Image, filter: Filter) -> Result<()> {
    let (from, to) = (source.desc.format, destination.desc.format);
    let are_colors = from.has(Aspect::Color) && to.has(Aspect::Color);
    ensure!(
        from == to || are_colors && from.numbers() == to.numbers(),
        Misuse,
        "{from:?} cannot be converted to {to:?}"
    );
    ensure!(source.features.contains(Can::BLIT_SRC), Unsupported, "the device cannot scale from {from:?}");
    ensure!(destination.features.contains(Can::BLIT_DST), Unsupported, "the device cannot scale to {to:?}");
    ensure!(
        filter == Filter::Nearest || filter == best_filter(source),
        Unsupported,
        "the device cannot filter {from:?}"
    );
    Ok(())
}

fn raw_blit(read: &Level, written: &Level) -> vk::ImageBlit {
    vk::ImageBlit {
        src_subresource: read.raw_layers(),
        src_offsets: read.raw_corners(),
        dst_subresource: written.raw_layers(),
        dst_offsets: written.raw_corners(),
    }
}
