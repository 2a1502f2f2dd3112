//! Metal has no global variables but constants. The entry function declares them, and each function that reaches one
//! takes it as a parameter: the variable itself is added to its parameters, and to the arguments of its calls.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Flags, Function, Module, Operand, Operands, Value};
use scoria_opt::lowering::origin;
use scoria_spirv::{Op, StorageClass};
use scoria_text::Result;

use super::support::{class, for_each_use, is_chain, pointee};
use crate::context::Context;
use crate::unsupported;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let (functions, entry) = (module.reachable_functions(), module.entry_points[0].function);
    context.tables = constant_tables(module, &functions);
    let tables: FxHashSet<Value> = context.tables.iter().copied().collect();
    let mut reached: FxHashMap<Function, Vec<Value>> = FxHashMap::default();
    for &function in &functions {
        let mut variables = pass_to_callees(module, function, &reached)?;
        variables.retain(|variable| !tables.contains(variable));
        if function != entry {
            module[function].params.extend(&variables);
        }
        reached.insert(function, variables);
    }

    let own = reached.remove(&entry).unwrap_or_default();
    let passed: FxHashSet<Value> = reached.into_values().flatten().collect();
    let resources = context.resources.iter().map(|resource| resource.variable);
    let given: FxHashSet<Value> = context.fields().map(|field| field.variable).chain(resources).collect();
    for variable in own.into_iter().filter(|variable| !given.contains(variable)) {
        let class = class(module, variable).unwrap_or(StorageClass::Private);
        if class == StorageClass::Output && module.initializer(variable).is_none() {
            // It is copied out even where the shader has not written it.
            let zero = module.const_null(pointee(module, variable));
            module.rewrite(variable, Op::Variable, &[class.0.into(), zero.into()]);
        }
        match class {
            StorageClass::Private | StorageClass::Input | StorageClass::Output if !passed.contains(&variable) => {
                module[variable].flags = module[variable].flags.without(Flags::GLOBAL);
                module[entry].locals.push(variable);
            }
            StorageClass::Private | StorageClass::Input | StorageClass::Output | StorageClass::Workgroup => {
                context.hoisted.push(variable);
            }
            other => return Err(unsupported(format_args!("a variable of the storage class {other}"))),
        }
    }
    Ok(())
}

/// Adds to each call what its callee reaches. Gives all the variables that the function then names.
fn pass_to_callees(
    module: &mut Module,
    function: Function,
    reached: &FxHashMap<Function, Vec<Value>>,
) -> Result<Vec<Value>> {
    let (mut variables, mut calls) = (Vec::with_capacity(64), Vec::new());
    let Some(body) = module[function].body else { return Err(unsupported("a function without a body")) };
    for_each_use(module, body, &mut |used, _| {
        if module[used].op == Op::Variable && module.is_global(used) {
            variables.push(used);
        }
    });
    module.walk_insts(body, &mut |inst| {
        if module[inst].op == Op::FunctionCall
            && let [Operand::Function(callee), ..] = module.operands(inst)
        {
            calls.push((inst, *callee));
        }
    });
    for (call, callee) in calls {
        let wanted = reached.get(&callee).ok_or_else(|| unsupported("recursion").at(module, module[call].location))?;
        let operands: Operands =
            module.operands(call).iter().copied().chain(wanted.iter().map(|&it| it.into())).collect();
        module.rewrite(call, Op::FunctionCall, &operands);
        variables.extend(wanted);
    }
    variables.sort_unstable();
    variables.dedup();
    Ok(variables)
}

/// The private variables that have initializers and are only read, so that no invocation needs a copy.
fn constant_tables(module: &Module, functions: &[Function]) -> Vec<Value> {
    let is_candidate = |&global: &Value| {
        module[global].op == Op::Variable
            && class(module, global) == Some(StorageClass::Private)
            && module.initializer(global).is_some()
    };
    let mut tables: Vec<Value> = module.globals.iter().copied().filter(is_candidate).collect();
    let mut is_only_read: FxHashMap<Value, bool> = FxHashMap::default();
    for body in functions.iter().filter_map(|&function| module[function].body).filter(|_| !tables.is_empty()) {
        for_each_use(module, body, &mut |used, user| {
            if class(module, used) == Some(StorageClass::Private) {
                let reads = user.is_some_and(|user| module[user].op == Op::Load || is_chain(module, user));
                *is_only_read.entry(origin(module, used)).or_insert(true) &= reads;
            }
        });
    }
    tables.retain(|table| is_only_read.get(table) == Some(&true));
    tables
}
