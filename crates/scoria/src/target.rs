//! Where a module is to run.

use std::fmt;
use std::str::FromStr;

use scoria_spirv::{TargetEnv, Version};

use crate::Error;

/// An environment: the rules that a module must follow, and the version of SPIR-V that it is compiled to.
///
/// It parses from the names that Khronos's tools use: `vulkan1.0` to `vulkan1.4`, `vulkan1.1spv1.4`, `opengl4.5`, and `spv1.0` to
/// `spv1.6` for SPIR-V's own rules alone. The default is Vulkan 1.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(crate) env: TargetEnv,
    pub(crate) spirv: Version,
}

impl Target {
    /// Vulkan 1.0, with SPIR-V 1.0.
    pub const VULKAN_1_0: Self = Self::of(TargetEnv::Vulkan1_0);
    /// Vulkan 1.1, with SPIR-V 1.3.
    pub const VULKAN_1_1: Self = Self::of(TargetEnv::Vulkan1_1);
    /// Vulkan 1.2, with SPIR-V 1.5.
    pub const VULKAN_1_2: Self = Self::of(TargetEnv::Vulkan1_2);
    /// Vulkan 1.3, with SPIR-V 1.6.
    pub const VULKAN_1_3: Self = Self::of(TargetEnv::Vulkan1_3);
    /// Vulkan 1.4, with SPIR-V 1.6.
    pub const VULKAN_1_4: Self = Self::of(TargetEnv::Vulkan1_4);
    /// OpenGL 4.5 with `GL_ARB_gl_spirv`, or 4.6, with SPIR-V 1.0. Only GLSL is compiled for it.
    pub const OPENGL_4_5: Self = Self::of(TargetEnv::OpenGl4_5);
    /// SPIR-V's own rules, for any version.
    #[doc(hidden)]
    pub const ANY: Self = Self::of(TargetEnv::Universal1_6);

    pub(crate) fn is_opengl(self) -> bool {
        self.env == TargetEnv::OpenGl4_5
    }

    /// Whose rules the validator applies. An extension can give OpenGL a later SPIR-V, for which it has none of its own.
    pub(crate) fn rules(self) -> TargetEnv {
        TargetEnv::universal(self.spirv).filter(|_| self.spirv > self.env.spirv_version()).unwrap_or(self.env)
    }

    const fn of(env: TargetEnv) -> Self {
        Self { env, spirv: env.spirv_version() }
    }

    /// This target with another version of SPIR-V; none if there is no such version.
    ///
    /// If a Vulkan or universal environment is too old for that version, it gives way to the oldest one that is not.
    pub fn with_spirv(self, major: u8, minor: u8) -> Option<Self> {
        let spirv = Some(Version::new(major, minor)).filter(|&version| version >= Version::V1_0)?;
        if self.is_opengl() {
            return (spirv <= Version::LATEST).then_some(Self { spirv, ..self });
        }
        let fits = |env: &TargetEnv| *env >= self.env && env.spirv_version() >= spirv;
        TargetEnv::ALL.into_iter().find(fits).map(|env| Self { env, spirv })
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::VULKAN_1_0
    }
}

/// The name of the environment.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.env.fmt(f)
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        name.parse().map(Self::of).map_err(Error::message)
    }
}
