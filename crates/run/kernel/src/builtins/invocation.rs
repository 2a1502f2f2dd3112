//! The methods of `Invocation`.

use scoria_ir::eval::Scalar;
use scoria_ir::{Operand, Type, Value};
use scoria_spirv::{BuiltIn, GlslStd450, GroupOperation, Op, Scope};

use super::floats::by_kind;
use crate::Invocation;
use crate::lower::{Flow, Lowerer, Val};
use crate::ty::Ty;

const SUM: [Op; 3] = [Op::GroupNonUniformFAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd];
const PRODUCT: [Op; 3] = [Op::GroupNonUniformFMul, Op::GroupNonUniformIMul, Op::GroupNonUniformIMul];
const MIN: [Op; 3] = [Op::GroupNonUniformFMin, Op::GroupNonUniformSMin, Op::GroupNonUniformUMin];
const MAX: [Op; 3] = [Op::GroupNonUniformFMax, Op::GroupNonUniformSMax, Op::GroupNonUniformUMax];

methods! { Invocation, Value, l;
    clone(at: Val) => Ok(at);
    global() => as_array(l, l.position.global);
    local() => as_array(l, l.position.local);
    group() => as_array(l, l.position.group);
    range() => as_array(l, l.position.range);
    group_size() => as_array(l, l.position.group_size);
    group_count() => {
        let count = group_count(l);
        as_array(l, count)
    };
    index() => index(l);
    local_index() => Ok(l.scalar(l.position.local_index));
    group_index() => {
        let count = group_count(l);
        let index = flatten(l, l.position.group, count);
        Ok(l.scalar(index))
    };
    is_in_range() => Ok(Val::Data(l.position.is_in_range, Ty::BOOL));
    barrier() => {
        l.barrier();
        Ok(Val::UNIT)
    };

    subgroup_size() => subgroup_input(l, BuiltIn::SubgroupSize);
    subgroup_lane() => subgroup_input(l, BuiltIn::SubgroupLocalInvocationId);
    subgroup_index() => subgroup_input(l, BuiltIn::SubgroupId);
    subgroup_sum(_at: Val, x: Value) => combine(l, SUM, GroupOperation::Reduce, x);
    subgroup_prefix_sum(_at: Val, x: Value) => combine(l, SUM, GroupOperation::ExclusiveScan, x);
    subgroup_product(_at: Val, x: Value) => combine(l, PRODUCT, GroupOperation::Reduce, x);
    subgroup_min(_at: Val, x: Value) => combine(l, MIN, GroupOperation::Reduce, x);
    subgroup_max(_at: Val, x: Value) => combine(l, MAX, GroupOperation::Reduce, x);
    subgroup_all(_at: Val, holds: Value) => exchange(l, Op::GroupNonUniformAll, holds, &[holds.into()]);
    subgroup_any(_at: Val, holds: Value) => exchange(l, Op::GroupNonUniformAny, holds, &[holds.into()]);
    subgroup_first(_at: Val, x: Value) => exchange(l, Op::GroupNonUniformBroadcastFirst, x, &[x.into()]);
    subgroup_shuffle(_at: Val, x: Value, lane: Value) => exchange(l, Op::GroupNonUniformShuffle, x, &[x.into(), lane.into()]);
    subgroup_ballot(_at: Val, holds: Value) => {
        let words = l.builder.lanes_type(Scalar::U32, 4);
        let ballot = across_subgroup(l, Op::GroupNonUniformBallot, words, &[holds.into()]);
        as_array(l, ballot)
    };
}

/// The lanes of a vector of `u32`s.
fn as_array(lowerer: &mut Lowerer, vector: Value) -> Flow {
    let count = lowerer.builder.part_count(lowerer.builder.type_of(vector)).unwrap_or(0);
    let lanes: Vec<Value> = (0..count).map(|lane| lowerer.builder.extract(vector, lane)).collect();
    let ty = Ty::Array(Ty::USIZE.into(), lanes.len());
    Ok(Val::Data(lowerer.construct(&ty, &lanes), ty))
}

fn group_count(lowerer: &mut Lowerer) -> Value {
    let sides = [lowerer.position.range, lowerer.position.group_size];
    let counts = [0, 1, 2].map(|axis| lowerer.compute(sides, |[all, one]| (all.part(axis) - 1) / one.part(axis) + 1));
    lowerer.construct(&Ty::Vector(Scalar::U32, 3), &counts)
}

fn flatten(lowerer: &mut Lowerer, position: Value, sides: Value) -> Value {
    lowerer.compute([position, sides], |[at, sides]| {
        (at.part(2) * sides.part(1) + at.part(1)) * sides.part(0) + at.part(0)
    })
}

/// Padding beside a row must not be given the start of the next one.
fn index(lowerer: &mut Lowerer) -> Flow {
    let mut index = flatten(lowerer, lowerer.position.global, lowerer.position.range);
    if let Some(is_in_range) = lowerer.is_in_range() {
        index = lowerer.compute([index, lowerer.position.range, is_in_range], |[index, range, is_in_range]| {
            is_in_range.select(index, index.call(GlslStd450::UMax, &[range.part(0) * range.part(1) * range.part(2)]))
        });
    }
    Ok(lowerer.scalar(index))
}

fn subgroup_input(lowerer: &mut Lowerer, built_in: BuiltIn) -> Flow {
    Ok(Val::Data(lowerer.built_in(built_in, Type::U32), Ty::USIZE))
}

fn across_subgroup(lowerer: &mut Lowerer, op: Op, ty: Type, operands: &[Operand]) -> Value {
    lowerer.cooperation.has_subgroups = true;
    let scope = lowerer.builder.const_u32(Scope::Subgroup.0);
    lowerer.builder.inst(op, ty, &[&[scope.into()], operands].concat())
}

/// An operation that gives the type of `like`.
fn exchange(lowerer: &mut Lowerer, op: Op, like: Value, operands: &[Operand]) -> Flow {
    let value = across_subgroup(lowerer, op, lowerer.builder.type_of(like), operands);
    Ok(lowerer.scalar(value))
}

fn combine(lowerer: &mut Lowerer, opcodes: [Op; 3], operation: GroupOperation, value: Value) -> Flow {
    exchange(lowerer, by_kind(lowerer.scalar_of(value), opcodes), value, &[operation.0.into(), value.into()])
}
