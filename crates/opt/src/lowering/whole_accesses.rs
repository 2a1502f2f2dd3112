//! Takes apart loads and stores of what a target can name only part by part, such as a block.

use scoria_ir::{Builder, Module, Value, Values};
use scoria_spirv::Op;

use super::{Rewrite, rewrite};

/// Splits each access through a pointer for which `must_split` holds, and then asks again of the parts.
pub fn split_whole_accesses(module: &mut Module, must_split: &dyn Fn(&Module, Value) -> bool) {
    rewrite(module, &mut |builder, inst| match (builder[inst].op, builder.arg(inst, 0), builder.arg(inst, 1)) {
        (Op::Load, Some(pointer), _) if must_split(builder, pointer) => {
            Rewrite::Replace(load(builder, pointer, must_split))
        }
        (Op::Store, Some(pointer), Some(value)) if must_split(builder, pointer) => {
            store(builder, pointer, value, must_split);
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    });
}

/// A pointer to each part, if it is to be split and its parts can be counted.
fn parts(builder: &mut Builder, pointer: Value, must_split: &dyn Fn(&Module, Value) -> bool) -> Option<Values> {
    let whole = builder.pointee(builder[pointer].ty).filter(|_| must_split(builder, pointer))?;
    let count = builder.part_count(whole)?;
    let part = |index: u32| {
        let (ty, index) = (builder.part_type(whole, index)?, builder.const_i32(index as i32));
        Some(builder.access_chain(ty, pointer, &[index]))
    };
    (0..count).map(part).collect()
}

fn load(builder: &mut Builder, pointer: Value, must_split: &dyn Fn(&Module, Value) -> bool) -> Value {
    let (Some(ty), Some(parts)) = (builder.pointee(builder[pointer].ty), parts(builder, pointer, must_split)) else {
        return builder.load(pointer);
    };
    let values: Values = parts.into_iter().map(|part| load(builder, part, must_split)).collect();
    builder.op(Op::CompositeConstruct, ty, &values)
}

fn store(builder: &mut Builder, pointer: Value, value: Value, must_split: &dyn Fn(&Module, Value) -> bool) {
    let Some(parts) = parts(builder, pointer, must_split) else {
        builder.store(pointer, value);
        return;
    };
    for (index, part) in (0..).zip(parts) {
        let known = builder.is_global(value).then(|| builder.const_part(value, index)).flatten();
        let value = known.unwrap_or_else(|| builder.extract(value, index));
        store(builder, part, value, must_split);
    }
}
