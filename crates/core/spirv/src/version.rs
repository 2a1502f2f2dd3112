//! SPIR-V versions, and the environments that consume them.

use std::fmt;
use std::str::FromStr;

/// A version of SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl Version {
    pub const V1_0: Self = Self::new(1, 0);
    pub const V1_1: Self = Self::new(1, 1);
    pub const V1_2: Self = Self::new(1, 2);
    pub const V1_3: Self = Self::new(1, 3);
    pub const V1_4: Self = Self::new(1, 4);
    pub const V1_5: Self = Self::new(1, 5);
    pub const V1_6: Self = Self::new(1, 6);
    pub const LATEST: Self = Self::V1_6;

    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    /// Reads a header's version word, whose highest and lowest bytes must be zero.
    pub const fn from_word(word: u32) -> Option<Self> {
        match word.to_be_bytes() {
            [0, major, minor, 0] => Some(Self { major, minor }),
            _ => None,
        }
    }

    pub const fn to_word(self) -> u32 {
        u32::from_be_bytes([0, self.major, self.minor, 0])
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Where a module is to be used. The universal environments come first, then OpenGL's, then Vulkan's by age.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TargetEnv {
    Universal1_0,
    Universal1_1,
    Universal1_2,
    Universal1_3,
    Universal1_4,
    Universal1_5,
    #[default]
    Universal1_6,
    OpenGl4_5,
    Vulkan1_0,
    Vulkan1_1,
    /// Vulkan 1.1 with `VK_KHR_spirv_1_4`.
    Vulkan1_1Spirv1_4,
    Vulkan1_2,
    Vulkan1_3,
    Vulkan1_4,
}

impl TargetEnv {
    pub const ALL: [Self; 14] = [
        Self::Universal1_0,
        Self::Universal1_1,
        Self::Universal1_2,
        Self::Universal1_3,
        Self::Universal1_4,
        Self::Universal1_5,
        Self::Universal1_6,
        Self::OpenGl4_5,
        Self::Vulkan1_0,
        Self::Vulkan1_1,
        Self::Vulkan1_1Spirv1_4,
        Self::Vulkan1_2,
        Self::Vulkan1_3,
        Self::Vulkan1_4,
    ];

    const fn facts(self) -> (&'static str, Version) {
        match self {
            Self::Universal1_0 => ("spv1.0", Version::V1_0),
            Self::Universal1_1 => ("spv1.1", Version::V1_1),
            Self::Universal1_2 => ("spv1.2", Version::V1_2),
            Self::Universal1_3 => ("spv1.3", Version::V1_3),
            Self::Universal1_4 => ("spv1.4", Version::V1_4),
            Self::Universal1_5 => ("spv1.5", Version::V1_5),
            Self::Universal1_6 => ("spv1.6", Version::V1_6),
            Self::OpenGl4_5 => ("opengl4.5", Version::V1_0),
            Self::Vulkan1_0 => ("vulkan1.0", Version::V1_0),
            Self::Vulkan1_1 => ("vulkan1.1", Version::V1_3),
            Self::Vulkan1_1Spirv1_4 => ("vulkan1.1spv1.4", Version::V1_4),
            Self::Vulkan1_2 => ("vulkan1.2", Version::V1_5),
            Self::Vulkan1_3 => ("vulkan1.3", Version::V1_6),
            Self::Vulkan1_4 => ("vulkan1.4", Version::V1_6),
        }
    }

    /// The name that Khronos's tools know it by.
    pub const fn name(self) -> &'static str {
        self.facts().0
    }

    /// The highest version of SPIR-V that it takes.
    pub const fn spirv_version(self) -> Version {
        self.facts().1
    }

    pub const fn is_vulkan(self) -> bool {
        self as u8 >= Self::Vulkan1_0 as u8
    }

    /// The oldest universal environment that takes `version`.
    pub fn universal(version: Version) -> Option<Self> {
        Self::ALL.into_iter().find(|env| env.spirv_version() == version)
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for TargetEnv {
    type Err = UnknownTargetEnv;

    fn from_str(name: &str) -> Result<Self, UnknownTargetEnv> {
        Self::ALL.into_iter().find(|env| env.name() == name).ok_or_else(|| UnknownTargetEnv(name.to_owned()))
    }
}

/// A name that is no [`TargetEnv`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTargetEnv(pub String);

impl fmt::Display for UnknownTargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = TargetEnv::ALL.map(TargetEnv::name).join(", ");
        write!(f, "the target environment `{}` is not supported; use one of {known}", self.0)
    }
}

impl std::error::Error for UnknownTargetEnv {}
