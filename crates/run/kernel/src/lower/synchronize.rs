//! Shared memory and barriers.

use scoria_ir::{Builder, Type, Value};
use scoria_spirv::{Decoration, MemorySemantics, Op, Scope, StorageClass};

use super::{Flow, Lowerer, Place};
use crate::ty::Ty;

/// How a kernel's invocations work together.
#[derive(Default)]
pub(crate) struct Cooperation {
    /// A shared variable that no `let` has named yet.
    unnamed: Option<Value>,
    pub(super) shared: Vec<Place>,
    /// Each barrier, and whether an access to a writable buffer can come before it.
    barriers: Vec<(Value, bool)>,
    pub(super) writable_buffers: Vec<Value>,
    has_accessed_writable: bool,
    pub(crate) has_subgroups: bool,
}

impl Cooperation {
    /// Whether an invocation can be of use to another.
    pub(super) fn exists(&self) -> bool {
        !self.shared.is_empty() || !self.barriers.is_empty() || self.has_subgroups
    }

    pub(super) fn barrier_count(&self) -> usize {
        self.barriers.len()
    }

    pub(super) fn note_access(&mut self, variable: Value) {
        self.has_accessed_writable |= self.writable_buffers.contains(&variable);
    }

    /// What a loop accesses late also comes before its barriers, which are those from `first` on.
    pub(super) fn end_loop(&mut self, first: usize) {
        self.barriers[first..].iter_mut().for_each(|barrier| barrier.1 |= self.has_accessed_writable);
    }
}

impl Lowerer {
    pub(crate) fn shared(&mut self, name: &str, ty: Ty) -> Flow<Place> {
        self.check_type(&ty)?;
        let pointee = self.value_type(&ty);
        let zeros = self.builder.const_null(pointee);
        let place = Place::of_variable(self.global(name, StorageClass::Workgroup, pointee, Some(zeros)), ty);
        self.cooperation.shared.push(place.clone());
        Ok(place)
    }

    pub(crate) fn unnamed_shared(&mut self, ty: Ty) -> Flow<Place> {
        let place = self.shared("shared_memory", ty)?;
        self.cooperation.unnamed = Some(place.targets[0].variable);
        Ok(place)
    }

    pub(super) fn name_shared(&mut self, place: &Place, name: &str) {
        let is_there = |variable: &mut Value| place.targets.iter().any(|target| target.variable == *variable);
        if let Some(variable) = self.cooperation.unnamed.take_if(is_there) {
            let name = self.builder.intern_name(name);
            self.builder.set_name(variable, name);
        }
    }

    pub(crate) fn barrier(&mut self) {
        let barrier = workgroup_barrier(&mut self.builder);
        self.cooperation.barriers.push((barrier, self.cooperation.has_accessed_writable));
    }

    /// Ordering buffers costs more than ordering shared memory, so only the barriers that need to do it.
    pub(super) fn order_buffers(&mut self) {
        let memory = MemorySemantics::WorkgroupMemory.0 | MemorySemantics::UniformMemory.0;
        let semantics = self.builder.const_u32(MemorySemantics::AcquireRelease.0 | memory);
        for &(barrier, _) in self.cooperation.barriers.iter().filter(|barrier| barrier.1) {
            self.builder.operands_mut(barrier)[2] = semantics.into();
            for &buffer in &self.cooperation.writable_buffers {
                self.builder.decorate(buffer, Decoration::Coherent);
            }
        }
    }
}

pub(crate) fn workgroup_barrier(builder: &mut Builder) -> Value {
    let semantics = MemorySemantics::AcquireRelease.0 | MemorySemantics::WorkgroupMemory.0;
    let operands = [Scope::Workgroup.0, Scope::Workgroup.0, semantics].map(|word| builder.const_u32(word));
    builder.op(Op::ControlBarrier, Type::VOID, &operands)
}
