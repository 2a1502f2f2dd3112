//! Entry points, and the functions that each reaches.

use scoria_spirv::{ExecutionMode, ExecutionModel, Op, string_word_count};

use super::{Function, Module, Node};
use crate::stages::Stages;

pub(crate) struct EntryPoint<'a> {
    /// The index of its `OpEntryPoint`.
    pub index: u32,
    pub stage: Stages,
    function_id: u32,
    interface: &'a [u32],
    /// The functions that it reaches, with its own.
    pub functions: Vec<usize>,
    /// A call that closes a cycle among them.
    pub recursive_call: Option<u32>,
}

impl<'a> EntryPoint<'a> {
    pub(super) fn new(index: u32, operands: &'a [u32]) -> Option<Self> {
        let [model, function_id, rest @ ..] = operands else { return None };
        let (stage, interface) = (Stages::of(ExecutionModel(*model)), &rest[string_word_count(rest)?..]);
        Some(Self { index, stage, function_id: *function_id, interface, functions: Vec::new(), recursive_call: None })
    }

    pub(crate) fn interface(&self, module: &'a Module<'a>) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        self.interface.iter().map(|&id| module.def(id))
    }

    /// Its `OpExecutionMode` and `OpExecutionModeId` instructions.
    pub(crate) fn modes(&self, module: &'a Module<'a>) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        let id = self.function_id;
        let modes = &module.modes[module.modes.partition_point(|&(function, _)| function < id)..];
        modes.iter().take_while(move |&&(function, _)| function == id).map(|&(_, index)| module.node(index))
    }

    pub(crate) fn mode(&self, module: &'a Module<'a>, mode: ExecutionMode) -> Option<Node<'a>> {
        self.modes(module).find(|inst| inst.word(1) == mode.0)
    }

    pub(crate) fn has_any_mode(&self, module: &'a Module<'a>, modes: &[ExecutionMode]) -> bool {
        self.modes(module).any(|inst| modes.contains(&ExecutionMode(inst.word(1))))
    }
}

impl<'a> Node<'a> {
    /// The entry points that reach this instruction.
    pub(crate) fn entry_points(self) -> impl Iterator<Item = &'a EntryPoint<'a>> {
        self.function().entry_points.iter().map(move |&at| &self.module.entry_points[at])
    }
}

impl Module<'_> {
    /// Which of `functions` an `OpFunction` starts.
    pub(crate) fn function_index(&self, definition: Node<'_>) -> Option<usize> {
        let search = || self.functions.binary_search_by_key(&definition.index(), |function| function.nodes.start).ok();
        (definition.op() == Op::Function).then(search).flatten()
    }

    /// Every `OpFunctionCall` of the module.
    pub(crate) fn calls(&self) -> impl Iterator<Item = Node<'_>> {
        self.calls.iter().map(|&index| self.node(index))
    }

    pub(super) fn trace_calls(&mut self) {
        self.modes.sort_unstable();
        // For each function: the last entry point to reach it, and whether that walk is inside it.
        let mut visits = vec![(usize::MAX, false); self.functions.len()];
        for entry in 0..self.entry_points.len() {
            let Some(root) = self.function_index(self.def(self.entry_points[entry].function_id)) else { continue };
            let (mut reached, mut recursive_call) = (vec![root], None);
            let mut stack = vec![(root, self.functions[root].calls.clone())];
            visits[root] = (entry, true);
            while let Some((function, calls)) = stack.last_mut() {
                let Some(call) = calls.next().map(|at| self.node(self.calls[at])) else {
                    visits[*function].1 = false;
                    stack.pop();
                    continue;
                };
                let Some(callee) = self.function_index(call.arg(0)) else { continue };
                if visits[callee].0 != entry {
                    visits[callee] = (entry, true);
                    reached.push(callee);
                    stack.push((callee, self.functions[callee].calls.clone()));
                } else if visits[callee].1 {
                    recursive_call = Some(call.index());
                }
            }
            for &function in &reached {
                let Function { entry_points, stages, .. } = &mut self.functions[function];
                entry_points.push(entry);
                *stages = stages.or(self.entry_points[entry].stage);
            }
            (self.entry_points[entry].functions, self.entry_points[entry].recursive_call) = (reached, recursive_call);
        }
    }
}
