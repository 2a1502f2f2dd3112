//! Algebraic identities. Float ones are exact, but for the sign of a zero where the module allows that:
//! nothing is reassociated, and nothing assumes that a value is finite.

use scoria_ir::eval::Scalar;
use scoria_ir::{Flags, Operand, Value};
use scoria_spirv::Op;

use super::{Reduced, Simplifier};

/// A constant right operand, in every lane.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Right {
    Zero,
    One,
    AllBits,
}

#[derive(Clone, Copy)]
enum Gives {
    Left,
    Right,
    Zero,
    True,
    Negated,
}

/// What `x op constant` gives.
fn identity(op: Op, right: Right) -> Option<Gives> {
    Some(match (op, right) {
        (
            Op::IAdd
            | Op::ISub
            | Op::BitwiseOr
            | Op::BitwiseXor
            | Op::LogicalOr
            | Op::LogicalNotEqual
            | Op::FAdd
            | Op::FSub,
            Right::Zero,
        )
        | (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, Right::Zero)
        | (Op::IMul | Op::UDiv | Op::SDiv | Op::LogicalAnd | Op::LogicalEqual, Right::One)
        | (Op::FMul | Op::FDiv | Op::VectorTimesScalar, Right::One)
        | (Op::BitwiseAnd, Right::AllBits) => Gives::Left,
        (Op::IMul | Op::BitwiseAnd | Op::LogicalAnd, Right::Zero)
        | (Op::LogicalOr, Right::One)
        | (Op::BitwiseOr, Right::AllBits) => Gives::Right,
        (Op::UMod | Op::SMod | Op::SRem, Right::One) | (Op::ULessThan, Right::Zero) => Gives::Zero,
        (Op::UGreaterThanEqual, Right::Zero) => Gives::True,
        (Op::LogicalEqual, Right::Zero) | (Op::LogicalNotEqual, Right::One) => Gives::Negated,
        _ => return None,
    })
}

/// What `x op x` gives.
fn with_itself(op: Op) -> Option<Gives> {
    Some(match op {
        Op::BitwiseAnd | Op::BitwiseOr | Op::LogicalAnd | Op::LogicalOr => Gives::Left,
        Op::ISub | Op::BitwiseXor | Op::INotEqual | Op::LogicalNotEqual => Gives::Zero,
        Op::ULessThan | Op::SLessThan | Op::UGreaterThan | Op::SGreaterThan => Gives::Zero,
        Op::IEqual
        | Op::LogicalEqual
        | Op::ULessThanEqual
        | Op::SLessThanEqual
        | Op::UGreaterThanEqual
        | Op::SGreaterThanEqual => Gives::True,
        _ => return None,
    })
}

fn is_associative(op: Op) -> bool {
    matches!(op, Op::IAdd | Op::IMul | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor)
}

fn is_commutative(op: Op) -> bool {
    is_associative(op)
        || matches!(
            op,
            Op::FAdd
                | Op::FMul
                | Op::IEqual
                | Op::INotEqual
                | Op::LogicalAnd
                | Op::LogicalOr
                | Op::LogicalEqual
                | Op::LogicalNotEqual
        )
}

/// Integer comparisons and their negations. Float ones stay as written: drivers differ over NaN.
const OPPOSITES: [(Op, Op); 6] = [
    (Op::IEqual, Op::INotEqual),
    (Op::LogicalEqual, Op::LogicalNotEqual),
    (Op::ULessThan, Op::UGreaterThanEqual),
    (Op::SLessThan, Op::SGreaterThanEqual),
    (Op::UGreaterThan, Op::ULessThanEqual),
    (Op::SGreaterThan, Op::SLessThanEqual),
];

impl Simplifier<'_> {
    /// `inst` is `value`, whose integers may differ from its own in signedness.
    fn same_bits(&mut self, inst: Value, value: Value) -> Option<Reduced> {
        if self.module[value].ty == self.module[inst].ty {
            Some(Reduced::Is(value))
        } else {
            self.rewrite(inst, Op::Bitcast, &[value.into()])
        }
    }

    pub(super) fn unary(&mut self, inst: Value, a: Value) -> Option<Reduced> {
        let module = &*self.module;
        let (op, shape) = (module[inst].op, |value: Value| {
            module.lanes(module[value].ty).map(|(scalar, count)| (scalar.width(), count))
        });
        match (op, self.undo(a, op)) {
            (Op::Bitcast, _) if module[a].ty == module[inst].ty => Some(Reduced::Is(a)),
            (Op::Bitcast, Some(inner)) if shape(inner).is_some() && shape(inst).is_some() => {
                self.same_bits(inst, inner)
            }
            (Op::LogicalNot | Op::Not | Op::SNegate | Op::FNegate, Some(inner)) if shape(inst).is_some() => {
                self.same_bits(inst, inner)
            }
            (Op::LogicalNot, None) => {
                let inner = module[a].op;
                let &(x, y) = OPPOSITES.iter().find(|&&(x, y)| inner == x || inner == y)?;
                let operands = [module.arg(a, 0)?.into(), module.arg(a, 1)?.into()];
                self.rewrite(inst, if inner == x { y } else { x }, &operands)
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn binary(&mut self, inst: Value, mut a: Value, mut b: Value) -> Option<Reduced> {
        let op = self.module[inst].op;
        // One order for value numbering, with any constant on the right.
        if is_commutative(op) && (self.module.is_constant(a), a) > (self.module.is_constant(b), b) {
            (a, b) = (b, a);
            self.module.operands_mut(inst).swap(0, 1);
        }
        if a == b {
            return self.give(inst, with_itself(op)?, a, b);
        }
        if !self.module.is_constant(b) {
            return None;
        }
        let (scalar, _) = self.module.lanes(self.module[b].ty)?;
        let gives = self.classify(inst, scalar, b).and_then(|right| identity(op, right));
        match gives {
            Some(gives) => self.give(inst, gives, a, b),
            None if is_associative(op) => self.combine_constants(inst, a, b),
            None => self.compare_choice(inst, a, b),
        }
    }

    fn classify(&self, inst: Value, scalar: Scalar, constant: Value) -> Option<Right> {
        let bits = self.module.splat_bits(constant)?;
        if !scalar.is_float() {
            return [(0, Right::Zero), (1, Right::One), (scalar.mask(), Right::AllBits)]
                .into_iter()
                .find(|row| row.0 == bits)
                .map(|row| row.1);
        }
        let is_precise = self.module[inst].flags.has(Flags::NO_CONTRACTION);
        let number = Some(scalar.decode(bits)).filter(|_| self.facts.default_rounding && !is_precise)?;
        if number == 1.0 {
            Some(Right::One)
        } else {
            (number == 0.0 && self.facts.ignores_signed_zero).then_some(Right::Zero)
        }
    }

    fn give(&mut self, inst: Value, gives: Gives, a: Value, b: Value) -> Option<Reduced> {
        let ty = self.module[inst].ty;
        let (_, count) = self.module.lanes(ty).filter(|&(_, count)| count <= 4)?;
        match gives {
            Gives::Left => self.same_bits(inst, a),
            Gives::Right => self.same_bits(inst, b),
            Gives::Zero => Some(Reduced::Is(self.module.const_null(ty))),
            Gives::True => self.module.const_lanes(ty, &[1; 4][..count as usize]).map(Reduced::Is),
            Gives::Negated => self.rewrite(inst, Op::LogicalNot, &[a.into()]),
        }
    }

    /// `(x op c1) op c2` is `x op (c1 op c2)`.
    fn combine_constants(&mut self, inst: Value, a: Value, b: Value) -> Option<Reduced> {
        let op = self.module[inst].op;
        let (x, inner) = (self.undo(a, op)?, self.module.arg(a, 1)?);
        let both = self.module.fold(op, self.module[inst].ty, &[inner.into(), b.into()])?;
        self.rewrite(inst, op, &[x.into(), both.into()])
    }

    /// Comparing a choice between two constants with a third, as a Boolean stored in a buffer is.
    fn compare_choice(&mut self, inst: Value, a: Value, b: Value) -> Option<Reduced> {
        let (op, ty) = (self.module[inst].op, self.module[inst].ty);
        let (Op::IEqual | Op::INotEqual, Op::Select, &[condition, if_true, if_false]) =
            (op, self.module[a].op, self.module.operands(a))
        else {
            return None;
        };
        let [if_true, if_false] =
            [if_true, if_false].map(|side| self.module.fold(op, ty, &[side, b.into()]).map(Operand::Value));
        self.rewrite(inst, Op::Select, &[condition, if_true?, if_false?])
    }

    pub(super) fn select(&mut self, inst: Value, condition: Value, a: Value, b: Value) -> Option<Reduced> {
        match self.known_condition(condition) {
            Some(truth) => return Some(Reduced::Is(if truth { a } else { b })),
            None if a == b || self.module.is_undef(b) => return Some(Reduced::Is(a)),
            None if self.module.is_undef(a) => return Some(Reduced::Is(b)),
            None => {}
        }
        if let Some(negated) = self.undo(condition, Op::LogicalNot) {
            return self.rewrite(inst, Op::Select, &[negated.into(), b.into(), a.into()]);
        }
        if self.module[condition].ty != self.module[inst].ty {
            return None;
        }
        match [a, b].map(|side| self.module.splat_bits(side)) {
            [Some(0), Some(1)] => self.rewrite(inst, Op::LogicalNot, &[condition.into()]),
            [_, on_false] if on_false == Some(0) || b == condition => {
                self.rewrite(inst, Op::LogicalAnd, &[condition.into(), a.into()])
            }
            [on_true, _] if on_true == Some(1) || a == condition => {
                self.rewrite(inst, Op::LogicalOr, &[condition.into(), b.into()])
            }
            _ => None,
        }
    }
}
