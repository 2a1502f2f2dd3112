//! A copy of a global array of handles is that array, since nothing can write to it. Using the global in the copy's
//! place lets it be indexed at run time, and never loads it whole.

use scoria_ir::{Function, Module, Operand, TypeKind, Value};
use scoria_spirv::{Op, StorageClass};

use crate::lowering::{Rewrite, rewrite};
use crate::support::{Usage, Variables, derives, holds_resource, replace_locals};

/// Says whether it changed anything.
pub(super) fn forward(module: &mut Module, functions: &[Function]) -> bool {
    let mut changed = forward_locals(module, functions);
    rewrite(module, &mut |builder, inst| {
        let is_extract = builder[inst].op == Op::CompositeExtract;
        let Some(array) = builder.arg(inst, 0).filter(|_| is_extract).and_then(|whole| loaded_array(builder, whole))
        else {
            return Rewrite::Keep;
        };
        let path: Vec<u32> = builder.operands(inst).iter().copied().filter_map(Operand::literal).collect();
        let path: Vec<Value> = path.into_iter().map(|index| builder.const_u32(index)).collect();
        let ty = builder[inst].ty;
        let element = builder.access_chain(ty, array, &path);
        changed = true;
        Rewrite::Replace(builder.load(element))
    });
    changed
}

/// The pointer, if `value` is a whole array of handles that was loaded from a global.
fn loaded_array(module: &Module, value: Value) -> Option<Value> {
    let is_array = matches!(module[module[value].ty], TypeKind::Array { .. } | TypeKind::RuntimeArray { .. });
    module.arg(value, 0).filter(|_| is_array && module[value].op == Op::Load && derives(module, value))
}

/// Replaces each local whose only store is of a whole global array.
fn forward_locals(module: &mut Module, functions: &[Function]) -> bool {
    let is_holder = |local: Value| module.pointee(module[local].ty).is_some_and(|ty| holds_resource(module, ty));
    let variables = Variables::of_locals(module, functions, is_holder);
    let copied = |usage: &Usage| {
        let (&[store], false) = (&usage.stores[..], usage.escapes) else { return None };
        let stored = module.arg(store, 1).filter(|_| module.arg(store, 0) == Some(usage.variable))?;
        loaded_array(module, stored).filter(|&array| module.is_global(array))
    };
    let replacements: Vec<_> = variables.usages.iter().filter_map(|usage| Some((usage, copied(usage)?))).collect();
    replace_locals(module, functions, &replacements, StorageClass::UniformConstant);
    !replacements.is_empty()
}
