//! Render passes, which change the layouts of their attachments.

use std::sync::Arc;

use ash::vk;
use scoria_interface::copy::{Aspects, Form};
use scoria_interface::sync::{Claim, ImageLayout, Scope, Subresources};

use super::barriers::Masks;
use super::recording::Effects;
use crate::call::{self, Call};
use crate::device::Device;
use crate::raw::{self, Allocator, find};
use crate::resources::View;

pub(crate) struct RenderPass(Vec<Attachment>);

/// Its initial and its final layout.
struct Attachment {
    layouts: [vk::ImageLayout; 2],
    stencil_layouts: [vk::ImageLayout; 2],
}

pub(crate) struct Framebuffer {
    /// Empty if the views are given when a pass begins.
    views: Vec<Option<Arc<View>>>,
    layers: u32,
}

fn check_dependency(call: &mut Call<'_>, index: usize, scope: Scope, masks: &Masks) {
    for finding in masks.check(scope) {
        call.report(&format!("pDependencies[{index}]"), &[], [finding]);
    }
}

pub(crate) unsafe extern "system" fn create(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo<'_>,
    allocator: Allocator<'_>,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    let attachment = |given: &vk::AttachmentDescription| {
        let layouts = [given.initial_layout, given.final_layout];
        Attachment { layouts, stencil_layouts: layouts }
    };
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let check = |call: &mut Call<'_>| {
            for (index, given) in raw::slice((*info).p_dependencies, (*info).dependency_count).iter().enumerate() {
                let stages = [given.src_stage_mask, given.dst_stage_mask];
                let masks = Masks::original(stages, [given.src_access_mask, given.dst_access_mask]);
                check_dependency(call, index, Scope::Dependency, &masks);
            }
            RenderPass(raw::slice((*info).p_attachments, (*info).attachment_count).iter().map(attachment).collect())
        };
        let outcome = call::intercept(
            handle,
            "vkCreateRenderPass",
            check,
            |next| (next.v1_0.create_render_pass)(handle, info, allocator, pass),
            |device, made| device.objects.render_passes.insert(*pass, made),
        );
        call::clear_if_refused(outcome, pass, 1)
    }
}

pub(crate) unsafe extern "system" fn create2(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo2<'_>,
    allocator: Allocator<'_>,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let attachment = |given: &vk::AttachmentDescription2<'_>| {
            let layouts = [given.initial_layout, given.final_layout];
            let stencil = find::<vk::AttachmentDescriptionStencilLayout<'_>>(given.p_next);
            let stencil_layouts = stencil.map_or(layouts, |own| [own.stencil_initial_layout, own.stencil_final_layout]);
            Attachment { layouts, stencil_layouts }
        };
        let check = |call: &mut Call<'_>| {
            for (index, given) in raw::slice((*info).p_dependencies, (*info).dependency_count).iter().enumerate() {
                // A barrier in the chain takes the place of the masks.
                if find::<vk::MemoryBarrier2<'_>>(given.p_next).is_none() {
                    let stages = [given.src_stage_mask, given.dst_stage_mask];
                    let masks = Masks::original(stages, [given.src_access_mask, given.dst_access_mask]);
                    check_dependency(call, index, Scope::SecondDependency, &masks);
                }
            }
            RenderPass(raw::slice((*info).p_attachments, (*info).attachment_count).iter().map(attachment).collect())
        };
        let outcome = call::intercept(
            handle,
            "vkCreateRenderPass2",
            check,
            |next| (next.v1_2.create_render_pass2)(handle, info, allocator, pass),
            |device, made| device.objects.render_passes.insert(*pass, made),
        );
        call::clear_if_refused(outcome, pass, 1)
    }
}

pub(crate) unsafe extern "system" fn destroy(handle: vk::Device, pass: vk::RenderPass, allocator: Allocator<'_>) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            pass,
            |device| &device.objects.render_passes,
            |next| (next.v1_0.destroy_render_pass)(handle, pass, allocator),
        );
    }
}

fn views(device: &Device, handles: &[vk::ImageView]) -> Vec<Option<Arc<View>>> {
    handles.iter().map(|&view| device.objects.views.get(view)).collect()
}

pub(crate) unsafe extern "system" fn create_framebuffer(
    handle: vk::Device,
    info: *const vk::FramebufferCreateInfo<'_>,
    allocator: Allocator<'_>,
    framebuffer: *mut vk::Framebuffer,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            let info = &*info;
            let count =
                if info.flags.contains(vk::FramebufferCreateFlags::IMAGELESS) { 0 } else { info.attachment_count };
            let views = views(device, raw::slice(info.p_attachments, count));
            device.objects.framebuffers.insert(*framebuffer, Framebuffer { views, layers: info.layers });
        };
        call::observe(handle, |next| (next.v1_0.create_framebuffer)(handle, info, allocator, framebuffer), note)
    }
}

pub(crate) unsafe extern "system" fn destroy_framebuffer(
    handle: vk::Device,
    framebuffer: vk::Framebuffer,
    allocator: Allocator<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        call::destroy(
            handle,
            framebuffer,
            |device| &device.objects.framebuffers,
            |next| (next.v1_0.destroy_framebuffer)(handle, framebuffer, allocator),
        );
    }
}

/// The final layouts are set at once: nothing inside a pass can copy, or change a layout.
unsafe fn record(call: &mut Call<'_>, commands: vk::CommandBuffer, info: &vk::RenderPassBeginInfo<'_>, form: Form) {
    let objects = &call.device.objects;
    let (Some(pass), Some(framebuffer)) =
        (objects.render_passes.get(info.render_pass), objects.framebuffers.get(info.framebuffer))
    else {
        return;
    };
    // SAFETY: the caller's.
    let given = unsafe {
        let given = find::<vk::RenderPassAttachmentBeginInfo<'_>>(info.p_next);
        views(call.device, given.map_or(&[], |given| raw::slice(given.p_attachments, given.attachment_count)))
    };
    let mut effects = Effects::default();
    for (attachment, view) in pass.0.iter().zip(framebuffer.views.iter().chain(&given)) {
        let Some(View { image, range }) = view.as_deref() else { continue };
        // Which of the layers beyond the framebuffer's change depends on the views of the subpasses.
        let is_known =
            (range.layers.start..range.layers.end.min(image.described.layers)).len() <= framebuffer.layers as usize;
        // A pass changes both depth and stencil, whichever of them the view has.
        let parts =
            [(Aspects(!Aspects::STENCIL.0), attachment.layouts), (Aspects::STENCIL, attachment.stencil_layouts)];
        for (aspects, layouts) in parts {
            let [initial, last] = layouts.map(|layout| ImageLayout(layout.as_raw()));
            let (history, range) = (effects.of(image), Subresources { aspects, ..range.clone() });
            if is_known {
                history.claim(&image.described, &range, Claim::of_attachment(form, initial));
            }
            history.set(&image.described, &range, is_known.then_some(last));
        }
    }
    effects.record(call, commands);
}

pub(crate) unsafe extern "system" fn begin(
    commands: vk::CommandBuffer,
    info: *const vk::RenderPassBeginInfo<'_>,
    contents: vk::SubpassContents,
) {
    // SAFETY: the application's arguments.
    unsafe {
        call::check(
            commands,
            "vkCmdBeginRenderPass",
            |call| record(call, commands, &*info, Form::Original),
            |next| (next.v1_0.cmd_begin_render_pass)(commands, info, contents),
        );
    }
}

pub(crate) unsafe extern "system" fn begin2(
    commands: vk::CommandBuffer,
    info: *const vk::RenderPassBeginInfo<'_>,
    subpass: *const vk::SubpassBeginInfo<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        call::check(
            commands,
            "vkCmdBeginRenderPass2",
            |call| record(call, commands, &*info, Form::Second),
            |next| (next.v1_2.cmd_begin_render_pass2)(commands, info, subpass),
        );
    }
}
