//! Scoria's C library: the functions of `include/shaderc/shaderc.h` and `include/scoria.h`.
//!
//! The headers are public, and say what each function needs of its caller; that is what "the header's" means in a
//! safety comment. The Rust interface is internal to Scoria.
//!
//! There is no global state. An enumeration arrives as a plain integer, since C lets it hold any value.

mod modules;
mod raw;
mod shaderc;
mod worker;
