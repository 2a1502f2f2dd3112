//! A shader's names as Rust's identifiers.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

/// The words that cannot be raw identifiers either.
const RESERVED: [&str; 6] = ["", "_", "self", "Self", "super", "crate"];

/// The identifiers of one scope.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// The nearest identifier that is still free. HLSL's `type.StructuredBuffer.Light` is `StructuredBuffer_Light`.
    pub(crate) fn claim(&mut self, name: &str) -> Ident {
        let words =
            name.strip_prefix("type.").unwrap_or(name).split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        if stem.starts_with(|first: char| first.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        while RESERVED.contains(&stem.as_str()) {
            stem.push('_');
        }
        let (mut free, mut count) = (stem.clone(), 1);
        while !self.0.insert(free.clone()) {
            count += 1;
            free = format!("{stem}_{count}");
        }
        // Raw, since which words are keywords depends on the user's edition.
        Ident::new_raw(&free, Span::call_site())
    }
}
