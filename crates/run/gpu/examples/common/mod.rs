//! What the examples share: saving a picture.

use std::error::Error;
use std::fs::File;

use scoria_gpu::{Device, Texture};

/// Draws a picture of 8-bit RGBA, and saves it where the command line says, or else as `NAME.png`.
pub(crate) fn save(name: &str, draw: fn(&Device) -> scoria_gpu::Result<Texture>) -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    let picture = draw(&device)?;
    let path = std::env::args().nth(1).unwrap_or(format!("{name}.png"));
    let mut encoder = png::Encoder::new(File::create(&path)?, picture.size()[0], picture.size()[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&device.read_texture::<u8>(&picture)?)?;
    writer.finish()?;
    println!("{} drew {path}", device.adapter().name());
    Ok(())
}
