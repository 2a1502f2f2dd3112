//! The mathematical intrinsics that are more than one instruction, or have rules of their own for shapes.

use scoria_lower::{BinaryOp, ExprKind};
use scoria_spirv::{GlslStd450 as Std, Op};

use super::Domain;
use crate::check::{Operator, Term, Terms, Unary, ids};
use crate::front::{Checked, Front};
use crate::types::{Base, Form, Numeric, Ty};

impl Front<'_> {
    /// `left op right`, for a whole number on the right.
    pub(crate) fn with_integer(&mut self, left: Term, operator: Operator, right: i64) -> Checked<Term> {
        let right = self.literal_integer(right);
        self.binary(operator, left, right)
    }

    /// `value` in every component of `ty`.
    fn filled(&mut self, ty: Ty, value: f64) -> Checked<Term> {
        let value = self.literal_float(value);
        self.convert(value, ty)
    }

    /// Applies `rule` to each scalar of operands that have one type.
    pub(super) fn each_scalar(
        &mut self,
        operands: &[Term],
        rule: &dyn Fn(&mut Self, &[Term]) -> Checked<Term>,
    ) -> Checked<Term> {
        let numeric = self.number_of(operands[0])?;
        let mut results = Terms::new();
        for index in 0..numeric.count() {
            let scalars: Terms = operands.iter().map(|operand| self.component_of(*operand, numeric, index)).collect();
            results.push(rule(self, &scalars)?);
        }
        let base = self.number_of(results[0])?.base;
        Ok(self.compose(numeric.with_base(base).ty(), &results))
    }

    /// The same bits as a type of the same size.
    pub(crate) fn bitcast(&mut self, value: Term, to: Ty) -> Term {
        match self.types.lowered(value.ty) == self.types.lowered(to) {
            true => self.cast(value, to).unwrap_or(value),
            false => self.instruction(Op::Bitcast, to, &[value]),
        }
    }

    pub(crate) fn transpose(&mut self, matrix: Term) -> Checked<Term> {
        let matrix = self.settle(matrix);
        let shape = self.number_of(matrix)?;
        let ty = shape.base.matrix(shape.columns, shape.rows);
        if !shape.is_grid() {
            return Ok(Term { ty, ..matrix });
        } else if shape.base.is_float() {
            return Ok(self.instruction(Op::Transpose, ty, &[matrix]));
        }
        let cells = self.split(matrix)?;
        let moved =
            (0..shape.count()).map(|index| cells[(index % shape.rows * shape.columns + index / shape.rows) as usize]);
        Ok(self.compose(ty, &moved.collect::<Terms>()))
    }

    /// A vector, or a matrix of one row or column as one.
    fn as_vector(&mut self, value: Term) -> Checked<Term> {
        let numeric = self.number_of(value)?;
        if numeric.is_grid() {
            return self.mismatch(value, "a scalar or a vector");
        }
        Ok(if numeric.form == Form::Matrix {
            Term { ty: numeric.base.vector(numeric.count()), ..value }
        } else {
            value
        })
    }

    fn vectors(&mut self, domain: Domain, arguments: &[Term]) -> Checked<(Numeric, Terms)> {
        let vectors = arguments.iter().map(|argument| self.as_vector(*argument)).collect::<Checked<Terms>>()?;
        self.unify(domain, &vectors)
    }

    fn fold_with(&mut self, operator: Operator, terms: &[Term]) -> Checked<Term> {
        terms[1..].iter().try_fold(terms[0], |all, next| self.binary(operator, all, *next))
    }

    /// The low and the high halves of 64-bit integers.
    fn halves(&mut self, value: Term) -> Checked<[Term; 2]> {
        let high = self.with_integer(value, Operator::ShiftRight, 32)?;
        Ok([value, high].map(|half| self.with_base(half, Base::Uint)))
    }

    /// Integers that are not 64 bits wide, as 32 bits without their sign's extension.
    fn zero_extended(&mut self, value: Term, base: Base) -> Term {
        let unsigned = self.with_base(value, base.unsigned().unwrap_or(Base::Uint));
        self.with_base(unsigned, Base::Uint)
    }
}

pub(super) fn abs(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    Ok(match front.number_of(operands[0])?.base {
        base if base.is_float() => front.standard(Std::FAbs, operands[0].ty, operands),
        base if base.scalar().is_signed() => front.standard(Std::SAbs, operands[0].ty, operands),
        _ => operands[0],
    })
}

pub(super) fn sign(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let sign = match front.number_of(operands[0])?.base {
        base if base.is_float() => front.standard(Std::FSign, operands[0].ty, operands),
        base if base.scalar().is_signed() => front.standard(Std::SSign, operands[0].ty, operands),
        _ => front.with_base(operands[0], Base::Bool),
    };
    Ok(front.with_base(sign, Base::Int))
}

pub(super) fn saturate(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let ty = operands[0].ty;
    let operands = [operands[0], front.filled(ty, 0.0)?, front.filled(ty, 1.0)?];
    Ok(front.standard(Std::FClamp, ty, &operands))
}

pub(super) fn rcp(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let one = front.literal_float(1.0);
    front.binary(Operator::Divide, one, operands[0])
}

pub(super) fn log10(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let (logarithm, scale) =
        (front.standard(Std::Log2, operands[0].ty, operands), front.literal_float(std::f64::consts::LOG10_2));
    front.binary(Operator::Multiply, logarithm, scale)
}

pub(super) fn ldexp(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let scale = front.standard(Std::Exp2, operands[1].ty, &operands[1..]);
    front.binary(Operator::Multiply, operands[0], scale)
}

pub(super) fn mad(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    if front.number_of(operands[0])?.base.is_float() {
        return Ok(front.standard(Std::Fma, operands[0].ty, operands));
    }
    let product = front.binary(Operator::Multiply, operands[0], operands[1])?;
    front.binary(Operator::Add, product, operands[2])
}

pub(super) fn isfinite(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let ty = front.number_of(operands[0])?.with_base(Base::Bool).ty();
    let [is_nan, is_infinite] = [Op::IsNan, Op::IsInf].map(|op| front.instruction(op, ty, operands));
    let is_either = front.binary(Operator::Or, is_nan, is_infinite)?;
    front.unary(Unary::Not, is_either)
}

pub(super) fn isnormal(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let smallest = match front.number_of(operands[0])?.base {
        Base::Float16 => 1.0 / 16384.0,
        Base::Double => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    };
    let (size, smallest) = (abs(front, operands)?, front.literal_float(smallest));
    let (is_large, is_finite) = (front.binary(Operator::GreaterEqual, size, smallest)?, isfinite(front, operands)?);
    front.binary(Operator::And, is_large, is_finite)
}

pub(super) fn sincos(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let mut steps = Terms::from_slice(&[front.share(arguments[0])]);
    for (instruction, target) in [(Std::Sin, arguments[1]), (Std::Cos, arguments[2])] {
        let value = front.each(
            Domain::Single,
            super::Operation::Standard(scoria_lower::ByClass::all(instruction)),
            &steps[..1],
        )?;
        steps.push(front.assign(target, value)?);
    }
    steps.push(front.nothing());
    Ok(front.in_order(&steps[1..]))
}

/// `frexp` or `modf`, which give one part of a number and store the other.
pub(super) fn decompose(front: &mut Front<'_>, instruction: Std, arguments: &[Term]) -> Checked<Term> {
    let (shape, operands) = front.unify(Domain::Float, &arguments[..1])?;
    let mut stored = Terms::new();
    let given = front.by_rows(shape, &operands, &mut |front, rows| {
        let row = front.number_of(rows[0])?;
        let second = if instruction == Std::FrexpStruct { row.with_base(Base::Int) } else { row };
        let operands = front.program.list(&ids(rows));
        let [first, second] = front.struct_result(ExprKind::Standard(instruction, operands), [row.ty(), second.ty()]);
        stored.push(front.with_base(second, row.base));
        Ok(first)
    })?;
    let stored = if shape.is_grid() { front.compose(shape.ty(), &stored) } else { stored[0] };
    let (given, store) = (front.share(given), front.assign(arguments[1], stored)?);
    Ok(front.in_order(&[given, store, given]))
}

/// `any` or `all`.
pub(super) fn gather(front: &mut Front<'_>, op: Op, value: Term) -> Checked<Term> {
    let (shape, truths) = (front.number_of(value)?, front.with_base(value, Base::Bool));
    if shape.count() == 1 {
        return Ok(Term { ty: Ty::BOOL, ..truths });
    } else if !shape.is_grid() {
        return Ok(front.instruction(op, Ty::BOOL, &[truths]));
    }
    let truths = front.share(truths);
    let rows: Terms = (0..shape.rows).map(|row| front.part(truths, row, Base::Bool.vector(shape.columns))).collect();
    let rows = front.fold_with(if op == Op::All { Operator::And } else { Operator::Or }, &rows)?;
    gather(front, op, rows)
}

pub(super) fn clip(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let (_, operands) = front.unify(Domain::Float, arguments)?;
    let is_negative = front.with_integer(operands[0], Operator::Less, 0)?;
    let (condition, discard, nothing) = (gather(front, Op::Any, is_negative)?, front.discard(), front.nothing());
    Ok(front.add(ExprKind::Conditional(condition.id, discard.id, nothing.id), Ty::VOID))
}

/// `length` or `distance`.
pub(super) fn measure(front: &mut Front<'_>, instruction: Std, arguments: &[Term]) -> Checked<Term> {
    let (common, operands) = front.vectors(Domain::Float, arguments)?;
    Ok(front.standard(instruction, common.base.ty(), &operands))
}

pub(super) fn cross(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let ty = front.type_within(Domain::Float, arguments)?.base.vector(3);
    let operands = [front.convert(arguments[0], ty)?, front.convert(arguments[1], ty)?];
    Ok(front.standard(Std::Cross, ty, &operands))
}

pub(super) fn refract(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let (common, mut operands) = front.vectors(Domain::Float, &arguments[..2])?;
    operands.push(front.convert(arguments[2], common.base.ty())?);
    Ok(front.standard(Std::Refract, common.ty(), &operands))
}

pub(super) fn dot(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let (common, operands) = front.vectors(Domain::Number, arguments)?;
    if common.base.is_float() && common.count() > 1 {
        return Ok(front.instruction(Op::Dot, common.base.ty(), &operands));
    }
    let products = front.binary(Operator::Multiply, operands[0], operands[1])?;
    let products = front.split(products)?;
    front.fold_with(Operator::Add, &products)
}

pub(super) fn determinant(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let (shape, operands) = front.unify(Domain::Float, arguments)?;
    match shape {
        _ if shape.count() == 1 => Ok(Term { ty: shape.base.ty(), ..operands[0] }),
        _ if shape.rows == shape.columns => Ok(front.standard(Std::Determinant, shape.base.ty(), &operands)),
        _ => front.mismatch(arguments[0], "a square matrix"),
    }
}

/// The product of linear algebra. A vector is a row on the left and a column on the right.
pub(super) fn mul(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let (left, right) = (front.number_of(arguments[0])?, front.number_of(arguments[1])?);
    let is_scalar = |it: Numeric| {
        it.count() == 1 && (it.form == Form::Scalar || left.form != Form::Matrix || right.form != Form::Matrix)
    };
    if is_scalar(left) || is_scalar(right) {
        return front.binary(Operator::Multiply, arguments[0], arguments[1]);
    } else if (left.form, right.form) == (Form::Vector, Form::Vector) {
        return dot(front, arguments);
    }
    let base = Some(left.base.max(right.base)).filter(|base| *base != Base::Bool).unwrap_or(Base::Int);
    let (height, columns) = if right.form == Form::Vector { (right.columns, 1) } else { (right.rows, right.columns) };
    let (rows, inner) = (left.rows, left.columns.min(height));
    let first = front.convert(arguments[0], Numeric { base, columns: inner, ..left }.ty())?;
    let second = front.convert(
        arguments[1],
        if right.form == Form::Vector { base.vector(inner) } else { base.matrix(inner, columns) },
    )?;
    let ty = if left.form == right.form { base.matrix(rows, columns) } else { base.vector(rows * columns) };
    if base.is_float() && inner > 1 && rows * columns > 1 {
        // SPIR-V holds the transposes, so it multiplies in the other order. Effects keep theirs.
        let is_ordered = front.has_effects(first) || front.has_effects(second);
        let first = if is_ordered { front.share(first) } else { first };
        let product = front.add(ExprKind::Binary(BinaryOp::Product, second.id, first.id), ty);
        return Ok(if is_ordered { front.then(first, product) } else { product });
    }
    let (first, second) = (front.split(first)?, front.split(second)?);
    let mut cells = Terms::new();
    for cell in 0..rows * columns {
        let term = |step| {
            front.binary(
                Operator::Multiply,
                first[(cell / columns * inner + step) as usize],
                second[(step * columns + cell % columns) as usize],
            )
        };
        let terms = (0..inner).map(term).collect::<Checked<Terms>>()?;
        cells.push(front.fold_with(Operator::Add, &terms)?);
    }
    Ok(front.compose(ty, &cells))
}

/// `asfloat` and its like.
pub(super) fn reinterpret(front: &mut Front<'_>, value: Term, to: Base) -> Checked<Term> {
    let shape = front.number_of(value)?;
    let from = match (shape.base, to.size()) {
        (Base::LiteralFloat, 2) => Base::Float16,
        (Base::LiteralInt, 2) => Base::Uint16,
        (base, 4) if base.is_literal() || base.size() == 2 || base.is_relaxed() || base == Base::Bool => {
            base.standard()
        }
        (base, size) if base.size() == size => base,
        _ => return front.mismatch(value, &format!("components of {} bits", to.size() * 8)),
    };
    let value = front.with_base(value, from);
    front.by_rows(shape, &[value], &mut |front, rows| {
        let ty = front.number_of(rows[0])?.with_base(to).ty();
        Ok(front.bitcast(rows[0], ty))
    })
}

/// With three arguments, it takes doubles apart.
pub(super) fn asuint(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let &[value, low, high] = arguments else {
        front.require_count("asuint", (1, 1), arguments.len())?;
        return reinterpret(front, arguments[0], Base::Uint);
    };
    let (_, operands) = front.unify(Domain::Only(Base::Double), &[value])?;
    let (value, mut steps) = (front.share(operands[0]), Terms::new());
    for (index, target) in [low, high].into_iter().enumerate() {
        let half = front.each_scalar(&[value], &|front, scalars| {
            let both = front.bitcast(scalars[0], Base::Uint.vector(2));
            Ok(front.part(both, index as u32, Ty::UINT))
        })?;
        steps.push(front.assign(target, half)?);
    }
    steps.push(front.nothing());
    Ok(front.in_order(&steps))
}

pub(super) fn asdouble(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    front.each_scalar(operands, &|front, halves| {
        let both = front.compose(Base::Uint.vector(2), halves);
        Ok(front.bitcast(both, Base::Double.ty()))
    })
}

pub(super) fn f16tof32(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    front.each_scalar(operands, &|front, scalars| {
        let both = front.standard(Std::UnpackHalf2x16, Base::Float.vector(2), scalars);
        Ok(front.part(both, 0, Ty::FLOAT))
    })
}

pub(super) fn f32tof16(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    front.each_scalar(operands, &|front, scalars| {
        let zero = front.constant(Ty::FLOAT, &[0]);
        let both = front.compose(Base::Float.vector(2), &[scalars[0], zero]);
        Ok(front.standard(Std::PackHalf2x16, Ty::UINT, &[both]))
    })
}

// Vulkan counts and finds bits only in 32-bit integers.

pub(super) fn countbits(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let base = front.number_of(operands[0])?.base;
    let words = if base.size() == 8 {
        front.halves(operands[0])?.to_vec()
    } else {
        vec![front.zero_extended(operands[0], base)]
    };
    let counts: Terms = words.iter().map(|word| front.instruction(Op::BitCount, word.ty, &[*word])).collect();
    front.fold_with(Operator::Add, &counts)
}

pub(super) fn reversebits(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let base = front.number_of(operands[0])?.base;
    let reversed = |front: &mut Front<'_>, word: Term| front.instruction(Op::BitReverse, word.ty, &[word]);
    if base.size() < 8 {
        let word = front.zero_extended(operands[0], base);
        let word = reversed(front, word);
        let moved = if base.size() == 2 { front.with_integer(word, Operator::ShiftRight, 16)? } else { word };
        return Ok(front.with_base(moved, if base.size() == 2 { Base::Uint16 } else { Base::Uint }));
    }
    let [high, low] = front.halves(operands[0])?.map(|half| {
        let half = reversed(front, half);
        front.with_base(half, Base::Uint64)
    });
    let high = front.with_integer(high, Operator::ShiftLeft, 32)?;
    front.binary(Operator::Or, high, low)
}

pub(super) fn firstbitlow(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    find_bit(front, Std::FindILsb, operands[0])
}

pub(super) fn firstbithigh(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    let base = front.number_of(operands[0])?.base;
    if !base.scalar().is_signed() {
        return find_bit(front, Std::FindUMsb, operands[0]);
    } else if base.size() < 8 {
        let word = front.with_base(operands[0], Base::Int);
        let found = front.standard(Std::FindSMsb, word.ty, &[word]);
        return Ok(front.with_base(found, Base::Uint));
    }
    // The first bit that differs from the sign.
    let signs = front.with_integer(operands[0], Operator::ShiftRight, 63)?;
    let differences = front.binary(Operator::Xor, operands[0], signs)?;
    let differences = front.share(differences);
    find_bit(front, Std::FindUMsb, differences)
}

fn find_bit(front: &mut Front<'_>, instruction: Std, value: Term) -> Checked<Term> {
    let base = front.number_of(value)?.base;
    if base.size() < 8 {
        let word = front.zero_extended(value, base);
        return Ok(front.standard(instruction, word.ty, &[word]));
    }
    // Finding nothing gives all ones: the most as an unsigned number, and the least as a signed one.
    let [low, high] = front.halves(value)?.map(|half| front.standard(instruction, half.ty, &[half]));
    let high = front.with_integer(high, Operator::Or, 32)?;
    Ok(front.standard(if instruction == Std::FindILsb { Std::UMin } else { Std::SMax }, low.ty, &[low, high]))
}
