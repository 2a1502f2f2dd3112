//! Loading Vulkan, with or without the Khronos validation layer.

use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};

use super::{Adapter, lock};
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const SYNCHRONIZATION_CHECKS: [&CStr; 2] = [c"validate_sync", c"syncval_shader_accesses_heuristic"];

/// Each is enabled where the system has it.
const EXTENSIONS: [&CStr; 9] = [
    ext::debug_utils::NAME,
    khr::portability_enumeration::NAME,
    khr::surface::NAME,
    khr::android_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::xcb_surface::NAME,
    khr::xlib_surface::NAME,
    ext::metal_surface::NAME,
];

/// The environment variable that chooses an adapter.
const CHOICE: &str = "SCORIA_ADAPTER";

type Listener = Box<dyn Fn(&str) + Send + Sync>;

/// Runs one of the calls that load, start or stop a driver, while no other thread is in one. Vulkan allows them to
/// overlap, but NVIDIA's driver and some loaders can then crash.
pub(super) fn one_at_a_time<T>(call: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    call()
}

/// The system's Vulkan, which lists the adapters. [`Device::new`](crate::Device::new) makes one for you.
#[derive(Clone)]
pub struct Instance(pub(crate) Arc<Loaded>);

opaque_debug!(Instance);

pub(crate) struct Loaded {
    pub(crate) entry: ash::Entry,
    pub(crate) raw: ash::Instance,
    extensions: Vec<&'static CStr>,
    messenger: vk::DebugUtilsMessengerEXT,
    /// The layer holds its address until the instance is destroyed.
    _listener: Option<Arc<Listener>>,
}

impl Instance {
    /// Loads Vulkan, the first time. It then stays loaded for as long as the process runs.
    pub fn new() -> Result<Self> {
        // Without an instance the loader unloads the drivers, and NVIDIA's can be loaded only some thirty times.
        static SHARED: Mutex<Option<Instance>> = Mutex::new(None);
        let mut shared = lock(&SHARED);
        if let Some(instance) = &*shared {
            return Ok(instance.clone());
        }
        // SAFETY: this runs the initializers of the system's Vulkan loader, which has no preconditions.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| error!(NoDevice, "cannot load Vulkan: {error}"))?;
        Ok(shared.insert(Self::create(entry, None)?).clone())
    }

    /// Loads Vulkan under the Khronos validation layer, which must be installed, with its synchronization checks on.
    ///
    /// `on_message` gets each of the layer's errors and warnings, on the thread that caused it. It must not call this
    /// library.
    pub fn with_validation(on_message: impl Fn(&str) + Send + Sync + 'static) -> Result<Self> {
        Self::create(Self::new()?.0.entry.clone(), Some(Arc::new(Box::new(on_message))))
    }

    /// Every adapter, the most capable first.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        // SAFETY: the instance is live.
        let found = one_at_a_time(|| unsafe { self.0.raw.enumerate_physical_devices() }).map_err(Error::vulkan)?;
        let mut adapters = found.into_iter().map(|raw| Adapter::new(self, raw)).collect::<Result<Vec<_>>>()?;
        adapters.sort_by_key(|adapter| (adapter.shortcoming().is_some(), adapter.kind() as u8));
        Ok(adapters)
    }

    /// The first of [`Self::adapters`] or, if the environment variable `SCORIA_ADAPTER` is set, the first whose name
    /// holds its text, in any case.
    pub fn default_adapter(&self) -> Result<Adapter> {
        let adapters = self.adapters()?;
        ensure!(!adapters.is_empty(), NoDevice, "Vulkan lists no adapter");
        let wanted = std::env::var(CHOICE).unwrap_or_default();
        let chosen = adapters.iter().find(|adapter| adapter.name().to_lowercase().contains(&wanted.to_lowercase()));
        chosen.cloned().ok_or_else(|| {
            let names: Vec<&str> = adapters.iter().map(Adapter::name).collect();
            error!(NoDevice, "{CHOICE} is `{wanted}`, but the adapters are: {}", names.join("; "))
        })
    }

    fn create(entry: ash::Entry, listener: Option<Arc<Listener>>) -> Result<Self> {
        // SAFETY: the loader is loaded.
        let version = unsafe { entry.try_enumerate_instance_version() }.map_err(Error::vulkan)?;
        ensure!(version >= Some(vk::API_VERSION_1_3), NoDevice, "the Vulkan loader is older than 1.3");
        // SAFETY: the loader is loaded.
        let offered =
            one_at_a_time(|| unsafe { entry.enumerate_instance_extension_properties(None) }).map_err(Error::vulkan)?;
        let mut extensions = offered_among(&EXTENSIONS, &offered);
        if listener.is_some() && !extensions.contains(&ext::debug_utils::NAME) {
            // The layer brings it.
            extensions.push(ext::debug_utils::NAME);
        }
        let messenger = listener.as_ref().map(messenger_info);
        let raw = create_instance(&entry, &extensions, messenger)?;
        let mut loaded =
            Loaded { entry, raw, extensions, messenger: vk::DebugUtilsMessengerEXT::null(), _listener: listener };
        if let Some(info) = messenger {
            let debug = ext::debug_utils::Instance::new(&loaded.entry, &loaded.raw);
            // SAFETY: the extension is enabled, and the listener outlives the messenger.
            loaded.messenger = unsafe { debug.create_debug_utils_messenger(&info, None) }.map_err(Error::vulkan)?;
        }
        Ok(Self(Arc::new(loaded)))
    }
}

/// Those of the `wanted` extensions that are `offered`.
pub(super) fn offered_among(wanted: &[&'static CStr], offered: &[vk::ExtensionProperties]) -> Vec<&'static CStr> {
    let is_offered = |name: &&CStr| offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(name));
    wanted.iter().copied().filter(is_offered).collect()
}

fn create_instance(
    entry: &ash::Entry,
    extensions: &[&CStr],
    mut messenger: Option<vk::DebugUtilsMessengerCreateInfoEXT<'_>>,
) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().engine_name(c"Scoria").api_version(vk::API_VERSION_1_3);
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let mut info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
    if extensions.contains(&khr::portability_enumeration::NAME) {
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }

    // The layer reads these without `VK_EXT_layer_settings`, which older loaders refuse to enable.
    let (layers, on) = ([VALIDATION_LAYER.as_ptr()], vk::TRUE);
    let settings = SYNCHRONIZATION_CHECKS.map(|name| vk::LayerSettingEXT {
        ty: vk::LayerSettingTypeEXT::BOOL32,
        value_count: 1,
        p_values: (&raw const on).cast(),
        ..vk::LayerSettingEXT::default().layer_name(VALIDATION_LAYER).setting_name(name)
    });
    let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
    if let Some(messenger) = &mut messenger {
        info = info.enabled_layer_names(&layers).push_next(&mut settings).push_next(messenger);
    }
    // SAFETY: everything that `info` points to lives until the call returns.
    one_at_a_time(|| unsafe { entry.create_instance(&info, None) }).map_err(|result| match result {
        vk::Result::ERROR_LAYER_NOT_PRESENT => error!(Unsupported, "the Khronos validation layer is not installed"),
        _ => Error::vulkan(result),
    })
}

fn messenger_info(listener: &Arc<Listener>) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::ERROR | Severity::WARNING)
        .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
        .pfn_user_callback(Some(forward_message))
        .user_data(Arc::as_ptr(listener).cast_mut().cast())
}

unsafe extern "system" fn forward_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    listener: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data with null or terminated strings, and the pointer that `messenger_info` gave.
    let (name, text, listener) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*listener.cast::<Listener>()) };
    let message = format!("{}: {}", name.unwrap_or(c"").to_string_lossy(), text.unwrap_or(c"").to_string_lossy());
    // A panic has been reported by now, and must not unwind into the layer.
    _ = catch_unwind(AssertUnwindSafe(|| listener(&message)));
    vk::FALSE
}

impl Loaded {
    pub(crate) fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: every child of the instance holds this value, so none is left.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                let debug = ext::debug_utils::Instance::new(&self.entry, &self.raw);
                debug.destroy_debug_utils_messenger(self.messenger, None);
            }
            one_at_a_time(|| self.raw.destroy_instance(None));
        }
    }
}
