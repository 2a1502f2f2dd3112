//! The values, images and samplers that the operations are tried on.

use scoria_cpu::{Address, Descriptor, Filter, Image, Resources, Sampler};
use scoria_spirv::ImageFormat;

pub(super) const VALUES: usize = 16;

/// No NaN, infinity or subnormal number: Vulkan promises nothing about those. Each is exact at every
/// width, since a driver may skip a narrowing that is widened again.
const FLOATS: [f64; VALUES] = [
    0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    1.5,
    2.5,
    -2.5,
    51.0 / 512.0,
    -77.0 / 256.0,
    1023.0 / 1024.0,
    3.0,
    7.75,
    -12.125,
    0.015625,
    100.0,
];

fn integers(bits: u32) -> [i64; VALUES] {
    let (lowest, highest) = (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits));
    [
        0,
        1,
        2,
        3,
        7,
        -1,
        -2,
        -7,
        100,
        i64::from(bits) - 1,
        lowest,
        lowest + 1,
        highest,
        highest - 1,
        highest / 3,
        1 << (bits / 2),
    ]
}

pub(super) fn samplers(each: bool) -> Vec<Sampler> {
    let addresses = [Address::Repeat, Address::MirroredRepeat, Address::ClampToEdge, Address::ClampToBorder];
    let with_filter =
        |filter| addresses.map(|address| Sampler { filter, mipmap: filter, address, ..Sampler::default() });
    [Filter::Linear, Filter::Nearest]
        .into_iter()
        .flat_map(with_filter)
        .take(if each { usize::MAX } else { 1 })
        .collect()
}

/// Set 0 has the results and the values. Set 1 has sampled images and set 2 storage images, in the
/// order in which `families.txt` declares them.
pub(super) fn resources(ty: &str, result_count: usize, sampler: Sampler) -> Resources {
    use ImageFormat as F;
    let mut random = fastrand::Rng::with_seed(7);
    let mut image = |size, layers, levels, format| {
        let mut image = Image::new(size, layers, levels, 1, format);
        let texels = (0..image.texels.len()).map(|_| image.quantize([0; 4].map(|_| random.f32().to_bits())));
        image.texels = texels.collect();
        image
    };
    let values = [integers(ty[1..].parse().unwrap_or(32)).map(i64::to_le_bytes), FLOATS.map(f64::to_le_bytes)];
    let buffers =
        [vec![0; result_count * 32], values.as_flattened().as_flattened().to_vec(), vec![0; 8 * VALUES * VALUES]];
    let shapes = [
        ([8, 1, 1], 1),
        ([8, 4, 1], 1),
        ([8, 4, 1], 3),
        ([8, 4, 4], 1),
        ([8, 8, 1], 6),
        ([8, 8, 1], 12),
        ([8, 4, 1], 1),
        ([8, 8, 1], 6),
    ];
    let sampled = shapes.map(|(size, layers)| Descriptor::SampledImage(image(size, layers, 3, F::Unknown), sampler));
    let planes = [F::Rgba32f, F::Rgba16f, F::Rgba8, F::Rgba8Snorm, F::Rg32f, F::R32ui]
        .map(|format| image([16, 16, 1], 1, 1, format));
    let others =
        [image([8, 8, 4], 1, 1, F::Rgba32f), image([256, 1, 1], 1, 1, F::Rgba32f), image([256, 1, 1], 1, 1, F::R32f)];
    let sets = [
        Vec::from(buffers.map(Descriptor::Buffer)),
        sampled.into(),
        planes.into_iter().chain(others).map(Descriptor::Image).collect(),
    ];
    let bindings = (0..)
        .zip(sets)
        .flat_map(|(set, descriptors)| (0..).zip(descriptors).map(move |(binding, it)| ((set, binding), vec![it])));
    let push_constants = Resources::address_of(0).to_le_bytes().into();
    Resources { bindings: bindings.collect(), push_constants, addressed: vec![(0..=255).collect()] }
}
