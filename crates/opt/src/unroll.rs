//! Unrolls the loops that ask for it, and those that run at most once, where the trip count is known.
//!
//! The count comes from running the loop's test on constants. Each round is then a plain copy, test and
//! other exits included, and simplifying does the rest. Only integer counters are followed, since a device
//! may round floats otherwise than the evaluator.

use rustc_hash::FxHashMap;
use scoria_ir::{Effect, Function, Item, Module, Node, NodeKind, Operand, Operands, Region, Terminator, Value, Values};
use scoria_spirv::{LoopControl, Op};

use crate::Recipe;
use crate::support::{Cloner, Fuel, bodies, edit_regions, redirect};

/// How many instructions unrolling may add to a module.
pub(crate) const BUDGET: usize = 1 << 20;
const MOST_ROUNDS: usize = 1024;
/// How many instructions one loop may become, for speed and for size.
const MOST_SIZE: [usize; 2] = [1 << 14, 256];
/// How long a chain of instructions a test or a step may be.
const MOST_DEPTH: u32 = 16;

pub(crate) fn run(
    module: &mut Module,
    functions: &[Function],
    goal: Recipe,
    budget: &mut usize,
    fuel: &mut Fuel,
) -> bool {
    let mut cloner = None;
    let mut unroll_in = |module: &mut Module, region: Region| {
        for position in 0..module[region].items.len() {
            let Item::Node(node) = module[region].items[position] else { continue };
            let Some(found) = Loop::new(module, node) else { continue };
            let control = LoopControl(module[node].control.first().copied().unwrap_or(0));
            let most_rounds = match (control.contains(LoopControl::DontUnroll), control.contains(LoopControl::Unroll)) {
                (true, _) => continue,
                (_, true) => MOST_ROUNDS,
                _ => 1,
            };
            let Some(rounds) = found.count_rounds(module, most_rounds) else { continue };
            let mut size = 0;
            module[node]
                .kind
                .regions()
                .for_each(|inner| module.walk_regions(inner, &mut |inner| size += 1 + module[inner].items.len()));
            let growth = size * rounds.saturating_sub(1);
            if growth <= MOST_SIZE[goal as usize].min(*budget) && fuel.spend() {
                *budget -= growth;
                found.unroll(module, rounds, cloner.get_or_insert_with(|| Cloner::new(module)));
            }
        }
    };
    bodies(module, functions).into_iter().for_each(|body| edit_regions(module, body, &mut unroll_in));
    cloner.is_some()
}

struct Loop {
    node: Node,
    params: Values,
    init: Values,
    body: Region,
    continuing: Region,
    /// The loop ends when `condition` is `ends_when`.
    condition: Value,
    ends_when: bool,
    /// How many of the body's items lead up to the test and include it. `None` if the test comes last.
    head: Option<usize>,
}

/// The constants that values have in one round, where they are known.
type Round = FxHashMap<Value, Option<Value>>;

impl Loop {
    fn new(module: &Module, node: Node) -> Option<Self> {
        let NodeKind::Loop { ref params, ref init, body, continuing } = module[node].kind else { return None };
        let first_node = module[body].items.iter().enumerate().find_map(|(position, item)| match *item {
            Item::Node(test) => Some((position, test)),
            Item::Inst(_) => None,
        });
        let leaves = |arm: Region| module[arm].items.is_empty() && module[arm].terminator.results_for(node).is_some();
        let (condition, ends_when, head) =
            match (first_node.map(|(position, test)| (position, &module[test].kind)), &module[continuing].terminator) {
                (_, &Terminator::RepeatIf { condition, when, .. }) => (condition, !when, None),
                (Some((position, &NodeKind::If { condition, then, otherwise })), _)
                    if leaves(then) || leaves(otherwise) =>
                {
                    (condition, leaves(then), Some(position + 1))
                }
                _ => return None,
            };
        let is_promising = init.iter().any(|&first| module.is_constant(first));
        is_promising.then(|| Self {
            node,
            params: params.clone(),
            init: init.clone(),
            body,
            continuing,
            condition,
            ends_when,
            head,
        })
    }

    /// How many times the whole body runs at most, if that is no more than `most`.
    fn count_rounds(&self, module: &mut Module, most: usize) -> Option<usize> {
        let (Terminator::Repeat(_, next) | Terminator::RepeatIf { next, .. }) =
            module[self.continuing].terminator.clone()
        else {
            return None;
        };
        let mut known: Vec<Option<Value>> =
            self.init.iter().map(|&first| Some(first).filter(|&first| module.is_constant(first))).collect();
        let (mut round, mut passed) = (Round::default(), None);
        for finished in 0..=most {
            round.clear();
            round.extend(self.params.iter().copied().zip(known.iter().copied()));
            let outcome = self.evaluate(module, self.condition, &mut round, &mut passed, MOST_DEPTH);
            match outcome.and_then(|outcome| module.as_bool(outcome)) {
                Some(outcome) if outcome == self.ends_when => {
                    return Some(finished + usize::from(self.head.is_none())).filter(|&rounds| rounds <= most);
                }
                // Half of a compound test may be unknown until the other half ends the loop.
                None if !matches!(module[self.condition].op, Op::LogicalAnd | Op::LogicalOr) => return None,
                _ => {}
            }
            for (slot, &value) in known.iter_mut().zip(&next).filter(|(slot, _)| slot.is_some()) {
                *slot = self.evaluate(module, value, &mut round, &mut passed, MOST_DEPTH);
            }
        }
        None
    }

    /// For each parameter of `continuing`, the value that every `Continue` passes, if they agree.
    fn passed_values(&self, module: &Module) -> Vec<Option<Value>> {
        let mut passed: Option<Vec<Option<Value>>> = None;
        module.walk_regions(self.body, &mut |region| match &module[region].terminator {
            Terminator::Continue(to, args) if *to == self.node => {
                let agreed = passed.get_or_insert_with(|| args.iter().copied().map(Some).collect());
                agreed.iter_mut().zip(args).for_each(|(slot, &arg)| *slot = slot.filter(|&value| value == arg));
            }
            _ => {}
        });
        passed.unwrap_or_default()
    }

    fn evaluate(
        &self,
        module: &mut Module,
        value: Value,
        round: &mut Round,
        passed: &mut Option<Vec<Option<Value>>>,
        depth: u32,
    ) -> Option<Value> {
        if module.is_global(value) {
            return module.is_constant(value).then_some(value);
        }
        if let Some(&known) = round.get(&value) {
            return known;
        }
        let (op, ty, depth) = (module[value].op, module[value].ty, depth.checked_sub(1)?);
        let result = if let Some(position) = module[self.continuing].params.iter().position(|&param| param == value) {
            let arg = passed.get_or_insert_with(|| self.passed_values(module)).get(position).copied().flatten();
            arg.and_then(|arg| self.evaluate(module, arg, round, passed, depth))
        } else if module.effect(value) == Effect::Pure && module.lanes(ty).is_some_and(|(scalar, _)| !scalar.is_float())
        {
            let mut operands = Operands::from_slice(module.operands(value));
            for operand in &mut operands {
                if let Operand::Value(used) = operand {
                    *used = self.evaluate(module, *used, round, passed, depth).unwrap_or(*used);
                }
            }
            let decisive = matches!(op, Op::LogicalAnd | Op::LogicalOr).then(|| module.const_bool(op == Op::LogicalOr));
            decisive.filter(|&decisive| operands.contains(&decisive.into())).or_else(|| module.fold(op, ty, &operands))
        } else {
            None
        };
        round.insert(value, result);
        result
    }

    /// Turns the loop into a `Block` of `rounds` copies.
    fn unroll(&self, module: &mut Module, rounds: usize, cloner: &mut Cloner) {
        let [body, continuing] = [self.body, self.continuing].map(|region| module[region].items.clone());
        let (mut items, mut args) = (Vec::new(), self.init.clone());
        for _ in 0..rounds {
            cloner.bind_all(&self.params, &args);
            let (block, region) = module.new_block();
            let mut copies = Vec::new();
            cloner.items(module, &body, &mut copies);
            (module[region].items, module[region].terminator) = (copies, cloner.terminator(module, self.body));
            redirect(module, region, self.node, block);
            module[block].results = cloner.params(module, &module[self.continuing].params.clone());
            items.push(Item::Node(block));
            cloner.items(module, &continuing, &mut items);
            args = match cloner.terminator(module, self.continuing) {
                Terminator::RepeatIf { condition, when, next, results, .. } => {
                    let (test, arms) = module.new_if(condition);
                    module[arms[usize::from(when)]].terminator = Terminator::Break(self.node, results);
                    items.push(Item::Node(test));
                    next
                }
                Terminator::Repeat(_, next) => next,
                _ => args,
            };
        }
        cloner.bind_all(&self.params, &args);
        cloner.items(module, &body[..self.head.unwrap_or(0)], &mut items);
        // The last test is sure to have left.
        let region = module.new_region(Terminator::Unreachable);
        module[region].items = items;
        module[self.node].kind = NodeKind::Block { body: region };
        module[self.node].control.clear();
    }
}
