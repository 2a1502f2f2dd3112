//! The runtime on a real driver, under the Khronos validation layer with its synchronization checks on.

mod bindings;
mod compute;
mod copies;
mod device;
mod drawing;
mod examples;
mod manual;
mod misuse;
mod model;
mod pipelines;
mod shaders;
mod stages;
mod support;
#[cfg(target_os = "linux")]
mod window;
