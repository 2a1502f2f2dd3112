//! The draws of a pass: direct, indexed, indirect and of meshes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::RenderPass;
use super::compute::check_groups;
use crate::pipeline::Graphics;
use crate::resources::Span;
use crate::{BufferSlice, BufferUsage, Feature, Result};

/// One draw of [`RenderPass::draw_indirect`], as it lies in a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct DrawIndirect {
    pub vertex_count: u32,
    pub instance_count: u32,
    pub first_vertex: u32,
    pub first_instance: u32,
}

/// One draw of [`RenderPass::draw_indexed_indirect`], as it lies in a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct DrawIndexedIndirect {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub base_vertex: i32,
    pub first_instance: u32,
}

// SAFETY: it is `repr(C)` with only 32-bit integers, so it has no padding and any bits are a value.
unsafe impl Zeroable for DrawIndirect {}
// SAFETY: as above.
unsafe impl Pod for DrawIndirect {}
// SAFETY: as above.
unsafe impl Zeroable for DrawIndexedIndirect {}
// SAFETY: as above.
unsafe impl Pod for DrawIndexedIndirect {}

/// Where a draw's vertices come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Vertices,
    Indices,
    Meshes,
}

/// How many elements a draw reads of the buffers that are for each vertex, and for each instance: 0 if it is not known.
#[derive(Clone, Copy, Default)]
struct Reach {
    vertices: u32,
    instances: u32,
}

#[inline]
fn length(command: &str, what: &str, range: &Range<u32>) -> Result<u32> {
    range.end.checked_sub(range.start).ok_or_else(|| error!(Misuse, "{command}: the {what}, {range:?}, run backward"))
}

impl RenderPass<'_> {
    /// Draws these vertices of these instances.
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        let (vertex_count, instance_count) =
            (length("draw", "vertices", &vertices)?, length("draw", "instances", &instances)?);
        self.prepare("draw", Source::Vertices, Reach { vertices: vertices.end, instances: instances.end })?;
        let (vulkan, raw) = (&self.recorder.context.raw, self.recorder.raw);
        // SAFETY: `prepare` found all that the pipeline uses bound and suitable.
        unsafe { vulkan.cmd_draw(raw, vertex_count, instance_count, vertices.start, instances.start) };
        Ok(())
    }

    /// Draws the vertices that these indices name, with `base_vertex` added to each.
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) -> Result<()> {
        const COMMAND: &str = "draw_indexed";
        let (index_count, instance_count) =
            (length(COMMAND, "indices", &indices)?, length(COMMAND, "instances", &instances)?);
        if let Some(count) = self.index_count {
            ensure!(
                u64::from(indices.end) <= count,
                Misuse,
                "{COMMAND}: the indices are {indices:?}, but the buffer has {count}"
            );
        }
        self.prepare(COMMAND, Source::Indices, Reach { vertices: 0, instances: instances.end })?;
        let (vulkan, raw) = (&self.recorder.context.raw, self.recorder.raw);
        // SAFETY: as for `draw`, and the indices are in their buffer. Robust access bounds the vertices that they name.
        unsafe {
            vulkan.cmd_draw_indexed(raw, index_count, instance_count, indices.start, base_vertex, instances.start)
        };
        Ok(())
    }

    /// Runs this many workgroups of the task shader or, if there is none, of the mesh shader.
    pub fn draw_mesh(&mut self, groups: [u32; 3]) -> Result<()> {
        if let Some((by_axis, in_all)) = self.pipeline.as_ref().and_then(|pipeline| pipeline.0.mesh_limits) {
            check_groups("draw_mesh", groups, by_axis)?;
            let count = groups.into_iter().map(u64::from).fold(1, u64::saturating_mul);
            ensure!(
                count <= in_all.into(),
                Unsupported,
                "draw_mesh: {count} workgroups are past the limit of {in_all}"
            );
        }
        self.prepare("draw_mesh", Source::Meshes, Reach::default())?;
        // SAFETY: as for `draw`, and the counts are within the limits.
        unsafe { self.mesh().cmd_draw_mesh_tasks(self.recorder.raw, groups[0], groups[1], groups[2]) };
        Ok(())
    }

    /// Draws each [`DrawIndirect`] in `draws`. Nothing checks their contents.
    pub fn draw_indirect<'b>(&mut self, draws: impl Into<BufferSlice<'b>>) -> Result<()> {
        self.indirect("draw_indirect", Source::Vertices, draws.into(), None)
    }

    /// Draws each [`DrawIndexedIndirect`] in `draws`. Nothing checks their contents.
    pub fn draw_indexed_indirect<'b>(&mut self, draws: impl Into<BufferSlice<'b>>) -> Result<()> {
        self.indirect("draw_indexed_indirect", Source::Indices, draws.into(), None)
    }

    /// Does a [`Self::draw_mesh`] for each three `u32`s in `draws`. Nothing checks their contents.
    pub fn draw_mesh_indirect<'b>(&mut self, draws: impl Into<BufferSlice<'b>>) -> Result<()> {
        self.indirect("draw_mesh_indirect", Source::Meshes, draws.into(), None)
    }

    /// Like [`Self::draw_indirect`], with at most as many draws as the first `u32` of `count` says.
    pub fn draw_indirect_count<'b>(
        &mut self,
        draws: impl Into<BufferSlice<'b>>,
        count: impl Into<BufferSlice<'b>>,
    ) -> Result<()> {
        self.indirect("draw_indirect_count", Source::Vertices, draws.into(), Some(count.into()))
    }

    /// Like [`Self::draw_indexed_indirect`], with at most as many draws as the first `u32` of `count` says.
    pub fn draw_indexed_indirect_count<'b>(
        &mut self,
        draws: impl Into<BufferSlice<'b>>,
        count: impl Into<BufferSlice<'b>>,
    ) -> Result<()> {
        self.indirect("draw_indexed_indirect_count", Source::Indices, draws.into(), Some(count.into()))
    }

    fn indirect(
        &mut self,
        command: &str,
        source: Source,
        draws: BufferSlice<'_>,
        count: Option<BufferSlice<'_>>,
    ) -> Result<()> {
        let stride = match source {
            Source::Vertices => size_of::<DrawIndirect>(),
            Source::Indices => size_of::<DrawIndexedIndirect>(),
            Source::Meshes => size_of::<[u32; 3]>(),
        } as u32;
        let (draws, most) = self.check_draws(draws, stride).map_err(|error| error.about(command))?;
        let count = count.map(|count| self.check_count(count)).transpose().map_err(|error| error.about(command))?;
        self.prepare(command, source, Reach::default())?;
        [Some(draws), count].iter().flatten().for_each(|span| self.recorder.hold_buffer(span.buffer));

        let (vulkan, raw, buffer, offset) =
            (&self.recorder.context.raw, self.recorder.raw, draws.buffer.0.raw, draws.offset);
        // SAFETY: as for `draw`. The buffers are held, and their ranges, their usages and the features were checked.
        unsafe {
            match (source, count.map(|count| (count.buffer.0.raw, count.offset))) {
                (Source::Vertices, None) => vulkan.cmd_draw_indirect(raw, buffer, offset, most, stride),
                (Source::Indices, None) => vulkan.cmd_draw_indexed_indirect(raw, buffer, offset, most, stride),
                (Source::Meshes, _) => self.mesh().cmd_draw_mesh_tasks_indirect(raw, buffer, offset, most, stride),
                (Source::Vertices, Some((counter, at))) => {
                    vulkan.cmd_draw_indirect_count(raw, buffer, offset, counter, at, most, stride);
                }
                (Source::Indices, Some((counter, at))) => {
                    vulkan.cmd_draw_indexed_indirect_count(raw, buffer, offset, counter, at, most, stride);
                }
            }
        }
        Ok(())
    }

    /// The range, and the number of draws in it.
    fn check_draws<'b>(&self, draws: BufferSlice<'b>, stride: u32) -> Result<(Span<'b>, u32)> {
        let context = &self.recorder.context;
        let span = draws.resolve_for(context, BufferUsage::INDIRECT, 4, "the buffer of draws")?;
        let (size, count, most) = (span.size, span.size / u64::from(stride), context.limits().max_draw_indirect_count);
        ensure!(
            size.is_multiple_of(stride.into()),
            Misuse,
            "the buffer's {size} bytes are not whole draws of {stride} bytes"
        );
        // Without the feature for several draws, the limit is 1.
        ensure!(count <= most.into(), Unsupported, "{count} draws are past the device's limit of {most}");
        Ok((span, count as u32))
    }

    fn check_count<'b>(&self, count: BufferSlice<'b>) -> Result<Span<'b>> {
        self.recorder.context.adapter.require(Feature::DrawIndirectCount, "a count")?;
        let span = count.resolve_for(&self.recorder.context, BufferUsage::INDIRECT, 4, "the count")?;
        ensure!(span.size >= 4, Misuse, "the count has {} bytes, but needs 4", span.size);
        Ok(span)
    }

    fn mesh(&self) -> &ash::ext::mesh_shader::Device {
        self.recorder.context.mesh.as_ref().expect("a pipeline with a mesh shader needed the extension")
    }

    /// Checks the state for a draw, and orders the draw after those before it.
    #[inline]
    fn prepare(&mut self, command: &str, source: Source, reach: Reach) -> Result<()> {
        let Some(pipeline) = &self.pipeline else { return Err(error!(Misuse, "{command}: no pipeline is set")) };
        let signature = &pipeline.0.common.signature;
        self.check_input(&pipeline.0, source, reach).map_err(|error| error.about(command))?;
        self.binder.apply(self.recorder, signature, &self.targets.views).map_err(|error| error.about(command))?;
        if self.last_draw_wrote.replace(signature.writes).is_some_and(|wrote| wrote || signature.writes) {
            self.targets.restart(self.recorder);
        }
        Ok(())
    }

    #[inline]
    fn check_input(&self, pipeline: &Graphics, source: Source, reach: Reach) -> Result<()> {
        match (pipeline.mesh_limits.is_some(), source) {
            (true, Source::Meshes) | (false, Source::Vertices) => {}
            (false, Source::Indices) => {
                ensure!(self.index_count.is_some(), Misuse, "no index buffer is set");
            }
            (true, _) => return Err(error!(Misuse, "the pipeline has a mesh shader, so it needs `draw_mesh`")),
            (false, Source::Meshes) => return Err(error!(Misuse, "the pipeline has no mesh shader")),
        }
        for fetch in &pipeline.fetches {
            let (slot, size) = (fetch.slot, self.vertex_bytes.get(fetch.slot).copied().unwrap_or(0));
            let (count, what) =
                if fetch.is_per_instance { (reach.instances, "instances") } else { (reach.vertices, "vertices") };
            let needed = fetch.bytes_for(count);
            ensure!(size > 0, Misuse, "vertex buffer {slot} is not set");
            ensure!(
                needed <= size,
                Misuse,
                "{count} {what} take {needed} bytes of vertex buffer {slot}, which has {size}"
            );
        }
        Ok(())
    }
}
