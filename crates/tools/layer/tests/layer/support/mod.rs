//! A device under one layer or the other, whose messenger keeps the reports and refuses each call that has one.

mod commands;
mod programs;

use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use ash::{ext, khr, vk};

pub(crate) use self::commands::*;
pub(crate) use self::programs::*;

pub(crate) const SCORIA: &CStr = c"VK_LAYER_SCORIA_validation";
pub(crate) const KHRONOS: &CStr = c"VK_LAYER_KHRONOS_validation";

/// lavapipe has no attributes of 64 bits, and no blocks but of 4 by 4. If the calls were refused for that, the Khronos
/// layer would not go on to the rules for those.
const LAVAPIPE_LACKS: [&CStr; 2] =
    [c"VUID-VkVertexInputAttributeDescription-format-00623", c"VUID-VkImageCreateInfo-imageCreateMaxMipLevels-02251"];

static ENTRY: LazyLock<ash::Entry> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("layer");
    let library = folder.join("library");
    fs::create_dir_all(&folder).unwrap();
    _ = fs::remove_file(&library);
    fs::write(&library, scoria_embed::shared_library!(scoria_layer).expect("the layer is built")).unwrap();
    fs::write(folder.join("layer.json"), scoria_layer::manifest(library.to_str().unwrap())).unwrap();
    let others = env::var_os("VK_ADD_LAYER_PATH").unwrap_or_default();
    // SAFETY: only Vulkan reads the environment without Rust's lock, and no test reaches it before this ends.
    unsafe {
        env::set_var("VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT", "false");
        env::set_var("VK_ADD_LAYER_PATH", env::join_paths(env::split_paths(&others).chain([folder])).unwrap());
        ash::Entry::load().unwrap()
    }
});

/// What a device has enabled.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Level {
    /// Vulkan 1.0 alone.
    Bare,
    /// Vulkan 1.3, with what the cases need to reach each command.
    Usual,
    /// Also the features that lift rules.
    Lenient,
}

#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) vuid: String,
    pub(crate) text: String,
    pub(crate) names: Vec<String>,
}

pub(crate) struct Inbox {
    reports: Mutex<Vec<Report>>,
    pub(crate) refuses: AtomicBool,
}

unsafe extern "system" fn receive(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    inbox: *mut c_void,
) -> vk::Bool32 {
    let text = |text: Option<&CStr>| text.map(|text| text.to_string_lossy().into_owned());
    unsafe {
        let (data, inbox) = (&*data, &*inbox.cast::<Inbox>());
        let objects = (0..data.object_count as usize).map(|index| &*data.p_objects.add(index));
        if data.message_id_name_as_c_str().is_some_and(|vuid| LAVAPIPE_LACKS.contains(&vuid)) {
            return vk::FALSE;
        }
        inbox.reports.lock().unwrap().push(Report {
            vuid: text(data.message_id_name_as_c_str()).unwrap_or_default(),
            text: text(data.message_as_c_str()).unwrap_or_default(),
            names: objects.filter_map(|object| text(object.object_name_as_c_str())).collect(),
        });
        inbox.refuses.load(Ordering::Relaxed).into()
    }
}

pub(crate) struct Instance {
    pub(crate) raw: ash::Instance,
    pub(crate) adapter: vk::PhysicalDevice,
    pub(crate) inbox: Box<Inbox>,
    messenger: vk::DebugUtilsMessengerEXT,
    level: Level,
}

impl Instance {
    /// `settings` are Scoria's.
    pub(crate) fn new(layers: &[&CStr], level: Level, settings: &[(&CStr, &str)]) -> Self {
        let version = if level == Level::Bare { vk::API_VERSION_1_0 } else { vk::API_VERSION_1_3 };
        let application = vk::ApplicationInfo::default().api_version(version);
        let texts: Vec<_> = settings.iter().map(|(_, value)| CString::new(*value).unwrap()).collect();
        let pointers: Vec<_> = texts.iter().map(|text| text.as_ptr()).collect();
        let setting = |((name, _), value): (&(&CStr, _), &*const c_char)| vk::LayerSettingEXT {
            p_layer_name: SCORIA.as_ptr(),
            p_setting_name: name.as_ptr(),
            ty: vk::LayerSettingTypeEXT::STRING,
            value_count: 1,
            p_values: std::ptr::from_ref(value).cast(),
            ..Default::default()
        };
        let settings: Vec<_> = settings.iter().zip(&pointers).map(setting).collect();
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let layers: Vec<_> = layers.iter().map(|name| name.as_ptr()).collect();
        // A loader that is older than `VK_EXT_layer_settings` refuses its name, but passes its structure on.
        let extensions = [ext::debug_utils::NAME.as_ptr()];
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions)
            .push_next(&mut settings);
        let inbox = Box::new(Inbox { reports: Mutex::default(), refuses: AtomicBool::new(true) });
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(receive))
            .user_data(std::ptr::from_ref(&*inbox).cast_mut().cast());
        unsafe {
            let raw = ENTRY.create_instance(&info, None).unwrap();
            let messenger = ext::debug_utils::Instance::new(&ENTRY, &raw).create_debug_utils_messenger(&listener, None);
            let adapter = raw.enumerate_physical_devices().unwrap()[0];
            Self { raw, adapter, inbox, messenger: messenger.unwrap(), level }
        }
    }

    pub(crate) fn take_reports(&self) -> Vec<Report> {
        std::mem::take(&mut self.inbox.reports.lock().unwrap())
    }

    pub(crate) fn take_vuids(&self) -> Vec<String> {
        self.take_reports().into_iter().map(|report| report.vuid).collect()
    }

    pub(crate) fn device(&self) -> Gpu<'_> {
        self.device_at(self.level)
    }

    pub(crate) fn device_at(&self, level: Level) -> Gpu<'_> {
        let is_lenient = level == Level::Lenient;
        let core = vk::PhysicalDeviceFeatures::default()
            .geometry_shader(true)
            .shader_float64(true)
            .texture_compression_bc(true)
            .shader_int64(is_lenient)
            .fragment_stores_and_atomics(is_lenient);
        let mut v1_2 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .imageless_framebuffer(true)
            .separate_depth_stencil_layouts(true)
            .timeline_semaphore(true)
            .scalar_block_layout(is_lenient);
        let mut v1_3 = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .inline_uniform_block(true)
            .synchronization2(true)
            .maintenance4(is_lenient);
        let mut host = vk::PhysicalDeviceHostImageCopyFeaturesEXT::default().host_image_copy(true);
        let mut libraries =
            vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default().graphics_pipeline_library(true);
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true).task_shader(true);
        let mut mutable = vk::PhysicalDeviceMutableDescriptorTypeFeaturesEXT::default().mutable_descriptor_type(true);
        let mut objects = vk::PhysicalDeviceShaderObjectFeaturesEXT::default().shader_object(true);
        let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default().ray_tracing_pipeline(true);
        let mut inputs =
            vk::PhysicalDeviceVertexInputDynamicStateFeaturesEXT::default().vertex_input_dynamic_state(true);
        let mut fifth = vk::PhysicalDeviceMaintenance5FeaturesKHR::default().maintenance5(is_lenient);
        // `ash` is older than `maintenance8`, whose structure has the same shape.
        let mut eighth =
            vk::PhysicalDeviceMaintenance5FeaturesKHR { s_type: vk::StructureType::from_raw(1_000_574_000), ..fifth };
        let mut extensions = vec![
            c"VK_KHR_maintenance8",
            ext::graphics_pipeline_library::NAME,
            ext::host_image_copy::NAME,
            ext::mesh_shader::NAME,
            ext::mutable_descriptor_type::NAME,
            ext::shader_object::NAME,
            ext::vertex_input_dynamic_state::NAME,
            khr::acceleration_structure::NAME,
            khr::deferred_host_operations::NAME,
            khr::maintenance5::NAME,
            khr::pipeline_library::NAME,
            khr::ray_tracing_pipeline::NAME,
        ];
        extensions.extend(is_lenient.then_some(ash::google::user_type::NAME));
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        if level != Level::Bare {
            info = info.enabled_features(&core).enabled_extension_names(&extensions);
            info = info.push_next(&mut v1_2).push_next(&mut v1_3).push_next(&mut fifth).push_next(&mut eighth);
            info = info.push_next(&mut host).push_next(&mut libraries).push_next(&mut mesh).push_next(&mut mutable);
            info = info.push_next(&mut objects).push_next(&mut rays).push_next(&mut inputs);
        }
        let raw = unsafe { self.raw.create_device(self.adapter, &info, None) }.unwrap();
        Gpu { instance: self, raw, chores: Mutex::default() }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        unsafe {
            ext::debug_utils::Instance::new(&ENTRY, &self.raw).destroy_debug_utils_messenger(self.messenger, None);
            self.raw.destroy_instance(None);
        }
    }
}

type Chore = Box<dyn FnOnce(&ash::Device) + Send>;

pub(crate) struct Gpu<'a> {
    pub(crate) instance: &'a Instance,
    raw: ash::Device,
    chores: Mutex<Vec<Chore>>,
}

/// `ash::Device::destroy_image` or its like.
type Destructor<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

impl Gpu<'_> {
    /// Returns an object that has been made, and destroys it in [`Self::clean`].
    pub(crate) fn own<H: Copy + Send + 'static>(&self, made: ash::prelude::VkResult<H>, destroy: Destructor<H>) -> H {
        let handle = made.unwrap_or_else(|error| panic!("{error}: {:#?}", self.instance.take_reports()));
        self.chores.lock().unwrap().push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }

    pub(crate) fn clean(&self) {
        unsafe { self.device_wait_idle() }.unwrap();
        self.chores.lock().unwrap().drain(..).rev().for_each(|chore| chore(&self.raw));
    }

    pub(crate) fn name(&self, handle: impl vk::Handle, name: &CStr) {
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(name);
        unsafe { ext::debug_utils::Device::new(&self.instance.raw, self).set_debug_utils_object_name(&info) }.unwrap();
    }
}

impl Deref for Gpu<'_> {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw
    }
}

impl Drop for Gpu<'_> {
    fn drop(&mut self) {
        self.clean();
        unsafe { self.destroy_device(None) };
    }
}
