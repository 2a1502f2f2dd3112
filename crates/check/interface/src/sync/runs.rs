//! A map from numbers to values that holds each run of equal values once, so that a whole image costs one entry.

use std::ops::Range;

/// The runs are in order, and none is empty or overlaps another.
#[derive(Clone, Debug)]
pub(super) struct Runs<T>(Vec<(Range<u64>, T)>);

impl<T> Default for Runs<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + PartialEq> Runs<T> {
    pub(super) fn iter(&self) -> impl Iterator<Item = (Range<u64>, T)> {
        self.0.iter().cloned()
    }

    /// The values within `range`, each with its part of it.
    pub(super) fn within(&self, range: Range<u64>) -> impl Iterator<Item = (Range<u64>, T)> {
        let first = self.0.partition_point(|(run, _)| run.end <= range.start);
        let meeting = self.0[first..].iter().take_while(move |(run, _)| run.start < range.end);
        meeting.map(move |(run, value)| (run.start.max(range.start)..run.end.min(range.end), *value))
    }

    /// The parts of `range` that have no value.
    pub(super) fn gaps(&self, range: Range<u64>) -> Vec<Range<u64>> {
        let mut start = range.start;
        let bounds = self.within(range.clone()).map(|(run, _)| run).chain(std::iter::once(range.end..range.end));
        bounds.map(|run| std::mem::replace(&mut start, run.end)..run.start).filter(|gap| !gap.is_empty()).collect()
    }

    pub(super) fn set(&mut self, mut range: Range<u64>, value: T) {
        // The runs that it meets or touches give way to it, and those with its value join it.
        let first = self.0.partition_point(|(run, _)| run.end < range.start);
        let end = self.0.partition_point(|(run, _)| run.start <= range.end);
        let met = &self.0[first..end];
        let mut before =
            met.first().map(|(run, old)| (run.start..range.start, *old)).filter(|(run, _)| !run.is_empty());
        let mut after = met.last().map(|(run, old)| (range.end..run.end, *old)).filter(|(run, _)| !run.is_empty());
        range.start = before.take_if(|(_, old)| *old == value).map_or(range.start, |(run, _)| run.start);
        range.end = after.take_if(|(_, old)| *old == value).map_or(range.end, |(run, _)| run.end);
        self.0.splice(first..end, before.into_iter().chain([(range, value)]).chain(after));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_hold_what_an_array_holds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut runs, mut array) = (Runs::default(), [None; 24]);
            for _ in 0..12 {
                let start = random.usize(..24);
                let (end, value) = (random.usize(start + 1..=24.min(start + 8)), random.u8(..3));
                runs.set(start as u64..end as u64, value);
                array[start..end].fill(Some(value));

                let held = runs.within(2..22).flat_map(|(run, value)| run.map(move |at| (at, Some(value))));
                let mut all: Vec<_> = held.chain(runs.gaps(2..22).into_iter().flatten().map(|at| (at, None))).collect();
                all.sort_unstable();
                assert_eq!(all, (2..22).map(|at| (at, array[at as usize])).collect::<Vec<_>>());
                assert_eq!(runs.0.len(), array.chunk_by(|a, b| a == b).filter(|run| run[0].is_some()).count());
            }
        }
    }
}
