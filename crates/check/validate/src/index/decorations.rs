//! The decorations of each id, with decoration groups applied.

use scoria_spirv::{BuiltIn, Decoration, Op};

use super::{Module, Node};
use crate::fault::Check;

/// Groups multiply decorations by targets, so a small module could ask for a vast table.
const MOST_DECORATIONS: usize = 1 << 22;

const FEW: usize = 4;

/// One decoration of one id, or of one member of a struct.
#[derive(Clone, Copy)]
pub(crate) struct Decorated<'a> {
    pub target: u32,
    pub member: Option<u32>,
    pub decoration: Decoration,
    pub parameters: &'a [u32],
    /// The index of the instruction that names the decoration.
    pub source: u32,
    pub is_from_group: bool,
}

impl Decorated<'_> {
    /// The first parameter, or 0.
    pub(crate) fn value(&self) -> u32 {
        self.parameters.first().copied().unwrap_or(0)
    }

    pub(crate) fn built_in(&self) -> Option<BuiltIn> {
        (self.decoration == Decoration::BuiltIn).then(|| BuiltIn(self.value()))
    }
}

fn of_target<'t, 'a>(sorted: &'t [Decorated<'a>], id: u32) -> &'t [Decorated<'a>] {
    let rest = &sorted[sorted.partition_point(|decorated| decorated.target < id)..];
    // Most targets have only a few, so a second search seldom needs to look far.
    let near = if rest.get(FEW).is_some_and(|decorated| decorated.target != id) { &rest[..FEW] } else { rest };
    &near[..near.partition_point(|decorated| decorated.target == id)]
}

impl<'a> Module<'a> {
    pub(super) fn record_decoration(&mut self, source: u32, op: Op, operands: &'a [u32]) {
        let (target, member, rest) = match (op, operands) {
            (Op::Decorate | Op::DecorateId | Op::DecorateString, [target, rest @ ..]) => (*target, None, rest),
            (Op::MemberDecorate | Op::MemberDecorateIdEXT | Op::MemberDecorateString, [target, member, rest @ ..]) => {
                (*target, Some(*member), rest)
            }
            _ => return,
        };
        if let [decoration, parameters @ ..] = rest {
            let decoration = Decoration(*decoration);
            self.decorations.push(Decorated { target, member, decoration, parameters, source, is_from_group: false });
        }
    }

    /// Applies the groups and sorts the table, once the last annotation has been read.
    pub(super) fn finish_decorations(&mut self) -> Check {
        let key =
            |decorated: &Decorated<'_>| (decorated.target, decorated.member, decorated.decoration, decorated.source);
        self.decorations.sort_unstable_by_key(key);
        let mut applied = Vec::new();
        for inst in self.preamble().filter(|inst| matches!(inst.op(), Op::GroupDecorate | Op::GroupMemberDecorate)) {
            let Some((&group, targets)) = inst.words().split_first() else { continue };
            for target in targets.chunks(if inst.op() == Op::GroupDecorate { 1 } else { 2 }) {
                let (target, member) = (target[0], target.get(1).copied());
                let decorations = of_target(&self.decorations, group).iter();
                applied.extend(decorations.map(|&decorated| Decorated {
                    target,
                    member,
                    is_from_group: true,
                    ..decorated
                }));
                require!(
                    inst,
                    applied.len() <= MOST_DECORATIONS,
                    "over {MOST_DECORATIONS} decorations are not supported"
                );
            }
        }
        if !applied.is_empty() {
            self.decorations.append(&mut applied);
            self.decorations.sort_unstable_by_key(key);
        }
        Ok(())
    }

    /// Every decoration, sorted by target, member and decoration.
    pub(crate) fn decorations(&self) -> &[Decorated<'a>] {
        &self.decorations
    }

    pub(super) fn is_decorated(&self, id: u32) -> bool {
        !of_target(&self.decorations, id).is_empty()
    }
}

impl<'a> Node<'a> {
    /// Its decorations and those of its members, sorted by member.
    #[inline]
    pub(crate) fn decorations(self) -> &'a [Decorated<'a>] {
        if self.record.is_decorated { of_target(&self.module.decorations, self.id()) } else { &[] }
    }

    #[inline]
    fn find_decoration(self, member: Option<u32>, decoration: Decoration) -> Option<&'a Decorated<'a>> {
        let all = self.decorations();
        all.binary_search_by_key(&(member, decoration), |it| (it.member, it.decoration)).ok().map(|at| &all[at])
    }

    /// The first parameter of one of its decorations; 0 for a decoration that has none.
    pub(crate) fn decoration(self, decoration: Decoration) -> Option<u32> {
        self.find_decoration(None, decoration).map(Decorated::value)
    }

    #[inline]
    pub(crate) fn has(self, decoration: Decoration) -> bool {
        self.record.is_decorated && self.find_decoration(None, decoration).is_some()
    }

    pub(crate) fn member_decoration(self, member: usize, decoration: Decoration) -> Option<u32> {
        self.find_decoration(Some(member as u32), decoration).map(Decorated::value)
    }

    /// Whether it, or any of its members, has the decoration.
    pub(crate) fn has_anywhere(self, decoration: Decoration) -> bool {
        self.decorations().iter().any(|decorated| decorated.decoration == decoration)
    }

    pub(crate) fn built_in(self) -> Option<BuiltIn> {
        self.decoration(Decoration::BuiltIn).map(BuiltIn)
    }

    /// Whether it is one of the two descriptor heaps.
    pub(crate) fn is_heap(self) -> bool {
        matches!(self.built_in(), Some(BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT))
    }

    pub(crate) fn has_stride(self) -> bool {
        self.has(Decoration::ArrayStride) || self.has(Decoration::ArrayStrideIdEXT)
    }

    /// Whether it is decorated with `Block` or `BufferBlock`.
    pub(crate) fn is_block(self) -> bool {
        self.has(Decoration::Block) || self.has(Decoration::BufferBlock)
    }
}
