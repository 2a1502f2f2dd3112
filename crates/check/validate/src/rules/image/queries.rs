//! Questions about an image's size, levels and samples.

use scoria_spirv::{Dim, Op};

use super::access::{enough_components, parameter_float};
use super::{Image, MIPMAPPED};
use crate::fault::Check;
use crate::index::Node;
use crate::rules::stage_specific;
use crate::want::{FLOAT, I32, INT};

pub(super) fn check(inst: Node<'_>) -> Check {
    let op = inst.op();
    let image =
        if op == Op::ImageQueryLod { Image::of_sampled(inst, inst.arg(0))? } else { Image::of(inst, inst.arg(0))? };
    if matches!(op, Op::ImageQuerySizeLod | Op::ImageQueryLod | Op::ImageQueryLevels) {
        image.has_dim(inst, &MIPMAPPED, op)?;
        vulkan!(inst, image.sampled == 1, "OpImageQuerySizeLod-04659", "{op} needs an image whose Sampled is 1");
    }
    match op {
        Op::ImageQuerySizeLod => {
            image.has_one_sample(inst, op)?;
            inst.wants(inst.arg(1), I32)?;
            size(inst, image)
        }
        Op::ImageQuerySize => {
            image.has_dim(inst, &[Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Cube, Dim::Rect, Dim::Buffer], op)?;
            let has_levels = MIPMAPPED.contains(&image.dim) && !image.is_multisampled && image.sampled == 1;
            require!(
                inst,
                !has_levels,
                "this image has levels of detail, so its size is asked with OpImageQuerySizeLod"
            );
            size(inst, image)
        }
        Op::ImageQueryLod => {
            inst.result_is(FLOAT.vector_of(2))?;
            inst.wants(inst.arg(1), parameter_float(inst).or_vector())?;
            enough_components(inst, inst.arg(1), image.plane_size())?;
            stage_specific::needs_derivatives(inst)
        }
        Op::ImageQuerySamples => {
            require!(inst, image.dim == Dim::Dim2D && image.is_multisampled, "{op} needs a multisampled 2D image");
            inst.result_is(INT)
        }
        _ => inst.result_is(INT),
    }
}

fn size(inst: Node<'_>, image: Image<'_>) -> Check {
    let count = if image.dim == Dim::Cube { 2 } else { image.plane_size() } + u16::from(image.is_arrayed);
    inst.result_is(if count == 1 { INT } else { INT.vector_of(count) })
}
