//! Gives shared variables their initial values in code, since Metal's cannot have initializers.

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Type, Value};
use scoria_opt::lowering::prepend_to_entry;
use scoria_spirv::{BuiltIn, MemorySemantics, Op, Scope, StorageClass};
use scoria_text::Result;

use crate::context::Context;
use crate::raise::support::{built_in, class};

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let is_shared =
        |&global: &Value| context.used.lookup(global) && class(module, global) == Some(StorageClass::Workgroup);
    let shared = module.globals.iter().copied().filter(is_shared);
    let initialized: Vec<(Value, Value)> =
        shared.filter_map(|variable| Some((variable, module.initializer(variable)?))).collect();
    if initialized.is_empty() {
        return Ok(());
    }
    prepend_to_entry(module, |builder| {
        let (thread, zero) =
            (built_in(builder, context, BuiltIn::LocalInvocationIndex, Scalar::U32), builder.const_u32(0));
        let is_first = builder.op(Op::IEqual, Type::BOOL, &[thread, zero]);
        builder.begin_if(is_first);
        for (variable, initial) in initialized {
            builder.store(variable, initial);
        }
        builder.end_node();
        let semantics = MemorySemantics::WorkgroupMemory.0 | MemorySemantics::AcquireRelease.0;
        let operands = [Scope::Workgroup.0, Scope::Workgroup.0, semantics].map(|number| builder.const_u32(number));
        builder.op(Op::ControlBarrier, Type::VOID, &operands);
    });
    Ok(())
}
