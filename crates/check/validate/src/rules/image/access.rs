//! The instructions that sample, fetch, gather, read and write texels.

use scoria_spirv::{Capability, Dim, ImageFormat, Op, StorageClass};

use super::{Image, operands};
use crate::fault::Check;
use crate::index::{Form, Node};
use crate::rules::{availability, stage_specific};
use crate::stages;
use crate::want::{F32, FLOAT, I32, INT, Want};

const TEXEL: Want = INT.or(FLOAT);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    ImplicitLod,
    ExplicitLod,
    Fetch,
    Gather,
    Read,
    Write,
}

/// What an opcode does.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub action: Action,
    is_sparse: bool,
    is_projective: bool,
    has_reference: bool,
}

impl Access {
    fn of(op: Op) -> Option<Self> {
        // The sparse opcodes repeat the plain ones in the same order.
        let (plain, is_sparse) = match op {
            _ if (Op::ImageSampleImplicitLod..=Op::ImageWrite).contains(&op) => (op, false),
            Op::ImageSparseRead => (Op::ImageRead, true),
            _ if (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseDrefGather).contains(&op) => {
                (Op(op.0 - Op::ImageSparseSampleImplicitLod.0 + Op::ImageSampleImplicitLod.0), true)
            }
            _ => return None,
        };
        let (action, is_projective, has_reference) = match plain {
            Op::ImageSampleImplicitLod => (Action::ImplicitLod, false, false),
            Op::ImageSampleExplicitLod => (Action::ExplicitLod, false, false),
            Op::ImageSampleDrefImplicitLod => (Action::ImplicitLod, false, true),
            Op::ImageSampleDrefExplicitLod => (Action::ExplicitLod, false, true),
            Op::ImageSampleProjImplicitLod => (Action::ImplicitLod, true, false),
            Op::ImageSampleProjExplicitLod => (Action::ExplicitLod, true, false),
            Op::ImageSampleProjDrefImplicitLod => (Action::ImplicitLod, true, true),
            Op::ImageSampleProjDrefExplicitLod => (Action::ExplicitLod, true, true),
            Op::ImageFetch => (Action::Fetch, false, false),
            Op::ImageGather => (Action::Gather, false, false),
            Op::ImageDrefGather => (Action::Gather, false, true),
            Op::ImageRead => (Action::Read, false, false),
            _ => (Action::Write, false, false),
        };
        Some(Self { action, is_sparse, is_projective, has_reference })
    }

    fn has_sampler(self) -> bool {
        matches!(self.action, Action::ImplicitLod | Action::ExplicitLod | Action::Gather)
    }
}

/// The floats that coordinates and other parameters of sampling are given in.
pub(super) fn parameter_float(inst: Node<'_>) -> Want {
    if inst.module.has(Capability::Float16ImageAMD) { FLOAT.bits(16 | 32) } else { F32 }
}

pub(super) fn check(inst: Node<'_>) -> Check {
    let Some(access) = Access::of(inst.op()) else { return Ok(()) };
    let image =
        if access.has_sampler() { Image::of_sampled(inst, inst.arg(0))? } else { Image::of(inst, inst.arg(0))? };
    let texel = texel(inst, access, image)?;
    if access.has_reference {
        vulkan!(inst, image.dim != Dim::Dim3D, "OpImage-04777", "depth comparisons are not for 3D images");
        inst.wants(inst.arg(2), F32)?;
    }
    match access.action {
        Action::ImplicitLod | Action::ExplicitLod => sample(inst, access, image)?,
        Action::Gather => gather(inst, access, image)?,
        Action::Fetch => {
            require!(inst, image.dim != Dim::Cube, "texels cannot be fetched from a Cube image");
            require!(inst, image.sampled == 1, "fetching needs an image whose Sampled is 1");
        }
        Action::Read | Action::Write => storage(inst, access, image)?,
    }
    coordinate(inst, access, image)?;
    let has_third_id = access.has_reference || matches!(access.action, Action::Gather | Action::Write);
    operands::check(inst, 2 + usize::from(has_third_id), access, image, texel)
}

/// Checks the type of the texel that is read or written, and gives it.
fn texel<'a>(inst: Node<'a>, access: Access, image: Image<'a>) -> Check<Node<'a>> {
    let mut texel = if access.action == Action::Write { inst.arg(2) } else { inst.ty() };
    if access.is_sparse {
        if !(texel.is_struct() && texel.len() == 2 && texel.arg(0).is(INT)) {
            return Err(inst.mismatch(texel, &"a struct of an integer residency code and a texel"));
        }
        texel = texel.arg(1);
    }
    let want = match access.action {
        Action::Read | Action::Write => TEXEL.or_vector(),
        Action::ImplicitLod | Action::ExplicitLod if access.has_reference => TEXEL,
        _ => TEXEL.vector_of(4),
    };
    inst.wants(texel, want)?;
    vulkan!(
        inst,
        access.action != Action::Read || texel.shape().count == 4,
        "Result-04780",
        "a texel is read as four components, not as {texel}"
    );
    let is_free = image.sampled_type.is_void() && !access.has_reference;
    require!(
        inst,
        is_free || texel.component() == image.sampled_type,
        "the texel's components must be of the image's sampled type, {}, not {}",
        image.sampled_type,
        texel.component()
    );
    Ok(texel)
}

fn coordinate<'a>(inst: Node<'a>, access: Access, image: Image<'a>) -> Check {
    let coordinate = inst.arg(1);
    let want = match inst.op() {
        Op::ImageSampleExplicitLod | Op::ImageSparseSampleExplicitLod if inst.module.has(Capability::Kernel) => {
            F32.or(INT)
        }
        _ if access.has_sampler() => parameter_float(inst),
        _ if access.action != Action::Fetch => I32.or(FLOAT),
        _ => I32,
    };
    inst.wants(coordinate, want.or_vector())?;
    // Without a sampler, a cube's face and layer share the third coordinate.
    let is_by_face = image.dim == Dim::Cube && !access.has_sampler();
    let needed = image.plane_size() + u16::from(image.is_arrayed && !is_by_face) + u16::from(access.is_projective);
    enough_components(inst, coordinate, needed)
}

pub(super) fn enough_components(inst: Node<'_>, coordinate: Node<'_>, needed: u16) -> Check {
    let count = coordinate.shape().count;
    require!(
        inst,
        count >= needed,
        "the coordinate {coordinate} must have at least {needed} components, but it has {count}"
    );
    Ok(())
}

fn sample(inst: Node<'_>, access: Access, image: Image<'_>) -> Check {
    image.has_one_sample(inst, "sampling")?;
    if access.is_projective {
        image.has_dim(inst, &[Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Rect], "projective sampling")?;
        require!(inst, !image.is_arrayed, "projective sampling is not for arrayed images");
    }
    if access.action == Action::ImplicitLod { stage_specific::needs_derivatives(inst) } else { Ok(()) }
}

fn gather(inst: Node<'_>, access: Access, image: Image<'_>) -> Check {
    image.has_one_sample(inst, "gathering")?;
    image.has_dim(inst, &[Dim::Dim2D, Dim::Cube, Dim::Rect], "gathering")?;
    if !access.has_reference {
        let component = inst.arg(2);
        inst.wants(component, I32)?;
        vulkan!(inst, component.is_constant(), "OpImageGather-04664", "the component {component} must be a constant");
    }
    Ok(())
}

fn storage(inst: Node<'_>, access: Access, image: Image<'_>) -> Check {
    let (op, dim) = (inst.op(), image.dim);
    require!(
        inst,
        dim != Dim::TileImageDataEXT && (dim != Dim::SubpassData || op == Op::ImageRead),
        "{op} is not for {dim} images"
    );
    require!(inst, image.sampled != 1, "{op} needs an image whose Sampled is 0 or 2");
    let needs = |needed, what: &str| availability::capabilities(inst, &[needed], &what);
    match dim {
        Dim::SubpassData => {
            let coordinate = inst.arg(1);
            let is_zero = coordinate.op() == Op::ConstantNull
                || (coordinate.op() == Op::ConstantComposite
                    && coordinate.args(0).all(|part| part.constant() == Some(0)));
            vulkan!(
                inst,
                is_zero,
                "SubpassData-04660",
                "an input attachment is read at the constant (0, 0), not at {coordinate}"
            );
            return inst.only_in(stages::FRAGMENT, "", "reading an input attachment");
        }
        _ if image.sampled != 2 => {}
        Dim::Dim1D => needs(Capability::Image1D, "a 1D storage image")?,
        Dim::Rect => needs(Capability::ImageRect, "a Rect storage image")?,
        Dim::Buffer => needs(Capability::ImageBuffer, "a storage texel buffer")?,
        Dim::Cube if image.is_arrayed => needs(Capability::ImageCubeArray, "an array of Cube storage images")?,
        _ if image.is_arrayed && image.is_multisampled => {
            needs(Capability::ImageMSArray, "an arrayed multisampled storage image")?
        }
        _ => {}
    }
    match access.action {
        _ if image.format != ImageFormat::Unknown || !inst.module.is_vulkan() => Ok(()),
        Action::Read => needs(Capability::StorageImageReadWithoutFormat, "reading an image of unknown format"),
        _ => needs(Capability::StorageImageWriteWithoutFormat, "writing an image of unknown format"),
    }
}

pub(in crate::rules) fn texel_pointer(inst: Node<'_>) -> Check {
    let is_untyped = inst.op() == Op::UntypedImageTexelPointerEXT;
    if inst.storage_class() != Some(StorageClass::Image) {
        return Err(inst.mismatch(inst.ty(), &"a pointer into Image"));
    }
    let first = usize::from(is_untyped);
    let (pointer, coordinate, sample, texel) =
        (inst.arg(first), inst.arg(first + 1), inst.arg(first + 2), inst.pointee());
    let ty = if is_untyped { inst.arg(0) } else { pointer.pointee() };
    if !pointer.is_pointer() || ty.op() != Op::TypeImage {
        return Err(inst.mismatch(pointer, &"a pointer to an image"));
    }
    let image = Image::new(ty);
    let is_half_vector = texel.shape().form == Form::Vector && inst.module.has(Capability::AtomicFloat16VectorNV);
    let is_sampled_type = !texel.exists() || texel == image.sampled_type || is_half_vector;
    require!(
        inst,
        is_sampled_type,
        "the result must point to the image's sampled type, {}, not {texel}",
        image.sampled_type
    );
    require!(
        inst,
        !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT),
        "a {} image has no texel pointers",
        image.dim
    );
    let count = image.plane_size() + u16::from(image.is_arrayed && image.dim != Dim::Cube);
    inst.wants(coordinate, if count == 1 { I32 } else { I32.vector_of(count) })?;
    inst.wants(sample, INT)?;
    require!(
        inst,
        image.is_multisampled || sample.constant() == Some(0),
        "the image has one sample, so {sample} must be the constant 0"
    );
    let is_atomic_format = matches!(
        image.format,
        ImageFormat::R64i | ImageFormat::R64ui | ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui
    );
    let vuid = if is_untyped { "OpUntypedImageTexelPointerEXT-11416" } else { "OpImageTexelPointer-04658" };
    vulkan!(
        inst,
        is_atomic_format || is_half_vector,
        vuid,
        "atomics need the format R32i, R32ui, R32f, R64i or R64ui, not {}",
        image.format
    );
    Ok(())
}

/// Reads of the attachments that are being rendered to.
pub(super) fn tile_image(inst: Node<'_>) -> Check {
    inst.only_in(stages::FRAGMENT, "", inst.op())?;
    if inst.op() != Op::ColorAttachmentReadEXT {
        inst.result_is(if inst.op() == Op::DepthAttachmentReadEXT { F32 } else { I32 })?;
        return inst.args_are(0, I32);
    }
    inst.result_is(TEXEL.or_vector())?;
    let image = Image::of(inst, inst.arg(0))?;
    image.has_dim(inst, &[Dim::TileImageDataEXT], inst.op())?;
    require!(
        inst,
        inst.component() == image.sampled_type,
        "the result's components must be of the image's sampled type, {}",
        image.sampled_type
    );
    inst.args_are(1, I32)
}
