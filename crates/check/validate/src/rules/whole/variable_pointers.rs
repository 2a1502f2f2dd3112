//! What a variable pointer, one that is chosen at run time, may point to.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_spirv::{Capability, Op, StorageClass};

use crate::fault::Check;
use crate::index::{Contains, Form, Module, Node, Role};
use crate::rules::{access_chains, functions};

/// For each logical pointer, by index, the pointers that its value may come from, and go to.
#[derive(Default)]
struct Flows {
    sources: FxHashMap<u32, Vec<u32>>,
    sinks: FxHashMap<u32, Vec<u32>>,
}

impl Flows {
    fn new(module: &Module<'_>) -> Self {
        let mut flows = Self::default();
        let mut add = |from: Node<'_>, to: Node<'_>| {
            if from.role() == Role::LogicalPointer || from.role() == Role::Function {
                flows.sources.entry(to.index()).or_default().push(from.index());
                flows.sinks.entry(from.index()).or_default().push(to.index());
            }
        };
        // A variable that holds pointers stands for what it holds, and a function for what it returns.
        for inst in module.all() {
            match inst.op() {
                Op::Store => add(inst.arg(1), inst.arg(0).origin()),
                Op::ReturnValue => add(inst.arg(0), module.node(inst.function().nodes.start)),
                Op::FunctionCall => {
                    inst.args(1)
                        .zip(functions::parameters(inst.arg(0)))
                        .for_each(|(argument, parameter)| add(argument, parameter));
                    inst.args(0).take(inst.is_pointer().into()).for_each(|function| add(function, inst));
                }
                _ if inst.role() != Role::LogicalPointer => {}
                Op::Load => add(inst.arg(0).origin(), inst),
                Op::Phi | Op::Select => inst.args(0).for_each(|source| add(source, inst)),
                Op::Variable => inst.args(1).for_each(|initializer| add(initializer, inst)),
                _ => inst.base().into_iter().for_each(|base| add(base, inst)),
            }
        }
        flows
    }
}

/// The nodes in `pending`, and all that `edges` lead to from them through nodes that `follows` accepts.
fn spread(
    edges: &FxHashMap<u32, Vec<u32>>,
    mut pending: Vec<u32>,
    mut follows: impl FnMut(u32) -> bool,
) -> FxHashSet<u32> {
    let mut reached: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(index) = pending.pop() {
        pending.extend(edges.get(&index).into_iter().flatten().filter(|&&next| follows(next) && reached.insert(next)));
    }
    reached
}

fn is_chosen(inst: Node<'_>) -> bool {
    inst.role() == Role::LogicalPointer
        && matches!(
            inst.op(),
            Op::Select
                | Op::Phi
                | Op::FunctionCall
                | Op::Load
                | Op::ConstantNull
                | Op::PtrAccessChain
                | Op::UntypedPtrAccessChainKHR
        )
}

pub(super) fn check(module: &Module<'_>) -> Check {
    let chosen: Vec<_> = module.all().filter(|&inst| is_chosen(inst)).map(Node::index).collect();
    if chosen.is_empty() {
        return Ok(());
    }
    let flows = Flows::new(module);
    let variable = spread(&flows.sinks, chosen, |index| !module.node(index).is_variable());
    let feeding = spread(&flows.sources, variable.iter().copied().collect(), |_| true);
    let ambiguous =
        if module.has(Capability::VariablePointers) { FxHashSet::default() } else { ambiguous(module, &flows) };
    let is_variable = |pointer: Node<'_>| variable.contains(&pointer.index());
    for inst in module.all() {
        let reached = match inst.op() {
            Op::Load if is_variable(inst.arg(0)) => inst.ty(),
            Op::Store if is_variable(inst.arg(0)) => inst.arg(1).ty(),
            Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                require!(
                    inst,
                    !is_variable(inst.arg(inst.len() - 2)),
                    "an array's length cannot be asked through a variable pointer"
                );
                continue;
            }
            _ if is_variable(inst) => inst.pointee(),
            _ => module.nothing(),
        };
        require!(
            inst,
            !reached.contains(Contains::MATRIX),
            "a variable pointer cannot point to {reached}, which is or holds a matrix"
        );
        let is_block_array = |ty: Node<'_>| ty.is_array() && ty.element().is_block();
        let chooses_block_array =
            matches!(inst.op(), Op::Select | Op::Phi) && inst.args(0).any(|choice| is_block_array(choice.data_type()));
        require!(
            inst,
            !is_block_array(reached) && !chooses_block_array,
            "a variable pointer cannot point to an array of blocks"
        );
        require!(
            inst,
            !(feeding.contains(&inst.index()) && enters_matrix(inst)),
            "this becomes a variable pointer, so it cannot point into a matrix"
        );
        require!(
            inst,
            !(matches!(inst.op(), Op::Select | Op::Phi) && ambiguous.contains(&inst.index())),
            "without the capability VariablePointers, a pointer cannot choose between different buffers"
        );
    }
    Ok(())
}

fn enters_matrix(inst: Node<'_>) -> bool {
    let Some(base) = inst.base().filter(|_| inst.op() != Op::CopyObject) else { return false };
    let mut ty = if inst.arg(0).is_type() { inst.arg(0) } else { base.pointee() };
    inst.args(access_chains::first_index(inst.op()).0).any(|index| {
        let is_matrix = ty.shape().form == Form::Matrix;
        ty = ty.arg(if ty.is_struct() { index.constant_u32().unwrap_or(0) as usize } else { 0 });
        is_matrix
    })
}

/// The pointers that may point into more than one buffer.
fn ambiguous(module: &Module<'_>, flows: &Flows) -> FxHashSet<u32> {
    let (mut first_buffer, mut meetings) = (FxHashMap::default(), Vec::new());
    for buffer in module
        .globals()
        .filter(|global| global.is_variable() && global.storage_class() == Some(StorageClass::StorageBuffer))
    {
        // Each pointer is claimed by the first buffer that reaches it.
        spread(&flows.sinks, vec![buffer.index()], |pointer| {
            let is_own = *first_buffer.entry(pointer).or_insert(buffer.index()) == buffer.index();
            meetings.extend((!is_own).then_some(pointer));
            is_own
        });
    }
    spread(&flows.sinks, meetings, |_| true)
}
