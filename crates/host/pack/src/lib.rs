//! Reads the pack that `scoria build` writes: every permutation of every shader, in one file.
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1/shaders.pack");
//! let bytes = std::fs::read(path)?;
//! let pack = scoria_pack::Pack::new(&bytes)?;
//! let permutation = pack.shader("tint.frag")?.permutation(&[("FOG", "true"), ("LIGHTS", "4"), ("UNUSED", "a")])?;
//! let module: &[u8] = permutation.get("spirv")?;
//! # assert_eq!(module[..4], 0x0723_0203_u32.to_le_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing is copied, and only what is asked for is touched, so a large pack can be mapped into memory. Every release
//! reads the packs of all earlier ones.
//!
//! # Version 1 of the format
//!
//! Numbers are little-endian, and have 32 bits unless they say otherwise. A list is its length and then its items, and
//! a text is a list of UTF-8 bytes.
//!
//! | Part | Holds |
//! |---|---|
//! | Header | `SCORPACK`, the version, the directory's CRC-32, and its offset and size in 64 bits each |
//! | Artefacts | Their bytes, each at a multiple of 8 |
//! | Directory | A list of artefacts, and then a list of shaders in order of name |
//! | An artefact there | Its offset in 64 bits, its size and its CRC-32 |
//! | A shader | Its name, a list of the kinds of artefact, a list of switches, and a list of permutations in order |
//! | A switch | Its name and a list of its values, all as texts |
//! | A permutation | Its number, and for each kind an artefact's index, or 2³² − 1 for none |
//!
//! The digits of a permutation's number are the indices of its switches' values, with the last switch's the lowest.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod parse;

use std::fmt;

/// Why a pack, or something in it, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as a pack does.
    NotAPack,
    /// The pack has this version of the format, which only a later release reads.
    TooNew(u32),
    /// The pack is cut short, or a checksum does not match.
    Damaged,
    /// The pack lacks what was asked for. The text says what, in a sentence.
    NotFound(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAPack => f.write_str("this is not a pack of shaders"),
            Self::TooNew(version) => write!(f, "the pack has version {version}, which needs a later `scoria-pack`"),
            Self::Damaged => f.write_str("the pack is damaged"),
            Self::NotFound(sentence) => f.write_str(sentence),
        }
    }
}

impl std::error::Error for Error {}

/// The shaders in the bytes of a pack file.
#[derive(Clone, Debug)]
pub struct Pack<'a> {
    shaders: Vec<Shader<'a>>,
}

impl<'a> Pack<'a> {
    /// Reads and checks the pack's directory.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        parse::shaders(bytes).map(|shaders| Self { shaders })
    }

    /// Every shader, in order of name.
    pub fn shaders(&self) -> &[Shader<'a>] {
        &self.shaders
    }

    /// The shader with this name, which is its source's path unless the manifest gave another.
    pub fn shader(&self, name: &str) -> Result<&Shader<'a>, Error> {
        let found = self.shaders.binary_search_by_key(&name, |shader| shader.name);
        found.map(|index| &self.shaders[index]).map_err(|_| Error::NotFound(format!("the pack has no shader `{name}`")))
    }
}

/// A shader, with all its permutations.
#[derive(Clone)]
pub struct Shader<'a> {
    name: &'a str,
    kinds: Vec<&'a str>,
    switches: Vec<(&'a str, Vec<&'a str>)>,
    rows: &'a [parse::Word],
    artefacts: parse::Artefacts<'a>,
}

impl fmt::Debug for Shader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("name", &self.name).field("switches", &self.switches).finish_non_exhaustive()
    }
}

impl<'a> Shader<'a> {
    /// Its name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The kinds of artefact that it was built to, such as `spirv` and `msl`, and then `reflection`.
    pub fn kinds(&self) -> &[&'a str] {
        &self.kinds
    }

    /// The permutations that were built.
    pub fn permutations(&self) -> impl Iterator<Item = Permutation<'_, 'a>> {
        (0..self.row_count()).map(|index| self.row(index))
    }

    /// The permutation with these values, as the manifest spells them. Each switch must be given, in any order.
    pub fn permutation(&self, values: &[(&str, &str)]) -> Result<Permutation<'_, 'a>, Error> {
        let not_found = |what: String| Error::NotFound(format!("`{}` {what}", self.name));
        if let Some((name, _)) = values.iter().find(|(name, _)| self.switches.iter().all(|switch| switch.0 != *name)) {
            return Err(not_found(format!("has no switch `{name}`")));
        }
        let mut number = 0;
        for (name, known) in &self.switches {
            let given = values.iter().find(|given| given.0 == *name);
            let (_, value) = given.ok_or_else(|| not_found(format!("needs a value for `{name}`")))?;
            let digit = known.iter().position(|known| known == value);
            number = number * known.len() + digit.ok_or_else(|| not_found(format!("has no `{name}` of `{value}`")))?;
        }
        let (mut low, mut high) = (0, self.row_count());
        while low < high {
            let middle = low.midpoint(high);
            match self.row(middle) {
                row if row.number == number => return Ok(row),
                row if row.number < number => low = middle + 1,
                _ => high = middle,
            }
        }
        Err(not_found(format!("was not built with {values:?}")))
    }

    fn row_count(&self) -> usize {
        self.rows.len() / (1 + self.kinds.len())
    }

    fn row(&self, index: usize) -> Permutation<'_, 'a> {
        let row = &self.rows[index * (1 + self.kinds.len())..][..1 + self.kinds.len()];
        Permutation { shader: self, number: u32::from_le_bytes(row[0]) as usize, indices: &row[1..] }
    }
}

/// A shader with a value for each switch.
#[derive(Clone, Copy, Debug)]
pub struct Permutation<'shader, 'a> {
    shader: &'shader Shader<'a>,
    number: usize,
    indices: &'a [parse::Word],
}

impl<'a> Permutation<'_, 'a> {
    /// Each switch with its value, in the manifest's order.
    pub fn values(&self) -> Vec<(&'a str, &'a str)> {
        let (mut rest, mut values) = (self.number, Vec::new());
        for (name, known) in self.shader.switches.iter().rev() {
            values.push((*name, known[rest % known.len()]));
            rest /= known.len();
        }
        values.reverse();
        values
    }

    /// The artefact of one of [`Shader::kinds`], once its checksum has matched. It lies a multiple of 8 bytes into the
    /// pack, so SPIR-V is as aligned as the pack is.
    pub fn get(&self, kind: &str) -> Result<&'a [u8], Error> {
        let position = self.shader.kinds.iter().position(|&known| known == kind);
        match position.map(|position| u32::from_le_bytes(self.indices[position])) {
            None | Some(u32::MAX) => Err(Error::NotFound(format!("`{}` was not built to {kind}", self.shader.name))),
            Some(index) => self.shader.artefacts.get(index as usize).ok_or(Error::Damaged),
        }
    }
}
