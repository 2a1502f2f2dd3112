//! Turning a resolved call into instructions.

use scoria_lower::{BinaryOp, Constness, ExprId, ExprKind, Member, Precision, Scalar, Swizzle, Traits, Type, UnaryOp};
use scoria_source::Span;
use scoria_spirv::{GlslStd450, MemorySemantics, Op, Scope, StorageClass, Version};
use smallvec::SmallVec;

use super::resolve::{Overload, Site};
use super::signature::{Custom, Element, Form, Lowering, Pass, Size, Slot, Special};
use crate::check::Checker;
use crate::language::Extension::*;
use crate::language::{Stage, with};

pub(super) type Operands = SmallVec<[ExprId; 8]>;

impl Checker<'_> {
    pub(super) fn expand(&mut self, overload: Overload, site: Site, arguments: &[ExprId]) -> ExprId {
        let (mut operands, mut outputs, mut rest) = (Operands::new(), Operands::new(), arguments.iter());
        for slot in overload.row.slots() {
            match *slot {
                Slot::Argument(Form { pass: Pass::Out, .. }) => outputs.extend(rest.next().copied()),
                Slot::Argument(form) => {
                    operands.extend(rest.next().map(|argument| self.operand(form, &overload, *argument)))
                }
                Slot::Constant(value) => operands.push(self.program.uint(value.into(), site.span)),
                Slot::Literal(word) => operands.push(self.program.literal(word.into(), site.span)),
                Slot::DeviceScope => operands.push(self.program.add(ExprKind::DeviceScope, Type::UINT, site.span)),
            }
        }
        if operands.iter().any(|operand| self.ty(*operand).is_error()) {
            return self.program.error(site.span);
        }
        let value = self.lower(&overload, site, &mut operands, &outputs);
        // Only plain arithmetic takes its precision from its operands.
        let is_arithmetic = matches!(
            overload.row.result,
            Slot::Argument(Form { element: Element::Own, size: Size::Free | Size::Fixed(_), .. })
        ) && match overload.row.lowering {
            Lowering::Standard(instructions) => instructions.float != GlslStd450::Ldexp,
            lowering => matches!(lowering, Lowering::Operator(_) | Lowering::Special(Special::Dot | Special::Select)),
        };
        if !is_arithmetic {
            self.program[value].precision = Precision::Full;
        }
        value
    }

    fn operand(&mut self, form: Form, overload: &Overload, argument: ExprId) -> ExprId {
        let (ty, span) = (self.instantiate(form, overload), self.program[argument].span);
        if form.pass == Pass::Pointer {
            let is_place = self.program.storage(argument).is_some()
                && !matches!(self.program[argument].kind, ExprKind::Swizzle(..));
            return if is_place {
                self.program.address(argument)
            } else {
                self.error(span, "this must be a variable or a part of one")
            };
        }
        // Reading what is `writeonly` is not reported here, since real shaders do it and glslang lets them.
        let value = self.program.types.scalar(ty).map_or(argument, |scalar| self.program.convert(argument, scalar));
        let class = match form.pass {
            Pass::Value | Pass::Out | Pass::Pointer => return value,
            Pass::Widened => return self.program.splat(value, overload.shapes[0]),
            _ if self.program[value].constness == Constness::Runtime => {
                return self.error(span, "this must be a constant");
            }
            Pass::Constant => return value,
            Pass::Flag => return self.program.convert(value, Scalar::I32),
            Pass::Payload => StorageClass::RayPayloadKHR,
            Pass::Callable => StorageClass::CallableDataKHR,
            Pass::Attributes if self.language.has(EXT_shader_invocation_reorder) => StorageClass::HitObjectAttributeEXT,
            Pass::Attributes => StorageClass::HitObjectAttributeNV,
        };
        let Some(location) = self.natural(value) else { return self.program.error(span) };
        match self.find_payload(class, location) {
            Some(variable) => {
                let place = self.program.read(variable, span);
                self.program.address(place)
            }
            None => self.error(span, format!("no variable of the kind that this call needs has location {location}")),
        }
    }

    fn lower(&mut self, overload: &Overload, site: Site, operands: &mut Operands, outputs: &[ExprId]) -> ExprId {
        let (ty, scalar, span) = (self.result_type(overload), overload.scalar, site.span);
        match overload.row.lowering {
            Lowering::Standard(instructions) => self.program.standard(instructions.get(scalar), ty, operands, span),
            Lowering::Operator(op) => self.program.add(ExprKind::Binary(op, operands[0], operands[1]), ty, span),
            Lowering::Instruction(ops) => match outputs {
                [output] => self.instruction_into(*output, ops.get(scalar), operands, span),
                _ => self.program.instruction(ops.get(scalar), ty, operands, span),
            },
            Lowering::Extended(set, numbers) => {
                self.extended(set.import_name(), numbers.get(scalar).into(), ty, operands, span)
            }
            Lowering::Subgroup(ops) => {
                self.check_subgroup(overload, site, operands);
                self.program.instruction(ops.get(scalar), ty, operands, span)
            }
            Lowering::Atomic(ops) => self.buffer_atomic(ops.get(scalar), ty, scalar, site, operands),
            Lowering::Pair(_) | Lowering::StandardPair(_) => self.pair(overload, operands, outputs, span),
            Lowering::Special(special) => self.special(special, ty, site, operands),
            Lowering::Custom(custom) => self.call_custom(custom, site, operands),
        }
    }

    /// An instruction whose result is stored in `target`, as a call that returns nothing.
    pub(super) fn instruction_into(&mut self, target: ExprId, op: Op, operands: &[ExprId], span: Span) -> ExprId {
        let value = self.program.instruction(op, self.ty(target), operands, span);
        let stored = self.assign(target, value, span);
        self.discarded(stored)
    }

    pub(super) fn discarded(&mut self, value: ExprId) -> ExprId {
        let span = self.program[value].span;
        let nothing = self.program.uint(0, span);
        self.program.add(ExprKind::Sequence(value, nothing), Type::VOID, span)
    }

    fn extended(&mut self, set: &str, number: u32, ty: Type, operands: &[ExprId], span: Span) -> ExprId {
        let set = ExprKind::Import(self.session.names.intern(set));
        let head = [self.program.operand(set, span), self.program.literal(number, span)];
        self.program.instruction(Op::ExtInst, ty, &[&head, operands].concat(), span)
    }

    /// The type in which an instruction returns two values.
    pub(super) fn pair_type(&mut self, parts: [Type; 2]) -> Type {
        if let Some((_, known)) = self.built_ins.pairs.iter().find(|(known, _)| *known == parts) {
            return *known;
        }
        let member = |(name, ty)| Member {
            precision: Precision::Full,
            ..Member::new(self.session.names.intern(name), Span::NONE, ty)
        };
        let members = ["first", "second"].into_iter().zip(parts).map(member).collect();
        let id = self.program.types.declare(Some(self.session.names.intern("ResType")), None);
        let ty = self.program.types.define(id, members);
        self.built_ins.pairs.push((parts, ty));
        ty
    }

    fn pair(&mut self, overload: &Overload, operands: &[ExprId], outputs: &[ExprId], span: Span) -> ExprId {
        let second = overload.row.parameters().last().map_or(Type::ERROR, |form| self.instantiate(form, overload));
        let ty = self.pair_type([self.ty(operands[0]), second]);
        let both = match overload.row.lowering {
            Lowering::StandardPair(instruction) => self.program.standard(instruction, ty, operands, span),
            Lowering::Pair(ops) => self.program.instruction(ops.get(overload.scalar), ty, operands, span),
            _ => return self.program.error(span),
        };
        self.unpack_pair(both, outputs, span)
    }

    /// Stores a pair's second part, then its first if there is a second output, or else gives that.
    pub(super) fn unpack_pair(&mut self, both: ExprId, outputs: &[ExprId], span: Span) -> ExprId {
        let both = self.program.share(both);
        let mut all = both;
        for (output, index) in outputs.iter().zip([1, 0]) {
            let part = self.program.part(both, index, span);
            let stored = self.assign(*output, part, span);
            all = self.program.sequence(all, stored);
        }
        if outputs.len() == 2 {
            return self.discarded(all);
        }
        let first = self.program.part(both, 0, span);
        self.program.sequence(all, first)
    }

    /// Runs `build` on values that it may use in any order and any number of times.
    pub(super) fn in_any_order(
        &mut self,
        values: &mut [ExprId],
        build: impl FnOnce(&mut Self, &[ExprId]) -> ExprId,
    ) -> ExprId {
        if !values.iter().any(|value| self.program[*value].traits.has(Traits::EFFECTS)) {
            return build(self, values);
        }
        values.iter_mut().for_each(|value| *value = self.program.share(*value));
        let result = build(self, values);
        values.iter().rev().fold(result, |later, value| self.program.sequence(*value, later))
    }

    fn check_subgroup(&mut self, overload: &Overload, site: Site, operands: &[ExprId]) {
        self.forbid(site.span, [(self.spirv() < Version::V1_3, "subgroup operations need SPIR-V 1.3 (Vulkan 1.1)")]);
        let extension = match overload.scalar {
            Scalar::I8 | Scalar::U8 => Some(EXT_shader_subgroup_extended_types_int8),
            Scalar::I16 | Scalar::U16 => Some(EXT_shader_subgroup_extended_types_int16),
            Scalar::I64 | Scalar::U64 => Some(EXT_shader_subgroup_extended_types_int64),
            Scalar::F16 => Some(EXT_shader_subgroup_extended_types_float16),
            _ => None,
        };
        if let Some(needs) = extension.map(with).filter(|needs| !needs.is_met(&self.language)) {
            self.lacks(
                needs,
                site.span,
                &format!("{} on `{}`", self.quoted(site.name), self.show(Type::scalar(overload.scalar))),
            );
        }
        let (Some(form), Some(&last), Lowering::Subgroup(ops)) =
            (overload.row.parameters().last(), operands.last(), overload.row.lowering)
        else {
            return;
        };
        let is_broadcast = matches!(ops.float, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast);
        let is_odd_cluster =
            form.pass == Pass::Constant && self.program.integer(last).is_some_and(|size| size.count_ones() != 1);
        let is_dynamic =
            is_broadcast && self.spirv() < Version::V1_5 && self.program[last].constness == Constness::Runtime;
        let rules = [
            (is_odd_cluster, "a cluster's size must be a power of two"),
            (is_dynamic, "before SPIR-V 1.5, this must be a constant"),
        ];
        self.forbid(self.program[last].span, rules);
    }

    fn special(&mut self, special: Special, ty: Type, site: Site, operands: &mut Operands) -> ExprId {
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
        for operand in operands.iter_mut().take(if op == Op::BitFieldInsert { 2 } else { 1 }) {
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

    pub(super) fn call_custom(&mut self, custom: Custom, site: Site, arguments: &mut [ExprId]) -> ExprId {
        let span = site.span;
        let made = match (custom, &*arguments) {
            (_, []) => None,
            (Custom::Texture(lookup), _) => self.texture(lookup, site, arguments),
            (Custom::Query(op), _) => self.query(op, site, arguments),
            (Custom::ImageAccess(op, has_level), _) => self.image_access(op, has_level, site, arguments),
            (Custom::ImageAtomic(float, signed, unsigned), _) => {
                self.image_atomic([float, signed, unsigned], site, arguments)
            }
            (Custom::Attachment(op), _) => self.attachment(op, site, arguments),
            (Custom::Fragment(op), _) => self.fragment_fetch(op, site, arguments),
            (Custom::ImageProcessing(op), _) => self.image_processing(op, site, arguments),
            (Custom::Cooperative(op), _) => self.cooperative(op, site, arguments),
            (Custom::Tensor(op), _) => self.tensor(op, site, arguments),
            (Custom::Printf, [format, values @ ..]) => {
                let is_valid =
                    self.ty(*format) == Type::STRING && values.iter().all(|value| self.ty(*value).shape().is_some());
                is_valid.then(|| self.extended("NonSemantic.DebugPrintf", 1, Type::VOID, arguments, span))
            }
            (Custom::Saturate, &[target, value]) => self.saturate(target, value, span),
            (Custom::Saturate, _) => None,
        };
        made.unwrap_or_else(|| {
            self.error(site.name.span, format!("the call {} matches no overload", self.show_call(site.name, arguments)))
        })
    }

    fn saturate(&mut self, target: ExprId, value: ExprId, span: Span) -> Option<ExprId> {
        let (ty, from) = (self.ty(target), self.ty(value));
        let scalar = self.program.types.scalar(ty).filter(|scalar| matches!(scalar, Scalar::E4M3 | Scalar::E5M2))?;
        let source = self.program.types.scalar(from).filter(|from| from.width() > 8)?;
        let value = if source.is_float() { value } else { self.program.convert(value, Scalar::F32) };
        let size = |ty: Type| {
            self.program.types.as_generic(ty).filter(|it| it.family.is_matrix()).map(|it| it.arguments[..3].to_vec())
        };
        let changes_use = size(ty).is_some() && size(ty) == size(from);
        (changes_use || self.program.types.with_scalar(from, scalar) == ty).then(|| {
            let value = self.program.add(ExprKind::Saturate(value), ty, span);
            let stored = self.assign(target, value, span);
            self.discarded(stored)
        })
    }

    /// Converts each argument to its type, or reports the signature that the call should have had.
    /// The types after the first `required` are optional.
    pub(super) fn fit(&mut self, site: Site, arguments: &mut [ExprId], types: &[Type], required: usize) -> bool {
        let counts = required..=types.len();
        if counts.contains(&arguments.len())
            && arguments.iter().zip(types).all(|(it, ty)| self.cost(self.ty(*it), *ty).is_some())
        {
            arguments.iter_mut().zip(types).for_each(|(argument, ty)| *argument = self.converted(*argument, *ty));
            return true;
        }
        let message = format!("the call {} matches no overload", self.show_call(site.name, arguments));
        let signature = |count: usize| {
            let types: Vec<String> = types[..count].iter().map(|ty| self.show(*ty)).collect();
            format!("there is `{}({})`", self.text(site.name.symbol), types.join(", "))
        };
        let error = counts
            .map(signature)
            .fold(scoria_source::Diagnostic::error(site.name.span, message), |error, note| error.note(note));
        self.report(error);
        false
    }
}
