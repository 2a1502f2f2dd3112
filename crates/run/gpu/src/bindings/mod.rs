//! Bindings: the resources of one descriptor set, checked and written once so that binding them is cheap.

mod resource;
mod set_layout;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

pub use self::resource::Resource;
use self::resource::{Item, type_description};
pub(crate) use self::set_layout::{LayoutSlot, SetLayout, SetLayouts};
use crate::device::Identity;
use crate::pipeline::{Pipeline, SetNeeds, SlotNeeds};
use crate::{Buffer, Result, Slot, TextureUsage, TextureView};

/// The resources of one set. Clones share them, and keep them alive.
///
/// They are made from a pipeline, and serve every pipeline whose layout has the same bindings in that set.
#[derive(Clone)]
pub struct Bindings(pub(crate) Arc<Set>);

/// [`Bindings`] in the making. Every binding that a shader uses must be set.
#[must_use]
pub struct BindingsBuilder<'a> {
    pipeline: &'a Pipeline,
    set: usize,
    given: Vec<(Slot, Vec<Item>)>,
}

opaque_debug!(Bindings, BindingsBuilder<'_>);

impl<'a> BindingsBuilder<'a> {
    pub(crate) fn new(pipeline: &'a Pipeline, set: u32) -> Self {
        Self { pipeline, set: set as usize, given: Vec::new() }
    }

    /// Binds a resource, by the name of its variable or block, or by its binding.
    pub fn set(self, slot: impl Into<Slot>, resource: impl Into<Resource>) -> Self {
        self.set_array(slot, [resource])
    }

    /// Binds the elements of an array. An unsized array may be given fewer than its length, and the rest then repeat
    /// the first.
    pub fn set_array(mut self, slot: impl Into<Slot>, resources: impl IntoIterator<Item: Into<Resource>>) -> Self {
        self.given.push((slot.into(), resources.into_iter().map(|resource| resource.into().0).collect()));
        self
    }

    /// Checks the resources against the layout and the shaders, and makes the bindings.
    pub fn build(self) -> Result<Bindings> {
        let Self { pipeline, set: number, given } = self;
        let needs = pipeline.signature.sets.get(number).filter(|needs| !needs.slots.is_empty());
        let needs = needs.ok_or_else(|| error!(Misuse, "the pipeline has no bindings in set {number}"))?;
        let mut slots: Vec<Filled> = needs.slots.iter().map(|_| Filled::default()).collect();
        for (name, items) in given {
            let slot = find_slot(needs, number, &name)?;
            let about = |error: crate::Error| error.about(needs.describe(number, slot));
            ensure!(slots[slot].items.is_empty(), Misuse, "{}: it is set twice", needs.describe(number, slot));
            slots[slot] = Filled::new(pipeline, &needs.layout.slots[slot], items).map_err(about)?;
        }
        check_for_shaders(&slots, needs, number)?;

        let items =
            || slots.iter().enumerate().flat_map(|(slot, filled)| filled.items.iter().map(move |item| (slot, item)));
        let is_target = |view: &&TextureView| view.0.image.desc.usage.contains(TextureUsage::TARGET);
        let set = Set {
            identity: Identity::new(&pipeline.identity.context),
            raw: needs.layout.take_set()?,
            number,
            layout: Arc::clone(&needs.layout),
            memories: items().filter_map(|(slot, item)| Some((slot as u32, item.memory()?))).collect(),
            readbacks: items().filter_map(|(_, item)| item.readback().cloned()).collect(),
            possible_targets: items()
                .filter_map(|(slot, item)| Some((slot, item.view().filter(is_target)?.clone())))
                .collect(),
            met: Default::default(),
            slots,
        };
        set.remembered(needs).store(needs.serial, Ordering::Relaxed);
        set.layout.slots.iter().zip(&set.slots).for_each(|(slot, filled)| set.write(slot, &filled.items));
        Ok(Bindings(Arc::new(set)))
    }
}

fn find_slot(needs: &SetNeeds, number: usize, name: &Slot) -> Result<usize> {
    let slots = || needs.layout.slots.iter().zip(&needs.slots);
    let mut found = slots().enumerate().filter(|(_, (slot, needs))| name.matches(slot.binding, &needs.names));
    match (found.next(), found.next()) {
        (Some((index, _)), None) => Ok(index),
        (Some(_), Some(_)) => Err(error!(Misuse, "set {number} has several bindings {name}: give the number")),
        (None, _) => {
            let describe = |(slot, needs): (&LayoutSlot, &SlotNeeds)| match needs.names.first() {
                Some(name) => format!("{} (`{name}`)", slot.binding),
                None => slot.binding.to_string(),
            };
            let known: Vec<String> = slots().map(describe).collect();
            Err(error!(Misuse, "set {number} has no binding {name}: it has {}", known.join(", ")))
        }
    }
}

/// What one slot was given, which may be nothing.
#[derive(Default)]
pub(crate) struct Filled {
    items: Vec<Item>,
    pub(crate) has_unfilterable_texture: bool,
    pub(crate) has_filtering_sampler: bool,
}

impl Filled {
    fn new(pipeline: &Pipeline, slot: &LayoutSlot, items: Vec<Item>) -> Result<Self> {
        let (count, most) = (items.len(), slot.count as usize);
        ensure!((1..=most).contains(&count), Misuse, "it was given {count} resources, but has room for 1 to {most}");
        each_element(&items, |item| item.check_for_type(&pipeline.identity.context, slot.ty))?;
        Ok(Self {
            has_unfilterable_texture: items.iter().filter_map(Item::view).any(|view| !view.is_filterable()),
            has_filtering_sampler: items.iter().filter_map(Item::sampler).any(|sampler| sampler.0.desc.is_filtering()),
            items,
        })
    }
}

fn each_element(items: &[Item], check: impl Fn(&Item) -> Result<()>) -> Result<()> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(item).map_err(|error| if items.len() > 1 { error.about(format_args!("element {index}")) } else { error })
    })
}

fn check_for_shaders(slots: &[Filled], set_needs: &SetNeeds, number: usize) -> Result<()> {
    let check = |slot: usize| {
        let (items, needs) = (&slots[slot].items, &set_needs.slots[slot]);
        let (given, wanted, ty) = (items.len(), needs.count as usize, set_needs.layout.slots[slot].ty);
        ensure!(given > 0 || wanted == 0, Misuse, "it needs {}, but is not set", type_description(ty));
        ensure!(given >= wanted, Misuse, "it needs {wanted} resources, but was given {given}");
        each_element(items, |item| item.check_for_shaders(needs))
    };
    (0..slots.len()).try_for_each(|slot| check(slot).map_err(|error| error.about(set_needs.describe(number, slot))))
}

pub(crate) struct Set {
    pub(crate) identity: Identity,
    pub(crate) raw: vk::DescriptorSet,
    pub(crate) number: usize,
    layout: Arc<SetLayout>,
    pub(crate) slots: Vec<Filled>,
    /// The slot and the index of each buffer and image.
    pub(crate) memories: Vec<(u32, u32)>,
    /// The buffers that the host reads in place.
    pub(crate) readbacks: Vec<Buffer>,
    /// The views, each with its slot, that a pass could also be rendering to.
    pub(crate) possible_targets: Vec<(usize, TextureView)>,
    /// The serials of some needs that it is known to meet.
    met: [AtomicU64; 8],
}

impl Set {
    fn remembered(&self, needs: &SetNeeds) -> &AtomicU64 {
        &self.met[needs.serial as usize % self.met.len()]
    }

    /// Whether it can be bound to a pipeline that has these needs.
    #[inline]
    pub(crate) fn check(&self, needs: &SetNeeds) -> Result<()> {
        if self.remembered(needs).load(Ordering::Relaxed) == needs.serial { Ok(()) } else { self.check_anew(needs) }
    }

    #[cold]
    fn check_anew(&self, needs: &SetNeeds) -> Result<()> {
        ensure!(
            Arc::ptr_eq(&self.layout, &needs.layout),
            Misuse,
            "the bindings of set {} were made for a pipeline with another layout there: give both the same `Layout`",
            self.number
        );
        check_for_shaders(&self.slots, needs, self.number)?;
        self.remembered(needs).store(needs.serial, Ordering::Relaxed);
        Ok(())
    }

    /// Fills the whole of a slot, so that no index within its length finds a hole.
    fn write(&self, slot: &LayoutSlot, items: &[Item]) {
        let Some(first) = items.first() else { return };
        let (mut buffers, mut texels, mut images) = (Vec::new(), Vec::new(), Vec::new());
        for item in items.iter().chain(std::iter::repeat(first)).take(slot.count as usize) {
            match item {
                Item::Buffer { buffer, start, end } => {
                    buffers.push(vk::DescriptorBufferInfo { buffer: buffer.0.raw, offset: *start, range: end - start });
                }
                Item::Texels(view) => texels.push(view.0.raw),
                _ => images.push(vk::DescriptorImageInfo {
                    sampler: item.sampler().map(|sampler| sampler.0.raw).unwrap_or_default(),
                    image_view: item.view().map(|view| view.0.raw).unwrap_or_default(),
                    image_layout: item.view().map(|view| view.0.image.resting_layout()).unwrap_or_default(),
                }),
            }
        }
        let write =
            vk::WriteDescriptorSet::default().dst_set(self.raw).dst_binding(slot.binding).descriptor_type(slot.ty);
        let write = match first {
            Item::Buffer { .. } => write.buffer_info(&buffers),
            Item::Texels(_) => write.texel_buffer_view(&texels),
            _ => write.image_info(&images),
        };
        // SAFETY: no list has the set yet, and each item was checked for the slot's type.
        unsafe { self.identity.context.raw.update_descriptor_sets(&[write], &[]) };
    }
}

impl Drop for Set {
    fn drop(&mut self) {
        self.layout.give_back(self.raw);
    }
}
