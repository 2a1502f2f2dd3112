//! Pointers, loads and stores.

use std::sync::atomic::Ordering::Relaxed;

use scoria_ir::eval::Scalar;
use scoria_ir::{Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, MemoryAccess, Op};

use super::kernels;
use crate::Kind;
use crate::compile::{Compiled, Compiler, Field, Pointer, Reg, Regs, Row};
use crate::machine::{Machine, Poison};

impl Pointer {
    /// The object and offset for a lane, unless they are undefined, which is reported.
    #[inline]
    pub(super) fn resolve(&self, machine: &mut Machine<'_>, lane: usize) -> Option<(u32, u32)> {
        let poison = machine.poison(self.object, lane).max(machine.poison(self.offset, lane));
        machine
            .require_defined(poison, lane)
            .then(|| (machine.word(self.object, lane), machine.word(self.offset, lane).wrapping_add(self.displacement)))
    }
}

impl Compiler<'_> {
    pub(super) fn memory(&mut self, inst: Value) -> Compiled<Regs> {
        let (module, op) = (self.module, self.module[inst].op);
        let first = self.arg(inst, 0)?;
        let (Some(pointee), pointer) = (module.pointee(module[first].ty), self.pointer(first)?) else {
            return Err(self.unsupported("untyped pointers"));
        };
        let built_in = module.decoration(first, Decoration::BuiltIn).and_then(|decor| decor.literal());
        self.program.synchronizes |= op == Op::Load
            && module.memory_access(inst).intersects(MemoryAccess::Volatile | MemoryAccess::MakePointerVisible);
        let stored = match op {
            Op::Load if built_in == Some(BuiltIn::HelperInvocation.0) => return Ok(self.is_helper()),
            Op::Load => return self.load(pointer, pointee),
            Op::ArrayLength => return self.array_length(pointer, pointee),
            Op::PtrEqual | Op::PtrNotEqual => {
                let (a, b) = (self.reg_at(inst, 0)?, self.reg_at(inst, 1)?);
                return Ok([self.binary(
                    if op == Op::PtrEqual { Op::IEqual } else { Op::INotEqual },
                    Scalar::U64,
                    Scalar::Bool,
                    a,
                    b,
                )]
                .into_iter()
                .collect());
            }
            Op::Store => self.data_at(inst, 1)?,
            Op::CopyMemory => {
                let source = self.pointer(self.arg(inst, 1)?)?;
                self.load(source, pointee)?
            }
            _ => return Err(self.unsupported(op)),
        };
        self.store(pointer, pointee, &stored).map(|()| Regs::new())
    }

    pub(super) fn name_subject(&mut self, pointer: &Pointer) {
        if self.program.is_checked {
            self.subject = self.describe(pointer.variable);
        }
    }

    pub(super) fn chain(&mut self, inst: Value) -> Compiled<Pointer> {
        let (module, base) = (self.module, self.arg(inst, 0)?);
        let TypeKind::Pointer { pointee: mut ty, stride, .. } = module[module[base].ty] else {
            return Err(self.unsupported("untyped pointers"));
        };
        let (mut pointer, mut indices) = (self.pointer(base)?, module.value_operands(inst).skip(1));
        self.name_subject(&pointer);
        if let Some(element) = indices.by_ref().take(usize::from(module[inst].op == Op::PtrAccessChain)).next() {
            let stride = stride.map_or_else(|| self.size_of(ty, pointer.matrix), Ok)?;
            pointer.offset = self.scaled(pointer.offset, element, stride, None)?;
        }
        for index in indices {
            let (constant, count) = (module.as_u32(index), module.part_count(ty));
            if let Some(buffers) = pointer.descriptors.take() {
                if module.part_type(ty, 0).is_some_and(|element| module.strip_arrays(element) != element) {
                    return Err(self.unsupported("arrays of arrays of buffers"));
                }
                pointer.object =
                    self.scaled(pointer.object, index, 1, Some(count.map_or(buffers, |count| count.min(buffers))))?;
            } else if let Some(data) = module.struct_data(ty) {
                let member = self.members(&data.members)?.get(constant.unwrap_or(u32::MAX) as usize).copied();
                let (offset, matrix) =
                    member.ok_or_else(|| self.unsupported("an access to a member that is not there"))?;
                (pointer.displacement, pointer.matrix) = (pointer.displacement.wrapping_add(offset), matrix);
            } else {
                // An array without a length ends where its buffer does, or where offsets would wrap.
                let stride = self.stride(ty, pointer.matrix)?;
                let bound = count.unwrap_or(i32::MAX as u32 / stride.max(1));
                match constant.filter(|&constant| constant < bound) {
                    Some(constant) => {
                        pointer.displacement = pointer.displacement.wrapping_add(constant.wrapping_mul(stride))
                    }
                    None => pointer.offset = self.scaled(pointer.offset, index, stride, Some(bound))?,
                }
            }
            ty = module.part_type(ty, constant.unwrap_or(0)).unwrap_or(Type::VOID);
        }
        Ok(pointer)
    }

    /// `base + index * stride`. An index that is not below `bound` is a fault only once it is used.
    fn scaled(&mut self, base: Row, index: Value, stride: u32, bound: Option<u32>) -> Compiled<Row> {
        let (scalar, index) = (self.shape(self.module[index].ty)?.0, self.data(index)?[0]);
        let (base, step) = (Reg::narrow(base), Reg::narrow(self.constant(stride)));
        // Among objects, an index that is too large must not reach another resource.
        let is_plain = scalar.width() >= 32 && (stride != 1 || bound.is_none());
        if let Some(sum) = self.fast(is_plain.then_some(kernels::OFFSET), &[base, index, step]) {
            return Ok(sum.low);
        }
        let target = self.new_reg(false);
        self.emit(move |machine| {
            for lane in machine.active.mask.iter() {
                let (bits, inherited) = (machine.get(index, lane), machine.poison_of(&[base, index], lane));
                match bound {
                    Some(bound) if bits >= bound.into() && inherited == Poison::NONE => {
                        machine.set(target, lane, 1 << 31, machine.blame(Kind::OutOfBounds))
                    }
                    Some(_) => machine.set(
                        target,
                        lane,
                        machine.get(base, lane).wrapping_add(bits.wrapping_mul(stride.into())),
                        inherited,
                    ),
                    None => machine.set(
                        target,
                        lane,
                        machine
                            .get(base, lane)
                            .wrapping_add_signed(scalar.sign_extend(bits).wrapping_mul(stride.into())),
                        inherited,
                    ),
                }
            }
        });
        Ok(target.low)
    }

    /// The offset with the displacement added.
    pub(crate) fn full_offset(&mut self, pointer: Pointer) -> Row {
        if pointer.displacement == 0 {
            return pointer.offset;
        }
        let displacement = Reg::narrow(self.constant(pointer.displacement));
        self.binary(Op::IAdd, Scalar::U32, Scalar::U32, Reg::narrow(pointer.offset), displacement).low
    }

    fn array_length(&mut self, pointer: Pointer, block: Type) -> Compiled<Regs> {
        let members = self.module.struct_data(block).map_or(&[][..], |data| &data.members);
        let (last, (start, matrix)) =
            members.last().zip(self.members(members)?.pop()).ok_or_else(|| self.unsupported(Op::ArrayLength))?;
        let (stride, target) = (self.stride(last.ty, matrix)?.max(1), self.new_reg(false));
        self.emit(move |machine| {
            for lane in machine.active.mask.iter() {
                let (object, offset) = pointer.resolve(machine, lane).unwrap_or_default();
                let size = machine.memory.objects.get(object as usize).map_or(0, |object| object.size as u64);
                machine.set(
                    target,
                    lane,
                    size.saturating_sub(u64::from(offset) + u64::from(start)) / u64::from(stride),
                    Poison::NONE,
                );
            }
        });
        Ok([target].into_iter().collect())
    }

    /// The object, where every lane has the same one, all fields are words and nothing needs checking.
    fn plain_object(&self, pointer: &Pointer, fields: &[(Field, Reg)]) -> Option<usize> {
        let object = self
            .constant_word(pointer.object)
            .filter(|_| !self.program.is_checked && fields.iter().all(|(field, _)| field.bytes == 4))?;
        Some(object as usize).filter(|&object| object < self.program.objects.len())
    }

    pub(crate) fn load(&mut self, pointer: Pointer, ty: Type) -> Compiled<Regs> {
        let (regs, fields) = (self.new_regs(ty)?, self.fields(ty, pointer.matrix)?);
        let fields: Vec<(Field, Reg)> = fields.into_iter().zip(regs.iter().copied()).collect();
        self.name_subject(&pointer);
        match self.plain_object(&pointer, &fields) {
            Some(object) => self.emit(move |machine| {
                let object = &machine.memory.objects[object];
                let (words, lane_words, lane_stride) = (object.words, object.size / 4, object.lane_stride / 4);
                for (field, reg) in &fields {
                    let (start, rows) = (
                        pointer.displacement.wrapping_add(field.offset),
                        machine.hull(reg.low).iter().zip(machine.hull(pointer.offset)),
                    );
                    for (lane, (target, offset)) in machine.active.hull.clone().zip(rows) {
                        let word = offset.get().wrapping_add(start) as usize / 4;
                        target.set(
                            words
                                .get(lane * lane_stride + word)
                                .filter(|_| word < lane_words)
                                .map_or(0, |word| word.load(Relaxed)),
                        );
                    }
                }
            }),
            None => self.emit(move |machine| {
                for lane in machine.active.mask.iter() {
                    let address = pointer.resolve(machine, lane);
                    for (field, reg) in &fields {
                        let (bits, poison) = address
                            .map(|(object, offset)| {
                                machine.load(object, offset.wrapping_add(field.offset), field.bytes, lane)
                            })
                            .unwrap_or_default();
                        machine.set(*reg, lane, bits, poison);
                    }
                }
            }),
        }
        Ok(regs)
    }

    pub(crate) fn store(&mut self, pointer: Pointer, ty: Type, regs: &[Reg]) -> Compiled<()> {
        let fields: Vec<(Field, Reg)> =
            self.fields(ty, pointer.matrix)?.into_iter().zip(regs.iter().copied()).collect();
        self.name_subject(&pointer);
        let general = {
            let fields = fields.clone();
            move |machine: &mut Machine<'_>| {
                for lane in machine.active.mask.iter() {
                    let Some((object, offset)) = pointer.resolve(machine, lane) else { continue };
                    for (field, reg) in &fields {
                        machine.store(
                            object,
                            offset.wrapping_add(field.offset),
                            field.bytes,
                            lane,
                            machine.get(*reg, lane),
                            machine.poison_of(&[*reg], lane),
                        );
                    }
                }
            }
        };
        match self.plain_object(&pointer, &fields).filter(|&object| !self.program.objects[object].is_output) {
            None => self.emit(general),
            Some(number) => self.emit(move |machine| {
                if !machine.active.is_dense || !machine.discarded.is_empty() {
                    return general(machine);
                }
                machine.memory.objects[number].was_written = true;
                let object = &machine.memory.objects[number];
                let (words, lane_words, lane_stride) = (object.words, object.size / 4, object.lane_stride / 4);
                for (field, reg) in &fields {
                    let (start, rows) = (
                        pointer.displacement.wrapping_add(field.offset),
                        machine.hull(reg.low).iter().zip(machine.hull(pointer.offset)),
                    );
                    for (lane, (source, offset)) in machine.active.hull.clone().zip(rows) {
                        let word = offset.get().wrapping_add(start) as usize / 4;
                        if word < lane_words {
                            words[lane * lane_stride + word].store(source.get(), Relaxed);
                        }
                    }
                }
            }),
        }
        Ok(())
    }
}
