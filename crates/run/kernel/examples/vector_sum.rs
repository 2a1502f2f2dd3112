//! Adds two vectors, with one invocation for each element.

use scoria_kernel::{Device, Invocation, Result, kernel};

#[kernel]
fn add(at: Invocation, a: &[f32], b: &[f32], sum: &mut [f32]) {
    let index = at.index();
    sum[index] = a[index] + b[index];
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let a: Vec<f32> = (0..10_000).map(|index| index as f32 / 7.0).collect();
    let b: Vec<f32> = a.iter().map(|x| x.sin()).collect();
    let mut sum = vec![0.0; a.len()];
    let timings = add::launch(device, sum.len(), &a, &b, &mut sum)?;

    assert!(a.iter().zip(&b).map(|(a, b)| a + b).eq(sum), "the sum differs from plain Rust's");
    println!("added {} numbers on {device}: {timings}", a.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best())
}
