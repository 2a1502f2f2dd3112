//! The operations that mix the components of vectors and matrices: products, geometry and packing.

use scoria_spirv::{GlslStd450 as G, Op};
use smallvec::{SmallVec, smallvec};

use super::Scalar;

/// The components of a scalar, vector or matrix as bits, column after column.
pub type Components = SmallVec<[u64; 16]>;

/// A float scalar, vector or matrix. A vector is one column.
#[derive(Clone, Debug)]
pub struct Grid {
    rows: usize,
    cells: SmallVec<[f64; 16]>,
}

impl Grid {
    pub fn decode(ty: Scalar, rows: usize, components: &[u64]) -> Self {
        Self { rows: rows.max(1), cells: components.iter().map(|&bits| ty.decode(bits)).collect() }
    }

    pub fn encode(&self, ty: Scalar) -> Components {
        self.cells.iter().map(|&cell| ty.encode(cell)).collect()
    }

    fn from_fn(columns: usize, rows: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        Self { rows, cells: (0..columns * rows).map(|index| cell(index / rows, index % rows)).collect() }
    }

    fn scalar(value: f64) -> Self {
        Self { rows: 1, cells: smallvec![value] }
    }

    fn columns(&self) -> usize {
        self.cells.len() / self.rows
    }

    /// Shapes that do not fit, which only an invalid module has, give NaN.
    fn at(&self, column: usize, row: usize) -> f64 {
        self.cells.get(column * self.rows + row).copied().unwrap_or(f64::NAN)
    }

    fn transpose(&self) -> Self {
        Self::from_fn(self.rows, self.columns(), |column, row| self.at(row, column))
    }

    fn times(&self, other: &Self) -> Self {
        let cell = |column, row| (0..other.rows).map(|k| self.at(k, row) * other.at(column, k)).sum();
        Self::from_fn(other.columns(), self.rows, cell)
    }

    fn scaled(&self, factor: f64) -> Self {
        Self { rows: self.rows, cells: self.cells.iter().map(|cell| cell * factor).collect() }
    }

    fn minus(&self, other: &Self) -> Self {
        Self::from_fn(1, self.rows, |_, row| self.at(0, row) - other.at(0, row))
    }

    fn dot(&self, other: &Self) -> f64 {
        self.cells.iter().zip(&other.cells).map(|(a, b)| a * b).sum()
    }

    fn length(&self) -> f64 {
        self.dot(self).sqrt()
    }

    fn cofactor(&self, column: usize, row: usize) -> f64 {
        let size = self.rows - 1;
        let minor = Self::from_fn(size, size, |c, r| self.at(c + usize::from(c >= column), r + usize::from(r >= row)));
        if (column + row).is_multiple_of(2) { minor.determinant() } else { -minor.determinant() }
    }

    fn determinant(&self) -> f64 {
        if self.rows == 0 { 1.0 } else { (0..self.rows).map(|row| self.at(0, row) * self.cofactor(0, row)).sum() }
    }
}

/// The products of vectors and matrices, and `Transpose`.
pub fn product(op: Op, args: &[Grid]) -> Option<Grid> {
    Some(match (op, args) {
        (Op::Dot, [a, b]) => Grid::scalar(a.dot(b)),
        (Op::VectorTimesScalar | Op::MatrixTimesScalar, [a, b]) => a.scaled(b.at(0, 0)),
        (Op::MatrixTimesVector | Op::MatrixTimesMatrix, [a, b]) => a.times(b),
        (Op::VectorTimesMatrix, [a, b]) => b.transpose().times(a),
        (Op::OuterProduct, [a, b]) => a.times(&b.transpose()),
        (Op::Transpose, [a]) => a.transpose(),
        _ => return None,
    })
}

/// The geometric and matrix instructions of `GLSL.std.450`.
pub fn geometry(inst: G, args: &[Grid]) -> Option<Grid> {
    Some(match (inst, args) {
        (G::Length, [x]) => Grid::scalar(x.length()),
        (G::Distance, [a, b]) => Grid::scalar(a.minus(b).length()),
        (G::Normalize, [x]) => Grid::from_fn(1, x.rows, |_, row| x.at(0, row) / x.length()),
        (G::Cross, [a, b]) => Grid::from_fn(1, 3, |_, row| {
            let (next, last) = ((row + 1) % 3, (row + 2) % 3);
            a.at(0, next) * b.at(0, last) - b.at(0, next) * a.at(0, last)
        }),
        (G::FaceForward, [n, incident, reference]) => n.scaled(if reference.dot(incident) < 0.0 { 1.0 } else { -1.0 }),
        (G::Reflect, [incident, n]) => incident.minus(&n.scaled(2.0 * n.dot(incident))),
        (G::Refract, [incident, n, eta]) => {
            let (eta, cosine) = (eta.at(0, 0), n.dot(incident));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if k < 0.0 {
                Grid::from_fn(1, n.rows, |_, _| 0.0)
            } else {
                incident.scaled(eta).minus(&n.scaled(eta * cosine + k.sqrt()))
            }
        }
        (G::Determinant, [m]) if m.rows <= 4 => Grid::scalar(m.determinant()),
        (G::MatrixInverse, [m]) if m.rows <= 4 => {
            let determinant = m.determinant();
            Grid::from_fn(m.rows, m.rows, |column, row| m.cofactor(row, column) / determinant)
        }
        _ => return None,
    })
}

/// Each packing instruction, its inverse, and the type of one packed field.
const PACKINGS: [(G, G, Scalar); 5] = [
    (G::PackSnorm4x8, G::UnpackSnorm4x8, Scalar::I8),
    (G::PackUnorm4x8, G::UnpackUnorm4x8, Scalar::U8),
    (G::PackSnorm2x16, G::UnpackSnorm2x16, Scalar::I16),
    (G::PackUnorm2x16, G::UnpackUnorm2x16, Scalar::U16),
    (G::PackHalf2x16, G::UnpackHalf2x16, Scalar::F16),
];

/// The `Pack…` and `Unpack…` instructions of `GLSL.std.450`.
pub fn packing(inst: G, components: &[u64]) -> Option<Components> {
    match inst {
        G::PackDouble2x32 => return Some(bitcast(Scalar::U32, Scalar::F64, components)),
        G::UnpackDouble2x32 => return Some(bitcast(Scalar::F64, Scalar::U32, components)),
        _ => {}
    }
    let &(pack, _, field) = PACKINGS.iter().find(|(pack, unpack, _)| inst == *pack || inst == *unpack)?;
    if inst == pack {
        let fields: Components = components.iter().map(|&bits| field.normalized(Scalar::F32.decode(bits))).collect();
        Some(bitcast(field, Scalar::U32, &fields))
    } else {
        let fields = bitcast(Scalar::U32, field, components);
        Some(fields.iter().map(|&bits| Scalar::F32.encode(field.denormalized(bits))).collect())
    }
}

/// `OpBitcast`: the same bits cut into other components, lowest first.
pub fn bitcast(from: Scalar, to: Scalar, components: &[u64]) -> Components {
    let (from_width, to_width) = (from.width(), to.width());
    if from_width >= to_width {
        let pieces = |bits: u64| (0..from_width / to_width).map(move |piece| to.truncate(bits >> (piece * to_width)));
        components.iter().copied().flat_map(pieces).collect()
    } else {
        let join = |pieces: &[u64]| pieces.iter().rev().fold(0, |whole, piece| whole << from_width | piece);
        components.chunks((to_width / from_width) as usize).map(join).collect()
    }
}

impl Scalar {
    /// `value` as a normalized integer of this type, or as this float.
    pub fn normalized(self, value: f64) -> u64 {
        if self.is_float() {
            return self.encode(value);
        }
        let lowest = if self.is_signed() { -1.0 } else { 0.0 };
        self.truncate((value.clamp(lowest, 1.0) * self.normalized_one()).round_ties_even() as i64 as u64)
    }

    /// The inverse of [`Scalar::normalized`].
    pub fn denormalized(self, bits: u64) -> f64 {
        match (self.is_float(), self.is_signed()) {
            (true, _) => self.decode(bits),
            (_, true) => (self.sign_extend(bits) as f64 / self.normalized_one()).max(-1.0),
            (_, false) => bits as f64 / self.normalized_one(),
        }
    }

    fn normalized_one(self) -> f64 {
        (self.mask() >> u32::from(self.is_signed())) as f64
    }
}
