//! Operators, casts and methods, at the edges of each type.

use scoria_kernel::{Device, DeviceKind, ErrorKind, Invocation, Number, f16, kernel};

use crate::support::{assert_fails, pairs};

on_each_device!(
    u8s,
    i8s,
    u16s,
    i16s,
    u32s,
    i32s,
    u64s,
    i64s,
    idioms_that_drivers_find,
    signs,
    casts_of_floats,
    exact_singles,
    exact_doubles,
    functions,
    double_functions,
    halves,
    what_would_overflow,
    literals,
);

macro_rules! integers {
    ($($name:ident: $ty:ident),*) => {$(fn $name(device: &Device) {
        let edges = [0, 1, 2, 7, 33, 100, $ty::MAX, $ty::MAX / 3, $ty::MIN, $ty::MIN + 1, (0 as $ty).wrapping_sub(1), (0 as $ty).wrapping_sub(7)];
        agree!(device, pairs(&edges), |[a, b]: [$ty; 2]| -> [$ty; 33] {
            let (divisor, bits) = (if b == 0 { 3 } else { b }, b as u32 % $ty::BITS);
            let tame = if divisor == !0 && a == $ty::MIN { 1 } else { divisor };
            let order = (a < b) as u8 + 2 * (a <= b) as u8 + 4 * (a > b) as u8 + 8 * (a >= b) as u8 + 16 * (a != b) as u8;
            [
                a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(), a / tame, a % tame,
                a.wrapping_div(divisor), a.wrapping_rem(divisor), a.rem_euclid(tame), a.div_euclid(tame),
                a & b | !a ^ b, a << bits, a >> bits as u8, a.wrapping_shl(b as u32), order as $ty,
                a.min(b) ^ a.max(b).clamp(2, 50), a.saturating_add(b), a.saturating_sub(b), a.abs_diff(b) as $ty,
                a.overflowing_add(b).1 as $ty + 2 * a.overflowing_sub(b).1 as $ty, a.wrapping_pow(bits),
                (a.count_ones() + b.count_zeros() / 2) as $ty, a.leading_zeros() as $ty, a.trailing_zeros() as $ty,
                a.rotate_left(b as u32), a.rotate_right(bits), a.reverse_bits(), a.swap_bytes(),
                (a as i8 as u64 >> 3 ^ a as u16 as u64 ^ (a as i64 >> 20) as u64) as $ty, a as f32 as $ty,
                a.saturating_mul(b), a.overflowing_mul(b).1 as $ty, a.max(0).isqrt(),
            ]
        });
    })*};
}

integers!(u8s: u8, i8s: i8, u16s: u16, i16s: i16, u32s: u32, i32s: i32, u64s: u64, i64s: i64);

fn idioms_that_drivers_find(device: &Device) {
    agree!(device, [1, 0x1234, 0xff80], |x: u16| -> [u16; 6] {
        let (big, wide) = (u16::from_be_bytes(x.to_le_bytes()), x as u32);
        let masked = ((wide & 0xff) << 8 | wide >> 8) as u16;
        [x << 8 | x >> 8, masked, x.rotate_left(8), x.rotate_right(8), big, x.wrapping_mul(256) + x / 256]
    });
    agree!(device, pairs(&[0, 1, 2, 33, 100, u64::MAX, u64::MAX / 3]), |[a, b]: [u64; 2]| -> [u64; 8] {
        let (floored, power) = (if a < b { 0 } else { a - b }, a.wrapping_pow(b as u32 % 64));
        let ((difference, has_borrowed), excess) = (a.overflowing_sub(b), if a > b { a } else { b } - b);
        [difference, a.saturating_add(b), floored, a.abs_diff(b), has_borrowed as u64, power, b.max(a) - a, excess]
    });
}

fn signs(device: &Device) {
    agree!(device, [-100, -1, 0, 1, 6, 64, 100, i32::MAX], |x: i32| -> [u32; 9] {
        let n = x.unsigned_abs();
        [
            (-x).cast_unsigned() ^ x.abs() as u32,
            (x.signum() + x.is_negative() as i32 * 4) as u32,
            n.div_ceil(3),
            n.next_multiple_of(8),
            n.next_power_of_two() + n.is_power_of_two() as u32,
            n.max(1).ilog2(),
            n.is_multiple_of(0) as u32 + 2 * n.is_multiple_of(4) as u32,
            ((x > 0) < (x > 5)) as u32 + 2 * ((x > 0) ^ (x > 5)) as u32,
            (x > 5).max(x < 0) as u32 + 2 * std::cmp::min(x > 0, x < 9) as u32 + 4 * (x > 0).clamp(x < 0, true) as u32,
        ]
    });
}

const FLOATS: [f64; 20] = [
    0.0,
    -0.0,
    0.4999999701976776,
    0.5,
    -0.5,
    1.0,
    -1.0,
    2.5,
    -3.75,
    127.9,
    -129.0,
    255.5,
    70000.0,
    2147483648.0,
    -2147483904.0,
    4294967296.0,
    1e19,
    -1e30,
    f64::INFINITY,
    f64::NAN,
];

fn casts_of_floats(device: &Device) {
    agree!(device, FLOATS, |x: f64| -> [[i64; 8]; 2] {
        let y = x as f32;
        [
            [
                x as u8 as _,
                x as i8 as _,
                x as u16 as _,
                x as i16 as _,
                x as u32 as _,
                x as i32 as _,
                x as u64 as _,
                x as _,
            ],
            [
                y as u8 as _,
                y as i8 as _,
                y as u16 as _,
                y as i16 as _,
                y as u32 as _,
                y as i32 as _,
                y as u64 as _,
                y.cast(),
            ],
        ]
    });
}

macro_rules! exact {
    ($device:ident: $ty:ident) => {
        agree!($device, pairs(&FLOATS.map(|x| x as $ty)), |[a, b]: [$ty; 2]| -> [$ty; 16] {
            let order =
                (a < b) as u8 + 2 * (a <= b) as u8 + 4 * (a >= b) as u8 + 8 * (a == b) as u8 + 16 * (a != b) as u8;
            let kind = a.is_nan() as u8 + 2 * a.is_finite() as u8 + 4 * a.is_infinite() as u8;
            let sign = if b.is_nan() { 1.0 } else { b };
            // Which of two zeros is the lesser is unspecified, and so is a zero's sign on Vulkan.
            let mut all = [
                a + b,
                a - b,
                a * 1.1 + b,
                -a,
                a.abs(),
                a.floor(),
                a.ceil(),
                a.round(),
                a.trunc().min(b),
                a.max(b),
                a.copysign(sign).signum(),
                a.clamp(-1.0, 2.0),
                $ty::from_bits(a.to_bits()),
                (order + 32 * kind) as $ty,
                if a < -1.0 {
                    -1.0
                } else if a > 2.0 {
                    2.0
                } else {
                    a
                },
                if a > b { b } else { a },
            ];
            for x in &mut all {
                *x = if *x == 0.0 { 0.0 } else { *x };
            }
            all
        });
    };
}

fn exact_singles(device: &Device) {
    exact!(device: f32);
}

fn exact_doubles(device: &Device) {
    exact!(device: f64);
}

fn assert_near(input: impl std::fmt::Debug, found: &[f64], expected: &[f64], tolerance: f64) {
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let is_near = found == expected || (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(is_near || found.is_nan() && expected.is_nan(), "result {at} for {input:?}: {found}, not {expected}");
    }
}

fn functions(device: &Device) {
    let results =
        both_ways!(device, pairs(&[-3.0, -0.75, 0.0, 0.0001, 0.5, 2.0, 2.75]), |[a, b]: [f32; 2]| -> [f32; 32] {
            let (size, unit, (sin, cos)) = (a.abs() + 0.25, a / 4.0, a.sin_cos());
            [
                a / 1.7,
                a % 1.25,
                a.rem_euclid(1.25),
                a.div_euclid(-1.25),
                a.fract(),
                a.mul_add(b, 1.0),
                size.recip(),
                size.sqrt(),
                a.cbrt(),
                a.hypot(b),
                a.powf(b),
                size.powi(b as i32 * 2),
                a.exp(),
                a.exp2(),
                a.exp_m1(),
                size.ln(),
                size.log2(),
                size.log10(),
                size.log(3.0),
                unit.ln_1p(),
                sin + a.sin(),
                cos + a.cos(),
                unit.tan(),
                unit.asin() + unit.acos() * 2.0,
                a.atan(),
                a.atan2(b),
                a.sinh() + a.cosh(),
                (a * 40.0).tanh(),
                a.asinh() + (size + 1.0).acosh(),
                unit.atanh(),
                a.to_degrees(),
                f32::to_radians(a) + b.round_ties_even(),
            ]
        });
    results
        .for_each(|(input, found, expected)| assert_near(input, &found.map(f64::from), &expected.map(f64::from), 1e-3));
}

fn double_functions(device: &Device) {
    #[kernel]
    fn wave(x: &mut [f64; 1]) {
        x[0] = x[0].sqrt().sin().exp();
    }
    let mut x = [2.0];
    let outcome = wave::launch(device, 1, &mut x);
    if device.kind() == DeviceKind::Vulkan {
        assert_eq!(assert_fails(outcome, ErrorKind::Unsupported, "cast to `f32`"), Some(line!() - 5));
    } else {
        assert_near(outcome.unwrap(), &x, &[2f64.sqrt().sin().exp()], 1e-14);
    }
}

fn halves(device: &Device) {
    #[kernel]
    fn scale(at: Invocation, factor: f16, all: &mut [f16]) {
        let x = all[at.index()];
        all[at.index()] =
            if x < f16::ZERO { -x } else { x * factor + f16::from_f32(x.to_f32().floor()) + 2u8.cast::<f16>() };
    }
    let mut all = [-1.5, 0.25, 3.5].map(f16::from_f32);
    scale::launch(device, 3, f16::from_f32(2.0), &mut all).unwrap();
    assert_eq!(all.map(f32::from), [1.5, 2.5, 12.0]);
    agree!(device, pairs(&[-0.1, 3.3, 1000.5, 60000.0].map(f16::from_f32)), |[a, b]: [f16; 2]| -> [f16; 3] {
        [a + b, a * b - a, a.max(b)]
    });
}

fn what_would_overflow(device: &Device) {
    #[kernel]
    fn overflow(most: i32, minus_one: i32, far: u32, size: usize, out: &mut [i64; 9]) {
        let least = most + 1;
        *out = [
            least as i64,
            (least / minus_one) as i64,
            (least % minus_one) as i64,
            -least as i64,
            (1 << far) as i64,
            (most as u8 * 3) as i64,
            (size + 1) as i64,
            (size == usize::MAX) as i64,
            (most + 1 > most) as i64,
        ];
    }
    let (mut out, least) = ([7; 9], i32::MIN.into());
    overflow::launch(device, 1, i32::MAX, -1, 33, usize::MAX, &mut out).unwrap();
    assert_eq!(out, [least, least, 0, least, 2, 253, 0, 1, 0]);
}

fn literals(device: &Device) {
    agree!(device, [3], |x: u8| -> [u64; 7] {
        let inferred = 1 << 40;
        let byte = 200;
        let (single, double) = (0.1, 0.1);
        [
            inferred,
            (byte + x) as u64,
            0xFFFF_FFFF as u32 as u64,
            -128i8 as u64,
            !0 as u16 as u64,
            f32::to_bits(single * 3.0) as u64,
            (double * 1e17) as u64,
        ]
    });
}
