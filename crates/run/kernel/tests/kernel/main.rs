//! Kernels against plain Rust. Each test runs on the checked CPU and, where there are drivers, on Vulkan and OpenCL.

#![allow(clippy::all, reason = "the kernels use each construct for its own sake")]

#[macro_use]
mod support;

mod arguments;
#[cfg(target_os = "linux")]
mod choice;
mod control;
mod data;
mod examples;
mod failures;
mod model;
mod numbers;
mod programs;
mod references;
mod refined;
mod refusals;
