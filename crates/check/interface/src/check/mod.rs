//! The rules between shaders, their pipeline layout and the device.

mod device;
mod resources;
mod slots;
mod stages;
mod vertices;

use std::fmt;
use std::ops::Range;

use scoria_spirv::{MAGIC, TargetEnv};

pub use self::device::check_stage_for_device;
pub use self::resources::check_resources;
pub use self::stages::check_neighbours;
pub use self::vertices::{Attribute, check_vertex_inputs};
use crate::{Descriptor, Device, EntryPoint, PipelineLayout, Reflection, Stage, Variable};

/// One entry point of a module.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// What messages call it: its file, usually.
    pub name: &'a str,
    pub module: &'a Reflection,
    pub entry: &'a EntryPoint,
}

impl<'a> Shader<'a> {
    /// The module's entry point of this name and stage.
    ///
    /// # Errors
    ///
    /// If it has none.
    pub fn find(name: &'a str, module: &'a Reflection, entry: &str, stage: Stage) -> Result<Self, Finding> {
        let found = module.entry_points.iter().find(|known| known.name == entry && known.stage == stage);
        found.map(|entry| Self { name, module, entry }).ok_or_else(|| {
            let known: Vec<_> =
                module.entry_points.iter().map(|known| format!("`{}` ({})", known.name, known.stage)).collect();
            Finding::error(format!("the module has no {stage} entry point `{entry}`: it has {}", known.join(", ")))
                .breaking("VUID-VkPipelineShaderStageCreateInfo-pName-00707")
        })
    }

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
    /// The id of the variable at fault in that shader.
    pub variable: Option<u32>,
    pub message: String,
    pub vuid: Option<String>,
}

impl Finding {
    pub fn error(message: String) -> Self {
        Self { is_error: true, shader: None, variable: None, message, vuid: None }
    }

    pub(crate) fn about(self, shader: Shader<'_>) -> Self {
        Self { shader: Some(shader.name.to_owned()), ..self }
    }

    pub(crate) fn at(self, variable: &Variable) -> Self {
        Self { variable: Some(variable.id), ..self }
    }

    #[must_use]
    pub fn breaking(self, vuid: impl Into<String>) -> Self {
        Self { vuid: Some(vuid.into()), ..self }
    }
}

/// The fault of the bytes given to `vkCreateShaderModule`, if they are not even the words of a module.
pub fn check_code(bytes: &[u8]) -> Option<Finding> {
    let (rule, fault) = match bytes.len() {
        0 => ("codeSize-01085", "the code is empty".into()),
        size if size % 4 != 0 => ("codeSize-08735", format!("the code has {size} bytes, which is not a multiple of 4")),
        _ if !bytes.starts_with(&MAGIC.to_ne_bytes()) => ("pCode-08738", "the code is not SPIR-V".into()),
        _ => return None,
    };
    Some(Finding::error(fault).breaking(format!("VUID-VkShaderModuleCreateInfo-{rule}")))
}

/// The VUID under which `vkCreateShadersEXT` has a rule of modules or pipelines, if it has one of its own.
pub fn shader_object_vuid(vuid: &str) -> Option<String> {
    const RULES: [(&str, &str); 14] = [
        ("codeSize-01085", "codeSize-arraylength"),
        ("pCode-08738", "pCode-08738"),
        ("codeSize-08735", "codeSize-08735"),
        ("pCode-08737", "pCode-08737"),
        ("pCode-08740", "pCode-08740"),
        ("pCode-08742", "pCode-08742"),
        ("pName-00707", "pName-08440"),
        ("pSpecializationInfo-06849", "pCode-08460"),
        ("layout-07987", "codeType-10064"),
        ("layout-10069", "codeType-10065"),
        ("layout-07988", "codeType-10383"),
        ("layout-07990", "codeType-10384"),
        ("layout-07991", "codeType-10385"),
        ("None-10391", "codeType-10386"),
    ];
    let (_, rule) = RULES.iter().find(|(shared, _)| vuid.ends_with(shared))?;
    Some(format!("VUID-VkShaderCreateInfoEXT-{rule}"))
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
            findings.extend(check_resources(shader, layout, &[]));
            device::check_shader(shader, &layout.device, env, &mut findings);
        }
    }
    findings.extend(check_neighbours(shaders, layout.map_or(&Device::default(), |layout| &layout.device)));
    findings
}
