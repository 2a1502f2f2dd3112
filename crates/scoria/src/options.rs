//! What a compile is asked to do.

use scoria_source::{MacroOption, Profile, Version};

use crate::specialize::Setting;
use crate::{ConstantValue, Error, HlslSourceOptions, RelaxedRules, Stage, Target};

/// The settings of a compile. Start from [`Options::default`] and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Without one, a source whose name ends in `.hlsl` is HLSL, and any other is GLSL.
    pub language: Option<Language>,
    /// Without one, `#pragma shader_stage(…)` gives the stage, or else the source's name.
    pub stage: Option<Stage>,
    /// Vulkan 1.0 by default.
    pub target: Target,
    /// The entry point's name in the module: `main` by default.
    pub entry_point: String,
    /// The function that is the entry point, where that is not `main` in GLSL, or [`Self::entry_point`] in HLSL.
    pub source_entry_point: Option<String>,
    /// Text that is compiled as if it came straight after `#version`.
    pub preamble: String,
    /// None by default.
    pub optimization: Optimization,
    /// Names by default.
    pub debug_info: DebugInfo,
    /// Reported by default.
    pub warnings: Warnings,
    /// Gives a binding to each resource that has none, as glslang does.
    pub auto_bindings: bool,
    /// Gives a location to each input and output that has none, in order of declaration, and to OpenGL's uniforms.
    pub auto_locations: bool,
    /// Of several for the same resources, the last counts.
    pub binding_shifts: Vec<BindingShift>,
    /// Shifts the bindings of GLSL as [`GlslangByRegister`](crate::HlslConventions::GlslangByRegister) does those of HLSL.
    pub shift_by_register: bool,
    /// Lays out the blocks of GLSL as glslang does the buffers of HLSL. A block that names its packing keeps its own
    /// members' offsets, and only those in its structs change.
    pub hlsl_offsets: bool,
    /// Makes each texture a combined image sampler, and removes the samplers.
    pub combine_samplers: bool,
    /// The descriptor set of resources that name none.
    pub default_set: u32,
    /// Negates the Y of the position that a vertex, tessellation evaluation or geometry shader outputs.
    pub invert_y: bool,
    /// Makes `min`, `max` and `clamp` prefer a number to a NaN.
    pub nan_clamp: bool,
    /// Keeps resources that optimized code does not use.
    pub preserve_bindings: bool,
    /// Keeps inputs and outputs that optimized code does not use.
    pub preserve_interface: bool,
    /// Fixes every specialization constant that [`Self::specialize`] leaves, at its default.
    pub freeze_constants: bool,
    /// Checks the output against the target's rules, so that it is valid or there is an error. On by default.
    pub validate: bool,
    /// Checks the module after each of the optimizer's passes. It is slow, and finds faults in Scoria.
    pub validate_each_pass: bool,
    /// Stops optimizing after this many rewrites, so that a wrong one can be found by bisection.
    pub rewrite_limit: Option<u64>,
    /// Compiles GLSL by `GL_EXT_vulkan_glsl_relaxed`, for a Vulkan target.
    pub relaxed_rules: Option<RelaxedRules>,
    /// What only HLSL has.
    pub hlsl: HlslSourceOptions,
    pub(crate) macros: Vec<MacroOption>,
    pub(crate) glsl_version: Option<Version>,
    pub(crate) constants: Vec<Setting>,
    #[cfg_attr(not(feature = "glsl"), allow(dead_code))]
    pub(crate) limits: Vec<(String, i32)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            language: None,
            stage: None,
            target: Target::default(),
            entry_point: "main".into(),
            source_entry_point: None,
            preamble: String::new(),
            optimization: Optimization::default(),
            debug_info: DebugInfo::default(),
            warnings: Warnings::default(),
            auto_bindings: false,
            auto_locations: false,
            binding_shifts: Vec::new(),
            shift_by_register: false,
            hlsl_offsets: false,
            combine_samplers: false,
            default_set: 0,
            invert_y: false,
            nan_clamp: false,
            preserve_bindings: false,
            preserve_interface: false,
            freeze_constants: false,
            validate: true,
            validate_each_pass: false,
            rewrite_limit: None,
            relaxed_rules: None,
            hlsl: HlslSourceOptions::default(),
            macros: Vec::new(),
            glsl_version: None,
            constants: Vec::new(),
            limits: Vec::new(),
        }
    }
}

impl Options {
    /// Defines a macro. The name may have parameters, as in `MAX(a, b)`, and the value may be empty.
    pub fn define(&mut self, name: &str, value: &str) {
        self.macros.push(MacroOption::Define { name: name.into(), value: value.into() });
    }

    /// Removes a macro that [`Self::define`] or the language defines.
    pub fn undefine(&mut self, name: &str) {
        self.macros.push(MacroOption::Undefine { name: name.into() });
    }

    /// Fixes the specialization constant with this `constant_id`, and folds what depends on it.
    pub fn specialize(&mut self, id: u32, value: impl Into<ConstantValue>) {
        self.set_constant(Setting { id, value: value.into(), is_final: true });
    }

    /// Changes the default of the specialization constant with this `constant_id`, which stays open.
    pub fn set_constant_default(&mut self, id: u32, value: impl Into<ConstantValue>) {
        self.set_constant(Setting { id, value: value.into(), is_final: false });
    }

    fn set_constant(&mut self, setting: Setting) {
        self.constants.retain(|known| known.id != setting.id);
        self.constants.push(setting);
    }

    /// Overrides `#version` with a number and an optional profile, such as `450` or `310es`.
    pub fn set_glsl_version(&mut self, version: &str) -> Result<(), Error> {
        let (digits, name) = version.split_at(version.bytes().take_while(u8::is_ascii_digit).count());
        match (digits.parse(), Profile::from_name(name.trim_start())) {
            (Ok(number), profile) if profile.is_some() || name.is_empty() => {
                self.glsl_version = Some(Version { number, profile });
                Ok(())
            }
            _ => Err(Error::message(format!("`{version}` is not a version of GLSL, such as 450 or 310es"))),
        }
    }
}

/// A source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Language {
    Glsl,
    Hlsl,
}

impl Language {
    /// HLSL for a name that ends in `.hlsl`, and otherwise GLSL.
    pub fn from_file_name(name: &str) -> Self {
        let is_hlsl = name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("hlsl"));
        if is_hlsl { Self::Hlsl } else { Self::Glsl }
    }
}

/// What the optimizer aims for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Optimization {
    /// The code stays close to the source, and every declared variable stays.
    #[default]
    None,
    /// The fastest code.
    Speed,
    /// The smallest module.
    Size,
}

/// What a module says about its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Nothing. A module that has such information loses it.
    None,
    /// The names of variables, functions and types.
    #[default]
    Names,
    /// Names, the source text, and each instruction's line.
    Lines,
    /// Names, and `NonSemantic.Shader.DebugInfo.100`: lines, scopes, types and variables, which stay through optimization.
    Debugger,
    /// That and the source text, which is what RenderDoc and Nsight want.
    DebuggerWithSource,
}

/// What becomes of warnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Warnings {
    /// They are returned with the result.
    #[default]
    Report,
    /// They are dropped.
    Ignore,
    /// They are errors.
    Deny,
}

/// A kind of resource, for a [`BindingShift`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResourceKind {
    /// `sampler`
    Sampler,
    /// `texture2D` and the like, and input attachments.
    Texture,
    /// `sampler2D` and the like.
    CombinedSampler,
    /// `image2D` and the like.
    Image,
    /// A `uniform` block.
    UniformBuffer,
    /// A `buffer` block.
    StorageBuffer,
    /// `accelerationStructureEXT`
    AccelerationStructure,
    /// What HLSL keeps in the registers `u`: see [`HlslConventions`](crate::HlslConventions).
    UnorderedAccess,
}

/// A number added to the bindings of one kind of resource, from which its automatic bindings also start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BindingShift {
    /// The resources that it applies to.
    pub kind: ResourceKind,
    /// The number.
    pub by: u32,
    /// Limits it to one descriptor set, where it takes the place of a shift for all sets.
    pub set: Option<u32>,
    /// Limits it to one stage.
    pub stage: Option<Stage>,
}

impl BindingShift {
    /// A shift for all sets and stages.
    pub fn new(kind: ResourceKind, by: u32) -> Self {
        Self { kind, by, set: None, stage: None }
    }
}
