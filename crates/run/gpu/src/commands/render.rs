//! A pass that draws, and the state that its draws use.

use std::ops::Range;

use ash::vk;
use bytemuck::NoUninit;
use smallvec::SmallVec;

use super::Recorder;
use super::binder::Binder;
use super::targets::{Target, Targets};
use crate::{Bindings, BufferSlice, BufferUsage, GraphicsPipeline, Result};

/// The size of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IndexType {
    /// 16 bits.
    U16,
    /// 32 bits.
    U32,
}

/// Draws to some targets, from [`CommandList::render`](crate::CommandList::render). It starts with nothing set or
/// bound, and with a viewport and a scissor that cover the targets. It needs no ending.
///
/// A draw whose shaders may write to a bound buffer or texture is ordered against the other draws by interrupting the
/// pass, which is slow on tiling GPUs. So declare `readonly` what a shader only reads.
pub struct RenderPass<'a> {
    pub(super) recorder: &'a mut Recorder,
    pub(super) targets: Targets,
    pub(super) binder: Binder,
    pub(super) pipeline: Option<GraphicsPipeline>,
    /// The bytes in each vertex buffer, or 0 where there is none.
    pub(super) vertex_bytes: SmallVec<[u64; 8]>,
    pub(super) index_count: Option<u64>,
    /// Whether the last draw may have written to a resource; none before the first.
    pub(super) last_draw_wrote: Option<bool>,
}

opaque_debug!(RenderPass<'_>);

impl<'a> RenderPass<'a> {
    pub(super) fn new(recorder: &'a mut Recorder, targets: &[Target<'_>]) -> Result<Self> {
        let mut targets = Targets::new(recorder, targets).map_err(|error| error.about("render"))?;
        targets.begin(recorder);
        let [width, height, _] = targets.extent;
        let mut pass = Self {
            recorder,
            targets,
            binder: Binder::new(vk::PipelineBindPoint::GRAPHICS),
            pipeline: None,
            vertex_bytes: SmallVec::new(),
            index_count: None,
            last_draw_wrote: None,
        };
        pass.set_viewport([0.0; 2], [width as f32, height as f32], 0.0..1.0)?;
        pass.set_scissor([0; 2], [width, height])?;
        pass.set_stencil_reference(0);
        Ok(pass)
    }

    /// Sets the pipeline, whose targets must have the formats and the sample count of the pass's. What is bound stays.
    pub fn set_pipeline(&mut self, pipeline: &GraphicsPipeline) -> Result<()> {
        let (common, wanted, given) = (&pipeline.0.common, &pipeline.0.formats, &self.targets.formats);
        common.identity.check_owner(&self.recorder.context, "set_pipeline: the pipeline")?;
        if self.pipeline.as_ref().is_some_and(|current| current.0.common.raw == common.raw) {
            return Ok(());
        }
        ensure!(
            wanted == given,
            Misuse,
            "set_pipeline: the pipeline's targets are {wanted}, but the pass's are {given}"
        );
        self.recorder.held.add(&common.identity, &pipeline.0);
        if common.signature.follows_addresses {
            self.recorder.hold_addressable();
        }
        // SAFETY: it is a graphics pipeline of this device, and is held.
        unsafe {
            self.recorder.context.raw.cmd_bind_pipeline(self.recorder.raw, vk::PipelineBindPoint::GRAPHICS, common.raw)
        };
        self.binder.change_pipeline();
        self.pipeline = Some(pipeline.clone());
        Ok(())
    }

    /// Binds a set for the draws that follow, which check that it suits their pipeline.
    #[inline]
    pub fn bind(&mut self, bindings: &Bindings) -> Result<()> {
        self.binder.bind(self.recorder, bindings)
    }

    /// Sets all the push constants for the draws that follow. Bytes past those that the shaders take are ignored.
    #[inline]
    pub fn push<T: NoUninit>(&mut self, constants: &T) {
        self.binder.push(bytemuck::bytes_of(constants));
    }

    /// Like [`Self::push`], from bytes.
    #[inline]
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.binder.push(bytes);
    }

    /// Sets the vertex buffer with this number. It must start at a multiple of 4.
    pub fn set_vertex_buffer<'b>(&mut self, number: u32, vertices: impl Into<BufferSlice<'b>>) -> Result<()> {
        let (context, slot) = (&self.recorder.context, number as usize);
        let span = vertices.into().resolve_for(context, BufferUsage::VERTEX, 4, "set_vertex_buffer: the buffer")?;
        let most = context.limits().max_vertex_input_bindings;
        ensure!(
            number < most,
            Unsupported,
            "set_vertex_buffer: the number is {number}, but the device has only {most}"
        );
        let (buffers, offsets, sizes) = ([span.buffer.0.raw], [span.offset], [span.size]);
        // SAFETY: the number, the range and the usage were checked, and the buffer is held below.
        unsafe {
            context.raw.cmd_bind_vertex_buffers2(self.recorder.raw, number, &buffers, &offsets, Some(&sizes), None)
        };
        self.recorder.hold_buffer(span.buffer);
        if slot >= self.vertex_bytes.len() {
            self.vertex_bytes.resize(slot + 1, 0);
        }
        self.vertex_bytes[slot] = span.size;
        Ok(())
    }

    /// Sets the index buffer.
    pub fn set_index_buffer<'b>(&mut self, indices: impl Into<BufferSlice<'b>>, index_type: IndexType) -> Result<()> {
        let (bytes, raw_type) = match index_type {
            IndexType::U16 => (2, vk::IndexType::UINT16),
            IndexType::U32 => (4, vk::IndexType::UINT32),
        };
        let context = &self.recorder.context;
        let span = indices.into().resolve_for(context, BufferUsage::INDEX, bytes, "set_index_buffer: the buffer")?;
        // SAFETY: the offset and the usage were checked, and the buffer is held below.
        unsafe { context.raw.cmd_bind_index_buffer(self.recorder.raw, span.buffer.0.raw, span.offset, raw_type) };
        self.recorder.hold_buffer(span.buffer);
        self.index_count = Some(span.size / bytes);
        Ok(())
    }

    /// Maps clip space to this rectangle of pixels, and to this range of depths. A negative height turns Y upward.
    pub fn set_viewport(&mut self, [x, y]: [f32; 2], [width, height]: [f32; 2], depths: Range<f32>) -> Result<()> {
        let limits = self.recorder.context.limits();
        let ([widest, tallest], [least, most]) = (limits.max_viewport_dimensions, limits.viewport_bounds_range);
        let has_size = width > 0.0 && width <= widest as f32 && height.abs() <= tallest as f32;
        ensure!(has_size, Misuse, "set_viewport: the size {width} by {height} is not within {widest} by {tallest}");
        let is_in_bounds = [x, y, x + width, y + height].iter().all(|edge| (least..=most).contains(edge));
        ensure!(is_in_bounds, Misuse, "set_viewport: an edge is not from {least} to {most}");
        let has_depths = [depths.start, depths.end].iter().all(|depth| (0.0..=1.0).contains(depth));
        ensure!(has_depths, Misuse, "set_viewport: the depths {depths:?} are not from 0 to 1");
        let viewport = vk::Viewport { x, y, width, height, min_depth: depths.start, max_depth: depths.end };
        // SAFETY: the viewport was checked.
        unsafe { self.recorder.context.raw.cmd_set_viewport(self.recorder.raw, 0, &[viewport]) };
        Ok(())
    }

    /// Keeps drawing to this rectangle of pixels, which must lie within the targets.
    pub fn set_scissor(&mut self, origin: [u32; 2], size: [u32; 2]) -> Result<()> {
        let [width, height, _] = self.targets.extent;
        let is_inside = origin[0].saturating_add(size[0]) <= width && origin[1].saturating_add(size[1]) <= height;
        ensure!(
            is_inside,
            Misuse,
            "set_scissor: {size:?} at {origin:?} is not within the targets' {width} by {height}"
        );
        let offset = vk::Offset2D { x: origin[0] as i32, y: origin[1] as i32 };
        let scissor = vk::Rect2D { offset, extent: vk::Extent2D { width: size[0], height: size[1] } };
        // SAFETY: the rectangle lies within the area of the pass.
        unsafe { self.recorder.context.raw.cmd_set_scissor(self.recorder.raw, 0, &[scissor]) };
        Ok(())
    }

    /// Sets the value that the stencil test compares and stores. It starts as 0.
    pub fn set_stencil_reference(&mut self, reference: u8) {
        let faces = vk::StencilFaceFlags::FRONT_AND_BACK;
        // SAFETY: the buffer is recording.
        unsafe { self.recorder.context.raw.cmd_set_stencil_reference(self.recorder.raw, faces, reference.into()) };
    }
}
