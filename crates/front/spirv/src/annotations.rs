//! Names and decorations, which come before their targets and are kept until those are defined.

use scoria_ir::{Decor, Flags, Member, Name, StructData, Value};
use scoria_spirv::{Decoration, Instruction, Op, OperandKind, Operands, decode_string_in};

use crate::{Read, Reader, fault, word, words_from};

/// For each id, a linked list of the instructions that annotate it.
pub(crate) struct Annotations<'w> {
    /// Its first and last places. A place is one more than an index into `links`, or zero.
    ends: Vec<(u32, u32)>,
    links: Vec<Link<'w>>,
    /// The name that was read last.
    text: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Link<'w> {
    inst: Instruction<'w>,
    member: Option<u32>,
    next: u32,
}

impl<'w> Annotations<'w> {
    pub(crate) fn new(bound: usize) -> Self {
        Self { ends: vec![(0, 0); bound], links: Vec::with_capacity(bound.min(256)), text: Vec::with_capacity(64) }
    }

    /// Keeps `inst` if it is an annotation, and says whether it was.
    pub(crate) fn take(&mut self, inst: &Instruction<'w>) -> Read<bool> {
        match inst.op {
            Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString => self.link(word(inst, 0)?, None, inst)?,
            Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
                self.link(word(inst, 0)?, Some(word(inst, 1)?), inst)?;
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                let group: Vec<Link<'w>> = self.of(word(inst, 0)?).filter(|link| link.inst.op != Op::Name).collect();
                for target in words_from(inst, 1).chunks(if inst.op == Op::GroupDecorate { 1 } else { 2 }) {
                    group.iter().try_for_each(|link| self.link(target[0], target.get(1).copied(), &link.inst))?;
                }
            }
            Op::DecorationGroup => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn link(&mut self, target: u32, member: Option<u32>, inst: &Instruction<'w>) -> Read<()> {
        let (first, last) =
            self.ends.get_mut(target as usize).ok_or_else(|| fault(inst, "its target is not below the id bound"))?;
        self.links.push(Link { inst: *inst, member, next: 0 });
        let place = self.links.len() as u32;
        match std::mem::replace(last, place) {
            0 => *first = place,
            previous => self.links[previous as usize - 1].next = place,
        }
        Ok(())
    }

    #[inline]
    fn first(&self, id: u32) -> u32 {
        self.ends.get(id as usize).map_or(0, |&(first, _)| first)
    }

    #[inline]
    fn at(&self, place: u32) -> Option<Link<'w>> {
        self.links.get((place as usize).wrapping_sub(1)).copied()
    }

    fn of(&self, id: u32) -> impl Iterator<Item = Link<'w>> + '_ {
        std::iter::successors(self.at(self.first(id)), |link| self.at(link.next))
    }
}

impl Reader<'_> {
    /// The name and decorations of `id`. Those of its members go to `members`.
    pub(crate) fn annotations_of(&mut self, id: u32, members: &mut [Member]) -> Read<(Option<Name>, Vec<Decor>)> {
        let (mut name, mut decorations) = (None, Vec::new());
        let mut next = self.annotations.first(id);
        while let Some(Link { inst, member, next: after }) = self.annotations.at(next) {
            next = after;
            let (name, decorations) = match member.map(|index| members.get_mut(index as usize)) {
                None => (&mut name, &mut decorations),
                Some(Some(member)) => (&mut member.name, &mut member.decorations),
                Some(None) => return Err(fault(&inst, "its target has no such member")),
            };
            match inst.op {
                Op::Name => *name = Some(self.name_at(&inst, 1)),
                Op::MemberName => *name = Some(self.name_at(&inst, 2)),
                _ => {
                    // Groups may repeat a decoration, which nothing else may.
                    let decor = self.decor(&inst)?;
                    if !decorations.contains(&decor) {
                        decorations.push(decor);
                    }
                }
            }
        }
        Ok((name, decorations))
    }

    pub(crate) fn name_at(&mut self, inst: &Instruction<'_>, index: usize) -> Name {
        self.module.intern_name(&decode_string_in(words_from(inst, index), &mut self.annotations.text))
    }

    fn decor(&mut self, inst: &Instruction<'_>) -> Read<Decor> {
        if let (Op::Decorate, &[_, kind, number]) | (Op::MemberDecorate, &[_, _, kind, number]) = (inst.op, inst.words)
            && Decoration(kind).is_place()
        {
            return Ok(Decor::with(Decoration(kind), number));
        }
        let mut decor: Option<Decor> = None;
        for operand in Operands::new(inst.op, inst.words) {
            let operand = operand.map_err(|error| fault(inst, error))?;
            let first = inst.words[operand.start];
            match (&mut decor, operand.kind) {
                (None, OperandKind::Decoration) => decor = Some(Decoration(first).into()),
                (None, _) => {}
                (Some(decor), OperandKind::LiteralString) => {
                    decor.operands.push(self.name_at(inst, operand.start).into())
                }
                (Some(decor), _) if operand.is_id() => decor.operands.push(self.operand(inst, first)?),
                (Some(decor), _) => decor.operands.push(first.into()),
            }
        }
        decor.ok_or_else(|| fault(inst, "it has no decoration"))
    }

    /// Gives `value` the name and decorations of `id`.
    #[inline]
    pub(crate) fn annotate(&mut self, value: Value, id: u32) -> Read<()> {
        if self.annotations.first(id) != 0 { self.apply_annotations(value, id) } else { Ok(()) }
    }

    fn apply_annotations(&mut self, value: Value, id: u32) -> Read<()> {
        let (name, decorations) = self.annotations_of(id, &mut [])?;
        if let Some(name) = name {
            self.module.set_name(value, name);
        }
        decorations.into_iter().for_each(|decor| self.module.decorate(value, decor));
        // A constant is shared with every equal one, and has no precision of its own.
        if self.module.is_constant(value) {
            self.module[value].flags = self.module[value].flags.without(Flags::RELAXED_PRECISION | Flags::NON_UNIFORM);
        }
        Ok(())
    }

    pub(crate) fn struct_data(&mut self, id: u32, mut members: Vec<Member>) -> Read<StructData> {
        let (name, decorations) = self.annotations_of(id, &mut members)?;
        Ok(StructData { name, members, decorations })
    }
}
