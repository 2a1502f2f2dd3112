//! Rewrites a switch whose cases fall through as nested blocks: the switch only leaves the block before a case's code,
//! and falling through leaves the next. `lower-exits` must follow.

use scoria_ir::{Case, Item, Module, Node, NodeKind, Region, Terminator, Values};

use crate::support::redirect;

pub fn remove_fallthrough(module: &mut Module) {
    for body in
        module.reachable_functions().into_iter().filter_map(|function| module[function].body).collect::<Vec<_>>()
    {
        let mut switches = Vec::new();
        module.walk_regions(body, &mut |region| {
            if let Terminator::Fallthrough(node, _) = module[region].terminator {
                switches.push(node);
            }
        });
        switches.sort_unstable();
        switches.dedup();
        switches.into_iter().for_each(|switch| unfold(module, switch));
    }
}

/// The node becomes the outermost block, so what leaves it stays as it is.
fn unfold(module: &mut Module, node: Node) {
    let NodeKind::Switch { selector, cases } = module[node].kind.clone() else { return };
    let mut inner: Region = module.new_region(Terminator::Unreachable);
    let (dispatch, mut jumps) = (inner, Vec::new());
    for case in cases {
        let block = module.new_node(NodeKind::Block { body: inner });
        redirect(module, inner, node, block);
        module[block].results = std::mem::take(&mut module[case.body].params);
        module[case.body].items.insert(0, Item::Node(block));
        let body = module.new_region(Terminator::Break(block, case.args));
        jumps.push(Case { args: Values::new(), body, ..case });
        inner = case.body;
    }
    let switch = module.new_node(NodeKind::Switch { selector, cases: jumps });
    module[dispatch].items.push(Item::Node(switch));
    module[node].kind = NodeKind::Block { body: inner };
    module[node].control.clear();
}
