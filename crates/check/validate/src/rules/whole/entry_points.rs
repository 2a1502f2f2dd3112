//! Entry points and linkage: which functions may be called, from inside the module and outside it.

use rustc_hash::FxHashSet;
use scoria_spirv::{Capability, Decoration, LinkageType, Op};

use super::Entry;
use crate::fault::{Check, Report};
use crate::index::{Module, Node};
use crate::stages;

pub(super) fn check_module(module: &Module<'_>, report: &mut Report) {
    report.note(all_entry_points(module));
    for function in &module.functions[1..] {
        report.note(linkage(module.node(function.nodes.start), !function.blocks.is_empty()));
    }
    if module.has(Capability::Linkage) {
        for variable in module.globals().filter(|global| global.op() == Op::Variable && global.len() > 1) {
            report.note(linkage(variable, true));
        }
    }
}

fn all_entry_points(module: &Module<'_>) -> Check {
    let is_library = module.has_any(&[Capability::Linkage, Capability::GraphARM]);
    require!(
        module.nothing(),
        is_library || !module.entry_points.is_empty(),
        "a module needs an entry point, or the capability Linkage"
    );
    let (mut names, mut functions, mut all) = (FxHashSet::default(), FxHashSet::default(), stages::NONE);
    for point in &module.entry_points {
        let inst = module.node(point.index);
        let is_new = module.entry_points.len() == 1 || names.insert((inst.word(0), inst.string(2)));
        require!(inst, is_new, "there is already a {} entry point named \"{}\"", point.stage, inst.string(2));
        functions.insert(inst.word(1));
        all = all.or(point.stage);
        let is_mixed = all.intersects(stages::MESH_EXT.or(stages::TASK_EXT))
            && all.intersects(stages::MESH_NV.or(stages::TASK_NV));
        vulkan!(
            inst,
            !is_mixed,
            "MeshEXT-07102",
            "a module cannot have both the EXT and the NV sort of mesh and task shaders"
        );
    }
    for call in module.calls() {
        require!(call, !functions.contains(&call.word(0)), "{} is an entry point, so it cannot be called", call.arg(0));
    }
    for mode in module.preamble().filter(|inst| matches!(inst.op(), Op::ExecutionMode | Op::ExecutionModeId)) {
        require!(mode, functions.contains(&mode.word(0)), "{} is not an entry point", mode.arg(0));
    }
    Ok(())
}

/// What is imported has no definition, and what has none is imported.
fn linkage(symbol: Node<'_>, is_defined: bool) -> Check {
    let attributes =
        symbol.decorations().iter().find(|decorated| decorated.decoration == Decoration::LinkageAttributes);
    let is_imported = attributes.and_then(|decorated| decorated.parameters.last()) == Some(&LinkageType::Import.0);
    require!(symbol, is_imported || is_defined, "{symbol} has no body, so it must have the linkage type Import");
    require!(symbol, !is_imported || !is_defined, "{symbol} is imported, so it cannot be defined here");
    Ok(())
}

pub(super) fn check(entry: &Entry<'_>) -> Check {
    let (inst, function) = (entry.inst, entry.inst.arg(1));
    require!(inst, function.op() == Op::Function, "{function} must be a function, but it is an {}", function.op());
    require!(
        inst,
        function.is_void(),
        vuid = "None-04633",
        "an entry point returns nothing, but {function} returns {}",
        function.ty()
    );
    let may_have_parameters = entry.point.stage == stages::KERNEL;
    require!(
        inst,
        may_have_parameters || function.arg(1).len() <= 1,
        vuid = "None-04633",
        "an entry point has no parameters, but {function} has"
    );
    require!(inst, !function.has(Decoration::LinkageAttributes), "an entry point cannot have LinkageAttributes");
    if let Some(call) = entry.point.recursive_call.map(|index| inst.module.node(index)) {
        vulkan!(
            call,
            false,
            "None-04634",
            "this call to {} is recursive, and the entry point {function} reaches it",
            call.arg(0)
        );
    }
    Ok(())
}
