//! Statements.

use scoria_ir::{self as ir, Operand};
use scoria_spirv::SelectionControl;

use super::Emitter;
use super::variables::Binding;
use crate::{Case, ExprId, List, Loop, StmtId, StmtKind, VariableId};

impl Emitter<'_> {
    pub(super) fn stmt(&mut self, id: StmtId) {
        let stmt = &self.program[id];
        if !matches!(stmt.kind, StmtKind::Block(_)) {
            self.locate_at(stmt.span);
        }
        match stmt.kind {
            StmtKind::Evaluate(expr) => self.evaluate(expr),
            StmtKind::Declare(variable, initializer) => self.declare(variable, initializer),
            StmtKind::Block(list) => {
                let outer = self.enter_scope(list, stmt.span);
                self.program[list].iter().for_each(|stmt| self.stmt(*stmt));
                self.leave_scope(outer);
            }
            StmtKind::If { condition, then, otherwise, control } => {
                let condition = self.value(condition);
                let node = self.b.begin_if(condition);
                self.set_control(node, control.0, List::EMPTY);
                self.stmt(then);
                if let Some(otherwise) = otherwise {
                    self.b.begin_else();
                    self.stmt(otherwise);
                }
                self.b.end_node();
            }
            StmtKind::Switch { selector, cases, control } => self.switch(selector, cases, control),
            StmtKind::Loop(ref repeat) => self.repeat(repeat),
            StmtKind::Break => self.b.break_(innermost(&self.breakable), &[]),
            StmtKind::Continue => self.b.continue_(innermost(&self.loops)),
            StmtKind::Return(_, value) => {
                let value = value.map(|value| self.value(value));
                self.b.return_(value);
            }
        }
    }

    fn declare(&mut self, id: VariableId, initializer: Option<ExprId>) {
        let variable = &self.program[id];
        let value = initializer.map(|value| self.value(value));
        self.bindings[id.index()] = match value {
            Some(value) if self.options.forward_locals && !variable.needs_memory => Binding::Value(value),
            Some(value) => {
                let local = self.new_local(variable);
                self.describe_local(Binding::Pointer(local), variable, None);
                self.b.store(local, value);
                Binding::Pointer(local)
            }
            None if self.debug.is_some() => {
                let local = Binding::Pointer(self.new_local(variable));
                self.describe_local(local, variable, None);
                local
            }
            None => Binding::Unbound,
        };
    }

    fn set_control(&mut self, node: ir::Node, mask: u32, operands: List<ExprId>) {
        if mask != 0 {
            let literals = self.operands(operands).into_iter().filter_map(Operand::literal);
            self.b[node].control = [mask].into_iter().chain(literals).collect();
        }
    }

    fn switch(&mut self, selector: ExprId, cases: List<Case>, control: SelectionControl) {
        let (program, selector) = (self.program, self.value(selector));
        let node = self.b.begin_switch(selector);
        self.set_control(node, control.0, List::EMPTY);
        self.breakable.push(node);
        for case in &program[cases] {
            for label in &program[case.labels] {
                self.b.begin_case(program.scalars(*label).map(|scalars| scalars[0]));
            }
            if case.is_default {
                self.b.begin_case(None);
            }
            self.stmt(case.body);
        }
        self.breakable.pop();
        self.b.end_node();
    }

    fn repeat(&mut self, repeat: &Loop) {
        let node = self.b.begin_loop();
        self.set_control(node, repeat.control.0, repeat.control_operands);
        if let Some(condition) = repeat.condition.filter(|_| repeat.tests_first) {
            let condition = self.value(condition);
            self.b.break_unless(condition, node);
        }
        self.loops.push(node);
        self.breakable.push(node);
        self.stmt(repeat.body);
        self.loops.pop();
        self.breakable.pop();
        self.b.begin_continuing();
        if let Some(step) = repeat.step {
            self.locate_at(self.program[step].span);
            self.evaluate(step);
        }
        if let Some(condition) = repeat.condition.filter(|_| !repeat.tests_first) {
            self.locate_at(self.program[condition].span);
            let condition = self.value(condition);
            self.b.repeat_if(condition);
        }
        self.b.end_node();
    }
}

fn innermost(nodes: &[ir::Node]) -> ir::Node {
    *nodes.last().expect("the front end checks that a jump has a target")
}
