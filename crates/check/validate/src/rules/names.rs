//! Names, sources and lines.

use scoria_spirv::Op;

use crate::fault::Check;
use crate::index::Node;

#[inline]
pub(super) fn check(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::MemberName => return member(inst, inst.arg(0), inst.word(1)),
        Op::Line => require!(inst, inst.arg(0).op() == Op::String, "the file {} must be an OpString", inst.arg(0)),
        Op::SourceContinued => {
            require!(
                inst,
                matches!(inst.previous().op(), Op::Source | Op::SourceContinued),
                "there is no OpSource just before this to continue"
            );
        }
        _ => {}
    }
    Ok(())
}

/// `inst` names a member of `ty` by its number.
pub(super) fn member(inst: Node<'_>, ty: Node<'_>, member: u32) -> Check {
    require!(inst, ty.op() == Op::TypeStruct, "{ty} must be a struct type, but it is an {}", ty.op());
    require!(inst, (member as usize) < ty.len(), "{ty} has {} members, so there is no member {member}", ty.len());
    Ok(())
}
