//! Extended instruction sets: importing them, and their instructions.

mod clspv;
mod debug_info;
mod debug_lines;
mod glsl;

use scoria_spirv::{ExtSet, Extension, GlslStd450, Info, Op, Quantifier, Version};

pub(super) use debug_lines::check as debug_lines;

use super::availability;
use crate::fault::Check;
use crate::index::Node;

#[inline]
pub(super) fn check(inst: Node<'_>) -> Check {
    let Some((set, number)) = inst.extended() else { return import(inst) };
    if inst.op() == Op::ExtInstWithForwardRefsKHR {
        require!(inst, set.is_non_semantic(), "only non-semantic instructions may refer forward");
        require!(
            inst,
            inst.args(2).any(|operand| operand.index() >= inst.index()),
            "nothing here refers forward, so this must be an OpExtInst"
        );
    }
    let Some(info) = set.instruction(number) else { return Ok(()) };
    if !info.capabilities().is_empty() {
        availability::capabilities(inst, info.capabilities(), &info.name())?;
    }
    match set {
        ExtSet::GlslStd450 => glsl::check(inst, GlslStd450(number)),
        ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo => debug_info::check(inst, set, info),
        ExtSet::ClspvReflection => clspv::check(inst, info),
        ExtSet::DebugPrintf => remark(inst, info).and_then(|()| string(inst, inst.arg(2))),
        _ => Ok(()),
    }
}

/// The number at the end of the name that an `OpExtInstImport` gives.
fn import_version(import: Node<'_>) -> Option<u32> {
    import.string(0).rsplit_once('.')?.1.parse().ok()
}

fn import(inst: Node<'_>) -> Check {
    let (module, name) = (inst.module, inst.string(0));
    let Some(set) = ExtSet::from_import_name(&name).filter(|set| set.is_non_semantic()) else { return Ok(()) };
    require!(
        inst,
        module.version >= Version::V1_6 || module.has_extension(Extension::SPV_KHR_non_semantic_info),
        "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info"
    );
    let known = match set {
        ExtSet::ShaderDebugInfo => debug_info::FIRST_VERSION..=u32::MAX,
        ExtSet::ClspvReflection => 1..=clspv::LAST_VERSION,
        _ => return Ok(()),
    };
    require!(
        inst,
        import_version(inst).is_some_and(|version| known.contains(&version)),
        "\"{name}\" does not end with a version of this set"
    );
    Ok(())
}

/// An instruction that only describes something is void, and has at least the operands that its
/// grammar requires: later versions of a set may add more.
fn remark(inst: Node<'_>, info: &Info) -> Check {
    let required = info.operands().iter().filter(|spec| spec.quantifier == Quantifier::One).count();
    require!(inst, inst.len() - 2 >= required, "{} needs {required} operands, but has {}", info.name(), inst.len() - 2);
    require!(inst, inst.is_void(), "the result type of {} must be void", info.name());
    Ok(())
}

fn string(inst: Node<'_>, operand: Node<'_>) -> Check {
    require!(inst, operand.op() == Op::String, "{operand} must be an OpString");
    Ok(())
}
