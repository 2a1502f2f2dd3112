//! Variables and their decorations.

use scoria_ir::{self as ir, Decor, Flags, Value};
use scoria_spirv::{Decoration, StorageClass};

use super::Emitter;
use super::memory::COHERENT;
use crate::{Access, Arguments, Decorate, Precision, Role, Scalar, Variable, VariableId};

/// What a variable has become.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Unbound,
    Pointer(Value),
    Value(Value),
}

impl Emitter<'_> {
    /// Makes the variable if this is its first use.
    #[inline]
    pub(super) fn binding(&mut self, id: VariableId) -> Binding {
        if let Binding::Unbound = self.bindings[id.index()] {
            let variable = &self.program[id];
            self.bindings[id.index()] = match variable.role {
                Role::Local => Binding::Pointer(self.new_local(variable)),
                Role::Specialization => Binding::Value(self.new_specialization(variable)),
                _ => Binding::Pointer(self.new_global(variable)),
            };
        }
        self.bindings[id.index()]
    }

    pub(super) fn new_local(&mut self, variable: &Variable) -> Value {
        let ty = self.ty(variable.ty);
        let local = self.b.local(ty);
        self.describe(local, variable);
        local
    }

    fn new_specialization(&mut self, variable: &Variable) -> Value {
        let default = variable.initializer.and_then(|default| self.program.scalars(default)).map_or(0, |all| all[0]);
        let constant = self.b.new_spec_constant(variable.ty.as_scalar().unwrap_or(Scalar::U32), default);
        self.describe(constant, variable);
        constant
    }

    fn new_global(&mut self, variable: &Variable) -> Value {
        let ty = match variable.block {
            Some(block) => self.as_block(variable.ty, block),
            None => self.ty(variable.ty),
        };
        let initializer = variable.initializer.map(|value| self.global_value(value));
        let class = self.storage_class(variable.storage);
        let global = self.b.new_variable(class, ty, initializer);
        self.interface.push(global);
        self.describe(global, variable);
        self.describe_global(global, variable);
        global
    }

    pub(super) fn storage_class(&self, storage: StorageClass) -> StorageClass {
        let is_old_buffer = storage == StorageClass::StorageBuffer && !self.options.storage_buffer_class;
        if is_old_buffer { StorageClass::Uniform } else { storage }
    }

    /// Gives a variable or parameter its name and decorations.
    pub(super) fn describe(&mut self, value: Value, variable: &Variable) {
        if let Some(name) = variable.name {
            let name = self.name(name);
            self.b.set_name(value, name);
        }
        if variable.precision == Precision::Relaxed && variable.role != Role::Specialization {
            self.b[value].flags |= Flags::RELAXED_PRECISION;
        }
        let types = &self.program.types;
        let mut access = variable.access;
        if types.as_reference(types.innermost(variable.ty)).is_some() && variable.storage != StorageClass::Input {
            let is_reference = self.b.pointer_class(self.b.type_of(value)) != Some(variable.storage);
            let choices = match is_reference {
                true => [Decoration::Aliased, Decoration::Restrict],
                false => [Decoration::AliasedPointer, Decoration::RestrictPointer],
            };
            self.b.decorate(value, choices[usize::from(access.has(Access::RESTRICT))]);
            access = Access::NONE;
        } else if matches!(variable.storage, StorageClass::Function | StorageClass::Private) {
            access = Access::NONE;
        }
        for &listed in &variable.decorations {
            let decor = self.decor(listed);
            self.b.decorate(value, decor);
        }
        if access != Access::NONE {
            self.access_decorations(access, variable.storage != StorageClass::Input)
                .for_each(|it| self.b.decorate(value, it));
        }
    }

    pub(super) fn decor(&mut self, Decorate(kind, arguments): Decorate) -> Decor {
        match arguments {
            Arguments::Word(word) => Decor::with(kind, word),
            _ => Decor { kind, operands: self.arguments(arguments)[..].into() },
        }
    }

    pub(super) fn access_decorations(&self, access: Access, is_shared: bool) -> impl Iterator<Item = Decor> + use<> {
        // The Vulkan memory model says the last two on each access instead.
        let is_old_model = !self.program.vulkan_memory_model;
        let implied = [
            (Access::READ_ONLY, Decoration::NonWritable),
            (Access::WRITE_ONLY, Decoration::NonReadable),
            (Access::RESTRICT, Decoration::Restrict),
            (Access::VOLATILE.when(is_old_model), Decoration::Volatile),
            (COHERENT.when(is_old_model && is_shared), Decoration::Coherent),
        ];
        implied.into_iter().filter(move |(flags, _)| access.has(*flags)).map(|(_, kind)| kind.into())
    }

    pub(super) fn arguments(&mut self, arguments: Arguments) -> ir::Operands {
        match arguments {
            Arguments::None => ir::Operands::new(),
            Arguments::Word(word) => ir::Operands::from_slice(&[word.into()]),
            Arguments::List(list) => self.operands(list),
        }
    }

    /// A variable that holds the constant `value`, shared by all who index it at run time.
    pub(super) fn table(&mut self, value: Value) -> Value {
        *self.tables.entry(value).or_insert_with(|| {
            let ty = self.b.type_of(value);
            let table = self.b.new_variable(StorageClass::Private, ty, Some(value));
            self.interface.push(table);
            table
        })
    }
}
