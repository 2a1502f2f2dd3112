//! The types that generated programs use.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    Bool,
    Int,
    Uint,
    Float,
}

impl Base {
    pub(super) const ALL: [Self; 4] = [Self::Bool, Self::Int, Self::Uint, Self::Float];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ty {
    /// A scalar has one lane.
    Lanes(Base, usize),
    Matrix {
        columns: usize,
        rows: usize,
    },
    Array(Box<Ty>, usize),
    /// An index into the program's structs.
    Struct(usize),
}

impl Ty {
    pub(super) const BOOL: Self = Self::Lanes(Base::Bool, 1);
    pub(super) const INT: Self = Self::Lanes(Base::Int, 1);
    pub(super) const UINT: Self = Self::Lanes(Base::Uint, 1);
    pub(super) const FLOAT: Self = Self::Lanes(Base::Float, 1);

    /// The types of its parts, in order. A scalar has none.
    pub(super) fn parts(&self, structs: &[Vec<Ty>]) -> Vec<Ty> {
        match self {
            Self::Lanes(_, 1) => Vec::new(),
            Self::Lanes(base, count) => vec![Self::Lanes(*base, 1); *count],
            Self::Matrix { columns, rows } => vec![Self::Lanes(Base::Float, *rows); *columns],
            Self::Array(element, length) => vec![(**element).clone(); *length],
            Self::Struct(index) => structs[*index].clone(),
        }
    }

    /// How to name the part at `index` after a value of this type.
    pub(super) fn selector(&self, index: usize) -> String {
        if let Self::Struct(_) = self { format!(".m{index}") } else { format!("[{index}]") }
    }

    pub(super) fn scalar_count(&self, structs: &[Vec<Ty>]) -> usize {
        self.parts(structs).iter().map(|part| part.scalar_count(structs)).sum::<usize>().max(1)
    }

    /// Whether a value of type `wanted` can be selected from one of this type.
    pub(super) fn holds(&self, wanted: &Ty, structs: &[Vec<Ty>]) -> bool {
        match (self, wanted) {
            (Self::Lanes(base, count), Self::Lanes(wanted_base, wanted_count)) => {
                base == wanted_base && wanted_count <= count
            }
            _ => self == wanted || self.parts(structs).iter().any(|part| part.holds(wanted, structs)),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lanes(base, 1) => f.write_str(["bool", "int", "uint", "float"][*base as usize]),
            Self::Lanes(base, count) => write!(f, "{}vec{count}", ["b", "i", "u", ""][*base as usize]),
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}"),
            Self::Struct(index) => write!(f, "S{index}"),
            Self::Array(..) => {
                let (mut element, mut lengths) = (self, String::new());
                while let Self::Array(inner, length) = element {
                    lengths += &format!("[{length}]");
                    element = inner;
                }
                write!(f, "{element}{lengths}")
            }
        }
    }
}
