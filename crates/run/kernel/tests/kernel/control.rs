//! Branches, loops, jumps, patterns, and the order in which things happen.

use scoria_kernel::{Device, Invocation, Number, Vec2, device, kernel, vec2};

on_each_device!(branches, loops, ranges, iterators, patterns, order_of_evaluation, scopes, helpers, hygiene);

fn branches(device: &Device) {
    const SEVEN: i32 = 7;
    agree!(device, -12..40, |x: i32| -> [i32; 6] {
        let sign = if x < 0 {
            -1
        } else if x == 0 {
            0
        } else {
            1
        };
        let class = match x {
            i32::MIN..=-10 => 0,
            -9..-1 | 30.. => 1,
            SEVEN => 2,
            n @ (1 | 2 | 3) if n % 2 == 1 => n * 100,
            n if n > 20 => return [n; 6],
            _ => 5,
        };
        let pair = match (x % 2 == 0, x % 3) {
            (true, 0) => 1,
            (false, rest) => rest,
            (_, _) => 9,
        };
        let chained = if let (0, half) = (x % 2, x / 2)
            && half > 2
            && let 3..=5 = half
        {
            half
        } else {
            -1
        };
        let 0..=15 = x else { return [sign, class, pair, chained, -1, -1] };
        let later;
        if matches!(x, 4 | 8 if x > 5) {
            later = 1
        } else {
            later = 2
        }
        [sign, class, pair, chained, later, cfg!(test) as i32]
    });
}

fn loops(device: &Device) {
    agree!(device, 0..40, |x: u32| -> [u32; 5] {
        let (mut n, mut steps) = (x + 1, 0);
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        let mut tries = 0;
        let found = 'search: loop {
            'rows: for a in 1..7 {
                for b in 1..7 {
                    tries += 1;
                    if b > a {
                        continue 'rows;
                    } else if a * b == x {
                        break 'search a * 10 + b;
                    } else if tries > 24 {
                        break 'rows;
                    } else if b == 4 {
                        break;
                    }
                }
            }
            break 99;
        };
        let block = 'block: {
            if x % 3 == 0 {
                break 'block 3;
            }
            for i in 0..x {
                if i == 17 {
                    return [steps, found, tries, 17, 0];
                }
            }
            4
        };
        let (mut state, mut odd) = ((x, true), 0);
        while let (left @ 1.., true) = state {
            state = (left - 1, left != 5);
            if left % 2 == 0 {
                continue;
            }
            odd += left;
        }
        [steps, found, tries, block, odd]
    });
}

#[device]
fn mix(hash: &mut u32, value: u32) {
    *hash = hash.wrapping_mul(31).wrapping_add(value).wrapping_add(1);
}

fn ranges(device: &Device) {
    agree!(device, crate::support::pairs(&[-7, -1, 0, 1, 2, 9]), |[a, b]: [i32; 2]| -> [u32; 8] {
        let mut all = [0; 8];
        for i in a..b {
            mix(&mut all[0], i as u32);
        }
        for i in (a..=b).rev().step_by(2) {
            mix(&mut all[1], i as u32);
        }
        for (n, i) in (a..b).step_by(3).rev().enumerate().skip(1) {
            mix(&mut all[2], i as u32 ^ n as u32);
        }
        for i in 250 - b.unsigned_abs() as u8..=u8::MAX {
            mix(&mut all[3], i as u32);
        }
        for i in (i32::MIN..=i32::MAX).rev().step_by(1 << 30) {
            mix(&mut all[4], i as u32);
        }
        for i in (a as i64) << 40.. {
            mix(&mut all[5], (i >> 20) as u32 ^ i as u32);
            if i & 3 == 3 {
                break;
            }
        }
        let (mut end, span) = (b, a..b);
        for mut i in 0..end {
            (end, i) = (end - 1, i + 5);
            mix(&mut all[6], (i + end) as u32);
        }
        all[7] = (span.contains(&1) as i32 + (a..=b).take(3).sum::<i32>() + span.end % 4) as u32;
        all[7] %= 1000;
        all
    });
}

fn iterators(device: &Device) {
    agree!(device, 0..6, |x: u32| -> [u32; 6] {
        let (mut a, b, mut all) = ([1, 2, 3, 4, x], [10, 20, 30], [0; 6]);
        for item in &mut a {
            *item += 1;
        }
        for (i, (left, &right)) in a.iter_mut().zip(&b).enumerate().rev() {
            *left *= right + i as u32;
        }
        for item in a {
            a[4] = 0;
            mix(&mut all[0], item);
        }
        for &item in a[x as usize % 5..].iter().skip(1).take(2) {
            mix(&mut all[1], item);
        }
        for (item, n) in b.into_iter().zip(x..) {
            mix(&mut all[2], item + n);
        }
        all[3] = a.iter().sum();
        all[4] = b.iter().copied().product();
        all[5] = a[..0].iter().sum();
        all
    });
}

fn patterns(device: &Device) {
    agree!(device, 0..6, |x: u32| -> [u32; 7] {
        let mut values = [x, 2, 3, 4, 5];
        let [first, .., last] = values;
        let ends = match &values[..x as usize] {
            [] => 0,
            [only] => *only,
            [2, _] => 100,
            [a, middle @ .., b] => a * b + middle.len() as u32 + middle.iter().sum::<u32>(),
        };
        let [ref mut head, ..] = values;
        *head += 7;
        let mut nested = (1, (x, 3.5f32), [true, false]);
        let (one, (two, _), [flag, _]) = &mut nested;
        (*one, *two, *flag) = (*two, *one, false);
        let (.., [flag, _]) = nested;
        let (mut a, mut b);
        [a, _, b] = [x, 0, 9];
        (a, b) = (b, a);
        let kind = match (nested.1.1, b"ab"[x as usize % 2]) {
            (3.5, b'a') => 1,
            (-1.0..4.0, _) => 2,
            _ => 3,
        };
        [first + last, ends, values[0], nested.0 * 10 + nested.1.0, flag as u32, a * 10 + b, kind]
    });
}

#[device]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}

#[device]
fn generic_update<T: Number>(all: &mut [T; 4], counter: &mut usize) {
    all[next(counter) % 4] += (next(counter) as u32).cast::<T>();
}

fn order_of_evaluation(device: &Device) {
    agree!(device, 0..4, |x: u32| -> [u32; 12] {
        let (mut n, mut a, mut generic, mut vectors) = (x as usize, [0; 4], [0u32; 4], [Vec2::<u32>::ZERO; 2]);
        a[next(&mut n) % 4] = next(&mut n);
        a[next(&mut n) % 4] += next(&mut n) * 10;
        vectors[next(&mut n) % 2] += vec2(next(&mut n) as u32, next(&mut n) as u32);
        generic_update(&mut generic, &mut n);
        let sum =
            n + {
                n = 100;
                n
            } + next(&mut n);
        let larger = n.max({
            n = 5;
            3
        });
        n += {
            n *= 2;
            1
        };
        let skipped = (x > 1 && next(&mut n) > 0, x > 2 || next(&mut n) > 0, (x > 5) & (next(&mut n) > 0));
        let last = n as u32 + skipped.0 as u32 * 100;
        let [a, b, c, d] = a;
        [
            a as u32,
            b as u32,
            c as u32,
            d as u32,
            vectors[0].x,
            vectors[1].y,
            generic[0],
            generic[1],
            generic[2],
            sum as u32,
            larger as u32,
            last,
        ]
    });
}

fn scopes(device: &Device) {
    const LIMIT: u32 = 3;
    agree!(device, 0..5, |x: u32| -> [u32; 4] {
        let y = x;
        let x = x as f32 * 1.5;
        let inner = {
            const LIMIT: u32 = 10;
            type Wide = u64;
            let x = x as Wide + LIMIT as Wide;
            x as u32
        };
        let mut copy = [y; 2];
        let kept = copy;
        copy[0] += const { LIMIT * 2 };
        for y in 0..2 {
            let mut fresh = [0; 40];
            fresh[y] += 1;
            copy[1] += fresh[0] + fresh[1];
        }
        [x as u32 + y, inner, kept[0] + copy[0], copy[1]]
    });
}

mod elsewhere {
    use scoria_kernel::{Data, Float, device};

    #[device]
    pub(super) fn polynomial<T: Float, const N: usize>(coefficients: [T; N], x: T) -> T {
        let mut sum = T::ZERO;
        for i in (0..N).rev() {
            sum = sum * x + coefficients[i];
        }
        sum
    }

    #[device]
    pub(super) fn exchange<T>(a: &mut T, b: &mut T)
    where
        T: Data,
    {
        (*a, *b) = (*b, *a);
    }

    #[device]
    pub(super) fn times<const FACTOR: i32>(x: i32) -> i32 {
        x * FACTOR
    }
}

fn helpers(device: &Device) {
    use elsewhere::{exchange as renamed, polynomial};
    agree!(device, -3..4, |x: i32| -> [f64; 3] {
        let (mut a, mut b) = (polynomial([1.0, 2.0, 3.0], x as f32), polynomial::<f32, 1>([0.5], 9.0));
        renamed(&mut a, &mut b);
        [a.into(), f64::from(b), polynomial([0.25, 1e30], self::elsewhere::times::<-3>(x) as f64)]
    });
}

/// The macro's `total` is not its caller's.
macro_rules! with_own_names {
    ($name:ident, $total:ident) => {
        #[kernel]
        fn $name(at: Invocation, out: &mut [u32]) {
            let mut $total = 1;
            let total = 20;
            $total += total;
            out[at.index()] = $total;
        }
    };
}

fn hygiene(device: &Device) {
    with_own_names!(hygienic, total);
    let mut out = [0];
    hygienic::launch(device, 1, &mut out).unwrap();
    assert_eq!(out, [21]);
}
