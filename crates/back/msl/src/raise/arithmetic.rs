//! Gives integer operations the types that C wants, and expands the operations that Metal lacks.

use scoria_ir::{Builder, Module, Operand, Operands, Value, Values};
use scoria_opt::lowering::{Rewrite, expand, match_signs, origin, reinterpret, tidy_constructors, with_sign};
use scoria_spirv::{GlslStd450, Op, StorageClass};
use scoria_text::Result;

use super::support::{all_values, arguments, class, convert, lanes_of, lower, operation_of, part, pointee};
use crate::context::Context;
use crate::features::Feature;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    match_signs(module);
    let has_texel_atomics = context.options.has(Feature::TextureAtomic);
    let lacks =
        |module: &Module, inst: Value| is_lacking(module, inst) || has_texel_atomics && has_wrong_sign(module, inst);
    if all_values(module).any(|value| lacks(module, value)) {
        expand(module, &lacks);
    }
    tidy_constructors(module);
    let has_constant_insertions =
        all_values(module).any(|it| module.is_global(it) && operation_of(module, it) == Op::CompositeInsert);
    let wraps = context.options.wraps_signed_integers;
    let needs_work = |module: &Module, inst: Value| match operation_of(module, inst) {
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic
            if module.part_count(module[inst].ty).is_some() =>
        {
            true
        }
        Op::IAdd | Op::ISub | Op::IMul | Op::SNegate | Op::ShiftLeftLogical => wraps,
        Op::CompositeInsert => has_constant_insertions,
        _ => false,
    };
    lower(module, needs_work, |builder, inst| {
        if builder[inst].op == Op::CompositeInsert {
            return Ok(if builder.function().is_none() { insert_by_listing(builder, inst) } else { Rewrite::Keep });
        }
        let (op, ty, scalar) = (builder[inst].op, builder[inst].ty, lanes_of(builder, builder[inst].ty)?.0);
        if matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic)
            && let Some(distance) = builder.arg(inst, 1).filter(|_| builder.part_count(ty).is_some())
        {
            // Both vectors must have one type.
            builder.operands_mut(inst)[1] = convert(builder, distance, scalar).into();
        }
        if !wraps || !scalar.is_signed() || op == Op::ShiftRightArithmetic {
            return Ok(Rewrite::Keep);
        }
        let operands: Values = arguments(builder, inst).into_iter().map(|it| reinterpret(builder, it, false)).collect();
        let unsigned = with_sign(builder, ty, false);
        let result = builder.op(op, unsigned, &operands);
        Ok(Rewrite::Replace(builder.op(Op::Bitcast, ty, &[result])))
    })
}

fn is_lacking(module: &Module, inst: Value) -> bool {
    let takes_scalars =
        || module.value_operands(inst).next().is_some_and(|first| module.as_scalar(module[first].ty).is_some());
    match operation_of(module, inst) {
        Op::FOrdNotEqual | Op::FUnordEqual | Op::FUnordLessThan | Op::FUnordLessThanEqual => true,
        Op::FUnordGreaterThan | Op::FUnordGreaterThanEqual | Op::FMod | Op::SMod | Op::QuantizeToF16 => true,
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended | Op::OuterProduct => true,
        Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => true,
        Op::CopyMemory => true,
        Op::CompositeConstructReplicateEXT => module.lanes(module[inst].ty).is_none(),
        // `?:` cannot choose between aggregates in different address spaces.
        Op::Select => module.lanes(module[inst].ty).is_none() && module.pointer_class(module[inst].ty).is_none(),
        Op::ExtInst => match module.glsl_inst(inst) {
            Some(GlslStd450::Modf | GlslStd450::ModfStruct | GlslStd450::Frexp | GlslStd450::FrexpStruct) => true,
            Some(GlslStd450::Length | GlslStd450::Distance | GlslStd450::Normalize) => takes_scalars(),
            Some(GlslStd450::FaceForward | GlslStd450::Reflect | GlslStd450::Refract) => takes_scalars(),
            _ => false,
        },
        _ => false,
    }
}

/// Whether it takes the minimum or maximum of a texel with a sign that its texture does not have.
fn has_wrong_sign(module: &Module, inst: Value) -> bool {
    let is_signed = match module[inst].op {
        Op::AtomicSMin | Op::AtomicSMax => true,
        Op::AtomicUMin | Op::AtomicUMax => false,
        _ => return false,
    };
    module.arg(inst, 0).is_some_and(|texel| {
        class(module, origin(module, texel)) == Some(StorageClass::UniformConstant)
            && module.as_scalar(pointee(module, texel)).is_some_and(|scalar| scalar.is_signed() != is_signed)
    })
}

/// A specialization constant must be one expression, so it cannot be a copy with an assignment to a part.
fn insert_by_listing(builder: &mut Builder, inst: Value) -> Rewrite {
    fn insert(builder: &mut Builder, new: Value, whole: Value, path: &[Operand]) -> Option<Value> {
        let [Operand::Literal(changed), deeper @ ..] = path else { return Some(new) };
        let ty = builder[whole].ty;
        let mut parts: Values = (0..builder.part_count(ty)?).map(|index| part(builder, whole, index)).collect();
        let changed = parts.get_mut(*changed as usize)?;
        *changed = insert(builder, new, *changed, deeper)?;
        Some(builder.op(Op::CompositeConstruct, ty, &parts))
    }
    let operands = Operands::from_slice(builder.operands(inst));
    let [Operand::Value(new), Operand::Value(whole), path @ ..] = &operands[..] else { return Rewrite::Keep };
    insert(builder, *new, *whole, path).map_or(Rewrite::Keep, Rewrite::Replace)
}
