//! What the layer knows of objects, by their handles, for any thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk::Handle;
use rustc_hash::FxHashMap;

/// A panic in one check must not end all later ones, so a poisoned lock still opens.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A driver may give equal objects one handle, so each entry counts how often it was made.
pub(crate) struct Registry<T>(Mutex<FxHashMap<u64, (Arc<T>, u32)>>);

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Registry<T> {
    pub(crate) fn insert(&self, handle: impl Handle, object: impl Into<Arc<T>>) {
        let (mut entries, handle) = (lock(&self.0), handle.as_raw());
        let earlier = entries.get(&handle).map_or(0, |&(_, count)| count);
        entries.insert(handle, (object.into(), earlier + 1));
    }

    pub(crate) fn get(&self, handle: impl Handle) -> Option<Arc<T>> {
        lock(&self.0).get(&handle.as_raw()).map(|(object, _)| Arc::clone(object))
    }

    pub(crate) fn remove(&self, handle: impl Handle) {
        let (mut entries, handle) = (lock(&self.0), handle.as_raw());
        match entries.get_mut(&handle) {
            Some((_, count @ 2..)) => *count -= 1,
            _ => drop(entries.remove(&handle)),
        }
    }

    /// Removes the objects that end with another, and returns their handles.
    pub(crate) fn remove_all<H: Handle>(&self, is_ended: impl Fn(&T) -> bool) -> Vec<H> {
        lock(&self.0).extract_if(|_, (object, _)| is_ended(object)).map(|(handle, _)| H::from_raw(handle)).collect()
    }
}
