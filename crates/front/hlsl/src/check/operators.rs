//! Operators. On vectors and matrices, all of them work component by component.

use scoria_lower::{BinaryOp, Constness, ExprKind, UnaryOp};
use scoria_spirv::Op;

use super::{Term, Terms};
use crate::front::{Checked, Front, Name};
use crate::types::{Base, Form, Numeric, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    LogicalAnd,
    LogicalOr,
}

/// What an operator asks of its operands and gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Arithmetic,
    Shift,
    Bitwise,
    Order,
    Equality,
    Logical,
}

/// In the order of [`Operator`].
const OPERATORS: [(&str, Class, BinaryOp); 18] = [
    ("+", Class::Arithmetic, BinaryOp::Add),
    ("-", Class::Arithmetic, BinaryOp::Subtract),
    ("*", Class::Arithmetic, BinaryOp::Multiply),
    ("/", Class::Arithmetic, BinaryOp::Divide),
    ("%", Class::Arithmetic, BinaryOp::Remainder),
    ("<<", Class::Shift, BinaryOp::ShiftLeft),
    (">>", Class::Shift, BinaryOp::ShiftRight),
    ("&", Class::Bitwise, BinaryOp::And),
    ("|", Class::Bitwise, BinaryOp::Or),
    ("^", Class::Bitwise, BinaryOp::Xor),
    ("<", Class::Order, BinaryOp::Less),
    (">", Class::Order, BinaryOp::Greater),
    ("<=", Class::Order, BinaryOp::LessEqual),
    (">=", Class::Order, BinaryOp::GreaterEqual),
    ("==", Class::Equality, BinaryOp::Equal),
    ("!=", Class::Equality, BinaryOp::NotEqual),
    ("&&", Class::Logical, BinaryOp::And),
    ("||", Class::Logical, BinaryOp::Or),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Negate,
    Not,
    Complement,
    Increment,
    Decrement,
}

/// In the order of [`Unary`].
const UNARY_SPELLINGS: [&str; 6] = ["+", "-", "!", "~", "++", "--"];

/// The shape that two operands meet in: a scalar spreads, and the larger of two others is cut.
fn common_shape(a: Numeric, b: Numeric) -> Option<Numeric> {
    Some(match (a.form, b.form) {
        _ if a.count() == 1 && b.count() == 1 => Numeric { form: a.form.max(b.form), ..a },
        _ if a.count() == 1 => b,
        _ if b.count() == 1 => a,
        _ if a.form == b.form => Numeric { rows: a.rows.min(b.rows), columns: a.columns.min(b.columns), ..a },
        _ if a.count() != b.count() && (a.is_grid() || b.is_grid()) => return None,
        _ if a.count() <= b.count() => a,
        _ => b,
    })
}

impl Front<'_> {
    pub(crate) fn number_of(&mut self, term: Term) -> Checked<Numeric> {
        self.types.numeric(term.ty).map_or_else(|| self.mismatch(term, "a scalar, a vector or a matrix"), Ok)
    }

    /// The type that numbers meet in. It is a literal's only if they all are literals.
    pub(crate) fn common_type(&mut self, terms: &[Term]) -> Checked<Numeric> {
        let mut common = self.number_of(terms[0])?;
        let mut are_literals = common.base.is_literal();
        for term in &terms[1..] {
            let next = self.number_of(*term)?;
            are_literals &= next.base.is_literal();
            let Some(shape) = common_shape(common, next) else {
                return self.fail(format!(
                    "`{}` and `{}` have no shape in common",
                    self.show(common.ty()),
                    self.show(term.ty)
                ));
            };
            common = shape.with_base(common.base.max(next.base));
        }
        Ok(if are_literals { common } else { self.settled_type(common, terms) })
    }

    /// `common` with the type that the literals among `terms` need, if it has a literal's.
    #[inline]
    pub(crate) fn settled_type(&self, common: Numeric, terms: &[Term]) -> Numeric {
        let settled = |term: &Term| self.types.base(term.ty).map(|base| self.settled_base(*term, base));
        match common.base.is_literal() {
            true => common.with_base(terms.iter().filter_map(settled).max().unwrap_or(Base::Int)),
            false => common,
        }
    }

    /// An operand in the type that it meets the other in. A scalar stays one, since lowering spreads it.
    #[inline]
    fn operand(&mut self, term: Term, common: Numeric) -> Checked<Term> {
        match self.types.numeric(term.ty) {
            Some(own) if own.count() == 1 => Ok(self.with_base(term, common.base)),
            _ => self.convert(term, common.ty()),
        }
    }

    pub(crate) fn binary(&mut self, operator: Operator, left: Term, right: Term) -> Checked<Term> {
        let (spelling, class, op) = OPERATORS[operator as usize];
        let (Some(own), Some(other)) = (self.types.numeric(left.ty), self.types.numeric(right.ty)) else {
            return self.aggregate_operator(operator, left, right);
        };
        if matches!(class, Class::Shift | Class::Bitwise) && (own.base.is_float() || other.base.is_float()) {
            return self.fail(format!(
                "`{spelling}` takes integers, not `{}` and `{}`",
                self.show(left.ty),
                self.show(right.ty)
            ));
        }
        let common = self.common_type(&[left, right])?;
        let base = match class {
            Class::Logical => return self.logical(operator, [left, right], common),
            Class::Shift if own.base.is_literal() && common.count() == 1 && self.is_constant(right) => own.base,
            Class::Shift => self.settled_base(left, own.base),
            _ => common.base,
        };
        let is_counted = base == Base::Bool && !matches!(class, Class::Bitwise | Class::Equality);
        let common = common.with_base(if is_counted { Base::Int } else { base });
        let (first, mut second) = (self.operand(left, common)?, self.operand(right, common)?);
        if class == Class::Shift {
            let mask = self.constant(common.base.ty(), &[u64::from(common.base.scalar().width() - 1)]);
            second = self.add(ExprKind::Binary(BinaryOp::And, second.id, mask.id), second.ty);
        }
        let ty = if matches!(class, Class::Order | Class::Equality) { common.with_base(Base::Bool) } else { common };
        let result = self.add(ExprKind::Binary(op, first.id, second.id), ty.ty());
        if common.base.is_literal() && !self.is_constant(result) {
            let (left, right) = (self.settle(left), self.settle(right));
            return self.binary(operator, left, right);
        }
        Ok(result)
    }

    /// `&&` and `||`. HLSL 2021 has them stop early, and so takes only scalars.
    fn logical(&mut self, operator: Operator, operands: [Term; 2], common: Numeric) -> Checked<Term> {
        let is_and = operator == Operator::LogicalAnd;
        if self.options.version < 2021 {
            return self.each_boolean(if is_and { Operator::And } else { Operator::Or }, operands);
        } else if common.count() > 1 {
            let message = format!("in HLSL 2021, `{}` takes only scalars", OPERATORS[operator as usize].0);
            return self
                .fail_with_help(message, format!("for vectors, use `{}(a, b)`", if is_and { "and" } else { "or" }));
        }
        let [left, right] = operands.map(|operand| self.with_base(operand, Base::Bool));
        Ok(self.add(
            ExprKind::Binary(if is_and { BinaryOp::AndThen } else { BinaryOp::OrElse }, left.id, right.id),
            Ty::BOOL,
        ))
    }

    /// A bitwise operator on the truth of each component.
    pub(crate) fn each_boolean(&mut self, operator: Operator, operands: [Term; 2]) -> Checked<Term> {
        let [left, right] = operands.map(|operand| self.with_base(operand, Base::Bool));
        self.binary(operator, left, right)
    }

    /// The method that overloads an operator for `ty`.
    pub(crate) fn operator_method(&self, ty: Ty, spelling: &str) -> Option<Name> {
        self.types.record(ty)?;
        let name = Name { symbol: self.session.names.get(&format!("operator{spelling}"))?, span: self.here };
        self.is_method(ty, name).then_some(name)
    }

    pub(crate) fn conversion_operator_to(&self, from: Ty, to: Ty) -> Option<Name> {
        self.types.record(from).and_then(|_| self.operator_method(from, &format!(" {}", self.show(to))))
    }

    fn aggregate_operator(&mut self, operator: Operator, left: Term, right: Term) -> Checked<Term> {
        let (spelling, class, _) = OPERATORS[operator as usize];
        if let Some(name) = self.operator_method(left.ty, spelling) {
            return self.call_method(left, name, &[], &[right]);
        }
        let is_comparable = left.ty == right.ty && self.lowered_scalars(left.ty).is_some();
        if class == Class::Equality && is_comparable && self.options.follows_glslang() {
            let op = if operator == Operator::Equal { BinaryOp::Same } else { BinaryOp::Different };
            return Ok(self.add(ExprKind::Binary(op, left.id, right.id), Ty::BOOL));
        }
        self.fail(format!("`{spelling}` cannot take `{}` and `{}`", self.show(left.ty), self.show(right.ty)))
    }

    pub(crate) fn unary(&mut self, operator: Unary, operand: Term) -> Checked<Term> {
        let spelling = UNARY_SPELLINGS[operator as usize];
        if let Some(name) = self.operator_method(operand.ty, spelling) {
            return self.call_method(operand, name, &[], &[]);
        }
        let own = self.number_of(operand)?.base;
        let counted = if own == Base::Bool { Base::Int } else { own };
        let (op, base) = match operator {
            Unary::Increment => return self.step(Operator::Add, operand, false),
            Unary::Decrement => return self.step(Operator::Subtract, operand, false),
            Unary::Plus => return Ok(self.with_base(operand, counted).read_only()),
            Unary::Complement if own.is_float() => return self.mismatch(operand, "an integer"),
            Unary::Negate => (UnaryOp::Negate, counted),
            Unary::Complement => (UnaryOp::Not, counted),
            Unary::Not => (UnaryOp::Not, Base::Bool),
        };
        let operand = self.with_base(operand, base);
        Ok(self.add(ExprKind::Unary(op, operand.id), operand.ty))
    }

    /// `?:`. HLSL 2021 evaluates one arm, and so takes only a scalar condition.
    pub(crate) fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Checked<Term> {
        let is_scalar = self.number_of(condition)?.count() == 1;
        let are_numbers = [then, otherwise].iter().all(|arm| self.types.numeric(arm.ty).is_some());
        let is_fixed = |term: &Term| self.program[term.id].constness != Constness::Runtime;
        let is_lazy = self.options.version >= 2021 || !are_numbers || [condition, then, otherwise].iter().all(is_fixed);
        if !is_scalar && self.options.version >= 2021 {
            return self.fail_with_help(
                "in HLSL 2021, the condition of `?:` must be a scalar",
                "for vectors, use `select(c, a, b)`",
            );
        } else if !is_scalar || !is_lazy {
            return self.select(condition, then, otherwise);
        }
        let ty = match are_numbers {
            _ if then.ty == otherwise.ty && !self.types.base(then.ty).is_some_and(Base::is_literal) => then.ty,
            true if self.is_constant(condition) => self.common_type(&[then, otherwise])?.ty(),
            true => {
                self.common_type(&[then, otherwise]).map(|common| self.settled_type(common, &[then, otherwise]))?.ty()
            }
            false if self.cost(otherwise.ty, then.ty).is_some() => then.ty,
            false => otherwise.ty,
        };
        let condition = self.with_base(condition, Base::Bool);
        let (then, otherwise) = (self.convert(then, ty)?, self.convert(otherwise, ty)?);
        Ok(self.add(ExprKind::Conditional(condition.id, then.id, otherwise.id), ty))
    }

    /// Evaluates all three, and chooses component by component.
    pub(crate) fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Checked<Term> {
        if self.types.numeric(then.ty).is_none() && self.number_of(condition)?.form == Form::Scalar {
            return self.choose(condition, then, otherwise);
        }
        let base =
            self.common_type(&[then, otherwise]).map(|common| self.settled_type(common, &[then, otherwise]))?.base;
        let common = self.common_type(&[condition, then, otherwise])?.with_base(base);
        let condition = self.convert(condition, common.with_base(Base::Bool).ty())?;
        let operands = [condition, self.convert(then, common.ty())?, self.convert(otherwise, common.ty())?];
        self.by_rows(common, &operands, &mut |this, rows| Ok(this.instruction(Op::Select, rows[1].ty, rows)))
    }

    /// Applies an operation on vectors to operands of the shape `shape`, row by row if they are matrices.
    pub(crate) fn by_rows(
        &mut self,
        shape: Numeric,
        operands: &[Term],
        operation: &mut dyn FnMut(&mut Self, &[Term]) -> Checked<Term>,
    ) -> Checked<Term> {
        if !shape.is_grid() {
            return operation(self, operands);
        }
        let wholes: Terms = operands.iter().map(|operand| self.share(*operand)).collect();
        let mut rows = Terms::new();
        for index in 0..shape.rows {
            let row_of = |whole: &Term| match self.types.numeric(whole.ty).filter(|numeric| numeric.is_grid()) {
                Some(numeric) => self.part(*whole, index, numeric.base.vector(numeric.columns)),
                None => *whole,
            };
            let parts: Terms = wholes.iter().map(row_of).collect();
            rows.push(operation(self, &parts)?);
        }
        let base = self.number_of(rows[0])?.base;
        Ok(self.compose(shape.with_base(base).ty(), &rows))
    }
}
