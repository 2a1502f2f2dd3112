//! `scoria watch-vulkan`. The layer's rules have their tests in its own crate.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SCORIA: &str = env!("CARGO_BIN_EXE_scoria");
const MISBEHAVE: &str = "SCORIA_TEST_MISBEHAVE";

/// The exit code, standard output and standard error.
fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn watch(flags: &[&str], program: &[&str]) -> Command {
    let mut command = Command::new(SCORIA);
    command.arg("watch-vulkan").args(flags).arg("--").args(program);
    command
}

#[test]
fn the_programs_own_ending_is_passed_on() {
    let (code, output, errors) = outcome(&mut watch(&[], &[SCORIA, "--version"]));
    assert_eq!((code, output), (0, format!("scoria {}\n", env!("CARGO_PKG_VERSION"))));
    assert!(errors.starts_with("scoria: warning: nothing was checked"), "{errors}");
    assert_eq!(outcome(&mut watch(&[], &[SCORIA, "check", "absent.frag"])).0, 1);
    let (code, _, errors) = outcome(&mut watch(&[], &["./absent"]));
    assert!(code == 2 && errors.starts_with("scoria: error: cannot run './absent'"), "{errors}");
}

#[test]
fn an_installed_manifest_names_the_library_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let layers = folder.path().join("explicit layers");
    assert_eq!(outcome(Command::new(SCORIA).args(["watch-vulkan", "--install"]).arg(&layers)).0, 0);
    let manifest: serde_json::Value =
        serde_json::from_slice(&fs::read(layers.join("VkLayer_scoria_validation.json")).unwrap()).unwrap();
    let library = fs::read(layers.join(manifest["layer"]["library_path"].as_str().unwrap())).unwrap();
    let export = b"vkNegotiateLoaderLayerInterfaceVersion";
    assert!(library.windows(export.len()).any(|bytes| bytes == export));
}

/// Makes a module that has only a header, twice.
fn misbehave() {
    use ash::vk;
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let code = vk::ShaderModuleCreateInfo::default().code(&[scoria_spirv::MAGIC, 0x10000, 0, 1, 0]);
    unsafe {
        let entry = ash::Entry::load().unwrap();
        let instance = entry.create_instance(&Default::default(), None).unwrap();
        let adapter = instance.enumerate_physical_devices().unwrap()[0];
        let device = instance
            .create_device(adapter, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)
            .unwrap();
        (0..2).for_each(|_| _ = device.create_shader_module(&code, None).unwrap());
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn an_error_fails_a_program_that_succeeds() {
    if env::var_os(MISBEHAVE).is_some() {
        return misbehave();
    }
    let this = env::current_exe().unwrap();
    let program = [this.to_str().unwrap(), "--ignored", "an_error_fails_a_program_that_succeeds"];
    let run = |flags: &[&str]| outcome(watch(flags, &program).env(MISBEHAVE, "1"));

    let (code, _, errors) = run(&[]);
    let report = "VK_LAYER_SCORIA_validation: error: [VUID-VkShaderModuleCreateInfo-pCode-08737] vkCreateShaderModule: \
                  the module is invalid: the module has no OpMemoryModel\n";
    let summary = "scoria: 2 Vulkan errors reported:\n    2 VUID-VkShaderModuleCreateInfo-pCode-08737\n";
    assert_eq!((code, errors), (1, [report, report, summary].concat()));
    assert!(run(&["--repeats", "1"]).2.contains("scoria: 1 Vulkan error reported"));
    let (code, _, errors) = run(&["--mute", "08737"]);
    assert_eq!((code, errors.as_str()), (0, ""));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn check_and_compile_take_what_is_dumped() {
    let folder = tempfile::tempdir().unwrap();
    let program = [SCORIA, "run", "run/gradient.frag", "--size", "4x1", "--uniform", "time=1.5", "--device", "vulkan"];
    let watched = outcome(&mut watch(&["--dump", folder.path().to_str().unwrap()], &program));
    assert_eq!(watched, outcome(Command::new(SCORIA).args(&program[1..])));

    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let stems: Vec<String> = names.filter_map(|name| Some(name.strip_suffix(".layout.toml")?.to_owned())).collect();
    assert_eq!(stems.len(), 2);
    for stem in stems {
        for command in [&["check"][..], &["compile", "--to", "msl"]] {
            let files = [format!("{stem}.spv"), format!("--layout={stem}.layout.toml")];
            let (code, _, errors) = outcome(Command::new(SCORIA).args(command).args(files));
            assert_eq!((code, errors.as_str()), (0, ""));
        }
    }
}

#[test]
#[ignore = "needs a Vulkan driver, vulkan-tools and Xvfb"]
fn vkcube_and_vulkaninfo_run_as_they_do_without_the_layer() {
    let tools = PathBuf::from(env::var_os("REFERENCE_BIN").unwrap()).join("../../vulkan/bin");
    for (tool, arguments) in [("vkcube", &["--c", "5"][..]), ("vulkaninfo", &[])] {
        // `vulkaninfo` lists the layers that it could enable, so both runs are shown this one.
        let layers = tempfile::tempdir().unwrap();
        outcome(Command::new(SCORIA).args(["watch-vulkan", "--install"]).arg(layers.path()));
        let run = |before: &[&str]| {
            let mut command = Command::new("xvfb-run");
            command.arg("--auto-servernum").args(before).arg(tools.join(tool)).args(arguments);
            let (code, output, errors) = outcome(command.env("VK_LAYER_PATH", layers.path()));
            assert!(code == 0 && !errors.contains("scoria: "), "{tool}: {errors}");
            // The memory that is in use changes by itself.
            output
                .lines()
                .filter(|line| !line.contains(" MiB)") && !line.contains(" GiB)"))
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        assert_eq!(run(&[SCORIA, "watch-vulkan", "--"]), run(&[]), "{tool}");
    }
}
