//! Turning a resolved call into instructions.

use scoria_lower::{Constness, ExprId, ExprKind, Member, Precision, Scalar, Traits, Type};
use scoria_source::Span;
use scoria_spirv::{GlslStd450, Op, StorageClass, Version};
use smallvec::SmallVec;

use super::resolve::{Overload, Site};
use super::signature::{Element, Form, Lowering, Pass, Size, Slot, Special};
use crate::check::Checker;
use crate::language::Extension::*;
use crate::language::with;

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

    pub(super) fn extended(&mut self, set: &str, number: u32, ty: Type, operands: &[ExprId], span: Span) -> ExprId {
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
}
