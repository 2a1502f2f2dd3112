//! Extended instruction sets: which one an `OpExtInstImport` names, and its instructions.

use crate::generated::tables::SETS;
use crate::{ExtSet, Info};

impl ExtSet {
    /// The set that an `OpExtInstImport` names. Any name under `NonSemantic.` is a set.
    pub fn from_import_name(name: &str) -> Option<Self> {
        // A name that ends in a dot is followed by a version.
        let names = |known: &str| if known.ends_with('.') { name.starts_with(known) } else { name == known };
        Self::ALL.into_iter().find(|set| names(SETS[*set as usize].name.get()))
    }

    /// The name to import the set by, less the version for sets that have several.
    pub fn import_name(self) -> &'static str {
        SETS[self as usize].name.get()
    }

    /// Whether its instructions can be removed without changing what the module does.
    pub fn is_non_semantic(self) -> bool {
        self.import_name().starts_with("NonSemantic.")
    }

    #[inline]
    pub fn instruction(self, number: u32) -> Option<&'static Info> {
        SETS[self as usize].by_value(number)
    }

    /// The number of the instruction with this name.
    pub fn number_of(self, name: &str) -> Option<u32> {
        SETS[self as usize].value_of(name)
    }
}
