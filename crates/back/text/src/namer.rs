//! Identifiers that are legal, distinct, and as near to the source's as they can be.

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug)]
pub struct Namer {
    is_reserved: fn(&str) -> bool,
    taken: FxHashSet<String>,
    /// The last suffix given to each stem.
    suffixes: FxHashMap<String, u32>,
}

impl Namer {
    /// No reserved word may end in an underscore and a number.
    pub fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved, taken: FxHashSet::default(), suffixes: FxHashMap::default() }
    }

    /// A new identifier like `hint`. With no hint, it is an underscore and a number.
    pub fn name(&mut self, hint: &str) -> String {
        // Compilers put a function's signature after its name. C++ reserves names with two underscores in a row.
        let bare = hint.split_once('(').map_or(hint, |(name, _)| name);
        let words = bare.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_");
        if stem.starts_with(|first: char| first.is_ascii_digit()) {
            stem.insert(0, 'n');
        }
        if !stem.is_empty() && !(self.is_reserved)(&stem) && self.taken.insert(stem.clone()) {
            return stem;
        }
        let suffix = self.suffixes.entry(stem.clone()).or_default();
        loop {
            *suffix += 1;
            let name = format!("{stem}_{suffix}");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
