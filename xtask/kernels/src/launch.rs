//! What a launch costs beside its work.

use anyhow::{Result, ensure};
use scoria_kernel::{Device, Invocation, kernel};

use crate::{bare, timing};

const COUNT: usize = 64;

#[kernel]
fn checked(at: Invocation, steps: &[u32], totals: &mut [u32]) {
    totals[at.index()] += steps[at.index()];
}

#[kernel(unchecked)]
unsafe fn unchecked(at: Invocation, steps: &[u32], totals: &mut [u32]) {
    totals[at.index()] += steps[at.index()];
}

pub(crate) fn measure(device: &Device, peer: &scoria_gpu::Device) -> Result<()> {
    let (bare, steps) = (bare::Launch::new(peer)?, device.buffer(&[1; COUNT])?);
    let ([mut first, mut second], [turns, burst]) = ([device.zeros(COUNT)?, device.zeros(COUNT)?], [21, 100]);
    let [bare, plain, with_checks] = timing::medians(
        [turns, burst],
        [
            &mut || bare.run(),
            // SAFETY: each buffer has an element for each invocation.
            &mut || Ok(unsafe { unchecked::launch(device, COUNT, &steps, &mut first) }.map(drop)?),
            &mut || Ok(checked::launch(device, COUNT, &steps, &mut second).map(drop)?),
        ],
    )?
    .map(|seconds| seconds * 1e6);
    let expected = [(turns * (burst + 1)) as u32; COUNT];
    ensure!(first.read()? == expected && second.read()? == expected, "some launches did not run");
    println!("\n| A repeated launch | Time | Over bare Vulkan |\n|---|---|---|");
    for (name, time) in [("Bare Vulkan", bare), ("Unchecked", plain), ("Checked", with_checks)] {
        println!("| {name} | {time:.1} µs | {:.2} |", time / bare);
    }
    Ok(())
}
