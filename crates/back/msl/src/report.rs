//! What a host needs to know to use a translation.

use rustc_hash::FxHashMap;
use scoria_ir::{Module, Value};

use crate::bind::{Origin, Slot};
use crate::context::Context;
use crate::{Descriptor, Error, Indices};

#[derive(Clone, Debug)]
pub struct Translation {
    pub source: String,
    pub entry_name: String,
    /// With specialization constants at their defaults.
    pub workgroup_size: Option<[u32; 3]>,
    /// The resources that have indices in declaration order, and then the layout's other bindings.
    pub bindings: Vec<Binding>,
    pub auxiliary_buffers: AuxiliaryBuffers,
    /// Where the translation does less than the shader asks.
    pub warnings: Vec<Error>,
}

/// The indices of the buffers of `uint`s that the shader needs besides its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AuxiliaryBuffers {
    pub sizes: Option<u32>,
    pub dynamic_offsets: Option<u32>,
    /// The first view, and the number of views.
    pub views: Option<u32>,
    pub draw_index: Option<u32>,
}

/// Where a resource went. An array takes consecutive indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    pub name: String,
    /// None for push constants.
    pub descriptor: Option<Descriptor>,
    pub is_used: bool,
    /// The buffer index of its argument buffer. The indices are then ids in that.
    pub argument_buffer: Option<u32>,
    pub indices: Indices,
    /// Where the buffer of sizes holds its size in bytes.
    pub size_slot: Option<u32>,
}

pub(crate) fn bindings(module: &Module, context: &Context<'_>) -> Vec<Binding> {
    let mut bindings = Vec::new();
    let mut positions: FxHashMap<Value, usize> = FxHashMap::default();
    for resource in context.resources.iter().filter(|resource| resource.origin == Origin::Declared) {
        positions.insert(resource.variable, bindings.len());
        bindings.push(Binding {
            name: resource.name(module),
            descriptor: resource.descriptor,
            is_used: context.used.lookup(resource.variable),
            size_slot: resource.size.map(|size| size.slot),
            ..Binding::default()
        });
    }
    for (argument_buffer, slot) in context.slots.all() {
        let note = |binding: &mut Binding| binding.note(argument_buffer, slot);
        for user in slot.users.iter().map(|&user| &context.resources[user]) {
            let owner = if let Origin::PartOf(owner) = user.origin { owner } else { user.variable };
            positions.get(&owner).into_iter().for_each(|&position| note(&mut bindings[position]));
        }
        if slot.users.is_empty() {
            if bindings.iter().all(|known| known.descriptor != slot.descriptor) {
                bindings.push(Binding { descriptor: slot.descriptor, ..Binding::default() });
            }
            bindings.iter_mut().filter(|known| known.descriptor == slot.descriptor).for_each(note);
        }
    }
    bindings
}

impl Binding {
    fn note(&mut self, argument_buffer: Option<u32>, slot: &Slot) {
        self.argument_buffer = argument_buffer;
        *slot.kind.of(&mut self.indices) = Some(slot.index);
    }
}
