//! Variables that are read before they are set.
//!
//! One walk keeps the set of locals that every path so far has written to. Writing any part of a variable, or lending it
//! to a function, counts as setting all of it.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Effect, Function, Item, Module, Node, NodeKind, Region, Terminator, Value};
use scoria_spirv::Op;

use crate::Warning;

/// The reads of named locals that some path reaches without a write, each variable's first. It needs unoptimized code.
pub fn unset_reads(module: &Module) -> Vec<Warning> {
    module.reachable_functions().into_iter().rev().flat_map(|function| check(module, function)).collect()
}

/// A bit for each local that is sure to be set.
type Set = Vec<u64>;

/// `None` where no path leads.
type State = Option<Set>;

fn meet(into: &mut State, arriving: &Set) {
    match into {
        Some(known) => known.iter_mut().zip(arriving).for_each(|(known, arriving)| *known &= arriving),
        None => *into = Some(arriving.clone()),
    }
}

fn check(module: &Module, function: Function) -> Vec<Warning> {
    let Some(body) = module[function].body else { return Vec::new() };
    let is_checked = |&local: &Value| {
        let is_data = module.pointee(module[local].ty).is_some_and(|ty| module.is_data(ty));
        is_data && module.name(local).is_some() && module.initializer(local).is_none()
    };
    let bits: FxHashMap<Value, usize> = module[function].locals.iter().copied().filter(is_checked).zip(0..).collect();
    let (exits, onward, written, reads) = Default::default();
    let mut walk = Walk { module, merged: merged_loads(module, body), bits, exits, onward, written, reads };
    walk.region(body, Some(vec![0; walk.bits.len().div_ceil(64)]));

    let mut seen = FxHashSet::default();
    let first_reads = walk.reads.iter().filter(|(variable, _)| seen.insert(*variable));
    let warning = |&(variable, load): &(Value, Value)| {
        let name = module.name(variable).map_or("", |name| &module[name]);
        let message = match walk.written.contains(&variable) {
            true => format!("`{name}` may be read before it is set"),
            false => format!("`{name}` is read but never set"),
        };
        Warning { message, location: module[load].location, cause: None }
    };
    first_reads.map(warning).collect()
}

/// The loads that only keep the other components while some are written, as in `v.xy = …`.
fn merged_loads(module: &Module, body: Region) -> FxHashSet<Value> {
    let mut merged = FxHashSet::default();
    module.walk_insts(body, &mut |store| {
        let (Op::Store, Some(pointer), Some(value)) = (module[store].op, module.arg(store, 0), module.arg(store, 1))
        else {
            return;
        };
        let old = match module[value].op {
            Op::VectorShuffle if module.arg(value, 0) != module.arg(value, 1) => module.arg(value, 0),
            Op::CompositeInsert => module.arg(value, 1),
            _ => None,
        };
        merged.extend(old.filter(|&old| module[old].op == Op::Load && module.arg(old, 0) == Some(pointer)));
    });
    merged
}

struct Walk<'m> {
    module: &'m Module,
    bits: FxHashMap<Value, usize>,
    merged: FxHashSet<Value>,
    /// What holds on leaving each open node, and on going to its `continuing` or its next case.
    exits: FxHashMap<Node, State>,
    onward: FxHashMap<Node, State>,
    written: FxHashSet<Value>,
    /// Each variable, and the load that may find it unset.
    reads: Vec<(Value, Value)>,
}

impl Walk<'_> {
    fn region(&mut self, region: Region, mut state: State) {
        let module = self.module;
        for &item in &module[region].items {
            let Some(set) = &mut state else { return };
            match item {
                Item::Inst(inst) => self.inst(inst, set),
                Item::Node(node) => state = self.node(node, state),
            }
        }
        let Some(set) = &state else { return };
        match module[region].terminator {
            Terminator::Break(node, _) | Terminator::RepeatIf { node, .. } => {
                meet(self.exits.entry(node).or_default(), set)
            }
            Terminator::Continue(node, _) | Terminator::Fallthrough(node, _) => {
                meet(self.onward.entry(node).or_default(), set);
            }
            _ => {}
        }
    }

    /// A later round of a loop, or a case that is fallen into, only adds to what holds on entering the node.
    fn node(&mut self, node: Node, state: State) -> State {
        match self.module[node].kind {
            NodeKind::Loop { body, continuing, .. } => {
                self.region(body, state);
                let state = self.onward.remove(&node).flatten();
                self.region(continuing, state);
            }
            NodeKind::If { condition, then, otherwise } => {
                for (arm, truth) in [(then, true), (otherwise, false)] {
                    let is_dead = self.module.as_bool(condition) == Some(!truth);
                    self.region(arm, state.clone().filter(|_| !is_dead));
                }
            }
            ref kind => kind.regions().for_each(|region| self.region(region, state.clone())),
        }
        let mut after = self.exits.remove(&node).flatten();
        // Nearly every loop that sets a variable is meant to run at least once.
        if let (NodeKind::Loop { .. }, Some(set)) = (&self.module[node].kind, &mut after) {
            for region in self.module[node].kind.regions() {
                self.module.walk_insts(region, &mut |inst| self.write(inst, set));
            }
        }
        after
    }

    fn inst(&mut self, inst: Value, set: &mut Set) {
        let module = self.module;
        if let (Op::Load, Some(pointer)) = (module[inst].op, module.arg(inst, 0)) {
            let variable = module.chain_root(pointer);
            let is_unset = self.bits.get(&variable).is_some_and(|bit| set[bit / 64] >> (bit % 64) & 1 == 0);
            self.reads.extend((is_unset && !self.merged.contains(&inst)).then_some((variable, inst)));
        }
        self.write(inst, set);
    }

    fn write(&mut self, inst: Value, set: &mut Set) {
        let module = self.module;
        for pointer in module.value_operands(inst).filter(|_| module.effect(inst) == Effect::Writes) {
            let variable = module.chain_root(pointer);
            if let Some(bit) = self.bits.get(&variable) {
                set[bit / 64] |= 1 << (bit % 64);
                self.written.insert(variable);
            }
        }
    }
}
