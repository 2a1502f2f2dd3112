//! Structs, arrays and matrices that are taken apart after being put together, and the reverse.

use scoria_ir::{Operand, Operands, TypeKind, Value};
use scoria_spirv::Op;

use super::{Reduced, Simplifier};

/// How many instructions one look may pass through.
pub(super) const MOST_STEPS: usize = 32;

impl Simplifier<'_> {
    /// Looks for where the extracted part was put in.
    pub(super) fn extract(&mut self, inst: Value) -> Option<Reduced> {
        let mut whole = self.module.arg(inst, 0)?;
        let is_built = |op: Op| matches!(op, Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle);
        if !is_built(self.module[whole].op) && !self.module.is_global(whole) {
            return None;
        }
        let mut operands = Operands::from_slice(self.module.operands(inst));
        let mut start = 1;
        for _ in 0..MOST_STEPS {
            let Some(index) = operands.get(start).and_then(|index| index.literal()) else { break };
            let (path, parts) = (&operands[start..], self.module.operands(whole));
            (whole, start) = match (self.module[whole].op, self.module[self.module[whole].ty]) {
                (_, TypeKind::Vector { .. }) => return self.extract_lane(inst, whole, index),
                (Op::CompositeConstruct, TypeKind::Struct(_) | TypeKind::Array { .. } | TypeKind::Matrix { .. }) => {
                    (parts.get(index as usize)?.value()?, start + 1)
                }
                (Op::CompositeInsert, _) if path.starts_with(parts.get(2..)?) => {
                    (parts[0].value()?, start + parts.len() - 2)
                }
                (Op::CompositeInsert, _) if !parts[2..].starts_with(path) => (parts[1].value()?, start),
                _ => match self.module.const_part(whole, index) {
                    Some(part) => (part, start + 1),
                    None => break,
                },
            };
        }
        if start == operands.len() {
            return Some(Reduced::Is(whole));
        }
        operands[start - 1] = whole.into();
        self.rewrite(inst, Op::CompositeExtract, &operands[start - 1..])
    }

    /// A `CompositeConstruct` or `CompositeInsert` of anything but a vector.
    pub(super) fn aggregate(&mut self, inst: Value) -> Option<Reduced> {
        let (module, ty) = (&*self.module, self.module[inst].ty);
        let is_part_of = |part: Value, whole: Value, path: &[Operand]| {
            module[part].op == Op::CompositeExtract
                && module.operands(part).split_first() == Some((&whole.into(), path))
        };
        match (module[inst].op, module.operands(inst)) {
            (Op::CompositeConstruct, &[Operand::Value(first), ..]) if module.part_count(ty).is_some() => {
                let source = module.arg(first, 0).filter(|&source| module[source].ty == ty)?;
                let is_copy = (0u32..)
                    .zip(module.value_operands(inst))
                    .all(|(index, part)| is_part_of(part, source, &[index.into()]));
                is_copy.then_some(Reduced::Is(source))
            }
            (Op::CompositeInsert, &[Operand::Value(part), Operand::Value(whole), ref path @ ..]) => match module[ty] {
                _ if is_part_of(part, whole, path) => Some(Reduced::Is(whole)),
                TypeKind::Matrix { .. } => self.insert_in_matrix(inst, whole),
                _ => None,
            },
            _ => None,
        }
    }

    /// Builds the matrix from its columns, where they are at hand, so that overwritten ones can die.
    fn insert_in_matrix(&mut self, inst: Value, whole: Value) -> Option<Reduced> {
        let mut columns: Operands = match self.module[whole].op {
            Op::CompositeConstruct => self.module.operands(whole).into(),
            _ => (0..self.module.part_count(self.module[whole].ty)?)
                .map(|index| self.module.const_part(whole, index).map(Operand::Value))
                .collect::<Option<_>>()?,
        };
        let (part, column, row) = match *self.module.operands(inst) {
            [part, _, Operand::Literal(column)] => (part, column, None),
            [part, _, Operand::Literal(column), row] => (part, column, Some(row)),
            _ => return None,
        };
        let slot = columns.get_mut(column as usize)?;
        *slot = match row {
            None => part,
            Some(row) => self.emit(Op::CompositeInsert, self.module[slot.value()?].ty, &[part, *slot, row]).into(),
        };
        self.rewrite(inst, Op::CompositeConstruct, &columns)
    }

    /// A dynamic extract or insert whose index has become a constant.
    pub(super) fn fix_index(&mut self, inst: Value) -> Option<Reduced> {
        let (vector, index) =
            (self.module.arg(inst, 0)?, self.module.as_u32(self.module.value_operands(inst).last()?)?);
        if index >= self.module.part_count(self.module[vector].ty)? {
            return None;
        }
        match *self.module.operands(inst) {
            [_, part, _] => self.rewrite(inst, Op::CompositeInsert, &[part, vector.into(), index.into()]),
            _ => self.rewrite(inst, Op::CompositeExtract, &[vector.into(), index.into()]),
        }
    }
}
