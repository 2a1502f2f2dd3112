//! `for`, `while` and `do`.

use scoria_ir::{Item, Node, NodeKind, Region, Terminator, Value};

use super::{Line, Printer};
use crate::{Expr, Result};

impl Printer<'_, '_> {
    pub(super) fn repeat(
        &mut self,
        node: Node,
        params: &[Value],
        init: &[Value],
        [body, continuing]: [Region; 2],
    ) -> Result<()> {
        let module = self.module;
        self.declare_unset(&module[node].results)?;
        self.declare_unset(&module[continuing].params)?;
        self.declare_parameters(node, params, init, continuing)?;
        let counter =
            self.last_counter.filter(|&(_, last_use)| last_use == Item::Node(node)).map(|(counter, _)| counter);

        if let Some((condition, when)) = self.trailing_test(node, params, continuing) {
            let lines = self.capture(|this| this.region(body, 0, Some(node)))?;
            let (head, condition) = (self.hinted(node, "do"), self.condition(condition, when)?);
            self.block(&head, lines);
            self.lines.pop();
            self.line(format!("}} while ({condition});"));
            return Ok(());
        }

        let mut step = self.capture(|this| this.region(continuing, 0, None))?;
        let step_fits = step.iter().all(|line| line.is_expression);
        // `continue` must reach the step. One that does not fit a `for` goes first, and is skipped in the first round.
        let continues_early = self.continues_early(node, body);
        let step_is_first = continues_early && !step_fits;
        let test = if step_is_first { None } else { self.leading_test(node, body)? };
        let (condition, first) = test.map_or((String::new(), 0), |(condition, first)| (condition.to_string(), first));
        let mut lines = self.capture(|this| this.region(body, first, Some(node)))?;

        // Otherwise nothing tells the step from the body, and it is the last line if that advances the counter.
        if !continues_early {
            let advances =
                |line: &mut Line| line.assigns.is_some_and(|(it, depth)| Some(it) == counter && depth <= self.depth);
            lines.append(&mut step);
            step.extend(lines.pop_if(advances));
        }

        let head = if !step_is_first && !step.is_empty() {
            let start = self.lines.pop_if(|_| counter.is_some()).map_or_else(|| ";".to_owned(), |line| line.text);
            let steps: Vec<&str> = step.iter().map(|line| line.text.as_str()).collect();
            format!("for ({start} {condition}; {})", steps.join(", "))
        } else if step_is_first {
            let started = self.language.fresh_name("started");
            let guarded = step.into_iter().map(|line| Line { depth: line.depth + 1, ..line });
            let brace = |text: String| Line::new(self.depth + 1, text);
            lines.splice(
                0..0,
                [brace(format!("if ({started}) {{"))].into_iter().chain(guarded).chain([brace("}".into())]),
            );
            format!("for (bool {started} = false; ; {started} = true)")
        } else {
            format!("while ({})", if condition.is_empty() { "true" } else { &condition })
        };
        let head = self.hinted(node, &head);
        self.block(&head, lines);
        Ok(())
    }

    /// The counter comes last, so that it can move into the head of a `for`.
    fn declare_parameters(&mut self, node: Node, params: &[Value], init: &[Value], continuing: Region) -> Result<()> {
        let (module, schedule) = (self.module, self.language.schedule());
        let holds = |values: &[Value], param: Value| values.iter().any(|&value| schedule.variable(value) == param);
        let is_counter =
            |&param: &Value| !holds(&module[node].results, param) && !holds(&module[continuing].params, param);
        let counter = params.iter().rposition(is_counter);
        for index in (0..params.len()).filter(|&index| Some(index) != counter).chain(counter) {
            self.declare_as(params[index], init[index])?;
        }
        self.last_counter = counter.map(|index| (params[index], Item::Node(node))).or(self.last_counter);
        Ok(())
    }

    fn continues_early(&self, node: Node, body: Region) -> bool {
        let mut found = false;
        self.module.walk_regions(body, &mut |region| {
            found |=
                region != body && matches!(self.module[region].terminator, Terminator::Continue(to, _) if to == node);
        });
        found
    }

    /// Whether passing `values` to `destinations` needs no assignment.
    fn is_in_place(&self, destinations: &[Value], values: &[Value]) -> bool {
        let variable = |&value: &Value| self.language.schedule().variable(value);
        destinations.iter().map(variable).eq(values.iter().map(variable))
    }

    /// The condition under which a loop goes on, if its body starts with that test, and the item after the test.
    fn leading_test(&mut self, repeat: Node, body: Region) -> Result<Option<(Expr, usize)>> {
        let module = self.module;
        let Some(index) = module[body].items.iter().position(|&item| !self.is_silent(item)) else { return Ok(None) };
        let Item::Node(test) = module[body].items[index] else { return Ok(None) };
        let NodeKind::If { condition, then, otherwise } = module[test].kind else { return Ok(None) };
        let only_leaves = |arm: Region, node: Node| {
            let results = module[arm].terminator.results_for(node).filter(|_| module[arm].items.is_empty());
            results.is_some_and(|values| self.is_in_place(&module[node].results, values))
        };
        let goes_on = [(true, then, otherwise), (false, otherwise, then)].into_iter().find(|&(_, stays, leaves)| {
            module[test].results.is_empty() && only_leaves(stays, test) && only_leaves(leaves, repeat)
        });
        goes_on.map(|(when, ..)| Ok((self.condition(condition, when)?, index + 1))).transpose()
    }

    /// The condition of a `do` loop, and the value of it that goes on, if `continuing` is only that test.
    fn trailing_test(&self, node: Node, params: &[Value], continuing: Region) -> Option<(Value, bool)> {
        let module = self.module;
        let Terminator::RepeatIf { condition, when, next, results, .. } = &module[continuing].terminator else {
            return None;
        };
        let assigns_nothing = self.is_in_place(params, next) && self.is_in_place(&module[node].results, results);
        let is_bare = assigns_nothing && module[continuing].items.iter().all(|&item| self.is_silent(item));
        is_bare.then_some((*condition, *when))
    }
}
