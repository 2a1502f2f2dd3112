//! Types. All are interned but structs, and layout is part of a type's identity.

use scoria_spirv::{Decoration, Dim, FPEncoding, ImageFormat, Op, StorageClass};

use crate::eval::Scalar;
use crate::{Decor, Module, Name, Operand, OperandList, Struct, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Scalar(Scalar),
    Vector {
        element: Type,
        count: u32,
    },
    Matrix {
        column: Type,
        count: u32,
    },
    /// `length` is a constant or a specialization constant.
    Array {
        element: Type,
        length: Value,
        stride: Option<u32>,
    },
    RuntimeArray {
        element: Type,
        stride: Option<u32>,
    },
    Struct(Struct),
    Pointer {
        class: StorageClass,
        pointee: Type,
        stride: Option<u32>,
    },
    Image(ImageType),
    Sampler,
    SampledImage(Type),
    /// Any other `OpType…`: cooperative matrices, ray queries, untyped pointers. See [`Module::other_type`].
    Other {
        op: Op,
        operands: OperandList,
    },
}

/// The operands of `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub sampled_type: Type,
    pub dim: Dim,
    /// 0 for colour, 1 for depth, 2 for unknown.
    pub depth: u8,
    pub arrayed: bool,
    pub multisampled: bool,
    /// 1 for use with a sampler, 2 for storage, 0 for unknown.
    pub sampled: u8,
    pub format: ImageFormat,
}

#[derive(Clone, Debug, Default)]
pub struct StructData {
    pub name: Option<Name>,
    pub members: Vec<Member>,
    /// `Block` or `BufferBlock`, mostly.
    pub decorations: Vec<Decor>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub ty: Type,
    pub name: Option<Name>,
    /// Its layout (`Offset`, `MatrixStride`, `RowMajor`) and everything else.
    pub decorations: Vec<Decor>,
}

impl Member {
    pub fn new(ty: Type) -> Self {
        Self { ty, name: None, decorations: Vec::new() }
    }

    pub fn decoration(&self, kind: Decoration) -> Option<&Decor> {
        Decor::find(&self.decorations, kind)
    }
}

impl Type {
    pub const VOID: Self = Self::at(0);
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const I32: Self = Self::scalar(Scalar::I32);
    pub const U32: Self = Self::scalar(Scalar::U32);
    pub const F32: Self = Self::scalar(Scalar::F32);

    /// Scalar types have the same ids in every module.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::at(1 + scalar as usize)
    }
}

impl Module {
    /// The one type of this kind.
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Void => Type::VOID,
            TypeKind::Scalar(scalar) => Type::scalar(scalar),
            _ => *self.type_ids.entry(kind).or_insert_with(|| self.types.push(kind)),
        }
    }

    pub fn vector_type(&mut self, element: Type, count: u32) -> Type {
        self.intern_type(TypeKind::Vector { element, count })
    }

    pub fn matrix_type(&mut self, column: Type, count: u32) -> Type {
        self.intern_type(TypeKind::Matrix { column, count })
    }

    pub fn array_type(&mut self, element: Type, length: u32, stride: Option<u32>) -> Type {
        let length = self.const_u32(length);
        self.intern_type(TypeKind::Array { element, length, stride })
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Type) -> Type {
        self.intern_type(TypeKind::Pointer { class, pointee, stride: None })
    }

    /// A new struct type, distinct from every other. A recursive one starts with no members and gets
    /// them through [`Module::struct_data_mut`] once its pointer type exists.
    pub fn new_struct(&mut self, data: StructData) -> Type {
        let id = self.structs.push(data);
        self.types.push(TypeKind::Struct(id))
    }

    /// The type that `op` declares with these operands, for the opcodes that [`TypeKind`] does not spell out.
    pub fn other_type(&mut self, op: Op, operands: &[Operand]) -> Type {
        let key = (op, operands.to_vec());
        if let Some(&ty) = self.other_type_ids.get(&key) {
            return ty;
        }
        let operands = self.pool_operands(operands);
        let ty = self.types.push(TypeKind::Other { op, operands });
        self.other_type_ids.insert(key, ty);
        ty
    }

    /// A type like `base` with decorations that its kind has no field for. `base` is not a struct.
    pub fn decorated_type(&mut self, base: Type, decorations: Vec<Decor>) -> Type {
        let kind = self[base];
        let same = |(ty, known): &&(Type, Vec<Decor>)| self.types[*ty] == kind && *known == decorations;
        if let Some(&(ty, _)) = self.decorated_types.iter().find(same) {
            return ty;
        }
        let ty = self.types.push(kind);
        self.decorated_types.push((ty, decorations));
        ty
    }

    /// The decorations given to [`Module::decorated_type`], or a struct's own.
    pub fn type_decorations(&self, ty: Type) -> &[Decor] {
        match self[ty] {
            TypeKind::Struct(id) => &self[id].decorations,
            _ => self.decorated_types.iter().find(|(known, _)| *known == ty).map_or(&[], |(_, list)| list),
        }
    }

    pub fn struct_data(&self, ty: Type) -> Option<&StructData> {
        if let TypeKind::Struct(id) = self[ty] { Some(&self[id]) } else { None }
    }

    pub fn struct_data_mut(&mut self, ty: Type) -> Option<&mut StructData> {
        if let TypeKind::Struct(id) = self[ty] { Some(&mut self[id]) } else { None }
    }

    /// What `ty` is, if it is a scalar.
    #[inline]
    pub fn as_scalar(&self, ty: Type) -> Option<Scalar> {
        if let TypeKind::Scalar(scalar) = self[ty] { Some(scalar) } else { None }
    }

    /// The component and the component count of a vector; a scalar counts as one component.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<(Scalar, u32)> {
        match self[ty] {
            TypeKind::Scalar(scalar) => Some((scalar, 1)),
            TypeKind::Vector { element, count } => Some((self.as_scalar(element)?, count)),
            _ => None,
        }
    }

    /// `scalar` if `count` is 1, else a vector of it.
    pub fn lanes_type(&mut self, scalar: Scalar, count: u32) -> Type {
        if count == 1 { Type::scalar(scalar) } else { self.vector_type(Type::scalar(scalar), count) }
    }

    /// The storage class of a pointer type, untyped ones included.
    #[inline]
    pub fn pointer_class(&self, ty: Type) -> Option<StorageClass> {
        match self[ty] {
            TypeKind::Pointer { class, .. } => Some(class),
            TypeKind::Other { op: Op::TypeUntypedPointerKHR, operands } => {
                Some(StorageClass(self[operands].first()?.literal()?))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer { pointee, .. } = self[ty] { Some(pointee) } else { None }
    }

    /// How many parts a composite has, where no specialization constant decides it.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeKind::Vector { count, .. } | TypeKind::Matrix { count, .. } => Some(count),
            TypeKind::Array { length, .. } => self.as_u32(length),
            TypeKind::Struct(id) => Some(self[id].members.len() as u32),
            _ => None,
        }
    }

    /// The type of a composite's part. Only a struct's depends on `index`.
    #[inline]
    pub fn part_type(&self, ty: Type, index: u32) -> Option<Type> {
        match self[ty] {
            TypeKind::Vector { element, .. }
            | TypeKind::Matrix { column: element, .. }
            | TypeKind::Array { element, .. }
            | TypeKind::RuntimeArray { element, .. } => Some(element),
            TypeKind::Struct(id) => Some(self[id].members.get(index as usize)?.ty),
            TypeKind::Other {
                op: Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT,
                operands,
            } => match self[operands].first() {
                Some(&Operand::Type(element)) => Some(element),
                _ => None,
            },
            _ => None,
        }
    }

    /// The type under any number of array levels.
    pub fn strip_arrays(&self, mut ty: Type) -> Type {
        while let TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } = self[ty] {
            ty = element;
        }
        ty
    }

    /// Whether values of `ty` are plain data, which may be selected, copied and merged at a join.
    /// Handles, logical pointers and aggregates that hold them are not.
    pub fn is_data(&self, ty: Type) -> bool {
        match self[ty] {
            TypeKind::Scalar(_) | TypeKind::Vector { .. } | TypeKind::Matrix { .. } => true,
            TypeKind::Array { element, .. } => self.is_data(element),
            TypeKind::Struct(id) => self[id].members.iter().all(|member| self.is_data(member.ty)),
            TypeKind::Other {
                op:
                    Op::TypeCooperativeMatrixKHR
                    | Op::TypeCooperativeMatrixNV
                    | Op::TypeVectorIdEXT
                    | Op::TypeTensorLayoutNV
                    | Op::TypeTensorViewNV,
                ..
            } => true,
            _ => self.pointer_class(ty) == Some(StorageClass::PhysicalStorageBuffer),
        }
    }
}

/// The formats of `OpTypeFloat` that carry an encoding.
const ENCODINGS: [(Scalar, FPEncoding); 8] = [
    (Scalar::BF16, FPEncoding::BFloat16KHR),
    (Scalar::E4M3, FPEncoding::Float8E4M3EXT),
    (Scalar::E5M2, FPEncoding::Float8E5M2EXT),
    (Scalar::E2M3, FPEncoding::Float6E2M3EXT),
    (Scalar::E3M2, FPEncoding::Float6E3M2EXT),
    (Scalar::E2M1, FPEncoding::Float4E2M1EXT),
    (Scalar::UE8M0, FPEncoding::Float8UnsignedE8M0EXT),
    (Scalar::MxInt8, FPEncoding::MXInt8EXT),
];

impl Scalar {
    /// The scalar that `OpTypeFloat` declares.
    pub fn from_float_type(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        match encoding {
            None => Self::float(width),
            Some(encoding) => {
                ENCODINGS.iter().find(|(scalar, known)| *known == encoding && scalar.width() == width).map(|row| row.0)
            }
        }
    }

    /// The encoding operand of its `OpTypeFloat`.
    pub fn encoding(self) -> Option<FPEncoding> {
        ENCODINGS.iter().find(|(scalar, _)| *scalar == self).map(|row| row.1)
    }
}
