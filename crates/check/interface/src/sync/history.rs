//! Following an image's layouts.
//!
//! A [`History`] sums up any stretch of commands: what they take the layouts to be when they start, and what they leave.
//! One command, a command buffer and all that has been submitted are each one, and are joined in the same way.

use std::ops::Range;

use super::ImageLayout;
use super::runs::Runs;
use crate::Finding;
use crate::copy::{Aspects, Form, Image, Place};

/// A `VkImageSubresourceRange`. It may reach past the image.
#[derive(Clone, Debug)]
pub struct Subresources {
    pub aspects: Aspects,
    pub mips: Range<u32>,
    pub layers: Range<u32>,
}

impl Subresources {
    pub const ALL: Self = Self { aspects: Aspects(u32::MAX), mips: 0..u32::MAX, layers: 0..u32::MAX };
}

impl From<Place> for Subresources {
    fn from(Place { aspects, mip, first_layer, layer_count, .. }: Place) -> Self {
        Self { aspects, mips: mip..mip.saturating_add(1), layers: first_layer..first_layer.saturating_add(layer_count) }
    }
}

/// An argument that says which layout an image is in. The first three fields are the parts of its VUID.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub(super) owner: &'static str,
    pub(super) argument: &'static str,
    pub(super) rule: &'static str,
    pub(super) layout: ImageLayout,
}

impl Claim {
    pub fn of_barrier(form: Form, layout: ImageLayout) -> Self {
        let owner = ["VkImageMemoryBarrier", "VkImageMemoryBarrier2"][form as usize];
        Self { owner, argument: "oldLayout", rule: "01197", layout }
    }

    pub fn of_attachment(form: Form, layout: ImageLayout) -> Self {
        let (owner, rule) = [("vkCmdBeginRenderPass", "00900"), ("vkCmdBeginRenderPass2", "03100")][form as usize];
        Self { owner, argument: "initialLayout", rule, layout }
    }

    pub(super) fn vuid(&self) -> String {
        format!("VUID-{}-{}-{}", self.owner, self.argument, self.rule)
    }
}

/// How one history comes to follow another.
#[derive(Clone, Copy, Debug)]
pub enum Junction {
    Recording,
    /// `vkCmdExecuteCommands`.
    Execution,
    Submission,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// A command put it there.
    Set(ImageLayout),
    /// No command has changed it, and one said that it is there.
    Claimed(ImageLayout),
    Lost,
}

/// Subresources are numbered by layer, then mip level, then aspect, with stencil after the other.
#[derive(Clone, Debug, Default)]
pub struct History {
    at_start: Vec<(Range<u64>, Claim)>,
    at_end: Runs<State>,
}

impl History {
    /// Adds a transition. None is a layout that cannot be known, which agrees with every claim.
    pub fn set(&mut self, image: &Image, range: &Subresources, layout: Option<ImageLayout>) {
        runs(image, range).for_each(|run| self.at_end.set(run, layout.map_or(State::Lost, State::Set)));
    }

    /// Adds a claim, for the subresources that this has not met. `UNDEFINED` claims nothing.
    pub fn claim(&mut self, image: &Image, range: &Subresources, claim: Claim) {
        if claim.layout != ImageLayout::UNDEFINED {
            runs(image, range).for_each(|run| self.claim_run(run, claim));
        }
    }

    fn claim_run(&mut self, run: Range<u64>, claim: Claim) {
        for gap in self.at_end.gaps(run) {
            self.at_end.set(gap.clone(), State::Claimed(claim.layout));
            self.at_start.push((gap, claim));
        }
    }

    /// Adds the commands of `later` after its own.
    pub fn append(&mut self, later: &Self) {
        for (run, claim) in &later.at_start {
            self.claim_run(run.clone(), *claim);
        }
        for (run, state) in later.at_end.iter().filter(|(_, state)| !matches!(state, State::Claimed(_))) {
            self.at_end.set(run, state);
        }
    }

    /// The claims of `later` that would be wrong after this: one finding for each rule.
    pub fn contradictions(&self, image: &Image, later: &Self, junction: Junction) -> Vec<Finding> {
        let (mut findings, mut reported) = (Vec::new(), Vec::new());
        for (run, claim) in &later.at_start {
            let first_stencil = u64::from(image.mips) * u64::from(image.layers);
            let wrong = self.at_end.within(run.clone()).find_map(|(part, state)| match state {
                State::Set(actual) | State::Claimed(actual) => {
                    (!actual.matches(claim.layout, run.start >= first_stencil)).then_some((part.start, actual))
                }
                State::Lost => None,
            });
            if let Some((index, actual)) = wrong.filter(|_| !reported.contains(&claim.rule)) {
                reported.push(claim.rule);
                findings.push(contradiction(&describe(image, index), actual, claim, junction));
            }
        }
        findings
    }
}

/// The runs of numbers that a range covers. Each is within one aspect.
fn runs(image: &Image, range: &Subresources) -> impl Iterator<Item = Range<u64>> {
    let clamp = |run: &Range<u32>, end: u32| u64::from(run.start)..u64::from(run.end.min(end));
    let (mips, layers) = (clamp(&range.mips, image.mips), clamp(&range.layers, image.layers));
    let (mip_count, layer_count) = (u64::from(image.mips), u64::from(image.layers));
    // With all layers, the mip levels join up.
    let (starts, levels_each) = match mips.end.saturating_sub(mips.start) {
        levels @ 1.. if layers == (0..layer_count) => (mips.start..mips.start + 1, levels),
        _ => (mips, 1),
    };
    let present = Aspects(range.aspects.0 & image.format.aspects.0);
    let slots = [(0, Aspects(!Aspects::STENCIL.0)), (mip_count, Aspects::STENCIL)];
    let levels = slots.into_iter().filter(move |&(_, aspects)| present.intersects(aspects));
    let levels = levels.flat_map(move |(base, _)| starts.clone().map(move |mip| base + mip));
    levels
        .map(move |level| level * layer_count + layers.start..(level + levels_each - 1) * layer_count + layers.end)
        .filter(|run| !run.is_empty())
}

fn describe(image: &Image, index: u64) -> String {
    let (level, layer) = (index / u64::from(image.layers), index % u64::from(image.layers));
    let aspect = if level >= image.mips.into() { "the stencil of " } else { "" };
    format!("{aspect}mip level {}, layer {layer}", level % u64::from(image.mips))
}

fn contradiction(subresource: &str, actual: ImageLayout, claim: &Claim, junction: Junction) -> Finding {
    let fault = format!("{} is {}, but {subresource} is in {actual}", claim.argument, claim.layout);
    // These are the names under which the Khronos layer reports what it finds out later, so that one filter fits both.
    let vuid = match junction {
        Junction::Recording => return Finding::error(fault).breaking(claim.vuid()),
        Junction::Execution => "UNASSIGNED-vkCmdExecuteCommands-commandBuffer-00001",
        Junction::Submission => "VUID-vkCmdDraw-None-09600",
    };
    Finding::error(format!("a recorded command's {fault} by then, which breaks {}", claim.vuid())).breaking(vuid)
}
