//! Gives shared variables their initial values in code, for languages in which they cannot have initializers.

use scoria_ir::{Builder, Module, Type, Value};
use scoria_spirv::{MemorySemantics, Op, Scope, StorageClass};

use super::prepend_to_entry;

/// The first invocation stores to those of `globals` that need it. `local_index` gives an invocation's, as a `u32`.
pub fn store_shared_initializers(
    module: &mut Module,
    globals: &[Value],
    local_index: &mut dyn FnMut(&mut Builder) -> Value,
) {
    let is_shared = |&global: &Value| module.pointer_class(module[global].ty) == Some(StorageClass::Workgroup);
    let shared = globals.iter().copied().filter(is_shared);
    let initialized: Vec<(Value, Value)> =
        shared.filter_map(|variable| Some((variable, module.initializer(variable)?))).collect();
    if initialized.is_empty() {
        return;
    }
    prepend_to_entry(module, |builder| {
        let (index, zero) = (local_index(builder), builder.const_u32(0));
        let is_first = builder.op(Op::IEqual, Type::BOOL, &[index, zero]);
        builder.begin_if(is_first);
        for (variable, initial) in initialized {
            builder.store(variable, initial);
        }
        builder.end_node();
        let semantics = MemorySemantics::WorkgroupMemory.0 | MemorySemantics::AcquireRelease.0;
        let operands = [Scope::Workgroup.0, Scope::Workgroup.0, semantics].map(|number| builder.const_u32(number));
        builder.op(Op::ControlBarrier, Type::VOID, &operands);
    });
}
