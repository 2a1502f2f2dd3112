//! The bindings and push constants of a pass. They reach the driver at the next draw or dispatch, when the pipeline
//! that they must suit is known.

use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;

use super::Recorder;
use crate::bindings::Set;
use crate::pipeline::Signature;
use crate::{Bindings, Limits, Result, TextureView};

/// A set with more resources than this is taken to touch everything, which is quicker than going through them.
const TRACKED_RESOURCES: usize = 64;

pub(super) struct Binder {
    point: vk::PipelineBindPoint,
    /// For each set that is bound, its place among those that the list holds.
    places: [u32; Limits::MAX_SETS],
    /// A bit for each set that is bound, and for each that the driver has yet to be given for this pipeline.
    bound: u32,
    stale: u32,
    /// Padded to whole words.
    push: SmallVec<[u8; 128]>,
    pushed: usize,
    is_push_stale: bool,
}

/// The numbers of the bits that are set.
fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

impl Binder {
    pub(super) fn new(point: vk::PipelineBindPoint) -> Self {
        let places = [0; Limits::MAX_SETS];
        Self { point, places, bound: 0, stale: !0, push: SmallVec::new(), pushed: 0, is_push_stale: true }
    }

    pub(super) fn change_pipeline(&mut self) {
        (self.stale, self.is_push_stale) = (!0, true);
    }

    #[inline]
    pub(super) fn bind(&mut self, recorder: &mut Recorder, Bindings(set): &Bindings) -> Result<()> {
        set.identity.check_owner(&recorder.context, "bind: the set")?;
        let (place, bit) = (recorder.held.add_set(set), 1 << set.number);
        if !set.readbacks.is_empty() {
            recorder.written_readbacks.extend_from_slice(&set.readbacks);
        }
        if self.bound & bit == 0 || self.places[set.number] != place {
            self.places[set.number] = place;
            self.bound |= bit;
            self.stale |= bit;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.push.clear();
        self.push.extend_from_slice(bytes);
        self.push.resize(bytes.len().next_multiple_of(4), 0);
        (self.pushed, self.is_push_stale) = (bytes.len(), true);
    }

    #[inline]
    fn set<'a>(&self, sets: &'a [Arc<Set>], number: usize) -> &'a Set {
        &sets[self.places[number] as usize]
    }

    /// Checks what has changed against the pipeline and the pass's targets, and gives it to the driver.
    #[inline]
    pub(super) fn apply(&mut self, recorder: &Recorder, signature: &Signature, targets: &[TextureView]) -> Result<()> {
        let (vulkan, sets) = (&recorder.context.raw, &recorder.held.sets);
        let (needed, pushed) = (signature.push_needed, self.pushed);
        ensure!(
            pushed >= needed,
            Misuse,
            "the shaders take {needed} bytes of push constants, but {pushed} were pushed"
        );
        let stale = self.stale & signature.used_sets;
        if stale != 0 {
            self.check(recorder, signature, stale, targets)?;
            for number in bits(stale) {
                let set = [self.set(sets, number).raw];
                // SAFETY: the set is held, and has the pipeline's layout for this number.
                unsafe {
                    vulkan.cmd_bind_descriptor_sets(recorder.raw, self.point, signature.raw, number as u32, &set, &[])
                };
            }
            self.stale &= !stale;
        }
        if self.is_push_stale && needed > 0 {
            let bytes = &self.push[..self.push.len().min(signature.push_size)];
            // SAFETY: these are whole words within the layout's one range, which is for all stages.
            unsafe { vulkan.cmd_push_constants(recorder.raw, signature.raw, vk::ShaderStageFlags::ALL, 0, bytes) };
            self.is_push_stale = false;
        }
        Ok(())
    }

    #[inline]
    fn check(&self, recorder: &Recorder, signature: &Signature, stale: u32, targets: &[TextureView]) -> Result<()> {
        let (sets, missing) = (&recorder.held.sets, signature.used_sets & !self.bound);
        ensure!(missing == 0, Misuse, "the shaders use set {}, which is not bound", missing.trailing_zeros());
        for number in bits(stale) {
            let (set, needs) = (self.set(sets, number), &signature.sets[number]);
            set.check(needs)?;
            for (slot, view) in &set.possible_targets {
                let is_apart = needs.slots[*slot].count == 0 || !targets.iter().any(|target| target.overlaps(view));
                ensure!(
                    is_apart,
                    Misuse,
                    "{}: the texture is also a target of the pass",
                    needs.describe(number, *slot)
                );
            }
        }
        for &[texture, sampler] in &signature.pairs {
            let filled = |(number, slot): (usize, usize)| &self.set(sets, number).slots[slot];
            let describe = |(number, slot): (usize, usize)| signature.sets[number].describe(number, slot);
            ensure!(
                !(filled(texture).has_unfilterable_texture && filled(sampler).has_filtering_sampler),
                Misuse,
                "the device cannot filter the texture at {}, but the sampler at {} is linear",
                describe(texture),
                describe(sampler)
            );
        }
        Ok(())
    }

    /// Says what a dispatch touches through its sets, which must have been applied.
    #[inline]
    pub(super) fn note_accesses(&self, recorder: &mut Recorder, signature: &Signature) {
        for number in bits(signature.used_sets) {
            let (set, needs) = (self.set(&recorder.held.sets, number), &signature.sets[number].slots);
            if set.memories.len() > TRACKED_RESOURCES {
                recorder.hazards.access_all(needs.iter().any(|slot| slot.writes));
                continue;
            }
            for &(slot, index) in &set.memories {
                recorder.hazards.access(index, needs[slot as usize].writes);
            }
        }
    }
}
