//! What can be settled about sampling only after optimization: constant offsets, and derivatives outside a pixel
//! shader.

use scoria_ir::{Mode, Module, Operand};
use scoria_spirv::{ExecutionMode, ExecutionModel, ImageOperands, Op};

use crate::instructions;

/// Turns each `Offset` that has become a constant into `ConstOffset`, the only one that every device takes.
pub fn use_constant_offsets(module: &mut Module) {
    for inst in instructions(module, |inst| is_sampling(module[inst].op)) {
        let operands = module.operands(inst);
        let Some((at, mask)) =
            operands.iter().enumerate().find_map(|(at, it)| Some((at, ImageOperands(it.literal()?))))
        else {
            continue;
        };
        let earlier = usize::from(mask.intersects(ImageOperands::Bias | ImageOperands::Lod))
            + 2 * usize::from(mask.contains(ImageOperands::Grad));
        let offset = operands.get(at + 1 + earlier).and_then(|offset| offset.value());
        if mask.contains(ImageOperands::Offset) && offset.is_some_and(|it| module.is_global(it) && !module.is_undef(it))
        {
            let mask = mask.without(ImageOperands::Offset) | ImageOperands::ConstOffset;
            module.operands_mut(inst)[at] = Operand::Literal(mask.0);
        }
    }
}

fn is_sampling(op: Op) -> bool {
    let is_within = |first: Op, last: Op| (first.0..=last.0).contains(&op.0);
    is_within(Op::ImageSampleImplicitLod, Op::ImageDrefGather)
        || is_within(Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather)
}

fn takes_derivatives(op: Op) -> bool {
    (Op::DPdx.0..=Op::FwidthCoarse.0).contains(&op.0)
        || matches!(
            op,
            Op::ImageSampleImplicitLod
                | Op::ImageSampleDrefImplicitLod
                | Op::ImageSparseSampleImplicitLod
                | Op::ImageSparseSampleDrefImplicitLod
                | Op::ImageQueryLod
        )
}

/// Says how a group's invocations form quads, if it takes derivatives: four in a row where the group is one row, and
/// otherwise two by two.
pub fn declare_derivative_groups(module: &mut Module) {
    let has_groups =
        |model| matches!(model, ExecutionModel::GLCompute | ExecutionModel::MeshEXT | ExecutionModel::TaskEXT);
    if !module.entry_points.iter().any(|entry| has_groups(entry.model))
        || instructions(module, |inst| takes_derivatives(module[inst].op)).is_empty()
    {
        return;
    }
    for entry in module.entry_points.iter_mut().filter(|entry| has_groups(entry.model)) {
        let size = entry.modes.iter().find(|mode| mode.kind == ExecutionMode::LocalSize);
        let is_row = size.is_some_and(|size| size.operands[1..].iter().all(|side| side.literal() == Some(1)));
        let kind =
            if is_row { ExecutionMode::DerivativeGroupLinearKHR } else { ExecutionMode::DerivativeGroupQuadsKHR };
        if entry.modes.iter().all(|mode| mode.kind != kind) {
            entry.modes.push(Mode::new(kind, &[]));
        }
    }
}
