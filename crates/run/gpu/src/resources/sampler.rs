//! Samplers.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use crate::device::{Context, Identity};
use crate::{Device, Error, Feature, Result};

/// How values between texels, or between mip levels, are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one is taken.
    Nearest,
    /// The nearest ones are blended.
    Linear,
}

impl Filter {
    pub(crate) fn raw(self) -> vk::Filter {
        if self == Self::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST }
    }
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressMode {
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The texel at the edge.
    Clamp,
    /// The sampler's [`Border`].
    Border,
}

/// The color beyond the edge, with [`AddressMode::Border`], of a texture that shaders see as floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Border {
    /// Zeros.
    Transparent,
    /// Opaque black.
    Black,
    /// Ones.
    White,
}

/// When a new value passes a test against a stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compare {
    /// Never.
    Never,
    /// `new < stored`
    Less,
    /// `new == stored`
    Equal,
    /// `new <= stored`
    LessOrEqual,
    /// `new > stored`
    Greater,
    /// `new != stored`
    NotEqual,
    /// `new >= stored`
    GreaterOrEqual,
    /// Always.
    Always,
}

impl Compare {
    /// The variants are in Vulkan's order.
    pub(crate) fn raw(self) -> vk::CompareOp {
        vk::CompareOp::from_raw(self as i32)
    }
}

/// A sampler to make. It starts by clamping to the edge, with every mip level, and without comparison.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SamplerDesc {
    magnify: Filter,
    minify: Filter,
    between_mips: Filter,
    address: [AddressMode; 3],
    border: Border,
    lod: [f32; 2],
    anisotropy: u32,
    pub(crate) compare: Option<Compare>,
}

impl SamplerDesc {
    /// A sampler with one filter for magnifying, for minifying and between mip levels.
    pub fn new(filter: Filter) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            between_mips: filter,
            address: [AddressMode::Clamp; 3],
            border: Border::Transparent,
            lod: [0.0, vk::LOD_CLAMP_NONE],
            anisotropy: 1,
            compare: None,
        }
    }

    /// Sets the filter for magnifying.
    pub fn magnify(self, magnify: Filter) -> Self {
        Self { magnify, ..self }
    }

    /// Sets the filter between mip levels.
    pub fn between_mips(self, between_mips: Filter) -> Self {
        Self { between_mips, ..self }
    }

    /// Sets what lies beyond every edge.
    pub fn address(self, mode: AddressMode) -> Self {
        self.address_by_axis([mode; 3])
    }

    /// Sets what lies beyond the edges along U, V and W.
    pub fn address_by_axis(self, address: [AddressMode; 3]) -> Self {
        Self { address, ..self }
    }

    /// Sets the color of [`AddressMode::Border`].
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
    }

    /// Keeps the level of detail between these two.
    pub fn lod(self, least: f32, most: f32) -> Self {
        Self { lod: [least, most], ..self }
    }

    /// Takes up to this many samples at a slant, as far as the device's limit allows.
    pub fn anisotropy(self, anisotropy: u32) -> Self {
        Self { anisotropy, ..self }
    }

    /// Makes it a comparison sampler, which is what a shader's shadow lookups need.
    pub fn compare(self, compare: Compare) -> Self {
        Self { compare: Some(compare), ..self }
    }

    /// Whether it needs a format that can be filtered.
    pub(crate) fn is_filtering(&self) -> bool {
        self.compare.is_none() && [self.magnify, self.minify, self.between_mips].contains(&Filter::Linear)
    }

    fn check(&self, context: &Context) -> Result<()> {
        let [least, most] = self.lod;
        ensure!(least <= most, Misuse, "the least level of detail, {least}, is not at most the greatest, {most}");
        if self.anisotropy > 1 {
            context.adapter.require(Feature::Anisotropy, "anisotropy")?;
        }
        let can_compare =
            self.compare.is_none() || context.adapter.0.abilities.has_portable("mutableComparisonSamplers");
        ensure!(can_compare, Unsupported, "the device has no comparison samplers");
        Ok(())
    }

    fn create_info(&self, context: &Context) -> vk::SamplerCreateInfo<'static> {
        let [u, v, w] = self.address.map(|mode| match mode {
            AddressMode::Repeat => vk::SamplerAddressMode::REPEAT,
            AddressMode::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            AddressMode::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            AddressMode::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        });
        vk::SamplerCreateInfo::default()
            .mag_filter(self.magnify.raw())
            .min_filter(self.minify.raw())
            .mipmap_mode(match self.between_mips {
                Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
                Filter::Linear => vk::SamplerMipmapMode::LINEAR,
            })
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .border_color(match self.border {
                Border::Transparent => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
                Border::Black => vk::BorderColor::FLOAT_OPAQUE_BLACK,
                Border::White => vk::BorderColor::FLOAT_OPAQUE_WHITE,
            })
            .min_lod(self.lod[0])
            .max_lod(self.lod[1])
            .anisotropy_enable(self.anisotropy > 1)
            .max_anisotropy(context.limits().max_sampler_anisotropy.min(self.anisotropy as f32))
            .compare_enable(self.compare.is_some())
            .compare_op(self.compare.unwrap_or(Compare::Never).raw())
    }
}

/// How a shader reads a texture. Clones share it.
#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<Sampling>);

opaque_debug!(Sampler);

pub(crate) struct Sampling {
    pub(crate) identity: Identity,
    pub(crate) raw: vk::Sampler,
    pub(crate) desc: SamplerDesc,
}

impl Device {
    /// Makes a sampler.
    pub fn create_sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        let context = self.context();
        desc.check(context).map_err(|error| error.about("create_sampler"))?;
        // From here on, dropping it gives its place in the count back.
        let mut sampling = Sampling { identity: Identity::new(context), raw: vk::Sampler::null(), desc: *desc };
        let earlier = context.sampler_count.fetch_add(1, Ordering::Relaxed);
        let most = context.limits().max_sampler_allocation_count;
        ensure!(earlier < most, OutOfMemory, "create_sampler: the device already has its limit of {most} samplers");
        // SAFETY: the description and the count were checked above.
        sampling.raw =
            unsafe { context.raw.create_sampler(&desc.create_info(context), None) }.map_err(Error::vulkan)?;
        Ok(Sampler(Arc::new(sampling)))
    }
}

impl Drop for Sampling {
    fn drop(&mut self) {
        let context = &self.identity.context;
        // SAFETY: bindings hold their samplers, and lists their bindings. A null handle is ignored.
        unsafe { context.raw.destroy_sampler(self.raw, None) };
        context.sampler_count.fetch_sub(1, Ordering::Relaxed);
    }
}
