//! Copying, filling and choosing whole composites.

use scoria_ir::{Builder, Member, Module, StructData, Type, TypeKind, Value, Values};
use scoria_spirv::Op;

use super::{Expansion, Functions};
use crate::lowering::Rewrite;

/// The longest array that is filled by listing its elements.
const MOST_LISTED: u32 = 1 << 16;

pub(super) const SELECT_LANES: Expansion = (Some("spvSelect"), |formula, ty, args| {
    let lane = |lane: u32| args[0].part(lane).select(args[1].part(lane), args[2].part(lane));
    formula.construct(ty, (0..args[0].lanes().1).map(lane))
});

pub(super) fn expand(builder: &mut Builder, functions: &mut Functions, inst: Value) -> Option<Rewrite> {
    let (ty, args) = (builder[inst].ty, builder.value_operands(inst).collect::<Values>());
    Some(Rewrite::Replace(match (builder[inst].op, &args[..]) {
        (Op::CopyMemory, &[to, from, ..]) => {
            let value = builder.load(from);
            builder.store(to, value)
        }
        (Op::CopyLogical, &[value]) => convert(builder, functions, value, ty),
        (Op::CompositeConstructReplicateEXT, &[part]) => {
            let count = builder.part_count(ty).filter(|&count| count <= MOST_LISTED)?;
            builder.op(Op::CompositeConstruct, ty, &vec![part; count as usize])
        }
        (Op::Select, &[condition, then, otherwise]) if builder.function().is_some() => {
            let node = builder.begin_if(condition);
            builder.break_(node, &[then]);
            builder.begin_else();
            builder.break_(node, &[otherwise]);
            builder.end_node();
            builder.add_result(node, ty)
        }
        _ => return None,
    }))
}

/// A struct of two unnamed members.
pub(super) fn pair_type(module: &mut Module, first: Type, second: Type) -> Type {
    module.new_struct(StructData { members: vec![Member::new(first), Member::new(second)], ..StructData::default() })
}

/// A value as a type with the same parts. Arrays that differ only in stride are one type in text.
fn convert(builder: &mut Builder, functions: &mut Functions, value: Value, ty: Type) -> Value {
    let (own, wanted) = (builder.strip_arrays(builder[value].ty), builder.strip_arrays(ty));
    if own == wanted || builder.struct_data(wanted).is_none() {
        return value;
    }
    functions.call(builder, "spvConvert", ty, &[value], &|builder, functions, params| match builder[ty] {
        TypeKind::Array { element, length, .. } => {
            let own = builder[params[0]].ty;
            let (source, result) = (builder.local(own), builder.local(ty));
            builder.store(source, params[0]);
            builder.count_to(length, |builder, index| {
                let part = builder.part_type(own, 0).unwrap_or(element);
                let [from, to] = [(part, source), (element, result)];
                let [from, to] = [from, to].map(|(part, whole)| builder.access_chain(part, whole, &[index]));
                let part = builder.load(from);
                let part = convert(builder, functions, part, element);
                builder.store(to, part);
            });
            builder.load(result)
        }
        _ => {
            let mut members = Values::new();
            while let Some(wanted) = builder.part_type(ty, members.len() as u32) {
                let member = builder.extract(params[0], members.len() as u32);
                members.push(convert(builder, functions, member, wanted));
            }
            builder.op(Op::CompositeConstruct, ty, &members)
        }
    })
}
