//! Splits an instruction's words into operands, by the grammar and without allocating.

use std::fmt;
use std::ops::Range;

use crate::{Category, ExtSet, Info, Op, OperandKind, OperandSpec, Quantifier, string_word_count};

/// One operand. A pair comes as its two halves, and an enumerant's parameters come after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub kind: OperandKind,
    /// Where it starts in the words that are being walked.
    pub start: usize,
    /// Its length in words: 1, but for strings and wide numbers.
    pub len: usize,
}

impl Operand {
    #[inline]
    pub fn is_id(self) -> bool {
        self.kind.is_id()
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }
}

/// Why some words are not the operands of their opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandError {
    UnknownOpcode(Op),
    UnknownEnumerant(OperandKind, u32),
    UnknownExtendedInstruction(ExtSet, u32),
    UnterminatedString,
    Missing(OperandKind),
    ExtraWords(usize),
}

impl fmt::Display for OperandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnknownOpcode(op) => write!(f, "{} is not a known opcode", op.0),
            Self::UnknownEnumerant(kind, value) => write!(f, "{value} is not a known {}", kind.name()),
            Self::UnknownExtendedInstruction(set, number) => {
                write!(f, "{} has no instruction {number}", set.import_name())
            }
            Self::UnterminatedString => write!(f, "a string has no terminating zero byte"),
            Self::Missing(kind) => write!(f, "an operand of the kind {} is missing", kind.name()),
            Self::ExtraWords(1) => write!(f, "there is a word after the last operand"),
            Self::ExtraWords(count) => write!(f, "there are {count} words after the last operand"),
        }
    }
}

impl std::error::Error for OperandError {}

/// What the grammar expects next in an instruction: the part of walking operands that does not
/// depend on whether they are words or text.
#[derive(Clone, Debug)]
pub(crate) struct Expected {
    operands: &'static [OperandSpec],
    /// The parameters of the latest enumerant. No parameter has parameters of its own.
    parameters: &'static [OperandSpec],
    /// The bits of the latest bit set whose parameters are still to come.
    pending_bits: (OperandKind, u32),
    second_half: Option<OperandKind>,
}

impl Expected {
    #[inline]
    pub(crate) fn new(operands: &'static [OperandSpec]) -> Self {
        Self { operands, parameters: &[], pending_bits: (OperandKind::ImageOperands, 0), second_half: None }
    }

    /// Steps past the next operand, and gives its kind and whether it may be left out.
    #[inline]
    pub(crate) fn advance(&mut self) -> Option<(OperandKind, bool)> {
        if let Some(kind) = self.second_half.take() {
            return Some((kind, false));
        }
        while let (kind, bits @ 1..) = self.pending_bits
            && self.parameters.is_empty()
        {
            self.parameters = kind.enumerant(1 << bits.trailing_zeros()).map_or(&[], Info::operands);
            self.pending_bits.1 = bits & (bits - 1);
        }
        let pattern = if self.parameters.is_empty() { &mut self.operands } else { &mut self.parameters };
        let (&OperandSpec { mut kind, quantifier }, rest) = pattern.split_first()?;
        if quantifier != Quantifier::Many {
            *pattern = rest;
        }
        if let Some([first, second]) = kind.pair() {
            (kind, self.second_half) = (first, Some(second));
        }
        Some((kind, quantifier != Quantifier::One))
    }

    /// Takes note of a one-word operand, whose value may decide what follows it.
    #[inline]
    pub(crate) fn saw(&mut self, kind: OperandKind, value: u32, set: Option<ExtSet>) -> Result<(), OperandError> {
        let enumerant = |value| kind.enumerant(value).ok_or(OperandError::UnknownEnumerant(kind, value));
        match (kind.category(), kind, set) {
            (Category::ValueEnum, ..) => match enumerant(value)?.operands() {
                [] => {}
                parameters => self.parameters = parameters,
            },
            (Category::BitEnum, ..) => {
                for bit in crate::grammar::set_bits(value) {
                    if !enumerant(bit)?.operands().is_empty() {
                        self.pending_bits = (kind, self.pending_bits.1 | bit);
                    }
                }
            }
            (_, OperandKind::LiteralSpecConstantOpInteger, _) => {
                let info = u16::try_from(value).ok().and_then(|opcode| Op(opcode).info());
                self.operands = info.ok_or(OperandError::UnknownEnumerant(kind, value))?.operands();
            }
            (_, OperandKind::LiteralExtInstInteger, Some(set)) => match set.instruction(value) {
                // Their operands are all ids, and a later version of the set may add more.
                _ if set.is_non_semantic() => {}
                Some(info) => self.operands = info.operands(),
                None => return Err(OperandError::UnknownExtendedInstruction(set, value)),
            },
            _ => {}
        }
        Ok(())
    }
}

/// The operands of one instruction. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Operands<'a> {
    words: &'a [u32],
    at: usize,
    expected: Expected,
    literal_words: usize,
    set: Option<ExtSet>,
    unknown: Option<Op>,
}

impl<'a> Operands<'a> {
    /// `words` are those after the result type and the result.
    #[inline]
    pub fn new(op: Op, words: &'a [u32]) -> Self {
        let info = op.info();
        Self {
            words,
            at: 0,
            expected: Expected::new(info.map_or(&[], |info| info.operands())),
            // A constant's value is all of its words, so only a switch needs to be told.
            literal_words: if op == Op::Switch { 1 } else { words.len().max(1) },
            set: None,
            unknown: info.is_none().then_some(op),
        }
    }

    /// Sets the width in words of `OpSwitch`'s literals, or the one to insist on for `OpConstant`.
    #[inline]
    pub fn literal_words(self, literal_words: usize) -> Self {
        Self { literal_words: literal_words.max(1), ..self }
    }

    /// Names the set of an `OpExtInst`. Without it, every operand after the number is an id.
    #[inline]
    pub fn ext_set(self, set: ExtSet) -> Self {
        Self { set: Some(set), ..self }
    }

    #[inline]
    fn step(&mut self) -> Result<Option<Operand>, OperandError> {
        let (start, rest) = (self.at, &self.words[self.at..]);
        let (kind, first) = match (self.expected.advance(), rest.first()) {
            (Some((kind, _)), Some(&first)) => (kind, first),
            (Some((kind, false)), None) => return Err(OperandError::Missing(kind)),
            (Some((_, true)), None) => return Ok(None),
            (None, _) => {
                let extra = (!rest.is_empty()).then_some(OperandError::ExtraWords(rest.len()));
                return self.unknown.take().map(OperandError::UnknownOpcode).or(extra).map_or(Ok(None), Err);
            }
        };
        let len = match kind {
            OperandKind::IdRef | OperandKind::LiteralInteger => 1,
            OperandKind::LiteralString => string_word_count(rest).ok_or(OperandError::UnterminatedString)?,
            OperandKind::LiteralContextDependentNumber if rest.len() < self.literal_words => {
                return Err(OperandError::Missing(kind));
            }
            OperandKind::LiteralContextDependentNumber => self.literal_words,
            _ => self.expected.saw(kind, first, self.set).map(|()| 1)?,
        };
        self.at += len;
        Ok(Some(Operand { kind, start, len }))
    }
}

impl Iterator for Operands<'_> {
    type Item = Result<Operand, OperandError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let next = self.step().transpose();
        if !matches!(next, Some(Ok(_))) {
            (self.at, self.expected) = (self.words.len(), Expected::new(&[]));
        }
        next
    }
}
