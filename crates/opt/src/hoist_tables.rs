//! Makes a local that only ever holds one constant a `Private` variable with that initializer.
//!
//! A constant array that is indexed at run time must be in memory. As a local it is filled again at
//! each use, and once more for each inlined copy of its function.

use rustc_hash::FxHashMap;
use scoria_ir::{Function, Module, Value};
use scoria_spirv::{Op, StorageClass};

use crate::support::{Usage, Variables, replace_locals};

pub(crate) fn run(module: &mut Module, functions: &[Function]) {
    let variables = Variables::of_locals(module, functions, |_| true);
    let mut tables: FxHashMap<Value, Value> = FxHashMap::default();
    let mut replacements = Vec::new();
    for usage in &variables.usages {
        let Some(content) = only_content(module, usage) else { continue };
        let table = *tables.entry(content).or_insert_with(|| {
            let table = module.new_variable(StorageClass::Private, module[content].ty, Some(content));
            module.entry_points.iter_mut().for_each(|entry| entry.interface.push(table));
            if let Some(name) = module.name(usage.variable) {
                module.set_name(table, name);
            }
            table
        });
        replacements.push((usage, table));
    }
    replace_locals(module, functions, &replacements, StorageClass::Private);
}

/// The constant that is all that is ever put in a variable. A load before that reads nothing in particular.
fn only_content(module: &Module, usage: &Usage) -> Option<Value> {
    let stored = |&store: &Value| module.arg(store, 1).filter(|_| module.arg(store, 0) == Some(usage.variable));
    let mut contents = module.initializer(usage.variable).map(Some).into_iter().chain(usage.stores.iter().map(stored));
    let content = contents.next()??;
    let is_table = matches!(module[content].op, Op::ConstantComposite | Op::SpecConstantComposite | Op::ConstantNull);
    (is_table && usage.is_indexed && !usage.escapes && contents.all(|other| other == Some(content))).then_some(content)
}
