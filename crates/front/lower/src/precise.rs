//! Finds the operations that contribute to a `precise` variable, member or result.
//!
//! The walk goes backwards from those, through assignments and calls. It treats a variable as one
//! whole and ignores the order of statements, so it may mark too much but never too little.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Direction, ExprId, ExprKind, FunctionId, Program, StmtKind, Traits, VariableId};

/// Something that values flow into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sink {
    Variable(VariableId),
    Result(FunctionId),
    /// Whatever is written to a precise member.
    Member,
}

#[derive(Clone, Copy)]
enum Source {
    Expr(ExprId),
    Sink(Sink),
}

impl Program {
    /// Sets [`Traits::PRECISE`]. Call it once, on a whole program that has something precise.
    pub fn propagate_precise(&mut self) {
        let mut flows = self.flows();
        let variables = self.variables().filter(|id| self[*id].precise).map(Sink::Variable);
        let results = self.functions().filter(|id| self[*id].precise).map(Sink::Result);
        let mut pending: Vec<Source> = variables.chain(results).chain([Sink::Member]).map(Source::Sink).collect();
        let mut seen = FxHashSet::default();
        while let Some(source) = pending.pop() {
            match source {
                Source::Sink(sink) => pending.extend(flows.remove(&sink).unwrap_or_default()),
                Source::Expr(expr) if seen.insert(expr) => {
                    self[expr].traits |= Traits::PRECISE;
                    match self[expr].kind {
                        ExprKind::Variable(variable) => pending.push(Source::Sink(Sink::Variable(variable))),
                        ExprKind::Call(function, _) => pending.push(Source::Sink(Sink::Result(function))),
                        ExprKind::Index(whole, _) => pending.push(Source::Expr(whole)),
                        kind => self.for_operands(kind, |operand| pending.push(Source::Expr(operand))),
                    }
                }
                Source::Expr(_) => {}
            }
        }
    }

    fn flows(&self) -> FxHashMap<Sink, Vec<Source>> {
        let mut flows = FxHashMap::<Sink, Vec<Source>>::default();
        let mut flow = |sink: Option<Sink>, source| {
            if let Some(sink) = sink {
                flows.entry(sink).or_default().push(source);
            }
        };
        for expr in &self.exprs {
            match expr.kind {
                ExprKind::Assign(target, value) | ExprKind::Update { target, value, .. } => {
                    flow(self.sink(target), Source::Expr(value));
                }
                ExprKind::Call(function, arguments) => {
                    for (parameter, argument) in self[function].parameters.iter().zip(&self[arguments]) {
                        let own = Sink::Variable(parameter.variable);
                        if parameter.direction != Direction::Out {
                            flow(Some(own), Source::Expr(*argument));
                        }
                        if let ExprKind::Output { target, .. } = self[*argument].kind {
                            flow(self.sink(target), Source::Sink(own));
                        }
                    }
                }
                _ => {}
            }
        }
        for stmt in &self.stmts {
            match stmt.kind {
                StmtKind::Declare(variable, Some(value)) => flow(Some(Sink::Variable(variable)), Source::Expr(value)),
                StmtKind::Return(function, Some(value)) => flow(Some(Sink::Result(function)), Source::Expr(value)),
                _ => {}
            }
        }
        flows
    }

    fn sink(&self, target: ExprId) -> Option<Sink> {
        let is_precise_member = |expr: ExprId| match self[expr].kind {
            ExprKind::Part(whole, index) => {
                self.types.as_struct(self[whole].ty).is_some_and(|id| self.types[id].members[index as usize].precise)
            }
            _ => false,
        };
        let whole_type = self.types.as_struct(self.types.innermost(self[target].ty));
        let holds_precise = whole_type.is_some_and(|id| self.types[id].members.iter().any(|member| member.precise));
        if holds_precise || std::iter::successors(Some(target), |expr| self.whole_of(*expr)).any(is_precise_member) {
            return Some(Sink::Member);
        }
        self.root_variable(target).map(Sink::Variable)
    }
}
