//! What a module is checked against.

use scoria_spirv::TargetEnv;

/// The environment, and the optional features and relaxations that it has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub env: TargetEnv,
    /// `VK_KHR_relaxed_block_layout`, which Vulkan 1.1 and later always have.
    pub relax_block_layout: bool,
    /// The feature `uniformBufferStandardLayout`.
    pub uniform_buffer_standard_layout: bool,
    /// The feature `scalarBlockLayout`.
    pub scalar_block_layout: bool,
    /// The feature `workgroupMemoryExplicitLayoutScalarBlockLayout`.
    pub workgroup_scalar_block_layout: bool,
    /// Do not check offsets and strides.
    pub skip_block_layout: bool,
    /// Let logical pointers be stored, selected and returned.
    pub relax_logical_pointer: bool,
    /// Let a struct be stored through a pointer to another struct type of the same layout.
    pub relax_struct_store: bool,
    /// Accept what an HLSL compiler emits before it legalizes; implies `relax_logical_pointer`.
    pub before_hlsl_legalization: bool,
    /// The feature `maintenance4`, which Vulkan 1.3 and later always have.
    pub allow_local_size_id: bool,
    /// The feature `maintenance8`: the image operand `Offset` outside gathers.
    pub allow_offset_texture_operand: bool,
    /// The feature `maintenance9`: bit-field instructions at any width.
    pub allow_any_width_bitwise: bool,
    pub buffer_descriptor_layout: Option<DescriptorLayout>,
    pub image_descriptor_layout: Option<DescriptorLayout>,
    pub sampler_descriptor_layout: Option<DescriptorLayout>,
    pub tensor_descriptor_layout: Option<DescriptorLayout>,
    pub limits: Limits,
}

impl Options {
    /// The rules of `env`, with nothing relaxed.
    pub fn new(env: TargetEnv) -> Self {
        Self { env, ..Self::default() }
    }

    /// The rules of a Vulkan device. `has` says whether a feature or an extension is enabled.
    pub fn for_device(env: TargetEnv, has: impl Fn(&str) -> bool) -> Self {
        Self {
            relax_block_layout: has("VK_KHR_relaxed_block_layout"),
            uniform_buffer_standard_layout: has("uniformBufferStandardLayout"),
            scalar_block_layout: has("scalarBlockLayout"),
            workgroup_scalar_block_layout: has("workgroupMemoryExplicitLayoutScalarBlockLayout"),
            allow_local_size_id: has("maintenance4"),
            allow_offset_texture_operand: has("maintenance8"),
            allow_any_width_bitwise: has("maintenance9"),
            ..Self::new(env)
        }
    }
}

/// How a device lays one kind of descriptor out in a descriptor heap, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    pub size: u32,
    pub alignment: u32,
}

/// The defaults are the specification's universal limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    pub struct_members: u32,
    pub struct_depth: u32,
    pub local_variables: u32,
    pub global_variables: u32,
    pub switch_branches: u32,
    pub function_args: u32,
    pub control_flow_nesting_depth: u32,
    pub access_chain_indexes: u32,
    pub id_bound: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            struct_members: 16_383,
            struct_depth: 255,
            local_variables: 524_287,
            global_variables: 65_535,
            switch_branches: 16_383,
            function_args: 255,
            control_flow_nesting_depth: 1023,
            access_chain_indexes: 255,
            id_bound: 4_194_303,
        }
    }
}
