//! Parameters that can only have one value, and choices that need no branch.

use scoria_ir::{Id, Item, Module, Node, NodeKind, Operands, Region, Terminator, Type, Value, Values};
use scoria_spirv::{Op, SelectionControl, Version};
use smallvec::SmallVec;

use super::Simplifier;

/// How many instructions may run on both paths in order to save a branch.
const MOST_SPECULATED: usize = 3;

/// The regions walked so far that jump to a node.
#[derive(Clone, Default)]
pub(super) struct Edges {
    pub breaks: SmallVec<[Region; 2]>,
    /// By `Continue` or `Fallthrough`.
    pub onward: SmallVec<[Region; 2]>,
}

/// Picks one of a terminator's argument lists.
pub(super) type ArgsOf = fn(&mut Terminator) -> Option<&mut Values>;

pub(super) fn break_args(terminator: &mut Terminator) -> Option<&mut Values> {
    terminator.target().and_then(|node| terminator.results_for_mut(node))
}

pub(super) fn onward_args(terminator: &mut Terminator) -> Option<&mut Values> {
    match terminator {
        Terminator::Continue(_, args) | Terminator::Fallthrough(_, args) | Terminator::Repeat(_, args) => Some(args),
        Terminator::RepeatIf { next, .. } => Some(next),
        _ => None,
    }
}

/// What the arguments for one parameter come to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Agreed {
    Undefined,
    On(Value),
    No,
}

fn is_cheap(module: &Module, item: &Item) -> bool {
    let &Item::Inst(inst) = item else { return false };
    let within = |first: Op, last: Op| (first..=last).contains(&module[inst].op);
    let is_simple = within(Op::SNegate, Op::FMul)
        || within(Op::LogicalEqual, Op::FUnordGreaterThanEqual)
        || within(Op::ShiftRightLogical, Op::Not)
        || within(Op::VectorShuffle, Op::CompositeInsert)
        || matches!(module[inst].op, Op::Bitcast | Op::ConvertSToF | Op::ConvertUToF);
    is_simple && module.lanes(module[inst].ty).is_some()
}

impl Simplifier<'_> {
    /// Replaces each of `params` for which `entry` and all `edges` agree on a value that is visible here,
    /// and removes it from every list. Says whether there was one.
    pub(super) fn trim(
        &mut self,
        params: &mut Values,
        entry: Option<&mut Values>,
        edges: &[Region],
        args_of: ArgsOf,
    ) -> bool {
        if params.is_empty() {
            return false;
        }
        let mut lists: SmallVec<[Values; 4]> =
            edges.iter().filter_map(|&edge| args_of(&mut self.module[edge].terminator).map(std::mem::take)).collect();
        let mut stays = SmallVec::<[bool; 16]>::new();
        for (position, &param) in params.iter().enumerate() {
            let args = lists.iter().chain(entry.as_deref()).map(|list| self.substitution.get(list[position]));
            let agreed = args.filter(|&arg| arg != param && !self.module.is_undef(arg)).fold(
                Agreed::Undefined,
                |agreed, arg| {
                    if agreed == Agreed::Undefined || agreed == Agreed::On(arg) { Agreed::On(arg) } else { Agreed::No }
                },
            );
            let value = match agreed {
                Agreed::Undefined => Some(self.module.undef(self.module[param].ty)),
                Agreed::On(value) => Some(value).filter(|&value| self.scopes.is_visible(value)),
                Agreed::No => None,
            };
            value.into_iter().for_each(|value| self.substitution.replace(param, value));
            stays.push(value.is_none());
        }
        let is_trimmed = stays.contains(&false);
        for list in lists.iter_mut().chain(entry).chain([params]).filter(|_| is_trimmed) {
            let mut stays = stays.iter();
            list.retain(|_| stays.next() == Some(&true));
        }
        for (&edge, list) in edges.iter().zip(lists) {
            if let Some(args) = args_of(&mut self.module[edge].terminator) {
                *args = list;
            }
        }
        is_trimmed
    }

    fn can_select(&self, ty: Type) -> bool {
        self.module.lanes(ty).is_some_and(|(scalar, _)| self.facts.has_arithmetic(scalar))
    }

    fn choose(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.module[if_true].ty;
        let condition = match self.module.lanes(ty) {
            _ if if_true == if_false => return if_true,
            Some((_, count)) if count > 1 && self.module.version < Version::V1_4 => {
                let lanes = self.module.vector_type(Type::BOOL, count);
                self.emit(Op::CompositeConstruct, lanes, &Operands::from_elem(condition.into(), count as usize))
            }
            _ => condition,
        };
        self.emit(Op::Select, ty, &[condition.into(), if_true.into(), if_false.into()])
    }

    fn may_flatten(&self, node: Node) -> bool {
        !SelectionControl(self.module[node].control.first().copied().unwrap_or(0))
            .contains(SelectionControl::DontFlatten)
    }

    /// Replaces an `If` whose arms compute little and leave it with their code and `Select`s.
    pub(super) fn flatten(&mut self, node: Node, condition: Value, arms: [Region; 2]) -> bool {
        let module = &*self.module;
        let [Some(if_true), Some(if_false)] = arms.map(|arm| module[arm].terminator.results_for(node)) else {
            return false;
        };
        let items = || arms.iter().flat_map(|&arm| &module[arm].items);
        let is_small = items().nth(MOST_SPECULATED).is_none() && items().all(|item| is_cheap(module, item));
        let results = &module[node].results;
        if !is_small || !results.iter().all(|&result| self.can_select(module[result].ty) && self.may_flatten(node)) {
            return false;
        }
        let (results, if_true, if_false) = (results.clone(), if_true.clone(), if_false.clone());
        for item in items().copied().collect::<SmallVec<[Item; MOST_SPECULATED]>>() {
            if let Item::Inst(inst) = item {
                self.inst(inst);
            }
        }
        self.location = self.module[node].location;
        for ((result, if_true), if_false) in results.into_iter().zip(if_true).zip(if_false) {
            let count = self.module.value_count();
            let choice = self.choose(condition, self.substitution.get(if_true), self.substitution.get(if_false));
            if choice.index() >= count && !self.module.is_global(choice) {
                self.module[choice].flags = self.module[result].flags.decorations();
            }
            self.substitution.replace(result, choice);
        }
        true
    }

    /// Where a region ends with an `If` that only takes the same jump as `end`, makes the two jumps one.
    pub(super) fn merge_last_exit(&mut self, first_item: usize, end: &mut Terminator) -> bool {
        let module = &*self.module;
        let Some(&Item::Node(node)) = self.out[first_item..].last() else { return false };
        let NodeKind::If { condition, then, otherwise } = module[node].kind else { return false };
        let stays = |arm: Region| module[arm].terminator.results_for(node).is_some_and(|args| args.is_empty());
        let (exit, exits_if) = if stays(then) { (otherwise, false) } else { (then, true) };
        if !(stays(then) || stays(otherwise)) || !module[then].items.is_empty() || !module[otherwise].items.is_empty() {
            return false;
        }
        let (early, late): (&[Value], &[Value]) = match (&module[exit].terminator, &*end) {
            (Terminator::Break(a, early), Terminator::Break(b, late))
            | (Terminator::Continue(a, early), Terminator::Continue(b, late))
                if a == b =>
            {
                (early, late)
            }
            (Terminator::Return(early), Terminator::Return(late)) => (early.as_slice(), late.as_slice()),
            _ => return false,
        };
        if !early.iter().zip(late).all(|(&a, &b)| a == b || self.can_select(module[a].ty) && self.may_flatten(node)) {
            return false;
        }
        let mut early = Values::from_slice(early).into_iter();
        if let Some(target) = end.target() {
            let Edges { breaks, onward } = self.edges.entry(target);
            if matches!(end, Terminator::Break(..)) {
                breaks.pop()
            } else {
                onward.pop()
            };
        }
        self.out.pop();
        // Since the `If`, the walk has assumed that it did not leave.
        *self.conditions.entry(condition) = None;
        end.map_values(|late| {
            let early = early.next().unwrap_or(late);
            if exits_if { self.choose(condition, early, late) } else { self.choose(condition, late, early) }
        });
        true
    }
}
