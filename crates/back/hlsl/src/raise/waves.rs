//! Spells subgroup operations with those that HLSL has: ballots become arithmetic on four words, shuffles name their
//! lane, and an inclusive scan is an exclusive one and one more step.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Operand, Type, Value};
use scoria_opt::lowering::{Formula, Rewrite, Term, built_in_input, prepend_to_entry, rewrite};
use scoria_spirv::{BuiltIn, Class, GlslStd450, GroupOperation, Op, StorageClass};
use scoria_text::shading::built_in;

pub(super) fn simplify(module: &mut Module) {
    compute_masks(module);
    rewrite(module, &mut |builder, inst| {
        let is_wave = builder[inst].op.info().is_some_and(|info| info.class == Class::NonUniform);
        is_wave.then(|| replacement(builder, inst)).flatten().map_or(Rewrite::Keep, Rewrite::Replace)
    });
}

fn load_built_in<'f, 'b>(formula: &'f Formula<'b>, built_in: BuiltIn) -> Term<'f, 'b> {
    let variable = built_in_input(&mut formula.builder(), built_in, Type::U32);
    let value = formula.builder().load(variable);
    formula.term(value).bits_as(Scalar::U32)
}

/// The number of the first lane in each word of a ballot.
fn word_starts<'f, 'b>(formula: &'f Formula<'b>) -> Term<'f, 'b> {
    let ty = formula.builder().vector_type(Type::U32, 4);
    let starts = formula.builder().const_lanes(ty, &[0, 32, 64, 96]).expect("a vector of four takes four lanes");
    formula.term(starts)
}

/// The ballot of the lanes before `end`.
fn lanes_below<'f, 'b>(formula: &'f Formula<'b>, end: Term<'f, 'b>) -> Term<'f, 'b> {
    let starts = word_starts(formula);
    let count = starts.like(end).call(GlslStd450::UMax, &[starts]) - starts;
    count.less(32).select((count.like(1) << count) - 1, -1)
}

/// The masks become private variables, which the entry point fills.
fn compute_masks(module: &mut Module) {
    let masks = BuiltIn::SubgroupEqMask.0..=BuiltIn::SubgroupLtMask.0;
    let mask_of = |&variable: &Value| {
        Some((variable, built_in(module.decorations(variable)).filter(|it| masks.contains(&it.0))?))
    };
    for (variable, mask) in module.entry_points[0].interface.iter().filter_map(mask_of).collect::<Vec<_>>() {
        let ballot = module.vector_type(Type::U32, 4);
        module[variable].ty = module.pointer_type(StorageClass::Private, ballot);
        module.entry_points[0].interface.retain(|&other| other != variable);
        prepend_to_entry(module, |builder| {
            let formula = Formula::new(builder);
            let (lane, below) =
                (load_built_in(&formula, BuiltIn::SubgroupLocalInvocationId), |end| lanes_below(&formula, end));
            let value = match mask {
                BuiltIn::SubgroupLtMask => below(lane),
                BuiltIn::SubgroupLeMask => below(lane + 1),
                BuiltIn::SubgroupEqMask => below(lane + 1) ^ below(lane),
                BuiltIn::SubgroupGeMask => below(load_built_in(&formula, BuiltIn::SubgroupSize)) ^ below(lane),
                _ => below(load_built_in(&formula, BuiltIn::SubgroupSize)) ^ below(lane + 1),
            };
            formula.builder().store(variable, value.value());
        });
    }
}

fn replacement(builder: &mut Builder, inst: Value) -> Option<Value> {
    let (op, ty, scope) = (builder[inst].op, builder[inst].ty, *builder.operands(inst).first()?);
    let kind = builder.operands(inst).get(1).and_then(|operand| operand.literal()).map(GroupOperation);
    let args: Vec<Value> = builder.value_operands(inst).skip(1).collect();
    let formula = Formula::new(builder);
    let (value, second) = (formula.term(*args.first()?), args.get(1).map(|&arg| formula.term(arg)));
    let lane = || load_built_in(&formula, BuiltIn::SubgroupLocalInvocationId);
    let present = || value & lanes_below(&formula, load_built_in(&formula, BuiltIn::SubgroupSize));
    let wave = |op: Op, ty: Type, operands: [Operand; 2]| {
        formula.term(formula.builder().inst(op, ty, &[scope, operands[0], operands[1]]))
    };
    let shuffle =
        |from: Term<'_, '_>| wave(Op::GroupNonUniformShuffle, ty, [value.value().into(), from.value().into()]);
    let before = || wave(op, ty, [GroupOperation::ExclusiveScan.0.into(), value.value().into()]);
    let result = match (op, kind) {
        (Op::GroupNonUniformShuffleXor, _) => shuffle(lane() ^ second?.to(Scalar::U32)),
        (Op::GroupNonUniformShuffleUp, _) => shuffle(lane() - second?.to(Scalar::U32)),
        (Op::GroupNonUniformShuffleDown, _) => shuffle(lane() + second?.to(Scalar::U32)),
        (Op::GroupNonUniformInverseBallot, _) => bit(value, lane()),
        (Op::GroupNonUniformBallotBitExtract, _) => bit(value, second?.to(Scalar::U32)),
        (Op::GroupNonUniformBallotBitCount, Some(GroupOperation::Reduce)) => count(present()),
        (Op::GroupNonUniformBallotBitCount, Some(GroupOperation::InclusiveScan)) => {
            count(value & lanes_below(&formula, lane() + 1))
        }
        (Op::GroupNonUniformBallotBitCount, _) => count(value & lanes_below(&formula, lane())),
        (Op::GroupNonUniformBallotFindLSB, _) => find(&formula, present(), GlslStd450::FindILsb),
        (Op::GroupNonUniformBallotFindMSB, _) => find(&formula, present(), GlslStd450::FindUMsb),
        (Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd, Some(GroupOperation::InclusiveScan)) => before() + value,
        (Op::GroupNonUniformIMul | Op::GroupNonUniformFMul, Some(GroupOperation::InclusiveScan)) => before() * value,
        (
            Op::GroupNonUniformLogicalAnd | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor,
            Some(GroupOperation::Reduce),
        ) => {
            let bitwise = Op(op.0 - (Op::GroupNonUniformLogicalAnd.0 - Op::GroupNonUniformBitwiseAnd.0));
            let one = formula.term(formula.builder().const_u32(1));
            let bits = value.select(value.like(one), 0);
            wave(bitwise, bits.ty(), [GroupOperation::Reduce.0.into(), bits.value().into()]).differs(0)
        }
        _ => return None,
    };
    let scalar = formula.builder().lanes(ty)?.0;
    Some(result.to(scalar).value())
}

fn bit<'f, 'b>(ballot: Term<'f, 'b>, lane: Term<'f, 'b>) -> Term<'f, 'b> {
    (ballot.apply(Op::VectorExtractDynamic, Type::U32, &[lane >> 5]) >> (lane & 31) & 1).differs(0)
}

fn count<'f, 'b>(ballot: Term<'f, 'b>) -> Term<'f, 'b> {
    let counts = ballot.apply(Op::BitCount, ballot.ty(), &[]);
    (1..4).fold(counts.part(0), |sum, word| sum + counts.part(word))
}

/// A word with no bit gives -1, which is the greatest unsigned number and less than any signed one that is wanted.
fn find<'f, 'b>(formula: &'f Formula<'b>, ballot: Term<'f, 'b>, function: GlslStd450) -> Term<'f, 'b> {
    let places = ballot.call(function, &[]) | word_starts(formula);
    let (places, best) = match function {
        GlslStd450::FindILsb => (places, GlslStd450::UMin),
        _ => (places.bits_as(Scalar::I32), GlslStd450::SMax),
    };
    (1..4).fold(places.part(0), |so_far, word| so_far.call(best, &[places.part(word)]))
}
