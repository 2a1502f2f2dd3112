//! Buffers, images, views and swapchains, as the rules of copies and layouts see them.

use std::sync::{Arc, Mutex};

use ash::vk::{self, Handle};
use scoria_interface::copy::{self, Aspects, Format, Usage};
use scoria_interface::sync::{History, ImageLayout, Subresources};

use crate::call;
use crate::device::Device;
use crate::raw::{self, Allocator, find};

/// An image of a format that the rules know. The layer has no record of any other, and says nothing about it.
pub(crate) struct Image {
    pub(crate) described: copy::Image,
    pub(crate) reach: Reach,
    /// Its layouts after all that has been submitted.
    pub(crate) submitted: Mutex<History>,
    swapchain: vk::SwapchainKHR,
}

/// How far an image's layouts can be followed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Device,
    /// Another image or another process may change them between submissions.
    CommandBuffer,
    /// Each slice of a 3D image may have its own.
    Nowhere,
}

pub(crate) struct View {
    pub(crate) image: Arc<Image>,
    pub(crate) range: Subresources,
}

impl Image {
    fn new(described: copy::Image, reach: Reach, layout: vk::ImageLayout, swapchain: vk::SwapchainKHR) -> Self {
        let mut submitted = History::default();
        submitted.set(&described, &Subresources::ALL, Some(ImageLayout(layout.as_raw())));
        Self { described, reach, submitted: Mutex::new(submitted), swapchain }
    }

    pub(crate) fn handle(&self) -> vk::Image {
        vk::Image::from_raw(self.described.handle)
    }
}

pub(crate) fn subresources(range: &vk::ImageSubresourceRange) -> Subresources {
    Subresources {
        aspects: Aspects(range.aspect_mask.as_raw()),
        mips: range.base_mip_level..range.base_mip_level.saturating_add(range.level_count),
        layers: range.base_array_layer..range.base_array_layer.saturating_add(range.layer_count),
    }
}

/// Buffers and images have the transfer usages in the same bits. With no bits, a structure that the layer does not know
/// gives the usage.
fn usage(bits: u64) -> Usage {
    if bits == 0 { Usage::BOTH } else { Usage { is_source: bits & 1 != 0, is_destination: bits & 2 != 0 } }
}

pub(crate) unsafe extern "system" fn create_buffer(
    handle: vk::Device,
    info: *const vk::BufferCreateInfo<'_>,
    allocator: Allocator<'_>,
    buffer: *mut vk::Buffer,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            let wide = find::<vk::BufferUsageFlags2CreateInfoKHR<'_>>((*info).p_next);
            let usage = usage(wide.map_or((*info).usage.as_raw().into(), |wide| wide.usage.as_raw()));
            device
                .objects
                .buffers
                .insert(*buffer, copy::Buffer { handle: (*buffer).as_raw(), size: (*info).size, usage });
        };
        call::observe(handle, |next| (next.v1_0.create_buffer)(handle, info, allocator, buffer), note)
    }
}

pub(crate) unsafe extern "system" fn destroy_buffer(handle: vk::Device, buffer: vk::Buffer, allocator: Allocator<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            buffer,
            |device| &device.objects.buffers,
            |next| (next.v1_0.destroy_buffer)(handle, buffer, allocator),
        );
    }
}

pub(crate) unsafe extern "system" fn create_image(
    handle: vk::Device,
    info: *const vk::ImageCreateInfo<'_>,
    allocator: Allocator<'_>,
    image: *mut vk::Image,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            if let Some(described) = describe_image(*image, &*info) {
                device.objects.images.insert(*image, described);
            }
        };
        call::observe(handle, |next| (next.v1_0.create_image)(handle, info, allocator, image), note)
    }
}

unsafe fn describe_image(handle: vk::Image, info: &vk::ImageCreateInfo<'_>) -> Option<Image> {
    const SHARED: [vk::StructureType; 3] = [
        vk::StructureType::EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
        vk::StructureType::EXTERNAL_MEMORY_IMAGE_CREATE_INFO_NV,
        vk::StructureType::IMAGE_SWAPCHAIN_CREATE_INFO_KHR,
    ];
    // SAFETY: the caller's.
    let (stencil, is_shared) = unsafe {
        let stencil = find::<vk::ImageStencilUsageCreateInfo<'_>>(info.p_next);
        (stencil, raw::chain(info.p_next).any(|(tag, _)| SHARED.contains(&tag)))
    };
    let usages = info.usage | stencil.map(|stencil| stencil.stencil_usage).unwrap_or_default();
    let described = copy::Image {
        handle: handle.as_raw(),
        dimensions: info.image_type.as_raw() as u32 + 1,
        format: Format::from_vulkan(info.format.as_raw())?,
        extent: [info.extent.width, info.extent.height, info.extent.depth],
        mips: info.mip_levels,
        layers: info.array_layers,
        samples: info.samples.as_raw(),
        usage: usage(usages.as_raw().into()),
    };
    let reach = match info.flags {
        flags if flags.contains(vk::ImageCreateFlags::TYPE_2D_ARRAY_COMPATIBLE) => Reach::Nowhere,
        flags if flags.contains(vk::ImageCreateFlags::ALIAS) || is_shared => Reach::CommandBuffer,
        _ => Reach::Device,
    };
    Some(Image::new(described, reach, info.initial_layout, vk::SwapchainKHR::null()))
}

pub(crate) unsafe extern "system" fn destroy_image(handle: vk::Device, image: vk::Image, allocator: Allocator<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            image,
            |device| &device.objects.images,
            |next| (next.v1_0.destroy_image)(handle, image, allocator),
        );
    }
}

pub(crate) unsafe extern "system" fn create_view(
    handle: vk::Device,
    info: *const vk::ImageViewCreateInfo<'_>,
    allocator: Allocator<'_>,
    view: *mut vk::ImageView,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            if let Some(image) = device.objects.images.get((*info).image) {
                device.objects.views.insert(*view, View { image, range: subresources(&(*info).subresource_range) });
            }
        };
        call::observe(handle, |next| (next.v1_0.create_image_view)(handle, info, allocator, view), note)
    }
}

pub(crate) unsafe extern "system" fn destroy_view(handle: vk::Device, view: vk::ImageView, allocator: Allocator<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            view,
            |device| &device.objects.views,
            |next| (next.v1_0.destroy_image_view)(handle, view, allocator),
        );
    }
}

pub(crate) unsafe extern "system" fn create_swapchain(
    handle: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
    allocator: Allocator<'_>,
    swapchain: *mut vk::SwapchainKHR,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            let info = &*info;
            let Some(format) = Format::from_vulkan(info.image_format.as_raw()) else { return };
            let extent = [info.image_extent.width, info.image_extent.height, 1];
            let (layers, usage) = (info.image_array_layers, usage(info.image_usage.as_raw().into()));
            let images = copy::Image { handle: 0, dimensions: 2, format, extent, mips: 1, layers, samples: 1, usage };
            device.objects.swapchains.insert(*swapchain, images);
        };
        call::observe(handle, |next| (next.swapchain.create_swapchain_khr)(handle, info, allocator, swapchain), note)
    }
}

pub(crate) unsafe extern "system" fn get_swapchain_images(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    count: *mut u32,
    images: *mut vk::Image,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handles that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            let Some(each) = device.objects.swapchains.get(swapchain) else { return };
            for &image in raw::slice(images, *count) {
                let mut reach = Reach::Device;
                match device.objects.images.get(image) {
                    Some(known) if known.swapchain == swapchain => continue,
                    // A new swapchain may take over the images of an old one, in any layout.
                    Some(_) => reach = Reach::CommandBuffer,
                    None => {}
                }
                let described = copy::Image { handle: image.as_raw(), ..*each };
                device
                    .objects
                    .images
                    .insert(image, Image::new(described, reach, vk::ImageLayout::UNDEFINED, swapchain));
            }
        };
        call::observe(handle, |next| (next.swapchain.get_swapchain_images_khr)(handle, swapchain, count, images), note)
    }
}

pub(crate) unsafe extern "system" fn destroy_swapchain(
    handle: vk::Device,
    swapchain: vk::SwapchainKHR,
    allocator: Allocator<'_>,
) {
    let forget = |call: &mut call::Call<'_>| {
        let objects = &call.device.objects;
        objects.swapchains.remove(swapchain);
        if !swapchain.is_null() {
            call.device.forget_all::<vk::Image, _>(&objects.images, |image| image.swapchain == swapchain);
        }
    };
    // SAFETY: the application's arguments.
    unsafe {
        call::check(handle, "", forget, |next| (next.swapchain.destroy_swapchain_khr)(handle, swapchain, allocator))
    }
}
