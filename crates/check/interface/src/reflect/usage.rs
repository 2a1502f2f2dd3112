//! Static use: which global variables the code under an entry point names.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_spirv::{Instruction, Op};

#[derive(Debug, Default)]
pub(super) struct Usage {
    variables: FxHashSet<u32>,
    functions: FxHashSet<u32>,
    /// Instruction sets whose instructions only describe the code, and so use nothing.
    pub(super) debug_sets: Vec<u32>,
    /// The variables and functions that each function names.
    named: FxHashMap<u32, Vec<u32>>,
}

impl Usage {
    pub(super) fn declare_variable(&mut self, id: u32) {
        self.variables.insert(id);
    }

    pub(super) fn declare_function(&mut self, id: u32) {
        self.functions.insert(id);
    }

    /// Records what the functions name. All of them must have been declared, since calls may go forward.
    pub(super) fn read_code<'a>(&mut self, code: impl Iterator<Item = Instruction<'a>>) {
        let mut function = 0;
        for instruction in code {
            let words = instruction.operand_words();
            match instruction.op {
                Op::Function => function = instruction.result().unwrap_or_default(),
                // Its literals may be of any width, and it names neither variables nor functions.
                Op::Switch => {}
                Op::ExtInst if words.first().is_some_and(|set| self.debug_sets.contains(set)) => {}
                _ => {
                    let ids =
                        instruction.operands().flatten().filter(|operand| operand.is_id()).map(|id| words[id.start]);
                    for id in ids.filter(|id| self.variables.contains(id) || self.functions.contains(id)) {
                        self.named.entry(function).or_default().push(id);
                    }
                }
            }
        }
    }

    /// The sorted ids of all that `function` names, itself or through its callees.
    pub(super) fn reached_from(&self, function: u32) -> Vec<u32> {
        let (mut seen, mut reached, mut next) = (FxHashSet::from_iter([function]), vec![function], 0);
        while let Some(id) = reached.get(next) {
            reached.extend(self.named.get(id).into_iter().flatten().filter(|&&named| seen.insert(named)));
            next += 1;
        }
        reached.sort_unstable();
        reached
    }
}
