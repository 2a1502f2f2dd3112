//! The operands of branches, merges, returns and phis.

use scoria_spirv::{Capability, LoopControl, Op, SelectionControl, Version};

use super::Flow;
use super::graph::literal_words;
use crate::fault::Check;
use crate::index::Node;
use crate::rules::{composites, ids};
use crate::stages;
use crate::want::{BOOL, INT};

#[inline]
pub(in crate::rules) fn check(inst: Node<'_>, flow: &mut Flow) -> Check {
    match inst.op() {
        Op::Phi => phi(inst, flow),
        Op::BranchConditional => conditional(inst),
        Op::Switch => switch(inst),
        Op::SelectionMerge => selection_merge(inst),
        Op::LoopMerge => loop_merge(inst),
        Op::Return | Op::ReturnValue => return_from(inst),
        Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation => {
            inst.only_in(stages::FRAGMENT, "", inst.op())
        }
        Op::AbortKHR => {
            let (ty, message) = (inst.arg(0), inst.arg(1));
            require!(
                inst,
                composites::match_logically(ty, message.ty(), false),
                "the type of {message} must logically match {ty}"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn phi(inst: Node<'_>, flow: &mut Flow) -> Check {
    let module = inst.module;
    require!(inst, !inst.is_void(), "an OpPhi cannot be void");
    let is_handle = matches!(inst.ty().op(), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage);
    require!(
        inst,
        !is_handle || module.options.before_hlsl_legalization || module.has(Capability::BindlessTextureNV),
        "an OpPhi cannot choose between images or samplers"
    );
    if inst.is_pointer() {
        ids::variable_pointer(inst, inst)?;
    }
    if !flow.is_sound {
        return Ok(());
    }
    let block = flow.graph.local(inst.block_index());
    let (pairs, predecessors) = (inst.words().as_chunks::<2>().0, flow.graph.vertex(block).predecessors);
    require!(
        inst,
        pairs.len() == predecessors as usize,
        "the block has {predecessors} predecessors, but this names {}",
        pairs.len()
    );
    for &[value, label] in pairs {
        let parent = flow.graph.block_named(inst, label)?;
        let (value, label) = (module.def(value), module.def(label));
        inst.wants_type(value, inst.ty())?;
        require!(inst, flow.graph.successors(parent).contains(&block), "{label} does not branch to this block");
        let last_phi = std::mem::replace(&mut flow.last_phi[parent as usize], inst.index());
        require!(inst, last_phi != inst.index(), "{label} is named twice");
        require!(
            inst,
            flow.can_see(label, value),
            "the definition of {value} does not dominate {label}, which it comes from"
        );
    }
    Ok(())
}

fn conditional(inst: Node<'_>) -> Check {
    inst.wants(inst.arg(0), BOOL)?;
    require!(inst, matches!(inst.len(), 3 | 5), "there must be two branch weights, or none");
    require!(
        inst,
        inst.word(1) != inst.word(2) || inst.module.version < Version::V1_6,
        "from SPIR-V 1.6 on, the two targets must differ"
    );
    Ok(())
}

fn switch(inst: Node<'_>) -> Check {
    inst.wants(inst.arg(0), INT)?;
    let width = literal_words(inst);
    let (cases, limit) = (inst.words()[2..].chunks_exact(width + 1), inst.module.options.limits.switch_branches);
    require!(inst, cases.len() <= limit as usize, "there are {} cases, over the limit of {limit}", cases.len());
    let mut values: Vec<_> = cases.map(|case| &case[..width]).collect();
    values.sort_unstable();
    require!(inst, values.windows(2).all(|pair| pair[0] != pair[1]), "two cases have the same value");
    Ok(())
}

fn selection_merge(inst: Node<'_>) -> Check {
    require!(
        inst,
        matches!(inst.next().op(), Op::BranchConditional | Op::Switch),
        "an OpSelectionMerge must come just before an OpBranchConditional or an OpSwitch"
    );
    let both = SelectionControl::Flatten | SelectionControl::DontFlatten;
    require!(inst, !SelectionControl(inst.word(1)).contains(both), "Flatten and DontFlatten contradict each other");
    Ok(())
}

fn loop_merge(inst: Node<'_>) -> Check {
    require!(
        inst,
        matches!(inst.next().op(), Op::Branch | Op::BranchConditional),
        "an OpLoopMerge must come just before an OpBranch or an OpBranchConditional"
    );
    let control = LoopControl(inst.word(2));
    let unrolling = control & (LoopControl::Unroll | LoopControl::PeelCount | LoopControl::PartialCount);
    require!(
        inst,
        unrolling.is_empty() || !control.contains(LoopControl::DontUnroll),
        "{unrolling} contradicts DontUnroll"
    );
    if control.contains(LoopControl::IterationMultiple) {
        let earlier =
            control & (LoopControl::DependencyLength | LoopControl::MinIterations | LoopControl::MaxIterations);
        require!(inst, inst.word(3 + earlier.bits().count()) > 0, "IterationMultiple must be above 0");
    }
    Ok(())
}

fn return_from(inst: Node<'_>) -> Check {
    let function = inst.module.node(inst.function().nodes.start);
    if inst.op() == Op::Return {
        require!(inst, function.is_void(), "{function} returns {}, so it needs OpReturnValue", function.ty());
        return Ok(());
    }
    require!(inst, !function.is_void(), "{function} returns nothing, so it needs OpReturn");
    inst.wants_type(inst.arg(0), function.ty())
}
