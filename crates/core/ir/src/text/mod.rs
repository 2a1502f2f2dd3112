//! The text form: what `--print-after-all` shows and what pass tests are written in.
//!
//! ```text
//! version 1.0
//! capability Shader
//! memory Logical GLSL450
//!
//! %out: ptr<StorageBuffer, $Words> = Variable [DescriptorSet 0, Binding 0]
//! struct $Words [Block] { "w" runtime<u32, 4> [Offset 0] }
//! entry GLCompute @main "main" (%out) [LocalSize 1 1 1]
//!
//! fn @main() -> void {
//!     (%sum: u32) = loop ^0 (%i: u32 = 0_u32) {
//!         %0: bool = ULessThan %i 10_u32
//!         if ^1 %0 {
//!             break ^1
//!         } else {
//!             break ^0 (%i)
//!         }
//!         continue ^0
//!     } continuing {
//!         %1: u32 = IAdd %i 3_u32
//!         repeat ^0 (%1)
//!     }
//!     %2: ptr<StorageBuffer, u32> = AccessChain %out 0_u32 0_u32
//!     Store %2 %sum
//!     return
//! }
//! ```
//!
//! An instruction is a line. Constants are written where they are used: `true`, `-1_i32`, `0.5_f32`,
//! `0x7fc00000_f32`, or `(Opcode type operands…)` for any other. A bare number is a literal, `<type>` a
//! type operand, `#"name"` an instruction set, and `glsl.Sqrt` an instruction of `GLSL.std.450`.
//! Locations and `OpSource` are not shown, and names are cut down to letters, digits and underscores.

mod lex;
mod parse;
mod print;

pub use lex::ParseError;
pub use parse::parse;

use crate::eval::Scalar;

fn scalar_name(scalar: Scalar) -> String {
    format!("{scalar:?}").to_lowercase()
}
