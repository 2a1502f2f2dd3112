//! Images: their types, the instructions that read, write and query them, and image operands.

mod access;
mod operands;
mod queries;
mod types;

use scoria_spirv::{Dim, ImageFormat, Op};

pub(super) use access::texel_pointer;
pub(super) use types::{image_type, sampled_image_type};

use crate::fault::{Check, OneOf};
use crate::index::Node;
use crate::want::{BOOL, INT};

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy)]
struct Image<'a> {
    ty: Node<'a>,
    sampled_type: Node<'a>,
    dim: Dim,
    depth: u32,
    is_arrayed: bool,
    is_multisampled: bool,
    /// 1 with a sampler, 2 without, 0 if only known at run time.
    sampled: u32,
    format: ImageFormat,
}

/// The dimensionalities that have levels of detail.
const MIPMAPPED: [Dim; 4] = [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Cube];

impl<'a> Image<'a> {
    fn new(ty: Node<'a>) -> Self {
        let (is_arrayed, is_multisampled, format) = (ty.word(3) != 0, ty.word(4) != 0, ImageFormat(ty.word(6)));
        Self {
            ty,
            sampled_type: ty.arg(0),
            dim: Dim(ty.word(1)),
            depth: ty.word(2),
            is_arrayed,
            is_multisampled,
            sampled: ty.word(5),
            format,
        }
    }

    /// The type of `image`, an operand of `inst`.
    fn of(inst: Node<'a>, image: Node<'a>) -> Check<Self> {
        inst.wants_kind(image, Op::TypeImage).map(|()| Self::new(image.as_type()))
    }

    /// The image type inside that of `sampled_image`, an operand of `inst`.
    fn of_sampled(inst: Node<'a>, sampled_image: Node<'a>) -> Check<Self> {
        inst.wants_kind(sampled_image, Op::TypeSampledImage).map(|()| Self::new(sampled_image.element()))
    }

    /// The number of coordinates within one layer.
    fn plane_size(self) -> u16 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    fn has_dim(self, inst: Node<'_>, dims: &[Dim], what: impl std::fmt::Display) -> Check {
        require!(inst, dims.contains(&self.dim), "{what} needs a {} image, but this one is {}", OneOf(dims), self.dim);
        Ok(())
    }

    fn has_one_sample(self, inst: Node<'_>, what: impl std::fmt::Display) -> Check {
        require!(inst, !self.is_multisampled, "{what} is not for multisampled images");
        Ok(())
    }
}

pub(super) fn check(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::SampledImage => types::combine(inst),
        Op::Image => {
            inst.result_type_is(Image::of_sampled(inst, inst.arg(0))?.ty, "the image type inside the operand's")
        }
        Op::ImageSparseTexelsResident => inst.result_is(BOOL).and_then(|()| inst.wants(inst.arg(0), INT)),
        Op::ColorAttachmentReadEXT | Op::DepthAttachmentReadEXT | Op::StencilAttachmentReadEXT => {
            access::tile_image(inst)
        }
        op if (Op::ImageQueryFormat..=Op::ImageQuerySamples).contains(&op) => queries::check(inst),
        _ => access::check(inst),
    }
}
