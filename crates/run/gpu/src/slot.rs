//! Naming something in a shader.

use std::fmt;

/// A resource, a vertex input or a specialization constant, by its name (`"albedo"`) or by its number (`3`): its
/// binding, location or constant id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// The name of the variable, or of its block.
    Name(String),
    /// The number.
    Number(u32),
}

impl Slot {
    pub(crate) fn matches<'a>(&self, number: u32, names: impl IntoIterator<Item = &'a String>) -> bool {
        match self {
            Self::Name(name) => names.into_iter().any(|known| known == name),
            Self::Number(wanted) => *wanted == number,
        }
    }
}

impl From<&str> for Slot {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<u32> for Slot {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Number(number) => number.fmt(f),
        }
    }
}
