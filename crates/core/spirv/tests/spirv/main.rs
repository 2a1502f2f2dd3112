//! The tests of `scoria-spirv`. Run them with `UPDATE_EXPECT=1` to rewrite the expected listings.

mod binary;
mod grammar;
mod literals;
mod text;

use scoria_spirv::{AssembleOptions, HEADER_WORDS, assemble};

/// The words of some instructions, without the header.
fn body(text: &str) -> Vec<u32> {
    assemble(text, &AssembleOptions::default()).unwrap().split_off(HEADER_WORDS)
}

/// A seeded stream of random numbers.
fn random(mut state: u64) -> impl FnMut() -> u32 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as u32
    }
}
