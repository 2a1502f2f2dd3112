//! The rules that look at the module as a whole. They run once every id is known to be sound.

mod annotations;
mod block_layout;
mod built_in_table;
mod built_ins;
mod decoration_targets;
mod entry_points;
mod interfaces;
mod locations;
mod modes;
mod variable_pointers;

use scoria_spirv::{Capability, ExecutionMode};

use super::extended;
use super::ids::Use;
use crate::fault::{Check, Report};
use crate::index::{EntryPoint, Module, Node};

/// An entry point, with the global variables that it uses.
struct Entry<'a> {
    /// Its `OpEntryPoint`.
    inst: Node<'a>,
    point: &'a EntryPoint<'a>,
    /// Each variable once, in the module's order, with an instruction that uses it.
    used: Vec<(Node<'a>, Node<'a>)>,
}

impl<'a> Entry<'a> {
    fn new(module: &'a Module<'a>, point: &'a EntryPoint<'a>, uses: &[Use]) -> Self {
        let uses_of = |&function: &usize| {
            let first = uses.partition_point(|it| (it.function as usize) < function);
            uses[first..].iter().take_while(move |it| it.function as usize == function)
        };
        let mut used: Vec<_> = point
            .functions
            .iter()
            .flat_map(uses_of)
            .map(|it| (module.node(it.variable), module.node(it.user)))
            .collect();
        used.sort_unstable_by_key(|(variable, user)| (variable.index(), user.index()));
        used.dedup_by_key(|(variable, _)| variable.index());
        Self { inst: module.node(point.index), point, used }
    }

    fn interface(&self) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        self.point.interface(self.inst.module)
    }

    fn mode(&self, mode: ExecutionMode) -> Option<Node<'a>> {
        self.point.mode(self.inst.module, mode)
    }

    /// Every instruction of the functions that it reaches.
    fn instructions(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let module = self.inst.module;
        self.point.functions.iter().flat_map(move |&function| module.nodes(module.functions[function].nodes.clone()))
    }
}

pub(super) fn check(module: &Module<'_>, uses: &[Use], report: &mut Report) {
    annotations::check(module, report);
    entry_points::check_module(module, report);
    report.note(variable_counts(module));
    if module.is_vulkan() {
        built_ins::check_declarations(module, report);
        block_layout::check(module, report);
    }
    for point in &module.entry_points {
        let entry = Entry::new(module, point, uses);
        report.note(entry_points::check(&entry));
        modes::check(&entry, report);
        if report.note(interfaces::listing(&entry)) {
            interfaces::check(&entry, report);
            if module.is_vulkan() {
                built_ins::check_entry(&entry, report);
                report.note(locations::check(&entry));
            }
        }
        if report.is_full() {
            return;
        }
    }
    if module.restricts_pointers() && module.has(Capability::VariablePointersStorageBuffer) {
        report.note(variable_pointers::check(module));
    }
    extended::debug_lines(module, report);
}

fn variable_counts(module: &Module<'_>) -> Check {
    let limits = &module.options.limits;
    let bodies = module.functions.iter().map(|function| (function.nodes.clone(), limits.local_variables, "local"));
    for (range, limit, what) in bodies.chain([(0..module.globals_end() as u32, limits.global_variables, "global")]) {
        // Few modules have even as many instructions as the limit.
        if range.len() > limit as usize
            && let Some(extra) = module.nodes(range).filter(|inst| inst.is_variable()).nth(limit as usize)
        {
            fail!(extra, "there are more {what} variables than the limit of {limit}");
        }
    }
    Ok(())
}
