//! A compute job: thousands of steps of a reaction between two chemicals, each of which reads what the last one wrote,
//! and then a picture of the result. `cargo run -p scoria-gpu --example compute [FILE]`.

mod common;

use scoria_gpu::{
    BufferUsage, ComputePipelineDesc, Device, Format, Result, Shader, Texture, TextureDesc, TextureUsage,
};

const SIDE: u32 = 128;
const ZOOM: u32 = 4;
const STEPS: usize = 2000;
/// How fast the first chemical is fed in, and how fast the second dies away.
const RATES: [f32; 2] = [0.055, 0.062];

/// The first chemical everywhere, with a few drops of the second.
fn first_state() -> Vec<[f32; 2]> {
    let drops = [[30, 34], [88, 26], [64, 66], [26, 96], [100, 92]];
    let cell = |index: u32| {
        let is_near = |&[x, y]: &[u32; 2]| (index % SIDE).abs_diff(x) < 7 && (index / SIDE).abs_diff(y) < 4;
        [1.0, if drops.iter().any(is_near) { 1.0 } else { 0.0 }]
    };
    (0..SIDE * SIDE).map(cell).collect()
}

pub(crate) fn draw(device: &Device) -> Result<Texture> {
    let pipeline = |name, text| {
        let shader = Shader::compile(name, text)?.specialize("SIDE", SIDE);
        device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))
    };
    let react = pipeline("react.comp", include_str!("shaders/react.comp"))?;
    let paint = pipeline("paint.comp", include_str!("shaders/paint.comp"))?;
    let even = device.create_buffer_with(&first_state(), BufferUsage::STORAGE)?;
    let odd = device.create_buffer(even.size(), BufferUsage::STORAGE)?;
    let picture =
        device.create_texture(&TextureDesc::d2(Format::Rgba8Unorm, [SIDE * ZOOM; 2]).usage(TextureUsage::STORAGE))?;
    let steps = [
        react.bindings(0).set("Before", &even).set("After", &odd).build()?,
        react.bindings(0).set("Before", &odd).set("After", &even).build()?,
    ];

    let mut list = device.commands()?;
    let mut pass = list.compute(&react)?;
    pass.push(&RATES);
    for step in steps.iter().cycle().take(STEPS) {
        pass.bind(step)?;
        pass.dispatch([SIDE / 16, SIDE / 16, 1])?;
    }
    let mut pass = list.compute(&paint)?;
    pass.bind(&paint.bindings(0).set("State", &even).set("picture", &picture).build()?)?;
    pass.dispatch([SIDE * ZOOM / 16, SIDE * ZOOM / 16, 1])?;
    device.submit([list])?;
    Ok(picture)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    common::save("compute", draw)
}
