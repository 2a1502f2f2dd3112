//! The `Interlocked` operations.

use scoria_lower::ExprKind;
use scoria_spirv::{Op, Scope, StorageClass};

use crate::check::{Part, Place, Term, Terms};
use crate::front::{Checked, Front};
use crate::types::{Base, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Atomic {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    CompareExchange,
}

impl Atomic {
    /// The operation that follows `Interlocked` in a name, and how many values it takes.
    pub(super) fn named(name: &str) -> Option<(Self, (u8, u8))> {
        Some(match name {
            "Add" => (Self::Add, (1, 2)),
            "And" => (Self::And, (1, 2)),
            "Or" => (Self::Or, (1, 2)),
            "Xor" => (Self::Xor, (1, 2)),
            "Min" => (Self::Min, (1, 2)),
            "Max" => (Self::Max, (1, 2)),
            "Exchange" => (Self::Exchange, (1, 2)),
            "CompareExchange" => (Self::CompareExchange, (3, 3)),
            "CompareStore" => (Self::CompareExchange, (2, 2)),
            _ => return None,
        })
    }

    pub(super) fn opcode(self, is_signed: bool) -> Op {
        match self {
            Self::Add => Op::AtomicIAdd,
            Self::And => Op::AtomicAnd,
            Self::Or => Op::AtomicOr,
            Self::Xor => Op::AtomicXor,
            Self::Min if is_signed => Op::AtomicSMin,
            Self::Min => Op::AtomicUMin,
            Self::Max if is_signed => Op::AtomicSMax,
            Self::Max => Op::AtomicUMax,
            Self::Exchange => Op::AtomicExchange,
            Self::CompareExchange => Op::AtomicCompareExchange,
        }
    }
}

impl Front<'_> {
    /// `arguments` are the values, and then the place for the old value if it is wanted.
    pub(super) fn atomic(&mut self, atomic: Atomic, target: Term, arguments: &[Term]) -> Checked<Term> {
        let is_allowed =
            |base: Base| base.size() >= 4 && (base.is_integer() || base == Base::Float && atomic == Atomic::Exchange);
        let Some(numeric) = self.types.numeric(target.ty).filter(|it| it.count() == 1 && is_allowed(it.base)) else {
            return self.mismatch(target, "a 32-bit or 64-bit integer");
        };
        let (values, original) = arguments.split_at(if atomic == Atomic::CompareExchange { 2 } else { 1 });
        let values = values.iter().map(|value| self.convert(*value, target.ty)).collect::<Checked<Terms>>()?;
        let old = self.atomic_instruction(atomic.opcode(numeric.base.scalar().is_signed()), target, &values)?;
        self.keep_original(old, original.first().copied())
    }

    pub(super) fn keep_original(&mut self, old: Term, original: Option<Term>) -> Checked<Term> {
        let effect = original.map_or(Ok(old), |original| self.assign(original, old))?;
        Ok(Term { ty: Ty::VOID, ..effect })
    }

    /// Gives the old value. A comparand comes before its value.
    pub(super) fn atomic_instruction(&mut self, op: Op, target: Term, values: &[Term]) -> Checked<Term> {
        let pointer = self.atomic_pointer(target)?;
        let is_group = self.program.storage(target.id) == Some(StorageClass::Workgroup);
        let (scope, relaxed) = (self.uint(if is_group { Scope::Workgroup } else { Scope::Device }.0), self.uint(0));
        let &[comparand, value] = values else {
            return Ok(self.instruction(op, target.ty, &[pointer, scope, relaxed, values[0]]));
        };
        let comparand = self.share(comparand);
        let exchange = self.instruction(op, target.ty, &[pointer, scope, relaxed, relaxed, value, comparand]);
        Ok(self.then(comparand, exchange))
    }

    fn atomic_pointer(&mut self, target: Term) -> Checked<Term> {
        self.require_writable(target)?;
        match self.part_of(target) {
            Some(Part::Texel { image, coordinate, sample, .. }) => {
                let sample = sample.unwrap_or_else(|| self.uint(0));
                Ok(self.add(ExprKind::TexelAddress(image.id, coordinate.id, sample.id), Ty::VOID))
            }
            _ if target.place == Place::Writable && (self.is_shared_memory(target) || self.note_atomic(target)) => {
                Ok(self.address(target))
            }
            _ => {
                Err(self
                    .error_at(self.span(target), "an atomic operation needs `groupshared` memory or an `RW` resource"))
            }
        }
    }
}
