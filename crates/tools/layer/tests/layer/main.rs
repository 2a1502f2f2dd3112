//! Runs the layer under the real loader, beside the Khronos layer.

mod loader;
mod reports;
mod rules;
mod support;
