//! Whole programs of the kinds that people bring from other libraries.

use std::f32::consts::PI;

use scoria_kernel::{Data, Device, Element, Float, Grid, Invocation, Vec2, device, kernel, shared, vec2};

on_each_device!(
    life,
    bitonic_sort,
    scan_between_two_tiles,
    fourier_transform,
    option_prices,
    median_filter,
    sparse_product,
    hashes
);

fn scrambled(count: u32) -> impl Iterator<Item = u32> {
    (1..=count).map(|n| n.wrapping_mul(0x9e37_79b9) >> 8)
}

fn life(device: &Device) {
    #[kernel]
    fn step(at: Invocation, old: &Grid<u8, 2>, new: &mut Grid<u8, 2>) {
        let ([x, y, _], [height, width]) = (at.global(), old.shape());
        let mut neighbours = 0;
        for dy in -1..=1 {
            for dx in [-1, 0, 1] {
                if (dx, dy) != (0, 0) {
                    let row = (y as isize + dy).rem_euclid(height as isize);
                    neighbours += old[[row as usize, (x + width).wrapping_add_signed(dx) % width]];
                }
            }
        }
        new[[y, x]] = matches!((old[[y, x]], neighbours), (1, 2) | (_, 3)).into();
    }
    let glider = |shift: usize| {
        let mut board = [0; 5 * 7];
        for (y, x) in [(0, 1), (1, 2), (2, 0), (2, 1), (2, 2)] {
            board[(y + shift) % 5 * 7 + (x + shift) % 7] = 1;
        }
        board
    };
    let [mut old, mut new] = [0, 0].map(|shift| device.buffer(&glider(shift)).unwrap().with_shape(&[5, 7]).unwrap());
    for _ in 0..12 {
        step::launch(device, [7, 5], &old, &mut new).unwrap();
        std::mem::swap(&mut old, &mut new);
    }
    assert_eq!(old.read().unwrap(), glider(3));
}

/// The range ends inside the workgroup, whose padding sorts too.
fn bitonic_sort(device: &Device) {
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    #[repr(C)]
    struct Entry {
        key: u32,
        origin: u32,
    }
    #[kernel(workgroup = 64)]
    fn sort(at: Invocation, entries: &mut [Entry]) {
        let (mut tile, own) = (shared::<[Entry; 64]>(), at.local_index());
        tile[own] = if at.is_in_range() { entries[own] } else { Entry { key: u32::MAX, origin: 0 } };
        for stage in 1..=tile.len().ilog2() {
            for pass in (0..stage).rev() {
                at.barrier();
                let (other, ascends) = (own ^ (1 << pass), own >> stage & 1 == 0);
                if other > own && (tile[own].key > tile[other].key) == ascends {
                    tile.swap(own, other);
                }
            }
        }
        at.barrier();
        entries[own] = tile[own];
    }
    let mut entries: Vec<Entry> = scrambled(50).zip(0..).map(|(key, origin)| Entry { key, origin }).collect();
    let mut expected = entries.clone();
    expected.sort_by_key(|entry| entry.key);
    sort::launch(device, entries.len(), &mut entries).unwrap();
    assert_eq!(entries, expected);
}

fn scan_between_two_tiles(device: &Device) {
    #[kernel(workgroup = 32)]
    fn scan(at: Invocation, all: &mut [u64]) {
        let (mut from, mut to, own) = (shared::<[u64; 32]>(), shared::<[u64; 32]>(), at.local_index());
        from[own] = all[at.index()];
        let mut offset = 1;
        while offset < 32 {
            at.barrier();
            to[own] = from[own] + if own >= offset { from[own - offset] } else { 0 };
            std::mem::swap(&mut from, &mut to);
            offset <<= 1;
        }
        all[at.index()] = from[own];
    }
    let mut all = [1 << 40; 45];
    scan::launch(device, all.len(), &mut all).unwrap();
    assert!(all.into_iter().eq((0..45).map(|index| (index % 32 + 1) << 40)));
}

mod complex {
    use super::*;

    #[device]
    pub(super) fn product(a: Vec2, b: Vec2) -> Vec2 {
        vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)
    }

    #[device]
    pub(super) fn turn(fraction: f32) -> Vec2 {
        let (sine, cosine) = (-2.0 * PI * fraction).sin_cos();
        Vec2 { x: cosine, y: sine }
    }
}

fn fourier_transform(device: &Device) {
    use complex::{product as times, turn};
    const N: usize = 32;
    #[kernel(workgroup = N / 2)]
    fn transform(at: Invocation, signal: &mut [Vec2; N]) {
        let (mut tile, own) = (shared::<[Vec2; N]>(), at.local_index());
        for index in [own, own + N / 2] {
            tile[((index as u32).reverse_bits() >> (u32::BITS - N.trailing_zeros())) as usize] = signal[index];
        }
        let mut half = 1;
        while half < N {
            at.barrier();
            let first = own / half * 2 * half + own % half;
            let odd = times(tile[first + half], turn((own % half) as f32 / (2 * half) as f32));
            (tile[first], tile[first + half]) = (tile[first] + odd, tile[first] - odd);
            half *= 2;
        }
        at.barrier();
        signal[2 * own..][..2].copy_from_slice(&tile[2 * own..2 * own + 2]);
    }
    let signal: [Vec2; N] = std::array::from_fn(|at| vec2((at % 5) as f32, (at % 3) as f32));
    let mut found = signal;
    transform::launch(device, N / 2, &mut found).unwrap();
    for (frequency, found) in found.into_iter().enumerate() {
        let term = |at: usize| times(signal[at], turn((at * frequency % N) as f32 / N as f32));
        assert!(found.distance((0..N).map(term).fold(Vec2::ZERO, |a, b| a + b)) < 0.05, "{frequency}: {found:?}");
    }
}

fn option_prices(device: &Device) {
    #[derive(Clone, Copy, Data)]
    struct Market<T> {
        rate: T,
        volatility: T,
    }
    #[device]
    fn normal<T: Float>(x: T) -> T {
        const SERIES: [f64; 5] = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153];
        let (t, mut sum) = ((T::ONE + x.abs() * 0.2316419f64.cast()).recip(), T::ZERO);
        for coefficient in SERIES {
            sum = (sum + coefficient.cast()) * t;
        }
        let tail = sum * (-x * x / 2i32.cast()).exp() * 0.39894228f64.cast();
        if x < T::ZERO { tail } else { T::ONE - tail }
    }
    #[device]
    fn call([spot, strike, years]: [f32; 3], Market { rate, volatility }: Market<f32>) -> f32 {
        let spread = volatility * f32::sqrt(years);
        let first = ((spot / strike).ln() + (rate + volatility.powi(2) / 2.0) * years) / spread;
        std::cmp::max(1, 0) as f32 * spot * normal(first)
            - strike * (-rate * years).exp() * normal::<f32>(first - spread)
    }
    // Two parameters have the names of `launch`'s own.
    #[kernel]
    fn price(at: Invocation, device: Market<f32>, range: &[[f32; 3]], prices: &mut [f32]) {
        prices[at.index()] = call(range[at.index()], device);
    }
    use scoria_kernel::Number;
    let (market, mut prices) = (Market { rate: 0.05, volatility: 0.2 }, [0.0; 2]);
    price::launch(device, 2, market, &[[100.0, 100.0, 1.0], [42.0, 60.0, 2.0]], &mut prices).unwrap();
    assert!((prices[0] - 10.4506).abs() < 1e-2 && (prices[1] - call([42.0, 60.0, 2.0], market)).abs() < 1e-3);
}

/// Each workgroup loads a tile with a rim.
fn median_filter(device: &Device) {
    const SIDE: usize = 4;
    #[device]
    fn median<const N: usize>(mut all: [u16; N]) -> u16 {
        for sorted in 0..=N / 2 {
            let (front, rest) = all.split_at_mut(sorted + 1);
            for other in rest {
                if *other < front[sorted] {
                    std::mem::swap(other, &mut front[sorted]);
                }
            }
        }
        all[N / 2]
    }
    #[kernel(workgroup = [SIDE, SIDE])]
    fn filter(at: Invocation, picture: &[u16], out: &mut [u16]) {
        let mut tile = shared::<[[u16; SIDE + 2]; SIDE + 2]>();
        let ([width, height, _], [left, top, _], [x, y, _]) = (at.range(), at.group(), at.local());
        for row in (y..SIDE + 2).step_by(SIDE) {
            for column in (x..SIDE + 2).step_by(SIDE) {
                let from_row = std::cmp::min((top * SIDE + row).saturating_sub(1), height - 1);
                tile[row][column] = picture[from_row * width + (left * SIDE + column).clamp(1, width) - 1];
            }
        }
        at.barrier();
        let mut window = [0; 9];
        for (index, pixel) in window.iter_mut().enumerate() {
            *pixel = tile[y + index / 3][x + index % 3];
        }
        out[at.index()] = median(window);
    }
    let (picture, mut out) = (scrambled(9 * 6).map(|n| n as u16).collect::<Vec<_>>(), [0; 9 * 6]);
    filter::launch(device, [9, 6], &picture, &mut out).unwrap();
    let pixel = |x: usize, y: usize| picture[(y.clamp(1, 6) - 1) * 9 + x.clamp(1, 9) - 1];
    let expected = |at: usize| median::<9>(std::array::from_fn(|n| pixel(at % 9 + n % 3, at / 9 + n / 3)));
    assert_eq!(out, std::array::from_fn(expected));
}

fn sparse_product(device: &Device) {
    #[kernel]
    fn multiply(at: Invocation, starts: &[u32], columns: &[u32], values: &[f64], vector: &[f64], out: &mut [f64]) {
        let [start, end] = starts[at.index()..=at.index() + 1] else { unreachable!() };
        let row = start as usize..end as usize;
        for (&column, value) in columns[row.clone()].iter().zip(&values[row]) {
            out[at.index()] += value * vector[column as usize];
        }
    }
    let mut out = [0.0; 3];
    multiply::launch(device, 3, &[0, 2, 2, 3], &[0, 2, 1], &[0.5, 2.0, -1.0], &[2.0, 3.0, 4.0], &mut out).unwrap();
    assert_eq!(out, [9.0, 0.0, -3.0]);
}

fn hashes(device: &Device) {
    const CRC_TABLE: [u32; 256] = {
        let (mut table, mut index) = ([0; 256], 0);
        while index < 256 * 8 {
            let so_far = if index % 8 == 0 { index as u32 / 8 } else { table[index / 8] };
            table[index / 8] = so_far >> 1 ^ (so_far & 1) * 0xedb8_8320;
            index += 1;
        }
        table
    };
    agree!(device, [*b"123456789", [255; 9]], |bytes: [u8; 9]| -> [u64; 4] {
        let (mut crc, mut words) = (!0u32, 0u64);
        for byte in bytes {
            crc = CRC_TABLE[usize::from(crc as u8 ^ byte)] ^ crc >> 8;
        }
        for chunk in bytes.chunks_exact(4) {
            words = words.rotate_left(29) ^ u64::from(u32::from_le_bytes([chunk[0], chunk[1], chunk[2], chunk[3]]));
        }
        let mut lengths = 0;
        for (chunk, pair) in bytes.chunks(4).rev().zip(bytes.windows(2)) {
            lengths = lengths * 1000 + chunk.len() as u64 * 100 + u64::from(pair[1] - chunk[0] / 2);
        }
        [(!crc).into(), words.wrapping_mul(0x2545_f491_4f6c_dd1d), lengths, u64::from_be_bytes(words.to_le_bytes())]
    });
}
