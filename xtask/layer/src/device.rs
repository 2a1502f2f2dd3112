//! A device with all its features, under one layer or none.

use std::collections::BTreeSet;
use std::ffi::{CString, c_void};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ash::{ext, khr, vk};
use scoria_interface::{Reflection, reflect};

pub(crate) type Vuids = BTreeSet<String>;

static REPORTED: Mutex<Vuids> = Mutex::new(Vuids::new());

fn take_reported() -> Vuids {
    REPORTED.lock().map(|mut vuids| std::mem::take(&mut *vuids)).unwrap_or_default()
}

unsafe extern "system" fn note_report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer's data lasts for the call.
    if let (Ok(mut vuids), Some(vuid)) = (REPORTED.lock(), unsafe { (*data).message_id_name_as_c_str() }) {
        vuids.insert(vuid.to_string_lossy().into_owned());
    }
    vk::FALSE
}

/// It lasts as long as the process.
pub(crate) struct Device(ash::Device);

impl Device {
    pub(crate) fn new(entry: &ash::Entry, layer: Option<&str>) -> Result<Self> {
        let layer = layer.map(CString::new).transpose()?;
        let (layers, extensions) =
            (Vec::from_iter(layer.as_ref().map(|name| name.as_ptr())), [ext::debug_utils::NAME.as_ptr()]);
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(note_report));
        let mut v1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut v1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut matrices = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
        let mut features = vk::PhysicalDeviceFeatures2::default();
        features = features.push_next(&mut v1_1).push_next(&mut v1_2).push_next(&mut v1_3).push_next(&mut matrices);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        // SAFETY: the structures outlive the calls.
        unsafe {
            let instance =
                entry.create_instance(&info.enabled_layer_names(&layers).enabled_extension_names(&extensions), None)?;
            ext::debug_utils::Instance::new(entry, &instance).create_debug_utils_messenger(&listener, None)?;
            let adapter = *instance.enumerate_physical_devices()?.first().context("there is no device")?;
            instance.get_physical_device_features2(adapter, &mut features);
            let extensions = [khr::cooperative_matrix::NAME.as_ptr()];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            Ok(Self(instance.create_device(adapter, &info.push_next(&mut features), None)?))
        }
    }

    /// The time to make a module and its pipeline, with each constant given its default, and what was reported.
    pub(crate) fn time(&self, words: &[u32]) -> Result<(Duration, Vuids)> {
        let reflection = reflect(words)?;
        let (entries, data) = defaults(&reflection);
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).name(c"main");
        let info =
            vk::ComputePipelineCreateInfo::default().flags(vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED);
        let (bindings, ranges) =
            (bindings(&reflection), [vk::PushConstantRange::default().stage_flags(stage.stage).size(256)]);
        // SAFETY: the structures outlive the calls, and the driver compiles nothing.
        unsafe {
            let sets = [self.0.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
            let layout = self.0.create_pipeline_layout(&layout, None)?;

            take_reported();
            let start = Instant::now();
            let module = self.0.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            let info = info.stage(stage.module(module).specialization_info(&specialization)).layout(layout);
            let made = self.0.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            self.0.destroy_shader_module(module, None);
            let time = start.elapsed();

            ensure!(matches!(made, Err((_, vk::Result::PIPELINE_COMPILE_REQUIRED))), "the driver gave {made:?}");
            self.0.destroy_pipeline_layout(layout, None);
            self.0.destroy_descriptor_set_layout(sets[0], None);
            Ok((time, take_reported()))
        }
    }
}

/// Every resource is taken for a storage buffer in set 0. A module with any other gets a report, and is left out.
fn bindings(reflection: &Reflection) -> Vec<vk::DescriptorSetLayoutBinding<'static>> {
    let count = |binding| {
        let declared = reflection.descriptors().filter(|(_, descriptor)| descriptor.binding == binding);
        declared.map(|(_, descriptor)| descriptor.count.unwrap_or(64)).max()
    };
    let storage = vk::DescriptorSetLayoutBinding::default().descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
    let storage = storage.stage_flags(vk::ShaderStageFlags::COMPUTE);
    (0..32).filter_map(|binding| Some(storage.binding(binding).descriptor_count(count(binding)?))).collect()
}

fn defaults(reflection: &Reflection) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
    let (mut entries, mut data) = (Vec::<vk::SpecializationMapEntry>::new(), Vec::new());
    for constant in &reflection.spec_constants {
        if entries.iter().all(|entry| entry.constant_id != constant.spec_id) {
            let size = reflection.types.size(constant.ty) as usize;
            entries.push(vk::SpecializationMapEntry { constant_id: constant.spec_id, offset: data.len() as u32, size });
            data.extend(constant.default_bits.to_le_bytes());
        }
    }
    (entries, data)
}
