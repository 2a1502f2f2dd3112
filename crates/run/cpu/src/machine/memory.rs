//! Memory: numbered objects of words, and one lane's loads and stores.
//!
//! An address is an object's number and a byte offset, which are also the two halves of a device address.
//! Words are atomics, so threads share buffers without `unsafe`. Outside its object, a load gives zero and a
//! store does nothing.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Machine, Poison};
use crate::Kind;
use crate::compile::Program;

/// Who sees the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    Device,
    Workgroup,
    /// Each lane has a copy.
    Invocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// `changes` is false for a store of what is already there.
    Write {
        changes: bool,
    },
    Atomic,
}

pub(crate) struct Object<'a> {
    pub words: &'a [AtomicU32],
    /// In bytes, for one lane.
    pub size: usize,
    pub lane_stride: usize,
    pub sharing: Sharing,
    pub was_written: bool,
    /// In checked mode, one for each granule of what a batch owns.
    poisons: Vec<Poison>,
}

pub(crate) struct Memory<'a> {
    pub objects: Vec<Object<'a>>,
    /// The log of the smallest access in bytes.
    pub granule: u32,
}

pub(crate) fn words_of(bytes: &[u8]) -> Vec<AtomicU32> {
    let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    bytes.chunks(4).map(|chunk| AtomicU32::new(word(chunk))).collect()
}

impl<'a> Memory<'a> {
    /// Room for the objects that each thread has for itself. The others are left empty.
    pub(crate) fn own_storage(program: &Program) -> Vec<Vec<AtomicU32>> {
        let words = |(size, sharing): (usize, Sharing)| match sharing {
            Sharing::Device => 0,
            Sharing::Workgroup => size.div_ceil(4),
            Sharing::Invocation => size.div_ceil(4) * program.width,
        };
        program
            .objects
            .iter()
            .map(|object| (0..words((object.size, object.sharing))).map(|_| AtomicU32::new(0)).collect())
            .collect()
    }

    pub(crate) fn new(program: &'a Program, own: &'a [Vec<AtomicU32>]) -> Self {
        let objects = program.objects.iter().zip(own).map(|(object, own)| Object {
            words: if object.sharing == Sharing::Device { &object.words } else { own },
            size: object.size,
            lane_stride: if object.sharing == Sharing::Invocation { object.size.next_multiple_of(4) } else { 0 },
            sharing: object.sharing,
            was_written: false,
            poisons: vec![
                Poison::UNWRITTEN;
                if program.is_checked || object.is_output { (own.len() * 4) >> program.granule } else { 0 }
            ],
        });
        Self { objects: objects.collect(), granule: program.granule }
    }

    /// Wipes what the last batch left, so that results do not depend on which thread ran what.
    pub(super) fn clear(&mut self) {
        for object in self.objects.iter_mut().filter(|object| object.sharing != Sharing::Device) {
            object.words.iter().for_each(|word| word.store(0, Relaxed));
            object.poisons.fill(Poison::UNWRITTEN);
        }
    }

    /// Makes one lane's copy of an object unwritten again.
    pub(crate) fn forget(&mut self, object: u32, lane: usize) {
        let object = &mut self.objects[object as usize];
        let granules = object.lane_stride >> self.granule;
        object.poisons.iter_mut().skip(lane * granules).take(granules).for_each(|poison| *poison = Poison::UNWRITTEN);
    }

    /// Where in its object's words an access starts, in bytes, if it lies inside.
    #[inline]
    pub(crate) fn locate(&self, object: u32, offset: u32, bytes: u32, lane: usize) -> Option<usize> {
        let object = self.objects.get(object as usize)?;
        let is_inside = offset as usize + bytes as usize <= object.size && offset.is_multiple_of(bytes.min(4));
        is_inside.then_some(lane * object.lane_stride + offset as usize)
    }

    #[inline]
    pub(crate) fn read(&self, object: u32, at: usize, bytes: u32) -> (u64, Poison) {
        let object = &self.objects[object as usize];
        let word = |index: usize| u64::from(object.words[index].load(Relaxed));
        let bits = if bytes == 8 {
            word(at / 4) | word(at / 4 + 1) << 32
        } else {
            word(at / 4) >> (at % 4 * 8) & ((1 << (bytes * 8)) - 1)
        };
        (bits, object.poisons.get(at >> self.granule).copied().unwrap_or_default())
    }

    #[inline]
    pub(crate) fn write(&mut self, object: u32, at: usize, bytes: u32, bits: u64, poison: Poison) {
        let object = &mut self.objects[object as usize];
        if bytes >= 4 {
            (0..bytes as usize / 4)
                .for_each(|half| object.words[at / 4 + half].store((bits >> (32 * half)) as u32, Relaxed));
        } else {
            // Another thread may own the word's other bytes.
            let (shift, field) = (at % 4 * 8, (1u32 << (bytes * 8)) - 1);
            let _ = object.words[at / 4]
                .fetch_update(Relaxed, Relaxed, |word| Some(word & !(field << shift) | (bits as u32 & field) << shift));
        }
        object.was_written = true;
        if let Some(poisons) = object.poisons.get_mut(at >> self.granule..(at + bytes as usize) >> self.granule) {
            poisons.fill(poison);
        }
    }
}

impl Machine<'_> {
    /// [`Memory::locate`], reporting an access that is outside.
    #[inline]
    pub(crate) fn locate(&mut self, object: u32, offset: u32, bytes: u32, lane: usize) -> Option<usize> {
        let at = self.memory.locate(object, offset, bytes, lane);
        if at.is_none() && self.program.is_checked {
            let message = match self.program.objects.get(object as usize).filter(|_| object != 0) {
                Some(found) => format!(
                    "{} has {} bytes, and {bytes} are accessed at offset {offset}",
                    self.program.sites[self.step].subject, found.size
                ),
                None => format!("the address {:#x} is in no buffer", u64::from(object) << 32 | u64::from(offset)),
            };
            self.report(Kind::OutOfBounds, self.step, message, self.invocation(self.batch.number, lane), (None, None));
        }
        at
    }

    #[inline]
    pub(crate) fn load(&mut self, object: u32, offset: u32, bytes: u32, lane: usize) -> (u64, Poison) {
        let Some(at) = self.locate(object, offset, bytes, lane) else { return (0, Poison::NONE) };
        self.note_access(object, at, bytes, lane, Access::Read);
        match self.memory.read(object, at, bytes) {
            (bits, Poison::UNWRITTEN) => (bits, self.blame(Kind::Uninitialized)),
            defined => defined,
        }
    }

    #[inline]
    pub(crate) fn store(&mut self, object: u32, offset: u32, bytes: u32, lane: usize, bits: u64, poison: Poison) {
        let Some(at) = self.locate(object, offset, bytes, lane) else { return };
        if self.memory.objects[object as usize].sharing == Sharing::Device {
            if self.discarded.contains(lane) {
                return;
            }
            self.require_defined(poison, lane);
        }
        if self.program.is_checked {
            self.note_access(
                object,
                at,
                bytes,
                lane,
                Access::Write { changes: self.memory.read(object, at, bytes).0 != bits },
            );
        }
        self.memory.write(object, at, bytes, bits, poison);
    }
}
