//! What is worked out once for each type, so that no rule has to walk one to ask about it.

use scoria_spirv::{Capability, Decoration, FPEncoding, Op, StorageClass};

use super::Node;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Other,
    Void,
    Scalar,
    Vector,
    Matrix,
    CooperativeMatrix,
    Pointer,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Scalar {
    #[default]
    None,
    Bool,
    Unsigned,
    Signed,
    /// IEEE 754.
    Float,
    BFloat16,
    Float8,
    Microscaling,
}

/// The outline of a type. `scalar` and `width` describe its components.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub form: Form,
    pub scalar: Scalar,
    pub width: u8,
    /// 1 for a scalar; a vector's components or a matrix's columns; 0 if not known yet.
    pub count: u16,
}

impl Shape {
    /// Whether it has `count` components, or could have once specialized.
    #[inline(always)]
    pub(crate) fn may_count(self, count: u16) -> bool {
        self.count == count || self.count == 0
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::Unsigned | Scalar::Signed)
    }
}

/// A set of the parts that a type may have.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Contains(u32);

impl Contains {
    pub(crate) const NOTHING: Self = Self(0);
    pub(crate) const BOOL: Self = Self(1 << 0);
    /// 8-bit or 16-bit numbers without the capability that allows arithmetic on them.
    pub(crate) const STORAGE_ONLY_8: Self = Self(1 << 1);
    pub(crate) const STORAGE_ONLY_16: Self = Self(1 << 2);
    pub(crate) const BFLOAT16: Self = Self(1 << 3);
    /// Any floating-point encoding of 8 bits or fewer.
    pub(crate) const SMALL_FLOAT: Self = Self(1 << 4);
    pub(crate) const SUB_BYTE_FLOAT: Self = Self(1 << 5);
    pub(crate) const MATRIX: Self = Self(1 << 6);
    pub(crate) const RUNTIME_ARRAY: Self = Self(1 << 7);
    /// An image, a sampler or both.
    pub(crate) const IMAGE_OR_SAMPLER: Self = Self(1 << 8);
    /// Any other opaque type that a descriptor stands behind.
    pub(crate) const OTHER_DESCRIPTOR: Self = Self(1 << 9);
    /// An opaque type that is no descriptor, such as a ray query.
    pub(crate) const OTHER_OPAQUE: Self = Self(1 << 10);
    pub(crate) const COOPERATIVE_MATRIX: Self = Self(1 << 11);
    /// A vector whose length is an id.
    pub(crate) const ID_VECTOR: Self = Self(1 << 12);
    pub(crate) const LONG_VECTOR: Self = Self(1 << 13);
    pub(crate) const SPECIALIZED_VECTOR: Self = Self(1 << 14);
    pub(crate) const PHYSICAL_POINTER: Self = Self(1 << 15);
    /// A pointer into any other storage class.
    pub(crate) const OTHER_POINTER: Self = Self(1 << 16);
    /// A struct decorated with `Block` or `BufferBlock`.
    pub(crate) const BLOCK: Self = Self(1 << 17);
    /// An offset or a stride.
    pub(crate) const LAYOUT: Self = Self(1 << 18);
    /// Numbers of these widths.
    pub(crate) const BITS_16: Self = Self(1 << 19);
    pub(crate) const BITS_32: Self = Self(1 << 20);
    pub(crate) const BITS_64: Self = Self(1 << 21);

    pub(crate) const STORAGE_ONLY: Self = Self::STORAGE_ONLY_8.or(Self::STORAGE_ONLY_16);
    pub(crate) const DESCRIPTOR: Self = Self::IMAGE_OR_SAMPLER.or(Self::OTHER_DESCRIPTOR);

    pub(crate) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub(super) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NOTHING }
    }
}

/// Describes a type whose parts have been described.
pub(super) fn describe(ty: Node<'_>) -> (Shape, Contains) {
    let plain = |form| Shape { form, ..Shape::default() };
    let part = ty.arg(0).record;
    let around_part = |form, count: u64| Shape { form, count: count.try_into().unwrap_or(u16::MAX), ..part.shape };
    let (shape, contains) = match ty.op() {
        Op::TypeVoid => (plain(Form::Void), Contains::NOTHING),
        Op::TypeBool | Op::TypeInt | Op::TypeFloat => describe_scalar(ty),
        Op::TypeVector | Op::TypeVectorIdEXT => {
            let count = ty.length();
            let contains = (part.contains)
                .or(Contains::ID_VECTOR.when(ty.op() == Op::TypeVectorIdEXT))
                .or(Contains::LONG_VECTOR.when(count > Some(4)))
                .or(Contains::SPECIALIZED_VECTOR.when(count.is_none()));
            (around_part(Form::Vector, count.unwrap_or(0)), contains)
        }
        Op::TypeMatrix => (around_part(Form::Matrix, ty.word(1).into()), part.contains.or(Contains::MATRIX)),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
            (around_part(Form::CooperativeMatrix, 0), part.contains.or(Contains::COOPERATIVE_MATRIX))
        }
        Op::TypeArray => (Shape::default(), part.contains),
        Op::TypeRuntimeArray => (Shape::default(), part.contains.or(Contains::RUNTIME_ARRAY)),
        Op::TypeStruct => {
            (Shape::default(), ty.args(0).fold(Contains::NOTHING, |all, member| all.or(member.record.contains)))
        }
        Op::TypePointer | Op::TypeUntypedPointerKHR => return (plain(Form::Pointer), pointer(ty.word(0))),
        // It stands in for its pointer type until that is declared.
        Op::TypeForwardPointer => return (plain(Form::Pointer), pointer(ty.word(1))),
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => (Shape::default(), Contains::IMAGE_OR_SAMPLER),
        Op::TypeAccelerationStructureKHR | Op::TypeTensorARM | Op::TypeBufferEXT => {
            (Shape::default(), Contains::OTHER_DESCRIPTOR)
        }
        Op::TypeFunction | Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => (Shape::default(), Contains::NOTHING),
        _ => (Shape::default(), Contains::OTHER_OPAQUE),
    };
    let decorated = ty.decorations().iter().map(|decorated| match decorated.decoration {
        Decoration::Block | Decoration::BufferBlock => Contains::BLOCK,
        Decoration::Offset
        | Decoration::OffsetIdEXT
        | Decoration::ArrayStride
        | Decoration::ArrayStrideIdEXT
        | Decoration::MatrixStride => Contains::LAYOUT,
        _ => Contains::NOTHING,
    });
    (shape, decorated.fold(contains, Contains::or))
}

fn pointer(class: u32) -> Contains {
    if StorageClass(class) == StorageClass::PhysicalStorageBuffer {
        Contains::PHYSICAL_POINTER
    } else {
        Contains::OTHER_POINTER
    }
}

fn describe_scalar(ty: Node<'_>) -> (Shape, Contains) {
    let width = ty.word(0);
    let storage_only =
        |part: Contains, arithmetic| part.when(ty.module.has(Capability::Shader) && !ty.module.has(arithmetic));
    let (scalar, contains) = match (ty.op(), ty.optional_word(1).map(FPEncoding)) {
        (Op::TypeBool, _) => (Scalar::Bool, Contains::BOOL),
        (Op::TypeInt, _) => {
            let contains = match width {
                8 => storage_only(Contains::STORAGE_ONLY_8, Capability::Int8),
                16 => storage_only(Contains::STORAGE_ONLY_16, Capability::Int16),
                _ => Contains::NOTHING,
            };
            (if ty.word(1) == 0 { Scalar::Unsigned } else { Scalar::Signed }, contains)
        }
        (_, None) => (Scalar::Float, storage_only(Contains::STORAGE_ONLY_16, Capability::Float16).when(width == 16)),
        (_, Some(FPEncoding::BFloat16KHR)) => (Scalar::BFloat16, Contains::BFLOAT16),
        (_, Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT)) => (Scalar::Float8, Contains::SMALL_FLOAT),
        _ => (Scalar::Microscaling, Contains::SMALL_FLOAT.or(Contains::SUB_BYTE_FLOAT.when(width < 8))),
    };
    let size = match width {
        16 => Contains::BITS_16,
        32 => Contains::BITS_32,
        64 => Contains::BITS_64,
        _ => Contains::NOTHING,
    };
    (Shape { form: Form::Scalar, scalar, width: width.try_into().unwrap_or(u8::MAX), count: 1 }, contains.or(size))
}
