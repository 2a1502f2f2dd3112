//! A module's types, with their sizes and their names in GLSL.

use std::fmt::Write;
use std::ops::Index;

use rustc_hash::FxHashMap;
use scoria_ir::eval::Scalar;
use scoria_spirv::{Decoration, Dim, ImageFormat, Op};

use super::{Constant, Decorations, ReflectError};

/// With these limits, walking a type by recursion is safe and quick.
pub(super) const MAX_DEPTH: u32 = 512;
pub(super) const MAX_NESTED_MEMBERS: u64 = 1 << 20;

const POINTER_BYTES: u64 = 8;

/// A type's id in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u32);

#[derive(Clone, Debug)]
pub enum Type {
    /// A scalar, a vector (one column) or a matrix.
    Numeric {
        scalar: Scalar,
        rows: u32,
        columns: u32,
    },
    Array {
        element: TypeId,
        length: Length,
        stride: Option<u32>,
    },
    Struct(Struct),
    Image(Image),
    Sampler,
    Pointer {
        pointee: TypeId,
    },
    /// Any other type, by the opcode that declares it.
    Other(Op),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Sized(Constant),
    Unsized,
}

impl Length {
    /// The number of elements, with specialization constants at their defaults.
    pub fn count(self) -> Option<u32> {
        if let Self::Sized(constant) = self { constant.value } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Option<String>,
    pub members: Vec<Member>,
    pub decorations: Decorations,
}

#[derive(Clone, Debug)]
pub struct Member {
    /// `_m` and its index, where the module gives no name.
    pub name: String,
    pub ty: TypeId,
    pub decorations: Decorations,
}

impl Member {
    pub fn offset(&self) -> Option<u32> {
        self.decorations.get(Decoration::Offset)
    }
}

/// An image, with or without a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub scalar: Scalar,
    pub dim: Dim,
    pub is_depth: bool,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub is_storage: bool,
    pub has_sampler: bool,
    pub format: ImageFormat,
}

#[derive(Clone, Copy, Debug, Default)]
struct Measures {
    size: u64,
    depth: u32,
    nested_members: u64,
}

/// Indexed by an id that is no type, it gives `Other(Op::Nop)`.
#[derive(Clone, Debug, Default)]
pub struct Types(FxHashMap<TypeId, (Type, Measures)>);

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        self.0.get(&id).map_or(&Type::Other(Op::Nop), |(ty, _)| ty)
    }
}

impl Types {
    pub(super) fn contains(&self, id: TypeId) -> bool {
        self.0.contains_key(&id)
    }

    /// Adds a type whose elements and members have been added.
    pub(super) fn insert(&mut self, id: TypeId, ty: Type) -> Result<(), ReflectError> {
        let measures = self.measure(&ty);
        if measures.depth > MAX_DEPTH || measures.nested_members > MAX_NESTED_MEMBERS {
            return Err(ReflectError::TypeTooComplex { id: id.0 });
        }
        self.0.insert(id, (ty, measures));
        Ok(())
    }

    fn measures(&self, id: TypeId) -> Measures {
        // A part that has not been added yet is a pointer that was declared forward.
        self.0.get(&id).map_or(Measures { size: POINTER_BYTES, ..Measures::default() }, |&(_, measures)| measures)
    }

    fn measure(&self, ty: &Type) -> Measures {
        let flat = |size| Measures { size, ..Measures::default() };
        match *ty {
            Type::Numeric { scalar, rows, columns } => {
                let bytes = if scalar == Scalar::Bool { 4 } else { scalar.width().div_ceil(8) };
                flat((u64::from(rows) * u64::from(columns)).saturating_mul(bytes.into()))
            }
            Type::Pointer { .. } => flat(POINTER_BYTES),
            Type::Array { element, length, stride } => {
                let element = self.measures(element);
                let size = stride.map_or(element.size, u64::from).saturating_mul(length.count().unwrap_or(0).into());
                Measures { size, depth: element.depth + 1, ..element }
            }
            Type::Struct(Struct { ref members, .. }) => members.iter().fold(flat(0), |total, member| {
                let part = self.measures(member.ty);
                let end = member.offset().map_or(total.size, u64::from).saturating_add(self.member_size(member));
                Measures {
                    size: total.size.max(end),
                    depth: total.depth.max(part.depth + 1),
                    nested_members: total.nested_members + part.nested_members + 1,
                }
            }),
            Type::Image(_) | Type::Sampler | Type::Other(_) => flat(0),
        }
    }

    /// The bytes from a type's start to the end of its last member. An unsized array has none, and a type without a
    /// layout is packed.
    pub fn size(&self, id: TypeId) -> u64 {
        self.measures(id).size
    }

    /// Like [`Self::size`], with the stride that a matrix takes from the member that holds it.
    pub fn member_size(&self, member: &Member) -> u64 {
        match (&self[member.ty], member.decorations.get(Decoration::MatrixStride)) {
            (&Type::Numeric { rows, columns: columns @ 2.., .. }, Some(stride)) => {
                u64::from(stride) * u64::from(if member.decorations.has(Decoration::RowMajor) { rows } else { columns })
            }
            _ => self.size(member.ty),
        }
    }

    pub(super) fn scalar(&self, id: TypeId) -> Option<Scalar> {
        if let Type::Numeric { scalar, rows: 1, .. } = self[id] { Some(scalar) } else { None }
    }

    /// The type under any arrays, and their lengths from the outermost in.
    pub fn unwrap_arrays(&self, mut id: TypeId) -> (TypeId, Vec<Length>) {
        let mut lengths = Vec::new();
        while let Type::Array { element, length, .. } = self[id] {
            lengths.push(length);
            id = element;
        }
        (id, lengths)
    }

    /// The struct that the type is, or is an array of.
    pub fn block(&self, id: TypeId) -> Option<&Struct> {
        if let Type::Struct(block) = &self[self.unwrap_arrays(id).0] { Some(block) } else { None }
    }

    /// Every struct, in order of id.
    pub fn structs(&self) -> Vec<(TypeId, &Struct)> {
        let as_struct = |&id: &TypeId| if let Type::Struct(found) = &self[id] { Some((id, found)) } else { None };
        let mut structs: Vec<_> = self.0.keys().filter_map(as_struct).collect();
        structs.sort_unstable_by_key(|&(id, _)| id);
        structs
    }

    /// The type as GLSL writes it, with `*` after what a buffer reference points to.
    pub fn name(&self, id: TypeId) -> String {
        let (element, lengths) = self.unwrap_arrays(id);
        let mut name = match self[element] {
            Type::Pointer { pointee } => self.element_name(self.unwrap_arrays(pointee).0) + "*",
            _ => self.element_name(element),
        };
        for length in lengths {
            _ = match length.count() {
                Some(count) => write!(name, "[{count}]"),
                None => write!(name, "[]"),
            };
        }
        name
    }

    fn element_name(&self, id: TypeId) -> String {
        match self[id] {
            Type::Numeric { scalar, rows, columns } => numeric_name(scalar, rows, columns),
            Type::Struct(Struct { name: Some(ref name), .. }) => name.clone(),
            Type::Image(image) => image.name(),
            Type::Sampler => "sampler".into(),
            Type::Other(Op::TypeAccelerationStructureKHR) => "accelerationStructureEXT".into(),
            Type::Other(op) => op.to_string(),
            Type::Struct(_) | Type::Array { .. } | Type::Pointer { .. } => format!("%{}", id.0),
        }
    }
}

pub(crate) fn numeric_name(scalar: Scalar, rows: u32, columns: u32) -> String {
    let (name, prefix) = scalar.glsl_spelling();
    match (rows, columns) {
        (1, 1) => name.into(),
        (_, 1) => format!("{prefix}vec{rows}"),
        _ if rows == columns => format!("{prefix}mat{columns}"),
        _ => format!("{prefix}mat{columns}x{rows}"),
    }
}

impl Image {
    pub fn name(self) -> String {
        let (kind, dim) = match self.dim {
            Dim::SubpassData => ("subpassInput", String::new()),
            Dim::TileImageDataEXT => ("attachmentEXT", String::new()),
            dim => {
                let kind = match self {
                    Self { is_storage: true, .. } => "image",
                    Self { has_sampler: true, .. } => "sampler",
                    _ => "texture",
                };
                (kind, if dim == Dim::Rect { "2DRect".into() } else { dim.to_string() })
            }
        };
        let suffixes =
            [(self.is_multisampled, "MS"), (self.is_arrayed, "Array"), (self.is_depth && self.has_sampler, "Shadow")];
        let suffix: String = suffixes.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect();
        format!("{}{kind}{dim}{suffix}", self.scalar.glsl_spelling().1)
    }

    /// Its format as a GLSL layout qualifier, if it declares one.
    pub fn format_name(self) -> Option<String> {
        match self.format {
            ImageFormat::Unknown => None,
            ImageFormat::R11fG11fB10f => Some("r11f_g11f_b10f".into()),
            format => Some(format.to_string().replace("Snorm", "_snorm").to_lowercase().replace("10a2", "10_a2")),
        }
    }
}
