//! The parts of a buffer, by the type and layout that the shader gives it.

use scoria_interface::{Length, Scalar, Type, TypeId, Types, scalar_json};
use scoria_spirv::Decoration;
use serde_json::Value;

/// A value at some offset of a buffer.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    types: &'a Types,
    offset: u64,
    shape: Shape,
    /// The stride of the matrices here, and whether it runs between their rows.
    matrix: (u64, bool),
}

#[derive(Clone, Copy)]
enum Shape {
    Scalar(Scalar),
    Vector { scalar: Scalar, count: u32, step: u64 },
    Matrix { scalar: Scalar, rows: u32, columns: u32 },
    Array { element: TypeId, length: Length, stride: u64 },
    Struct(TypeId),
}

pub(super) fn byte_size(scalar: Scalar) -> u64 {
    scalar.width().div_ceil(8).into()
}

impl<'a> Place<'a> {
    /// The whole of a buffer that is bound to a block, or to an array of them.
    pub(super) fn of_block(types: &'a Types, ty: TypeId) -> Self {
        Self { types, offset: 0, shape: Shape::Struct(types.unwrap_arrays(ty).0), matrix: (0, false) }
    }

    fn at(self, distance: u64, shape: Shape) -> Self {
        Self { offset: self.offset.saturating_add(distance), shape, ..self }
    }

    fn shape_of(self, ty: TypeId) -> Shape {
        match self.types[ty] {
            Type::Numeric { scalar, rows: 1, .. } => Shape::Scalar(scalar),
            Type::Numeric { scalar, rows, columns: 1 } => {
                Shape::Vector { scalar, count: rows, step: byte_size(scalar) }
            }
            Type::Numeric { scalar, rows, columns } => Shape::Matrix { scalar, rows, columns },
            Type::Array { element, length, stride } => {
                Shape::Array { element, length, stride: stride.unwrap_or(1).max(1).into() }
            }
            Type::Pointer { .. } => Shape::Scalar(Scalar::U64),
            _ => Shape::Struct(ty),
        }
    }

    /// A member, an element, a column or a component. An unsized array has them all.
    fn part(self, index: u64) -> Option<Self> {
        let (count, distance, shape) = match self.shape {
            Shape::Scalar(_) => return None,
            Shape::Vector { scalar, count, step } => (Some(count), step, Shape::Scalar(scalar)),
            Shape::Matrix { scalar, rows, columns } => {
                let ((stride, is_row_major), size) = (self.matrix, byte_size(scalar));
                let (between_columns, step) = if is_row_major { (size, stride) } else { (stride, size) };
                (Some(columns), between_columns, Shape::Vector { scalar, count: rows, step })
            }
            Shape::Array { element, length, stride } => (length.count(), stride, self.shape_of(element)),
            Shape::Struct(ty) => {
                let member = self.types.block(ty)?.members.get(usize::try_from(index).ok()?)?;
                let stride = member.decorations.get(Decoration::MatrixStride).unwrap_or(0);
                let matrix = (stride.into(), member.decorations.has(Decoration::RowMajor));
                return Some(Self { matrix, ..self.at(member.offset()?.into(), self.shape_of(member.ty)) });
            }
        };
        count.is_none_or(|count| index < count.into()).then(|| self.at(distance.saturating_mul(index), shape))
    }

    fn parts(self) -> impl Iterator<Item = Self> {
        (0..).map_while(move |index| self.part(index))
    }

    fn member_names(self) -> Option<impl Iterator<Item = &'a str>> {
        let Shape::Struct(ty) = self.shape else { return None };
        Some(self.types.block(ty)?.members.iter().map(|member| member.name.as_str()))
    }

    /// The part that a path such as `lights[1].color` leads to.
    pub(super) fn find(self, path: &str) -> Option<Self> {
        path.split(['.', '[']).try_fold(self, |place, step| match step.strip_suffix(']') {
            Some(index) if place.member_names().is_none() => place.part(index.parse().ok()?),
            _ => place.part(place.member_names()?.position(|name| name == step)? as u64),
        })
    }

    /// The offset and the type of each scalar, in order. With an unsized array it never ends.
    pub(super) fn scalars(self) -> Box<dyn Iterator<Item = (u64, Scalar)> + 'a> {
        match self.shape {
            Shape::Scalar(scalar) => Box::new(std::iter::once((self.offset, scalar))),
            Shape::Array { element, .. } if self.types.size(element) == 0 => Box::new(std::iter::empty()),
            _ => Box::new(self.parts().flat_map(Self::scalars)),
        }
    }

    /// The offset and the stride of a block's unsized array.
    pub(super) fn unsized_array(self) -> Option<(u64, u64)> {
        let last = self.parts().last()?;
        if let Shape::Array { length: Length::Unsized, stride, .. } = last.shape {
            Some((last.offset, stride))
        } else {
            None
        }
    }

    /// The value here. Arrays end where the buffer does, and any other scalar beyond it is null.
    pub(super) fn read(self, buffer: &[u8]) -> Value {
        if let Shape::Scalar(scalar) = self.shape {
            return read_scalar(buffer, self.offset, scalar).unwrap_or_default();
        }
        match self.member_names() {
            Some(names) => names.zip(self.parts()).map(|(name, part)| (name, part.read(buffer))).collect(),
            None => self
                .parts()
                .take_while(|part| part.offset < buffer.len() as u64)
                .map(|part| part.read(buffer))
                .collect(),
        }
    }
}

pub(super) fn read_scalar(buffer: &[u8], offset: u64, scalar: Scalar) -> Option<Value> {
    let bytes = buffer.get(usize::try_from(offset).ok()?..)?.get(..byte_size(scalar) as usize)?;
    Some(scalar_json(scalar, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))))
}
