//! Counts bytes with atomics: first in each workgroup's shared memory, and then in a buffer.

use scoria_kernel::{Atomic, Device, Invocation, Result, kernel, shared};

const BINS: usize = 256;

/// Each invocation takes every so many bytes, and then adds one of its workgroup's bins to the totals.
#[kernel(workgroup = BINS)]
fn count(at: Invocation, bytes: &[u8], totals: &[Atomic<u32>; BINS]) {
    let bins = shared::<[Atomic<u32>; BINS]>();
    for &byte in bytes.iter().skip(at.index()).step_by(at.range()[0]) {
        bins[byte as usize].fetch_add(1);
    }
    at.barrier();
    totals[at.local_index()].fetch_add(bins[at.local_index()].load());
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let bytes: Vec<u8> = (0..10_001u32).map(|index| (index * index / 97) as u8).collect();
    let mut totals = [0; BINS];
    let timings = count::launch(device, 8 * BINS, &bytes, &mut totals)?;

    let mut expected = [0; BINS];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    assert_eq!(totals, expected, "the histogram differs from plain Rust's");
    println!("counted {} bytes on {device}: {timings}", bytes.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best())
}
