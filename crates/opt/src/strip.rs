//! Removes what does not change a module's meaning: debug information, or non-semantic instructions.

use scoria_ir::{ExtSet, Function, Item, Location, LocationData, Module, Operand, Value};
use scoria_spirv::Decoration;

use crate::support::{edit_regions, retain_insts};

/// Names, lines, sources and the debug-information instructions. `debugPrintf` is not among them.
pub(crate) fn debug(module: &mut Module, functions: &[Function]) {
    module.clear_names();
    module.emit_lines = false;
    module.sources.clear();
    module.source_extensions.clear();
    module.processes.clear();
    remove_sets(module, functions, Module::is_debug_set);
}

/// The instructions of every `NonSemantic.` set, and the decorations that only serve reflection.
pub(crate) fn non_semantic(module: &mut Module, functions: &[Function]) {
    const FOR_REFLECTION: [Decoration; 3] =
        [Decoration::UserSemantic, Decoration::UserTypeGOOGLE, Decoration::CounterBuffer];
    remove_sets(module, functions, |module, set| module.ext_set_name(set).starts_with("NonSemantic."));
    for global in module.globals.clone() {
        FOR_REFLECTION.into_iter().for_each(|kind| module.undecorate(global, kind));
    }
    for ty in module.types() {
        for member in module.struct_data_mut(ty).into_iter().flat_map(|data| &mut data.members) {
            member.decorations.retain(|decor| !FOR_REFLECTION.contains(&decor.kind));
        }
    }
    let unneeded = ["SPV_KHR_non_semantic_info", "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type"];
    module.extensions.retain(|name| !unneeded.contains(&name.as_str()));
}

fn remove_sets(module: &mut Module, functions: &[Function], is_removed: fn(&Module, ExtSet) -> bool) {
    if !module.ext_sets().any(|set| is_removed(module, set)) {
        return;
    }
    let stays = |module: &Module, inst: Value| !matches!(module.operands(inst).first(), Some(&Operand::Set(set)) if is_removed(module, set));
    let relocate = |module: &mut Module, location: Option<Location>| {
        let place = module[location?];
        let [debug_line, debug_scope] =
            [place.debug_line, place.debug_scope].map(|inst| inst.filter(|&inst| stays(module, inst)));
        let stripped = LocationData { debug_line, debug_scope, ..place };
        if stripped == place { location } else { Some(module.new_location(stripped)) }
    };
    crate::dead_globals::retain(module, stays);
    for body in functions.iter().filter_map(|&function| module[function].body).collect::<Vec<_>>() {
        retain_insts(module, body, stays);
        edit_regions(module, body, &mut |module, region| {
            module[region].location = relocate(module, module[region].location);
            for position in 0..module[region].items.len() {
                match module[region].items[position] {
                    Item::Inst(inst) => module[inst].location = relocate(module, module[inst].location),
                    Item::Node(node) => module[node].location = relocate(module, module[node].location),
                }
            }
        });
    }
}
