//! Where the bytes of a block lie: sizes, alignments, strides and offsets under each packing.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{Member, Scalar, Shape, StructId, Type, TypeKind, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    /// As `Std140`, but a vector need only be aligned to its components, unless they are 64 bits wide, and keep
    /// within 16 bytes.
    Relaxed140,
    /// As `Std430`, likewise.
    Relaxed430,
    /// As `Registers`, but a struct takes the room that it does under `Std140`.
    Roomy140,
    /// As `Relaxed430`, but a struct takes the room that it does under `Std430`.
    Roomy430,
    /// Direct3D's constant registers: as `Relaxed140`, but nothing is padded at its end.
    Registers,
}

impl Packing {
    fn pads_ends(self) -> bool {
        !matches!(self, Self::Scalar | Self::Registers | Self::Roomy140)
    }

    /// Whether a vector whose components have this size is aligned only to those.
    fn relaxes(self, component: u32) -> bool {
        self == Self::Registers || !matches!(self, Self::Std140 | Self::Std430 | Self::Scalar) && component <= 4
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub packing: Packing,
    pub row_major: bool,
}

impl Layout {
    pub fn of_member(self, member: &Member) -> Self {
        Self { row_major: member.row_major.unwrap_or(self.row_major), ..self }
    }

    /// The alignment of an array or struct whose contents are aligned to `align`.
    fn aggregate_align(self, align: u32) -> u32 {
        match self.packing {
            Packing::Registers => 16,
            Packing::Std140 | Packing::Relaxed140 | Packing::Roomy140 => align.max(16),
            _ => align,
        }
    }

    fn vector(self, bytes: u32, count: u32) -> Footprint {
        let aligned_count = if self.packing == Packing::Scalar { 1 } else { count.next_power_of_two().min(4) };
        Footprint { size: bytes.saturating_mul(count), align: bytes * aligned_count, stride: bytes }
    }

    fn array(self, element: Footprint, count: u32) -> Footprint {
        let align = self.aggregate_align(element.align);
        let stride = round_up(element.size, align);
        let last = if self.packing.pads_ends() { stride } else { element.size };
        Footprint { size: stride.saturating_mul(count.saturating_sub(1)).saturating_add(last), align, stride }
    }

    pub(crate) fn numeric(self, shape: Shape) -> Footprint {
        if !shape.is_matrix() {
            return self.vector(bytes(shape.scalar), shape.rows);
        }
        let (count, width) = if self.row_major { (shape.rows, shape.columns) } else { (shape.columns, shape.rows) };
        self.array(self.vector(bytes(shape.scalar), width), count)
    }
}

/// The room that a type takes. Sizes stop at `u32::MAX`.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub size: u32,
    pub align: u32,
    /// The distance between an array's elements, or between a matrix's columns or rows.
    pub stride: u32,
}

/// A boolean is stored as a 32-bit integer.
fn bytes(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool { 4 } else { scalar.width().div_ceil(8) }
}

fn round_up(size: u32, align: u32) -> u32 {
    size.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

/// Where a vector goes if it need not be aligned to its whole size.
fn relaxed_offset(start: u32, vector: Footprint) -> u32 {
    let offset = round_up(start, vector.stride);
    if offset % 16 + vector.size > 16 { round_up(offset, 16) } else { offset }
}

/// A struct's footprint, and the offset of each member.
type LaidOut = (Footprint, Rc<[u32]>);

/// Lays out types, and each struct once for each layout.
#[derive(Default)]
pub struct Layouts {
    structs: FxHashMap<(StructId, Layout), LaidOut>,
}

impl Layouts {
    /// A specialized length counts as its default, and an unknown one as 1.
    pub fn footprint(&mut self, types: &Types, ty: Type, layout: Layout) -> Footprint {
        if let Some(shape) = ty.shape() {
            return layout.numeric(shape);
        }
        let count = types.length(ty).and_then(|length| length.nominal()).unwrap_or(1);
        match (types.kind(ty), types.scalar(ty)) {
            (TypeKind::Array(element, _), _) => layout.array(self.footprint(types, element, layout), count),
            (TypeKind::Struct(id), _) => self.of_struct(types, id, layout).0,
            (_, Some(scalar)) => layout.vector(bytes(scalar), count),
            _ => Footprint { size: 8, align: 8, stride: 0 },
        }
    }

    pub fn offsets(&mut self, types: &Types, id: StructId, layout: Layout) -> Rc<[u32]> {
        self.of_struct(types, id, layout).1
    }

    /// Where a member goes when the one before it ends at `next`, and the room that it takes.
    pub fn place(&mut self, types: &Types, member: &Member, layout: Layout, next: u32) -> (u32, Footprint) {
        let (own, start) = (self.footprint(types, member.ty, layout.of_member(member)), member.offset.unwrap_or(next));
        match member.ty.is_vector() && layout.packing.relaxes(own.stride) {
            true => (relaxed_offset(start, own), own),
            false => (round_up(start, own.align.max(member.align.unwrap_or(1))), own),
        }
    }

    fn of_struct(&mut self, types: &Types, id: StructId, layout: Layout) -> LaidOut {
        if let Some(known) = self.structs.get(&(id, layout)) {
            return known.clone();
        }
        let (mut next, mut end, mut align) = (0, 0, layout.aggregate_align(1));
        let place = |member: &Member| {
            let (offset, own) = self.place(types, member, layout, next);
            next = offset.saturating_add(own.size);
            (end, align) = (next.max(end), own.align.max(align));
            offset
        };
        let offsets: Rc<[u32]> = types[id].members.iter().map(place).collect();
        let size = match layout.packing {
            Packing::Roomy140 => self.of_struct(types, id, Layout { packing: Packing::Std140, ..layout }).0.size,
            Packing::Roomy430 => self.of_struct(types, id, Layout { packing: Packing::Std430, ..layout }).0.size,
            packing if packing.pads_ends() => round_up(end, align),
            _ => end,
        };
        let laid_out = (Footprint { size, align, stride: 0 }, offsets);
        self.structs.insert((id, layout), laid_out.clone());
        laid_out
    }
}
