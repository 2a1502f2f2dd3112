//! Vectors that only move components about.
//!
//! Each component of a construct, insert or shuffle is traced to where it comes from, and the instruction
//! becomes the shortest one that gathers those. The steps in between then die.

use scoria_ir::{Module, Operand, Operands, TypeKind, Value, Values};
use scoria_spirv::Op;
use smallvec::SmallVec;

use super::composite::MOST_STEPS;
use super::{Reduced, Simplifier};

/// What is known of one component. With neither field, it is undefined.
#[derive(Clone, Copy, Default)]
struct Lane {
    /// A scalar that equals it.
    scalar: Option<Value>,
    /// A vector that holds it, and where.
    source: Option<(Value, u32)>,
}

impl Lane {
    fn is_undefined(&self) -> bool {
        self.scalar.is_none() && self.source.is_none()
    }
}

fn vector_length(module: &Module, value: Value) -> Option<u32> {
    if let TypeKind::Vector { count, .. } = module[module[value].ty] { Some(count) } else { None }
}

fn lane_of_scalar(module: &Module, scalar: Value) -> Lane {
    let source = match (module[scalar].op, module.operands(scalar)) {
        (Op::Undef, _) => return Lane::default(),
        (Op::CompositeExtract, &[Operand::Value(vector), Operand::Literal(index)]) => {
            vector_length(module, vector).map(|_| (vector, index))
        }
        _ => None,
    };
    Lane { scalar: Some(scalar), source }
}

/// The operand that holds component `index` of `parts` laid end to end, and its index there.
fn locate(module: &Module, parts: &[Operand], mut index: u32) -> Option<(Value, u32)> {
    for part in parts {
        let count = module.lanes(module[part.value()?].ty)?.1;
        if index < count {
            return Some((part.value()?, index));
        }
        index -= count;
    }
    None
}

fn trace(module: &Module, mut vector: Value, mut index: u32) -> Lane {
    for _ in 0..MOST_STEPS {
        let next = match (module[vector].op, module.operands(vector)) {
            (Op::Undef, _) => return Lane::default(),
            (Op::CompositeInsert, &[Operand::Value(part), _, Operand::Literal(place)]) if place == index => {
                Some((part, 0))
            }
            (Op::CompositeInsert, &[_, Operand::Value(whole), _]) => Some((whole, index)),
            (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                locate(module, parts, index)
            }
            (Op::VectorShuffle, operands) => match operands.get(2 + index as usize) {
                Some(Operand::Literal(u32::MAX)) => return Lane::default(),
                Some(&Operand::Literal(pick)) => locate(module, &operands[..2], pick),
                _ => None,
            },
            _ => None,
        };
        match next {
            Some((scalar, _)) if vector_length(module, scalar).is_none() => return lane_of_scalar(module, scalar),
            Some(further) => (vector, index) = further,
            None => break,
        }
    }
    Lane { scalar: None, source: Some((vector, index)) }
}

impl Simplifier<'_> {
    pub(super) fn extract_lane(&mut self, inst: Value, vector: Value, index: u32) -> Option<Reduced> {
        match trace(self.module, vector, index) {
            Lane { scalar: Some(scalar), .. } => Some(Reduced::Is(scalar)),
            Lane { source: Some((source, index)), .. } => {
                self.rewrite(inst, Op::CompositeExtract, &[source.into(), index.into()])
            }
            _ => Some(Reduced::Is(self.module.undef(self.module[inst].ty))),
        }
    }

    pub(super) fn vector(&mut self, inst: Value) -> Option<Reduced> {
        let (op, ty) = (self.module[inst].op, self.module[inst].ty);
        let lanes: SmallVec<[Lane; 4]> = (0..vector_length(self.module, inst).filter(|&count| count <= 4)?)
            .map(|index| trace(self.module, inst, index))
            .collect();
        if lanes.iter().any(|lane| lane.source.is_some_and(|(source, _)| source == inst)) {
            return None;
        }
        let defined = || (0u32..).zip(&lanes).filter(|(_, lane)| !lane.is_undefined());
        let Some((_, first)) = defined().next() else { return Some(Reduced::Is(self.module.undef(ty))) };
        if let Some((source, _)) = first.source.filter(|&(source, _)| self.module[source].ty == ty)
            && defined().all(|(index, lane)| lane.source == Some((source, index)))
        {
            return Some(Reduced::Is(source));
        }
        if defined().all(|(_, lane)| lane.scalar.is_some_and(|scalar| self.module.is_constant(scalar))) {
            let parts: Values = lanes.iter().filter_map(|lane| lane.scalar.or(first.scalar)).collect();
            return Some(Reduced::Is(self.module.const_composite(ty, &parts)));
        }
        let (parts, picks) = (self.as_parts(&lanes), self.as_picks(&lanes));
        match (parts, picks) {
            (Some(parts), Some(_)) if parts.len() < lanes.len() => self.rewrite(inst, Op::CompositeConstruct, &parts),
            (_, Some(picks)) => self.rewrite(inst, Op::VectorShuffle, &picks),
            (Some(parts), _) => self.rewrite(inst, Op::CompositeConstruct, &parts),
            _ if op == Op::CompositeInsert => self.shorten_inserts(inst),
            _ => None,
        }
    }

    /// The operands of a `CompositeConstruct`, if each lane is a scalar or part of a whole vector.
    fn as_parts(&self, mut lanes: &[Lane]) -> Option<Operands> {
        let mut parts = Operands::new();
        while let Some(first) = lanes.first() {
            let whole = first.source.and_then(|(source, _)| {
                let count = vector_length(self.module, source)?;
                (0..count)
                    .all(|index| lanes.get(index as usize).is_some_and(|lane| lane.source == Some((source, index))))
                    .then_some((source, count))
            });
            let (part, count) = whole.or(first.scalar.map(|scalar| (scalar, 1)))?;
            parts.push(part.into());
            lanes = &lanes[count as usize..];
        }
        Some(parts)
    }

    /// The operands of a `VectorShuffle`, if the lanes come from at most two vectors.
    fn as_picks(&self, lanes: &[Lane]) -> Option<Operands> {
        let mut sources = lanes.iter().filter_map(|lane| lane.source).map(|(source, _)| source);
        let first = sources.next()?;
        let second = sources.find(|&source| source != first).unwrap_or(first);
        let mut operands = Operands::from_slice(&[first.into(), second.into()]);
        for lane in lanes {
            operands.push(Operand::Literal(match lane.source {
                Some((source, index)) if source == first => index,
                Some((source, index)) if source == second => vector_length(self.module, first)? + index,
                _ if lane.is_undefined() => 0,
                _ => return None,
            }));
        }
        Some(operands)
    }

    /// Leaves out of a run of inserts the earlier one at the same place, so that runs stay short.
    fn shorten_inserts(&mut self, inst: Value) -> Option<Reduced> {
        let &[part, Operand::Value(mut whole), place] = self.module.operands(inst) else { return None };
        let mut between = SmallVec::<[(Operand, Operand); 4]>::new();
        loop {
            let (Op::CompositeInsert, &[earlier, Operand::Value(base), at]) =
                (self.module[whole].op, self.module.operands(whole))
            else {
                return None;
            };
            whole = base;
            if at == place {
                break;
            }
            between.push((earlier, at));
            if between.len() > 3 {
                return None;
            }
        }
        for (earlier, at) in between.into_iter().rev() {
            whole = self.emit(Op::CompositeInsert, self.module[inst].ty, &[earlier, whole.into(), at]);
        }
        self.rewrite(inst, Op::CompositeInsert, &[part, whole.into(), place])
    }
}
