//! The Vulkan objects of one dispatch, which are destroyed together.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::prelude::VkResult;
use ash::{Device, vk};

use super::Driver;

/// One of `ash`'s `destroy_…` and `free_…` functions.
type Destroy<T> = unsafe fn(&Device, T, Option<&vk::AllocationCallbacks<'_>>);

pub(super) struct Job<'a> {
    pub device: &'a Device,
    driver: &'a Driver,
    pool: vk::CommandPool,
    destructors: Vec<Box<dyn FnOnce() + 'a>>,
}

/// A buffer in memory that the host sees.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub handle: vk::Buffer,
    mapped: *const u8,
    len: usize,
}

impl<'a> Job<'a> {
    pub(super) fn new(driver: &'a Driver) -> Result<Self> {
        let mut job = Self { device: &driver.device, driver, pool: vk::CommandPool::null(), destructors: Vec::new() };
        // SAFETY: see the parent module's comment, as for every block below.
        job.pool = job.own(
            unsafe { driver.device.create_command_pool(&Default::default(), None) },
            Device::destroy_command_pool,
        )?;
        Ok(job)
    }

    /// Takes a new object, to be destroyed with the job.
    pub(super) fn own<T: Copy + 'a>(&mut self, created: VkResult<T>, destroy: Destroy<T>) -> Result<T> {
        let (handle, device) = (created?, self.device);
        self.destructors.push(Box::new(move || unsafe { destroy(device, handle, None) }));
        Ok(handle)
    }

    pub(super) fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        wanted: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let mut types = self.driver.memory.memory_types_as_slice().iter().zip(0..);
        let found = types
            .find(|(kind, index)| needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(wanted));
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(found.context("no memory type fits")?.1);
        self.own(unsafe { self.device.allocate_memory(&info.push_next(&mut flags), None) }, Device::free_memory)
    }

    pub(super) fn buffer(&mut self, bytes: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as U;
        let usage = U::UNIFORM_BUFFER
            | U::STORAGE_BUFFER
            | U::UNIFORM_TEXEL_BUFFER
            | U::STORAGE_TEXEL_BUFFER
            | U::TRANSFER_SRC
            | U::TRANSFER_DST
            | U::SHADER_DEVICE_ADDRESS;
        let (device, info) =
            (self.device, vk::BufferCreateInfo::default().size(bytes.len().max(1) as u64).usage(usage));
        unsafe {
            let handle = self.own(device.create_buffer(&info, None), Device::destroy_buffer)?;
            let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = self.allocate(device.get_buffer_memory_requirements(handle), visible)?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok(Buffer { handle, mapped, len: bytes.len() })
        }
    }

    pub(super) fn read(&self, buffer: Buffer) -> &[u8] {
        // SAFETY: the memory stays mapped while the job lives, and `submit` leaves the device idle.
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.len) }
    }

    pub(super) fn pipeline(&mut self, words: &[u32], layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
        let device = self.device;
        unsafe {
            let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None);
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).name(c"main");
            let stage = stage.module(self.own(module, Device::destroy_shader_module)?);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipelines = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            self.own(pipelines.map(|pipelines| pipelines[0]).map_err(|(_, error)| error), Device::destroy_pipeline)
        }
    }

    /// Runs some commands, makes all that they wrote visible, and says how long that took.
    pub(super) fn submit(&self, record: impl FnOnce(&Device, vk::CommandBuffer)) -> Result<Duration> {
        let device = self.device;
        let barrier = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE);
        let barrier = barrier
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ);
        let (all, host) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        unsafe {
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            record(device, commands[0]);
            device.cmd_pipeline_barrier(commands[0], all, all | host, Default::default(), &[barrier], &[], &[]);
            device.end_command_buffer(commands[0])?;
            let queue = self.driver.queue.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            let start = Instant::now();
            device.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
            device.queue_wait_idle(*queue)?;
            Ok(start.elapsed())
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
