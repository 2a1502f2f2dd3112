//! A command buffer with all that goes with it, which is reused from list to list.
//!
//! A command is recorded in three steps: check everything, say what it touches, and then [`Recorder::ready`]. Nothing
//! can fail after the first, so a refused command leaves no trace.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::hazards::Hazards;
use super::held::Held;
use super::layouts::Layouts;
use super::timestamps::Queries;
use crate::device::Context;
use crate::resources::{Image, Subresources};
use crate::{Buffer, BufferUsage, Error, Result};

/// The smallest staging buffer, and the largest that is kept for the next list.
const STAGING_BYTES: [u64; 2] = [64 << 10, 16 << 20];

/// A multiple of the size of every texel and block.
const STAGING_ALIGNMENT: u64 = 48;

pub(crate) struct Recorder {
    pub(crate) context: Arc<Context>,
    pool: vk::CommandPool,
    pub(super) raw: vk::CommandBuffer,
    pub(super) hazards: Hazards,
    pub(super) held: Held,
    layouts: Layouts,
    pub(super) queries: Queries,
    /// The buffer that data from the host goes through, and how much of it is taken.
    staging: Option<Buffer>,
    staged: u64,
    pub(super) written_readbacks: Vec<Buffer>,
    /// Once a shader follows addresses, how many addressable buffers there had been when the live ones were last held.
    addressable_seen: Option<u64>,
    pub(super) open_labels: u32,
    /// A pass has no end of its own, which a user could skip by forgetting it. The next command ends it.
    pub(super) is_rendering: bool,
}

impl Recorder {
    pub(crate) fn new(context: &Arc<Context>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.queue_family);
        // SAFETY: the device has a queue of this family.
        let pool = unsafe { context.raw.create_command_pool(&info, None) }.map_err(Error::vulkan)?;
        let mut recorder = Self {
            context: Arc::clone(context),
            pool,
            raw: vk::CommandBuffer::null(),
            hazards: Hazards::default(),
            held: Held::default(),
            layouts: Layouts::default(),
            queries: Queries::default(),
            staging: None,
            staged: 0,
            written_readbacks: Vec::new(),
            addressable_seen: None,
            open_labels: 0,
            is_rendering: false,
        };
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        // SAFETY: the pool is this recorder's alone, as in every call on it or on its buffer.
        recorder.raw = unsafe { context.raw.allocate_command_buffers(&info) }.map_err(Error::vulkan)?[0];
        Ok(recorder)
    }

    pub(crate) fn begin(&mut self) -> Result<()> {
        self.hazards.start_list();
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the recorder is new or has been reset.
        unsafe { self.context.raw.begin_command_buffer(self.raw, &info) }.map_err(Error::vulkan)
    }

    /// Leaves every image at rest and every write visible, to later lists and to the host.
    pub(crate) fn finish(&mut self) -> Result<vk::CommandBuffer> {
        self.start_command();
        while self.open_labels > 0 {
            self.pop_label()?;
        }
        if self.addressable_seen.is_some() {
            self.hold_addressable();
        }
        self.rest_images();
        let reader = if self.written_readbacks.is_empty() { Default::default() } else { vk::PipelineStageFlags2::HOST };
        self.barrier(reader);
        // SAFETY: the buffer is recording, outside any pass.
        unsafe { self.context.raw.end_command_buffer(self.raw) }.map(|()| self.raw).map_err(Error::vulkan)
    }

    pub(crate) fn note_submission(&self, serial: u64) {
        self.written_readbacks.iter().for_each(|buffer| buffer.note_write(serial));
    }

    /// Makes it ready for another list. The GPU must have finished with it.
    pub(crate) fn reset(&mut self) -> Result<()> {
        // SAFETY: the buffer is no longer pending.
        unsafe { self.context.raw.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty()) }
            .map_err(Error::vulkan)?;
        self.queries.reset(&self.context);
        self.held.release();
        self.written_readbacks.clear();
        self.staging.take_if(|staging| staging.size() > STAGING_BYTES[1]);
        (self.staged, self.addressable_seen) = (0, None);
        Ok(())
    }

    /// Starts a command that is outside any pass.
    #[inline]
    pub(super) fn start_command(&mut self) {
        self.end_rendering();
        self.hazards.start_command();
    }

    #[inline]
    pub(super) fn end_rendering(&mut self) {
        if std::mem::take(&mut self.is_rendering) {
            // SAFETY: the buffer is in a pass.
            unsafe { self.context.raw.cmd_end_rendering(self.raw) };
        }
    }

    #[inline]
    pub(super) fn hold_buffer(&mut self, buffer: &Buffer) {
        self.held.add(&buffer.0.identity, &buffer.0);
    }

    pub(super) fn use_buffer(&mut self, buffer: &Buffer, is_write: bool) {
        self.hold_buffer(buffer);
        self.hazards.access(buffer.0.identity.index, is_write);
        if is_write && buffer.is_readback() {
            self.written_readbacks.push(buffer.clone());
        }
    }

    pub(super) fn use_image(&mut self, image: &Arc<Image>, is_write: bool) {
        self.held.add(&image.identity, image);
        self.hazards.access(image.identity.index, is_write);
    }

    /// The image must be in use by this command.
    pub(super) fn set_layout(&mut self, image: &Image, part: &Subresources, layout: vk::ImageLayout) {
        self.layouts.request(image, part, layout, self.hazards.now(), false);
    }

    pub(super) fn set_first_layout(&mut self, image: &Image, layout: vk::ImageLayout) {
        self.layouts.request(image, &image.subresources(), layout, self.hazards.now(), true);
    }

    /// Lets shaders see every image, but for the parts whose layout this command has set.
    #[inline]
    pub(super) fn rest_images(&mut self) {
        self.layouts.rest_others(self.hazards.now());
    }

    pub(super) fn hold_addressable(&mut self) {
        let added = Some(self.context.addressable.added());
        if std::mem::replace(&mut self.addressable_seen, added) != added {
            self.context.addressable.live().iter().for_each(|buffer| self.hold_buffer(buffer));
        }
    }

    /// Records the barrier that the command needs, if any.
    #[inline]
    pub(super) fn ready(&mut self) {
        if self.hazards.take_barrier(!self.layouts.transitions.is_empty()) {
            self.barrier(vk::PipelineStageFlags2::NONE);
        }
    }

    /// Orders all earlier work before all later work, and before `other_reader`.
    pub(super) fn barrier(&mut self, other_reader: vk::PipelineStageFlags2) {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | other_reader)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info =
            vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(&self.layouts.transitions);
        // SAFETY: the buffer is outside any pass, and holds each image, whose layout `layouts` has followed.
        unsafe { self.context.raw.cmd_pipeline_barrier2(self.raw, &info) };
        self.layouts.transitions.clear();
    }

    /// Adds a change of layout for an image that the list does not follow.
    pub(super) fn add_transition(&mut self, transition: vk::ImageMemoryBarrier2<'static>) {
        self.layouts.transitions.push(transition);
    }

    /// Puts bytes, of which there must be some, where a copy can take them from. Returns the buffer and their offset.
    pub(super) fn stage(&mut self, bytes: &[u8]) -> Result<(Buffer, u64)> {
        let (size, offset) = (bytes.len() as u64, self.staged.next_multiple_of(STAGING_ALIGNMENT));
        let (buffer, offset) = match &self.staging {
            Some(buffer) if offset + size <= buffer.size() => (buffer.clone(), offset),
            full => {
                let doubled = full.as_ref().map_or(0, |buffer| 2 * buffer.size());
                let size = doubled.clamp(STAGING_BYTES[0], STAGING_BYTES[1]).max(size);
                let buffer = Buffer::new(&self.context, size, BufferUsage::empty(), MemoryLocation::CpuToGpu)?;
                (self.staging.insert(buffer).clone(), 0)
            }
        };
        // SAFETY: the bytes fit, in a part that no command has used since the GPU last finished with this recorder.
        unsafe { buffer.write_mapped(offset, bytes) };
        self.staged = offset + size;
        Ok((buffer, offset))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // SAFETY: the queue keeps a recorder for as long as its buffer is pending.
        unsafe { self.context.raw.destroy_command_pool(self.pool, None) };
        self.queries.destroy(&self.context);
    }
}
