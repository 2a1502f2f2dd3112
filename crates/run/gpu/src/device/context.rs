//! What every object of a device holds on to: the Vulkan device, its memory and its caches.
//!
//! The queue is not here. It holds the objects that the GPU is using, which would then hold it in a cycle.

use std::ops::Deref;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use ash::{ext, vk};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::features::Chain;
use super::instance::one_at_a_time;
use crate::bindings::SetLayouts;
use crate::resources::Addressable;
use crate::{Adapter, Error, Feature, Result};

/// Memory comes from the driver in blocks, which double from the first size to the second.
const BLOCK_BYTES: [u64; 2] = [16 << 20, 256 << 20];

/// Locks a mutex. Only a user's callback can panic under one, and that leaves nothing half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Context {
    /// Dropped before the device, which is dropped before the adapter and its instance.
    allocator: Mutex<Allocator>,
    pub(crate) raw: OwnedDevice,
    pub(crate) adapter: Adapter,
    pub(crate) queue_family: u32,
    pub(crate) mesh: Option<ext::mesh_shader::Device>,
    pub(crate) debug: Option<ext::debug_utils::Device>,
    /// Merging into it needs it alone.
    pub(crate) pipeline_cache: RwLock<vk::PipelineCache>,
    pub(crate) set_layouts: SetLayouts,
    pub(crate) addressable: Addressable,
    pub(crate) sampler_count: AtomicU32,
    indices: Mutex<Indices>,
    last_serial: AtomicU64,
}

pub(crate) struct OwnedDevice(ash::Device);

impl Deref for OwnedDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for OwnedDevice {
    fn drop(&mut self) {
        // SAFETY: every child of the device holds the context, so none is left, and the queue waited when it went.
        one_at_a_time(|| unsafe { self.0.destroy_device(None) });
    }
}

impl Context {
    pub(super) fn new(adapter: &Adapter, queue_family: u32) -> Result<Self> {
        let instance = &adapter.0.instance;
        let raw = create_device(adapter, queue_family)?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: adapter.0.raw,
            debug_settings: gpu_allocator::AllocatorDebugSettings::default(),
            buffer_device_address: adapter.supports(Feature::BufferAddresses),
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES[0], BLOCK_BYTES[0])
                .with_max_device_memblock_size(BLOCK_BYTES[1])
                .with_max_host_memblock_size(BLOCK_BYTES[1]),
        });
        let allocator = allocator.map_err(|error| error!(Driver, "cannot set up the device's memory: {error}"))?;
        // SAFETY: the device is live, and the cache starts empty.
        let cache = unsafe { raw.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default(), None) };
        let has_mesh = adapter.0.extensions.contains(&ext::mesh_shader::NAME);
        Ok(Self {
            pipeline_cache: RwLock::new(cache.map_err(Error::vulkan)?),
            allocator: Mutex::new(allocator),
            mesh: has_mesh.then(|| ext::mesh_shader::Device::new(&instance.raw, &raw)),
            debug: instance.has(ext::debug_utils::NAME).then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            raw,
            adapter: adapter.clone(),
            queue_family,
            set_layouts: SetLayouts::default(),
            addressable: Addressable::default(),
            sampler_count: AtomicU32::new(0),
            indices: Mutex::default(),
            last_serial: AtomicU64::new(0),
        })
    }

    pub(crate) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.adapter.0.properties.limits
    }

    /// Whether the device has what Vulkan's registry calls `name`.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.adapter.0.abilities.has(name)
    }

    /// A number from 1 up that is never given twice.
    pub(crate) fn next_serial(&self) -> u64 {
        self.last_serial.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        is_buffer: bool,
    ) -> Result<Allocation> {
        let (size, most) = (requirements.size, self.adapter.0.max_allocation);
        ensure!(size <= most, OutOfMemory, "{size} bytes are more than the device can allocate at once: {most}");
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name: "", requirements, location, linear: is_buffer, allocation_scheme };
        lock(&self.allocator).allocate(&desc).map_err(|error| match error {
            AllocationError::OutOfMemory => error!(OutOfMemory, "the device has no memory left for {size} bytes"),
            _ => error!(Driver, "cannot allocate {size} bytes: {error}"),
        })
    }

    pub(crate) fn free(&self, allocation: Allocation) {
        // It fails only for memory of another allocator.
        _ = lock(&self.allocator).free(allocation);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let cache = *self.pipeline_cache.get_mut().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: nothing else can reach the cache, and the device is dropped after this.
        unsafe { self.raw.destroy_pipeline_cache(cache, None) };
    }
}

fn create_device(adapter: &Adapter, queue_family: u32) -> Result<OwnedDevice> {
    let physical = &adapter.0;
    let mut chain = Chain::default();
    chain.for_each(|name, is_enabled| *is_enabled = physical.abilities.has(name).into());
    let mut features = chain.link(&physical.extensions);
    let extensions: Vec<_> = physical.extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut features);
    // SAFETY: the adapter reported each of these features and extensions, and this family of queues.
    let created = one_at_a_time(|| unsafe { physical.instance.raw.create_device(physical.raw, &info, None) });
    created.map(OwnedDevice).map_err(Error::vulkan)
}

#[derive(Default)]
struct Indices {
    free: Vec<u32>,
    next: u32,
}

/// An object's tie to its device, with a small number that no other live object of that device has. Command lists keep
/// their notes on objects in vectors under that number.
pub(crate) struct Identity {
    pub(crate) context: Arc<Context>,
    pub(crate) index: u32,
}

impl Identity {
    pub(crate) fn new(context: &Arc<Context>) -> Self {
        let mut indices = lock(&context.indices);
        let index = indices.free.pop().unwrap_or(indices.next);
        indices.next = indices.next.max(index + 1);
        Self { context: Arc::clone(context), index }
    }

    #[inline]
    pub(crate) fn check_owner(&self, context: &Arc<Context>, subject: &str) -> Result<()> {
        ensure!(Arc::ptr_eq(&self.context, context), Misuse, "{subject} belongs to another device");
        Ok(())
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        lock(&self.context.indices).free.push(self.index);
    }
}
