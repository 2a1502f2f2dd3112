//! Atomics and barriers. Every atomic is sequentially consistent, and lanes take their turns in order.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};

use scoria_ir::Value;
use scoria_ir::eval::{self, Scalar};
use scoria_spirv::{GlslStd450 as G, MemorySemantics, Op, Scope};

use crate::Kind;
use crate::compile::{Compiled, Compiler, Regs, Step};
use crate::machine::{Access, Poison};

/// Atomics that are not one word wide take turns under this lock.
static OTHER_WIDTHS: Mutex<()> = Mutex::new(());

/// What an atomic leaves in memory. `None` for an opcode that is not known.
fn updated(op: Op, scalar: Scalar, old: u64, [value, comparator]: [u64; 2]) -> Option<u64> {
    let (core, glsl) = (
        |op: Op, value: u64| eval::binary(op, scalar, old, value),
        |inst: G| eval::glsl(inst, scalar, [old, value, 0]),
    );
    match op {
        Op::AtomicLoad => Some(old),
        Op::AtomicStore | Op::AtomicExchange => Some(value),
        Op::AtomicCompareExchange => Some(if old == comparator { value } else { old }),
        Op::AtomicIIncrement => core(Op::IAdd, 1),
        Op::AtomicIDecrement => core(Op::ISub, 1),
        Op::AtomicIAdd => core(Op::IAdd, value),
        Op::AtomicISub => core(Op::ISub, value),
        Op::AtomicFAddEXT => core(Op::FAdd, value),
        Op::AtomicAnd => core(Op::BitwiseAnd, value),
        Op::AtomicOr => core(Op::BitwiseOr, value),
        Op::AtomicXor => core(Op::BitwiseXor, value),
        Op::AtomicSMin => glsl(G::SMin),
        Op::AtomicUMin => glsl(G::UMin),
        Op::AtomicFMinEXT => glsl(G::FMin),
        Op::AtomicSMax => glsl(G::SMax),
        Op::AtomicUMax => glsl(G::UMax),
        Op::AtomicFMaxEXT => glsl(G::FMax),
        _ => None,
    }
}

impl Compiler<'_> {
    pub(super) fn atomic(&mut self, inst: Value) -> Compiled<Regs> {
        let (module, op, first) = (self.module, self.module[inst].op, self.arg(inst, 0)?);
        let scalar = module.pointee(module[first].ty).and_then(|ty| module.as_scalar(ty));
        let scalar = scalar
            .filter(|&scalar| updated(op, scalar, 0, [0; 2]).is_some())
            .ok_or_else(|| self.unsupported(format_args!("{op} on this type")))?;
        let (pointer, bytes) = (self.pointer(first)?, scalar.width() / 8);
        let sources =
            self.concatenation(module.value_operands(inst).skip(if op == Op::AtomicCompareExchange { 4 } else { 3 }))?;
        let semantics = MemorySemantics(module.as_u32(self.arg(inst, 2)?).unwrap_or(u32::MAX));
        let releases = semantics.intersects(
            MemorySemantics::Release | MemorySemantics::AcquireRelease | MemorySemantics::SequentiallyConsistent,
        );
        let target = self.new_reg(bytes == 8);
        self.program.synchronizes = true;
        self.name_subject(&pointer);
        self.emit(move |machine| {
            if releases {
                machine.fence();
            }
            for lane in machine.active.mask.iter() {
                let place = pointer
                    .resolve(machine, lane)
                    .and_then(|(object, offset)| Some((object, machine.locate(object, offset, bytes, lane)?)));
                let Some((object, at)) = place.filter(|_| !machine.discarded.contains(lane)) else {
                    machine.set(target, lane, 0, Poison::NONE);
                    continue;
                };
                machine.require_defined(machine.poison_of(&sources, lane), lane);
                machine.note_access(object, at, bytes, lane, Access::Atomic);
                let args = [0, 1].map(|index| sources.get(index).map_or(0, |&reg| machine.get(reg, lane)));
                let update = |old: u64| updated(op, scalar, old, args).unwrap_or(old);
                let (old, poison) = if bytes == 4 && !machine.program.is_checked {
                    let state = &mut machine.memory.objects[object as usize];
                    state.was_written |= op != Op::AtomicLoad;
                    (
                        state.words[at / 4]
                            .fetch_update(SeqCst, SeqCst, |old| Some(update(old.into()) as u32))
                            .unwrap_or(0)
                            .into(),
                        Poison::NONE,
                    )
                } else {
                    let _turn = OTHER_WIDTHS.lock().unwrap_or_else(PoisonError::into_inner);
                    let (old, poison) = machine.memory.read(object, at, bytes);
                    let poison = if poison == Poison::UNWRITTEN { machine.blame(Kind::Uninitialized) } else { poison };
                    if op != Op::AtomicLoad {
                        let left =
                            if matches!(op, Op::AtomicStore | Op::AtomicExchange) { Poison::NONE } else { poison };
                        machine.memory.write(object, at, bytes, update(old), left);
                    }
                    (old, poison)
                };
                machine.set(target, lane, old, poison);
            }
            machine.synchronize();
        });
        Ok([target].into_iter().collect())
    }

    pub(super) fn barrier(&mut self, inst: Value) -> Compiled<Regs> {
        let scope = self.module.as_u32(self.arg(inst, 0)?).map(Scope);
        match (self.module[inst].op, scope) {
            (Op::MemoryBarrier, _) => {
                self.program.synchronizes = true;
                // A subgroup runs in step here, and programs count on a fence to order its lanes.
                self.emit(|machine| {
                    machine.fence();
                    machine.subgroup_barrier();
                });
            }
            (_, Some(Scope::Subgroup)) => self.emit(|machine| machine.subgroup_barrier()),
            _ => {
                self.emit(|machine| machine.fence());
                self.push(Step::Barrier);
            }
        }
        Ok(Regs::new())
    }
}
