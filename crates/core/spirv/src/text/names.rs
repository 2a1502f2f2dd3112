//! Friendly names for ids, as `spirv-dis` spells them: from `OpName`, from built-in decorations,
//! and from the shape of types and constants.

use std::fmt::{self, Display};

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarations;
use crate::{BuiltIn, Decoration, FPEncoding, Instruction, Op, StorageClass, string_bytes};

/// Names are built from other names, so deeply nested types would otherwise take quadratic space.
const LONGEST_DERIVED_NAME: usize = 1024;

#[derive(Default)]
pub(super) struct Names {
    by_id: FxHashMap<u32, String>,
    taken: FxHashSet<String>,
    /// The next suffix to try for a name that is taken.
    suffixes: FxHashMap<String, u32>,
    is_in_functions: bool,
    /// Whether `OpName` has given a name that an id's own number could clash with.
    has_numeric_name: bool,
}

impl Names {
    pub(super) fn get(&self, id: u32) -> impl Display {
        fmt::from_fn(move |f| match self.by_id.get(&id) {
            Some(name) => f.write_str(name),
            None => id.fmt(f),
        })
    }

    /// Takes the next instruction of the module. The first name that an id is offered stays.
    pub(super) fn record(&mut self, instruction: &Instruction<'_>, declarations: &Declarations) {
        self.is_in_functions |= instruction.op == Op::Function;
        match (instruction.op, instruction.words) {
            // Nearly all ids are here, and keep their numbers.
            _ if self.is_in_functions && !self.has_numeric_name => {}
            (Op::Name, [id, name @ ..]) => {
                self.has_numeric_name |= string_bytes(name).next().is_some_and(|first| first.is_ascii_digit());
                self.offer(*id, string_bytes(name));
            }
            (Op::Decorate, &[id, decoration, built_in]) if Decoration(decoration) == Decoration::BuiltIn => {
                if let Some(name) = built_in_name(BuiltIn(built_in)) {
                    self.offer(id, name.bytes());
                }
            }
            _ => {
                if let Some(id) = instruction.result() {
                    let name = self.derived_name(id, instruction, declarations);
                    let name = name.filter(|name| name.len() <= LONGEST_DERIVED_NAME);
                    self.offer(id, name.unwrap_or_else(|| id.to_string()).bytes());
                }
            }
        }
    }

    fn offer(&mut self, id: u32, name: impl Iterator<Item = u8>) {
        if self.by_id.contains_key(&id) {
            return;
        }
        let mut base: String = name.map(|byte| if byte.is_ascii_alphanumeric() { byte.into() } else { '_' }).collect();
        if base.is_empty() {
            base.push('_');
        }
        let mut name = base.clone();
        while !self.taken.insert(name.clone()) {
            let suffix = self.suffixes.entry(base.clone()).or_default();
            name = format!("{base}_{suffix}");
            *suffix += 1;
        }
        self.by_id.insert(id, name);
    }

    fn derived_name(&self, id: u32, instruction: &Instruction<'_>, declarations: &Declarations) -> Option<String> {
        Some(match (instruction.op, instruction.operand_words()) {
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt, &[width, signed]) => integer_name(width, signed != 0),
            (Op::TypeFloat, &[width, ref encoding @ ..]) => {
                float_name(width, encoding.first().copied().map(FPEncoding))
            }
            (Op::TypeVector, &[component, count]) => format!("v{count}{}", self.get(component)),
            (Op::TypeMatrix, &[column, count]) => format!("mat{count}{}", self.get(column)),
            (Op::TypeArray, &[element, length]) => format!("_arr_{}_{}", self.get(element), self.get(length)),
            (Op::TypeRuntimeArray, &[element]) => format!("_runtimearr_{}", self.get(element)),
            (Op::TypeStruct, _) => format!("_struct_{id}"),
            (Op::TypePointer, &[class, pointee]) => format!("_ptr_{}_{}", StorageClass(class), self.get(pointee)),
            (Op::TypeUntypedPointerKHR, &[class]) => format!("_ptr_{}", StorageClass(class)),
            (Op::ConstantTrue, _) => "true".into(),
            (Op::ConstantFalse, _) => "false".into(),
            (Op::Constant, value) => {
                let value = declarations.literal_type(Op::Constant, instruction.words)?.print(value)?;
                format!("{}_{}", self.get(instruction.result_type()?), value.replace('-', "n"))
            }
            _ => return None,
        })
    }
}

fn integer_name(width: u32, signed: bool) -> String {
    let name = match width {
        8 => "char",
        16 => "short",
        32 => "int",
        64 => "long",
        _ => return format!("{}{width}", if signed { 'i' } else { 'u' }),
    };
    format!("{}{name}", if signed { "" } else { "u" })
}

fn float_name(width: u32, encoding: Option<FPEncoding>) -> String {
    match (width, encoding) {
        (_, Some(FPEncoding::BFloat16KHR)) => "bfloat16".into(),
        (_, Some(FPEncoding::Float8E4M3EXT)) => "fp8e4m3".into(),
        (_, Some(FPEncoding::Float8E5M2EXT)) => "fp8e5m2".into(),
        (_, Some(FPEncoding::Float8UnsignedE8M0EXT)) => "fp8e8m0".into(),
        (_, Some(FPEncoding::Float6E2M3EXT)) => "fp6e2m3".into(),
        (_, Some(FPEncoding::Float6E3M2EXT)) => "fp6e3m2".into(),
        (_, Some(FPEncoding::Float4E2M1EXT)) => "fp4e2m1".into(),
        (_, Some(FPEncoding::MXInt8EXT)) => "mxint8".into(),
        (16, None) => "half".into(),
        (32, None) => "float".into(),
        (64, None) => "double".into(),
        _ => format!("fp{width}"),
    }
}

/// Only the built-in variables of early versions are named; the graphics ones as in GLSL.
fn built_in_name(built_in: BuiltIn) -> Option<String> {
    let name = built_in.info()?.name();
    let within = |first, last| (first..=last).contains(&built_in);
    if within(BuiltIn::WorkDim, BuiltIn::SubgroupLocalInvocationId) {
        Some(name.into())
    } else if within(BuiltIn::SubgroupEqMask, BuiltIn::SubgroupLtMask) {
        Some(format!("{name}KHR"))
    } else if built_in <= BuiltIn::InstanceIndex || built_in == BuiltIn::BaseInstance {
        Some(format!("gl_{}", name.replace("Id", "ID").replace("Workgroup", "WorkGroup")))
    } else {
        None
    }
}
