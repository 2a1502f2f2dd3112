//! Whether a constant buffer can be declared with the module's layout.

use scoria_ir::{Member, Module, Type, TypeKind};
use scoria_spirv::Decoration;
use scoria_text::shading::{has, number};

/// The size of a register.
pub(crate) const ROW: u32 = 16;

pub(crate) fn offset_of(member: &Member) -> u32 {
    number(&member.decorations, Decoration::Offset).unwrap_or(0)
}

/// Whether `packoffset` can place each of a block's members.
pub(crate) fn can_be_packed(module: &Module, block: Type) -> bool {
    let is_placed = |member: &Member| {
        let offset = offset_of(member);
        offset.is_multiple_of(4) && place(module, member, offset).is_some_and(|(start, _)| start == offset)
    };
    module.struct_data(block).is_some_and(|data| data.members.iter().all(is_placed))
}

/// The size of a struct, if HLSL's packing gives its members their offsets unasked.
pub(crate) fn natural_size(module: &Module, ty: Type) -> Option<u32> {
    let (mut end, mut follows_aggregate) = (0, false);
    for member in &module.struct_data(ty)?.members {
        let (start, size) = place(module, member, end)?;
        // Compilers disagree about the rest of an aggregate's last register.
        if start != offset_of(member) || follows_aggregate && !start.is_multiple_of(ROW) {
            return None;
        }
        (end, follows_aggregate) = (start.checked_add(size)?, module.lanes(member.ty).is_none());
    }
    Some(end)
}

/// The first offset from `from` on where a member may start, and its size.
fn place(module: &Module, member: &Member, from: u32) -> Option<(u32, u32)> {
    let size = size_of(module, member.ty, member)?;
    let packed = module.lanes(member.ty).and_then(|(scalar, _)| from.checked_next_multiple_of(scalar.width() / 8));
    Some((packed.filter(|start| start % ROW + size <= ROW).or(from.checked_next_multiple_of(ROW))?, size))
}

fn size_of(module: &Module, ty: Type, member: &Member) -> Option<u32> {
    let repeated = |size: u32, count: u32, stride: Option<u32>| {
        let stride = stride.filter(|&stride| Some(stride) == size.checked_next_multiple_of(ROW))?;
        stride.checked_mul(count.checked_sub(1)?)?.checked_add(size)
    };
    match module[ty] {
        TypeKind::Struct(_) => natural_size(module, ty),
        TypeKind::Array { element, length, stride } => {
            repeated(size_of(module, element, member)?, module.default_length(length)?, stride)
        }
        TypeKind::Matrix { column, count } => {
            let (scalar, rows) = module.lanes(column)?;
            let (vectors, lanes) =
                if has(&member.decorations, Decoration::RowMajor) { (rows, count) } else { (count, rows) };
            repeated(lanes * scalar.width() / 8, vectors, number(&member.decorations, Decoration::MatrixStride))
        }
        _ => module
            .lanes(ty)
            .filter(|(scalar, _)| scalar.width() >= 16)
            .map(|(scalar, count)| count * scalar.width() / 8),
    }
}
