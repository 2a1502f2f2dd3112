//! No OpenCL C struct has every layout that a block can, so buffers are reached by offset, and push constants are words.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Type, Value};
use scoria_opt::lowering::{self, Addressing, BYTE_POINTER, Formula, Rewrite, change_operand, change_result, origin};
use scoria_spirv::{Op, StorageClass};
use scoria_text::Result;

use crate::unsupported;

/// For each buffer, what the offsets of its `BYTE_POINTER`s count: its one type of scalar, or else bytes.
pub(crate) type Units = FxHashMap<Value, Scalar>;

pub(super) fn address(module: &mut Module) -> Result<Units> {
    let buffers = variables_of(module, &[StorageClass::Uniform, StorageClass::StorageBuffer]);
    let pushed = variables_of(module, &[StorageClass::PushConstant]);
    for (variables, addressing) in [(buffers, Addressing::Typed), (pushed, Addressing::Words)] {
        let outcome = lowering::address_raw(module, &variables, addressing);
        outcome.map_err(|(inst, reason)| unsupported(reason).at(module, module[inst].location))?;
    }
    // Two words of the push constants may have become one number.
    lowering::expand(module, &|module, inst| module[inst].op == Op::Bitcast && super::lacks(module, inst));
    move_halves_as_bits(module);
    let units = find_units(module);
    lowering::rewrite(module, &mut |builder, inst| {
        if let (BYTE_POINTER, Some(offset)) = (builder[inst].op, builder.arg(inst, 1)) {
            let size = units.get(&buffer_of(builder, inst)).map_or(1, |unit| unit.width() / 8);
            builder.operands_mut(inst)[1] = divided(builder, offset, size).into();
        }
        Rewrite::Keep
    });
    Ok(units)
}

fn variables_of(module: &Module, classes: &[StorageClass]) -> FxHashSet<Value> {
    let is_wanted = |&global: &Value| {
        module[global].op == Op::Variable
            && module.pointer_class(module[global].ty).is_some_and(|it| classes.contains(&it))
    };
    module.globals.iter().copied().filter(is_wanted).collect()
}

fn buffer_of(module: &Module, pointer: Value) -> Value {
    origin(module, module.arg(pointer, 0).unwrap_or(pointer))
}

/// In a variable a half takes a `float`, but in a buffer it has its own size.
fn move_halves_as_bits(module: &mut Module) {
    lowering::rewrite(module, &mut |builder, inst| {
        let (op, pointer) = (builder[inst].op, builder.arg(inst, 0));
        let Some(pointer) = pointer.filter(|&it| builder[it].op == BYTE_POINTER && matches!(op, Op::Load | Op::Store))
        else {
            return Rewrite::Keep;
        };
        let Some((Scalar::F16, count)) = builder.pointee(builder[pointer].ty).and_then(|ty| builder.lanes(ty)) else {
            return Rewrite::Keep;
        };
        let bits = builder.lanes_type(Scalar::U16, count);
        builder[pointer].ty = builder.pointer_type(StorageClass::StorageBuffer, bits);
        if op == Op::Load {
            return change_result(builder, inst, bits, |bits| bits.bits_as(Scalar::F16));
        }
        change_operand(builder, inst, Some(1), |halves| halves.bits_as(Scalar::U16));
        Rewrite::Keep
    });
}

fn find_units(module: &Module) -> Units {
    let mut units = Units::default();
    let Some(body) = module[module.entry_points[0].function].body else { return units };
    module.walk_insts(body, &mut |inst| {
        let lanes = module.pointee(module[inst].ty).and_then(|ty| module.lanes(ty));
        if let (BYTE_POINTER, Some((scalar, _))) = (module[inst].op, lanes) {
            let unit = units.entry(buffer_of(module, inst)).or_insert(scalar);
            *unit = if *unit == scalar { scalar } else { Scalar::U8 };
        }
    });
    units
}

/// An offset is a sum of a constant and of indices times strides, each of which `size` divides.
fn divided(builder: &mut Builder, offset: Value, size: u32) -> Value {
    if size == 1 {
        return offset;
    }
    if let Some(bytes) = builder.as_u32(offset) {
        return builder.const_u32(bytes / size);
    }
    let operands = match (builder[offset].op, builder.arg(offset, 0).zip(builder.arg(offset, 1))) {
        (Op::IMul, Some((index, stride))) if builder.as_u32(stride) == Some(size) => return index,
        (Op::IMul, Some((index, stride))) => [index, divided(builder, stride, size)],
        (Op::IAdd, Some((first, second))) => [first, second].map(|term| divided(builder, term, size)),
        _ => return (Formula::new(builder).term(offset) / f64::from(size)).value(),
    };
    let op = builder[offset].op;
    builder.op(op, Type::U32, &operands)
}
