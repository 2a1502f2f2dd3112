//! Scales some points on a Vulkan device, with a shader and a struct that were made while this program was built.

use std::error::Error;

use ash::prelude::VkResult;
use ash::{Device, Entry, Instance, vk};

scoria_macros::include_shader!(mod scale = "scale.comp", optimize = "speed", derive = [bytemuck::Pod, bytemuck::Zeroable]);

type Point = [f32; 2];

fn main() -> Result<(), Box<dyn Error>> {
    let mut points = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
    let settings = scale::Settings { count: points.len() as u32, scale: [10.0, 0.5], ..Default::default() };

    // SAFETY: here and below, each object outlives its uses, and the device is idle before any is destroyed. After an
    // error, the process ends and takes them with it.
    unsafe {
        let entry = Entry::load()?;
        let instance = entry.create_instance(&vk::InstanceCreateInfo::default(), None)?;
        let (physical, family) = find_compute_queue(&instance)?.ok_or("no device can compute")?;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let device =
            instance.create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)?;

        let pipeline = Pipeline::new(&device)?;
        let buffer = MappedBuffer::new(&device, &instance.get_physical_device_memory_properties(physical), &points)?;
        pipeline.run(&device, family, buffer.handle, &settings)?;
        buffer.points.copy_to(points.as_mut_ptr(), points.len());

        buffer.destroy(&device);
        pipeline.destroy(&device);
        device.destroy_device(None);
        instance.destroy_instance(None);
    }
    println!("{points:?}");
    Ok(())
}

unsafe fn find_compute_queue(instance: &Instance) -> VkResult<Option<(vk::PhysicalDevice, u32)>> {
    unsafe {
        Ok(instance.enumerate_physical_devices()?.into_iter().find_map(|physical| {
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
            Some((physical, family as u32))
        }))
    }
}

struct Pipeline {
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    handle: vk::Pipeline,
}

impl Pipeline {
    unsafe fn new(device: &Device) -> VkResult<Self> {
        let compute = vk::ShaderStageFlags::COMPUTE;
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(compute)];
        let ranges =
            [vk::PushConstantRange { stage_flags: compute, offset: 0, size: size_of::<scale::Settings>() as u32 }];
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
            let layout = device.create_pipeline_layout(&info, None)?;

            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(scale::WORDS), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).module(module).name(c"main");
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let handles =
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).map_err(|it| it.1)?;
            device.destroy_shader_module(module, None);
            Ok(Self { set_layout: set_layouts[0], layout, handle: handles[0] })
        }
    }

    unsafe fn run(&self, device: &Device, family: u32, points: vk::Buffer, settings: &scale::Settings) -> VkResult<()> {
        let storage = vk::DescriptorType::STORAGE_BUFFER;
        unsafe {
            let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: 1 }];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let set_pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(set_pool);
            let set = device.allocate_descriptor_sets(&info.set_layouts(&[self.set_layout]))?[0];
            let buffers = [vk::DescriptorBufferInfo { buffer: points, offset: 0, range: vk::WHOLE_SIZE }];
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(storage).buffer_info(&buffers);
            device.update_descriptor_sets(&[write], &[]);

            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?;
            self.record(device, commands[0], set, settings)?;
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(device.get_device_queue(family, 0), &[submit], vk::Fence::null())?;
            device.device_wait_idle()?;

            device.destroy_command_pool(pool, None);
            device.destroy_descriptor_pool(set_pool, None);
        }
        Ok(())
    }

    unsafe fn record(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        set: vk::DescriptorSet,
        settings: &scale::Settings,
    ) -> VkResult<()> {
        let (point, stage) = (vk::PipelineBindPoint::COMPUTE, vk::ShaderStageFlags::COMPUTE);
        let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        unsafe {
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_pipeline(commands, point, self.handle);
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[set], &[]);
            device.cmd_push_constants(commands, self.layout, stage, 0, bytemuck::bytes_of(settings));
            device.cmd_dispatch(commands, settings.count.div_ceil(scale::WORKGROUP_SIZE[0]), 1, 1);
            device.cmd_pipeline_barrier(commands, from, to, vk::DependencyFlags::empty(), &[to_host], &[], &[]);
            device.end_command_buffer(commands)
        }
    }

    unsafe fn destroy(self, device: &Device) {
        unsafe {
            device.destroy_pipeline(self.handle, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

struct MappedBuffer {
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    points: *mut Point,
}

impl MappedBuffer {
    unsafe fn new(device: &Device, heaps: &vk::PhysicalDeviceMemoryProperties, contents: &[Point]) -> VkResult<Self> {
        let (size, usage) = (size_of_val(contents) as u64, vk::BufferUsageFlags::STORAGE_BUFFER);
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let handle = device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            let needs = device.get_buffer_memory_requirements(handle);
            let fits = |&index: &u32| {
                needs.memory_type_bits & 1 << index != 0
                    && heaps.memory_types[index as usize].property_flags.contains(mappable)
            };
            let index = (0..heaps.memory_type_count).find(fits).expect("Vulkan promises a mappable type for a buffer");
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            let memory = device.allocate_memory(&info, None)?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let points = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?.cast::<Point>();
            points.copy_from(contents.as_ptr(), contents.len());
            Ok(Self { handle, memory, points })
        }
    }

    unsafe fn destroy(self, device: &Device) {
        unsafe {
            device.destroy_buffer(self.handle, None);
            device.free_memory(self.memory, None);
        }
    }
}
