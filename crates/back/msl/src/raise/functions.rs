//! Turns the instructions that are functions in Metal, `GLSL.std.450` among them, into calls.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite};
use scoria_spirv::{GlslStd450, Op};
use scoria_text::Result;

use super::support::{all_values, arguments, convert, lanes_of, lower};
use crate::context::Context;
use crate::features::Feature;
use crate::intrinsic::{Intrinsics, call_operands};

/// How a function's types relate to its instruction's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Typing {
    Same,
    /// It takes and gives only 32-bit floats.
    Single,
    /// It gives the type of its first argument.
    LikeFirst,
    /// Its last arguments are an offset and a count, as `uint`s.
    BitField,
    /// Its last argument is an `int`, or a number like its result's.
    Exponent,
    Ratio,
    /// It gives a `uint`.
    Word,
    /// It needs a feature.
    Needs(Feature),
}

fn core(op: Op) -> Option<(&'static str, Typing)> {
    let name = match op {
        Op::BitCount => return Some(("popcount", Typing::LikeFirst)),
        Op::BitFieldInsert => return Some(("insert_bits", Typing::BitField)),
        Op::BitFieldSExtract | Op::BitFieldUExtract => return Some(("extract_bits", Typing::BitField)),
        Op::DemoteToHelperInvocation => return Some(("discard_fragment", Typing::Needs(Feature::Demotion))),
        Op::IsHelperInvocationEXT => return Some(("simd_is_helper_thread", Typing::Needs(Feature::HelperThread))),
        Op::FRem => "fmod",
        Op::FmaKHR => "fma",
        Op::Dot => "dot",
        Op::Transpose => "transpose",
        Op::Any => "any",
        Op::All => "all",
        Op::IsNan => "isnan",
        Op::IsInf => "isinf",
        Op::BitReverse => "reverse_bits",
        Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => "dfdx",
        Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => "dfdy",
        Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse => "fwidth",
        _ => return None,
    };
    Some((name, Typing::Same))
}

fn extended(function: GlslStd450) -> Option<(&'static str, Typing)> {
    let name = match function {
        // The fast forms of these give NaN for large arguments and for zero, or do not prefer a number to a NaN.
        GlslStd450::Tanh => return Some(("precise::tanh", Typing::Single)),
        GlslStd450::Atan2 => return Some(("precise::atan2", Typing::Single)),
        GlslStd450::NMin => return Some(("precise::min", Typing::Single)),
        GlslStd450::NMax => return Some(("precise::max", Typing::Single)),
        GlslStd450::NClamp => return Some(("precise::clamp", Typing::Single)),
        GlslStd450::FindILsb => return Some(("spvFindLsb", Typing::LikeFirst)),
        GlslStd450::Ldexp => return Some(("ldexp", Typing::Exponent)),
        GlslStd450::Refract => return Some(("refract", Typing::Ratio)),
        GlslStd450::PackSnorm4x8 => return Some(("pack_float_to_snorm4x8", Typing::Word)),
        GlslStd450::PackUnorm4x8 => return Some(("pack_float_to_unorm4x8", Typing::Word)),
        GlslStd450::PackSnorm2x16 => return Some(("pack_float_to_snorm2x16", Typing::Word)),
        GlslStd450::PackUnorm2x16 => return Some(("pack_float_to_unorm2x16", Typing::Word)),
        GlslStd450::Round => "round",
        GlslStd450::RoundEven => "rint",
        GlslStd450::Trunc => "trunc",
        GlslStd450::Floor => "floor",
        GlslStd450::Ceil => "ceil",
        GlslStd450::Fract => "fract",
        GlslStd450::FAbs | GlslStd450::SAbs => "abs",
        GlslStd450::FSign => "sign",
        GlslStd450::SSign => "spvSign",
        GlslStd450::Sin => "sin",
        GlslStd450::Cos => "cos",
        GlslStd450::Tan => "tan",
        GlslStd450::Asin => "asin",
        GlslStd450::Acos => "acos",
        GlslStd450::Atan => "atan",
        GlslStd450::Sinh => "sinh",
        GlslStd450::Cosh => "cosh",
        GlslStd450::Asinh => "asinh",
        GlslStd450::Acosh => "acosh",
        GlslStd450::Atanh => "atanh",
        GlslStd450::Pow => "powr",
        GlslStd450::Exp => "exp",
        GlslStd450::Exp2 => "exp2",
        GlslStd450::Log => "log",
        GlslStd450::Log2 => "log2",
        GlslStd450::Sqrt => "sqrt",
        GlslStd450::InverseSqrt => "rsqrt",
        GlslStd450::Determinant => "determinant",
        GlslStd450::MatrixInverse => "spvInverse",
        GlslStd450::FMin | GlslStd450::SMin | GlslStd450::UMin => "min",
        GlslStd450::FMax | GlslStd450::SMax | GlslStd450::UMax => "max",
        GlslStd450::FClamp | GlslStd450::SClamp | GlslStd450::UClamp => "clamp",
        GlslStd450::FMix => "mix",
        GlslStd450::Step => "step",
        GlslStd450::SmoothStep => "smoothstep",
        GlslStd450::Fma => "fma",
        GlslStd450::Length => "length",
        GlslStd450::Distance => "distance",
        GlslStd450::Cross => "cross",
        GlslStd450::Normalize => "normalize",
        GlslStd450::FaceForward => "faceforward",
        GlslStd450::Reflect => "reflect",
        GlslStd450::FindSMsb => "spvFindSMsb",
        GlslStd450::FindUMsb => "spvFindUMsb",
        GlslStd450::UnpackSnorm4x8 => "unpack_snorm4x8_to_float",
        GlslStd450::UnpackUnorm4x8 => "unpack_unorm4x8_to_float",
        GlslStd450::UnpackSnorm2x16 => "unpack_snorm2x16_to_float",
        GlslStd450::UnpackUnorm2x16 => "unpack_unorm2x16_to_float",
        _ => return None,
    };
    Some((name, Typing::Same))
}

fn function(module: &Module, inst: Value) -> Option<(&'static str, Typing)> {
    module.glsl_inst(inst).map_or_else(|| core(module[inst].op), extended)
}

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    // Most take their arguments as they are, so they change in place, and the walk below is seldom needed.
    for inst in all_values(module) {
        if let Some((name, Typing::Same)) = function(module, inst) {
            let (effect, args) = (module.effect(inst), arguments(module, inst));
            let operands = call_operands(module, name, effect, &args);
            module.rewrite(inst, Op::ExtInst, &operands);
        }
    }
    let is_function =
        |module: &Module, inst: Value| core(module[inst].op).is_some() || module.glsl_inst(inst).is_some();
    lower(module, is_function, |builder, inst| {
        if let Some((_, Typing::Needs(feature))) = function(builder, inst) {
            context.options.require(feature)?;
        }
        match function(builder, inst) {
            Some((name, typing)) => call(builder, inst, name, typing).map(Rewrite::Replace),
            None => Ok(formula(builder, inst).map_or(Rewrite::Keep, Rewrite::Replace)),
        }
    })
}

fn call(builder: &mut Builder, inst: Value, name: &str, typing: Typing) -> Result<Value> {
    let (ty, effect, mut args) = (builder[inst].ty, builder.effect(inst), arguments(builder, inst));
    let count = args.len();
    let (converted, scalar) = match typing {
        Typing::Single => (0..count, Scalar::F32),
        Typing::BitField => (count.saturating_sub(2)..count, Scalar::U32),
        Typing::Exponent => (1..count, Scalar::I32),
        Typing::Ratio => (2..count, lanes_of(builder, ty)?.0),
        _ => (0..0, Scalar::Bool),
    };
    for arg in args.get_mut(converted).into_iter().flatten() {
        *arg = convert(builder, *arg, scalar);
    }
    let own_type = match (typing, args.first()) {
        (Typing::Single | Typing::LikeFirst, Some(&first)) => builder[first].ty,
        (Typing::Word, _) => Type::U32,
        _ => return Ok(builder.intrinsic(name, effect, ty, &args)),
    };
    let result = builder.intrinsic(name, Effect::Pure, own_type, &args);
    Ok(builder.cast(ty, result))
}

/// The functions that Metal writes with operators and casts.
fn formula(builder: &mut Builder, inst: Value) -> Option<Value> {
    let (function, ty, first) = (builder.glsl_inst(inst)?, builder[inst].ty, builder.arg(inst, 2)?);
    let halves = builder.lanes_type(Scalar::F16, 2);
    let formula = Formula::new(builder);
    let first = formula.term(first);
    let result = match function {
        GlslStd450::Radians => first * 1_f64.to_radians(),
        GlslStd450::Degrees => first * 1_f64.to_degrees(),
        GlslStd450::PackHalf2x16 => first.to(Scalar::F16).apply(Op::Bitcast, ty, &[]),
        GlslStd450::UnpackHalf2x16 => first.apply(Op::Bitcast, halves, &[]).to(Scalar::F32),
        _ => return None,
    };
    Some(result.value())
}
