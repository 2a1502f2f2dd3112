//! Submissions, where the layouts that command buffers took for granted meet those that the images have.

use ash::vk;
use rustc_hash::FxHashMap;
use scoria_interface::sync::Junction;

use super::recording::Sequence;
use crate::call::{self, Call};
use crate::device::Device;
use crate::raw::{self, Allocator, find};
use crate::registry::lock;
use crate::report::Object;
use crate::resources::{Image, Reach};

/// Whether work runs in the order in which it is submitted, as far as images can tell. It does until a batch waits for a
/// value that nothing submitted before it will signal.
#[derive(Default)]
pub(crate) struct Timelines {
    /// The highest value that each timeline semaphore is sure to reach.
    promised: FxHashMap<vk::Semaphore, u64>,
    is_order_lost: bool,
}

impl Timelines {
    fn promise(&mut self, (semaphore, value): Point) {
        self.promised.entry(semaphore).and_modify(|promised| *promised = value.max(*promised));
    }

    fn keeps_order(&mut self, batches: &[Batch]) -> bool {
        for batch in batches {
            let is_early =
                |(semaphore, value): &Point| self.promised.get(semaphore).is_some_and(|promised| promised < value);
            self.is_order_lost |= batch.waits.iter().any(is_early);
            batch.signals.iter().for_each(|&point| self.promise(point));
        }
        !self.is_order_lost
    }
}

/// A semaphore with a value, which means nothing for a binary one.
type Point = (vk::Semaphore, u64);

struct Batch {
    waits: Vec<Point>,
    buffers: Vec<vk::CommandBuffer>,
    signals: Vec<Point>,
}

impl Batch {
    unsafe fn read(info: &vk::SubmitInfo<'_>) -> Self {
        // SAFETY: the caller's.
        unsafe {
            let values = find::<vk::TimelineSemaphoreSubmitInfo<'_>>(info.p_next).copied().unwrap_or_default();
            let points = |semaphores: &[vk::Semaphore], values: &[u64]| {
                semaphores.iter().copied().zip(values.iter().copied()).collect()
            };
            Self {
                waits: points(
                    raw::slice(info.p_wait_semaphores, info.wait_semaphore_count),
                    raw::slice(values.p_wait_semaphore_values, values.wait_semaphore_value_count),
                ),
                buffers: raw::slice(info.p_command_buffers, info.command_buffer_count).to_vec(),
                signals: points(
                    raw::slice(info.p_signal_semaphores, info.signal_semaphore_count),
                    raw::slice(values.p_signal_semaphore_values, values.signal_semaphore_value_count),
                ),
            }
        }
    }

    unsafe fn read_second(info: &vk::SubmitInfo2<'_>) -> Self {
        let points =
            |infos: &[vk::SemaphoreSubmitInfo<'_>]| infos.iter().map(|info| (info.semaphore, info.value)).collect();
        // SAFETY: the caller's.
        unsafe {
            let buffers = raw::slice(info.p_command_buffer_infos, info.command_buffer_info_count);
            Self {
                waits: points(raw::slice(info.p_wait_semaphore_infos, info.wait_semaphore_info_count)),
                buffers: buffers.iter().map(|info| info.command_buffer).collect(),
                signals: points(raw::slice(info.p_signal_semaphore_infos, info.signal_semaphore_info_count)),
            }
        }
    }
}

/// The layouts change before the driver sees the batches, since another thread may act as soon as it has.
fn check_batches(call: &mut Call<'_>, queue: vk::Queue, batches: Vec<Batch>) {
    if !lock(&call.device.timelines).keeps_order(&batches) {
        return;
    }
    let mut sequence = Sequence::new(Junction::Submission);
    let before = |image: &Image| (image.reach == Reach::Device).then(|| lock(&image.submitted).clone());
    let buffers = || batches.iter().flat_map(|batch| &batch.buffers).copied();
    buffers().for_each(|commands| sequence.add(call.device, commands, before));
    if sequence.finish(call, Object::of(queue)).is_none() {
        return;
    }
    // Appending, and not replacing, keeps what other threads have done meanwhile to other parts of an image.
    for buffer in buffers().filter_map(|commands| call.device.objects.command_buffers.get(commands)) {
        lock(&buffer.effects).iter().for_each(|(image, history)| lock(&image.submitted).append(history));
    }
}

pub(crate) unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        call::check(
            queue,
            "vkQueueSubmit",
            |call| check_batches(call, queue, raw::slice(infos, count).iter().map(|info| Batch::read(info)).collect()),
            |next| (next.v1_0.queue_submit)(queue, count, infos, fence),
        )
    }
}

pub(crate) unsafe extern "system" fn submit2(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        call::check(
            queue,
            "vkQueueSubmit2",
            |call| {
                check_batches(
                    call,
                    queue,
                    raw::slice(infos, count).iter().map(|info| Batch::read_second(info)).collect(),
                )
            },
            |next| (next.v1_3.queue_submit2)(queue, count, infos, fence),
        )
    }
}

pub(crate) unsafe extern "system" fn create_semaphore(
    handle: vk::Device,
    info: *const vk::SemaphoreCreateInfo<'_>,
    allocator: Allocator<'_>,
    semaphore: *mut vk::Semaphore,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handle that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            let kind = find::<vk::SemaphoreTypeCreateInfo<'_>>((*info).p_next);
            if let Some(timeline) = kind.filter(|kind| kind.semaphore_type == vk::SemaphoreType::TIMELINE) {
                lock(&device.timelines).promised.insert(*semaphore, timeline.initial_value);
            }
        };
        call::observe(handle, |next| (next.v1_0.create_semaphore)(handle, info, allocator, semaphore), note)
    }
}

pub(crate) unsafe extern "system" fn signal_semaphore(
    handle: vk::Device,
    info: *const vk::SemaphoreSignalInfo<'_>,
) -> vk::Result {
    // SAFETY: the application's arguments.
    unsafe {
        let note = |device: &Device| lock(&device.timelines).promise(((*info).semaphore, (*info).value));
        call::observe(handle, |next| (next.v1_2.signal_semaphore)(handle, info), note)
    }
}

pub(crate) unsafe extern "system" fn destroy_semaphore(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    allocator: Allocator<'_>,
) {
    let forget = |call: &mut Call<'_>| _ = lock(&call.device.timelines).promised.remove(&semaphore);
    // SAFETY: the application's arguments.
    unsafe { call::check(handle, "", forget, |next| (next.v1_0.destroy_semaphore)(handle, semaphore, allocator)) }
}
