//! The values of constants, with each specialization constant at its default.

use rustc_hash::FxHashMap;
use scoria_ir::eval::{self, Scalar};
use scoria_spirv::Op;

/// A number that a module gives by a literal or by a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    /// None for an expression that reflection cannot evaluate.
    pub value: Option<u32>,
    /// The id of its instruction, if specialization can change the value.
    pub specialized_by: Option<u32>,
}

#[derive(Clone, Debug)]
enum Value {
    Scalar(Scalar, u64),
    /// The ids of its parts.
    Composite(Vec<u32>),
}

#[derive(Debug, Default)]
pub(super) struct Constants {
    /// Each with whether specialization can change it.
    values: FxHashMap<u32, (Value, bool)>,
}

impl Constants {
    /// Records the constant `id`, of the type `scalar` if it has a scalar type.
    pub(super) fn define(&mut self, op: Op, id: u32, scalar: Option<Scalar>, operands: &[u32]) {
        let is_fixed = matches!(
            op,
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull | Op::ConstantComposite
        );
        if let Some(value) = self.evaluate(op, scalar, operands) {
            self.values.insert(id, (value, !is_fixed));
        }
    }

    /// Gives a specialization constant a value other than its default.
    pub(super) fn set(&mut self, id: u32, scalar: Scalar, bits: u64) {
        self.values.insert(id, (Value::Scalar(scalar, scalar.truncate(bits)), true));
    }

    fn evaluate(&self, op: Op, scalar: Option<Scalar>, operands: &[u32]) -> Option<Value> {
        let bits = match (op, operands) {
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => return Some(Value::Composite(operands.to_vec())),
            (Op::SpecConstantOp, [inner, rest @ ..]) => return self.operate(Op(*inner as u16), scalar, rest),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => 1,
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull, _) => 0,
            (Op::Constant | Op::SpecConstant, &[low]) => low.into(),
            (Op::Constant | Op::SpecConstant, &[low, high]) => u64::from(high) << 32 | u64::from(low),
            _ => return None,
        };
        scalar.map(|scalar| Value::Scalar(scalar, scalar.truncate(bits)))
    }

    fn operate(&self, op: Op, result: Option<Scalar>, operands: &[u32]) -> Option<Value> {
        let copy = |id: u32| self.values.get(&id).map(|(value, _)| value.clone());
        let bits = match (op, operands) {
            (Op::CompositeExtract, [composite, indices @ ..]) => {
                return copy(
                    indices.iter().try_fold(*composite, |id, &index| self.parts(id).get(index as usize).copied())?,
                );
            }
            (Op::Select, &[condition, a, b]) => return copy(if self.scalar(condition)?.1 != 0 { a } else { b }),
            (_, &[a]) => self.scalar(a).and_then(|(from, bits)| eval::unary(op, from, result?, bits))?,
            (_, &[a, b]) => self.scalar(a).and_then(|(ty, bits)| eval::binary(op, ty, bits, self.scalar(b)?.1))?,
            _ => return None,
        };
        result.map(|scalar| Value::Scalar(scalar, bits))
    }

    pub(super) fn scalar(&self, id: u32) -> Option<(Scalar, u64)> {
        if let (Value::Scalar(scalar, bits), _) = self.values.get(&id)? { Some((*scalar, *bits)) } else { None }
    }

    pub(super) fn parts(&self, id: u32) -> &[u32] {
        if let Some((Value::Composite(parts), _)) = self.values.get(&id) { parts } else { &[] }
    }

    pub(super) fn get(&self, id: u32) -> Constant {
        let is_fixed = self.values.get(&id).is_some_and(|&(_, can_change)| !can_change);
        let value = self.scalar(id).map(|(_, bits)| bits.try_into().unwrap_or(u32::MAX));
        Constant { value, specialized_by: (!is_fixed).then_some(id) }
    }
}
