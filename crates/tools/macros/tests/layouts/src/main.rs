//! The generated structs, against offsets worked out from the rules of each layout. `Pod` proves that no gap is hidden.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

use std::mem::{offset_of, size_of};

use scoria_macros::include_shader;

include_shader!(
    /// GLSL.
    pub mod glsl = "blocks.comp",
    optimize = "speed",
    target_env = "vulkan1.2",
    derive = [bytemuck::Pod, bytemuck::Zeroable, PartialEq],
);
include_shader!(pub mod hlsl = "blocks.hlsl", stage = "comp", entry = "advance", defines = ["WIDTH=32"]);

/// Asserts a struct's size, and the type and the offset of some fields.
macro_rules! lies {
    ($name:ty, $size:literal { $($field:ident: $ty:ty = $offset:literal),* }) => {
        assert_eq!(size_of::<$name>(), $size, stringify!($name));
        $(
            let _: $ty = <$name>::default().$field;
            assert_eq!(offset_of!($name, $field), $offset, stringify!($field));
        )*
    };
}

fn main() {
    lies!(glsl::Light, 32 { direction: [f32; 3] = 0, power: f32 = 12, is_on: u32 = 16 });
    lies!(glsl::Scene, 912 {
        eye: [f32; 3] = 16, rotation: [[f32; 4]; 3] = 32, place: [[f32; 4]; 3] = 80, samples: [[f32; 4]; 40] = 128,
        sun: glsl::Light = 768, lamps: [glsl::Light; 2] = 800, weights: [glsl::Weight; 2] = 864, size: [i32; 2] = 896
    });
    lies!(glsl::Tight, 160 {
        first: glsl::Weight_2 = 0, after: f32 = 4, corners: [[f32; 4]; 2] = 16, turns: [[[[f32; 2]; 2]; 3]; 2] = 48,
        small: u16 = 144, tiny: i8 = 146, large: f64 = 152, lights: [glsl::Light; 0] = 160
    });
    lies!(glsl::Scalars, 88 { rotation: [[f32; 3]; 3] = 0, points: [[f32; 3]; 3] = 36, sum: glsl::Sum = 72, last: u32 = 84 });
    lies!(glsl::Tail, 12 { values: [f32; 0] = 12 });
    lies!(glsl::Push, 24 { flags: u32 = 4, head: u64 = 16 });
    lies!(glsl::Node, 16 { next: u64 = 0, key: i32 = 8 });
    lies!(glsl::f32, 12 { r#type: f32 = 0, self_: f32 = 4, self__2: f32 = 8 });
    lies!(glsl::Default, 32 { _padding_12: [f32; 4] = 16 });
    assert!(glsl::Scene::default() == bytemuck::Zeroable::zeroed());

    lies!(hlsl::Frame, 80 { view: [[f32; 4]; 4] = 0, step: f32 = 64 });
    lies!(hlsl::Particle, 32 { velocity: [f32; 2] = 16 });
    lies!(hlsl::Globals, 16 { gain: f32 = 0 });
    assert_eq!((glsl::WORKGROUP_SIZE, hlsl::WORKGROUP_SIZE), ([8, 1, 1], [32, 1, 1]));
}
