//! Instructions that say something about a shader, and do nothing in it.

use scoria_ir::{ExtSet, Id, Module, Value};
use scoria_spirv::Op;

use super::{Rewrite, rewrite};

/// Whether `inst` is a `debugPrintf`. Its format is operand 2, and its arguments follow.
pub fn is_printf(module: &Module, inst: Value) -> bool {
    module.ext_inst(inst).is_some_and(|(set, _)| module.ext_set_name(set) == "NonSemantic.DebugPrintf")
}

/// Removes debug information, hints, and the non-semantic instructions other than `debugPrintf`.
pub fn drop_annotations(module: &mut Module) {
    let may_annotate = |index: usize| {
        let value = Value::from_index(index);
        matches!(module[value].op, Op::Nop | Op::AssumeTrueKHR | Op::ExpectKHR)
            || module.ext_inst(value).is_some_and(|it| it.0 != ExtSet::GLSL)
    };
    if !(0..module.value_count()).any(may_annotate) {
        return;
    }
    rewrite(module, &mut |builder, inst| {
        let is_annotation = |set| builder.is_debug_set(set) || builder.ext_set_name(set).starts_with("NonSemantic.");
        match (builder[inst].op, builder.ext_inst(inst), builder.arg(inst, 0)) {
            (_, Some((set, _)), _) if is_annotation(set) && !is_printf(builder, inst) => Rewrite::Remove,
            (Op::Nop | Op::AssumeTrueKHR, ..) => Rewrite::Remove,
            (Op::ExpectKHR, _, Some(value)) => Rewrite::Replace(value),
            _ => Rewrite::Keep,
        }
    });
}
