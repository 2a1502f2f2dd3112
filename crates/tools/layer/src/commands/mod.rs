//! The commands that are recorded and submitted.

pub(crate) mod barriers;
pub(crate) mod copies;
pub(crate) mod recording;
mod regions;
pub(crate) mod render_passes;
pub(crate) mod submission;

pub(crate) use self::recording::CommandBuffer;
pub(crate) use self::render_passes::{Framebuffer, RenderPass};
pub(crate) use self::submission::Timelines;
