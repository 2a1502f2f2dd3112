//! Making `min`, `max` and `clamp` prefer a number to a NaN, which GLSL leaves undefined.

use scoria_ir::{Module, Operand};
use scoria_spirv::GlslStd450;

pub fn prefer_numbers_to_nans(module: &mut Module) {
    let mut changes = Vec::new();
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        module.walk_insts(body, &mut |inst| match module.glsl_inst(inst) {
            Some(GlslStd450::FMin) => changes.push((inst, GlslStd450::NMin)),
            Some(GlslStd450::FMax) => changes.push((inst, GlslStd450::NMax)),
            Some(GlslStd450::FClamp) => changes.push((inst, GlslStd450::NClamp)),
            _ => {}
        });
    }
    for (inst, replacement) in changes {
        module.operands_mut(inst)[1] = Operand::Literal(replacement.0);
    }
}
