//! The layout and the shaders, against the device's limits, features and extensions.

use scoria_spirv::{StorageClass, TargetEnv};

use super::slots::slots;
use super::{Finding, Shader};
use crate::{DescriptorType as D, Device, Limit, PipelineLayout, Stage};

/// The limits on the descriptors that one stage sees, each with its rule and the types that count towards it.
const PER_STAGE: [(Limit, &str, &[D]); 6] = [
    (Limit::PerStageSamplers, "03016", &[D::Sampler, D::CombinedImageSampler]),
    (Limit::PerStageUniformBuffers, "03017", &[D::UniformBuffer, D::UniformBufferDynamic]),
    (Limit::PerStageStorageBuffers, "03018", &[D::StorageBuffer, D::StorageBufferDynamic]),
    (Limit::PerStageSampledImages, "06939", &[D::CombinedImageSampler, D::SampledImage, D::UniformTexelBuffer]),
    (Limit::PerStageStorageImages, "03020", &[D::StorageImage, D::StorageTexelBuffer]),
    (Limit::PerStageInputAttachments, "03021", &[D::InputAttachment]),
];

/// Something that a limit bounds.
struct Demand {
    limit: Limit,
    /// Which of the limit's numbers applies.
    axis: usize,
    amount: u64,
    /// The demand as a clause, with its amount.
    clause: String,
    vuid: String,
}

impl Demand {
    fn new(limit: Limit, amount: u64, clause: String, rule: &str) -> Self {
        Self { limit, axis: 0, amount, clause, vuid: format!("VUID-{rule}") }
    }

    fn excess(self, device: &Device) -> Option<Finding> {
        let numbers = device.limits.get(&self.limit)?;
        let most = *numbers.get(self.axis).filter(|&&most| self.amount > most.into())?;
        let index = if numbers.len() > 1 { format!("[{}]", self.axis) } else { String::new() };
        Some(Finding::error(format!("{}, but {}{index} is {most}", self.clause, self.limit)).breaking(self.vuid))
    }
}

pub(super) fn check_layout(layout: &PipelineLayout, findings: &mut Vec<Finding>) {
    let mut demands = Vec::new();
    if let Some(last) = layout.bindings.iter().map(|binding| u64::from(binding.set)).max() {
        let clause = format!("the layout has sets 0 to {last}");
        demands.push(Demand::new(
            Limit::BoundDescriptorSets,
            last + 1,
            clause,
            "VkPipelineLayoutCreateInfo-setLayoutCount-00286",
        ));
    }
    if let Some(end) = layout.push_constants.iter().map(|range| range.end()).max() {
        let clause = format!("the layout has {end} bytes of push constants");
        demands.push(Demand::new(Limit::PushConstantsSize, end, clause, "VkPushConstantRange-size-00298"));
    }
    for (limit, rule, types) in PER_STAGE {
        let seen_by = |stage| {
            let counted =
                layout.bindings.iter().filter(|binding| binding.stages.contains(stage) && types.contains(&binding.ty));
            (counted.map(|binding| u64::from(binding.count)).sum::<u64>(), std::cmp::Reverse(stage))
        };
        if let Some((count, std::cmp::Reverse(stage))) = Stage::all().map(seen_by).max() {
            let names: Vec<&str> = types.iter().map(|ty| ty.name()).collect();
            let clause =
                format!("the layout shows the {stage} stage {count} descriptors of type {}", names.join(" or "));
            demands.push(Demand::new(
                limit,
                count,
                clause,
                &format!("VkPipelineLayoutCreateInfo-descriptorType-{rule}"),
            ));
        }
    }
    findings.extend(demands.into_iter().filter_map(|demand| demand.excess(&layout.device)));
}

/// A stage against the device's limits and features. What its module declares is checked apart.
pub fn check_stage_for_device(shader: Shader<'_>, device: &Device, env: TargetEnv) -> Vec<Finding> {
    let demands = workgroup_demands(shader).into_iter().chain(location_demands(shader));
    let storage = shader.module.storage_requirement(shader.entry).and_then(|needed| needed.check(device, env));
    demands.filter_map(|demand| demand.excess(device)).chain(storage).map(|finding| finding.about(shader)).collect()
}

pub(super) fn check_shader(shader: Shader<'_>, device: &Device, env: TargetEnv, findings: &mut Vec<Finding>) {
    findings.extend(check_stage_for_device(shader, device, env));
    findings
        .extend(uniform_demands(shader).into_iter().filter_map(|demand| Some(demand.excess(device)?.about(shader))));
    if device.features.is_some() || device.extensions.is_some() {
        let requirements = shader.module.declared_requirements();
        findings.extend(requirements.filter_map(|needed| Some(needed.check(device, env)?.about(shader))));
    }
}

/// For each stage with workgroups: the limits on their size, invocations and memory, and the rules for x, y, z and the
/// other two.
const WORKGROUPS: [(Stage, [Limit; 3], [&str; 5]); 3] = [
    (
        Stage::Compute,
        [Limit::ComputeWorkgroupSize, Limit::ComputeWorkgroupInvocations, Limit::ComputeSharedMemorySize],
        ["x-06429", "y-06430", "z-06431", "x-06432", "Workgroup-06530"],
    ),
    (
        Stage::Task,
        [Limit::TaskWorkgroupSize, Limit::TaskWorkgroupInvocations, Limit::TaskSharedMemorySize],
        ["TaskEXT-07291", "TaskEXT-07292", "TaskEXT-07293", "TaskEXT-07294", "maxTaskSharedMemorySize-08759"],
    ),
    (
        Stage::Mesh,
        [Limit::MeshWorkgroupSize, Limit::MeshWorkgroupInvocations, Limit::MeshSharedMemorySize],
        ["MeshEXT-07295", "MeshEXT-07296", "MeshEXT-07297", "MeshEXT-07298", "maxMeshSharedMemorySize-08754"],
    ),
];

fn workgroup_demands(shader: Shader<'_>) -> Vec<Demand> {
    let row = WORKGROUPS.into_iter().find(|&(stage, ..)| stage == shader.entry.stage);
    let (Some((_, limits, rules)), Some(size)) = (row, shader.entry.workgroup_size) else { return Vec::new() };
    let ([size_limit, invocation_limit, memory_limit], rules) =
        (limits, rules.map(|rule| format!("RuntimeSpirv-{rule}")));
    let size = size.map(|constant| u64::from(constant.value.unwrap_or(1)));
    let (invocations, bytes) =
        (size.into_iter().fold(1, u64::saturating_mul), shader.module.workgroup_memory(shader.entry));
    let axes = ["x", "y", "z"].into_iter().enumerate().map(|(axis, name)| {
        let clause = format!("the workgroup's {name} size is {}", size[axis]);
        Demand { axis, ..Demand::new(size_limit, size[axis], clause, &rules[axis]) }
    });
    axes.chain([
        Demand::new(invocation_limit, invocations, format!("the workgroup has {invocations} invocations"), &rules[3]),
        Demand::new(memory_limit, bytes, format!("the shared variables take at least {bytes} bytes"), &rules[4]),
    ])
    .collect()
}

fn location_demands(shader: Shader<'_>) -> Vec<Demand> {
    /// Each with how many of the limit's units a location takes.
    const LIMITS: [(Stage, StorageClass, Limit, u64); 4] = [
        (Stage::Vertex, StorageClass::Input, Limit::VertexInputAttributes, 1),
        (Stage::Vertex, StorageClass::Output, Limit::VertexOutputComponents, 4),
        (Stage::Fragment, StorageClass::Input, Limit::FragmentInputComponents, 4),
        (Stage::Fragment, StorageClass::Output, Limit::FragmentOutputAttachments, 1),
    ];
    let demand = |(_, class, limit, units): (_, _, _, u64)| {
        let ((location, _), slot) = slots(shader, class).pop_last()?;
        let amount = (u64::from(location) + 1) * units;
        let clause = format!("`{}` reaches location {location}, which takes a limit of {amount}", slot.describe());
        Some(Demand::new(limit, amount, clause, "RuntimeSpirv-Location-06272"))
    };
    LIMITS.into_iter().filter(|&(stage, ..)| stage == shader.entry.stage).filter_map(demand).collect()
}

fn uniform_demands(shader: Shader<'_>) -> Vec<Demand> {
    let types = &shader.module.types;
    let blocks =
        shader.descriptors().filter(|(variable, found)| found.ty == D::UniformBuffer && shader.entry.uses(variable));
    blocks
        .map(|(variable, found)| {
            let size = types.size(types.unwrap_arrays(variable.ty).0);
            let clause =
                format!("set {}, binding {}: `{}` takes {size} bytes", found.set, found.binding, variable.name);
            Demand::new(Limit::UniformBufferRange, size, clause, "VkWriteDescriptorSet-descriptorType-00332")
        })
        .collect()
}
