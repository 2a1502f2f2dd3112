//! A triangle, from two shaders to a PNG file: `cargo run -p scoria-gpu --example triangle [FILE]`.

mod common;

use scoria_gpu::{
    BufferUsage, Device, Format, GraphicsPipelineDesc, Result, Shader, Target, Texture, TextureDesc, TextureUsage,
    VertexLayout,
};

/// A place, then a color.
const CORNERS: [[f32; 5]; 3] = [[0.0, -0.7, 1.0, 0.0, 0.0], [-0.8, 0.7, 0.0, 1.0, 0.0], [0.8, 0.7, 0.0, 0.0, 1.0]];

pub(crate) fn draw(device: &Device) -> Result<Texture> {
    let vertex = Shader::compile("triangle.vert", include_str!("shaders/triangle.vert"))?;
    let fragment = Shader::compile("triangle.frag", include_str!("shaders/triangle.frag"))?;
    let corner =
        VertexLayout::per_vertex(20).attribute("place", Format::Rg32Float, 0).attribute("tint", Format::Rgb32Float, 8);
    let desc = GraphicsPipelineDesc::new([&vertex, &fragment]).vertex_buffer(corner).color(Format::Rgba8Srgb);
    let pipeline = device.create_graphics_pipeline(&desc)?;
    let corners = device.create_buffer_with(&CORNERS, BufferUsage::VERTEX)?;
    let picture = device.create_texture(&TextureDesc::d2(Format::Rgba8Srgb, [512, 512]).usage(TextureUsage::TARGET))?;

    let mut list = device.commands()?;
    let mut pass = list.render(&[Target::clear(&picture, [0.0, 0.0, 0.0, 1.0])])?;
    pass.set_pipeline(&pipeline)?;
    pass.set_vertex_buffer(0, &corners)?;
    pass.draw(0..3, 0..1)?;
    device.submit([list])?;
    Ok(picture)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    common::save("triangle", draw)
}
