//! The shape of the grammar tables, and look-ups in them.
//!
//! The tables refer to each other by offsets, never by pointers, so the loader has nothing to
//! relocate and a process pays only for the pages that it reads.

use std::fmt;

use crate::generated::tables::{
    CAPABILITIES, ENTRIES, EXTENSION_LISTS, EXTENSION_NAMES, KINDS, NAMES, OP_INDEX, OP_NAMES, OPERANDS, OPS, TEXT,
};
use crate::{Capability, Class, Decoration, Extension, Op, OperandKind, Version};

/// A run of items in one of the pools: its start and its length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run(pub u16, pub u16);

impl Run {
    #[inline]
    fn of<T>(self, pool: &'static [T]) -> &'static [T] {
        &pool[usize::from(self.0)..][..usize::from(self.1)]
    }
}

/// A name in the text pool: its start above the low byte, which is its length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text(pub u32);

impl Text {
    pub(crate) fn get(self) -> &'static str {
        &TEXT[(self.0 >> 8) as usize..][..(self.0 & 0xff) as usize]
    }
}

/// The enumerants of one kind, or the instructions of one extended set.
pub(crate) struct Group {
    pub name: Text,
    /// Sorted by value.
    pub entries: Run,
    /// Sorted by name, with the aliases.
    pub names: Run,
}

impl Group {
    #[inline]
    pub(crate) fn entries(&self) -> &'static [Info] {
        self.entries.of(&ENTRIES)
    }

    #[inline]
    pub(crate) fn by_value(&self, value: u32) -> Option<&'static Info> {
        let entries = self.entries();
        // Most groups start with a dense run from zero.
        entries
            .get(value as usize)
            .filter(|entry| entry.value == value)
            .or_else(|| entries.binary_search_by_key(&value, |entry| entry.value).ok().map(|at| &entries[at]))
    }

    pub(crate) fn value_of(&self, name: &str) -> Option<u32> {
        value_of(self.names, name)
    }
}

fn value_of(names: Run, name: &str) -> Option<u32> {
    let names = names.of(&NAMES);
    names.binary_search_by(|(text, _)| text.get().cmp(name)).ok().map(|at| names[at].1)
}

/// How many times an operand may appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    One,
    Optional,
    Many,
}

/// One operand in the pattern of an instruction or of an enumerant's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandSpec {
    pub kind: OperandKind,
    pub quantifier: Quantifier,
}

/// The broad sort of an operand kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Id,
    Literal,
    ValueEnum,
    BitEnum,
    /// A pair of two other kinds.
    Composite,
}

/// What the grammar says of an opcode, an enumerant or an extended instruction.
#[derive(Debug)]
pub struct Info {
    name: Text,
    value: u32,
    operands: Run,
    capabilities: Run,
    extensions: Run,
    /// The minor versions that have it in core, first and last; `NEVER` for no such version.
    minor_versions: [u8; 2],
}

pub(crate) const NEVER: u8 = u8::MAX;

impl Info {
    pub(crate) const fn new(name: u32, value: u32, runs: [Run; 3], minor_versions: [u8; 2]) -> Self {
        let [operands, capabilities, extensions] = runs;
        Self { name: Text(name), value, operands, capabilities, extensions, minor_versions }
    }

    /// The name; an opcode's has no `Op` in front.
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    pub fn value(&self) -> u32 {
        self.value
    }

    /// An instruction's operands after its result type and result, or an enumerant's parameters.
    #[inline]
    pub fn operands(&self) -> &'static [OperandSpec] {
        self.operands.of(&OPERANDS)
    }

    /// Any one of these enables it. For a capability, these are the ones that it implies.
    #[inline]
    pub fn capabilities(&self) -> &'static [Capability] {
        self.capabilities.of(&CAPABILITIES)
    }

    /// Any one of these makes it available before [`Info::version`].
    #[inline]
    pub fn extensions(&self) -> &'static [Extension] {
        self.extensions.of(&EXTENSION_LISTS)
    }

    /// The first version that has it in core; `None` if only extensions have it.
    #[inline]
    pub fn version(&self) -> Option<Version> {
        Some(self.minor_versions[0]).filter(|&minor| minor != NEVER).map(|minor| Version::new(1, minor))
    }

    /// The last version that has it, if it was removed.
    #[inline]
    pub fn last_version(&self) -> Option<Version> {
        Some(self.minor_versions[1]).filter(|&minor| minor != NEVER).map(|minor| Version::new(1, minor))
    }
}

/// What the grammar says of an opcode. It dereferences to the part that enumerants have too.
#[derive(Debug)]
pub struct OpInfo {
    info: Info,
    pub class: Class,
    pub has_result_type: bool,
    pub has_result: bool,
    /// How many of [`Info::operands`], from the first, are ids that must be there.
    pub leading_ids: u8,
    tail: Tail,
}

/// What may follow an instruction's leading ids.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Tail {
    Nothing,
    Ids,
    Integers,
    /// Anything else, all of which may be left out.
    Optional,
    Required,
}

impl OpInfo {
    /// `results` counts the result type and the result: a type never comes without a result.
    pub(crate) const fn new(info: Info, class: Class, results: u8, leading_ids: u8, tail: Tail) -> Self {
        Self { info, class, has_result_type: results == 2, has_result: results > 0, leading_ids, tail }
    }

    pub fn op(&self) -> Op {
        Op(self.info.value as u16)
    }

    /// A short cut past [`Operands`](crate::Operands) for most instructions. If `word_count` words
    /// of operands can only be some ids and then plain integers, this gives the number of ids.
    #[inline]
    pub fn plain_ids(&self, word_count: usize) -> Option<usize> {
        let leading = usize::from(self.leading_ids);
        match self.tail {
            Tail::Nothing | Tail::Optional => (word_count == leading).then_some(leading),
            Tail::Ids => (word_count >= leading).then_some(word_count),
            Tail::Integers => (word_count >= leading).then_some(leading),
            Tail::Required => None,
        }
    }

    /// The number of words that the result type and the result take.
    #[inline]
    pub fn result_words(&self) -> usize {
        usize::from(self.has_result_type) + usize::from(self.has_result)
    }
}

impl std::ops::Deref for OpInfo {
    type Target = Info;

    #[inline]
    fn deref(&self) -> &Info {
        &self.info
    }
}

impl Op {
    /// The number of opcodes in the grammar.
    pub const COUNT: usize = OPS.len();

    #[inline]
    pub fn info(self) -> Option<&'static OpInfo> {
        self.index().map(|index| &OPS[index])
    }

    /// The opcode's place in [`Op::all`], below [`Op::COUNT`]: a key for dense tables.
    #[inline]
    pub const fn index(self) -> Option<usize> {
        let opcode = self.0 as usize;
        if opcode < OP_INDEX.len() && (OP_INDEX[opcode] as usize) < Self::COUNT {
            Some(OP_INDEX[opcode] as usize)
        } else {
            None
        }
    }

    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Branch
                | Self::BranchConditional
                | Self::Switch
                | Self::Return
                | Self::ReturnValue
                | Self::Unreachable
                | Self::Kill
                | Self::TerminateInvocation
                | Self::IgnoreIntersectionKHR
                | Self::TerminateRayKHR
                | Self::EmitMeshTasksEXT
                | Self::AbortKHR
        )
    }

    /// Every opcode of the grammar, in order.
    pub fn all() -> &'static [OpInfo] {
        &OPS
    }

    /// Finds an opcode by its name or an alias, without the `Op` in front.
    pub fn from_name(name: &str) -> Option<Self> {
        value_of(OP_NAMES, name).map(|opcode| Self(opcode as u16))
    }
}

/// Prints `OpIAdd`, or `Op` and the number for an unknown opcode.
impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info() {
            Some(info) => write!(f, "Op{}", info.name()),
            None => write!(f, "Op{}", self.0),
        }
    }
}

impl OperandKind {
    #[inline]
    fn group(self) -> &'static Group {
        &KINDS[self as usize].1
    }

    pub fn name(self) -> &'static str {
        self.group().name.get()
    }

    #[inline]
    pub fn category(self) -> Category {
        KINDS[self as usize].0
    }

    #[inline]
    pub fn is_id(self) -> bool {
        self.category() == Category::Id
    }

    /// The two halves of a [`Category::Composite`] kind.
    pub fn pair(self) -> Option<[Self; 2]> {
        match self {
            // Only `OpSwitch` has this pair, and its literal is as wide as the selector.
            Self::PairLiteralIntegerIdRef => Some([Self::LiteralContextDependentNumber, Self::IdRef]),
            Self::PairIdRefLiteralInteger => Some([Self::IdRef, Self::LiteralInteger]),
            Self::PairIdRefIdRef => Some([Self::IdRef, Self::IdRef]),
            _ => None,
        }
    }

    /// The enumerants in order of value; none for ids and literals.
    pub fn enumerants(self) -> &'static [Info] {
        self.group().entries()
    }

    /// The enumerant with this value; for a bit set, a single bit or zero.
    #[inline]
    pub fn enumerant(self, value: u32) -> Option<&'static Info> {
        self.group().by_value(value)
    }

    /// The value of the enumerant with this name or alias.
    pub fn value_of(self, name: &str) -> Option<u32> {
        self.group().value_of(name)
    }

    /// Writes a value by name, with `|` between the bits of a set, and as a number where unknown.
    pub fn write_value(self, value: u32, out: &mut dyn fmt::Write) -> fmt::Result {
        if self.category() != Category::BitEnum || value.count_ones() < 2 {
            return match self.enumerant(value) {
                Some(info) => out.write_str(info.name()),
                None => write!(out, "{value}"),
            };
        }
        for (index, bit) in set_bits(value).enumerate() {
            out.write_str(if index == 0 { "" } else { "|" })?;
            self.write_value(bit, out)?;
        }
        Ok(())
    }
}

pub(crate) fn set_bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

impl Extension {
    /// The number of extensions that the grammar mentions; their values are below this.
    pub const COUNT: usize = EXTENSION_NAMES.len();

    pub fn name(self) -> &'static str {
        EXTENSION_NAMES.get(usize::from(self.0)).map_or("an unknown extension", |text| text.get())
    }

    pub fn from_name(name: &str) -> Option<Self> {
        EXTENSION_NAMES.binary_search_by(|text| text.get().cmp(name)).ok().map(|at| Self(at as u16))
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Decoration {
    /// Whether it is one of the four that say where something lies, as nearly all of a module's decorations do. Each
    /// takes one number and needs only `Shader`, so the grammar need not be asked.
    #[inline]
    pub fn is_place(self) -> bool {
        matches!(self, Self::Location | Self::Binding | Self::DescriptorSet | Self::Offset)
    }
}
