//! The `spirv-cross` face's flags for GLSL.

use scoria_glsl_writer::Options;
use scoria_spirv::SourceLanguage;

use super::{Args, Common, refusal, warn};

pub(super) const HELP: &str = "
GLSL:
  --version N               330 to 460, or 300 to 320 for ES. The default is the source's, or 450 if that is less.
  --es, --no-es             The default is the source's kind.
  -V, --vulkan-semantics    Make GLSL for Vulkan, not for OpenGL.
  --glsl-emit-push-constant-as-ubo
                            Make push constants a uniform block, not a plain uniform.
  --separate-shader-objects Always declare gl_PerVertex.
  --no-420pack-extension    Before GLSL 4.20, leave bindings out.
";

#[derive(Default)]
pub(super) struct Flags {
    version: Option<u32>,
    es: Option<bool>,
    vulkan: bool,
    push_constants_as_block: bool,
    separate_shader_objects: bool,
    omits_bindings: bool,
}

impl Flags {
    /// Says whether the flag is one of GLSL's.
    pub(super) fn apply(&mut self, flag: &str, args: &mut Args) -> bool {
        match flag {
            "--version" => {
                self.version = args.parsed();
                return self.version.is_some();
            }
            "--es" | "--no-es" => self.es = Some(flag == "--es"),
            "-V" | "--vulkan-semantics" => self.vulkan = true,
            "--glsl-emit-push-constant-as-ubo" => self.push_constants_as_block = true,
            "--separate-shader-objects" => self.separate_shader_objects = true,
            "--no-420pack-extension" => self.omits_bindings = true,
            _ => return false,
        }
        true
    }

    pub(super) fn translate(self, module: scoria_ir::Module, common: Common) -> Result<String, String> {
        let source = |language: SourceLanguage| module.sources.iter().find(|source| source.language == language);
        let es = self.es.unwrap_or(source(SourceLanguage::ESSL).is_some());
        let inherited = match es {
            true => source(SourceLanguage::ESSL)
                .map_or(310, |source| source.version.max(if self.vulkan { 310 } else { 300 })),
            false => source(SourceLanguage::GLSL).map_or(450, |source| source.version.max(450)),
        };
        let options = Options {
            version: self.version.unwrap_or(inherited),
            es,
            vulkan: self.vulkan,
            entry_point: common.entry_point,
            stage: common.stage,
            layout: None,
            flip_y: common.flip_y,
            fix_clip_space: common.fix_clip_space,
            push_constants_as_block: self.push_constants_as_block,
            bindings_by_extension: !self.omits_bindings,
            separate_shader_objects: self.separate_shader_objects,
        };
        let translation = scoria_glsl_writer::translate(module, &options).map_err(refusal)?;
        warn(translation.warnings);
        Ok(translation.source)
    }
}
