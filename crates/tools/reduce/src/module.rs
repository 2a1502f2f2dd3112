//! Reducing a module: as IR, where whole constructs can go, and then an instruction at a time.
//!
//! Reading and writing rearranges a module. If that alone loses the failure, only the second kind of edit helps.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Item, Module, Node, NodeKind, Region, Value};
use scoria_opt::{Pass, Step};
use scoria_spirv::{HEADER_WORDS, Op};

use crate::remove_most;

/// The smallest module that can be found on which `still_fails` holds. It is taken to hold on `words`.
pub fn reduce_module(words: &[u32], still_fails: &mut dyn FnMut(&[u32]) -> bool) -> Vec<u32> {
    let mut reducer = Reducer { best: words.to_vec(), still_fails };
    loop {
        let before = reducer.best.len();
        for pass in [Pass::StripDebug, Pass::DeadCode, Pass::DeadGlobals, Pass::Inline, Pass::Promote, Pass::Simplify] {
            if let Some(module) = reducer.read() {
                reducer.try_module(module, &[pass]);
            }
        }
        reducer.remove_items();
        reducer.decide_branches();
        reducer.remove_instructions();
        if reducer.best.len() == before {
            return reducer.best;
        }
    }
}

struct Reducer<'a> {
    best: Vec<u32>,
    still_fails: &'a mut dyn FnMut(&[u32]) -> bool,
}

fn regions(module: &Module) -> Vec<Region> {
    let mut all = Vec::new();
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        module.walk_regions(body, &mut |region| all.push(region));
    }
    all
}

impl Reducer<'_> {
    fn read(&self) -> Option<Module> {
        scoria_spirv_reader::read(&self.best).ok().filter(|module| scoria_ir::verify(module).is_ok())
    }

    /// Only a smaller module is progress, which is why reducing ends.
    fn try_words(&mut self, words: Vec<u32>) -> bool {
        let is_better = words.len() < self.best.len() && (self.still_fails)(&words);
        if is_better {
            self.best = words;
        }
        is_better
    }

    fn try_module(&mut self, mut module: Module, passes: &[Pass]) -> bool {
        if scoria_ir::verify(&module).is_err() {
            return false;
        }
        let steps: Vec<Step> = passes.iter().copied().map(Step::Pass).collect();
        scoria_opt::run(&mut module, &steps, &scoria_opt::Options::default(), &mut |_, _, _| {});
        scoria_spirv_writer::write(&module).is_ok_and(|words| self.try_words(words))
    }

    /// Removes instructions and whole nodes. What used their results gets zeros.
    fn remove_items(&mut self) {
        let Some(original) = self.read() else { return };
        let all_regions = regions(&original);
        let places =
            all_regions.iter().flat_map(|&region| (0..original[region].items.len()).map(move |index| (region, index)));
        remove_most(places.collect(), |gone| {
            let (mut module, mut zeros) = (original.clone(), FxHashMap::default());
            for &(region, index) in gone {
                let results: &[Value] = match &original[region].items[index] {
                    Item::Inst(value) => std::slice::from_ref(value),
                    Item::Node(node) => &original[*node].results,
                };
                let data = results.iter().filter(|&&value| original.is_data(original.type_of(value)));
                zeros.extend(data.map(|&value| (value, module.const_null(original.type_of(value)))));
            }
            let (gone, replace) =
                (gone.iter().copied().collect::<FxHashSet<_>>(), |value| *zeros.get(&value).unwrap_or(&value));
            for &region in &all_regions {
                let items =
                    original[region].items.iter().enumerate().filter(|&(index, _)| !gone.contains(&(region, index)));
                module[region].items = items.map(|(_, &item)| item).collect();
                module[region].terminator.map_values(replace);
                for &item in &original[region].items {
                    match item {
                        Item::Inst(value) => module.map_operands(value, replace),
                        Item::Node(node) => module[node].kind.map_values(replace),
                    }
                }
            }
            self.try_module(module, &[])
        });
    }

    /// Makes each `If` take one arm, which then stands in its place.
    fn decide_branches(&mut self) {
        let Some(original) = self.read() else { return };
        let items = regions(&original).into_iter().flat_map(|region| &original[region].items);
        let nodes = items.filter_map(|item| if let Item::Node(node) = *item { Some(node) } else { None });
        let choices: Vec<(Node, bool)> = nodes.flat_map(|node| [(node, true), (node, false)]).collect();
        let mut decided = original;
        for (node, arm) in choices {
            let mut module = decided.clone();
            let constant = module.const_bool(arm);
            if let NodeKind::If { condition, .. } = &mut module[node].kind {
                *condition = constant;
                if self.try_module(module.clone(), &[Pass::Simplify]) {
                    decided = module;
                }
            }
        }
    }

    /// Removes instructions from the words, each with the names and decorations of its result.
    fn remove_instructions(&mut self) {
        let words = self.best.clone();
        let Ok(module) = scoria_spirv::Module::new(&words) else { return };
        let Ok(instructions) = module.instructions().collect::<Result<Vec<_>, _>>() else { return };
        remove_most((0..instructions.len()).collect(), |gone| {
            let results: FxHashSet<u32> = gone.iter().filter_map(|&index| instructions[index].result()).collect();
            let gone: FxHashSet<usize> = gone.iter().copied().collect();
            let mut candidate = words[..HEADER_WORDS].to_vec();
            for (index, instruction) in instructions.iter().enumerate() {
                let annotates = matches!(instruction.op, Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate);
                let is_orphan = annotates && instruction.words.first().is_some_and(|target| results.contains(target));
                if !gone.contains(&index) && !is_orphan {
                    candidate.extend_from_slice(&words[instruction.offset..][..=instruction.words.len()]);
                }
            }
            self.try_words(candidate)
        });
    }
}
