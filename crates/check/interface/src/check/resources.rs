//! A shader's descriptors and push constants, against the layout. Only what the shader uses needs to be there.

use super::{Finding, Shader};
use crate::{Binding, Descriptor, DescriptorType, PipelineLayout, Stage, Variable};

/// `mutable` has the set and binding of those of the layout's bindings that take any type of descriptor.
pub fn check_resources(shader: Shader<'_>, layout: &PipelineLayout, mutable: &[(u32, u32)]) -> Vec<Finding> {
    let mut findings = Vec::new();
    check_descriptors(shader, layout, mutable, &mut findings);
    check_push_constants(shader, layout, &mut findings);
    findings
}

fn check_descriptors(shader: Shader<'_>, layout: &PipelineLayout, mutable: &[(u32, u32)], findings: &mut Vec<Finding>) {
    for (variable, descriptor) in shader.descriptors().filter(|(variable, _)| shader.entry.uses(variable)) {
        let Descriptor { set, binding, .. } = descriptor;
        let faults = match layout.binding(set, binding) {
            Some(&offered) if mutable.contains(&(set, binding)) => {
                mismatches(shader, variable, descriptor, &Binding { ty: descriptor.ty, ..offered })
            }
            Some(offered) => mismatches(shader, variable, descriptor, offered),
            None => vec![(
                "layout-07988",
                format!("needs a binding of type {}, but the layout has none there", descriptor.ty),
            )],
        };
        for (rule, fault) in faults {
            let message = format!("set {set}, binding {binding}: `{}` {fault}", variable.name);
            findings.push(Finding::error(message).about(shader).at(variable).breaking(shader.pipeline_vuid(rule)));
        }
    }
}

/// Each rule that the binding breaks, with what the variable needs and the layout has.
fn mismatches(
    shader: Shader<'_>,
    variable: &Variable,
    needed: Descriptor,
    offered: &Binding,
) -> Vec<(&'static str, String)> {
    let (stage, count, mut faults) = (shader.entry.stage, offered.count, Vec::new());
    if !offered.stages.contains(stage) {
        let fault = format!("is used by the {stage} stage, but the layout shows it only to {}", offered.stages);
        faults.push(("layout-07988", fault));
    }
    if !offered.ty.serves(needed.ty) {
        faults.push(("layout-07990", format!("needs the type {}, but the layout has {}", needed.ty, offered.ty)));
    } else if offered.ty != DescriptorType::InlineUniformBlock {
        let least = needed.count.unwrap_or(1);
        if count < least {
            let plural = if least == 1 { "" } else { "s" };
            faults.push(("layout-07991", format!("needs {least} descriptor{plural}, but the layout has {count}")));
        }
    } else if needed.is_array {
        faults.push(("None-10391", format!("is an array of descriptors, but the layout has {}", offered.ty)));
    } else if let size = shader.module.types.size(variable.ty)
        && size > count.into()
    {
        faults.push(("layout-07991", format!("needs {size} bytes, but the layout's {} has {count}", offered.ty)));
    }
    faults
}

fn check_push_constants(shader: Shader<'_>, layout: &PipelineLayout, findings: &mut Vec<Finding>) {
    let stage = shader.entry.stage;
    for (variable, bytes) in shader.push_constants().filter(|(variable, _)| shader.entry.uses(variable)) {
        let (rule, fault) = match layout.push_constants.iter().find(|range| range.stages.contains(stage)) {
            Some(range) if u64::from(range.offset) <= bytes.start && bytes.end <= range.end() => continue,
            Some(range) => {
                ("layout-10069", format!("the layout gives the {stage} stage bytes {}..{}", range.offset, range.end()))
            }
            None => ("layout-07987", format!("the layout has no range for the {stage} stage")),
        };
        let message = format!("push constants: `{}` needs bytes {bytes:?}, but {fault}", variable.name);
        findings.push(Finding::error(message).about(shader).at(variable).breaking(shader.pipeline_vuid(rule)));
    }
}

pub(super) fn check_push_constant_ranges(layout: &PipelineLayout, findings: &mut Vec<Finding>) {
    for range in &layout.push_constants {
        let rules = [
            (range.offset % 4 != 0, "offset-00295", "its offset is not a multiple of 4"),
            (range.size == 0, "size-00296", "it is empty"),
            (range.size % 4 != 0, "size-00297", "its size is not a multiple of 4"),
            (range.stages.iter().next().is_none(), "stageFlags-requiredbitmask", "it has no stages"),
        ];
        for (_, rule, fault) in rules.into_iter().filter(|&(is_broken, ..)| is_broken) {
            let message = format!("the push-constant range {}..{} is not allowed: {fault}", range.offset, range.end());
            findings.push(Finding::error(message).breaking(format!("VUID-VkPushConstantRange-{rule}")));
        }
    }
    let range_count = |stage| layout.push_constants.iter().filter(|range| range.stages.contains(stage)).count();
    if let Some(stage) = Stage::all().find(|&stage| range_count(stage) > 1) {
        let message = format!("the {stage} stage is in {} push-constant ranges, but may be in one", range_count(stage));
        findings.push(Finding::error(message).breaking("VUID-VkPipelineLayoutCreateInfo-pPushConstantRanges-00292"));
    }
}
