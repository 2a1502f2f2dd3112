//! Makes a local that only ever holds one constant a `Private` variable with that initializer.
//!
//! A constant array that is indexed at run time must be in memory. As a local it is filled again at
//! each use, and once more for each inlined copy of its function.

use rustc_hash::FxHashMap;
use scoria_ir::{Function, Module, Table, Value};
use scoria_spirv::{Op, StorageClass};

use crate::support::{Substitution, Usage, Variables, change_class, retain_insts};

pub(crate) fn run(module: &mut Module, functions: &[Function]) {
    let mut tables: FxHashMap<Value, Value> = FxHashMap::default();
    for &function in functions {
        let Some(body) = module[function].body.filter(|_| !module[function].locals.is_empty()) else { continue };
        let mut variables = Variables::new(module[function].locals.iter().copied());
        variables.scan(module, body);
        let found: Vec<(&Usage, Value)> =
            variables.usages.iter().filter_map(|usage| Some((usage, only_content(module, usage)?))).collect();
        if found.is_empty() {
            continue;
        }
        let (mut substitution, mut is_gone) = (Substitution::new(module), Table::<Value, bool>::default());
        for (usage, content) in found {
            let table = *tables.entry(content).or_insert_with(|| {
                let table = module.new_variable(StorageClass::Private, module[content].ty, Some(content));
                module.entry_points.iter_mut().for_each(|entry| entry.interface.push(table));
                if let Some(name) = module.name(usage.variable) {
                    module.set_name(table, name);
                }
                table
            });
            change_class(module, &usage.chains, StorageClass::Private);
            substitution.replace(usage.variable, table);
            usage.stores.iter().chain([&usage.variable]).for_each(|&gone| *is_gone.entry(gone) = true);
        }
        module[function].locals.retain(|&local| !is_gone.lookup(local));
        retain_insts(module, body, |_, inst| !is_gone.lookup(inst));
        substitution.apply_throughout(module, body);
    }
}

/// The constant that is all that is ever put in a variable. A load before that reads nothing in particular.
fn only_content(module: &Module, usage: &Usage) -> Option<Value> {
    let stored = |&store: &Value| module.arg(store, 1).filter(|_| module.arg(store, 0) == Some(usage.variable));
    let mut contents = module.initializer(usage.variable).map(Some).into_iter().chain(usage.stores.iter().map(stored));
    let content = contents.next()??;
    let is_table = matches!(module[content].op, Op::ConstantComposite | Op::SpecConstantComposite | Op::ConstantNull);
    (is_table && usage.is_indexed && !usage.escapes && contents.all(|other| other == Some(content))).then_some(content)
}
