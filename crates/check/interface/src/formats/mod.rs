//! What the rules need to know of each `VkFormat`.

#[rustfmt::skip]
mod table;

use scoria_ir::eval::Scalar;

use crate::Attribute;
use crate::copy::{Aspects, Format};

/// A format's value, name and aspects, the bytes and the extent of a block, and the kind and bits of a component.
type Row = (i32, &'static str, Aspects, u32, [u32; 3], Numbers, u32);

fn row(format: i32) -> Option<Row> {
    table::FORMATS.binary_search_by_key(&format, |row| row.0).ok().map(|index| table::FORMATS[index])
}

/// The sort of number that a shader sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Float,
    Sint,
    Uint,
}

impl Numbers {
    pub fn of(scalar: Scalar) -> Self {
        match scalar {
            _ if scalar.is_float() => Self::Float,
            _ if scalar.is_signed() => Self::Sint,
            _ => Self::Uint,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "floats",
            Self::Sint => "signed integers",
            Self::Uint => "unsigned integers",
        }
    }
}

impl Format {
    /// None for a `VkFormat` that is unknown, or has several planes or blocks with depth.
    pub fn from_vulkan(format: i32) -> Option<Self> {
        let (_, name, aspects, block_bytes, block_extent, ..) = row(format)?;
        Some(Self { name, aspects, block_bytes, block_extent })
    }
}

impl Attribute {
    /// None for a `VkFormat` that is unknown, or has several planes or blocks with depth.
    pub fn from_vulkan(location: u32, format: i32) -> Option<Self> {
        let (_, format, _, bytes, _, numbers, bits) = row(format)?;
        Some(Self { location, format, numbers, wide_components: if bits == 64 { bytes / 8 } else { 0 } })
    }
}
