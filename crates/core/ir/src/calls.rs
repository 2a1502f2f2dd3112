//! Which functions can run.

use scoria_spirv::{Decoration, Op};

use crate::{Decor, Effect, Function, Module, Table};

impl Module {
    /// The functions that are called from outside: entry points, those with linkage, and those that a
    /// global instruction other than debug information names.
    pub fn root_functions(&self) -> impl Iterator<Item = Function> + '_ {
        let linked =
            |&function: &Function| Decor::find(&self[function].decorations, Decoration::LinkageAttributes).is_some();
        let named =
            self.globals.iter().filter(|&&global| self[global].op == Op::ExtInst && self.debug_inst(global).is_none());
        let named = named.flat_map(|&global| self.operands(global)).filter_map(|operand| operand.function());
        self.entry_points.iter().map(|entry| entry.function).chain(self.functions().filter(linked)).chain(named)
    }

    /// The functions that the roots reach, each after those that it calls.
    pub fn reachable_functions(&self) -> Vec<Function> {
        if self.functions.len() == 1 {
            return self.root_functions().take(1).collect();
        }
        let mut seen = Table::filled(false, self.functions.len());
        let mut order = Vec::new();
        let mut stack: Vec<(Function, bool)> = self.root_functions().map(|root| (root, false)).collect();
        stack.reverse();
        while let Some((function, callees_done)) = stack.pop() {
            if callees_done {
                order.push(function);
            } else if !std::mem::replace(&mut seen[function], true) {
                stack.push((function, true));
                let Some(body) = self[function].body else { continue };
                self.walk_insts(body, &mut |inst| {
                    // Whatever can name a function may have any effect.
                    if Effect::of(self[inst].op) == Effect::Writes && self[inst].op != Op::Store {
                        stack.extend(self.operands(inst).iter().filter_map(|it| Some((it.function()?, false))));
                    }
                });
            }
        }
        order
    }
}
