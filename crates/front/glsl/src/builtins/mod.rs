//! What GLSL predeclares: functions, variables and constants.
//!
//! Nothing here runs at start-up. The tables are static and hold no pointers, a name is found by a
//! `match` when a shader uses it, and a signature stays generic until it is compared with a call.

#[macro_use]
mod signature;

mod cooperative;
mod cooperative_vector;
mod custom;
mod expand;
mod image;
mod memory;
mod redeclare;
mod resolve;
mod special;
mod tables;
mod tensor;
mod texture;
mod variables;

use scoria_lower::{ExprId, Type, VariableId};
use scoria_spirv::{BuiltIn, ExecutionMode, StorageClass};

pub(crate) use tables::{function_names, is_limit_constant, limit_constants, variable_names};

use crate::language::Language;

/// The built-in things that a shader has used so far.
#[derive(Default)]
pub(crate) struct BuiltInState {
    /// Several names may stand for one variable.
    variables: Vec<(BuiltIn, StorageClass, VariableId)>,
    /// Whether the block that holds `gl_Position` exists.
    has_output_block: bool,
    /// The structs in which instructions return two values.
    pairs: Vec<([Type; 2], Type)>,
    micromap_switch: Option<ExprId>,
    depth_layout: Option<ExecutionMode>,
    /// How many of the two ends of the interlock's critical section have been seen.
    interlock_calls: u8,
}

pub(crate) fn has_function(name: &str, language: &Language) -> bool {
    tables::find_function(name).is_some_and(|rows| rows.iter().any(|row| row.needs.is_met(language)))
}
