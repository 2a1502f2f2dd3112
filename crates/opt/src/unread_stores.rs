//! Removes the stores to `Workgroup` and `Private` variables that nothing reads. A header often fills several shared
//! tables of which a shader uses one, and drivers keep the rest, at the cost of their time and of occupancy.

use scoria_ir::{Flags, Function, Module, Table, Value};
use scoria_spirv::{Capability, Op, StorageClass};

use crate::support::{Variables, retain_insts};

/// Says whether it removed any.
pub(crate) fn run(module: &mut Module, functions: &[Function]) -> bool {
    // With an explicit layout, a store to one block is read through another.
    let may_overlap = module.capabilities.contains(&Capability::WorkgroupMemoryExplicitLayoutKHR);
    let is_candidate = |&global: &Value| {
        let class = module.pointer_class(module[global].ty);
        module[global].op == Op::Variable
            && !module[global].flags.has(Flags::DECORATED)
            && (class == Some(StorageClass::Private) || class == Some(StorageClass::Workgroup) && !may_overlap)
    };
    let mut variables = Variables::new(module.globals.iter().copied().filter(is_candidate));
    if variables.usages.is_empty() {
        return false;
    }
    variables.scan_globals(module);
    functions.iter().for_each(|&function| variables.scan_function(module, function));

    let unread = variables.usages.iter().filter(|usage| !usage.escapes && !usage.is_loaded);
    let mut stores = unread.flat_map(|usage| &usage.stores).peekable();
    if stores.peek().is_none() {
        return false;
    }
    let mut is_dead: Table<Value, bool> = Table::default();
    stores.for_each(|&store| *is_dead.entry(store) = true);
    for &function in functions {
        let Some(body) = module[function].body else { continue };
        retain_insts(module, body, |_, inst| !is_dead.lookup(inst));
    }
    true
}
