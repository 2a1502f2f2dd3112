//! Storage images, attachments, and questions about any image.

use scoria_lower::{Access, Decorate, ExprId, ExprKind, Image, ImageClass, Precision, Scalar, Type};
use scoria_spirv::{Decoration, Dim, ImageFormat, ImageOperands, Op};
use smallvec::{SmallVec, smallvec};

use super::expand::Operands;
use super::resolve::Site;
use super::texture::{dimensions, has_levels};
use crate::check::Checker;
use crate::language::Extension::*;
use crate::language::{ALWAYS, Stages, with};

type Types = SmallVec<[Type; 8]>;

impl Checker<'_> {
    fn image_of(&self, value: ExprId) -> Option<Image> {
        self.program.types.as_image(self.ty(value))
    }

    /// A storage image, with the types of the arguments that choose one of its texels.
    fn texel_position(&self, value: ExprId) -> Option<(Image, Types)> {
        let is_attachment = |image: &Image| matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT);
        let image = self.image_of(value).filter(|image| image.class == ImageClass::Storage && !is_attachment(image))?;
        // The faces and layers of a cube array share one coordinate.
        let size = (dimensions(image) + u32::from(image.arrayed)).min(3);
        let mut types = smallvec![self.ty(value), Type::vector(Scalar::I32, size)];
        Types::extend(&mut types, image.multisampled.then_some(Type::INT));
        Some((image, types))
    }

    /// Makes an instruction from arguments that must have these types.
    pub(super) fn fitted(&mut self, op: Op, ty: Type, site: Site, arguments: &mut [ExprId], types: &[Type]) -> ExprId {
        match self.fit(site, arguments, types, types.len()) {
            true => self.program.instruction(op, ty, arguments, site.span),
            false => self.program.error(site.span),
        }
    }

    pub(super) fn query(&mut self, op: Op, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        let (image, mut types): (_, Types) = (self.image_of(arguments[0])?, smallvec![self.ty(arguments[0])]);
        let is_storage = image.class == ImageClass::Storage;
        if is_storage != self.text(site.name.symbol).starts_with("image") || image.dim == Dim::SubpassData {
            return None;
        }
        let size =
            Type::vector(Scalar::I32, dimensions(image) - u32::from(image.dim == Dim::Cube) + u32::from(image.arrayed));
        let (op, ty) = match op {
            Op::ImageQuerySizeLod if has_levels(image) => {
                types.push(Type::INT);
                (op, size)
            }
            Op::ImageQuerySizeLod | Op::ImageQuerySize => (Op::ImageQuerySize, size),
            Op::ImageQueryLevels if has_levels(image) => (op, Type::INT),
            Op::ImageQuerySamples if image.multisampled => (op, Type::INT),
            Op::ImageQueryLod if has_levels(image) && image.class == ImageClass::Combined => {
                self.require(ALWAYS.only(Stages::FRAGMENT | Stages::WORKGROUP), site.span, self.quoted(site.name));
                types.push(Type::vector(Scalar::F32, dimensions(image)));
                (op, Type::vector(Scalar::F32, 2))
            }
            _ => return None,
        };
        if image.class == ImageClass::Texture {
            self.require(
                with(EXT_samplerless_texture_functions),
                site.span,
                format!("{} with no sampler", self.quoted(site.name)),
            );
        }
        if !self.fit(site, arguments, &types, types.len()) {
            return Some(self.program.error(site.span));
        } else if op != Op::ImageQueryLod {
            arguments[0] = self.without_sampler(arguments[0], image);
        }
        let value = self.program.instruction(op, ty, arguments, site.span);
        self.program[value].precision = Precision::Full;
        Some(value)
    }

    pub(super) fn check_direction(&mut self, image: ExprId, reads: bool, writes: bool) -> Access {
        let access = self.program.access(image);
        let rules = [
            (reads && access.has(Access::WRITE_ONLY), "this is `writeonly`, so it cannot be read"),
            (writes && access.has(Access::READ_ONLY), "this is `readonly`, so it cannot be written"),
        ];
        self.forbid(self.program[image].span, rules);
        access
    }

    pub(super) fn image_access(
        &mut self,
        op: Op,
        has_level: bool,
        site: Site,
        arguments: &mut [ExprId],
    ) -> Option<ExprId> {
        let (image, mut types) =
            self.texel_position(arguments[0]).filter(|(image, _)| !has_level || has_levels(*image))?;
        let (texel, span, writes) = (Type::vector(image.texel, 4), site.span, op == Op::ImageWrite);
        types.extend(has_level.then_some(Type::INT));
        let output = (op == Op::ImageSparseRead).then(|| self.take_output(arguments, types.len(), texel)).flatten();
        types.extend((op != Op::ImageRead).then_some(texel));
        if !self.fit(site, arguments, &types, types.len()) {
            return Some(self.program.error(span));
        }
        let access = self.check_direction(arguments[0], !writes, writes);
        let precision = self.program[arguments[0]].precision;

        let ty = match op {
            Op::ImageWrite => Type::VOID,
            Op::ImageRead => texel,
            _ => self.pair_type([Type::INT, texel]),
        };
        let value = self.in_any_order(arguments, |this, inputs| {
            let mask =
                ImageOperands::Lod.0 * u32::from(has_level) + ImageOperands::Sample.0 * u32::from(image.multisampled);
            let mut given: Operands = smallvec![this.program.literal(mask, span)];
            given.extend(inputs.get(2).copied().filter(|_| mask != 0));
            let extra = ExprKind::TexelOperands { access, writes, operands: this.program.list(&given) };
            let mut operands = Operands::from_slice(&inputs[..2]);
            operands.extend(inputs.last().copied().filter(|_| writes));
            operands.push(this.program.operand(extra, span));
            let value = this.program.instruction(op, ty, &operands, span);
            this.program[value].precision = precision;
            value
        });
        Some(output.map_or(value, |output| self.unpack_pair(value, &[output], span)))
    }

    pub(super) fn image_atomic(
        &mut self,
        [float, signed, unsigned]: [Op; 3],
        site: Site,
        arguments: &mut [ExprId],
    ) -> Option<ExprId> {
        let (image, mut types) = self.texel_position(arguments[0])?;
        let op = Some(scoria_lower::ByClass::new(float, signed, unsigned, Op::Nop).get(image.texel))
            .filter(|op| *op != Op::Nop)?;
        let (texel, position, span) = (Type::scalar(image.texel), types.len(), site.span);
        let (values, orderings) = super::memory::operand_counts(op);
        types.extend(std::iter::repeat_n(texel, values));
        if arguments.len() > types.len() || matches!(op, Op::AtomicLoad | Op::AtomicStore) {
            self.require(with(KHR_memory_scope_semantics), span, "an atomic operation with a scope");
            types.extend(std::iter::repeat_n(Type::INT, 1 + 2 * orderings));
        }
        if !self.fit(site, arguments, &types, types.len()) {
            return Some(self.program.error(span));
        }
        self.check_direction(arguments[0], op != Op::AtomicStore, op != Op::AtomicLoad);
        use ImageFormat as Format;
        let is_parameter = self.program.storage(arguments[0]) == Some(scoria_spirv::StorageClass::Function);
        let is_single =
            matches!(image.format, Format::R32i | Format::R32ui | Format::R32f | Format::R64i | Format::R64ui);
        self.forbid(
            span,
            [(!is_single && !is_parameter, "an atomic operation needs an image of one 32-bit or 64-bit component")],
        );
        if op != Op::AtomicExchange {
            self.check_atomic_type(op, image.texel, site);
        }
        let sample = if image.multisampled { arguments[2] } else { self.program.uint(0, span) };
        let address = self.program.operand(ExprKind::TexelAddress(arguments[0], arguments[1], sample), span);
        let (ty, access) = (if op == Op::AtomicStore { Type::VOID } else { texel }, self.program.access(arguments[0]));
        Some(self.atomic(op, ty, address, access, &arguments[position..], span))
    }

    pub(super) fn attachment(&mut self, op: Op, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        let dim = if op == Op::ImageRead { Dim::SubpassData } else { Dim::TileImageDataEXT };
        let (image, span) = (self.image_of(arguments[0]).filter(|image| image.dim == dim)?, site.span);
        let has_sample = image.multisampled || op != Op::ImageRead && arguments.len() > 1;
        let types = &[self.ty(arguments[0]), Type::INT][..1 + usize::from(has_sample)];
        if !self.fit(site, arguments, types, types.len()) {
            return Some(self.program.error(span));
        }
        let mut operands = Operands::from_slice(arguments);
        if op == Op::ImageRead {
            operands.insert_many(1, has_sample.then(|| self.program.literal(ImageOperands::Sample.0, span)));
            operands.insert(1, self.program.constant(Type::vector(Scalar::I32, 2), &[0, 0], span));
        }
        let value = self.program.instruction(op, Type::vector(image.texel, 4), &operands, span);
        self.program[value].precision = self.program[arguments[0]].precision;
        Some(value)
    }

    /// `GL_AMD_shader_fragment_mask`.
    pub(super) fn fragment_fetch(&mut self, op: Op, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        let image = self.image_of(arguments[0]).filter(|image| image.multisampled)?;
        let (is_subpass, is_mask) = (image.dim == Dim::SubpassData, op == Op::FragmentMaskFetchAMD);
        let mut types: Types = smallvec![self.ty(arguments[0])];
        types.extend((!is_subpass).then_some(Type::vector(Scalar::I32, 2 + u32::from(image.arrayed))));
        types.extend((!is_mask).then_some(Type::UINT));
        if !self.fit(site, arguments, &types, types.len()) {
            return Some(self.program.error(site.span));
        }
        let mut operands = Operands::from_slice(arguments);
        operands[0] = self.without_sampler(operands[0], image);
        operands.insert_many(
            1,
            is_subpass.then(|| self.program.constant(Type::vector(Scalar::I32, 2), &[0, 0], site.span)),
        );
        Some(self.program.instruction(
            op,
            if is_mask { Type::UINT } else { Type::vector(image.texel, 4) },
            &operands,
            site.span,
        ))
    }

    /// `GL_QCOM_image_processing`, whose textures and samplers must be decorated for their use.
    pub(super) fn image_processing(&mut self, op: Op, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        let sampler = |at: usize| {
            let value = *arguments.get(at)?;
            self.image_of(value).filter(|image| image.class == ImageClass::Combined).map(|_| self.ty(value))
        };
        let (point, pair) = (Type::vector(Scalar::F32, 2), Type::vector(Scalar::U32, 2));
        let (types, marked, decoration): (Types, &[usize], _) = match op {
            Op::ImageSampleWeightedQCOM => {
                (smallvec![sampler(0)?, point, sampler(2)?], &[2], Decoration::WeightTextureQCOM)
            }
            Op::ImageBoxFilterQCOM => (smallvec![sampler(0)?, point, point], &[], Decoration::WeightTextureQCOM),
            _ => (smallvec![sampler(0)?, pair, sampler(2)?, pair, pair], &[0, 2], Decoration::BlockMatchTextureQCOM),
        };
        for value in marked.iter().map(|at| arguments[*at]) {
            let parts = match self.program[value].kind {
                ExprKind::Instruction(Op::SampledImage, parts) => [self.program[parts][0], self.program[parts][1]],
                _ => [value; 2],
            };
            self.decorate_root(parts[0], decoration);
            if matches!(op, Op::ImageBlockMatchWindowSADQCOM | Op::ImageBlockMatchWindowSSDQCOM) {
                self.decorate_root(parts[1], Decoration::BlockMatchSamplerQCOM);
            }
        }
        Some(self.fitted(op, Type::vector(Scalar::F32, 4), site, arguments, &types))
    }

    fn decorate_root(&mut self, place: ExprId, decoration: Decoration) {
        if let Some(variable) = self.program.root_variable(place) {
            let is_array = self.program.types.as_array(self.program[variable].ty).is_some();
            self.forbid(
                self.program[place].span,
                [(is_array, "image processing on an element of an array is not supported")],
            );
            self.program[variable].decorations.push(Decorate::flag(decoration));
        }
    }
}
