//! Descriptor set layouts, of which a device has one for each shape, and the sets that are allocated for them.

use std::sync::{Arc, Mutex, Weak};

use ash::vk;
use rustc_hash::FxHashMap;

use crate::device::{Context, lock};
use crate::{Error, Result};

/// A pool is as large as all those before it, until it holds about this many descriptors.
const POOL_DESCRIPTORS: u32 = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LayoutSlot {
    pub(crate) binding: u32,
    pub(crate) ty: vk::DescriptorType,
    pub(crate) count: u32,
    pub(crate) stages: vk::ShaderStageFlags,
}

/// The live layouts of a device.
#[derive(Default)]
pub(crate) struct SetLayouts(Mutex<FxHashMap<Vec<LayoutSlot>, Weak<SetLayout>>>);

/// Two are alike only if they are the same one.
pub(crate) struct SetLayout {
    context: Arc<Context>,
    pub(crate) raw: vk::DescriptorSetLayout,
    /// In the order of their bindings.
    pub(crate) slots: Vec<LayoutSlot>,
    pools: Mutex<Pools>,
}

#[derive(Default)]
struct Pools {
    raw: Vec<vk::DescriptorPool>,
    allocated: u32,
    /// How many more sets the last pool has room for.
    room: u32,
    /// Sets whose bindings were dropped. Writing one again is far cheaper than allocating.
    spare: Vec<vk::DescriptorSet>,
}

impl SetLayout {
    pub(crate) fn shared(context: &Arc<Context>, slots: Vec<LayoutSlot>) -> Result<Arc<Self>> {
        let mut known = lock(&context.set_layouts.0);
        if let Some(layout) = known.get(&slots).and_then(Weak::upgrade) {
            return Ok(layout);
        }
        let describe = |slot: &LayoutSlot| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(slot.binding)
                .descriptor_type(slot.ty)
                .descriptor_count(slot.count)
                .stage_flags(slot.stages)
        };
        let bindings: Vec<_> = slots.iter().map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let mut support = vk::DescriptorSetLayoutSupport::default();
        // SAFETY: the bindings differ, and are of types that need no feature.
        unsafe { context.raw.get_descriptor_set_layout_support(&info, &mut support) };
        ensure!(support.supported == vk::TRUE, Unsupported, "a set has more descriptors than the device allows");
        // SAFETY: as above, and the device supports the layout.
        let raw = unsafe { context.raw.create_descriptor_set_layout(&info, None) }.map_err(Error::vulkan)?;

        let layout =
            Arc::new(Self { context: Arc::clone(context), raw, slots: slots.clone(), pools: Mutex::default() });
        known.retain(|_, layout| layout.strong_count() > 0);
        known.insert(slots, Arc::downgrade(&layout));
        Ok(layout)
    }

    /// A set that nothing uses. The layout must have a slot.
    pub(super) fn take_set(&self) -> Result<vk::DescriptorSet> {
        let mut pools = lock(&self.pools);
        if let Some(set) = pools.spare.pop() {
            return Ok(set);
        }
        if pools.room == 0 {
            self.add_pool(&mut pools)?;
        }
        let (pool, layouts) = (pools.raw[pools.raw.len() - 1], [self.raw]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        pools.room -= 1;
        pools.allocated = pools.allocated.saturating_add(1);
        // SAFETY: the pool has room for this set, and is behind a lock.
        Ok(unsafe { self.context.raw.allocate_descriptor_sets(&info) }.map_err(Error::vulkan)?[0])
    }

    /// Takes back a set that no list refers to.
    pub(super) fn give_back(&self, set: vk::DescriptorSet) {
        lock(&self.pools).spare.push(set);
    }

    fn add_pool(&self, pools: &mut Pools) -> Result<()> {
        let descriptors = self.slots.iter().map(|slot| slot.count).fold(0, u32::saturating_add);
        let sets = pools.allocated.min(POOL_DESCRIPTORS / descriptors).max(1);
        let size = |slot: &LayoutSlot| vk::DescriptorPoolSize { ty: slot.ty, descriptor_count: slot.count * sets };
        let sizes: Vec<_> = self.slots.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes);
        // SAFETY: no count is 0.
        pools.raw.push(unsafe { self.context.raw.create_descriptor_pool(&info, None) }.map_err(Error::vulkan)?);
        pools.room = sets;
        Ok(())
    }
}

impl Drop for SetLayout {
    fn drop(&mut self) {
        // SAFETY: all bindings with a set from these pools hold the layout, as do its pipelines.
        unsafe {
            for &pool in &lock(&self.pools).raw {
                self.context.raw.destroy_descriptor_pool(pool, None);
            }
            self.context.raw.destroy_descriptor_set_layout(self.raw, None);
        }
    }
}
