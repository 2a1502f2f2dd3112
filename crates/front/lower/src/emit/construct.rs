//! Constants, and putting composites together and taking them apart.

use scoria_ir::{self as ir, Flags, Operand, Operands, Value};
use scoria_spirv::Op;

use super::{Emitter, Values};
use crate::scalar::one;
use crate::{Expr, ExprId, Extent, Family, List, Shape, Swizzle, Type};

impl Emitter<'_> {
    /// The constant of type `ty` whose scalars start at `start`.
    pub(super) fn constant(&mut self, ty: Type, start: u32) -> Value {
        if let Some(scalar) = ty.as_scalar() {
            return self.b.const_scalar(scalar, self.program.scalar_pool[start as usize]);
        }
        let is_aggregate = ty.shape().is_none();
        if is_aggregate && let Some(known) = self.aggregates.get(&(start, ty)) {
            return *known;
        }
        let types = &self.program.types;
        let mut next = start;
        let part = |index| {
            let (part, first) = (types.part(ty, index), next);
            next += types.summary(part).components.unwrap_or(0);
            self.constant(part, first)
        };
        let parts: Values = (0..types.length(ty).and_then(Extent::nominal).unwrap_or(0)).map(part).collect();
        let ir_type = self.ty(ty);
        let constant = self.b.const_composite(ir_type, &parts);
        if is_aggregate {
            self.aggregates.insert((start, ty), constant);
        }
        constant
    }

    pub(super) fn composite(&mut self, ty: ir::Type, parts: &[Value]) -> Value {
        if self.in_constant {
            return self.b.const_composite(ty, parts);
        }
        let value = self.b.op(Op::CompositeConstruct, ty, parts);
        self.b[value].flags |= self.flags & Flags::RELAXED_PRECISION;
        value
    }

    pub(super) fn extract(&mut self, whole: Value, index: u32) -> Value {
        if self.b.is_global(whole)
            && let Some(part) = self.b.const_part(whole, index)
        {
            return part;
        }
        let (ty, operands) = (self.part_type(self.b.type_of(whole), index), [whole.into(), index.into()]);
        match self.in_constant {
            true => self.b.spec_op(Op::CompositeExtract, ty, &operands),
            false => self.b.inst(Op::CompositeExtract, ty, &operands),
        }
    }

    pub(super) fn shuffle(&mut self, vector: Value, swizzle: Swizzle) -> Value {
        let component = self.part_type(self.b.type_of(vector), 0);
        let ty = self.b.vector_type(component, swizzle.lanes().len() as u32);
        let mut operands = Operands::from_slice(&[vector.into(), vector.into()]);
        operands.extend(swizzle.lanes().iter().map(|lane| Operand::Literal((*lane).into())));
        match self.in_constant {
            true => self.b.spec_op(Op::VectorShuffle, ty, &operands),
            false => self.b.inst(Op::VectorShuffle, ty, &operands),
        }
    }

    /// A scalar, vector or cooperative matrix of type `ty` with `scalar` in every component.
    pub(super) fn fill(&mut self, ty: ir::Type, scalar: Value) -> Value {
        let count = match self.b[ty] {
            ir::TypeKind::Scalar(_) => return scalar,
            ir::TypeKind::Vector { count, .. } => Some(count),
            ir::TypeKind::Other { op: Op::TypeVectorIdEXT, operands } => {
                self.b[operands][1].value().and_then(|count| self.b.as_u32(count))
            }
            _ => Some(1),
        };
        match (count, self.b.is_global(scalar)) {
            (Some(count), true) => self.b.const_composite(ty, &Values::from_elem(scalar, count as usize)),
            (Some(count), false) => self.composite(ty, &Values::from_elem(scalar, count as usize)),
            (None, true) => self.b.intern_global(Op::SpecConstantCompositeReplicateEXT, ty, &[scalar.into()]),
            (None, false) => self.b.op(Op::CompositeConstructReplicateEXT, ty, &[scalar]),
        }
    }

    pub(super) fn construct(&mut self, expr: &Expr, operands: List<ExprId>) -> Value {
        let (program, values) = (self.program, self.values(operands));
        let ty = self.ty(expr.ty);
        self.begin(expr);
        let sources: smallvec::SmallVec<[Type; 4]> = program[operands].iter().map(|id| program[*id].ty).collect();
        let is_vector = expr.ty.is_vector() || program.types.family(expr.ty).is_some_and(Family::is_vector);
        match (expr.ty.shape(), &sources[..]) {
            (Some(shape), _) if shape.is_matrix() => self.construct_matrix(shape, &values, &sources),
            (_, [only]) if only.is_scalar() && program.types.scalar(expr.ty).is_some() => self.fill(ty, values[0]),
            _ if is_vector => self.construct_vector(expr.ty, &values, &sources),
            _ => self.composite(ty, &values),
        }
    }

    fn construct_vector(&mut self, ty: Type, values: &[Value], sources: &[Type]) -> Value {
        let count = self.program.types.length(ty).and_then(Extent::nominal).unwrap_or(0);
        let ir_type = self.ty(ty);
        let rows = |source: &Type| source.shape().filter(|shape| !shape.is_matrix()).map(|shape| shape.rows);
        match sources.iter().map(rows).sum::<Option<u32>>() {
            _ if self.b.type_of(values[0]) == ir_type => values[0],
            Some(_) if sources.len() == 1 && ty.is_vector() => self.shuffle(values[0], Swizzle::new(0..count as u8)),
            Some(total) if total == count && !self.in_constant && ty.is_vector() => self.composite(ir_type, values),
            _ => {
                let components = self.components(values, sources, count);
                self.composite(ir_type, &components)
            }
        }
    }

    /// The first `count` scalars of `values`.
    fn components(&mut self, values: &[Value], sources: &[Type], count: u32) -> Values {
        let types = &self.program.types;
        let mut all = Values::new();
        for (value, source) in values.iter().zip(sources) {
            let Some(parts) = types.length(*source).and_then(Extent::nominal) else {
                all.push(*value);
                continue;
            };
            for index in 0..parts {
                let wanted = count.saturating_sub(all.len() as u32);
                if wanted > 0 {
                    let part = self.extract(*value, index);
                    all.extend(self.components(&[part], &[types.part(*source, 0)], wanted));
                }
            }
        }
        all
    }

    fn construct_matrix(&mut self, shape: Shape, values: &[Value], sources: &[Type]) -> Value {
        let (ty, column_type) = (self.ty(shape.with_scalar(shape.scalar)), self.ty(shape.column()));
        let [zero, unit] = [0, one(shape.scalar)].map(|bits| self.b.const_scalar(shape.scalar, bits));
        let diagonal = |value, index| (0..shape.rows).map(|row| if row == index { value } else { zero }).collect();
        let only = sources[0].shape().filter(|_| sources.len() == 1);
        let cells = match only {
            _ if sources.iter().all(|source| *source == shape.column()) => return self.composite(ty, values),
            Some(source) if !source.is_vector() => Values::new(),
            _ => self.components(values, sources, shape.components()),
        };
        let column = |index: u32| {
            let mut lanes: Values = diagonal(unit, index);
            match only {
                Some(source) if source.is_scalar() => lanes = diagonal(values[0], index),
                Some(source) if source.is_matrix() && index < source.columns => {
                    let column = self.extract(values[0], index);
                    if source.rows == shape.rows {
                        return column;
                    } else if source.rows > shape.rows {
                        return self.shuffle(column, Swizzle::new(0..shape.rows as u8));
                    }
                    (0..source.rows).for_each(|row| lanes[row as usize] = self.extract(column, row));
                }
                Some(source) if source.is_matrix() => {}
                _ => lanes = Values::from_slice(&cells[(index * shape.rows) as usize..][..shape.rows as usize]),
            }
            self.composite(column_type, &lanes)
        };
        let columns: Values = (0..shape.columns).map(column).collect();
        self.composite(ty, &columns)
    }
}
