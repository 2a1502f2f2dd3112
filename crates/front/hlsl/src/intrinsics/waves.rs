//! Operations across a wave or a quad, which SPIR-V calls a subgroup.

use scoria_lower::ByClass;
use scoria_spirv::{GroupOperation, Op, Scope};

use super::Domain;
use crate::check::{Term, Terms};
use crate::front::{Checked, Front};
use crate::types::{Base, Ty};

const MASK: Ty = Base::Uint.vector(4);

impl Front<'_> {
    pub(super) fn wave(&mut self, op: Op, ty: Ty, group: Option<u32>, operands: &[Term]) -> Term {
        let mut all = Terms::from_slice(&[self.uint(Scope::Subgroup.0)]);
        all.extend(group.map(|group| self.word_operand(group)));
        all.extend_from_slice(operands);
        self.instruction(op, ty, &all)
    }
}

pub(super) fn vote(front: &mut Front<'_>, op: Op, value: Term) -> Checked<Term> {
    let value = front.convert(value, Ty::BOOL)?;
    Ok(front.wave(op, Ty::BOOL, None, &[value]))
}

pub(super) fn ballot(front: &mut Front<'_>, value: Term) -> Checked<Term> {
    let value = front.convert(value, Ty::BOOL)?;
    Ok(front.wave(Op::GroupNonUniformBallot, MASK, None, &[value]))
}

pub(super) fn count_bits(front: &mut Front<'_>, group: GroupOperation, value: Term) -> Checked<Term> {
    let mask = ballot(front, value)?;
    Ok(front.wave(Op::GroupNonUniformBallotBitCount, Ty::UINT, Some(group.0), &[mask]))
}

/// HLSL answers for each component, and SPIR-V for a whole vector.
pub(super) fn all_equal(front: &mut Front<'_>, operands: &[Term]) -> Checked<Term> {
    front.each_scalar(operands, &|front, scalars| Ok(front.wave(Op::GroupNonUniformAllEqual, Ty::BOOL, None, scalars)))
}

/// The value that another lane has, which the second argument names if there is one.
pub(super) fn read_lane(front: &mut Front<'_>, op: Op, arguments: &[Term]) -> Checked<Term> {
    let value = front.settle(arguments[0]);
    let lane = arguments.get(1).map(|lane| front.convert(*lane, Ty::UINT)).transpose()?;
    let Some(shape) = front.types.numeric(value.ty) else {
        front.require_data(value.ty)?;
        let (parts, lane) = (front.split(value)?, lane.map(|lane| front.share(lane)));
        let read = |part: &Term| read_lane(front, op, &[*part].into_iter().chain(lane).collect::<Terms>());
        let parts = parts.iter().map(read).collect::<Checked<Terms>>()?;
        return front.assemble(value.ty, &parts);
    };
    let operands: Terms = [value].into_iter().chain(lane).collect();
    front.by_rows(shape, &operands, &mut |front, rows| Ok(front.wave(op, rows[0].ty, None, rows)))
}

pub(super) fn swap(front: &mut Front<'_>, value: Term, direction: u32) -> Checked<Term> {
    let direction = front.uint(direction);
    read_lane(front, Op::GroupNonUniformQuadSwap, &[value, direction])
}

pub(super) fn partition(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let value = front.settle(arguments[0]);
    if front.number_of(value)?.is_grid() {
        return front.mismatch(value, "a scalar or a vector");
    }
    Ok(front.instruction(Op::GroupNonUniformPartitionEXT, MASK, &[value]))
}

/// A prefix operation within the set of lanes that a mask gives.
pub(super) fn multi_prefix(
    front: &mut Front<'_>,
    [float, signed, unsigned]: [Op; 3],
    arguments: &[Term],
) -> Checked<Term> {
    let (shape, mut operands) =
        front.unify(if float == signed { Domain::Integer } else { Domain::Number }, &arguments[..1])?;
    operands.push(front.convert(arguments[1], MASK)?);
    let op = ByClass::new(float, signed, unsigned, unsigned).get(shape.base.scalar());
    let group = Some(GroupOperation::PartitionedExclusiveScanEXT.0);
    front.by_rows(shape, &operands, &mut |front, rows| Ok(front.wave(op, rows[0].ty, group, rows)))
}
