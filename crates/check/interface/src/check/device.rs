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

pub(super) fn check_shader(shader: Shader<'_>, device: &Device, env: TargetEnv, findings: &mut Vec<Finding>) {
    let demands = [workgroup_demands(shader), location_demands(shader), uniform_demands(shader)].into_iter().flatten();
    findings.extend(demands.filter_map(|demand| Some(demand.excess(device)?.about(shader))));
    if device.features.is_none() && device.extensions.is_none() {
        return;
    }
    for requirement in shader.module.requirements().into_iter().filter(|requirement| requirement.is_unmet(device, env))
    {
        let message = format!("the device lacks what {} needs: {}", requirement.cause, requirement.alternatives());
        findings.push(Finding::error(message).about(shader).breaking(requirement.vuid));
    }
}

fn workgroup_demands(shader: Shader<'_>) -> Vec<Demand> {
    let (Stage::Compute, Some(size)) = (shader.entry.stage, shader.entry.workgroup_size) else { return Vec::new() };
    let size = size.map(|constant| u64::from(constant.value.unwrap_or(1)));
    let (invocations, bytes) =
        (size.into_iter().fold(1, u64::saturating_mul), shader.module.workgroup_memory(shader.entry));
    let axes = [("x", "06429"), ("y", "06430"), ("z", "06431")].into_iter().enumerate().map(|(axis, (name, rule))| {
        let clause = format!("the workgroup's {name} size is {}", size[axis]);
        Demand {
            axis,
            ..Demand::new(Limit::ComputeWorkgroupSize, size[axis], clause, &format!("RuntimeSpirv-{name}-{rule}"))
        }
    });
    axes.chain([
        Demand::new(
            Limit::ComputeWorkgroupInvocations,
            invocations,
            format!("the workgroup has {invocations} invocations"),
            "RuntimeSpirv-x-06432",
        ),
        Demand::new(
            Limit::ComputeSharedMemorySize,
            bytes,
            format!("the shared variables take at least {bytes} bytes"),
            "RuntimeSpirv-Workgroup-06530",
        ),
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
