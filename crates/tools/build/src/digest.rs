//! Names for contents.

use std::fmt;

use serde::{Deserialize, Serialize};

/// 128 bits of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(#[serde(with = "postcard::fixint::le")] pub(crate) u128);

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let mut first = [0; 16];
        first.copy_from_slice(&blake3::hash(bytes).as_bytes()[..16]);
        Self(u128::from_le_bytes(first))
    }

    /// The digest of a value's encoding, in which no two values of one type are alike.
    pub(crate) fn of_value(value: &impl Serialize) -> Self {
        Self::of(&encode(value))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// The form in which values are hashed, cached and sent. Only the release that wrote it reads it.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("every sequence has a known length")
}
