//! GLSL's interlock must begin and end in `main`, outside control flow and before any return. Where it does not, a new
//! entry point holds it around the whole of the old one, which orders at least as much.

use scoria_ir::{Builder, Item, Module, Terminator, Type, Value};
use scoria_opt::lowering::{Rewrite, rewrite};
use scoria_spirv::{ExecutionModel, Op};

const ENDS: [Op; 2] = [Op::BeginInvocationInterlockEXT, Op::EndInvocationInterlockEXT];

pub(super) fn move_to_main(module: &mut Module) {
    let (entry, stage) = (module.entry_points[0].function, module.entry_points[0].model);
    let Some(body) = module[entry].body.filter(|_| stage == ExecutionModel::Fragment) else { return };
    let (mut found, mut returns_early) = (Vec::new(), false);
    for region in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        module.walk_insts(region, &mut |inst| found.extend(ENDS.contains(&module[inst].op).then_some(inst)));
    }
    module.walk_regions(body, &mut |region| {
        returns_early |= region != body && matches!(module[region].terminator, Terminator::Return(_));
    });
    let is_in_main = |inst: &Value| module[body].items.contains(&Item::Inst(*inst));
    let is_one_pair = found.iter().map(|&inst| module[inst].op).eq(ENDS);
    if found.is_empty() || is_one_pair && found.iter().all(is_in_main) && !returns_early {
        return;
    }
    rewrite(module, &mut |builder, inst| {
        if ENDS.contains(&builder[inst].op) { Rewrite::Remove } else { Rewrite::Keep }
    });
    Builder::edit(module, |builder| {
        let main = builder.new_function(None, Type::VOID, &[]);
        builder[entry].name = Some(builder.intern_name("interlockedMain"));
        builder.begin_function(main);
        builder.op(ENDS[0], Type::VOID, &[]);
        builder.call(entry, &[]);
        builder.op(ENDS[1], Type::VOID, &[]);
        builder.entry_points[0].function = main;
    });
}
