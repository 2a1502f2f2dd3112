//! Image layouts, followed through barriers, render passes, command buffers and submissions.

use ash::ext;
use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage};

use super::Case;
use crate::support::{FIRST_LAYER, FORMS, Form, Gpu, Instance, Level, SCORIA, color_image, whole};

const RECORDED: &str = "vkCmdCopyImageToBuffer-srcImageLayout-00189";
const EXECUTED: &str = "UNASSIGNED-vkCmdExecuteCommands-commandBuffer-00001";
const SUBMITTED: &str = "vkCmdDraw-None-09600";

const SOURCE: Layout = Layout::TRANSFER_SRC_OPTIMAL;

/// The layout to leave an image in before it is read from `SOURCE`.
fn left_in(is_wrong: bool) -> Layout {
    if is_wrong { Layout::GENERAL } else { SOURCE }
}

fn all_of(image: vk::Image) -> (vk::Image, vk::ImageSubresourceRange) {
    (image, whole(Aspect::COLOR))
}

/// A command buffer that moves a whole image.
fn moving(gpu: &Gpu<'_>, image: vk::Image, layouts: [Layout; 2]) -> vk::CommandBuffer {
    gpu.record(|commands| gpu.transition(commands, Form::Original, all_of(image), layouts))
}

fn reading(gpu: &Gpu<'_>, image: vk::Image) -> vk::CommandBuffer {
    gpu.record(|commands| gpu.read(commands, image, FIRST_LAYER, SOURCE))
}

pub(super) fn cases() -> Vec<Case> {
    let mut cases = vec![
        Case::new(RECORDED, one_level_and_layer),
        Case::new(RECORDED, depth_apart_from_stencil),
        Case::new(RECORDED, after_an_event),
        Case::new(RECORDED, after_a_secondary),
        Case::new(EXECUTED, in_a_secondary),
        Case::new(SUBMITTED, from_preinitialized),
        Case::new(SUBMITTED, recorded_again),
        Case::new(SUBMITTED, after_the_host),
    ];
    for (form, barrier, begin) in [
        (Form::Original, "VkImageMemoryBarrier", "vkCmdBeginRenderPass-initialLayout-00900"),
        (Form::Second, "VkImageMemoryBarrier2", "vkCmdBeginRenderPass2-initialLayout-03100"),
    ] {
        cases.extend([
            Case::new(&format!("{barrier}-oldLayout-01197"), move |gpu, is_wrong| {
                let image = all_of(gpu.image(&color_image()));
                let old = if is_wrong { Layout::GENERAL } else { Layout::READ_ONLY_OPTIMAL };
                gpu.record(|commands| {
                    gpu.transition(commands, form, image, [Layout::UNDEFINED, Layout::SHADER_READ_ONLY_OPTIMAL]);
                    gpu.transition(commands, form, image, [old, SOURCE]);
                });
            }),
            Case::new(begin, move |gpu, is_wrong| around_a_pass(gpu, form, false, [left_in(is_wrong), SOURCE])),
            Case::new(RECORDED, move |gpu, is_wrong| around_a_pass(gpu, form, false, [SOURCE, left_in(is_wrong)])),
            Case::new(RECORDED, move |gpu, is_wrong| around_a_pass(gpu, form, true, [SOURCE, left_in(is_wrong)])),
        ]);
    }
    for form in FORMS {
        cases.push(Case::new(SUBMITTED, move |gpu, is_wrong| {
            let image = gpu.image(&color_image());
            let reader = reading(gpu, image);
            gpu.submit(form, &[moving(gpu, image, [Layout::UNDEFINED, left_in(is_wrong)])]).unwrap();
            _ = gpu.submit(form, &[reader]);
        }));
        cases.push(Case::new(SUBMITTED, move |gpu, is_wrong| {
            let image = gpu.image(&color_image());
            let mut buffers = [moving(gpu, image, [Layout::UNDEFINED, SOURCE]), reading(gpu, image)];
            buffers.rotate_left(is_wrong.into());
            _ = gpu.submit(form, &buffers);
        }));
    }
    cases
}

fn one_level_and_layer(gpu: &Gpu<'_>, is_wrong: bool) {
    let image = gpu.image(&color_image());
    let corner = whole(Aspect::COLOR).base_mip_level(1).base_array_layer(1);
    gpu.record(|commands| {
        gpu.transition(commands, Form::Original, all_of(image), [Layout::UNDEFINED, SOURCE]);
        gpu.transition(commands, Form::Original, (image, corner), [SOURCE, Layout::GENERAL]);
        gpu.read(commands, image, FIRST_LAYER.layer_count(2), SOURCE);
        gpu.read(commands, image, FIRST_LAYER.mip_level(1).base_array_layer(is_wrong.into()), SOURCE);
    });
}

fn depth_apart_from_stencil(gpu: &Gpu<'_>, is_wrong: bool) {
    let usage = Usage::TRANSFER_SRC | Usage::DEPTH_STENCIL_ATTACHMENT;
    let image = gpu.image(&color_image().format(vk::Format::D32_SFLOAT_S8_UINT).usage(usage));
    gpu.record(|commands| {
        let both = (image, whole(Aspect::DEPTH | Aspect::STENCIL));
        gpu.transition(commands, Form::Second, both, [Layout::UNDEFINED, Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL]);
        gpu.transition(
            commands,
            Form::Second,
            (image, whole(Aspect::STENCIL)),
            [Layout::STENCIL_READ_ONLY_OPTIMAL, SOURCE],
        );
        gpu.read(
            commands,
            image,
            FIRST_LAYER.aspect_mask(if is_wrong { Aspect::DEPTH } else { Aspect::STENCIL }),
            SOURCE,
        );
    });
}

fn after_an_event(gpu: &Gpu<'_>, is_wrong: bool) {
    let (image, range) = all_of(gpu.image(&color_image()));
    let barriers =
        [vk::ImageMemoryBarrier2::default().image(image).subresource_range(range).new_layout(left_in(is_wrong))];
    let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
    gpu.record(|commands| unsafe {
        let event = gpu.own(gpu.create_event(&Default::default(), None), ash::Device::destroy_event);
        gpu.cmd_set_event2(commands, event, &info);
        gpu.cmd_wait_events2(commands, &[event], &[info]);
        gpu.read(commands, image, FIRST_LAYER, SOURCE);
    });
}

fn after_a_secondary(gpu: &Gpu<'_>, is_wrong: bool) {
    let image = gpu.image(&color_image());
    let secondary = gpu.record_at(vk::CommandBufferLevel::SECONDARY, |commands| {
        gpu.transition(commands, Form::Original, all_of(image), [Layout::UNDEFINED, left_in(is_wrong)]);
    });
    gpu.record(|commands| {
        unsafe { gpu.cmd_execute_commands(commands, &[secondary]) };
        gpu.read(commands, image, FIRST_LAYER, SOURCE);
    });
}

fn in_a_secondary(gpu: &Gpu<'_>, is_wrong: bool) {
    let image = gpu.image(&color_image());
    let secondary =
        gpu.record_at(vk::CommandBufferLevel::SECONDARY, |commands| gpu.read(commands, image, FIRST_LAYER, SOURCE));
    gpu.record(|commands| {
        gpu.transition(commands, Form::Original, all_of(image), [Layout::UNDEFINED, left_in(is_wrong)]);
        unsafe { gpu.cmd_execute_commands(commands, &[secondary]) };
    });
}

/// The twin is a copy after a transition from `PREINITIALIZED` with an empty source access mask.
fn from_preinitialized(gpu: &Gpu<'_>, is_wrong: bool) {
    let linear = color_image().tiling(vk::ImageTiling::LINEAR).mip_levels(1).array_layers(1);
    let image = gpu.image(&linear.initial_layout(if is_wrong { Layout::UNDEFINED } else { Layout::PREINITIALIZED }));
    let commands = gpu.record(|commands| {
        gpu.transition(commands, Form::Original, all_of(image), [Layout::PREINITIALIZED, SOURCE]);
        gpu.read(commands, image, FIRST_LAYER, SOURCE);
    });
    _ = gpu.submit(Form::Original, &[commands]);
}

fn recorded_again(gpu: &Gpu<'_>, is_wrong: bool) {
    let image = gpu.image(&color_image());
    let first = moving(gpu, image, [Layout::UNDEFINED, SOURCE]);
    if is_wrong {
        gpu.record_again(first, |_| ());
    }
    _ = gpu.submit(Form::Original, &[first, reading(gpu, image)]);
}

fn after_the_host(gpu: &Gpu<'_>, is_wrong: bool) {
    let (image, range) = all_of(gpu.image(&color_image().usage(Usage::TRANSFER_SRC | Usage::HOST_TRANSFER_EXT)));
    let info = vk::HostImageLayoutTransitionInfoEXT::default().image(image).subresource_range(range);
    let device = ext::host_image_copy::Device::new(&gpu.instance.raw, gpu);
    unsafe { device.transition_image_layout(&[info.new_layout(left_in(is_wrong))]) }.unwrap();
    _ = gpu.submit(Form::Original, &[reading(gpu, image)]);
}

/// Moves an image to `SOURCE`, runs a pass on it with these initial and final layouts, and reads it.
fn around_a_pass(gpu: &Gpu<'_>, form: Form, is_imageless: bool, [initial_layout, final_layout]: [Layout; 2]) {
    let info = color_image().mip_levels(1).array_layers(1).usage(Usage::TRANSFER_SRC | Usage::COLOR_ATTACHMENT);
    let (image, range) = all_of(gpu.image(&info));
    let (format, samples) = (info.format, info.samples);
    macro_rules! create {
        ($create:ident, $info:ident, $attachment:ident) => {{
            let attachment = vk::$attachment { format, samples, initial_layout, final_layout, ..Default::default() };
            gpu.$create(&vk::$info::default().subpasses(&[Default::default()]).attachments(&[attachment]), None)
        }};
    }
    gpu.record(|commands| unsafe {
        let pass = match form {
            Form::Original => create!(create_render_pass, RenderPassCreateInfo, AttachmentDescription),
            Form::Second => create!(create_render_pass2, RenderPassCreateInfo2, AttachmentDescription2),
        };
        let pass = gpu.own(pass, ash::Device::destroy_render_pass);
        let view = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
        let view = gpu.create_image_view(&view.format(format).subresource_range(range), None);
        let (views, formats) = ([gpu.own(view, ash::Device::destroy_image_view)], [format]);
        let like = vk::FramebufferAttachmentImageInfo::default().usage(info.usage).width(16).height(16).layer_count(1);
        let like = [like.view_formats(&formats)];
        let mut likes = vk::FramebufferAttachmentsCreateInfo::default().attachment_image_infos(&like);
        let mut given = vk::RenderPassAttachmentBeginInfo::default().attachments(&views);
        let mut target =
            vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views).width(16).height(16).layers(1);
        let mut begin = vk::RenderPassBeginInfo::default()
            .render_pass(pass)
            .render_area(vk::Extent2D { width: 16, height: 16 }.into());
        if is_imageless {
            target = target.flags(vk::FramebufferCreateFlags::IMAGELESS).push_next(&mut likes);
            begin = begin.push_next(&mut given);
        }
        begin.framebuffer = gpu.own(gpu.create_framebuffer(&target, None), ash::Device::destroy_framebuffer);

        gpu.transition(commands, form, (image, range), [Layout::UNDEFINED, SOURCE]);
        match form {
            Form::Original => gpu.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE),
            Form::Second => gpu.cmd_begin_render_pass2(commands, &begin, &Default::default()),
        }
        // Otherwise the pass was refused.
        if initial_layout == SOURCE {
            gpu.cmd_end_render_pass(commands);
            gpu.read(commands, image, FIRST_LAYER, SOURCE);
        }
    });
}

#[test]
#[ignore = "needs lavapipe"]
fn the_layer_is_silent_where_it_has_lost_track() {
    let instance = Instance::new(&[SCORIA], Level::Usual, &[]);
    let gpu = instance.device();
    let is_caught =
        |info: &vk::ImageCreateInfo<'_>| gpu.submit(Form::Original, &[reading(&gpu, gpu.image(info))]).is_err();
    assert!(is_caught(&color_image()));
    assert!(!is_caught(&color_image().flags(vk::ImageCreateFlags::ALIAS)));

    // A wait for a value that nothing has promised lets later work run first.
    let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let wait_for = |semaphore, value| unsafe {
        let waits = [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).value(value)];
        let batch = vk::SubmitInfo2::default().wait_semaphore_infos(&waits);
        gpu.queue_submit2(gpu.get_device_queue(0, 0), &[batch], vk::Fence::null()).unwrap();
    };
    unsafe {
        let made = gpu.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None);
        let semaphore = gpu.own(made, ash::Device::destroy_semaphore);
        let signal =
            |value| gpu.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(value));
        signal(1).unwrap();
        wait_for(semaphore, 1);
        assert!(is_caught(&color_image()));
        wait_for(semaphore, 2);
        signal(2).unwrap();
    }
    assert!(!is_caught(&color_image()));
}
