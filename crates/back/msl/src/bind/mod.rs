//! Gives each resource a slot: an argument of the entry function, or a member of an argument buffer.

mod argument_buffers;
mod numbering;
mod resource;

use std::collections::BTreeMap;

use scoria_ir::Module;
use scoria_spirv::Dim;
use scoria_text::Result;

use self::numbering::Numbering;
pub(crate) use self::resource::{Count, Kind, Origin, Resource, Size, Space};
use crate::context::Context;
use crate::features::Feature;
use crate::{Descriptor, Options};

#[derive(Default)]
pub(crate) struct Slots {
    /// By set, in the order of their ids.
    pub argument_buffers: BTreeMap<u32, Vec<Slot>>,
    pub discrete: Vec<Slot>,
    /// The buffer index after those that were not chosen by the host.
    pub next_buffer: u32,
}

impl Slots {
    /// Each with the buffer index of its argument buffer.
    pub(crate) fn all(&self) -> impl Iterator<Item = (Option<u32>, &Slot)> {
        let members =
            self.argument_buffers.iter().flat_map(|(&set, slots)| slots.iter().map(move |it| (Some(set), it)));
        members.chain(self.discrete.iter().map(|slot| (None, slot)))
    }
}

pub(crate) struct Slot {
    pub descriptor: Option<Descriptor>,
    pub kind: Kind,
    pub index: u32,
    pub count: Count,
    /// Positions in the list of resources. Several variables may name one descriptor, and padding has none.
    pub users: Vec<usize>,
    /// Its type where no user gives one.
    pub filler: &'static str,
    /// It holds a block's bytes, eight for each of its count.
    pub is_inline: bool,
    pub dynamic_offset: Option<u32>,
}

impl Slot {
    fn new(descriptor: Option<Descriptor>, kind: Kind, count: Count) -> Self {
        Self {
            descriptor,
            kind,
            index: 0,
            count,
            users: Vec::new(),
            filler: "",
            is_inline: false,
            dynamic_offset: None,
        }
    }

    fn chosen_index(&self, options: &Options<'_>) -> Option<u32> {
        *self.kind.of(&mut options.indices.get(&self.descriptor).copied()?)
    }

    fn describe(&self) -> String {
        self.descriptor.map_or("the push constants".into(), |(set, binding)| format!("set {set}, binding {binding}"))
    }
}

pub(crate) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let options = context.options;
    let mut sets: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for binding in options.layout.iter().flat_map(|layout| &layout.bindings) {
        if options.has_argument_buffer(binding.set) {
            sets.entry(binding.set).or_default();
        }
    }
    let mut discrete = Vec::new();
    for (position, resource) in context.resources.iter().enumerate() {
        let is_storage_image = context
            .textures
            .get(&resource.variable)
            .is_some_and(|it| it.image.sampled == 2 && it.image.dim != Dim::SubpassData);
        let may_be_member = !(is_storage_image && options.discrete_storage_images);
        match resource.descriptor.filter(|&(set, _)| may_be_member && options.has_argument_buffer(set)) {
            Some((set, _)) => sets.entry(set).or_default().push(position),
            None => discrete.push(position),
        }
    }
    for (set, members) in sets {
        options.require(Feature::ArgumentBuffer)?;
        let slots = argument_buffers::slots(module, context, set, &members)?;
        context.slots.argument_buffers.insert(set, slots);
    }
    context.slots.discrete = discrete_slots(module, context, &discrete);
    number_discrete(module, context)
}

/// Buffers at one binding share a slot. Textures and samplers do so only where they must have one index.
fn discrete_slots(module: &Module, context: &Context<'_>, positions: &[usize]) -> Vec<Slot> {
    let (options, mut slots) = (context.options, Vec::<Slot>::new());
    let mut shared = BTreeMap::new();
    for &position in positions {
        let resource = &context.resources[position];
        let slot = Slot::new(resource.descriptor, resource.kind, resource.count);
        let is_buffer = resource.kind == Kind::Buffer && resource.origin == Origin::Declared;
        let may_share = is_buffer || options.bindings_as_indices || slot.chosen_index(options).is_some();
        let is_constant = resource.space(module, options) == Space::Constant;
        let at = match resource.descriptor.filter(|_| may_share) {
            Some(descriptor) => *shared.entry((descriptor, slot.kind, slot.count, is_constant)).or_insert(slots.len()),
            None => slots.len(),
        };
        if at == slots.len() {
            slots.push(slot);
        }
        slots[at].users.push(position);
    }
    // An array without a size is a table of descriptors in a buffer.
    slots.iter_mut().filter(|slot| slot.count == Count::Unsized).for_each(|slot| slot.kind = Kind::Buffer);
    slots
}

fn number_discrete(module: &Module, context: &mut Context<'_>) -> Result<()> {
    let options = context.options;
    let mut numberings = Kind::ALL.map(|kind| Numbering::new(kind.attribute()));
    for &set in context.slots.argument_buffers.keys() {
        numberings[Kind::Buffer as usize].take_from(set, 1)?;
    }
    let mut free = Vec::new();
    for slot in &mut context.slots.discrete {
        let fixed = match context.resources[slot.users[0]].origin {
            Origin::Auxiliary(index) => Some(index),
            _ => slot.chosen_index(options).or(slot.descriptor.filter(|_| options.bindings_as_indices).map(|it| it.1)),
        };
        match fixed {
            Some(index) => slot.index = numberings[slot.kind as usize].claim(index, slot)?,
            None => free.push(slot),
        }
    }
    for slot in free {
        slot.index = numberings[slot.kind as usize].take_from(0, slot.count.indices())?;
    }
    context.slots.next_buffer = numberings[Kind::Buffer as usize].next();
    for (kind, numbering) in Kind::ALL.into_iter().zip(numberings) {
        if numbering.end() > kind.limit() {
            let (name, limit) = (kind.attribute(), kind.limit());
            context.warn(
                module,
                None,
                format!("Metal has {limit} {name} indices, and the shader needs {}", numbering.end()),
            );
        }
    }
    Ok(())
}
