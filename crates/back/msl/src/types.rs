//! Types. In a type with a layout, every vector is packed and every gap is spelled out, so that no rule of Metal's
//! about alignment can move anything.

use std::fmt::Write;

use scoria_ir::eval::{self, Scalar};
use scoria_ir::{Decor, Member, Module, Operand, Type, TypeKind, Value};
use scoria_spirv::{Decoration, Op, StorageClass};
use scoria_text::{Namer, Result};

use crate::printer::Printer;
use crate::{names, unsupported};

/// How the vectors and matrices in a type are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Plain,
    /// Vectors are packed.
    Packed,
    /// A matrix is an array of packed vectors, this many bytes apart.
    Matrix {
        stride: u32,
        row_major: bool,
    },
}

impl Storage {
    pub(crate) fn of_member(member: &Member) -> Self {
        match member.decoration(Decoration::MatrixStride).and_then(Decor::literal) {
            Some(stride) => Self::Matrix { stride, row_major: member.decoration(Decoration::RowMajor).is_some() },
            None if member.decoration(Decoration::Offset).is_some() => Self::Packed,
            None => Self::Plain,
        }
    }

    /// That of an array's elements.
    pub(crate) fn of_element(self, stride: Option<u32>) -> Self {
        match (self, stride) {
            (Self::Matrix { .. }, _) => self,
            (_, Some(_)) => Self::Packed,
            (_, None) => Self::Plain,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct StructInfo {
    name: String,
    pub(crate) member_names: Vec<String>,
    /// The index of the member in each field, in order; none for padding. It is empty until the struct is defined.
    pub(crate) fields: Vec<Option<usize>>,
}

pub(crate) fn address_space(class: StorageClass) -> &'static str {
    match class {
        StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer | StorageClass::Uniform => "device",
        StorageClass::Workgroup => "threadgroup",
        StorageClass::PushConstant => "constant",
        _ => "thread",
    }
}

/// A pointer or a reference to `ty` in a storage class. The address space of a pointer goes after it.
pub(crate) fn indirect(ty: &str, class: StorageClass, sigil: char) -> String {
    let space = address_space(class);
    if ty.ends_with('*') { format!("{ty} {space}{sigil}") } else { format!("{space} {ty}{sigil}") }
}

pub(crate) fn scalar_name(scalar: Scalar) -> Result<&'static str> {
    Ok(match scalar {
        Scalar::Bool => "bool",
        Scalar::I8 => "char",
        Scalar::U8 => "uchar",
        Scalar::I16 => "short",
        Scalar::U16 => "ushort",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F16 => "half",
        Scalar::F32 => "float",
        Scalar::F64 => return Err(unsupported("a 64-bit float")),
        other => return Err(unsupported(format_args!("the float type {other:?}"))),
    })
}

pub(crate) fn vector_name(scalar: Scalar, count: u32) -> Result<String> {
    match count {
        1 => scalar_name(scalar).map(str::to_owned),
        2..=4 => Ok(format!("{}{count}", scalar_name(scalar)?)),
        _ => Err(unsupported(format_args!("a vector of {count} components"))),
    }
}

/// An integer constant's value, with specialization constants at their defaults.
pub(crate) fn default_bits(module: &Module, constant: Value) -> Option<u64> {
    fn within(module: &Module, constant: Value, depth: u32) -> Option<u64> {
        let operand = |value: Value| {
            Some((module.as_scalar(module.type_of(value))?, within(module, value, depth.checked_sub(1)?)?))
        };
        match (module[constant].op, module.operands(constant)) {
            (Op::SpecConstantOp, &[Operand::Literal(op), Operand::Value(a), Operand::Value(b)]) => {
                operand(a).and_then(|(scalar, a)| eval::binary(Op(op as u16), scalar, a, operand(b)?.1))
            }
            _ => module.held_bits(constant),
        }
    }
    /// Expressions share their parts, so the work can double at each level.
    const MAX_DEPTH: u32 = 12;
    within(module, constant, MAX_DEPTH)
}

fn offset_of(member: &Member) -> Option<u64> {
    member.decoration(Decoration::Offset).and_then(Decor::literal).map(u64::from)
}

impl Printer<'_> {
    pub(crate) fn lanes_of(&self, ty: Type) -> Result<(Scalar, u32)> {
        self.module.lanes(ty).ok_or_else(|| unsupported("arithmetic on what is neither a scalar nor a vector"))
    }

    pub(crate) fn scalar_of(&self, ty: Type) -> Result<Scalar> {
        self.lanes_of(ty).map(|(scalar, _)| scalar)
    }

    /// A matrix as it is stored: its scalar, how many vectors there are, and their length.
    pub(crate) fn matrix_shape(&self, column: Type, count: u32, row_major: bool) -> Result<(Scalar, u32, u32)> {
        let (scalar, rows) = self.lanes_of(column)?;
        Ok(if row_major { (scalar, rows, count) } else { (scalar, count, rows) })
    }

    /// The size and the alignment of a type with a layout.
    pub(crate) fn measure(&self, ty: Type, storage: Storage) -> (u64, u64) {
        let module = self.module;
        match (module[ty], storage) {
            (TypeKind::Matrix { column, count }, Storage::Matrix { stride, row_major }) => {
                let vectors = if row_major { module.part_count(column).unwrap_or(1) } else { count };
                (u64::from(vectors) * u64::from(stride), self.measure(column, storage).1)
            }
            (TypeKind::Matrix { column, count }, _) => {
                let ((_, align), rows) = (self.measure(column, storage), module.part_count(column).unwrap_or(1));
                (align * u64::from(count * rows.next_power_of_two()), align)
            }
            (TypeKind::Array { element, stride, .. } | TypeKind::RuntimeArray { element, stride }, _) => {
                let (size, align) = self.measure(element, storage);
                let length =
                    if let TypeKind::Array { length, .. } = module[ty] { default_bits(module, length) } else { None };
                (stride.map_or(size, u64::from).saturating_mul(length.unwrap_or(1)), align)
            }
            (TypeKind::Struct(id), _) => {
                let (end, align) = module[id].members.iter().fold((1, 1), |(end, most), member| {
                    let (size, align) = self.measure(member.ty, Storage::of_member(member));
                    (u64::max(end, offset_of(member).unwrap_or(0).saturating_add(size)), u64::max(most, align))
                });
                (end.checked_next_multiple_of(align).unwrap_or(end), align)
            }
            _ => module.lanes(ty).map_or((8, 8), |(scalar, count)| {
                let bytes = u64::from(scalar.width().div_ceil(8));
                (bytes * u64::from(count), bytes)
            }),
        }
    }

    /// Whether the elements of an array are followed by padding. An array of matrices has its layout only in a member.
    pub(crate) fn is_padded(&self, element: Type, storage: Storage, stride: Option<u32>) -> bool {
        let lacks_layout = storage == Storage::Packed
            && matches!(self.module[self.module.strip_arrays(element)], TypeKind::Matrix { .. });
        !lacks_layout && stride.is_some_and(|stride| u64::from(stride) > self.measure(element, storage).0)
    }

    fn element_type(&mut self, element: Type, storage: Storage, stride: Option<u32>) -> Result<String> {
        let name = self.stored_type(element, storage)?;
        match stride {
            Some(stride) if self.is_padded(element, storage, Some(stride)) => {
                Ok(format!("spvPadded<{name}, {stride}>"))
            }
            Some(stride)
                if self.module.struct_data(element).is_some()
                    && u64::from(stride) < self.measure(element, storage).0 =>
            {
                Err(unsupported(format_args!("an array of `{name}` whose elements overlap")))
            }
            _ => Ok(name),
        }
    }

    pub(crate) fn stored_type(&mut self, ty: Type, storage: Storage) -> Result<String> {
        let module = self.module;
        if matches!(module.as_scalar(ty), Some(Scalar::I64 | Scalar::U64)) {
            self.require_version(2, 2, "a 64-bit integer")?;
        }
        Ok(match (module[ty], storage) {
            (TypeKind::Void, _) => "void".into(),
            (TypeKind::Scalar(scalar), _) => scalar_name(scalar)?.into(),
            (TypeKind::Vector { count, .. }, _) => {
                format!(
                    "{}{}",
                    if storage == Storage::Plain { "" } else { "packed_" },
                    vector_name(self.scalar_of(ty)?, count)?
                )
            }
            (TypeKind::Matrix { column, count }, Storage::Matrix { stride, row_major }) => {
                let (scalar, vectors, length) = self.matrix_shape(column, count, row_major)?;
                let vector = format!("packed_{}", vector_name(scalar, length)?);
                let vector = if stride * 8 > scalar.width() * length {
                    format!("spvPadded<{vector}, {stride}>")
                } else {
                    vector
                };
                format!("spvArray<{vector}, {vectors}>")
            }
            (TypeKind::Matrix { column, count }, _) => {
                let (scalar, rows) = self.lanes_of(column)?;
                format!("{}{count}x{rows}", scalar_name(scalar)?)
            }
            (TypeKind::Array { element, length, stride }, _) => {
                let length = module
                    .as_u32(length)
                    .map_or_else(|| self.value(length).map(|it| it.to_string()), |n| Ok(n.to_string()))?;
                format!("spvArray<{}, {length}>", self.element_type(element, storage.of_element(stride), stride)?)
            }
            (TypeKind::Struct(_), _) => self.define_struct(ty)?,
            (TypeKind::Pointer { class, pointee, .. }, _) => {
                let is_laid_out = address_space(class) == "device";
                if class == StorageClass::PhysicalStorageBuffer {
                    self.require_version(2, 2, "a buffer reference")?;
                }
                let pointee = match module[pointee] {
                    TypeKind::Struct(_) => self.announce_struct(pointee),
                    _ if is_laid_out && matches!(module[module.strip_arrays(pointee)], TypeKind::Matrix { .. }) => {
                        return Err(unsupported("a variable pointer to a matrix in a buffer"));
                    }
                    _ => self.stored_type(pointee, if is_laid_out { Storage::Packed } else { Storage::Plain })?,
                };
                indirect(&pointee, class, '*')
            }
            (TypeKind::RuntimeArray { .. }, _) => return Err(unsupported("an unsized array outside a block")),
            (TypeKind::Other { op, .. }, _) => return Err(unsupported(op)),
            _ => return Err(unsupported("an image or a sampler that is chosen at run time")),
        })
    }

    fn name_struct(&mut self, ty: Type) -> &StructInfo {
        let module = self.module;
        self.structs.entry(ty).or_insert_with(|| {
            let (data, mut members) = (module.struct_data(ty), Namer::new(names::is_reserved));
            let name = self.namer.name(data.and_then(|data| data.name).map_or("Struct", |name| &module[name]));
            // A member would hide a type of the same name from the members after it.
            for member in data.iter().flat_map(|data| &data.members) {
                let inner = module.struct_data(module.strip_arrays(module.pointee(member.ty).unwrap_or(member.ty)));
                inner.and_then(|inner| inner.name).map(|name| members.name(&module[name]));
            }
            let member_name = |member: &Member| members.name(member.name.map_or("m", |name| &module[name]));
            StructInfo {
                name,
                member_names: data.iter().flat_map(|data| &data.members).map(member_name).collect(),
                fields: Vec::new(),
            }
        })
    }

    /// The name of a struct that a pointer type needs, perhaps before the struct can be defined.
    fn announce_struct(&mut self, ty: Type) -> String {
        let StructInfo { name, fields, .. } = self.name_struct(ty).clone();
        if fields.is_empty() && !self.pending_structs.contains(&ty) {
            _ = writeln!(self.forward_declarations, "struct {name};");
            self.pending_structs.push(ty);
        }
        name
    }

    pub(crate) fn define_struct(&mut self, ty: Type) -> Result<String> {
        let info = self.name_struct(ty);
        if !info.fields.is_empty() {
            return Ok(info.name.clone());
        }
        let (StructInfo { name, member_names, mut fields }, module) = (info.clone(), self.module);
        let mut members: Vec<_> = module.struct_data(ty).iter().flat_map(|data| &data.members).enumerate().collect();
        members.sort_by_key(|(_, member)| offset_of(member));
        let (mut text, mut end) = (format!("struct {name} {{\n"), Some(0));
        for (index, member) in members {
            let (storage, member_name) = (Storage::of_member(member), &member_names[index]);
            if let Some(offset) = offset_of(member) {
                let gap = end.and_then(|end| offset.checked_sub(end));
                let gap = gap.ok_or_else(|| {
                    unsupported(format_args!("`{name}.{member_name}`, which the member before it may overlap,"))
                })?;
                if gap > 0 {
                    _ = writeln!(text, "    char spvPadding{offset}[{gap}];");
                    fields.push(None);
                }
                let is_fixed =
                    !matches!(module[member.ty], TypeKind::Array { length, .. } if !module.is_constant(length));
                end = is_fixed.then(|| offset.saturating_add(self.measure(member.ty, storage).0));
            }
            _ = match module[member.ty] {
                TypeKind::RuntimeArray { element, stride } => {
                    writeln!(
                        text,
                        "    {} {member_name}[1];",
                        self.element_type(element, storage.of_element(stride), stride)?
                    )
                }
                _ => writeln!(text, "    {} {member_name};", self.stored_type(member.ty, storage)?),
            };
            fields.push(Some(index));
        }
        if fields.is_empty() {
            text.push_str("    char spvPadding0[1];\n");
            fields.push(None);
        }
        self.declarations += &(text + "};\n\n");
        self.structs.insert(ty, StructInfo { name: name.clone(), member_names, fields });
        Ok(name)
    }
}
