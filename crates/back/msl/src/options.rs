//! What a host can choose.

use std::collections::BTreeMap;

use scoria_interface::{DescriptorType, PipelineLayout};
use scoria_spirv::ExecutionModel;

/// A set, and a binding in it.
pub type Descriptor = (u32, u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Platform {
    #[default]
    MacOs,
    Ios,
}

/// Where a resource's parts go: at indices of the function's arguments, or at ids in an argument buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Indices {
    pub buffer: Option<u32>,
    pub texture: Option<u32>,
    pub sampler: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// The version of MSL: major, then minor.
    pub version: (u8, u8),
    pub platform: Platform,
    /// The entry point's name; the first by default.
    pub entry_point: Option<String>,
    /// Its stage, where several have that name.
    pub stage: Option<ExecutionModel>,
    pub flip_y: bool,
    /// Converts the position's depth from OpenGL's range.
    pub fix_clip_space: bool,

    /// Puts each descriptor set in an argument buffer, at the buffer index of the set's number.
    pub argument_buffers: bool,
    /// The sets that stay outside argument buffers.
    pub discrete_sets: Vec<u32>,
    /// The sets whose argument buffers are in device memory, which has no limit on their size.
    pub device_sets: Vec<u32>,
    /// Gives argument buffers a member for each of its bindings.
    pub layout: Option<&'a PipelineLayout>,
    /// Gives argument buffers a member for each resource that is declared, even if it is not used.
    pub keeps_unused_arguments: bool,
    /// Keeps storage images out of argument buffers, whose first tier on iOS cannot hold them.
    pub discrete_storage_images: bool,
    /// Gives each argument buffer its own buffer of sizes.
    pub sizes_in_argument_buffers: bool,
    /// The buffers in argument buffers that the shader adds an offset to, with the places of those offsets.
    pub dynamic_offsets: BTreeMap<Descriptor, u32>,
    /// The blocks whose bytes lie in their argument buffers, besides those that the layout names.
    pub inline_blocks: Vec<Descriptor>,
    /// The indices that the host has chosen. No descriptor stands for the push constants.
    pub indices: BTreeMap<Option<Descriptor>, Indices>,
    /// Takes each other resource's binding as its index.
    pub bindings_as_indices: bool,

    /// Makes texel buffers `texture_buffer`s, not 2D textures that are 4,096 wide.
    pub native_texture_buffers: bool,
    /// Makes 1D images 2D textures of one row, which have levels.
    pub textures_1d_as_2d: bool,
    /// Reads input attachments from the colour attachments of their indices.
    pub framebuffer_fetch: bool,
    /// Draws each instance once for each view, into a layer of its own.
    pub multiview: bool,
    /// Makes a subgroup a quad, for devices without SIMD-groups.
    pub quad_subgroups: bool,
    /// Gives each colour output four components.
    pub pads_fragment_outputs: bool,
    /// Does signed arithmetic on unsigned numbers, since Metal leaves its overflow undefined.
    pub wraps_signed_integers: bool,
    /// Adds a `static_assert` for each offset and stride that the module declares.
    pub asserts_layouts: bool,
}

impl Options<'_> {
    pub(crate) fn has_argument_buffer(&self, set: u32) -> bool {
        self.argument_buffers && !self.discrete_sets.contains(&set)
    }

    pub(crate) fn is_inline(&self, (set, binding): Descriptor) -> bool {
        let in_layout = self.layout.and_then(|layout| layout.binding(set, binding));
        let is_named = self.inline_blocks.contains(&(set, binding))
            || in_layout.is_some_and(|known| known.ty == DescriptorType::InlineUniformBlock);
        is_named && self.has_argument_buffer(set)
    }
}
