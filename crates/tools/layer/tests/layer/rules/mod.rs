//! For each VUID, a case that breaks it and a twin that does not. Both layers must agree on both.

mod barriers;
mod copies;
mod layouts;
mod list;
mod shaders;

use crate::support::{Gpu, Instance, KHRONOS, Level, SCORIA};

/// The rules of `2` commands that the Khronos layer reports under the VUID of the other form.
const MISNAMED: [(&str, &str); 3] = [
    ("VUID-VkCopyImageInfo2-aspect-06663", "VUID-vkCmdCopyImage-aspect-06663"),
    ("VUID-VkResolveImageInfo2-srcSubresource-11800", "VUID-vkCmdResolveImage-srcSubresource-11800"),
    ("VUID-VkResolveImageInfo2-dstSubresource-11801", "VUID-vkCmdResolveImage-dstSubresource-11801"),
];

/// Makes some calls: the wrong ones if its flag is set, and else their twins.
type Calls = Box<dyn Fn(&Gpu<'_>, bool)>;

struct Case {
    vuid: String,
    level: Level,
    /// Whether the wrong calls are right on a device that has more features.
    is_lifted: bool,
    calls: Calls,
}

impl Case {
    /// `rule` is the VUID without its first part.
    fn new(rule: &str, calls: impl Fn(&Gpu<'_>, bool) + 'static) -> Self {
        let vuid = if rule.starts_with("UNASSIGNED") { rule.to_owned() } else { format!("VUID-{rule}") };
        Self { vuid, level: Level::Usual, is_lifted: false, calls: Box::new(calls) }
    }

    fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }

    fn lifted(self) -> Self {
        Self { is_lifted: true, ..self }
    }
}

fn all_cases() -> Vec<Case> {
    [shaders::cases(), copies::cases(), barriers::cases(), layouts::cases()].into_iter().flatten().collect()
}

fn assert_both_layers_agree(cases: &[Case]) {
    let listed: Vec<String> = all_cases().into_iter().map(|case| case.vuid).collect();
    let mut failures = Vec::new();
    for layer in [KHRONOS, SCORIA] {
        for level in [Level::Bare, Level::Usual, Level::Lenient] {
            let instance = Instance::new(&[layer], level, &[(c"repeats", "0")]);
            let gpu = instance.device();
            let mut run = |index: usize, is_wrong: bool, is_reported: bool| {
                let Case { vuid, calls, .. } = &cases[index];
                calls(&gpu, is_wrong);
                gpu.clean();
                let reports = instance.take_reports();
                let misnamed = MISNAMED.iter().find(|(right, _)| layer == KHRONOS && right == vuid);
                let vuid = misnamed.map_or(vuid.as_str(), |(_, theirs)| theirs);
                let is_right =
                    if is_reported { reports.iter().any(|report| report.vuid == vuid) } else { reports.is_empty() };
                let are_listed = layer == KHRONOS || reports.iter().all(|report| listed.contains(&report.vuid));
                if !(is_right && are_listed) {
                    let kind = if is_reported { "case" } else { "twin" };
                    let lines: String =
                        reports.iter().map(|report| format!("\n  {}: {:.300}", report.vuid, report.text)).collect();
                    failures.push(format!("{layer:?} on the {kind} {index}, of {vuid}:{lines}"));
                }
            };
            for (index, case) in cases.iter().enumerate() {
                if case.level == level {
                    run(index, false, false);
                    run(index, true, true);
                } else if case.is_lifted && level == Level::Lenient {
                    run(index, true, false);
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs lavapipe and the Khronos layer"]
fn shaders_and_pipelines() {
    assert_both_layers_agree(&shaders::cases());
}

#[test]
#[ignore = "needs lavapipe and the Khronos layer"]
fn copies() {
    assert_both_layers_agree(&copies::cases());
}

#[test]
#[ignore = "needs lavapipe and the Khronos layer"]
fn access_masks() {
    assert_both_layers_agree(&barriers::cases());
}

#[test]
#[ignore = "needs lavapipe and the Khronos layer"]
fn image_layouts() {
    assert_both_layers_agree(&layouts::cases());
}
