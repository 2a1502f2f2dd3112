//! Functions of cooperative vectors.

use scoria_lower::{ExprId, ExprKind, Family, Type};
use scoria_source::Span;
use scoria_spirv::{CooperativeMatrixOperands as Signs, Op};

use self::Kind::*;
use super::expand::Operands;
use crate::check::Checker;

/// What an argument must be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Vector,
    /// An array that is read.
    Source,
    /// An array that is written.
    Target,
    /// An offset or a stride.
    Bytes,
    Constant,
    Flag,
}

/// An array, an offset into it, and the type that its elements are taken as.
const MATRIX: [Kind; 3] = [Source, Bytes, Constant];
/// The rows, the columns, the layout, whether it is transposed, and the stride.
const SHAPE: [Kind; 5] = [Constant, Constant, Constant, Flag, Bytes];

impl Checker<'_> {
    pub(super) fn cooperative_vector(&mut self, op: Op, span: Span, arguments: &[ExprId]) -> Option<ExprId> {
        // Each operand: where its argument stands, and its kind.
        let recipe: &[(usize, Kind)] = match op {
            Op::CooperativeVectorLoadNV => &[(1, Source), (2, Bytes)],
            Op::CooperativeVectorStoreNV | Op::CooperativeVectorReduceSumAccumulateNV => {
                &[(1, Target), (2, Bytes), (0, Vector)]
            }
            Op::CooperativeVectorOuterProductAccumulateNV => {
                &[(2, Target), (3, Bytes), (0, Vector), (1, Vector), (5, Constant), (6, Constant), (4, Bytes)]
            }
            _ => return self.multiply_vector(op, span, arguments),
        };
        let loads = op == Op::CooperativeVectorLoadNV;
        self.generic_of(arguments[0], Family::CooperativeVector)
            .filter(|_| arguments.len() == recipe.len() + usize::from(loads))?;
        let mut operands: Operands =
            recipe.iter().map(|(at, kind)| self.vector_operand(arguments[*at], *kind)).collect::<Option<_>>()?;
        if loads || op == Op::CooperativeVectorStoreNV {
            operands.push(self.program.operand(ExprKind::MemoryOperands { writes: !loads }, span));
        }
        Some(match loads {
            true => self.instruction_into(arguments[0], op, &operands, span),
            false => self.program.instruction(op, Type::VOID, &operands, span),
        })
    }

    fn vector_operand(&mut self, value: ExprId, kind: Kind) -> Option<ExprId> {
        let ty = self.ty(value);
        match kind {
            Vector => self.generic_of(value, Family::CooperativeVector).map(|_| value),
            Source | Target => self.memory(value, None, kind == Target),
            Bytes => Some(self.coerce(value, Type::UINT)),
            Constant => Some(self.constant_argument(value, if ty == Type::UINT { ty } else { Type::INT })),
            Flag => Some(self.constant_argument(value, Type::BOOL)),
        }
    }

    fn multiply_vector(&mut self, op: Op, span: Span, arguments: &[ExprId]) -> Option<ExprId> {
        let bias = if op == Op::CooperativeVectorMatrixMulAddNV { &MATRIX[..] } else { &[] };
        let kinds = [&[Vector, Constant], &MATRIX[..], bias, &SHAPE].concat();
        let (&result, rest) = arguments.split_first().filter(|(_, rest)| rest.len() == kinds.len())?;
        let mut mask = Signs::NONE;
        for (value, bit) in
            [(rest[0], Signs::MatrixBSignedComponentsKHR), (result, Signs::MatrixResultSignedComponentsKHR)]
        {
            if self.generic_of(value, Family::CooperativeVector)?.element?.is_signed() {
                mask |= bit;
            }
        }
        let mut operands: Operands =
            rest.iter().zip(kinds).map(|(value, kind)| self.vector_operand(*value, kind)).collect::<Option<_>>()?;
        operands.extend((!mask.is_empty()).then(|| self.program.literal(mask.0, span)));
        Some(self.instruction_into(result, op, &operands, span))
    }
}
