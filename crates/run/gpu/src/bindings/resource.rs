//! One thing that is bound, and the rules that it must meet: those of its slot's type, then those of the shaders.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type, FormatFeatureFlags2 as Can};
use scoria_spirv::Dim;

use crate::device::Context;
use crate::pipeline::{SlotNeeds, TextureNeed};
use crate::resources::Numbers;
use crate::{
    Aspect, Buffer, BufferSlice, BufferUsage, Format, Result, Sampler, TexelView, Texture, TextureKind, TextureUsage,
    TextureView,
};

/// Something to bind. It converts from a `&Buffer`, a [`BufferSlice`], a `&Texture`, a `&TextureView`, a `&Sampler`, a
/// `&TexelView`, or a texture and a sampler as a pair.
#[derive(Clone, Debug)]
pub struct Resource(pub(super) Item);

#[derive(Clone, Debug)]
pub(super) enum Item {
    Buffer { buffer: Buffer, start: u64, end: u64 },
    Texels(TexelView),
    Texture(TextureView),
    Sampler(Sampler),
    Combined(TextureView, Sampler),
}

impl From<BufferSlice<'_>> for Resource {
    fn from(BufferSlice { buffer, start, end }: BufferSlice<'_>) -> Self {
        Self(Item::Buffer { buffer: buffer.clone(), start, end })
    }
}

impl From<&Buffer> for Resource {
    fn from(buffer: &Buffer) -> Self {
        buffer.slice(..).into()
    }
}

impl From<&TexelView> for Resource {
    fn from(view: &TexelView) -> Self {
        Self(Item::Texels(view.clone()))
    }
}

impl From<&TextureView> for Resource {
    fn from(view: &TextureView) -> Self {
        Self(Item::Texture(view.clone()))
    }
}

impl From<&Texture> for Resource {
    fn from(texture: &Texture) -> Self {
        texture.as_ref().into()
    }
}

impl From<&Sampler> for Resource {
    fn from(sampler: &Sampler) -> Self {
        Self(Item::Sampler(sampler.clone()))
    }
}

impl<T: AsRef<TextureView>> From<(&T, &Sampler)> for Resource {
    fn from((texture, sampler): (&T, &Sampler)) -> Self {
        Self(Item::Combined(texture.as_ref().clone(), sampler.clone()))
    }
}

impl Item {
    pub(super) fn view(&self) -> Option<&TextureView> {
        if let Self::Texture(view) | Self::Combined(view, _) = self { Some(view) } else { None }
    }

    pub(super) fn sampler(&self) -> Option<&Sampler> {
        if let Self::Sampler(sampler) | Self::Combined(_, sampler) = self { Some(sampler) } else { None }
    }

    /// The index of the buffer or image behind it.
    pub(super) fn memory(&self) -> Option<u32> {
        match self {
            Self::Buffer { buffer, .. } => Some(buffer.0.identity.index),
            Self::Texels(view) => Some(view.0.buffer.0.identity.index),
            _ => self.view().map(|view| view.0.image.identity.index),
        }
    }

    pub(super) fn readback(&self) -> Option<&Buffer> {
        if let Self::Buffer { buffer, .. } = self { buffer.is_readback().then_some(buffer) } else { None }
    }

    fn description(&self) -> &'static str {
        match self {
            Self::Buffer { .. } => "a buffer",
            Self::Texels(_) => "a texel view",
            Self::Texture(_) => "a texture",
            Self::Sampler(_) => "a sampler",
            Self::Combined(..) => "a texture with a sampler",
        }
    }

    /// Whether it can be written to a descriptor of this type.
    pub(super) fn check_for_type(&self, context: &Arc<Context>, ty: Type) -> Result<()> {
        if let Some(sampler) = self.sampler() {
            sampler.0.identity.check_owner(context, "the sampler")?;
        }
        match (self, ty) {
            (&Self::Buffer { ref buffer, start, end }, Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER) => {
                check_buffer(context, BufferSlice { buffer, start, end }, ty)
            }
            (Self::Texels(view), Type::UNIFORM_TEXEL_BUFFER) => {
                check_texels(context, view, BufferUsage::UNIFORM_TEXELS)
            }
            (Self::Texels(view), Type::STORAGE_TEXEL_BUFFER) => {
                check_texels(context, view, BufferUsage::STORAGE_TEXELS)
            }
            (Self::Texture(view), Type::STORAGE_IMAGE) => view.require(context, TextureUsage::STORAGE, "the texture"),
            (Self::Texture(view), Type::SAMPLED_IMAGE) | (Self::Combined(view, _), Type::COMBINED_IMAGE_SAMPLER) => {
                view.require(context, TextureUsage::SAMPLED, "the texture")
            }
            (Self::Sampler(_), Type::SAMPLER) => Ok(()),
            _ => Err(error!(Misuse, "it takes {}, but was given {}", type_description(ty), self.description())),
        }
    }

    /// Whether the shaders can use it as they do.
    pub(super) fn check_for_shaders(&self, needs: &SlotNeeds) -> Result<()> {
        if let Some(sampler) = self.sampler() {
            check_sampler(sampler, self.view(), needs)?;
        }
        match self {
            Self::Buffer { start, end, .. } => meet(needs, &needs.block_sizes, |&size| {
                ensure!(end - start >= size, Misuse, "the block takes {size} bytes, but {} are bound", end - start);
                Ok(())
            }),
            Self::Texels(view) => meet(needs, &needs.textures, |need| {
                check_texels_as_declared(need, view.0.format, view.0.format.numbers(), view.0.features)
            }),
            Self::Texture(view) | Self::Combined(view, _) => {
                meet(needs, &needs.textures, |need| check_view(view, need))
            }
            Self::Sampler(_) => Ok(()),
        }
    }
}

pub(super) fn type_description(ty: Type) -> &'static str {
    match ty {
        Type::UNIFORM_BUFFER => "a uniform buffer",
        Type::STORAGE_BUFFER => "a storage buffer",
        Type::SAMPLED_IMAGE => "a sampled texture",
        Type::STORAGE_IMAGE => "a storage texture",
        Type::SAMPLER => "a sampler",
        Type::COMBINED_IMAGE_SAMPLER => "a texture with a sampler",
        _ => "a texel view",
    }
}

/// Several arrays at one binding share a table of mixed things, so an element has to suit only one of them.
fn meet<T>(slot: &SlotNeeds, needs: &[T], check: impl Fn(&T) -> Result<()>) -> Result<()> {
    let outcome = needs.iter().try_for_each(&check);
    if outcome.is_err() && slot.is_array && needs.iter().any(|need| check(need).is_ok()) { Ok(()) } else { outcome }
}

fn check_buffer(context: &Arc<Context>, slice: BufferSlice<'_>, ty: Type) -> Result<()> {
    let limits = context.adapter.limits();
    let (usage, alignment, most) = match ty {
        Type::UNIFORM_BUFFER => (BufferUsage::UNIFORM, limits.uniform_alignment, limits.uniform_range),
        _ => (BufferUsage::STORAGE, limits.storage_alignment, limits.storage_range),
    };
    let size = slice.resolve_for(context, usage, alignment, "the buffer")?.size;
    ensure!(size <= most, Unsupported, "{size} bytes are bound, but the device's limit is {most}");
    Ok(())
}

fn check_texels(context: &Arc<Context>, view: &TexelView, usage: BufferUsage) -> Result<()> {
    view.0.buffer.slice(..).resolve_for(context, usage, 1, "the buffer").map(drop)
}

fn check_sampler(sampler: &Sampler, view: Option<&TextureView>, needs: &SlotNeeds) -> Result<()> {
    let is_comparison = sampler.0.desc.compare.is_some();
    let (only_compares, never_compares) =
        (needs.compares && !needs.samples_plainly, needs.samples_plainly && !needs.compares);
    ensure!(
        is_comparison || !only_compares,
        Misuse,
        "the shader makes shadow lookups, which need a comparison sampler"
    );
    ensure!(!is_comparison || !never_compares, Misuse, "the sampler compares, but the shader makes plain lookups");
    if let Some(view) = view.filter(|view| needs.samples_plainly && !view.is_filterable()) {
        let format = view.0.image.desc.format;
        ensure!(
            !sampler.0.desc.is_filtering(),
            Misuse,
            "the sampler is linear, but the device cannot filter {format:?}"
        );
    }
    Ok(())
}

fn check_view(view: &TextureView, need: &TextureNeed) -> Result<()> {
    let (declared, image, kind) = (need.declared, &view.0.image, view.0.kind);
    let wanted = match (declared.dim, declared.is_arrayed) {
        (Dim::Dim1D, false) => TextureKind::D1,
        (Dim::Dim1D, true) => TextureKind::D1Array,
        (Dim::Dim3D, _) => TextureKind::D3,
        (Dim::Cube, false) => TextureKind::Cube,
        (Dim::Cube, true) => TextureKind::CubeArray,
        (_, false) => TextureKind::D2,
        (_, true) => TextureKind::D2Array,
    };
    let (format, samples) = (image.desc.format, image.desc.samples);
    ensure!(kind == wanted, Misuse, "it is a {}, but the texture's kind is {kind:?}", declared.name());
    let has_like_samples = declared.is_multisampled == (samples > 1);
    ensure!(has_like_samples, Misuse, "it is a {}, but the texture's sample count is {samples}", declared.name());
    let can_compare = view.0.aspect == Aspect::Depth && image.features.contains(Can::SAMPLED_IMAGE_DEPTH_COMPARISON);
    ensure!(can_compare || !need.is_compared, Misuse, "the shader makes shadow lookups, but the texture is {format:?}");
    check_texels_as_declared(need, format, view.numbers(), image.features)
}

fn check_texels_as_declared(
    need: &TextureNeed,
    format: Format,
    held: Numbers,
    features: vk::FormatFeatureFlags2,
) -> Result<()> {
    let (declared, wanted) = (need.declared, Numbers::of(need.declared.scalar));
    ensure!(declared.scalar.width() <= 32, Unsupported, "it has texels of 64 bits, which no format has");
    ensure!(wanted == held, Misuse, "it takes {}, but {format:?} holds {}", wanted.name(), held.name());
    match declared.format_name() {
        _ if !declared.is_storage => {}
        Some(qualifier) => {
            let is_as_declared = Format::from_qualifier(&qualifier) == Some(format);
            ensure!(is_as_declared, Misuse, "it is declared {qualifier}, but was given {format:?}");
        }
        None => {
            let can_read = !need.is_read || features.contains(Can::STORAGE_READ_WITHOUT_FORMAT);
            let can_write = !need.is_written || features.contains(Can::STORAGE_WRITE_WITHOUT_FORMAT);
            ensure!(can_read && can_write, Unsupported, "the device needs the shader to declare the format {format:?}");
        }
    }
    Ok(())
}
