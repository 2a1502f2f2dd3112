//! Removes instructions, parameters, variables and whole nodes that nothing observable depends on.
//!
//! Everything starts dead, so cycles through loops die too. An effect makes its operands live, and the
//! nodes around it. A live node makes its condition live, and the nodes that jump to it. A store to a local
//! counts only once something reads that local.

use scoria_ir::{Effect, Function, Item, Module, Node, NodeKind, Region, Table, Terminator, Value, Values};
use scoria_spirv::Op;

use crate::support::{Access, Facts, bodies, regions_of};

/// Says whether simplifying again may find more: a node has lost its code or its results.
pub(crate) fn run(module: &mut Module, functions: &[Function]) -> bool {
    let (bodies, facts) = (bodies(module, functions), &Facts::of(module));
    let mut marker = Marker {
        module,
        facts,
        values: Table::filled(ValueState::default(), module.value_count()),
        nodes: Table::filled(NodeState::default(), module.node_count()),
        edges: Vec::new(),
        pending: Vec::new(),
    };
    bodies.iter().for_each(|&body| marker.survey(body, None));
    marker.propagate();
    let Marker { values, nodes, .. } = marker;
    functions.iter().for_each(|&function| module[function].locals.retain(|&local| values[local].is_live));
    let mut sweeper = Sweeper { module, values, nodes, made_work: false };
    bodies.iter().for_each(|&body| sweeper.region(body, None));
    sweeper.made_work
}

/// Which list a parameter is in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Join {
    #[default]
    Results,
    LoopParams,
    /// The parameters of `continuing` or of a case.
    Region(Region),
}

#[derive(Clone, Copy, Default)]
struct ValueState {
    is_live: bool,
    /// The node around an instruction, or the node that a parameter belongs to.
    node: Option<Node>,
    /// For a parameter, its place in its list.
    position: u32,
    /// For a local, its last store; for a store, the one before; for a parameter of a region, that region.
    link: Link,
}

#[derive(Clone, Copy, Default)]
enum Link {
    #[default]
    None,
    Store(Value),
    Join(Join),
}

#[derive(Clone, Copy, Default)]
struct NodeState {
    is_live: bool,
    parent: Option<Node>,
    /// One more than the index of the last edge to it.
    last_edge: u32,
    /// While it is surveyed: the region after the current one.
    next_region: Option<Region>,
}

/// A terminator that names a node.
#[derive(Clone, Copy)]
struct Edge {
    from: Region,
    owner: Option<Node>,
    /// Where a `Continue` or a `Fallthrough` goes.
    to: Option<Region>,
    previous: u32,
}

struct Marker<'m> {
    module: &'m Module,
    facts: &'m Facts,
    values: Table<Value, ValueState>,
    nodes: Table<Node, NodeState>,
    edges: Vec<Edge>,
    pending: Vec<Item>,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.values[value].is_live, true) {
            self.pending.push(Item::Inst(value));
        }
    }

    #[inline]
    fn mark_node(&mut self, node: Option<Node>) {
        if let Some(node) = node.filter(|&node| !std::mem::replace(&mut self.nodes[node].is_live, true)) {
            self.pending.push(Item::Node(node));
        }
    }

    fn declare(&mut self, params: &[Value], node: Node, join: Join) {
        for (position, &param) in (0..).zip(params) {
            self.values[param] = ValueState { node: Some(node), position, link: Link::Join(join), is_live: false };
        }
    }

    /// Records where everything is, and marks the effects.
    fn survey(&mut self, region: Region, owner: Option<Node>) {
        let module = self.module;
        for &item in &module[region].items {
            match item {
                Item::Inst(inst) => self.survey_inst(inst, owner),
                Item::Node(node) => self.survey_node(node, owner),
            }
        }
        match (&module[region].terminator, module[region].terminator.target()) {
            (Terminator::Unreachable, _) => {}
            (_, Some(target)) => {
                let NodeState { last_edge: previous, next_region: to, .. } = self.nodes[target];
                self.edges.push(Edge { from: region, owner, to, previous });
                self.nodes[target].last_edge = self.edges.len() as u32;
            }
            (terminator, None) => {
                terminator.for_each_value(|used| self.mark(used));
                self.mark_node(owner);
            }
        }
    }

    fn survey_node(&mut self, node: Node, owner: Option<Node>) {
        let module = self.module;
        let kind = &module[node].kind;
        self.nodes[node].parent = owner;
        self.declare(&module[node].results, node, Join::Results);
        if let NodeKind::Loop { params, .. } = kind {
            self.declare(params, node, Join::LoopParams);
        }
        for (index, region) in kind.regions().enumerate() {
            self.declare(&module[region].params, node, Join::Region(region));
            self.nodes[node].next_region = kind.region(index + 1);
            self.survey(region, Some(node));
        }
        // Without it, control would reach what it never reached before.
        if !self.edges_to(node).any(|edge| module[edge.from].terminator.results_for(node).is_some()) {
            self.mark_node(Some(node));
        }
    }

    #[inline]
    fn survey_inst(&mut self, inst: Value, owner: Option<Node>) {
        let module = self.module;
        self.values[inst].node = owner;
        let op = module[inst].op;
        match if matches!(op, Op::Load | Op::Store) { self.facts.access(module, inst) } else { None } {
            Some((_, Access::Live)) => self.mark(inst),
            Some((local, Access::Own)) if op == Op::Store && !module.is_global(local) => {
                self.values[inst].link = std::mem::replace(&mut self.values[local].link, Link::Store(inst));
            }
            _ if module.effect(inst) == Effect::Writes || op == Op::ImageRead && self.facts.any_live => self.mark(inst),
            _ => {}
        }
    }

    fn edges_to(&self, node: Node) -> impl Iterator<Item = Edge> + '_ {
        let at = |number: u32| self.edges.get((number as usize).wrapping_sub(1)).copied();
        std::iter::successors(at(self.nodes[node].last_edge), move |edge| at(edge.previous))
    }

    /// Calls `visit` on each edge to `node`.
    fn each_edge(&mut self, node: Node, mut visit: impl FnMut(&mut Self, Edge)) {
        let mut number = self.nodes[node].last_edge;
        while let Some(&edge) = self.edges.get((number as usize).wrapping_sub(1)) {
            visit(self, edge);
            number = edge.previous;
        }
    }

    fn propagate(&mut self) {
        let module = self.module;
        while let Some(item) = self.pending.pop() {
            match item {
                Item::Node(node) => self.visit_node(node),
                Item::Inst(value) if module.is_global(value) => {}
                Item::Inst(value) => {
                    let state = self.values[value];
                    self.mark_node(state.node);
                    module.value_operands(value).for_each(|used| self.mark(used));
                    match (state.link, state.node) {
                        (Link::Store(store), _) => self.mark(store),
                        (Link::Join(join), Some(node)) => self.visit_param(node, join, state.position as usize),
                        _ => {}
                    }
                }
            }
        }
    }

    fn visit_node(&mut self, node: Node) {
        let module = self.module;
        self.mark_node(self.nodes[node].parent);
        if let NodeKind::If { condition: chooser, .. } | NodeKind::Switch { selector: chooser, .. } = module[node].kind
        {
            self.mark(chooser);
        }
        self.each_edge(node, |marker, edge| {
            marker.mark_node(edge.owner);
            if let Terminator::RepeatIf { condition, .. } = module[edge.from].terminator {
                marker.mark(condition);
            }
        });
    }

    fn visit_param(&mut self, node: Node, join: Join, position: usize) {
        let module = self.module;
        match (&module[node].kind, join) {
            (NodeKind::Loop { init, .. }, Join::LoopParams) => self.mark(init[position]),
            (NodeKind::Switch { cases, .. }, Join::Region(region)) => {
                cases.iter().filter(|case| case.body == region).for_each(|case| self.mark(case.args[position]));
            }
            _ => {}
        }
        self.each_edge(node, |marker, edge| match (&module[edge.from].terminator, join) {
            (Terminator::Break(_, args) | Terminator::RepeatIf { results: args, .. }, Join::Results)
            | (Terminator::Repeat(_, args) | Terminator::RepeatIf { next: args, .. }, Join::LoopParams) => {
                marker.mark(args[position])
            }
            (Terminator::Continue(_, args) | Terminator::Fallthrough(_, args), Join::Region(region))
                if edge.to == Some(region) =>
            {
                marker.mark(args[position]);
            }
            _ => {}
        });
    }
}

struct Sweeper<'m> {
    module: &'m mut Module,
    values: Table<Value, ValueState>,
    nodes: Table<Node, NodeState>,
    made_work: bool,
}

/// Keeps the arguments whose parameters are live.
fn retain_args(values: &Table<Value, ValueState>, args: &mut Values, params: &[Value]) {
    let mut params = params.iter();
    args.retain(|_| params.next().is_some_and(|&param| values[param].is_live));
}

impl Sweeper<'_> {
    fn stays(&self, item: Item) -> bool {
        match item {
            Item::Node(node) => self.nodes[node].is_live,
            Item::Inst(inst) if self.values[inst].is_live => true,
            Item::Inst(inst) => {
                let is_there = |used: Value| {
                    self.module.is_global(used)
                        || self.values[used].is_live
                        || self.module[used].op == Op::FunctionParameter
                };
                self.module[inst].op == Op::ExtInst
                    && self.module.effect(inst) == Effect::Weak
                    && self.module.value_operands(inst).all(is_there)
            }
        }
    }

    /// A node's parameters are removed after its regions, whose terminators still need to see them.
    fn region(&mut self, region: Region, owner: Option<Node>) {
        let mut items = std::mem::take(&mut self.module[region].items);
        let count = items.len();
        items.retain(|&item| self.stays(item));
        let is_arm = owner.is_some_and(|owner| matches!(self.module[owner].kind, NodeKind::If { .. }));
        self.made_work |= is_arm && items.is_empty() && count > 0;
        for &item in &items {
            if let Item::Node(node) = item {
                self.node(node);
            }
        }
        self.module[region].items = items;

        let mut terminator = std::mem::take(&mut self.module[region].terminator);
        if let Some(target) = terminator.target() {
            let (data, values) = (&self.module[target], &self.values);
            if let Some(args) = terminator.results_for_mut(target) {
                retain_args(values, args, &data.results);
            }
            match (&mut terminator, &data.kind, self.nodes[target].next_region) {
                (
                    Terminator::Repeat(_, args) | Terminator::RepeatIf { next: args, .. },
                    NodeKind::Loop { params, .. },
                    _,
                ) => retain_args(values, args, params),
                (Terminator::Continue(_, args) | Terminator::Fallthrough(_, args), _, Some(next)) => {
                    retain_args(values, args, &self.module[next].params)
                }
                _ => {}
            }
        }
        self.module[region].terminator = terminator;
    }

    fn node(&mut self, node: Node) {
        let regions = regions_of(self.module, node);
        for (index, &region) in regions.iter().enumerate() {
            self.nodes[node].next_region = regions.get(index + 1).copied();
            self.region(region, Some(node));
            if self.module[region].params.is_empty() {
                continue;
            }
            let params = std::mem::take(&mut self.module[region].params);
            if let NodeKind::Switch { cases, .. } = &mut self.module[node].kind {
                retain_args(&self.values, &mut cases[index].args, &params);
            }
            self.module[region].params = params.into_iter().filter(|&param| self.values[param].is_live).collect();
        }
        let data = &mut self.module[node];
        data.results.retain(|result| self.values[*result].is_live);
        if let NodeKind::Loop { params, init, .. } = &mut data.kind {
            retain_args(&self.values, init, params);
            params.retain(|param| self.values[*param].is_live);
        }
    }
}
