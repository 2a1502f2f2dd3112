//! Identifiers that are legal, distinct, and as near to the source's as they can be.

use compact_str::{CompactString, ToCompactString, format_compact};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug)]
pub struct Namer {
    is_reserved: fn(&str) -> bool,
    taken: FxHashSet<CompactString>,
    /// The last suffix given to each stem.
    suffixes: FxHashMap<CompactString, u32>,
    /// How many names have been made from no hint.
    anonymous: u32,
}

impl Namer {
    pub fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved, taken: FxHashSet::default(), suffixes: FxHashMap::default(), anonymous: 0 }
    }

    /// A namer for another scope of the same language.
    #[must_use]
    pub fn sibling(&self) -> Self {
        Self::new(self.is_reserved)
    }

    pub(crate) fn make_room(&mut self, names: usize) {
        self.taken.reserve(names);
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    pub fn release(&mut self, name: &str) {
        self.taken.remove(name);
    }

    /// A new identifier like `hint`. With no hint, it is an underscore and a number.
    pub fn name(&mut self, hint: &str) -> String {
        self.compact_name(hint).into()
    }

    pub(crate) fn compact_name(&mut self, hint: &str) -> CompactString {
        let mut stem = stem_of(hint);
        if stem.is_empty() {
            self.anonymous += 1;
            return CompactString::const_new("_") + &self.anonymous.to_compact_string();
        }
        // No suffix would free a name that is reserved by its prefix.
        let mut is_reserved = !self.taken.contains(&stem) && (self.is_reserved)(&stem);
        if is_reserved && (self.is_reserved)(&format_compact!("{stem}_1")) {
            stem.insert(0, '_');
            is_reserved = false;
        }
        if !is_reserved && self.taken.insert(stem.clone()) {
            return stem;
        }
        let suffix = self.suffixes.entry(stem.clone()).or_default();
        loop {
            *suffix += 1;
            let name = stem.clone() + "_" + &suffix.to_compact_string();
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// The words of a hint, joined by single underscores: GLSL and C++ reserve names with two in a row.
fn stem_of(hint: &str) -> CompactString {
    if hint.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !hint.starts_with(|first: char| first.is_ascii_digit())
    {
        return hint.into();
    }
    // Compilers put a function's signature after its name.
    let bare = hint.split_once('(').map_or(hint, |(name, _)| name);
    let words = bare.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem: CompactString = words.flat_map(|word| ["_", word]).skip(1).collect();
    if stem.starts_with(|first: char| first.is_ascii_digit()) {
        stem.insert(0, 'n');
    } else if bare.starts_with('_') && stem.starts_with(|first: char| first.is_ascii_lowercase()) {
        stem.insert(0, '_');
    }
    stem
}

/// Whether `words`, each of which has a space on both sides, has `name`.
pub fn is_listed(words: &str, name: &str) -> bool {
    words.contains((CompactString::const_new(" ") + name + " ").as_str())
}

pub fn with_small_initial(name: &str) -> String {
    let (first, rest) = name.split_at_checked(1).unwrap_or(("", name));
    first.to_ascii_lowercase() + rest
}
