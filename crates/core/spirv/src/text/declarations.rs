//! What earlier instructions tell about how later ones are spelled: the types of literal numbers,
//! and the sets of extended instructions.

use rustc_hash::FxHashMap;

use super::number::NumberType;
use crate::{ExtSet, FPEncoding, Instruction, Op, Operands, decode_string};

/// Keyed by id. Text may use any number for an id, so these are not dense tables.
#[derive(Default)]
pub(super) struct Declarations {
    number_types: FxHashMap<u32, NumberType>,
    /// The values that a switch could select on.
    integer_values: FxHashMap<u32, NumberType>,
    sets: FxHashMap<u32, ExtSet>,
}

impl Declarations {
    pub(super) fn record(&mut self, instruction: &Instruction<'_>) {
        let Some(id) = instruction.result() else { return };
        match (instruction.op, instruction.operand_words()) {
            (Op::TypeInt, &[width, signed, ..]) => {
                self.number_types.insert(id, NumberType::Integer { width, signed: signed != 0 });
            }
            (Op::TypeFloat, &[width, ref encoding @ ..]) => {
                let encoding = encoding.first().copied().map(FPEncoding);
                self.number_types.insert(id, NumberType::Float { width, encoding });
            }
            (Op::ExtInstImport, name) => {
                self.sets.extend(ExtSet::from_import_name(&decode_string(name)).map(|set| (id, set)))
            }
            _ => {
                let number_type = instruction.result_type().and_then(|id| self.number_types.get(&id));
                if let Some(&integer @ NumberType::Integer { .. }) = number_type {
                    self.integer_values.insert(id, integer);
                }
            }
        }
    }

    /// The type of the context-dependent literals of an instruction that starts with `words`.
    pub(super) fn literal_type(&self, op: Op, words: &[u32]) -> Option<NumberType> {
        if op == Op::Switch { &self.integer_values } else { &self.number_types }.get(words.first()?).copied()
    }

    /// The set of an extended instruction that starts with `words`.
    pub(super) fn set(&self, words: &[u32]) -> Option<ExtSet> {
        self.sets.get(words.get(2)?).copied()
    }

    pub(super) fn operands<'a>(&self, instruction: &Instruction<'a>) -> Operands<'a> {
        let operands = instruction.operands();
        match instruction.op {
            Op::Switch | Op::Constant | Op::SpecConstant => self
                .literal_type(instruction.op, instruction.words)
                .map(|number_type| operands.clone().literal_words(number_type.words())),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                self.set(instruction.words).map(|set| operands.clone().ext_set(set))
            }
            _ => None,
        }
        .unwrap_or(operands)
    }
}
