//! How Metal's types can hold data at the offsets and strides that a module declares.
//!
//! A vector has its natural alignment where every place that holds it allows that, and is packed elsewhere. Gaps that
//! alignment does not give become padding.

use rustc_hash::FxHashMap;
use scoria_ir::{Decor, Member, Module, Type, TypeKind};
use scoria_spirv::{Decoration, StorageClass};

use crate::bind::Space;
use crate::context::Context;
use crate::defaults::Defaults;

/// What holds of all the places where something lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    /// Divides the address where it starts, and the one where its neighbour does.
    alignment: u64,
    /// A store of three lanes may then not be one of four.
    is_writable: bool,
}

impl Placement {
    const FREE: Self = Self { alignment: 16, is_writable: false };
    const PACKED: Self = Self { alignment: 1, is_writable: true };

    fn at_multiples_of(self, distance: u64) -> Self {
        Self { alignment: 1 << (self.alignment | distance).trailing_zeros(), ..self }
    }

    fn and(self, other: Self) -> Self {
        Self { alignment: self.alignment.min(other.alignment), is_writable: self.is_writable || other.is_writable }
    }

    pub(crate) fn packs(self, module: &Module, ty: Type) -> bool {
        let Some((_, lanes @ 2..)) = module.lanes(ty) else { return false };
        natural_size(module, ty) > self.alignment || lanes == 3 && self.is_writable
    }
}

/// That of a scalar or a vector that is not packed, which is also its alignment.
pub(crate) fn natural_size(module: &Module, ty: Type) -> u64 {
    const POINTER: u64 = 8;
    module
        .lanes(ty)
        .map_or(POINTER, |(scalar, lanes)| u64::from(scalar.width().div_ceil(8) * lanes.next_power_of_two()))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub size: u64,
    pub alignment: u64,
    pub has_gaps: bool,
}

/// A member of a struct that has offsets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemberLayout {
    pub offset: u64,
    /// The bytes to declare before it.
    pub padding: u64,
    pub placement: Placement,
    pub extent: Extent,
    /// Its type would reach into the next member, so it is declared as bytes.
    pub is_raw: bool,
}

#[derive(Default)]
pub(crate) struct Layout {
    /// For structs and arrays.
    placements: FxHashMap<Type, Placement>,
    extents: FxHashMap<Type, Extent>,
    members: FxHashMap<Type, Vec<MemberLayout>>,
}

fn offset_of(member: &Member) -> Option<u64> {
    member.decoration(Decoration::Offset).and_then(Decor::literal).map(u64::from)
}

/// The members' indices by offset, each with its offset and the next member's. A struct without offsets has none.
fn spans(module: &Module, ty: Type) -> Vec<(usize, u64, Option<u64>)> {
    let members = module.struct_data(ty).into_iter().flat_map(|data| &data.members).enumerate();
    let offsets = members.map(|(index, member)| Some((offset_of(member)?, index))).collect::<Option<Vec<_>>>();
    let mut offsets = offsets.unwrap_or_default();
    offsets.sort_unstable();
    let next = |position: usize| offsets.get(position + 1).map(|&(offset, _)| offset);
    offsets.iter().enumerate().map(|(position, &(offset, index))| (index, offset, next(position))).collect()
}

impl Layout {
    pub(crate) fn new(module: &Module, context: &Context<'_>) -> Self {
        let mut layout = Self::default();
        for resource in &context.resources {
            let is_inline = resource.descriptor.is_some_and(|descriptor| context.options.is_inline(descriptor));
            let placement = match resource.space(module, context.options) {
                Space::Constant | Space::ConstDevice if !is_inline => Placement::FREE,
                Space::Device => Placement { is_writable: true, ..Placement::FREE },
                // An inline block may lie at any id. A matrix has no volatile methods.
                _ => Placement::PACKED,
            };
            layout.place(module, resource.element(module), placement);
        }
        for ty in module.types() {
            match module[ty] {
                TypeKind::Pointer {
                    class: StorageClass::PhysicalStorageBuffer | StorageClass::Workgroup,
                    pointee,
                    ..
                } => {
                    layout.place(module, pointee, Placement::PACKED);
                }
                _ => layout.place(module, ty, Placement::FREE),
            }
        }
        module.types().for_each(|ty| layout.measure(module, &context.defaults, ty));
        layout
    }

    fn place(&mut self, module: &Module, ty: Type, placement: Placement) {
        if !matches!(module[ty], TypeKind::Array { .. } | TypeKind::RuntimeArray { .. } | TypeKind::Struct(_)) {
            return;
        }
        let placement = self.placements.get(&ty).map_or(placement, |known| known.and(placement));
        if self.placements.insert(ty, placement) == Some(placement) {
            return;
        }
        if let Some((element, placement)) = self.element(module, ty) {
            self.place(module, element, placement);
        }
        for (index, offset, next) in spans(module, ty) {
            let member = module.part_type(ty, index as u32).unwrap_or(Type::VOID);
            self.place(module, member, placement.at_multiples_of(offset | next.unwrap_or(0)));
        }
    }

    /// The element of an array that has a stride, and where it lies.
    pub(crate) fn element(&self, module: &Module, array: Type) -> Option<(Type, Placement)> {
        let (TypeKind::Array { element, stride, .. } | TypeKind::RuntimeArray { element, stride }) = module[array]
        else {
            return None;
        };
        let placement = self.placements.get(&array).copied().unwrap_or(Placement::FREE);
        Some((element, placement.at_multiples_of(stride?.into())))
    }

    fn measure(&mut self, module: &Module, defaults: &Defaults, ty: Type) {
        if self.extents.contains_key(&ty) {
            return;
        }
        if let Some((element, placement)) = self.element(module, ty) {
            self.measure(module, defaults, element);
            let (one, stride) = (self.extent(module, element, placement), stride_of(module, ty));
            let length =
                if let TypeKind::Array { length, .. } = module[ty] { defaults.number(module, length) } else { None };
            let (size, has_gaps) = (stride.saturating_mul(length.unwrap_or(1)), one.has_gaps || stride > one.size);
            self.extents.insert(ty, Extent { size, alignment: one.alignment, has_gaps });
        } else if let Some(data) = module.struct_data(ty) {
            self.extents.insert(ty, Extent { size: 1, alignment: 1, has_gaps: false });
            data.members.iter().for_each(|member| self.measure(module, defaults, member.ty));
            self.measure_struct(module, ty);
        }
    }

    fn measure_struct(&mut self, module: &Module, ty: Type) {
        let is_block = Decor::find(module.type_decorations(ty), Decoration::Block).is_some()
            || Decor::find(module.type_decorations(ty), Decoration::BufferBlock).is_some();
        let (mut members, mut whole) = (Vec::new(), Extent { size: 0, alignment: 1, has_gaps: false });
        for (index, offset, next) in spans(module, ty) {
            let member = module.part_type(ty, index as u32).unwrap_or(Type::VOID);
            let placement = self.placements[&ty].at_multiples_of(offset | next.unwrap_or(0));
            let mut extent = self.extent(module, member, placement);
            // Offsets stay where they are when a constant changes an array's length.
            let may_grow = has_specialized_length(module, member) && (next.is_some() || !is_block);
            let room = next.map_or(extent.size, |next| next - offset);
            let is_raw = may_grow || extent.size > room;
            if is_raw {
                extent = Extent { size: room, has_gaps: true, ..extent };
            }
            let padding = if whole.size.next_multiple_of(extent.alignment) == offset { 0 } else { offset - whole.size };
            whole = Extent {
                size: offset.saturating_add(extent.size),
                alignment: whole.alignment.max(extent.alignment),
                has_gaps: whole.has_gaps || extent.has_gaps || offset > whole.size,
            };
            members.push((index, MemberLayout { offset, padding, placement, extent, is_raw }));
        }
        if !members.is_empty() {
            let size = whole.size.checked_next_multiple_of(whole.alignment).unwrap_or(whole.size);
            self.extents.insert(ty, Extent { size, has_gaps: whole.has_gaps || size > whole.size, ..whole });
            members.sort_unstable_by_key(|&(index, _)| index);
            self.members.insert(ty, members.into_iter().map(|(_, member)| member).collect());
        }
    }

    fn extent(&self, module: &Module, ty: Type, placement: Placement) -> Extent {
        let dense = |size, alignment| Extent { size, alignment, has_gaps: false };
        match module[ty] {
            TypeKind::Vector { element, count } if placement.packs(module, ty) => {
                dense(natural_size(module, element) * u64::from(count), natural_size(module, element))
            }
            TypeKind::Matrix { column, count } => {
                dense(natural_size(module, column) * u64::from(count), natural_size(module, column))
            }
            _ => self.whole(ty).unwrap_or_else(|| dense(natural_size(module, ty), natural_size(module, ty))),
        }
    }

    /// That of a struct, or of an array with a stride.
    pub(crate) fn whole(&self, ty: Type) -> Option<Extent> {
        self.extents.get(&ty).copied()
    }

    /// In the module's order. A struct without offsets has none.
    pub(crate) fn members(&self, ty: Type) -> &[MemberLayout] {
        self.members.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// How many bytes lie between an array's elements. It is negative if they overlap.
    pub(crate) fn gap(&self, module: &Module, array: Type) -> i128 {
        self.element(module, array).map_or(0, |(element, placement)| {
            i128::from(stride_of(module, array)) - i128::from(self.extent(module, element, placement).size)
        })
    }
}

pub(crate) fn stride_of(module: &Module, array: Type) -> u64 {
    match module[array] {
        TypeKind::Array { stride, .. } | TypeKind::RuntimeArray { stride, .. } => stride.unwrap_or(0).into(),
        _ => 0,
    }
}

fn has_specialized_length(module: &Module, ty: Type) -> bool {
    matches!(module[ty], TypeKind::Array { length, .. } if !module.is_constant(length))
}
