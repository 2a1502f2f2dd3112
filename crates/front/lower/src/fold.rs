//! Constant folding. A value of any type is the flat run of its scalars in one pool.

use scoria_ir::eval::{self, Components};
use scoria_ir::{Numbers, fold_core, fold_glsl};
use scoria_spirv::Op;
use smallvec::{SmallVec, smallvec};

use crate::scalar::{convert, one};
use crate::{BinaryOp, ExprId, ExprKind, List, Program, Scalar, Shape, Type};

/// Larger constants stay as trees, whose size cannot grow faster than their source.
const MOST_SCALARS: u32 = 1 << 16;

impl Program {
    /// Evaluates an operation whose operands all have values, and says where the result starts.
    pub(crate) fn fold(&mut self, kind: ExprKind, ty: Type) -> Option<u32> {
        let count = self.types.summary(ty).components.filter(|count| *count <= MOST_SCALARS)?;
        let start = self.scalar_pool.len() as u32;
        match (kind, ty.shape()) {
            (ExprKind::Part(whole, index), _) => {
                let before = match self.types.as_struct(self[whole].ty) {
                    Some(id) => {
                        let earlier = self.types[id].members[..index as usize].iter();
                        earlier.map(|member| self.types.summary(member.ty).components).sum::<Option<u32>>()?
                    }
                    None => index * count,
                };
                return Some(self[whole].value? + before);
            }
            (ExprKind::Conditional(condition, then, otherwise), _) => {
                return self[if self.scalars(condition)?[0] != 0 { then } else { otherwise }].value;
            }
            (ExprKind::Construct(parts), None) => {
                for index in 0..self[parts].len() {
                    let part = self[parts][index];
                    let first = self[part].value? as usize;
                    match self[part].ty.is_scalar() {
                        true => self.scalar_pool.push(self.scalar_pool[first]),
                        false => self.scalar_pool.extend_from_within(first..first + self.scalars(part)?.len()),
                    }
                }
            }
            (ExprKind::Convert(operand), Some(shape)) if shape.is_scalar() => {
                let bits = convert(self[operand].ty.as_scalar()?, shape.scalar, self.scalars(operand)?[0])?;
                self.scalar_pool.push(bits);
            }
            (_, shape) => {
                let components = self.evaluate(kind, shape?).filter(|all| all.len() == count as usize)?;
                self.scalar_pool.extend_from_slice(&components);
            }
        }
        Some(start)
    }

    fn evaluate(&self, kind: ExprKind, shape: Shape) -> Option<Components> {
        let count = shape.components() as usize;
        let each = |operand: ExprId, compute: &dyn Fn(Scalar, u64) -> Option<u64>| {
            let from = self[operand].ty.shape()?.scalar;
            self.scalars(operand)?.iter().map(|bits| compute(from, *bits)).collect()
        };
        match kind {
            ExprKind::Swizzle(whole, swizzle) => {
                let scalars = self.scalars(whole)?;
                Some(swizzle.lanes().iter().map(|lane| scalars[usize::from(*lane)]).collect())
            }
            ExprKind::Unary(op, operand) => each(operand, &|from, bits| eval::unary(op.opcode(from), from, from, bits)),
            ExprKind::Convert(operand) => each(operand, &|from, bits| convert(from, shape.scalar, bits)),
            ExprKind::Binary(op, left, right) => self.evaluate_binary(op, shape, left, right),
            ExprKind::Construct(operands) => self.evaluate_construct(shape, &self[operands]),
            ExprKind::Standard(instruction, operands) => fold_glsl(instruction, count, &self.all_numbers(operands)?),
            ExprKind::Instruction(op, operands) => fold_core(op, shape.scalar, count, &self.all_numbers(operands)?),
            _ => None,
        }
    }

    fn evaluate_binary(&self, op: BinaryOp, shape: Shape, left: ExprId, right: ExprId) -> Option<Components> {
        let (a, b) = (self.scalars(left)?, self.scalars(right)?);
        match op {
            BinaryOp::Same | BinaryOp::Different => {
                Some(smallvec![(self.are_equal(self[left].ty, a, b)? == (op == BinaryOp::Same)).into()])
            }
            BinaryOp::Product => {
                let opcode = product_opcode(self[left].ty, self[right].ty);
                fold_core(
                    opcode,
                    shape.scalar,
                    shape.components() as usize,
                    &[self.numbers(left)?, self.numbers(right)?],
                )
            }
            _ => {
                let scalar = self[left].ty.shape()?.scalar;
                let lane = |lanes: &[u64], index: usize| lanes[index.min(lanes.len() - 1)];
                let compute = |index| eval::binary(op.opcode(scalar), scalar, lane(a, index), lane(b, index));
                (0..shape.components() as usize).map(compute).collect()
            }
        }
    }

    fn are_equal(&self, ty: Type, a: &[u64], b: &[u64]) -> Option<bool> {
        if let Some(Shape { scalar, .. }) = ty.shape() {
            let opcode = BinaryOp::Equal.opcode(scalar);
            return Some(a.iter().zip(b).all(|(a, b)| eval::binary(opcode, scalar, *a, *b) == Some(1)));
        }
        let mut start = 0;
        for index in 0..self.types.length(ty)?.nominal()? {
            let part = self.types.part(ty, index);
            let end = start + self.types.summary(part).components? as usize;
            if !self.are_equal(part, &a[start..end], &b[start..end])? {
                return Some(false);
            }
            start = end;
        }
        Some(true)
    }

    fn evaluate_construct(&self, shape: Shape, operands: &[ExprId]) -> Option<Components> {
        let count = shape.components();
        let cells = (0..count).map(|index| (index / shape.rows, index % shape.rows));
        if let [only] = *operands {
            let (source, scalars) = (self[only].ty.shape()?, self.scalars(only)?);
            if source.is_scalar() {
                let cell = |(column, row)| if column == row || !shape.is_matrix() { scalars[0] } else { 0 };
                return Some(cells.map(cell).collect());
            }
            if source.is_matrix() && shape.is_matrix() {
                let cell = |(column, row): (u32, u32)| match column < source.columns && row < source.rows {
                    true => scalars[(column * source.rows + row) as usize],
                    false if column == row => one(shape.scalar),
                    false => 0,
                };
                return Some(cells.map(cell).collect());
            }
        }
        let scalars = operands.iter().flat_map(|operand| self.scalars(*operand).unwrap_or_default());
        Some(scalars.copied().take(count as usize).collect())
    }

    fn numbers(&self, expr: ExprId) -> Option<Numbers> {
        let shape = self[expr].ty.shape()?;
        Some(Numbers { scalar: shape.scalar, rows: shape.rows as usize, components: self.scalars(expr)?.into() })
    }

    fn all_numbers(&self, operands: List<ExprId>) -> Option<SmallVec<[Numbers; 3]>> {
        self[operands].iter().map(|operand| self.numbers(*operand)).collect()
    }
}

pub(crate) fn product_opcode(left: Type, right: Type) -> Op {
    match (left.is_matrix(), right.is_matrix()) {
        (true, true) => Op::MatrixTimesMatrix,
        (true, false) => Op::MatrixTimesVector,
        (false, _) => Op::VectorTimesMatrix,
    }
}
