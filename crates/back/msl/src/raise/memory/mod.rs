//! Buffers, shared memory and pointers.

pub(super) mod array_lengths;
pub(super) mod coherence;
pub(super) mod copies;
pub(super) mod matrices;
mod parts;
pub(super) mod pointers;
pub(super) mod shared;
pub(super) mod split_accesses;
