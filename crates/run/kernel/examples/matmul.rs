//! Multiplies two matrices of any shape, through two-dimensional tiles in shared memory.

use scoria_kernel::ndarray::Array2;
use scoria_kernel::{Device, Grid, Invocation, Result, device, kernel, shared};

const TILE: usize = 16;

#[device]
fn element_or_zero(matrix: &Grid<f32, 2>, row: usize, column: usize) -> f32 {
    let [rows, columns] = matrix.shape();
    if row < rows && column < columns { matrix[[row, column]] } else { 0.0 }
}

/// The invocations that fill up the last workgroups help to load the tiles, and their own results are dropped.
#[kernel(workgroup = [TILE, TILE])]
fn multiply(at: Invocation, a: &Grid<f32, 2>, b: &Grid<f32, 2>, product: &mut Grid<f32, 2>) {
    let mut a_tile = shared::<[[f32; TILE]; TILE]>();
    let mut b_tile = shared::<[[f32; TILE]; TILE]>();
    let ([column, row, _], [x, y, _]) = (at.global(), at.local());
    let mut sum = 0.0;
    for start in (0..a.shape()[1]).step_by(TILE) {
        a_tile[y][x] = element_or_zero(a, row, start + x);
        b_tile[y][x] = element_or_zero(b, start + y, column);
        at.barrier();
        for step in 0..TILE {
            sum += a_tile[y][step] * b_tile[step][x];
        }
        at.barrier();
    }
    product[[row, column]] = sum;
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let (rows, depth, columns) = (40, 35, 45);
    let a = Array2::from_shape_fn((rows, depth), |(row, column)| (row as f32 - column as f32).sin());
    let b = Array2::from_shape_fn((depth, columns), |(row, column)| ((row * column) as f32).cos());
    let mut product = Array2::zeros((rows, columns));
    let timings = multiply::launch(device, [columns, rows], &a, &b, &mut product)?;

    let element = |(row, column)| (0..depth).map(|step| a[[row, step]] * b[[step, column]]).sum::<f32>();
    assert!(product == Array2::from_shape_fn((rows, columns), element), "the product differs from plain Rust's");
    println!("multiplied {rows} x {depth} by {depth} x {columns} on {device}: {timings}");
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::best();
    for reason in device.passed_over() {
        println!("passed over {reason}");
    }
    run(&device)
}
