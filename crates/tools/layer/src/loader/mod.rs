//! The loader's protocol: negotiation, the chains of instances and devices, and finding a handle's owner.

mod hooks;
mod instance;
mod link;

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::{Arc, PoisonError, RwLock};

use ash::{ext, khr, vk};

pub(crate) use self::instance::Instance;
use self::link::{DeviceLink, INTERFACE_VERSION, Negotiation};
use crate::abilities::Abilities;
use crate::call;
use crate::device::Device;

static INSTANCES: Owners<Instance> = Owners(RwLock::new(Vec::new()));
static DEVICES: Owners<Device> = Owners(RwLock::new(Vec::new()));

/// Instances or devices, by the loader's dispatch table, to which each of their dispatchable handles points first.
struct Owners<T>(RwLock<Vec<(usize, Arc<T>)>>);

impl<T> Owners<T> {
    unsafe fn key(handle: impl vk::Handle) -> Option<usize> {
        // SAFETY: the handle is null or live.
        unsafe { (handle.as_raw() as usize as *const usize).as_ref().copied() }
    }

    unsafe fn get(&self, handle: impl vk::Handle) -> Option<Arc<T>> {
        // SAFETY: the caller's.
        let key = unsafe { Self::key(handle) }?;
        let owners = self.0.read().unwrap_or_else(PoisonError::into_inner);
        owners.iter().find(|(known, _)| *known == key).map(|(_, owner)| Arc::clone(owner))
    }

    unsafe fn insert(&self, handle: impl vk::Handle, owner: T) {
        // SAFETY: the caller's.
        let entry = unsafe { Self::key(handle) }.map(|key| (key, Arc::new(owner)));
        self.0.write().unwrap_or_else(PoisonError::into_inner).extend(entry);
    }

    unsafe fn remove(&self, handle: impl vk::Handle) -> Option<Arc<T>> {
        // SAFETY: the caller's.
        let key = unsafe { Self::key(handle) }?;
        let mut owners = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let index = owners.iter().position(|(known, _)| *known == key)?;
        let (_, owner) = owners.swap_remove(index);
        // The loader unloads the library with its last instance, and nothing frees a static then.
        owners.shrink_to_fit();
        Some(owner)
    }
}

/// The device of a live device, queue or command buffer.
pub(crate) unsafe fn device_of(handle: impl vk::Handle) -> Option<Arc<Device>> {
    // SAFETY: the caller's.
    unsafe { DEVICES.get(handle) }
}

/// A device's commands in the next layer, or in the driver.
pub(crate) struct Next {
    get_proc_addr: vk::PFN_vkGetDeviceProcAddr,
    pub(crate) v1_0: ash::DeviceFnV1_0,
    pub(crate) v1_2: ash::DeviceFnV1_2,
    pub(crate) v1_3: ash::DeviceFnV1_3,
    pub(crate) debug_utils: ext::debug_utils::DeviceFn,
    pub(crate) host_copy: ext::host_image_copy::DeviceFn,
    pub(crate) ray_tracing: khr::ray_tracing_pipeline::DeviceFn,
    pub(crate) shader_object: ext::shader_object::DeviceFn,
    pub(crate) swapchain: khr::swapchain::DeviceFn,
}

impl Next {
    unsafe fn load(link: &DeviceLink, instance: vk::Instance, device: vk::Device) -> Self {
        let address =
            |function: vk::PFN_vkVoidFunction| function.map_or(std::ptr::null(), |found| found as *const c_void);
        // A command has the name of whichever version or extension the device has it from.
        let load = |name: &CStr| {
            let stem = hooks::stem(name);
            let mut names =
                [&b""[..], b"KHR", b"EXT"].into_iter().filter_map(|end| CString::new([stem, end].concat()).ok());
            // SAFETY: the caller's.
            address(names.find_map(|name| unsafe { (link.get_device_proc_addr)(device, name.as_ptr()) }))
        };
        // Its commands belong to an extension of the instance, which is where older loaders keep them.
        let load_debug_utils = |name: &CStr| match load(name) {
            // SAFETY: the caller's.
            missing if missing.is_null() => address(unsafe { (link.get_instance_proc_addr)(instance, name.as_ptr()) }),
            found => found,
        };
        Self {
            get_proc_addr: link.get_device_proc_addr,
            v1_0: ash::DeviceFnV1_0::load(load),
            v1_2: ash::DeviceFnV1_2::load(load),
            v1_3: ash::DeviceFnV1_3::load(load),
            debug_utils: ext::debug_utils::DeviceFn::load(load_debug_utils),
            host_copy: ext::host_image_copy::DeviceFn::load(load),
            ray_tracing: khr::ray_tracing_pipeline::DeviceFn::load(load),
            shader_object: ext::shader_object::DeviceFn::load(load),
            swapchain: khr::swapchain::DeviceFn::load(load),
        }
    }
}

/// The one function that the library exports.
#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
unsafe extern "system" fn negotiate(negotiation: *mut Negotiation) -> vk::Result {
    // SAFETY: the loader passes its structure.
    match unsafe { negotiation.as_mut() } {
        Some(negotiation) if negotiation.is_acceptable() => {
            negotiation.version = INTERFACE_VERSION;
            negotiation.get_instance_proc_addr = Some(get_instance_proc_addr);
            negotiation.get_device_proc_addr = Some(get_device_proc_addr);
            // The loader then takes unknown commands of physical devices straight to the next layer.
            negotiation.get_physical_device_proc_addr = None;
            vk::Result::SUCCESS
        }
        _ => vk::Result::ERROR_INITIALIZATION_FAILED,
    }
}

unsafe extern "system" fn get_instance_proc_addr(handle: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the loader's arguments.
    unsafe {
        let text = CStr::from_ptr(name);
        hooks::of_chain(text).or_else(|| {
            let next = (INSTANCES.get(handle)?.get_proc_addr)(handle, name)?;
            hooks::of_instance(text).or_else(|| hooks::of_device(text)).or(Some(next))
        })
    }
}

/// A command that the layer does not hook goes straight to the next, at no cost. One that the next lacks stays absent.
unsafe extern "system" fn get_device_proc_addr(handle: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the loader's arguments.
    unsafe {
        let next = (DEVICES.get(handle)?.next.get_proc_addr)(handle, name)?;
        hooks::of_device(CStr::from_ptr(name)).or(Some(next))
    }
}

unsafe extern "system" fn create_device(
    adapter: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    // SAFETY: the loader's arguments. The function of that name has that type.
    unsafe {
        let (Some(instance), Some(link)) = (INSTANCES.get(adapter), DeviceLink::take((*info).p_next)) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let Some(create) = (link.get_instance_proc_addr)(instance.next.handle(), c"vkCreateDevice".as_ptr()) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let Some(abilities) = call::guarded(|| Abilities::read(&instance, adapter, &*info)) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let create = std::mem::transmute::<hooks::Function, vk::PFN_vkCreateDevice>(create);
        let result = create(adapter, info, allocator, device);
        if result == vk::Result::SUCCESS {
            let next = Next::load(&link, instance.next.handle(), *device);
            DEVICES.insert(*device, Device::new(next, Arc::clone(&instance.reporter), abilities));
        }
        result
    }
}

unsafe extern "system" fn destroy_device(handle: vk::Device, allocator: *const vk::AllocationCallbacks<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        if let Some(device) = DEVICES.remove(handle) {
            (device.next.v1_0.destroy_device)(handle, allocator);
        }
    }
}
