//! The checks and the zeroing that are left out, and their neighbours that must stay.

use scoria_kernel::ErrorKind::OutOfBounds;
use scoria_kernel::{Code, Device, Invocation, Result, kernel, shared};

use crate::support::assert_fails;

on_each_device!(checks_that_fail_by_one, arrays_that_are_partly_filled);

fn count(code: Result<Code>, instruction: &str) -> usize {
    code.unwrap().spirv().unwrap().matches(instruction).count()
}

/// Each index reaches element 15, and no further.
#[kernel(workgroup = [4, 2])]
fn reach<const N: usize>(at: Invocation, which: u32, any: usize, out: &mut [u32; 8]) {
    let (tile, [x, y, _], own) = (shared::<[u32; N]>(), at.local(), at.local_index());
    let mut sum = 0;
    match which {
        0 => sum = tile[own + 8],
        1 => sum = tile[x * 4 + y * 3],
        2 => sum = tile[15 - x],
        3 => sum = tile[any % 16],
        4 => sum = tile[any & 15],
        5 => sum = tile[any.min(15)],
        6 => sum = tile[any as u8 as usize >> 4],
        7 => sum = tile[(own << 2) / 2 + 1],
        8 => sum = if any - 240 < 16 && x < 9 { tile[any - 240] } else { 0 },
        9 => sum = if any - 240 > 15 { 0 } else { tile[any - 240] },
        10 => sum = tile[if any > 9 { 15 } else { x }],
        11 => {
            for index in 0..16 {
                sum += tile[index];
            }
        }
        _ => {
            let mut distance = 8;
            while distance > 0 {
                sum += tile[own + distance];
                distance /= 2;
            }
        }
    }
    out[own] = sum;
}

#[test]
fn checks_that_cannot_fail_are_left_out() {
    assert_eq!(count(reach::<16>::code(), "OpAtomicCompareExchange"), 0);
}

fn checks_that_fail_by_one(device: &Device) {
    for which in 0..13 {
        let outcome = reach::<15>::launch(device, [4, 2], which, 255, &mut [0; 8]);
        assert_fails(outcome, OutOfBounds, "the len is 15 but the index is 15");
    }

    #[kernel(workgroup = 4)]
    fn stray(at: Invocation, which: u32, any: usize, out: &mut u32) {
        let (tile, own, mut grown) = (shared::<[u32; 8]>(), at.local_index(), 1);
        if any < 8 {
            *out = 1;
        }
        let read = match which {
            0 => tile[own - 1],
            1 => tile[2 - own],
            2 => tile[any],
            3 if any < 8 || own < 8 => tile[any],
            _ => loop {
                if tile[grown] > 0 || grown > any {
                    break 0;
                }
                grown = if own < any { grown * 2 } else { grown / 2 };
            },
        };
        assert!(read == 0);
    }
    for which in 0..5 {
        assert_fails(stray::launch(device, 4, which, 8, &mut 0), OutOfBounds, "the len is 8");
    }
}

#[kernel(workgroup = [4, 4])]
fn fill<const WAY: u32>(at: Invocation, some: usize, out: &mut [u32; 16]) {
    let (mut tile, [x, y, _]) = (shared::<[[u32; 4]; 4]>(), at.local());
    let mut before = 0;
    match WAY {
        0 => tile[x][y] = 1,
        1 => tile[x][x] = 1,
        2 if x < some => tile[y][x] = 1,
        3 => {
            before = tile[y][x];
            tile[y][x] = 1;
        }
        _ => {}
    }
    at.barrier();
    out[at.index()] = before + tile[x][y];
}

#[test]
fn an_array_that_is_filled_first_is_not_zeroed() {
    let codes = [fill::<0>::code(), fill::<1>::code(), fill::<2>::code(), fill::<3>::code()];
    assert_eq!(codes.map(|code| count(code, "OpControlBarrier")), [1, 2, 2, 2]);
}

fn arrays_that_are_partly_filled(device: &Device) {
    let mut all = [[0; 16]; 3];
    fill::<0>::launch(device, [4, 4], 0, &mut all[0]).unwrap();
    fill::<2>::launch(device, [4, 4], 1, &mut all[1]).unwrap();
    fill::<3>::launch(device, [4, 4], 0, &mut all[2]).unwrap();
    assert_eq!(all.map(|out| out.iter().sum::<u32>()), [16, 4, 16]);
}
