//! A buffer's bytes, seen as texels.

use std::sync::Arc;

use ash::vk;

use crate::{Buffer, BufferSlice, BufferUsage, Device, Error, Format, Result};

/// A range of a buffer with a format: what a `samplerBuffer` or an `imageBuffer` is bound to.
#[derive(Clone)]
pub struct TexelView(pub(crate) Arc<Texels>);

opaque_debug!(TexelView);

pub(crate) struct Texels {
    pub(crate) buffer: Buffer,
    pub(crate) raw: vk::BufferView,
    pub(crate) format: Format,
    pub(crate) features: vk::FormatFeatureFlags2,
}

impl Device {
    /// Views a buffer that has [`BufferUsage::UNIFORM_TEXELS`] or [`BufferUsage::STORAGE_TEXELS`].
    pub fn create_texel_view<'a>(&self, source: impl Into<BufferSlice<'a>>, format: Format) -> Result<TexelView> {
        TexelView::new(self, source.into(), format).map_err(|error| error.about("create_texel_view"))
    }
}

impl TexelView {
    fn new(device: &Device, source: BufferSlice<'_>, format: Format) -> Result<Self> {
        let (context, usage) = (device.context(), source.buffer.usage());
        let alignment = context.limits().min_texel_buffer_offset_alignment;
        let span = source.resolve_for(context, BufferUsage::empty(), alignment, "the source")?;
        let has_texels = usage.intersects(BufferUsage::UNIFORM_TEXELS | BufferUsage::STORAGE_TEXELS);
        ensure!(has_texels, Misuse, "the source lacks the usage UNIFORM_TEXELS or STORAGE_TEXELS");
        let (_, features) = context.adapter.0.format_features(format.raw());
        for (wanted, feature, name) in [
            (BufferUsage::UNIFORM_TEXELS, vk::FormatFeatureFlags2::UNIFORM_TEXEL_BUFFER, "UNIFORM_TEXELS"),
            (BufferUsage::STORAGE_TEXELS, vk::FormatFeatureFlags2::STORAGE_TEXEL_BUFFER, "STORAGE_TEXELS"),
        ] {
            let is_supported = !usage.contains(wanted) || features.contains(feature);
            ensure!(is_supported, Unsupported, "the device has no {format:?} with the usage {name}");
        }
        let (size, each, most) = (span.size, format.block_bytes().into(), context.limits().max_texel_buffer_elements);
        ensure!(size.is_multiple_of(each), Misuse, "the source's {size} bytes are not whole texels of {format:?}");
        ensure!(
            size / each <= most.into(),
            Unsupported,
            "{} texels are past the device's limit of {most}",
            size / each
        );

        let info = vk::BufferViewCreateInfo::default()
            .buffer(span.buffer.0.raw)
            .format(format.raw())
            .offset(span.offset)
            .range(size);
        // SAFETY: the range, the usage and the format were checked above.
        let raw = unsafe { context.raw.create_buffer_view(&info, None) }.map_err(Error::vulkan)?;
        Ok(Self(Arc::new(Texels { buffer: span.buffer.clone(), raw, format, features })))
    }
}

impl Drop for Texels {
    fn drop(&mut self) {
        // SAFETY: bindings hold their views, and lists their bindings.
        unsafe { self.buffer.0.identity.context.raw.destroy_buffer_view(self.raw, None) };
    }
}
