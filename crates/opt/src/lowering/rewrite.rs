//! The walk that most lowerings are: look at each instruction, and perhaps put other code in its place.

use scoria_ir::{Builder, Flags, Function, Id, Item, Module, Operand, Operands, Region, Table, Type, Value};
use scoria_spirv::Op;

use super::{Formula, Term};
use crate::support::regions_of;

/// What becomes of an instruction. Code that was added while deciding comes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// It stays, with any change that was made to it.
    Keep,
    /// It takes this value, which has its type. It keeps its id, name and decorations.
    Replace(Value),
    /// It goes. Nothing uses it.
    Remove,
}

/// Shows `visit` each instruction of each reachable function in source order, but not those that it adds.
///
/// An operation on specialization constants is shown as a plain instruction outside any function, and what is added for
/// it becomes such operations too.
pub fn rewrite(module: &mut Module, visit: &mut dyn FnMut(&mut Builder, Value) -> Rewrite) {
    Builder::edit(module, |builder| {
        let constants = builder.insts().iter().enumerate().filter(|(_, inst)| inst.op == Op::SpecConstantOp);
        let constants: Vec<Value> = constants.map(|(index, _)| Value::from_index(index)).collect();
        constants.into_iter().for_each(|constant| rewrite_constant(builder, constant, visit));
        let mut callees = Callees { waiting: Vec::new(), is_new: Table::filled(true, builder.function_count()) };
        builder.root_functions().for_each(|root| callees.add(root));
        while let Some(function) = callees.waiting.pop() {
            if let Some(body) = builder[function].body {
                rewrite_region(builder, function, body, &mut callees, visit);
            }
        }
    });
}

type Visit<'a> = &'a mut dyn FnMut(&mut Builder, Value) -> Rewrite;

/// The functions that are still to be walked. They are found on the way, which spares a walk before.
struct Callees {
    waiting: Vec<Function>,
    is_new: Table<Function, bool>,
}

impl Callees {
    fn add(&mut self, function: Function) {
        if self.is_new.lookup(function) {
            self.is_new[function] = false;
            self.waiting.push(function);
        }
    }
}

/// While an instruction is visited, its region holds only what the visit adds.
fn rewrite_region(builder: &mut Builder, function: Function, region: Region, callees: &mut Callees, visit: Visit<'_>) {
    let items = std::mem::take(&mut builder[region].items);
    // The new items as far as the last change, and how many of the old that covers. Most regions have no change.
    let (mut changed, mut covered) = (Vec::new(), 0);
    builder.begin_region(function, region);
    for (position, &item) in items.iter().enumerate() {
        match item {
            Item::Node(node) => {
                for inner in regions_of(builder, node) {
                    rewrite_region(builder, function, inner, callees, visit);
                }
                debug_assert!(builder[region].items.is_empty(), "a visit adds code only where its instruction is");
                builder.begin_region(function, region);
            }
            Item::Inst(inst) => {
                if builder[inst].op == Op::FunctionCall
                    && let &[Operand::Function(callee), ..] = builder.operands(inst)
                {
                    callees.add(callee);
                }
                builder.location = builder[inst].location;
                let outcome = visit(builder, inst);
                if let Rewrite::Replace(new) = outcome {
                    replace(builder, region, inst, new);
                }
                if outcome == Rewrite::Remove || !builder[region].items.is_empty() {
                    changed.reserve(items.len() - covered + builder[region].items.len());
                    changed.extend_from_slice(&items[covered..position]);
                    changed.append(&mut builder[region].items);
                    covered = position + usize::from(outcome == Rewrite::Remove);
                }
            }
        }
    }
    builder[region].items = if changed.is_empty() && covered == 0 {
        items
    } else {
        changed.extend_from_slice(&items[covered..]);
        changed
    };
}

/// If `new` was the last to be added, `inst` becomes it. Otherwise it becomes a copy of it.
fn replace(builder: &mut Builder, region: Region, inst: Value, new: Value) {
    if builder[region].items.pop_if(|last| *last == Item::Inst(new)).is_none() {
        return builder.rewrite(inst, Op::CopyObject, &[new.into()]);
    }
    let (op, operands) = (builder[new].op, Operands::from_slice(builder.operands(new)));
    builder.rewrite(inst, op, &operands);
    let decorations = builder[new].flags.decorations();
    builder[inst].flags |= decorations;
}

fn rewrite_constant(builder: &mut Builder, constant: Value, visit: Visit<'_>) {
    let (ty, operands) = (builder[constant].ty, Operands::from_slice(builder.operands(constant)));
    let [Operand::Literal(op), operands @ ..] = &operands[..] else { return };
    let plain = builder.new_inst(Op(*op as u16), ty, operands);
    let result = match visit(builder, plain) {
        Rewrite::Replace(new) => builder.new_inst(Op::CopyObject, ty, &[new.into()]),
        Rewrite::Keep | Rewrite::Remove => plain,
    };
    for added in (plain.index()..builder.value_count()).map(Value::from_index) {
        if !builder.is_global(added) {
            let mut operands = Operands::from_slice(&[Operand::Literal(builder[added].op.0.into())]);
            operands.extend_from_slice(builder.operands(added));
            let target = if added == result { constant } else { added };
            builder.rewrite(target, Op::SpecConstantOp, &operands);
            builder[target].flags |= Flags::GLOBAL;
        }
    }
}

/// Passes an instruction's operand through a formula, if it has a value at that position.
pub fn change_operand(
    builder: &mut Builder,
    inst: Value,
    position: Option<usize>,
    change: impl for<'f, 'b> FnOnce(Term<'f, 'b>) -> Term<'f, 'b>,
) {
    if let Some((position, operand)) = position.and_then(|position| Some((position, builder.arg(inst, position)?))) {
        let changed = change(Formula::new(builder).term(operand)).value();
        builder.operands_mut(inst)[position] = changed.into();
    }
}

/// Has an instruction give the type `natural`, from which a formula makes its own.
pub fn change_result(
    builder: &mut Builder,
    inst: Value,
    natural: Type,
    change: impl for<'f, 'b> FnOnce(Term<'f, 'b>) -> Term<'f, 'b>,
) -> Rewrite {
    if natural == builder[inst].ty {
        return Rewrite::Keep;
    }
    let copy = builder.clone_inst(inst);
    builder[copy].ty = natural;
    builder.place(copy);
    Rewrite::Replace(change(Formula::new(builder).term(copy)).value())
}
