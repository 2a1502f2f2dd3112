//! Rewrites the exits that SPIR-V and C-like languages cannot express, and removes every `Block`.
//!
//! Afterwards an `If` is left only from the ends of its own arms, a case falls through only at its own end,
//! `Break` crosses nothing but `If`s, and `Continue` crosses no loop. Working from the inside out:
//!
//! - Early exits from a `Block` or an `If` become nested `If`s where the code after them can move into an arm.
//! - Where it cannot, the node becomes a switch with one case, which may be left from any depth.
//! - An exit that crosses a loop or a switch leaves that instead, with a flag that is tested after it.

use scoria_ir::{Case, Function, Item, Module, Node, NodeKind, Region, Terminator, Type, Value, Values};
use scoria_spirv::Op;

use crate::support::{redirect, regions_of, undefs};

/// How deep early exits may nest `If`s before a switch is the plainer form.
const MOST_NESTING: u32 = 16;

pub(crate) fn run(module: &mut Module, function: Function) {
    if let Some(body) = module[function].body {
        Lowerer { module, exits: Vec::new(), in_continuing: false }.region(body, None);
    }
}

struct Lowerer<'m> {
    module: &'m mut Module,
    /// The regions walked so far whose terminators name a node that is still open.
    exits: Vec<Region>,
    in_continuing: bool,
}

impl Lowerer<'_> {
    fn region(&mut self, region: Region, owner: Option<Node>) {
        if let (Terminator::Unreachable, Some(owner)) = (&self.module[region].terminator, owner) {
            self.module[region].terminator = self.dead_end(owner);
        }
        let mut position = 0;
        while let Some(&item) = self.module[region].items.get(position) {
            position += match item {
                Item::Inst(_) => 1,
                Item::Node(node) => self.node(node, region, position),
            };
        }
        self.note_exit(region);
    }

    fn note_exit(&mut self, region: Region) {
        if self.module[region].terminator.target().is_some() {
            self.exits.push(region);
        }
    }

    /// What ends a region of `node` that control never gets to the end of. In `continuing`, SPIR-V wants
    /// even such paths to lead to the back edge.
    fn dead_end(&mut self, node: Node) -> Terminator {
        if !self.in_continuing {
            return Terminator::Unreachable;
        }
        let results = self.module[node].results.clone();
        Terminator::Break(node, undefs(self.module, &results))
    }

    /// Lowers the node at `position` of `parent`, and says how many items now stand in its place.
    fn node(&mut self, node: Node, parent: Region, position: usize) -> usize {
        let (mark, regions) = (self.exits.len(), regions_of(self.module, node));
        for (index, &region) in regions.iter().enumerate() {
            let outer = self.in_continuing;
            match self.module[node].kind {
                NodeKind::Loop { .. } => self.in_continuing |= index == 1,
                NodeKind::Switch { .. } if index + 1 < regions.len() => {
                    self.gather_fallthroughs(node, region, regions[index + 1])
                }
                _ => {}
            }
            self.region(region, Some(node));
            self.in_continuing = outer;
        }
        if let NodeKind::If { .. } | NodeKind::Block { .. } = self.module[node].kind {
            if self.has_early_exit(node, mark) {
                self.exits.truncate(mark);
                for &region in &regions {
                    if self.can_nest(region, node, MOST_NESTING) {
                        self.nest(region, node);
                    }
                    self.find_exits(region);
                }
            }
            let is_left_early = self.has_early_exit(node, mark);
            match self.module[node].kind {
                NodeKind::Block { body }
                    if !is_left_early && self.module[body].terminator.results_for(node).is_some() =>
                {
                    self.forget_exits_to(node, mark);
                    return self.dissolve(node, body, parent, position);
                }
                NodeKind::If { .. } if !is_left_early => {
                    self.forget_exits_to(node, mark);
                    return 1;
                }
                _ => self.make_switch(node),
            }
        }
        1 + self.stop_crossings(node, mark, parent, position)
    }

    fn has_early_exit(&self, node: Node, mark: usize) -> bool {
        let is_own = |region: Region| self.module[node].kind.regions().any(|own| own == region);
        self.exits[mark..]
            .iter()
            .any(|&region| self.module[region].terminator.target() == Some(node) && !is_own(region))
    }

    /// Puts a case that falls through from inside a node into a `Block` that it leaves instead.
    fn gather_fallthroughs(&mut self, switch: Node, case: Region, next: Region) {
        let mut is_nested = false;
        self.module.walk_regions(case, &mut |region| {
            is_nested |= region != case
                && matches!(self.module[region].terminator, Terminator::Fallthrough(to, _) if to == switch);
        });
        if !is_nested {
            return;
        }
        let (block, body) = self.module.new_block();
        let results = self.module[next]
            .params
            .clone()
            .iter()
            .map(|&param| self.module.add_result(block, self.module[param].ty))
            .collect();
        self.module[body].items = std::mem::replace(&mut self.module[case].items, vec![Item::Node(block)]);
        self.module[body].terminator =
            std::mem::replace(&mut self.module[case].terminator, Terminator::Fallthrough(switch, results));
        redirect(self.module, body, switch, block);
    }

    /// The regions inside `node` whose terminators name `target`.
    fn exits_in(&self, node: Node, target: Node) -> Vec<Region> {
        let mut found = Vec::new();
        let mut check =
            |region: Region| found.extend((self.module[region].terminator.target() == Some(target)).then_some(region));
        self.module[node].kind.regions().for_each(|region| self.module.walk_regions(region, &mut check));
        found
    }

    /// Adds the exits from `region` and from what it holds to [`Lowerer::exits`].
    fn find_exits(&mut self, region: Region) {
        for position in 0..self.module[region].items.len() {
            let Item::Node(node) = self.module[region].items[position] else { continue };
            let mark = self.exits.len();
            regions_of(self.module, node).into_iter().for_each(|inner| self.find_exits(inner));
            self.forget_exits_to(node, mark);
        }
        self.note_exit(region);
    }

    fn forget_exits_to(&mut self, node: Node, mark: usize) {
        self.exits.extract_if(mark.., |region| self.module[*region].terminator.target() == Some(node)).for_each(drop);
    }

    /// Makes `region`'s own terminator the only exit to `target` in it.
    fn nest(&mut self, region: Region, target: Node) {
        let first = self.module[region].items.iter().enumerate().find_map(|(position, &item)| match item {
            Item::Node(node) if !self.exits_in(node, target).is_empty() => Some((position, node)),
            _ => None,
        });
        let Some((position, inner)) = first else { return };
        let own_exits = self.exits_in(inner, inner);
        let rest = self.module[region].items.split_off(position + 1);
        let end = std::mem::take(&mut self.module[region].terminator);
        let old_results = std::mem::take(&mut self.module[inner].results);
        match own_exits[..] {
            [arm] if old_results.is_empty() => {
                self.module[arm].items.extend(rest);
                self.module[arm].terminator = end;
            }
            _ => own_exits
                .into_iter()
                .for_each(|arm| self.module[arm].terminator = forwarded(self.module, arm, inner, &old_results, &end)),
        }
        for exit in self.exits_in(inner, target) {
            self.module[exit].terminator.target_mut().into_iter().for_each(|to| *to = inner);
        }
        let results = self.module[target]
            .results
            .clone()
            .iter()
            .map(|&result| self.module.clone_inst(result))
            .collect::<Values>();
        self.module[inner].results = results.clone();
        self.module[region].terminator = Terminator::Break(target, results);
        regions_of(self.module, inner).into_iter().for_each(|arm| self.nest(arm, inner));
    }

    /// Whether the exits to `target` in `region` can all become `If`s:
    /// each `If` that holds one must have a single way on, or nothing after it.
    fn can_nest(&self, region: Region, target: Node, mut depth: u32) -> bool {
        let data = &self.module[region];
        for (position, &item) in data.items.iter().enumerate() {
            let Item::Node(inner) = item else { continue };
            if self.exits_in(inner, target).is_empty() {
                continue;
            }
            let (NodeKind::If { then, otherwise, .. }, Some(left)) = (&self.module[inner].kind, depth.checked_sub(1))
            else {
                return false;
            };
            depth = left;
            let is_last = position + 1 == data.items.len() && data.terminator.results_for(target).is_some();
            let goes_on = |arm: &&Region| self.module[**arm].terminator.target() == Some(inner);
            let ways_on = [then, otherwise].into_iter().filter(goes_on).count();
            let has_one_way = ways_on == 0 || ways_on == 1 && self.module[inner].results.is_empty();
            if !(is_last || has_one_way) || ![then, otherwise].into_iter().all(|arm| self.can_nest(*arm, target, depth))
            {
                return false;
            }
        }
        true
    }

    /// Replaces a `Block` that is left only at its end with its items, and gives their number.
    fn dissolve(&mut self, block: Node, body: Region, parent: Region, position: usize) -> usize {
        let (mut items, results) =
            (std::mem::take(&mut self.module[body].items), std::mem::take(&mut self.module[block].results));
        let args = self.module[body].terminator.results_for(block).cloned().unwrap_or_default();
        match items.last() {
            Some(&Item::Node(last)) if self.module[last].results == args => self.module[last].results = results,
            _ => {
                for (result, arg) in results.into_iter().zip(args) {
                    self.module.rewrite(result, Op::CopyObject, &[arg.into()]);
                    items.push(Item::Inst(result));
                }
            }
        }
        let count = items.len();
        self.module[parent].items.splice(position..=position, items);
        count
    }

    /// Turns a `Block`, or an `If` wrapped in one, into a switch with one case.
    fn make_switch(&mut self, node: Node) {
        let body = match self.module[node].kind.clone() {
            NodeKind::Block { body } => body,
            kind => {
                let (inner, end) = (self.module.new_node(kind), self.dead_end(node));
                self.module[inner].control = std::mem::take(&mut self.module[node].control);
                self.module[inner].location = self.module[node].location;
                let body = self.module.new_region(end);
                self.module[body].items.push(Item::Node(inner));
                self.note_exit(body);
                body
            }
        };
        let only = Case { values: Default::default(), is_default: true, args: Values::new(), body };
        self.module[node].kind = NodeKind::Switch { selector: self.module.const_u32(0), cases: vec![only] };
        self.module[node].control.clear();
    }

    /// Makes the exits that cross a loop or switch leave it instead, and go on from `If`s after it.
    /// Gives the number of those.
    fn stop_crossings(&mut self, node: Node, mark: usize, parent: Region, position: usize) -> usize {
        let is_loop = matches!(self.module[node].kind, NodeKind::Loop { .. });
        let (mut own, mut crossing, mut passing) = (Vec::new(), Vec::new(), Vec::new());
        for region in self.exits.drain(mark..) {
            match &self.module[region].terminator {
                leaves if leaves.results_for(node).is_some() => own.push(region),
                stays if stays.target() == Some(node) => {}
                Terminator::Continue(..) if !is_loop => passing.push(region),
                _ => crossing.push(region),
            }
        }
        self.exits.extend(passing);
        let mut tests = Vec::new();
        while let Some(&first) = crossing.first() {
            let mut onward = self.module[first].terminator.clone();
            let is_alike = |module: &Module, region: Region| {
                let other = &module[region].terminator;
                other.target() == onward.target() && std::mem::discriminant(other) == std::mem::discriminant(&onward)
            };
            let group: Vec<Region> = crossing.extract_if(.., |region| is_alike(self.module, *region)).collect();
            let earlier = self.module[node].results.clone();
            let flag = self.module.add_result(node, Type::BOOL);
            onward.map_values(|passed| self.module.add_result(node, self.module[passed].ty));
            let added = self.module[node].results[earlier.len() + 1..].to_vec();
            let [no, yes] = [false, true].map(|taken| self.module.const_bool(taken));
            let unset: Values = std::iter::once(no).chain(undefs(self.module, &added)).collect();
            for &region in &own {
                self.module[region]
                    .terminator
                    .results_for_mut(node)
                    .into_iter()
                    .for_each(|args| args.extend_from_slice(&unset));
            }
            let mut head = undefs(self.module, &earlier);
            for (earlier_flag, _) in &tests {
                earlier.iter().position(|result| result == earlier_flag).into_iter().for_each(|place| head[place] = no);
            }
            head.push(yes);
            for &region in &group {
                let mut args = head.clone();
                self.module[region].terminator.for_each_value(|passed| args.push(passed));
                self.module[region].terminator = Terminator::Break(node, args);
            }
            own.extend(group);
            let (test, [then, _]) = self.module.new_if(flag);
            self.module[then].terminator = onward;
            self.exits.push(then);
            tests.push((flag, test));
        }
        self.module[parent].items.splice(position + 1..position + 1, tests.iter().map(|&(_, test)| Item::Node(test)));
        tests.len()
    }
}

/// `end`, as it reads at the end of `arm`, where the results of `node` are still that arm's arguments.
fn forwarded(module: &Module, arm: Region, node: Node, results: &[Value], end: &Terminator) -> Terminator {
    let args = module[arm].terminator.results_for(node).map_or(&[][..], |args| args);
    let mut end = end.clone();
    end.map_values(|used| results.iter().position(|&result| result == used).map_or(used, |place| args[place]));
    end
}
