//! Blocks, branches, loops and calls.
//!
//! No region is ever marked unreachable. One whose code diverges ends as it would have anyway, so an invocation that
//! has panicked moves on to the next join, and from there to every barrier.

use scoria_ir::{Node, Value};

use super::cell::CellId;
use super::{Flow, Items, Lowerer, Spot, Stop, Val};
use crate::builtins::Callee;
use crate::tree::{Expr, Function, Guarded, Pattern, RETURN, Site};

/// Something that a jump can leave.
pub(super) struct Exit {
    label: u32,
    node: Node,
    result: CellId,
}

impl Lowerer {
    pub(super) fn control(&mut self, expr: &Expr) -> Flow {
        match expr {
            Expr::Block(statements, result) => {
                statements.iter().try_for_each(|statement| self.spot(statement).map(drop))?;
                self.optional(result.as_deref())
            }
            Expr::Let(pattern, None, _) => {
                self.declare(pattern);
                Ok(Val::UNIT)
            }
            Expr::Let(pattern, Some(value), otherwise) => {
                let spot = self.spot(value)?;
                match (self.match_pattern(pattern, spot)?, otherwise) {
                    (Some(matches), Some(other)) => self.branch(matches, |_| Ok(Val::UNIT), |this| this.value(other)),
                    _ => Ok(Val::UNIT),
                }
            }
            Expr::Matches(pattern, value) => {
                let spot = self.spot(value)?;
                let matches = self.match_pattern(pattern, spot)?.unwrap_or_else(|| self.builder.const_bool(true));
                Ok(self.scalar(matches))
            }
            Expr::And(first, second) | Expr::Or(first, second) => {
                let first = self.plain(first)?;
                let result = self.short_circuit(first, matches!(expr, Expr::And(..)), second)?;
                Ok(self.scalar(result))
            }
            Expr::If(Guarded { tests, body }, otherwise) => {
                let condition = self.all_pass(None, tests)?;
                self.branch(condition, |this| this.value(body), |this| this.optional(otherwise.as_deref()))
            }
            Expr::Match(value, arms) => {
                let spot = self.spot(value)?;
                self.arms(&spot, arms)
            }
            Expr::Labelled(label, body) => self.labelled(*label, body),
            Expr::Loop(label, body) => self.open_loop(*label, &[], body),
            Expr::While(label, Guarded { tests, body }) => self.open_loop(*label, tests, body),
            Expr::For(label, pattern, items, body) => {
                let items = self.value(items)?;
                let items = self.items(items)?;
                self.for_loop(*label, pattern, &items, body)
            }
            Expr::Break(label, value) => {
                let value = self.optional(value.as_deref())?;
                let &Exit { node, result, .. } = self.exit(*label);
                self.fill_cell(result, value)?;
                self.builder.break_(node, &[]);
                Err(Stop::Diverges)
            }
            Expr::Continue(label) => {
                let node = self.exit(*label).node;
                self.builder.continue_(node);
                Err(Stop::Diverges)
            }
            _ => unreachable!("`value` lowers every other expression"),
        }
    }

    fn optional(&mut self, expr: Option<&Expr>) -> Flow {
        expr.map_or(Ok(Val::UNIT), |expr| self.value(expr))
    }

    fn exit(&self, label: u32) -> &Exit {
        self.frame.exits.iter().rfind(|exit| exit.label == label).expect("rustc has found the label")
    }

    /// Lowers the rest of a region, whose value goes to `result`.
    fn finish_region(&mut self, result: CellId, code: impl FnOnce(&mut Self) -> Flow) -> Flow<()> {
        match code(self) {
            Ok(value) => self.fill_cell(result, value),
            Err(Stop::Diverges) => Ok(()),
            Err(refusal) => Err(refusal),
        }
    }

    fn branch(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let result = self.new_cell(None);
        self.builder.begin_if(condition);
        self.finish_region(result, then)?;
        self.builder.begin_else();
        self.finish_region(result, otherwise)?;
        self.builder.end_node();
        self.read_cell(result)
    }

    /// `second` if `first` equals `when`, and else `first`.
    fn short_circuit(&mut self, first: Value, when: bool, second: &Expr) -> Flow<Value> {
        let goes_on = if when { first } else { self.compute([first], |[first]| !first) };
        let decided = self.builder.const_bool(!when);
        let result = self.branch(goes_on, |this| this.value(second), |this| Ok(this.scalar(decided)))?;
        Ok(self.data(result)?.0)
    }

    fn all_pass(&mut self, mut so_far: Option<Value>, tests: &[Expr]) -> Flow<Value> {
        for test in tests {
            so_far = Some(match so_far {
                Some(so_far) => self.short_circuit(so_far, true, test)?,
                None => self.plain(test)?,
            });
        }
        Ok(so_far.unwrap_or_else(|| self.builder.const_bool(true)))
    }

    /// rustc has checked that some arm matches, so the last needs no test.
    fn arms(&mut self, spot: &Spot, arms: &[(Pattern, Guarded)]) -> Flow {
        let result = self.new_cell(None);
        for (index, (pattern, Guarded { tests, body })) in arms.iter().enumerate() {
            let is_last = index + 1 == arms.len();
            let matches = self.match_pattern(pattern, spot.clone())?.filter(|_| !is_last);
            // A guard may diverge, so it needs a region of its own.
            let matches = matches.or_else(|| (!tests.is_empty()).then(|| self.builder.const_bool(true)));
            let condition = self.all_pass(matches, tests)?;
            self.builder.begin_if(condition);
            self.finish_region(result, |this| this.value(body))?;
            self.builder.begin_else();
        }
        arms.iter().for_each(|_| self.builder.end_node());
        self.read_cell(result)
    }

    fn labelled(&mut self, label: u32, body: &Expr) -> Flow {
        let (result, node) = (self.new_cell(None), self.builder.begin_block());
        self.frame.exits.push(Exit { label, node, result });
        self.finish_region(result, |this| this.value(body))?;
        self.frame.exits.pop();
        self.builder.end_node();
        self.read_cell(result)
    }

    /// A loop is lowered again for as long as it finds new targets for the references around it.
    fn any_loop(
        &mut self,
        label: u32,
        body: impl Fn(&mut Self, Node, CellId) -> Flow,
        step: impl Fn(&mut Self, bool),
    ) -> Flow {
        loop {
            let region = self.builder.region();
            let result = self.loop_node(label, &body, &step)?;
            if self.stale_loop.take_if(|depth| *depth == self.loop_depth).is_none() {
                return self.read_cell(result);
            }
            region.into_iter().for_each(|region| _ = self.builder[region].items.pop());
        }
    }

    /// `step` ends `continuing`, and is told whether the body has a barrier.
    fn loop_node(
        &mut self,
        label: u32,
        body: impl FnOnce(&mut Self, Node, CellId) -> Flow,
        step: impl FnOnce(&mut Self, bool),
    ) -> Flow<CellId> {
        let (result, ignored) = (self.new_cell(None), self.new_cell(None));
        let (node, first_barrier) = (self.builder.begin_loop(), self.cooperation.barrier_count());
        self.frame.exits.push(Exit { label, node, result });
        self.loop_depth += 1;
        self.finish_region(ignored, |this| body(this, node, result))?;
        self.loop_depth -= 1;
        self.frame.exits.pop();
        self.cooperation.end_loop(first_barrier);
        self.builder.begin_continuing();
        step(self, self.cooperation.barrier_count() > first_barrier);
        self.builder.end_node();
        Ok(result)
    }

    /// A failure ends such a loop, if no other invocation waits in it.
    fn open_loop(&mut self, label: u32, tests: &[Expr], body: &Expr) -> Flow {
        let body = |this: &mut Self, node: Node, result: CellId| {
            if !tests.is_empty() {
                this.fill_cell(result, Val::UNIT)?;
                let condition = this.all_pass(None, tests)?;
                this.builder.break_unless(condition, node);
            }
            this.value(body)
        };
        self.any_loop(label, body, |this, has_barrier| {
            if !has_barrier && !this.checks.failures.is_empty() {
                let goes_on = this.may_repeat();
                this.builder.repeat_if(goes_on);
            }
        })
    }

    /// The test comes first, as drivers like it, unless the count may be too great for its type.
    fn for_loop(&mut self, label: u32, pattern: &Pattern, items: &Items, body: &Expr) -> Flow {
        let (counter, count) = (self.begin_counting(self.builder.type_of(items.last)), self.count(items));
        let body = |this: &mut Self, node: Node, result: CellId| {
            this.fill_cell(result, Val::UNIT)?;
            let index = this.builder.load(counter);
            let goes_on = this.compute([index, count, items.is_empty], |[index, count, is_empty]| {
                if items.may_be_full { !is_empty } else { index.less(count) }
            });
            this.builder.break_unless(goes_on, node);
            let item = this.item(items, index)?;
            this.match_pattern(pattern, Spot::Held(item))?;
            this.value(body)
        };
        self.any_loop(label, body, |this, has_barrier| {
            let index = this.advance(counter);
            if items.may_be_full {
                let has_more = this.compute([index, items.last], |[index, last]| index.differs(last));
                let is_sound = (!has_barrier).then(|| this.may_repeat());
                let goes_on = this.both(Some(has_more), is_sound).unwrap_or(has_more);
                this.builder.repeat_if(goes_on);
            }
        })
    }

    pub(super) fn call(&mut self, site: Site, callee: &Callee, arguments: Vec<Val>) -> Flow {
        self.set_site(site);
        let result = callee.lower(self, arguments);
        self.set_site(site);
        result
    }

    pub(crate) fn inline(&mut self, function: &Function, arguments: Vec<Val>) -> Flow {
        if self.callers.contains(&function.identity) {
            return self.refuse("kernels cannot recurse: write a loop, with an array for a stack if it needs one");
        }
        self.set_site(function.site);
        let caller = std::mem::take(&mut self.frame);
        self.callers.push(function.identity);
        let mut parameters = function.parameters.iter().zip(arguments);
        let bound =
            parameters.try_for_each(|(pattern, value)| self.match_pattern(pattern, Spot::Held(value)).map(drop));
        let result = bound.and_then(|()| self.labelled(RETURN, &function.body));
        self.callers.pop();
        self.frame = caller;
        result
    }
}
