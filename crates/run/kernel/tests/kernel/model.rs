//! Ranges, workgroups, shared memory, atomics and subgroups.

use scoria_kernel::{Atomic, Device, ErrorKind, Grid, Invocation, Number, Shared, Vec3, device, kernel, shared};

use crate::support::{assert_fails, ran_unless_lacking};

on_each_device!(
    shared_arrays_of_each_rank,
    positions,
    long_ranges,
    shared_memory_starts_as_zeros,
    shared_sizes_at_launch,
    shared_shapes_at_launch,
    padding,
    padding_beside_rows,
    padding_helps_in_loops,
    barriers_order_buffers,
    atomics,
    wide_and_float_atomics,
    subgroups,
    generic_kernels,
);

macro_rules! tile_sum {
    ($device:ident, $shape:ty, |$row:ident, $column:ident| $($index:tt)*) => {{
        #[kernel(workgroup = [16, 16])]
        fn tile_sum(at: Invocation, out: &mut [f32]) {
            let mut tile = shared::<$shape>();
            let [$row, $column, _] = at.local();
            tile$($index)* = ($row + $column) as f32;
            at.barrier();
            for $row in 0..16 {
                for $column in 0..16 {
                    out[at.index()] += tile$($index)*;
                }
            }
        }
        let mut out = [0.0; 256];
        tile_sum::launch($device, [16, 16], &mut out).unwrap();
        assert_eq!(out, [3840.0; 256]);
    }};
}

fn shared_arrays_of_each_rank(device: &Device) {
    tile_sum!(device, [f32; 256], |row, column| [row * 16 + column]);
    tile_sum!(device, [[f32; 16]; 16], |row, column| [row][column]);
    tile_sum!(device, [[[f32; 16]; 4]; 4], |row, column| [row / 4][row % 4][column]);
    tile_sum!(device, [[[[f32; 4]; 4]; 4]; 4], |row, column| [row / 4][row % 4][column / 4][column % 4]);
}

fn positions(device: &Device) {
    #[device]
    fn packed([x, y, z]: [usize; 3]) -> u32 {
        (x + 100 * y + 10_000 * z) as u32
    }
    #[kernel(workgroup = [4, 2, 2])]
    fn locate(at: Invocation, out: &mut [[u32; 8]]) {
        out[at.index()] = [
            packed(at.global()),
            packed(at.local()),
            packed(at.group()),
            packed(at.range()),
            packed(at.group_size()),
            packed(at.group_count()),
            at.local_index() as u32,
            at.group_index() as u32,
        ];
    }
    let mut out = vec![[0; 8]; 9 * 3 * 5 + 1];
    locate::launch(device, [9, 3, 5], &mut out).unwrap();
    assert_eq!(out.pop(), Some([0; 8]));
    for (index, found) in out.into_iter().enumerate() {
        let [x, y, z] = [index % 9, index / 9 % 3, index / 27];
        let all = [[x, y, z], [x % 4, y % 2, z % 2], [x / 4, y / 2, z / 2], [9, 3, 5], [4, 2, 2], [3, 2, 3]];
        assert_eq!(found[..6], all.map(packed));
        assert_eq!(found[6..], [x % 4 + y % 2 * 4 + z % 2 * 8, x / 4 + y / 2 * 3 + z / 2 * 6].map(|n| n as u32));
    }
}

/// More workgroups than one dispatch of Vulkan need have.
fn long_ranges(device: &Device) {
    #[kernel(workgroup = 1)]
    fn number(at: Invocation, out: &mut [u32]) {
        out[at.index()] = at.group()[1] as u32;
    }
    let mut out = vec![0; 66_000];
    number::launch(device, [1, out.len()], &mut out).unwrap();
    assert!(out.into_iter().eq(0..66_000));
    number::launch(device, [0, 5], &mut [0; 0]).unwrap();
}

fn shared_memory_starts_as_zeros(device: &Device) {
    #[kernel(workgroup = 8)]
    fn dirty(at: Invocation, out: &mut [f32]) {
        let (mut all, mut flag) = (shared::<[[(Vec3, u8); 7]; 3]>(), shared::<bool>());
        let mut sum = *flag as u8 as f32;
        for row in all.iter() {
            for (vector, byte) in row {
                sum += vector.z + *byte as f32;
            }
        }
        at.barrier();
        if at.local_index() == 0 {
            (*all, *flag) = ([[(Vec3::splat(1.0), 1); 7]; 3], true);
        }
        at.barrier();
        out[at.index()] = sum + all[2][at.index() % 7].0.x;
    }
    let mut out = [0.0; 64];
    dirty::launch(device, 64, &mut out).unwrap();
    assert_eq!(out, [1.0; 64]);
}

fn shared_sizes_at_launch(device: &Device) {
    #[device]
    fn fill(at: &Invocation, rows: &mut [[u32; 2]]) {
        for row in (at.local_index()..rows.len()).step_by(4) {
            rows[row][1] = row as u32;
        }
        at.barrier();
    }
    #[kernel(workgroup = 4)]
    fn total(at: Invocation, mut rows: Shared<[[u32; 2]]>, out: &mut [u32; 4]) {
        fill(&at, &mut rows);
        for row in rows.iter() {
            out[at.index()] += row[0] + row[1];
        }
    }
    for (length, expected) in [(0, 0), (3, 3), (10, 45)] {
        let mut out = [0; 4];
        total::launch(device, 4, length, &mut out).unwrap();
        assert_eq!(out, [expected; 4]);
    }
}

fn shared_shapes_at_launch(device: &Device) {
    #[kernel(workgroup = [16, 16])]
    fn tile_sum(at: Invocation, mut tile: Shared<Grid<f32, 3>>, counts: Shared<[Atomic<u32>]>, out: &mut [f32; 2]) {
        let ([row, column, _], [layers, rows, columns]) = (at.local(), tile.shape());
        tile[[row / rows, row % rows, column]] = (row + column) as f32;
        counts[counts.len() - 1].fetch_add(1);
        at.barrier();
        if at.local_index() == 0 {
            for index in 0..layers * rows * columns {
                out[0] += tile[[index / columns / rows, index / columns % rows, index % columns]];
            }
            out[1] = counts[counts.len() - 1].load() as f32;
        }
    }
    for shape in [[4, 4, 16], [3, 7, 17]] {
        let mut out = [0.0; 2];
        tile_sum::launch(device, [16, 16], shape, 3, &mut out).unwrap();
        assert_eq!(out, [3840.0, 256.0]);
    }
    let narrow = tile_sum::launch(device, [16, 16], [4, 4, 15], 1, &mut [0.0; 2]);
    assert_fails(narrow, ErrorKind::OutOfBounds, "the len is 15 but the index is 15");
}

/// What padding reads past the end must not stop its share of the work.
fn padding_helps_in_loops(device: &Device) {
    #[kernel(workgroup = 4)]
    fn add_total(at: Invocation, table: &[u32; 12], all: &mut [u32]) {
        let (own, mut tile, mut index) = (all[at.index()], shared::<[u32; 12]>(), at.local_index());
        while index < table.len() {
            tile[index] = table[index];
            index += 4;
        }
        at.barrier();
        all[at.index()] = own + tile.iter().sum::<u32>();
    }
    let mut all = [100, 200, 300, 400, 500];
    add_total::launch(device, 5, &std::array::from_fn(|index| index as u32), &mut all).unwrap();
    assert_eq!(all, [166, 266, 366, 466, 566]);
}

/// Padding reads what is there and zero past it, takes part in shared memory and barriers, and writes no buffer.
fn padding(device: &Device) {
    #[kernel(workgroup = 8)]
    fn reverse(at: Invocation, input: &[u32], out: &mut [u32], count: &Atomic<u32>) {
        let mut tile = shared::<[u32; 8]>();
        tile[at.local_index()] = input[at.index()] + if at.is_in_range() { 0 } else { 100 };
        at.barrier();
        out[at.index()] = tile[7 - at.local_index()];
        count.fetch_add(1);
    }
    let (mut out, mut count) = ([9; 12], 0);
    reverse::launch(device, 11, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14], &mut out, &mut count).unwrap();
    assert_eq!((out, count), ([8, 7, 6, 5, 4, 3, 2, 1, 100, 100, 114, 9], 11));
}

fn padding_beside_rows(device: &Device) {
    #[kernel(workgroup = [4, 4])]
    fn add_total(at: Invocation, input: &[u32], out: &mut [u32]) {
        let (total, [x, y, _]) = (shared::<Atomic<u32>>(), at.global());
        total.fetch_add(input[at.index()]);
        at.barrier();
        out[y * 3 + x] += total.load();
    }
    let mut out = [100; 6];
    add_total::launch(device, [3, 2], &[1, 2, 3, 4, 5, 6], &mut out).unwrap();
    assert_eq!(out, [121; 6]);
}

fn barriers_order_buffers(device: &Device) {
    #[kernel(workgroup = 64)]
    fn scan(at: Invocation, all: &mut [u32]) {
        for step in 0..6 {
            let before = if at.index() >= 1 << step { all[at.index() - (1 << step)] } else { 0 };
            at.barrier();
            all[at.index()] += before;
            at.barrier();
        }
    }
    let mut all = [1; 64];
    scan::launch(device, 64, &mut all).unwrap();
    assert!(all.into_iter().eq(1..=64));
}

fn atomics(device: &Device) {
    #[kernel]
    fn update(at: Invocation, unsigned: &[Atomic<u32>; 8], signed: &[Atomic<i32>]) {
        let (n, tickets) = (at.index() as u32, shared::<[[Atomic<u32>; 2]; 2]>());
        unsigned[0].fetch_add(tickets[1][0].fetch_add(1));
        unsigned[1].fetch_sub(1);
        unsigned[2].fetch_max(n << 25);
        unsigned[3].fetch_and(!(1 << (n % 8)));
        unsigned[4].fetch_or(n);
        unsigned[5].fetch_xor(n * n);
        signed[0].fetch_min(5 - n as i32);
        signed[1].fetch_max(5 - n as i32);
        if unsigned[6].swap(1) == 0 {
            signed[2].store(-4);
        }
        let mut seen = unsigned[7].load();
        while let found = unsigned[7].compare_and_swap(seen, seen + 2)
            && found != seen
        {
            seen = found;
        }
    }
    let (mut unsigned, mut signed) = ([0, 0, 0, 0xfff, 0, 0, 0, 0], vec![0; 3]);
    update::launch(device, 100, &mut unsigned, &mut signed).unwrap();
    let squares = (0..100).fold(0, |all, n| all ^ (n * n));
    // The tickets of the second workgroup are shared with its padding.
    assert!((2016 + 630..=2016 + 1638).contains(&unsigned[0]), "{unsigned:?}");
    assert_eq!(unsigned[1..], [100u32.wrapping_neg(), 99 << 25, 0xf00, 127, squares, 1, 200]);
    assert_eq!(signed, [-94, 5, -4]);
}

fn wide_and_float_atomics(device: &Device) {
    #[kernel]
    fn update(at: Invocation, single: &[Atomic<f32>; 3], double: &Atomic<f64>, wide: &[Atomic<i64>; 2]) {
        let n = at.index() as i32;
        single[0].fetch_add(n as f32);
        single[1].fetch_min(3.0 - n as f32);
        single[2].fetch_max(-1.0 - n as f32);
        double.fetch_sub(0.5);
        wide[0].fetch_add(1 << 33);
        wide[1].fetch_min(-(n as i64) << 33);
    }
    let (mut single, mut double, mut wide) = ([0.0, 0.0, -50.0], 1.0, [0; 2]);
    update::launch(device, 100, &mut single, &mut double, &mut wide).unwrap();
    assert_eq!((single, double, wide), ([4950.0, -96.0, -1.0], -49.0, [100 << 33, -99 << 33]));
}

fn subgroups(device: &Device) {
    #[kernel(workgroup = 64)]
    fn across(at: Invocation, out: &mut [[i32; 12]]) {
        let (lane, size) = (at.subgroup_lane(), at.subgroup_size());
        let x = lane as i32 - 2;
        out[at.subgroup_index() * size + lane] = [
            size as i32,
            at.subgroup_sum(x),
            at.subgroup_prefix_sum(x),
            at.subgroup_min(x),
            at.subgroup_max(x as f32) as i32,
            at.subgroup_product(if lane < 3 { 2 } else { 1 }),
            at.subgroup_all(x > -2) as i32,
            at.subgroup_any(x == 1) as i32,
            at.subgroup_ballot(lane < 3)[0] as i32,
            at.subgroup_first(x),
            at.subgroup_shuffle(x, lane ^ 1),
            if lane % 2 == 0 { at.subgroup_sum(1) } else { 0 },
        ];
    }
    let mut out = [[0; 12]; 64];
    if ran_unless_lacking(device, across::launch(device, 64, &mut out), "cl_khr_subgroup") {
        for (index, found) in (0..).zip(out) {
            let (size, lane) = (found[0], index % found[0]);
            let (sum, before, half) =
                ((-2..size - 2).sum(), (-2..lane - 2).sum(), if lane % 2 == 0 { size / 2 } else { 0 });
            assert_eq!(found, [size, sum, before, -2, size - 3, 8, 0, 1, 7, -2, (lane ^ 1) - 2, half]);
        }
    }
}

fn generic_kernels(device: &Device) {
    #[kernel(workgroup = N)]
    fn rotate<T: Number, const N: usize>(at: Invocation, factor: T, all: &mut [T]) {
        let mut tile = shared::<[T; N]>();
        tile[at.local_index()] = all[at.index()] * factor + T::ONE;
        at.barrier();
        all[at.index()] = tile[(at.local_index() + 1) % N];
    }
    let (mut floats, mut bytes) = ([1.0, 2.0, 3.0, 4.0], [1, 2, 3]);
    rotate::<f32, 2>::launch(device, 4, 0.5, &mut floats).unwrap();
    rotate::<_, 3>::launch(device, 3, 2u8, &mut bytes).unwrap();
    assert_eq!((floats, bytes), ([2.0, 1.5, 3.0, 2.5], [5, 7, 3]));
}
