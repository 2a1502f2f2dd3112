//! The examples, each of which compares its result with plain Rust's.

#![expect(dead_code, reason = "no example's `main` is called")]

use scoria_kernel::Device;

#[path = "../../examples/histogram.rs"]
mod histogram;
#[path = "../../examples/mandelbrot.rs"]
mod mandelbrot;
#[path = "../../examples/matmul.rs"]
pub(crate) mod matmul;
#[path = "../../examples/nbody.rs"]
mod nbody;
#[path = "../../examples/reduction.rs"]
mod reduction;
#[path = "../../examples/vector_sum.rs"]
mod vector_sum;

on_each_device!(numbers, picture);

fn numbers(device: &Device) {
    for example in [vector_sum::run, matmul::run, reduction::run, histogram::run, nbody::run] {
        example(device).unwrap();
    }
}

fn picture(device: &Device) {
    let mut file = Vec::new();
    mandelbrot::run(device, [61, 45], &mut file).unwrap();
    assert_eq!(png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().info().size(), (61, 45));
}
