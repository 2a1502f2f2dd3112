//! The structures that the loader shares with layers, which `ash` lacks.

use std::ffi::c_void;

use ash::vk;

use crate::raw;

/// The first version in which the layer hands over its functions, and the last so far.
pub(super) const INTERFACE_VERSION: u32 = 2;

/// `VkNegotiateLayerInterface`.
#[repr(C)]
pub(super) struct Negotiation {
    tag: u32,
    next: *mut c_void,
    pub(super) version: u32,
    pub(super) get_instance_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
    pub(super) get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
    pub(super) get_physical_device_proc_addr: Option<vk::PFN_vkGetInstanceProcAddr>,
}

impl Negotiation {
    pub(super) fn is_acceptable(&self) -> bool {
        const LAYER_NEGOTIATE_INTERFACE_STRUCT: u32 = 1;
        self.tag == LAYER_NEGOTIATE_INTERFACE_STRUCT && self.version >= INTERFACE_VERSION
    }
}

/// `VkLayerInstanceCreateInfo` or `VkLayerDeviceCreateInfo`, where it holds the links to the layers below.
#[repr(C)]
struct CreateInfo<T> {
    tag: vk::StructureType,
    next: *const c_void,
    function: u32,
    links: *const Link<T>,
}

#[repr(C)]
struct Link<T> {
    next: *const Self,
    functions: T,
}

/// The start of `VkLayerInstanceLink`, after its `pNext`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct InstanceLink {
    pub(super) get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
}

/// `VkLayerDeviceLink`, after its `pNext`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct DeviceLink {
    pub(super) get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub(super) get_device_proc_addr: vk::PFN_vkGetDeviceProcAddr,
}

impl InstanceLink {
    pub(super) unsafe fn take(chain: *const c_void) -> Option<Self> {
        // SAFETY: the caller's, and this is the link that goes with the tag.
        unsafe { take(chain, vk::StructureType::LOADER_INSTANCE_CREATE_INFO) }
    }
}

impl DeviceLink {
    pub(super) unsafe fn take(chain: *const c_void) -> Option<Self> {
        // SAFETY: the caller's, and this is the link that goes with the tag.
        unsafe { take(chain, vk::StructureType::LOADER_DEVICE_CREATE_INFO) }
    }
}

/// Takes this layer's link off the list, which leaves the next layer's at its head.
unsafe fn take<T: Copy>(chain: *const c_void, wanted: vk::StructureType) -> Option<T> {
    const LAYER_LINK_INFO: u32 = 0;
    // SAFETY: the structure is the loader's own, which it puts in the chain for layers to change.
    unsafe {
        let infos = raw::chain(chain).filter(|&(tag, _)| tag == wanted);
        let info = infos
            .map(|(_, info)| info.cast::<CreateInfo<T>>().cast_mut())
            .find(|&info| (*info).function == LAYER_LINK_INFO)?;
        let link = (*info).links.as_ref()?;
        (*info).links = link.next;
        Some(link.functions)
    }
}
