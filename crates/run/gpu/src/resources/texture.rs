//! Textures: describing one, checking the description, and making it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, Handle};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use scoria_interface::copy;

use super::{Aspect, Format, Region, TextureView, ViewDesc};
use crate::device::{Context, Identity};
use crate::{Device, Error, Feature, Result};

bitflags::bitflags! {
    /// What a texture is for, besides copies and clears, which every texture allows.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct TextureUsage: u32 {
        /// Shaders sample it or fetch from it.
        const SAMPLED = 1;
        /// Shaders load from it and store to it.
        const STORAGE = 1 << 1;
        /// Passes render or resolve to it.
        const TARGET = 1 << 2;
    }
}

/// The shape of a texture or of a view, which must be the one that the shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureKind {
    /// A row.
    D1,
    /// Layers of rows.
    D1Array,
    /// A picture.
    D2,
    /// Layers of pictures.
    D2Array,
    /// A volume.
    D3,
    /// Six square layers: +X, -X, +Y, -Y, +Z and -Z.
    Cube,
    /// Six layers for each cube.
    CubeArray,
}

impl TextureKind {
    pub(crate) fn dimensions(self) -> u32 {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub(super) fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }

    pub(super) fn check_layers(self, context: &Context, layers: u32) -> Result<()> {
        let (fits, wanted) = match self {
            Self::D1Array | Self::D2Array => (layers > 0, "at least 1"),
            Self::Cube => (layers == 6, "6"),
            Self::CubeArray => (layers > 0 && layers.is_multiple_of(6), "a multiple of 6"),
            _ => (layers == 1, "1"),
        };
        ensure!(fits, Misuse, "the layer count is {layers}, but the kind {self:?} needs {wanted}");
        if self == Self::CubeArray {
            context.adapter.require(Feature::CubeArrays, "an array of cubes")?;
        }
        Ok(())
    }
}

/// A texture to make. It starts with one mip level, one sample and the usage [`TextureUsage::SAMPLED`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct TextureDesc {
    pub(crate) kind: TextureKind,
    pub(crate) format: Format,
    pub(crate) size: [u32; 3],
    pub(crate) mips: u32,
    pub(crate) layers: u32,
    pub(crate) samples: u32,
    pub(crate) usage: TextureUsage,
}

impl TextureDesc {
    /// A row of texels.
    pub fn d1(format: Format, width: u32) -> Self {
        Self { kind: TextureKind::D1, ..Self::d3(format, [width, 1, 1]) }
    }

    /// A picture.
    pub fn d2(format: Format, [width, height]: [u32; 2]) -> Self {
        Self { kind: TextureKind::D2, ..Self::d3(format, [width, height, 1]) }
    }

    /// A volume.
    pub fn d3(format: Format, size: [u32; 3]) -> Self {
        Self { kind: TextureKind::D3, format, size, mips: 1, layers: 1, samples: 1, usage: TextureUsage::SAMPLED }
    }

    /// A cube map, whose faces are six layers.
    pub fn cube(format: Format, side: u32) -> Self {
        Self { kind: TextureKind::Cube, layers: 6, ..Self::d3(format, [side, side, 1]) }
    }

    /// Makes it an array of `count` rows, pictures or cubes.
    pub fn array(self, count: u32) -> Self {
        let (kind, layers) = match self.kind {
            TextureKind::D1 | TextureKind::D1Array => (TextureKind::D1Array, count),
            TextureKind::D2 | TextureKind::D2Array => (TextureKind::D2Array, count),
            TextureKind::Cube | TextureKind::CubeArray => (TextureKind::CubeArray, count.saturating_mul(6)),
            TextureKind::D3 => (TextureKind::D3, count),
        };
        Self { kind, layers, ..self }
    }

    /// Sets the number of mip levels.
    pub fn mips(self, mips: u32) -> Self {
        Self { mips, ..self }
    }

    /// Gives it every mip level, down to one texel.
    pub fn all_mips(self) -> Self {
        self.mips(self.most_mips())
    }

    /// Sets the number of samples in each texel.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets what it is for.
    pub fn usage(self, usage: TextureUsage) -> Self {
        Self { usage, ..self }
    }

    fn most_mips(&self) -> u32 {
        self.size.into_iter().fold(1, u32::max).ilog2() + 1
    }

    /// The rules that hold on every device.
    fn check(&self, context: &Context) -> Result<()> {
        let &Self { kind, size, mips, samples, usage, .. } = self;
        for (side, name) in size.into_iter().zip(["width", "height", "depth"]) {
            ensure!(side > 0, Misuse, "the {name} is 0");
        }
        kind.check_layers(context, self.layers)?;
        let most = self.most_mips();
        ensure!((1..=most).contains(&mips), Misuse, "the mip count is {mips}, but the size allows 1 to {most}");
        ensure!(usage.intersects(TextureUsage::all()), Misuse, "the usage is empty");
        let is_volume_target = kind == TextureKind::D3 && usage.contains(TextureUsage::TARGET);
        ensure!(!is_volume_target, Unsupported, "a 3D texture cannot have the usage TARGET");
        ensure!(samples.is_power_of_two(), Misuse, "the sample count is {samples}, which is not a power of two");
        if samples > 1 {
            let is_plain = matches!(kind, TextureKind::D2 | TextureKind::D2Array) && mips == 1;
            ensure!(is_plain, Misuse, "a multisampled texture must be 2D, with one mip level");
            let can_store = !usage.contains(TextureUsage::STORAGE) || context.has("shaderStorageImageMultisample");
            ensure!(can_store, Unsupported, "the device has no multisampled textures with the usage STORAGE");
            let can_layer = self.layers == 1 || context.adapter.0.abilities.has_portable("multisampleArrayImage");
            ensure!(can_layer, Unsupported, "the device has no multisampled arrays");
        }
        Ok(())
    }

    fn check_support(&self, context: &Context, info: &vk::ImageCreateInfo<'_>) -> Result<()> {
        let &Self { kind, format, size, mips, layers, samples, usage } = self;
        let Some(limits) = context.adapter.0.image_limits(info) else {
            let usages: Vec<&str> = usage.iter_names().map(|(name, _)| name).collect();
            let usages = usages.join(" | ");
            return Err(error!(
                Unsupported,
                "the device has no {kind:?} texture of {format:?} with the usage {usages}"
            ));
        };
        let mut most = [limits.max_extent.width, limits.max_extent.height, limits.max_extent.depth];
        if usage.contains(TextureUsage::TARGET) {
            most[0] = most[0].min(context.limits().max_framebuffer_width);
            most[1] = most[1].min(context.limits().max_framebuffer_height);
        }
        for (name, amount, most) in [
            ("width", size[0], most[0]),
            ("height", size[1], most[1]),
            ("depth", size[2], most[2]),
            ("mip count", mips, limits.max_mip_levels),
            ("layer count", layers, limits.max_array_layers),
        ] {
            ensure!(amount <= most, Unsupported, "the {name} is {amount}, but the device's limit is {most}");
        }
        let has_samples = limits.sample_counts.contains(info.samples);
        ensure!(has_samples, Unsupported, "the device has no such texture with {samples} samples");
        let (bytes, most) = (self.least_bytes(), limits.max_resource_size);
        ensure!(bytes <= most, OutOfMemory, "a texture of {bytes} bytes is past the device's limit of {most}");
        Ok(())
    }

    /// The bytes of the first mip level.
    pub(crate) fn least_bytes(&self) -> u64 {
        let [columns, rows, slices] = self.format.for_copies().blocks(self.size);
        let factors = [columns, rows, slices, self.layers, self.samples, self.format.block_bytes()];
        factors.into_iter().map(u64::from).fold(1, u64::saturating_mul)
    }

    fn create_info(&self) -> vk::ImageCreateInfo<'static> {
        let copies = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let usages = [
            (TextureUsage::SAMPLED, vk::ImageUsageFlags::SAMPLED),
            (TextureUsage::STORAGE, vk::ImageUsageFlags::STORAGE),
            (TextureUsage::TARGET, self.format.target_usage()),
        ];
        let usage = usages.iter().filter(|row| self.usage.contains(row.0)).fold(copies, |flags, row| flags | row.1);
        let types = [vk::ImageType::TYPE_1D, vk::ImageType::TYPE_2D, vk::ImageType::TYPE_3D];
        let [width, height, depth] = self.size;
        vk::ImageCreateInfo::default()
            .flags(if self.kind.is_cube() { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(types[self.kind.dimensions() as usize - 1])
            .format(self.format.raw())
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(self.mips)
            .array_layers(self.layers)
            .samples(vk::SampleCountFlags::from_raw(self.samples))
            .usage(usage)
    }
}

/// Texels on the device. Clones share them. Where a [`TextureView`] is wanted, it stands for the view of all of it.
#[derive(Clone)]
pub struct Texture(TextureView);

impl Device {
    /// Makes a texture of zeros.
    pub fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        let image = Image::new(self.context(), desc).map_err(|error| error.about("create_texture"))?;
        let texture = Texture(TextureView::new(&image, &ViewDesc::new())?);
        self.queue().set_up(desc.least_bytes(), |recorder| recorder.zero_image(&image))?;
        Ok(texture)
    }
}

impl Texture {
    /// Its shape.
    pub fn kind(&self) -> TextureKind {
        self.image().desc.kind
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.image().desc.format
    }

    /// The width, height and depth of its first mip level.
    pub fn size(&self) -> [u32; 3] {
        self.image().desc.size
    }

    /// The number of its mip levels.
    pub fn mip_count(&self) -> u32 {
        self.image().desc.mips
    }

    /// The number of its layers, of which a cube has six.
    pub fn layer_count(&self) -> u32 {
        self.image().desc.layers
    }

    /// The number of samples in each texel.
    pub fn sample_count(&self) -> u32 {
        self.image().desc.samples
    }

    /// What it is for.
    pub fn usage(&self) -> TextureUsage {
        self.image().desc.usage
    }

    /// All of it, as a region that can be narrowed for a copy or a clear.
    pub fn region(&self) -> Region<'_> {
        self.into()
    }

    /// Makes a view of a part of it, for a shader or a pass.
    pub fn view(&self, desc: &ViewDesc) -> Result<TextureView> {
        TextureView::new(self.image(), desc).map_err(|error| error.about("view"))
    }

    pub(crate) fn image(&self) -> &Arc<Image> {
        &self.0.0.image
    }
}

impl AsRef<TextureView> for Texture {
    fn as_ref(&self) -> &TextureView {
        &self.0
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Texture").field(&self.image().desc).finish()
    }
}

/// Some layers of some mip levels.
#[derive(Clone, Debug)]
pub(crate) struct Subresources {
    pub(crate) mips: Range<u32>,
    pub(crate) layers: Range<u32>,
}

impl Subresources {
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        meet(&self.mips, &other.mips) && meet(&self.layers, &other.layers)
    }

    pub(crate) fn raw(&self, aspects: copy::Aspects) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: vk::ImageAspectFlags::from_raw(aspects.0),
            base_mip_level: self.mips.start,
            level_count: self.mips.end - self.mips.start,
            base_array_layer: self.layers.start,
            layer_count: self.layers.end - self.layers.start,
        }
    }
}

pub(crate) struct Image {
    pub(crate) identity: Identity,
    pub(crate) raw: vk::Image,
    pub(crate) desc: TextureDesc,
    pub(crate) features: vk::FormatFeatureFlags2,
    allocation: Option<Allocation>,
}

impl Image {
    fn new(context: &Arc<Context>, desc: &TextureDesc) -> Result<Arc<Self>> {
        desc.check(context)?;
        let info = desc.create_info();
        desc.check_support(context, &info)?;
        let (features, _) = context.adapter.0.format_features(info.format);
        // SAFETY: the description was checked above, against the rules and against the device.
        let raw = unsafe { context.raw.create_image(&info, None) }.map_err(Error::vulkan)?;
        let mut image = Self { identity: Identity::new(context), raw, desc: *desc, features, allocation: None };

        // SAFETY: the image is live.
        let requirements = unsafe { context.raw.get_image_memory_requirements(raw) };
        let allocation = image.allocation.insert(context.allocate(requirements, MemoryLocation::GpuOnly, false)?);
        // SAFETY: the allocation meets the image's requirements, and is freed only with it.
        unsafe { context.raw.bind_image_memory(raw, allocation.memory(), allocation.offset()) }
            .map_err(Error::vulkan)?;
        Ok(Arc::new(image))
    }

    /// The layout that it has between command lists, and whenever a shader sees it.
    pub(crate) fn resting_layout(&self) -> vk::ImageLayout {
        match self.desc.usage {
            usage if usage.contains(TextureUsage::STORAGE) => vk::ImageLayout::GENERAL,
            usage if usage.contains(TextureUsage::SAMPLED) => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            _ => vk::ImageLayout::ATTACHMENT_OPTIMAL,
        }
    }

    pub(crate) fn subresources(&self) -> Subresources {
        Subresources { mips: 0..self.desc.mips, layers: 0..self.desc.layers }
    }

    pub(crate) fn mip_size(&self, mip: u32) -> [u32; 3] {
        self.for_copies().mip_extent(mip)
    }

    /// Its color, or else its depth.
    pub(crate) fn main_aspect(&self) -> Aspect {
        if self.desc.format.has(Aspect::Color) { Aspect::Color } else { Aspect::Depth }
    }

    pub(crate) fn for_copies(&self) -> copy::Image {
        let TextureDesc { kind, format, size, mips, layers, samples, .. } = self.desc;
        copy::Image {
            handle: self.raw.as_raw(),
            dimensions: kind.dimensions(),
            format: format.for_copies(),
            extent: size,
            mips,
            layers,
            samples,
            usage: copy::Usage::BOTH,
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        let context = &self.identity.context;
        // SAFETY: every view, and every list that uses the image, holds it.
        unsafe { context.raw.destroy_image(self.raw, None) };
        if let Some(allocation) = self.allocation.take() {
            context.free(allocation);
        }
    }
}
