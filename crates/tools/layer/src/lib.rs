//! `VK_LAYER_SCORIA_validation`, a Vulkan layer that checks shaders, pipelines, copies and barriers.
//!
//! This crate is internal to Scoria: the layer's name and settings are public, and its Rust interface is not.
//!
//! It holds no rules. Each hook turns a command's arguments into the plain data that `scoria-validate` and
//! `scoria-interface` take, and reports what they find. `loader` has the table of hooks, and `call` what they share.
//!
//! # Safety
//!
//! A hook trusts the pointers that it is given as far as a driver does: each is null, where Vulkan allows that, or
//! points to what Vulkan says for the length of the call. An `unsafe fn` here asks that of its arguments and of all that
//! they point to, unless it says otherwise.

mod abilities;
mod call;
mod commands;
mod device;
mod loader;
mod raw;
mod registry;
mod report;
mod resources;
mod settings;
mod shaders;

use serde_json::json;

pub use crate::settings::{TALLY_INSTANCE, TALLY_VARIABLE};

/// What applications and the loader call the layer.
pub const NAME: &str = "VK_LAYER_SCORIA_validation";

/// The JSON file by which the loader finds the layer's library at `library_path`.
pub fn manifest(library_path: &str) -> String {
    let manifest = json!({
        "file_format_version": "1.1.0",
        "layer": {
            "name": NAME,
            "type": "GLOBAL",
            "library_path": library_path,
            "api_version": "1.4.0",
            "implementation_version": "1",
            "description": "Scoria's checks of shaders, pipelines, copies and barriers",
            "instance_extensions": [{ "name": "VK_EXT_layer_settings", "spec_version": "2" }],
        },
    });
    format!("{manifest:#}\n")
}
