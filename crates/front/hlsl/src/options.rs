//! How to compile a shader.

use scoria_spirv::{ExecutionModel, Version};

/// Whose choices to follow where HLSL says nothing about Vulkan: bindings, locations and layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conventions {
    Dxc,
    Glslang,
}

/// Where the members of buffers lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferLayout {
    /// std140 and std430, with vectors aligned only to their components.
    Relaxed,
    /// std140 and std430.
    OpenGl,
    Direct3D,
    Scalar,
}

/// A place for a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

/// A number added to the registers of one class: `b`, `s`, `t` or `u`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterShift {
    pub class: u8,
    /// A shift for one space takes the place of one for all spaces.
    pub space: Option<u32>,
    pub by: u32,
}

/// The place of whatever is declared with one register, in any space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterSlot {
    /// The letter in lower case, and the number.
    pub register: (u8, u32),
    pub slot: Slot,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Without one, the file is a library whose entry points have `[shader("…")]`.
    pub stage: Option<ExecutionModel>,
    pub spirv: Version,
    /// The entry point's name in the module.
    pub entry_name: &'a str,
    /// The entry point's name in the source.
    pub source_entry: &'a str,
    pub conventions: Conventions,
    /// The language's year.
    pub version: u32,
    /// The major and minor numbers, which only the predefined macros show.
    pub shader_model: (u32, u32),
    pub has_16bit_types: bool,
    /// Whether an argument beside `##` has its macros expanded first, as with FXC and glslang.
    pub expands_before_pasting: bool,
    pub layout: BufferLayout,
    /// Whether a matrix that does not say is stored row by row.
    pub row_major: bool,
    /// Whether an image has no format unless an attribute gives one.
    pub unknown_image_formats: bool,
    /// Whether a pixel shader sees the W of its position as Direct3D gives it, which is the reciprocal of Vulkan's.
    pub direct3d_position_w: bool,
    /// Whether `SV_VertexID` and `SV_InstanceID` count from 0 whatever the draw starts at, as in Direct3D.
    pub zero_based_ids: [bool; 2],
    /// These five apply under [`Conventions::Dxc`]. With glslang's, a later step shifts and fills in bindings.
    pub shifts: &'a [RegisterShift],
    pub shifts_automatic_bindings: bool,
    pub default_set: u32,
    pub globals_slot: Option<Slot>,
    /// For the heaps of resources, samplers and counters.
    pub heap_slots: [Option<Slot>; 3],
    /// Of several for one register, the first counts.
    pub register_slots: &'a [RegisterSlot],
    /// Whether inputs and outputs are decorated with their semantics.
    pub records_semantics: bool,
    /// Whether `discard` leaves a helper invocation even before SPIR-V 1.6.
    pub demotes_on_discard: bool,
    /// Whether locations follow the alphabetical order of semantics, in every stage.
    pub sorts_semantics: bool,
    pub warns_of_truncation: bool,
    /// Whether to record lines and the source text.
    pub line_info: bool,
    pub debugger: Option<scoria_lower::Debugger>,
    /// Whether the optimizer follows. Locals that are never reassigned then get no variable.
    pub optimizing: bool,
    /// Whether a resource that no code uses is in the module.
    pub keeps_unused_resources: bool,
}

impl Options<'_> {
    pub fn new(stage: Option<ExecutionModel>) -> Self {
        Self {
            stage,
            spirv: Version::V1_0,
            entry_name: "main",
            source_entry: "main",
            conventions: Conventions::Dxc,
            version: 2021,
            shader_model: (6, 8),
            has_16bit_types: false,
            expands_before_pasting: false,
            layout: BufferLayout::Relaxed,
            row_major: false,
            unknown_image_formats: false,
            direct3d_position_w: false,
            zero_based_ids: [false; 2],
            shifts: &[],
            shifts_automatic_bindings: false,
            default_set: 0,
            globals_slot: None,
            heap_slots: [None; 3],
            register_slots: &[],
            records_semantics: false,
            demotes_on_discard: false,
            sorts_semantics: false,
            warns_of_truncation: true,
            line_info: false,
            debugger: None,
            optimizing: false,
            keeps_unused_resources: true,
        }
    }

    pub(crate) fn follows_glslang(&self) -> bool {
        self.conventions == Conventions::Glslang
    }
}
