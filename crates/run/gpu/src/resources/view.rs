//! Views: the part of a texture that a shader or a pass sees.

use std::ops::RangeBounds;
use std::sync::Arc;

use ash::vk;

use super::{Aspect, Image, Numbers, Run, Subresources, TextureKind, TextureUsage};
use crate::device::{Context, Identity};
use crate::{Error, Result};

/// A view to make with [`Texture::view`](crate::Texture::view). It starts as the whole texture, with the texture's
/// kind, and with its color or else its depth.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ViewDesc {
    mips: Run,
    layers: Run,
    is_single_layer: bool,
    kind: Option<TextureKind>,
    aspect: Option<Aspect>,
}

impl ViewDesc {
    /// The whole texture.
    pub fn new() -> Self {
        Self::default()
    }

    /// Narrows it to one mip level.
    pub fn mip(self, level: u32) -> Self {
        Self { mips: Run::one(level), ..self }
    }

    /// Narrows it to some mip levels.
    pub fn mips(self, levels: impl RangeBounds<u32>) -> Self {
        Self { mips: Run::of(&levels), ..self }
    }

    /// Narrows it to one layer or face, so that it is neither an array nor a cube.
    pub fn layer(self, layer: u32) -> Self {
        Self { layers: Run::one(layer), is_single_layer: true, ..self }
    }

    /// Narrows it to some layers.
    pub fn layers(self, layers: impl RangeBounds<u32>) -> Self {
        Self { layers: Run::of(&layers), is_single_layer: false, ..self }
    }

    /// Gives it another kind with as many dimensions. Only a texture of cubes can be seen as cubes.
    pub fn kind(self, kind: TextureKind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// Chooses what shaders see of a texture with depth and stencil.
    pub fn aspect(self, aspect: Aspect) -> Self {
        Self { aspect: Some(aspect), ..self }
    }
}

/// A part of a texture, for a shader or a pass. It keeps the texture alive.
#[derive(Clone)]
pub struct TextureView(pub(crate) Arc<View>);

opaque_debug!(TextureView);

pub(crate) struct View {
    pub(crate) identity: Identity,
    pub(crate) image: Arc<Image>,
    pub(crate) raw: vk::ImageView,
    pub(crate) kind: TextureKind,
    pub(crate) aspect: Aspect,
    pub(crate) subresources: Subresources,
}

impl TextureView {
    pub(super) fn new(image: &Arc<Image>, desc: &ViewDesc) -> Result<Self> {
        let (context, own_kind, format) = (&image.identity.context, image.desc.kind, image.desc.format);
        let mips = desc.mips.within(image.desc.mips, "mip levels")?;
        let layers = desc.layers.within(image.desc.layers, "layers")?;
        let kind = desc.kind.unwrap_or(match (desc.is_single_layer, own_kind.dimensions()) {
            (true, 1) => TextureKind::D1,
            (true, 2) => TextureKind::D2,
            _ => own_kind,
        });
        let fits = kind.dimensions() == own_kind.dimensions() && (own_kind.is_cube() || !kind.is_cube());
        ensure!(fits, Misuse, "a texture of the kind {own_kind:?} cannot be seen as {kind:?}");
        kind.check_layers(context, layers.end - layers.start)?;
        let aspect = desc.aspect.unwrap_or(image.main_aspect());
        ensure!(format.has(aspect), Misuse, "{format:?} lacks the aspect {aspect:?}");

        let subresources = Subresources { mips, layers };
        let info = vk::ImageViewCreateInfo::default()
            .image(image.raw)
            .view_type(view_type(kind))
            .format(format.raw())
            .subresource_range(subresources.raw(aspect.bits()));
        // SAFETY: the kind, the aspect and the ranges were checked above.
        let raw = unsafe { context.raw.create_image_view(&info, None) }.map_err(Error::vulkan)?;
        let (identity, image) = (Identity::new(context), Arc::clone(image));
        Ok(Self(Arc::new(View { identity, image, raw, kind, aspect, subresources })))
    }

    /// Checks that it is this device's, and that its texture has the usage.
    pub(crate) fn require(&self, context: &Arc<Context>, usage: TextureUsage, subject: &str) -> Result<()> {
        self.0.identity.check_owner(context, subject)?;
        let name = || usage.iter_names().map(|(name, _)| name).collect::<String>();
        ensure!(self.0.image.desc.usage.contains(usage), Misuse, "{subject} lacks the usage {}", name());
        Ok(())
    }

    /// Whether the two have any texel in common.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.image, &other.0.image) && self.0.subresources.overlaps(&other.0.subresources)
    }

    pub(crate) fn numbers(&self) -> Numbers {
        if self.0.aspect == Aspect::Stencil { Numbers::Uint } else { self.0.image.desc.format.numbers() }
    }

    pub(crate) fn is_filterable(&self) -> bool {
        let can_filter = self.0.image.features.contains(vk::FormatFeatureFlags2::SAMPLED_IMAGE_FILTER_LINEAR);
        can_filter && self.0.aspect != Aspect::Stencil
    }
}

fn view_type(kind: TextureKind) -> vk::ImageViewType {
    match kind {
        TextureKind::D1 => vk::ImageViewType::TYPE_1D,
        TextureKind::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
        TextureKind::D2 => vk::ImageViewType::TYPE_2D,
        TextureKind::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
        TextureKind::D3 => vk::ImageViewType::TYPE_3D,
        TextureKind::Cube => vk::ImageViewType::CUBE,
        TextureKind::CubeArray => vk::ImageViewType::CUBE_ARRAY,
    }
}

impl AsRef<Self> for TextureView {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: all bindings and lists that use the view hold it.
        unsafe { self.identity.context.raw.destroy_image_view(self.raw, None) };
    }
}
