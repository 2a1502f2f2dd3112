//! Which device `Device::best` opens.

use std::process::Command;

use scoria_kernel::{Device, DeviceKind};

const CHOICE: &str = "SCORIA_DEVICE";

/// Runs the calling test again in a process with no drivers and this choice. There it gives the device.
fn best_without_drivers(choice: &str) -> Option<Device> {
    if std::env::var("VK_DRIVER_FILES").is_ok_and(|files| files == "absent") {
        return Some(Device::best());
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]).env(CHOICE, choice);
    let drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "OCL_ICD_VENDORS"].map(|name| (name, "absent"));
    let said =
        String::from_utf8(command.envs(drivers).env_remove("OCL_ICD_FILENAMES").output().unwrap().stdout).unwrap();
    assert!(said.contains("ok. 1 passed"), "{said}");
    None
}

fn passed_over(device: &Device) -> Vec<String> {
    device.passed_over().iter().map(|reason| reason.to_string().split(':').next().unwrap().to_owned()).collect()
}

#[test]
fn with_no_driver_the_cpu_says_why() {
    let Some(device) = best_without_drivers("") else { return };
    assert_eq!((device.kind(), passed_over(&device)), (DeviceKind::Cpu, vec!["vulkan".into(), "opencl".into()]));
    crate::examples::matmul::run(&device).unwrap();
}

#[test]
fn the_environment_lists_the_kinds() {
    let Some(device) = best_without_drivers("OpenCL, abacus,checked-cpu,cpu") else { return };
    assert_eq!(device.kind(), DeviceKind::CheckedCpu);
    assert_eq!(passed_over(&device), ["opencl", "`abacus` is not a kind of device"]);
}
