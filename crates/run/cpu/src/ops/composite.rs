//! Composites. With constant indices these only rename registers.

use std::ops::Range;

use scoria_ir::{Type, TypeKind, Value};
use scoria_spirv::Op;

use crate::Kind;
use crate::compile::{Compiled, Compiler, Reg, Regs};

impl Compiler<'_> {
    pub(super) fn composite(&mut self, inst: Value) -> Compiled<Regs> {
        let (module, op, ty) = (self.module, self.module[inst].op, self.module[inst].ty);
        if let TypeKind::Other { op, .. } = module[ty] {
            return Err(self.unsupported(op));
        }
        let mut all = self.concatenation(module.value_operands(inst))?;
        let literals = || module.operands(inst).iter().filter_map(|operand| operand.literal());
        let malformed = |compiler: &Self| compiler.unsupported(format_args!("{op} with these operands"));
        Ok(match op {
            Op::CompositeConstruct | Op::CopyLogical => all,
            Op::CompositeConstructReplicateEXT => all.iter().copied().cycle().take(self.reg_count(ty)).collect(),
            Op::CompositeExtract => all
                .get(self.part_range(module[self.arg(inst, 0)?].ty, literals()))
                .ok_or_else(|| malformed(self))?
                .into(),
            Op::CompositeInsert => {
                let range = self.part_range(ty, literals());
                let (part, whole) = all.split_at_mut_checked(range.len()).ok_or_else(|| malformed(self))?;
                whole.get_mut(range).ok_or_else(|| malformed(self))?.copy_from_slice(part);
                (*whole).into()
            }
            Op::VectorShuffle => literals()
                .map(|pick| {
                    all.get(pick as usize).copied().unwrap_or_else(|| self.constant_reg(None, all[0].high.is_some()))
                })
                .collect(),
            Op::Transpose => {
                let rows = self.shape(module[self.arg(inst, 0)?].ty)?.1;
                (0..rows).flat_map(|row| all.iter().copied().skip(row).step_by(rows)).collect()
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
                let index = all.pop().ok_or_else(|| malformed(self))?;
                let part = if op == Op::VectorInsertDynamic { all.pop() } else { None };
                let targets = self.new_regs(ty)?;
                self.index_vector(targets.clone(), all, index, part);
                targets
            }
            _ => return Err(self.unsupported(op)),
        })
    }

    /// The registers of a value of type `ty` that a path leads to.
    fn part_range(&self, mut ty: Type, path: impl Iterator<Item = u32>) -> Range<usize> {
        let mut start = 0;
        for index in path {
            let part = self.module.part_type(ty, index).unwrap_or(Type::VOID);
            start += match self.module.struct_data(ty) {
                Some(data) => data.members.iter().take(index as usize).map(|member| self.reg_count(member.ty)).sum(),
                None => index as usize * self.reg_count(part),
            };
            ty = part;
        }
        start..start + self.reg_count(ty)
    }

    /// Extracts the component at `index`, or puts `part` there.
    fn index_vector(&mut self, targets: Regs, vector: Regs, index: Reg, part: Option<Reg>) {
        self.subject = "a vector".to_owned();
        self.emit(move |machine| {
            for lane in machine.active.mask.iter() {
                let place = usize::try_from(machine.get(index, lane)).ok().filter(|&place| place < vector.len());
                for (position, &target) in targets.iter().enumerate() {
                    let source = match (part, place) {
                        (None, place) => vector[place.unwrap_or(0)],
                        (Some(part), Some(place)) if place == position => part,
                        (Some(_), _) => vector[position],
                    };
                    let poison = if place.is_some() {
                        machine.poison_of(&[source, index], lane)
                    } else {
                        machine.blame(Kind::OutOfBounds)
                    };
                    machine.set(target, lane, machine.get(source, lane), poison);
                }
            }
        });
    }
}
