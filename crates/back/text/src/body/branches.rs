//! `if`, `?:` and `switch`.

use scoria_ir::{Case, Item, Node, NodeKind, Region, Terminator, Value};

use super::{Line, Printer};
use crate::{Expr, Result};

impl Printer<'_, '_> {
    pub(super) fn choose(&mut self, node: Node, condition: Value, arms: [Region; 2]) -> Result<()> {
        if let Some((result, values)) = self.chosen_values(node, arms) {
            let expr = self.conditional(condition, values)?;
            if self.language.schedule().variable(result) == result {
                return self.declare(result, Some(expr));
            }
            let variable = self.language.schedule().variable(result);
            let name = self.language.name(variable);
            self.effect(format!("{name} = {expr}"));
            return Ok(());
        }
        self.declare_unset(&self.module[node].results)?;
        let then = self.capture(|this| this.region(arms[0], 0, None))?;
        let otherwise = self.capture(|this| this.region(arms[1], 0, None))?;
        let head = format!("if ({})", self.condition(condition, !then.is_empty())?);
        let head = self.hinted(node, &head);
        if then.is_empty() {
            self.block(&head, otherwise);
        } else {
            self.block(&head, then);
            self.otherwise(arms[1], otherwise);
        }
        Ok(())
    }

    fn otherwise(&mut self, arm: Region, mut lines: Vec<Line>) {
        let (module, depth) = (self.module, self.depth + 1);
        let Some(first) = lines.first() else { return };
        let mut items = module[arm].items.iter().filter(|&&item| !self.is_silent(item));
        let is_if = |item: &Item| matches!(*item, Item::Node(node) if matches!(module[node].kind, NodeKind::If { .. }));
        let is_lone_if = items.next().is_some_and(is_if) && items.next().is_none() && first.text.starts_with("if (");
        let is_chain = is_lone_if && lines.last().is_some_and(|last| last.depth == depth && last.text == "}");
        self.lines.pop();
        if is_chain {
            lines[0].text.insert_str(0, "} else ");
            self.lines.extend(lines.into_iter().map(|line| Line { depth: line.depth - 1, ..line }));
        } else {
            self.block("} else", lines);
        }
    }

    /// The result and its value in each arm, if the arms are only those expressions.
    fn chosen_values(&self, node: Node, arms: [Region; 2]) -> Option<(Value, [Value; 2])> {
        let module = self.module;
        let &[result] = &module[node].results[..] else { return None };
        let value = |arm: Region| {
            let value = *module[arm].terminator.results_for(node)?.first()?;
            module[arm].items.iter().all(|&item| self.is_silent(item)).then_some(value)
        };
        let is_plain = self.language.short_circuits() && module.lanes(module[result].ty).is_some();
        Some((result, [value(arms[0])?, value(arms[1])?])).filter(|_| is_plain)
    }

    fn conditional(&mut self, condition: Value, [then, otherwise]: [Value; 2]) -> Result<Expr> {
        let module = self.module;
        let negated = module.arg(condition, 0).filter(|_| module[condition].op == scoria_spirv::Op::LogicalNot);
        let truth = |value: Value, taken: bool| match module[value].ty {
            _ if value == condition => Some(taken),
            _ if Some(value) == negated => Some(!taken),
            scoria_ir::Type::BOOL => module.as_bool(value),
            _ => None,
        };
        let (when, operator, right) = match (truth(then, true), truth(otherwise, false)) {
            (_, Some(false)) => (true, "&&", then),
            (_, Some(true)) => (false, "||", then),
            (Some(true), _) => (true, "||", otherwise),
            (Some(false), _) => (false, "&&", otherwise),
            (None, None) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|it| self.language.operand(it));
                return Ok(condition?.conditional(&then?, &otherwise?));
            }
        };
        Ok(self.condition(condition, when)?.binary(operator, &self.language.operand(right)?))
    }

    pub(super) fn switch(&mut self, node: Node, selector: Value, cases: &[Case]) -> Result<()> {
        let module = self.module;
        self.declare_unset(&module[node].results)?;
        for (&param, &arg) in cases.iter().flat_map(|case| module[case.body].params.iter().zip(&case.args)) {
            self.declare_as(param, arg)?;
        }
        let head = format!("switch ({}) {{", self.language.operand(selector)?);
        let head = self.hinted(node, &head);
        self.line(head);
        for (index, case) in cases.iter().enumerate() {
            let label = |&bits| Ok(format!("case {}:", self.language.label(module.type_of(selector), bits)?));
            let mut labels = case.values.iter().map(label).collect::<Result<Vec<_>>>()?;
            labels.extend(case.is_default.then(|| "default:".to_owned()));
            let lines = self.capture(|this| {
                this.region(case.body, 0, None)?;
                match (&module[case.body].terminator, cases.get(index + 1)) {
                    (Terminator::Fallthrough(_, values), Some(next)) => this.assign(&module[next.body].params, values),
                    _ => Ok(()),
                }
            })?;
            self.block(&labels.join(" "), lines);
        }
        self.line("}");
        Ok(())
    }
}
