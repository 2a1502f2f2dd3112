//! Building a composite, or taking one apart, in code whose size does not grow with the length of an array.

use scoria_ir::{Builder, Type, TypeKind, Value, Values};
use scoria_spirv::Op;

use crate::raise::support::{chain, load_at, part};

/// Longer arrays get a loop.
const MOST_LISTED: u32 = 4;

/// The length of an array that needs a loop.
fn loop_length(builder: &Builder, ty: Type) -> Option<Value> {
    let TypeKind::Array { length, .. } = builder[ty] else { return None };
    builder.as_u32(length).is_none_or(|count| count > MOST_LISTED).then_some(length)
}

/// Gives the part at an index, of a type.
pub(super) type Source<'a> = dyn FnMut(&mut Builder, Value, Type) -> Value + 'a;

pub(super) fn build(builder: &mut Builder, ty: Type, source: &mut Source<'_>) -> Value {
    let part_type = |builder: &Builder, index: u32| builder.part_type(ty, index).unwrap_or(Type::VOID);
    if let Some(length) = loop_length(builder, ty) {
        let whole = builder.local(ty);
        builder.count_to(length, |builder, index| {
            let element = source(builder, index, part_type(builder, 0));
            let pointer = chain(builder, whole, &[index]);
            builder.store(pointer, element);
        });
        return builder.load(whole);
    }
    let mut parts = Values::new();
    for index in 0..builder.part_count(ty).unwrap_or(0) {
        let (part_type, index) = (part_type(builder, index), builder.const_i32(index as i32));
        parts.push(source(builder, index, part_type));
    }
    builder.op(Op::CompositeConstruct, ty, &parts)
}

/// Shows `visit` each index, with the part that is there.
pub(super) fn take_apart(builder: &mut Builder, whole: Value, visit: &mut dyn FnMut(&mut Builder, Value, Value)) {
    let ty = builder[whole].ty;
    if let Some(length) = loop_length(builder, ty) {
        let copy = spill(builder, whole);
        return builder.count_to(length, |builder, index| {
            let element = load_at(builder, copy, &[index]);
            visit(builder, index, element);
        });
    }
    for index in 0..builder.part_count(ty).unwrap_or(0) {
        let (part, index) = (part(builder, whole, index), builder.const_i32(index as i32));
        visit(builder, index, part);
    }
}

/// A composite of the type `ty`, each of whose parts `map` makes from the same part of `whole`.
pub(super) fn map(builder: &mut Builder, whole: Value, ty: Type, map: &mut Source<'_>) -> Value {
    let copy = loop_length(builder, ty).map(|_| spill(builder, whole));
    build(builder, ty, &mut |builder, index, part_type| {
        let own = match (copy, builder.as_u32(index)) {
            (None, Some(index)) => part(builder, whole, index),
            _ => load_at(builder, copy.unwrap_or(whole), &[index]),
        };
        map(builder, own, part_type)
    })
}

/// A new local that holds the value.
pub(super) fn spill(builder: &mut Builder, value: Value) -> Value {
    let local = builder.local(builder[value].ty);
    builder.store(local, value);
    local
}
