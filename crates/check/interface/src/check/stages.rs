//! One stage's outputs, against the next stage's inputs.

use scoria_spirv::StorageClass;

use super::slots::slots;
use super::{Finding, Shader};
use crate::{Device, Stage};

/// Checks each graphics stage against the one before it.
pub fn check_neighbours(shaders: &[Shader<'_>], device: &Device) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut chain: Vec<Shader<'_>> =
        shaders.iter().copied().filter(|shader| shader.entry.stage.is_graphics()).collect();
    chain.sort_by_key(|shader| shader.entry.stage);
    let pairs = || chain.windows(2).map(|pair| (pair[0], pair[1]));
    let are_rivals = |a: Stage, b: Stage| a == b || a <= Stage::Geometry && matches!(b, Stage::Task | Stage::Mesh);
    if let Some((a, b)) = pairs().find(|(a, b)| are_rivals(a.entry.stage, b.entry.stage)) {
        if pairs().any(|(a, b)| feeds(a.entry.stage, b.entry.stage)) {
            let message =
                format!("no outputs are matched to inputs, since this and {} cannot be in one pipeline", a.name);
            findings.push(Finding { is_error: false, ..Finding::error(message).about(b) });
        }
        return findings;
    }
    let allows_longer_vectors = device.may_have_feature("maintenance4");
    for (producer, consumer) in pairs().filter(|(a, b)| feeds(a.entry.stage, b.entry.stage)) {
        check_pair(producer, consumer, allows_longer_vectors, &mut findings);
    }
    findings
}

/// Whether a pipeline can have `consumer` straight after `producer`, with locations between them.
fn feeds(producer: Stage, consumer: Stage) -> bool {
    use Stage::*;
    matches!(
        (producer, consumer),
        (Vertex, TessellationControl)
            | (TessellationControl, TessellationEvaluation)
            | (Vertex | TessellationEvaluation, Geometry)
            | (Vertex | TessellationEvaluation | Geometry | Mesh, Fragment)
    )
}

fn check_pair(producer: Shader<'_>, consumer: Shader<'_>, allows_longer_vectors: bool, findings: &mut Vec<Finding>) {
    let outputs = slots(producer, StorageClass::Output);
    let source = format!("the {} stage ({})", producer.entry.stage, producer.name);
    let mut reported = Vec::new();
    for (place @ (location, component), input) in slots(consumer, StorageClass::Input) {
        let (rule, fault) = match outputs.get(&place) {
            None => match outputs.range((location, 0)..=(location, 3)).next() {
                Some((_, near)) => {
                    ("OpEntryPoint-08743", format!("outputs `{}`, which lacks component {component}", near.describe()))
                }
                None => ("OpEntryPoint-08743", "has no output there".into()),
            },
            Some(output) if (output.scalar, output.is_patch) != (input.scalar, input.is_patch) => {
                ("OpEntryPoint-07754", format!("outputs `{}`", output.describe()))
            }
            Some(output) if output.rows > input.rows && !allows_longer_vectors => (
                "maintenance4-06817",
                format!("outputs `{}`, and a longer vector needs the feature maintenance4", output.describe()),
            ),
            Some(_) => continue,
        };
        if reported.contains(&input.variable.id) {
            continue;
        }
        reported.push(input.variable.id);
        // An input that nothing reads is harmless on devices, and optimizing removes it.
        let is_error = consumer.entry.uses(input.variable);
        let (stage, verb) = (consumer.entry.stage, if is_error { "reads" } else { "declares" });
        let message =
            format!("location {location}: the {stage} stage {verb} `{}`, but {source} {fault}", input.describe());
        let finding =
            Finding::error(message).about(consumer).at(input.variable).breaking(format!("VUID-RuntimeSpirv-{rule}"));
        findings.push(Finding { is_error, ..finding });
    }
}
