//! Pipelines. Each is checked whole, against its shaders and the device, before the driver sees any of it.

mod cache;
mod compute;
mod graphics;
mod layout;
mod signature;
mod stages;
mod state;
mod vertex;

use std::ffi::CString;
use std::sync::{Arc, PoisonError};

use ash::vk;

pub use self::compute::{ComputePipeline, ComputePipelineDesc};
pub(crate) use self::graphics::{Graphics, TargetFormats};
pub use self::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
use self::layout::stage_flags;
pub use self::layout::{BindingKind, Layout};
pub(crate) use self::signature::{SetNeeds, Signature, SlotNeeds, TextureNeed};
pub use self::state::{Blend, BlendFactor, BlendOp, Cull, Stencil, StencilOp, Topology};
pub(crate) use self::vertex::VertexFetch;
pub use self::vertex::VertexLayout;
use crate::device::{Context, Identity};
use crate::shader::Stage;
use crate::{Error, Result};

/// What compute and graphics pipelines share.
pub(crate) struct Pipeline {
    pub(crate) identity: Identity,
    pub(crate) raw: vk::Pipeline,
    pub(crate) signature: Signature,
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Pipeline {
    /// `create` makes one Vulkan pipeline, from the cache, the layout and the stages.
    fn new(
        context: &Arc<Context>,
        stages: &[Stage],
        signature: Signature,
        create: impl FnOnce(vk::PipelineCache, vk::PipelineLayout, &[vk::PipelineShaderStageCreateInfo<'_>]) -> Created,
    ) -> Result<Self> {
        let modules = stages.iter().map(|stage| Module::new(context, stage)).collect::<Result<Vec<_>>>()?;
        let infos: Vec<_> = modules.iter().map(Module::stage_info).collect();
        let cache = context.pipeline_cache.read().unwrap_or_else(PoisonError::into_inner);
        let raw = create(*cache, signature.raw, &infos).map_err(|(_, result)| Error::vulkan(result))?[0];
        Ok(Self { identity: Identity::new(context), raw, signature })
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: every list that uses the pipeline holds it.
        unsafe { self.identity.context.raw.destroy_pipeline(self.raw, None) };
    }
}

/// A shader module, for as long as it takes to make a pipeline.
struct Module<'a> {
    context: &'a Context,
    raw: vk::ShaderModule,
    stage: vk::ShaderStageFlags,
    entry_point: CString,
}

impl<'a> Module<'a> {
    fn new(context: &'a Context, stage: &Stage) -> Result<Self> {
        // A name in a module ends at its first null, so it holds none.
        let entry_point = CString::new(stage.entry().name.as_str()).unwrap_or_default();
        let info = vk::ShaderModuleCreateInfo::default().code(stage.words());
        // SAFETY: a stage has been validated for this device by the time that it has a signature.
        let raw = unsafe { context.raw.create_shader_module(&info, None) }.map_err(Error::vulkan)?;
        Ok(Self { context, raw, stage: stage_flags(scoria_interface::Stages::of(stage.kind())), entry_point })
    }

    fn stage_info(&self) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().stage(self.stage).module(self.raw).name(&self.entry_point)
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.context.raw.destroy_shader_module(self.raw, None) };
    }
}
