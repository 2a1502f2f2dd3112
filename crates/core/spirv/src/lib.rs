//! SPIR-V as words: the grammar, a view of a binary module, and its text form.
//!
//! This crate is internal to Scoria: its interface may change in any release.
//!
//! Opcodes ([`Op`]) and enumerants ([`StorageClass`], [`MemoryAccess`], …) are open newtypes, so a
//! value that the grammar does not know can still be held, compared and printed. Their constants
//! are spelled as in the grammar and work as `match` patterns.

#![forbid(unsafe_code)]

#[macro_use]
mod newtypes;

mod ext_set;
mod generated;
mod grammar;
mod module;
mod nesting;
mod operands;
mod string;
mod text;
mod version;

pub use generated::names::*;
pub use grammar::{Category, Info, OpInfo, OperandSpec, Quantifier};
pub use module::{GENERATOR, HEADER_WORDS, Header, Instruction, Instructions, MAGIC, Module, ModuleError};
pub use module::{bytes_from_words, push_instruction, words_from_bytes};
pub use nesting::{MOST_TYPE_DEPTH, Nesting};
pub use operands::{Operand, OperandError, Operands};
pub use string::{decode_string, decode_string_in, encode_string, string_bytes, string_word_count};
pub use text::{AssembleError, AssembleOptions, assemble};
pub use text::{DisassembleError, DisassembleOptions, Disassembler, disassemble, disassemble_to_bytes};
pub use version::{TargetEnv, UnknownTargetEnv, Version};
