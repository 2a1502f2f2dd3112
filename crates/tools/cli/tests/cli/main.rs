//! The command line, as a process.

mod answers;
mod build;
mod build_systems;
mod flags;
mod manual;
mod metal;
mod opencl;
mod process;
mod reduce;
mod transcripts;
mod vulkan;
mod watch_vulkan;
