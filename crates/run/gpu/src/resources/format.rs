//! The formats of texels and vertex attributes.

use ash::vk;
use scoria_interface::Numbers;
use scoria_interface::copy::{self, Aspects};

/// One of the things that a texel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aspect {
    /// Its color.
    Color,
    /// Its depth.
    Depth,
    /// Its stencil value, which is a byte in a buffer.
    Stencil,
}

impl Aspect {
    pub(crate) fn bits(self) -> Aspects {
        match self {
            Self::Color => Aspects::COLOR,
            Self::Depth => Aspects::DEPTH,
            Self::Stencil => Aspects::STENCIL,
        }
    }
}

#[derive(Clone, Copy)]
enum Contents {
    Float,
    Sint,
    Uint,
    Depth,
    DepthStencil,
}

struct Row {
    format: Format,
    name: &'static str,
    raw: vk::Format,
    contents: Contents,
    block_bytes: u8,
    block_side: u8,
    qualifier: &'static str,
}

macro_rules! formats {
    ($($name:ident = $raw:ident, $contents:ident, $bytes:literal, $side:literal, $qualifier:literal;)*) => {
        /// The format of a texel or of a vertex attribute.
        ///
        /// Names list the channels from the lowest address or bit up. Shaders see `Unorm` as 0 to 1, `Snorm` as -1 to 1,
        /// and `Srgb` as linear light. [`Adapter::format_support`](crate::Adapter::format_support) says what a device
        /// can do with each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = concat!("Vulkan's `", stringify!($raw), "`.")] $name,)*
        }

        static ROWS: &[Row] = &[$(Row {
            format: Format::$name,
            name: stringify!($name),
            raw: vk::Format::$raw,
            contents: Contents::$contents,
            block_bytes: $bytes,
            block_side: $side,
            qualifier: $qualifier,
        },)*];
    };
}

// The name in Vulkan, the contents, the bytes and the side of a block, and the layout qualifier in GLSL.
formats! {
    R8Unorm = R8_UNORM, Float, 1, 1, "r8";
    R8Snorm = R8_SNORM, Float, 1, 1, "r8_snorm";
    R8Uint = R8_UINT, Uint, 1, 1, "r8ui";
    R8Sint = R8_SINT, Sint, 1, 1, "r8i";
    Rg8Unorm = R8G8_UNORM, Float, 2, 1, "rg8";
    Rg8Snorm = R8G8_SNORM, Float, 2, 1, "rg8_snorm";
    Rg8Uint = R8G8_UINT, Uint, 2, 1, "rg8ui";
    Rg8Sint = R8G8_SINT, Sint, 2, 1, "rg8i";
    Rgba8Unorm = R8G8B8A8_UNORM, Float, 4, 1, "rgba8";
    Rgba8Snorm = R8G8B8A8_SNORM, Float, 4, 1, "rgba8_snorm";
    Rgba8Uint = R8G8B8A8_UINT, Uint, 4, 1, "rgba8ui";
    Rgba8Sint = R8G8B8A8_SINT, Sint, 4, 1, "rgba8i";
    Rgba8Srgb = R8G8B8A8_SRGB, Float, 4, 1, "";
    Bgra8Unorm = B8G8R8A8_UNORM, Float, 4, 1, "";
    Bgra8Srgb = B8G8R8A8_SRGB, Float, 4, 1, "";
    R16Unorm = R16_UNORM, Float, 2, 1, "r16";
    R16Snorm = R16_SNORM, Float, 2, 1, "r16_snorm";
    R16Uint = R16_UINT, Uint, 2, 1, "r16ui";
    R16Sint = R16_SINT, Sint, 2, 1, "r16i";
    R16Float = R16_SFLOAT, Float, 2, 1, "r16f";
    Rg16Unorm = R16G16_UNORM, Float, 4, 1, "rg16";
    Rg16Snorm = R16G16_SNORM, Float, 4, 1, "rg16_snorm";
    Rg16Uint = R16G16_UINT, Uint, 4, 1, "rg16ui";
    Rg16Sint = R16G16_SINT, Sint, 4, 1, "rg16i";
    Rg16Float = R16G16_SFLOAT, Float, 4, 1, "rg16f";
    Rgba16Unorm = R16G16B16A16_UNORM, Float, 8, 1, "rgba16";
    Rgba16Snorm = R16G16B16A16_SNORM, Float, 8, 1, "rgba16_snorm";
    Rgba16Uint = R16G16B16A16_UINT, Uint, 8, 1, "rgba16ui";
    Rgba16Sint = R16G16B16A16_SINT, Sint, 8, 1, "rgba16i";
    Rgba16Float = R16G16B16A16_SFLOAT, Float, 8, 1, "rgba16f";
    R32Uint = R32_UINT, Uint, 4, 1, "r32ui";
    R32Sint = R32_SINT, Sint, 4, 1, "r32i";
    R32Float = R32_SFLOAT, Float, 4, 1, "r32f";
    Rg32Uint = R32G32_UINT, Uint, 8, 1, "rg32ui";
    Rg32Sint = R32G32_SINT, Sint, 8, 1, "rg32i";
    Rg32Float = R32G32_SFLOAT, Float, 8, 1, "rg32f";
    Rgb32Uint = R32G32B32_UINT, Uint, 12, 1, "";
    Rgb32Sint = R32G32B32_SINT, Sint, 12, 1, "";
    Rgb32Float = R32G32B32_SFLOAT, Float, 12, 1, "";
    Rgba32Uint = R32G32B32A32_UINT, Uint, 16, 1, "rgba32ui";
    Rgba32Sint = R32G32B32A32_SINT, Sint, 16, 1, "rgba32i";
    Rgba32Float = R32G32B32A32_SFLOAT, Float, 16, 1, "rgba32f";
    Rgb10A2Unorm = A2B10G10R10_UNORM_PACK32, Float, 4, 1, "rgb10_a2";
    Rgb10A2Uint = A2B10G10R10_UINT_PACK32, Uint, 4, 1, "rgb10_a2ui";
    Rg11B10Float = B10G11R11_UFLOAT_PACK32, Float, 4, 1, "r11f_g11f_b10f";
    Rgb9E5Float = E5B9G9R9_UFLOAT_PACK32, Float, 4, 1, "";
    Depth16 = D16_UNORM, Depth, 2, 1, "";
    Depth32Float = D32_SFLOAT, Depth, 4, 1, "";
    Depth24Stencil8 = D24_UNORM_S8_UINT, DepthStencil, 4, 1, "";
    Depth32FloatStencil8 = D32_SFLOAT_S8_UINT, DepthStencil, 4, 1, "";
    Bc1Unorm = BC1_RGBA_UNORM_BLOCK, Float, 8, 4, "";
    Bc1Srgb = BC1_RGBA_SRGB_BLOCK, Float, 8, 4, "";
    Bc2Unorm = BC2_UNORM_BLOCK, Float, 16, 4, "";
    Bc2Srgb = BC2_SRGB_BLOCK, Float, 16, 4, "";
    Bc3Unorm = BC3_UNORM_BLOCK, Float, 16, 4, "";
    Bc3Srgb = BC3_SRGB_BLOCK, Float, 16, 4, "";
    Bc4Unorm = BC4_UNORM_BLOCK, Float, 8, 4, "";
    Bc4Snorm = BC4_SNORM_BLOCK, Float, 8, 4, "";
    Bc5Unorm = BC5_UNORM_BLOCK, Float, 16, 4, "";
    Bc5Snorm = BC5_SNORM_BLOCK, Float, 16, 4, "";
    Bc6hUfloat = BC6H_UFLOAT_BLOCK, Float, 16, 4, "";
    Bc6hSfloat = BC6H_SFLOAT_BLOCK, Float, 16, 4, "";
    Bc7Unorm = BC7_UNORM_BLOCK, Float, 16, 4, "";
    Bc7Srgb = BC7_SRGB_BLOCK, Float, 16, 4, "";
    Etc2Rgb8Unorm = ETC2_R8G8B8_UNORM_BLOCK, Float, 8, 4, "";
    Etc2Rgb8Srgb = ETC2_R8G8B8_SRGB_BLOCK, Float, 8, 4, "";
    Etc2Rgba8Unorm = ETC2_R8G8B8A8_UNORM_BLOCK, Float, 16, 4, "";
    Etc2Rgba8Srgb = ETC2_R8G8B8A8_SRGB_BLOCK, Float, 16, 4, "";
    EacR11Unorm = EAC_R11_UNORM_BLOCK, Float, 8, 4, "";
    EacRg11Unorm = EAC_R11G11_UNORM_BLOCK, Float, 16, 4, "";
    Astc4x4Unorm = ASTC_4X4_UNORM_BLOCK, Float, 16, 4, "";
    Astc4x4Srgb = ASTC_4X4_SRGB_BLOCK, Float, 16, 4, "";
    Astc6x6Unorm = ASTC_6X6_UNORM_BLOCK, Float, 16, 6, "";
    Astc6x6Srgb = ASTC_6X6_SRGB_BLOCK, Float, 16, 6, "";
    Astc8x8Unorm = ASTC_8X8_UNORM_BLOCK, Float, 16, 8, "";
    Astc8x8Srgb = ASTC_8X8_SRGB_BLOCK, Float, 16, 8, "";
}

impl Format {
    /// The format that a GLSL layout qualifier, such as `rgba8`, gives a storage image.
    pub fn from_qualifier(qualifier: &str) -> Option<Self> {
        ROWS.iter().find(|row| !qualifier.is_empty() && row.qualifier == qualifier).map(|row| row.format)
    }

    /// The bytes of a texel, or of a compressed block, in a buffer. With depth, those of the depth alone.
    pub fn block_bytes(self) -> u32 {
        self.row().block_bytes.into()
    }

    /// The width and height of a compressed block, and 1 by 1 for any other format.
    pub fn block_size(self) -> [u32; 2] {
        [self.row().block_side.into(); 2]
    }

    /// Whether its texels have the aspect.
    pub fn has(self, aspect: Aspect) -> bool {
        self.aspects().contains(aspect.bits())
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub(crate) fn raw(self) -> vk::Format {
        self.row().raw
    }

    pub(crate) fn aspects(self) -> Aspects {
        match self.row().contents {
            Contents::Depth => Aspects::DEPTH,
            Contents::DepthStencil => Aspects::DEPTH_STENCIL,
            _ => Aspects::COLOR,
        }
    }

    /// Those of its color or its depth.
    pub(crate) fn numbers(self) -> Numbers {
        match self.row().contents {
            Contents::Sint => Numbers::Sint,
            Contents::Uint => Numbers::Uint,
            _ => Numbers::Float,
        }
    }

    pub(crate) fn is_compressed(self) -> bool {
        self.row().block_side > 1
    }

    /// Whether reading it gives linear light, rather than values that are meant for a display as they are.
    pub(crate) fn is_linear_light(self) -> bool {
        ["Srgb", "Float", "float"].iter().any(|ending| self.row().name.ends_with(ending))
    }

    pub(crate) fn target_usage(self) -> vk::ImageUsageFlags {
        if self.has(Aspect::Color) {
            vk::ImageUsageFlags::COLOR_ATTACHMENT
        } else {
            vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT
        }
    }

    pub(crate) fn for_copies(self) -> copy::Format {
        let [width, height] = self.block_size();
        let (name, aspects, block_bytes) = (self.row().name, self.aspects(), self.block_bytes());
        copy::Format { name, aspects, block_bytes, block_extent: [width, height, 1] }
    }
}
