//! The layer's place in the loader's chains.

use std::thread;

use ash::vk::{self, DescriptorType, ShaderStageFlags as Stage};

use crate::support::{Instance, KHRONOS, Level, Program, SCORIA, color_image};

const SHADOW_SAMPLER: &str = include_str!("../../../cli/tests/files/scenarios/shadow-sampler.frag");
const LACKS_CAPABILITY: &str = "VUID-VkShaderModuleCreateInfo-pCode-08740";

fn needing_int64() -> Program {
    let source = "#extension GL_ARB_gpu_shader_int64 : require\nshared int64_t wide; void main() { wide = 1; }";
    Program::default().with(Stage::COMPUTE, source).clone()
}

#[test]
#[ignore = "needs lavapipe"]
fn each_device_has_its_own_features_and_each_instance_its_own_messengers() {
    let [instance, other] = [(); 2].map(|()| Instance::new(&[SCORIA], Level::Usual, &[]));
    let (without, with) = (instance.device(), instance.device_at(Level::Lenient));
    for _ in 0..2 {
        assert!(needing_int64().build(&with).is_ok());
        assert!(needing_int64().build(&without).is_err());
    }
    drop(without);
    assert!(needing_int64().build(&with).is_ok());
    assert_eq!(instance.take_vuids(), [LACKS_CAPABILITY; 2]);
    assert!(other.take_vuids().is_empty());
}

#[test]
#[ignore = "needs lavapipe"]
fn threads_share_a_device() {
    let instance = Instance::new(&[SCORIA], Level::Usual, &[(c"repeats", "0")]);
    let (gpu, program) = (instance.device(), needing_int64());
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for _ in 0..25 {
                    assert!(program.build(&gpu).is_err());
                    let image = gpu.image(&color_image());
                    let nowhere = vk::ImageSubresourceLayers { mip_level: 9, ..crate::support::FIRST_LAYER };
                    gpu.record(|commands| gpu.read(commands, image, nowhere, vk::ImageLayout::GENERAL));
                }
            });
        }
    });
    let vuids = instance.take_vuids();
    assert_eq!((vuids.len(), vuids.iter().filter(|vuid| *vuid == LACKS_CAPABILITY).count()), (400, 200));
}

#[test]
#[ignore = "needs lavapipe and the Khronos layer"]
fn it_stands_above_or_below_another_layer() {
    for layers in [[SCORIA, KHRONOS], [KHRONOS, SCORIA]] {
        let instance = Instance::new(&layers, Level::Usual, &[]);
        let gpu = instance.device();
        let mut program = Program::default();
        program.with(Stage::FRAGMENT, SHADOW_SAMPLER.trim_start_matches("#version 460"));
        program.with(Stage::VERTEX, "layout(location = 0) out vec3 place; void main() { place = vec3(0); }");
        (0..4).for_each(|_| _ = program.bind(DescriptorType::SAMPLER, 1));
        (0..2).for_each(|_| _ = program.bind(DescriptorType::SAMPLED_IMAGE, 1));
        program.specialize(&[3]).build(&gpu).unwrap();
        assert!(instance.take_vuids().is_empty());

        instance.inbox.refuses.store(false, std::sync::atomic::Ordering::Relaxed);
        needing_int64().build(&gpu).unwrap();
        assert_eq!(instance.take_vuids(), [LACKS_CAPABILITY; 2]);
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn unknown_structures_and_commands_pass_through() {
    let instance = Instance::new(&[SCORIA], Level::Bare, &[]);
    let gpu = instance.device();
    let unknown = vk::BaseInStructure { s_type: vk::StructureType::from_raw(1_999_999_000), ..Default::default() };
    gpu.image(&vk::ImageCreateInfo { p_next: (&raw const unknown).cast(), ..color_image() });
    assert!(instance.take_vuids().is_empty());

    let plain = Instance::new(&[], Level::Bare, &[]);
    let plain_gpu = plain.device();
    let address = |gpu: &crate::support::Gpu<'_>, name: &std::ffi::CStr| unsafe {
        gpu.instance.raw.get_device_proc_addr(gpu.handle(), name.as_ptr()).map(|function| function as usize)
    };
    assert!(address(&gpu, c"vkCmdDraw").is_some());
    // A draw goes straight to the driver, and a hooked command of an extension that is off stays absent.
    for name in [c"vkCmdDraw", c"vkCreateShadersEXT", c"vkCmdCopyImage2KHR", c"vkNoSuchCommand"] {
        assert_eq!(address(&gpu, name), address(&plain_gpu, name), "{name:?}");
    }
    assert_ne!(address(&gpu, c"vkCmdCopyImage"), address(&plain_gpu, c"vkCmdCopyImage"));
}
