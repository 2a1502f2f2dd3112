//! The objects that a list keeps alive, each held once.

use std::any::Any;
use std::sync::Arc;

use crate::bindings::Set;
use crate::device::Identity;

#[derive(Default)]
pub(super) struct Held {
    objects: Vec<Arc<dyn Any + Send + Sync>>,
    pub(super) sets: Vec<Arc<Set>>,
    /// By an object's index, the list that last held it, and for a set its place in `sets`.
    marks: Vec<(u64, u32)>,
    /// Counts the lists that this has served, from 0. A mark holds one more.
    list: u64,
}

impl Held {
    #[inline]
    pub(super) fn add<T: Any + Send + Sync>(&mut self, identity: &Identity, object: &Arc<T>) {
        if self.mark(identity, 0).is_none() {
            self.objects.push(Arc::clone(object) as _);
        }
    }

    /// Returns its place in `sets`.
    #[inline]
    pub(super) fn add_set(&mut self, set: &Arc<Set>) -> u32 {
        let next = self.sets.len() as u32;
        self.mark(&set.identity, next).unwrap_or_else(|| {
            self.sets.push(Arc::clone(set));
            next
        })
    }

    /// Marks an object with a place, unless it already has one.
    #[inline]
    fn mark(&mut self, identity: &Identity, place: u32) -> Option<u32> {
        let index = identity.index as usize;
        if index >= self.marks.len() {
            self.marks.resize(index + 1, (0, 0));
        }
        let mark = &mut self.marks[index];
        if mark.0 > self.list {
            return Some(mark.1);
        }
        *mark = (self.list + 1, place);
        None
    }

    pub(super) fn release(&mut self) {
        self.objects.clear();
        self.sets.clear();
        self.list += 1;
    }
}
