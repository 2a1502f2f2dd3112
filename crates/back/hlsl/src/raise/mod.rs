//! The passes that bring the IR near to HLSL, in order.

mod array_results;
mod textures;
mod waves;

use rustc_hash::FxHashSet;
use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Type, TypeKind, Value};
use scoria_opt::lowering::{self, Addressing, Chain, DepthRange, Rewrite, give_sign, is_uniform_buffer, reinterpret};
use scoria_spirv::{BuiltIn, ExecutionModel, GlslStd450, Op, StorageClass};
use scoria_text::{Result, Usage, held_type};

use crate::layout::{can_be_packed, natural_size};
use crate::{Options, interpolation, unsupported};

pub(crate) fn raise(module: &mut Module, options: &Options) -> Result<()> {
    scoria_text::prepare(module, options.entry_point.as_deref(), options.stage)?;
    match module.entry_points[0].model {
        // A stream, and an input that is interpolated anew, are parameters of the entry point.
        ExecutionModel::Geometry => lowering::inline_everything(module),
        ExecutionModel::Fragment if interpolation::is_used(module) => lowering::inline_everything(module),
        ExecutionModel::Vertex | ExecutionModel::Fragment => {}
        ExecutionModel::GLCompute => initialize_shared_memory(module),
        stage => return Err(unsupported(format_args!("the {stage} stage"))),
    }
    lowering::fix_position(module, options.flip_y, options.fix_clip_space.then_some(DepthRange::ZeroToOne));
    lowering::bind_arguments(module, &lowering::is_resource);
    lowering::match_signs(module);
    lowering::expand(module, &lacks);
    address_buffers(module)?;
    lowering::split_whole_accesses(module, &is_constant_buffer);
    array_results::pass_as_parameters(module);
    textures::shape_operands(module);
    waves::simplify(module);
    lowering::bound_known_indices(module);
    bound_specialized_indices(module);
    match_types(module);
    lowering::expand(module, &selects_lanes);
    lowering::tidy_constructors(module);
    if options.shader_model < (6, 0) {
        lowering::remove_fallthrough(module);
    }
    scoria_opt::legalize(module);
    Ok(())
}

fn initialize_shared_memory(module: &mut Module) {
    let mut initialized = module.globals.clone();
    initialized.retain(|&global| module.initializer(global).is_some());
    if !initialized.is_empty() {
        let usage = Usage::of(module, &module.reachable_functions());
        initialized.retain(|&variable| usage.variable(variable).is_some());
    }
    lowering::store_shared_initializers(module, &initialized, &mut |builder| {
        let input = lowering::built_in_input(builder, BuiltIn::LocalInvocationIndex, Type::U32);
        let index = builder.load(input);
        reinterpret(builder, index, false)
    });
}

/// In HLSL a specialization constant is a constant too, whose default must be in range.
fn bound_specialized_indices(module: &mut Module) {
    if module.globals.iter().all(|&global| module[global].op != Op::SpecConstant) {
        return;
    }
    lowering::rewrite(module, &mut |builder, inst| {
        let is_chain = matches!(builder[inst].op, Op::AccessChain | Op::InBoundsAccessChain);
        let mut ty = builder.arg(inst, 0).filter(|_| is_chain).and_then(|base| builder.pointee(builder[base].ty));
        for position in 1..builder.operands(inst).len() {
            let Some((whole, index)) = ty.zip(builder.arg(inst, position)) else { break };
            let default = builder.held_bits(index).filter(|_| builder[index].op == Op::SpecConstant);
            if let Some(count) = builder.part_count(whole).filter(|&count| default >= Some(count.into())) {
                lowering::change_operand(builder, inst, Some(position), |index| {
                    let index = index.to(Scalar::U32);
                    index.call(GlslStd450::UMin, &[index.with_bits(count.saturating_sub(1).into())])
                });
            }
            ty = builder.part_type(whole, builder.as_u32(index).unwrap_or(0));
        }
        Rewrite::Keep
    });
}

fn lacks(module: &Module, inst: Value) -> bool {
    let lanes = module.lanes(module[inst].ty);
    let operand_lanes =
        |position: usize| module.arg(inst, position).and_then(|operand| module.lanes(module[operand].ty));
    let is_signed = lanes.is_some_and(|(scalar, _)| scalar.is_signed());
    match module[inst].op {
        Op::FOrdNotEqual | Op::FUnordEqual | Op::FUnordLessThan | Op::FUnordGreaterThan => true,
        Op::FUnordLessThanEqual | Op::FUnordGreaterThanEqual | Op::QuantizeToF16 | Op::OuterProduct => true,
        // Compilers disagree about the sign of a remainder.
        Op::SRem | Op::SMod | Op::FRem | Op::FMod => true,
        Op::CopyMemory | Op::CopyLogical | Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => true,
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => true,
        Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => true,
        Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicISub | Op::AtomicLoad | Op::AtomicStore => true,
        Op::AtomicSMin | Op::AtomicSMax => !is_signed,
        Op::AtomicUMin | Op::AtomicUMax => is_signed,
        Op::Select | Op::CompositeConstructReplicateEXT => {
            matches!(module[module[inst].ty], TypeKind::Array { .. } | TypeKind::Struct(_))
        }
        Op::Bitcast => {
            lanes.zip(operand_lanes(0)).is_some_and(|(to, from)| to.1 != from.1 && !is_double_and_words([to, from]))
        }
        Op::ExtInst => {
            module.glsl_inst(inst).is_some_and(|it| lacks_function(it, operand_lanes(2).is_some_and(|it| it.1 == 1)))
        }
        _ => false,
    }
}

fn is_double_and_words(sides: [(Scalar, u32); 2]) -> bool {
    sides.contains(&(Scalar::F64, 1)) && sides.contains(&(Scalar::U32, 2))
}

fn lacks_function(function: GlslStd450, takes_scalar: bool) -> bool {
    use GlslStd450 as F;
    match function {
        F::NMin | F::NMax | F::NClamp | F::Asinh | F::Acosh | F::Atanh | F::MatrixInverse => true,
        F::Modf | F::ModfStruct | F::Frexp | F::FrexpStruct | F::Ldexp => true,
        F::PackSnorm4x8 | F::PackUnorm4x8 | F::PackSnorm2x16 | F::PackUnorm2x16 => true,
        F::UnpackSnorm4x8 | F::UnpackUnorm4x8 | F::UnpackSnorm2x16 | F::UnpackUnorm2x16 => true,
        F::Length | F::Distance | F::Normalize | F::FaceForward | F::Reflect | F::Refract => takes_scalar,
        _ => false,
    }
}

/// HLSL 2021 has no `?:` for vectors, and earlier versions have no `select`. Any other bit cast between lanes of unlike
/// widths comes from a buffer.
fn selects_lanes(module: &Module, inst: Value) -> bool {
    match module[inst].op {
        Op::Select => module.arg(inst, 0).is_some_and(|condition| module.part_count(module[condition].ty).is_some()),
        op => op == Op::Bitcast && lacks(module, inst),
    }
}

/// Storage buffers are byte-address buffers. A constant buffer is an array of words if HLSL cannot declare it.
fn address_buffers(module: &mut Module) -> Result<()> {
    let (mut bytes, mut words) = (FxHashSet::default(), FxHashSet::default());
    for &variable in module.globals.iter().filter(|&&global| module[global].op == Op::Variable) {
        let (whole, class) = (held_type(module, variable), module.pointer_class(module[variable].ty));
        let block = module.strip_arrays(whole);
        if is_uniform_buffer(module, variable) {
            let is_declarable =
                if block == whole { can_be_packed(module, block) } else { natural_size(module, block).is_some() };
            words.extend((!is_declarable).then_some(variable));
        } else if matches!(class, Some(StorageClass::Uniform | StorageClass::StorageBuffer)) {
            bytes.insert(variable);
        }
    }
    [(bytes, Addressing::Bytes), (words, Addressing::Words)].into_iter().try_for_each(|(variables, addressing)| {
        let outcome = lowering::address_raw(module, &variables, addressing);
        outcome.map_err(|(inst, reason)| unsupported(reason).at(module, module[inst].location))
    })
}

fn is_constant_buffer(module: &Module, pointer: Value) -> bool {
    let is_uniform =
        matches!(module.pointer_class(module[pointer].ty), Some(StorageClass::Uniform | StorageClass::PushConstant));
    let is_whole =
        |chain: Chain| chain.indices.len() <= chain.array_levels(module) && is_uniform_buffer(module, chain.root);
    is_uniform && is_whole(Chain::of(module, pointer))
}

/// Makes integers unsigned for the functions that take and give only those.
fn match_types(module: &mut Module) {
    use GlslStd450 as F;
    lowering::rewrite(module, &mut |builder, inst| {
        let unsigned_operand = match (builder[inst].op, builder.glsl_inst(inst)) {
            (Op::BitCount | Op::BitReverse, _) => Some(0),
            (_, Some(F::FindILsb | F::UnpackHalf2x16)) => Some(2),
            (_, Some(F::PackHalf2x16)) => None,
            (Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformBitwiseXor, _) => {
                Some(2)
            }
            (_, Some(F::PackDouble2x32 | F::UnpackDouble2x32)) => {
                let (ty, Some(operand)) = (builder[inst].ty, builder.arg(inst, 2)) else { return Rewrite::Keep };
                let words = reinterpret(builder, operand, false);
                return Rewrite::Replace(builder.op(Op::Bitcast, ty, &[words]));
            }
            _ => return Rewrite::Keep,
        };
        if let Some((position, operand)) =
            unsigned_operand.and_then(|position| Some((position, builder.arg(inst, position)?)))
        {
            builder.operands_mut(inst)[position] = reinterpret(builder, operand, false).into();
        }
        give_sign(builder, inst, false)
    });
}
