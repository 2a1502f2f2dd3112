//! The settings that only HLSL has.

use crate::{Error, Stage};

/// How to compile HLSL. The defaults are those of `dxc -spirv`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HlslSourceOptions {
    /// DXC's by default.
    pub conventions: HlslConventions,
    /// The language's year: 2016, 2017, 2018 or, by default, 2021.
    pub version: u32,
    /// The major and minor numbers that the macros `__SHADER_TARGET_…` give: 6.8 by default.
    pub shader_model: (u32, u32),
    /// Compiles every function that has `[shader("…")]` as an entry point, whatever the stage seems to be.
    /// That also happens when nothing gives a stage.
    pub library: bool,
    /// Makes `half` and the minimum-precision types 16 bits wide, and declares `int16_t` and its like.
    pub sixteen_bit_types: bool,
    /// Expands the macros in an argument beside `##` first, as FXC does. glslang's conventions always do.
    pub legacy_macro_expansion: bool,
    /// Relaxed by default.
    pub layout: BufferLayout,
    /// Stores a matrix row by row unless the source says otherwise.
    pub row_major: bool,
    /// Gives an image no format unless `vk::image_format` does.
    pub unknown_image_formats: bool,
    /// Gives a pixel shader the W of `SV_Position` as Direct3D does, which is the reciprocal of Vulkan's.
    pub direct3d_position_w: bool,
    /// Subtracts the draw's first vertex from `SV_VertexID`, as Direct3D does.
    pub zero_based_vertex_id: bool,
    /// Subtracts the draw's first instance from `SV_InstanceID`, as Direct3D does.
    pub zero_based_instance_id: bool,
    /// Gives locations in the alphabetical order of semantics, rather than in order of declaration.
    pub sort_semantics: bool,
    /// Makes `discard` leave a helper invocation, as it always does from SPIR-V 1.6 on.
    pub demote_on_discard: bool,
    /// Warns where a vector or a matrix is cut short implicitly. On by default.
    pub warn_of_truncation: bool,
    /// By DXC's conventions, starts automatic bindings from the shift of their register's class.
    pub shift_automatic_bindings: bool,
    /// The set and the binding of the buffer that gathers loose uniforms.
    pub globals_binding: Option<(u32, u32)>,
    /// The sets and the bindings of `ResourceDescriptorHeap`, of `SamplerDescriptorHeap`, and of the heap's counters.
    pub heap_bindings: [Option<(u32, u32)>; 3],
    /// Decorates inputs and outputs with their semantics, by `SPV_GOOGLE_hlsl_functionality1`. A buffer's counter is then
    /// an error.
    pub record_semantics: bool,
    #[cfg_attr(not(feature = "hlsl"), allow(dead_code))]
    pub(crate) register_bindings: Vec<RegisterBinding>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "hlsl"), allow(dead_code))]
pub(crate) struct RegisterBinding {
    pub(crate) register: (u8, u32),
    pub(crate) set: u32,
    pub(crate) binding: u32,
    pub(crate) stage: Option<Stage>,
}

impl HlslSourceOptions {
    /// Treats what has this register, such as `t3`, as if it had `[[vk::binding(binding, set)]]`, in one stage or in all.
    ///
    /// The register's space does not matter. Of several calls for one register, the first counts.
    pub fn bind_register(&mut self, register: &str, set: u32, binding: u32, stage: Option<Stage>) -> Result<(), Error> {
        let class = register.bytes().next().filter(u8::is_ascii_alphabetic).map(|class| class.to_ascii_lowercase());
        let parsed = class.and_then(|class| Some((class, register[1..].parse().ok()?)));
        let register = parsed.ok_or_else(|| Error::message(format!("`{register}` is not a register, such as `t3`")))?;
        self.register_bindings.push(RegisterBinding { register, set, binding, stage });
        Ok(())
    }
}

impl Default for HlslSourceOptions {
    fn default() -> Self {
        Self {
            conventions: HlslConventions::default(),
            version: 2021,
            shader_model: (6, 8),
            library: false,
            sixteen_bit_types: false,
            legacy_macro_expansion: false,
            layout: BufferLayout::default(),
            row_major: false,
            unknown_image_formats: false,
            direct3d_position_w: false,
            zero_based_vertex_id: false,
            zero_based_instance_id: false,
            sort_semantics: false,
            demote_on_discard: false,
            warn_of_truncation: true,
            shift_automatic_bindings: false,
            globals_binding: None,
            heap_bindings: [None; 3],
            record_semantics: false,
            register_bindings: Vec::new(),
        }
    }
}

/// Whose bindings and locations a module gets, where HLSL does not give them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HlslConventions {
    /// A resource without a register takes the next free binding. A [`BindingShift`](crate::BindingShift) for
    /// uniform buffers, samplers, textures or unordered access applies to the registers `b`, `s`, `t` or `u`.
    #[default]
    Dxc,
    /// Bindings are shifted and filled in as they are for GLSL, and glslang's looser syntax is accepted.
    Glslang,
    /// Likewise, but a read-only buffer is shifted as a texture, and whatever is `RW` as unordered access.
    GlslangByRegister,
}

/// Where the members of HLSL's buffers lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BufferLayout {
    /// As `OpenGl`, but a vector need only be aligned to its components and keep within 16 bytes.
    #[default]
    Relaxed,
    /// std140 for constant buffers, and std430 for the others.
    OpenGl,
    /// As in Direct3D. The device needs the feature `scalarBlockLayout`.
    Direct3D,
    /// Everything is aligned only to its scalars. The device needs the feature `scalarBlockLayout`.
    Scalar,
}
