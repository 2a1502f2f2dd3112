//! The example that opens `docs/gpu.md`.

use scoria_gpu::{
    BufferUsage, Device, Format, GraphicsPipelineDesc, Result, Shader, Target, TextureDesc, TextureUsage,
};

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_sky_takes_the_color_of_the_sun() -> Result<()> {
    let device = Device::new()?;
    let shaders = [Shader::load("tests/sky.vert")?, Shader::load("tests/sky.frag")?];
    let pipeline = device.create_graphics_pipeline(&GraphicsPipelineDesc::new(&shaders).color(Format::Rgba8Srgb))?;
    let sun = device.create_buffer_with(&[0.3f32, 0.8, 0.5, 0.0], BufferUsage::UNIFORM)?;
    let bindings = pipeline.bindings(0).set("Sun", &sun).build()?;
    let picture = device.create_texture(&TextureDesc::d2(Format::Rgba8Srgb, [512, 512]).usage(TextureUsage::TARGET))?;

    let mut list = device.commands()?;
    let mut pass = list.render(&[Target::clear(&picture, [0.0, 0.0, 0.0, 1.0])])?;
    pass.set_pipeline(&pipeline)?;
    pass.bind(&bindings)?;
    pass.draw(0..3, 0..1)?;
    device.submit([list])?;
    let pixels: Vec<u8> = device.read_texture(&picture)?;

    let expected: [u8; 3] = [149, 231, 188];
    assert!(
        pixels.chunks(4).all(|pixel| pixel.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1))
    );
    Ok(())
}
