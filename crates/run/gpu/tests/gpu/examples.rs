//! The examples' pictures, at a few telling pixels.

#![allow(dead_code, clippy::duplicate_mod, reason = "each example brings its `main` and the module that it calls")]

#[path = "../../examples/compute.rs"]
mod compute;
#[path = "../../examples/shadows.rs"]
mod shadows;
#[path = "../../examples/table.rs"]
mod table;
#[path = "../../examples/triangle.rs"]
mod triangle;

use scoria_gpu::{Device, Result, Texture};

use crate::support::Gpu;

/// Drivers round and filter a little differently.
const TOLERANCE: u8 = 6;

#[track_caller]
fn check(draw: fn(&Device) -> Result<Texture>, pixels: &[([u32; 2], [u8; 3])]) {
    let gpu = Gpu::new();
    let picture = draw(&gpu).unwrap();
    for &([x, y], expected) in pixels {
        let found = gpu.read_texture::<u8>(picture.region().origin([x, y, 0]).size([1; 3])).unwrap();
        let is_close = found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= TOLERANCE);
        assert!(is_close, "the pixel at {x}, {y} is {found:?}, not {expected:?}");
    }
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn the_triangle_blends_its_corners() {
    check(
        triangle::draw,
        &[
            ([10, 10], [0, 0, 0]),
            ([256, 150], [230, 90, 91]),
            ([140, 390], [99, 220, 110]),
            ([380, 390], [99, 102, 223]),
        ],
    );
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn the_boxes_cast_shadows() {
    // The sky, lit ground, shadowed ground, and the lit side of a pillar.
    check(
        shadows::draw,
        &[
            ([50, 50], [173, 203, 237]),
            ([400, 360], [186, 186, 172]),
            ([570, 273], [82, 95, 109]),
            ([485, 230], [173, 71, 122]),
        ],
    );
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn each_draw_has_its_own_shape_and_texture() {
    // The corner that a triangle leaves, then three textures, and the first one again.
    check(
        table::draw,
        &[
            ([15, 15], [39, 39, 48]),
            ([60, 60], [255, 96, 98]),
            ([420, 60], [55, 159, 235]),
            ([658, 56], [127, 249, 71]),
            ([180, 180], [255, 96, 98]),
        ],
    );
}

#[test]
#[ignore = "needs a Vulkan driver and the Khronos layer"]
fn the_drops_grow_into_loops() {
    // Inside a loop, on it, and between two.
    check(compute::draw, &[([290, 260], [10, 26, 51]), ([229, 360], [255, 158, 89]), ([255, 440], [10, 26, 51])]);
}
