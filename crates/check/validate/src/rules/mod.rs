//! The rules, a family to a file, and the order in which they run.
//!
//! `ids` runs first on each instruction. The other families may rely on what it has checked: that
//! the operands fit the grammar, and that a type is built only from earlier types.

mod access_chains;
mod arithmetic;
mod atomics;
mod availability;
mod composites;
mod constants;
mod conversions;
mod cooperative;
mod cooperative_vectors;
mod dispatch;
mod extended;
mod flow;
mod functions;
mod ids;
mod image;
mod memory;
mod names;
mod rays;
mod stage_specific;
mod subgroups;
mod synchronization;
mod tensors;
mod types;
mod variables;
mod whole;

use scoria_spirv::Op;

use crate::fault::Report;
use crate::index::Module;

pub(crate) fn check(module: &Module<'_>, report: &mut Report) {
    let mut ids = ids::Ids::new(module);
    let mut flow = flow::Flow::default();
    let mut types = types::Types::new(module);
    let mut is_well_formed = true;
    for inst in module.all() {
        if inst.op() == Op::Function {
            report.note(flow.enter(inst));
        }
        let Some(opcode) = inst.op().index() else { continue };
        let operands_hold = report.note(ids.check(inst, opcode, &flow));
        if operands_hold && report.note(dispatch::check(inst, Op::all()[opcode].class, &mut flow, &mut types)) {
            continue;
        }
        // Later rules walk types freely, so a type that is unsafe to walk ends validation.
        if report.is_full() || types.is_too_deep || (!operands_hold && inst.is_type()) {
            return;
        }
        is_well_formed &= operands_hold;
    }
    if is_well_formed {
        whole::check(module, &ids.into_uses(), report);
    }
}
