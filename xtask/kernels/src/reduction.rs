//! One pass of a sum: each invocation adds up `EACH` numbers, and a tree in shared memory adds up its workgroup's.

use scoria_kernel::{Invocation, device, kernel, shared};

use crate::peers::Source;
use crate::{Work, numbers};

const GROUP: usize = 256;

#[device]
fn sum_groups<const EACH: usize>(at: Invocation, numbers: &[f32], sums: &mut [f32], count: usize) {
    let mut partial = shared::<[f32; GROUP]>();
    let (own, mut sum) = (at.local_index(), 0.0);
    for round in 0..EACH {
        let index = (at.group_index() * EACH + round) * GROUP + own;
        if index < count {
            sum += numbers[index];
        }
    }
    partial[own] = sum;
    let mut distance = GROUP / 2;
    while distance > 0 {
        at.barrier();
        if own < distance {
            partial[own] += partial[own + distance];
        }
        distance /= 2;
    }
    if own == 0 {
        sums[at.group_index()] = partial[0];
    }
}

#[kernel(workgroup = GROUP, fast_math, unchecked)]
pub(crate) unsafe fn unchecked<const EACH: usize>(at: Invocation, numbers: &[f32], sums: &mut [f32], count: usize) {
    sum_groups::<EACH>(at, numbers, sums, count);
}

#[kernel(workgroup = GROUP, fast_math)]
fn checked<const EACH: usize>(at: Invocation, numbers: &[f32], sums: &mut [f32], count: usize) {
    sum_groups::<EACH>(at, numbers, sums, count);
}

pub(crate) fn work<const EACH: usize>(count: usize) -> Work<f32> {
    let groups = count.div_ceil(GROUP * EACH);
    Work {
        name: format!("Reduction of {count}, {EACH} for each invocation"),
        peer: Source {
            glsl: include_str!("reduction.comp"),
            opencl: include_str!("reduction.cl"),
            defines: vec![("GROUP", GROUP), ("EACH", EACH)],
            workgroup: [GROUP, 1, 1],
            groups: [groups, 1, 1],
        },
        size: count,
        inputs: vec![numbers(count, 1)],
        output_length: groups,
        // SAFETY: there are `count` numbers, and a sum for each workgroup.
        unchecked: |on, count, all, out| unsafe {
            unchecked::<EACH>::launch(on, out.len() * GROUP, &all[0], out, count)
        },
        checked: |on, count, all, out| checked::<EACH>::launch(on, out.len() * GROUP, &all[0], out, count),
    }
}
