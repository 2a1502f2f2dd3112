//! A view of a binary module that copies nothing: its header and its instructions.

use std::fmt;

use crate::{Op, OpInfo, Operands, Version};

pub const MAGIC: u32 = 0x0723_0203;
pub const HEADER_WORDS: usize = 5;
/// Scoria's generator word. Zero is the value for tools that Khronos has not registered.
pub const GENERATOR: u32 = 0;

/// Why some bytes or words are not the outline of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleError {
    PartialWord { bytes: usize },
    NoHeader,
    BadMagic(u32),
    BadVersion(u32),
    EmptyInstruction { offset: usize },
    Truncated { offset: usize, op: Op },
    InstructionTooLong { op: Op, words: usize },
}

impl fmt::Display for ModuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::PartialWord { bytes } => write!(f, "a SPIR-V module is whole words, but this is {bytes} bytes long"),
            Self::NoHeader => write!(f, "the input is too short for the header of a SPIR-V module"),
            Self::BadMagic(word) => write!(f, "not a SPIR-V module: it starts with {word:#010x}, not {MAGIC:#010x}"),
            Self::BadVersion(word) => write!(f, "the header's version word {word:#010x} is malformed"),
            Self::EmptyInstruction { offset } => write!(f, "the instruction at word {offset} has a word count of 0"),
            Self::Truncated { offset, op } => write!(f, "the module ends inside the {op} at word {offset}"),
            Self::InstructionTooLong { op, words } => write!(f, "this {op} needs {words} words; the limit is 65535"),
        }
    }
}

impl std::error::Error for ModuleError {}

/// The words of a module stored in either byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, ModuleError> {
    let (words, rest) = bytes.as_chunks::<4>();
    let first = *words.first().ok_or(ModuleError::NoHeader)?;
    let big_endian = u32::from_be_bytes(first) == MAGIC;
    if !big_endian && u32::from_le_bytes(first) != MAGIC {
        return Err(ModuleError::BadMagic(u32::from_le_bytes(first)));
    }
    if !rest.is_empty() {
        return Err(ModuleError::PartialWord { bytes: bytes.len() });
    }
    let words = words.iter().copied();
    Ok(if big_endian { words.map(u32::from_be_bytes).collect() } else { words.map(u32::from_le_bytes).collect() })
}

/// The little-endian bytes of some words.
pub fn bytes_from_words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Appends an instruction. `operands` start with its result type and result, if it has them.
pub fn push_instruction(words: &mut Vec<u32>, op: Op, operands: &[u32]) -> Result<(), ModuleError> {
    let count = operands.len() + 1;
    let count = u16::try_from(count).map_err(|_| ModuleError::InstructionTooLong { op, words: count })?;
    words.push(u32::from(count) << 16 | u32::from(op.0));
    words.extend_from_slice(operands);
    Ok(())
}

/// The first five words of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    /// The tool's registered number in the high half, and its own version in the low half.
    pub generator: u32,
    /// Every id is below this.
    pub bound: u32,
    pub schema: u32,
}

impl Header {
    pub const fn to_words(self) -> [u32; HEADER_WORDS] {
        [MAGIC, self.version.to_word(), self.generator, self.bound, self.schema]
    }
}

/// A module whose header has been read.
#[derive(Clone, Copy, Debug)]
pub struct Module<'a> {
    pub header: Header,
    words: &'a [u32],
}

impl<'a> Module<'a> {
    /// Reads the header. Faults in the instructions come from [`Module::instructions`].
    pub fn new(words: &'a [u32]) -> Result<Self, ModuleError> {
        let &[magic, version, generator, bound, schema] = words.first_chunk().ok_or(ModuleError::NoHeader)?;
        if magic != MAGIC {
            return Err(ModuleError::BadMagic(magic));
        }
        let version = Version::from_word(version).ok_or(ModuleError::BadVersion(version))?;
        Ok(Self { header: Header { version, generator, bound, schema }, words })
    }

    /// All the words, with the header.
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    pub fn instructions(&self) -> Instructions<'a> {
        self.instructions_from(HEADER_WORDS)
    }

    /// The instructions from the one at word `offset` on.
    pub fn instructions_from(&self, offset: usize) -> Instructions<'a> {
        Instructions { rest: self.words.get(offset..).unwrap_or_default(), offset }
    }
}

/// The instructions of a module, in order. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    rest: &'a [u32],
    offset: usize,
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, ModuleError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let first = *self.rest.first()?;
        let (op, count, offset) = (Op(first as u16), (first >> 16) as usize, self.offset);
        Some(match std::mem::take(&mut self.rest).split_at_checked(count) {
            Some(([_, words @ ..], rest)) => {
                (self.rest, self.offset) = (rest, offset + count);
                Ok(Instruction { op, words, offset })
            }
            Some(_) => Err(ModuleError::EmptyInstruction { offset }),
            None => Err(ModuleError::Truncated { offset, op }),
        })
    }
}

/// One instruction of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    pub op: Op,
    /// The words after the first: result type, result and operands.
    pub words: &'a [u32],
    /// Where its first word is in the module.
    pub offset: usize,
}

impl<'a> Instruction<'a> {
    #[inline]
    pub fn result_type(&self) -> Option<u32> {
        self.words.first().copied().filter(|_| self.op.info().is_some_and(|info| info.has_result_type))
    }

    #[inline]
    pub fn result(&self) -> Option<u32> {
        self.words.get(self.op.info()?.result_words().checked_sub(1)?).copied()
    }

    /// The words after the result type and the result.
    #[inline]
    pub fn operand_words(&self) -> &'a [u32] {
        self.words.get(self.op.info().map_or(0, OpInfo::result_words)..).unwrap_or_default()
    }

    /// Walks [`Instruction::operand_words`].
    #[inline]
    pub fn operands(&self) -> Operands<'a> {
        Operands::new(self.op, self.operand_words())
    }
}
