//! What the host gives a shader: buffers, images, samplers and push constants.

use std::collections::BTreeMap;

use scoria_ir::eval::Scalar;
use scoria_spirv::ImageFormat;

/// A run updates the buffers and images in place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources {
    /// By set and binding, the descriptors of each array element.
    pub bindings: BTreeMap<(u32, u32), Vec<Descriptor>>,
    pub push_constants: Vec<u8>,
    /// Buffers that are reached through buffer references: see [`Resources::address_of`].
    pub addressed: Vec<Vec<u8>>,
}

impl Resources {
    /// The device address of `addressed[index]`.
    pub fn address_of(index: usize) -> u64 {
        (index as u64 + 1) << 32
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Descriptor {
    Buffer(Vec<u8>),
    /// Also a texel buffer or an input attachment.
    Image(Image),
    Sampler(Sampler),
    SampledImage(Image, Sampler),
}

/// An image of any dimension. Sizes that it does not have are 1, and a cube has six layers.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub size: [u32; 3],
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    /// What a store rounds to and which channels it keeps. `Unknown` keeps everything.
    pub format: ImageFormat,
    /// RGBA as the bits of `f32`s or as integers: by level, layer, z, y, x and sample.
    pub texels: Vec<[u32; 4]>,
}

impl Image {
    /// An image of zeros.
    pub fn new(size: [u32; 3], layers: u32, levels: u32, samples: u32, format: ImageFormat) -> Self {
        let mut image = Self { size, layers, levels, samples, format, texels: Vec::new() };
        image.texels = vec![[0; 4]; image.level_start(levels)];
        image
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|side| side.checked_shr(level).unwrap_or(0).max(1))
    }

    fn level_start(&self, level: u32) -> usize {
        let texels = |level: u32| {
            self.level_size(level).iter().chain([&self.layers, &self.samples]).map(|&n| n as usize).product::<usize>()
        };
        (0..level).map(texels).sum()
    }

    /// The index into `texels`, if everything is in range.
    pub fn texel_index(&self, at: [i32; 3], layer: u32, level: u32, sample: u32) -> Option<usize> {
        let [width, height, depth] = self.level_size(level);
        let steps = [
            (layer, self.layers),
            (at[2] as u32, depth),
            (at[1] as u32, height),
            (at[0] as u32, width),
            (sample, self.samples),
        ];
        let within = steps
            .into_iter()
            .try_fold(0, |index, (at, count)| (at < count).then(|| index * count as usize + at as usize))?;
        (level < self.levels).then(|| self.level_start(level) + within)
    }

    pub(crate) fn has_channel(&self, channel: usize) -> bool {
        FORMATS.iter().find(|row| row.0 == self.format).is_none_or(|row| row.2[channel] != 0)
    }

    /// `texel` as this format holds it. Channels that it lacks read as 0, and alpha as 1.
    pub fn quantize(&self, texel: [u32; 4]) -> [u32; 4] {
        let Some(&(_, channel, bits)) = FORMATS.iter().find(|row| row.0 == self.format) else { return texel };
        let one = if matches!(channel, Channel::Int | Channel::Uint) { 1 } else { 1f32.to_bits() };
        [0, 1, 2, 3].map(|index| match bits[index] {
            0 => u32::from(index == 3) * one,
            width => channel.quantize(texel[index], width),
        })
    }
}

#[derive(Clone, Copy)]
enum Channel {
    Float,
    Unorm,
    Snorm,
    Int,
    Uint,
}

impl Channel {
    fn quantize(self, bits: u32, width: u32) -> u32 {
        let (value, spare) = (f32::from_bits(bits), 32 - width);
        let steps = |lowest: f32, count: u32| {
            ((value.clamp(lowest, 1.0) * count as f32).round_ties_even() / count as f32).to_bits()
        };
        match self {
            Self::Float if width == 32 => bits,
            Self::Float if width == 16 => (Scalar::F16.decode(Scalar::F16.encode(value.into())) as f32).to_bits(),
            // An unsigned half with a shorter fraction.
            Self::Float => {
                (Scalar::F16.decode(Scalar::F16.encode(value.max(0.0).into()) >> (15 - width) << (15 - width)) as f32)
                    .to_bits()
            }
            Self::Unorm | Self::Snorm if value.is_nan() => 0,
            Self::Unorm => steps(0.0, u32::MAX >> spare),
            Self::Snorm => steps(-1.0, u32::MAX >> (spare + 1)),
            Self::Int => (bits as i32).clamp(i32::MIN >> spare, i32::MAX >> spare) as u32,
            Self::Uint => bits.min(u32::MAX >> spare),
        }
    }
}

/// The bits of each channel.
#[rustfmt::skip]
const FORMATS: [(ImageFormat, Channel, [u32; 4]); 39] = {
    use Channel::*;
    use ImageFormat as F;
    [
        (F::Rgba32f, Float, [32; 4]), (F::Rg32f, Float, [32, 32, 0, 0]), (F::R32f, Float, [32, 0, 0, 0]),
        (F::Rgba16f, Float, [16; 4]), (F::Rg16f, Float, [16, 16, 0, 0]), (F::R16f, Float, [16, 0, 0, 0]),
        (F::Rgba16, Unorm, [16; 4]), (F::Rg16, Unorm, [16, 16, 0, 0]), (F::R16, Unorm, [16, 0, 0, 0]),
        (F::Rgba8, Unorm, [8; 4]), (F::Rg8, Unorm, [8, 8, 0, 0]), (F::R8, Unorm, [8, 0, 0, 0]),
        (F::Rgba16Snorm, Snorm, [16; 4]), (F::Rg16Snorm, Snorm, [16, 16, 0, 0]), (F::R16Snorm, Snorm, [16, 0, 0, 0]),
        (F::Rgba8Snorm, Snorm, [8; 4]), (F::Rg8Snorm, Snorm, [8, 8, 0, 0]), (F::R8Snorm, Snorm, [8, 0, 0, 0]),
        (F::Rgba32i, Int, [32; 4]), (F::Rg32i, Int, [32, 32, 0, 0]), (F::R32i, Int, [32, 0, 0, 0]),
        (F::Rgba16i, Int, [16; 4]), (F::Rg16i, Int, [16, 16, 0, 0]), (F::R16i, Int, [16, 0, 0, 0]),
        (F::Rgba8i, Int, [8; 4]), (F::Rg8i, Int, [8, 8, 0, 0]), (F::R8i, Int, [8, 0, 0, 0]),
        (F::Rgba32ui, Uint, [32; 4]), (F::Rg32ui, Uint, [32, 32, 0, 0]), (F::R32ui, Uint, [32, 0, 0, 0]),
        (F::Rgba16ui, Uint, [16; 4]), (F::Rg16ui, Uint, [16, 16, 0, 0]), (F::R16ui, Uint, [16, 0, 0, 0]),
        (F::Rgba8ui, Uint, [8; 4]), (F::Rg8ui, Uint, [8, 8, 0, 0]), (F::R8ui, Uint, [8, 0, 0, 0]),
        (F::R11fG11fB10f, Float, [11, 11, 10, 0]), (F::Rgb10A2, Unorm, [10, 10, 10, 2]), (F::Rgb10a2ui, Uint, [10, 10, 10, 2]),
    ]
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampler {
    /// Within a level, both to magnify and to minify. Integer images are never filtered.
    pub filter: Filter,
    pub mipmap: Filter,
    pub address: Address,
    /// For the instructions that compare with a reference.
    pub compare: Compare,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    #[default]
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Address {
    #[default]
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    /// The border is transparent black.
    ClampToBorder,
}

/// When `reference OP texel` passes. Numbered as `VkCompareOp`, whose bits are less, equal and greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compare {
    Never,
    Less,
    Equal,
    #[default]
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}
