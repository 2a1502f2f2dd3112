//! Shared memory and barriers.

use scoria_ir::{Type, Value};
use scoria_spirv::{Decoration, MemorySemantics, Op, Scope, StorageClass};

use super::{Flow, Lowerer, Place};
use crate::ty::Ty;

/// How a kernel's invocations work together.
#[derive(Default)]
pub(crate) struct Cooperation {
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
        let place = Place::of_variable(self.global(name, StorageClass::Workgroup, pointee, None), ty);
        self.cooperation.shared.push(place.clone());
        Ok(place)
    }

    pub(crate) fn barrier(&mut self) {
        let barrier = self.workgroup_barrier();
        self.cooperation.barriers.push((barrier, self.cooperation.has_accessed_writable));
    }

    fn workgroup_barrier(&mut self) -> Value {
        let semantics = MemorySemantics::AcquireRelease.0 | MemorySemantics::WorkgroupMemory.0;
        let operands = [Scope::Workgroup.0, Scope::Workgroup.0, semantics].map(|word| self.builder.const_u32(word));
        self.builder.op(Op::ControlBarrier, Type::VOID, &operands)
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

    /// The invocations take turns with the innermost elements of each array.
    pub(super) fn zero_shared_memory(&mut self, invocations: u32) {
        for place in self.cooperation.shared.clone() {
            let arrays = std::iter::successors(Some(place.ty.clone()), |ty| ty.is_sequence().then(|| ty.part(0)));
            let sides: Vec<u32> = arrays.filter(Ty::is_sequence).map(|ty| ty.count().unwrap_or(0) as u32).collect();
            let count: u32 = sides.iter().product();
            let zero_one = |this: &mut Self, round: Value| {
                let own = this.position.local_index;
                let index = this.compute([round, own], |[round, own]| round * f64::from(invocations) + own);
                let is_inside = (!count.is_multiple_of(invocations))
                    .then(|| this.compute([index], |[index]| index.less(f64::from(count))));
                this.zero_element(place.clone(), &sides, index, is_inside);
            };
            let [first, rounds] = [0, count.div_ceil(invocations)].map(|number| self.builder.const_u32(number));
            if count <= invocations { zero_one(self, first) } else { self.count_to(rounds, zero_one) }
        }
        if !self.cooperation.shared.is_empty() {
            self.workgroup_barrier();
        }
    }

    fn zero_element(&mut self, mut place: Place, sides: &[u32], mut rest: Value, mut guard: Option<Value>) {
        for axis in 0..sides.len() {
            let stride = f64::from(sides[axis + 1..].iter().product::<u32>());
            let index = self.compute([rest], |[rest]| rest / stride);
            rest = self.compute([rest, index], |[rest, index]| rest - index * stride);
            place = self.element(place, index, guard.take());
        }
        let ty = self.value_type(&place.ty);
        let zero = self.builder.const_null(ty);
        self.when(guard, |this| this.store(&place, zero));
    }
}
