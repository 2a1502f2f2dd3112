//! The rules between shaders, their pipeline layout and the device.

mod device;
mod resources;
mod slots;
mod stages;

use std::fmt;
use std::ops::Range;

use scoria_spirv::TargetEnv;

use crate::{Descriptor, EntryPoint, PipelineLayout, Reflection, Stage, Variable};

/// One entry point of a module.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// What messages call it: its file, usually.
    pub name: &'a str,
    pub module: &'a Reflection,
    pub entry: &'a EntryPoint,
}

impl<'a> Shader<'a> {
    /// Whether the variable belongs to this entry point: it uses it, or no other does.
    fn owns(self, variable: &Variable) -> bool {
        self.entry.uses(variable) || !self.module.entry_points.iter().any(|entry| entry.uses(variable))
    }

    pub(crate) fn descriptors(self) -> impl Iterator<Item = (&'a Variable, Descriptor)> {
        self.module.descriptors().filter(move |(variable, _)| self.owns(variable))
    }

    pub(crate) fn push_constants(self) -> impl Iterator<Item = (&'a Variable, Range<u64>)> {
        self.module.push_constants().filter(move |(variable, _)| self.owns(variable))
    }

    /// The VUID of a rule that each kind of pipeline has under its own name.
    fn pipeline_vuid(self, rule: &str) -> String {
        let structure = match self.entry.stage {
            Stage::Compute => "VkComputePipelineCreateInfo",
            stage if stage.is_graphics() => "VkGraphicsPipelineCreateInfo",
            _ => "VkRayTracingPipelineCreateInfoKHR",
        };
        format!("VUID-{structure}-{rule}")
    }
}

/// A rule that is broken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// If not, it is a warning.
    pub is_error: bool,
    /// The [`Shader::name`] of the shader at fault; none where the layout is.
    pub shader: Option<String>,
    pub message: String,
    pub vuid: Option<String>,
}

impl Finding {
    pub(crate) fn error(message: String) -> Self {
        Self { is_error: true, shader: None, message, vuid: None }
    }

    pub(crate) fn about(self, shader: Shader<'_>) -> Self {
        Self { shader: Some(shader.name.to_owned()), ..self }
    }

    pub(crate) fn breaking(self, vuid: impl Into<String>) -> Self {
        Self { vuid: Some(vuid.into()), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.vuid.as_ref().map_or(Ok(()), |vuid| write!(f, " [{vuid}]"))
    }
}

/// Checks each shader against the layout, if there is one, and each graphics stage against the one before it.
pub fn check_pipeline(shaders: &[Shader<'_>], layout: Option<&PipelineLayout>, env: TargetEnv) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(layout) = layout {
        resources::check_push_constant_ranges(layout, &mut findings);
        device::check_layout(layout, &mut findings);
        for &shader in shaders {
            resources::check_descriptors(shader, layout, &mut findings);
            resources::check_push_constants(shader, layout, &mut findings);
            device::check_shader(shader, &layout.device, env, &mut findings);
        }
    }
    stages::check_neighbours(shaders, layout.and_then(|layout| layout.device.features.as_deref()), &mut findings);
    findings
}
