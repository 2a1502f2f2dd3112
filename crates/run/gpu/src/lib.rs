//! A small, safe graphics and compute library on Vulkan 1.3. It takes any Vulkan shader, and reads the layouts from
//! the shaders.
//!
//! ```no_run
//! use scoria_gpu::{BufferUsage, ComputePipelineDesc, Device, Shader};
//!
//! let device = Device::new()?;
//! let shader = Shader::compile("double.comp", "
//!     #version 450
//!     layout(local_size_x = 4) in;
//!     layout(binding = 0) buffer Numbers { float numbers[]; };
//!     void main() { numbers[gl_GlobalInvocationID.x] *= 2.0; }
//! ")?;
//! let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
//! let numbers = device.create_buffer_with(&[1.0f32, 2.0, 3.0, 4.0], BufferUsage::STORAGE)?;
//! let bindings = pipeline.bindings(0).set("Numbers", &numbers).build()?;
//!
//! let mut list = device.commands()?;
//! let mut pass = list.compute(&pipeline)?;
//! pass.bind(&bindings)?;
//! pass.dispatch([1, 1, 1])?;
//! device.submit([list])?;
//! assert_eq!(device.read_buffer::<f32>(&numbers)?, [2.0, 4.0, 6.0, 8.0]);
//! # Ok::<(), scoria_gpu::Error>(())
//! ```
//!
//! # What holds everywhere
//!
//! - **Commands take effect in order**: that of recording within a [`CommandList`], and that of submission between
//!   lists. Barriers and layout transitions are automatic.
//! - **Resources start as zeros**, and each can be copied from and to.
//! - **Handles are cheap to clone and safe to drop.** A resource lives until the GPU has finished with it. Any thread
//!   may use any handle, and lists may be recorded on several threads at once.
//! - **Misuse is an [`Error`]** that says which argument is wrong and why. The call has then done nothing, and the
//!   device, the list and the pass are still usable.
//! - **Coordinates are Vulkan's**: Y points down, and depth runs from 0 to 1.
//!
//! # What a shader can still do
//!
//! Accesses to buffers and textures stay in bounds, since the device's robustness features are on. What a shader
//! computes is not checked, so run only shaders that you trust. One can follow a bad or stale
//! [address](Buffer::address), index past an array of descriptors or of its own variables, pass a limit on its
//! code such as the range of texel offsets, or never end. The counts in an indirect command can pass the device's
//! limits. The outcome is the driver's: a wrong value, a lost device or, where the driver runs on the CPU, a crash.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

#[macro_use]
mod error;

mod bindings;
mod commands;
mod device;
mod pipeline;
pub mod raw;
mod resources;
mod shader;
mod slot;
mod swapchain;

pub use {bytemuck, raw_window_handle, scoria};

pub use self::bindings::{Bindings, BindingsBuilder, Resource};
pub use self::commands::{
    Clear, CommandList, ComputePass, DrawIndexedIndirect, DrawIndirect, IndexType, RenderPass, Target,
};
pub use self::device::{Adapter, AdapterKind, Device, Feature, Fence, FormatSupport, Instance, Limits};
pub use self::error::{Error, ErrorKind, Result};
pub use self::pipeline::{
    BindingKind, Blend, BlendFactor, BlendOp, ComputePipeline, ComputePipelineDesc, Cull, GraphicsPipeline,
    GraphicsPipelineDesc, Layout, Stencil, StencilOp, Topology, VertexLayout,
};
pub use self::resources::{
    AddressMode, Aspect, Border, Buffer, BufferSlice, BufferUsage, Compare, Filter, Format, Region, Sampler,
    SamplerDesc, TexelView, Texture, TextureDesc, TextureKind, TextureUsage, TextureView, ViewDesc,
};
pub use self::shader::Shader;
pub use self::slot::Slot;
pub use self::swapchain::Swapchain;
