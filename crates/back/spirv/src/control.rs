//! Regions and nodes as blocks, branches and phis.
//!
//! Every edge into a join is written before the join, so its phis are written whole, and not at all
//! where every edge brings the same id. Only a loop's header waits for its back edge.

use scoria_ir::{Case, Item, Node, NodeKind, Region, Terminator, Value};
use scoria_spirv::Op;

use crate::section::Words;
use crate::{Error, Writer};

/// A block that branches lead to.
#[derive(Default)]
struct Join {
    label: u32,
    /// For each edge: the block that it leaves, then its arguments.
    edges: Words,
}

/// A node that is being written.
pub(crate) struct Frame {
    node: Node,
    merge: Join,
    /// A loop's continue target, or a switch's next case.
    next: Join,
    header: Join,
    /// Where a loop's `OpLoopMerge` names its continue target.
    continue_word: usize,
}

impl<'m> Writer<'m> {
    pub(crate) fn write_region(&mut self, region: Region) {
        self.write_items(region);
        self.write_terminator(region);
    }

    fn write_items(&mut self, region: Region) {
        for &item in &self.module[region].items {
            match item {
                Item::Inst(inst) => self.write_inst(inst),
                Item::Node(node) => self.write_node(node),
            }
        }
    }

    fn write_node(&mut self, node: Node) {
        let data = &self.module[node];
        if self.write_loop_exit(node) {
            return;
        }
        if !matches!(data.kind, NodeKind::Loop { .. }) {
            self.leave_header();
        }
        self.locate(data.location);
        match &data.kind {
            &NodeKind::If { condition, then, otherwise } => self.write_if(node, condition, [then, otherwise]),
            NodeKind::Switch { selector, cases } => self.write_switch(node, *selector, cases),
            NodeKind::Loop { params, init, body, continuing } => {
                self.write_loop(node, params, init, *body, *continuing)
            }
            NodeKind::Block { .. } => return self.fail(Error::Unstructured),
        }
        if let Some(frame) = self.open_nodes.pop() {
            self.begin_join(&frame.merge, &data.results);
        }
    }

    fn open(&mut self, node: Node) {
        let merge = self.new_join();
        self.open_nodes.push(Frame { node, merge, next: Join::default(), header: Join::default(), continue_word: 0 });
    }

    fn innermost(&mut self) -> &mut Frame {
        self.open_nodes.last_mut().expect("a node is open")
    }

    fn new_join(&mut self) -> Join {
        Join { label: self.new_id(), edges: Words::new() }
    }

    /// An edge from the current block.
    fn edge(&mut self, args: &[Value]) -> Words {
        std::iter::once(self.block.label).chain(args.iter().map(|&arg| self.value_id(arg))).collect()
    }

    /// Records an edge from the current block to one of `node`'s joins, and gives that join's label.
    fn jump(&mut self, node: Node, args: &[Value], join: fn(&mut Frame) -> &mut Join) -> u32 {
        let edge = self.edge(args);
        let Some(frame) = self.open_nodes.iter_mut().rfind(|frame| frame.node == node) else {
            self.fail(Error::Unstructured);
            return 0;
        };
        let join = join(frame);
        join.edges.extend_from_slice(&edge);
        join.label
    }

    fn begin_join(&mut self, join: &Join, params: &[Value]) {
        self.begin_block(join.label);
        let edges = || join.edges.chunks_exact(1 + params.len());
        for (position, &param) in (1..).zip(params) {
            self.value_ids[param] = match join.edges.get(position) {
                None => self.undef_id(self.module[param].ty),
                Some(&first) if edges().all(|edge| edge[position] == first) => first,
                Some(_) => {
                    self.write_phi(param, &edges().flat_map(|edge| [edge[position], edge[0]]).collect::<Words>())
                }
            };
        }
    }

    fn write_phi(&mut self, param: Value, incoming: &[u32]) -> u32 {
        let head = [self.type_id(self.module[param].ty), self.new_id()];
        self.annotate(param, head[1]);
        self.code.push_parts(Op::Phi, &head, incoming);
        head[1]
    }

    /// What `region` passes to `node`, if leaving that node is all that it does.
    fn only_leaves(&self, region: Region, node: Node) -> Option<&'m [Value]> {
        match &self.module[region].terminator {
            Terminator::Break(target, results) if *target == node && self.module[region].items.is_empty() => {
                Some(results)
            }
            _ => None,
        }
    }

    fn write_merge(&mut self, op: Op, targets: &[u32], node: Node) {
        let control = &self.module[node].control;
        self.code.push_parts(op, targets, if control.is_empty() { &[0] } else { control });
    }

    /// The label that a header's branch names for `region`. The first arm that only leaves needs no
    /// block; a second one does, as a phi tells edges apart by their blocks.
    fn arm_label(&mut self, node: Node, region: Region) -> Option<u32> {
        let results = self.only_leaves(region, node)?;
        self.innermost().merge.edges.is_empty().then(|| self.jump(node, results, |frame| &mut frame.merge))
    }

    fn write_if(&mut self, node: Node, condition: Value, arms: [Region; 2]) {
        self.open(node);
        let merge = self.innermost().merge.label;
        let [otherwise, then] =
            [arms[1], arms[0]].map(|arm| self.arm_label(node, arm).unwrap_or_else(|| self.new_id()));
        let condition = self.value_id(condition);
        self.write_merge(Op::SelectionMerge, &[merge], node);
        self.code.push(Op::BranchConditional, &[condition, then, otherwise]);
        for (arm, label) in arms.into_iter().zip([then, otherwise]).filter(|&(_, label)| label != merge) {
            self.begin_block(label);
            self.write_region(arm);
        }
    }

    fn write_switch(&mut self, node: Node, selector: Value, cases: &[Case]) {
        let module = self.module;
        self.open(node);
        let merge = self.innermost().merge.label;
        let mut entries: Vec<Join> = Vec::with_capacity(cases.len() + 1);
        for (index, case) in cases.iter().enumerate() {
            let is_fallen_into =
                index > 0 && matches!(module[cases[index - 1].body].terminator, Terminator::Fallthrough(..));
            let direct = if is_fallen_into || !case.args.is_empty() { None } else { self.arm_label(node, case.body) };
            entries.push(Join { label: direct.unwrap_or_else(|| self.new_id()), edges: self.edge(&case.args) });
        }

        let scalar = module.as_scalar(module[selector].ty);
        let default = cases.iter().position(|case| case.is_default).map_or(merge, |index| entries[index].label);
        let mut operands = Words::from_slice(&[self.value_id(selector), default]);
        for (case, entry) in cases.iter().zip(&entries).filter(|(case, _)| !case.is_default) {
            for &bits in &case.values {
                let bits =
                    scalar.filter(|scalar| scalar.is_signed()).map_or(bits, |scalar| scalar.sign_extend(bits) as u64);
                operands.push(bits as u32);
                operands.extend(scalar.is_some_and(|scalar| scalar.width() > 32).then_some((bits >> 32) as u32));
                operands.push(entry.label);
            }
        }
        self.write_merge(Op::SelectionMerge, &[merge], node);
        self.code.push(Op::Switch, &operands);

        let mut entries = entries.into_iter();
        self.innermost().next = entries.next().unwrap_or_default();
        for case in cases {
            let entry = std::mem::replace(&mut self.innermost().next, entries.next().unwrap_or_default());
            if entry.label != merge {
                self.begin_join(&entry, &module[case.body].params);
                self.write_region(case.body);
            }
        }
    }

    fn write_loop(&mut self, node: Node, params: &[Value], init: &[Value], body: Region, continuing: Region) {
        let module = self.module;
        let (header, entry) = (self.new_join(), self.edge(init));
        let label = header.label;
        self.branch(Op::Branch, &[label]);
        self.open(node);
        (self.innermost().header, self.innermost().next) = (header, self.new_join());

        self.begin_block(label);
        let first_phi = self.code.words.len();
        for (&param, &initial) in params.iter().zip(&entry[1..]) {
            self.value_ids[param] = self.write_phi(param, &[initial, entry[0], 0, 0]);
        }
        self.block.is_open_header = true;

        self.write_items(body);
        match &module[body].terminator {
            // The body's last block is the only way to `continuing`, so it can be the continue target.
            Terminator::Continue(to, args)
                if *to == node && self.block.is_plain && self.innermost().next.edges.is_empty() =>
            {
                let place = self.innermost().continue_word;
                self.code.words[place] = self.block.label;
                for (&param, &arg) in module[continuing].params.iter().zip(args) {
                    self.value_ids[param] = self.value_id(arg);
                }
            }
            _ => {
                self.write_terminator(body);
                let target = std::mem::take(&mut self.innermost().next);
                self.begin_join(&target, &module[continuing].params);
            }
        }
        self.write_region(continuing);

        const PHI_WORDS: usize = 7;
        let back_edge = std::mem::take(&mut self.innermost().header.edges);
        for (index, &next) in back_edge.iter().skip(1).take(params.len()).enumerate() {
            let end = first_phi + PHI_WORDS * (index + 1);
            self.code.words[end - 2..end].copy_from_slice(&[next, back_edge[0]]);
        }
    }

    /// Writes an `If` that does nothing but leave the loop around it as one conditional branch.
    fn write_loop_exit(&mut self, node: Node) -> bool {
        let module = self.module;
        let (&NodeKind::If { condition, then, otherwise }, Some(frame)) = (&module[node].kind, self.open_nodes.last())
        else {
            return false;
        };
        let repeat = frame.node;
        if !matches!(module[repeat].kind, NodeKind::Loop { .. }) || !module[node].results.is_empty() {
            return false;
        }
        let stays_if_true = self.only_leaves(then, node).is_some();
        let (stays, leaves) = if stays_if_true { (then, otherwise) } else { (otherwise, then) };
        let (Some(_), Some(results)) = (self.only_leaves(stays, node), self.only_leaves(leaves, repeat)) else {
            return false;
        };
        self.locate(module[node].location);
        let (exit, rest) = (self.jump(repeat, results, |frame| &mut frame.merge), self.new_id());
        let condition = self.value_id(condition);
        self.branch(
            Op::BranchConditional,
            &if stays_if_true { [condition, rest, exit] } else { [condition, exit, rest] },
        );
        self.begin_block(rest);
        self.block.is_plain = true;
        true
    }

    /// Ends the block with a branch, which is where a loop's header says that it is one.
    fn branch(&mut self, op: Op, operands: &[u32]) {
        if std::mem::take(&mut self.block.is_open_header) {
            let continue_word = self.code.words.len() + 2;
            let frame = self.innermost();
            frame.continue_word = continue_word;
            let (targets, node) = ([frame.merge.label, frame.next.label], frame.node);
            self.write_merge(Op::LoopMerge, &targets, node);
        }
        self.code.push(op, operands);
    }

    /// Moves on to a new block if this one is a loop's header, which can only end in a branch of its own.
    fn leave_header(&mut self) {
        if self.block.is_open_header {
            let label = self.new_id();
            self.branch(Op::Branch, &[label]);
            self.begin_block(label);
        }
    }

    /// Whether one branch can reach `target`: SPIR-V leaves selections freely, but only for the innermost
    /// loop or switch, and a switch for a `continue`.
    fn can_reach(&self, target: Node, terminator: &Terminator) -> bool {
        let mut crossed = self.open_nodes.iter().rev().take_while(|frame| frame.node != target);
        crossed.all(|frame| match (terminator, &self.module[frame.node].kind) {
            (Terminator::Break(..), NodeKind::If { .. }) => !matches!(self.module[target].kind, NodeKind::If { .. }),
            (Terminator::Continue(..), NodeKind::If { .. } | NodeKind::Switch { .. }) => true,
            _ => false,
        })
    }

    fn write_terminator(&mut self, region: Region) {
        let data = &self.module[region];
        match data.terminator.target() {
            Some(target) if !self.can_reach(target, &data.terminator) => self.fail(Error::Unstructured),
            Some(_) => {}
            None => self.leave_header(),
        }
        if data.location.is_some() {
            self.locate(data.location);
        }
        let target = match &data.terminator {
            Terminator::Break(node, args) => self.jump(*node, args, |frame| &mut frame.merge),
            Terminator::Continue(node, args) | Terminator::Fallthrough(node, args) => {
                self.jump(*node, args, |frame| &mut frame.next)
            }
            Terminator::Repeat(node, args) => self.jump(*node, args, |frame| &mut frame.header),
            Terminator::RepeatIf { node, condition, when, next, results } => {
                let header = self.jump(*node, next, |frame| &mut frame.header);
                let merge = self.jump(*node, results, |frame| &mut frame.merge);
                let condition = self.value_id(*condition);
                return self.branch(
                    Op::BranchConditional,
                    &if *when { [condition, header, merge] } else { [condition, merge, header] },
                );
            }
            Terminator::Return(None) => return self.code.push(Op::Return, &[]),
            Terminator::Return(Some(value)) => {
                let value = self.value_id(*value);
                return self.code.push(Op::ReturnValue, &[value]);
            }
            Terminator::Halt(op, operands) => {
                let operands = self.words(operands);
                return self.code.push(*op, &operands);
            }
            Terminator::Unreachable => return self.code.push(Op::Unreachable, &[]),
        };
        self.branch(Op::Branch, &[target]);
    }
}
