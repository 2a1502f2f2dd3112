//! Formulas for operations on floats and matrices.

use scoria_ir::Type;
use scoria_ir::eval::Scalar;
use scoria_spirv::{GlslStd450, Op};

use super::Expansion;
use crate::lowering::{Formula, Term};

pub(super) fn core(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::FOrdNotEqual => (None, |_, _, args| args[0].less(args[1]) | args[0].greater(args[1])),
        Op::FUnordEqual => (None, |_, _, args| !(args[0].less(args[1]) | args[0].greater(args[1]))),
        Op::FUnordLessThan => (None, |_, ty, args| !args[0].apply(Op::FOrdGreaterThanEqual, ty, &args[1..])),
        Op::FUnordGreaterThan => (None, |_, ty, args| !args[0].apply(Op::FOrdLessThanEqual, ty, &args[1..])),
        Op::FUnordLessThanEqual => (None, |_, _, args| !args[0].greater(args[1])),
        Op::FUnordGreaterThanEqual => (None, |_, _, args| !args[0].less(args[1])),
        Op::FRem => (Some("spvRemainder"), |_, _, args| remainder(args[0], args[1], GlslStd450::Trunc)),
        Op::FMod => (Some("spvModulo"), |_, _, args| remainder(args[0], args[1], GlslStd450::Floor)),
        Op::QuantizeToF16 => (Some("spvQuantizeToHalf"), quantize),
        Op::OuterProduct => (Some("spvOuterProduct"), |formula, ty, args| {
            let column = |index| args[0].apply(Op::VectorTimesScalar, args[0].ty(), &[args[1].part(index)]);
            formula.construct(ty, (0..args[1].lanes().1).map(column))
        }),
        _ => return None,
    })
}

/// The geometric functions are for scalars alone, since every target has them for vectors.
pub(super) fn extended(function: GlslStd450) -> Option<Expansion> {
    Some(match function {
        GlslStd450::Fma => (None, |_, _, args| args[0] * args[1] + args[2]),
        GlslStd450::NMin => (Some("spvMinNumber"), |_, _, args| prefer_number(GlslStd450::FMin, args[0], args[1])),
        GlslStd450::NMax => (Some("spvMaxNumber"), |_, _, args| prefer_number(GlslStd450::FMax, args[0], args[1])),
        GlslStd450::NClamp => (Some("spvClampNumber"), |_, _, args| {
            prefer_number(GlslStd450::FMin, prefer_number(GlslStd450::FMax, args[0], args[1]), args[2])
        }),
        GlslStd450::Asinh => (Some("spvAsinh"), |_, _, args| {
            let size = args[0].call(GlslStd450::FAbs, &[]);
            let result = (size + (size * size + 1).call(GlslStd450::Sqrt, &[])).call(GlslStd450::Log, &[]);
            args[0].less(0).select(-result, result)
        }),
        GlslStd450::Acosh => (Some("spvAcosh"), |_, _, args| {
            (args[0] + (args[0] * args[0] - 1).call(GlslStd450::Sqrt, &[])).call(GlslStd450::Log, &[])
        }),
        GlslStd450::Atanh => (Some("spvAtanh"), |_, _, args| {
            ((args[0] + 1) / (args[0].like(1) - args[0])).call(GlslStd450::Log, &[]) * 0.5
        }),
        GlslStd450::ModfStruct => (Some("spvModf"), |formula, ty, args| {
            let whole = args[0].call(GlslStd450::Trunc, &[]);
            formula.construct(ty, [args[0].equals(whole).select(whole.like(0), args[0] - whole), whole])
        }),
        GlslStd450::FrexpStruct => (Some("spvFrexp"), frexp),
        GlslStd450::Ldexp => (Some("spvLdexp"), |_, _, args| ldexp(args[0], args[1])),
        GlslStd450::Length => (None, |_, _, args| args[0].call(GlslStd450::FAbs, &[])),
        GlslStd450::Distance => (None, |_, _, args| (args[0] - args[1]).call(GlslStd450::FAbs, &[])),
        GlslStd450::Normalize => (None, |_, _, args| args[0].call(GlslStd450::FSign, &[])),
        GlslStd450::FaceForward => (None, |_, _, args| (args[2] * args[1]).less(0).select(args[0], -args[0])),
        GlslStd450::Reflect => (None, |_, _, args| args[0] - args[1] * args[0] * 2 * args[1]),
        GlslStd450::Refract => (Some("spvRefract"), |_, _, args| refract(args[0], args[1], args[2])),
        GlslStd450::Determinant => (Some("spvDeterminant"), |formula, _, args| {
            let cells = cells_of(formula, args[0]);
            let all: Vec<usize> = (0..cells.len()).collect();
            determinant(&cells, &all, &all)
        }),
        GlslStd450::MatrixInverse => (Some("spvInverse"), inverse),
        GlslStd450::PackSnorm4x8 => (Some("spvPackSnorm4x8"), |formula, ty, args| pack(formula, ty, args[0], true)),
        GlslStd450::PackUnorm4x8 => (Some("spvPackUnorm4x8"), |formula, ty, args| pack(formula, ty, args[0], false)),
        GlslStd450::PackSnorm2x16 => (Some("spvPackSnorm2x16"), |formula, ty, args| pack(formula, ty, args[0], true)),
        GlslStd450::PackUnorm2x16 => (Some("spvPackUnorm2x16"), |formula, ty, args| pack(formula, ty, args[0], false)),
        GlslStd450::UnpackSnorm4x8 | GlslStd450::UnpackSnorm2x16 => {
            (Some("spvUnpackSnorm"), |formula, ty, args| unpack(formula, ty, args[0].bits_as(Scalar::I32)))
        }
        GlslStd450::UnpackUnorm4x8 | GlslStd450::UnpackUnorm2x16 => {
            (Some("spvUnpackUnorm"), |formula, ty, args| unpack(formula, ty, args[0].bits_as(Scalar::U32)))
        }
        _ => return None,
    })
}

fn remainder<'f, 'b>(dividend: Term<'f, 'b>, divisor: Term<'f, 'b>, rounding: GlslStd450) -> Term<'f, 'b> {
    dividend - divisor * (dividend / divisor).call(rounding, &[])
}

fn prefer_number<'f, 'b>(function: GlslStd450, a: Term<'f, 'b>, b: Term<'f, 'b>) -> Term<'f, 'b> {
    a.is_nan().select(b, b.is_nan().select(a, a.call(function, &[b])))
}

fn refract<'f, 'b>(incident: Term<'f, 'b>, normal: Term<'f, 'b>, ratio: Term<'f, 'b>) -> Term<'f, 'b> {
    let (one, cosine, ratio) = (incident.like(1), normal * incident, ratio.to(incident.lanes().0));
    let square = one - ratio * ratio * (one - cosine * cosine);
    let refracted = ratio * incident - (ratio * cosine + square.call(GlslStd450::Sqrt, &[])) * normal;
    square.less(0).select(one.like(0), refracted)
}

/// Rounds the fraction to ten bits, ties to even. What is too small for a normal half becomes zero.
fn quantize<'f, 'b>(_: &'f Formula<'b>, _: Type, args: &[Term<'f, 'b>]) -> Term<'f, 'b> {
    let bits = args[0].bits_as(Scalar::U32);
    let (sign, size) = (bits & bits.with_bits(0x8000_0000), bits & 0x7fff_ffff);
    let rounded = (size + 0xfff + (size >> 13 & 1)) & 0x7fff_e000;
    let (least, greatest, infinity) = (0x3880_0000, 0x477f_e000, 0x7f80_0000);
    let in_range =
        rounded.less(least).select(bits.like(0), rounded.greater(greatest).select(bits.like(infinity), rounded));
    size.greater(infinity).select(bits, in_range | sign).bits_as(Scalar::F32)
}

/// The unsigned integer that is as wide as a float, its fraction's bits, and its exponent's bias.
fn format_of(float: Scalar) -> (Scalar, i32, i32) {
    match float {
        Scalar::F16 => (Scalar::U16, 10, 15),
        Scalar::F64 => (Scalar::U64, 52, 1023),
        _ => (Scalar::U32, 23, 127),
    }
}

/// A subnormal number counts as zero, as Vulkan allows.
fn frexp<'f, 'b>(formula: &'f Formula<'b>, ty: Type, args: &[Term<'f, 'b>]) -> Term<'f, 'b> {
    let float = args[0].lanes().0;
    let (unsigned, fraction_bits, bias) = format_of(float);
    let bits = args[0].bits_as(unsigned);
    let (field, mask) =
        (bits >> fraction_bits & (2 * bias + 1), bits.with_bits(((2 * bias + 1) as u64) << fraction_bits));
    let fraction = (bits & !mask | bits.with_bits(((bias - 1) as u64) << fraction_bits)).bits_as(float);
    let exponent = field.to(Scalar::I32) - (bias - 1);
    let wanted = {
        let builder = formula.builder();
        builder.part_type(ty, 1).and_then(|part| builder.lanes(part)).map_or(Scalar::I32, |lanes| lanes.0)
    };
    let is_zero = field.equals(0);
    formula.construct(
        ty,
        [is_zero.select(args[0].like(0), fraction), is_zero.select(exponent.like(0), exponent).to(wanted)],
    )
}

/// Scales in two steps, since the whole power of two may be out of range where the result is not.
fn ldexp<'f, 'b>(fraction: Term<'f, 'b>, exponent: Term<'f, 'b>) -> Term<'f, 'b> {
    let float = fraction.lanes().0;
    let (unsigned, fraction_bits, bias) = format_of(float);
    let exponent = exponent.to(Scalar::I32);
    let exponent = exponent.call(GlslStd450::SClamp, &[exponent.like(2 - 2 * bias), exponent.like(2 * bias)]);
    let power = |exponent: Term<'f, 'b>| ((exponent + bias).to(unsigned) << fraction_bits).bits_as(float);
    let half = exponent >> 1;
    fraction * power(half) * power(exponent - half)
}

/// The numbers of a square matrix, by column and row.
fn cells_of<'f, 'b>(formula: &'f Formula<'b>, matrix: Term<'f, 'b>) -> Vec<Vec<Term<'f, 'b>>> {
    let ty = matrix.ty();
    let size = formula.builder().part_count(ty).unwrap_or(0);
    let columns: Vec<Term<'f, 'b>> = (0..size).map(|index| matrix.part(index)).collect();
    columns.iter().map(|column| (0..size).map(|row| column.part(row)).collect()).collect()
}

/// The adjugate over the determinant.
fn inverse<'f, 'b>(formula: &'f Formula<'b>, ty: Type, args: &[Term<'f, 'b>]) -> Term<'f, 'b> {
    let cells = cells_of(formula, args[0]);
    let (size, column_type) = (cells.len(), formula.builder().part_type(ty, 0).unwrap_or(ty));
    let without = |skipped: usize| (0..size).filter(|&index| index != skipped).collect::<Vec<usize>>();
    let cofactor = |column: usize, row: usize| {
        let minor = determinant(&cells, &without(column), &without(row));
        if (column + row).is_multiple_of(2) { minor } else { -minor }
    };
    let adjugate: Vec<Vec<Term<'f, 'b>>> =
        (0..size).map(|column| (0..size).map(|row| cofactor(row, column)).collect()).collect();
    let whole = (1..size).fold(cells[0][0] * adjugate[0][0], |sum, row| sum + cells[0][row] * adjugate[row][0]);
    let adjugate = formula.construct(ty, adjugate.into_iter().map(|cells| formula.construct(column_type, cells)));
    adjugate.apply(Op::MatrixTimesScalar, ty, &[whole.like(1) / whole])
}

/// Expands along the first of the columns.
fn determinant<'f, 'b>(cells: &[Vec<Term<'f, 'b>>], columns: &[usize], rows: &[usize]) -> Term<'f, 'b> {
    let product = |position: usize| {
        let (cell, others) = (cells[columns[0]][rows[position]], [&rows[..position], &rows[position + 1..]].concat());
        if others.is_empty() { cell } else { cell * determinant(cells, &columns[1..], &others) }
    };
    let alternate = |sum, position| if position % 2 == 1 { sum - product(position) } else { sum + product(position) };
    (1..rows.len()).fold(product(0), alternate)
}

/// The width of each of `count` fields of a word, and the field's value that stands for one.
fn fields(count: u32, is_signed: bool) -> (i32, i32) {
    let width = 32 / count as i32;
    (width, (1 << (width - i32::from(is_signed))) - 1)
}

fn pack<'f, 'b>(formula: &'f Formula<'b>, ty: Type, vector: Term<'f, 'b>, is_signed: bool) -> Term<'f, 'b> {
    let count = vector.lanes().1;
    let (width, one) = fields(count, is_signed);
    let clamped = vector.call(GlslStd450::FClamp, &[vector.like(-i32::from(is_signed)), vector.like(1)]);
    let numbers =
        (clamped * one).call(GlslStd450::Round, &[]).to(Scalar::I32).bits_as(Scalar::U32) & ((1 << width) - 1);
    let word = (1..count).fold(numbers.part(0), |word, lane| word | numbers.part(lane) << (width * lane as i32));
    let result = formula.builder().as_scalar(ty).unwrap_or(Scalar::U32);
    word.bits_as(result)
}

fn unpack<'f, 'b>(formula: &'f Formula<'b>, ty: Type, word: Term<'f, 'b>) -> Term<'f, 'b> {
    let count = formula.builder().part_count(ty).unwrap_or(1);
    let is_signed = word.lanes().0.is_signed();
    let (width, one) = fields(count, is_signed);
    let field = |lane: u32| (word << (32 - width * (lane as i32 + 1)) >> (32 - width)).to(Scalar::F32);
    let vector = formula.construct(ty, (0..count).map(field)) / one;
    if is_signed { vector.call(GlslStd450::FMax, &[vector.like(-1)]) } else { vector }
}
