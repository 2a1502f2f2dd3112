//! Turns barriers into calls. Before MSL 3.2, Metal's only fence is also a control barrier.

use scoria_ir::{Builder, Effect, Module, Type, Value};
use scoria_opt::lowering::Rewrite;
use scoria_spirv::{ExecutionModel, MemorySemantics, Op, Scope};
use scoria_text::Result;

use super::support::{arguments, lower};
use crate::context::Context;
use crate::features::Feature;
use crate::intrinsic::Intrinsics;
use crate::unsupported;

const MEMORIES: [(MemorySemantics, &str); 3] = [
    (MemorySemantics::UniformMemory, "mem_flags::mem_device"),
    (MemorySemantics::WorkgroupMemory, "mem_flags::mem_threadgroup"),
    (MemorySemantics::ImageMemory, "mem_flags::mem_texture"),
];

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let is_barrier = |module: &Module, inst: Value| matches!(module[inst].op, Op::ControlBarrier | Op::MemoryBarrier);
    lower(module, is_barrier, |builder, inst| {
        let numbers: Option<Vec<u32>> = arguments(builder, inst).iter().map(|&arg| builder.as_u32(arg)).collect();
        let Some(&[ref execution @ .., memory, semantics]) = numbers.as_deref() else {
            return Err(unsupported("a barrier whose scope or semantics is not constant"));
        };
        let (memory, semantics, has_fences) =
            (Scope(memory), MemorySemantics(semantics), context.options.has(Feature::Fence));
        let execution = execution.first().map(|&scope| Scope(scope));
        if has_fences && (execution.is_none() || matches!(memory, Scope::Device | Scope::QueueFamily)) {
            fence(builder, memory, semantics);
        }
        match execution.or((!has_fences).then_some(memory)) {
            None => {}
            Some(Scope::Subgroup) => {
                context.options.require(if context.options.quad_subgroups {
                    Feature::QuadShuffle
                } else {
                    Feature::SimdGroup
                })?;
                barrier(builder, "simdgroup_barrier", semantics);
            }
            Some(_) if context.stage == ExecutionModel::GLCompute => barrier(builder, "threadgroup_barrier", semantics),
            Some(_) => context.options.require(Feature::Fence)?,
        }
        Ok(Rewrite::Remove)
    })
}

fn flags(builder: &mut Builder, semantics: MemorySemantics) -> Value {
    let flags: Vec<&str> =
        MEMORIES.into_iter().filter(|&(memory, _)| semantics.contains(memory)).map(|it| it.1).collect();
    builder.word(&if flags.is_empty() { "mem_flags::mem_none".to_owned() } else { flags.join(" | ") })
}

fn barrier(builder: &mut Builder, name: &str, semantics: MemorySemantics) {
    let flags = flags(builder, semantics);
    builder.intrinsic(name, Effect::Writes, Type::VOID, &[flags]);
}

fn fence(builder: &mut Builder, scope: Scope, semantics: MemorySemantics) {
    let scope = match scope {
        Scope::Subgroup => "thread_scope_simdgroup",
        Scope::Workgroup => "thread_scope_threadgroup",
        _ => "thread_scope_device",
    };
    let args = [flags(builder, semantics), builder.word("memory_order_seq_cst"), builder.word(scope)];
    builder.intrinsic("atomic_thread_fence", Effect::Writes, Type::VOID, &args);
}

/// Adds the code for an atomic instruction, with fences before and after it if it releases or acquires.
pub(super) fn ordered(
    builder: &mut Builder,
    context: &mut Context<'_>,
    atomic: Value,
    add: impl FnOnce(&mut Builder) -> Result<Value>,
) -> Result<Value> {
    let number = |position: usize| builder.arg(atomic, position).and_then(|arg| builder.as_u32(arg));
    let (scope, semantics) = (number(1).map_or(Scope::Device, Scope), MemorySemantics(number(2).unwrap_or(0)));
    let orders_memory = MEMORIES.iter().any(|&(memory, _)| semantics.contains(memory));
    let [releases, acquires] = [MemorySemantics::Release, MemorySemantics::Acquire].map(|own| {
        let orders = [own, MemorySemantics::AcquireRelease, MemorySemantics::SequentiallyConsistent];
        orders_memory && orders.into_iter().any(|order| semantics.contains(order))
    });
    if (releases || acquires) && !context.options.has(Feature::Fence) {
        context.warn(
            builder,
            builder[atomic].location,
            "an atomic that acquires or releases is relaxed before MSL 3.2",
        );
        return add(builder);
    }
    if releases {
        fence(builder, scope, semantics);
    }
    let result = add(builder)?;
    if acquires {
        fence(builder, scope, semantics);
    }
    Ok(result)
}
