//! Metal has no doubles, so each is a `ulong` with its bits. That can be stored, moved, bit-cast, and converted to and from
//! other floats, but not computed with.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, TypeKind, Value, Values};
use scoria_opt::lowering::{Formula, Rewrite, drop_annotations};
use scoria_opt::{Recipe, Step};
use scoria_spirv::{GlslStd450, Op};
use scoria_text::Result;

use super::support::{arguments, for_each_inst, lanes_of, lower, operation_of};
use crate::context::Context;
use crate::intrinsic::Intrinsics;
use crate::unsupported;

/// What treats a value as nothing but bits.
const MOVES: [Op; 15] = [
    Op::Undef,
    Op::Load,
    Op::Store,
    Op::CopyObject,
    Op::Bitcast,
    Op::Select,
    Op::FunctionCall,
    Op::Variable,
    Op::CompositeConstruct,
    Op::CompositeConstructReplicateEXT,
    Op::CompositeExtract,
    Op::CompositeInsert,
    Op::VectorShuffle,
    Op::VectorExtractDynamic,
    Op::VectorInsertDynamic,
];

/// Leaves as little arithmetic on doubles as it can, for [`refuse_arithmetic`] to find.
pub(super) fn run(module: &mut Module, _: &mut Context<'_>) -> Result<()> {
    if !has_doubles(module) {
        return Ok(());
    }
    drop_annotations(module);
    let mut needs_folding = false;
    for_each_inst(module, |inst| needs_folding |= computes(module, inst) && !converts(module, inst));
    if needs_folding {
        let options = scoria_opt::Options { preserve_spec_constants: true, ..Default::default() };
        scoria_opt::run(module, &[Step::Recipe(Recipe::Size)], &options, &mut |_, _, _| {});
    }
    lower(module, converts, |builder, inst| {
        let (ty, operand) = (builder[inst].ty, arguments(builder, inst)[0]);
        Ok(match builder[inst].op {
            // A specialization constant cannot call a function.
            _ if builder.function().is_none() => Rewrite::Keep,
            Op::FConvert => Rewrite::Replace(convert(builder, operand, ty)?),
            _ => Rewrite::Replace(builder.op(Op::Bitcast, ty, &[operand])),
        })
    })
}

pub(super) fn refuse_arithmetic(module: &mut Module, _: &mut Context<'_>) -> Result<()> {
    let mut outcome = Ok(());
    if has_doubles(module) {
        for_each_inst(module, |inst| {
            if outcome.is_ok() {
                outcome = check(module, inst).map_err(|error| error.at(module, module[inst].location));
            }
        });
    }
    outcome
}

/// Refuses an instruction or a specialization constant that computes with a double.
pub(crate) fn check(module: &Module, value: Value) -> Result<()> {
    if computes(module, value) { Err(unsupported("arithmetic on a 64-bit float")) } else { Ok(()) }
}

fn has_doubles(module: &Module) -> bool {
    let scalar = Type::scalar(Scalar::F64);
    let has_vectors =
        module.types().any(|ty| matches!(module[ty], TypeKind::Vector { element, .. } if element == scalar));
    module.insts().iter().any(|inst| inst.ty == scalar || has_vectors && is_double(module, inst.ty))
}

fn is_double(module: &Module, ty: Type) -> bool {
    let lanes = if let TypeKind::Matrix { column, .. } = module[ty] { column } else { ty };
    matches!(module.lanes(lanes), Some((Scalar::F64, _)))
}

/// There are no matrices of `ulong`, so even moving one counts.
fn computes(module: &Module, value: Value) -> bool {
    let types = module.value_operands(value).chain([value]).map(|it| module[it].ty);
    let is_move = MOVES.contains(&operation_of(module, value));
    types.filter(|&ty| is_double(module, ty)).any(|ty| !is_move || matches!(module[ty], TypeKind::Matrix { .. }))
}

fn converts(module: &Module, inst: Value) -> bool {
    module[inst].op == Op::FConvert && computes(module, inst)
        || matches!(module.glsl_inst(inst), Some(GlslStd450::PackDouble2x32 | GlslStd450::UnpackDouble2x32))
}

/// A half goes by way of a float.
fn convert(builder: &mut Builder, operand: Value, ty: Type) -> Result<Value> {
    let (wanted, count) = lanes_of(builder, ty)?;
    let formula = Formula::new(builder);
    let (helper, source, result) = match wanted {
        Scalar::F64 => ("spvFloatToDouble", formula.term(operand).to(Scalar::F32), Scalar::U64),
        _ => ("spvDoubleToFloat", formula.term(operand).bits_as(Scalar::U64), Scalar::F32),
    };
    let lane = |index: u32| {
        let part = source.part(index).value();
        formula.builder().intrinsic(helper, Effect::Pure, Type::scalar(result), &[part])
    };
    let lanes: Values = (0..count).map(lane).collect();
    let all_type = formula.builder().lanes_type(result, count);
    let all = if count == 1 { lanes[0] } else { formula.builder().op(Op::CompositeConstruct, all_type, &lanes) };
    Ok(if wanted == Scalar::F64 { formula.term(all).bits_as(wanted) } else { formula.term(all).to(wanted) }.value())
}
