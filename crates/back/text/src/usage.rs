//! How a shader uses its variables. SPIR-V says some things at each use that other languages say in the declaration.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Function, Module, Operand, Type, Value};
use scoria_opt::lowering::{Chain, origin};
use scoria_spirv::{Class, ImageOperands, MemoryAccess, Op, StorageClass};

use crate::schedule::{is_local, is_path};
use crate::{ImageAccess, ImageAction};

#[derive(Clone, Debug, Default)]
pub struct VariableUse {
    /// Its image or sampler is used with a depth comparison, and without one.
    pub compares: bool,
    pub samples: bool,
    pub is_read: bool,
    pub is_written: bool,
    /// An access says so, as under Vulkan's memory model.
    pub is_coherent: bool,
    pub is_volatile: bool,
    /// The least alignment that an access states.
    pub alignment: Option<u32>,
    /// The members of its struct that code names.
    pub members: FxHashSet<u32>,
}

#[derive(Debug, Default)]
pub struct Usage {
    /// For the global variables and the parameters that code names.
    variables: FxHashMap<Value, VariableUse>,
    /// For each type that a physical pointer points to.
    references: FxHashMap<Type, VariableUse>,
}

impl Usage {
    /// `functions` has callees first.
    pub fn of(module: &Module, functions: &[Function]) -> Self {
        let mut usage = Self::default();
        for body in functions.iter().filter_map(|&function| module[function].body) {
            module.walk_insts(body, &mut |inst| usage.note(module, inst));
            module.walk_regions(body, &mut |region| {
                module[region].terminator.for_each_value(|value| _ = usage.entry(module, value));
            });
        }
        usage
    }

    /// None if no code uses it.
    pub fn variable(&self, variable: Value) -> Option<&VariableUse> {
        self.variables.get(&variable)
    }

    pub fn has(&self, variable: Value, fact: impl FnOnce(&VariableUse) -> bool) -> bool {
        self.variable(variable).is_some_and(fact)
    }

    pub fn reference(&self, ty: Type) -> Option<&VariableUse> {
        self.references.get(&ty)
    }

    fn entry(&mut self, module: &Module, value: Value) -> Option<&mut VariableUse> {
        let is_physical =
            |value: Value| module.pointer_class(module[value].ty) == Some(StorageClass::PhysicalStorageBuffer);
        if module.is_data(module[value].ty) && !is_physical(value) {
            return None;
        }
        let root = origin(module, value);
        if is_physical(root) {
            return Some(self.references.entry(module.pointee(module[root].ty)?).or_default());
        }
        (!is_local(module, root)).then(|| self.variables.entry(root).or_default())
    }

    fn note(&mut self, module: &Module, inst: Value) {
        let (op, access) = (module[inst].op, ImageAccess::of(module, inst));
        if is_path(module, inst) {
            return;
        }
        if let Some(access) = access {
            return self.note_texels(module, inst, &access);
        }
        let callee = module.operands(inst).first().and_then(|operand| operand.function());
        for (position, operand) in module.value_operands(inst).enumerate() {
            let param = callee.and_then(|callee| module[callee].params.get(position));
            let is_written = match (op, param) {
                (_, Some(&param)) => self.has(param, |it| it.is_written),
                (Op::Load | Op::ArrayLength, _) => false,
                _ => op.info().is_none_or(|info| info.class != Class::Image),
            };
            if let Some(sampler) = sampler_of(module, operand) {
                self.entry(module, sampler);
            }
            let Some(found) = self.entry(module, operand) else { continue };
            found.is_written |= is_written;
            found.is_read |= op != Op::Store
                && module.pointer_class(module[origin(module, operand)].ty) != Some(StorageClass::UniformConstant);
            found.members.extend(Chain::of(module, operand).member(module));
            if position == 0 && matches!(op, Op::Load | Op::Store) {
                note_memory_operands(found, module, inst);
            }
        }
    }

    fn note_texels(&mut self, module: &Module, inst: Value, access: &ImageAccess) {
        let Some(image) = module.arg(inst, 0) else { return };
        for handle in [image].into_iter().chain(sampler_of(module, image).filter(|_| access.has_sampler())) {
            let Some(found) = self.entry(module, handle) else { continue };
            found.compares |= access.reference.is_some();
            found.samples |= access.reference.is_none();
            found.is_written |= access.action == ImageAction::Write;
            found.is_read |= access.action != ImageAction::Write;
            found.is_coherent |= access.mask.contains(ImageOperands::NonPrivateTexel);
            found.is_volatile |= access.mask.contains(ImageOperands::VolatileTexel);
        }
    }
}

fn note_memory_operands(found: &mut VariableUse, module: &Module, inst: Value) {
    let mask = module.memory_access(inst);
    found.is_coherent |= mask.contains(MemoryAccess::NonPrivatePointer);
    found.is_volatile |= mask.contains(MemoryAccess::Volatile);
    let mut literals = module.operands(inst).iter().copied().filter_map(Operand::literal);
    if let Some(stated) = literals.nth(1).filter(|_| mask.contains(MemoryAccess::Aligned)) {
        found.alignment = Some(found.alignment.map_or(stated, |least| least.min(stated)));
    }
}

/// The sampler of a sampled image that was put together from two handles.
pub fn sampler_of(module: &Module, mut value: Value) -> Option<Value> {
    while module[value].op == Op::CopyObject {
        value = module.arg(value, 0)?;
    }
    module.arg(value, 1).filter(|_| module[value].op == Op::SampledImage)
}
