//! The verifier: the IR's own rules of scope and shape, which every pass may rely on and must keep.

mod typing;

use std::fmt;

use scoria_spirv::Op;

use crate::{Flags, Function, Item, Module, Node, NodeKind, Region, Table, Terminator, Type, Value};

/// A broken rule. It is a fault in whatever made or changed the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(String);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

type Checked = Result<(), String>;

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

/// Checks the functions that the module's roots reach, and gives the first fault.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        module,
        states: Table::filled(State::Unseen, module.value_count()),
        seen_regions: Table::filled(false, module.region_count()),
        visible: Vec::new(),
        open: Vec::new(),
        return_type: Type::VOID,
    };
    let mut listed = Table::filled(false, module.value_count());
    module.globals.iter().for_each(|&global| listed[global] = true);
    if !module.entry_points.iter().flat_map(|entry| &entry.interface).all(|&variable| listed[variable]) {
        return Err(VerifyError("an entry point's interface has a variable that the module does not list".to_owned()));
    }
    module.reachable_functions().into_iter().try_for_each(|function| {
        verifier.function(function).map_err(|fault| {
            let name = module[function].name.map_or("an unnamed function", |name| &module[name]);
            VerifyError(format!("in {name}: {fault}"))
        })
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Visible,
    OutOfScope,
}

struct Verifier<'m> {
    module: &'m Module,
    states: Table<Value, State>,
    seen_regions: Table<Region, bool>,
    visible: Vec<Value>,
    /// The enclosing nodes, each with the index of the region that the walk is in.
    open: Vec<(Node, usize)>,
    return_type: Type,
}

impl Verifier<'_> {
    fn function(&mut self, function: Function) -> Checked {
        let data = &self.module[function];
        self.return_type = data.return_type;
        self.define(&data.params, Op::FunctionParameter)?;
        for &local in &data.locals {
            require(
                matches!(self.module[local].op, Op::Variable | Op::UntypedVariableKHR),
                "a local is not a variable",
            )?;
            self.inst(local)?;
        }
        if let Some(body) = data.body {
            require(self.module[body].params.is_empty(), "a function's body has parameters")?;
            self.region(body)?;
        }
        self.close_scope(0);
        Ok(())
    }

    fn define(&mut self, values: &[Value], op: Op) -> Checked {
        for &value in values {
            require(self.module[value].op == op, "a parameter or result is an instruction")?;
            require(!self.module[value].flags.has(Flags::GLOBAL), "a global value is defined in a function")?;
            require(self.states[value] == State::Unseen, "a value is defined twice")?;
            self.states[value] = State::Visible;
            self.visible.push(value);
        }
        Ok(())
    }

    fn close_scope(&mut self, mark: usize) {
        self.visible.drain(mark..).for_each(|value| self.states[value] = State::OutOfScope);
    }

    fn check_visible(&self, value: Value) -> Checked {
        if self.module.is_global(value) || self.states[value] == State::Visible {
            return Ok(());
        }
        Err(format!("the result of an {} is used where it is not visible", self.module[value].op))
    }

    fn inst(&mut self, inst: Value) -> Checked {
        let op = self.module[inst].op;
        let uses = self.module.value_operands(inst).try_for_each(|used| self.check_visible(used));
        uses.and_then(|()| typing::check(self.module, inst)).map_err(|fault| format!("{op}: {fault}"))?;
        self.define(&[inst], op)
    }

    fn region(&mut self, region: Region) -> Checked {
        let (data, mark) = (&self.module[region], self.visible.len());
        require(!std::mem::replace(&mut self.seen_regions[region], true), "a region is used twice")?;
        self.define(&data.params, Op::Phi)?;
        for &item in &data.items {
            match item {
                Item::Inst(inst) => {
                    let is_step = !matches!(self.module[inst].op, Op::Phi | Op::Variable | Op::FunctionParameter);
                    require(is_step, "a region lists a parameter or a variable")?;
                    self.inst(inst)?;
                }
                Item::Node(node) => self.node(node)?,
            }
        }
        self.terminator(&data.terminator)?;
        self.close_scope(mark);
        Ok(())
    }

    fn node(&mut self, node: Node) -> Checked {
        let module = self.module;
        let (kind, mark) = (&module[node].kind, self.visible.len());
        let mut uses = Ok(());
        kind.for_each_value(|used| uses = uses.clone().and_then(|()| self.check_visible(used)));
        uses?;
        let has_no_params = |region: &Region| module[*region].params.is_empty();
        match kind {
            NodeKind::If { condition, then, otherwise } => {
                require(module[*condition].ty == Type::BOOL, "a condition is not a Boolean")?;
                require(has_no_params(then) && has_no_params(otherwise), "an arm has parameters")?;
            }
            NodeKind::Switch { selector, cases } => {
                require(
                    module.as_scalar(module[*selector].ty).is_some_and(|ty| ty.is_int()),
                    "a selector is not an integer",
                )?;
                require(
                    cases.iter().filter(|case| case.is_default).count() == 1,
                    "a switch needs exactly one default",
                )?;
                require(cases.iter().all(|case| case.is_default || !case.values.is_empty()), "a case has no label")?;
                cases.iter().try_for_each(|case| self.check_args(&case.args, &module[case.body].params))?;
            }
            NodeKind::Loop { params, init, body, continuing } => {
                self.check_args(init, params)?;
                self.define(params, Op::Phi)?;
                require(has_no_params(body), "a loop's body has parameters")?;
                let repeats =
                    matches!(module[*continuing].terminator, Terminator::Repeat(..) | Terminator::RepeatIf { .. });
                require(repeats, "`continuing` does not end by repeating")?;
            }
            NodeKind::Block { body } => require(has_no_params(body), "a block has parameters")?,
        }
        for (index, region) in kind.regions().enumerate() {
            self.open.push((node, index));
            self.region(region)?;
            self.open.pop();
        }
        self.close_scope(mark);
        self.define(&module[node].results, Op::Phi)
    }

    fn check_args(&self, args: &[Value], params: &[Value]) -> Checked {
        let type_of = |&value: &Value| self.module[value].ty;
        require(args.iter().map(type_of).eq(params.iter().map(type_of)), "a jump's arguments do not fit its target")
    }

    fn is_continuing(&self, &(node, index): &(Node, usize)) -> bool {
        index == 1 && matches!(self.module[node].kind, NodeKind::Loop { .. })
    }

    fn terminator(&self, terminator: &Terminator) -> Checked {
        let module = self.module;
        let mut uses = Ok(());
        terminator.for_each_value(|used| uses = uses.clone().and_then(|()| self.check_visible(used)));
        uses?;
        let depth = match terminator.target() {
            Some(target) => self
                .open
                .iter()
                .rposition(|&(node, _)| node == target)
                .ok_or("a jump names a node that is not around it")?,
            None => 0,
        };
        let left = &self.open[depth..];
        match terminator {
            Terminator::Unreachable => return Ok(()),
            Terminator::Repeat(..) | Terminator::RepeatIf { .. } => {
                require(left.len() == 1 && self.is_continuing(&left[0]), "only `continuing` itself may repeat")?;
            }
            _ => require(!left.iter().any(|open| self.is_continuing(open)), "a jump leaves `continuing`")?,
        }
        match (terminator, terminator.target().map(|node| &module[node].kind)) {
            (Terminator::Break(node, args), _) => self.check_args(args, &module[*node].results),
            (Terminator::Continue(_, args), Some(NodeKind::Loop { continuing, .. })) => {
                self.check_args(args, &module[*continuing].params)
            }
            (Terminator::Repeat(_, next), Some(NodeKind::Loop { params, .. })) => self.check_args(next, params),
            (Terminator::RepeatIf { node, condition, next, results, .. }, Some(NodeKind::Loop { params, .. })) => {
                require(module[*condition].ty == Type::BOOL, "a condition is not a Boolean")?;
                self.check_args(next, params).and_then(|()| self.check_args(results, &module[*node].results))
            }
            (Terminator::Fallthrough(_, args), Some(NodeKind::Switch { cases, .. })) => {
                let next = cases.get(left[0].1 + 1).ok_or("the last case falls through")?;
                self.check_args(args, &module[next.body].params)
            }
            (Terminator::Return(value), _) => require(
                value.map_or(Type::VOID, |value| module[value].ty) == self.return_type,
                "a return has the wrong type",
            ),
            (Terminator::Halt(..), _) => Ok(()),
            _ => Err("a jump names the wrong kind of node".to_owned()),
        }
    }
}
