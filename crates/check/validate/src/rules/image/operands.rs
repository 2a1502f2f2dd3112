//! The optional operands of image instructions: levels of detail, offsets, samples and the rest.

use scoria_spirv::{Capability, Dim, ImageOperands, Op};

use super::access::{Access, Action, parameter_float};
use super::types::format_type;
use super::{Image, MIPMAPPED};
use crate::fault::Check;
use crate::index::{Node, Scalar};
use crate::rules::synchronization;
use crate::want::{I32, Want};

/// Checks the mask at `at`, if there is one, and its parameters.
pub(super) fn check<'a>(inst: Node<'a>, at: usize, access: Access, image: Image<'a>, texel: Node<'a>) -> Check {
    use ImageOperands as O;
    let mask = O(inst.word(at));
    let offsets = mask & (O::Offset | O::ConstOffset | O::ConstOffsets | O::Offsets);
    require!(inst, offsets.0.count_ones() < 2, "there can be only one of {offsets}");
    for pair in [O::Lod | O::Grad, O::SignExtend | O::ZeroExtend] {
        require!(inst, !mask.contains(pair), "there can be only one of {pair}");
    }

    require!(
        inst,
        image.is_multisampled == mask.contains(O::Sample),
        "the operand Sample must be given for multisampled images, and only for them"
    );
    let mut parameter = at + 1;
    for bit in mask.bits() {
        require!(
            inst,
            is_allowed(inst, bit, mask, access.action),
            "{} cannot have the image operand {bit} here",
            inst.op()
        );
        operand(inst, bit, parameter, access, image)?;
        parameter += bit.info().map_or(0, |info| info.operands().len());
    }
    signedness(inst, mask, image, texel)
}

fn is_allowed(inst: Node<'_>, bit: ImageOperands, mask: ImageOperands, action: Action) -> bool {
    let is_amd_gather = action == Action::Gather && inst.module.has(Capability::ImageGatherBiasLodAMD);
    let is_storage = matches!(action, Action::Read | Action::Write);
    match bit {
        ImageOperands::Bias => action == Action::ImplicitLod || is_amd_gather,
        ImageOperands::Lod if is_storage => inst.module.has(Capability::ImageReadWriteLodAMD),
        ImageOperands::Lod => matches!(action, Action::ExplicitLod | Action::Fetch) || is_amd_gather,
        ImageOperands::Grad => action == Action::ExplicitLod,
        ImageOperands::ConstOffsets | ImageOperands::Offsets => action == Action::Gather,
        ImageOperands::Sample => is_storage || action == Action::Fetch,
        ImageOperands::MinLod => action == Action::ImplicitLod || mask.contains(ImageOperands::Grad),
        ImageOperands::MakeTexelAvailable => action == Action::Write && mask.contains(ImageOperands::NonPrivateTexel),
        ImageOperands::MakeTexelVisible => action == Action::Read && mask.contains(ImageOperands::NonPrivateTexel),
        _ => true,
    }
}

fn operand<'a>(inst: Node<'a>, bit: ImageOperands, at: usize, access: Access, image: Image<'a>) -> Check {
    let (value, options, float) = (inst.arg(at), inst.module.options, parameter_float(inst));
    let in_plane = |want: Want| if image.plane_size() == 1 { want } else { want.vector_of(image.plane_size()) };
    match bit {
        ImageOperands::Bias | ImageOperands::Lod | ImageOperands::MinLod => {
            inst.wants(
                value,
                if matches!(access.action, Action::Fetch | Action::Read | Action::Write) { I32 } else { float },
            )?;
            image.has_dim(inst, &MIPMAPPED, bit)?;
            image.has_one_sample(inst, bit)
        }
        ImageOperands::Grad => inst.args(at).take(2).try_for_each(|gradient| inst.wants(gradient, in_plane(float))),
        ImageOperands::Sample => inst.wants(value, I32),
        ImageOperands::MakeTexelAvailable | ImageOperands::MakeTexelVisible => {
            synchronization::memory_scope(inst, value)
        }
        ImageOperands::ConstOffset | ImageOperands::Offset | ImageOperands::ConstOffsets | ImageOperands::Offsets => {
            require!(inst, image.dim != Dim::Cube, "a Cube image takes no {bit}");
            let may_vary = matches!(bit, ImageOperands::Offset | ImageOperands::Offsets);
            require!(
                inst,
                may_vary || value.is_constant(),
                "{bit} must be a constant, but {value} is an {}",
                value.op()
            );
            if matches!(bit, ImageOperands::ConstOffsets | ImageOperands::Offsets) {
                let is_four_pairs =
                    value.is_array() && value.length() == Some(4) && value.element().is(I32.vector_of(2));
                return if is_four_pairs {
                    Ok(())
                } else {
                    Err(inst.mismatch(value, &"an array of four pairs of 32-bit integers"))
                };
            }
            inst.wants(value, in_plane(I32))?;
            vulkan!(
                inst,
                !may_vary
                    || access.action == Action::Gather
                    || options.allow_offset_texture_operand
                    || options.before_hlsl_legalization,
                "VUID-RuntimeSpirv-Offset-10213",
                "without the feature maintenance8, only a gather can have an Offset that is not constant"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

/// An access to integers is signed or not as its image's sampled type is, unless the mask says.
fn signedness(inst: Node<'_>, mask: ImageOperands, image: Image<'_>, texel: Node<'_>) -> Check {
    let extension = mask & (ImageOperands::SignExtend | ImageOperands::ZeroExtend);
    require!(inst, extension.is_empty() || texel.shape().is_integer(), "{extension} is for integer texels");
    let is_signed_result = texel.shape().scalar == Scalar::Signed && inst.op() != Op::ImageWrite;
    require!(
        inst,
        extension != ImageOperands::ZeroExtend || !is_signed_result,
        "with ZeroExtend, the texel must be unsigned"
    );
    let access = match extension {
        ImageOperands::SignExtend => Scalar::Signed,
        ImageOperands::ZeroExtend => Scalar::Unsigned,
        _ => image.sampled_type.shape().scalar,
    };
    if let Some((format @ (Scalar::Signed | Scalar::Unsigned), _)) = format_type(image.format) {
        let name = if format == Scalar::Signed { "a signed" } else { "an unsigned" };
        vulkan!(inst, access == format, "Image-04965", "the format {} needs {name} access", image.format);
    }
    Ok(())
}
