//! Functions that concern other invocations or the pipeline: derivatives, barriers, subgroups, and
//! what geometry and mesh shaders emit.

use scoria_lower::Scalar::*;
use scoria_lower::{ByClass, Scalars};
use scoria_spirv::{ExtSet, GlslStd450 as G, MemorySemantics as Memory, Op, Scope};

use crate::builtins::signature::*;
use crate::language::Extension::*;
use crate::language::{ALWAYS, Clients, NEVER, Needs, Stages, VULKAN_ONLY, since, with};

const SUBGROUP: Slot = Slot::Constant(Scope::Subgroup.0 as u16);
const WORKGROUP: Slot = Slot::Constant(Scope::Workgroup.0 as u16);
const DEVICE: Slot = Slot::Constant(Scope::Device.0 as u16);
const BUFFERS: Slot = ordering(Memory::UniformMemory);
const IMAGES: Slot = ordering(Memory::ImageMemory);
const SHARED: Slot = ordering(Memory::WorkgroupMemory);
const MEMORIES: Memory = Memory::UniformMemory.union(Memory::ImageMemory).union(Memory::WorkgroupMemory);
const EVERYTHING: Slot = ordering(MEMORIES);
const WITH_COUNTERS: Slot = ordering(MEMORIES.union(Memory::AtomicCounterMemory));
const SEMANTICS: Slot = constant(INT);

/// Group operations. The partitioned ones are 6 more.
const REDUCE: u16 = 0;
const INCLUSIVE: u16 = 1;
const EXCLUSIVE: u16 = 2;
const CLUSTERED: u16 = 3;

/// An operation that subgroups combine values with.
type Combine = (ByClass<Op>, Scalars);

const fn numeric(float: Op, signed: Op, unsigned: Op) -> Combine {
    (ByClass::new(float, signed, unsigned, Op::Nop), NUMBERS)
}

const fn bitwise(integer: Op, boolean: Op) -> Combine {
    (ByClass::new(Op::Nop, integer, integer, boolean), INTEGERS.with(BOOLS))
}

const ADD: Combine = numeric(Op::GroupNonUniformFAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd);
const MUL: Combine = numeric(Op::GroupNonUniformFMul, Op::GroupNonUniformIMul, Op::GroupNonUniformIMul);
const MIN: Combine = numeric(Op::GroupNonUniformFMin, Op::GroupNonUniformSMin, Op::GroupNonUniformUMin);
const MAX: Combine = numeric(Op::GroupNonUniformFMax, Op::GroupNonUniformSMax, Op::GroupNonUniformUMax);
const AND: Combine = bitwise(Op::GroupNonUniformBitwiseAnd, Op::GroupNonUniformLogicalAnd);
const OR: Combine = bitwise(Op::GroupNonUniformBitwiseOr, Op::GroupNonUniformLogicalOr);
const XOR: Combine = bitwise(Op::GroupNonUniformBitwiseXor, Op::GroupNonUniformLogicalXor);

/// Each for uniform control flow, then for any.
const AMD_MIN: [Combine; 2] = [
    numeric(Op::GroupFMin, Op::GroupSMin, Op::GroupUMin),
    numeric(Op::GroupFMinNonUniformAMD, Op::GroupSMinNonUniformAMD, Op::GroupUMinNonUniformAMD),
];
const AMD_MAX: [Combine; 2] = [
    numeric(Op::GroupFMax, Op::GroupSMax, Op::GroupUMax),
    numeric(Op::GroupFMaxNonUniformAMD, Op::GroupSMaxNonUniformAMD, Op::GroupUMaxNonUniformAMD),
];
const AMD_ADD: [Combine; 2] = [
    numeric(Op::GroupFAdd, Op::GroupIAdd, Op::GroupIAdd),
    numeric(Op::GroupFAddNonUniformAMD, Op::GroupIAddNonUniformAMD, Op::GroupIAddNonUniformAMD),
];

const DERIVING: Stages = Stages::FRAGMENT.with(Stages::WORKGROUP);
const BASIC: Needs = with(KHR_shader_subgroup_basic);
const COMPUTE: Needs = since(420, 310).or(ARB_compute_shader);

const fn ordering(memory: Memory) -> Slot {
    Slot::Constant(memory.union(Memory::AcquireRelease).0 as u16)
}

const fn derivative(instruction: Op) -> Row {
    special(T, &[T], Special::Derivative(instruction)).of(FLOATS)
}

const fn fence(scope: Slot, semantics: Slot) -> Row {
    op(VOID, &[scope, semantics], Op::MemoryBarrier)
}

const fn scoped_barrier(instruction: Op) -> Row {
    special(VOID, &[INT, INT, SEMANTICS, SEMANTICS], Special::ScopedBarrier(instruction))
}

const fn subgroup(result: Slot, slots: &[Slot], instruction: Op) -> Row {
    row(result, slots, Lowering::Subgroup(ByClass::all(instruction)))
}

/// A function that takes a value from the invocation that an integer chooses.
const fn exchange(instruction: Op) -> Row {
    subgroup(T, &[SUBGROUP, T, UINT], instruction).of(ANY)
}

const fn swap(direction: u16) -> Row {
    subgroup(T, &[SUBGROUP, T, Slot::Constant(direction)], Op::GroupNonUniformQuadSwap).of(ANY)
}

const fn count_bits(operation: u16) -> Row {
    subgroup(UINT, &[SUBGROUP, Slot::Literal(operation), UVEC4], Op::GroupNonUniformBallotBitCount)
}

const fn reduce(combine: Combine, operation: u16) -> Row {
    row(T, &[SUBGROUP, Slot::Literal(operation), T], Lowering::Subgroup(combine.0)).of(combine.1)
}

const fn clustered(combine: Combine) -> Row {
    row(T, &[SUBGROUP, Slot::Literal(CLUSTERED), T, constant(UINT)], Lowering::Subgroup(combine.0)).of(combine.1)
}

const fn partitioned(combine: Combine, operation: u16) -> Row {
    row(T, &[SUBGROUP, Slot::Literal(operation + 6), T, UVEC4], Lowering::Subgroup(combine.0)).of(combine.1)
}

const fn amd_reduce(combine: Combine, operation: u16) -> Row {
    reduce(combine, operation).lowered(Lowering::Instruction(combine.0))
}

const fn amd_ballot(result: Slot, slots: &[Slot], number: u8) -> Row {
    row(result, slots, Lowering::Extended(ExtSet::AmdShaderBallot, ByClass::all(number)))
}

table! { Row:
    ALWAYS.only(DERIVING) => {
        "dFdx" => [derivative(Op::DPdx)];
        "dFdy" => [derivative(Op::DPdy)];
        "fwidth" => [derivative(Op::Fwidth)];
    }
    since(450, NEVER).or(ARB_derivative_control).or(KHR_compute_shader_derivatives).or(NV_compute_shader_derivatives).only(DERIVING) => {
        "dFdxFine" => [derivative(Op::DPdxFine)];
        "dFdyFine" => [derivative(Op::DPdyFine)];
        "fwidthFine" => [derivative(Op::FwidthFine)];
        "dFdxCoarse" => [derivative(Op::DPdxCoarse)];
        "dFdyCoarse" => [derivative(Op::DPdyCoarse)];
        "fwidthCoarse" => [derivative(Op::FwidthCoarse)];
    }
    since(400, 320).or(ARB_gpu_shader5).or(OES_shader_multisample_interpolation).only(Stages::FRAGMENT) => {
        "interpolateAtCentroid" => [special(T, &[T], Special::Interpolate(G::InterpolateAtCentroid)).of(FLOATS)];
        "interpolateAtSample" => [special(T, &[T, INT], Special::Interpolate(G::InterpolateAtSample)).of(FLOATS)];
        "interpolateAtOffset" => [special(T, &[T, VEC2], Special::Interpolate(G::InterpolateAtOffset)).of(FLOATS),
 special(T, &[T, own(2)], Special::Interpolate(G::InterpolateAtOffset)).just(F64),];
    }
    with(AMD_shader_explicit_vertex_parameter).only(Stages::FRAGMENT) => {
        "interpolateAtVertexAMD" => [
            row(T, &[pointer(T), UINT], Lowering::Extended(ExtSet::AmdExplicitVertex, ByClass::all(1))).of(NUMBERS),
        ];
    }
    with(EXT_demote_to_helper_invocation).only(Stages::FRAGMENT) => {
        "helperInvocationEXT" => [op(BOOL, &[], Op::IsHelperInvocationEXT)];
    }
    with(ARB_fragment_shader_interlock).only(Stages::FRAGMENT) => {
        "beginInvocationInterlockARB" => [special(VOID, &[], Special::Interlock(Op::BeginInvocationInterlockEXT))];
        "endInvocationInterlockARB" => [special(VOID, &[], Special::Interlock(Op::EndInvocationInterlockEXT))];
    }
    ALWAYS.only(Stages::GEOMETRY) => {
        "EmitVertex" => [op(VOID, &[], Op::EmitVertex)];
        "EndPrimitive" => [op(VOID, &[], Op::EndPrimitive)];
    }
    since(400, NEVER).or(ARB_gpu_shader5).only(Stages::GEOMETRY) => {
        "EmitStreamVertex" => [op(VOID, &[constant(INT)], Op::EmitStreamVertex)];
        "EndStreamPrimitive" => [op(VOID, &[constant(INT)], Op::EndStreamPrimitive)];
    }
    with(EXT_mesh_shader).only(Stages::TASK) => {
        "EmitMeshTasksEXT" => [special(VOID, &[UINT, UINT, UINT], Special::EmitMeshTasks)];
    }
    with(EXT_mesh_shader).only(Stages::MESH) => { "SetMeshOutputsEXT" => [op(VOID, &[UINT, UINT], Op::SetMeshOutputsEXT)]; }
    with(NV_mesh_shader).only(Stages::MESH) => {
        "writePackedPrimitiveIndices4x8NV" => [op(VOID, &[UINT, UINT], Op::WritePackedPrimitiveIndices4x8NV)];
    }

    ALWAYS.only(Stages::WORKGROUP.with(Stages::CONTROL)) => { "barrier" => [special(VOID, &[], Special::Barrier)]; }
    since(130, 310) => {
        "memoryBarrier" => [
            fence(Slot::DeviceScope, EVERYTHING).needs(VULKAN_ONLY),
            fence(Slot::DeviceScope, WITH_COUNTERS).needs(ALWAYS.only_for(Clients::OPENGL)),
            special(VOID, &[INT, SEMANTICS, SEMANTICS], Special::ScopedBarrier(Op::MemoryBarrier))
                .needs(with(KHR_memory_scope_semantics)),
        ];
        "memoryBarrierAtomicCounter" => [
            fence(Slot::DeviceScope, ordering(Memory::AtomicCounterMemory)).needs(ALWAYS.only_for(Clients::OPENGL)),
            fence(Slot::DeviceScope, BUFFERS).needs(ALWAYS.only_for(Clients::RELAXED)),
        ];
        "memoryBarrierBuffer" => [fence(Slot::DeviceScope, BUFFERS)];
        "memoryBarrierImage" => [fence(Slot::DeviceScope, IMAGES)];
    }
    COMPUTE.only(Stages::WORKGROUP) => {
        "memoryBarrierShared" => [fence(Slot::DeviceScope, SHARED)];
        "groupMemoryBarrier" => [
            fence(WORKGROUP, EVERYTHING).needs(COMPUTE.only(Stages::WORKGROUP).only_for(Clients::ANY_VULKAN)),
            fence(WORKGROUP, WITH_COUNTERS).needs(COMPUTE.only(Stages::WORKGROUP).only_for(Clients::OPENGL)),
        ];
    }
    with(KHR_memory_scope_semantics) => { "controlBarrier" => [scoped_barrier(Op::ControlBarrier)]; }
    with(EXT_split_barrier) => {
        "controlBarrierArrive" => [scoped_barrier(Op::ControlBarrierArriveEXT)];
        "controlBarrierWait" => [scoped_barrier(Op::ControlBarrierWaitEXT)];
    }
    with(ARB_shader_clock) => {
        "clock2x32ARB" => [op(UVEC2, &[SUBGROUP], Op::ReadClockKHR)];
        "clockARB" => [op(fixed(U64, 1), &[SUBGROUP], Op::ReadClockKHR)];
    }
    with(EXT_shader_realtime_clock) => {
        "clockRealtime2x32EXT" => [op(UVEC2, &[DEVICE], Op::ReadClockKHR)];
        "clockRealtimeEXT" => [op(fixed(U64, 1), &[DEVICE], Op::ReadClockKHR)];
    }
    with(EXT_debug_printf) => { "debugPrintfEXT" => [custom(Custom::Printf)]; }

    BASIC => {
        "subgroupBarrier" => [subgroup(VOID, &[SUBGROUP, SUBGROUP, EVERYTHING], Op::ControlBarrier)];
        "subgroupMemoryBarrier" => [fence(SUBGROUP, EVERYTHING)];
        "subgroupMemoryBarrierBuffer" => [fence(SUBGROUP, BUFFERS)];
        "subgroupMemoryBarrierImage" => [fence(SUBGROUP, IMAGES)];
        "subgroupMemoryBarrierShared" => [fence(SUBGROUP, SHARED).needs(BASIC.only(Stages::WORKGROUP))];
        "subgroupElect" => [subgroup(BOOL, &[SUBGROUP], Op::GroupNonUniformElect)];
    }
    with(KHR_shader_subgroup_vote) => {
        "subgroupAll" => [subgroup(BOOL, &[SUBGROUP, BOOL], Op::GroupNonUniformAll)];
        "subgroupAny" => [subgroup(BOOL, &[SUBGROUP, BOOL], Op::GroupNonUniformAny)];
        "subgroupAllEqual" => [subgroup(BOOL, &[SUBGROUP, T], Op::GroupNonUniformAllEqual).of(ANY)];
    }
    with(KHR_shader_subgroup_ballot) => {
        "subgroupBroadcast" => [exchange(Op::GroupNonUniformBroadcast)];
        "subgroupBroadcastFirst" => [subgroup(T, &[SUBGROUP, T], Op::GroupNonUniformBroadcastFirst).of(ANY)];
        "subgroupBallot" => [subgroup(UVEC4, &[SUBGROUP, BOOL], Op::GroupNonUniformBallot)];
        "subgroupInverseBallot" => [subgroup(BOOL, &[SUBGROUP, UVEC4], Op::GroupNonUniformInverseBallot)];
        "subgroupBallotBitExtract" => [subgroup(BOOL, &[SUBGROUP, UVEC4, UINT], Op::GroupNonUniformBallotBitExtract)];
        "subgroupBallotBitCount" => [count_bits(REDUCE)];
        "subgroupBallotInclusiveBitCount" => [count_bits(INCLUSIVE)];
        "subgroupBallotExclusiveBitCount" => [count_bits(EXCLUSIVE)];
        "subgroupBallotFindLSB" => [subgroup(UINT, &[SUBGROUP, UVEC4], Op::GroupNonUniformBallotFindLSB)];
        "subgroupBallotFindMSB" => [subgroup(UINT, &[SUBGROUP, UVEC4], Op::GroupNonUniformBallotFindMSB)];
    }
    with(KHR_shader_subgroup_shuffle) => {
        "subgroupShuffle" => [exchange(Op::GroupNonUniformShuffle)];
        "subgroupShuffleXor" => [exchange(Op::GroupNonUniformShuffleXor)];
    }
    with(KHR_shader_subgroup_shuffle_relative) => {
        "subgroupShuffleUp" => [exchange(Op::GroupNonUniformShuffleUp)];
        "subgroupShuffleDown" => [exchange(Op::GroupNonUniformShuffleDown)];
    }
    with(KHR_shader_subgroup_rotate) => {
        "subgroupRotate" => [exchange(Op::GroupNonUniformRotateKHR)];
        "subgroupClusteredRotate" => [subgroup(T, &[SUBGROUP, T, UINT, constant(UINT)], Op::GroupNonUniformRotateKHR).of(ANY)];
    }
    with(KHR_shader_subgroup_quad) => {
        "subgroupQuadBroadcast" => [exchange(Op::GroupNonUniformQuadBroadcast)];
        "subgroupQuadSwapHorizontal" => [swap(0)];
        "subgroupQuadSwapVertical" => [swap(1)];
        "subgroupQuadSwapDiagonal" => [swap(2)];
    }
    with(EXT_shader_quad_control).or(KHR_shader_subgroup_vote) => {
        "subgroupQuadAll" => [subgroup(BOOL, &[BOOL], Op::GroupNonUniformQuadAllKHR)];
        "subgroupQuadAny" => [subgroup(BOOL, &[BOOL], Op::GroupNonUniformQuadAnyKHR)];
    }
    with(KHR_shader_subgroup_arithmetic) => {
        "subgroupAdd" => [reduce(ADD, REDUCE)];
        "subgroupMul" => [reduce(MUL, REDUCE)];
        "subgroupMin" => [reduce(MIN, REDUCE)];
        "subgroupMax" => [reduce(MAX, REDUCE)];
        "subgroupAnd" => [reduce(AND, REDUCE)];
        "subgroupOr" => [reduce(OR, REDUCE)];
        "subgroupXor" => [reduce(XOR, REDUCE)];
        "subgroupInclusiveAdd" => [reduce(ADD, INCLUSIVE)];
        "subgroupInclusiveMul" => [reduce(MUL, INCLUSIVE)];
        "subgroupInclusiveMin" => [reduce(MIN, INCLUSIVE)];
        "subgroupInclusiveMax" => [reduce(MAX, INCLUSIVE)];
        "subgroupInclusiveAnd" => [reduce(AND, INCLUSIVE)];
        "subgroupInclusiveOr" => [reduce(OR, INCLUSIVE)];
        "subgroupInclusiveXor" => [reduce(XOR, INCLUSIVE)];
        "subgroupExclusiveAdd" => [reduce(ADD, EXCLUSIVE)];
        "subgroupExclusiveMul" => [reduce(MUL, EXCLUSIVE)];
        "subgroupExclusiveMin" => [reduce(MIN, EXCLUSIVE)];
        "subgroupExclusiveMax" => [reduce(MAX, EXCLUSIVE)];
        "subgroupExclusiveAnd" => [reduce(AND, EXCLUSIVE)];
        "subgroupExclusiveOr" => [reduce(OR, EXCLUSIVE)];
        "subgroupExclusiveXor" => [reduce(XOR, EXCLUSIVE)];
    }
    with(KHR_shader_subgroup_clustered) => {
        "subgroupClusteredAdd" => [clustered(ADD)];
        "subgroupClusteredMul" => [clustered(MUL)];
        "subgroupClusteredMin" => [clustered(MIN)];
        "subgroupClusteredMax" => [clustered(MAX)];
        "subgroupClusteredAnd" => [clustered(AND)];
        "subgroupClusteredOr" => [clustered(OR)];
        "subgroupClusteredXor" => [clustered(XOR)];
    }
    with(NV_shader_subgroup_partitioned) => {
        "subgroupPartitionNV" => [subgroup(UVEC4, &[T], Op::GroupNonUniformPartitionEXT).of(ANY)];
        "subgroupPartitionedAddNV" => [partitioned(ADD, REDUCE)];
        "subgroupPartitionedMulNV" => [partitioned(MUL, REDUCE)];
        "subgroupPartitionedMinNV" => [partitioned(MIN, REDUCE)];
        "subgroupPartitionedMaxNV" => [partitioned(MAX, REDUCE)];
        "subgroupPartitionedAndNV" => [partitioned(AND, REDUCE)];
        "subgroupPartitionedOrNV" => [partitioned(OR, REDUCE)];
        "subgroupPartitionedXorNV" => [partitioned(XOR, REDUCE)];
        "subgroupPartitionedInclusiveAddNV" => [partitioned(ADD, INCLUSIVE)];
        "subgroupPartitionedInclusiveMulNV" => [partitioned(MUL, INCLUSIVE)];
        "subgroupPartitionedInclusiveMinNV" => [partitioned(MIN, INCLUSIVE)];
        "subgroupPartitionedInclusiveMaxNV" => [partitioned(MAX, INCLUSIVE)];
        "subgroupPartitionedInclusiveAndNV" => [partitioned(AND, INCLUSIVE)];
        "subgroupPartitionedInclusiveOrNV" => [partitioned(OR, INCLUSIVE)];
        "subgroupPartitionedInclusiveXorNV" => [partitioned(XOR, INCLUSIVE)];
        "subgroupPartitionedExclusiveAddNV" => [partitioned(ADD, EXCLUSIVE)];
        "subgroupPartitionedExclusiveMulNV" => [partitioned(MUL, EXCLUSIVE)];
        "subgroupPartitionedExclusiveMinNV" => [partitioned(MIN, EXCLUSIVE)];
        "subgroupPartitionedExclusiveMaxNV" => [partitioned(MAX, EXCLUSIVE)];
        "subgroupPartitionedExclusiveAndNV" => [partitioned(AND, EXCLUSIVE)];
        "subgroupPartitionedExclusiveOrNV" => [partitioned(OR, EXCLUSIVE)];
        "subgroupPartitionedExclusiveXorNV" => [partitioned(XOR, EXCLUSIVE)];
    }

    since(460, NEVER) => {
        "anyInvocation" => [op(BOOL, &[BOOL], Op::SubgroupAnyKHR)];
        "allInvocations" => [op(BOOL, &[BOOL], Op::SubgroupAllKHR)];
        "allInvocationsEqual" => [op(BOOL, &[BOOL], Op::SubgroupAllEqualKHR)];
    }
    with(ARB_shader_group_vote) => {
        "anyInvocationARB" => [op(BOOL, &[BOOL], Op::SubgroupAnyKHR)];
        "allInvocationsARB" => [op(BOOL, &[BOOL], Op::SubgroupAllKHR)];
        "allInvocationsEqualARB" => [op(BOOL, &[BOOL], Op::SubgroupAllEqualKHR)];
    }
    with(ARB_shader_ballot) => {
        "ballotARB" => [special(fixed(U64, 1), &[BOOL], Special::Ballot)];
        "readInvocationARB" => [op(T, &[T, UINT], Op::SubgroupReadInvocationKHR).of(Scalars::of(&[F32, I32, U32]))];
        "readFirstInvocationARB" => [op(T, &[T], Op::SubgroupFirstInvocationKHR).of(Scalars::of(&[F32, I32, U32]))];
    }
    with(AMD_shader_ballot) => {
        "swizzleInvocationsAMD" => [amd_ballot(T, &[T, constant(UVEC4)], 1).of(NUMBERS)];
        "swizzleInvocationsMaskedAMD" => [amd_ballot(T, &[T, constant(fixed(U32, 3))], 2).of(NUMBERS)];
        "writeInvocationAMD" => [amd_ballot(T, &[T, T, UINT], 3).of(NUMBERS)];
        "mbcntAMD" => [amd_ballot(UINT, &[fixed(U64, 1)], 4)];
        "minInvocationsAMD" => [amd_reduce(AMD_MIN[0], REDUCE)];
        "maxInvocationsAMD" => [amd_reduce(AMD_MAX[0], REDUCE)];
        "addInvocationsAMD" => [amd_reduce(AMD_ADD[0], REDUCE)];
        "minInvocationsInclusiveScanAMD" => [amd_reduce(AMD_MIN[0], INCLUSIVE)];
        "maxInvocationsInclusiveScanAMD" => [amd_reduce(AMD_MAX[0], INCLUSIVE)];
        "addInvocationsInclusiveScanAMD" => [amd_reduce(AMD_ADD[0], INCLUSIVE)];
        "minInvocationsExclusiveScanAMD" => [amd_reduce(AMD_MIN[0], EXCLUSIVE)];
        "maxInvocationsExclusiveScanAMD" => [amd_reduce(AMD_MAX[0], EXCLUSIVE)];
        "addInvocationsExclusiveScanAMD" => [amd_reduce(AMD_ADD[0], EXCLUSIVE)];
        "minInvocationsNonUniformAMD" => [amd_reduce(AMD_MIN[1], REDUCE)];
        "maxInvocationsNonUniformAMD" => [amd_reduce(AMD_MAX[1], REDUCE)];
        "addInvocationsNonUniformAMD" => [amd_reduce(AMD_ADD[1], REDUCE)];
        "minInvocationsInclusiveScanNonUniformAMD" => [amd_reduce(AMD_MIN[1], INCLUSIVE)];
        "maxInvocationsInclusiveScanNonUniformAMD" => [amd_reduce(AMD_MAX[1], INCLUSIVE)];
        "addInvocationsInclusiveScanNonUniformAMD" => [amd_reduce(AMD_ADD[1], INCLUSIVE)];
        "minInvocationsExclusiveScanNonUniformAMD" => [amd_reduce(AMD_MIN[1], EXCLUSIVE)];
        "maxInvocationsExclusiveScanNonUniformAMD" => [amd_reduce(AMD_MAX[1], EXCLUSIVE)];
        "addInvocationsExclusiveScanNonUniformAMD" => [amd_reduce(AMD_ADD[1], EXCLUSIVE)];
    }
}
