//! The escape hatch: the Vulkan handles behind this library's objects, for what it does not do itself.
//!
//! They are plain numbers, so that any binding can take them (with `ash`, through `Handle::from_raw`). Getting one is
//! safe, and using one is not: it lasts only as long as its object, it must not be destroyed, and an image must be left
//! in its [resting layout](TextureHandles::layout).

use ash::vk::Handle;

use crate::{Buffer, CommandList, Device, Texture};

/// The handles of a [`Device`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DeviceHandles {
    /// The `VkInstance`, which is for Vulkan 1.3.
    pub instance: u64,
    /// The `VkPhysicalDevice`.
    pub physical_device: u64,
    /// The `VkDevice`.
    pub device: u64,
    /// The family of its one queue.
    pub queue_family: u32,
}

/// The handles of a [`Texture`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextureHandles {
    /// The `VkImage`.
    pub image: u64,
    /// A `VkImageView` of all of it.
    pub view: u64,
    /// The `VkImageLayout` that it has between submissions, once one has been made since its creation.
    pub layout: i32,
}

/// The handles of a device.
pub fn device(device: &Device) -> DeviceHandles {
    let (context, physical) = (device.context(), &device.adapter().0);
    DeviceHandles {
        instance: physical.instance.raw.handle().as_raw(),
        physical_device: physical.raw.as_raw(),
        device: context.raw.handle().as_raw(),
        queue_family: context.queue_family,
    }
}

/// The `VkBuffer` of a buffer.
pub fn buffer(buffer: &Buffer) -> u64 {
    buffer.0.raw.as_raw()
}

/// The handles of a texture.
pub fn texture(texture: &Texture) -> TextureHandles {
    let image = texture.image();
    TextureHandles {
        image: image.raw.as_raw(),
        view: texture.as_ref().0.raw.as_raw(),
        layout: image.resting_layout().as_raw(),
    }
}

/// Calls `record` with the list's `VkCommandBuffer`, outside any pass and with every image in its resting layout.
///
/// What it records is ordered against the list's other commands. The list does not keep alive what that uses.
pub fn record<R>(list: &mut CommandList, record: impl FnOnce(u64) -> R) -> R {
    record(list.0.start_foreign_command().as_raw())
}

/// Calls `work` with the device's `VkQueue`, which no other thread uses meanwhile. It must not call this library.
pub fn with_queue<R>(device: &Device, work: impl FnOnce(u64) -> R) -> R {
    work(device.queue().raw.as_raw())
}
