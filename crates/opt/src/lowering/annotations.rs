//! Instructions that say something about a shader, and do nothing in it.

use scoria_ir::{Module, Value};
use scoria_spirv::Op;

use super::{Rewrite, rewrite};

/// Whether `inst` is a `debugPrintf`. Its format is operand 2, and its arguments follow.
pub fn is_printf(module: &Module, inst: Value) -> bool {
    module.ext_inst(inst).is_some_and(|(set, _)| module.ext_set_name(set) == "NonSemantic.DebugPrintf")
}

/// Removes debug information, hints, and the non-semantic instructions other than `debugPrintf`.
pub fn drop_annotations(module: &mut Module) {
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
