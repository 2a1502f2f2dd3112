//! Structs, tuples, vectors and arrays, in variables, in constants and in buffers.

use scoria_kernel::{Data, Device, Element, Number, Vec2, Vec3, Vec4, device, f16, vec2, vec3, vec4};

on_each_device!(structs, layouts, vectors, constants, private_arrays, comparisons);

#[derive(Clone, Copy, Data)]
struct Counter {
    count: usize,
    is_on: bool,
    last: (u8, Pair<f32>),
}

#[derive(Clone, Copy, Data)]
struct Pair<T>(T, T);

#[device]
impl Counter {
    fn new(count: usize) -> Self {
        Self { is_on: count % 2 == 0, count, last: (1, Pair(0.5, 1.5)) }
    }

    fn bump(&mut self, by: usize) -> &mut Self {
        if self.is_on {
            self.count += by;
        }
        self
    }

    /// It has the name of a slice's method.
    fn len(&self) -> usize {
        self.count + self.last.0 as usize
    }

    fn choose<'a>(&self, both: &'a [u32; 2]) -> &'a u32 {
        &both[self.is_on as usize]
    }

    fn spent(mut self) -> Self {
        self.count = 0;
        self
    }
}

#[device]
impl<T: Number> Pair<T> {
    fn twice(value: T) -> Self {
        Self(value, value)
    }

    fn sum(self) -> T {
        self.0 + self.1
    }
}

impl Default for Counter {
    fn default() -> Self {
        Self::new(7)
    }
}

fn structs(device: &Device) {
    agree!(device, 0..2, |x: u32| -> [u32; 3] {
        [Counter::default().count as u32, Default::default(), *Counter::new(x as usize).choose(&[x + 5, 9])]
    });
    agree!(device, 0..4, |x: u32| -> [u32; 5] {
        let mut counter = Counter::new(x as usize);
        counter.bump(10).bump(100).last.1.1 += 2.0;
        let other = Counter { is_on: true, ..counter.spent() };
        let Counter { count, last: (_, Pair(_, second)), .. } = counter;
        [count as u32, other.len() as u32, second as u32, Pair::twice(x).sum(), other.last.1.sum() as u32]
    });
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Unaligned {
    id: u32,
    position: Vec3,
    color: Vec4<u8>,
    halves: [i16; 2],
    weight: f64,
    speed: Vec2,
    history: [[u8; 4]; 40],
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Aligned(Vec4, Vec2<i32>, u64);

fn layouts(device: &Device) {
    let inputs = (0..5).map(|n| Unaligned {
        id: n.into(),
        position: vec3(1.0, 2.0, n.into()),
        color: vec4(n, 2, 3, 4),
        halves: [-1, n.into()],
        weight: 0.1,
        speed: vec2(5.0, 6.0),
        history: std::array::from_fn(|at| [n, at as u8, 0, 1]),
    });
    agree!(device, inputs, |x: Unaligned| -> Unaligned {
        let mut y = Unaligned { weight: x.weight * 2.0, position: x.position * x.speed.y, ..x };
        y.history[x.id as usize][2] = x.color.x + x.history[39][1];
        y.color.w = x.halves[1] as u8;
        y
    });
    agree!(device, (0..3).map(|n| Aligned(Vec4::splat(1.5), vec2(n, -n), 1 << 40)), |x: Aligned| -> Aligned {
        Aligned(x.0 + 1.0, -x.1, x.2 + 1)
    });
}

fn vectors(device: &Device) {
    agree!(device, [vec3(2.0, -3.0, 6.0), vec3(0.0, 4.0, 0.0)], |v: Vec3| -> [Vec4; 5] {
        let mut w = 2.0 * v - Vec3::new(1.0, 2.0, 3.0) / 2.0;
        w *= v;
        w[v.x as usize] += 1.0;
        let Vec3 { x, z, .. } = -w;
        let whole = Vec2::new(v.y as i32, 7) * 3 % vec2(5, -4) / 1;
        [
            w.extend(v.length().round()),
            v.cross(w).extend(v.dot(w)),
            v.min(w).max(Vec3::ZERO - 9.0).abs().extend((v == w) as u8 as f32),
            vec4(x, z, whole.x as f32, whole.to_array()[1] as f32),
            Vec4::from_array([1.0, 2.0, 3.0, 4.0]).truncate().extend((v.normalize().y * 7.0).round()) + 0.5,
        ]
    });
}

const CUBE: [[[i16; 2]; 3]; 2] = [[[1, 2], [3, 4], [5, 6]], [[-1, -2], [-3, -4], [-5, -6]]];
const PRIMES: &[u32] = &[2, 3, 5, 7, 11];
static WEIGHTS: [Pair<f64>; 2] = [Pair(0.5, 0.25), Pair(8.0, 16.0)];
const CORNERS: [(Vec3, u8); 3] = [(vec3(1.0, 2.0, 3.0), 4), (vec3(5.0, 6.0, 7.0), 8), (Vec3::splat(9.0), 10)];
const START: Counter = Counter { count: 4, is_on: true, last: (9, Pair(1.0, 2.0)) };

const LIMITS: [(Vec3, f64, f16); 2] =
    [(vec3(f32::INFINITY, 1.5, f32::NAN), f64::NEG_INFINITY, f16::INFINITY), (Vec3::ZERO, 0.25, f16::ONE)];

fn constants(device: &Device) {
    agree!(device, 0..2, |x: u32| -> [f32; 5] {
        let (vector, double, half) = LIMITS[x as usize];
        [vector.x, vector.y, vector.z, double as f32, half.to_f32()]
    });
    agree!(device, 0..12, |x: u32| -> [i32; 6] {
        let (i, mut copy) = (x as usize, CUBE);
        copy[1][i % 3] = [0; 2];
        [
            CUBE[i / 6][i / 2 % 3][i % 2] as i32,
            PRIMES[i % PRIMES.len()] as i32,
            (WEIGHTS[i % 2].sum() * std::f64::consts::PI) as i32,
            START.len() as i32,
            CORNERS[i % 3].0[i / 4] as i32 * 100 + CORNERS[i % 3].1 as i32,
            (copy[1][1][0] + CUBE[1][1][0]).into(),
        ]
    });
}

fn private_arrays(device: &Device) {
    agree!(device, 0..24, |x: u32| -> [u32; 3] {
        let (i, mut block, mut long) = (x as usize, [[[[1u32; 2]; 3]; 2]; 2], [x + 1; 100]);
        block[i / 12][i / 6 % 2][i / 2 % 3][i % 2] = x;
        let plane = block[1];
        block[0] = plane;
        long[i * 4] = 0;
        let mut sum = 0;
        for plane in &block {
            for row in plane[i % 2] {
                sum = sum * 3 + row[0] + row[1];
            }
        }
        [sum, long.iter().sum(), long.clone()[4]]
    });
}

fn comparisons(device: &Device) {
    agree!(device, crate::support::pairs(&[[1.0, 2.0], [1.0, 3.0], [2.0, 0.0], [1.0, f32::NAN]]), |[a, b]: [[f32; 2];
                                                                                                       2]|
     -> [u8; 5] {
        [(a == b) as u8, (a != b) as u8, (a < b) as u8, (a >= b) as u8, ((a[0], true) > (b[0], false)) as u8]
    });
}
