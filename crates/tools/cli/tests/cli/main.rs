//! The command line, as a process.

mod answers;
mod build;
mod flags;
mod metal;
mod process;
mod reduce;
mod transcripts;
mod vulkan;
mod watch_vulkan;
