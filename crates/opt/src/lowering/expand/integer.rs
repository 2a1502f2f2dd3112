//! Formulas for operations on integers.

use scoria_ir::Type;
use scoria_ir::eval::Scalar;
use scoria_spirv::Op;

use super::Expansion;
use crate::lowering::{Formula, Term};

pub(super) fn core(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::SRem => (Some("spvRemainder"), |_, _, args| remainder(args[0], args[1])),
        Op::SMod => (Some("spvModulo"), |_, _, args| modulo(args[0], args[1])),
        Op::BitFieldInsert => (Some("spvInsertBits"), |_, _, args| insert_bits(args[0], args[1], args[2], args[3])),
        Op::BitFieldSExtract | Op::BitFieldUExtract => {
            (Some("spvExtractBits"), |_, _, args| extract_bits(args[0], args[1], args[2]))
        }
        Op::Bitcast => (Some("spvBitcast"), regroup_bits),
        Op::IAddCarry => (Some("spvAddWithCarry"), |formula, ty, args| {
            let (a, b) = (signed(args[0], false), signed(args[1], false));
            let sum = a + b;
            pair(formula, ty, args[0], [sum, sum.less(a).select(a.like(1), 0)])
        }),
        Op::ISubBorrow => (Some("spvSubtractWithBorrow"), |formula, ty, args| {
            let (a, b) = (signed(args[0], false), signed(args[1], false));
            pair(formula, ty, args[0], [a - b, a.less(b).select(a.like(1), 0)])
        }),
        Op::UMulExtended => (Some("spvMultiplyUnsigned"), |formula, ty, args| {
            let (a, b) = (signed(args[0], false), signed(args[1], false));
            pair(formula, ty, args[0], [a * b, high_product(a, b)])
        }),
        Op::SMulExtended => (Some("spvMultiplySigned"), |formula, ty, args| {
            let (a, b) = (signed(args[0], false), signed(args[1], false));
            // Read as unsigned, a negative factor is too large by the word's range, which adds the other to the high word.
            let [excess_a, excess_b] = [(a, b), (b, a)].map(|(own, other)| signed(own, true).less(0).select(other, 0));
            pair(formula, ty, args[0], [a * b, high_product(a, b) - excess_a - excess_b])
        }),
        Op::SDot | Op::SDotAccSat => (Some("spvDotSigned"), |formula, ty, args| dot(formula, ty, args, [true, true])),
        Op::UDot | Op::UDotAccSat => (Some("spvDotUnsigned"), |formula, ty, args| dot(formula, ty, args, [false; 2])),
        Op::SUDot | Op::SUDotAccSat => (Some("spvDotMixed"), |formula, ty, args| dot(formula, ty, args, [true, false])),
        _ => return None,
    })
}

fn signed<'f, 'b>(term: Term<'f, 'b>, is_signed: bool) -> Term<'f, 'b> {
    let scalar = term.lanes().0;
    term.bits_as(Scalar::int(scalar.width(), is_signed).unwrap_or(scalar))
}

fn width(term: Term<'_, '_>) -> i32 {
    term.lanes().0.width() as i32
}

fn pair<'f, 'b>(formula: &'f Formula<'b>, ty: Type, like: Term<'f, 'b>, parts: [Term<'f, 'b>; 2]) -> Term<'f, 'b> {
    formula.construct(ty, parts.map(|part| part.bits_as(like.lanes().0)))
}

/// It has the sign of the dividend. Compilers disagree about `%` on negative numbers, but not about `/`.
fn remainder<'f, 'b>(dividend: Term<'f, 'b>, divisor: Term<'f, 'b>) -> Term<'f, 'b> {
    dividend - divisor * (dividend / divisor)
}

/// It has the sign of the divisor.
fn modulo<'f, 'b>(dividend: Term<'f, 'b>, divisor: Term<'f, 'b>) -> Term<'f, 'b> {
    let rest = remainder(dividend, divisor);
    (rest.differs(0) & (rest ^ divisor).less(0)).select(rest + divisor, rest)
}

fn insert_bits<'f, 'b>(
    base: Term<'f, 'b>,
    new: Term<'f, 'b>,
    offset: Term<'f, 'b>,
    count: Term<'f, 'b>,
) -> Term<'f, 'b> {
    let ones = count.equals(width(base)).select(base.like(-1), (base.like(1) << count) - 1);
    let mask = ones << offset;
    base & !mask | new << offset & mask
}

/// Moves the field to the top, and then down again with or without its sign.
fn extract_bits<'f, 'b>(base: Term<'f, 'b>, offset: Term<'f, 'b>, count: Term<'f, 'b>) -> Term<'f, 'b> {
    let spare = count.like(width(base)) - count;
    count.equals(0).select(base.like(0), base << (spare - offset.to(count.lanes().0)) >> spare)
}

/// The high word of an unsigned product, by long multiplication of half words.
fn high_product<'f, 'b>(a: Term<'f, 'b>, b: Term<'f, 'b>) -> Term<'f, 'b> {
    let half = width(a) / 2;
    let low = |term: Term<'f, 'b>| term & term.with_bits((1 << half) - 1);
    let [(a_low, a_high), (b_low, b_high)] = [a, b].map(|factor| (low(factor), factor >> half));
    let first = a_high * b_low + ((a_low * b_low) >> half);
    let second = a_low * b_high + low(first);
    a_high * b_high + (first >> half) + (second >> half)
}

/// A scalar factor holds four bytes. A third operand is added with saturation.
fn dot<'f, 'b>(formula: &'f Formula<'b>, ty: Type, args: &[Term<'f, 'b>], signs: [bool; 2]) -> Term<'f, 'b> {
    let result = formula.builder().as_scalar(ty).unwrap_or(Scalar::I32);
    let wide = Scalar::int(result.width(), signs[0]).unwrap_or(result);
    let factors = [0, 1].map(|side| signed(args[side], signs[side]));
    let is_packed = factors[0].lanes().1 == 1;
    let product = |lane: u32| {
        let [a, b] = factors.map(|all| if is_packed { all << (24 - 8 * lane as i32) >> 24 } else { all.part(lane) });
        a.to(wide) * b.to(wide)
    };
    let count = if is_packed { 4 } else { factors[0].lanes().1 };
    let sum = (1..count).fold(product(0), |sum, lane| sum + product(lane));
    args.get(2).map_or(sum, |start| add_saturating(sum, start.bits_as(wide))).bits_as(result)
}

fn add_saturating<'f, 'b>(a: Term<'f, 'b>, b: Term<'f, 'b>) -> Term<'f, 'b> {
    let (scalar, sum) = (a.lanes().0, signed(a, false) + signed(b, false));
    if !scalar.is_signed() {
        return sum.less(a).select(a.like(-1), sum);
    }
    let (sum, greatest) = (sum.bits_as(scalar), scalar.mask() >> 1);
    let limit = a.less(0).select(a.with_bits(!greatest), a.with_bits(greatest));
    ((a ^ sum) & (b ^ sum)).less(0).select(limit, sum)
}

/// A bit cast between types whose lanes differ in width. Earlier lanes are the lower bits.
fn regroup_bits<'f, 'b>(formula: &'f Formula<'b>, ty: Type, args: &[Term<'f, 'b>]) -> Term<'f, 'b> {
    let (result, count) = formula.builder().lanes(ty).unwrap_or((Scalar::U32, 1));
    let (source, wanted) = (signed(args[0], false), Scalar::int(result.width(), false).unwrap_or(result));
    let (from, to) = (source.lanes().0.width(), wanted.width());
    let lane = |lane: u32| match to / from {
        0 => (source.part(lane * to / from) >> (lane * to % from) as i32).to(wanted),
        pieces => {
            let piece = |index: u32| source.part(lane * pieces + index).to(wanted);
            (1..pieces).fold(piece(0), |word, index| word | piece(index) << (index * from) as i32)
        }
    };
    formula.construct(ty, (0..count).map(|index| lane(index).bits_as(result)))
}
