//! The course of an intercepted command: check it, pass it on unless a messenger refuses it, and note what it made.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ash::vk;
use scoria_interface::Finding;

use crate::device::Device;
use crate::loader::{self, Next};
use crate::registry::Registry;
use crate::report::{self, Object};

/// What a command returns.
pub(crate) trait Outcome: Copy + PartialEq {
    const REFUSED: Self;

    fn made_something(self) -> bool;
}

impl Outcome for () {
    const REFUSED: Self = ();

    fn made_something(self) -> bool {
        true
    }
}

impl Outcome for vk::Result {
    const REFUSED: Self = Self::ERROR_VALIDATION_FAILED_EXT;

    fn made_something(self) -> bool {
        self.as_raw() >= 0
    }
}

/// Keeps a panic from the application, for which the command then goes on unchecked.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(work));
    result.inspect_err(|_| report::warn("a command went unchecked, through a fault in the layer")).ok()
}

/// A command that is being checked.
pub(crate) struct Call<'a> {
    pub(crate) device: &'a Device,
    pub(crate) command: &'static str,
    is_refused: bool,
}

impl Call<'_> {
    pub(crate) fn is_refused(&self) -> bool {
        self.is_refused
    }

    /// Reports findings about some objects. `place` says which argument they are in, or is empty.
    pub(crate) fn report(&mut self, place: &str, objects: &[Object], findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|finding| self.report_with(place, objects, &finding, String::new));
    }

    /// `detail` gives further lines. A finding without a VUID is advice, which the layer does not give.
    pub(crate) fn report_with(
        &mut self,
        place: &str,
        objects: &[Object],
        finding: &Finding,
        detail: impl FnOnce() -> String,
    ) {
        let Some(vuid) = &finding.vuid else { return };
        let (device, command) = (self.device, self.command);
        self.is_refused |= device.reporter.report(vuid, || {
            let separator = if place.is_empty() { "" } else { ": " };
            let named = objects.iter().filter(|object| object.1 != 0).map(|&object| (object, device.name_of(object)));
            (format!("{command}: {place}{separator}{}{}", finding.message, detail()), named.collect())
        });
    }
}

/// Runs a command of the device that owns `handle`, which must be a live dispatchable handle. `note` gets what `check`
/// returned, if the command succeeded.
pub(crate) unsafe fn intercept<R: Outcome, T>(
    handle: impl vk::Handle,
    command: &'static str,
    check: impl FnOnce(&mut Call<'_>) -> T,
    forward: impl FnOnce(&Next) -> R,
    note: impl FnOnce(&Device, T),
) -> R {
    // SAFETY: the caller's.
    let Some(device) = (unsafe { loader::device_of(handle) }) else { return R::REFUSED };
    let mut call = Call { device: &device, command, is_refused: false };
    let checked = guarded(|| check(&mut call));
    if call.is_refused {
        return R::REFUSED;
    }
    let outcome = forward(&device.next);
    if let Some(checked) = checked.filter(|_| outcome.made_something()) {
        guarded(|| note(&device, checked));
    }
    outcome
}

/// [`intercept`], for a command that makes nothing.
pub(crate) unsafe fn check<R: Outcome>(
    handle: impl vk::Handle,
    command: &'static str,
    check: impl FnOnce(&mut Call<'_>),
    forward: impl FnOnce(&Next) -> R,
) -> R {
    // SAFETY: the caller's.
    unsafe { intercept(handle, command, check, forward, |_, ()| ()) }
}

/// [`intercept`], for a command that has no checks.
pub(crate) unsafe fn observe<R: Outcome>(
    handle: impl vk::Handle,
    forward: impl FnOnce(&Next) -> R,
    note: impl FnOnce(&Device),
) -> R {
    // SAFETY: the caller's.
    unsafe { intercept(handle, "", |_| (), forward, |device, ()| note(device)) }
}

/// Forgets an object before the driver does, which may then give its handle to another thread's new one.
pub(crate) unsafe fn destroy<T>(
    device: vk::Device,
    handle: impl vk::Handle + Copy,
    registry: fn(&Device) -> &Registry<T>,
    forward: impl FnOnce(&Next),
) {
    // SAFETY: the caller's.
    unsafe { check(device, "", |call| call.device.forget(registry(call.device), handle), forward) }
}

/// Leaves the handles that a refused command should have made null.
pub(crate) unsafe fn clear_if_refused<H: Default>(outcome: vk::Result, handles: *mut H, count: u32) -> vk::Result {
    if outcome == vk::Result::REFUSED {
        // SAFETY: the application gives room for that many.
        (0..count as usize).for_each(|index| unsafe { handles.add(index).write(H::default()) });
    }
    outcome
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_stays_in_the_layer_and_leaves_its_locks_usable() {
        let mutex = std::sync::Mutex::new(7);
        let panics = || {
            let _held = crate::registry::lock(&mutex);
            panic!("a fault")
        };
        assert_eq!(super::guarded::<()>(panics), None);
        assert_eq!(*crate::registry::lock(&mutex), 7);
    }
}
