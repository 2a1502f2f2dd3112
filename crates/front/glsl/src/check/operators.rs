//! Unary, binary, conditional and assignment operators.

use scoria_lower::{BinaryOp, Contents, ExprId, ExprKind, Family, Scalar, Traits, Type, UnaryOp, one};
use scoria_source::{Span, TokenKind};
use scoria_spirv::Op;

use super::Checker;
use crate::language::{Extension, with};

/// An operator where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Operator {
    pub(crate) token: TokenKind,
    pub(crate) span: Span,
}

/// The narrow floats have conversions and little else.
fn has_arithmetic(scalar: Scalar) -> bool {
    scalar != Scalar::Bool && scalar.encoding().is_none()
}

impl Checker<'_> {
    pub(crate) fn unary(&mut self, operator: Operator, operand: ExprId) -> ExprId {
        let (ty, span) = (self.ty(operand), operator.span.to(self.program[operand].span));
        let scalar = self.program.types.scalar(ty);
        self.check_readable(operand);
        let op = match operator.token {
            TokenKind::Plus if scalar.is_some_and(has_arithmetic) => return self.as_value(operand),
            TokenKind::Minus if scalar.is_some_and(has_arithmetic) => UnaryOp::Negate,
            TokenKind::Minus if scalar.is_some_and(Scalar::is_float) && self.program.scalars(operand).is_some() => {
                UnaryOp::Negate
            }
            TokenKind::Tilde if scalar.is_some_and(Scalar::is_int) => UnaryOp::Not,
            TokenKind::Bang if ty == Type::BOOL => UnaryOp::Not,
            _ => return self.no_such_operator(operator, &[operand]),
        };
        self.program.add(ExprKind::Unary(op, operand), ty, span)
    }

    /// The value of `expr`, which cannot be assigned to even if `expr` can.
    pub(super) fn as_value(&mut self, expr: ExprId) -> ExprId {
        let scoria_lower::Expr { ty, span, .. } = self.program[expr];
        if self.program.storage(expr).is_some() { self.program.add(ExprKind::Convert(expr), ty, span) } else { expr }
    }

    #[cold]
    fn no_such_operator(&mut self, operator: Operator, operands: &[ExprId]) -> ExprId {
        if operands.iter().any(|operand| self.ty(*operand).is_error()) {
            return self.program.error(operator.span);
        }
        let types: Vec<String> = operands.iter().map(|operand| format!("`{}`", self.show_type_of(*operand))).collect();
        self.error(operator.span, format!("`{}` does not apply to {}", operator.token.spelling(), types.join(" and ")))
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, operator: Operator, left: ExprId, right: ExprId) -> ExprId {
        self.check_readable(left);
        self.check_readable(right);
        let span = self.program[left].span.to(self.program[right].span);
        let types = &self.program.types;
        let is_logical = matches!(operator.token, TokenKind::AmpAmp | TokenKind::PipePipe | TokenKind::CaretCaret);
        let made = match (types.scalar(self.ty(left)), types.scalar(self.ty(right))) {
            _ if is_logical => (self.ty(left) == Type::BOOL && self.ty(right) == Type::BOOL)
                .then(|| self.program.add(ExprKind::Binary(op, left, right), Type::BOOL, span)),
            (Some(a), Some(b)) => self.numeric_binary(op, [left, right], [a, b], span),
            _ if matches!(op, BinaryOp::Same | BinaryOp::Different) && self.can_compare(left, right) => {
                Some(self.program.add(ExprKind::Binary(op, left, right), Type::BOOL, span))
            }
            _ => self.reference_arithmetic(op, left, right, span),
        };
        made.unwrap_or_else(|| self.no_such_operator(operator, &[left, right]))
    }

    fn can_compare(&self, left: ExprId, right: ExprId) -> bool {
        let contents = self.program.types.summary(self.ty(left)).contents;
        let is_aggregate = contents.has(Contents::ARRAY | Contents::STRUCT);
        let never =
            Contents::OPAQUE | Contents::REFERENCE | Contents::UNSIZED | Contents::SPECIALIZED | Contents::COOPERATIVE;
        self.ty(left) == self.ty(right) && is_aggregate && !contents.has(never)
    }

    fn numeric_binary(
        &mut self,
        op: BinaryOp,
        operands: [ExprId; 2],
        scalars: [Scalar; 2],
        span: Span,
    ) -> Option<ExprId> {
        use BinaryOp::*;
        let ([mut left, mut right], [a, b]) = (operands, scalars);
        let family = self.program.types.family(self.ty(left)).or(self.program.types.family(self.ty(right)));
        let is_cooperative = family.is_some_and(|family| family != Family::LongVector);
        let keeps_components = |common: Scalar| {
            let is_kept = |operand: &ExprId| {
                self.ty(*operand).is_scalar() || self.program.types.scalar(self.ty(*operand)) == Some(common)
            };
            !is_cooperative || operands.iter().all(is_kept)
        };
        let is_shift = matches!(op, ShiftLeft | ShiftRight);
        let scalar =
            if a == b || is_shift { a } else { self.common_scalar(a, b).filter(|common| keeps_components(*common))? };
        if a != b && !is_shift {
            (left, right) = (self.program.convert(left, scalar), self.program.convert(right, scalar));
        }
        let (left_type, right_type) = (self.ty(left), self.ty(right));
        let (is_same, has_scalar) = (left_type == right_type, left_type.is_scalar() || right_type.is_scalar());
        let wider = if left_type.is_scalar() { right_type } else { left_type };
        let (op, ty) = match op {
            Same | Different => {
                (op, (is_same && !is_cooperative && scalar.encoding().is_none()).then_some(Type::BOOL)?)
            }
            _ if !has_arithmetic(scalar) && !is_cooperative => return None,
            Less | Greater | LessEqual | GreaterEqual => (op, (is_same && has_scalar).then_some(Type::BOOL)?),
            _ if family.is_some_and(Family::is_matrix) => (
                op,
                (is_same && matches!(op, Add | Subtract | Multiply | Divide) || has_scalar && op == Multiply)
                    .then_some(wider)?,
            ),
            ShiftLeft | ShiftRight => {
                let fits = right_type.is_scalar() || self.program.types.with_scalar(right_type, a) == left_type;
                (op, (fits && a.is_int() && b.is_int()).then_some(left_type)?)
            }
            Modulo | And | Or | Xor if !scalar.is_int() => return None,
            Multiply if !has_scalar && (left_type.is_matrix() || right_type.is_matrix()) => {
                (Product, product_type(left_type, right_type)?)
            }
            _ => (op, (is_same || has_scalar).then_some(wider)?),
        };
        Some(self.program.add(ExprKind::Binary(op, left, right), ty, span))
    }

    /// `reference ± integer` and `reference - reference`, in units of the block's size.
    pub(super) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let block = |this: &Self, expr| this.program.types.as_reference(this.ty(expr));
        let (id, ty) = [left, right].into_iter().find_map(|expr| Some((block(self, expr)?, self.ty(expr))))?;
        let is_offset = |this: &Self, expr| this.ty(expr).is_integer_scalar();
        let is_distance = op == BinaryOp::Subtract && self.ty(left) == self.ty(right);
        let is_move = match op {
            BinaryOp::Add => is_offset(self, left) || is_offset(self, right),
            _ => op == BinaryOp::Subtract && is_offset(self, right),
        };
        if !is_distance && !is_move {
            return None;
        }
        self.require(with(Extension::EXT_buffer_reference2), span, "arithmetic on a reference");
        let Some(size) = self.reference_size(id) else {
            return Some(self.error(span, format!("`{}` has no fixed size to step by", self.show(ty))));
        };
        let long = Type::scalar(Scalar::I64);
        let size = self.program.constant(long, &[size.into()], span);
        let [left, right] = [left, right].map(|operand| {
            if self.ty(operand) == ty {
                let address = self.constant_address(operand).unwrap_or_else(|| {
                    self.program.instruction(Op::ConvertPtrToU, Type::scalar(Scalar::U64), &[operand], span)
                });
                return self.program.convert(address, Scalar::I64);
            }
            let count = self.program.convert(operand, Scalar::I64);
            self.program.add(ExprKind::Binary(BinaryOp::Multiply, count, size), long, span)
        });
        let bytes = self.program.add(ExprKind::Binary(op, left, right), long, span);
        Some(match is_distance {
            true => self.program.add(ExprKind::Binary(BinaryOp::Divide, bytes, size), long, span),
            false => {
                let address = self.program.convert(bytes, Scalar::U64);
                self.program.instruction(Op::ConvertUToPtr, ty, &[address], span)
            }
        })
    }

    pub(crate) fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId, span: Span) -> ExprId {
        let condition = self.condition(condition);
        let (a, b) = (self.ty(then), self.ty(otherwise));
        if a.is_error() || b.is_error() || self.ty(condition).is_error() {
            return self.program.error(span);
        }
        let Some((_, ty)) = [(a, b), (b, a)].into_iter().find(|(from, to)| self.cost(*from, *to).is_some()) else {
            return self.error(span, format!("the arms of `?:` are `{}` and `{}`", self.show(a), self.show(b)));
        };
        if ty == Type::STRING || ty == Type::FUNCTION || self.holds(ty, Contents::OPAQUE | Contents::UNSIZED) {
            return self.error(span, format!("`?:` cannot choose a `{}`", self.show(ty)));
        }
        let [then, otherwise] = [then, otherwise].map(|arm| self.converted(arm, ty));
        let span = self.program[condition].span.to(self.program[otherwise].span);
        self.program.add(ExprKind::Conditional(condition, then, otherwise), ty, span)
    }

    pub(crate) fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        if !self.check_writable(target) {
            return self.program.error(span);
        }
        let value = self.coerce(value, self.ty(target));
        self.program.assign(target, value, self.program[target].span.to(self.program[value].span))
    }

    pub(crate) fn compound_assign(
        &mut self,
        op: BinaryOp,
        operator: Operator,
        target: ExprId,
        value: ExprId,
    ) -> ExprId {
        self.update(op, operator, target, value, false)
    }

    /// `++` or `--`.
    pub(crate) fn step(&mut self, operator: Operator, target: ExprId, yields_old: bool) -> ExprId {
        let op = if operator.token == TokenKind::PlusPlus { BinaryOp::Add } else { BinaryOp::Subtract };
        let scalar = match self.program.types.scalar(self.ty(target)) {
            Some(scalar) if has_arithmetic(scalar) => scalar,
            _ if self.program.types.as_reference(self.ty(target)).is_some() => Scalar::I32,
            _ => return self.no_such_operator(operator, &[target]),
        };
        self.check_readable(target);
        let unit = self.program.constant(Type::scalar(scalar), &[one(scalar)], operator.span);
        self.update(op, operator, target, unit, yields_old)
    }

    fn update(
        &mut self,
        op: BinaryOp,
        operator: Operator,
        target: ExprId,
        operand: ExprId,
        yields_old: bool,
    ) -> ExprId {
        if !self.check_writable(target) {
            return self.program.error(operator.span);
        }
        // The target is read after the operand's effects, which may change it.
        let early = self.program[operand].traits.has(Traits::EFFECTS).then(|| self.program.share(operand));
        let (ty, current) = (self.ty(target), self.program.current(target));
        let mut value = self.binary(op, operator, current, early.unwrap_or(operand));
        if self.ty(value).is_error() {
            return value;
        } else if self.ty(value) != ty {
            return self.no_such_operator(operator, &[target, operand]);
        } else if let Some(early) = early {
            value = self.program.sequence(early, value);
        }
        let span = self.program[target].span.to(self.program[operand].span);
        self.program.add(ExprKind::Update { target, value, yields_old }, ty, span)
    }

    pub(crate) fn non_uniform(&mut self, value: ExprId, span: Span) -> ExprId {
        // The mark must reach the texture and the sampler that a constructor combines.
        if let ExprKind::Instruction(Op::SampledImage, parts) = self.program[value].kind {
            let parts = [0, 1].map(|index| self.non_uniform(self.program[parts][index], span));
            return self.program.instruction(Op::SampledImage, self.ty(value), &parts, span);
        }
        self.program.add(ExprKind::NonUniform(value), self.ty(value), span)
    }
}

fn product_type(left: Type, right: Type) -> Option<Type> {
    let (left, right) = (left.shape()?, right.shape()?);
    match left.is_matrix() {
        true => (left.columns == right.rows).then_some(Type::matrix(left.scalar, right.columns, left.rows)),
        false => (left.rows == right.rows).then_some(Type::vector(left.scalar, right.columns)),
    }
}
