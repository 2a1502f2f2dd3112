//! Source-level types. They are interned, so equal types have equal ids, and they know nothing of
//! memory layout: that belongs to the place where a value is kept.

use rustc_hash::FxHashMap;
use scoria_source::{Span, Symbol};
use scoria_spirv::{Dim, ImageFormat, Nesting, Op, StorageClass};
use smallvec::SmallVec;

use crate::{Access, Decorate, ExprId, Layout, Precision, Scalar};

/// A type. Scalars, vectors and matrices are spelled out in the id itself and need no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

const FIRST_NUMERIC: u32 = 1 << 3;
const FIRST_INTERNED: u32 = 1 << 11;

impl Type {
    /// The type of something already reported. It matches everything, so errors do not cascade.
    pub const ERROR: Self = Self(0);
    pub const VOID: Self = Self(1);
    pub const STRING: Self = Self(2);
    /// The type of a function's name, given as an argument.
    pub const FUNCTION: Self = Self(3);
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    pub const INT: Self = Self::scalar(Scalar::I32);
    pub const UINT: Self = Self::scalar(Scalar::U32);
    pub const FLOAT: Self = Self::scalar(Scalar::F32);

    /// Every scalar, vector and matrix has a [number](Self::number) below this.
    pub(crate) const NUMERIC_LIMIT: usize = Scalar::ALL.len() << 6;

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    /// A vector of two to four components, or a scalar if `size` is 1.
    pub const fn vector(scalar: Scalar, size: u32) -> Self {
        Self::matrix(scalar, 1, size)
    }

    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        Self((scalar as u32) << 6 | columns << 3 | rows)
    }

    /// The parts of a scalar, vector or matrix type.
    #[inline]
    pub fn shape(self) -> Option<Shape> {
        let scalar = *Scalar::ALL.get(self.0 as usize >> 6).filter(|_| self.0 >= FIRST_NUMERIC)?;
        Some(Shape { scalar, columns: self.0 >> 3 & 7, rows: self.0 & 7 })
    }

    #[inline]
    pub fn as_scalar(self) -> Option<Scalar> {
        self.shape().filter(|shape| shape.is_scalar()).map(|shape| shape.scalar)
    }

    pub fn is_scalar(self) -> bool {
        self.as_scalar().is_some()
    }

    pub fn is_integer_scalar(self) -> bool {
        self.as_scalar().is_some_and(Scalar::is_int)
    }

    pub fn is_vector(self) -> bool {
        self.shape().is_some_and(Shape::is_vector)
    }

    pub fn is_matrix(self) -> bool {
        self.shape().is_some_and(Shape::is_matrix)
    }

    pub(crate) fn number(self) -> u32 {
        self.0
    }

    pub fn is_error(self) -> bool {
        self == Self::ERROR
    }
}

/// A scalar, vector or matrix. A vector is one column. A matrix that is not of floats becomes an array of columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub columns: u32,
    pub rows: u32,
}

impl Shape {
    pub fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub fn is_vector(self) -> bool {
        self.columns == 1 && self.rows > 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn components(self) -> u32 {
        self.columns * self.rows
    }

    pub fn column(self) -> Type {
        Type::vector(self.scalar, self.rows)
    }

    pub fn with_scalar(self, scalar: Scalar) -> Type {
        Type::matrix(scalar, self.columns, self.rows)
    }
}

/// The length of an array, or another number that is part of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Fixed(u32),
    /// Made by [`Program::extent`](crate::Program::extent), so that equal expressions have one id.
    Specialized {
        value: ExprId,
        default: u32,
    },
    /// Not known yet, or known only at run time.
    Unsized,
}

impl Extent {
    /// The value, supposing that nothing is specialized.
    pub fn nominal(self) -> Option<u32> {
        match self {
            Self::Fixed(value) | Self::Specialized { default: value, .. } => Some(value),
            Self::Unsized => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageClass {
    /// A texture with its sampler.
    Combined,
    Texture,
    /// A storage image or an attachment.
    Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub class: ImageClass,
    pub texel: Scalar,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
    pub dim: Dim,
    pub format: ImageFormat,
}

id_type!(StructId);
id_type!(GenericId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Error,
    Void,
    String,
    Function,
    Numeric(Type),
    Array(Type, Extent),
    Struct(StructId),
    /// A physical pointer to a block.
    Reference(StructId),
    /// A logical pointer to a storage block, which must be resolved before the module is written.
    BufferPointer(Type),
    /// The descriptor of a uniform or storage block, in a descriptor heap.
    BufferType(StructId),
    Image(Image),
    Sampler {
        shadow: bool,
    },
    /// An atomic counter: a `uint` that is known only by its place.
    Counter,
    /// A handle whose type instruction has no operands.
    Handle(Op),
    Generic(GenericId),
}

/// Kinds of type that take parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Scope, rows, columns, use.
    CooperativeMatrix,
    /// Scope, rows, columns.
    CooperativeMatrixNv,
    CooperativeVector,
    LongVector,
    TensorLayout,
    TensorView,
    Tensor,
    /// A type that the source spells as an instruction. Its arguments are all
    /// [`Extent::Specialized`], holding that instruction's operands.
    Spelled(Op),
}

impl Family {
    pub fn is_vector(self) -> bool {
        matches!(self, Self::CooperativeVector | Self::LongVector)
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Self::CooperativeMatrix | Self::CooperativeMatrixNv)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Generic {
    pub family: Family,
    pub element: Option<Scalar>,
    pub arguments: SmallVec<[Extent; 4]>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Symbol,
    pub span: Span,
    pub ty: Type,
    pub precision: Precision,
    pub access: Access,
    pub precise: bool,
    pub row_major: Option<bool>,
    /// Where it starts, once that is rounded up to its alignment.
    pub offset: Option<u32>,
    pub align: Option<u32>,
    /// The room that each of its descriptors takes in a heap, if not its own size.
    pub descriptor_size: Option<u32>,
    pub decorations: Vec<Decorate>,
}

impl Member {
    pub fn new(name: Symbol, span: Span, ty: Type) -> Self {
        Self {
            name,
            span,
            ty,
            precision: Precision::None,
            access: Access::NONE,
            precise: false,
            row_major: None,
            offset: None,
            align: None,
            descriptor_size: None,
            decorations: Vec::new(),
        }
    }
}

/// What makes a struct an interface block.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// Absent for inputs, outputs and other blocks whose bytes no one sees.
    pub layout: Option<Layout>,
    /// Whether it is a storage buffer, which old SPIR-V marks on the type.
    pub is_storage: bool,
    /// What a reference to it is aligned to.
    pub reference_align: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Option<Symbol>,
    pub members: Vec<Member>,
    pub block: Option<Block>,
    summary: Summary,
}

impl Struct {
    /// The storage class of a block that is a buffer.
    pub fn buffer_class(&self) -> StorageClass {
        if self.block.is_some_and(|block| block.is_storage) {
            StorageClass::StorageBuffer
        } else {
            StorageClass::Uniform
        }
    }
}

flag_set! {
    /// What a type holds, at any depth.
    pub Contents(u16) {
        BOOL = 0,
        INTEGER = 1,
        /// A 64-bit float.
        DOUBLE = 2,
        MATRIX = 3,
        ARRAY = 4,
        STRUCT = 5,
        OPAQUE = 6,
        REFERENCE = 7,
        UNSIZED = 8,
        SPECIALIZED = 9,
        COOPERATIVE = 10,
        /// An 8-bit or 16-bit scalar.
        NARROW = 11,
        BUFFER_POINTER = 12,
        COUNTER = 13,
    }
}

/// What questions about a type's depths need, kept so that none of them has to walk it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub contents: Contents,
    pub nesting: Nesting,
    /// How many scalars it is made of, if it is made of a fixed number of scalars alone.
    pub components: Option<u32>,
    /// How many things it holds that are neither arrays nor structs. An array of unknown length has one element.
    pub leaves: u32,
}

impl Summary {
    /// Says which limit on source types it is past, if any.
    pub fn check_limits(self) -> Result<(), String> {
        self.nesting.check(64)
    }
}

#[derive(Default)]
pub struct Types {
    kinds: Vec<(TypeKind, Summary)>,
    interned: FxHashMap<TypeKind, Type>,
    structs: Vec<Struct>,
    generics: Vec<Generic>,
    generic_ids: FxHashMap<Generic, GenericId>,
}

index_by!(Types, StructId => structs: Struct);
index_by!(Types, GenericId => generics: Generic);

impl Types {
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match ty {
            Type(FIRST_INTERNED..) => self.kinds[(ty.0 - FIRST_INTERNED) as usize].0,
            Type(FIRST_NUMERIC..) => TypeKind::Numeric(ty),
            Type::VOID => TypeKind::Void,
            Type::STRING => TypeKind::String,
            Type::FUNCTION => TypeKind::Function,
            _ => TypeKind::Error,
        }
    }

    /// Interns a kind that its id cannot spell: an array or anything after it in [`TypeKind`].
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(known) = self.interned.get(&kind) {
            return *known;
        }
        let ty = Type(FIRST_INTERNED + self.kinds.len() as u32);
        self.kinds.push((kind, self.summarize(kind)));
        self.interned.insert(kind, ty);
        ty
    }

    pub fn array(&mut self, element: Type, length: Extent) -> Type {
        if element.is_error() { element } else { self.intern(TypeKind::Array(element, length)) }
    }

    pub fn generic(&mut self, generic: Generic) -> Type {
        let id = *self.generic_ids.entry(generic).or_insert_with_key(|generic| {
            self.generics.push(generic.clone());
            GenericId::new(self.generics.len() - 1)
        });
        self.intern(TypeKind::Generic(id))
    }

    /// Declares a struct, so that references can name it before [`Self::define`] gives its members.
    pub fn declare(&mut self, name: Option<Symbol>, block: Option<Block>) -> StructId {
        self.structs.push(Struct { name, members: Vec::new(), block, summary: Summary::default() });
        StructId::new(self.structs.len() - 1)
    }

    pub fn structs(&self) -> impl Iterator<Item = StructId> + use<> {
        (0..self.structs.len()).map(StructId::new)
    }

    pub fn define(&mut self, id: StructId, members: Vec<Member>) -> Type {
        let nesting = Nesting::around(members.iter().map(|member| self.summary(member.ty).nesting));
        let mut summary = Summary { contents: Contents::STRUCT, nesting, components: Some(0), leaves: 0 };
        for member in &members {
            let inner = self.summary(member.ty);
            summary.contents |= inner.contents;
            summary.leaves = summary.leaves.saturating_add(inner.leaves);
            summary.components = summary.components.zip(inner.components).and_then(|(a, b)| a.checked_add(b));
        }
        (self[id].members, self[id].summary) = (members, summary);
        self.intern(TypeKind::Struct(id))
    }

    #[inline]
    pub fn summary(&self, ty: Type) -> Summary {
        match (ty.shape(), ty.0.checked_sub(FIRST_INTERNED)) {
            (Some(shape), _) => Summary {
                contents: scalar_contents(shape.scalar) | Contents::MATRIX.when(shape.is_matrix()),
                nesting: Nesting::default(),
                components: Some(shape.components()),
                leaves: 1,
            },
            (None, Some(index)) => self.kinds[index as usize].1,
            (None, None) => Summary::default(),
        }
    }

    fn summarize(&self, kind: TypeKind) -> Summary {
        let leaf = |contents| Summary { contents, leaves: 1, ..Summary::default() };
        match kind {
            TypeKind::Array(element, length) => {
                let inner = self.summary(element);
                let (contents, count) = match length {
                    Extent::Fixed(count) => (Contents::NONE, Some(count)),
                    Extent::Specialized { .. } => (Contents::SPECIALIZED, None),
                    Extent::Unsized => (Contents::UNSIZED, None),
                };
                Summary {
                    contents: inner.contents | contents | Contents::ARRAY,
                    nesting: Nesting::around([inner.nesting]),
                    leaves: inner.leaves.saturating_mul(length.nominal().unwrap_or(1)),
                    components: inner.components.zip(count).and_then(|(each, count)| each.checked_mul(count)),
                }
            }
            TypeKind::Struct(id) => self[id].summary,
            TypeKind::Reference(_) => leaf(Contents::REFERENCE),
            TypeKind::BufferPointer(_) => leaf(Contents::BUFFER_POINTER),
            TypeKind::BufferType(_) => leaf(Contents::OPAQUE | Contents::BUFFER_POINTER),
            TypeKind::Counter => leaf(Contents::OPAQUE | Contents::COUNTER),
            TypeKind::Generic(id) => leaf(match self[id].family {
                Family::Tensor => Contents::OPAQUE,
                Family::LongVector => self[id].element.map_or(Contents::NONE, scalar_contents),
                Family::Spelled(_) => Contents::NONE,
                _ => Contents::COOPERATIVE,
            }),
            _ => leaf(Contents::OPAQUE),
        }
    }

    /// Whether `ty` holds any of `contents`.
    pub fn holds(&self, ty: Type, contents: Contents) -> bool {
        self.summary(ty).contents.has(contents)
    }

    pub fn as_array(&self, ty: Type) -> Option<(Type, Extent)> {
        if let TypeKind::Array(element, length) = self.kind(ty) { Some((element, length)) } else { None }
    }

    pub fn as_struct(&self, ty: Type) -> Option<StructId> {
        if let TypeKind::Struct(id) = self.kind(ty) { Some(id) } else { None }
    }

    pub fn as_reference(&self, ty: Type) -> Option<StructId> {
        if let TypeKind::Reference(id) = self.kind(ty) { Some(id) } else { None }
    }

    pub fn as_image(&self, ty: Type) -> Option<Image> {
        if let TypeKind::Image(image) = self.kind(ty) { Some(image) } else { None }
    }

    pub fn as_generic(&self, ty: Type) -> Option<&Generic> {
        if let TypeKind::Generic(id) = self.kind(ty) { Some(&self[id]) } else { None }
    }

    pub fn family(&self, ty: Type) -> Option<Family> {
        self.as_generic(ty).map(|generic| generic.family)
    }

    /// The type under all of its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    /// The array dimensions of `ty` around another innermost type.
    pub fn with_innermost(&mut self, ty: Type, innermost: Type) -> Type {
        let Some((element, length)) = self.as_array(ty) else { return innermost };
        let element = self.with_innermost(element, innermost);
        self.array(element, length)
    }

    /// The component type of anything that arithmetic applies to, cooperative types included.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Option<Scalar> {
        match ty.shape() {
            Some(shape) => Some(shape.scalar),
            None => self.as_generic(ty).filter(|generic| generic.family != Family::Tensor)?.element,
        }
    }

    /// The same shape with other components. A type without components is returned as it is.
    pub fn with_scalar(&mut self, ty: Type, scalar: Scalar) -> Type {
        match (ty.shape(), self.as_generic(ty)) {
            (Some(shape), _) => shape.with_scalar(scalar),
            (_, Some(generic)) => self.generic(Generic { element: Some(scalar), ..generic.clone() }),
            _ => ty,
        }
    }

    /// How many parts a composite has. Cooperative matrices are [`Extent::Unsized`].
    pub fn length(&self, ty: Type) -> Option<Extent> {
        match self.kind(ty) {
            TypeKind::Array(_, length) => Some(length),
            TypeKind::Struct(id) => Some(Extent::Fixed(self[id].members.len() as u32)),
            TypeKind::Generic(id) if self[id].family.is_vector() => self[id].arguments.first().copied(),
            TypeKind::Generic(id) if self[id].family.is_matrix() => Some(Extent::Unsized),
            _ => {
                let shape = ty.shape().filter(|shape| !shape.is_scalar())?;
                Some(Extent::Fixed(if shape.is_matrix() { shape.columns } else { shape.rows }))
            }
        }
    }

    /// The type of a composite's part. Only a struct looks at `index`.
    pub fn part(&self, ty: Type, index: u32) -> Type {
        match (self.kind(ty), ty.shape()) {
            (TypeKind::Array(element, _), _) => element,
            (TypeKind::Struct(id), _) => self[id].members[index as usize].ty,
            (_, Some(shape)) if shape.is_matrix() => shape.column(),
            _ => self.scalar(ty).map_or(Type::ERROR, Type::scalar),
        }
    }
}

fn scalar_contents(scalar: Scalar) -> Contents {
    Contents::BOOL.when(scalar == Scalar::Bool)
        | Contents::INTEGER.when(scalar.is_int())
        | Contents::DOUBLE.when(scalar == Scalar::F64)
        | Contents::NARROW.when(matches!(scalar.width(), 8 | 16))
}
