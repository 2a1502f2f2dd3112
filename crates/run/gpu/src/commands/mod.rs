//! Command lists: the public face of a recorder.

mod binder;
mod blits;
mod clears;
mod compute;
mod copies;
mod draws;
mod hazards;
mod held;
mod layouts;
mod recorder;
mod render;
mod targets;
mod timestamps;

use std::ffi::CString;

use ash::vk;
use bytemuck::NoUninit;

pub use self::clears::Clear;
pub use self::compute::ComputePass;
pub use self::draws::{DrawIndexedIndirect, DrawIndirect};
pub(crate) use self::recorder::Recorder;
pub use self::render::{IndexType, RenderPass};
pub use self::targets::Target;
use crate::device::as_bytes;
use crate::{BufferSlice, ComputePipeline, Filter, Region, Result, Texture};

/// Work for the GPU, from [`Device::commands`](crate::Device::commands), which runs once it is
/// [submitted](crate::Device::submit). Each command sees what those before it wrote. A list that is dropped does nothing.
#[must_use = "a list does nothing until it is submitted"]
pub struct CommandList(pub(crate) Box<Recorder>);

opaque_debug!(CommandList);

impl CommandList {
    /// Starts dispatching a compute pipeline.
    pub fn compute(&mut self, pipeline: &ComputePipeline) -> Result<ComputePass<'_>> {
        ComputePass::new(&mut self.0, pipeline)
    }

    /// Starts drawing to targets of one size: colors in the order of the shader's outputs, and at most one depth.
    pub fn render(&mut self, targets: &[Target<'_>]) -> Result<RenderPass<'_>> {
        RenderPass::new(&mut self.0, targets)
    }

    /// Writes `data`, which is copied now, at the start of `destination`.
    pub fn write_buffer<'a, T: NoUninit>(&mut self, destination: impl Into<BufferSlice<'a>>, data: &[T]) -> Result<()> {
        self.0.write_buffer(destination.into(), as_bytes(data))
    }

    /// Writes `data`, which is copied now, to a region that it must fill exactly.
    pub fn write_texture<'a, T: NoUninit>(&mut self, destination: impl Into<Region<'a>>, data: &[T]) -> Result<()> {
        self.0.write_texture(&destination.into(), as_bytes(data))
    }

    /// Copies all of `source` to the start of `destination`. The bytes that are read and written must not overlap.
    pub fn copy_buffer<'a>(
        &mut self,
        source: impl Into<BufferSlice<'a>>,
        destination: impl Into<BufferSlice<'a>>,
    ) -> Result<()> {
        self.0.copy_buffer(source.into(), destination.into())
    }

    /// Copies all of `source` to `destination`, which need only say where it starts: its size, and its numbers of mip
    /// levels and layers, follow the source's.
    ///
    /// Bits are copied as they are, so the formats must have texels or blocks of one size. Layers can be copied to and
    /// from the slices of a volume.
    pub fn copy_texture<'a>(
        &mut self,
        source: impl Into<Region<'a>>,
        destination: impl Into<Region<'a>>,
    ) -> Result<()> {
        self.0.copy_texture(&source.into(), &destination.into())
    }

    /// Fills `destination` from the start of `source`, which must be a multiple of the size of a texel or block.
    pub fn copy_buffer_to_texture<'a>(
        &mut self,
        source: impl Into<BufferSlice<'a>>,
        destination: impl Into<Region<'a>>,
    ) -> Result<()> {
        self.0.copy_buffer_to_texture(source.into(), &destination.into())
    }

    /// Copies all of `source` to the start of `destination`, which must be a multiple of the size of a texel or block.
    pub fn copy_texture_to_buffer<'a>(
        &mut self,
        source: impl Into<Region<'a>>,
        destination: impl Into<BufferSlice<'a>>,
    ) -> Result<()> {
        self.0.copy_texture_to_buffer(&source.into(), destination.into())
    }

    /// Stretches a region of one mip level over another, and converts between their formats.
    pub fn blit<'a>(
        &mut self,
        source: impl Into<Region<'a>>,
        destination: impl Into<Region<'a>>,
        filter: Filter,
    ) -> Result<()> {
        self.0.blit(&source.into(), &destination.into(), filter)
    }

    /// Like [`Self::copy_texture`], from multisampled colors to those of the same format with one sample.
    pub fn resolve<'a>(&mut self, source: impl Into<Region<'a>>, destination: impl Into<Region<'a>>) -> Result<()> {
        self.0.resolve(&source.into(), &destination.into())
    }

    /// Makes each mip level from the one before, with linear filtering where the device has it for the format.
    pub fn generate_mipmaps(&mut self, texture: &Texture) -> Result<()> {
        self.0.generate_mipmaps(texture)
    }

    /// Fills whole words of a buffer with one value.
    pub fn fill_buffer<'a>(&mut self, destination: impl Into<BufferSlice<'a>>, word: u32) -> Result<()> {
        self.0.fill_buffer(destination.into(), word)
    }

    /// Clears whole layers of whole mip levels.
    pub fn clear_texture<'a>(&mut self, destination: impl Into<Region<'a>>, value: impl Into<Clear>) -> Result<()> {
        self.0.clear_texture(&destination.into(), value.into()).map_err(|error| error.about("clear_texture"))
    }

    /// Notes when the GPU has finished all earlier commands. [`Fence::timestamps`](crate::Fence::timestamps) gives the
    /// times.
    pub fn timestamp(&mut self) -> Result<()> {
        self.0.timestamp()
    }

    /// Opens a named group of commands, for debuggers and profilers. Submitting the list closes those that are open.
    pub fn push_label(&mut self, label: &str) {
        self.0.push_label(label);
    }

    /// Closes the group that was opened last.
    pub fn pop_label(&mut self) -> Result<()> {
        self.0.pop_label()
    }
}

impl Recorder {
    fn push_label(&mut self, label: &str) {
        self.end_rendering();
        self.open_labels += 1;
        if let Some(debug) = &self.context.debug {
            let name = CString::new(label.replace('\0', " ")).unwrap_or_default();
            // SAFETY: the extension is enabled, and the name outlives the call.
            unsafe {
                debug.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(&name))
            };
        }
    }

    fn pop_label(&mut self) -> Result<()> {
        ensure!(self.open_labels > 0, Misuse, "pop_label: no label is open");
        self.end_rendering();
        self.open_labels -= 1;
        if let Some(debug) = &self.context.debug {
            // SAFETY: this buffer opened a label.
            unsafe { debug.cmd_end_debug_utils_label(self.raw) };
        }
        Ok(())
    }

    /// Starts a command of which nothing is known, and returns the buffer to record it in.
    pub(crate) fn start_foreign_command(&mut self) -> vk::CommandBuffer {
        self.start_command();
        self.hazards.access_all(true);
        self.rest_images();
        self.ready();
        self.raw
    }
}
