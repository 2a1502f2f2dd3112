//! Finds the packing under which GLSL would lay a block out as the module does.

use scoria_ir::{Member, Module, Type, TypeKind};
use scoria_spirv::Decoration;
use scoria_text::shading::{has, number};

use crate::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Std140,
    Std430,
    Scalar,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockLayout {
    pub(crate) packing: Packing,
    pub(crate) members: Vec<Placement>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub(crate) offset: u32,
    /// Where the member before it ends, if the packing would not put it at its offset unasked.
    pub(crate) gap_from: Option<u32>,
    /// It holds for every matrix in the member.
    pub(crate) is_row_major: bool,
}

/// None if no packing of the target's gives the block's strides, and the offsets in its nested structs.
pub(crate) fn block_layout(module: &Module, block: Type, is_uniform: bool, options: &Options) -> Option<BlockLayout> {
    let packings: &[Packing] = match (is_uniform, options.vulkan) {
        (true, true) => &[Packing::Std140, Packing::Std430, Packing::Scalar],
        (false, true) => &[Packing::Std430, Packing::Std140, Packing::Scalar],
        (true, false) => &[Packing::Std140],
        (false, false) => &[Packing::Std430, Packing::Std140],
    };
    let members = &module.struct_data(block)?.members;
    let layouts = packings.iter().filter_map(|&packing| place_members(module, members, packing, options.vulkan));
    // Of the standard packings, one that needs no offsets is likely the one that the source had.
    layouts.min_by_key(|it| (it.packing == Packing::Scalar, it.members.iter().any(|member| member.gap_from.is_some())))
}

/// The layout of a block that holds only a value of this type.
pub(crate) fn value_layout(module: &Module, ty: Type) -> Option<BlockLayout> {
    let mut member = Member::new(ty);
    member.decorations.push(scoria_ir::Decor::with(Decoration::Offset, 0));
    let packings = [Packing::Std430, Packing::Scalar, Packing::Std140];
    packings.into_iter().find_map(|packing| place_members(module, std::slice::from_ref(&member), packing, true))
}

fn place_members(module: &Module, members: &[Member], packing: Packing, allows_any_order: bool) -> Option<BlockLayout> {
    let (mut end, mut placements) = (0_u32, Vec::new());
    for member in members {
        let is_row_major = majorness(module, member).unwrap_or(false);
        let Footprint { size, alignment } = Rules { module, packing, is_row_major }.measure(member.ty, member)?;
        let offset =
            number(&member.decorations, Decoration::Offset).unwrap_or(end.checked_next_multiple_of(alignment)?);
        if !offset.is_multiple_of(alignment) || offset < end && !allows_any_order {
            return None;
        }
        let gap_from = (Some(offset) != end.checked_next_multiple_of(alignment)).then_some(end);
        placements.push(Placement { offset, gap_from, is_row_major });
        end = offset.checked_add(size)?;
    }
    Some(BlockLayout { packing, members: placements })
}

/// Whether the first matrix in a member is row-major.
fn majorness(module: &Module, member: &Member) -> Option<bool> {
    match module[module.strip_arrays(member.ty)] {
        TypeKind::Matrix { .. } => Some(has(&member.decorations, Decoration::RowMajor)),
        TypeKind::Struct(id) => module[id].members.iter().find_map(|inner| majorness(module, inner)),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Footprint {
    size: u32,
    alignment: u32,
}

struct Rules<'m> {
    module: &'m Module,
    packing: Packing,
    is_row_major: bool,
}

impl Rules<'_> {
    /// None if the module lays it out otherwise. `member` is the innermost that holds it.
    fn measure(&self, ty: Type, member: &Member) -> Option<Footprint> {
        let module = self.module;
        match module[ty] {
            TypeKind::Pointer { .. } => Some(Footprint { size: 8, alignment: 8 }),
            TypeKind::Array { element, length, stride } => {
                self.array(self.measure(element, member)?, module.default_length(length).unwrap_or(1), stride)
            }
            TypeKind::RuntimeArray { element, stride } => self.array(self.measure(element, member)?, 1, stride),
            TypeKind::Matrix { column, count }
                if has(&member.decorations, Decoration::RowMajor) == self.is_row_major =>
            {
                let (scalar, rows) = module.lanes(column)?;
                let (vectors, lanes) = if self.is_row_major { (rows, count) } else { (count, rows) };
                let stride = number(&member.decorations, Decoration::MatrixStride);
                self.array(self.vector(scalar.width() / 8, lanes), vectors, stride)
            }
            TypeKind::Struct(id) => self.nested_struct(&module[id].members),
            _ => module.lanes(ty).map(|(scalar, count)| self.vector(scalar.width().div_ceil(8), count)),
        }
    }

    fn vector(&self, bytes: u32, count: u32) -> Footprint {
        let aligned_count = if self.packing == Packing::Scalar { 1 } else { count.next_power_of_two() };
        Footprint { size: bytes * count, alignment: bytes * aligned_count }
    }

    fn aggregate_alignment(&self, alignment: u32) -> u32 {
        if self.packing == Packing::Std140 { alignment.max(16) } else { alignment }
    }

    fn array(&self, element: Footprint, count: u32, stated_stride: Option<u32>) -> Option<Footprint> {
        let alignment = self.aggregate_alignment(element.alignment);
        let stride = element.size.checked_next_multiple_of(alignment)?;
        let last = if self.packing == Packing::Scalar { element.size } else { stride };
        let size = stride.checked_mul(count.saturating_sub(1))?.checked_add(last)?;
        stated_stride.is_none_or(|stated| stated == stride).then_some(Footprint { size, alignment })
    }

    fn nested_struct(&self, members: &[Member]) -> Option<Footprint> {
        let (mut end, mut alignment) = (0_u32, self.aggregate_alignment(1));
        for member in members {
            let footprint = self.measure(member.ty, member)?;
            let offset = end.checked_next_multiple_of(footprint.alignment)?;
            if number(&member.decorations, Decoration::Offset).is_some_and(|stated| stated != offset) {
                return None;
            }
            (end, alignment) = (offset.checked_add(footprint.size)?, alignment.max(footprint.alignment));
        }
        let size = if self.packing == Packing::Scalar { end } else { end.checked_next_multiple_of(alignment)? };
        Some(Footprint { size, alignment })
    }
}
