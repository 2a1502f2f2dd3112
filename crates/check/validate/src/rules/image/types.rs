//! The types of images, and the joining of an image and a sampler.

use scoria_spirv::{Capability, Dim, ImageFormat, Op, Version};

use super::Image;
use crate::fault::Check;
use crate::index::{Node, Scalar};
use crate::rules::{availability, types};
use crate::want::{F32, FLOAT, INT, NUMBER};

/// The type of a texel's components in a format: its class and its width.
pub(super) fn format_type(format: ImageFormat) -> Option<(Scalar, u8)> {
    Some(match format {
        ImageFormat::Unknown => return None,
        ImageFormat::R64ui => (Scalar::Unsigned, 64),
        ImageFormat::R64i => (Scalar::Signed, 64),
        _ if format >= ImageFormat::Rgba32ui => (Scalar::Unsigned, 32),
        _ if format >= ImageFormat::Rgba32i => (Scalar::Signed, 32),
        _ => (Scalar::Float, 32),
    })
}

pub(in crate::rules) fn image_type(ty: Node<'_>) -> Check {
    let image = Image::new(ty);
    sampled_type(image)?;
    for (at, name, most) in [(2, "Depth", 2), (3, "Arrayed", 1), (4, "MS", 1), (5, "Sampled", 2)] {
        require!(ty, ty.word(at) <= most, "{name} must be 0 to {most}, not {}", ty.word(at));
    }
    let dim = image.dim;
    if matches!(dim, Dim::SubpassData | Dim::TileImageDataEXT) {
        let vuid = if dim == Dim::SubpassData { "OpTypeImage-06214" } else { "" };
        require!(ty, image.sampled == 2, vuid = vuid, "a {dim} image is read without a sampler, so Sampled must be 2");
        require!(ty, image.format == ImageFormat::Unknown, "the format of a {dim} image must be Unknown");
        let may_be_arrayed = dim == Dim::SubpassData && !ty.module.is_vulkan();
        require!(ty, !image.is_arrayed || may_be_arrayed, vuid = vuid, "a {dim} image cannot be arrayed");
        require!(
            ty,
            dim == Dim::SubpassData || (image.depth == 0 && !image.sampled_type.is_void()),
            "a tile image needs a sampled type, and a Depth of 0"
        );
    } else if image.is_multisampled && image.sampled == 2 {
        availability::capabilities(ty, &[Capability::StorageImageMultisample], &"a multisampled storage image")?;
    }
    vulkan!(ty, image.sampled != 0, "OpTypeImage-04657", "Sampled must be 1 or 2");
    vulkan!(ty, dim != Dim::Rect, "OpTypeImage-09638", "Vulkan has no Rect images");
    if let Some((scalar, width)) = format_type(image.format) {
        let want = if scalar == Scalar::Float { FLOAT } else { INT.bits(width) };
        vulkan!(
            ty,
            image.sampled_type.is(want),
            "Image-04965",
            "with the format {}, the sampled type must be {want}",
            image.format
        );
    }
    Ok(())
}

fn sampled_type(image: Image<'_>) -> Check {
    let (ty, part) = (image.ty, image.sampled_type);
    types::any_type(ty, part)?;
    let is_amd_half = part.is(FLOAT.bits(16)) && ty.module.has(Capability::Float16ImageAMD);
    vulkan!(
        ty,
        part.is(F32) || part.is(INT.bits(32 | 64)) || is_amd_half,
        "OpTypeImage-04656",
        "the sampled type must be a 32-bit float or a 32-bit or 64-bit integer, not {part}"
    );

    if part.is_void() { Ok(()) } else { ty.wants(part, NUMBER) }
}

pub(in crate::rules) fn sampled_image_type(ty: Node<'_>) -> Check {
    types::any_type(ty, ty.arg(0))?;
    let image = Image::of(ty, ty.arg(0))?;
    require!(
        ty,
        image.sampled < 2,
        vuid = "OpTypeImage-04657",
        "{} is not for use with a sampler: its Sampled is 2",
        image.ty
    );
    require!(
        ty,
        image.dim != Dim::Buffer || ty.module.version < Version::V1_6,
        "from SPIR-V 1.6 on, a Buffer image cannot be sampled"
    );
    Ok(())
}

pub(super) fn combine(inst: Node<'_>) -> Check {
    let (result, image) = (Image::of_sampled(inst, inst.ty())?, Image::of(inst, inst.arg(0))?);
    const DEPTH: usize = 2;
    let agree =
        (0..result.ty.len().max(image.ty.len())).all(|at| at == DEPTH || result.ty.word(at) == image.ty.word(at));
    require!(inst, agree, "the image's type {} may differ from the result's {} only in Depth", image.ty, result.ty);
    inst.wants_kind(inst.arg(1), Op::TypeSampler)
}
