//! `scoria devices`: lists what shaders can run on.

use std::fmt::Write;

use scoria_gpu::{Adapter, Instance};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::io;

const LINE_WIDTH: usize = 100;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Print the list as JSON.
    #[arg(long)]
    json: bool,
}

/// Having no driver is an answer, and not a failure.
pub(super) fn run(args: &Args) -> Outcome {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut devices = vec![json!({ "device": "cpu", "name": "Scoria's executor", "threads": threads })];
    match Instance::new().and_then(|instance| instance.adapters()) {
        Ok(adapters) if !adapters.is_empty() => devices.extend(adapters.iter().map(describe)),
        Ok(_) => devices.push(json!({ "device": "vulkan", "unavailable": "Vulkan lists no adapter" })),
        Err(error) => devices.push(json!({ "device": "vulkan", "unavailable": error.to_string() })),
    }
    match scoria_opencl::Adapter::all() {
        Ok(adapters) => devices.extend(adapters.iter().map(describe_opencl)),
        Err(error) => devices.push(json!({ "device": "opencl", "unavailable": error.to_string() })),
    }
    let text = if args.json {
        format!("{:#}\n", json!({ "devices": devices }))
    } else {
        devices.iter().map(as_text).collect()
    };
    io::print(text).map_err(|message| Failure::new(1, format!("error: {message}")))
}

fn describe(adapter: &Adapter) -> Value {
    if let Some(reason) = adapter.shortcoming() {
        return json!({ "device": "vulkan", "name": adapter.name(), "unavailable": reason });
    }
    let limits = adapter.limits();
    json!({
        "device": "vulkan",
        "name": adapter.name(),
        "kind": format!("{:?}", adapter.kind()).to_lowercase(),
        "driver": adapter.driver(),
        "subgroup_size": limits.subgroup_size,
        "workgroup_invocations": limits.workgroup_invocations,
        "workgroup_size": limits.workgroup_size,
        "workgroup_count": limits.workgroup_count,
        "shared_memory": limits.shared_memory,
        "push_constant_size": limits.push_constant_size,
        "storage_range": limits.storage_range,
        "texture_size": limits.texture_size,
        "features": adapter.features().iter().map(|feature| format!("{feature:?}")).collect::<Vec<_>>(),
    })
}

fn describe_opencl(adapter: &scoria_opencl::Adapter) -> Value {
    if let Some(reason) = adapter.shortcoming() {
        return json!({ "device": "opencl", "name": adapter.name, "unavailable": reason });
    }
    json!({
        "device": "opencl",
        "name": adapter.name,
        "driver": adapter.driver,
        "version": format!("{}.{}", adapter.version.0, adapter.version.1),
        "workgroup_invocations": adapter.workgroup_invocations,
        "workgroup_size": adapter.workgroup_size,
        "shared_memory": adapter.shared_memory,
        "buffer_size": adapter.buffer_size,
        "extensions": adapter.extensions,
    })
}

/// A heading, and then a line for each other field, with long lists wrapped.
fn as_text(device: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut text = plain(&device["device"]);
    if let Some(name) = device.get("name") {
        _ = write!(text, ": {}", plain(name));
    }
    for (key, value) in
        device.as_object().into_iter().flatten().filter(|(key, _)| !["device", "name"].contains(&key.as_str()))
    {
        let mut line = format!("  {}:", key.replace('_', " "));
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(plain) {
            if value.is_array() && line.len() + item.len() >= LINE_WIDTH {
                _ = write!(text, "\n{}", std::mem::replace(&mut line, "   ".into()));
            }
            _ = write!(line, " {item}");
        }
        _ = write!(text, "\n{line}");
    }
    text + "\n"
}
