//! The namespace `vk`, SPIR-V that a shader spells out itself, and the intrinsics that map to a Vulkan extension.

use scoria_lower::{Arguments, Decorate, ExprKind, FunctionId, Role, VariableId};
use scoria_spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemorySemantics, Op, Scope, StorageClass,
};

use crate::annotations::{Annotations, AttributeKind};
use crate::check::{Declared, Term, Terms, ids};
use crate::front::{Checked, Front, Reported};
use crate::scopes::Entity;
use crate::types::{Argument, Base, Kind, Ty};

impl Front<'_> {
    /// What a `vk::BufferPointer` points to.
    pub(super) fn pointee(&mut self, pointer: Term, ty: Ty) -> Term {
        let block = self.pointee_block(pointer.ty);
        let pointer = if self.has_effects(pointer) { self.share(pointer) } else { pointer };
        let block =
            Term { id: self.program.add(ExprKind::Dereference(pointer.id), block, self.here), ..pointer.writable() };
        self.part(block, 0, ty)
    }

    /// The value of type `ty` at a device address.
    fn raw_place(&mut self, ty: Ty, address: Term, align: Option<&Term>) -> Checked<Term> {
        self.require_layout(ty, crate::annotations::Modifiers::NONE)?;
        let align = align.map_or(Ok(4), |align| self.constant_u32(*align))?;
        if !align.is_power_of_two() {
            return self.fail(format!("an alignment must be a power of two, which {align} is not"));
        }
        let pointer = self.ty(Kind::Pointer(ty, Some(align)));
        let address = self.convert(address, Base::Uint64.ty())?;
        let pointer = self.cast(address, pointer)?;
        Ok(self.pointee(pointer, ty))
    }

    /// Notes the capabilities and extensions that attributes ask for.
    pub(crate) fn require_spelled(&mut self, annotations: &Annotations) {
        for attribute in self.attributes_of(annotations).to_vec() {
            match attribute.kind {
                AttributeKind::Capability => {
                    let capability = self.constant_u32(attribute.arguments[0]).map(Capability);
                    self.program.capabilities.extend(capability.ok());
                }
                AttributeKind::Extension => {
                    let extension = self.string(attribute.arguments[0]);
                    self.program.extensions.extend(extension.ok());
                }
                _ => {}
            }
        }
    }

    fn literals(&mut self, numbers: &[Term]) -> Checked<Arguments> {
        let literal = |number: &Term| self.constant_u32(*number).map(|word| self.word_operand(word));
        let literals = numbers.iter().map(literal).collect::<Checked<Terms>>()?;
        Ok(Arguments::List(self.program.list(&ids(&literals))))
    }

    /// Gives a variable what `vk::ext_decorate` says.
    pub(crate) fn add_spelled_decorations(&mut self, variable: VariableId, annotations: &Annotations) {
        self.require_spelled(annotations);
        for attribute in self.attributes_of(annotations).to_vec() {
            if attribute.kind == AttributeKind::Decorate
                && let (Ok(kind), Ok(arguments)) =
                    (self.constant_u32(attribute.arguments[0]), self.literals(&attribute.arguments[1..]))
            {
                self.program[variable].decorations.push(Decorate(Decoration(kind), arguments));
            }
        }
    }

    /// A variable with `vk::ext_builtin_input` or `vk::ext_builtin_output`.
    pub(crate) fn spelled_built_in(&mut self, &Declared { name, ty, annotations }: &Declared) -> Checked<Entity> {
        self.require_data(ty)?;
        self.require_spelled(&annotations);
        if let Some(built_in) = self.attribute_number(&annotations, AttributeKind::BuiltInInput) {
            return Ok(Entity::Value(self.built_in_input(BuiltIn(built_in), ty)));
        }
        let built_in = self.attribute_number(&annotations, AttributeKind::BuiltInOutput).ok_or(Reported)?;
        let id = self.new_variable(Some(name.symbol), ty, Role::Global, StorageClass::Output);
        self.program[id].decorations.push(Decorate::word(Decoration::BuiltIn, built_in));
        self.add_spelled_decorations(id, &annotations);
        Ok(Entity::Variable { id, ty, is_writable: true })
    }

    /// A call of a function with `vk::ext_instruction`.
    pub(crate) fn spelled_instruction(&mut self, function: FunctionId, arguments: &[Term]) -> Checked<Term> {
        let head = self.functions[function.index()].head.clone();
        let number = self.attribute_number(&head.annotations, AttributeKind::Instruction).ok_or(Reported)?;
        let set =
            self.attribute(&head.annotations, AttributeKind::Instruction).and_then(|it| it.arguments.get(1).copied());
        let set = set.map(|set| self.string(set)).transpose()?.filter(|set| !self.text(*set).is_empty());
        self.require_spelled(&head.annotations);
        let mut operands = Terms::new();
        operands.extend(
            set.into_iter().flat_map(|set| [self.add(ExprKind::Import(set), Ty::VOID), self.word_operand(number)]),
        );
        for (index, parameter) in head.parameters.iter().enumerate() {
            let argument = match arguments.get(index) {
                Some(argument) => *argument,
                None => self.default_argument(parameter.default.ok_or(Reported)?, parameter.ty)?,
            };
            operands.push(if self.has_attribute(&parameter.annotations, AttributeKind::Reference) {
                self.address(argument)
            } else if self.has_attribute(&parameter.annotations, AttributeKind::Literal) {
                self.constant_integer(argument).map(|word| self.word_operand(word as u32))?
            } else {
                self.convert(argument, parameter.ty)?
            });
        }
        let op = if set.is_some() { Ok(Op::ExtInst) } else { u16::try_from(number).map(Op) };
        match op {
            Ok(op) => Ok(self.effect(op, head.result, &operands)),
            Err(_) => self.fail(format!("{number} is too large for an opcode")),
        }
    }
}

pub(super) fn raw_load(front: &mut Front<'_>, explicit: &[Argument], arguments: &[Term]) -> Checked<Term> {
    let ty = if let Some(Argument::Type(ty)) = explicit.first() { *ty } else { Ty::UINT };
    front.raw_place(ty, arguments[0], arguments.get(1))
}

pub(super) fn raw_store(front: &mut Front<'_>, explicit: &[Argument], arguments: &[Term]) -> Checked<Term> {
    let ty = if let Some(Argument::Type(ty)) = explicit.first() { *ty } else { front.settle(arguments[1]).ty };
    let place = front.raw_place(ty, arguments[0], arguments.get(2))?;
    front.give(&[place], &arguments[1..2])
}

pub(super) fn pointer_cast(front: &mut Front<'_>, explicit: &[Argument], arguments: &[Term]) -> Checked<Term> {
    let ty = front.apply_generic(crate::types::Generic::Pointer, explicit, crate::annotations::Modifiers::NONE)?;
    front.cast(arguments[0], ty)
}

pub(super) fn read_clock(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let scope = front.constant_u32(arguments[0]).map(|scope| front.uint(scope))?;
    Ok(front.effect(Op::ReadClockKHR, Base::Uint64.ty(), &[scope]))
}

pub(super) fn execution_mode(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let mode = (ExecutionMode(front.constant_u32(arguments[0])?), front.literals(&arguments[1..])?);
    front.interfaces.spelled_modes.push(mode);
    Ok(front.nothing())
}

pub(super) fn non_uniform(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let index = front.settle(arguments[0]);
    front.number_of(index)?;
    // The mark goes on a copy, so that other uses of the index do not get it.
    let copy = front.instruction(Op::CopyObject, index.ty, &[index]);
    Ok(front.add(ExprKind::NonUniform(copy.id), index.ty))
}

pub(super) fn printf(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    const DEBUG_PRINTF: u32 = 1;
    front.string(arguments[0])?;
    let set = front.intern("NonSemantic.DebugPrintf");
    let mut operands = Terms::from_slice(&[
        front.add(ExprKind::Import(set), Ty::VOID),
        front.word_operand(DEBUG_PRINTF),
        arguments[0],
    ]);
    for argument in &arguments[1..] {
        front.number_of(*argument)?;
        operands.push(front.settle(*argument));
    }
    Ok(front.effect(Op::ExtInst, Ty::VOID, &operands))
}

fn counts(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Terms> {
    arguments.iter().map(|count| front.convert(*count, Ty::UINT)).collect()
}

pub(super) fn set_mesh_output_counts(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let counts = counts(front, arguments)?;
    Ok(front.effect(Op::SetMeshOutputsEXT, Ty::VOID, &counts))
}

/// A `groupshared` payload becomes the task's payload itself. Any other is copied there.
pub(super) fn dispatch_mesh(front: &mut Front<'_>, arguments: &[Term]) -> Checked<Term> {
    let (mut operands, mut payload, mut steps) = (counts(front, &arguments[..3])?, arguments[3], Terms::new());
    match (front.program[payload.id].kind, front.program.storage(payload.id)) {
        (ExprKind::Variable(_), Some(StorageClass::TaskPayloadWorkgroupEXT)) => {}
        (ExprKind::Variable(variable), Some(StorageClass::Workgroup))
            if front.options.stage == Some(ExecutionModel::TaskEXT) =>
        {
            front.program[variable].storage = StorageClass::TaskPayloadWorkgroupEXT;
        }
        _ => {
            payload = front.stage_variable(StorageClass::TaskPayloadWorkgroupEXT, payload.ty)?;
            steps.push(front.assign(payload, arguments[3])?);
        }
    }
    // The counts may be in memory that another invocation wrote, so they are read after the barrier.
    steps.push(front.barrier(
        Scope::Workgroup.0,
        (MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory).0,
        true,
    ));
    operands.push(front.address(payload));
    steps.push(front.effect(Op::EmitMeshTasksEXT, Ty::VOID, &operands));
    Ok(front.in_order(&steps))
}
