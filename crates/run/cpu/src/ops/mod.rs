//! The instructions. Each family's file makes the steps for its opcodes, and says what those do.

mod arithmetic;
mod atomics;
mod composite;
mod extended;
mod images;
mod kernels;
mod memory;
mod printf;
mod sampling;
mod subgroups;

use scoria_ir::eval::{Components, Scalar};
use scoria_ir::{OPAQUE, Operand, Type, TypeKind, Value, Values};
use scoria_spirv::{Class, Op};

use crate::Kind;
use crate::compile::{Compiled, Compiler, Held, Reg, Regs};

impl Compiler<'_> {
    pub(crate) fn inst(&mut self, inst: Value) -> Compiled<()> {
        let module = self.module;
        let op = module[inst].op;
        self.location = module[inst].location.or(self.location);
        if self.program.is_checked {
            self.subject = module.glsl_inst(inst).map_or_else(|| op.to_string(), |function| function.to_string());
        }
        let regs = match (op, op.info().map(|info| info.class)) {
            (Op::Nop | Op::AssumeTrueKHR, _) => Regs::new(),
            (Op::CopyObject | Op::ExpectKHR, _) => {
                return self.held(self.arg(inst, 0)?).map(|held| self.hold(inst, held));
            }
            (Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain, _) => {
                return self.chain(inst).map(|pointer| self.hold(inst, Held::Pointer(pointer)));
            }
            (Op::FunctionCall, _) => match module.operands(inst).first() {
                Some(&Operand::Function(callee)) => {
                    self.call(callee, &module.value_operands(inst).collect::<Values>())?
                }
                _ => return Err(self.unsupported("an indirect call")),
            },
            (Op::ExtInst, _) => self.extended(inst)?,
            (Op::DemoteToHelperInvocation, _) => {
                self.emit(|machine| machine.discarded = machine.discarded | machine.active.mask);
                Regs::new()
            }
            (Op::IsHelperInvocationEXT, _) => self.is_helper(),
            (Op::ControlBarrier | Op::MemoryBarrier, _) => self.barrier(inst)?,
            (Op::ImageTexelPointer, _) | (_, Some(Class::Image)) => self.image(inst)?,
            (_, Some(Class::Memory)) => self.memory(inst)?,
            (_, Some(Class::Atomic)) => self.atomic(inst)?,
            (_, Some(Class::Composite)) => self.composite(inst)?,
            (_, Some(Class::Derivative)) => self.derivative(inst)?,
            (_, Some(Class::Group | Class::NonUniform)) => self.subgroup(inst)?,
            (_, Some(Class::Arithmetic | Class::Bit | Class::Conversion | Class::RelationalAndLogical)) => {
                self.arithmetic(inst)?
            }
            (OPAQUE, _) => return Err(self.unsupported("instructions from `spirv_instruction`")),
            _ => return Err(self.unsupported(op)),
        };
        self.hold(inst, Held::Data(regs));
        Ok(())
    }

    fn is_helper(&mut self) -> Regs {
        let reg = self.new_reg(false);
        self.emit(move |machine| {
            machine
                .active
                .mask
                .iter()
                .for_each(|lane| machine.set(reg, lane, machine.discarded.contains(lane).into(), Default::default()))
        });
        [reg].into_iter().collect()
    }

    /// The scalar and the number of rows of a scalar, vector or matrix type.
    fn shape(&self, ty: Type) -> Compiled<(Scalar, usize)> {
        let lanes = self.module.lanes(if let TypeKind::Matrix { column, .. } = self.module[ty] { column } else { ty });
        lanes
            .map(|(scalar, rows)| (scalar, rows as usize))
            .ok_or_else(|| self.unsupported(format_args!("computing with the type {}", self.module.type_text(ty))))
    }

    fn scalar_at(&self, inst: Value, index: usize) -> Compiled<Scalar> {
        Ok(self.shape(self.module[self.arg(inst, index)?].ty)?.0)
    }

    /// The slow, general step: for each running lane, `compute` maps the bits of `sources` to those of
    /// `targets`, and says whether they are defined.
    fn each_lane(
        &mut self,
        targets: &[Reg],
        sources: &[Reg],
        compute: impl Fn(&[u64], &mut Components) -> bool + Send + Sync + 'static,
    ) {
        let (targets, sources) = (Regs::from_slice(targets), Regs::from_slice(sources));
        self.emit(move |machine| {
            let (mut args, mut results) = (Components::new(), Components::new());
            for lane in machine.active.mask.iter() {
                args.clear();
                results.clear();
                args.extend(sources.iter().map(|&reg| machine.get(reg, lane)));
                let is_defined = compute(&args, &mut results);
                let inherited = machine.poison_of(&sources, lane);
                let poison = if is_defined || inherited != Default::default() {
                    inherited
                } else {
                    machine.blame(Kind::UndefinedResult)
                };
                targets.iter().zip(&results).for_each(|(&reg, &bits)| machine.set(reg, lane, bits, poison));
            }
        });
    }

    /// [`Compiler::each_lane`] for one scalar result.
    fn scalar_step(
        &mut self,
        result: Scalar,
        sources: &[Reg],
        compute: impl Fn(&[u64]) -> (u64, bool) + Send + Sync + 'static,
    ) -> Reg {
        let target = self.new_reg(result.width() > 32);
        self.each_lane(&[target], sources, move |args, results| {
            let (bits, is_defined) = compute(args);
            results.push(result.truncate(bits));
            is_defined
        });
        target
    }
}
