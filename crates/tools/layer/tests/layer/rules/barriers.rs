//! Access masks, against their stages.

use std::collections::BTreeSet;

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};

use super::Case;
use crate::support::{Gpu, Instance, KHRONOS, Level, SCORIA, color_image, whole};

/// Each access with its rule, a stage that makes it, and one that does not.
const ACCESSES: [(Access, &str, Stage, Stage); 18] = [
    (Access::INDIRECT_COMMAND_READ, "03900", Stage::DRAW_INDIRECT, Stage::COMPUTE_SHADER),
    (Access::INDEX_READ, "03901", Stage::INDEX_INPUT, Stage::VERTEX_ATTRIBUTE_INPUT),
    (Access::VERTEX_ATTRIBUTE_READ, "03902", Stage::VERTEX_INPUT, Stage::VERTEX_SHADER),
    (Access::INPUT_ATTACHMENT_READ, "03903", Stage::FRAGMENT_SHADER, Stage::VERTEX_SHADER),
    (Access::UNIFORM_READ, "03904", Stage::PRE_RASTERIZATION_SHADERS, Stage::VERTEX_INPUT),
    (Access::SHADER_SAMPLED_READ, "03905", Stage::ALL_GRAPHICS, Stage::ALL_TRANSFER),
    (Access::SHADER_STORAGE_READ, "03906", Stage::MESH_SHADER_EXT, Stage::COPY),
    (Access::SHADER_STORAGE_WRITE, "03907", Stage::ALL_COMMANDS, Stage::NONE),
    (Access::SHADER_READ, "07454", Stage::COMPUTE_SHADER, Stage::TOP_OF_PIPE),
    (Access::SHADER_WRITE, "03909", Stage::GEOMETRY_SHADER, Stage::BOTTOM_OF_PIPE),
    (Access::COLOR_ATTACHMENT_READ, "03910", Stage::COLOR_ATTACHMENT_OUTPUT, Stage::VERTEX_SHADER),
    (Access::COLOR_ATTACHMENT_WRITE, "03911", Stage::ALL_GRAPHICS, Stage::RESOLVE),
    (Access::DEPTH_STENCIL_ATTACHMENT_READ, "03912", Stage::EARLY_FRAGMENT_TESTS, Stage::COPY),
    (Access::DEPTH_STENCIL_ATTACHMENT_WRITE, "03913", Stage::LATE_FRAGMENT_TESTS, Stage::COLOR_ATTACHMENT_OUTPUT),
    (Access::TRANSFER_READ, "03914", Stage::BLIT, Stage::CLEAR),
    (Access::TRANSFER_WRITE, "03915", Stage::CLEAR, Stage::COMPUTE_SHADER),
    (Access::HOST_READ, "03916", Stage::HOST, Stage::ALL_COMMANDS),
    (Access::HOST_WRITE, "03917", Stage::HOST, Stage::COPY),
];

const HALVES: [&str; 2] = ["srcAccessMask", "dstAccessMask"];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (half, mask) in HALVES.into_iter().enumerate() {
        for (kind, structure) in
            ["VkMemoryBarrier2", "VkBufferMemoryBarrier2", "VkImageMemoryBarrier2"].into_iter().enumerate()
        {
            for (access, rule, maker, other) in ACCESSES {
                cases.push(Case::new(&format!("{structure}-{mask}-{rule}"), move |gpu, is_wrong| {
                    second(gpu, kind, only(half, if is_wrong { other } else { maker }), only(half, access));
                }));
            }
        }
        let access = only(half, vk::AccessFlags::SHADER_READ);
        let stages = move |is_wrong| {
            let mut stages = [vk::PipelineStageFlags::FRAGMENT_SHADER; 2];
            if is_wrong {
                stages[half] = vk::PipelineStageFlags::VERTEX_INPUT;
            }
            stages
        };
        for (kind, argument) in [mask, "pBufferMemoryBarriers", "pImageMemoryBarriers"].into_iter().enumerate() {
            for (command, waits) in [("vkCmdPipelineBarrier", false), ("vkCmdWaitEvents", true)] {
                let rule = format!("{command}-{argument}-0{}", 2815 + 2 * kind + half);
                cases.push(Case::new(&rule, move |gpu, is_wrong| original(gpu, waits, kind, stages(is_wrong), access)));
            }
        }
        for (owner, first, is_second) in [("VkSubpassDependency", 868, false), ("VkSubpassDependency2", 3088, true)] {
            let rule = format!("{owner}-{mask}-{:05}", first + half);
            cases.push(Case::new(&rule, move |gpu, is_wrong| dependency(gpu, is_second, stages(is_wrong), access)));
        }
    }
    cases
}

/// A source's and a destination's mask, of which one is empty.
fn only<T: Default>(half: usize, mask: T) -> [T; 2] {
    let mut masks = <[T; 2]>::default();
    masks[half] = mask;
    masks
}

/// Three arrays, of barriers on memory, a buffer and an image. Only that of `$kind` has one, with the given members.
macro_rules! barriers {
    ($gpu:expr, $kind:expr, $memory:ident, $buffer:ident, $image:ident, $($member:ident),*) => {{
        let (buffer, size) = ($gpu.buffer(64, vk::BufferUsageFlags::STORAGE_BUFFER), 64);
        let (image, subresource_range) = ($gpu.image(&color_image()), whole(vk::ImageAspectFlags::COLOR));
        let new_layout = vk::ImageLayout::GENERAL;
        (
            Vec::from_iter(($kind == 0).then(|| vk::$memory { $($member,)* ..Default::default() })),
            Vec::from_iter(($kind == 1).then(|| vk::$buffer { $($member,)* buffer, size, ..Default::default() })),
            Vec::from_iter(($kind == 2).then(|| vk::$image { $($member,)* image, subresource_range, new_layout, ..Default::default() })),
        )
    }};
}

fn second(
    gpu: &Gpu<'_>,
    kind: usize,
    [src_stage_mask, dst_stage_mask]: [Stage; 2],
    [src_access_mask, dst_access_mask]: [Access; 2],
) {
    let (memory, buffers, images) = barriers!(
        gpu,
        kind,
        MemoryBarrier2,
        BufferMemoryBarrier2,
        ImageMemoryBarrier2,
        src_stage_mask,
        dst_stage_mask,
        src_access_mask,
        dst_access_mask
    );
    let info = vk::DependencyInfo::default()
        .memory_barriers(&memory)
        .buffer_memory_barriers(&buffers)
        .image_memory_barriers(&images);
    gpu.record(|commands| unsafe { gpu.cmd_pipeline_barrier2(commands, &info) });
}

fn original(
    gpu: &Gpu<'_>,
    waits: bool,
    kind: usize,
    [source, destination]: [vk::PipelineStageFlags; 2],
    [src_access_mask, dst_access_mask]: [vk::AccessFlags; 2],
) {
    let (memory, buffers, images) =
        barriers!(gpu, kind, MemoryBarrier, BufferMemoryBarrier, ImageMemoryBarrier, src_access_mask, dst_access_mask);
    gpu.record(|commands| unsafe {
        if waits {
            let event = gpu.own(gpu.create_event(&Default::default(), None), ash::Device::destroy_event);
            gpu.cmd_set_event(commands, event, source);
            gpu.cmd_wait_events(commands, &[event], source, destination, &memory, &buffers, &images);
        } else {
            gpu.cmd_pipeline_barrier(commands, source, destination, Default::default(), &memory, &buffers, &images);
        }
    });
}

fn dependency(
    gpu: &Gpu<'_>,
    is_second: bool,
    [src_stage_mask, dst_stage_mask]: [vk::PipelineStageFlags; 2],
    [src_access_mask, dst_access_mask]: [vk::AccessFlags; 2],
) {
    macro_rules! create {
        ($create:ident, $info:ident, $dependency:ident) => {{
            let src_subpass = vk::SUBPASS_EXTERNAL;
            let dependency = vk::$dependency {
                src_subpass,
                src_stage_mask,
                dst_stage_mask,
                src_access_mask,
                dst_access_mask,
                ..Default::default()
            };
            unsafe {
                gpu.$create(&vk::$info::default().subpasses(&[Default::default()]).dependencies(&[dependency]), None)
            }
        }};
    }
    let made = match is_second {
        false => create!(create_render_pass, RenderPassCreateInfo, SubpassDependency),
        true => create!(create_render_pass2, RenderPassCreateInfo2, SubpassDependency2),
    };
    if made.is_ok() {
        gpu.own(made, ash::Device::destroy_render_pass);
    }
}

#[test]
#[ignore = "needs lavapipe and the Khronos layer"]
fn both_layers_agree_on_every_stage_with_every_access() {
    let verdicts = |layer| {
        let instance = Instance::new(&[layer], Level::Usual, &[(c"repeats", "0")]);
        let gpu = instance.device();
        let mut refused = BTreeSet::new();
        // The device lacks the two stages of tessellation.
        for stage in (0..4).chain(6..17).chain(32..39).map(|bit| 1_u64 << bit) {
            for (access, ..) in ACCESSES {
                second(&gpu, 0, only(0, Stage::from_raw(stage)), only(0, access));
                if let (Ok(stage), Ok(access)) = (u32::try_from(stage), u32::try_from(access.as_raw())) {
                    let stages = [vk::PipelineStageFlags::from_raw(stage); 2];
                    original(&gpu, false, 0, stages, only(0, vk::AccessFlags::from_raw(access)));
                }
                refused.extend(instance.take_vuids().into_iter().map(|vuid| (Stage::from_raw(stage), access, vuid)));
                gpu.clean();
            }
        }
        refused
    };
    let (theirs, ours) = (verdicts(KHRONOS), verdicts(SCORIA));
    assert!(ours.len() > 300);
    assert_eq!(Vec::from_iter(theirs.difference(&ours)), Vec::from_iter(ours.difference(&theirs)));
}
