//! Removes the bounds checks that cannot fail, such as those of a tile that is indexed by local ids and loop counters.
//!
//! One walk finds the greatest value that each `u32` can have, from its operands and from the branches that lead to it.

use rustc_hash::FxHashMap;
use scoria_ir::{Item, Module, Node, NodeKind, Region, Terminator, Type, Value};
use scoria_spirv::{GlslStd450, Op};

use super::{LocalId, body};

/// Makes constants of the comparisons that those limits decide. Says whether there were any.
pub(super) fn decide_comparisons(module: &mut Module, workgroup: [u32; 3]) -> bool {
    let mut walk = Walk { module, workgroup, limits: FxHashMap::default(), undo: Vec::new(), decided: Vec::new() };
    walk.region(body(module), None);
    let decided = walk.decided;
    for &(comparison, outcome) in &decided {
        let outcome = module.const_bool(outcome);
        module.rewrite(comparison, Op::CopyObject, &[outcome.into()]);
    }
    !decided.is_empty()
}

/// Says that `low < high`, or that `low <= high`.
#[derive(Clone, Copy)]
struct Order {
    low: Value,
    high: Value,
    is_strict: bool,
}

impl Order {
    /// What it means if a comparison has this outcome.
    fn of(module: &Module, comparison: Value, outcome: bool) -> Option<Self> {
        let (is_less, is_strict) = match module[comparison].op {
            Op::ULessThan => (true, true),
            Op::ULessThanEqual => (true, false),
            Op::UGreaterThan => (false, true),
            Op::UGreaterThanEqual => (false, false),
            _ => return None,
        };
        let (left, right) = (module.arg(comparison, 0)?, module.arg(comparison, 1)?);
        let (low, high) = if is_less == outcome { (left, right) } else { (right, left) };
        (module[left].ty == Type::U32).then_some(Self { low, high, is_strict: is_strict == outcome })
    }
}

struct Walk<'m> {
    module: &'m Module,
    workgroup: [u32; 3],
    limits: FxHashMap<Value, u32>,
    /// Each limit that a branch has lowered, as it was before.
    undo: Vec<(Value, u32)>,
    decided: Vec<(Value, bool)>,
}

impl Walk<'_> {
    fn limit(&self, value: Value) -> u32 {
        let constant = self.module.as_u32(value).filter(|_| self.module[value].ty == Type::U32);
        constant.or_else(|| self.limits.get(&value).copied()).unwrap_or(u32::MAX)
    }

    /// `given` is a condition, and the outcome that leads here.
    fn region(&mut self, region: Region, given: Option<(Value, bool)>) {
        let outer = self.undo.len();
        given.into_iter().for_each(|(condition, outcome)| self.assume(condition, outcome));
        for &item in &self.module[region].items {
            match item {
                Item::Inst(inst) => self.instruction(inst),
                Item::Node(node) => self.node(node),
            }
        }
        self.limits.extend(self.undo.drain(outer..).rev());
    }

    fn node(&mut self, node: Node) {
        let module = self.module;
        match module[node].kind {
            NodeKind::If { condition, then, otherwise } => {
                self.region(then, Some((condition, true)));
                self.region(otherwise, Some((condition, false)));
                for (arm, outcome) in [(then, true), (otherwise, false)] {
                    if terminators(module, arm).iter().all(|end| end.target() != Some(node)) {
                        self.assume(condition, !outcome);
                    }
                }
            }
            NodeKind::Loop { ref params, ref init, body, continuing } => {
                for (position, (&param, &first)) in params.iter().zip(init).enumerate() {
                    if next_values(module, node, position).into_iter().all(|next| is_at_most(module, next, param)) {
                        self.limits.insert(param, self.limit(first));
                    }
                }
                [body, continuing].into_iter().for_each(|region| self.region(region, None));
            }
            ref kind => kind.regions().for_each(|region| self.region(region, None)),
        }
    }

    fn assume(&mut self, condition: Value, outcome: bool) {
        let operands = self.module.value_operands(condition);
        match (self.module[condition].op, outcome, Order::of(self.module, condition, outcome)) {
            (Op::LogicalNot, ..) => operands.for_each(|operand| self.assume(operand, !outcome)),
            (Op::LogicalAnd, true, _) | (Op::LogicalOr, false, _) => operands.for_each(|it| self.assume(it, outcome)),
            (.., Some(Order { low, high, is_strict })) => {
                let before = self.limit(low);
                self.undo.push((low, before));
                self.limits.insert(low, before.min(self.limit(high).saturating_sub(is_strict.into())));
            }
            _ => {}
        }
    }

    fn instruction(&mut self, inst: Value) {
        let is_certain = |Order { low, high, is_strict }| {
            let least = self.module.as_u32(high).unwrap_or(0);
            if is_strict { self.limit(low) < least } else { self.limit(low) <= least }
        };
        let outcome = [true, false].into_iter().find(|&it| Order::of(self.module, inst, it).is_some_and(is_certain));
        self.decided.extend(outcome.map(|outcome| (inst, outcome)));
        if let Some(limit) = (self.module[inst].ty == Type::U32).then(|| self.result_limit(inst)).flatten() {
            self.limits.insert(inst, limit);
        }
    }

    /// None if the result may wrap around.
    fn result_limit(&self, inst: Value) -> Option<u32> {
        let module = self.module;
        if let Some(id) = LocalId::of(module, inst) {
            return Some(id.count(self.workgroup) - 1);
        }
        let operand = |position: usize| module.value_operands(inst).nth(position);
        let limit = |position: usize| operand(position).map(|operand| self.limit(operand));
        let constant = |position: usize| module.as_u32(operand(position)?);
        match module[inst].op {
            Op::IAdd => limit(0)?.checked_add(limit(1)?),
            Op::ISub => constant(0).filter(|&minuend| limit(1).is_some_and(|subtrahend| subtrahend <= minuend)),
            Op::IMul => limit(0)?.checked_mul(limit(1)?),
            Op::UDiv => limit(0)?.checked_div(constant(1)?),
            Op::UMod => constant(1)?.checked_sub(1),
            Op::ShiftLeftLogical => limit(0)?.checked_mul(1u32.checked_shl(constant(1)?)?),
            Op::ShiftRightLogical => limit(0)?.checked_shr(constant(1)?),
            Op::BitwiseAnd => Some(limit(0)?.min(limit(1)?)),
            Op::Select => Some(limit(1)?.max(limit(2)?)),
            Op::UConvert => u32::try_from(module.as_scalar(module[operand(0)?].ty)?.mask()).ok(),
            Op::ExtInst if module.glsl_inst(inst) == Some(GlslStd450::UMin) => Some(limit(0)?.min(limit(1)?)),
            _ => None,
        }
    }
}

/// Those of a region and of all that are nested in it.
fn terminators(module: &Module, region: Region) -> Vec<&Terminator> {
    let mut all = Vec::new();
    module.walk_regions(region, &mut |inner| all.push(&module[inner].terminator));
    all
}

/// All that a loop's parameter can be given for another round.
fn next_values(module: &Module, node: Node, position: usize) -> Vec<Value> {
    let NodeKind::Loop { body, continuing, .. } = module[node].kind else { return Vec::new() };
    let (Terminator::Repeat(_, next) | Terminator::RepeatIf { next, .. }) = &module[continuing].terminator else {
        return Vec::new();
    };
    let Some(passed) = module[continuing].params.iter().position(|&param| param == next[position]) else {
        return vec![next[position]];
    };
    let argument = |end: &Terminator| match end {
        Terminator::Continue(to, values) if *to == node => Some(values[passed]),
        _ => None,
    };
    terminators(module, body).into_iter().filter_map(argument).collect()
}

fn is_at_most(module: &Module, value: Value, other: Value) -> bool {
    let shrinks = matches!(module[value].op, Op::UDiv | Op::ShiftRightLogical);
    value == other || shrinks && module.arg(value, 0) == Some(other)
}
