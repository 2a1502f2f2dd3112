//! Blocks and branches as nested regions.
//!
//! The walk follows the branches from the entry block. While a node is open, each of its joins is marked
//! with what a branch to it means. A branch to an unmarked block has only one way in, so that block's code
//! goes on in the same region. Phis become parameters, and their operands become arguments.
//!
//! Much is kept out of line, so that each level of nesting takes only the stack of its own kind of node.

use rustc_hash::FxHashMap;
use scoria_ir::{Case, Control, Item, Node, NodeKind, Region, Terminator, Values};
use scoria_spirv::{Instruction, Op};

use crate::threading::Join;
use crate::{Def, Read, Reader, fault, word, words_from};

/// What a branch to a block means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Break(Node),
    Continue(Node),
    Repeat(Node),
    Case(Node),
}

/// A block that control goes on to, and the values of its phis.
type Step = Option<(usize, Values)>;

impl<'w> Reader<'w> {
    pub(crate) fn read_body(&mut self, body: Region, entry: usize) -> Read<()> {
        self.read_region(entry, body, None, |reader| reader.read_block(entry, Values::new()))
    }

    #[inline]
    pub(crate) fn push(&mut self, item: Item) {
        self.module[self.scopes.current()].items.push(item);
    }

    fn terminate(&mut self, terminator: Terminator) -> Step {
        let region = &mut self.module[self.scopes.current()];
        (region.terminator, region.location) = (terminator, self.place.location);
        None
    }

    /// Fills `region` with what `start` reads and all that follows.
    fn read_region(
        &mut self,
        header: usize,
        region: Region,
        node: Option<Node>,
        start: impl FnOnce(&mut Self) -> Read<Step>,
    ) -> Read<()> {
        self.scopes.open(&self.blocks[header].terminator, region, node)?;
        self.module[region].terminator = Terminator::Unreachable;
        self.module[region].params.iter().for_each(|&param| self.scopes.define(param));
        let mut step = start(self)?;
        while let Some((block, args)) = step {
            step = match self.blocks[block].exit {
                None => self.read_block(block, args)?,
                Some(exit) => {
                    self.fallthrough = if let Exit::Case(_) = exit { Some(block) } else { self.fallthrough };
                    self.leave(exit, args)
                }
            };
        }
        self.scopes.close();
        Ok(())
    }

    fn leave(&mut self, exit: Exit, args: Values) -> Step {
        let terminator = match exit {
            Exit::Break(node) => {
                self.scopes.add_edge(Join::Results(node));
                Terminator::Break(node, args)
            }
            Exit::Continue(node) => {
                self.scopes.add_edge(Join::Continuing(node));
                Terminator::Continue(node, args)
            }
            Exit::Repeat(node) => Terminator::Repeat(node, args),
            Exit::Case(node) => Terminator::Fallthrough(node, args),
        };
        self.terminate(terminator)
    }

    fn phis(&self, block: usize) -> impl Iterator<Item = Instruction<'w>> + use<'w> {
        let has_phis = self.blocks[block].has_phis;
        let may_precede_phi =
            move |inst: &Instruction<'_>| has_phis && matches!(inst.op, Op::Phi | Op::Line | Op::NoLine | Op::ExtInst);
        self.body_of(block).take_while(may_precede_phi).filter(|inst| inst.op == Op::Phi)
    }

    /// A new parameter for each of a block's phis.
    #[inline(never)]
    fn params_for(&mut self, block: usize) -> Read<Values> {
        let mut params = Values::new();
        for phi in self.phis(block) {
            let param = self.module.new_param(self.type_at(&phi, 0)?);
            self.annotate(param, word(&phi, 1)?)?;
            params.push(param);
        }
        Ok(params)
    }

    /// What the phis of `to` receive from `from`.
    #[inline(never)]
    fn args(&mut self, from: usize, to: usize) -> Read<Values> {
        let label = self.blocks[from].label;
        let phis = self.phis(to);
        let arg = |phi: Instruction<'_>| {
            // Edges are mostly listed in the order in which they are read, so the search goes on where the last ended.
            let pairs = words_from(&phi, 2).as_chunks::<2>().0;
            let start = self.blocks[to].last_edge.min(pairs.len());
            let edge = (start..pairs.len()).chain(0..start).find(|&edge| pairs[edge][1] == label);
            let edge = edge.ok_or_else(|| fault(&phi, format_args!("it has no value for the edge from %{label}")))?;
            self.blocks[to].last_edge = edge;
            self.value(&phi, pairs[edge][0])
        };
        phis.map(arg).collect()
    }

    fn edge(&mut self, from: usize, to: usize) -> Read<Step> {
        Ok(Some((to, self.args(from, to)?)))
    }

    #[inline(never)]
    fn bind_phis(&mut self, block: usize, values: &Values) -> Read<()> {
        self.phis(block).zip(values).try_for_each(|(phi, &value)| self.define(&phi, word(&phi, 1)?, Def::Value(value)))
    }

    fn read_block(&mut self, block: usize, args: Values) -> Read<Step> {
        if std::mem::replace(&mut self.blocks[block].was_read, true) {
            return Err(self.unstructured(block));
        }
        match self.blocks[block].merge {
            Some(merge) if merge.op == Op::LoopMerge => self.read_loop(block, &merge, args),
            merge => {
                self.bind_phis(block, &args)?;
                self.read_insts(block)?;
                self.read_branch(block, merge)
            }
        }
    }

    fn unstructured(&self, block: usize) -> Box<crate::Error> {
        fault(
            &self.blocks[block].terminator,
            format_args!("the control flow at %{} is not structured", self.blocks[block].label),
        )
    }

    /// Runs `read` while a branch to `block` means `exit`.
    fn marking<T>(&mut self, block: usize, exit: Exit, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let before = self.blocks[block].exit.replace(exit);
        let result = read(self);
        self.blocks[block].exit = before;
        result
    }

    /// Adds `node`, whose regions `read` fills, and goes on at `merge` if anything reaches it.
    fn read_node(
        &mut self,
        node: Node,
        merge: Option<usize>,
        control: &[u32],
        read: impl FnOnce(&mut Self) -> Read<()>,
    ) -> Read<Step> {
        self.module[node].location = self.place.location;
        self.module[node].control =
            if control.first().is_some_and(|&mask| mask != 0) { control.into() } else { Control::new() };
        self.push(Item::Node(node));
        let Some(merge) = merge else { return read(self).map(|()| None) };
        let results = self.params_for(merge)?;
        results.iter().for_each(|&result| self.scopes.define(result));
        self.module[node].results = results.clone();
        self.marking(merge, Exit::Break(node), read)?;
        Ok(self.scopes.is_reached(Join::Results(node)).then_some((merge, results)))
    }

    /// Reads a block's terminator. `selection` is its `OpSelectionMerge`.
    fn read_branch(&mut self, block: usize, selection: Option<Instruction<'_>>) -> Read<Step> {
        let mut joins = std::mem::take(&mut self.blocks[block].undeclared_joins);
        let mut merge = selection.map(|inst| self.block_at(&inst, word(&inst, 0)?)).transpose()?;
        let inst = self.blocks[block].terminator;
        let is_fork =
            inst.op == Op::Switch || inst.op == Op::BranchConditional && inst.words.get(1) != inst.words.get(2);
        // Where the arms meet earlier, the merge block ends a `Block` around those meetings.
        if !joins.is_empty() || !is_fork {
            joins.extend(merge.take());
        }
        let control = selection.map_or(&[][..], |inst| words_from(&inst, 1));
        self.read_within(block, &joins, merge, control)
    }

    /// Reads a block's terminator inside a `Block` for each of `joins`, the last outermost.
    fn read_within(&mut self, block: usize, joins: &[usize], merge: Option<usize>, control: &[u32]) -> Read<Step> {
        let Some((&outermost, inner)) = joins.split_last() else { return self.read_terminator(block, merge, control) };
        let (node, body) = self.module.new_block();
        self.read_node(node, Some(outermost), &[], |reader| {
            reader.read_region(block, body, Some(node), |reader| reader.read_within(block, inner, merge, control))
        })
    }

    fn read_terminator(&mut self, block: usize, merge: Option<usize>, control: &[u32]) -> Read<Step> {
        let inst = self.blocks[block].terminator;
        let terminator = match inst.op {
            Op::Branch => return self.edge(block, self.block_at(&inst, word(&inst, 0)?)?),
            Op::BranchConditional => return self.read_conditional(block, merge, control),
            Op::Switch => return self.read_switch(block, merge, control),
            Op::Return => Terminator::Return(None),
            Op::ReturnValue => Terminator::Return(Some(self.value_at(&inst, 0)?)),
            Op::Unreachable => Terminator::Unreachable,
            op => Terminator::Halt(op, self.operands(&inst)?[..].into()),
        };
        Ok(self.terminate(terminator))
    }

    #[inline(never)]
    fn read_conditional(&mut self, block: usize, merge: Option<usize>, control: &[u32]) -> Read<Step> {
        let inst = self.blocks[block].terminator;
        let targets = [self.block_at(&inst, word(&inst, 1)?)?, self.block_at(&inst, word(&inst, 2)?)?];
        if targets[0] == targets[1] {
            return self.edge(block, targets[0]);
        }
        let condition = self.value_at(&inst, 0)?;
        for (when, [header, exit]) in [(true, targets), (false, [targets[1], targets[0]])] {
            let Some(Exit::Repeat(node)) = self.blocks[header].exit else { continue };
            if self.blocks[exit].exit != Some(Exit::Break(node)) {
                return Err(self.unstructured(block));
            }
            let (next, results) = (self.args(block, header)?, self.args(block, exit)?);
            self.scopes.add_edge(Join::Results(node));
            return Ok(self.terminate(Terminator::RepeatIf { node, condition, when, next, results }));
        }
        let (node, arms) = self.module.new_if(condition);
        // Without a merge block, one side leaves a construct, and the other is the code after the `If`.
        let leaves = |side: &usize| self.blocks[targets[*side]].exit.is_some();
        let breaks = |side: &usize| matches!(self.blocks[targets[*side]].exit, Some(Exit::Break(_)));
        if let (None, Some(side)) = (merge, (0..2).find(breaks).or((0..2).find(leaves))) {
            self.read_node(node, None, control, |reader| {
                reader.read_region(block, arms[side], Some(node), |reader| reader.edge(block, targets[side]))
            })?;
            return self.edge(block, targets[1 - side]);
        }
        self.read_node(node, merge, control, |reader| {
            for (arm, target) in arms.into_iter().zip(targets) {
                reader.read_region(block, arm, Some(node), |reader| reader.edge(block, target))?;
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn read_loop(&mut self, header: usize, inst: &Instruction<'_>, init: Values) -> Read<Step> {
        let (merge, target) = (self.block_at(inst, word(inst, 0)?)?, self.block_at(inst, word(inst, 1)?)?);
        let (node, [body, continuing]) = self.module.new_loop();
        let params = self.params_for(header)?;
        self.module[node].kind = NodeKind::Loop { params: params.clone(), init, body, continuing };
        let branch = self.blocks[header].terminator;
        let is_one_block = target == header && branch.op == Op::BranchConditional && {
            let ends = [header, merge].map(|block| self.blocks[block].label);
            words_from(&branch, 1).iter().take(2).all(|label| ends.contains(label))
        };
        let passed = if is_one_block { Values::new() } else { self.params_for(target)? };
        self.module[continuing].params = passed.clone();

        self.read_node(node, Some(merge), words_from(inst, 2), |reader| {
            // The parameters have a scope of their own, around both regions.
            let scope = reader.module.new_region(Terminator::Unreachable);
            reader.scopes.open(inst, scope, Some(node))?;
            params.iter().for_each(|&param| reader.scopes.define(param));
            reader.bind_phis(header, &params)?;
            reader.marking(target, Exit::Continue(node), |reader| {
                reader.read_region(header, body, Some(node), |reader| {
                    reader.read_insts(header)?;
                    reader.module[node].location = reader.place.location;
                    if is_one_block {
                        Ok(reader.leave(Exit::Continue(node), Values::new()))
                    } else {
                        reader.read_branch(header, None)
                    }
                })
            })?;
            if reader.scopes.is_reached(Join::Continuing(node)) {
                reader.marking(header, Exit::Repeat(node), |reader| {
                    reader.read_region(header, continuing, Some(node), |reader| match target == header {
                        true if is_one_block => reader.read_branch(header, None),
                        true => Ok(Some((header, passed))),
                        false => reader.read_block(target, passed),
                    })
                })?;
            }
            reader.scopes.close();
            // Where the back edge cannot be reached, what it passes does not matter.
            match &mut reader.module[continuing].terminator {
                Terminator::RepeatIf { .. } => {}
                Terminator::Repeat(_, next) if next.len() == params.len() => {}
                other => *other = Terminator::Repeat(node, params),
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn read_switch(&mut self, header: usize, merge: Option<usize>, control: &[u32]) -> Read<Step> {
        let inst = self.blocks[header].terminator;
        let selector = self.value_at(&inst, 0)?;
        let scalar = self
            .module
            .as_scalar(self.module[selector].ty)
            .ok_or_else(|| fault(&inst, "its selector is not a scalar"))?;
        let (mut cases, mut blocks, mut case_of) = (Vec::<Case>::new(), Vec::new(), FxHashMap::default());
        let mut targets = self.switch_targets(&inst)?;
        targets.rotate_left(1);
        for (literal, block) in targets {
            let index = *case_of.entry(block).or_insert(cases.len());
            if index == cases.len() {
                let body = self.module.new_region(Terminator::Unreachable);
                cases.push(Case { values: Default::default(), is_default: false, args: Values::new(), body });
                blocks.push(block);
                if self.blocks[block].exit.is_none() && Some(block) != merge {
                    cases[index].args = self.args(header, block)?;
                }
            }
            cases[index].is_default |= literal.is_none();
            cases[index].values.extend(literal.map(|bits| scalar.truncate(bits)));
        }
        let node = self.module.new_node(NodeKind::Switch { selector, cases: Vec::new() });
        self.read_node(node, merge, control, |reader| {
            // A target that is already marked is no case of its own, only a way out.
            let own: Vec<bool> = blocks
                .iter()
                .map(|&block| *reader.blocks[block].exit.get_or_insert(Exit::Case(node)) == Exit::Case(node))
                .collect();
            let mut falls_to = Vec::with_capacity(cases.len());
            for ((case, &block), &is_own) in cases.iter().zip(&blocks).zip(&own) {
                let params = if is_own { reader.params_for(block)? } else { Values::new() };
                reader.module[case.body].params = params.clone();
                let outer = reader.fallthrough.take();
                reader.read_region(header, case.body, Some(node), |reader| {
                    if is_own { reader.read_block(block, params) } else { reader.edge(header, block) }
                })?;
                falls_to.push(
                    std::mem::replace(&mut reader.fallthrough, outer).and_then(|block| case_of.get(&block).copied()),
                );
            }
            blocks
                .iter()
                .zip(own)
                .filter(|(_, is_own)| *is_own)
                .for_each(|(&block, _)| reader.blocks[block].exit = None);
            let cases = in_fallthrough_order(cases, &falls_to).ok_or_else(|| reader.unstructured(header))?;
            reader.module[node].kind = NodeKind::Switch { selector, cases };
            Ok(())
        })
    }
}

/// The cases with each just before the one that it falls to, if there is such an order.
#[inline(never)]
fn in_fallthrough_order(cases: Vec<Case>, falls_to: &[Option<usize>]) -> Option<Vec<Case>> {
    let mut is_fallen_into = vec![false; cases.len()];
    falls_to.iter().flatten().for_each(|&next| is_fallen_into[next] = true);
    let mut cases: Vec<Option<Case>> = cases.into_iter().map(Some).collect();
    let chains = (0..cases.len()).filter(|&first| !is_fallen_into[first]);
    let order = chains.flat_map(|first| std::iter::successors(Some(first), |&index| falls_to[index]));
    let ordered: Vec<Case> = order.map(|index| cases[index].take()).collect::<Option<_>>()?;
    (ordered.len() == falls_to.len()).then_some(ordered)
}
