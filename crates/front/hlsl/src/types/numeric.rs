//! Scalars, vectors and matrices.

use scoria_lower::{Scalar, Type};

use super::Ty;

/// The type of a component. Of two in arithmetic, the later one wins, literals aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Base {
    Bool,
    /// An integer without a suffix, which takes its type from what it meets. Only constants have this type.
    LiteralInt,
    Min12Int,
    Min16Int,
    Min16Uint,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    /// Likewise, a floating-point number.
    LiteralFloat,
    Min10Float,
    Min16Float,
    Float16,
    /// `half` where there are no 16-bit types.
    Half,
    Float,
    Double,
}

/// In the order of [`Base`]: its name, and what holds it.
const BASES: [(Base, &str, Scalar); 18] = [
    (Base::Bool, "bool", Scalar::Bool),
    (Base::LiteralInt, "int", Scalar::I64),
    (Base::Min12Int, "min12int", Scalar::I32),
    (Base::Min16Int, "min16int", Scalar::I32),
    (Base::Min16Uint, "min16uint", Scalar::U32),
    (Base::Int16, "int16_t", Scalar::I16),
    (Base::Uint16, "uint16_t", Scalar::U16),
    (Base::Int, "int", Scalar::I32),
    (Base::Uint, "uint", Scalar::U32),
    (Base::Int64, "int64_t", Scalar::I64),
    (Base::Uint64, "uint64_t", Scalar::U64),
    (Base::LiteralFloat, "float", Scalar::F64),
    (Base::Min10Float, "min10float", Scalar::F32),
    (Base::Min16Float, "min16float", Scalar::F32),
    (Base::Float16, "float16_t", Scalar::F16),
    (Base::Half, "half", Scalar::F32),
    (Base::Float, "float", Scalar::F32),
    (Base::Double, "double", Scalar::F64),
];

const OTHER_NAMES: [(&str, Base); 7] = [
    ("dword", Base::Uint),
    ("int32_t", Base::Int),
    ("uint32_t", Base::Uint),
    ("float32_t", Base::Float),
    ("float64_t", Base::Double),
    ("int8_t4_packed", Base::Uint),
    ("uint8_t4_packed", Base::Uint),
];

impl Base {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let own = BASES.iter().find(|(base, known, _)| *known == name && !base.is_literal()).map(|row| row.0);
        own.or_else(|| OTHER_NAMES.iter().find(|(known, _)| *known == name).map(|row| row.1))
    }

    pub(crate) fn name(self) -> &'static str {
        BASES[self as usize].1
    }

    #[inline]
    pub(crate) fn scalar(self) -> Scalar {
        BASES[self as usize].2
    }

    pub(crate) fn is_float(self) -> bool {
        self >= Self::LiteralFloat
    }

    pub(crate) fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self, Self::LiteralInt | Self::LiteralFloat)
    }

    /// Whether a device may compute it with fewer bits than hold it.
    pub(crate) fn is_relaxed(self) -> bool {
        matches!(self, Self::Min12Int | Self::Min16Int | Self::Min16Uint | Self::Min10Float | Self::Min16Float)
    }

    /// The bytes that it takes in a buffer.
    pub(crate) fn size(self) -> u32 {
        if self == Self::Bool { 4 } else { self.scalar().width() / 8 }
    }

    /// The 32-bit type of the same kind.
    pub(crate) fn standard(self) -> Self {
        match self {
            _ if self.is_float() => Self::Float,
            _ if self.scalar().is_signed() => Self::Int,
            _ => Self::Uint,
        }
    }

    /// What it stands for where there are 16-bit types.
    pub(crate) fn narrowed(self) -> Self {
        match self {
            Self::Half | Self::Min10Float | Self::Min16Float => Self::Float16,
            Self::Min12Int | Self::Min16Int => Self::Int16,
            Self::Min16Uint => Self::Uint16,
            _ => self,
        }
    }

    pub(crate) fn unsigned(self) -> Option<Self> {
        match self {
            Self::Min16Int | Self::Min16Uint => Some(Self::Min16Uint),
            Self::Int16 | Self::Uint16 => Some(Self::Uint16),
            Self::Int | Self::Uint => Some(Self::Uint),
            Self::Int64 | Self::Uint64 => Some(Self::Uint64),
            _ => None,
        }
    }

    pub(crate) const fn ty(self) -> Ty {
        Numeric { base: self, form: Form::Scalar, rows: 1, columns: 1 }.ty()
    }

    /// A vector, or a scalar if `count` is 1.
    pub(crate) const fn lanes(self, count: u32) -> Ty {
        if count == 1 { self.ty() } else { self.vector(count) }
    }

    pub(crate) const fn vector(self, count: u32) -> Ty {
        Numeric { base: self, form: Form::Vector, rows: 1, columns: count }.ty()
    }

    pub(crate) const fn matrix(self, rows: u32, columns: u32) -> Ty {
        Numeric { base: self, form: Form::Matrix, rows, columns }.ty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Form {
    Scalar = 1,
    Vector,
    Matrix,
}

/// A scalar, vector or matrix, of one to four rows and columns. A vector is one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Numeric {
    pub(crate) base: Base,
    pub(crate) form: Form,
    pub(crate) rows: u32,
    pub(crate) columns: u32,
}

impl Numeric {
    /// The numbers of these types are below this.
    pub(super) const LIMIT: u32 = 1 << 13;

    pub(crate) const fn ty(self) -> Ty {
        Ty((self.form as u32) << 11 | (self.base as u32) << 6 | self.rows << 3 | self.columns)
    }

    #[inline]
    pub(super) fn decode(Ty(number): Ty) -> Option<Self> {
        let form = match number >> 11 {
            1 => Form::Scalar,
            2 => Form::Vector,
            3 => Form::Matrix,
            _ => return None,
        };
        Some(Self { base: BASES[(number >> 6 & 31) as usize].0, form, rows: number >> 3 & 7, columns: number & 7 })
    }

    pub(crate) fn count(self) -> u32 {
        self.rows * self.columns
    }

    /// Whether it has several rows and several columns. Any other matrix is held as a vector or a scalar.
    pub(crate) fn is_grid(self) -> bool {
        self.rows > 1 && self.columns > 1
    }

    pub(crate) fn with_base(self, base: Base) -> Self {
        Self { base, ..self }
    }

    /// A row of HLSL's is a column of SPIR-V's, so that indexing means the same in both.
    #[inline]
    pub(crate) fn lowered(self) -> Type {
        match self.is_grid() {
            true => Type::matrix(self.base.scalar(), self.rows, self.columns),
            false => Type::vector(self.base.scalar(), self.count()),
        }
    }
}
