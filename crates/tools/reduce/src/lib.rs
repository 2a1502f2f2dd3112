//! Shrinks a source or a module while a test still fails on it.
//!
//! This crate is internal to Scoria and promises no stable interface: use `scoria reduce`.
//!
//! The test decides everything, including whether a candidate is well formed. The result is the last candidate that it
//! accepted, or the input. Edits go from the end to the start, because uses follow definitions.

#![forbid(unsafe_code)]

mod module;
mod source;
mod tokens;

pub use module::reduce_module;
pub use source::reduce_source;

/// Removes as many of `items` as it can: halves first, then quarters, and so on to single ones.
///
/// `try_without` is given all that would be gone, and says whether that is acceptable. Returns what is gone.
fn remove_most<T: Clone>(items: Vec<T>, mut try_without: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let (mut kept, mut gone) = (items, Vec::new());
    let mut chunk = kept.len();
    while chunk > 0 {
        let mut end = kept.len();
        while end > 0 {
            let (start, before) = (end.saturating_sub(chunk), gone.len());
            gone.extend_from_slice(&kept[start..end]);
            if try_without(&gone) {
                kept.drain(start..end);
            } else {
                gone.truncate(before);
            }
            end = start;
        }
        chunk = if chunk == 1 { 0 } else { chunk.div_ceil(2) };
    }
    gone
}
