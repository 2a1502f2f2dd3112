//! Infers the capabilities, extensions and addressing model that a module needs from what it uses.
//!
//! Each capability is a device feature that the application must enable, so none is declared without a use. The
//! grammar says what most opcodes and enumerants need; the files beside this one hold the rules that it lacks.

mod instructions;
mod interface;
mod narrow;
mod needs;
mod types;

use scoria_ir::{Flags, Function, Item, Module, Operand, Table, Terminator, Type, Value};
use scoria_spirv::{AddressingModel, Capability, Op};

use self::instructions::OpcodeRules;
use self::narrow::Narrow;
use self::needs::Needs;

/// Adds to the module's capabilities and extensions what it needs, and sets its addressing model.
pub fn declare_requirements(module: &mut Module) {
    let mut survey = Survey {
        module,
        needs: Needs::new(module),
        opcodes: [None; Op::COUNT],
        types: Table::filled(None, module.type_count()),
        pointees: Vec::with_capacity(module.type_count()),
        seen_globals: Table::filled(false, module.value_count()),
        globals: Vec::with_capacity(64),
        declared: Narrow::NONE,
        computed: Narrow::NONE,
    };
    survey.module();
    survey.needs.declare(module);
    if module.capabilities.contains(&Capability::PhysicalStorageBufferAddresses) {
        module.addressing_model = AddressingModel::PhysicalStorageBuffer64;
    }
}

/// One walk over everything that the writer will write.
struct Survey<'m> {
    module: &'m Module,
    needs: Needs,
    /// By opcode index, for the opcodes met so far.
    opcodes: [Option<OpcodeRules>; Op::COUNT],
    /// What each type met so far holds.
    types: Table<Type, Option<Narrow>>,
    /// Pointer types whose pointees wait to be visited. They can form cycles and long chains.
    pointees: Vec<Type>,
    seen_globals: Table<Value, bool>,
    /// Global values that wait to be visited.
    globals: Vec<Value>,
    /// The narrow types that the module declares, and those that it does more with than load, store and convert.
    declared: Narrow,
    computed: Narrow,
}

impl Survey<'_> {
    fn module(&mut self) {
        let module = self.module;
        self.needs.capability(Capability::Shader);
        self.needs.item(module.memory_model.info());
        self.needs.item(module.addressing_model.info());
        for entry in &module.entry_points {
            self.needs.item(entry.model.info());
            entry.interface.iter().for_each(|&variable| self.global(variable));
            for mode in &entry.modes {
                self.needs.item(mode.kind.info());
                self.operands(&mode.operands);
            }
        }
        module.globals.iter().for_each(|&value| self.global(value));
        module.reachable_functions().into_iter().for_each(|function| self.function(function));
        loop {
            if let Some(value) = self.globals.pop() {
                self.instruction(value);
            } else if let Some(pointer) = self.pointees.pop() {
                self.pointee(pointer);
            } else {
                break;
            }
        }
        self.narrow_arithmetic();
    }

    fn function(&mut self, function: Function) {
        let module = self.module;
        let data = &module[function];
        self.decorations(&data.decorations);
        let returned = self.ty(data.return_type);
        self.computed |= returned;
        data.params.iter().chain(&data.locals).for_each(|&value| self.instruction(value));
        let Some(body) = data.body else { return };
        module.walk_regions(body, &mut |region| {
            for &item in &module[region].items {
                match item {
                    Item::Inst(value) => self.instruction(value),
                    Item::Node(node) => module[node].kind.for_each_value(|value| self.passed_value(value)),
                }
            }
            module[region].terminator.for_each_value(|value| self.passed_value(value));
            if let Terminator::Halt(op, _) = module[region].terminator {
                self.opcode(op);
            }
        });
    }

    /// A value that a node or a terminator takes.
    fn passed_value(&mut self, value: Value) {
        let held = self.value(value);
        self.computed |= held;
    }

    /// Visits operands, and returns what the values among them hold.
    #[inline]
    fn operands(&mut self, operands: &[Operand]) -> Narrow {
        let mut held = Narrow::NONE;
        for &operand in operands {
            match operand {
                Operand::Value(value) => held |= self.value(value),
                Operand::Type(ty) => held |= self.ty(ty),
                Operand::Literal(_) | Operand::Function(_) | Operand::String(_) | Operand::Set(_) => {}
            }
        }
        held
    }

    #[inline]
    fn value(&mut self, value: Value) -> Narrow {
        let inst = self.module[value];
        if inst.flags.has(Flags::GLOBAL) {
            self.global(value);
        }
        self.ty(inst.ty)
    }

    #[inline]
    fn global(&mut self, value: Value) {
        if !std::mem::replace(&mut self.seen_globals[value], true) {
            self.globals.push(value);
        }
    }
}
