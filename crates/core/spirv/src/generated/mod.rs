//! The output of `cargo xtask grammar`: facts from Khronos's JSON grammars.

#[rustfmt::skip]
pub(crate) mod names;
#[rustfmt::skip]
pub(crate) mod tables;
