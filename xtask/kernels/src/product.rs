//! The product of two square matrices, through tiles in shared memory.

use scoria_kernel::{Invocation, device, kernel, shared};

use crate::peers::Source;
use crate::{Work, numbers};

const TILE: usize = 16;

#[device]
fn multiply(at: Invocation, a: &[f32], b: &[f32], product: &mut [f32], side: usize) {
    let mut a_tile = shared::<[[f32; TILE]; TILE]>();
    let mut b_tile = shared::<[[f32; TILE]; TILE]>();
    let ([column, row, _], [x, y, _]) = (at.global(), at.local());
    let mut sum = 0.0;
    for start in (0..side).step_by(TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        at.barrier();
        for step in 0..TILE {
            sum += a_tile[y][step] * b_tile[step][x];
        }
        at.barrier();
    }
    product[row * side + column] = sum;
}

#[kernel(workgroup = [TILE, TILE], fast_math, unchecked)]
pub(crate) unsafe fn unchecked(at: Invocation, a: &[f32], b: &[f32], product: &mut [f32], side: usize) {
    multiply(at, a, b, product, side);
}

#[kernel(workgroup = [TILE, TILE], fast_math)]
fn checked(at: Invocation, a: &[f32], b: &[f32], product: &mut [f32], side: usize) {
    multiply(at, a, b, product, side);
}

pub(crate) fn work(side: usize) -> Work<f32> {
    Work {
        name: format!("Tiled product, {side} by {side}"),
        peer: Source {
            glsl: include_str!("product.comp"),
            opencl: include_str!("product.cl"),
            defines: vec![("TILE", TILE)],
            workgroup: [TILE, TILE, 1],
            groups: [side / TILE, side / TILE, 1],
        },
        size: side,
        inputs: vec![numbers(side * side, 1), numbers(side * side, 77)],
        output_length: side * side,
        // SAFETY: the matrices have this side, which is whole tiles.
        unchecked: |on, side, all, out| unsafe { unchecked::launch(on, [side, side], &all[0], &all[1], out, side) },
        checked: |on, side, all, out| checked::launch(on, [side, side], &all[0], &all[1], out, side),
    }
}
