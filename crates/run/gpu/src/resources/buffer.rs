//! Buffers, and ranges of them.

use std::fmt;
use std::ops::RangeBounds;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use ash::vk::{self, Handle};
use bytemuck::NoUninit;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use scoria_interface::copy;

use crate::device::{Context, Identity, as_bytes, lock};
use crate::{Device, Error, Feature, Result};

bitflags::bitflags! {
    /// What a buffer is for, besides copies, which every buffer allows.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct BufferUsage: u32 {
        /// Vertex attributes.
        const VERTEX = 1;
        /// Indices.
        const INDEX = 1 << 1;
        /// A uniform block.
        const UNIFORM = 1 << 2;
        /// A storage block.
        const STORAGE = 1 << 3;
        /// The arguments of indirect draws and dispatches.
        const INDIRECT = 1 << 4;
        /// A [`TexelView`](crate::TexelView) that shaders only fetch from.
        const UNIFORM_TEXELS = 1 << 5;
        /// A [`TexelView`](crate::TexelView) that is a storage image.
        const STORAGE_TEXELS = 1 << 6;
        /// Access through its [address](Buffer::address).
        const ADDRESS = 1 << 7;
    }
}

const USAGES: [(BufferUsage, vk::BufferUsageFlags); 8] = [
    (BufferUsage::VERTEX, vk::BufferUsageFlags::VERTEX_BUFFER),
    (BufferUsage::INDEX, vk::BufferUsageFlags::INDEX_BUFFER),
    (BufferUsage::UNIFORM, vk::BufferUsageFlags::UNIFORM_BUFFER),
    (BufferUsage::STORAGE, vk::BufferUsageFlags::STORAGE_BUFFER),
    (BufferUsage::INDIRECT, vk::BufferUsageFlags::INDIRECT_BUFFER),
    (BufferUsage::UNIFORM_TEXELS, vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER),
    (BufferUsage::STORAGE_TEXELS, vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER),
    (BufferUsage::ADDRESS, vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS),
];

/// Bytes on the device. Clones share them.
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<Storage>);

pub(crate) struct Storage {
    pub(crate) identity: Identity,
    pub(crate) raw: vk::Buffer,
    size: u64,
    usage: BufferUsage,
    location: MemoryLocation,
    allocation: Option<Allocation>,
    /// For a readback buffer, the last submission that writes to it. It changes only under the queue's lock.
    last_write: AtomicU64,
}

impl Device {
    /// Makes a buffer of `size` zeros.
    pub fn create_buffer(&self, size: u64, usage: BufferUsage) -> Result<Buffer> {
        let buffer = Buffer::new(self.context(), size, usage, MemoryLocation::GpuOnly)?;
        self.queue().set_up(size, |recorder| {
            recorder.zero_buffer(&buffer);
            Ok(())
        })?;
        Ok(buffer)
    }

    /// Makes a buffer that holds `data`.
    pub fn create_buffer_with<T: NoUninit>(&self, data: &[T], usage: BufferUsage) -> Result<Buffer> {
        let buffer = Buffer::new(self.context(), as_bytes(data).len() as u64, usage, MemoryLocation::GpuOnly)?;
        self.write_buffer(&buffer, data)?;
        Ok(buffer)
    }

    /// Makes a buffer of zeros in the host's memory, for copies only. Copy results to it in a command list, and
    /// [`Self::read_buffer`] then needs no submission of its own.
    pub fn create_readback_buffer(&self, size: u64) -> Result<Buffer> {
        self.create_readback(size, BufferUsage::empty())
    }

    /// Like [`Self::create_readback_buffer`], with [`BufferUsage::STORAGE`], so that a shader can write its results
    /// there with no copy. A shader's accesses to it may be slow, so it suits a few words, such as a flag or a count.
    pub fn create_readback_storage_buffer(&self, size: u64) -> Result<Buffer> {
        self.create_readback(size, BufferUsage::STORAGE)
    }

    fn create_readback(&self, size: u64, usage: BufferUsage) -> Result<Buffer> {
        let buffer = Buffer::new(self.context(), size, usage, MemoryLocation::GpuToCpu)?;
        // SAFETY: the buffer is mapped and new, so nothing else uses it. Being mapped, its size fits a `usize`.
        unsafe { buffer.mapped(0).write_bytes(0, size as usize) };
        Ok(buffer)
    }
}

impl Buffer {
    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// What it is for.
    pub fn usage(&self) -> BufferUsage {
        self.0.usage
    }

    /// A range of its bytes, which is checked where it is used.
    pub fn slice(&self, bytes: impl RangeBounds<u64>) -> BufferSlice<'_> {
        let (start, end) = super::ends(&bytes);
        let narrow = |offset: u128| u64::try_from(offset).unwrap_or(u64::MAX);
        BufferSlice { buffer: self, start: narrow(start), end: end.map_or(self.size(), narrow) }
    }

    /// Its address, for the buffer references of shaders. It needs [`BufferUsage::ADDRESS`].
    ///
    /// The address is good for work that is recorded or submitted while the buffer lives. Nothing checks what a shader
    /// does with it, and the draws of one pass are not ordered by what they write through it.
    pub fn address(&self) -> Result<u64> {
        self.require(BufferUsage::ADDRESS, "address: the buffer")?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.0.raw);
        // SAFETY: the buffer is bound, and has the usage, which needed the feature.
        Ok(unsafe { self.0.identity.context.raw.get_buffer_device_address(&info) })
    }

    /// A buffer whose contents are not yet set. Outside the device's own memory, it is mapped.
    pub(crate) fn new(context: &Arc<Context>, size: u64, usage: BufferUsage, location: MemoryLocation) -> Result<Self> {
        let most = context.adapter.limits().buffer_size;
        ensure!(size > 0, Misuse, "the size of a buffer cannot be 0");
        ensure!(size <= most, OutOfMemory, "a buffer of {size} bytes is past the device's limit of {most}");
        if usage.contains(BufferUsage::ADDRESS) {
            context.adapter.require(Feature::BufferAddresses, "the usage ADDRESS")?;
        }
        let copies = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let flags = USAGES.iter().filter(|row| usage.contains(row.0)).fold(copies, |flags, row| flags | row.1);
        // Whole words can be filled.
        let info = vk::BufferCreateInfo::default().size(size.next_multiple_of(4)).usage(flags);
        // SAFETY: the size and the usage were checked above.
        let raw = unsafe { context.raw.create_buffer(&info, None) }.map_err(Error::vulkan)?;
        let (identity, last_write) = (Identity::new(context), AtomicU64::new(0));
        let mut storage = Storage { identity, raw, size, usage, location, allocation: None, last_write };

        // SAFETY: the buffer is live.
        let requirements = unsafe { context.raw.get_buffer_memory_requirements(raw) };
        let allocation = storage.allocation.insert(context.allocate(requirements, location, true)?);
        // SAFETY: the allocation meets the buffer's requirements, and is freed only with it.
        unsafe { context.raw.bind_buffer_memory(raw, allocation.memory(), allocation.offset()) }
            .map_err(Error::vulkan)?;
        let buffer = Self(Arc::new(storage));
        if usage.contains(BufferUsage::ADDRESS) {
            context.addressable.add(&buffer);
        }
        Ok(buffer)
    }

    #[inline]
    pub(crate) fn require(&self, usage: BufferUsage, subject: &str) -> Result<()> {
        let name = || usage.iter_names().map(|(name, _)| name).collect::<String>();
        ensure!(self.usage().contains(usage), Misuse, "{subject} lacks the usage {}", name());
        Ok(())
    }

    pub(crate) fn for_copies(&self) -> copy::Buffer {
        copy::Buffer { handle: self.0.raw.as_raw(), size: self.size(), usage: copy::Usage::BOTH }
    }

    pub(crate) fn is_readback(&self) -> bool {
        self.0.location == MemoryLocation::GpuToCpu
    }

    pub(crate) fn last_write(&self) -> u64 {
        self.0.last_write.load(Ordering::Relaxed)
    }

    pub(crate) fn note_write(&self, submission: u64) {
        self.0.last_write.store(submission, Ordering::Relaxed);
    }

    fn mapped(&self, offset: u64) -> *mut u8 {
        let start = self.0.allocation.as_ref().and_then(Allocation::mapped_ptr);
        start.expect("the allocator maps all memory of the host").as_ptr().cast::<u8>().wrapping_add(offset as usize)
    }

    /// # Safety
    ///
    /// The bytes must lie within the buffer, and nothing may be writing them.
    pub(crate) unsafe fn read_mapped(&self, offset: u64, bytes: &mut [u8]) {
        // SAFETY: the caller's promise. The allocator's memory of the host is coherent.
        unsafe { self.mapped(offset).copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
    }

    /// # Safety
    ///
    /// The bytes must lie within the buffer, and nothing may be using them.
    pub(crate) unsafe fn write_mapped(&self, offset: u64, bytes: &[u8]) {
        // SAFETY: as for reading.
        unsafe { self.mapped(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("size", &self.size()).field("usage", &self.usage()).finish_non_exhaustive()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        let context = &self.identity.context;
        // SAFETY: every list that uses the buffer holds it until the GPU has finished.
        unsafe { context.raw.destroy_buffer(self.raw, None) };
        if let Some(allocation) = self.allocation.take() {
            context.free(allocation);
        }
    }
}

/// A range of a buffer's bytes, from [`Buffer::slice`]. A `&Buffer` converts to the whole of it.
#[derive(Clone, Copy, Debug)]
pub struct BufferSlice<'a> {
    pub(crate) buffer: &'a Buffer,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

impl<'a> From<&'a Buffer> for BufferSlice<'a> {
    #[inline]
    fn from(buffer: &'a Buffer) -> Self {
        Self { buffer, start: 0, end: buffer.size() }
    }
}

/// A range that is not empty, within a buffer of the right device.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub(crate) buffer: &'a Buffer,
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

impl<'a> BufferSlice<'a> {
    #[inline]
    pub(crate) fn resolve(self, context: &Arc<Context>, subject: &str) -> Result<Span<'a>> {
        let (Self { buffer, start, end }, size) = (self, self.buffer.size());
        buffer.0.identity.check_owner(context, subject)?;
        ensure!(start.max(end) <= size, Misuse, "{subject} is bytes {start}..{end} of a buffer that has {size}");
        ensure!(start < end, Misuse, "{subject} is empty: it is bytes {start}..{end}");
        Ok(Span { buffer, offset: start, size: end - start })
    }

    /// Also checks that the buffer has the usage, and that the range starts at a multiple of `alignment`.
    #[inline]
    pub(crate) fn resolve_for(
        self,
        context: &Arc<Context>,
        usage: BufferUsage,
        alignment: u64,
        subject: &str,
    ) -> Result<Span<'a>> {
        let span = self.resolve(context, subject)?;
        self.buffer.require(usage, subject)?;
        let start = span.offset;
        ensure!(start.is_multiple_of(alignment), Misuse, "{subject} starts at {start}, not a multiple of {alignment}");
        Ok(span)
    }
}

/// The buffers of a device that have addresses. Any shader that follows addresses may be using any of them.
#[derive(Default)]
pub(crate) struct Addressable {
    buffers: Mutex<Vec<Weak<Storage>>>,
    added: AtomicU64,
}

impl Addressable {
    fn add(&self, buffer: &Buffer) {
        let mut buffers = lock(&self.buffers);
        if buffers.len() == buffers.capacity() {
            buffers.retain(|buffer| buffer.strong_count() > 0);
        }
        buffers.push(Arc::downgrade(&buffer.0));
        self.added.fetch_add(1, Ordering::Release);
    }

    /// How many there have ever been.
    pub(crate) fn added(&self) -> u64 {
        self.added.load(Ordering::Acquire)
    }

    pub(crate) fn live(&self) -> Vec<Buffer> {
        lock(&self.buffers).iter().filter_map(Weak::upgrade).map(Buffer).collect()
    }
}
