//! The `spirv-cross` face's flags for Metal.

use super::{Args, Common, number, refusal};

pub(super) const HELP: &str = "
Metal:
  --msl-version MMmmpp      Such as 20100 for MSL 2.1. The default is 10200.
  --msl-argument-buffers    Put each descriptor set in an argument buffer.
  --msl-discrete-descriptor-set N
                            Keep this set out of argument buffers.
  --msl-decoration-binding  Take each resource's binding as its index.
  --msl-texture-buffer-native
                            Make texel buffers texture_buffers, not 2D textures.
";

pub(super) struct Flags(scoria_msl::Options);

impl Default for Flags {
    fn default() -> Self {
        Self(scoria_msl::Options { version: (1, 2), ..Default::default() })
    }
}

impl Flags {
    /// Says whether the flag is one of Metal's.
    pub(super) fn apply(&mut self, flag: &str, word: &str, args: &mut Args) -> Result<bool, String> {
        let options = &mut self.0;
        match flag {
            "--msl-version" => {
                let version = number(word, args)?;
                options.version = ((version / 10_000).min(255) as u8, (version / 100 % 100) as u8);
            }
            "--msl-argument-buffers" => options.argument_buffers = true,
            "--msl-discrete-descriptor-set" => options.discrete_sets.push(number(word, args)?),
            // A higher tier only lifts limits, and we impose none.
            "--msl-argument-buffer-tier" => _ = number(word, args)?,
            "--msl-decoration-binding" => options.bindings_as_indices = true,
            "--msl-texture-buffer-native" => options.native_texture_buffers = true,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn translate(self, module: scoria_ir::Module, common: Common) -> Result<String, String> {
        let options = scoria_msl::Options { entry_point: common.entry_point, ..self.0 };
        scoria_msl::translate(module, &options).map(|translation| translation.source).map_err(refusal)
    }
}
