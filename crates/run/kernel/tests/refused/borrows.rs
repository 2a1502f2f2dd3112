use scoria_kernel::{Device, kernel};

#[kernel]
fn read_only(all: &[u32]) {
    all[0] = 1; //~ behind a `&` reference
}

#[kernel]
fn unset(out: &mut u32) {
    let x: u32;
    *out = x; //~ isn't initialized
}

#[kernel]
fn copy(from: &[u32], to: &mut [u32]) {}

fn aliased(device: &Device, mut all: Vec<u32>) {
    copy::launch(device, 1, &all, &mut all); //~ also borrowed as immutable
}
