//! Filling buffers and clearing textures, new ones included.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use gpu_allocator::MemoryLocation;
use scoria_interface::copy::{Aspects, Place};

use super::Recorder;
use crate::resources::{Image, Level, Numbers, Subresources};
use crate::{Aspect, Buffer, BufferSlice, BufferUsage, Format, Region, Result};

/// What to clear a texture to, which must suit its format. Arrays of four numbers convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Clear {
    /// A color, for a format that shaders see as floats.
    Float([f32; 4]),
    /// Signed integers.
    Sint([i32; 4]),
    /// Unsigned integers.
    Uint([u32; 4]),
    /// A depth from 0 to 1, with a stencil value of 0.
    Depth(f32),
    /// A depth from 0 to 1, and a stencil value.
    DepthStencil(f32, u8),
}

impl From<[f32; 4]> for Clear {
    fn from(color: [f32; 4]) -> Self {
        Self::Float(color)
    }
}

impl From<[i32; 4]> for Clear {
    fn from(values: [i32; 4]) -> Self {
        Self::Sint(values)
    }
}

impl From<[u32; 4]> for Clear {
    fn from(values: [u32; 4]) -> Self {
        Self::Uint(values)
    }
}

impl Clear {
    pub(super) fn raw_for(self, format: Format) -> Result<vk::ClearValue> {
        let (numbers, color) = match self {
            Self::Float(float32) => (Numbers::Float, vk::ClearColorValue { float32 }),
            Self::Sint(int32) => (Numbers::Sint, vk::ClearColorValue { int32 }),
            Self::Uint(uint32) => (Numbers::Uint, vk::ClearColorValue { uint32 }),
            Self::Depth(depth) => return Self::DepthStencil(depth, 0).raw_for(format),
            Self::DepthStencil(depth, stencil) => {
                ensure!(format.has(Aspect::Depth), Misuse, "the clear value is a depth, but the format is {format:?}");
                ensure!((0.0..=1.0).contains(&depth), Misuse, "the depth to clear to, {depth}, is not from 0 to 1");
                let depth_stencil = vk::ClearDepthStencilValue { depth, stencil: stencil.into() };
                return Ok(vk::ClearValue { depth_stencil });
            }
        };
        let fits = format.has(Aspect::Color) && format.numbers() == numbers;
        ensure!(fits, Misuse, "the clear value is a color of {}, but the format is {format:?}", numbers.name());
        Ok(vk::ClearValue { color })
    }
}

impl Recorder {
    pub(super) fn fill_buffer(&mut self, destination: BufferSlice<'_>, word: u32) -> Result<()> {
        let span = destination.resolve_for(&self.context, BufferUsage::empty(), 4, "fill_buffer: the destination")?;
        ensure!(span.size % 4 == 0, Misuse, "fill_buffer: the destination's {} bytes are not whole words", span.size);
        self.record_fill(span.buffer, span.offset, span.size, word);
        Ok(())
    }

    pub(crate) fn zero_buffer(&mut self, buffer: &Buffer) {
        self.record_fill(buffer, 0, vk::WHOLE_SIZE, 0);
    }

    fn record_fill(&mut self, buffer: &Buffer, offset: u64, size: u64, word: u32) {
        self.start_command();
        self.use_buffer(buffer, true);
        self.ready();
        // SAFETY: the callers give whole words within the buffer, which is held.
        unsafe { self.context.raw.cmd_fill_buffer(self.raw, buffer.0.raw, offset, size, word) };
    }

    pub(super) fn clear_texture(&mut self, region: &Region<'_>, value: Clear) -> Result<()> {
        let (image, aspects) = (region.image(), region.aspects());
        let format = image.desc.format;
        image.identity.check_owner(&self.context, "the texture")?;
        ensure!(
            !region.is_box(),
            Misuse,
            "only whole mip levels can be cleared, but the region has an origin or a size"
        );
        ensure!(!format.is_compressed(), Misuse, "{format:?} is compressed, and cannot be cleared");
        ensure!(format.aspects().contains(aspects), Misuse, "{format:?} lacks the aspect {aspects}");
        let (part, value) = (region.subresources()?, value.raw_for(format)?);

        self.start_command();
        self.use_image(image, true);
        self.set_layout(image, &part, ImageLayout::TRANSFER_DST_OPTIMAL);
        self.ready();
        self.record_clear(image, &part, aspects, value);
        Ok(())
    }

    /// Gives a new image its first layout, and zeros.
    pub(crate) fn zero_image(&mut self, image: &Arc<Image>) -> Result<()> {
        let format = image.desc.format;
        let zeros = format.is_compressed().then(|| self.zeros_for(image)).transpose()?;
        self.start_command();
        self.use_image(image, true);
        self.set_first_layout(image, ImageLayout::TRANSFER_DST_OPTIMAL);
        match zeros {
            Some(zeros) => self.copy_to_every_layer(&zeros, image),
            None => {
                self.ready();
                self.record_clear(image, &image.subresources(), format.aspects(), vk::ClearValue::default());
            }
        }
        Ok(())
    }

    /// A compressed image cannot be cleared, so it is copied to, from as many zeros as one layer takes.
    fn zeros_for(&mut self, image: &Image) -> Result<Buffer> {
        let size = image.desc.least_bytes() / u64::from(image.desc.layers);
        let zeros = Buffer::new(&self.context, size, BufferUsage::empty(), MemoryLocation::GpuOnly)?;
        self.zero_buffer(&zeros);
        Ok(zeros)
    }

    fn copy_to_every_layer(&mut self, source: &Buffer, image: &Image) {
        self.use_buffer(source, false);
        self.ready();
        let mut regions = Vec::new();
        for mip in 0..image.desc.mips {
            for first_layer in 0..image.desc.layers {
                let place = Place { aspects: Aspects::COLOR, mip, first_layer, layer_count: 1, offset: [0; 3] };
                regions.push(Level { place, extent: image.mip_size(mip) }.raw_buffer_copy(0, 0));
            }
        }
        let layout = ImageLayout::TRANSFER_DST_OPTIMAL;
        // SAFETY: each region is a whole layer, which the buffer is large enough for. Both are held.
        unsafe { self.context.raw.cmd_copy_buffer_to_image(self.raw, source.0.raw, image.raw, layout, &regions) };
    }

    fn record_clear(&self, image: &Image, part: &Subresources, aspects: Aspects, value: vk::ClearValue) {
        let (vulkan, layout, ranges) = (&self.context.raw, ImageLayout::TRANSFER_DST_OPTIMAL, [part.raw(aspects)]);
        // SAFETY: the callers hold the image, have this part in this layout, and made the value for its format.
        unsafe {
            if aspects == Aspects::COLOR {
                vulkan.cmd_clear_color_image(self.raw, image.raw, layout, &value.color, &ranges);
            } else {
                vulkan.cmd_clear_depth_stencil_image(self.raw, image.raw, layout, &value.depth_stencil, &ranges);
            }
        }
    }
}
