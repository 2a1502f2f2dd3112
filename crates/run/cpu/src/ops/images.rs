//! The image instructions: their operands, queries, and accesses to single texels.

use scoria_ir::eval::Scalar;
use scoria_ir::{ImageType, Type, TypeKind, Value};
use scoria_spirv::{Dim, ImageOperands, Op};

use super::sampling::Lookup;
use crate::compile::{Compiled, Compiler, Pointer, Reg, Regs};
use crate::machine::{Machine, Poison};
use crate::{Image, Kind};

/// The registers of an image instruction. Floats and integers are all 32 bits wide.
#[derive(Clone, Default)]
struct Access {
    /// The image, then the sampler if there is one.
    handles: Regs,
    axes: usize,
    is_cube: bool,
    is_arrayed: bool,
    coordinate: Regs,
    reference: Option<Reg>,
    bias: Option<Reg>,
    lod: Option<Reg>,
    least_lod: Option<Reg>,
    sample: Option<Reg>,
    /// To the right, then down.
    gradients: Regs,
    /// One offset, or a gather's four.
    offsets: Regs,
}

impl Access {
    fn poison(&self, machine: &Machine<'_>, lane: usize) -> Poison {
        let singles: Regs =
            [self.reference, self.bias, self.lod, self.least_lod, self.sample].into_iter().flatten().collect();
        [&self.handles, &self.coordinate, &self.gradients, &self.offsets, &singles]
            .map(|regs| machine.poison_of(regs, lane))
            .into_iter()
            .max()
            .unwrap_or_default()
    }

    fn image<'a>(&self, machine: &Machine<'a>, lane: usize) -> Option<(u32, &'a Image)> {
        let object = machine.word(self.handles[0].low, lane);
        Some((object, machine.program.objects.get(object as usize)?.image.as_ref()?))
    }

    /// The object and byte offset of the texel that integer coordinates name. A cube's third is its layer.
    fn texel(&self, machine: &Machine<'_>, lane: usize) -> Option<(u32, u32)> {
        let (object, image) = self.image(machine, lane)?;
        let word = |reg: Option<&Reg>| reg.map_or(0, |reg| machine.word(reg.low, lane));
        let at = [0, 1, 2].map(|axis| {
            if axis < self.axes {
                word(self.coordinate.get(axis)).wrapping_add(word(self.offsets.get(axis))) as i32
            } else {
                0
            }
        });
        let layer = word(self.coordinate.get(self.axes).filter(|_| self.is_arrayed || self.is_cube));
        Some((
            object,
            u32::try_from(image.texel_index(at, layer, word(self.lod.as_ref()), word(self.sample.as_ref()))? * 16)
                .ok()?,
        ))
    }

    /// The look-up, and its level of detail.
    fn lookup<'a>(&self, machine: &Machine<'a>, lane: usize, is_integer: bool) -> Option<(Lookup<'a>, f32)> {
        let float = |reg: &Reg| f32::from_bits(machine.word(reg.low, lane));
        let count = self.axes + usize::from(self.is_cube);
        let vector = |regs: &[Reg]| [0, 1, 2].map(|axis| regs.get(axis).filter(|_| axis < count).map_or(0.0, float));
        let (object, image) = self.image(machine, lane)?;
        let lookup = Lookup {
            image,
            words: machine.memory.objects[object as usize].words,
            sampler: *machine.program.samplers.get(machine.word(self.handles.get(1)?.low, lane) as usize)?,
            axes: self.axes,
            is_cube: self.is_cube,
            is_integer,
            point: vector(&self.coordinate),
            layer: self.coordinate.get(count).filter(|_| self.is_arrayed).map_or(0.0, float),
            offset: self.offset(machine, lane, 0),
            reference: self.reference.as_ref().map(float),
        };
        let (right, down) = self.gradients.split_at(self.gradients.len() / 2);
        let lod = self.lod.as_ref().map_or_else(|| lookup.level_of_detail([vector(right), vector(down)]), float)
            + self.bias.as_ref().map_or(0.0, float);
        Some((lookup, self.least_lod.as_ref().map_or(lod, |least| lod.max(float(least)))))
    }

    fn offset(&self, machine: &Machine<'_>, lane: usize, corner: usize) -> [i32; 3] {
        let start = if self.offsets.len() > self.axes { corner * self.axes } else { 0 };
        [0, 1, 2].map(|axis| {
            self.offsets
                .get(start + axis)
                .filter(|_| axis < self.axes)
                .map_or(0, |reg| machine.word(reg.low, lane) as i32)
        })
    }
}

const DREF: [Op; 5] = [
    Op::ImageSampleDrefImplicitLod,
    Op::ImageSampleDrefExplicitLod,
    Op::ImageSampleProjDrefImplicitLod,
    Op::ImageSampleProjDrefExplicitLod,
    Op::ImageDrefGather,
];
const PROJECTIVE: [Op; 4] = [
    Op::ImageSampleProjImplicitLod,
    Op::ImageSampleProjExplicitLod,
    Op::ImageSampleProjDrefImplicitLod,
    Op::ImageSampleProjDrefExplicitLod,
];

impl Compiler<'_> {
    pub(super) fn image(&mut self, inst: Value) -> Compiled<Regs> {
        let (module, op) = (self.module, self.module[inst].op);
        match op {
            Op::SampledImage => return self.concatenation(module.value_operands(inst)),
            Op::Image => return Ok([self.reg_at(inst, 0)?].into_iter().collect()),
            _ => {}
        }
        let (mut access, kind) = self.image_access(inst)?;
        let is_integer = module.as_scalar(kind.sampled_type).is_some_and(Scalar::is_int);
        let words = match op {
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                self.query(op, access)
            }
            Op::ImageFetch | Op::ImageRead => self.read_texel(access),
            Op::ImageWrite => return self.widened(self.arg(inst, 2)?).map(|texel| self.write_texel(access, texel)),
            Op::ImageTexelPointer => return Ok(self.texel_pointer(access)),
            Op::ImageGather | Op::ImageDrefGather => {
                let channel =
                    if op == Op::ImageGather { module.as_u32(self.arg(inst, 2)?).unwrap_or(0) as usize % 4 } else { 0 };
                self.image_step(access, move |access, machine, lane| {
                    let (mut lookup, _) = access.lookup(machine, lane, is_integer)?;
                    Some([0, 1, 2, 3].map(|corner| {
                        lookup.offset = access.offset(machine, lane, corner);
                        lookup.gather(if access.offsets.len() > access.axes { 3 } else { corner }, channel)
                    }))
                })
            }
            _ if op == Op::ImageQueryLod
                || (Op::ImageSampleImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&op) =>
            {
                self.prepare_sampling(op, &mut access)?;
                self.image_step(access, move |access, machine, lane| {
                    let (lookup, lod) = access.lookup(machine, lane, is_integer)?;
                    Some(if op == Op::ImageQueryLod {
                        [lookup.level(lod), lod, 0.0, 0.0].map(f32::to_bits)
                    } else {
                        lookup.sample(lod)
                    })
                })
            }
            _ => return Err(self.unsupported(op)),
        };
        let (scalar, count) = self.shape(module[inst].ty)?;
        Ok(words
            .into_iter()
            .take(count)
            .map(|word| self.resized(word, if scalar.is_float() { Scalar::F32 } else { Scalar::U32 }, scalar))
            .collect())
    }

    fn resized(&mut self, reg: Reg, from: Scalar, to: Scalar) -> Reg {
        let op = [(from.is_float(), Op::FConvert), (from.is_signed(), Op::SConvert)]
            .into_iter()
            .find(|row| row.0)
            .map_or(Op::UConvert, |row| row.1);
        if from.width() == to.width() { reg } else { self.unary(op, from, to, reg) }
    }

    /// An operand with 32 bits in each component.
    fn widened(&mut self, value: Value) -> Compiled<Regs> {
        let from = self.shape(self.module.strip_arrays(self.module[value].ty))?.0;
        Ok(self
            .data(value)?
            .into_iter()
            .map(|reg| self.resized(reg, from, if from.is_float() { Scalar::F32 } else { Scalar::U32 }))
            .collect())
    }

    fn image_access(&mut self, inst: Value) -> Compiled<(Access, ImageType)> {
        let (module, op, first) = (self.module, self.module[inst].op, self.arg(inst, 0)?);
        let (ty, handles) = match module.pointee(module[first].ty) {
            Some(ty) => (ty, self.pointer(first).and_then(|pointer| self.load(pointer, ty))?),
            None => (module[first].ty, self.data(first)?),
        };
        let TypeKind::Image(kind) = module[if let TypeKind::SampledImage(image) = module[ty] { image } else { ty }]
        else {
            return Err(self.unsupported(op));
        };
        let axes = match kind.dim {
            _ if module.as_scalar(kind.sampled_type).is_some_and(|scalar| scalar.width() > 32) => {
                return Err(self.unsupported("64-bit images"));
            }
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim2D | Dim::Cube | Dim::SubpassData => 2,
            Dim::Dim3D => 3,
            dim => return Err(self.unsupported(format_args!("images of dimension {dim}"))),
        };
        self.subject = "an image".to_owned();
        let mut access =
            Access { handles, axes, is_cube: kind.dim == Dim::Cube, is_arrayed: kind.arrayed, ..Access::default() };
        let mut next = module.operands(inst)[1..]
            .iter()
            .map_while(|operand| operand.value())
            .map(|value| self.widened(value))
            .collect::<Compiled<Vec<Regs>>>()?
            .into_iter();
        access.coordinate = next.next().unwrap_or_default();
        let third = next.next().and_then(|regs| regs.first().copied());
        (access.reference, access.sample) =
            (third.filter(|_| DREF.contains(&op)), third.filter(|_| op == Op::ImageTexelPointer));
        if kind.dim == Dim::SubpassData {
            let position = self.fragment_position();
            access.coordinate = self.load(position, Type::F32)?;
            access.coordinate.extend(self.load(Pointer { displacement: 4, ..position }, Type::F32)?);
            access
                .coordinate
                .iter_mut()
                .for_each(|reg| *reg = self.unary(Op::ConvertFToS, Scalar::F32, Scalar::I32, *reg));
        }
        self.image_operands(inst, &mut access).map(|()| (access, kind))
    }

    fn image_operands(&mut self, inst: Value, access: &mut Access) -> Compiled<()> {
        let mut rest = self.module.operands(inst).iter().skip_while(|operand| operand.literal().is_none());
        let mask = ImageOperands(rest.next().and_then(|mask| mask.literal()).unwrap_or(0));
        for bit in mask.bits() {
            let mut regs = Regs::new();
            for value in rest
                .by_ref()
                .take(bit.info().map_or(0, |info| info.operands().len()))
                .filter_map(|operand| operand.value())
            {
                regs.extend(self.widened(value)?);
            }
            match bit {
                ImageOperands::Bias => access.bias = regs.pop(),
                ImageOperands::Lod => access.lod = regs.pop(),
                ImageOperands::MinLod => access.least_lod = regs.pop(),
                ImageOperands::Sample => access.sample = regs.pop(),
                ImageOperands::Grad => access.gradients = regs,
                ImageOperands::ConstOffset
                | ImageOperands::Offset
                | ImageOperands::ConstOffsets
                | ImageOperands::Offsets => access.offsets = regs,
                // The rest are about ordering and caching, or repeat what the type says.
                _ => {}
            }
        }
        Ok(())
    }

    /// Divides a projective coordinate, and takes the derivatives where nothing else gives the level.
    fn prepare_sampling(&mut self, op: Op, access: &mut Access) -> Compiled<()> {
        if let Some(&divisor) = access.coordinate.get(access.axes).filter(|_| PROJECTIVE.contains(&op)) {
            access.coordinate.truncate(access.axes);
            for reg in access.coordinate.iter_mut().chain(&mut access.reference) {
                *reg = self.binary(Op::FDiv, Scalar::F32, Scalar::F32, *reg, divisor);
            }
        }
        // What lies beyond is allowed but unused, and may be undefined.
        let count = access.axes + usize::from(access.is_cube);
        access.coordinate.truncate(count + usize::from(access.is_arrayed));
        for axis in
            [1, 2].into_iter().filter(|_| access.lod.is_none()).skip(if access.gradients.is_empty() { 0 } else { 2 })
        {
            let changes =
                self.differences(&access.coordinate[..count.min(access.coordinate.len())], Scalar::F32, axis, true)?;
            access.gradients.extend(changes);
        }
        Ok(())
    }

    /// A step that gives each lane four words. `None` is an access outside the image.
    fn image_step(
        &mut self,
        access: Access,
        compute: impl Fn(&Access, &mut Machine<'_>, usize) -> Option<[u32; 4]> + Send + Sync + 'static,
    ) -> [Reg; 4] {
        let targets = [(); 4].map(|()| self.new_reg(false));
        self.emit(move |machine| {
            for lane in machine.active.mask.iter() {
                let inherited = if machine.program.is_checked { access.poison(machine, lane) } else { Poison::NONE };
                let words = compute(&access, machine, lane);
                let poison = if words.is_some() || inherited != Poison::NONE {
                    inherited
                } else {
                    machine.blame(Kind::OutOfBounds)
                };
                targets
                    .into_iter()
                    .zip(words.unwrap_or_default())
                    .for_each(|(reg, word)| machine.set(reg, lane, word.into(), poison));
            }
        });
        targets
    }

    fn query(&mut self, op: Op, access: Access) -> [Reg; 4] {
        self.image_step(access, move |access, machine, lane| {
            let (_, image) = access.image(machine, lane)?;
            let level = access.coordinate.first().map_or(0, |level| machine.word(level.low, lane));
            let mut words = [image.layers / if access.is_cube { 6 } else { 1 }; 4];
            words[..access.axes].copy_from_slice(&image.level_size(level)[..access.axes]);
            match op {
                Op::ImageQueryLevels => Some([image.levels; 4]),
                Op::ImageQuerySamples => Some([image.samples; 4]),
                _ => (level < image.levels).then_some(words),
            }
        })
    }

    fn read_texel(&mut self, access: Access) -> [Reg; 4] {
        self.image_step(access, |access, machine, lane| {
            let (object, offset) = access.texel(machine, lane)?;
            Some([0, 4, 8, 12].map(|channel| machine.load(object, offset + channel, 4, lane).0 as u32))
        })
    }

    fn write_texel(&mut self, access: Access, texel: Regs) -> Regs {
        self.emit(move |machine| {
            for lane in machine.active.mask.iter() {
                let (place, image) = (access.texel(machine, lane), access.image(machine, lane));
                let Some(((object, offset), (_, image))) =
                    place.zip(image).filter(|_| machine.require_defined(access.poison(machine, lane), lane))
                else {
                    machine.require_defined(access.poison(machine, lane).max(machine.blame(Kind::OutOfBounds)), lane);
                    continue;
                };
                let words = [0, 1, 2, 3].map(|channel| texel.get(channel).map_or(0, |reg| machine.word(reg.low, lane)));
                for (channel, word) in image.quantize(words).into_iter().enumerate() {
                    let poison = texel
                        .get(channel)
                        .filter(|_| image.has_channel(channel))
                        .map_or(Poison::NONE, |reg| machine.poison(reg.low, lane));
                    machine.store(object, offset + 4 * channel as u32, 4, lane, word.into(), poison);
                }
            }
        });
        Regs::new()
    }

    fn texel_pointer(&mut self, access: Access) -> Regs {
        let [offset, object, ..] = self.image_step(access, |access, machine, lane| {
            access.texel(machine, lane).map(|(object, offset)| [offset, object, 0, 0])
        });
        [Reg { low: offset.low, high: Some(object.low) }].into_iter().collect()
    }
}
