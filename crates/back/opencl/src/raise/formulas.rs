//! Formulas for the operations that every shading language has, and OpenCL C lacks.

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Type, Values};
use scoria_opt::lowering::{Formula, Rewrite, Term, rewrite};
use scoria_spirv::{GlslStd450, Op};

/// Gives a result of the type from the operands.
type Rule = for<'f, 'b> fn(&'f Formula<'b>, Type, &[Term<'f, 'b>]) -> Term<'f, 'b>;

pub(super) fn expand(module: &mut Module) {
    rewrite(module, &mut |builder, inst| {
        let Some(rule) = builder.glsl_inst(inst).map_or_else(|| core(builder[inst].op), extended) else {
            return Rewrite::Keep;
        };
        let (ty, operands) = (builder[inst].ty, builder.value_operands(inst).collect::<Values>());
        let formula = Formula::new(builder);
        let terms: Vec<Term<'_, '_>> = operands.iter().map(|&operand| formula.term(operand)).collect();
        Rewrite::Replace(rule(&formula, ty, &terms).value())
    });
}

fn core(op: Op) -> Option<Rule> {
    Some(match op {
        Op::MatrixTimesScalar => {
            |formula, ty, args| formula.construct(ty, parts(formula, args[0]).map(|column| scaled(column, args[1])))
        }
        Op::MatrixTimesVector => |_, _, args| combination(args[0], args[1]),
        Op::VectorTimesMatrix => {
            |formula, ty, args| formula.construct(ty, parts(formula, args[1]).map(|column| dot(args[0], column)))
        }
        Op::MatrixTimesMatrix => |formula, ty, args| {
            formula.construct(ty, parts(formula, args[1]).map(|column| combination(args[0], column)))
        },
        Op::Transpose => |formula, ty, args| {
            let columns: Vec<Term<'_, '_>> = parts(formula, args[0]).collect();
            let row_type = formula.builder().part_type(ty, 0).unwrap_or(ty);
            let row = |lane| formula.construct(row_type, columns.iter().map(|column| column.part(lane)));
            formula.construct(ty, (0..columns[0].lanes().1).map(row))
        },
        Op::Any => |formula, _, args| parts(formula, args[0]).reduce(|a, b| a | b).unwrap_or(args[0]),
        Op::All => |formula, _, args| parts(formula, args[0]).reduce(|a, b| a & b).unwrap_or(args[0]),
        Op::VectorExtractDynamic => |_, _, args| {
            let choose = |others, lane| args[1].equals(lane as i32).select(args[0].part(lane), others);
            (1..args[0].lanes().1).fold(args[0].part(0), choose)
        },
        Op::VectorInsertDynamic => |formula, ty, args| {
            let lane = |lane| args[2].equals(lane as i32).select(args[1], args[0].part(lane));
            formula.construct(ty, (0..args[0].lanes().1).map(lane))
        },
        Op::BitReverse => |formula, ty, args| as_type(formula, ty, reversed(args[0])),
        Op::BitCount => |formula, ty, args| as_type(formula, ty, args[0].apply(Op::BitCount, args[0].ty(), &[])),
        _ => return None,
    })
}

fn extended(function: GlslStd450) -> Option<Rule> {
    use GlslStd450 as F;
    Some(match function {
        // OpenCL's own are undefined for some arguments, or give another type.
        F::SAbs => |_, _, args| args[0].less(0).select(-args[0], args[0]),
        F::FMix => |_, _, args| args[0] * (args[2].like(1) - args[2]) + args[1] * args[2],
        F::Fract => |_, _, args| args[0] - args[0].call(F::Floor, &[]),
        F::SSign => |_, _, args| args[0].call(F::SClamp, &[args[0].like(-1), args[0].like(1)]),
        F::FindILsb => |formula, ty, args| as_type(formula, ty, highest_bit(args[0] & (args[0].like(0) - args[0]))),
        F::FindSMsb => |formula, ty, args| as_type(formula, ty, highest_bit(args[0] ^ args[0] >> (width(args[0]) - 1))),
        F::Normalize => |_, _, args| args[0] * dot(args[0], args[0]).call(F::InverseSqrt, &[]),
        F::FaceForward => |_, _, args| dot(args[2], args[1]).less(0).select(args[0], -args[0]),
        F::Reflect => |_, _, args| args[0] - args[1] * (dot(args[1], args[0]) * 2),
        F::Refract => |_, _, args| {
            let (cosine, ratio) = (dot(args[1], args[0]), args[2].to(args[0].lanes().0));
            let square = ratio.like(1) - ratio * ratio * (ratio.like(1) - cosine * cosine);
            let refracted = args[0] * ratio - args[1] * (ratio * cosine + square.call(F::Sqrt, &[]));
            square.less(0).select(refracted.like(0), refracted)
        },
        F::PackHalf2x16 => |_, ty, args| args[0].to(Scalar::F16).apply(Op::Bitcast, ty, &[]),
        F::UnpackHalf2x16 => |formula, _, args| {
            let halves = formula.builder().lanes_type(Scalar::F16, 2);
            args[0].apply(Op::Bitcast, halves, &[]).to(Scalar::F32)
        },
        F::PackDouble2x32 | F::UnpackDouble2x32 => |_, ty, args| args[0].apply(Op::Bitcast, ty, &[]),
        _ => return None,
    })
}

/// The columns of a matrix, or the lanes of a vector.
fn parts<'f, 'b>(formula: &'f Formula<'b>, whole: Term<'f, 'b>) -> impl Iterator<Item = Term<'f, 'b>> {
    let ty = whole.ty();
    let count = formula.builder().part_count(ty).unwrap_or(1);
    (0..count).map(move |index| whole.part(index))
}

fn scaled<'f, 'b>(vector: Term<'f, 'b>, factor: Term<'f, 'b>) -> Term<'f, 'b> {
    vector.apply(Op::VectorTimesScalar, vector.ty(), &[factor])
}

/// The sum of a matrix's columns, each with a lane for its weight.
fn combination<'f, 'b>(matrix: Term<'f, 'b>, weights: Term<'f, 'b>) -> Term<'f, 'b> {
    let weighted = |index| scaled(matrix.part(index), weights.part(index));
    (1..weights.lanes().1).fold(weighted(0), |sum, index| sum + weighted(index))
}

fn dot<'f, 'b>(left: Term<'f, 'b>, right: Term<'f, 'b>) -> Term<'f, 'b> {
    match left.lanes() {
        (_, 1) => left * right,
        (scalar, _) => left.apply(Op::Dot, Type::scalar(scalar), &[right]),
    }
}

fn as_type<'f, 'b>(formula: &'f Formula<'b>, ty: Type, integer: Term<'f, 'b>) -> Term<'f, 'b> {
    let lanes = formula.builder().lanes(ty);
    lanes.map_or(integer, |(scalar, _)| integer.to(scalar))
}

fn width(integer: Term<'_, '_>) -> i32 {
    integer.lanes().0.width() as i32
}

fn unsigned<'f, 'b>(integer: Term<'f, 'b>) -> Term<'f, 'b> {
    let scalar = integer.lanes().0;
    integer.bits_as(Scalar::int(scalar.width(), false).unwrap_or(scalar))
}

fn highest_bit<'f, 'b>(integer: Term<'f, 'b>) -> Term<'f, 'b> {
    unsigned(integer).call(GlslStd450::FindUMsb, &[])
}

/// Swaps neighbouring bits, then pairs of them, and so on up to the halves.
fn reversed<'f, 'b>(integer: Term<'f, 'b>) -> Term<'f, 'b> {
    (0..width(integer).ilog2()).map(|step| 1 << step).fold(unsigned(integer), |bits, distance: i32| {
        let mask = bits.with_bits(u64::MAX / ((1 << distance) + 1));
        (bits & mask) << distance | bits >> distance & mask
    })
}
