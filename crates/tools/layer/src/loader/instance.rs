//! Instances, and their messengers.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ash::{ext, vk};

use super::link::InstanceLink;
use super::{INSTANCES, hooks};
use crate::call;
use crate::report::Reporter;
use crate::settings::Settings;

pub(crate) struct Instance {
    pub(super) get_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    /// The instance's commands in the next layer.
    pub(crate) next: ash::Instance,
    debug_utils: ext::debug_utils::InstanceFn,
    /// The version of Vulkan that the application is written for.
    pub(crate) version: u32,
    pub(super) reporter: Arc<Reporter>,
}

pub(super) unsafe extern "system" fn create(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: the loader's arguments. The function of that name has that type.
    unsafe {
        let Some(InstanceLink { get_instance_proc_addr: get_proc_addr }) = InstanceLink::take((*info).p_next) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let create = get_proc_addr(vk::Instance::null(), c"vkCreateInstance".as_ptr());
        let (Some(create), Some(settings)) = (create, call::guarded(|| Settings::read((*info).p_next))) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let result =
            std::mem::transmute::<hooks::Function, vk::PFN_vkCreateInstance>(create)(info, allocator, instance);
        if result == vk::Result::SUCCESS {
            let handle = *instance;
            let load = |name: &CStr| {
                get_proc_addr(handle, name.as_ptr()).map_or(std::ptr::null(), |found| found as *const c_void)
            };
            let made = Instance {
                get_proc_addr,
                next: ash::Instance::load_with(load, handle),
                debug_utils: ext::debug_utils::InstanceFn::load(load),
                version: (*info).p_application_info.as_ref().map_or(0, |application| application.api_version),
                reporter: Arc::new(Reporter::new(settings)),
            };
            INSTANCES.insert(handle, made);
        }
        result
    }
}

pub(super) unsafe extern "system" fn destroy(handle: vk::Instance, allocator: *const vk::AllocationCallbacks<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        if let Some(instance) = INSTANCES.remove(handle) {
            (instance.next.fp_v1_0().destroy_instance)(handle, allocator);
        }
    }
}

pub(super) unsafe extern "system" fn create_messenger(
    handle: vk::Instance,
    info: *const vk::DebugUtilsMessengerCreateInfoEXT<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    messenger: *mut vk::DebugUtilsMessengerEXT,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        let Some(instance) = INSTANCES.get(handle) else { return vk::Result::ERROR_INITIALIZATION_FAILED };
        let result = (instance.debug_utils.create_debug_utils_messenger_ext)(handle, info, allocator, messenger);
        if result == vk::Result::SUCCESS {
            instance.reporter.add(*messenger, &*info);
        }
        result
    }
}

pub(super) unsafe extern "system" fn destroy_messenger(
    handle: vk::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        if let Some(instance) = INSTANCES.get(handle) {
            instance.reporter.remove(messenger);
            (instance.debug_utils.destroy_debug_utils_messenger_ext)(handle, messenger, allocator);
        }
    }
}
