//! Reading and writing texels without a sampler, and asking about an image.

use scoria_lower::ExprKind;
use scoria_spirv::{Dim, ImageOperands, Op};

use super::sampling::{self, Lookup};
use crate::check::{Operator, Part, Term, Terms, ids};
use crate::front::{Checked, Front, Name};
use crate::types::{Base, Kind, Texture, Ty};

/// The optional operands of an image instruction, in the order of their bits.
#[derive(Default)]
pub(super) struct Extras {
    mask: u32,
    values: Terms,
}

impl Extras {
    pub(super) fn push(&mut self, bit: ImageOperands, values: &[Term]) {
        debug_assert!(bit.0 > self.mask);
        self.mask |= bit.0;
        self.values.extend_from_slice(values);
    }
}

impl Front<'_> {
    pub(super) fn texture_method(
        &mut self,
        image: Term,
        texture: Texture,
        name: Name,
        arguments: &[Term],
    ) -> Checked<Term> {
        let is_subpass = texture.dim == Dim::SubpassData;
        match self.text(name.symbol) {
            "SubpassLoad" if is_subpass => {
                let count = u8::from(texture.multisampled);
                self.require_count("SubpassLoad", (count, count), arguments.len())?;
                let here = self.constant(Base::Int.vector(2), &[0, 0]);
                self.read_texel(image, texture, here, arguments.first().copied(), None)
            }
            _ if is_subpass => self.unknown_member(image.ty, name, &["SubpassLoad"]),
            "Load" if texture.dim != Dim::Cube => self.load_texel(image, texture, arguments),
            "GetDimensions" => self.texture_dimensions(image, texture, arguments),
            "GetSamplePosition" if texture.multisampled => {
                self.require_count("GetSamplePosition", (1, 1), arguments.len())?;
                let count = self.instruction(Op::ImageQuerySamples, Ty::UINT, &[image]);
                let (name, function) = self.library_entity("__SamplePosition")?;
                self.call(name, function, &[], &[count, arguments[0]])
            }
            method => match Lookup::named(method).filter(|_| texture.has_levels()) {
                Some(lookup) => self.sample(lookup, image, texture, arguments),
                None => self.unknown_member(
                    image.ty,
                    name,
                    &sampling::names().chain(["Load", "GetDimensions"]).collect::<Vec<_>>(),
                ),
            },
        }
    }

    /// An integer position or offset with `count` components, signed or not as it comes.
    pub(super) fn integers(&mut self, value: Term, count: u32) -> Checked<Term> {
        let base = if self.types.base(value.ty) == Some(Base::Uint) { Base::Uint } else { Base::Int };
        self.convert(value, base.lanes(count))
    }

    /// `image[position]`, at a level or a sample.
    pub(crate) fn texel(
        &mut self,
        image: Term,
        texture: Texture,
        position: Term,
        layer: Option<Term>,
    ) -> Checked<Term> {
        if matches!(texture.dim, Dim::Cube | Dim::SubpassData) {
            return self.fail(format!("`{}` cannot be indexed", self.show(image.ty)));
        }
        let coordinate = self.integers(position, texture.coordinates())?;
        if !texture.is_writable {
            return self.read_texel(image, texture, coordinate, layer, None);
        }
        let image = if self.program.storage(image.id).is_some() { image } else { self.share(image) };
        let layer = layer.or_else(|| texture.multisampled.then(|| self.uint(0)));
        let sample = layer.map(|sample| self.integers(sample, 1).map(|sample| self.share(sample))).transpose()?;
        let coordinate = self.share(coordinate);
        let value = self.read_texel(image, texture, coordinate, sample, None)?;
        Ok(self.written_as(value, Part::Texel { image, texture, coordinate, sample }))
    }

    /// `image.mips[level][position]` or `image.sample[sample][position]`.
    pub(crate) fn texel_at(&mut self, [image, layer, position]: [Term; 3], is_sample: bool) -> Checked<Term> {
        match self.types.kind(image.ty) {
            Kind::Texture(texture) if is_sample && texture.multisampled || !is_sample && texture.has_levels() => {
                self.texel(image, texture, position, Some(layer))
            }
            _ => {
                self.fail(format!("`{}` has no {}", self.show(image.ty), if is_sample { "samples" } else { "levels" }))
            }
        }
    }

    /// `Load(position, [sample], [offset], [status])`. With levels, the position ends in one.
    fn load_texel(&mut self, image: Term, texture: Texture, arguments: &[Term]) -> Checked<Term> {
        let takes_offset = !texture.is_writable && texture.dim != Dim::Buffer;
        let fewest = 1 + u8::from(texture.multisampled);
        self.require_count("Load", (fewest, fewest + 1 + u8::from(takes_offset)), arguments.len())?;
        let (count, mut rest) = (texture.coordinates(), arguments[1..].iter().copied());
        let mut layer = if texture.multisampled { rest.next() } else { None };
        let mut coordinate = self.integers(arguments[0], count + u32::from(texture.has_levels()))?;
        if texture.has_levels() {
            let both = self.share(coordinate);
            (coordinate, layer) = (self.slice(both, 0, count)?, Some(self.slice(both, count, 1)?));
        }
        if let Some(offset) = if takes_offset { rest.next() } else { None } {
            let mut parts = Terms::from_slice(&[self.convert(offset, Base::Int.lanes(texture.axes()))?]);
            parts.extend(texture.arrayed.then(|| self.constant(Ty::INT, &[0])));
            let offset = self.construct(Base::Int.lanes(count), &parts)?;
            coordinate = self.binary(Operator::Add, coordinate, offset)?;
        }
        self.read_texel(image, texture, coordinate, layer, rest.next())
    }

    /// `layer` is the level or the sample, which is 0 by default.
    fn read_texel(
        &mut self,
        image: Term,
        texture: Texture,
        coordinate: Term,
        layer: Option<Term>,
        status: Option<Term>,
    ) -> Checked<Term> {
        let mut extras = Extras::default();
        if texture.has_levels() || texture.multisampled {
            let layer = layer.unwrap_or_else(|| self.uint(0));
            let layer = self.integers(layer, 1)?;
            extras.push(if texture.multisampled { ImageOperands::Sample } else { ImageOperands::Lod }, &[layer]);
        }
        let is_storage = texture.is_writable || texture.dim == Dim::SubpassData;
        let ops =
            if is_storage { [Op::ImageRead, Op::ImageSparseRead] } else { [Op::ImageFetch, Op::ImageSparseFetch] };
        let all =
            self.image_instruction(ops, texture.sampled_base().vector(4), &[image, coordinate], extras, status)?;
        self.narrowed_texel(all, texture)
    }

    /// The four components that SPIR-V reads, as the texel's own type.
    pub(super) fn narrowed_texel(&mut self, all: Term, texture: Texture) -> Checked<Term> {
        let own = self.slice(all, 0, texture.texel.count())?;
        self.cast(own, texture.texel.ty()).map(Term::read_only)
    }

    /// The first of `ops`, or its sparse twin if there is a `status` to write.
    pub(super) fn image_instruction(
        &mut self,
        ops: [Op; 2],
        ty: Ty,
        fixed: &[Term],
        extras: Extras,
        status: Option<Term>,
    ) -> Checked<Term> {
        let mut operands = Terms::from_slice(fixed);
        operands.extend((extras.mask != 0).then(|| self.word_operand(extras.mask)));
        operands.extend(extras.values);
        let Some(status) = status else { return Ok(self.instruction(ops[0], ty, &operands)) };
        let operands = self.program.list(&ids(&operands));
        let [code, texel] = self.struct_result(ExprKind::Instruction(ops[1], operands), [Ty::UINT, ty]);
        let store = self.assign(status, code)?;
        Ok(self.then(store, texel))
    }

    pub(crate) fn write_texel(
        &mut self,
        image: Term,
        texture: Texture,
        [coordinate, sample]: [Option<Term>; 2],
        value: Term,
    ) -> Checked<Term> {
        let (base, count) = (texture.sampled_base(), texture.texel.count());
        let mut texel = self.cast(value, base.lanes(count))?;
        // The texel must have every component that the format has.
        if count < 4 && (count == 3 || texture.format.is_some()) {
            let padding = self.constant(base.lanes(4 - count), &[0; 3][..4 - count as usize]);
            texel = self.compose(base.vector(4), &[texel, padding]);
        }
        let mut operands: Terms = [image].into_iter().chain(coordinate).chain([texel]).collect();
        operands.extend(sample.into_iter().flat_map(|sample| [self.word_operand(ImageOperands::Sample.0), sample]));
        Ok(self.effect(Op::ImageWrite, Ty::VOID, &operands))
    }

    /// `GetDimensions([level], sizes…, [levels or samples])`.
    fn texture_dimensions(&mut self, image: Term, texture: Texture, arguments: &[Term]) -> Checked<Term> {
        let count = texture.coordinates() - u32::from(texture.dim == Dim::Cube);
        let has_level = texture.has_levels() && arguments.len() > count as usize;
        let wanted = count as u8 + if has_level { 2 } else { u8::from(texture.multisampled) };
        self.require_count("GetDimensions", (wanted, wanted), arguments.len())?;
        let image = self.share(image);
        let sizes = match texture.has_levels() {
            true => {
                let level = if has_level { self.convert(arguments[0], Ty::UINT)? } else { self.uint(0) };
                self.instruction(Op::ImageQuerySizeLod, Base::Uint.lanes(count), &[image, level])
            }
            false => self.instruction(Op::ImageQuerySize, Base::Uint.lanes(count), &[image]),
        };
        let mut values = self.split(sizes)?;
        values.push(self.instruction(
            if has_level { Op::ImageQueryLevels } else { Op::ImageQuerySamples },
            Ty::UINT,
            &[image],
        ));
        self.give(&arguments[usize::from(has_level)..], &values)
    }
}
