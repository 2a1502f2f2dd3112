//! `scoria run --device opencl` beside the executor.

use serde_json::Value;

use crate::vulkan::scoria;

fn printed(line: &str) -> String {
    let output = scoria(line, |command| command);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs an OpenCL driver"]
fn opencl_prints_what_the_executor_prints() {
    let folder = tempfile::tempdir().unwrap();
    let picture = shlex::try_quote(folder.path().join("gradient.png").to_str().unwrap()).unwrap().into_owned();
    printed(&format!("run run/gradient.frag --size 4x2 --uniform time=0.25 -o {picture}"));
    for arguments in [
        "run/sum.comp --groups 3 --buffer In=1,2,3 --push 2,-1 --spec 0=0.5",
        &format!("run/copy.comp --groups 2,3 --texture picture={picture}"),
        "run/astray.comp --buffer 0.0=0x10000000,5,6,7",
    ] {
        let expected = printed(&format!("run {arguments}"));
        let expected = &expected[expected.find("set 0").unwrap()..];
        assert_eq!(printed(&format!("run {arguments} --device opencl")), expected, "{arguments}");
    }
}

#[test]
#[ignore = "needs an OpenCL driver"]
fn shaders_give_their_answers_on_opencl() {
    crate::answers::check_all(&["--device=opencl"]);
}

#[test]
#[ignore = "needs an OpenCL driver"]
fn the_list_of_devices_has_an_opencl_device_that_can_be_chosen() {
    let listed: Value = serde_json::from_str(&printed("devices --json")).unwrap();
    let found = listed["devices"].as_array().unwrap().iter().find(|device| device["device"] == "opencl").unwrap();
    let run = scoria("run run/sum.comp --device opencl", |command| command.env("SCORIA_ADAPTER", "abacus"));
    let said = String::from_utf8(run.stderr).unwrap();
    assert!(
        said.contains(&format!("`abacus`, but OpenCL's devices are: {}", found["name"].as_str().unwrap())),
        "{said}"
    );
}
