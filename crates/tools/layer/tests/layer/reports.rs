//! What reports say, where they go, and the settings.

use std::fs;
use std::sync::atomic::Ordering;

use ash::vk::{self, DescriptorType, ShaderStageFlags as Stage};
use scoria_interface::{PipelineLayout, Shader, check_pipeline, reflect};
use scoria_spirv::{TargetEnv, words_from_bytes};

use crate::support::{Instance, Level, Program, SCORIA};

const REFUSED: ash::prelude::VkResult<()> = Err(vk::Result::ERROR_VALIDATION_FAILED_EXT);

/// Valid once it has a storage buffer.
fn counter() -> Program {
    let source = "layout(constant_id = 0) const int SLOTS = 4;
        layout(binding = 0) buffer Counts { int counts[]; };
        shared int slots[SLOTS];
        void main() {
            slots[0] = 1;
            counts[0] += slots[0];
        }";
    Program::default().with(Stage::COMPUTE, source).clone()
}

/// With each handle as `0x…`.
fn only_text(instance: &Instance) -> String {
    let [report] = &instance.take_reports()[..] else { panic!("there is not one report") };
    let words = report.text.split(' ').map(|word| if word.starts_with("0x") { "0x…" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "needs lavapipe"]
fn a_report_has_the_rule_the_source_line_and_the_names() {
    let instance = Instance::new(&[SCORIA], Level::Usual, &[]);
    let gpu = instance.device();
    assert_eq!(counter().build(&gpu), REFUSED);
    assert_eq!(
        only_text(&instance),
        "[VUID-VkComputePipelineCreateInfo-layout-07988] vkCreateComputePipelines: pCreateInfos[0].stage: set 0, \
         binding 0: `Counts` needs a binding of type storage-buffer, but the layout has none there
  --> shader.comp:8
   | counts[0] += slots[0];
  shader module 0x… \"code\"
  pipeline layout 0x… \"layout\""
    );
    assert_eq!(counter().build(&gpu), REFUSED);
    assert_eq!(instance.take_reports()[0].names, ["code", "layout"]);
}

#[test]
#[ignore = "needs lavapipe"]
fn an_invalid_instruction_is_shown_with_its_source() {
    let instance = Instance::new(&[SCORIA], Level::Usual, &[]);
    let mut program = counter();
    let (add, float_add) =
        (5 << 16 | u32::from(scoria_spirv::Op::IAdd.0), 5 << 16 | u32::from(scoria_spirv::Op::FAdd.0));
    *program.stages[0].1.iter_mut().find(|word| **word == add).unwrap() = float_add;
    assert_eq!(program.build(&instance.device()), REFUSED);
    let text = only_text(&instance);
    assert!(
        text.contains("= OpFAdd %int") && text.ends_with("--> shader.comp:8\n   | counts[0] += slots[0];"),
        "{text}"
    );
}

#[test]
#[ignore = "needs lavapipe"]
fn a_call_goes_on_unless_the_callback_refuses_it() {
    let instance = Instance::new(&[SCORIA], Level::Usual, &[]);
    let gpu = instance.device();
    let mut hidden = counter();
    hidden.bind(DescriptorType::STORAGE_BUFFER, 1).bindings[0].stage_flags = Stage::VERTEX;
    assert_eq!(hidden.build(&gpu), REFUSED);
    instance.inbox.refuses.store(false, Ordering::Relaxed);
    assert_eq!(hidden.build(&gpu), Ok(()));
    assert_eq!(instance.take_reports().len(), 2);
}

#[test]
#[ignore = "needs lavapipe"]
fn repeats_are_limited_and_still_refused() {
    for (settings, expected) in [(&[][..], 10), (&[(c"repeats", "2")], 2), (&[(c"repeats", "0")], 12)] {
        let instance = Instance::new(&[SCORIA], Level::Usual, settings);
        let (gpu, program) = (instance.device(), counter());
        (0..12).for_each(|_| assert_eq!(program.build(&gpu), REFUSED));
        let reports = instance.take_reports();
        assert_eq!(reports.len(), expected);
        assert_eq!(reports[expected - 1].text.contains("left out"), expected < 12);
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn a_vuid_is_muted_by_its_whole_name_or_its_last_parts() {
    let mut hidden = counter();
    hidden.bind(DescriptorType::STORAGE_BUFFER, 1).bindings[0].stage_flags = Stage::VERTEX;
    for (muted, expected) in [("VUID-VkComputePipelineCreateInfo-layout-07988", 0), ("00128, 07988", 0), ("7988", 1)] {
        let instance = Instance::new(&[SCORIA], Level::Usual, &[(c"mute", muted)]);
        assert_eq!(hidden.build(&instance.device()).is_ok(), expected == 0);
        assert_eq!(instance.take_reports().len(), expected, "{muted}");
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn a_dump_has_the_module_its_specialization_and_its_layout() {
    let folder = tempfile::tempdir().unwrap();
    let instance = Instance::new(&[SCORIA], Level::Usual, &[(c"dump", folder.path().to_str().unwrap())]);
    let mut program = counter();
    program.bind(DescriptorType::MUTABLE_EXT, 3).specialize(&[7]).build(&instance.device()).unwrap();

    let mut paths: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let [layout, specialized, original] =
        paths.iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(words_from_bytes(&original).unwrap(), program.stages[0].1);
    let module = reflect(&words_from_bytes(&specialized).unwrap()).unwrap();
    assert_eq!((module.spec_constants.len(), module.workgroup_memory(&module.entry_points[0])), (0, 28));
    let text = String::from_utf8(layout).unwrap();
    assert!(text.contains("# --target-env vulkan1.3 --spec 0=7\n"), "{text}");
    let layout = PipelineLayout::from_toml(&text).unwrap();
    assert_eq!(layout.bindings[0].count, 3);
    let shader = Shader { name: "", module: &module, entry: &module.entry_points[0] };
    assert_eq!(check_pipeline(&[shader], Some(&layout), TargetEnv::Vulkan1_3), []);
}
