//! A function's statements. The results and parameters of nodes become variables, which jumps assign.

mod branches;
mod loops;

use rustc_hash::{FxBuildHasher, FxHashMap};
use scoria_ir::{Effect, Function, Item, Module, Node, NodeKind, Region, Terminator, Type, Value};
use scoria_spirv::Op;

use crate::locals::Locals;
use crate::{Error, Expr, Language, Result, Statement, assignment};

const INDENT: &str = "    ";

/// The lines of a legalized function's body, with the declarations of its locals, indented once.
pub fn print_body<'m>(language: &mut dyn Language<'m>, function: Function) -> Result<String> {
    let module = language.module();
    let body = module[function].body.ok_or_else(|| Error::new("a function has no body"))?;
    let locals = Locals::new(module, function);
    let mut printer = Printer {
        language,
        module,
        function,
        locals,
        lines: Vec::with_capacity(module[body].items.len() / 2),
        depth: 1,
        last_counter: None,
        depths: FxHashMap::with_capacity_and_hasher(2 * module[function].locals.len(), FxBuildHasher),
    };
    for &local in &module[function].locals {
        if printer.locals.is_at_top(local) && printer.language.schedule().is_used(local) {
            let initial = module.initializer(local).map(|value| printer.language.operand(value)).transpose()?;
            printer.declare(local, initial).map_err(|error| error.at(module, module[local].location))?;
        }
    }
    printer.region(body, 0, None)?;
    printer.lines.pop_if(|line| line.depth == 1 && line.text == "return;");
    let length = printer.lines.iter().map(|line| line.depth * INDENT.len() + line.text.len() + 2).sum();
    let mut text = String::with_capacity(length);
    for line in &printer.lines {
        (0..line.depth).for_each(|_| text.push_str(INDENT));
        text.push_str(&line.text);
        text.push_str(if line.is_expression { ";\n" } else { "\n" });
    }
    Ok(text)
}

struct Line {
    depth: usize,
    text: String,
    /// An expression statement lacks its semicolon, so that it can go in a `for`.
    is_expression: bool,
    /// The variable that it assigns, and the depth of the innermost declaration that it names.
    assigns: Option<(Value, usize)>,
}

impl Line {
    fn new(depth: usize, text: String) -> Self {
        Self { depth, text, is_expression: false, assigns: None }
    }
}

struct Printer<'l, 'm> {
    language: &'l mut dyn Language<'m>,
    module: &'m Module,
    function: Function,
    locals: Locals,
    lines: Vec<Line>,
    depth: usize,
    /// The variable that the last line declares, if any, and the item that holds its last use.
    last_counter: Option<(Value, Item)>,
    depths: FxHashMap<Value, usize>,
}

impl Printer<'_, '_> {
    fn line(&mut self, text: impl Into<String>) {
        self.lines.push(Line::new(self.depth, text.into()));
        self.last_counter = None;
    }

    fn effect(&mut self, text: String) {
        self.lines.push(Line { is_expression: true, ..Line::new(self.depth, text) });
        self.last_counter = None;
    }

    /// Prints one level deeper, into lines of their own.
    fn capture(&mut self, print: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Line>> {
        let outer = std::mem::take(&mut self.lines);
        self.last_counter = None;
        self.depth += 1;
        print(self)?;
        self.depth -= 1;
        Ok(std::mem::replace(&mut self.lines, outer))
    }

    fn block(&mut self, head: &str, lines: Vec<Line>) {
        self.line([head, " {"].concat());
        self.lines.extend(lines);
        self.line("}");
    }

    fn declare(&mut self, variable: Value, initial: Option<Expr>) -> Result<()> {
        self.depths.insert(variable, self.depth);
        let mut text = self.language.declaration(variable)?;
        if let Some(initial) = initial {
            text.reserve(initial.as_str().len() + " = ;".len());
            text.extend([" = ", initial.as_str()]);
        }
        text.push(';');
        self.line(text);
        Ok(())
    }

    /// Declares those of a node's results or a region's parameters that have variables of their own.
    fn declare_unset(&mut self, variables: &[Value]) -> Result<()> {
        for &variable in variables {
            if self.language.schedule().variable(variable) == variable {
                self.declare(variable, None)?;
            }
        }
        Ok(())
    }

    fn declare_as(&mut self, variable: Value, value: Value) -> Result<()> {
        let initial = (!self.module.is_undef(value)).then(|| self.language.operand(value)).transpose()?;
        self.declare(variable, initial)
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
        if let (Some((variable, last_use)), Some(value)) =
            (self.locals.declared_by(self.module, inst), self.module.arg(inst, 1))
        {
            self.declare_as(variable, value)?;
            self.last_counter = Some((variable, last_use));
            return Ok(());
        }
        let effects = match self.language.statement(inst)? {
            Statement::Value(value) if !self.language.schedule().is_used(inst) => vec![value.to_string()],
            Statement::Value(value) => return self.declare(inst, Some(value)),
            Statement::Updated(value, effects) => self.declare(inst, Some(value)).map(|()| effects)?,
            Statement::Filled(effects) => self.declare(inst, None).map(|()| effects)?,
            Statement::Effects(effects) => effects,
        };
        let is_one_store = effects.len() == 1 && self.module[inst].op == Op::Store;
        effects.into_iter().for_each(|effect| self.effect(effect));
        if let (true, Some(variable), Some(value)) = (is_one_store, self.module.arg(inst, 0), self.module.arg(inst, 1))
        {
            self.note_assignment(variable, value);
        }
        Ok(())
    }

    /// Marks the last line, which a loop may then take as its step.
    fn note_assignment(&mut self, variable: Value, value: Value) {
        let depth = self.depths.contains_key(&variable).then(|| self.deepest_name(value));
        self.lines.last_mut().into_iter().for_each(|line| line.assigns = depth.map(|depth| (variable, depth)));
    }

    fn deepest_name(&self, value: Value) -> usize {
        let schedule = self.language.schedule();
        match schedule.is_nested(value) {
            true => self.module.value_operands(value).map(|operand| self.deepest_name(operand)).max().unwrap_or(0),
            false => self.depths.get(&schedule.variable(value)).copied().unwrap_or(0),
        }
    }

    /// Assigns all at once: a value that reads an earlier destination is computed first.
    fn assign(&mut self, destinations: &[Value], values: &[Value]) -> Result<()> {
        let (mut assigned, mut assignments) = (Vec::new(), Vec::new());
        for (&destination, &value) in destinations.iter().zip(values) {
            let schedule = self.language.schedule();
            let variable = schedule.variable(destination);
            if schedule.variable(value) == variable || self.module.is_undef(value) {
                continue;
            }
            let name = Expr::atom(self.language.name(variable));
            let is_held = self.reads(value, &assigned);
            let text = if is_held {
                let (next, text) = (self.language.fresh_name("next"), self.language.operand(value)?);
                let declaration = self.language.declarator(self.module.type_of(value), &next)?;
                self.line(format!("{declaration} = {text};"));
                format!("{name} = {next}")
            } else {
                let holds_it = |language: &dyn Language<'_>, operand| language.schedule().variable(operand) == variable;
                assignment(self.language, &name, value, &holds_it)?
            };
            assignments.push((text, Some(value).filter(|_| !is_held)));
            assigned.push(variable);
        }
        for (variable, (text, value)) in assigned.into_iter().zip(assignments) {
            self.effect(text);
            value.into_iter().for_each(|value| self.note_assignment(variable, value));
        }
        Ok(())
    }

    fn reads(&self, value: Value, variables: &[Value]) -> bool {
        let schedule = self.language.schedule();
        match schedule.is_nested(value) {
            _ if variables.is_empty() => false,
            true => self.module.value_operands(value).any(|operand| self.reads(operand, variables)),
            false => self.module[value].op == Op::Phi && variables.contains(&schedule.variable(value)),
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
                let condition = self.condition(*condition, !*when)?;
                let exit = self.capture(|this| this.terminator(&Terminator::Break(*node, results.clone()), None))?;
                self.block(&format!("if ({condition})"), exit);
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

    /// An expression that holds when `condition` equals `when`.
    fn condition(&mut self, condition: Value, when: bool) -> Result<Expr> {
        let is_negation = self.module[condition].op == Op::LogicalNot && self.language.schedule().is_nested(condition);
        match self.module.arg(condition, 0) {
            Some(operand) if is_negation => self.condition(operand, !when),
            _ => self.language.operand(condition).map(|expr| if when { expr } else { expr.prefix("!") }),
        }
    }

    fn node(&mut self, node: Node) -> Result<()> {
        match &self.module[node].kind {
            &NodeKind::If { condition, then, otherwise } => self.choose(node, condition, [then, otherwise]),
            NodeKind::Switch { selector, cases } => self.switch(node, *selector, cases),
            NodeKind::Loop { params, init, body, continuing } => self.repeat(node, params, init, [*body, *continuing]),
            NodeKind::Block { .. } => Err(Error::new("the control flow has not been legalized")),
        }
    }

    /// The head of a statement, after the attribute that says how to compile it.
    fn hinted(&mut self, node: Node, head: &str) -> String {
        self.language.hint(node).map_or_else(|| head.to_owned(), |hint| format!("{hint} {head}"))
    }
}
