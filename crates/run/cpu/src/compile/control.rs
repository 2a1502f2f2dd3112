//! Regions, nodes and calls as labels and jumps.

use scoria_ir::{Function, Item, Node, NodeKind, Region, Terminator, Value};
use scoria_spirv::Op;

use super::{Compiled, Compiler, Held, Regs, Step};
use crate::Kind;

const MOST_DEPTH: usize = 512;

/// A place where lanes wait, and the registers that they bring values to.
#[derive(Clone, Default)]
pub(super) struct Join {
    number: usize,
    params: Regs,
}

/// The ways into an open node.
#[derive(Clone, Default)]
pub(super) struct Target {
    merge: Join,
    /// `continuing`, or the next case.
    onward: Join,
    header: usize,
    loop_params: Regs,
}

impl Compiler<'_> {
    fn new_params(&mut self, params: &[Value]) -> Compiled<Regs> {
        let mut all = Regs::new();
        for &param in params {
            let regs = self.new_regs(self.module[param].ty)?;
            all.extend_from_slice(&regs);
            self.hold(param, Held::Data(regs));
        }
        Ok(all)
    }

    fn new_join(&mut self, params: Regs) -> Join {
        self.next_join += 1;
        self.program.join_count = self.program.join_count.max(self.next_join);
        Join { number: self.next_join - 1, params }
    }

    fn join_for(&mut self, params: &[Value]) -> Compiled<Join> {
        self.new_params(params).map(|params| self.new_join(params))
    }

    fn pass(&mut self, params: &Regs, args: &[Value]) -> Compiled<()> {
        let args = self.concatenation(args.iter().copied())?;
        self.copy(params, &args);
        Ok(())
    }

    fn jump(&mut self, join: &Join, args: &[Value]) -> Compiled<()> {
        self.pass(&join.params, args).map(|()| self.push(Step::Jump { join: join.number }))
    }

    /// Adds a step that skips the rest of its region when no lane is left.
    fn push_skipping(&mut self, step: Step) {
        self.unfinished.push(self.program.steps.len());
        self.push(step);
    }

    fn label(&mut self, join: &Join) {
        self.push_skipping(Step::Label { join: join.number, region_end: 0 });
    }

    /// Compiles `region` after the steps that `enter` adds.
    fn region(&mut self, region: Region, enter: impl FnOnce(&mut Self)) -> Compiled<()> {
        let (first_unfinished, next_row, next_join) = (self.unfinished.len(), self.next_row, self.next_join);
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(self.unsupported(format_args!("calls and regions nested over {MOST_DEPTH} deep")));
        }
        enter(self);
        for &item in &self.module[region].items {
            match item {
                Item::Inst(inst) => self.inst(inst)?,
                Item::Node(node) => self.node(node)?,
            }
            self.check_size()?;
        }
        self.location = self.module[region].location.or(self.location);
        self.terminator(&self.module[region].terminator)?;
        self.finish_from(first_unfinished);
        (self.next_row, self.next_join, self.depth) = (next_row, next_join, self.depth - 1);
        Ok(())
    }

    fn finish_from(&mut self, first: usize) {
        let end = self.program.steps.len();
        for step in self.unfinished.drain(first..) {
            if let Step::Label { region_end, .. } | Step::Branch { region_end, .. } = &mut self.program.steps[step] {
                *region_end = end;
            }
        }
    }

    pub(crate) fn call(&mut self, function: Function, args: &[Value]) -> Compiled<Regs> {
        let data = &self.module[function];
        let body = data.body.ok_or_else(|| self.unsupported("calling an imported function"))?;
        let args = args.iter().map(|&arg| self.held(arg)).collect::<Compiled<Vec<Held>>>()?;
        data.params.iter().zip(args).for_each(|(&param, arg)| self.hold(param, arg));
        let results = self.new_regs(data.return_type)?;
        let exit = self.new_join(results.clone());
        self.calls.push(exit.clone());
        data.locals.iter().try_for_each(|&local| self.initialize(local))?;
        self.region(body, |_| {})?;
        self.calls.pop();
        self.label(&exit);
        if self.calls.is_empty() {
            self.finish_from(0);
        }
        Ok(results)
    }

    fn node(&mut self, node: Node) -> Compiled<()> {
        let data = &self.module[node];
        self.location = data.location.or(self.location);
        let mut target = Target { merge: self.join_for(&data.results)?, ..Target::default() };
        let (next_row, next_join) = (self.next_row, self.next_join - 1);
        self.targets.insert(node, target.clone());
        match &data.kind {
            NodeKind::Block { body } => self.region(*body, |_| {})?,
            NodeKind::If { condition, then, otherwise } => {
                let (condition, second) = (self.data(*condition)?[0], self.new_join(Regs::new()));
                self.region(*then, |compiler| {
                    compiler.push_skipping(Step::Branch { condition, when: false, join: second.number, region_end: 0 })
                })?;
                self.region(*otherwise, |compiler| compiler.label(&second))?;
            }
            NodeKind::Switch { selector, cases } => {
                let entries = cases
                    .iter()
                    .map(|case| self.join_for(&self.module[case.body].params))
                    .collect::<Compiled<Vec<Join>>>()?;
                cases.iter().zip(&entries).try_for_each(|(case, entry)| self.pass(&entry.params, &case.args))?;
                let numbered = || cases.iter().zip(entries.iter().map(|entry| entry.number));
                let default =
                    numbered().find(|(case, _)| case.is_default).map_or(target.merge.number, |(_, join)| join);
                let by_value =
                    numbered().flat_map(|(case, join)| case.values.iter().map(move |&bits| (bits, join))).collect();
                let selector = self.data(*selector)?[0];
                self.push(Step::Switch { selector, cases: by_value, default });
                for (index, case) in cases.iter().enumerate() {
                    target.onward = entries.get(index + 1).cloned().unwrap_or_default();
                    self.targets.insert(node, target.clone());
                    self.region(case.body, |compiler| compiler.label(&entries[index]))?;
                }
            }
            NodeKind::Loop { params, init, body, continuing } => {
                target.loop_params = self.new_params(params)?;
                target.onward = self.join_for(&self.module[*continuing].params)?;
                self.pass(&target.loop_params, init)?;
                target.header = self.program.steps.len();
                self.targets.insert(node, target.clone());
                self.region(*body, |_| {})?;
                self.location = data.location.or(self.location);
                self.region(*continuing, |compiler| compiler.label(&target.onward))?;
            }
        }
        (self.next_row, self.next_join) = (next_row, next_join);
        self.label(&target.merge);
        Ok(())
    }

    fn terminator(&mut self, terminator: &Terminator) -> Compiled<()> {
        let target = terminator.target().and_then(|node| self.targets.get(&node)).cloned().unwrap_or_default();
        let next = match terminator {
            Terminator::Break(_, args) => return self.jump(&target.merge, args),
            Terminator::Continue(_, args) | Terminator::Fallthrough(_, args) => return self.jump(&target.onward, args),
            Terminator::Return(value) => {
                return self.jump(&self.calls.last().cloned().unwrap_or_default(), value.as_slice());
            }
            Terminator::Repeat(_, next) => next,
            Terminator::RepeatIf { condition, when, next, results, .. } => {
                self.pass(&target.merge.params, results)?;
                let condition = self.data(*condition)?[0];
                self.push_skipping(Step::Branch { condition, when: !when, join: target.merge.number, region_end: 0 });
                next
            }
            Terminator::Halt(Op::Kill | Op::TerminateInvocation, _) => {
                self.emit(|machine| machine.discarded = machine.discarded | std::mem::take(&mut machine.active).mask);
                return Ok(());
            }
            Terminator::Halt(op, _) => return Err(self.unsupported(op)),
            Terminator::Unreachable => {
                self.emit(|machine| {
                    if let Some(lane) = std::mem::take(&mut machine.active).mask.iter().next() {
                        let (message, invocation) = (
                            "code that is marked unreachable runs".to_owned(),
                            machine.invocation(machine.batch.number, lane),
                        );
                        machine.report(Kind::Unreachable, machine.step, message, invocation, (None, None));
                    }
                });
                return Ok(());
            }
        };
        self.pass(&target.loop_params, next).map(|()| self.push(Step::Repeat { header: target.header }))
    }
}
