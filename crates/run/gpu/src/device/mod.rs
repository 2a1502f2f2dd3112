//! Finding a GPU, opening it, and submitting work to it.

mod adapter;
mod context;
mod features;
mod instance;
mod queue;
mod transfer;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use ash::vk;

pub use self::adapter::{Adapter, AdapterKind, FormatSupport, Limits};
pub(crate) use self::context::{Context, Identity, lock};
pub use self::features::Feature;
pub use self::instance::Instance;
pub(crate) use self::queue::Presentation;
use self::queue::{Queue, Recorders, Times};
pub(crate) use self::transfer::as_bytes;
use crate::{CommandList, Result};

/// An open GPU: it makes resources and pipelines, and runs command lists. Clones share it, and dropping the last one
/// waits for the GPU.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

opaque_debug!(Device, Fence);

struct Shared {
    context: Arc<Context>,
    timeline: vk::Semaphore,
    queue: Mutex<Queue>,
}

impl Device {
    /// Opens the [default adapter](Instance::default_adapter).
    pub fn new() -> Result<Self> {
        Instance::new()?.default_adapter()?.open()
    }

    fn open(adapter: &Adapter) -> Result<Self> {
        let (None, Some(queue_family)) = (adapter.shortcoming(), adapter.0.queue_family) else {
            return Err(error!(NoDevice, "cannot open {}: {}", adapter.name(), adapter.shortcoming().unwrap_or("")));
        };
        let context = Arc::new(Context::new(adapter, queue_family)?);
        let queue = Queue::new(&context)?;
        Ok(Self(Arc::new(Shared { context, timeline: queue.timeline, queue: Mutex::new(queue) })))
    }

    /// The adapter that it was opened from, which knows its features and limits.
    pub fn adapter(&self) -> &Adapter {
        &self.0.context.adapter
    }

    /// Starts an empty command list.
    pub fn commands(&self) -> Result<CommandList> {
        self.queue().recorder().map(CommandList)
    }

    /// Runs the lists in order, after all that was submitted before. It does not wait for them.
    ///
    /// If the driver refuses a submission, the device counts as lost.
    pub fn submit(&self, lists: impl IntoIterator<Item = CommandList>) -> Result<Fence> {
        self.submit_recorders(lists.into_iter().map(|list| list.0).collect(), None)
    }

    /// Waits for all that has been submitted or written.
    pub fn wait_idle(&self) -> Result<()> {
        self.submit([])?.wait()
    }

    pub(crate) fn submit_recorders(&self, recorders: Recorders, window: Option<Presentation>) -> Result<Fence> {
        let are_ours = recorders.iter().all(|recorder| Arc::ptr_eq(&recorder.context, self.context()));
        ensure!(are_ours, Misuse, "submit: a list belongs to another device");
        let mut queue = self.queue();
        let times = queue.submit(recorders, window)?;
        Ok(Fence { device: self.clone(), serial: queue.last_submitted, times })
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.0.context
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.0.queue)
    }

    /// Waits without holding the queue, so that other threads can go on submitting.
    fn wait_for(&self, serial: u64, timeout: Duration) -> Result<bool> {
        let has_finished = queue::wait(self.context(), self.0.timeline, serial, timeout)?;
        if has_finished {
            self.queue().retire(serial);
        }
        Ok(has_finished)
    }
}

/// The end of one [submission](Device::submit). Dropping it does not wait.
#[derive(Clone)]
pub struct Fence {
    device: Device,
    serial: u64,
    times: Option<Times>,
}

impl Fence {
    /// Waits until the GPU has finished the submission.
    pub fn wait(&self) -> Result<()> {
        while !self.wait_timeout(Duration::MAX)? {}
        Ok(())
    }

    /// Waits at most for `timeout`, which may be zero, and says whether the GPU has finished.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        self.device.wait_for(self.serial, timeout)
    }

    /// Waits, and gives the time of each [timestamp](CommandList::timestamp) of the submission since its first.
    pub fn timestamps(&self) -> Result<Vec<Duration>> {
        self.wait()?;
        self.times.as_ref().and_then(|times| times.get().cloned()).unwrap_or(Ok(Vec::new()))
    }
}
