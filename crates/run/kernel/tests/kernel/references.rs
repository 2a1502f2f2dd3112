//! References and slices, which no device has.

use scoria_kernel::{Device, device};

on_each_device!(slices, chosen_references, references_in_tuples, references_that_loops_move);

#[device]
fn row(all: &mut [u32], width: usize, index: usize) -> &mut [u32] {
    &mut all[index * width..][..width]
}

#[device]
fn sort(all: &mut [u32]) {
    for end in 1..all.len() {
        let mut at = end;
        while at > 0 && all[at - 1] > all[at] {
            all.swap(at - 1, at);
            at -= 1;
        }
    }
}

fn slices(device: &Device) {
    agree!(device, 0..3, |x: u32| -> [u32; 12] {
        let mut all = [9, 4, 7, 1, 8, 3, 6, 2, 5, 0, 0, 0];
        sort(row(&mut all, 3, x as usize));
        let (front, back) = all.split_at_mut(9);
        back[..=1].copy_from_slice(&front[x as usize..x as usize + 2]);
        front[7..].fill(x);
        front[x as usize..(1..7).len()].reverse();
        let mut rest: &[u32] = front;
        while !rest.is_empty() {
            back[2] = back[2] * 2 + rest[0];
            rest = &rest[1..];
        }
        all[0] += unsafe { *all.get_unchecked(x as usize + 1) };
        all
    });
}

#[device]
fn larger<'a>(a: &'a mut u32, b: &'a mut u32) -> &'a mut u32 {
    if *a > *b {
        return a;
    }
    b
}

fn chosen_references(device: &Device) {
    const TABLE: [u32; 3] = [7, 8, 9];
    agree!(device, 0..8, |x: u32| -> [u32; 7] {
        let (mut a, mut b, mut all) = (x, 3, [1, 2, 3, 4]);
        *larger(&mut a, &mut b) += 10;
        let target = match x % 3 {
            0 => &mut a,
            1 => &mut all[x as usize % 4],
            _ => &mut b,
        };
        *target *= 2;
        let mut source: &[u32] = &TABLE;
        if x > 4 {
            source = &all[1..];
        }
        let mut best = &all[0];
        for item in &all {
            if *item % 4 > *best % 4 {
                best = item;
            }
        }
        [a, b, all[0], all[1], all[3], source[x as usize % 3], best + 1]
    });
}

fn references_in_tuples(device: &Device) {
    agree!(device, 0..4, |x: u32| -> [[u32; 2]; 2] {
        let (mut even, mut odd) = ([1, 2], [3, 4]);
        for round in 0..x {
            let mut sides = if round % 2 == 0 { (&even, &mut odd, 1) } else { (&odd, &mut even, 2) };
            sides.2 *= 10;
            let (from, to, extra) = sides;
            *to = [from[1] + extra, from[0]];
        }
        [even, odd]
    });
}

fn references_that_loops_move(device: &Device) {
    agree!(device, 0..6, |x: u32| -> [u32; 7] {
        let (mut even, mut odd, a, b, c) = ([1, 2], [3, 4], 5, 6, 7);
        let (mut from, mut to) = (&mut even, &mut odd);
        let (mut first, mut second, mut third, mut trail) = (&a, &b, &c, 0);
        for round in 0..x {
            *to = [from[1] + round, from[0] * 2];
            (from, to) = (to, from);
            while trail < 10u32.pow(round) {
                trail = trail * 10 + *first;
                (first, second, third) = (second, third, first);
            }
        }
        let last = from[0];
        [even[0], even[1], odd[0], odd[1], last, trail, *third]
    });
}
