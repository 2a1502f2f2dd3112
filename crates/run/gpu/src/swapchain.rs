//! Showing textures in a window.
//!
//! The swapchain's images never reach the user, who could keep one past its presentation or past a resize. A frame is
//! drawn to an ordinary texture and copied, which costs one blit.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::device::{Context, Presentation};
use crate::{CommandList, Device, Error, Feature, Fence, Result, Texture};

/// How many frames the host may be ahead of the GPU.
const FRAMES_IN_FLIGHT: usize = 2;

/// A window that textures can be shown in. It follows the window's size by itself.
pub struct Swapchain {
    device: Device,
    /// Dropped before the surface.
    chain: Option<Chain>,
    surface: Surface,
    /// For window systems that leave the size to the program.
    wanted_size: [u32; 2],
    has_vsync: bool,
    is_stale: bool,
}

opaque_debug!(Swapchain);

impl Device {
    /// Makes a swapchain for a window, such as an `Arc` of one of `winit`, which it keeps alive. `size` is the window's,
    /// in pixels. Some systems allow this only on the main thread.
    pub fn create_swapchain<W>(&self, window: W, size: [u32; 2]) -> Result<Swapchain>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        self.adapter().require(Feature::Windows, "a swapchain")?;
        let surface = Surface::new(self.context(), Box::new(window))?;
        Ok(Swapchain {
            device: self.clone(),
            chain: None,
            surface,
            wanted_size: size,
            has_vsync: true,
            is_stale: false,
        })
    }
}

impl Swapchain {
    /// The window's size in pixels, which is the best size for a frame. It is zero while the window is minimized.
    pub fn size(&self) -> Result<[u32; 2]> {
        Ok(size_within(&self.surface.capabilities()?, self.wanted_size))
    }

    /// Says that the window has a new size. Some window systems, such as Wayland, have no other way to know.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.is_stale |= std::mem::replace(&mut self.wanted_size, size) != size;
    }

    /// Sets whether frames wait for the display, as they do at first. Without that, they are shown as soon as the
    /// system allows.
    pub fn set_vsync(&mut self, has_vsync: bool) {
        self.is_stale |= std::mem::replace(&mut self.has_vsync, has_vsync) != has_vsync;
    }

    /// Shows the first mip level of a texture, stretched over the window, after all that has been submitted. Values of
    /// an `Srgb` or `Float` format are taken as linear light, and others are shown as they are.
    ///
    /// It waits while two frames are unfinished, and does nothing while the window has no area.
    pub fn present(&mut self, texture: &Texture) -> Result<()> {
        let mut list = self.device.commands()?;
        let level = list.0.presentable_level(texture)?;
        let is_srgb = texture.format().is_linear_light();
        self.is_stale |= self.chain.as_ref().is_none_or(|chain| chain.is_srgb != is_srgb);
        // A window that changes size again just after its chain is made loses this frame.
        for _ in 0..2 {
            if self.is_stale {
                self.renew(is_srgb)?;
            }
            let Some(chain) = &mut self.chain else { break };
            // Whatever fails from here on leaves an image or a semaphore in an unknown state.
            self.is_stale = true;
            if let Some((index, fits)) = chain.acquire()? {
                list.0.blit_to_window(texture, level, chain.images[index].0, chain.size);
                self.is_stale = !(chain.present(list, index)? && fits);
                break;
            }
        }
        Ok(())
    }

    fn renew(&mut self, is_srgb: bool) -> Result<()> {
        self.chain = None;
        let capabilities = self.surface.capabilities()?;
        let size = size_within(&capabilities, self.wanted_size);
        if !size.contains(&0) {
            let info = self.surface.chain_info(&capabilities, size, is_srgb, self.has_vsync)?;
            self.chain = Some(Chain::new(&self.device, &info, is_srgb)?);
        }
        Ok(())
    }
}

fn size_within(capabilities: &vk::SurfaceCapabilitiesKHR, wanted: [u32; 2]) -> [u32; 2] {
    let sides = |extent: vk::Extent2D| [extent.width, extent.height];
    let (least, most) = (sides(capabilities.min_image_extent), sides(capabilities.max_image_extent));
    match sides(capabilities.current_extent) {
        [u32::MAX, _] if wanted.contains(&0) => [0; 2],
        [u32::MAX, _] => [0, 1].map(|axis| wanted[axis].max(least[axis]).min(most[axis])),
        current => current,
    }
}

trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

struct Surface {
    context: Arc<Context>,
    functions: khr::surface::Instance,
    raw: vk::SurfaceKHR,
    _window: Box<dyn Window>,
}

impl Surface {
    fn new(context: &Arc<Context>, window: Box<dyn Window>) -> Result<Self> {
        let (physical, instance) = (context.adapter.0.raw, &context.adapter.0.instance);
        let no_handle = |error| error!(Driver, "create_swapchain: the window has no handle: {error}");
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        let is_known = ash_window::enumerate_required_extensions(display).is_ok_and(|names| {
            // SAFETY: these are the static, terminated names of extensions.
            names.iter().all(|&name| instance.has(unsafe { std::ffi::CStr::from_ptr(name) }))
        });
        ensure!(is_known, Unsupported, "create_swapchain: Vulkan cannot present to this window system");
        // SAFETY: the extensions are enabled, and the surface keeps the window, and so its handles, alive.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) };
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let surface =
            Self { context: Arc::clone(context), functions, raw: raw.map_err(Error::vulkan)?, _window: window };

        // SAFETY: the surface and the physical device are of one instance, as in the other queries.
        let can_present = unsafe {
            surface.functions.get_physical_device_surface_support(physical, context.queue_family, surface.raw)
        };
        ensure!(
            can_present.map_err(Error::vulkan)?,
            Unsupported,
            "create_swapchain: the device cannot reach the window"
        );
        Ok(surface)
    }

    fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the device supports the surface.
        unsafe { self.functions.get_physical_device_surface_capabilities(self.context.adapter.0.raw, self.raw) }
            .map_err(Error::vulkan)
    }

    fn chain_info(
        &self,
        capabilities: &vk::SurfaceCapabilitiesKHR,
        [width, height]: [u32; 2],
        is_srgb: bool,
        has_vsync: bool,
    ) -> Result<vk::SwapchainCreateInfoKHR<'static>> {
        let usage = vk::ImageUsageFlags::TRANSFER_DST;
        ensure!(capabilities.supported_usage_flags.contains(usage), Unsupported, "present: the window takes no copies");
        let most_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        let transform = match capabilities.supported_transforms {
            all if all.contains(vk::SurfaceTransformFlagsKHR::IDENTITY) => vk::SurfaceTransformFlagsKHR::IDENTITY,
            _ => capabilities.current_transform,
        };
        // The lowest bit is the one for an opaque window.
        let alpha = 1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros();
        Ok(vk::SwapchainCreateInfoKHR::default()
            .surface(self.raw)
            .min_image_count((capabilities.min_image_count + 1).min(most_images))
            .image_format(self.format(is_srgb)?)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(if has_vsync { vk::PresentModeKHR::FIFO } else { self.quickest_mode()? })
            .clipped(true))
    }

    fn format(&self, is_srgb: bool) -> Result<vk::Format> {
        use vk::Format as F;
        let wanted =
            if is_srgb { [F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB] } else { [F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM] };
        // SAFETY: the device supports the surface.
        let offered =
            unsafe { self.functions.get_physical_device_surface_formats(self.context.adapter.0.raw, self.raw) };
        let is_wanted = |offer: &vk::SurfaceFormatKHR| {
            wanted.contains(&offer.format) && offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
        };
        let found = offered.map_err(Error::vulkan)?.into_iter().find(is_wanted);
        found.map(|offer| offer.format).ok_or_else(|| error!(Unsupported, "present: the window has none of {wanted:?}"))
    }

    fn quickest_mode(&self) -> Result<vk::PresentModeKHR> {
        // SAFETY: the device supports the surface.
        let offered =
            unsafe { self.functions.get_physical_device_surface_present_modes(self.context.adapter.0.raw, self.raw) }
                .map_err(Error::vulkan)?;
        let quick = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        Ok(quick.into_iter().find(|mode| offered.contains(mode)).unwrap_or(vk::PresentModeKHR::FIFO))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its chain has been dropped, and its window is dropped after this.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

/// A Vulkan swapchain of one size and format.
struct Chain {
    device: Device,
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    size: [u32; 2],
    is_srgb: bool,
    /// Each with the semaphore that its presentation waits for.
    images: Vec<(vk::Image, vk::Semaphore)>,
    /// The semaphores that acquiring signals, oldest first, each with the frame that last waited for it.
    frames: VecDeque<(vk::Semaphore, Option<Fence>)>,
}

impl Chain {
    fn new(device: &Device, info: &vk::SwapchainCreateInfoKHR<'_>, is_srgb: bool) -> Result<Self> {
        let context = device.context();
        let functions = khr::swapchain::Device::new(&context.adapter.0.instance.raw, &context.raw);
        // SAFETY: `info` follows the surface's capabilities, and the surface has no other chain of ours.
        let raw = unsafe { functions.create_swapchain(info, None) }.map_err(Error::vulkan)?;
        let (size, images, frames) = ([info.image_extent.width, info.image_extent.height], Vec::new(), VecDeque::new());
        let mut chain = Self { device: device.clone(), functions, raw, size, is_srgb, images, frames };

        // SAFETY: a plain semaphore has no preconditions.
        let semaphore = || unsafe { context.raw.create_semaphore(&Default::default(), None) }.map_err(Error::vulkan);
        // SAFETY: the swapchain is live.
        for image in unsafe { chain.functions.get_swapchain_images(raw) }.map_err(Error::vulkan)? {
            chain.images.push((image, semaphore()?));
        }
        for _ in 0..FRAMES_IN_FLIGHT {
            chain.frames.push_back((semaphore()?, None));
        }
        Ok(chain)
    }

    /// The index of the next image, and whether the chain still fits the window well. None if it no longer fits at all.
    fn acquire(&mut self) -> Result<Option<(usize, bool)>> {
        let (semaphore, earlier) = &self.frames[0];
        earlier.as_ref().map_or(Ok(()), Fence::wait)?;
        // SAFETY: the frame that last waited for the semaphore has finished, and no other image is acquired.
        match unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, *semaphore, vk::Fence::null()) } {
            Ok((index, is_suboptimal)) => Ok(Some((index as usize, !is_suboptimal))),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(None),
            Err(result) => Err(Error::vulkan(result)),
        }
    }

    /// Submits the list that fills the acquired image, and presents it. Returns whether the chain still fits well.
    fn present(&mut self, list: CommandList, index: usize) -> Result<bool> {
        let semaphores = Presentation { acquired: self.frames[0].0, drawn: self.images[index].1 };
        self.frames[0].1 = Some(self.device.submit_recorders([list.0].into_iter().collect(), Some(semaphores))?);
        self.frames.rotate_left(1);
        let (waits, chains, indices) = ([semaphores.drawn], [self.raw], [index as u32]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&chains).image_indices(&indices);
        let queue = self.device.queue();
        // SAFETY: the queue is locked, and the submission leaves the image ready to present and signals the semaphore.
        match unsafe { self.functions.queue_present(queue.raw, &info) } {
            Ok(is_suboptimal) => Ok(!is_suboptimal),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(false),
            Err(result) => Err(Error::vulkan(result)),
        }
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        // A device that cannot be waited for is lost, and uses nothing any more.
        _ = self.device.queue().wait_idle();
        let semaphores = self.images.iter().map(|image| image.1).chain(self.frames.iter().map(|frame| frame.0));
        // SAFETY: the queue has finished with the images and the semaphores.
        unsafe {
            self.functions.destroy_swapchain(self.raw, None);
            semaphores.for_each(|semaphore| self.device.context().raw.destroy_semaphore(semaphore, None));
        }
    }
}
