//! Metal without a Mac: clang compiles Metal source against the stand-in library in `include`.
//!
//! A [`Checker`] checks types and address spaces, and a [`Runner`] runs kernels. Neither checks `[[attributes]]`, or
//! which version of Metal has what. `CLANG` names the compiler, which is `clang++-19` by default.

#![forbid(unsafe_code)]

mod checker;
mod clang;
mod runner;

pub use checker::Checker;
pub use runner::{Memory, Outcome, Runner, SIMD_WIDTH, Texture};
