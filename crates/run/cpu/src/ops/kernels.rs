//! The fast steps: the evaluator's functions with their opcode and type fixed, in loops that vectorize.

use std::cell::Cell;

use scoria_ir::eval::{self, Scalar};
use scoria_spirv::{GlslStd450 as G, Op};

use crate::compile::{Compiler, Reg};

type Row<'a> = &'a [Cell<u32>];
pub(super) type Kernel = fn(Row<'_>, [Row<'_>; 3]);

#[inline(always)]
fn map(target: Row<'_>, [a, b, c]: [Row<'_>; 3], compute: impl Fn(u64, u64, u64) -> Option<u64>) {
    for (((target, a), b), c) in target.iter().zip(a).zip(b).zip(c) {
        target.set(compute(a.get().into(), b.get().into(), c.get().into()).unwrap_or(0) as u32);
    }
}

pub(super) fn unary(op: Op, from: Scalar, to: Scalar) -> Option<Kernel> {
    macro_rules! table {
        ($($op:ident $from:ident $to:ident),*) => {
            match (op, unsigned(from), unsigned(to)) {
                $((Op::$op, Scalar::$from, Scalar::$to) => Some(|target, rows| map(target, rows, |a, _, _| eval::unary(Op::$op, Scalar::$from, Scalar::$to, a))),)*
                _ => None,
            }
        };
    }
    table!(SNegate U32 U32, Not U32 U32, LogicalNot Bool Bool, FNegate F32 F32, ConvertUToF U32 F32, ConvertSToF U32 F32, ConvertFToU F32 U32, ConvertFToS F32 U32)
}

pub(super) fn binary(op: Op, ty: Scalar) -> Option<Kernel> {
    macro_rules! table {
        ($($ty:ident: $($op:ident)*;)*) => {
            match (op, unsigned(ty)) {
                $($((Op::$op, Scalar::$ty) => Some(|target, rows| map(target, rows, |a, b, _| eval::binary(Op::$op, Scalar::$ty, a, b))),)*)*
                _ => None,
            }
        };
    }
    table! {
        U32: IAdd ISub IMul UDiv SDiv UMod SRem SMod ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic BitwiseAnd BitwiseOr BitwiseXor
            IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual SLessThan SLessThanEqual SGreaterThan SGreaterThanEqual;
        F32: FAdd FSub FMul FDiv FOrdEqual FUnordNotEqual FOrdLessThan FOrdLessThanEqual FOrdGreaterThan FOrdGreaterThanEqual;
        Bool: LogicalAnd LogicalOr LogicalEqual LogicalNotEqual;
    }
}

pub(super) fn glsl(inst: G, ty: Scalar) -> Option<Kernel> {
    macro_rules! table {
        ($($ty:ident: $($inst:ident)*;)*) => {
            match (inst, unsigned(ty)) {
                $($((G::$inst, Scalar::$ty) => Some(|target, rows| map(target, rows, |a, b, c| eval::glsl(G::$inst, Scalar::$ty, [a, b, c]))),)*)*
                _ => None,
            }
        };
    }
    table! {
        U32: SAbs UMin UMax SMin SMax UClamp SClamp;
        F32: FAbs Floor Fract Sqrt InverseSqrt Sin Cos Exp Exp2 Log2 Pow FMin FMax FClamp FMix Step SmoothStep Fma;
    }
}

pub(super) const SELECT: Kernel =
    |target, rows| map(target, rows, |condition, a, b| Some(if condition & 1 != 0 { a } else { b }));
/// `a + b * c`.
pub(super) const OFFSET: Kernel = |target, rows| map(target, rows, |a, b, c| Some(a.wrapping_add(b.wrapping_mul(c))));

/// The opcode, not the type, says whether an integer is signed.
fn unsigned(scalar: Scalar) -> Scalar {
    if scalar == Scalar::I32 { Scalar::U32 } else { scalar }
}

impl Compiler<'_> {
    /// Adds the step for `kernel`, unless there is none or the program must track undefined values.
    pub(super) fn fast(&mut self, kernel: Option<Kernel>, sources: &[Reg]) -> Option<Reg> {
        let kernel = kernel.filter(|_| !self.program.is_checked)?;
        let (target, sources) = (self.new_row(), [0, 1, 2].map(|index| sources[index.min(sources.len() - 1)].low));
        self.emit(move |machine| kernel(machine.hull(target), sources.map(|row| machine.hull(row))));
        Some(Reg::narrow(target))
    }
}
