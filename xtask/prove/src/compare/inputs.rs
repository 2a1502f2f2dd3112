//! Seeded resources and stage inputs that fit what a module declares.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};
use scoria_cpu::{Address, Descriptor, Filter, Image, Place, Port, Resources, Sampler};
use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, ImageType, Module, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, Dim, ImageFormat, Op, StorageClass};

/// About how many bytes an array without a length gets, and how many descriptors.
const RUNTIME_BYTES: u32 = 1 << 15;
const RUNTIME_DESCRIPTORS: u32 = 8;
const MOST_BYTES: u32 = 1 << 22;

/// Seeds take turns among this many styles of input. In one, every integer is 0 or 1.
pub(crate) const STYLES: u64 = 6;
pub(crate) const ZEROS_AND_ONES: u64 = 3;

/// A scalar in a buffer: its byte offset and type.
pub(super) type Field = (u32, Scalar);

/// Resources, with the types that say how to compare them afterwards.
#[derive(Default)]
pub(super) struct Seeded {
    pub resources: Resources,
    pub buffer_fields: FxHashMap<(u32, u32), Vec<Field>>,
    pub addressed_fields: Vec<Vec<Field>>,
    pub image_scalars: FxHashMap<(u32, u32), Scalar>,
}

/// A number for `seed`'s style. Shaders use inputs as indices, divisors and arguments of `pow`, so the styles
/// run from varied to tame. Floats are whole numbers of eighths.
fn number(seed: u64, scalar: Scalar, random: u64) -> u64 {
    let (integers, eighths) = match seed % STYLES {
        0 => (0..8, -24..25),
        1 => (0..3, 1..8),
        2 => (1..3, 2..16),
        ZEROS_AND_ONES => (0..2, 1..40),
        4 => (0..1, 1..6),
        _ => (1..2, 4..7),
    };
    let within = |range: std::ops::Range<i64>| range.start + (random >> 8) as i64 % (range.end - range.start);
    match scalar {
        Scalar::Bool => random >> 8 & 1,
        _ if scalar.is_float() => scalar.encode(within(eighths) as f64 / 8.0),
        _ => within(integers) as u64,
    }
}

/// The value of a vertex's or a fragment's input. Floats vary smoothly over a quad.
pub(super) fn stage_input(seed: u64, invocation: usize, port: Port) -> u64 {
    let random = |salt: usize| Rng::with_seed(FxBuildHasher.hash_one((seed, port.place, salt))).u64(..) >> 1;
    let pixel = [invocation / 4 * 2 + invocation % 2, invocation / 2 % 2];
    match port.place {
        Place::BuiltIn { built_in: BuiltIn::FragCoord, component: axis @ (0 | 1) } => {
            port.scalar.encode(pixel[axis as usize] as f64 + 0.5)
        }
        Place::BuiltIn { built_in: BuiltIn::VertexIndex, .. } => invocation as u64,
        Place::BuiltIn { built_in: BuiltIn::HelperInvocation | BuiltIn::SampleId | BuiltIn::ViewIndex, .. } => 0,
        _ if port.scalar.is_float() => {
            let slope = (random(invocation + 1) >> 8) % 8;
            port.scalar.encode(
                port.scalar.decode(number(seed, port.scalar, random(invocation / 4 + 99))) + slope as f64 / 64.0,
            )
        }
        _ => number(seed, port.scalar, random(invocation / 4)),
    }
}

struct Seeder<'m> {
    module: &'m Module,
    seed: u64,
    rng: Rng,
    seeded: Seeded,
    /// The addressed buffer for each type that a buffer reference points to.
    pointees: Vec<Type>,
}

pub(super) fn seeded(module: &Module, seed: u64) -> Seeded {
    let mut seeder =
        Seeder { module, seed, rng: Rng::with_seed(seed), seeded: Seeded::default(), pointees: Vec::new() };
    module
        .globals
        .iter()
        .filter(|&&global| module[global].op == Op::Variable)
        .for_each(|&variable| seeder.variable(variable));
    while let Some(&pointee) = seeder.pointees.get(seeder.seeded.addressed_fields.len()) {
        let (mut bytes, fields) = seeder.buffer(pointee);
        // Room for pointer arithmetic.
        bytes.resize(bytes.len().max(1024), 0);
        seeder.seeded.resources.addressed.push(bytes);
        seeder.seeded.addressed_fields.push(fields);
    }
    seeder.seeded
}

impl Seeder<'_> {
    fn variable(&mut self, variable: Value) {
        let module = self.module;
        let TypeKind::Pointer { class, pointee, .. } = module[module[variable].ty] else { return };
        let number = |kind: Decoration| module.decoration(variable, kind).and_then(Decor::literal);
        let binding = (number(Decoration::DescriptorSet).unwrap_or(0), number(Decoration::Binding).unwrap_or(0));
        let element = module.strip_arrays(pointee);
        let count =
            if element == pointee { 1 } else { module.part_count(pointee).unwrap_or(RUNTIME_DESCRIPTORS).min(64) };
        if class == StorageClass::PushConstant {
            self.seeded.resources.push_constants = self.buffer(pointee).0;
        }
        if !matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant) {
            return;
        }
        let mut descriptors = self.seeded.resources.bindings.remove(&binding).unwrap_or_default();
        for index in 0..count as usize {
            let Some(new) = self.descriptor(element, binding) else { break };
            // Variables may share a binding: an image with a sampler, or blocks of different sizes.
            let merged = match (descriptors.get(index).cloned(), new) {
                (Some(Descriptor::Image(image)), Descriptor::Sampler(sampler))
                | (Some(Descriptor::Sampler(sampler)), Descriptor::Image(image)) => {
                    Descriptor::SampledImage(image, sampler)
                }
                (Some(Descriptor::Buffer(old)), Descriptor::Buffer(new)) if new.len() > old.len() => {
                    Descriptor::Buffer(new)
                }
                (Some(Descriptor::Image(_) | Descriptor::Sampler(_)), both @ Descriptor::SampledImage(..)) => both,
                (old, new) => old.unwrap_or(new),
            };
            descriptors.splice(index..descriptors.len().min(index + 1), [merged]);
        }
        self.seeded.resources.bindings.extend((!descriptors.is_empty()).then_some((binding, descriptors)));
    }

    fn descriptor(&mut self, ty: Type, binding: (u32, u32)) -> Option<Descriptor> {
        let [filter, mipmap] = [(); 2].map(|()| if self.rng.bool() { Filter::Linear } else { Filter::Nearest });
        let address = self.rng.choice([Address::Repeat, Address::MirroredRepeat, Address::ClampToEdge])?;
        let sampler = Sampler { filter, mipmap, address, ..Sampler::default() };
        Some(match self.module[ty] {
            TypeKind::Sampler => Descriptor::Sampler(sampler),
            TypeKind::Image(kind) => Descriptor::Image(self.image(kind, binding)?),
            TypeKind::SampledImage(image) => match self.descriptor(image, binding)? {
                Descriptor::Image(image) => Descriptor::SampledImage(image, sampler),
                _ => return None,
            },
            TypeKind::Struct(_) => {
                let (bytes, fields) = self.buffer(ty);
                self.seeded.buffer_fields.entry(binding).or_insert(fields);
                Descriptor::Buffer(bytes)
            }
            _ => return None,
        })
    }

    fn image(&mut self, kind: ImageType, binding: (u32, u32)) -> Option<Image> {
        let scalar = if self.module.as_scalar(kind.sampled_type)?.is_float() { Scalar::F32 } else { Scalar::U32 };
        let size = match kind.dim {
            Dim::Dim1D | Dim::Buffer => [1024, 1, 1],
            Dim::Dim3D => [16; 3],
            Dim::Cube => [16, 16, 1],
            _ if kind.arrayed || kind.multisampled => [32, 32, 1],
            _ => [64, 64, 1],
        };
        let layers = if kind.arrayed { 4 } else { 1 } * if kind.dim == Dim::Cube { 6 } else { 1 };
        let has_levels = kind.sampled == 1 && !kind.multisampled && kind.dim != Dim::Buffer;
        let format = if scalar == Scalar::F32 || kind.format != ImageFormat::Unknown {
            kind.format
        } else {
            ImageFormat::Unknown
        };
        let mut image =
            Image::new(size, layers, if has_levels { 4 } else { 1 }, if kind.multisampled { 4 } else { 1 }, format);
        let texels = (0..image.texels.len())
            .map(|_| image.quantize([(); 4].map(|()| number(self.seed, scalar, self.rng.u64(..) >> 1) as u32)));
        image.texels = texels.collect();
        self.seeded.image_scalars.insert(binding, scalar);
        Some(image)
    }

    fn buffer(&mut self, ty: Type) -> (Vec<u8>, Vec<Field>) {
        let mut values = Vec::new();
        self.fill(ty, &[], 0, &mut values);
        let end = |&((offset, scalar), _): &(Field, u64)| (offset + scalar.width().div_ceil(8)) as usize;
        let mut bytes = vec![0; values.iter().map(end).max().unwrap_or(0).next_multiple_of(16).max(16)];
        for value @ &((offset, _), bits) in &values {
            bytes[offset as usize..end(value)].copy_from_slice(&bits.to_le_bytes()[..end(value) - offset as usize]);
        }
        (bytes, values.into_iter().map(|(field, _)| field).collect())
    }

    /// `member` has the decorations of the member that `ty` is in.
    fn fill(&mut self, ty: Type, member: &[Decor], offset: u32, values: &mut Vec<(Field, u64)>) {
        let (module, literal) =
            (self.module, |list: &[Decor], kind: Decoration| Decor::find(list, kind).and_then(Decor::literal));
        let scalar_bytes = |ty: Type| module.lanes(ty).map_or(4, |(scalar, _)| scalar.width().div_ceil(8));
        let matrix_stride = literal(member, Decoration::MatrixStride);
        let row_stride = matrix_stride.filter(|_| Decor::find(member, Decoration::RowMajor).is_some());
        let (part, count, stride) = match module[ty] {
            _ if offset > MOST_BYTES => return,
            TypeKind::Scalar(scalar) => {
                return values.push(((offset, scalar), number(self.seed, scalar, self.rng.u64(..) >> 1)));
            }
            TypeKind::Pointer { pointee, .. } => {
                let known = self.pointees.iter().position(|&known| known == pointee);
                self.pointees.extend(known.is_none().then_some(pointee));
                return values
                    .push(((offset, Scalar::U64), Resources::address_of(known.unwrap_or(self.pointees.len() - 1))));
            }
            TypeKind::Struct(id) => {
                for member in &module[id].members {
                    self.fill(
                        member.ty,
                        &member.decorations,
                        offset.saturating_add(literal(&member.decorations, Decoration::Offset).unwrap_or(0)),
                        values,
                    );
                }
                return;
            }
            TypeKind::Vector { element, count } => (element, count, row_stride.unwrap_or(scalar_bytes(ty))),
            TypeKind::Matrix { column, count } => {
                (column, count, if row_stride.is_some() { scalar_bytes(column) } else { matrix_stride.unwrap_or(0) })
            }
            TypeKind::Array { element, stride: Some(stride), .. } => {
                (element, module.part_count(ty).unwrap_or(0), stride)
            }
            TypeKind::RuntimeArray { element, stride: Some(stride) } => {
                (element, (RUNTIME_BYTES / stride.max(1)).max(64), stride)
            }
            _ => return,
        };
        (0..count.min(MOST_BYTES))
            .for_each(|index| self.fill(part, member, offset.saturating_add(index.saturating_mul(stride)), values));
    }
}
