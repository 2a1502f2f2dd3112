//! Each way to pass something to a launch.

use std::time::Duration;

use scoria_kernel::ErrorKind::{Argument, OutOfBounds};
use scoria_kernel::ndarray::{Array, Array2, s};
use scoria_kernel::{Atomic, Data, Device, DeviceKind, Grid, Invocation, Vec2, kernel, vec2};

use crate::support::assert_fails;

on_each_device!(values, buffers_stay_put, grids, strides, rows, from_several_threads);

fn values(device: &Device) {
    #[derive(Clone, Copy, Data)]
    struct Settings {
        is_on: bool,
        small: i8,
        wide: f64,
        corner: Vec2<u16>,
    }
    #[kernel]
    fn few(settings: Settings, (offset, step): (isize, i64), _unused: &[u8], scale: &f32, out: &mut f64) {
        let Settings { is_on, small, wide, corner } = settings;
        *out = (is_on as i64 + small as i64 + corner.y as i64 + offset as i64 + step) as f64 + wide * *scale as f64;
    }
    #[kernel]
    fn many(at: Invocation, table: [[u32; 10]; 5], out: &mut [u32]) {
        out[at.index()] = table[at.index()][9];
    }
    let (settings, mut sum) = (Settings { is_on: true, small: -3, wide: 0.25, corner: vec2(1, 60_000) }, 0.0);
    few::launch(device, 1, settings, (-20, 1 << 40), &[1, 2, 3], &2.0, &mut sum).unwrap();
    assert_eq!(sum, (1i64 << 40) as f64 + 59_978.5);
    let mut out = vec![0; 5];
    many::launch(device, 5, std::array::from_fn(|row| [row as u32; 10]), &mut out[..]).unwrap();
    assert_eq!(out, [0, 1, 2, 3, 4]);
}

#[kernel]
fn add(at: Invocation, a: &[u8], b: &[u8], out: &mut [u8]) {
    out[at.index()] = a[at.index()] + b[at.index()];
}

fn buffers_stay_put(device: &Device) {
    let (mut even, mut odd) = (device.buffer(&[1, 2, 3]).unwrap(), device.zeros(3).unwrap());
    add::launch(device, 3, &even, &even, &mut odd).unwrap();
    let again = add::launch(device, 3, &odd, &odd, &mut even).unwrap();
    assert_eq!(even.read().unwrap(), [4, 8, 12]);
    assert!(again.compile == Duration::ZERO && again.transfer == Duration::ZERO && again.run > Duration::ZERO);
    odd.write(&[9, 9, 9]).unwrap();
    let mut out = [0; 3];
    assert!(add::launch(device, 3, &even, &odd, &mut out).unwrap().transfer > Duration::ZERO);
    assert_eq!(out, [13, 17, 21]);

    let stranger = Device::new(DeviceKind::Cpu).unwrap().zeros(3).unwrap();
    assert_fails(add::launch(device, 3, &even, &stranger, &mut out), Argument, "`b`: the buffer was made by another");
    assert_fails(odd.write(&[1]), Argument, "3 elements, but the slice has 1");
    assert_eq!(device.buffer::<u8>(&[]).unwrap().read().unwrap(), [0; 0]);
}

fn grids(device: &Device) {
    #[kernel]
    fn transpose(at: Invocation, from: &Grid<i32, 2>, to: &mut Grid<i32, 2>) {
        let [column, row, _] = at.global();
        to[[column, row]] = from[[row, column]] + from.shape()[0] as i32;
    }
    let matrix = Array2::from_shape_fn((3, 5), |(row, column)| (row * 10 + column) as i32);
    let mut wide = Array2::zeros((5, 6));
    transpose::launch(device, [5, 3], &matrix, wide.slice_mut(s![.., ..;2])).unwrap();
    assert_eq!(wide.slice(s![.., ..;2]), &matrix.t() + 3);
    assert_eq!(wide.slice(s![.., 1..;2]).sum(), 0);

    let (mut nested, mut buffer) = ([[0; 5]; 3], device.zeros(15).unwrap().with_shape(&[5, 3]).unwrap());
    transpose::launch(device, [3, 5], matrix.t(), &mut nested).unwrap();
    transpose::launch(device, [5, 3], &nested, &mut buffer).unwrap();
    assert!(buffer.read().unwrap().into_iter().eq(matrix.t().iter().map(|x| x + 8)));

    assert_fails(
        transpose::launch(device, [4, 1], &[[0; 3]; 4], &mut buffer),
        OutOfBounds,
        "the len is 3 but the index is 3",
    );
    assert_fails(
        transpose::launch(device, 1, &Array::zeros(4), &mut buffer),
        Argument,
        "needs 2 axes, but has the shape [4]",
    );
    assert_fails(buffer.with_shape(&[4, 4]), Argument, "cannot have the shape [4, 4]");
}

fn strides(device: &Device) {
    #[kernel(workgroup = [2, 2, 2])]
    fn copy(at: Invocation, from: &Grid<i16, 4>, to: &mut Grid<i16, 4>, counts: &Grid<Atomic<u32>, 2>) {
        let [x, y, z] = at.global();
        for w in 0..from.shape()[0] {
            to[[w, z, y, x]] += from[[w, z, y, x]];
            counts[[w, x]].fetch_add(1);
        }
    }
    let all = Array::from_iter(0..360).into_shape_with_order((3, 4, 5, 6)).unwrap();
    let row = Array::from_iter(0..3);
    let views = [
        all.slice(s![..2;-1, 1..;2, ..;-2, 1..;2]),
        all.slice(s![.., ..3, 3.., 4..]).permuted_axes([3, 2, 1, 0]),
        row.broadcast((2, 2, 3, 3)).unwrap(),
    ];
    for view in views {
        let (mut whole, mut counts) = (Array::from_elem((2, 4, 3, 7), 1000), Array2::zeros((3, 2)));
        let (mut expected, part) = (whole.clone(), s![..;-1, ..;3, .., 1..;-2]);
        copy::launch(device, [3, 3, 2], &*view, whole.slice_mut(part), counts.view_mut().reversed_axes()).unwrap();
        expected.slice_mut(part).zip_mut_with(&view, |sum, term| *sum += term);
        assert_eq!((whole, counts), (expected, Array2::from_elem((3, 2), 6)));
    }
    let (mut from, mut to, mut counts) = (vec![[[[1, 2]]], [[[3, 4]]]], [[[[10; 2]]]; 2], [[0; 2]; 2]);
    copy::launch(device, 2, &mut from, &mut to, &mut counts).unwrap();
    assert_eq!((to, counts), ([[[[11, 12]]], [[[13, 14]]]], [[1; 2]; 2]));
    let mut empty = Array::zeros((0, 1, 1, 2));
    copy::launch(device, 2, &from[..0], &mut empty, &mut counts).unwrap();
}

fn rows(device: &Device) {
    #[kernel]
    fn sum_rows(at: Invocation, rows: &[[f32; 3]], flat: &[f32], out: &mut [f32; 2]) {
        out[at.index()] = rows[at.index()].iter().sum::<f32>() + flat[1];
    }
    let (matrix, mut out) = (Array2::from_shape_fn((2, 3), |(row, column)| (row * 3 + column) as f32), vec![0.0; 2]);
    sum_rows::launch(device, 2, &matrix, matrix.t(), &mut out).unwrap();
    assert_eq!(out, [6.0, 15.0]);
    assert_fails(sum_rows::launch(device, 2, matrix.t(), &matrix, &mut out), Argument, "`rows`: it needs 3 columns");
    assert_fails(
        sum_rows::launch(device, 2, &matrix, &matrix, &mut out[..1]),
        Argument,
        "`out`: it needs a length of 2",
    );
}

fn from_several_threads(device: &Device) {
    std::thread::scope(|scope| {
        for n in 0..4 {
            scope.spawn(move || {
                for round in 0..10 {
                    let mut out = [0; 2];
                    assert_eq!(add::launch(device, 2 + round % 2, &[n; 2], &[1, 2], &mut out).is_ok(), round % 2 == 0);
                    assert_eq!(out, if round % 2 == 0 { [n + 1, n + 2] } else { [0; 2] });
                }
            });
        }
    });
}

#[test]
fn code_can_be_printed() {
    let code = add::code().unwrap();
    assert!(code.spirv().unwrap().contains("OpEntryPoint GLCompute"));
    assert!(code.msl().unwrap().contains("kernel void"));
    assert!(code.opencl().unwrap().contains("global uchar* out"));
}
