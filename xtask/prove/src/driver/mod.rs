//! Runs compute shaders on the first Vulkan 1.3 device there is, with the executor's [`Resources`].
//!
//! Every `unsafe` block here calls Vulkan, with handles that the [`Driver`] or the [`Job`] owns and
//! keeps alive until the device is idle.

mod bindings;
mod images;
mod job;

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use ash::vk;
use scoria_cpu::Resources;

use job::Job;

pub(crate) struct Driver {
    instance: ash::Instance,
    device: ash::Device,
    queue: Mutex<vk::Queue>,
    memory: vk::PhysicalDeviceMemoryProperties,
    pub subgroup_size: u32,
    /// The library stays loaded for as long as this lives.
    _entry: ash::Entry,
}

impl Driver {
    /// Enables every feature that the device offers, but for the checks of robust access.
    pub(crate) fn new() -> Result<Self> {
        // SAFETY: see the module's comment; each structure outlives the call that reads it.
        unsafe {
            let entry = ash::Entry::load().context("loading Vulkan")?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let physical = *instance.enumerate_physical_devices()?.first().context("there is no Vulkan device")?;

            let (mut v11, mut v12, mut v13) = <(
                vk::PhysicalDeviceVulkan11Features,
                vk::PhysicalDeviceVulkan12Features,
                vk::PhysicalDeviceVulkan13Features,
            )>::default();
            let mut features =
                vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
            instance.get_physical_device_features2(physical, &mut features);
            features.features.robust_buffer_access = vk::FALSE;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let device = instance.create_device(
                physical,
                &vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features),
                None,
            )?;

            let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
            instance.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups),
            );
            let (queue, memory) =
                (Mutex::new(device.get_device_queue(0, 0)), instance.get_physical_device_memory_properties(physical));
            Ok(Self { instance, device, queue, memory, subgroup_size: subgroups.subgroup_size, _entry: entry })
        }
    }

    /// Runs the entry point `main`, and updates the buffers and images in place. The addresses of
    /// [`Resources::addressed`] may be passed only in push constants.
    pub(crate) fn dispatch(&self, words: &[u32], workgroups: [u32; 3], resources: &mut Resources) -> Result<()> {
        self.time(words, workgroups, resources, 1).map(drop)
    }

    /// As [`Driver::dispatch`], `runs` times over. Gives the time of the quickest run, without set-up.
    pub(crate) fn time(
        &self,
        words: &[u32],
        workgroups: [u32; 3],
        resources: &mut Resources,
        runs: usize,
    ) -> Result<Duration> {
        let mut job = Job::new(self)?;
        let bound = bindings::bind(&mut job, words, resources)?;
        let pipeline = job.pipeline(words, bound.layout)?;
        let mut quickest = Duration::MAX;
        for _ in 0..runs {
            // SAFETY: see the module's comment.
            quickest = quickest.min(job.submit(|device, commands| unsafe {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                bound.record(device, commands);
                device.cmd_dispatch(commands, workgroups[0], workgroups[1], workgroups[2]);
            })?);
        }
        bound.read_back(&job, resources)?;
        Ok(quickest)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: jobs borrow the driver, so none is left.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
