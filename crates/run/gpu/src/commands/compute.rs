//! Dispatches.

use std::sync::Arc;

use ash::vk;
use bytemuck::NoUninit;

use super::Recorder;
use super::binder::Binder;
use crate::pipeline::Pipeline;
use crate::{Bindings, Buffer, BufferSlice, BufferUsage, ComputePipeline, Result};

/// The dispatches of one pipeline, from [`CommandList::compute`](crate::CommandList::compute). It starts with nothing
/// bound, and needs no ending.
pub struct ComputePass<'a> {
    recorder: &'a mut Recorder,
    pipeline: Arc<Pipeline>,
    binder: Binder,
}

opaque_debug!(ComputePass<'_>);

impl<'a> ComputePass<'a> {
    pub(super) fn new(recorder: &'a mut Recorder, pipeline: &ComputePipeline) -> Result<Self> {
        let (pipeline, point) = (Arc::clone(&pipeline.common), vk::PipelineBindPoint::COMPUTE);
        pipeline.identity.check_owner(&recorder.context, "compute: the pipeline")?;
        recorder.end_rendering();
        recorder.held.add(&pipeline.identity, &pipeline);
        // SAFETY: it is a compute pipeline of this device, and is held.
        unsafe { recorder.context.raw.cmd_bind_pipeline(recorder.raw, point, pipeline.raw) };
        Ok(Self { recorder, pipeline, binder: Binder::new(point) })
    }

    /// Binds a set for the dispatches that follow, which check that it suits the pipeline.
    #[inline]
    pub fn bind(&mut self, bindings: &Bindings) -> Result<()> {
        self.binder.bind(self.recorder, bindings)
    }

    /// Sets all the push constants for the dispatches that follow. Bytes past those that the shader takes are ignored.
    #[inline]
    pub fn push<T: NoUninit>(&mut self, constants: &T) {
        self.binder.push(bytemuck::bytes_of(constants));
    }

    /// Like [`Self::push`], from bytes.
    #[inline]
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.binder.push(bytes);
    }

    /// Runs this many workgroups along each axis.
    pub fn dispatch(&mut self, groups: [u32; 3]) -> Result<()> {
        check_groups("dispatch", groups, self.recorder.context.limits().max_compute_work_group_count)?;
        self.prepare("dispatch", None)?;
        // SAFETY: the counts are within the limits, and all that the pipeline uses is bound.
        unsafe { self.recorder.context.raw.cmd_dispatch(self.recorder.raw, groups[0], groups[1], groups[2]) };
        Ok(())
    }

    /// Runs as many workgroups as the first three `u32`s of `groups` say. Nothing checks them against the limits.
    pub fn dispatch_indirect<'b>(&mut self, groups: impl Into<BufferSlice<'b>>) -> Result<()> {
        let subject = "dispatch_indirect: the buffer";
        let span = groups.into().resolve_for(&self.recorder.context, BufferUsage::INDIRECT, 4, subject)?;
        ensure!(span.size >= 12, Misuse, "{subject} has {} bytes, but needs 12", span.size);
        self.prepare("dispatch_indirect", Some(span.buffer))?;
        // SAFETY: the range was checked, and all that the pipeline uses is bound.
        unsafe { self.recorder.context.raw.cmd_dispatch_indirect(self.recorder.raw, span.buffer.0.raw, span.offset) };
        Ok(())
    }

    #[inline]
    fn prepare(&mut self, command: &str, arguments: Option<&Buffer>) -> Result<()> {
        let (recorder, signature) = (&mut *self.recorder, &self.pipeline.signature);
        self.binder.apply(recorder, signature, &[]).map_err(|error| error.about(command))?;
        recorder.start_command();
        if signature.follows_addresses {
            recorder.hold_addressable();
            recorder.hazards.access_all(true);
        } else {
            self.binder.note_accesses(recorder, signature);
        }
        if let Some(buffer) = arguments {
            recorder.use_buffer(buffer, false);
        }
        recorder.rest_images();
        recorder.ready();
        Ok(())
    }
}

#[inline]
pub(super) fn check_groups(command: &str, groups: [u32; 3], limits: [u32; 3]) -> Result<()> {
    for ((count, most), axis) in groups.into_iter().zip(limits).zip(['x', 'y', 'z']) {
        ensure!(count <= most, Unsupported, "{command}: {count} workgroups along {axis} are past the limit of {most}");
    }
    Ok(())
}
