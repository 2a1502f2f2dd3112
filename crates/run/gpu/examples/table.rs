//! Polygons from one multi-draw-indirect command, each with a texture from a table that has no size in the shader.
//! `cargo run -p scoria-gpu --example table [FILE]`.

mod common;

use scoria_gpu::{
    AddressMode, BufferUsage, Device, DrawIndexedIndirect, Filter, Format, GraphicsPipelineDesc, IndexType, Result,
    SamplerDesc, Shader, Target, Texture, TextureDesc, TextureUsage, VertexLayout,
};

const COLOR: Format = Format::Rgba8Srgb;
/// The shader lays the draws out in a grid of 6 by 4.
const DRAWS: u32 = 24;
const TEXTURES: u32 = 7;
const TEXTURE_SIDE: u32 = 64;

/// Checks or stripes, in a hue of its own.
fn pattern(number: u32) -> Vec<[u8; 4]> {
    let [red, green, blue] = [0.0, 2.1, 4.2].map(|shift| (150.0 + 105.0 * (number as f32 * 0.9 + shift).cos()) as u8);
    let texel = |index: u32| {
        let (x, y) = (index % TEXTURE_SIDE, index / TEXTURE_SIDE);
        let band = [x / 16 + y / 16, (x + y) / 16, y / 8][number as usize % 3];
        if band.is_multiple_of(2) { [red, green, blue, 255] } else { [245, 245, 240, 255] }
    };
    (0..TEXTURE_SIDE * TEXTURE_SIDE).map(texel).collect()
}

/// Polygons of 3 to 8 sides in one pair of buffers, and a draw for each.
fn polygons() -> (Vec<[f32; 2]>, Vec<u16>, Vec<DrawIndexedIndirect>) {
    let (mut corners, mut indices, mut draws) = (Vec::new(), Vec::new(), Vec::new());
    for sides in 3..=8_u16 {
        draws.push(DrawIndexedIndirect {
            index_count: 3 * (u32::from(sides) - 2),
            instance_count: 1,
            first_index: indices.len() as u32,
            base_vertex: corners.len() as i32,
            first_instance: 0,
        });
        let angles = (0..sides).map(|corner| f32::from(corner) * std::f32::consts::TAU / f32::from(sides));
        corners.extend(angles.map(|angle| [angle.sin(), -angle.cos()]));
        indices.extend((2..sides).flat_map(|corner| [0, corner - 1, corner]));
    }
    (corners, indices, draws)
}

pub(crate) fn draw(device: &Device) -> Result<Texture> {
    let vertex = Shader::compile("table.vert", include_str!("shaders/table.vert"))?.specialize("TEXTURES", TEXTURES);
    let fragment = Shader::compile("table.frag", include_str!("shaders/table.frag"))?;
    let desc = GraphicsPipelineDesc::new([&vertex, &fragment])
        .array_length(0, "table", TEXTURES)
        .vertex_buffer(VertexLayout::per_vertex(8).attribute("corner", Format::Rg32Float, 0))
        .color(COLOR);
    let pipeline = device.create_graphics_pipeline(&desc)?;

    let mut list = device.commands()?;
    let mut table = Vec::new();
    for number in 0..TEXTURES {
        let texture = device.create_texture(&TextureDesc::d2(COLOR, [TEXTURE_SIDE; 2]).all_mips())?;
        list.write_texture(texture.region().mip(0), &pattern(number))?;
        list.generate_mipmaps(&texture)?;
        table.push(texture);
    }
    let repeating = device.create_sampler(&SamplerDesc::new(Filter::Linear).address(AddressMode::Repeat))?;
    let bindings = pipeline.bindings(0).set_array("table", &table).set("repeating", &repeating).build()?;
    let (corners, indices, shapes) = polygons();
    let draws: Vec<_> = shapes.into_iter().cycle().take(DRAWS as usize).collect();
    let picture = device.create_texture(&TextureDesc::d2(COLOR, [720, 480]).usage(TextureUsage::TARGET))?;

    let mut pass = list.render(&[Target::clear(&picture, [0.02, 0.02, 0.03, 1.0])])?;
    pass.set_pipeline(&pipeline)?;
    pass.bind(&bindings)?;
    pass.set_vertex_buffer(0, &device.create_buffer_with(&corners, BufferUsage::VERTEX)?)?;
    pass.set_index_buffer(&device.create_buffer_with(&indices, BufferUsage::INDEX)?, IndexType::U16)?;
    pass.draw_indexed_indirect(&device.create_buffer_with(&draws, BufferUsage::INDIRECT)?)?;
    device.submit([list])?;
    Ok(picture)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    common::save("table", draw)
}
