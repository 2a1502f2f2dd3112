//! Hides the sums and products that must not be fused or reordered in helpers that Metal's optimizer leaves alone.

use scoria_ir::{Builder, Effect, Flags, Module, Type, Value, Values};
use scoria_opt::lowering::Rewrite;
use scoria_spirv::Op;
use scoria_text::Result;

use super::support::{arguments, lower, part};
use crate::context::Context;
use crate::intrinsic::Intrinsics;

pub(super) fn run(module: &mut Module, _: &mut Context<'_>) -> Result<()> {
    let is_precise =
        |module: &Module, inst: Value| module[inst].flags.has(Flags::NO_CONTRACTION) && !module.is_global(inst);
    lower(module, is_precise, |builder, inst| {
        let ty = builder[inst].ty;
        let [left, right] = arguments(builder, inst)[..] else { return Ok(Rewrite::Keep) };
        Ok(Rewrite::Replace(match builder[inst].op {
            Op::FAdd => add(builder, left, right),
            Op::FSub => builder.intrinsic("spvPreciseSubtract", Effect::Pure, ty, &[left, right]),
            Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => multiply(builder, left, right),
            Op::Dot | Op::MatrixTimesVector => weighted_sum(builder, left, right),
            Op::VectorTimesMatrix | Op::MatrixTimesMatrix => times_each_column(builder, ty, left, right),
            _ => return Ok(Rewrite::Keep),
        }))
    })
}

fn add(builder: &mut Builder, left: Value, right: Value) -> Value {
    builder.intrinsic("spvPreciseAdd", Effect::Pure, builder[left].ty, &[left, right])
}

fn multiply(builder: &mut Builder, left: Value, right: Value) -> Value {
    builder.intrinsic("spvPreciseMultiply", Effect::Pure, builder[left].ty, &[left, right])
}

/// The parts of a vector or a matrix, each times its lane of `weights`, added in order.
fn weighted_sum(builder: &mut Builder, parts: Value, weights: Value) -> Value {
    let term = |builder: &mut Builder, index: u32| {
        let [factor, weight] = [parts, weights].map(|whole| part(builder, whole, index));
        multiply(builder, factor, weight)
    };
    let first = term(builder, 0);
    (1..builder.part_count(builder[weights].ty).unwrap_or(1)).fold(first, |sum, index| {
        let next = term(builder, index);
        add(builder, sum, next)
    })
}

fn times_each_column(builder: &mut Builder, ty: Type, left: Value, matrix: Value) -> Value {
    let mut products = Values::new();
    for index in 0..builder.part_count(ty).unwrap_or(0) {
        let column = part(builder, matrix, index);
        products.push(weighted_sum(builder, left, column));
    }
    builder.op(Op::CompositeConstruct, ty, &products)
}
