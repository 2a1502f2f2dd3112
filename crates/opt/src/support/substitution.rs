//! Replacing values. There are no use lists: a walk in source order meets every use after its
//! definition, so it records replacements here and applies them as it goes.

use scoria_ir::{Item, Module, Region, Table, Value};

use super::edit_regions;

pub(crate) struct Substitution {
    replacements: Table<Value, Option<Value>>,
}

impl Substitution {
    pub(crate) fn new(module: &Module) -> Self {
        Self { replacements: Table::filled(None, module.value_count()) }
    }

    #[inline]
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, self.get(new));
        *self.replacements.entry(old) = Some(new);
    }

    #[inline]
    pub(crate) fn get(&self, mut value: Value) -> Value {
        while let Some(new) = self.replacements.lookup(value) {
            value = new;
        }
        value
    }

    #[inline]
    pub(crate) fn apply(&self, module: &mut Module, inst: Value) {
        module.map_operands(inst, |used| self.get(used));
    }

    /// Applies the replacements to all of `region`.
    pub(crate) fn apply_throughout(&self, module: &mut Module, region: Region) {
        edit_regions(module, region, &mut |module, region| {
            for position in 0..module[region].items.len() {
                match module[region].items[position] {
                    Item::Inst(inst) => self.apply(module, inst),
                    Item::Node(node) => module[node].kind.map_values(|used| self.get(used)),
                }
            }
            module[region].terminator.map_values(|used| self.get(used));
        });
    }
}
