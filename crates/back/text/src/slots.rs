//! Numbering resources for an API that has one range of slots for each kind, where Vulkan has sets and bindings.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A resource's wish for consecutive slots in one of the ranges.
#[derive(Clone, Copy, Debug)]
pub struct Claim<Range> {
    pub range: Range,
    pub wanted: Option<u32>,
    /// An unbounded array takes all that are left, which is `u32::MAX`.
    pub count: u32,
}

/// The first slot of each claim. Earlier claims get what they want, and those that cannot get the first free slots.
pub fn assign_slots<Range: Copy + Eq + Hash>(claims: &[Claim<Range>]) -> Vec<u32> {
    let mut taken: FxHashMap<Range, Taken> = FxHashMap::default();
    let mut slots = vec![None; claims.len()];
    for is_unbounded in [false, true] {
        let round = || claims.iter().enumerate().filter(|(_, claim)| (claim.count == u32::MAX) == is_unbounded);
        for (index, claim) in round() {
            slots[index] = claim.wanted.filter(|&first| taken.entry(claim.range).or_default().take(first, claim.count));
        }
        for (index, claim) in round() {
            slots[index].get_or_insert_with(|| taken.entry(claim.range).or_default().take_first_free(claim.count));
        }
    }
    slots.into_iter().flatten().collect()
}

/// The end of each run of slots, by its start.
#[derive(Default)]
struct Taken(BTreeMap<u32, u32>);

impl Taken {
    fn take(&mut self, first: u32, count: u32) -> bool {
        let end = first.saturating_add(count);
        let is_free = self.0.range(..end).next_back().is_none_or(|(_, &other_end)| other_end <= first);
        self.0.extend(is_free.then_some((first, end)));
        is_free
    }

    /// `u32::MAX` if none are left.
    fn take_first_free(&mut self, count: u32) -> u32 {
        let starts: Vec<u32> = [0].into_iter().chain(self.0.values().copied()).collect();
        starts.into_iter().find(|&first| self.take(first, count)).unwrap_or(u32::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_that_overlap_move_to_free_slots() {
        let claims = [
            ('t', Some(0), 4),
            ('t', Some(1), 2),
            ('b', Some(1), 1),
            ('t', Some(2), u32::MAX),
            ('t', Some(5), 1),
            ('b', None, 1),
        ];
        let claims = claims.map(|(range, wanted, count)| Claim { range, wanted, count });
        assert_eq!(assign_slots(&claims), [0, 6, 1, 8, 5, 0]);
    }
}
