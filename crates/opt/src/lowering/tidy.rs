//! Undoes what compilers do to constructors, so that they read as they were written: `vec4(v, 1.0)` and `vec3(x)`.

use scoria_ir::{Builder, Module, Operand, Operands, TypeKind, Value, Values};
use scoria_spirv::Op;
use smallvec::SmallVec;

use super::{Rewrite, rewrite};

/// A vector of equal scalars becomes a `CompositeConstructReplicateEXT`, and lanes of one vector a shuffle of it. Bit
/// casts that undo each other go.
pub fn tidy_constructors(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        if !matches!(builder[inst].op, Op::Bitcast | Op::CompositeConstruct) {
            return Rewrite::Keep;
        }
        let source = |value: Value| builder.arg(value, 0).filter(|_| builder[value].op == Op::Bitcast);
        if let Some(original) = source(inst).and_then(source).filter(|&it| builder[it].ty == builder[inst].ty) {
            return Rewrite::Replace(original);
        }
        let TypeKind::Vector { element, count } = builder[builder[inst].ty] else { return Rewrite::Keep };
        if builder[inst].op != Op::CompositeConstruct || builder.function().is_none() {
            return Rewrite::Keep;
        }
        let parts: Values = builder.value_operands(inst).collect();
        if parts.len() == count as usize && parts.iter().all(|&part| part == parts[0]) {
            builder.rewrite(inst, Op::CompositeConstructReplicateEXT, &[parts[0].into()]);
            return Rewrite::Keep;
        }
        let lanes: SmallVec<[Option<(Value, u32)>; 4]> = parts.iter().map(|&part| lane_of(builder, part)).collect();
        let (mut grouped, mut position) = (Values::new(), 0);
        for run in lanes.chunk_by(|a, b| a.zip(*b).is_some_and(|(a, b)| a.0 == b.0)) {
            grouped.push(match *run {
                [Some((vector, _)), _, ..] => {
                    shuffle(builder, element, vector, run.iter().flatten().map(|lane| lane.1))
                }
                _ => parts[position],
            });
            position += run.len();
        }
        match grouped[..] {
            [whole] => Rewrite::Replace(whole),
            _ => {
                builder.rewrite(
                    inst,
                    Op::CompositeConstruct,
                    &grouped.into_iter().map(Operand::Value).collect::<Operands>(),
                );
                Rewrite::Keep
            }
        }
    });
}

fn lane_of(module: &Module, part: Value) -> Option<(Value, u32)> {
    let (Op::CompositeExtract, &[Operand::Value(whole), Operand::Literal(lane)]) =
        (module[part].op, module.operands(part))
    else {
        return None;
    };
    matches!(module[module[whole].ty], TypeKind::Vector { .. }).then_some((whole, lane))
}

/// Some lanes of a vector, which may be the vector itself.
pub fn shuffle(
    builder: &mut Builder,
    element: scoria_ir::Type,
    vector: Value,
    lanes: impl Iterator<Item = u32> + Clone,
) -> Value {
    if lanes.clone().eq(0..builder.part_count(builder[vector].ty).unwrap_or(0)) {
        return vector;
    }
    let ty = builder.vector_type(element, lanes.clone().count() as u32);
    let operands: Operands = [vector.into(), vector.into()].into_iter().chain(lanes.map(Operand::Literal)).collect();
    builder.inst(Op::VectorShuffle, ty, &operands)
}
