//! Gives integers the signs that GLSL's built-in functions and variables have, where SPIR-V takes either.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Value};
use scoria_opt::lowering::{Chain, Rewrite, change_operand, give_sign, reinterpret, rewrite};
use scoria_spirv::{BuiltIn, Class, GlslStd450, Op, StorageClass};
use scoria_text::shading::built_in;

use crate::{built_ins, rays};

pub(super) fn match_types(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        let (signed, unsigned, result) = signature(builder, inst);
        signed.iter().for_each(|&position| change_operand(builder, inst, Some(position), |it| it.to(Scalar::I32)));
        unsigned.iter().for_each(|&position| change_operand(builder, inst, Some(position), |it| it.to(Scalar::U32)));
        match (builder[inst].op, result) {
            (Op::AccessChain | Op::InBoundsAccessChain, _) => name_own_vertex(builder, inst),
            (Op::Load | Op::Store, _) => match_built_in(builder, inst),
            (_, Some(is_signed)) => give_sign(builder, inst, is_signed),
            (_, None) => Rewrite::Keep,
        }
    });
}

/// The positions of an instruction's `int` operands and of its `uint` ones, and whether its result is signed.
fn signature(module: &Module, inst: Value) -> (&'static [usize], &'static [usize], Option<bool>) {
    let (signed, unsigned) = (Some(true), Some(false));
    match module[inst].op {
        Op::BitFieldInsert => (&[2, 3], &[], None),
        Op::BitFieldSExtract | Op::BitFieldUExtract => (&[1, 2], &[], None),
        Op::BitCount | Op::ArrayLength => (&[], &[], signed),
        Op::CooperativeMatrixLengthKHR | Op::ReadClockKHR => (&[], &[], unsigned),
        Op::EmitStreamVertex | Op::EndStreamPrimitive => (&[0], &[], None),
        Op::SetMeshOutputsEXT => (&[], &[0, 1], None),
        Op::TraceRayKHR => (&[], &[1, 2, 3, 4, 5], None),
        Op::RayQueryInitializeKHR => (&[], &[2, 3], None),
        Op::ReportIntersectionKHR => (&[], &[1], None),
        Op::ExecuteCallableKHR => (&[], &[0], None),
        Op::SDot | Op::SUDot | Op::SDotAccSat | Op::SUDotAccSat => (&[], &[], signed),
        Op::UDot | Op::UDotAccSat => (&[], &[], unsigned),
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformRotateKHR => {
            (&[], &[2], None)
        }
        Op::GroupNonUniformShuffle | Op::GroupNonUniformShuffleXor => (&[], &[2], None),
        Op::GroupNonUniformShuffleUp | Op::GroupNonUniformShuffleDown => (&[], &[2], None),
        Op::GroupNonUniformBallotBitExtract => (&[], &[1, 2], None),
        Op::SubgroupReadInvocationKHR => (&[], &[1], None),
        Op::ExtInst => match module.glsl_inst(inst) {
            Some(GlslStd450::FindILsb | GlslStd450::FindSMsb | GlslStd450::FindUMsb) => (&[], &[], signed),
            Some(GlslStd450::InterpolateAtSample | GlslStd450::Ldexp) => (&[3], &[], None),
            Some(GlslStd450(number)) if PACKS.contains(&number) => (&[], &[], unsigned),
            Some(GlslStd450(number)) if UNPACKS.contains(&number) => (&[], &[2], None),
            _ => (&[], &[], None),
        },
        op if op.info().is_some_and(|info| info.class == Class::Reserved) => (&[], &[], rays::gives_signed(op)),
        _ => (&[], &[], None),
    }
}

const PACKS: std::ops::RangeInclusive<u32> = GlslStd450::PackSnorm4x8.0..=GlslStd450::PackHalf2x16.0;
const UNPACKS: std::ops::RangeInclusive<u32> = GlslStd450::UnpackSnorm2x16.0..=GlslStd450::UnpackUnorm4x8.0;

fn match_built_in(builder: &mut Builder, inst: Value) -> Rewrite {
    let is_stage_variable = |&pointer: &Value| {
        matches!(builder.pointer_class(builder[pointer].ty), Some(StorageClass::Input | StorageClass::Output))
    };
    let Some(chain) = builder.arg(inst, 0).filter(is_stage_variable).map(|pointer| Chain::of(builder, pointer)) else {
        return Rewrite::Keep;
    };
    let block = builder.struct_data(builder.strip_arrays(chain.whole_type(builder)));
    let member = block.zip(chain.member(builder)).and_then(|(block, index)| block.members.get(index as usize));
    let Some(built_in) = built_in(member.map_or(builder.decorations(chain.root), |member| &member.decorations)) else {
        return Rewrite::Keep;
    };
    let is_signed = built_ins::is_signed(built_in);
    match builder.arg(inst, 1).filter(|_| builder[inst].op == Op::Store) {
        Some(value) => {
            builder.operands_mut(inst)[1] = reinterpret(builder, value, is_signed).into();
            Rewrite::Keep
        }
        None => give_sign(builder, inst, is_signed),
    }
}

/// A control shader must index the outputs that it writes with just `gl_InvocationID`, and no conversion of it.
fn name_own_vertex(builder: &mut Builder, chain: Value) -> Rewrite {
    let is_output = builder.pointer_class(builder[chain].ty) == Some(StorageClass::Output);
    let Some(mut index) = builder.arg(chain, 1).filter(|_| is_output) else { return Rewrite::Keep };
    while matches!(builder[index].op, Op::Bitcast | Op::CopyObject)
        && let Some(inner) = builder.arg(index, 0)
    {
        index = inner;
    }
    let variable = builder.arg(index, 0).filter(|_| builder[index].op == Op::Load);
    if variable.is_some_and(|variable| built_in(builder.decorations(variable)) == Some(BuiltIn::InvocationId)) {
        builder.operands_mut(chain)[1] = index.into();
    }
    Rewrite::Keep
}
