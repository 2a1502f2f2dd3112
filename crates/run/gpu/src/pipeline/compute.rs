//! Compute pipelines.

use std::sync::Arc;

use ash::vk;

use super::layout::LayoutChoice;
use super::{Layout, Pipeline, Signature};
use crate::{BindingsBuilder, Device, Result, Shader, Slot};

/// A compute pipeline to make.
#[derive(Clone, Debug)]
#[must_use]
pub struct ComputePipelineDesc {
    shader: Shader,
    layout: LayoutChoice,
}

impl ComputePipelineDesc {
    /// A pipeline for this compute shader, with the layout that the shader declares.
    pub fn new(shader: &Shader) -> Self {
        Self { shader: shader.clone(), layout: LayoutChoice::default() }
    }

    /// Gives it a layout, which must offer all that the shader uses.
    pub fn layout(mut self, layout: &Layout) -> Self {
        self.layout.given = Some(layout.clone());
        self
    }

    /// Gives a length to an unsized array of resources.
    pub fn array_length(mut self, set: u32, array: impl Into<Slot>, length: u32) -> Self {
        self.layout.array_lengths.push((set, array.into(), length));
        self
    }
}

/// A compute shader that is ready to run. Clones share it.
#[derive(Clone)]
pub struct ComputePipeline {
    pub(crate) common: Arc<Pipeline>,
    workgroup_size: [u32; 3],
}

opaque_debug!(ComputePipeline);

impl Device {
    /// Makes a compute pipeline.
    pub fn create_compute_pipeline(&self, desc: &ComputePipelineDesc) -> Result<ComputePipeline> {
        let (context, stages) = (self.context(), [desc.shader.stage()?]);
        let (name, kind) = (stages[0].name(), stages[0].kind());
        ensure!(kind == scoria_interface::Stage::Compute, Misuse, "{name} is a {kind} shader, not a compute shader");
        let signature = Signature::new(context, &stages, &desc.layout)?;
        let workgroup_size =
            stages[0].entry().workgroup_size.map_or([1; 3], |size| size.map(|side| side.value.unwrap_or(1)));
        let pipeline = Pipeline::new(context, &stages, signature, |cache, layout, stages| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            // SAFETY: making the signature checked the stage against the layout and the device.
            unsafe { context.raw.create_compute_pipelines(cache, &[info], None) }
        })?;
        Ok(ComputePipeline { common: Arc::new(pipeline), workgroup_size })
    }
}

impl ComputePipeline {
    /// Starts the bindings for one of its sets.
    pub fn bindings(&self, set: u32) -> BindingsBuilder<'_> {
        BindingsBuilder::new(&self.common, set)
    }

    /// The size of its workgroups, after specialization.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.workgroup_size
    }
}
