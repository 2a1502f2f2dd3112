//! The instructions that decorate, and decorations that cannot go together.

use scoria_spirv::{Capability, Decoration, Info, Op, OperandKind};

use super::decoration_targets;
use crate::fault::{Check, Report};
use crate::index::{Decorated, Module, Node};
use crate::rules::names;

const EXCLUSIVE: [[Decoration; 2]; 7] = [
    [Decoration::Block, Decoration::BufferBlock],
    [Decoration::RowMajor, Decoration::ColMajor],
    [Decoration::Restrict, Decoration::Aliased],
    [Decoration::RestrictPointer, Decoration::AliasedPointer],
    [Decoration::FPFastMathMode, Decoration::NoContraction],
    [Decoration::Offset, Decoration::OffsetIdEXT],
    [Decoration::ArrayStride, Decoration::ArrayStrideIdEXT],
];

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    for inst in module.preamble() {
        report.note(instruction(inst));
    }
    for run in module.decorations().chunk_by(|a, b| (a.target, a.member) == (b.target, b.member)) {
        let target = module.def(run[0].target);
        if target.op() != Op::DecorationGroup {
            for decorated in run {
                report.note(decoration_targets::check(target, decorated));
            }
        }
        if run.len() > 1 {
            report.note(together(target, run));
        }
    }
    if module.has(Capability::Shader)
        && module.decorations().iter().any(|it| it.decoration == Decoration::FPRoundingMode)
    {
        for inst in module.all() {
            report.note(decoration_targets::rounded_operands(inst));
        }
    }
}

fn instruction(inst: Node<'_>) -> Check {
    let (op, target) = (inst.op(), inst.arg(0));
    let at = match op {
        Op::Decorate | Op::DecorateId | Op::DecorateString => 1,
        Op::MemberDecorate | Op::MemberDecorateIdEXT | Op::MemberDecorateString => 2,
        Op::GroupDecorate | Op::GroupMemberDecorate => return group(inst),
        _ => return Ok(()),
    };
    let decoration = Decoration(inst.word(at));
    let mut kinds = decoration.info().map_or(&[][..], Info::operands).iter().map(|parameter| parameter.kind);
    let takes_string = kinds.clone().next() == Some(OperandKind::LiteralString);
    require!(
        inst,
        takes_string || !matches!(op, Op::DecorateString | Op::MemberDecorateString),
        "{decoration} takes no string, so {op} cannot apply it"
    );
    let takes_ids = kinds.any(OperandKind::is_id);
    let has_ids = matches!(op, Op::DecorateId | Op::MemberDecorateIdEXT);
    require!(
        inst,
        takes_ids == has_ids,
        "{decoration} takes {} ids, so {op} cannot apply it",
        if takes_ids { "some" } else { "no" }
    );
    if has_ids {
        require!(inst, target.op() != Op::DecorationGroup, "{op} cannot decorate a group");
        require!(inst, at == 1 || decoration == Decoration::OffsetIdEXT, "{op} can only apply OffsetIdEXT");
        if let Some(late) = inst.args(at + 1).find(|parameter| parameter.index() > target.index()) {
            fail!(inst, "the parameter {late} must be defined before the target {target}");
        }
    }
    Ok(())
}

fn group(inst: Node<'_>) -> Check {
    let group = inst.arg(0);
    require!(
        inst,
        group.op() == Op::DecorationGroup,
        "{group} must be an OpDecorationGroup, but it is an {}",
        group.op()
    );
    if inst.op() == Op::GroupMemberDecorate {
        let mut members = inst.words()[1..].as_chunks::<2>().0.iter();
        return members.try_for_each(|&[ty, member]| names::member(inst, inst.module.def(ty), member));
    }
    require!(inst, inst.args(1).all(|target| target.op() != Op::DecorationGroup), "a group cannot decorate a group");
    let mut targets = inst.words()[1..].to_vec();
    targets.sort_unstable();
    require!(inst, targets.windows(2).all(|pair| pair[0] != pair[1]), "a target is listed twice");
    Ok(())
}

/// `run` is the sorted decorations of one target, or of one of its members.
fn together(target: Node<'_>, run: &[Decorated<'_>]) -> Check {
    let source = |decorated: &Decorated<'_>| target.module.node(decorated.source);
    for pair in run.windows(2).filter(|pair| pair[0].decoration == pair[1].decoration) {
        let decoration = pair[0].decoration;
        let may_repeat =
            matches!(decoration, Decoration::UserSemantic | Decoration::UserTypeGOOGLE | Decoration::FuncParamAttr)
                || matches!(decoration, Decoration::CacheControlLoadINTEL | Decoration::CacheControlStoreINTEL)
                || pair[0].parameters == pair[1].parameters && pair.iter().any(|decorated| decorated.is_from_group);
        require!(source(&pair[1]), may_repeat, "{target} already has the decoration {decoration}");
    }
    let find = |decoration| run.iter().find(|decorated| decorated.decoration == decoration);
    for [a, b] in EXCLUSIVE {
        if let Some(second) = find(a).and_then(|_| find(b)) {
            fail!(source(second), "{target} cannot have both {a} and {b}");
        }
    }
    Ok(())
}
