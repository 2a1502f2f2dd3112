//! Types of 8 and 16 bits. Keeping them in a buffer and computing with them are separate features.

use std::ops::BitOrAssign;

use scoria_ir::eval::Scalar;
use scoria_spirv::{Capability, StorageClass};

use super::Survey;

/// A set of the narrow types that a type holds, not counting what its pointers point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Narrow(u8);

impl Narrow {
    pub(super) const NONE: Self = Self(0);
    const INT8: Self = Self(1);
    const INT16: Self = Self(1 << 1);
    const FLOAT16: Self = Self(1 << 2);
    /// Any type of 16 bits, with the floats whose encodings have capabilities of their own.
    const BITS16: Self = Self(1 << 3);

    pub(super) fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::I8 | Scalar::U8 => Self::INT8,
            Scalar::I16 | Scalar::U16 => Self(Self::INT16.0 | Self::BITS16.0),
            Scalar::F16 => Self(Self::FLOAT16.0 | Self::BITS16.0),
            Scalar::BF16 => Self::BITS16,
            _ => Self::NONE,
        }
    }

    fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOrAssign for Narrow {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Survey<'_> {
    /// Requires what it takes to keep `held` in a storage class. `block` is what its outermost struct is decorated as.
    pub(super) fn narrow_storage(&mut self, held: Narrow, class: StorageClass, block: Block) {
        use Capability as C;
        let (bits8, bits16) = match (class, block) {
            (StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer, _) => {
                (C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess)
            }
            (StorageClass::Uniform, Block::Buffer) => {
                (C::UniformAndStorageBuffer8BitAccess, C::StorageBuffer16BitAccess)
            }
            (StorageClass::Uniform, _) => (C::UniformAndStorageBuffer8BitAccess, C::UniformAndStorageBuffer16BitAccess),
            (StorageClass::PushConstant, _) => (C::StoragePushConstant8, C::StoragePushConstant16),
            (StorageClass::Input | StorageClass::Output, _) => (C::Int8, C::StorageInputOutput16),
            (StorageClass::Workgroup, Block::Plain) => {
                self.computed |= held;
                (C::WorkgroupMemoryExplicitLayout8BitAccessKHR, C::WorkgroupMemoryExplicitLayout16BitAccessKHR)
            }
            _ => return self.computed |= held,
        };
        for (width, capability) in [(Narrow::INT8, bits8), (Narrow::BITS16, bits16)] {
            if held.has(width) {
                self.needs.capability(capability);
            }
        }
    }

    /// Requires the arithmetic capability of each type that is computed with, or that nothing else would allow.
    pub(super) fn narrow_arithmetic(&mut self) {
        use Capability as C;
        const STORAGE8: &[C] = &[C::StorageBuffer8BitAccess, C::StoragePushConstant8];
        const STORAGE16: &[C] = &[C::StorageBuffer16BitAccess, C::StoragePushConstant16, C::StorageInputOutput16];
        for (narrow, arithmetic, storage) in [
            (Narrow::INT8, C::Int8, STORAGE8),
            (Narrow::INT16, C::Int16, STORAGE16),
            (Narrow::FLOAT16, C::Float16, STORAGE16),
        ] {
            let only_stored =
                || !self.computed.has(narrow) && storage.iter().any(|&capability| self.needs.has(capability));
            if self.declared.has(narrow) && !only_stored() {
                self.needs.capability(arithmetic);
            }
        }
    }
}

/// How a variable's struct is decorated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Block {
    None,
    Plain,
    Buffer,
}
