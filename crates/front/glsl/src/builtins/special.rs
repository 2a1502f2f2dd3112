//! Functions whose signatures are in the tables, and which take more than one instruction or have
//! rules of their own.

use scoria_lower::{BinaryOp, ExprId, ExprKind, Scalar, Swizzle, Type, UnaryOp};
use scoria_source::Span;
use scoria_spirv::{GlslStd450, MemorySemantics, Op, Scope, StorageClass};

use super::expand::Operands;
use super::resolve::Site;
use super::signature::Special;
use crate::check::Checker;
use crate::language::Extension::{KHR_compute_shader_derivatives, NV_compute_shader_derivatives};
use crate::language::{Stage, with};

impl Checker<'_> {
    pub(super) fn special(&mut self, special: Special, ty: Type, site: Site, operands: &mut Operands) -> ExprId {
        let span = site.span;
        match special {
            Special::Not => self.program.add(ExprKind::Unary(UnaryOp::Not, operands[0]), ty, span),
            Special::Select => self.in_any_order(operands, |this, it| {
                this.program.instruction(Op::Select, ty, &[it[2], it[1], it[0]], span)
            }),
            Special::Dot if self.ty(operands[0]).is_scalar() => {
                self.program.add(ExprKind::Binary(BinaryOp::Multiply, operands[0], operands[1]), ty, span)
            }
            Special::Dot => self.program.instruction(Op::Dot, ty, operands, span),
            Special::Bits(signed, unsigned) => self.bits([signed, unsigned], ty, operands, span),
            Special::FindBit(signed, unsigned) => self.find_bit([signed, unsigned], ty, operands[0], span),
            Special::Derivative(op) => {
                if self.language.stage != Stage::Fragment {
                    let needs = with(KHR_compute_shader_derivatives).or(NV_compute_shader_derivatives);
                    self.require(needs, span, format!("{} in this stage", self.quoted(site.name)));
                }
                self.through_float(operands[0], |this, value| {
                    this.program.instruction(op, this.ty(value), &[value], span)
                })
            }
            Special::Interpolate(instruction) => self.interpolate(instruction, operands, span),
            Special::Barrier => self.barrier(span),
            Special::ScopedBarrier(op) => self.scoped_barrier(op, operands, span),
            Special::Interlock(op) => self.interlock(op, site),
            Special::Ballot => {
                let mask =
                    self.program.instruction(Op::SubgroupBallotKHR, Type::vector(Scalar::U32, 4), operands, span);
                self.first_long(mask, span)
            }
            Special::EmitMeshTasks => {
                let payload = self
                    .program
                    .variables()
                    .find(|id| self.program[*id].storage == StorageClass::TaskPayloadWorkgroupEXT);
                let payload = payload.map(|payload| self.program.read(payload, span));
                operands.extend(payload.map(|payload| self.program.address(payload)));
                self.program.instruction(Op::EmitMeshTasksEXT, ty, operands, span)
            }
            Special::Hinted(op) => {
                let hint = operands.len() - 3;
                operands[hint..].rotate_right(1);
                self.program.instruction(op, ty, operands, span)
            }
            Special::MixedDot(op) => {
                let is_swapped = self.program.types.scalar(self.ty(operands[1])).is_some_and(Scalar::is_signed);
                let (vectors, rest) = operands.split_at_mut(2);
                self.in_any_order(vectors, |this, it| {
                    let vectors = if is_swapped { [it[1], it[0]] } else { [it[0], it[1]] };
                    this.program.instruction(op, ty, &[&vectors, &*rest].concat(), span)
                })
            }
        }
    }

    /// The first 64 bits of a `uvec4`.
    pub(super) fn first_long(&mut self, mask: ExprId, span: Span) -> ExprId {
        let low = self.program.swizzle(mask, Swizzle::new([0, 1]), span);
        self.program.instruction(Op::Bitcast, Type::scalar(Scalar::U64), &[low], span)
    }

    /// Narrow integers go through 32 bits.
    fn bits(&mut self, [signed, unsigned]: [Op; 2], ty: Type, operands: &mut Operands, span: Span) -> ExprId {
        let types = &self.program.types;
        let (Some(scalar), Some(result)) = (types.scalar(self.ty(operands[0])), types.scalar(ty)) else {
            return self.program.error(span);
        };
        let op = if scalar.is_signed() { signed } else { unsigned };
        if scalar.width() >= 32 {
            return self.program.instruction(op, ty, operands, span);
        }
        let own_unsigned = Scalar::int(scalar.width(), false).unwrap_or(scalar);
        // An offset and a count are never negative, so they widen in the same way.
        for operand in operands.iter_mut() {
            let bits = self.program.convert(*operand, own_unsigned);
            *operand = self.program.convert(bits, Scalar::U32);
        }
        let wide = self.ty(operands[0]);
        let mut value = self.program.instruction(op, wide, operands, span);
        if op == Op::BitReverse {
            let spare = self.program.uint(32 - scalar.width(), span);
            value = self.program.add(ExprKind::Binary(BinaryOp::ShiftRight, value, spare), wide, span);
        }
        self.program.convert(value, result)
    }

    fn find_bit(&mut self, [signed, unsigned]: [GlslStd450; 2], ty: Type, value: ExprId, span: Span) -> ExprId {
        let is_signed = self.program.types.scalar(self.ty(value)).is_some_and(Scalar::is_signed);
        let (instruction, word) = if is_signed { (signed, Scalar::I32) } else { (unsigned, Scalar::U32) };
        let (value, positions) = (self.program.convert(value, word), self.program.types.with_scalar(ty, Scalar::I32));
        let position = self.program.standard(instruction, positions, &[value], span);
        self.converted(position, ty)
    }

    /// Applies an instruction that Vulkan has for 32-bit floats only.
    fn through_float(&mut self, value: ExprId, apply: impl FnOnce(&mut Self, ExprId) -> ExprId) -> ExprId {
        let (ty, wide) = (self.ty(value), self.program.convert(value, Scalar::F32));
        let result = apply(self, wide);
        self.converted(result, ty)
    }

    fn interpolate(&mut self, instruction: GlslStd450, operands: &mut Operands, span: Span) -> ExprId {
        let (input, swizzle) = match self.program[operands[0]].kind {
            ExprKind::Swizzle(vector, swizzle) => (vector, Some(swizzle)),
            _ => (operands[0], None),
        };
        let program = &self.program;
        let wholes = std::iter::successors(program.whole_of(input), |expr| program.whole_of(*expr));
        let is_container = |whole: ExprId| match program.types.as_struct(program[whole].ty) {
            Some(id) => {
                program.types[id].block.is_some()
                    && program.root_variable(whole).is_some_and(|it| program[it].name.is_none())
            }
            None => program.types.as_array(program[whole].ty).is_some(),
        };
        let is_element = swizzle.is_none() && wholes.into_iter().all(is_container);
        let rules = [
            (program.storage(input) != Some(StorageClass::Input), "only an input can be interpolated"),
            (self.language.is_es && !is_element, "in ES, only a whole input or an element of one can be interpolated"),
        ];
        if !self.forbid(self.program[operands[0]].span, rules) {
            return self.program.error(span);
        }
        operands[0] = self.program.address(input);
        let value = self.program.standard(instruction, self.ty(input), operands, span);
        swizzle.map_or(value, |swizzle| self.program.swizzle(value, swizzle, span))
    }

    fn barrier(&mut self, span: Span) -> ExprId {
        let is_control = self.language.stage == Stage::TessellationControl;
        let rule = "in this stage, `barrier` must be in the entry point, outside control flow and before any `return`";
        self.forbid(span, [(is_control && !self.is_in_straight_line_entry(), rule)]);
        let (scope, memory) = match (is_control, self.program.vulkan_memory_model) {
            (true, false) => (Scope::Invocation, MemorySemantics::NONE),
            (true, true) => (Scope::Workgroup, MemorySemantics::OutputMemory | MemorySemantics::AcquireRelease),
            (false, _) => (Scope::Workgroup, MemorySemantics::WorkgroupMemory | MemorySemantics::AcquireRelease),
        };
        let operands = [Scope::Workgroup.0, scope.0, memory.0].map(|value| self.program.uint(value, span));
        self.program.instruction(Op::ControlBarrier, Type::VOID, &operands, span)
    }

    fn interlock(&mut self, op: Op, site: Site) -> ExprId {
        let turn = u8::from(op == Op::EndInvocationInterlockEXT);
        let rules = [
            (
                !self.is_in_straight_line_entry(),
                "an interlock must be in the entry point, outside control flow and before any `return`",
            ),
            (self.built_ins.interlock_calls != turn, "an interlock must begin once and then end once"),
        ];
        self.forbid(site.span, rules);
        self.built_ins.interlock_calls = turn + 1;
        self.modes.uses_interlock = true;
        self.program.instruction(op, Type::VOID, &[], site.span)
    }
}
