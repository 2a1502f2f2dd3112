//! Descriptor sets and bindings.
//!
//! By DXC's conventions, attributes come first, then registers with their shifts, and then the rest take the free
//! bindings in order of declaration. By glslang's, only what the source says is set here.

use std::collections::{BTreeMap, BTreeSet};

use scoria_lower::{Decorate, VariableId};
use scoria_spirv::Decoration;

use crate::Slot;
use crate::annotations::{Annotations, AttributeKind, Register};
use crate::front::Front;

/// The heaps take their bindings last, in the order of resources, samplers and counters.
const COUNTER_HEAP: u8 = 2;

/// What a declaration says about its binding.
#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    pub(super) slot: Option<Slot>,
    register: Register,
    counter_binding: Option<u32>,
    /// Which heap it lies over.
    heap: Option<u8>,
}

impl Request {
    pub(super) fn heap(heap: u8) -> Self {
        Self { heap: Some(heap), ..Self::default() }
    }

    /// The request of the resource that comes `count` after this one in a struct.
    pub(super) fn after(mut self, count: u32) -> Self {
        self.slot = self.slot.map(|slot| Slot { binding: slot.binding.saturating_add(count), ..slot });
        self.register.slot = self.register.slot.map(|(class, number)| (class, number.saturating_add(count)));
        self
    }
}

#[derive(Clone, Copy)]
pub(super) struct Descriptor {
    variable: VariableId,
    /// The letter of the registers that Direct3D gives its type.
    class: u8,
    request: Request,
}

impl Front<'_> {
    /// The slot that an attribute gives as a binding and an optional set.
    pub(super) fn slot_argument(&mut self, annotations: &Annotations, kind: AttributeKind) -> Option<Slot> {
        let binding = self.attribute_number(annotations, kind)?;
        let set = self.number_argument(annotations, kind, 1).or(self.attribute_number(annotations, AttributeKind::Set));
        let space = annotations.register.space.filter(|_| self.options.follows_glslang());
        Some(Slot { binding, set: set.or(space).unwrap_or(self.options.default_set) })
    }

    pub(super) fn request(&mut self, annotations: &Annotations) -> Request {
        let space = self.attribute_number(annotations, AttributeKind::Set).or(annotations.register.space);
        let chosen = self.options.register_slots.iter().find(|it| Some(it.register) == annotations.register.slot);
        Request {
            slot: self.slot_argument(annotations, AttributeKind::Binding).or(chosen.map(|it| it.slot)),
            register: Register { space, ..annotations.register },
            counter_binding: self.attribute_number(annotations, AttributeKind::CounterBinding),
            heap: None,
        }
    }

    pub(super) fn add_descriptor(&mut self, variable: VariableId, class: u8, request: Request) {
        self.resources.descriptors.push(Descriptor { variable, class, request });
    }

    pub(super) fn replace_request(&mut self, variable: VariableId, request: Request) {
        self.resources.descriptors.iter_mut().filter(|it| it.variable == variable).for_each(|it| it.request = request);
    }

    /// A counter is in the set of its buffer.
    pub(super) fn add_counter_descriptor(&mut self, counter: VariableId, buffer: VariableId) {
        let own =
            self.resources.descriptors.iter().find(|it| it.variable == buffer).map(|it| it.request).unwrap_or_default();
        let space = own.slot.map(|slot| slot.set).or(own.register.space);
        let slot = own.counter_binding.map(|binding| Slot { binding, set: space.unwrap_or(self.options.default_set) });
        let heap = own.heap.map(|_| COUNTER_HEAP);
        self.add_descriptor(
            counter,
            0,
            Request { slot, register: Register { slot: None, space }, counter_binding: None, heap },
        );
    }

    pub(crate) fn assign_bindings(&mut self) {
        let descriptors = std::mem::take(&mut self.resources.descriptors);
        if self.options.follows_glslang() {
            for Descriptor { variable, request, .. } in descriptors {
                let binding = request.slot.map(|slot| slot.binding).or(request.register.slot.map(|(_, number)| number));
                self.decorate_slot(variable, request.slot.map(|slot| slot.set).or(request.register.space), binding);
            }
            return;
        }
        let mut slots: Vec<Option<Slot>> =
            descriptors.iter().map(|descriptor| self.requested_slot(descriptor)).collect();
        let mut taken: BTreeSet<Slot> = slots.iter().flatten().copied().collect();
        let mut order: Vec<usize> = (0..descriptors.len()).filter(|index| slots[*index].is_none()).collect();
        order.sort_by_key(|index| descriptors[*index].request.heap);
        // Where the search from each start stopped last, which keeps the work linear.
        let (mut resume, mut heaps) = (BTreeMap::new(), [None; 3]);
        for index in order {
            let Descriptor { class, request, .. } = descriptors[index];
            let set = request.register.space.unwrap_or(self.options.default_set);
            let start =
                Slot { set, binding: if self.options.shifts_automatic_bindings { self.shift(class, set) } else { 0 } };
            let mut next_free = || {
                let next = resume.entry(start).or_insert(start);
                while !taken.insert(*next) {
                    next.binding = next.binding.wrapping_add(1);
                }
                *next
            };
            slots[index] = Some(match request.heap {
                Some(heap) => *heaps[usize::from(heap)].get_or_insert_with(next_free),
                None => next_free(),
            });
        }
        for (descriptor, slot) in descriptors.iter().zip(slots) {
            self.decorate_slot(descriptor.variable, slot.map(|slot| slot.set), slot.map(|slot| slot.binding));
        }
    }

    fn requested_slot(&self, descriptor: &Descriptor) -> Option<Slot> {
        let Request { slot, register, heap, .. } = descriptor.request;
        let set = register.space.unwrap_or(self.options.default_set);
        // The sampler of a combined image goes where its texture does.
        let is_combined = self.resources.combined_samplers.contains(&descriptor.variable);
        let shifted =
            |(class, number): (u8, u32)| number.saturating_add(self.shift(if is_combined { b't' } else { class }, set));
        let of_heap = heap.and_then(|heap| self.options.heap_slots[usize::from(heap)]);
        slot.or(of_heap).or(register.slot.map(|register| Slot { set, binding: shifted(register) }))
    }

    fn shift(&self, class: u8, set: u32) -> u32 {
        let find = |space| self.options.shifts.iter().rfind(|shift| shift.class == class && shift.space == space);
        find(Some(set)).or_else(|| find(None)).map_or(0, |shift| shift.by)
    }

    fn decorate_slot(&mut self, variable: VariableId, set: Option<u32>, binding: Option<u32>) {
        let decorations = &mut self.program[variable].decorations;
        decorations.extend(set.map(|set| Decorate::word(Decoration::DescriptorSet, set)));
        decorations.extend(binding.map(|binding| Decorate::word(Decoration::Binding, binding)));
    }
}
