//! Sums numbers of any type in several passes, between buffers that stay on the device.

use scoria_kernel::{Device, Invocation, Number, Result, kernel, shared};

const GROUP: usize = 256;

/// Leaves one sum for each workgroup.
#[kernel(workgroup = GROUP)]
fn sum_groups<T: Number>(at: Invocation, numbers: &[T], sums: &mut [T]) {
    let mut partial = shared::<[T; GROUP]>();
    let own = at.local_index();
    if at.is_in_range() {
        partial[own] = numbers[at.index()];
    }
    let mut distance = GROUP / 2;
    while distance > 0 {
        at.barrier();
        if own < distance {
            partial[own] = partial[own] + partial[own + distance];
        }
        distance /= 2;
    }
    if own == 0 {
        sums[at.group_index()] = partial[0];
    }
}

fn sum<T: Number>(device: &Device, numbers: &[T]) -> Result<T> {
    let mut numbers = device.buffer(numbers)?;
    while numbers.len() > 1 {
        let mut sums = device.zeros(numbers.len().div_ceil(GROUP))?;
        sum_groups::<T>::launch(device, numbers.len(), &numbers, &mut sums)?;
        numbers = sums;
    }
    Ok(numbers.read()?.pop().unwrap_or(T::ZERO))
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let integers: Vec<i32> = (0..5000).map(|index| index % 1000 - 300).collect();
    // Quarters add up exactly, in any order.
    let floats: Vec<f32> = integers.iter().map(|&integer| integer as f32 / 4.0).collect();
    let sums = (sum(device, &integers)?, sum(device, &floats)?);

    assert_eq!(sums, (integers.iter().sum(), floats.iter().sum()), "the sums differ from plain Rust's");
    println!("summed {} integers and floats to {sums:?} on {device}", integers.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best())
}
