//! Draws the Mandelbrot set to `mandelbrot.png`, or to the file that its argument names.

use std::error::Error;
use std::fs::File;

use scoria_kernel::{Device, Invocation, Vec2, device, kernel, vec2};

const MOST_ROUNDS: u32 = 100;
const CORNER: Vec2 = vec2(-2.2, -1.2);

/// How many rounds the point takes to escape.
#[device]
fn rounds(point: Vec2) -> u32 {
    let mut z = Vec2::ZERO;
    for round in 0..MOST_ROUNDS {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + point;
        if z.length_squared() > 4.0 {
            return round;
        }
    }
    MOST_ROUNDS
}

#[device]
fn color(column: usize, row: usize, pixel_size: f32) -> [u8; 4] {
    match rounds(CORNER + vec2(column as f32, row as f32) * pixel_size) {
        MOST_ROUNDS => [0, 0, 0, 255],
        round => [(round * 9).min(255) as u8, (round * 4).min(255) as u8, (60 + round * 12).min(255) as u8, 255],
    }
}

#[kernel]
fn paint(at: Invocation, pixel_size: f32, pixels: &mut [[u8; 4]]) {
    let [column, row, _] = at.global();
    pixels[at.index()] = color(column, row, pixel_size);
}

pub(crate) fn run(
    device: &Device,
    [width, height]: [usize; 2],
    file: impl std::io::Write,
) -> Result<(), Box<dyn Error>> {
    let (mut pixels, pixel_size) = (vec![[0; 4]; width * height], 3.2 / width as f32);
    let timings = paint::launch(device, [width, height], pixel_size, &mut pixels)?;

    let expected = (0..pixels.len()).map(|index| color(index % width, index / width, pixel_size));
    assert!(expected.eq(pixels.iter().copied()), "the picture differs from plain Rust's");
    println!("painted {width} x {height} pixels on {device}: {timings}");

    let mut encoder = png::Encoder::new(file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("mandelbrot.png".into());
    run(&Device::best(), [400, 300], File::create(&path)?)?;
    println!("wrote {}", path.display());
    Ok(())
}
