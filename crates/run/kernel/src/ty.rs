//! The types of what kernels keep in memory, as values.

use std::sync::Arc;

use scoria_ir::eval::Scalar;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// `usize` and `isize` are the scalars of 32 bits.
    Scalar(Scalar),
    Atomic(Scalar),
    Vector(Scalar, usize),
    Array(Arc<Ty>, usize),
    /// A slice or a grid, whose lengths go with each reference to it.
    Slice(Arc<Ty>),
    /// Also a tuple, whose fields' names are numbers.
    Struct(&'static str, Arc<[(String, Ty)]>),
}

impl Ty {
    pub(crate) const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub(crate) const USIZE: Self = Self::Scalar(Scalar::U32);

    pub fn of_struct(name: &'static str, fields: Vec<(&str, Self)>) -> Self {
        Self::Struct(name, fields.into_iter().map(|(name, ty)| (name.to_owned(), ty)).collect())
    }

    pub(crate) fn tuple(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Struct("Tuple", parts.into_iter().enumerate().map(|(index, ty)| (index.to_string(), ty)).collect())
    }

    /// How many parts it has, if it is a composite of known size.
    pub(crate) fn count(&self) -> Option<usize> {
        match self {
            Self::Vector(_, count) | Self::Array(_, count) => Some(*count),
            Self::Struct(_, fields) => Some(fields.len()),
            Self::Scalar(_) | Self::Atomic(_) | Self::Slice(_) => None,
        }
    }

    /// The type of a part. Only a struct's depends on `index`, and a scalar is its own only part.
    pub(crate) fn part(&self, index: usize) -> Self {
        match self {
            Self::Scalar(_) | Self::Atomic(_) => self.clone(),
            Self::Vector(scalar, _) => Self::Scalar(*scalar),
            Self::Array(element, _) | Self::Slice(element) => Self::clone(element),
            Self::Struct(_, fields) => fields[index].1.clone(),
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<usize> {
        match self {
            Self::Vector(..) => ["x", "y", "z", "w"].iter().position(|lane| *lane == name),
            Self::Struct(_, fields) => fields.iter().position(|field| field.0 == name),
            _ => None,
        }
    }

    pub(crate) fn is_sequence(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Slice(_))
    }

    pub(crate) fn is_atomic(&self) -> bool {
        matches!(self, Self::Atomic(_)) || self.is_sequence() && self.part(0).is_atomic()
    }

    /// The sum of `weight` over its scalars. A slice counts as one element.
    fn total(&self, weight: fn(Scalar) -> u64) -> u64 {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => weight(*scalar),
            Self::Vector(_, count) | Self::Array(_, count) => self.part(0).total(weight).saturating_mul(*count as u64),
            Self::Slice(element) => element.total(weight),
            Self::Struct(_, fields) => fields.iter().map(|field| field.1.total(weight)).fold(0, u64::saturating_add),
        }
    }

    /// Its bytes in a buffer, where nothing has padding. A `bool`, which no buffer holds, counts as four.
    pub(crate) fn size(&self) -> u64 {
        self.total(|scalar| if scalar == Scalar::Bool { 4 } else { u64::from(scalar.width() / 8) })
    }

    /// How many words it takes as an argument.
    pub(crate) fn words(&self) -> u64 {
        self.total(|scalar| scalar.width().div_ceil(32).into())
    }
}
