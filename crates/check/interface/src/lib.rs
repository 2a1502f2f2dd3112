//! What a shader asks of its pipeline, what a pipeline layout offers, and whether the two agree.
//!
//! This crate is internal to Scoria and promises no stable interface: depend on `scoria`.
//!
//! [`reflect`] describes a module from its words. [`PipelineLayout`] is Vulkan's pipeline layout, with a TOML form.
//! [`check_pipeline`] holds the rules between them, [`copy`] those of the copy commands, and [`sync`] those of barriers
//! and image layouts.

#![forbid(unsafe_code)]

mod check;
pub mod copy;
mod facts;
mod formats;
mod json;
mod layout;
mod layout_file;
mod reflect;
mod report;
mod stage;
pub mod sync;
mod vulkan;

pub use check::{
    Attribute, Finding, Shader, check_code, check_neighbours, check_pipeline, check_resources, check_stage_for_device,
    check_vertex_inputs, shader_object_vuid,
};
pub use facts::{Facts, Lookup};
pub use formats::Numbers;
pub use json::scalar_json;
pub use layout::{Binding, DescriptorType, Device, Limit, PipelineLayout, PushConstantRange};
pub use layout_file::LayoutFileError;
pub use reflect::{
    Constant, Decorations, Descriptor, EntryPoint, Image, Length, MapEntry, Member, ReflectError, Reflection,
    SPECIALIZED_VUID, SpecConstant, Struct, Type, TypeId, Types, Variable, reflect,
};
pub use scoria_ir::eval::Scalar;
pub use stage::{Stage, Stages};
pub use vulkan::{Enabler, Requirement};
