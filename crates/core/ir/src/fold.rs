//! Constant folding: the scalar evaluator, applied to the module's constants of any shape.

use scoria_spirv::{GlslStd450, Op};
use smallvec::SmallVec;

use crate::eval::{self, Components, Grid, Scalar};
use crate::{ExtSet, Module, Operand, Type, TypeKind, Value, Values};

/// The largest null array that is spelled out in order to change one element.
const MOST_PARTS_TO_EXPAND: u32 = 256;

/// A constant scalar, vector or matrix, taken apart.
pub struct Numbers {
    pub scalar: Scalar,
    pub rows: usize,
    /// Column after column. There is at least one.
    pub components: Components,
}

impl Numbers {
    /// A scalar stands for every component.
    fn lane(&self, index: usize) -> u64 {
        self.components[index.min(self.components.len() - 1)]
    }
}

impl Module {
    /// The constant that an instruction computes, if its value operands are all constants and it is
    /// one that the evaluator knows. It rounds to nearest and keeps denormals.
    pub fn fold(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Option<Value> {
        if let Some((scalar, bits)) = self.fold_two_scalars(op, ty, operands) {
            return Some(self.const_scalar(scalar, bits));
        }
        let args: Values = operands.iter().filter_map(|operand| operand.value()).collect();
        if !args.iter().all(|&arg| self.is_constant(arg)) {
            return None;
        }
        let literals = || operands.iter().filter_map(|operand| operand.literal());
        match (op, &args[..]) {
            (Op::CopyObject, &[value]) => Some(value),
            (Op::Select, &[condition, a, b]) if self[condition].ty == Type::BOOL => {
                Some(if self.as_bool(condition)? { a } else { b })
            }
            (Op::CompositeExtract, &[whole]) => {
                literals().try_fold(whole, |whole, index| self.const_part(whole, index))
            }
            (Op::CompositeInsert, &[part, whole]) => {
                self.fold_insert(whole, &literals().collect::<SmallVec<[u32; 4]>>(), part)
            }
            (Op::VectorExtractDynamic, &[whole, index]) => self.const_part(whole, self.as_u32(index)?),
            (Op::VectorInsertDynamic, &[whole, part, index]) => self.fold_insert(whole, &[self.as_u32(index)?], part),
            (Op::CompositeConstruct, _) if !matches!(self[ty], TypeKind::Vector { .. } | TypeKind::Other { .. }) => {
                Some(self.const_composite(ty, &args))
            }
            (Op::CompositeConstruct, &[fill])
                if matches!(
                    self[ty],
                    TypeKind::Other { op: Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, .. }
                ) =>
            {
                Some(self.const_composite(ty, &[fill]))
            }
            (Op::CopyLogical, &[value]) => self.fold_copy(ty, value),
            _ => {
                let (result, count) = self.shape(ty).map(|(scalar, rows, columns)| (scalar, rows * columns))?;
                let args = args.iter().map(|&arg| self.numbers(arg)).collect::<Option<SmallVec<[Numbers; 3]>>>()?;
                let components = match (op, operands) {
                    (Op::ExtInst, &[Operand::Set(ExtSet::GLSL), Operand::Literal(number), ..]) => {
                        fold_glsl(GlslStd450(number), count, &args)?
                    }
                    (Op::CompositeConstruct, _) => args.iter().flat_map(|arg| &arg.components).copied().collect(),
                    (Op::VectorShuffle, _) => {
                        let all: Components = args.iter().flat_map(|arg| &arg.components).copied().collect();
                        literals().map(|index| all.get(index as usize).copied().unwrap_or(0)).collect()
                    }
                    _ => fold_core(op, result, count, &args)?,
                };
                self.const_numbers(ty, &components)
            }
        }
    }

    /// Most folds are of indices and counters, which need no lists.
    fn fold_two_scalars(&self, op: Op, ty: Type, operands: &[Operand]) -> Option<(Scalar, u64)> {
        let &[Operand::Value(a), Operand::Value(b)] = operands else { return None };
        Some((self.as_scalar(ty)?, eval::binary(op, self.as_scalar(self[a].ty)?, self.as_bits(a)?, self.as_bits(b)?)?))
    }

    /// [`Module::fold`] for an instruction whose operands are all values.
    pub fn fold_op(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        self.fold(op, ty, &args.iter().map(|&arg| arg.into()).collect::<crate::Operands>())
    }

    /// [`Module::fold`] for an instruction of `GLSL.std.450`.
    pub fn fold_glsl(&mut self, inst: GlslStd450, ty: Type, args: &[Value]) -> Option<Value> {
        let head = [ExtSet::GLSL.into(), inst.0.into()];
        let operands: crate::Operands = head.into_iter().chain(args.iter().map(|&arg| arg.into())).collect();
        self.fold(Op::ExtInst, ty, &operands)
    }

    fn const_parts(&mut self, whole: Value) -> Option<Vec<Value>> {
        let count = self.part_count(self[whole].ty)?;
        if self[whole].op != Op::ConstantComposite && count > MOST_PARTS_TO_EXPAND {
            return None;
        }
        (0..count).map(|index| self.const_part(whole, index)).collect()
    }

    fn fold_insert(&mut self, whole: Value, path: &[u32], part: Value) -> Option<Value> {
        let Some((&index, rest)) = path.split_first() else { return Some(part) };
        let mut parts = self.const_parts(whole)?;
        let slot = parts.get_mut(index as usize)?;
        *slot = self.fold_insert(*slot, rest, part)?;
        Some(self.const_composite(self[whole].ty, &parts))
    }

    /// `value` as a constant of `ty`, which differs from its own type only in layout.
    fn fold_copy(&mut self, ty: Type, value: Value) -> Option<Value> {
        if self[value].ty == ty {
            return Some(value);
        }
        if self[value].op == Op::ConstantNull {
            return Some(self.const_null(ty));
        }
        let mut parts = self.const_parts(value)?;
        for (index, part) in parts.iter_mut().enumerate() {
            *part = self.fold_copy(self.part_type(ty, index as u32)?, *part)?;
        }
        Some(self.const_composite(ty, &parts))
    }

    /// The component type, rows and columns of a scalar, vector or matrix type.
    fn shape(&self, ty: Type) -> Option<(Scalar, usize, usize)> {
        let (column, columns) =
            if let TypeKind::Matrix { column, count } = self[ty] { (column, count) } else { (ty, 1) };
        self.lanes(column).map(|(scalar, rows)| (scalar, rows as usize, columns as usize))
    }

    fn numbers(&self, value: Value) -> Option<Numbers> {
        let (scalar, rows, columns) = self.shape(self[value].ty)?;
        let mut components = Components::new();
        for index in 0..columns {
            let column = if columns == 1 { value } else { self.arg(value, index)? };
            for row in 0..rows {
                components.push(self.lane_bits(column, row)?);
            }
        }
        (!components.is_empty()).then_some(Numbers { scalar, rows, components })
    }

    fn const_numbers(&mut self, ty: Type, components: &[u64]) -> Option<Value> {
        let TypeKind::Matrix { column, count } = self[ty] else { return self.const_lanes(ty, components) };
        let rows = self.lanes(column)?.1 as usize;
        let columns =
            components.chunks(rows).map(|lanes| self.const_lanes(column, lanes)).collect::<Option<Values>>()?;
        (columns.len() == count as usize).then(|| self.const_composite(ty, &columns))
    }
}

impl Module {
    /// An array's length with every specialization constant at its default, if that can be worked out.
    pub fn default_length(&self, length: Value) -> Option<u32> {
        const MOST_STEPS: u32 = 1 << 12;
        self.default_bits(length, &mut { MOST_STEPS })?.try_into().ok()
    }

    fn default_bits(&self, value: Value, steps: &mut u32) -> Option<u64> {
        let (Op::SpecConstantOp, [Operand::Literal(op), operands @ ..]) = (self[value].op, self.operands(value)) else {
            return self.held_bits(value);
        };
        *steps = steps.checked_sub(1)?;
        match (Op(*op as u16), operands) {
            (Op::CopyObject, &[Operand::Value(same)]) => self.default_bits(same, steps),
            (Op::CompositeExtract, &[Operand::Value(whole), Operand::Literal(index)])
                if self[whole].op != Op::SpecConstantOp =>
            {
                self.default_bits(self.arg(whole, index as usize)?, steps)
            }
            (op, _) => {
                let number = |operand: &Operand| {
                    let (scalar, bits) =
                        (self.as_scalar(self[operand.value()?].ty)?, self.default_bits(operand.value()?, steps)?);
                    Some(Numbers { scalar, rows: 1, components: Components::from_slice(&[bits]) })
                };
                let args = operands.iter().map(number).collect::<Option<Vec<Numbers>>>()?;
                fold_core(op, self.as_scalar(self[value].ty)?, 1, &args)?.first().copied()
            }
        }
    }
}

fn grids(args: &[Numbers]) -> SmallVec<[Grid; 3]> {
    args.iter().map(|arg| Grid::decode(arg.scalar, arg.rows, &arg.components)).collect()
}

/// The `count` components, of type `result`, that a core instruction gives for `args`.
pub fn fold_core(op: Op, result: Scalar, count: usize, args: &[Numbers]) -> Option<Components> {
    let each = |compute: &dyn Fn(usize) -> Option<u64>| (0..count).map(compute).collect::<Option<Components>>();
    match (op, args) {
        (Op::Bitcast, [a]) => Some(eval::bitcast(a.scalar, result, &a.components)),
        (Op::Any, [a]) => each(&|_| Some(a.components.contains(&1).into())),
        (Op::All, [a]) => each(&|_| Some((!a.components.contains(&0)).into())),
        (Op::Select, [condition, a, b]) => each(&|i| Some(if condition.lane(i) != 0 { a.lane(i) } else { b.lane(i) })),
        (Op::BitFieldInsert, [base, insert, offset, bits]) => {
            each(&|i| Some(eval::bit_field_insert(result, base.lane(i), insert.lane(i), offset.lane(0), bits.lane(0))))
        }
        (Op::BitFieldSExtract | Op::BitFieldUExtract, [base, offset, bits]) => each(&|i| {
            Some(eval::bit_field_extract(
                result,
                op == Op::BitFieldSExtract,
                base.lane(i),
                offset.lane(0),
                bits.lane(0),
            ))
        }),
        (_, [a]) => each(&|i| eval::unary(op, a.scalar, result, a.lane(i))),
        (_, [a, b]) => each(&|i| eval::binary(op, a.scalar, a.lane(i), b.lane(i))),
        _ => None,
    }
    .or_else(|| Some(eval::product(op, &grids(args))?.encode(result)))
}

/// The `count` components that an instruction of `GLSL.std.450` gives for `args`.
pub fn fold_glsl(inst: GlslStd450, count: usize, args: &[Numbers]) -> Option<Components> {
    let first = args.first()?;
    let lane = |arg: &Numbers, index: usize| match inst {
        GlslStd450::Ldexp if arg.scalar.is_int() => arg.scalar.sign_extend(arg.lane(index)) as u64,
        _ => arg.lane(index),
    };
    let lanes = |index: usize| [0, 1, 2].map(|position| args.get(position).map_or(0, |arg| lane(arg, index)));
    (0..count)
        .map(|index| eval::glsl(inst, first.scalar, lanes(index)))
        .collect::<Option<Components>>()
        .or_else(|| eval::packing(inst, &first.components))
        .or_else(|| Some(eval::geometry(inst, &grids(args))?.encode(first.scalar)))
}
