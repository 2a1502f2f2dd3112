//! Deciding where a list needs barriers.
//!
//! Commands are numbered, and each buffer and image is stamped with the last that read it and the last that wrote it. A
//! command needs a barrier if it conflicts with a stamp from since the last one. Every barrier covers all memory, as it
//! does inside most drivers, and every list ends with one, so no state passes from list to list.

#[derive(Clone, Copy, Default)]
struct Stamps {
    read: u64,
    written: u64,
}

#[derive(Default)]
pub(super) struct Hazards {
    /// The command that is being recorded. It runs on from list to list, so that old stamps need no clearing.
    now: u64,
    /// The first command after the last barrier.
    since: u64,
    by_index: Vec<Stamps>,
    /// Accesses that may have been to any resource.
    untracked: Stamps,
    /// The latest access to anything.
    latest: Stamps,
    is_barrier_due: bool,
}

impl Hazards {
    pub(super) fn start_list(&mut self) {
        self.since = self.now + 1;
    }

    pub(super) fn start_command(&mut self) {
        self.now += 1;
    }

    pub(super) fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    pub(super) fn access(&mut self, index: u32, is_write: bool) {
        let index = index as usize;
        if index >= self.by_index.len() {
            self.by_index.resize(index + 1, Stamps::default());
        }
        self.is_barrier_due |=
            self.conflicts(self.by_index[index], is_write) | self.conflicts(self.untracked, is_write);
        self.by_index[index].mark(self.now, is_write);
        self.latest.mark(self.now, is_write);
    }

    /// An access to resources that are too many to list, or are not known.
    pub(super) fn access_all(&mut self, is_write: bool) {
        self.is_barrier_due |= self.conflicts(self.latest, is_write);
        self.untracked.mark(self.now, is_write);
        self.latest.mark(self.now, is_write);
    }

    #[inline]
    fn conflicts(&self, earlier: Stamps, is_write: bool) -> bool {
        earlier.written >= self.since || is_write && earlier.read >= self.since
    }

    /// Whether a barrier must go before this command, given that one may be needed for another reason.
    #[inline]
    pub(super) fn take_barrier(&mut self, is_forced: bool) -> bool {
        let is_due = std::mem::take(&mut self.is_barrier_due) || is_forced;
        if is_due {
            self.since = self.now;
        }
        is_due
    }
}

impl Stamps {
    #[inline]
    fn mark(&mut self, now: u64, is_write: bool) {
        *(if is_write { &mut self.written } else { &mut self.read }) = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against a model that keeps every access since the last barrier. `None` is an access to anything.
    #[test]
    fn a_barrier_comes_exactly_where_two_commands_conflict() {
        let (mut random, mut hazards) = (fastrand::Rng::with_seed(1), Hazards::default());
        let mut unordered: Vec<(Option<u32>, bool)> = Vec::new();
        for step in 0..10_000 {
            if step % 50 == 0 {
                hazards.start_list();
                unordered.clear();
            }
            let (target, is_write) = ((random.u8(..12) > 0).then(|| random.u32(..6)), random.u8(..3) == 0);
            hazards.start_command();
            match target {
                Some(index) => hazards.access(index, is_write),
                None => hazards.access_all(is_write),
            }
            let may_be_same = |other: Option<u32>| other.zip(target).is_none_or(|(a, b)| a == b);
            let is_needed = unordered.iter().any(|&(other, wrote)| may_be_same(other) && (wrote || is_write));
            assert_eq!(hazards.take_barrier(false), is_needed, "step {step}");
            if is_needed {
                unordered.clear();
            }
            unordered.push((target, is_write));
        }
    }
}
