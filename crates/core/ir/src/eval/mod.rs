//! The one scalar evaluator, for front ends' constants, the optimizer and the executor.
//!
//! A scalar is its bits, zero-extended to 64. Each operation is a small function that inlines away
//! when its opcode and type are known. Results are the same on every host: floats are computed in
//! `f64` through `libm` and rounded once to their type, and every NaN is the canonical one. Where SPIR-V
//! leaves a result undefined there is still a fixed one; [`is_undefined`] tells those cases apart.

mod glsl;
mod linear;
mod ops;
mod scalar;

pub use glsl::glsl;
pub use linear::{Components, Grid, bitcast, geometry, packing, product};
pub use ops::{binary, bit_field_extract, bit_field_insert, is_undefined, unary};
pub use scalar::Scalar;
