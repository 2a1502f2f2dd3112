//! What several passes need.

pub(crate) mod debug_info;

mod cloner;
mod derivation;
mod facts;
mod fuel;
mod substitution;
mod variables;

pub(crate) use cloner::Cloner;
pub(crate) use derivation::{Derivation, derives, holds_resource};
pub use derivation::{is_resource, origin};
pub(crate) use facts::{Access, Facts};
pub(crate) use fuel::Fuel;
pub(crate) use substitution::Substitution;
pub(crate) use variables::{Usage, Variables, change_class, has_fixed_path, is_chain, is_plain_access, replace_locals};

use scoria_ir::{Function, Item, Location, Module, Node, NodeKind, Operand, Region, Terminator, Type, Value, Values};
use scoria_spirv::Op;
use smallvec::SmallVec;

/// How many edges may bring values to one join. An `OpPhi` lists each in two of its 65,535 words.
pub(crate) const MOST_EDGES: u32 = 32_000;

/// Makes an instruction and appends it to `items`.
pub(crate) fn append(
    module: &mut Module,
    items: &mut Vec<Item>,
    location: Option<Location>,
    op: Op,
    ty: Type,
    operands: &[Operand],
) -> Value {
    let inst = module.new_inst(op, ty, operands);
    module[inst].location = location;
    items.push(Item::Inst(inst));
    inst
}

/// The bodies of those of `functions` that have one.
pub(crate) fn bodies(module: &Module, functions: &[Function]) -> Vec<Region> {
    functions.iter().filter_map(|&function| module[function].body).collect()
}

/// An undefined value for each of `params`.
pub(crate) fn undefs(module: &mut Module, params: &[Value]) -> Values {
    params.iter().map(|&param| module.undef(module[param].ty)).collect()
}

/// Calls `visit` on `region` and each region in it, children first, so that it may rebuild their items.
pub(crate) fn edit_regions(module: &mut Module, region: Region, visit: &mut impl FnMut(&mut Module, Region)) {
    for position in 0..module[region].items.len() {
        if let Item::Node(node) = module[region].items[position] {
            let mut index = 0;
            while let Some(inner) = module[node].kind.region(index) {
                edit_regions(module, inner, visit);
                index += 1;
            }
        }
    }
    visit(module, region);
}

/// Removes the instructions in `region`, at any depth, for which `keep` is false.
pub(crate) fn retain_insts(module: &mut Module, region: Region, keep: impl Fn(&Module, Value) -> bool) {
    edit_regions(module, region, &mut |module, region| {
        let mut items = std::mem::take(&mut module[region].items);
        items.retain(|&item| !matches!(item, Item::Inst(inst) if !keep(module, inst)));
        module[region].items = items;
    });
}

/// The regions of a node, copied out so that the module can be changed while they are visited.
pub(crate) fn regions_of(module: &Module, node: Node) -> SmallVec<[Region; 4]> {
    match module[node].kind {
        NodeKind::If { then: first, otherwise: second, .. }
        | NodeKind::Loop { body: first, continuing: second, .. } => SmallVec::from_slice(&[first, second]),
        ref kind => kind.regions().collect(),
    }
}

/// Makes each `Continue` or `Fallthrough` of `node` in `region` leave `block` instead. Says whether there was one.
pub(crate) fn redirect(module: &mut Module, region: Region, node: Node, block: Node) -> bool {
    let mut found = false;
    edit_regions(module, region, &mut |module, region| match &mut module[region].terminator {
        Terminator::Continue(to, args) | Terminator::Fallthrough(to, args) if *to == node => {
            module[region].terminator = Terminator::Break(block, std::mem::take(args));
            found = true;
        }
        _ => {}
    });
    found
}
