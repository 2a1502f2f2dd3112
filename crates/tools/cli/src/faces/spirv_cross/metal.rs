//! The `spirv-cross` face's flags for Metal.

use scoria_msl::{Descriptor, Options, Platform};

use super::{Args, Common, number, refusal, warn};

pub(super) const HELP: &str = "
Metal:
  --msl-version MMmmpp      Such as 20100 for MSL 2.1. The default is 10200.
  --msl-ios                 Translate for iOS, where a subgroup is a quad.
  --msl-ios-use-simdgroup-functions
                            Make it a SIMD-group there too.
  --msl-argument-buffers    Put each descriptor set in an argument buffer.
  --msl-argument-buffer-tier N
                            With 0, the default, storage images stay outside them on iOS.
  --msl-discrete-descriptor-set N
                            Keep this set out of argument buffers.
  --msl-device-argument-buffer N
                            Put this set's argument buffer in device memory.
  --msl-force-active-argument-buffer-resources
                            Give unused resources their members too.
  --msl-dynamic-buffer SET BINDING
                            Add the next offset in buffer 23 to this buffer.
  --msl-inline-uniform-block SET BINDING
                            Put this block's bytes in its argument buffer.
  --msl-decoration-binding  Take each resource's binding as its index.
  --msl-texture-buffer-native
                            Make texel buffers texture_buffers, not 2D textures.
  --msl-texture-1d-as-2d    Make 1D images 2D textures of one row.
  --msl-framebuffer-fetch   Read input attachments from the colour attachments.
  --msl-multiview           Draw each view to a layer.
  --msl-pad-fragment-output Give each colour output four components.
  --msl-assert-layouts      Add a static_assert for each offset and stride.
";

pub(super) struct Flags {
    options: Options<'static>,
    uses_simd_groups: bool,
    has_second_tier: bool,
}

impl Default for Flags {
    fn default() -> Self {
        let options = Options { version: (1, 2), sizes_in_argument_buffers: true, ..Options::default() };
        Self { options, uses_simd_groups: false, has_second_tier: false }
    }
}

impl Flags {
    /// Says whether the flag is one of Metal's.
    pub(super) fn apply(&mut self, flag: &str, word: &str, args: &mut Args) -> Result<bool, String> {
        let options = &mut self.options;
        match flag {
            "--msl-version" => {
                let version = number(word, args)?;
                options.version = ((version / 10_000).min(255) as u8, (version / 100 % 100) as u8);
            }
            "--msl-ios" => options.platform = Platform::Ios,
            "--msl-ios-use-simdgroup-functions" => self.uses_simd_groups = true,
            "--msl-argument-buffers" => options.argument_buffers = true,
            "--msl-discrete-descriptor-set" => options.discrete_sets.push(number(word, args)?),
            "--msl-device-argument-buffer" => options.device_sets.push(number(word, args)?),
            "--msl-force-active-argument-buffer-resources" => options.keeps_unused_arguments = true,
            "--msl-argument-buffer-tier" => self.has_second_tier = number(word, args)? > 0,
            "--msl-dynamic-buffer" => {
                let slot = options.dynamic_offsets.len() as u32;
                options.dynamic_offsets.insert(descriptor(flag, args)?, slot);
                options.argument_buffers = true;
            }
            "--msl-inline-uniform-block" => {
                options.inline_blocks.push(descriptor(flag, args)?);
                options.argument_buffers = true;
            }
            "--msl-decoration-binding" => options.bindings_as_indices = true,
            "--msl-texture-buffer-native" => options.native_texture_buffers = true,
            "--msl-texture-1d-as-2d" => options.textures_1d_as_2d = true,
            "--msl-framebuffer-fetch" => options.framebuffer_fetch = true,
            "--msl-multiview" => options.multiview = true,
            "--msl-pad-fragment-output" => options.pads_fragment_outputs = true,
            "--msl-assert-layouts" => options.asserts_layouts = true,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn translate(self, module: scoria_ir::Module, common: Common) -> Result<String, String> {
        let is_ios = self.options.platform == Platform::Ios;
        let options = Options {
            entry_point: common.entry_point,
            stage: common.stage,
            flip_y: common.flip_y,
            fix_clip_space: common.fix_clip_space,
            quad_subgroups: is_ios && !self.uses_simd_groups,
            discrete_storage_images: is_ios && !self.has_second_tier,
            ..self.options
        };
        let translation = scoria_msl::translate(module, &options).map_err(refusal)?;
        warn(translation.warnings);
        Ok(translation.source)
    }
}

fn descriptor(flag: &str, args: &mut Args) -> Result<Descriptor, String> {
    args.parsed().zip(args.parsed()).ok_or_else(|| format!("'{flag}' needs a set and a binding"))
}
