//! From a module to Metal Shading Language.

use std::collections::BTreeMap;

use scoria_interface::DescriptorType;

use super::{check_layout, diagnostic, refusal};
use crate::{Diagnostic, Error, Module, PipelineLayout, Severity};

/// The system that Metal source is for. The two gained features in different versions of MSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MslPlatform {
    /// macOS.
    #[default]
    MacOs,
    /// iOS, and the systems that follow it.
    Ios,
}

/// How to translate to Metal. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToMslOptions {
    /// The version of MSL, from 1.2 to 3.2: major, then minor. It is 3.0 by default.
    pub version: (u8, u8),
    /// macOS by default.
    pub platform: MslPlatform,
    /// The entry point's name; the module's first by default.
    pub entry_point: Option<String>,
    /// Negates the Y of the output position.
    pub flip_y: bool,
    /// Converts the output position's depth from OpenGL's range, `-w` to `w`, to Metal's, 0 to `w`.
    pub fix_clip_space: bool,
    /// The shader is checked against it first, and argument buffers get a member for each of its bindings.
    pub layout: Option<PipelineLayout>,
    /// Puts each descriptor set in an argument buffer, at the buffer index of the set's number.
    pub argument_buffers: bool,
    /// The sets that stay outside argument buffers.
    pub discrete_sets: Vec<u32>,
    /// The sets whose argument buffers are in device memory, which has no limit on their size.
    pub device_sets: Vec<u32>,
    /// Makes the shader add the offsets of the layout's dynamic buffers that are in argument buffers: see
    /// [`Msl::dynamic_offsets_buffer`]. Otherwise the host adds them.
    pub dynamic_offsets: bool,
    /// The indices that the host has chosen, by set and binding. `None` stands for the push constants.
    pub indices: BTreeMap<Option<(u32, u32)>, MslIndices>,
    /// Makes texel buffers `texture_buffer`s, not 2D textures that are 4,096 wide.
    pub native_texture_buffers: bool,
    /// Makes 1D images 2D textures of one row, which can have levels.
    pub textures_1d_as_2d: bool,
    /// Reads each input attachment from the colour attachment of its index, not from a texture.
    pub framebuffer_fetch: bool,
    /// Draws each view to a layer: see [`Msl::views_buffer`].
    pub multiview: bool,
    /// Makes a subgroup a quad, for devices that have no SIMD-groups.
    pub quad_subgroups: bool,
    /// Does signed arithmetic on unsigned numbers, so that it wraps. Metal leaves signed overflow undefined.
    pub wrap_signed_integers: bool,
    /// Adds a `static_assert` for each offset and stride in a buffer.
    pub assert_layouts: bool,
}

impl Default for ToMslOptions {
    fn default() -> Self {
        Self {
            version: (3, 0),
            platform: MslPlatform::default(),
            entry_point: None,
            flip_y: false,
            fix_clip_space: false,
            layout: None,
            argument_buffers: false,
            discrete_sets: Vec::new(),
            device_sets: Vec::new(),
            dynamic_offsets: false,
            indices: BTreeMap::new(),
            native_texture_buffers: false,
            textures_1d_as_2d: false,
            framebuffer_fetch: false,
            multiview: false,
            quad_subgroups: false,
            wrap_signed_integers: false,
            assert_layouts: false,
        }
    }
}

/// Where the parts of a resource go: indices of the function's arguments, or ids in an argument buffer. An array takes
/// consecutive ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MslIndices {
    /// For a buffer or an acceleration structure. Before MSL 3.1, also for the buffer behind an image with atomics.
    pub buffer: Option<u32>,
    /// For an image or a texel buffer.
    pub texture: Option<u32>,
    /// For a sampler, alone or combined with an image.
    pub sampler: Option<u32>,
}

/// Metal source, and what a host needs to know to use it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Msl {
    /// The source.
    pub source: String,
    /// The name of its entry function. `main` becomes `main0`.
    pub entry_name: String,
    /// The threads in a compute shader's threadgroup, with specialization constants at their defaults.
    pub workgroup_size: Option<[u32; 3]>,
    /// The resources that are used, and then the other bindings of the layout's argument buffers.
    pub bindings: Vec<MslBinding>,
    /// Where to bind `uint`s that hold each buffer's size in bytes, at its [`MslBinding::size_slot`].
    pub sizes_buffer: Option<u32>,
    /// Where to bind the dynamic offsets, as `uint`s in Vulkan's order: by set, binding and element.
    pub dynamic_offsets_buffer: Option<u32>,
    /// Where to bind two `uint`s: the first view and the number of views. The host also multiplies the number of
    /// instances by the number of views.
    pub views_buffer: Option<u32>,
    /// Where to bind the index of the draw, as a `uint`.
    pub draw_index_buffer: Option<u32>,
    /// Where the translation does less than the shader asks.
    pub warnings: Vec<Diagnostic>,
}

/// Where a resource went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MslBinding {
    /// Its name in the shader, which is empty if it has none.
    pub name: String,
    /// Its set and binding; none for push constants.
    pub descriptor: Option<(u32, u32)>,
    /// If not, it is padding in an argument buffer.
    pub is_used: bool,
    /// The buffer index of its argument buffer. Its indices are then ids in that.
    pub argument_buffer: Option<u32>,
    /// Its indices.
    pub indices: MslIndices,
    /// Its place in [`Msl::sizes_buffer`], if the shader asks for its length.
    pub size_slot: Option<u32>,
}

impl Module {
    /// Translates a vertex, fragment or compute shader to Metal Shading Language. The module must be valid.
    ///
    /// ```
    /// # use scoria::{Compiler, ToMslOptions, Options, Source};
    /// let source = Source::new("count.comp", "#version 450\nbuffer Counter { uint count; };\nvoid main() { count++; }");
    /// let mut options = Options::default();
    /// options.auto_bindings = true;
    /// let module = Compiler::new(&options).compile(&source)?.module;
    ///
    /// let msl = module.to_msl(&ToMslOptions::default())?;
    /// assert!(msl.source.contains("kernel void main0("));
    /// assert_eq!(msl.bindings[0].indices.buffer, Some(0));
    /// # Ok::<(), scoria::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shader does not fit the layout, or needs what Metal, or this version of it, does not have.
    pub fn to_msl(&self, options: &ToMslOptions) -> Result<Msl, Error> {
        if !((1, 2)..=(3, 2)).contains(&options.version) {
            return Err(Error::message("the version of MSL must be from 1.2 to 3.2"));
        }
        let mut warnings = check_layout(self, options.layout.as_ref(), options.entry_point.as_deref())?;
        let settings = options.for_back_end()?;
        let translation = self.with_ir(|module| scoria_msl::translate(module, &settings))?.map_err(refusal)?;
        warnings.extend(translation.warnings.into_iter().map(|warning| diagnostic(Severity::Warning, warning)));
        Ok(Msl {
            source: translation.source,
            entry_name: translation.entry_name,
            workgroup_size: translation.workgroup_size,
            bindings: translation.bindings.into_iter().map(MslBinding::new).collect(),
            sizes_buffer: translation.auxiliary_buffers.sizes,
            dynamic_offsets_buffer: translation.auxiliary_buffers.dynamic_offsets,
            views_buffer: translation.auxiliary_buffers.views,
            draw_index_buffer: translation.auxiliary_buffers.draw_index,
            warnings,
        })
    }
}

impl ToMslOptions {
    fn for_back_end(&self) -> Result<scoria_msl::Options<'_>, Error> {
        let indices = |(&descriptor, &MslIndices { buffer, texture, sampler })| {
            (descriptor, scoria_msl::Indices { buffer, texture, sampler })
        };
        Ok(scoria_msl::Options {
            version: self.version,
            platform: match self.platform {
                MslPlatform::MacOs => scoria_msl::Platform::MacOs,
                MslPlatform::Ios => scoria_msl::Platform::Ios,
            },
            entry_point: self.entry_point.clone(),
            flip_y: self.flip_y,
            fix_clip_space: self.fix_clip_space,
            argument_buffers: self.argument_buffers,
            discrete_sets: self.discrete_sets.clone(),
            device_sets: self.device_sets.clone(),
            layout: self.layout.as_ref().map(|layout| &layout.0),
            dynamic_offsets: if self.dynamic_offsets { self.dynamic_offset_slots()? } else { BTreeMap::new() },
            indices: self.indices.iter().map(indices).collect(),
            native_texture_buffers: self.native_texture_buffers,
            textures_1d_as_2d: self.textures_1d_as_2d,
            framebuffer_fetch: self.framebuffer_fetch,
            multiview: self.multiview,
            quad_subgroups: self.quad_subgroups,
            wraps_signed_integers: self.wrap_signed_integers,
            asserts_layouts: self.assert_layouts,
            ..scoria_msl::Options::default()
        })
    }

    /// Where each dynamic buffer's offset is among those that Vulkan's `vkCmdBindDescriptorSets` would take.
    fn dynamic_offset_slots(&self) -> Result<BTreeMap<(u32, u32), u32>, Error> {
        let layout = self.layout.as_ref().filter(|_| self.argument_buffers);
        let layout = layout.ok_or_else(|| Error::message("dynamic offsets need argument buffers and a layout"))?;
        let dynamic = layout.0.bindings.iter().filter(|binding| {
            matches!(binding.ty, DescriptorType::UniformBufferDynamic | DescriptorType::StorageBufferDynamic)
        });
        let counts: BTreeMap<(u32, u32), u32> = dynamic.map(|it| ((it.set, it.binding), it.count)).collect();
        let (mut slots, mut next) = (BTreeMap::new(), 0_u32);
        for (descriptor, count) in counts {
            slots.insert(descriptor, next);
            next = next.saturating_add(count);
        }
        Ok(slots)
    }
}

impl MslBinding {
    fn new(binding: scoria_msl::Binding) -> Self {
        let scoria_msl::Binding { name, descriptor, is_used, argument_buffer, indices, size_slot } = binding;
        let indices = MslIndices { buffer: indices.buffer, texture: indices.texture, sampler: indices.sampler };
        Self { name, descriptor, is_used, argument_buffer, indices, size_slot }
    }
}
