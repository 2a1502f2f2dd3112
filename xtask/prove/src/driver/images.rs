//! Images, texel buffers and samplers on the device.

use anyhow::{Result, bail, ensure};
use ash::{Device, vk};
use scoria_cpu::{Filter, Image, Sampler};
use scoria_ir::eval::Scalar;
use scoria_spirv::{Dim, ImageFormat, Instruction, Op};

use super::job::{Buffer, Job};

/// What a module says of an image.
#[derive(Clone, Copy)]
pub(super) struct ImageType {
    pub dim: Dim,
    pub is_depth: bool,
    pub is_storage: bool,
    is_arrayed: bool,
    /// A format of the sampled type that loses nothing.
    widest: ImageFormat,
}

impl ImageType {
    pub(super) fn new(image: &Instruction<'_>, sampled_type: &Instruction<'_>) -> Self {
        let widest = match (sampled_type.op, sampled_type.operand_words()) {
            (Op::TypeInt, [_, 0]) => ImageFormat::Rgba32ui,
            (Op::TypeInt, _) => ImageFormat::Rgba32i,
            _ => ImageFormat::Rgba32f,
        };
        let words = image.operand_words();
        Self {
            dim: Dim(words[1]),
            is_depth: words[2] == 1,
            is_arrayed: words[3] == 1,
            is_storage: words[5] == 2,
            widest,
        }
    }
}

/// How one channel is stored.
#[derive(Clone, Copy)]
enum Channel {
    Word,
    Half,
    Unorm8,
    Snorm8,
}

impl Channel {
    fn bytes(self) -> usize {
        match self {
            Self::Word => 4,
            Self::Half => 2,
            Self::Unorm8 | Self::Snorm8 => 1,
        }
    }

    fn encode(self, bits: u32) -> u32 {
        let value = f32::from_bits(bits);
        match self {
            Self::Word => bits,
            Self::Half => Scalar::F16.encode(value.into()) as u32,
            Self::Unorm8 => (value * 255.0).round() as u32,
            Self::Snorm8 => (value * 127.0).round() as i32 as u32,
        }
    }

    fn decode(self, stored: u32) -> u32 {
        match self {
            Self::Word => stored,
            Self::Half => (Scalar::F16.decode(stored.into()) as f32).to_bits(),
            Self::Unorm8 => (stored as f32 / 255.0).to_bits(),
            Self::Snorm8 => (f32::from(stored as i8) / 127.0).max(-1.0).to_bits(),
        }
    }
}

/// The device's format, its number of channels, and their storage.
fn device_format(image: &Image, ty: ImageType) -> Result<(vk::Format, usize, Channel)> {
    use vk::Format as F;
    Ok(match if image.format == ImageFormat::Unknown { ty.widest } else { image.format } {
        _ if ty.is_depth => (F::D32_SFLOAT, 1, Channel::Word),
        ImageFormat::Rgba32f => (F::R32G32B32A32_SFLOAT, 4, Channel::Word),
        ImageFormat::Rgba32i => (F::R32G32B32A32_SINT, 4, Channel::Word),
        ImageFormat::Rgba32ui => (F::R32G32B32A32_UINT, 4, Channel::Word),
        ImageFormat::Rg32f => (F::R32G32_SFLOAT, 2, Channel::Word),
        ImageFormat::R32f => (F::R32_SFLOAT, 1, Channel::Word),
        ImageFormat::R32i => (F::R32_SINT, 1, Channel::Word),
        ImageFormat::R32ui => (F::R32_UINT, 1, Channel::Word),
        ImageFormat::Rgba16f => (F::R16G16B16A16_SFLOAT, 4, Channel::Half),
        ImageFormat::Rgba8 => (F::R8G8B8A8_UNORM, 4, Channel::Unorm8),
        ImageFormat::Rgba8Snorm => (F::R8G8B8A8_SNORM, 4, Channel::Snorm8),
        other => bail!("the driver's runner does not support the format {other}"),
    })
}

/// An image with the buffer that it is copied through; or a texel buffer, which is that buffer.
pub(super) struct DeviceImage {
    pub view: vk::ImageView,
    pub buffer_view: vk::BufferView,
    image: Option<vk::Image>,
    buffer: Buffer,
    levels: Vec<vk::BufferImageCopy>,
    channels: usize,
    channel: Channel,
}

impl DeviceImage {
    pub(super) fn new(job: &mut Job<'_>, image: &Image, ty: ImageType) -> Result<Self> {
        ensure!(image.samples == 1, "the driver's runner does not support multisampled images");
        let (format, channels, channel) = device_format(image, ty)?;
        let words = image.texels.iter().flat_map(|texel| &texel[..channels]);
        let buffer = job.buffer(
            &words
                .flat_map(|&bits| channel.encode(bits).to_le_bytes().into_iter().take(channel.bytes()))
                .collect::<Vec<_>>(),
        )?;
        let (view, buffer_view) = Default::default();
        let mut this = Self { view, buffer_view, image: None, buffer, levels: Vec::new(), channels, channel };
        if ty.dim == Dim::Buffer {
            let info = vk::BufferViewCreateInfo::default().buffer(buffer.handle).format(format).range(vk::WHOLE_SIZE);
            // SAFETY: see the parent module's comment, as for every block below.
            this.buffer_view =
                job.own(unsafe { job.device.create_buffer_view(&info, None) }, Device::destroy_buffer_view)?;
        } else {
            this.upload(job, image, ty, format)?;
        }
        Ok(this)
    }

    fn upload(&mut self, job: &mut Job<'_>, image: &Image, ty: ImageType, format: vk::Format) -> Result<()> {
        use {vk::ImageType as I, vk::ImageUsageFlags as U, vk::ImageViewType as V};
        let (image_type, view_types) = match ty.dim {
            Dim::Dim1D => (I::TYPE_1D, [V::TYPE_1D, V::TYPE_1D_ARRAY]),
            Dim::Dim3D => (I::TYPE_3D, [V::TYPE_3D; 2]),
            Dim::Cube => (I::TYPE_2D, [V::CUBE, V::CUBE_ARRAY]),
            _ => (I::TYPE_2D, [V::TYPE_2D, V::TYPE_2D_ARRAY]),
        };
        let aspect_mask = if ty.is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let extent = |level| {
            let [width, height, depth] = image.level_size(level);
            vk::Extent3D { width, height, depth }
        };
        self.levels.extend((0..image.levels).map(|mip_level| {
            let offset = image.texel_index([0; 3], 0, mip_level, 0).unwrap_or(0) * self.channels * self.channel.bytes();
            let layers =
                vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count: image.layers };
            vk::BufferImageCopy::default()
                .buffer_offset(offset as u64)
                .image_subresource(layers)
                .image_extent(extent(mip_level))
        }));
        let info = vk::ImageCreateInfo::default()
            .flags(if ty.dim == Dim::Cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(image_type)
            .format(format)
            .extent(extent(0))
            .mip_levels(image.levels)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(U::TRANSFER_SRC | U::TRANSFER_DST | if ty.is_storage { U::STORAGE } else { U::SAMPLED });
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect_mask)
            .level_count(image.levels)
            .layer_count(image.layers);
        let (device, all) = (job.device, vk::PipelineStageFlags::ALL_COMMANDS);
        unsafe {
            let handle = job.own(device.create_image(&info, None), Device::destroy_image)?;
            device.bind_image_memory(
                handle,
                job.allocate(device.get_image_memory_requirements(handle), Default::default())?,
                0,
            )?;
            let view = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(view_types[usize::from(ty.is_arrayed)])
                .format(format);
            (self.image, self.view) = (
                Some(handle),
                job.own(device.create_image_view(&view.subresource_range(whole), None), Device::destroy_image_view)?,
            );
            let barrier = vk::ImageMemoryBarrier::default()
                .image(handle)
                .subresource_range(whole)
                .new_layout(vk::ImageLayout::GENERAL);
            job.submit(|device, commands| {
                device.cmd_pipeline_barrier(
                    commands,
                    all,
                    all,
                    Default::default(),
                    &[],
                    &[],
                    &[barrier.dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)],
                );
                device.cmd_copy_buffer_to_image(
                    commands,
                    self.buffer.handle,
                    handle,
                    vk::ImageLayout::GENERAL,
                    &self.levels,
                );
            })?;
        }
        Ok(())
    }

    pub(super) fn read_back(&self, job: &Job<'_>, image: &mut Image) -> Result<()> {
        if let Some(handle) = self.image {
            job.submit(|device, commands| unsafe {
                device.cmd_copy_image_to_buffer(
                    commands,
                    handle,
                    vk::ImageLayout::GENERAL,
                    self.buffer.handle,
                    &self.levels,
                )
            })?;
        }
        let stored = job
            .read(self.buffer)
            .chunks(self.channel.bytes())
            .map(|bytes| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        let channels = image.texels.iter_mut().flat_map(|texel| &mut texel[..self.channels]);
        channels.zip(stored).for_each(|(bits, stored)| *bits = self.channel.decode(stored));
        Ok(())
    }
}

pub(super) fn sampler(job: &mut Job<'_>, sampler: &Sampler, compares: bool) -> Result<vk::Sampler> {
    // The executor's enumerations are in Vulkan's order.
    let (filter, address) =
        (vk::Filter::from_raw(sampler.filter as i32), vk::SamplerAddressMode::from_raw(sampler.address as i32));
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(if sampler.mipmap == Filter::Linear {
            vk::SamplerMipmapMode::LINEAR
        } else {
            vk::SamplerMipmapMode::NEAREST
        })
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .compare_enable(compares)
        .compare_op(vk::CompareOp::from_raw(sampler.compare as i32))
        .max_lod(vk::LOD_CLAMP_NONE);
    job.own(unsafe { job.device.create_sampler(&info, None) }, Device::destroy_sampler)
}
