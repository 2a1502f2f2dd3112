//! Keeps every access within its variable, as Vulkan's robustness does for buffers. OpenCL has nothing like it, and a
//! driver for the CPU runs a kernel in the host's process.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Type, Value, Values};
use scoria_opt::lowering::{BYTE_POINTER, Formula, Rewrite, change_operand, origin, rewrite};
use scoria_spirv::{GlslStd450, Op};

use super::Units;

pub(super) fn guard(module: &mut Module, units: &Units) {
    rewrite(module, &mut |builder, inst| {
        if matches!(builder[inst].op, Op::AccessChain | Op::InBoundsAccessChain) {
            clamp_indices(builder, inst);
        }
        let pointer = builder.arg(inst, 0).filter(|&pointer| builder[pointer].op == BYTE_POINTER);
        pointer
            .and_then(|pointer| is_inside(builder, pointer, units))
            .map_or(Rewrite::Keep, |it| only_if(builder, it, inst))
    });
}

fn clamp_indices(builder: &mut Builder, chain: Value) -> Option<()> {
    let operands: Values = builder.value_operands(chain).collect();
    let mut ty = builder.pointee(builder[operands[0]].ty)?;
    for (position, &index) in operands.iter().enumerate().skip(1) {
        let (fixed, count) = (builder.as_u32(index), builder.part_count(ty));
        let part = builder.part_type(ty, fixed.filter(|_| builder.struct_data(ty).is_some()).unwrap_or(0))?;
        if let Some(count) = count.filter(|&count| fixed.is_none_or(|fixed| fixed >= count)) {
            change_operand(builder, chain, Some(position), |index| {
                let index = index.to(Scalar::U32);
                index.call(GlslStd450::UMin, &[index.like(f64::from(count - 1))])
            });
        }
        ty = part;
    }
    Some(())
}

fn is_inside(builder: &mut Builder, pointer: Value, units: &Units) -> Option<Value> {
    let (buffer, offset) = (builder.arg(pointer, 0)?, builder.arg(pointer, 1)?);
    let (scalar, count) = builder.lanes(builder.pointee(builder[pointer].ty)?)?;
    let unit = units.get(&origin(builder, buffer))?.width();
    let bytes = builder.inst(Op::ArrayLength, Type::U32, &[buffer.into(), 0.into()]);
    let formula = Formula::new(builder);
    let (length, offset) = (formula.term(bytes) / f64::from(unit / 8), formula.term(offset));
    Some((offset.less(length) & !(length - offset).less(f64::from(count * scalar.width() / unit))).value())
}

/// Moves an instruction into a branch. Where that is not taken, its result is zero.
fn only_if(builder: &mut Builder, condition: Value, inst: Value) -> Rewrite {
    let (ty, branch, copy) = (builder[inst].ty, builder.begin_if(condition), builder.clone_inst(inst));
    builder.place(copy);
    if ty == Type::VOID {
        builder.end_node();
        return Rewrite::Remove;
    }
    let zero = builder.const_null(ty);
    builder.break_(branch, &[copy]);
    builder.begin_else();
    builder.break_(branch, &[zero]);
    builder.end_node();
    Rewrite::Replace(builder.add_result(branch, ty))
}
