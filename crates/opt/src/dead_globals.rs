//! Removes the global variables and specialization constants that nothing uses, and trims each entry
//! point's interface to what it uses. Unused types, constants and functions are never written anyway.

use scoria_ir::{Decor, Effect, Flags, Function, Item, Module, Operand, Table, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, Op, StorageClass};

use crate::Options;
use crate::support::retain_insts;

pub(crate) fn run(module: &mut Module, options: &Options) {
    let mut marks = Marks {
        module,
        values: Table::filled(0, module.value_count()),
        types: Table::filled(0, module.type_count()),
        functions: Table::filled(0, module.function_count()),
        round: 0,
        pending: Vec::new(),
        has_weak_uses: false,
    };
    // A round for each entry point, so that each gets its own interface.
    let mut interfaces = Vec::new();
    for entry in &module.entry_points {
        let kept = entry
            .interface
            .iter()
            .filter(|&&variable| options.preserve_interface || is_observable(module, variable, options));
        let modes = entry.modes.iter().flat_map(|mode| mode.operands.iter().copied());
        marks.mark_from(kept.map(|&variable| variable.into()).chain(modes).chain([entry.function.into()]));
        interfaces.push(
            entry
                .interface
                .iter()
                .copied()
                .filter(|&variable| marks.values[variable] == marks.round)
                .collect::<Vec<Value>>(),
        );
    }
    let is_entry = |function: &Function| module.entry_points.iter().any(|entry| entry.function == *function);
    let functions = module.root_functions().filter(|function| !is_entry(function)).map(Operand::Function);
    let is_root = |&&global: &&Value| {
        module.pointer_class(module[global].ty) != Some(StorageClass::Output) && is_observable(module, global, options)
    };
    marks.mark_from(module.globals.iter().filter(is_root).map(|&global| global.into()).chain(functions));

    let Marks { values, functions, has_weak_uses, .. } = marks;
    module.entry_points.iter_mut().zip(interfaces).for_each(|(entry, interface)| entry.interface = interface);
    module.globals.retain(|&global| values[global] != 0);
    for function in module.functions().filter(|&function| has_weak_uses && functions[function] != 0) {
        let Some(body) = module[function].body else { continue };
        retain_insts(module, body, |module, inst| {
            let is_gone = |used: Value| module[used].op == Op::Variable && module.is_global(used) && values[used] == 0;
            !module.value_operands(inst).any(is_gone)
        });
    }
}

/// Keeps only these globals, in the module's list and in the interfaces.
pub(crate) fn retain(module: &mut Module, keep: impl Fn(&Module, Value) -> bool) {
    let kept = |module: &Module, list: &[Value]| list.iter().copied().filter(|&global| keep(module, global)).collect();
    module.globals = kept(module, &module.globals);
    for index in 0..module.entry_points.len() {
        module.entry_points[index].interface = kept(module, &module.entry_points[index].interface);
    }
}

/// Whether being declared is enough for `global` to matter.
fn is_observable(module: &Module, global: Value, options: &Options) -> bool {
    let matters = |decor: &Decor| match decor.kind {
        // Reading nothing, these still make a fragment shader run for each sample.
        Decoration::Sample => true,
        Decoration::BuiltIn => {
            matches!(
                decor.literal().map(BuiltIn),
                Some(BuiltIn::SampleId | BuiltIn::SamplePosition | BuiltIn::WorkgroupSize)
            )
        }
        Decoration::LinkageAttributes => true,
        Decoration::Binding | Decoration::DescriptorSet => options.preserve_bindings,
        Decoration::SpecId => options.preserve_spec_constants,
        _ => false,
    };
    // The next stage may read an output that was never written.
    module.pointer_class(module[global].ty) == Some(StorageClass::Output)
        || module.ext_inst(global).is_some()
        || module.decorations(global).iter().any(matters)
}

/// For each thing, the last round that reached it.
struct Marks<'m> {
    module: &'m Module,
    values: Table<Value, u32>,
    types: Table<Type, u32>,
    functions: Table<Function, u32>,
    round: u32,
    pending: Vec<Operand>,
    has_weak_uses: bool,
}

impl Marks<'_> {
    fn mark_from(&mut self, roots: impl Iterator<Item = Operand>) {
        self.round += 1;
        roots.for_each(|root| self.mark(root));
        while let Some(next) = self.pending.pop() {
            match next {
                Operand::Value(global) => self.visit_inst(global),
                Operand::Type(ty) => self.visit_type(ty),
                Operand::Function(function) => self.visit_function(function),
                _ => {}
            }
        }
    }

    #[inline]
    fn mark(&mut self, operand: Operand) {
        let mark = match operand {
            Operand::Value(value) if self.module.is_global(value) => &mut self.values[value],
            Operand::Type(ty) => &mut self.types[ty],
            Operand::Function(function) => &mut self.functions[function],
            _ => return,
        };
        if std::mem::replace(mark, self.round) != self.round {
            self.pending.push(operand);
        }
    }

    fn mark_decorations(&mut self, decorations: &[Decor]) {
        decorations.iter().flat_map(|decor| &decor.operands).for_each(|&operand| self.mark(operand));
    }

    #[inline]
    fn visit_inst(&mut self, inst: Value) {
        let module = self.module;
        self.mark(module[inst].ty.into());
        if module[inst].flags.has(Flags::DECORATED) {
            self.mark_decorations(module.decorations(inst));
        }
        if module.debug_inst(inst).is_some() {
            return self.visit_debug_inst(inst);
        }
        module.operands(inst).iter().for_each(|&operand| self.mark(operand));
    }

    /// It keeps no variable or function alive.
    #[cold]
    fn visit_debug_inst(&mut self, inst: Value) {
        let module = self.module;
        self.has_weak_uses |= module.effect(inst) == Effect::Weak;
        for &operand in module.operands(inst) {
            match operand {
                Operand::Value(variable) if module[variable].op == Op::Variable => {}
                Operand::Function(_) => {}
                _ => self.mark(operand),
            }
        }
    }

    fn visit_type(&mut self, ty: Type) {
        let module = self.module;
        self.mark_decorations(module.type_decorations(ty));
        match module[ty] {
            TypeKind::Array { element, length, .. } => {
                [element.into(), length.into()].into_iter().for_each(|part| self.mark(part))
            }
            TypeKind::RuntimeArray { element: inner, .. } | TypeKind::Pointer { pointee: inner, .. } => {
                self.mark(inner.into())
            }
            TypeKind::Other { operands, .. } => module[operands].iter().for_each(|&operand| self.mark(operand)),
            TypeKind::Struct(id) => {
                for member in &module[id].members {
                    self.mark(member.ty.into());
                    self.mark_decorations(&member.decorations);
                }
            }
            _ => {}
        }
    }

    fn visit_function(&mut self, function: Function) {
        let module = self.module;
        let data = &module[function];
        data.params.iter().chain(&data.locals).for_each(|&value| self.visit_inst(value));
        let Some(body) = data.body else { return };
        module.walk_regions(body, &mut |region| {
            for &item in &module[region].items {
                match item {
                    Item::Inst(inst) => self.visit_inst(inst),
                    Item::Node(node) => module[node].kind.for_each_value(|used| self.mark(used.into())),
                }
            }
            module[region].terminator.for_each_value(|used| self.mark(used.into()));
        });
    }
}
