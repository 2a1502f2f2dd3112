//! Where a type's scalars lie in memory: as its decorations say, and else packed with parts on whole words.

use scoria_ir::eval::Scalar;
use scoria_ir::{Member, Type, TypeKind};
use scoria_spirv::Decoration;

use super::{Compiled, Compiler};

/// The most scalars in one value.
const MOST_FIELDS: usize = 1 << 18;

/// How the matrices under a struct's member are stored. A column of a row-major one is a strided vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MatrixLayout {
    stride: Option<u32>,
    is_row_major: bool,
}

impl MatrixLayout {
    pub(crate) const NATURAL: Self = Self { stride: None, is_row_major: false };

    fn of(member: &Member) -> Self {
        let stride = member.decoration(Decoration::MatrixStride).and_then(|decor| decor.literal());
        Self { stride, is_row_major: stride.is_some() && member.decoration(Decoration::RowMajor).is_some() }
    }
}

/// One scalar, handle or pointer of a value in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub offset: u32,
    pub bytes: u32,
    pub scalar: Scalar,
}

fn bytes_of(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool { 4 } else { scalar.width().div_ceil(8) }
}

impl Compiler<'_> {
    fn too_large(&self) -> crate::Error {
        self.unsupported("a type of over 4 GiB")
    }

    /// The distance between the parts of a vector, matrix or array.
    pub(crate) fn stride(&self, ty: Type, matrix: MatrixLayout) -> Compiled<u32> {
        match (self.module[ty], matrix.stride) {
            (TypeKind::Vector { .. }, Some(stride)) if matrix.is_row_major => Ok(stride),
            (TypeKind::Vector { element, .. }, _) => self.size_of(element, MatrixLayout::NATURAL),
            (TypeKind::Matrix { column, .. }, Some(_)) if matrix.is_row_major => {
                self.stride(column, MatrixLayout::NATURAL)
            }
            (TypeKind::Matrix { .. }, Some(stride))
            | (TypeKind::Array { stride: Some(stride), .. } | TypeKind::RuntimeArray { stride: Some(stride), .. }, _) => {
                Ok(stride)
            }
            (
                TypeKind::Matrix { column: part, .. }
                | TypeKind::Array { element: part, .. }
                | TypeKind::RuntimeArray { element: part, .. },
                _,
            ) => self.size_of(part, matrix)?.checked_next_multiple_of(4).ok_or_else(|| self.too_large()),
            _ => Err(self.unsupported(format_args!("indexing the type {}", self.module.type_text(ty)))),
        }
    }

    /// The offset and the matrix layout of each member.
    pub(crate) fn members(&self, members: &[Member]) -> Compiled<Vec<(u32, MatrixLayout)>> {
        let mut end = 0u32;
        let place = |member: &Member| {
            let (declared, matrix) =
                (member.decoration(Decoration::Offset).and_then(|decor| decor.literal()), MatrixLayout::of(member));
            if let Some(offset) = declared {
                return Ok((offset, matrix));
            }
            let next =
                end.checked_add(self.size_of(member.ty, matrix)?).and_then(|next| next.checked_next_multiple_of(4));
            Ok((std::mem::replace(&mut end, next.ok_or_else(|| self.too_large())?), matrix))
        };
        members.iter().map(place).collect()
    }

    /// The end of its last byte. An array without a length counts as empty.
    pub(crate) fn size_of(&self, ty: Type, matrix: MatrixLayout) -> Compiled<u32> {
        let module = self.module;
        let size = match module[ty] {
            TypeKind::Void | TypeKind::RuntimeArray { .. } => Some(0),
            TypeKind::Scalar(scalar) => Some(bytes_of(scalar)),
            TypeKind::Image(_) | TypeKind::Sampler => Some(4),
            TypeKind::SampledImage(_) | TypeKind::Pointer { .. } => Some(8),
            TypeKind::Struct(id) => {
                let mut end = Some(0u32);
                for (member, (offset, matrix)) in module[id].members.iter().zip(self.members(&module[id].members)?) {
                    end = end.zip(offset.checked_add(self.size_of(member.ty, matrix)?)).map(|(a, b)| a.max(b));
                }
                end
            }
            TypeKind::Other { op, .. } => return Err(self.unsupported(op)),
            TypeKind::Vector { element: part, .. }
            | TypeKind::Matrix { column: part, .. }
            | TypeKind::Array { element: part, .. } => {
                let last = module.part_count(ty).unwrap_or(0).saturating_sub(1).checked_mul(self.stride(ty, matrix)?);
                last.zip(Some(self.size_of(part, matrix)?)).and_then(|(last, size)| last.checked_add(size))
            }
        };
        size.ok_or_else(|| self.too_large())
    }

    /// The scalars of a value, in order.
    pub(crate) fn fields(&self, ty: Type, matrix: MatrixLayout) -> Compiled<Vec<Field>> {
        let mut fields = Vec::new();
        self.add_fields(ty, matrix, 0, &mut fields).map(|()| fields)
    }

    fn add_fields(&self, ty: Type, matrix: MatrixLayout, offset: u32, fields: &mut Vec<Field>) -> Compiled<()> {
        let module = self.module;
        let field = |offset: u32, scalar: Scalar| Field { offset, bytes: bytes_of(scalar), scalar };
        match module[ty] {
            _ if fields.len() > MOST_FIELDS => {
                return Err(self.unsupported(format_args!("a value of over {MOST_FIELDS} scalars")));
            }
            TypeKind::Void => {}
            TypeKind::Scalar(scalar) => fields.push(field(offset, scalar)),
            TypeKind::Image(_) | TypeKind::Sampler => fields.push(field(offset, Scalar::U32)),
            TypeKind::SampledImage(_) => {
                fields.extend([field(offset, Scalar::U32), field(offset.wrapping_add(4), Scalar::U32)])
            }
            TypeKind::Pointer { .. } => fields.push(field(offset, Scalar::U64)),
            TypeKind::Struct(id) => {
                for (member, (start, matrix)) in module[id].members.iter().zip(self.members(&module[id].members)?) {
                    self.add_fields(member.ty, matrix, offset.wrapping_add(start), fields)?;
                }
            }
            TypeKind::Other { op, .. } => return Err(self.unsupported(op)),
            TypeKind::RuntimeArray { .. } => return Err(self.unsupported("an array without a length as a value")),
            TypeKind::Vector { element: part, .. }
            | TypeKind::Matrix { column: part, .. }
            | TypeKind::Array { element: part, .. } => {
                let stride = self.stride(ty, matrix)?;
                for index in 0..module.part_count(ty).unwrap_or(0).min(MOST_FIELDS as u32 + 2) {
                    self.add_fields(part, matrix, offset.wrapping_add(index.wrapping_mul(stride)), fields)?;
                }
            }
        }
        Ok(())
    }

    /// How many registers a value takes.
    pub(crate) fn reg_count(&self, ty: Type) -> usize {
        let module = self.module;
        match module[ty] {
            TypeKind::SampledImage(_) => 2,
            TypeKind::Struct(id) => module[id].members.iter().map(|member| self.reg_count(member.ty)).sum(),
            _ => module
                .part_count(ty)
                .zip(module.part_type(ty, 0))
                .map_or(1, |(count, part)| count as usize * self.reg_count(part)),
        }
    }
}
