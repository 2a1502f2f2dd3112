//! `shaderc_compile_options_t`, and the options of a compile that follow from it.

use std::collections::BTreeMap;
use std::ffi::c_int;

use scoria::{Error, Language, Options, Target};
use scoria_common::{plain_error, shaderc};

use super::includes::Callbacks;
use super::values::{self, OPENGL, OPENGL_4_5, OPENGL_COMPATIBILITY, PROFILES, VULKAN, VULKAN_VERSIONS};

/// What depends on the order of calls, or on other settings, is kept beside `options` until a compile.
#[derive(Clone)]
pub(super) struct Settings {
    pub(super) options: Options,
    pub(super) macros: BTreeMap<String, String>,
    pub(super) callbacks: Option<Callbacks>,
    pub(super) environment: (c_int, u32),
    pub(super) spirv: Option<u32>,
    pub(super) forced_version: Option<(c_int, c_int)>,
    /// A setter has no way to fail, so the first wrong argument fails each compile.
    pub(super) fault: Option<Error>,
}

impl Default for Settings {
    fn default() -> Self {
        let mut options = shaderc::default_options();
        options.language = Some(Language::Glsl);
        let (macros, environment) = (BTreeMap::new(), (VULKAN, 0));
        Self { options, macros, callbacks: None, environment, spirv: None, forced_version: None, fault: None }
    }
}

impl Settings {
    pub(super) fn resolve(&self) -> Result<Options, Error> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let mut options = self.options.clone();
        self.macros.iter().for_each(|(name, value)| options.define(name, value));
        options.target = self.target()?;
        if self.environment.0 == OPENGL {
            options.relaxed_rules = None;
        }
        if let Some((number, profile)) = self.forced_version {
            options.set_glsl_version(&format!("{number}{}", values::pick(&PROFILES, profile, "profile")?))?;
        }
        shaderc::settle(&mut options);
        Ok(options)
    }

    fn target(&self) -> Result<Target, Error> {
        let (environment, version) = self.environment;
        let vulkan = VULKAN_VERSIONS.iter().find(|&&(known, _)| known == version).map(|&(_, target)| target);
        // As in libshaderc, a number that is no version at all stands for the oldest.
        let target = match environment {
            VULKAN if version != OPENGL_4_5 => vulkan.unwrap_or(Target::VULKAN_1_0),
            OPENGL if vulkan.is_none() => Target::OPENGL_4_5,
            VULKAN | OPENGL => {
                return Err(plain_error(format!("{version} is a version of the other target environment")));
            }
            OPENGL_COMPATIBILITY => return Err(plain_error("OpenGL's compatibility profile is not supported")),
            _ => return Err(plain_error(format!("the target environment {environment} is not supported"))),
        };
        let Some(spirv) = self.spirv else { return Ok(target) };
        let with_spirv = match spirv.to_be_bytes() {
            [0, major, minor, 0] => target.with_spirv(major, minor),
            _ => None,
        };
        with_spirv.ok_or_else(|| plain_error(format!("{spirv:#x} is not a version of SPIR-V")))
    }
}
