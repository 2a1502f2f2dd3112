//! Boxes in sunlight: a depth pass from the sun, then a multisampled pass that reads the depths through a separate
//! comparison sampler. `cargo run -p scoria-gpu --example shadows [FILE]`.

mod common;

use scoria_gpu::{
    AddressMode, Border, BufferUsage, Clear, Compare, Cull, Device, Filter, Format, GraphicsPipelineDesc, Result,
    SamplerDesc, Shader, Target, Texture, TextureDesc, TextureUsage, VertexLayout,
};

const SIZE: [u32; 2] = [720, 405];
const SAMPLES: u32 = 4;
const COLOR: Format = Format::Rgba8Srgb;
const DEPTH: Format = Format::Depth32Float;
const SKY: [f32; 4] = [0.42, 0.60, 0.85, 1.0];

/// A box: its centre, its half size and its color.
type Block = [[f32; 3]; 3];

/// The ground, a gate, and a ring of pillars that rise as they go round.
fn blocks() -> Vec<Block> {
    let stone = [0.75, 0.72, 0.66];
    let mut blocks = vec![
        [[0.0, -0.2, 0.0], [5.5, 0.2, 5.5], [0.52, 0.55, 0.48]],
        [[-1.0, 1.1, 0.0], [0.25, 1.1, 0.35], stone],
        [[1.0, 1.1, 0.0], [0.25, 1.1, 0.35], stone],
        [[0.0, 2.4, 0.0], [1.5, 0.2, 0.45], stone],
    ];
    for step in 0..12 {
        let (angle, height) = (step as f32 * std::f32::consts::TAU / 12.0 + 0.9, 0.2 + 0.07 * step as f32);
        let color = [0.0, 2.1, 4.2].map(|shift: f32| 0.42 + 0.38 * (angle + shift).cos());
        blocks.push([[3.7 * angle.cos(), height, 3.7 * angle.sin()], [0.3, height, 0.3], color]);
    }
    blocks
}

pub(crate) fn draw(device: &Device) -> Result<Texture> {
    let vertex = Shader::compile("shadows.vert", include_str!("shaders/shadows.vert"))?;
    let fragment = Shader::compile("shadows.frag", include_str!("shaders/shadows.frag"))?;
    let block = VertexLayout::per_instance(size_of::<Block>() as u32)
        .attribute("centre", Format::Rgb32Float, 0)
        .attribute("half_size", Format::Rgb32Float, 12)
        .attribute("tint", Format::Rgb32Float, 24);
    let from_sun = GraphicsPipelineDesc::new([&vertex.clone().specialize("FROM_SUN", true)])
        .vertex_buffer(block.clone())
        .depth(DEPTH, Compare::Less)
        .depth_bias(2.0, 3.0);
    let from_eye = GraphicsPipelineDesc::new([&vertex, &fragment])
        .vertex_buffer(block)
        .cull(Cull::Back)
        .color(COLOR)
        .depth(DEPTH, Compare::Less)
        .samples(SAMPLES);
    let (from_sun, from_eye) =
        (device.create_graphics_pipeline(&from_sun)?, device.create_graphics_pipeline(&from_eye)?);

    let target = |format| TextureDesc::d2(format, SIZE).usage(TextureUsage::TARGET);
    let picture = device.create_texture(&target(COLOR))?;
    let colors = device.create_texture(&target(COLOR).samples(SAMPLES))?;
    let depths = device.create_texture(&target(DEPTH).samples(SAMPLES))?;
    let sun_depths = device
        .create_texture(&TextureDesc::d2(DEPTH, [1024, 1024]).usage(TextureUsage::TARGET | TextureUsage::SAMPLED))?;
    let nearer = SamplerDesc::new(Filter::Linear)
        .compare(Compare::LessOrEqual)
        .address(AddressMode::Border)
        .border(Border::White);
    let shadow =
        from_eye.bindings(0).set("sun_depths", &sun_depths).set("nearer", &device.create_sampler(&nearer)?).build()?;
    let blocks = blocks();
    let (instances, count) = (device.create_buffer_with(&blocks, BufferUsage::VERTEX)?, blocks.len() as u32);

    let mut list = device.commands()?;
    let mut pass = list.render(&[Target::clear(&sun_depths, Clear::Depth(1.0))])?;
    pass.set_pipeline(&from_sun)?;
    pass.set_vertex_buffer(0, &instances)?;
    pass.draw(0..36, 0..count)?;

    let mut pass =
        list.render(&[Target::clear(&colors, SKY).resolve(&picture), Target::clear(&depths, Clear::Depth(1.0))])?;
    pass.set_pipeline(&from_eye)?;
    pass.bind(&shadow)?;
    pass.set_vertex_buffer(0, &instances)?;
    pass.draw(0..36, 0..count)?;
    device.submit([list])?;
    Ok(picture)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    common::save("shadows", draw)
}
