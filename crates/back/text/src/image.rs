//! The operands of an image instruction, by name.

use scoria_ir::{ImageType, Module, Type, TypeKind, Value};
use scoria_spirv::{Dim, ImageOperands, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageAction {
    Sample,
    Gather,
    Fetch,
    Read,
    Write,
}

/// The position of an operand in its instruction.
type Position = Option<usize>;

/// An instruction that reads or writes texels. Its image is operand 0, and its coordinate operand 1.
#[derive(Clone, Copy, Debug)]
pub struct ImageAccess {
    pub action: ImageAction,
    pub image: ImageType,
    pub is_projective: bool,
    /// Its result is a struct of a residency code and the texel.
    pub is_sparse: bool,
    pub reference: Position,
    pub component: Position,
    pub texel: Position,
    pub bias: Position,
    pub level: Position,
    /// Of the first of two.
    pub gradients: Position,
    pub offset: Position,
    /// An array of four.
    pub offsets: Position,
    pub sample: Position,
    pub least_level: Position,
    pub mask: ImageOperands,
}

impl ImageAccess {
    pub fn of(module: &Module, inst: Value) -> Option<Self> {
        use ImageAction::{Fetch, Gather, Read, Sample, Write};
        let (action, compares, is_projective, is_sparse) = match module[inst].op {
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => (Sample, false, false, false),
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => (Sample, true, false, false),
            Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => (Sample, false, true, false),
            Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => (Sample, true, true, false),
            Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleExplicitLod => (Sample, false, false, true),
            Op::ImageSparseSampleDrefImplicitLod | Op::ImageSparseSampleDrefExplicitLod => (Sample, true, false, true),
            op @ (Op::ImageGather | Op::ImageSparseGather) => (Gather, false, false, op != Op::ImageGather),
            op @ (Op::ImageDrefGather | Op::ImageSparseDrefGather) => (Gather, true, false, op != Op::ImageDrefGather),
            op @ (Op::ImageFetch | Op::ImageSparseFetch) => (Fetch, false, false, op != Op::ImageFetch),
            op @ (Op::ImageRead | Op::ImageSparseRead) => (Read, false, false, op != Op::ImageRead),
            Op::ImageWrite => (Write, false, false, false),
            _ => return None,
        };
        let mask_position = 2 + usize::from(compares || matches!(action, Gather | Write));
        let mask = ImageOperands(module.operands(inst).get(mask_position).and_then(|it| it.literal()).unwrap_or(0));
        let mut next = mask_position + 1;
        let mut take = |flag: ImageOperands, count: usize| {
            mask.contains(flag).then(|| {
                next += count;
                next - count
            })
        };
        Some(Self {
            action,
            image: image_type(module, module[module.arg(inst, 0)?].ty)?,
            is_projective,
            is_sparse,
            reference: compares.then_some(2),
            component: (action == Gather && !compares).then_some(2),
            texel: (action == Write).then_some(2),
            bias: take(ImageOperands::Bias, 1),
            level: take(ImageOperands::Lod, 1),
            gradients: take(ImageOperands::Grad, 2),
            offset: take(ImageOperands::ConstOffset, 1).or(take(ImageOperands::Offset, 1)),
            offsets: take(ImageOperands::ConstOffsets, 1),
            sample: take(ImageOperands::Sample, 1),
            least_level: take(ImageOperands::MinLod, 1),
            mask,
        })
        .filter(|access| !access.mask.contains(ImageOperands::Offsets))
    }

    pub fn has_sampler(&self) -> bool {
        matches!(self.action, ImageAction::Sample | ImageAction::Gather)
    }

    /// How many lanes of its coordinate count, without a projective one. A storage cube's face is part of its layer.
    pub fn coordinate_count(&self) -> u32 {
        let count = coordinate_count(self.image);
        if self.has_sampler() { count } else { count.min(3) }
    }
}

/// How many numbers name a point in an image, with the layer.
pub fn coordinate_count(image: ImageType) -> u32 {
    let axes = match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    };
    axes + u32::from(image.arrayed)
}

/// The image under any pointer, arrays and sampler.
pub fn image_type(module: &Module, ty: Type) -> Option<ImageType> {
    match module[module.strip_arrays(module.pointee(ty).unwrap_or(ty))] {
        TypeKind::Image(image) => Some(image),
        TypeKind::SampledImage(image) => image_type(module, image),
        _ => None,
    }
}
