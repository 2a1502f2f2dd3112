//! Scopes, memory semantics and barriers.

use scoria_spirv::{Capability, Class, MemoryModel, MemorySemantics, Op, Scope, StorageClass, TargetEnv, Version};

use super::availability;
use crate::fault::Check;
use crate::index::Node;
use crate::stages;
use crate::want::I32;

const ACQUIRING: MemorySemantics = MemorySemantics::Acquire.union(MemorySemantics::AcquireRelease);
const RELEASING: MemorySemantics = MemorySemantics::Release.union(MemorySemantics::AcquireRelease);
const ORDERS: MemorySemantics = ACQUIRING.union(RELEASING).union(MemorySemantics::SequentiallyConsistent);
/// The sorts of memory that Vulkan can order.
const MEMORIES: MemorySemantics = (MemorySemantics::UniformMemory.union(MemorySemantics::WorkgroupMemory))
    .union(MemorySemantics::ImageMemory.union(MemorySemantics::OutputMemory));

/// Whether other invocations of a shader can see memory of this storage class.
pub(super) fn is_shared(class: StorageClass) -> bool {
    use StorageClass as S;
    matches!(
        class,
        S::Uniform | S::Workgroup | S::Image | S::StorageBuffer | S::PhysicalStorageBuffer | S::TaskPayloadWorkgroupEXT
    )
}

/// The value of a scope or of memory semantics, unless it is only known later.
fn value<'a>(inst: Node<'a>, operand: Node<'a>) -> Check<Option<u32>> {
    let module = inst.module;
    inst.wants(operand, I32)?;
    if operand.constant().is_none() && module.has(Capability::Shader) {
        let may_specialize = module.has_any(&[Capability::CooperativeMatrixNV, Capability::CooperativeMatrixKHR]);
        require!(
            inst,
            may_specialize && operand.is_constant(),
            "in a shader, {operand} must be an OpConstant, but it is an {}",
            operand.op()
        );
    }
    Ok(operand.constant_u32())
}

pub(super) fn scope<'a>(inst: Node<'a>, operand: Node<'a>) -> Check<Option<Scope>> {
    let scope = value(inst, operand)?.map(Scope);
    require!(inst, scope.is_none_or(|scope| scope.info().is_some()), "the value of {operand} is no scope");
    Ok(scope)
}

pub(super) fn execution_scope<'a>(inst: Node<'a>, operand: Node<'a>) -> Check {
    let Some(scope) = scope(inst, operand)?.filter(|&scope| scope != Scope::Subgroup && inst.module.is_vulkan()) else {
        return Ok(());
    };
    let vuid = match inst.op() {
        Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => "OpControlBarrierArriveEXT-13553",
        _ => "None-04636",
    };
    vulkan!(inst, scope == Scope::Workgroup, vuid, "an execution scope must be Workgroup or Subgroup, not {scope}");
    let vuid = if inst.op() == Op::ControlBarrier { "OpControlBarrier-04682" } else { "None-04637" };
    inst.only_in(stages::WORKGROUPS.or(stages::CONTROL), vuid, "the execution scope Workgroup")
}

pub(super) fn memory_scope<'a>(inst: Node<'a>, operand: Node<'a>) -> Check {
    let module = inst.module;
    let needed: &[_] = match scope(inst, operand)? {
        Some(Scope::QueueFamily) => &[Capability::VulkanMemoryModel],
        Some(Scope::Device) if module.has(Capability::VulkanMemoryModel) => &[Capability::VulkanMemoryModelDeviceScope],
        Some(scope) if module.is_vulkan() => return vulkan_memory_scope(inst, scope),
        _ => &[],
    };
    availability::capabilities(inst, needed, &format_args!("the memory scope of {operand}"))
}

fn vulkan_memory_scope(inst: Node<'_>, scope: Scope) -> Check {
    let module = inst.module;
    match scope {
        Scope::CrossDevice => fail!(inst, vuid = "None-04638", "Vulkan does not have the memory scope CrossDevice"),
        Scope::Subgroup => vulkan!(
            inst,
            module.options.env > TargetEnv::Vulkan1_0
                || module.has_any(&[Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR]),
            "SubgroupVoteKHR-07951",
            "in Vulkan 1.0, the memory scope Subgroup needs the capability SubgroupBallotKHR or SubgroupVoteKHR"
        ),
        Scope::ShaderCallKHR => inst.only_in(stages::RAY, "None-04640", "the memory scope ShaderCallKHR")?,
        Scope::Workgroup => {
            inst.only_in(stages::WORKGROUPS.or(stages::CONTROL), "None-07321", "the memory scope Workgroup")?;
            if module.memory_model == MemoryModel::GLSL450 {
                inst.only_in(
                    stages::WORKGROUPS,
                    "ExecutionModel-07320",
                    "in the GLSL450 memory model, the scope Workgroup",
                )?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Checks the memory scope at `at` and the semantics after it.
pub(super) fn scope_and_semantics(inst: Node<'_>, at: usize) -> Check {
    memory_scope(inst, inst.arg(at))?;
    let Some(semantics) = semantics(inst, inst.arg(at + 1))? else { return Ok(()) };
    if matches!(inst.op(), Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak) {
        unequal_semantics(inst, semantics, inst.arg(at + 2))?;
    }
    let is_alone = inst.arg(at).constant_u32() == Some(Scope::Invocation.0);
    vulkan!(
        inst,
        !is_alone || !semantics.intersects(ORDERS),
        "None-04641",
        "with the scope Invocation, the memory order must be Relaxed"
    );
    Ok(())
}

fn semantics<'a>(inst: Node<'a>, operand: Node<'a>) -> Check<Option<MemorySemantics>> {
    use MemorySemantics as S;
    let Some(semantics) = value(inst, operand)?.map(S) else { return Ok(None) };
    for bit in
        (semantics & (S::UniformMemory | S::OutputMemory | S::MakeAvailable | S::MakeVisible | S::Volatile)).bits()
    {
        let needed = if bit == S::UniformMemory { Capability::Shader } else { Capability::VulkanMemoryModel };
        availability::capabilities(inst, &[needed], &bit)?;
    }
    let (op, order, memories) = (inst.op(), semantics & ORDERS, semantics & MEMORIES);
    require!(
        inst,
        order.0.count_ones() < 2,
        vuid = "MemorySemantics-10865",
        "there can be one memory order, not {order}"
    );
    let is_ruled_out = inst.module.is_vulkan() || inst.module.memory_model == MemoryModel::Vulkan;
    require!(
        inst,
        order != S::SequentiallyConsistent || !is_ruled_out,
        vuid = "MemorySemantics-10866",
        "Vulkan does not have the memory order {order}"
    );
    let (forbidden, vuid) = match op {
        Op::AtomicStore | Op::AtomicFlagClear => (ACQUIRING, "MemorySemantics-10867"),
        Op::AtomicLoad => (RELEASING, "MemorySemantics-10868"),
        Op::ControlBarrierArriveEXT => (ACQUIRING, "MemorySemantics-13556"),
        Op::ControlBarrierWaitEXT => (RELEASING, "MemorySemantics-13557"),
        _ => (S::NONE, ""),
    };
    let is_atomic = op.info().is_some_and(|info| info.class == Class::Atomic);
    require!(
        inst,
        !order.intersects(forbidden) || !(is_atomic || inst.module.is_vulkan()),
        vuid = vuid,
        "{op} cannot have the memory order {order}"
    );
    vulkan!(
        inst,
        op != Op::MemoryBarrier || !order.is_empty(),
        "MemorySemantics-10869",
        "a memory barrier needs a memory order"
    );
    vulkan!(
        inst,
        order.is_empty() || !memories.is_empty(),
        "MemorySemantics-10870",
        "the order {order} needs memory to apply to: {MEMORIES}"
    );
    vulkan!(
        inst,
        memories.is_empty() || !order.is_empty(),
        "MemorySemantics-10871",
        "{memories} needs a memory order other than Relaxed"
    );
    for (bit, orders, vuid) in
        [(S::MakeAvailable, RELEASING, "MemorySemantics-10872"), (S::MakeVisible, ACQUIRING, "MemorySemantics-10873")]
    {
        require!(
            inst,
            !semantics.contains(bit) || order.intersects(orders),
            vuid = vuid,
            "{bit} needs one of the memory orders {orders}"
        );
    }

    require!(
        inst,
        is_atomic || !semantics.contains(S::Volatile),
        vuid = "MemorySemantics-13551",
        "Volatile is for atomic instructions, not barriers"
    );
    Ok(Some(semantics))
}

/// What an exchange does when its comparison fails can be no stronger than when it succeeds.
fn unequal_semantics<'a>(inst: Node<'a>, equal: MemorySemantics, operand: Node<'a>) -> Check {
    use MemorySemantics as S;
    let Some(unequal) = semantics(inst, operand)? else { return Ok(()) };
    let extra = unequal.without(equal);
    require!(
        inst,
        !unequal.intersects(RELEASING),
        vuid = "UnequalMemorySemantics-10875",
        "a failed exchange writes nothing, so it cannot release"
    );
    let is_stronger =
        extra.contains(S::SequentiallyConsistent) || (unequal.contains(S::Acquire) && !equal.intersects(ORDERS));
    require!(
        inst,
        !is_stronger,
        vuid = "UnequalMemorySemantics-10876",
        "the order on failure, in {unequal}, is stronger than that on success, in {equal}"
    );
    vulkan!(
        inst,
        !extra.intersects(MEMORIES),
        "UnequalMemorySemantics-10877",
        "{} is ordered on failure but not on success",
        extra & MEMORIES
    );
    vulkan!(
        inst,
        !extra.contains(S::MakeVisible),
        "UnequalMemorySemantics-10878",
        "MakeVisible is set on failure but not on success"
    );
    require!(
        inst,
        unequal.contains(S::Volatile) == equal.contains(S::Volatile),
        vuid = "UnequalMemorySemantics-10879",
        "Volatile must be in both semantics or in neither"
    );
    Ok(())
}

pub(super) fn barrier(inst: Node<'_>) -> Check {
    let op = inst.op();
    match op {
        Op::MemoryBarrier => return scope_and_semantics(inst, 0),
        Op::NamedBarrierInitialize | Op::MemoryNamedBarrier => return Ok(()),
        Op::ControlBarrier => {}
        _ if inst.module.is_vulkan() => inst.only_in(stages::COMPUTE, "SplitBarrierEXT-13552", op)?,
        _ => {}
    }
    execution_scope(inst, inst.arg(0))?;
    scope_and_semantics(inst, 1)?;
    if op == Op::ControlBarrier && inst.module.version < Version::V1_3 {
        inst.only_in(
            stages::WORKGROUPS.or(stages::CONTROL).or(stages::KERNEL),
            "",
            "before SPIR-V 1.3, OpControlBarrier",
        )?;
    }
    Ok(())
}
