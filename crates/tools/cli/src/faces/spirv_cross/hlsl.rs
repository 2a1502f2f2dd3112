//! The `spirv-cross` face's flags for HLSL.

use scoria_hlsl_writer::Options;

use super::{Args, Common, number, refusal, warn};

pub(super) const HELP: &str = "
HLSL:
  --shader-model Mm         From 50 to 66. The default is 50.
  --hlsl-support-nonzero-basevertex-baseinstance
                            Add the constant buffer SPIRV_Cross_VertexInfo's bases to the vertex and instance indices.
";

pub(super) struct Flags(Options);

impl Default for Flags {
    fn default() -> Self {
        Self(Options { shader_model: (5, 0), ..Options::default() })
    }
}

impl Flags {
    /// Says whether the flag is one of HLSL's.
    pub(super) fn apply(&mut self, flag: &str, word: &str, args: &mut Args) -> Result<bool, String> {
        match flag {
            "--shader-model" => {
                let model = number(word, args)?;
                self.0.shader_model = ((model / 10).min(255) as u8, (model % 10) as u8);
            }
            "--hlsl-support-nonzero-basevertex-baseinstance" => self.0.add_base_indices = true,
            // A point's size is always accepted, and types of 16 bits are native wherever the model has them.
            "--hlsl-enable-compat" | "--hlsl-enable-16bit-types" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn translate(self, module: scoria_ir::Module, common: Common) -> Result<String, String> {
        let Common { entry_point, stage, flip_y, fix_clip_space } = common;
        let options = Options { entry_point, stage, flip_y, fix_clip_space, ..self.0 };
        let translation = scoria_hlsl_writer::translate(module, &options).map_err(refusal)?;
        warn(translation.warnings);
        Ok(translation.source)
    }
}
