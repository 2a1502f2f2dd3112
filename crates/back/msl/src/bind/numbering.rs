//! Handing out the indices of one kind, so that none is given twice.

use std::collections::BTreeMap;

use scoria_text::{Error, Result};

use super::Slot;

pub(super) struct Numbering {
    attribute: &'static str,
    /// The end of each run of indices, by its start.
    taken: BTreeMap<u32, u32>,
    next: u32,
}

impl Numbering {
    pub(super) fn new(attribute: &'static str) -> Self {
        Self { attribute, taken: BTreeMap::new(), next: 0 }
    }

    pub(super) fn next(&self) -> u32 {
        self.next
    }

    pub(super) fn end(&self) -> u32 {
        self.taken.last_key_value().map_or(0, |(_, &end)| end)
    }

    /// Takes the indices that the host has chosen for a slot.
    pub(super) fn claim(&mut self, first: u32, slot: &Slot) -> Result<u32> {
        match self.try_take(first, slot.count.indices())? {
            None => Ok(first),
            Some(_) => Err(Error::new(format!("{}: {}({first}) overlaps another", slot.describe(), self.attribute))),
        }
    }

    /// Takes the first `count` free indices from `least` on, after those that this has given out.
    pub(super) fn take_from(&mut self, least: u32, count: u32) -> Result<u32> {
        let mut first = self.next.max(least);
        while let Some(end) = self.try_take(first, count)? {
            first = end;
        }
        self.next = first + count;
        Ok(first)
    }

    /// If the indices are not free, gives the end of the run that is in the way.
    fn try_take(&mut self, first: u32, count: u32) -> Result<Option<u32>> {
        let end = first.checked_add(count).ok_or_else(|| Error::new("there are too many descriptors to number"))?;
        let obstacle = self.taken.range(..end).next_back().map(|(_, &end)| end).filter(|&end| end > first);
        if obstacle.is_none() {
            self.taken.insert(first, end);
        }
        Ok(obstacle)
    }
}
