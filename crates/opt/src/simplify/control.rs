//! Simplifying regions and nodes.
//!
//! The canonical shape keeps code in the outermost region that it can be in, where value numbering sees
//! it: a `Block` that is left only at its end is dissolved, and where one arm of an `If` leaves, the other
//! arm's code follows the `If`. Whatever runs once (a constant branch, a loop that never repeats) first
//! becomes a `Block`.

use scoria_ir::{Item, Node, NodeKind, Region, Terminator, Value, Values};
use scoria_spirv::Op;

use super::Simplifier;
use super::joins::{Edges, break_args, onward_args};
use crate::support::{redirect, regions_of};

/// How the region around a node ends, if control does not go on after the node.
type End = Option<Terminator>;

impl Simplifier<'_> {
    pub(super) fn region(&mut self, region: Region) {
        let scope = self.scopes.enter();
        self.region_in_scope(region);
        self.scopes.leave(scope);
    }

    fn region_in_scope(&mut self, region: Region) {
        let first_item = self.out.len();
        self.scopes.define_all(&self.module[region].params);
        let end = self.items(region);
        self.seal(region, first_item, end);
    }

    /// Adds the items of `region` to the code, and gives how it ends.
    fn items(&mut self, region: Region) -> Terminator {
        let (first_item, items) = (self.out.len(), std::mem::take(&mut self.module[region].items));
        let early_end = items.iter().find_map(|&item| match item {
            Item::Inst(inst) => {
                self.inst(inst);
                None
            }
            Item::Node(node) => self.node(node),
        });
        self.module[region].items = items;
        let mut end = early_end.unwrap_or_else(|| std::mem::take(&mut self.module[region].terminator));
        end.map_values(|used| self.substitution.get(used));
        while self.fuel.is_left() && self.merge_last_exit(first_item, &mut end) {}
        end
    }

    /// Gives `region` the code from `first_item` on.
    fn seal(&mut self, region: Region, first_item: usize, end: Terminator) {
        match end {
            Terminator::Break(node, _) | Terminator::RepeatIf { node, .. } => {
                self.edges.entry(node).breaks.push(region)
            }
            Terminator::Continue(node, _) | Terminator::Fallthrough(node, _) => {
                self.edges.entry(node).onward.push(region)
            }
            _ => {}
        }
        let data = &mut self.module[region];
        data.items.clear();
        data.items.extend(self.out.drain(first_item..));
        data.terminator = end;
    }

    fn node(&mut self, node: Node) -> End {
        *self.edges.entry(node) = Edges::default();
        self.module[node].kind.map_values(|used| self.substitution.get(used));
        match self.module[node].kind {
            _ if !self.fuel.spend() => {
                regions_of(self.module, node).into_iter().for_each(|region| self.region(region));
                self.push(node);
                None
            }
            NodeKind::If { condition, then, otherwise } => self.branch(node, condition, [then, otherwise]),
            NodeKind::Switch { selector, .. } => self.switch(node, selector),
            NodeKind::Loop { body, continuing, .. } => self.repeat(node, body, continuing),
            NodeKind::Block { body } => self.block(node, body),
        }
    }

    fn trim_results(&mut self, node: Node) -> bool {
        let (edges, mut results) =
            (std::mem::take(&mut self.edges.entry(node).breaks), std::mem::take(&mut self.module[node].results));
        self.trim(&mut results, None, &edges, break_args);
        self.module[node].results = results;
        !edges.is_empty()
    }

    /// Adds a node whose regions are done to the code.
    fn close(&mut self, node: Node) -> End {
        let is_left = self.trim_results(node);
        self.push(node);
        (!is_left).then_some(Terminator::Unreachable)
    }

    fn push(&mut self, node: Node) {
        self.out.push(Item::Node(node));
        self.scopes.enter();
        self.scopes.define_all(&self.module[node].results);
    }

    /// Makes `node` a `Block` around `body`, and simplifies that.
    fn block(&mut self, node: Node, body: Region) -> End {
        self.module[node].kind = NodeKind::Block { body };
        self.module[node].control.clear();
        let (first_item, scope) = (self.out.len(), self.scopes.enter());
        match self.items(body) {
            end if !self.edges.entry(node).breaks.is_empty() => {
                self.seal(body, first_item, end);
                self.scopes.leave(scope);
                self.close(node)
            }
            Terminator::Break(to, args) if to == node => {
                self.bind(&self.module[node].results.clone(), &args);
                None
            }
            end => Some(end),
        }
    }

    fn bind(&mut self, params: &[Value], args: &[Value]) {
        params.iter().zip(args).for_each(|(&param, &arg)| self.substitution.replace(param, arg));
    }

    fn arm(&mut self, arm: Region, condition: Value, truth: bool) {
        let scope = self.scopes.enter();
        self.assume(condition, truth);
        self.region_in_scope(arm);
        self.scopes.leave(scope);
    }

    fn branch(&mut self, node: Node, mut condition: Value, mut arms: [Region; 2]) -> End {
        if let Some(negated) = self.undo(condition, Op::LogicalNot) {
            (condition, arms) = (negated, [arms[1], arms[0]]);
        }
        if let Some(truth) = self.known_condition(condition) {
            return self.block(node, arms[usize::from(!truth)]);
        }
        self.module[node].kind = NodeKind::If { condition, then: arms[0], otherwise: arms[1] };

        // First the arm that is likelier to leave. Of two that do, the second is the one to follow the `If`.
        let rank = |side: &usize| {
            let data = &self.module[arms[*side]];
            let goes_round = matches!(data.terminator, Terminator::Continue(..) | Terminator::Fallthrough(..));
            (data.terminator.target() == Some(node), goes_round, data.items.len())
        };
        let first = (0..2).min_by_key(rank).unwrap_or(0);
        let (second, first_truth) = (arms[1 - first], first == 0);
        self.arm(arms[first], condition, first_truth);
        if !self.edges.entry(node).breaks.is_empty() {
            self.arm(second, condition, !first_truth);
            self.trim_results(node);
            if !self.flatten(node, condition, arms) {
                self.push(node);
            }
            return None;
        }

        let is_canonical = self.module[second].items.is_empty()
            && self.module[second].terminator.results_for(node).is_some_and(|args| args.is_empty());
        let guard = if is_canonical { node } else { self.guard_for(node, condition, first, arms[first]) };
        self.push(guard);
        self.assume(condition, !first_truth);
        if is_canonical { None } else { self.block(node, second) }
    }

    /// A new `If` like `node`, with `arm` on one side and nothing on the other.
    fn guard_for(&mut self, node: Node, condition: Value, side: usize, arm: Region) -> Node {
        let (guard, mut arms) = self.module.new_if(condition);
        arms[side] = arm;
        self.module[guard].kind = NodeKind::If { condition, then: arms[0], otherwise: arms[1] };
        (self.module[guard].control, self.module[guard].location) =
            (self.module[node].control.clone(), self.module[node].location);
        guard
    }

    /// A region that runs `first`, and then `second` wherever `first` went on to the next region of `node`.
    fn chain(&mut self, node: Node, first: Region, second: Region) -> Option<Region> {
        let block = self.module.new_node(NodeKind::Block { body: first });
        redirect(self.module, first, node, block).then(|| {
            self.module[block].results = std::mem::take(&mut self.module[second].params);
            self.module[second].items.insert(0, Item::Node(block));
            second
        })
    }

    fn switch(&mut self, node: Node, selector: Value) -> End {
        let NodeKind::Switch { cases, .. } = &mut self.module[node].kind else { return None };
        let mut cases = std::mem::take(cases);
        let chosen = match self.module.as_bits(selector) {
            Some(bits) => cases
                .iter()
                .position(|case| case.values.contains(&bits))
                .or(cases.iter().position(|case| case.is_default)),
            None => (cases.len() == 1).then_some(0),
        };
        if let Some(chosen) = chosen {
            let (mut body, params) = (cases[chosen].body, std::mem::take(&mut self.module[cases[chosen].body].params));
            self.bind(&params, &cases[chosen].args);
            for next in &cases[chosen + 1..] {
                let Some(both) = self.chain(node, body, next.body) else { break };
                body = both;
            }
            return self.block(node, body);
        }
        for case in &mut cases {
            let (edges, mut params) = (
                std::mem::take(&mut self.edges.entry(node).onward),
                std::mem::take(&mut self.module[case.body].params),
            );
            self.trim(&mut params, Some(&mut case.args), &edges, onward_args);
            self.module[case.body].params = params;
            self.region(case.body);
        }
        self.module[node].kind = NodeKind::Switch { selector, cases };
        self.close(node)
    }

    /// Where the test at the end of `continuing` is constant: whether it repeats.
    fn repeats(&self, continuing: Region) -> Option<bool> {
        let Terminator::RepeatIf { condition, when, .. } = self.module[continuing].terminator else { return None };
        self.module.as_bool(self.substitution.get(condition)).map(|truth| truth == when)
    }

    fn repeat(&mut self, node: Node, body: Region, continuing: Region) -> End {
        let NodeKind::Loop { params, init, .. } = &mut self.module[node].kind else { return None };
        let (mut params, mut init) = (std::mem::take(params), std::mem::take(init));
        if let (Some(repeats), Terminator::RepeatIf { next, results, .. }) =
            (self.repeats(continuing), self.module[continuing].terminator.clone())
        {
            self.module[continuing].terminator =
                if repeats { Terminator::Repeat(node, next) } else { Terminator::Break(node, results) };
            if !repeats {
                self.bind(&params, &init);
                let once = self.chain(node, body, continuing).unwrap_or(body);
                return self.block(node, once);
            }
        }

        self.memory.forget_all();
        let scope = self.scopes.enter();
        self.scopes.define_all(&params);
        self.region(body);
        let continues = std::mem::take(&mut self.edges.entry(node).onward);
        if continues.is_empty() {
            self.scopes.leave(scope);
            self.bind(&params, &init);
            self.module[node].kind = NodeKind::Block { body };
            self.learnt_late = true;
            return self.close(node);
        }
        let mut passed: Values = std::mem::take(&mut self.module[continuing].params);
        self.trim(&mut passed, None, &continues, onward_args);
        self.module[continuing].params = passed;
        self.region(continuing);
        if self.module[continuing].terminator.target() != Some(node) {
            self.module[continuing].terminator = Terminator::Repeat(node, params.clone());
        }
        self.scopes.leave(scope);
        self.learnt_late |=
            self.trim(&mut params, Some(&mut init), &[continuing], onward_args) | self.repeats(continuing).is_some();
        self.module[node].kind = NodeKind::Loop { params, init, body, continuing };
        self.close(node)
    }
}
