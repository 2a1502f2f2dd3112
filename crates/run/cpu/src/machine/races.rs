//! Finding data races, in checked mode.
//!
//! Each granule of shared memory remembers its last store and its last two readers. Two accesses are ordered
//! if they are one invocation's, if a barrier of their subgroup or workgroup lies between them, or if the first
//! one's workgroup has since released through an atomic and the second's has used an atomic after that. This
//! errs towards silence: any barrier orders all memory, and any atomics pair up. Stores of equal values
//! do not race with each other.

use rustc_hash::FxHashMap;

use super::{Access, Machine, Sharing};
use crate::Kind;
use crate::compile::Program;

/// A count of the synchronizing steps so far.
type Time = u32;

#[derive(Clone, Copy, Default)]
struct Touch {
    /// Zero for none.
    time: Time,
    batch: u32,
    step: u32,
    lane: u16,
    is_atomic: bool,
}

#[derive(Clone, Copy, Default)]
struct History {
    write: Touch,
    reads: [Touch; 2],
}

#[derive(Default)]
pub(super) struct Races {
    now: Time,
    histories: Vec<Vec<History>>,
    workgroup_barrier: Time,
    subgroup_barriers: Vec<Time>,
    fence: Time,
    acquire: Time,
    /// For each batch, the time before which its accesses have been published.
    releases: FxHashMap<u32, Time>,
}

impl Races {
    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    pub(super) fn begin_batch(&mut self, program: &Program) {
        if !program.is_checked {
            return;
        }
        self.histories.resize(program.objects.len(), Vec::new());
        let own =
            self.histories.iter_mut().zip(&program.objects).filter(|(_, object)| object.sharing == Sharing::Workgroup);
        own.for_each(|(history, _)| history.clear());
        self.subgroup_barriers = vec![0; program.width.div_ceil(program.subgroup_size)];
        (self.workgroup_barrier, self.fence, self.acquire) = (0, 0, 0);
        self.tick();
    }

    pub(super) fn workgroup_barrier(&mut self) {
        self.workgroup_barrier = self.tick();
    }
}

impl Machine<'_> {
    pub(crate) fn subgroup_barrier(&mut self) {
        let now = self.races.tick();
        for lane in self.active.mask.iter().take_while(|_| self.program.is_checked) {
            self.races.subgroup_barriers[lane / self.program.subgroup_size] = now;
        }
    }

    pub(crate) fn fence(&mut self) {
        std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        self.races.fence = self.races.tick();
    }

    /// An atomic publishes what came before the last fence, and may see what others have published.
    pub(crate) fn synchronize(&mut self) {
        if self.program.is_checked {
            self.races.releases.insert(self.batch.number as u32, self.races.fence);
            self.races.acquire = self.races.tick();
        }
    }

    fn is_ordered(&self, earlier: Touch, now: Touch) -> bool {
        let (races, subgroup) = (&self.races, |touch: Touch| usize::from(touch.lane) / self.program.subgroup_size);
        let same_batch = || {
            earlier.lane == now.lane
                || earlier.time < races.workgroup_barrier
                || subgroup(earlier) == subgroup(now) && earlier.time < races.subgroup_barriers[subgroup(now)]
        };
        let published = || {
            earlier.time < races.acquire
                && races.releases.get(&earlier.batch).is_some_and(|&release| earlier.time < release)
        };
        earlier.time == 0
            || earlier.is_atomic && now.is_atomic
            || earlier.batch == now.batch && same_batch()
            || published()
    }

    #[inline]
    pub(crate) fn note_access(&mut self, object: u32, at: usize, bytes: u32, lane: usize, access: Access) {
        if self.program.is_checked
            && self.memory.objects[object as usize].sharing != Sharing::Invocation
            && !self.discarded.contains(lane)
        {
            let granule = self.memory.granule;
            (at >> granule..(at + bytes as usize) >> granule)
                .for_each(|place| self.touch(object as usize, place, lane, access));
        }
    }

    fn touch(&mut self, object: usize, place: usize, lane: usize, access: Access) {
        let now = Touch {
            time: self.races.now,
            batch: self.batch.number as u32,
            step: self.step as u32,
            lane: lane as u16,
            is_atomic: access == Access::Atomic,
        };
        let histories = &mut self.races.histories[object];
        if histories.len() <= place {
            histories.resize(place + 1, History::default());
        }
        let mut history = histories[place];
        let rivals = [history.write, history.reads[0], history.reads[1]];
        let rivals = match access {
            Access::Read => &rivals[..1],
            Access::Write { changes: false } => &rivals[1..],
            _ => &rivals[..],
        };
        if let Some(rival) = rivals.iter().find(|&&rival| !self.is_ordered(rival, now)) {
            let (verb, subject) =
                (if access == Access::Read { "read" } else { "written" }, &self.program.sites[self.step].subject);
            let message = format!("{subject} is {verb} with nothing to order it after another invocation's access");
            let other = (Some(rival.step as usize), Some(self.invocation(rival.batch as usize, rival.lane.into())));
            self.report(Kind::DataRace, self.step, message, self.invocation(self.batch.number, lane), other);
        }
        if access == Access::Read {
            // The first reader stays for as long as it is a rival, and the second slot has the latest.
            history.reads[usize::from(!self.is_ordered(history.reads[0], now))] = now;
        } else {
            history.write = now;
        }
        self.races.histories[object][place] = history;
    }
}
