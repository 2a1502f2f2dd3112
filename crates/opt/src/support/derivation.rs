//! How a handle or a pointer comes from global variables. No variable may hold one, so it is made again where it is
//! needed, and only the indices on the way to it travel as data.

use scoria_ir::{Builder, Flags, Module, Operand, Operands, Type, TypeKind, Value, Values};
use scoria_spirv::{Op, StorageClass};

/// Whether `ty` is a handle to something that a descriptor binds, or a logical pointer to anything but a local.
pub fn is_resource(module: &Module, ty: Type) -> bool {
    match module[ty] {
        TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_) => true,
        TypeKind::Other { op, .. } => op == Op::TypeAccelerationStructureKHR,
        TypeKind::Pointer { class, .. } => {
            !matches!(class, StorageClass::Function | StorageClass::PhysicalStorageBuffer)
        }
        _ => false,
    }
}

/// Whether `ty` is a resource, or an aggregate with one in it.
pub(crate) fn holds_resource(module: &Module, ty: Type) -> bool {
    let ty = module.strip_arrays(ty);
    let in_members =
        || module.struct_data(ty).is_some_and(|data| data.members.iter().any(|it| holds_resource(module, it.ty)));
    is_resource(module, ty) || in_members()
}

/// Whether `inst` makes a handle or a pointer from the one that is its first operand.
pub(crate) fn derives(module: &Module, inst: Value) -> bool {
    match module[inst].op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::SampledImage | Op::Image | Op::ImageTexelPointer => true,
        crate::lowering::BYTE_POINTER => module.arg(inst, 0).is_some(),
        Op::CopyObject => module.pointer_class(module[inst].ty).is_some() || is_resource(module, module[inst].ty),
        Op::Load => {
            let class = module.arg(inst, 0).and_then(|pointer| module.pointer_class(module[pointer].ty));
            class == Some(StorageClass::UniformConstant)
        }
        _ => false,
    }
}

/// The variable or parameter that a pointer or a handle comes from. For a sampled image that was put together, it is
/// the image's.
pub fn origin(module: &Module, mut value: Value) -> Value {
    while derives(module, value)
        && let Some(from) = module.arg(value, 0)
    {
        value = from;
    }
    value
}

/// The instructions that make a resource, each after its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Derivation(Vec<Step>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    /// A variable or a constant.
    Global(Value),
    /// Data that is known only at run time.
    Index(Type),
    Inst {
        op: Op,
        ty: Type,
        flags: Flags,
        operands: usize,
    },
}

impl Derivation {
    /// Also gives the indices. None if the value does not come straight from global variables.
    pub(crate) fn of(module: &Module, resource: Value) -> Option<(Self, Values)> {
        let (mut derivation, mut indices) = (Self::default(), Values::new());
        derivation.trace(module, resource, &mut indices)?;
        Some((derivation, indices))
    }

    fn trace(&mut self, module: &Module, value: Value, indices: &mut Values) -> Option<()> {
        let inst = module[value];
        let step = if module.is_global(value) {
            (inst.op == Op::Variable || module.is_data(inst.ty)).then_some(Step::Global(value))?
        } else if module.is_data(inst.ty) {
            indices.push(value);
            Step::Index(inst.ty)
        } else if derives(module, value) {
            let operands = if inst.op == Op::Load { 1 } else { inst.operands.len() };
            module.value_operands(value).take(operands).try_for_each(|operand| self.trace(module, operand, indices))?;
            Step::Inst { op: inst.op, ty: inst.ty, flags: inst.flags.decorations(), operands }
        } else if inst.op == Op::ConvertUToAccelerationStructureKHR {
            self.trace(module, module.arg(value, 0)?, indices)?;
            Step::Inst { op: inst.op, ty: inst.ty, flags: inst.flags.decorations(), operands: 1 }
        } else {
            return None;
        };
        self.0.push(step);
        Some(())
    }

    pub(crate) fn index_types(&self) -> impl Iterator<Item = Type> + '_ {
        self.0.iter().filter_map(|step| if let Step::Index(ty) = *step { Some(ty) } else { None })
    }

    /// Adds the instructions, with other indices.
    pub(crate) fn build(&self, builder: &mut Builder, indices: &[Value]) -> Value {
        let (mut stack, mut indices) = (Values::new(), indices.iter());
        for &step in &self.0 {
            let value = match step {
                Step::Global(value) => value,
                Step::Index(ty) => indices.next().copied().unwrap_or_else(|| builder.undef(ty)),
                Step::Inst { op, ty, flags, operands } => {
                    let operands: Operands = stack.drain(stack.len() - operands..).map(Operand::Value).collect();
                    let inst = builder.inst(op, ty, &operands);
                    builder[inst].flags |= flags;
                    inst
                }
            };
            stack.push(value);
        }
        stack[0]
    }
}
