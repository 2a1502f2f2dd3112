//! Numbering resources for an API that has one range of slots for each kind, where Vulkan has sets and bindings.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A resource's wish for consecutive slots in one of the ranges.
#[derive(Clone, Copy, Debug)]
pub struct Claim<Range> {
    pub range: Range,
    /// Its set and binding. It wants the slot with the binding's number.
    pub descriptor: Option<(u32, u32)>,
    /// An unbounded array takes all that are left, which is `u32::MAX`.
    pub count: u32,
}

/// The first slot of each claim. Those of a pipeline layout are placed first, so that they are the same in every
/// shader, and each serves the first of `claims` that has its range and descriptor.
pub fn assign_slots<Range: Copy + Eq + Hash>(layout: &[Claim<Range>], claims: &[Claim<Range>]) -> Vec<u32> {
    let mut all = layout.to_vec();
    all.sort_by_key(|claim| claim.descriptor);
    let mut unserved: FxHashMap<_, usize> =
        all.iter().enumerate().map(|(index, it)| ((it.range, it.descriptor), index)).collect();
    let index_of = |&claim: &Claim<Range>| {
        unserved.remove(&(claim.range, claim.descriptor)).unwrap_or_else(|| {
            all.push(claim);
            all.len() - 1
        })
    };
    let indices: Vec<usize> = claims.iter().map(index_of).collect();
    let slots = place(&all, layout.len());
    indices.into_iter().map(|index| slots[index]).collect()
}

/// Within each round, earlier claims get what they want, and those that cannot get the first free slots.
fn place<Range: Copy + Eq + Hash>(claims: &[Claim<Range>], from_layout: usize) -> Vec<u32> {
    let mut taken: FxHashMap<Range, Taken> = FxHashMap::default();
    let mut slots = vec![None; claims.len()];
    let round_of =
        |index: usize| if index < from_layout { 0 } else { 1 + usize::from(claims[index].count == u32::MAX) };
    for number in 0..3 {
        let round = || claims.iter().enumerate().filter(|&(index, _)| round_of(index) == number);
        for (index, claim) in round() {
            slots[index] = claim
                .descriptor
                .map(|(_, binding)| binding)
                .filter(|&first| taken.entry(claim.range).or_default().take(first, claim.count));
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
        let claims =
            claims.map(|(range, binding, count)| Claim { range, descriptor: binding.map(|it| (0, it)), count });
        assert_eq!(assign_slots(&[], &claims), [0, 6, 1, 8, 5, 0]);
    }

    #[test]
    fn a_layout_gives_every_shader_the_same_slots() {
        let [first, second, added] =
            [Some((0, 0)), Some((1, 0)), None].map(|descriptor| Claim { range: (), descriptor, count: 2 });
        assert_eq!(assign_slots(&[second, first], &[first, added]), [0, 4]);
        assert_eq!(assign_slots(&[second, first], &[second, second]), [2, 4]);
    }
}
