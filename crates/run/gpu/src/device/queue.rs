//! The one queue: submitting in order, and letting go of what the GPU has finished with.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ash::vk;
use smallvec::SmallVec;

use super::Context;
use crate::commands::Recorder;
use crate::{Error, Result};

/// The most recorders that are kept for reuse.
const IDLE_RECORDERS: usize = 16;

/// The work of the device's own list is submitted early once it holds this many bytes of resources.
const SETUP_BYTES: u64 = 64 << 20;

pub(crate) type Recorders = SmallVec<[Box<Recorder>; 2]>;

/// Where the timestamps of a submission are put once it has finished.
pub(super) type Times = Arc<OnceLock<Result<Vec<Duration>>>>;

/// The semaphores that tie a submission to a swapchain.
#[derive(Clone, Copy)]
pub(crate) struct Presentation {
    pub(crate) acquired: vk::Semaphore,
    pub(crate) drawn: vk::Semaphore,
}

struct Submission {
    serial: u64,
    recorders: Recorders,
    times: Option<Times>,
}

pub(crate) struct Queue {
    context: Arc<Context>,
    pub(crate) raw: vk::Queue,
    /// Counts the submissions that have finished.
    pub(super) timeline: vk::Semaphore,
    pub(super) last_submitted: u64,
    in_flight: VecDeque<Submission>,
    /// The device's own list, which zeroes new resources and uploads data. It goes before the next submission.
    setup: Option<Box<Recorder>>,
    setup_bytes: u64,
    #[expect(clippy::vec_box, reason = "a recorder is large, and moves in and out for each list")]
    idle: Vec<Box<Recorder>>,
    /// Set by a failed submission, which may have left new resources without their first layout.
    is_lost: bool,
}

impl Queue {
    pub(super) fn new(context: &Arc<Context>) -> Result<Self> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the device was made with one queue of this family, and with timeline semaphores.
        let (raw, timeline) = unsafe {
            (context.raw.get_device_queue(context.queue_family, 0), context.raw.create_semaphore(&info, None))
        };
        Ok(Self {
            context: Arc::clone(context),
            raw,
            timeline: timeline.map_err(Error::vulkan)?,
            last_submitted: 0,
            in_flight: VecDeque::new(),
            setup: None,
            setup_bytes: 0,
            idle: Vec::new(),
            is_lost: false,
        })
    }

    /// A recorder that has begun.
    pub(crate) fn recorder(&mut self) -> Result<Box<Recorder>> {
        let mut recorder = match self.idle.pop() {
            Some(recorder) => recorder,
            None => Box::new(Recorder::new(&self.context)?),
        };
        recorder.begin()?;
        Ok(recorder)
    }

    /// Records into the device's own list some work on `bytes` of resources.
    pub(crate) fn set_up(&mut self, bytes: u64, record: impl FnOnce(&mut Recorder) -> Result<()>) -> Result<()> {
        if self.setup_bytes >= SETUP_BYTES {
            // Waiting for the batch before bounds the memory that a long run of uploads holds.
            let earlier = self.last_submitted;
            self.flush()?;
            wait(&self.context, self.timeline, earlier, Duration::MAX)?;
            self.retire(earlier);
        }
        let recorder = match self.setup.take() {
            Some(recorder) => recorder,
            None => self.recorder()?,
        };
        self.setup_bytes = self.setup_bytes.saturating_add(bytes);
        record(self.setup.insert(recorder))
    }

    /// Submits the device's own list, if it has anything.
    pub(super) fn flush(&mut self) -> Result<()> {
        if self.setup.is_some() {
            self.submit(Recorders::new(), None)?;
        }
        Ok(())
    }

    /// Submits the device's own list and then these, as number `last_submitted`.
    pub(super) fn submit(&mut self, mut recorders: Recorders, window: Option<Presentation>) -> Result<Option<Times>> {
        ensure!(!self.is_lost, DeviceLost, "the device was lost in an earlier submission");
        if let Some(setup) = self.setup.take() {
            recorders.insert(0, setup);
            self.setup_bytes = 0;
        }
        let serial = self.last_submitted + 1;
        let outcome = self.retire_finished().and_then(|()| self.hand_over(&mut recorders, serial, window));
        if let Err(error) = outcome {
            self.is_lost = true;
            _ = self.wait_idle();
            return Err(error);
        }
        recorders.iter().for_each(|recorder| recorder.note_submission(serial));
        let times = recorders.iter().any(|recorder| recorder.has_timestamps()).then(Times::default);
        self.in_flight.push_back(Submission { serial, recorders, times: times.clone() });
        self.last_submitted = serial;
        Ok(times)
    }

    fn hand_over(&self, recorders: &mut Recorders, serial: u64, window: Option<Presentation>) -> Result<()> {
        let mut buffers = SmallVec::<[_; 4]>::new();
        for recorder in recorders {
            buffers.push(vk::CommandBufferSubmitInfo::default().command_buffer(recorder.finish()?));
        }
        let at_the_edge = |semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let waits = window.map(|window| at_the_edge(window.acquired));
        let mut signals = SmallVec::<[_; 2]>::from_elem(at_the_edge(self.timeline).value(serial), 1);
        signals.extend(window.map(|window| at_the_edge(window.drawn)));
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(waits.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals);
        // SAFETY: the queue is behind a lock, and the recorders, which hold all that they use, stay in `in_flight`.
        unsafe { self.context.raw.queue_submit2(self.raw, &[info], vk::Fence::null()) }.map_err(Error::vulkan)
    }

    fn retire_finished(&mut self) -> Result<()> {
        if !self.in_flight.is_empty() {
            // SAFETY: the semaphore is a live timeline.
            let finished = unsafe { self.context.raw.get_semaphore_counter_value(self.timeline) };
            self.retire(finished.map_err(Error::vulkan)?);
        }
        Ok(())
    }

    /// Lets go of the submissions up to `finished`, which the GPU must be done with.
    pub(super) fn retire(&mut self, finished: u64) {
        while let Some(submission) = self.in_flight.pop_front_if(|submission| submission.serial <= finished) {
            if let Some(times) = submission.times {
                times.get_or_init(|| Recorder::read_timestamps(&self.context, &submission.recorders));
            }
            for mut recorder in submission.recorders {
                if self.idle.len() < IDLE_RECORDERS && recorder.reset().is_ok() {
                    self.idle.push(recorder);
                }
            }
        }
    }

    /// Waits for all that has been submitted or presented.
    pub(crate) fn wait_idle(&mut self) -> Result<()> {
        // SAFETY: the queue is behind a lock.
        unsafe { self.context.raw.queue_wait_idle(self.raw) }.map_err(Error::vulkan)?;
        self.retire(self.last_submitted);
        Ok(())
    }
}

/// Whether submission `serial` finished within the time.
pub(super) fn wait(context: &Context, timeline: vk::Semaphore, serial: u64, timeout: Duration) -> Result<bool> {
    let (semaphores, values) = ([timeline], [serial]);
    let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
    // SAFETY: callers hold the queue that owns the timeline.
    match unsafe { context.raw.wait_semaphores(&info, timeout.as_nanos().try_into().unwrap_or(u64::MAX)) } {
        Ok(()) => Ok(true),
        Err(vk::Result::TIMEOUT) => Ok(false),
        Err(result) => Err(Error::vulkan(result)),
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // A device that cannot be waited for is lost, and uses nothing any more.
        _ = self.wait_idle();
        // SAFETY: no submission is left to signal it.
        unsafe { self.context.raw.destroy_semaphore(self.timeline, None) };
    }
}
