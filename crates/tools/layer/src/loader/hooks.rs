//! The commands that the layer intercepts.

use std::ffi::CStr;

use ash::vk;

use super::instance;
use crate::commands::{barriers, copies, recording, render_passes, submission};
use crate::shaders::{layouts, modules, objects, pipelines};
use crate::{device, resources};

/// A function of any type, as the loader passes it.
pub(super) type Function = unsafe extern "system" fn();

/// A command's name without `KHR` or `EXT`, which is the same before and after it joins core Vulkan.
pub(super) fn stem(name: &CStr) -> &[u8] {
    let name = name.to_bytes();
    name.strip_suffix(b"KHR").or(name.strip_suffix(b"EXT")).unwrap_or(name)
}

/// Declares a function that finds hooks by name. Each command is given by its type, which holds its name.
macro_rules! hooks {
    ($(#[$doc:meta])* fn $finder:ident { $($command:ident => $hook:path,)* }) => {
        $(#[$doc])*
        pub(super) fn $finder(name: &CStr) -> Option<Function> {
            let wanted = stem(name);
            $(
                let known = stringify!($command).trim_start_matches("PFN_");
                if known.trim_end_matches("KHR").trim_end_matches("EXT").as_bytes() == wanted {
                    // SAFETY: the caller casts it back to the command's type, which it is here checked to have.
                    return Some(unsafe { std::mem::transmute::<vk::$command, Function>($hook) });
                }
            )*
            None
        }
    };
}

hooks! {
    /// Those that the loader asks for while it builds a chain, before there is an instance to ask.
    fn of_chain {
        PFN_vkGetInstanceProcAddr => super::get_instance_proc_addr,
        PFN_vkCreateInstance => instance::create,
        PFN_vkCreateDevice => super::create_device,
    }
}

hooks! {
    fn of_instance {
        PFN_vkDestroyInstance => instance::destroy,
        PFN_vkCreateDebugUtilsMessengerEXT => instance::create_messenger,
        PFN_vkDestroyDebugUtilsMessengerEXT => instance::destroy_messenger,
    }
}

hooks! {
    fn of_device {
        PFN_vkGetDeviceProcAddr => super::get_device_proc_addr,
        PFN_vkDestroyDevice => super::destroy_device,
        PFN_vkSetDebugUtilsObjectNameEXT => device::set_object_name,

        PFN_vkCreateShaderModule => modules::create,
        PFN_vkDestroyShaderModule => modules::destroy,
        PFN_vkCreateDescriptorSetLayout => layouts::create_set_layout,
        PFN_vkDestroyDescriptorSetLayout => layouts::destroy_set_layout,
        PFN_vkCreatePipelineLayout => layouts::create,
        PFN_vkDestroyPipelineLayout => layouts::destroy,
        PFN_vkCreateComputePipelines => pipelines::create_compute,
        PFN_vkCreateGraphicsPipelines => pipelines::create_graphics,
        PFN_vkCreateRayTracingPipelinesKHR => pipelines::create_ray_tracing,
        PFN_vkDestroyPipeline => pipelines::destroy,
        PFN_vkCreateShadersEXT => objects::create,

        PFN_vkCreateBuffer => resources::create_buffer,
        PFN_vkDestroyBuffer => resources::destroy_buffer,
        PFN_vkCreateImage => resources::create_image,
        PFN_vkDestroyImage => resources::destroy_image,
        PFN_vkCreateImageView => resources::create_view,
        PFN_vkDestroyImageView => resources::destroy_view,
        PFN_vkCreateSwapchainKHR => resources::create_swapchain,
        PFN_vkGetSwapchainImagesKHR => resources::get_swapchain_images,
        PFN_vkDestroySwapchainKHR => resources::destroy_swapchain,

        PFN_vkAllocateCommandBuffers => recording::allocate,
        PFN_vkFreeCommandBuffers => recording::free,
        PFN_vkDestroyCommandPool => recording::destroy_pool,
        PFN_vkBeginCommandBuffer => recording::begin,
        PFN_vkCmdExecuteCommands => recording::execute,

        PFN_vkCmdCopyBuffer => copies::copy_buffer,
        PFN_vkCmdCopyBuffer2 => copies::copy_buffer2,
        PFN_vkCmdCopyImage => copies::copy_image,
        PFN_vkCmdCopyImage2 => copies::copy_image2,
        PFN_vkCmdCopyBufferToImage => copies::copy_buffer_to_image,
        PFN_vkCmdCopyBufferToImage2 => copies::copy_buffer_to_image2,
        PFN_vkCmdCopyImageToBuffer => copies::copy_image_to_buffer,
        PFN_vkCmdCopyImageToBuffer2 => copies::copy_image_to_buffer2,
        PFN_vkCmdResolveImage => copies::resolve_image,
        PFN_vkCmdResolveImage2 => copies::resolve_image2,
        PFN_vkCmdBlitImage => copies::blit_image,
        PFN_vkCmdBlitImage2 => copies::blit_image2,

        PFN_vkCmdPipelineBarrier => barriers::pipeline_barrier,
        PFN_vkCmdPipelineBarrier2 => barriers::pipeline_barrier2,
        PFN_vkCmdWaitEvents => barriers::wait_events,
        PFN_vkCmdWaitEvents2 => barriers::wait_events2,
        PFN_vkTransitionImageLayoutEXT => barriers::transition_on_host,

        PFN_vkCreateRenderPass => render_passes::create,
        PFN_vkCreateRenderPass2 => render_passes::create2,
        PFN_vkDestroyRenderPass => render_passes::destroy,
        PFN_vkCreateFramebuffer => render_passes::create_framebuffer,
        PFN_vkDestroyFramebuffer => render_passes::destroy_framebuffer,
        PFN_vkCmdBeginRenderPass => render_passes::begin,
        PFN_vkCmdBeginRenderPass2 => render_passes::begin2,

        PFN_vkQueueSubmit => submission::submit,
        PFN_vkQueueSubmit2 => submission::submit2,
        PFN_vkCreateSemaphore => submission::create_semaphore,
        PFN_vkSignalSemaphore => submission::signal_semaphore,
        PFN_vkDestroySemaphore => submission::destroy_semaphore,
    }
}
