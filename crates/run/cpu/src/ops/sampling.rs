//! Filtering, as Vulkan's chapter on image operations describes it, without anisotropy.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::{Address, Filter, Image, Sampler};

pub(super) type Texel = [u32; 4];

/// One look-up in an image.
pub(super) struct Lookup<'a> {
    pub image: &'a Image,
    pub words: &'a [AtomicU32],
    pub sampler: Sampler,
    /// How many coordinates a texel has. A cube's faces have two.
    pub axes: usize,
    pub is_cube: bool,
    pub is_integer: bool,
    /// From 0 to 1 across the image; for a cube, a direction.
    pub point: [f32; 3],
    pub layer: f32,
    pub offset: [i32; 3],
    pub reference: Option<f32>,
}

/// An axis of the direction, and its sign.
type Along = (usize, f32);

/// For each face: the major axis, and what the face's s and t run along.
const FACES: [(usize, Along, Along); 6] = [
    (0, (2, -1.0), (1, -1.0)),
    (0, (2, 1.0), (1, -1.0)),
    (1, (0, 1.0), (2, 1.0)),
    (1, (0, 1.0), (2, -1.0)),
    (2, (0, 1.0), (1, -1.0)),
    (2, (0, -1.0), (1, -1.0)),
];

fn face_of(direction: [f32; 3]) -> usize {
    let [x, y, z] = direction.map(f32::abs);
    let major = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    major * 2 + usize::from(direction[major] < 0.0)
}

fn on_face(face: usize, direction: [f32; 3]) -> [f32; 3] {
    let (major, s, t) = FACES[face];
    let [s, t] = [s, t].map(|(axis, sign)| 0.5 * sign * direction[axis] / direction[major].abs() + 0.5);
    [s, t, 0.0]
}

impl Lookup<'_> {
    /// The level of detail for these changes of `point` to the right and down.
    pub(super) fn level_of_detail(&self, gradients: [[f32; 3]; 2]) -> f32 {
        let scale = |change: [f32; 3]| {
            let change = if self.is_cube { self.change_on_face(change) } else { change };
            (0..self.axes).map(|axis| (change[axis] * self.image.size[axis] as f32).powi(2)).sum::<f32>()
        };
        0.5 * libm::log2f(scale(gradients[0]).max(scale(gradients[1])))
    }

    fn change_on_face(&self, change: [f32; 3]) -> [f32; 3] {
        let (major, s, t) = FACES[face_of(self.point)];
        let [s, t] = [s, t].map(|(axis, _)| {
            0.5 * (change[axis] * self.point[major] - self.point[axis] * change[major]) / self.point[major].powi(2)
        });
        [s, t, 0.0]
    }

    /// The level that `lod` selects. It has a fraction only where two levels are blended.
    pub(super) fn level(&self, lod: f32) -> f32 {
        let level = lod.max(0.0).min((self.image.levels - 1) as f32);
        if self.sampler.mipmap == Filter::Nearest || self.is_integer { (level + 0.5).ceil() - 1.0 } else { level }
    }

    pub(super) fn sample(&self, lod: f32) -> Texel {
        let level = self.level(lod);
        let nearer = self.filter(level as u32);
        if level.fract() == 0.0 {
            nearer
        } else {
            blend([(nearer, 1.0 - level.fract()), (self.filter(level as u32 + 1), level.fract())].into_iter())
        }
    }

    /// The face, and the point in texels of `level` less `shift`.
    fn position(&self, level: u32, shift: f32) -> (usize, [f32; 3]) {
        let face = if self.is_cube { face_of(self.point) } else { 0 };
        let (point, size) =
            (if self.is_cube { on_face(face, self.point) } else { self.point }, self.image.level_size(level));
        (
            face,
            [0, 1, 2].map(|axis| {
                if axis < self.axes { point[axis] * size[axis] as f32 + self.offset[axis] as f32 - shift } else { 0.0 }
            }),
        )
    }

    fn filter(&self, level: u32) -> Texel {
        let is_nearest = self.sampler.filter == Filter::Nearest || self.is_integer;
        let (face, position) = self.position(level, if is_nearest { 0.0 } else { 0.5 });
        let corner = position.map(|at| at.floor() as i32);
        if is_nearest {
            let last = self.image.level_size(level)[0] as i32 - 1;
            return self.texel(face, if self.is_cube { corner.map(|at| at.clamp(0, last)) } else { corner }, level);
        }
        blend((0..1 << self.axes).map(|sides: i32| {
            let weight = |axis: usize| {
                (1 - (sides >> axis & 1)) as f32
                    + (2 * (sides >> axis & 1) - 1) as f32 * (position[axis] - position[axis].floor())
            };
            (
                self.texel(face, [0, 1, 2].map(|axis| corner[axis].saturating_add(sides >> axis & 1)), level),
                (0..self.axes).map(weight).product(),
            )
        }))
    }

    /// One channel of the texel at `corner` of the four that linear filtering would blend.
    pub(super) fn gather(&self, corner: usize, channel: usize) -> u32 {
        let (face, position) = self.position(0, 0.5);
        let step = [[0, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 0]][corner];
        self.texel(face, [0, 1, 2].map(|axis| (position[axis].floor() as i32).saturating_add(step[axis])), 0)[channel]
    }

    /// A texel after wrapping and comparing.
    fn texel(&self, face: usize, at: [i32; 3], level: u32) -> Texel {
        let size = self.image.level_size(level).map(|side| side as i32);
        let texel = if self.is_cube {
            self.cube_texel(face, at, size[0], level)
        } else {
            let wrap = |axis: usize| match (self.sampler.address, at[axis], size[axis]) {
                (Address::Repeat, at, size) => at.rem_euclid(size),
                (Address::MirroredRepeat, at, size) => {
                    at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size))
                }
                (Address::ClampToEdge, at, size) => at.clamp(0, size - 1),
                (Address::ClampToBorder, at, _) => at,
            };
            self.fetch(0, [0, 1, 2].map(wrap), level)
        };
        let Some(reference) = self.reference else { return texel };
        let outcome = reference.partial_cmp(&f32::from_bits(texel[0])).map_or(0, |order| 1 << (order as i32 + 1));
        [f32::from(u8::from(self.sampler.compare as u32 & outcome != 0)).to_bits(); 4]
    }

    /// Past a face's edge lies the next face. At a corner there is none, and the three that meet are averaged.
    fn cube_texel(&self, face: usize, [x, y, _]: [i32; 3], size: i32, level: u32) -> Texel {
        let [inside_x, inside_y] = [x, y].map(|at| at.clamp(0, size - 1));
        if inside_x != x && inside_y != y {
            let around = [[inside_x, inside_y, 0], [x, inside_y, 0], [inside_x, y, 0]]
                .map(|at| self.cube_texel(face, at, size, level));
            return if self.is_integer { around[0] } else { blend(around.into_iter().map(|texel| (texel, 1.0 / 3.0))) };
        }
        let (_, s, t) = FACES[face];
        let mut direction = [if face.is_multiple_of(2) { 1.0 } else { -1.0 }; 3];
        for ((axis, sign), at) in [(s, x), (t, y)] {
            // Just over the edge, so that the other coordinate stays on its texel.
            direction[axis] = sign * ((2.0 * at as f32 + 1.0) / size as f32 - 1.0).clamp(-1.000_01, 1.000_01);
        }
        let face = face_of(direction);
        self.fetch(
            face as u32,
            on_face(face, direction).map(|at| ((at * size as f32) as i32).clamp(0, size - 1)),
            level,
        )
    }

    fn fetch(&self, face: u32, at: [i32; 3], level: u32) -> Texel {
        let faces = if self.is_cube { 6 } else { 1 };
        let layer =
            (self.layer.round_ties_even() as u32).min((self.image.layers / faces).saturating_sub(1)) * faces + face;
        self.image
            .texel_index(at, layer, level, 0)
            .map_or([0; 4], |index| [0, 1, 2, 3].map(|channel| self.words[index * 4 + channel].load(Relaxed)))
    }
}

fn blend(texels: impl Iterator<Item = (Texel, f32)>) -> Texel {
    let add = |sum: [f32; 4], (texel, weight): (Texel, f32)| {
        [0, 1, 2, 3].map(|channel| sum[channel] + f32::from_bits(texel[channel]) * weight)
    };
    texels.fold([0.0; 4], add).map(|sum| if sum.is_nan() { f32::NAN.to_bits() } else { sum.to_bits() })
}
