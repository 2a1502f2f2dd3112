//! Turns a `Private` variable that only one entry point's own code uses into a local of it, where
//! splitting and promotion can reach it. After inlining that is nearly every one.

use scoria_ir::{Flags, Function, Module, Value};
use scoria_spirv::{Op, StorageClass};

use crate::Options;
use crate::support::{Substitution, Variables, change_class};

pub(crate) fn run(module: &mut Module, functions: &[Function], options: &Options) {
    let is_private = |&global: &Value| {
        module[global].op == Op::Variable && module.pointer_class(module[global].ty) == Some(StorageClass::Private)
    };
    // From SPIR-V 1.4 on, an interface lists the private variables too.
    if !module.globals.iter().any(is_private)
        || options.preserve_interface && module.version >= scoria_spirv::Version::V1_4
    {
        return;
    }
    let mut variables = Variables::new(module.globals.iter().copied().filter(is_private));
    variables.scan_globals(module);
    let entries: Vec<Function> = module.entry_points.iter().map(|entry| entry.function).collect();
    // Any other function may run more than once.
    functions.iter().filter(|it| !entries.contains(it)).for_each(|&other| variables.scan_function(module, other));
    variables.usages.iter_mut().for_each(|usage| usage.escapes |= usage.is_used);
    let mut owners: Vec<Option<Function>> = vec![None; variables.usages.len()];
    for &function in functions.iter().filter(|it| entries.contains(it)) {
        variables.scan_function(module, function);
        for (usage, owner) in variables.usages.iter_mut().zip(&mut owners) {
            if std::mem::take(&mut usage.is_used) {
                usage.escapes |= owner.replace(function).is_some();
            }
        }
    }
    for (usage, owner) in variables.usages.iter().zip(owners) {
        let (variable, is_table) = (usage.variable, usage.stores.is_empty() && usage.is_indexed);
        let Some(owner) =
            owner.filter(|_| !usage.escapes && !is_table && !module[variable].flags.has(Flags::DECORATED))
        else {
            continue;
        };
        make_local(module, owner, variable, &usage.chains);
    }
    crate::dead_globals::retain(module, |module, global| module.is_global(global));
}

/// Makes an entry point that calls nothing use locals of its own in the place of these `Private` variables.
pub(crate) fn copy_into(module: &mut Module, function: Function, globals: &[Value]) {
    let Some(body) = module[function].body else { return };
    let (mut variables, mut substitution) = (Variables::new(globals.iter().copied()), Substitution::new(module));
    variables.scan(module, body);
    for usage in variables.usages.iter().filter(|usage| usage.is_used) {
        let copy = module.clone_inst(usage.variable);
        make_local(module, function, copy, &usage.chains);
        substitution.replace(usage.variable, copy);
    }
    substitution.apply_throughout(module, body);
}

fn make_local(module: &mut Module, owner: Function, variable: Value, chains: &[Value]) {
    change_class(module, &[variable], StorageClass::Function);
    change_class(module, chains, StorageClass::Function);
    module.operands_mut(variable)[0] = StorageClass::Function.0.into();
    module[variable].flags = module[variable].flags.without(Flags::GLOBAL);
    module[owner].locals.push(variable);
}
