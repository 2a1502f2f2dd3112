//! A function's statements. The results and parameters of nodes become variables, which jumps assign.

use scoria_ir::{Effect, Function, Item, Module, Node, NodeKind, Region, Terminator, Type, Value};

use crate::{Error, Language, Result, Statement};

/// The lines of a legalized function's body, indented once. Its locals must have been declared.
pub fn print_body<'m>(language: &mut dyn Language<'m>, function: Function) -> Result<String> {
    let module = language.module();
    let body = module[function].body.ok_or_else(|| Error::new("a function has no body"))?;
    let mut printer = Printer { language, module, function, lines: Vec::new(), depth: 1, is_simple: true };
    printer.region(body, 0, None)?;
    printer.lines.pop_if(|(depth, line)| *depth == 1 && line == "return;");
    Ok(printer.lines.iter().flat_map(|(depth, line)| ["    ".repeat(*depth), format!("{line}\n")]).collect())
}

type Lines = Vec<(usize, String)>;

struct Printer<'l, 'm> {
    language: &'l mut dyn Language<'m>,
    module: &'m Module,
    function: Function,
    /// Each with its depth.
    lines: Lines,
    depth: usize,
    /// Whether all the lines so far are expression statements.
    is_simple: bool,
}

impl Printer<'_, '_> {
    fn line(&mut self, text: impl Into<String>) {
        self.is_simple = false;
        self.lines.push((self.depth, text.into()));
    }

    fn effect(&mut self, expression: String) {
        self.lines.push((self.depth, expression + ";"));
    }

    /// Prints one level deeper, into lines of their own. Also says whether they are simple.
    fn capture(&mut self, print: impl FnOnce(&mut Self) -> Result<()>) -> Result<(Lines, bool)> {
        let outer = (std::mem::take(&mut self.lines), std::mem::replace(&mut self.is_simple, true));
        self.depth += 1;
        print(self)?;
        self.depth -= 1;
        Ok((std::mem::replace(&mut self.lines, outer.0), std::mem::replace(&mut self.is_simple, outer.1)))
    }

    fn block(&mut self, head: &str, lines: Lines) {
        self.line(format!("{head} {{"));
        self.lines.extend(lines);
        self.line("}");
    }

    fn declare(&mut self, value: Value, initial: Option<String>) -> Result<()> {
        let (ty, name) = (self.language.type_name(self.module.type_of(value))?, self.language.name(value));
        self.line(initial.map_or_else(|| format!("{ty} {name};"), |initial| format!("{ty} {name} = {initial};")));
        Ok(())
    }

    /// Prints from the item `first` on. A `Continue` to `ending` needs no jump, since that loop's body ends here.
    fn region(&mut self, region: Region, first: usize, ending: Option<Node>) -> Result<()> {
        let module = self.module;
        for &item in &module[region].items[first..] {
            match item {
                Item::Inst(inst) => self.instruction(inst).map_err(|error| error.at(module, module[inst].location))?,
                Item::Node(node) => self.node(node).map_err(|error| error.at(module, module[node].location))?,
            }
        }
        self.terminator(&module[region].terminator, ending).map_err(|error| error.at(module, module[region].location))
    }

    fn is_silent(&self, item: Item) -> bool {
        let (Item::Inst(inst), schedule) = (item, self.language.schedule()) else { return false };
        schedule.is_nested(inst) || !schedule.is_used(inst) && self.module.effect(inst) != Effect::Writes
    }

    fn instruction(&mut self, inst: Value) -> Result<()> {
        if self.is_silent(Item::Inst(inst)) {
            return Ok(());
        }
        let effects = match self.language.statement(inst)? {
            Statement::Value(value) if !self.language.schedule().is_used(inst) => vec![value.to_string()],
            Statement::Value(value) => return self.declare(inst, Some(value.to_string())),
            Statement::Updated(value, effects) => self.declare(inst, Some(value.to_string())).map(|()| effects)?,
            Statement::Effects(effects) => effects,
        };
        effects.into_iter().for_each(|effect| self.effect(effect));
        Ok(())
    }

    /// Assigns all at once: a value that reads an earlier destination is computed first.
    fn assign(&mut self, destinations: &[Value], values: &[Value]) -> Result<()> {
        let mut assignments = Vec::new();
        for (index, (&destination, &value)) in destinations.iter().zip(values).enumerate() {
            if destination == value || self.module.is_undef(value) {
                continue;
            }
            let mut text = self.language.operand(value)?.to_string();
            if self.reads(value, &destinations[..index]) {
                let (ty, name) =
                    (self.language.type_name(self.module.type_of(value))?, self.language.fresh_name("next"));
                self.line(format!("{ty} {name} = {text};"));
                text = name;
            }
            assignments.push(format!("{} = {text}", self.language.name(destination)));
        }
        assignments.into_iter().for_each(|assignment| self.effect(assignment));
        Ok(())
    }

    fn reads(&self, value: Value, variables: &[Value]) -> bool {
        match self.language.schedule().is_nested(value) {
            true => self.module.value_operands(value).any(|operand| self.reads(operand, variables)),
            false => self.module[value].op == scoria_spirv::Op::Phi && variables.contains(&value),
        }
    }

    fn terminator(&mut self, terminator: &Terminator, ending: Option<Node>) -> Result<()> {
        let module = self.module;
        match (terminator, terminator.target().map(|node| &module[node].kind)) {
            (Terminator::Break(node, values), Some(kind)) => {
                self.assign(&module[*node].results, values)?;
                if !matches!(kind, NodeKind::If { .. }) {
                    self.line("break;");
                }
            }
            (Terminator::Continue(node, values), Some(NodeKind::Loop { continuing, .. })) => {
                self.assign(&module[*continuing].params, values)?;
                if ending != Some(*node) {
                    self.line("continue;");
                }
            }
            (Terminator::Repeat(_, values), Some(NodeKind::Loop { params, .. })) => self.assign(params, values)?,
            (Terminator::RepeatIf { node, condition, when, next, results }, Some(NodeKind::Loop { params, .. })) => {
                let condition = self.language.operand(*condition)?;
                let (exit, _) =
                    self.capture(|this| this.terminator(&Terminator::Break(*node, results.clone()), None))?;
                self.block(&format!("if ({})", if *when { condition.prefix("!") } else { condition }), exit);
                self.assign(params, next)?;
            }
            // The switch assigns the next case's parameters, since only it knows which case this is.
            (Terminator::Fallthrough(..), _) => {}
            (Terminator::Return(None), _) => self.line("return;"),
            (Terminator::Return(Some(value)), _) => {
                let value = self.language.operand(*value)?;
                self.line(format!("return {value};"));
            }
            _ => {
                let returned: Type = module[self.function].return_type;
                self.language.halt(terminator, returned)?.into_iter().for_each(|line| self.line(line));
            }
        }
        Ok(())
    }

    fn node(&mut self, node: Node) -> Result<()> {
        let module = self.module;
        module[node].results.iter().try_for_each(|&result| self.declare(result, None))?;
        match &module[node].kind {
            &NodeKind::If { condition, then, otherwise } => {
                let condition = self.language.operand(condition)?;
                let (then, _) = self.capture(|this| this.region(then, 0, None))?;
                let (otherwise, _) = self.capture(|this| this.region(otherwise, 0, None))?;
                if then.is_empty() {
                    self.block(&format!("if ({})", condition.prefix("!")), otherwise);
                } else {
                    self.block(&format!("if ({condition})"), then);
                    if !otherwise.is_empty() {
                        self.lines.pop();
                        self.block("} else", otherwise);
                    }
                }
                Ok(())
            }
            NodeKind::Switch { selector, cases } => self.switch(*selector, cases),
            NodeKind::Loop { params, init, body, continuing } => {
                self.declare_all(params, init)?;
                module[*continuing].params.iter().try_for_each(|&param| self.declare(param, None))?;
                self.repeat(node, *body, *continuing)
            }
            NodeKind::Block { .. } => Err(Error::new("the control flow has not been legalized")),
        }
    }

    fn declare_all(&mut self, variables: &[Value], values: &[Value]) -> Result<()> {
        variables.iter().zip(values).try_for_each(|(&variable, &value)| {
            let initial = self.language.operand(value)?.to_string();
            self.declare(variable, Some(initial))
        })
    }

    fn switch(&mut self, selector: Value, cases: &[scoria_ir::Case]) -> Result<()> {
        let module = self.module;
        cases.iter().try_for_each(|case| self.declare_all(&module[case.body].params, &case.args))?;
        let head = format!("switch ({}) {{", self.language.operand(selector)?);
        self.line(head);
        for (index, case) in cases.iter().enumerate() {
            let label = |&bits| Ok(format!("case {}:", self.language.label(module.type_of(selector), bits)?));
            let mut labels = case.values.iter().map(label).collect::<Result<Vec<_>>>()?;
            labels.extend(case.is_default.then(|| "default:".to_owned()));
            let (lines, _) = self.capture(|this| {
                this.region(case.body, 0, None)?;
                match (&module[case.body].terminator, cases.get(index + 1)) {
                    (Terminator::Fallthrough(_, values), Some(next)) => this.assign(&module[next.body].params, values),
                    _ => Ok(()),
                }
            })?;
            self.block(labels.join(" ").as_str(), lines);
        }
        self.line("}");
        Ok(())
    }

    /// The condition under which a loop goes on, if its body starts with that test, and the item after the test.
    fn leading_test(&mut self, repeat: Node, body: Region) -> Result<Option<(String, usize)>> {
        let module = self.module;
        let Some(index) = module[body].items.iter().position(|&item| !self.is_silent(item)) else { return Ok(None) };
        let Item::Node(test) = module[body].items[index] else { return Ok(None) };
        let NodeKind::If { condition, then, otherwise } = module[test].kind else { return Ok(None) };
        let only_leaves = |arm: Region, node: Node| {
            module[arm].items.is_empty()
                && module[arm].terminator.results_for(node).is_some_and(|values| values.is_empty())
        };
        let condition = match () {
            () if only_leaves(then, test) && only_leaves(otherwise, repeat) => self.language.operand(condition)?,
            () if only_leaves(then, repeat) && only_leaves(otherwise, test) => {
                self.language.operand(condition)?.prefix("!")
            }
            () => return Ok(None),
        };
        Ok(Some((condition.to_string(), index + 1)))
    }

    fn repeat(&mut self, node: Node, body: Region, continuing: Region) -> Result<()> {
        let module = self.module;
        let mut continues_early = false;
        module.walk_regions(body, &mut |region| {
            continues_early |=
                region != body && matches!(module[region].terminator, Terminator::Continue(to, _) if to == node);
        });
        let (step, is_simple) = self.capture(|this| this.region(continuing, 0, None))?;
        // `continue` must reach the step. One that does not fit a `for` goes first, and is skipped in the first round.
        let step_is_first = continues_early && !is_simple;
        let test = if step_is_first { None } else { self.leading_test(node, body)? };
        let (condition, first) = test.unwrap_or_default();
        let (mut lines, _) = self.capture(|this| this.region(body, first, Some(node)))?;

        let head = if is_simple && !step.is_empty() {
            let steps: Vec<&str> = step.iter().map(|(_, line)| line.trim_end_matches(';')).collect();
            format!("for (; {condition}; {})", steps.join(", "))
        } else if step_is_first {
            let started = self.language.fresh_name("started");
            let guarded = step.into_iter().map(|(depth, line)| (depth + 1, line));
            let [open, close] = [format!("if ({started}) {{"), "}".to_owned()].map(|line| (self.depth + 1, line));
            lines.splice(0..0, [open].into_iter().chain(guarded).chain([close]));
            format!("for (bool {started} = false; ; {started} = true)")
        } else {
            lines.extend(step);
            format!("while ({})", if condition.is_empty() { "true" } else { &condition })
        };
        self.block(&head, lines);
        Ok(())
    }
}
