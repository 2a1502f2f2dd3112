//! Operators and conversions, on values of every shape.

use scoria_ir::{self as ir, Value};
use scoria_spirv::{Op, Version};

use super::{Emitter, Values};
use crate::fold::product_opcode;
use crate::scalar::{float_conversion, one};
use crate::{BinaryOp, Family, Scalar, Type, UnaryOp};

/// A value with its source type.
type Typed = (Value, Type);

impl Emitter<'_> {
    fn scalar_of(&self, ty: Type) -> Scalar {
        self.program.types.scalar(ty).expect("the front end does arithmetic on numbers only")
    }

    /// Builds a matrix from what `column` gives for each index and the column type.
    fn by_columns(&mut self, ty: Type, mut column: impl FnMut(&mut Self, u32, Type) -> Value) -> Value {
        let (count, part) = (ty.shape().map_or(0, |shape| shape.columns), self.program.types.part(ty, 0));
        let columns: Values = (0..count).map(|index| column(self, index, part)).collect();
        let ty = self.ty(ty);
        self.composite(ty, &columns)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value, ty: Type) -> Value {
        if ty.is_matrix() {
            return self.by_columns(ty, |this, index, column| {
                let operand = this.extract(operand, index);
                this.unary(op, operand, column)
            });
        }
        let (opcode, ty) = (op.opcode(self.scalar_of(ty)), self.ty(ty));
        self.op(opcode, ty, [operand])
    }

    pub(super) fn binary(&mut self, op: BinaryOp, operands: [Typed; 2], ty: Type) -> Value {
        let [(left, left_type), (right, right_type)] = operands;
        let result = self.ty(ty);
        match op {
            BinaryOp::Same | BinaryOp::Different => return self.compare(op, [left, right], left_type),
            BinaryOp::Product => return self.op(product_opcode(left_type, right_type), result, [left, right]),
            _ => {}
        }
        let scalar = self.scalar_of(left_type);
        if op == BinaryOp::Multiply && left_type.is_scalar() != right_type.is_scalar() {
            let scaled = if left_type.is_scalar() { [right, left] } else { [left, right] };
            if ty.is_matrix() && scalar.is_float() || self.program.types.family(ty).is_some_and(Family::is_matrix) {
                return self.op(Op::MatrixTimesScalar, result, scaled);
            } else if scalar.is_float() {
                return self.op(Op::VectorTimesScalar, result, scaled);
            }
        }
        if ty.is_matrix() {
            return self.by_columns(ty, |this, index, column| {
                let part = |(value, ty): Typed| match ty.is_matrix() {
                    true => (this.extract(value, index), this.program.types.part(ty, 0)),
                    false => (value, ty),
                };
                let operands = operands.map(part);
                this.binary(op, operands, column)
            });
        }
        let values = operands.map(|(value, own)| match own.as_scalar().filter(|_| !ty.is_scalar()) {
            Some(own) => {
                let wide = self.with_scalar(result, own);
                self.fill(wide, value)
            }
            None => value,
        });
        self.op(op.opcode(scalar), result, values)
    }

    /// Whether two values are the same throughout, or differ anywhere.
    fn compare(&mut self, op: BinaryOp, values: [Value; 2], ty: Type) -> Value {
        let types = &self.program.types;
        let (gather, join) = if op == BinaryOp::Same { (Op::All, Op::LogicalAnd) } else { (Op::Any, Op::LogicalOr) };
        if let Some(scalar) = types.scalar(ty).filter(|_| !ty.is_matrix()) {
            let lanes = self.with_scalar(self.b.type_of(values[0]), Scalar::Bool);
            let each = self.op(op.opcode(scalar), lanes, values);
            return if ty.is_scalar() { each } else { self.op(gather, ir::Type::BOOL, [each]) };
        }
        let Some(count) = self.b.part_count(self.b.type_of(values[0])) else {
            return self.unsupported(ir::Type::BOOL, "values of this type cannot be compared");
        };
        let mut all = None;
        for index in 0..count {
            if self.is_too_large() {
                break;
            }
            let parts = values.map(|value| self.extract(value, index));
            let each = self.compare(op, parts, types.part(ty, index));
            all = Some(all.map_or(each, |all| self.op(join, ir::Type::BOOL, [all, each])));
        }
        all.unwrap_or_else(|| self.b.const_bool(op == BinaryOp::Same))
    }

    /// A scalar, vector or cooperative type with other components.
    fn with_scalar(&mut self, ty: ir::Type, scalar: Scalar) -> ir::Type {
        if let ir::TypeKind::Other { op, operands } = self.b[ty] {
            let mut operands = ir::Operands::from_slice(&self.b[operands]);
            operands[0] = ir::Type::scalar(scalar).into();
            return self.b.other_type(op, &operands);
        }
        let count = self.b.lanes(ty).map_or(1, |(_, count)| count);
        self.b.lanes_type(scalar, count)
    }

    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        if from == to {
            return value;
        } else if to.is_matrix() {
            let source = self.program.types.part(from, 0);
            return self.by_columns(to, |this, index, column| {
                let value = this.extract(value, index);
                this.convert(value, source, column)
            });
        }
        let target = self.ty(to);
        self.convert_components(value, self.scalar_of(from), self.scalar_of(to), target)
    }

    pub(super) fn convert_components(&mut self, value: Value, from: Scalar, to: Scalar, target: ir::Type) -> Value {
        // Storage-only types have conversions to and from their own kind, and nothing else.
        let stepping_stone = |narrow: Scalar| match narrow {
            _ if narrow.is_float() => Scalar::F32,
            _ if narrow.is_signed() => Scalar::I32,
            _ => Scalar::U32,
        };
        let needs_stone = |own: Scalar, other: Scalar| {
            let is_other_kind = other == Scalar::Bool || own.encoding().is_some() && !other.is_float();
            own != Scalar::Bool && own.width() < 32 && is_other_kind
        };
        if let Some(narrow) = [(from, to), (to, from)].into_iter().find(|&(own, other)| needs_stone(own, other)) {
            let middle = stepping_stone(narrow.0);
            let middle_type = self.with_scalar(target, middle);
            let value = self.convert_components(value, from, middle, middle_type);
            return self.convert_components(value, middle, to, target);
        }
        if to == Scalar::Bool {
            let zero = self.filled_with(self.b.type_of(value), from, 0);
            self.op(BinaryOp::NotEqual.opcode(from), target, [value, zero])
        } else if from == Scalar::Bool {
            let [yes, no] = [one(to), 0].map(|bits| self.filled_with(target, to, bits));
            self.op(Op::Select, target, [value, yes, no])
        } else if from.is_float() || to.is_float() {
            self.op(float_conversion(from, to), target, [value])
        } else {
            self.convert_integers(value, from, to, target)
        }
    }

    fn convert_integers(&mut self, value: Value, from: Scalar, to: Scalar, target: ir::Type) -> Value {
        if from.width() == to.width() {
            if !self.in_constant {
                return self.op(Op::Bitcast, target, [value]);
            }
            let zero = self.filled_with(target, to, 0);
            return self.op(Op::IAdd, target, [value, zero]);
        }
        let can_zero_extend = !self.in_constant || self.options.version >= Version::V1_4;
        if from.is_signed() || from.width() > to.width() && (to.is_signed() || !can_zero_extend) {
            return self.op(Op::SConvert, target, [value]);
        }
        if !can_zero_extend {
            let (extended, mask) = (self.op(Op::SConvert, target, [value]), self.filled_with(target, to, from.mask()));
            return self.op(Op::BitwiseAnd, target, [extended, mask]);
        }
        let unsigned = Scalar::int(to.width(), false).unwrap_or(to);
        let unsigned_type = self.with_scalar(target, unsigned);
        let resized = self.op(Op::UConvert, unsigned_type, [value]);
        if unsigned == to { resized } else { self.convert_integers(resized, unsigned, to, target) }
    }

    fn filled_with(&mut self, ty: ir::Type, scalar: Scalar, bits: u64) -> Value {
        let scalar = self.b.const_scalar(scalar, bits);
        self.fill(ty, scalar)
    }
}
