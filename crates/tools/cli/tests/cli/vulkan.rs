//! `scoria run --device vulkan` beside the executor, and `scoria devices`.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

pub(crate) fn scoria(line: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scoria"));
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")).args(shlex::split(line).unwrap());
    adjust(&mut command).output().unwrap()
}

/// The Khronos layer prints to standard output, so a word from it spoils the comparison.
fn printed(line: &str) -> String {
    let output = scoria(line, |command| command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"));
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn without_drivers(command: &mut Command) -> &mut Command {
    command.env("VK_DRIVER_FILES", "absent.json").env("VK_ICD_FILENAMES", "absent.json")
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn vulkan_prints_what_the_executor_prints() {
    let folder = tempfile::tempdir().unwrap();
    let picture = shlex::try_quote(folder.path().join("gradient.png").to_str().unwrap()).unwrap().into_owned();
    printed(&format!("run run/gradient.frag --size 4x2 --uniform time=0.25 -o {picture} --device vulkan"));
    for arguments in [
        "run/typed.comp --memory n=i32:1 --uniform counter=&n --uniform lights[1]=1,2,3,4 --uniform scene.turn=1,2,3,4,5,6",
        "run/gradient.frag --size 4x1 --uniform time=1.5",
        &format!("run/copy.comp --groups 1,2 --texture picture={picture} --filter nearest"),
        "run/every_input.frag --size 4x2 --texture depths=2x2 --buffer counts=5,6 --input pair=0,1,-1,2,1,3 --input weight=0,0.5",
        "run/chase.comp --memory link=u64:&sum --memory sum=u32:40 --push &link",
        "lit.vert -I common --input place=1,2,3,4,5,6 --uniform view=1,0*4,1,0*4,1,0*4,1 --push 2,0*4,2,0*4,2,0*4,1",
    ] {
        let expected = printed(&format!("run {arguments}"));
        assert!(!expected.is_empty());
        assert_eq!(printed(&format!("run {arguments} --device vulkan")), expected, "{arguments}");
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn shaders_give_their_answers_on_vulkan() {
    crate::answers::check_all(&["--device=vulkan"]);
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn the_list_of_devices_has_an_adapter_that_can_be_chosen() {
    let listed: Value = serde_json::from_str(&printed("devices --json")).unwrap();
    let name = listed["devices"][1]["name"].as_str().unwrap();
    assert!(printed("devices").contains(&format!("\nvulkan: {name}\n  kind: ")));
    let run_on =
        |adapter: &str| scoria("run run/sum.comp --device vulkan", |command| command.env("SCORIA_ADAPTER", adapter));
    assert!(run_on(&name.to_uppercase()).status.success());
    assert!(
        String::from_utf8(run_on("abacus").stderr)
            .unwrap()
            .contains(&format!("`abacus`, but the adapters are: {name}"))
    );
}

#[test]
fn without_vulkan_the_list_says_why_and_a_run_fails() {
    let listed = scoria("devices --json", without_drivers);
    let devices = &serde_json::from_slice::<Value>(&listed.stdout).unwrap()["devices"];
    assert!(listed.status.success() && devices[0]["device"] == "cpu");
    let run = scoria("run run/sum.comp --device vulkan", without_drivers);
    assert_eq!(run.status.code(), Some(1));
    assert!(String::from_utf8(run.stderr).unwrap().contains(devices[1]["unavailable"].as_str().unwrap()));
}

#[test]
fn what_only_the_executor_has_is_named() {
    let said = String::from_utf8(scoria("run run/sum.comp --check --device vulkan", without_drivers).stderr).unwrap();
    assert!(said.contains("error: --check needs --device cpu"), "{said}");
    assert!(said.contains("warning: debugPrintfEXT prints only with --device cpu"), "{said}");
}
