//! How variables are used: the question that comes before moving one or taking it out of memory.

use scoria_ir::{Effect, Function, Item, Module, Operand, Region, Table, Type, TypeKind, Value};
use scoria_spirv::{MemoryAccess, Op, StorageClass};

use super::{Substitution, bodies, retain_insts};

/// Whether `op` makes a pointer into the object that its first operand points to.
#[inline]
pub(crate) fn is_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
}

/// Whether `inst` is a load or store that does nothing but move a value.
#[inline]
pub(crate) fn is_plain_access(module: &Module, inst: Value) -> bool {
    matches!(module[inst].op, Op::Load | Op::Store) && !module.memory_access(inst).contains(MemoryAccess::Volatile)
}

#[derive(Clone, Debug)]
pub(crate) struct Usage {
    pub variable: Value,
    /// A pointer into it goes somewhere other than a chain, a load or a store.
    pub escapes: bool,
    /// An index into it is not a constant within bounds.
    pub is_indexed: bool,
    pub is_loaded: bool,
    pub stores: Vec<Value>,
    /// The pointers derived from it, each after its base.
    pub chains: Vec<Value>,
    pub is_used: bool,
}

/// The uses of some variables.
pub(crate) struct Variables {
    pub usages: Vec<Usage>,
    /// For a pointer into one of them, one more than its index.
    roots: Table<Value, u32>,
}

impl Variables {
    pub(crate) fn new(variables: impl Iterator<Item = Value>) -> Self {
        let unused = |variable| Usage {
            variable,
            escapes: false,
            is_indexed: false,
            is_loaded: false,
            stores: Vec::new(),
            chains: Vec::new(),
            is_used: false,
        };
        let (usages, mut roots): (Vec<Usage>, _) = (variables.map(unused).collect(), Table::default());
        (1..).zip(&usages).for_each(|(number, usage)| *roots.entry(usage.variable) = number);
        Self { usages, roots }
    }

    /// The uses of those of these functions' locals that are `wanted`.
    pub(crate) fn of_locals(module: &Module, functions: &[Function], wanted: impl Fn(Value) -> bool) -> Self {
        let locals = |function: &Function| module[*function].locals.iter().copied().filter(|&local| wanted(local));
        let mut variables = Self::new(functions.iter().flat_map(locals));
        let owners = functions.iter().filter(|function| locals(function).next().is_some());
        owners.filter_map(|&function| module[function].body).for_each(|body| variables.scan(module, body));
        variables
    }

    #[inline]
    fn usage(&mut self, pointer: Value) -> Option<&mut Usage> {
        let usage = self.usages.get_mut((self.roots.lookup(pointer) as usize).wrapping_sub(1))?;
        usage.is_used = true;
        Some(usage)
    }

    #[inline]
    pub(crate) fn escape(&mut self, pointer: Value) {
        if let Some(usage) = self.usage(pointer) {
            usage.escapes = true;
        }
    }

    /// Records the uses by other globals.
    pub(crate) fn scan_globals(&mut self, module: &Module) {
        for &global in module.globals.iter().filter(|&&global| module.debug_inst(global).is_none()) {
            module.value_operands(global).for_each(|used| self.escape(used));
        }
    }

    /// Records the uses by a function's code and by the initializers of its locals.
    pub(crate) fn scan_function(&mut self, module: &Module, function: Function) {
        module[function].body.into_iter().for_each(|body| self.scan(module, body));
        let initializers = module[function].locals.iter().filter_map(|&local| module.initializer(local));
        initializers.for_each(|used| self.escape(used));
    }

    /// Records the uses in `region`.
    pub(crate) fn scan(&mut self, module: &Module, region: Region) {
        for &item in &module[region].items {
            match item {
                Item::Inst(inst) => self.scan_inst(module, inst),
                Item::Node(node) => {
                    module[node].kind.for_each_value(|used| self.escape(used));
                    module[node].kind.regions().for_each(|inner| self.scan(module, inner));
                }
            }
        }
        module[region].terminator.for_each_value(|used| self.escape(used));
    }

    #[inline]
    fn scan_inst(&mut self, module: &Module, inst: Value) {
        let op = module[inst].op;
        for (position, operand) in module.operands(inst).iter().enumerate() {
            let &Operand::Value(used) = operand else { continue };
            let number = self.roots.lookup(used);
            if number == 0 || op == Op::ExtInst && module.effect(inst) == Effect::Weak {
                continue;
            }
            let usage = &mut self.usages[number as usize - 1];
            usage.is_used = true;
            if position == 0 && is_chain(op) {
                usage.is_indexed |= !has_fixed_path(module, inst);
                usage.chains.push(inst);
                *self.roots.entry(inst) = number;
            } else if position == 0 && is_plain_access(module, inst) {
                usage.is_loaded |= op == Op::Load;
                usage.stores.extend((op == Op::Store).then_some(inst));
            } else {
                usage.escapes = true;
            }
        }
    }
}

/// Whether all of a chain's indices are constants within bounds.
pub(crate) fn has_fixed_path(module: &Module, chain: Value) -> bool {
    let mut args = module.value_operands(chain);
    let step = |ty: Type, index: Value| {
        let index = module.as_u32(index).filter(|&index| module.part_count(ty).is_some_and(|count| index < count))?;
        module.part_type(ty, index)
    };
    args.next().and_then(|base| module.pointee(module[base].ty)).and_then(|whole| args.try_fold(whole, step)).is_some()
}

/// Has each local's uses go to a global of `class` that already holds what is stored to it.
pub(crate) fn replace_locals(
    module: &mut Module,
    functions: &[Function],
    globals: &[(&Usage, Value)],
    class: StorageClass,
) {
    if globals.is_empty() {
        return;
    }
    let (mut substitution, mut is_gone) = (Substitution::new(module), Table::<Value, bool>::default());
    for &(usage, global) in globals {
        change_class(module, &usage.chains, class);
        substitution.replace(usage.variable, global);
        usage.stores.iter().chain([&usage.variable]).for_each(|&gone| *is_gone.entry(gone) = true);
    }
    functions.iter().for_each(|&function| module[function].locals.retain(|&local| !is_gone.lookup(local)));
    for body in bodies(module, functions) {
        retain_insts(module, body, |_, inst| !is_gone.lookup(inst));
        substitution.apply_throughout(module, body);
    }
}

/// Gives each of `pointers` the same type in another storage class.
pub(crate) fn change_class(module: &mut Module, pointers: &[Value], class: StorageClass) {
    for &pointer in pointers {
        if let TypeKind::Pointer { pointee, .. } = module[module[pointer].ty] {
            module[pointer].ty = module.pointer_type(class, pointee);
        }
    }
}
