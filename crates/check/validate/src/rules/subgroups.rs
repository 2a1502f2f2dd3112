//! Instructions that work across a subgroup.

use scoria_spirv::{GroupOperation, Op, Scope, Version};

use super::synchronization;
use crate::fault::Check;
use crate::index::Node;
use crate::want::{BOOL, FLOAT, I32, INT, U32, UINT, Want};

const BALLOT: Want = U32.vector_of(4);
const VALUE: Want = INT.or(FLOAT).or(BOOL).or_vector();

pub(super) fn check(inst: Node<'_>) -> Check {
    let op = inst.op();
    let is_arithmetic = (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op);
    if (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op) || op == Op::GroupNonUniformRotateKHR {
        scope(inst)?;
    }
    let (result, operands): (Want, &[Want]) = match op {
        _ if is_arithmetic => return arithmetic(inst),
        Op::GroupNonUniformBroadcast
        | Op::GroupNonUniformBroadcastFirst
        | Op::GroupNonUniformShuffle
        | Op::GroupNonUniformShuffleXor
        | Op::GroupNonUniformShuffleUp
        | Op::GroupNonUniformShuffleDown
        | Op::GroupNonUniformQuadBroadcast
        | Op::GroupNonUniformQuadSwap
        | Op::GroupNonUniformRotateKHR => return exchange(inst),
        Op::GroupNonUniformBallotBitCount => return bit_count(inst),
        Op::GroupNonUniformElect => (BOOL, &[]),
        Op::GroupNonUniformAll | Op::GroupNonUniformAny => (BOOL, &[BOOL]),
        Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR => (BOOL, &[BOOL]),
        Op::GroupNonUniformAllEqual => (BOOL, &[VALUE]),
        Op::GroupNonUniformBallot => (BALLOT, &[BOOL]),
        Op::GroupNonUniformInverseBallot => (BOOL, &[BALLOT]),
        Op::GroupNonUniformBallotBitExtract => (BOOL, &[BALLOT, UINT]),
        Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => (UINT, &[BALLOT]),
        Op::SubgroupAllKHR | Op::SubgroupAnyKHR => (BOOL, &[BOOL]),
        Op::SubgroupBallotKHR => (I32.vector_of(4), &[BOOL]),
        _ => return Ok(()),
    };
    inst.result_is(result)?;
    inst.args(inst.len() - operands.len()).zip(operands).try_for_each(|(operand, &want)| inst.wants(operand, want))
}

fn scope(inst: Node<'_>) -> Check {
    let Some(scope) = synchronization::scope(inst, inst.arg(0))? else { return Ok(()) };
    let may_be_workgroup = inst.op() == Op::GroupNonUniformRotateKHR && !inst.module.is_vulkan();
    let is_allowed = scope == Scope::Subgroup || (scope == Scope::Workgroup && may_be_workgroup);
    require!(inst, is_allowed, vuid = "None-04642", "the execution scope must be Subgroup, not {scope}");
    Ok(())
}

/// The instructions that give each invocation another's value.
fn exchange(inst: Node<'_>) -> Check {
    inst.result_is(VALUE)?;
    inst.wants_type(inst.arg(1), inst.ty())?;
    let must_be_constant = match inst.op() {
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => inst.module.version < Version::V1_5,
        op => op == Op::GroupNonUniformQuadSwap,
    };
    if let Some(source) = inst.optional_arg(2) {
        if must_be_constant { inst.wants_constant(source, UINT)? } else { inst.wants(source, UINT)? }
    }
    if let Some(cluster_size) = inst.optional_arg(3) {
        inst.wants_constant(cluster_size, UINT)?;
        require!(
            inst,
            cluster_size.constant().is_none_or(u64::is_power_of_two),
            "the cluster size {cluster_size} must be a power of two"
        );
    }
    Ok(())
}

fn bit_count(inst: Node<'_>) -> Check {
    inst.result_is(UINT)?;
    inst.wants(inst.arg(2), BALLOT)?;
    let operation = GroupOperation(inst.word(1));
    let is_plain = operation <= GroupOperation::ExclusiveScan;
    vulkan!(
        inst,
        is_plain,
        "OpGroupNonUniformBallotBitCount-04685",
        "bits are counted by Reduce, InclusiveScan or ExclusiveScan, not {operation}"
    );
    Ok(())
}

fn arithmetic(inst: Node<'_>) -> Check {
    let class = match inst.op() {
        Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul | Op::GroupNonUniformFMin | Op::GroupNonUniformFMax => FLOAT,
        Op::GroupNonUniformLogicalAnd | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor => BOOL,
        Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => UINT,
        _ => INT,
    };
    inst.result_is(class.or_vector())?;
    inst.wants_type(inst.arg(2), inst.ty())?;
    let operation = GroupOperation(inst.word(1));
    match inst.optional_arg(3) {
        Some(ballot) if operation > GroupOperation::ClusteredReduce => inst.wants(ballot, INT.vector_of(4)),
        Some(cluster_size) => inst.wants_constant(cluster_size, UINT),
        None if operation >= GroupOperation::ClusteredReduce => {
            fail!(inst, "{operation} needs one more operand, to say which invocations go together")
        }
        None => Ok(()),
    }
}
