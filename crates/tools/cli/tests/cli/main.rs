//! The command line, as a process.

mod answers;
mod metal;
mod process;
mod reduce;
mod transcripts;
mod vulkan;
