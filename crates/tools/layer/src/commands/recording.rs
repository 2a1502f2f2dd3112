//! Command buffers, and what their commands do to the layouts of images.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use ash::vk;
use scoria_interface::Finding;
use scoria_interface::sync::{History, Junction};

use crate::call::{self, Call};
use crate::device::Device;
use crate::raw::{self, Allocator};
use crate::registry::lock;
use crate::report::Object;
use crate::resources::{Image, Reach};

pub(crate) struct CommandBuffer {
    pool: vk::CommandPool,
    pub(super) effects: Mutex<Effects>,
}

/// A history for each image that some commands touch, by its handle.
#[derive(Default)]
pub(super) struct Effects(BTreeMap<u64, (Arc<Image>, History)>);

impl Effects {
    pub(super) fn of(&mut self, image: &Arc<Image>) -> &mut History {
        &mut self.0.entry(image.described.handle).or_insert_with(|| (Arc::clone(image), History::default())).1
    }

    pub(super) fn has(&self, image: &Image) -> bool {
        self.0.contains_key(&image.described.handle)
    }

    /// Leaves out the images whose layouts are not followed.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Arc<Image>, &History)> {
        self.0.values().filter(|(image, _)| image.reach != Reach::Nowhere).map(|(image, history)| (image, history))
    }

    fn contradictions(&self, later: &Self, junction: Junction) -> Vec<(vk::Image, Vec<Finding>)> {
        let of_image = |(image, history): (&Arc<Image>, &History)| {
            let findings = self.0.get(&image.described.handle)?.1.contradictions(&image.described, history, junction);
            (!findings.is_empty()).then(|| (image.handle(), findings))
        };
        later.iter().filter_map(of_image).collect()
    }

    fn append(&mut self, later: &Self) {
        later.iter().for_each(|(image, history)| self.of(image).append(history));
    }

    /// Checks a command's effects against those before it in the buffer, and adds them unless it has been refused.
    pub(super) fn record(&self, call: &mut Call<'_>, commands: vk::CommandBuffer) {
        if self.0.is_empty() {
            return;
        }
        let Some(buffer) = call.device.objects.command_buffers.get(commands) else { return };
        let contradictions = lock(&buffer.effects).contradictions(self, Junction::Recording);
        for (image, findings) in contradictions {
            call.report("", &[Object::of(commands), Object::of(image)], findings);
        }
        if !call.is_refused() {
            lock(&buffer.effects).append(self);
        }
    }
}

pub(crate) unsafe extern "system" fn allocate(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo<'_>,
    buffers: *mut vk::CommandBuffer,
) -> vk::Result {
    // SAFETY: the application's arguments, and the handles that the driver wrote.
    unsafe {
        let note = |device: &Device| {
            for &buffer in raw::slice(buffers, (*info).command_buffer_count) {
                let made = CommandBuffer { pool: (*info).command_pool, effects: Mutex::default() };
                device.objects.command_buffers.insert(buffer, made);
            }
        };
        call::observe(handle, |next| (next.v1_0.allocate_command_buffers)(handle, info, buffers), note)
    }
}

pub(crate) unsafe extern "system" fn free(
    handle: vk::Device,
    pool: vk::CommandPool,
    count: u32,
    buffers: *const vk::CommandBuffer,
) {
    // SAFETY: the application's arguments.
    unsafe {
        let forget = |Call { device, .. }: &mut Call<'_>| {
            raw::slice(buffers, count)
                .iter()
                .for_each(|&buffer| device.forget(&device.objects.command_buffers, buffer));
        };
        call::check(handle, "", forget, |next| (next.v1_0.free_command_buffers)(handle, pool, count, buffers));
    }
}

pub(crate) unsafe extern "system" fn destroy_pool(handle: vk::Device, pool: vk::CommandPool, allocator: Allocator<'_>) {
    let forget = |Call { device, .. }: &mut Call<'_>| {
        device.forget_all::<vk::CommandBuffer, _>(&device.objects.command_buffers, |buffer| buffer.pool == pool);
    };
    // SAFETY: the application's arguments.
    unsafe { call::check(handle, "", forget, |next| (next.v1_0.destroy_command_pool)(handle, pool, allocator)) }
}

/// A buffer that is reset must be begun before it is used, so this stands for every way to reset one.
pub(crate) unsafe extern "system" fn begin(
    commands: vk::CommandBuffer,
    info: *const vk::CommandBufferBeginInfo<'_>,
) -> vk::Result {
    let reset = |device: &Device| {
        if let Some(buffer) = device.objects.command_buffers.get(commands) {
            lock(&buffer.effects).0.clear();
        }
    };
    // SAFETY: the application's arguments.
    unsafe { call::observe(commands, |next| (next.v1_0.begin_command_buffer)(commands, info), reset) }
}

pub(crate) unsafe extern "system" fn execute(commands: vk::CommandBuffer, count: u32, first: *const vk::CommandBuffer) {
    // SAFETY: the application's arguments.
    unsafe {
        call::check(
            commands,
            "vkCmdExecuteCommands",
            |call| check_execution(call, commands, raw::slice(first, count)),
            |next| (next.v1_0.cmd_execute_commands)(commands, count, first),
        );
    }
}

fn check_execution(call: &mut Call<'_>, commands: vk::CommandBuffer, secondaries: &[vk::CommandBuffer]) {
    let buffers = &call.device.objects.command_buffers;
    let Some(primary) = buffers.get(commands) else { return };
    let mut sequence = Sequence::new(Junction::Execution);
    for &secondary in secondaries {
        sequence.add(call.device, secondary, |image| {
            Some(
                lock(&primary.effects)
                    .0
                    .get(&image.described.handle)
                    .map(|(_, before)| before.clone())
                    .unwrap_or_default(),
            )
        });
    }
    if let Some(after) = sequence.finish(call, Object::of(commands)) {
        lock(&primary.effects).0.extend(after.0);
    }
}

/// Whole command buffers, one after another, on a copy of the histories before them.
pub(super) struct Sequence {
    junction: Junction,
    after: Effects,
    contradictions: Vec<(vk::CommandBuffer, vk::Image, Vec<Finding>)>,
}

impl Sequence {
    pub(super) fn new(junction: Junction) -> Self {
        Self { junction, after: Effects::default(), contradictions: Vec::new() }
    }

    /// `before` gives an image's history at the start of the sequence, or none to leave the image out.
    pub(super) fn add(
        &mut self,
        device: &Device,
        commands: vk::CommandBuffer,
        before: impl Fn(&Image) -> Option<History>,
    ) {
        let Some(buffer) = device.objects.command_buffers.get(commands) else { return };
        // Taken out, so that no two locks are ever held at once.
        let effects: Vec<_> =
            lock(&buffer.effects).iter().map(|(image, history)| (Arc::clone(image), history.clone())).collect();
        for (image, later) in effects {
            if !self.after.has(&image) {
                let Some(before) = before(&image) else { continue };
                *self.after.of(&image) = before;
            }
            let history = self.after.of(&image);
            let findings = history.contradictions(&image.described, &later, self.junction);
            if !findings.is_empty() {
                self.contradictions.push((commands, image.handle(), findings));
            }
            history.append(&later);
        }
    }

    /// Reports what was wrong, and returns the histories at the end unless the call has been refused.
    pub(super) fn finish(self, call: &mut Call<'_>, owner: Object) -> Option<Effects> {
        for (commands, image, findings) in self.contradictions {
            call.report("", &[owner, Object::of(commands), Object::of(image)], findings);
        }
        (!call.is_refused()).then_some(self.after)
    }
}
