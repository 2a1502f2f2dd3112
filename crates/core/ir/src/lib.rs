//! Scoria's intermediate representation. Internal to Scoria: its interface may change in any release.
//!
//! A [`Module`] owns everything, and everything is named by a 32-bit id that indexes the module:
//! `module[value]`, `module[ty]`, `module[region]`. The instruction set is SPIR-V's, and an
//! instruction's [`Operand`]s are SPIR-V's operands in order, after the result type and result id.
//!
//! # Control flow
//!
//! A function's body is a [`Region`]: a list of instructions and [`Node`]s, and one [`Terminator`].
//! Nodes (`If`, `Switch`, `Loop`, `Block`) hold further regions. There are no labels and no phis:
//! control leaves a region only through its terminator, which names an enclosing node and passes
//! values to that node's results or parameters.
//!
//! # Visibility
//!
//! - Constants and global variables are visible everywhere; a function's parameters and
//!   [locals](FunctionData::locals) everywhere in it; a loop's parameters in both of its regions.
//! - Any other value is visible later in its own region and in the regions nested there.
//! - So `continuing` does not see the body's values, and one case does not see another's.
//!
//! # Identity
//!
//! Types, constants and names are interned: equal ids mean equal things. The exceptions are structs,
//! which are nominal, and specialization constants. Layout is part of a type.
//!
//! # Building
//!
//! Front ends use a [`Builder`] and emit plain variables, loads and stores. [`Module::fold`] gives
//! the value of an operation on constants. [`verify`] checks the rules above. A module prints
//! itself with `Display`, and [`parse`] reads that text back.

#![forbid(unsafe_code)]

mod annotations;
mod builder;
mod calls;
mod constants;
mod control;
mod effects;
pub mod eval;
mod fold;
mod ids;
mod inst;
mod module;
mod text;
mod types;
mod verify;

pub use builder::{Builder, Cursor};
pub use control::{Case, Control, Item, NodeData, NodeKind, RegionData, Terminator, Values};
pub use effects::Effect;
pub use fold::{Numbers, fold_core, fold_glsl};
pub use ids::{ExtSet, Function, Id, Location, Name, Node, Region, Struct, Table, Type, Value};
pub use inst::{Decor, Flags, Inst, InstHash, OPAQUE, Operand, OperandList, Operands};
pub use module::{EntryPoint, FunctionData, LocationData, Mode, Module, Source};
pub use text::{ParseError, parse};
pub use types::{ImageType, Member, StructData, TypeKind};
pub use verify::{VerifyError, verify};
