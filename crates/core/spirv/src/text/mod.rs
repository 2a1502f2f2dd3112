//! The text form of SPIR-V, in the syntax of Khronos's `spirv-as` and `spirv-dis`.

mod assemble;
mod declarations;
mod disassemble;
mod float;
mod lex;
mod names;
mod number;

pub use assemble::{AssembleError, AssembleOptions, assemble};
pub use disassemble::{DisassembleError, DisassembleOptions, Disassembler, disassemble, disassemble_to_bytes};
