//! Building composites, taking them apart, and copying.

use rustc_hash::FxHashSet;
use scoria_spirv::{Capability, Decoration, Op};

use super::constants::not_storage_only;
use crate::fault::Check;
use crate::index::{Form, Node};
use crate::want::{ANY_FLOAT, INT, SCALAR};

const MOST_INDEXES: usize = 255;

#[inline]
pub(super) fn check(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::CompositeExtract => return inst.result_type_is(select_part(inst, inst.arg(0), 1)?, "the type of the part"),
        Op::CompositeInsert => {
            inst.wants_type(inst.arg(1), inst.ty())?;
            inst.wants_type(inst.arg(0), select_part(inst, inst.arg(1), 2)?)?;
        }
        Op::CompositeConstruct => construct(inst)?,
        Op::CompositeConstructReplicateEXT => replicate(inst)?,
        Op::VectorShuffle => shuffle(inst)?,
        Op::VectorExtractDynamic => {
            inst.wants(inst.arg(0), SCALAR.vector())?;
            inst.result_type_is(inst.arg(0).element(), "the vector's component type")?;
            inst.wants(inst.arg(1), INT)?;
        }
        Op::VectorInsertDynamic => {
            inst.result_is(SCALAR.vector())?;
            inst.wants_type(inst.arg(0), inst.ty())?;
            inst.wants_type(inst.arg(1), inst.element())?;
            inst.wants(inst.arg(2), INT)?;
        }
        Op::Transpose => transpose(inst)?,
        Op::CopyObject => {
            require!(inst, !inst.is_void(), "a void value cannot be copied");
            return inst.args_have_result_type(0);
        }
        Op::CopyLogical => {
            let (to, from) = (inst.ty(), inst.arg(0).ty());
            require!(
                inst,
                to != from,
                "the result type must differ from the operand's; OpCopyObject copies within one type"
            );
            require!(
                inst,
                match_logically(to, from, false),
                "{from} and {to} do not have the same members and lengths"
            );
        }
        _ => {}
    }
    not_storage_only(inst)
}

/// The type of the part of `composite` that the literals from `first` on lead to.
#[inline]
fn select_part<'a>(inst: Node<'a>, composite: Node<'a>, first: usize) -> Check<Node<'a>> {
    let indexes = &inst.words()[first..];
    require!(
        inst,
        (1..=MOST_INDEXES).contains(&indexes.len()),
        "there must be 1 to {MOST_INDEXES} indexes, not {}",
        indexes.len()
    );
    let mut ty = composite.ty();
    for &index in indexes {
        require!(inst, is_composite(ty), "there are indexes left, but {ty} has no parts");
        if let Some(length) = ty.length() {
            require!(inst, u64::from(index) < length, "the index {index} is outside {ty}, which has {length} parts");
        }
        ty = ty.arg(if ty.op() == Op::TypeStruct { index as usize } else { 0 });
    }
    Ok(ty)
}

#[inline]
pub(super) fn is_composite(ty: Node<'_>) -> bool {
    matches!(ty.shape().form, Form::Vector | Form::Matrix | Form::CooperativeMatrix)
        || matches!(ty.op(), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX)
}

pub(super) fn construct(inst: Node<'_>) -> Check {
    let ty = inst.ty();
    let mut given = Some(inst.len() as u64);
    match (ty.shape().form, ty.op()) {
        (Form::Vector, _) => {
            require!(
                inst,
                inst.len() >= 2 || ty.op() != Op::TypeVector || inst.module.has(Capability::LongVectorEXT),
                "a vector is made from at least two constituents"
            );
            let component = ty.element();
            given = Some(0);
            for part in inst.args(0) {
                let is_vector = part.shape().form == Form::Vector && part.element() == component;
                require!(
                    inst,
                    part.ty() == component || is_vector,
                    "{part} must be a {component} or a vector of them, but its type is {}",
                    part.ty()
                );
                given = given
                    .zip(if is_vector { part.length() } else { Some(1) })
                    .map(|(sum, count)| sum.saturating_add(count));
            }
        }
        (Form::CooperativeMatrix, _) => {
            require!(inst, inst.len() == 1, "a cooperative matrix is made from one constituent, not {}", inst.len());
            inst.wants_type(inst.arg(0), ty.element())?;
        }
        (Form::Matrix, _) | (_, Op::TypeArray) => {
            inst.args(0).try_for_each(|part| inst.wants_type(part, ty.element()))?
        }
        (_, Op::TypeStruct) => {
            inst.args(0).zip(ty.args(0)).try_for_each(|(part, member)| inst.wants_type(part, member))?
        }
        (_, Op::TypeTensorARM) => {}
        _ => return Err(inst.mismatch(ty, &"a composite of a fixed size")),
    }
    if let (Some(given), Some(length)) = (given, ty.length()) {
        require!(inst, given == length, "{ty} has {length} parts, but {given} are given");
    }
    Ok(())
}

pub(super) fn replicate(inst: Node<'_>) -> Check {
    let (ty, value) = (inst.ty(), inst.arg(0));
    match ty.op() {
        Op::TypeStruct => ty.args(0).try_for_each(|member| inst.wants_type(value, member)),
        Op::TypeTensorARM => Ok(()),
        _ if is_composite(ty) && ty.op() != Op::TypeRuntimeArray => inst.wants_type(value, ty.element()),
        _ => Err(inst.mismatch(ty, &"a composite of a fixed size")),
    }
}

fn shuffle(inst: Node<'_>) -> Check {
    inst.result_is(SCALAR.vector())?;
    let (vectors, components) = ([inst.arg(0), inst.arg(1)], &inst.words()[2..]);
    let (component, count) = (inst.element(), components.len() as u64);
    require!(
        inst,
        inst.length().is_none_or(|length| length == count),
        "{count} components cannot make a {}",
        inst.ty()
    );
    for vector in vectors {
        inst.wants(vector, SCALAR.vector())?;
        require!(inst, vector.element() == component, "the components of {vector} must be of the type {component}");
    }
    if let (Some(first), Some(second)) = (vectors[0].length(), vectors[1].length())
        && let total = first.saturating_add(second)
        && let Some(index) = components.iter().find(|&&index| u64::from(index) >= total && index != u32::MAX)
    {
        fail!(inst, "the two vectors have {total} components, so {index} is outside them");
    }
    Ok(())
}

fn transpose(inst: Node<'_>) -> Check {
    let matrix = inst.arg(0);
    inst.result_is(ANY_FLOAT.matrix())?;
    inst.wants(matrix, ANY_FLOAT.matrix())?;
    let is_transposed = inst.component() == matrix.component()
        && inst.length() == matrix.element().length()
        && inst.element().length() == matrix.length();
    require!(inst, is_transposed, "{} is not the transpose of {}", inst.ty(), matrix.ty());
    Ok(())
}

/// Whether two types are the same but for their names and decorations. With `with_layout`, members
/// that both give an offset must also agree on it.
pub(super) fn match_logically(a: Node<'_>, b: Node<'_>, with_layout: bool) -> bool {
    let (mut pending, mut seen) = (vec![(a, b)], FxHashSet::default());
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a.index(), b.index())) {
            continue;
        }
        let same_length = || a.word(1) == b.word(1) || a.length().is_some_and(|length| Some(length) == b.length());
        let same_offset = |at| {
            a.member_decoration(at, Decoration::Offset)
                .zip(b.member_decoration(at, Decoration::Offset))
                .is_none_or(|(a, b)| a == b)
        };
        match (a.op(), b.op()) {
            (Op::TypeArray, Op::TypeArray) if same_length() => pending.push((a.arg(0), b.arg(0))),
            (Op::TypeStruct, Op::TypeStruct)
                if a.len() == b.len() && (!with_layout || (0..a.len()).all(same_offset)) =>
            {
                pending.extend(a.args(0).zip(b.args(0)));
            }
            _ => return false,
        }
    }
    true
}
