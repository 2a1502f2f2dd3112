//! Barriers: their masks, and their transitions of layouts.

use ash::vk;
use scoria_interface::Finding;
use scoria_interface::copy::Form;
use scoria_interface::sync::{Barrier, Claim, Half, ImageLayout, Scope, check_accesses};

use super::recording::Effects;
use crate::call::{self, Call};
use crate::device::Device;
use crate::raw;
use crate::registry::lock;
use crate::report::Object;
use crate::resources::subresources;

/// The source's and the destination's.
pub(super) struct Masks {
    pub(super) stages: [u64; 2],
    pub(super) accesses: [u64; 2],
}

impl Masks {
    pub(super) fn original(stages: [vk::PipelineStageFlags; 2], accesses: [vk::AccessFlags; 2]) -> Self {
        Self { stages: stages.map(|mask| mask.as_raw().into()), accesses: accesses.map(|mask| mask.as_raw().into()) }
    }

    pub(super) fn check(&self, scope: Scope) -> impl Iterator<Item = Finding> {
        let half = move |half| check_accesses(scope, half, self.stages[half as usize], self.accesses[half as usize]);
        half(Half::Source).chain(half(Half::Destination))
    }
}

/// The masks of any of the three `2` structures.
macro_rules! second_masks {
    ($barrier:expr) => {
        Masks {
            stages: [$barrier.src_stage_mask.as_raw(), $barrier.dst_stage_mask.as_raw()],
            accesses: [$barrier.src_access_mask.as_raw(), $barrier.dst_access_mask.as_raw()],
        }
    };
}

/// Whether a barrier on a buffer or an image, of either form, passes it to another queue family.
macro_rules! changes_owner {
    ($barrier:expr) => {
        $barrier.src_queue_family_index != $barrier.dst_queue_family_index
    };
}

/// The barriers of one command.
struct Barriers<'a, 'call> {
    call: &'a mut Call<'call>,
    commands: vk::CommandBuffer,
    form: Form,
    effects: Effects,
}

impl<'a, 'call> Barriers<'a, 'call> {
    fn new(call: &'a mut Call<'call>, commands: vk::CommandBuffer, form: Form) -> Self {
        Self { call, commands, form, effects: Effects::default() }
    }

    /// `resource` is null for a barrier on all memory.
    fn masks(&mut self, barrier: Barrier, index: usize, resource: Object, masks: &Masks) {
        let scope = match self.form {
            Form::Original => Scope::Command(self.call.command, barrier),
            Form::Second => Scope::Second(barrier),
        };
        for finding in masks.check(scope) {
            let array = ["pMemoryBarriers", "pBufferMemoryBarriers", "pImageMemoryBarriers"][barrier as usize];
            self.call.report(&format!("{array}[{index}]"), &[Object::of(self.commands), resource], [finding]);
        }
    }

    /// Both halves of a change of owner give both layouts, so the second half's old layout is not the image's.
    fn transition(
        &mut self,
        image: vk::Image,
        range: &vk::ImageSubresourceRange,
        layouts: [vk::ImageLayout; 2],
        changes_owner: bool,
    ) {
        let [old, new] = layouts.map(|layout| ImageLayout(layout.as_raw()));
        // Equal layouts change nothing, and with synchronization2 need not be true.
        if old == new && !changes_owner {
            return;
        }
        let Some(image) = self.call.device.objects.images.get(image) else { return };
        let (history, range) = (self.effects.of(&image), subresources(range));
        if !changes_owner {
            history.claim(&image.described, &range, Claim::of_barrier(self.form, old));
        }
        history.set(&image.described, &range, (old != new).then_some(new));
    }

    /// A change of owner ignores one of its access masks, and which one depends on the queue, so neither is checked.
    fn original(
        mut self,
        stages: [vk::PipelineStageFlags; 2],
        memory: &[vk::MemoryBarrier<'_>],
        buffers: &[vk::BufferMemoryBarrier<'_>],
        images: &[vk::ImageMemoryBarrier<'_>],
    ) {
        for (index, barrier) in memory.iter().enumerate() {
            let masks = Masks::original(stages, [barrier.src_access_mask, barrier.dst_access_mask]);
            self.masks(Barrier::Memory, index, Object::NONE, &masks);
        }
        for (index, barrier) in buffers.iter().enumerate().filter(|(_, barrier)| !changes_owner!(barrier)) {
            let masks = Masks::original(stages, [barrier.src_access_mask, barrier.dst_access_mask]);
            self.masks(Barrier::Buffer, index, Object::of(barrier.buffer), &masks);
        }
        for (index, barrier) in images.iter().enumerate() {
            if !changes_owner!(barrier) {
                let masks = Masks::original(stages, [barrier.src_access_mask, barrier.dst_access_mask]);
                self.masks(Barrier::Image, index, Object::of(barrier.image), &masks);
            }
            let layouts = [barrier.old_layout, barrier.new_layout];
            self.transition(barrier.image, &barrier.subresource_range, layouts, changes_owner!(barrier));
        }
        self.effects.record(self.call, self.commands);
    }

    unsafe fn second(mut self, dependencies: &[vk::DependencyInfo<'_>]) {
        for info in dependencies {
            // SAFETY: the caller's.
            let (memory, buffers, images) = unsafe {
                (
                    raw::slice(info.p_memory_barriers, info.memory_barrier_count),
                    raw::slice(info.p_buffer_memory_barriers, info.buffer_memory_barrier_count),
                    raw::slice(info.p_image_memory_barriers, info.image_memory_barrier_count),
                )
            };
            for (index, barrier) in memory.iter().enumerate() {
                self.masks(Barrier::Memory, index, Object::NONE, &second_masks!(barrier));
            }
            for (index, barrier) in buffers.iter().enumerate().filter(|(_, barrier)| !changes_owner!(barrier)) {
                self.masks(Barrier::Buffer, index, Object::of(barrier.buffer), &second_masks!(barrier));
            }
            for (index, barrier) in images.iter().enumerate() {
                if !changes_owner!(barrier) {
                    self.masks(Barrier::Image, index, Object::of(barrier.image), &second_masks!(barrier));
                }
                let layouts = [barrier.old_layout, barrier.new_layout];
                self.transition(barrier.image, &barrier.subresource_range, layouts, changes_owner!(barrier));
            }
        }
        self.effects.record(self.call, self.commands);
    }
}

pub(crate) unsafe extern "system" fn pipeline_barrier(
    commands: vk::CommandBuffer,
    source: vk::PipelineStageFlags,
    destination: vk::PipelineStageFlags,
    flags: vk::DependencyFlags,
    memory_count: u32,
    memory: *const vk::MemoryBarrier<'_>,
    buffer_count: u32,
    buffers: *const vk::BufferMemoryBarrier<'_>,
    image_count: u32,
    images: *const vk::ImageMemoryBarrier<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        let check = |call: &mut Call<'_>| {
            let (memory, buffers) = (raw::slice(memory, memory_count), raw::slice(buffers, buffer_count));
            let images = raw::slice(images, image_count);
            Barriers::new(call, commands, Form::Original).original([source, destination], memory, buffers, images);
        };
        call::check(commands, "vkCmdPipelineBarrier", check, |next| {
            let forward = next.v1_0.cmd_pipeline_barrier;
            forward(
                commands,
                source,
                destination,
                flags,
                memory_count,
                memory,
                buffer_count,
                buffers,
                image_count,
                images,
            );
        });
    }
}

pub(crate) unsafe extern "system" fn wait_events(
    commands: vk::CommandBuffer,
    count: u32,
    events: *const vk::Event,
    source: vk::PipelineStageFlags,
    destination: vk::PipelineStageFlags,
    memory_count: u32,
    memory: *const vk::MemoryBarrier<'_>,
    buffer_count: u32,
    buffers: *const vk::BufferMemoryBarrier<'_>,
    image_count: u32,
    images: *const vk::ImageMemoryBarrier<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        let check = |call: &mut Call<'_>| {
            let (memory, buffers) = (raw::slice(memory, memory_count), raw::slice(buffers, buffer_count));
            let images = raw::slice(images, image_count);
            Barriers::new(call, commands, Form::Original).original([source, destination], memory, buffers, images);
        };
        call::check(commands, "vkCmdWaitEvents", check, |next| {
            let forward = next.v1_0.cmd_wait_events;
            forward(
                commands,
                count,
                events,
                source,
                destination,
                memory_count,
                memory,
                buffer_count,
                buffers,
                image_count,
                images,
            );
        });
    }
}

pub(crate) unsafe extern "system" fn pipeline_barrier2(
    commands: vk::CommandBuffer,
    info: *const vk::DependencyInfo<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        call::check(
            commands,
            "vkCmdPipelineBarrier2",
            |call| Barriers::new(call, commands, Form::Second).second(raw::slice(info, 1)),
            |next| (next.v1_3.cmd_pipeline_barrier2)(commands, info),
        );
    }
}

pub(crate) unsafe extern "system" fn wait_events2(
    commands: vk::CommandBuffer,
    count: u32,
    events: *const vk::Event,
    infos: *const vk::DependencyInfo<'_>,
) {
    // SAFETY: the application's arguments.
    unsafe {
        call::check(
            commands,
            "vkCmdWaitEvents2",
            |call| Barriers::new(call, commands, Form::Second).second(raw::slice(infos, count)),
            |next| (next.v1_3.cmd_wait_events2)(commands, count, events, infos),
        );
    }
}

pub(crate) unsafe extern "system" fn transition_on_host(
    handle: vk::Device,
    count: u32,
    infos: *const vk::HostImageLayoutTransitionInfoEXT<'_>,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        let note = |device: &Device| {
            for info in raw::slice(infos, count) {
                let Some(image) = device.objects.images.get(info.image) else { continue };
                let layout = Some(ImageLayout(info.new_layout.as_raw()));
                lock(&image.submitted).set(&image.described, &subresources(&info.subresource_range), layout);
            }
        };
        call::observe(handle, |next| (next.host_copy.transition_image_layout_ext)(handle, count, infos), note)
    }
}
