//! Refuses, or warns of, the execution modes and decorations that Metal cannot honour.

use scoria_ir::{Decor, Effect, Module};
use scoria_spirv::{Class, Decoration, ExecutionMode, FPRoundingMode, Op};
use scoria_text::Result;

use super::support::{all_values, class_of};
use crate::context::Context;
use crate::unsupported;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    for kind in module.entry_points[0].modes.iter().map(|mode| mode.kind) {
        let consequence = match kind {
            ExecutionMode::DerivativeGroupQuadsKHR | ExecutionMode::DerivativeGroupLinearKHR
                if takes_derivatives(module) =>
            {
                return Err(unsupported("taking derivatives in a compute shader"));
            }
            ExecutionMode::Xfb => "Metal has no transform feedback",
            ExecutionMode::DenormPreserve | ExecutionMode::DenormFlushToZero => {
                "Metal may flush subnormal numbers or not"
            }
            ExecutionMode::RoundingModeRTZ => "Metal rounds to the nearest number",
            ExecutionMode::SignedZeroInfNanPreserve => "compile the source with fast math off",
            _ => continue,
        };
        context.warn(module, None, format!("the execution mode {kind} is not translated: {consequence}"));
    }
    for value in all_values(module) {
        let rounding =
            module.decoration(value, Decoration::FPRoundingMode).and_then(Decor::literal).map(FPRoundingMode);
        if let Some(rounding) = rounding.filter(|&rounding| rounding != FPRoundingMode::RTE) {
            let message = format!("the rounding mode {rounding} is not translated: Metal rounds to the nearest number");
            context.warn(module, module[value].location, message);
        }
    }
    Ok(())
}

fn takes_derivatives(module: &Module) -> bool {
    all_values(module).any(|value| match class_of(module, value) {
        Some(Class::Derivative) => true,
        Some(Class::Image) => {
            module.effect(value) == Effect::Convergent
                && !matches!(module[value].op, Op::ImageGather | Op::ImageDrefGather)
        }
        _ => false,
    })
}
