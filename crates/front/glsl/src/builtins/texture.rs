//! Texture lookups. A function's name gives its options, and those with the sampler's type give its
//! parameters, so the thousands of overloads need no table.

use scoria_lower::{Constness, ExprId, ExprKind, Extent, Image, ImageClass, Scalar, Swizzle, Type, TypeKind};
use scoria_source::Span;
use scoria_spirv::{Capability, Dim, ImageOperands, Op, Version};
use smallvec::SmallVec;

use super::expand::Operands;
use super::resolve::Site;
use crate::check::Checker;
use crate::language::Extension::*;
use crate::language::{ALWAYS, Stage, Stages, since, with};

scoria_lower::flag_set! {
    pub(super) Lookup(u16) {
        PROJECT = 0,
        LOD = 1,
        GRAD = 2,
        OFFSET = 3,
        OFFSETS = 4,
        FETCH = 5,
        GATHER = 6,
        CLAMP = 7,
        SPARSE = 8,
        /// The patterns of `GL_QCOM_image_processing3`, in the order of SPIR-V's `GatherModes`.
        ROW = 9,
        DIAMOND = 10,
        HORIZONTAL = 11,
        VERTICAL = 12,
    }
}

const PATTERNS: [Lookup; 4] = [Lookup::ROW, Lookup::DIAMOND, Lookup::HORIZONTAL, Lookup::VERTICAL];

/// What an argument is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Sampler,
    Coordinate,
    Reference,
    Lod,
    GradX,
    GradY,
    Sample,
    Offset,
    Clamp,
    Texel,
    Component,
    Bias,
}

/// How many coordinates choose a point in one layer.
pub(super) fn dimensions(image: Image) -> u32 {
    match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

pub(super) fn has_levels(image: Image) -> bool {
    !image.multisampled && !matches!(image.dim, Dim::Rect | Dim::Buffer)
}

/// Whether any overload has these options for this kind of texture.
fn exists(lookup: Lookup, image: Image) -> bool {
    let (is_cube, is_fetch) = (image.dim == Dim::Cube, lookup.has(Lookup::FETCH));
    let is_unfiltered = image.multisampled || image.dim == Dim::Buffer;
    let forbidden = [
        (if is_fetch { image.class == ImageClass::Storage } else { image.class != ImageClass::Combined }),
        (if is_fetch { is_cube || image.shadow } else { is_unfiltered }),
        lookup.has(Lookup::PROJECT) && (is_cube || image.arrayed),
        lookup.has(Lookup::OFFSET | Lookup::OFFSETS) && (is_cube || is_unfiltered),
        lookup.has(Lookup::LOD | Lookup::CLAMP) && !has_levels(image),
        lookup.has(Lookup::GRAD) && is_cube && image.arrayed && image.shadow,
        lookup.has(Lookup::GATHER) && matches!(image.dim, Dim::Dim1D | Dim::Dim3D),
        PATTERNS.iter().any(|pattern| lookup.has(*pattern)) && (image.dim != Dim::Dim2D || image.shadow),
        lookup.has(Lookup::SPARSE) && matches!(image.dim, Dim::Dim1D | Dim::Buffer),
    ];
    !forbidden.contains(&true)
}

/// The sampling instructions, by whether they are sparse, project, compare and name a level.
fn sampling_op(lookup: Lookup, is_shadow: bool, is_explicit: bool) -> Op {
    let first = if lookup.has(Lookup::SPARSE) { Op::ImageSparseSampleImplicitLod } else { Op::ImageSampleImplicitLod };
    Op(first.0 + 4 * u16::from(lookup.has(Lookup::PROJECT)) + 2 * u16::from(is_shadow) + u16::from(is_explicit))
}

/// A lookup whose arguments have been checked.
#[derive(Clone, Copy)]
struct Call<'a> {
    lookup: Lookup,
    image: Image,
    roles: &'a [Role],
    arguments: &'a [ExprId],
    texel: Type,
    span: Span,
}

impl Call<'_> {
    fn get(&self, role: Role) -> Option<ExprId> {
        self.roles.iter().zip(self.arguments).find(|(own, _)| **own == role).map(|(_, argument)| *argument)
    }
}

impl Checker<'_> {
    pub(super) fn texture(&mut self, lookup: Lookup, site: Site, arguments: &mut [ExprId]) -> Option<ExprId> {
        let image = self.program.types.as_image(self.ty(arguments[0])).filter(|image| exists(lookup, *image))?;
        let texel = Type::vector(image.texel, if image.shadow && !lookup.has(Lookup::GATHER) { 1 } else { 4 });
        let given_size = arguments.get(1).and_then(|coordinate| self.ty(*coordinate).shape()).map(|shape| shape.rows);
        let (parameters, required) = self.parameters(lookup, image, texel, given_size);
        let (roles, mut types): (SmallVec<[Role; 8]>, SmallVec<[Type; 8]>) = parameters.into_iter().unzip();
        types[0] = self.ty(arguments[0]);
        let output =
            roles.iter().position(|role| *role == Role::Texel).and_then(|at| self.take_output(arguments, at, texel));
        if !self.fit(site, arguments, &types, required) {
            return Some(self.program.error(site.span));
        }
        self.check_lookup(&Call { lookup, image, roles: &roles, arguments, texel, span: site.span }, site);
        let precision = self.program[arguments[0]].precision;
        let value = self.in_any_order(&mut arguments[..], |this, arguments| {
            let value = this.sample(&Call { lookup, image, roles: &roles, arguments, texel, span: site.span });
            this.program[value].precision = precision;
            value
        });
        Some(output.map_or(value, |output| self.unpack_pair(value, &[output], site.span)))
    }

    /// Takes the argument that receives a `ty`, and leaves a value of that type in its place.
    pub(super) fn take_output(&mut self, arguments: &mut [ExprId], at: usize, ty: Type) -> Option<ExprId> {
        let output = arguments.get_mut(at)?;
        Some(std::mem::replace(output, self.program.add(ExprKind::Zero, ty, self.program[*output].span)))
    }

    /// Each parameter's role and type, and how many of them are required.
    fn parameters(
        &mut self,
        lookup: Lookup,
        image: Image,
        texel: Type,
        given_size: Option<u32>,
    ) -> (SmallVec<[(Role, Type); 8]>, usize) {
        let (dimensions, has) = (dimensions(image), |options| lookup.has(options));
        let (is_gather, is_fetch) = (has(Lookup::GATHER), has(Lookup::FETCH));
        let position = dimensions + u32::from(image.arrayed);
        let size = match has(Lookup::PROJECT) {
            true if image.shadow || given_size == Some(4) => 4,
            true => position + 1,
            false if image.shadow && !is_gather => (position + 1).clamp(3, 4),
            false => position,
        };
        let offset = Type::vector(Scalar::I32, dimensions);
        let offset = if has(Lookup::OFFSETS) { self.program.types.array(offset, Extent::Fixed(4)) } else { offset };
        let slope = Type::vector(Scalar::F32, dimensions);
        let required = [
            (true, Role::Sampler, Type::ERROR),
            (true, Role::Coordinate, Type::vector(if is_fetch { Scalar::I32 } else { Scalar::F32 }, size)),
            (image.shadow && (is_gather || position == 4), Role::Reference, Type::FLOAT),
            (has(Lookup::LOD), Role::Lod, Type::FLOAT),
            (is_fetch && has_levels(image), Role::Lod, Type::INT),
            (image.multisampled, Role::Sample, Type::INT),
            (has(Lookup::GRAD), Role::GradX, slope),
            (has(Lookup::GRAD), Role::GradY, slope),
            (has(Lookup::OFFSET | Lookup::OFFSETS), Role::Offset, offset),
            (has(Lookup::CLAMP), Role::Clamp, Type::FLOAT),
            (has(Lookup::SPARSE), Role::Texel, texel),
        ];
        let takes_bias = !has(Lookup::LOD | Lookup::GRAD | Lookup::FETCH) && has_levels(image);
        let gathers_with_bias = !image.shadow && self.language.has(AMD_texture_gather_bias_lod);
        let optional = [
            (is_gather && !image.shadow, Role::Component, Type::INT),
            (takes_bias && (!is_gather || gathers_with_bias), Role::Bias, Type::FLOAT),
        ];
        let count = required.iter().filter(|(is_there, ..)| *is_there).count();
        (
            required
                .into_iter()
                .chain(optional)
                .filter(|(is_there, ..)| *is_there)
                .map(|(_, role, ty)| (role, ty))
                .collect(),
            count,
        )
    }

    /// Whether the stage has the derivatives that choose a level.
    fn has_implicit_levels(&self) -> bool {
        self.language.stage == Stage::Fragment || self.modes.has_derivatives()
    }

    fn check_lookup(&mut self, call: &Call, site: Site) {
        let (Call { lookup, image, span, .. }, has_bias) = (*call, call.get(Role::Bias).is_some());
        let is_gather = lookup.has(Lookup::GATHER);
        if image.class == ImageClass::Texture && image.dim != Dim::Buffer {
            self.require(
                with(EXT_samplerless_texture_functions),
                span,
                format_args!("{} with no sampler", self.quoted(site.name)),
            );
        }
        if has_bias && !self.has_implicit_levels() {
            self.require(ALWAYS.only(Stages::FRAGMENT), span, "a lookup with a bias");
        }
        let is_large_shadow = image.shadow && !is_gather && dimensions(image) + u32::from(image.arrayed) > 2;
        if is_large_shadow && (lookup.has(Lookup::LOD) || has_bias && image.arrayed) {
            self.require(with(EXT_texture_shadow_lod), span, "a level or bias for this shadow sampler");
        }
        if let Some(component) = call.get(Role::Component) {
            let is_valid = self.program.nominal_integer(component).is_some_and(|it| (0..4).contains(&it));
            self.forbid(self.program[component].span, [(!is_valid, "the component must be a constant from 0 to 3")]);
        }
        let Some(offset) = call.get(Role::Offset) else { return };
        let (is_constant, span) = (self.program[offset].constness != Constness::Runtime, self.program[offset].span);
        let offsets = self.texel_offsets();
        let is_far =
            self.program.scalars(offset).is_some_and(|all| all.iter().any(|it| !offsets.contains(&(*it as i32))));
        if is_far && !is_gather {
            self.error(span, format!("an offset must be from {} to {}", offsets.start(), offsets.end()));
        } else if !is_constant && lookup.has(Lookup::OFFSETS) {
            self.error(span, "the offsets must be constant");
        } else if !is_constant {
            let needs = if is_gather {
                since(400, 320).or(ARB_gpu_shader5).or(EXT_gpu_shader5).or(QCOM_image_processing3)
            } else {
                with(EXT_texture_offset_non_const)
            };
            self.require(needs, span, "an offset that is not constant");
        }
    }

    /// The texture of a combined sampler; a texture or image is returned as it is.
    pub(super) fn without_sampler(&mut self, value: ExprId, image: Image) -> ExprId {
        if image.class != ImageClass::Combined || image.dim == Dim::Buffer && self.spirv() >= Version::V1_6 {
            return value;
        }
        let ty = self.program.types.intern(TypeKind::Image(Image { class: ImageClass::Texture, ..image }));
        self.program.instruction(Op::Image, ty, &[value], self.program[value].span)
    }

    fn sample(&mut self, call: &Call) -> ExprId {
        let Call { lookup, image, span, .. } = *call;
        let (mut coordinate, mut reference) = (call.arguments[1], call.get(Role::Reference));
        let size = self.ty(coordinate).shape().map_or(1, |shape| shape.rows);
        if image.shadow && reference.is_none() {
            coordinate = self.program.share(coordinate);
            reference =
                Some(self.program.part(coordinate, if lookup.has(Lookup::PROJECT) { 2 } else { size - 1 }, span));
        }
        if lookup.has(Lookup::PROJECT) && size > dimensions(image) + 1 {
            coordinate = self.program.swizzle(coordinate, Swizzle::new((0..dimensions(image) as u8).chain([3])), span);
        }
        let mut lod = call.get(Role::Lod);
        if !lookup.has(Lookup::LOD | Lookup::GRAD | Lookup::FETCH | Lookup::GATHER) && !self.has_implicit_levels() {
            lod = Some(self.program.constant(Type::FLOAT, &[0], span));
        }
        let (mut operands, is_sparse) =
            (Operands::from_slice(&[call.arguments[0], coordinate]), lookup.has(Lookup::SPARSE));
        operands.extend(reference);
        let op = if lookup.has(Lookup::FETCH) {
            operands[0] = self.without_sampler(operands[0], image);
            if is_sparse { Op::ImageSparseFetch } else { Op::ImageFetch }
        } else if lookup.has(Lookup::GATHER) && image.shadow {
            if is_sparse { Op::ImageSparseDrefGather } else { Op::ImageDrefGather }
        } else if lookup.has(Lookup::GATHER) {
            operands.push(call.get(Role::Component).unwrap_or_else(|| self.program.int(0, span)));
            let pattern = PATTERNS.iter().position(|pattern| lookup.has(*pattern));
            operands.extend(pattern.map(|pattern| self.program.int(pattern as i32, span)));
            let capability = |pattern| {
                if pattern == 0 { Capability::ImageGatherLinearQCOM } else { Capability::ImageGatherExtendedModesQCOM }
            };
            self.program.capabilities.extend(pattern.map(capability));
            match pattern {
                Some(_) => Op::ImageGatherQCOM,
                None if is_sparse => Op::ImageSparseGather,
                None => Op::ImageGather,
            }
        } else {
            sampling_op(lookup, image.shadow, lod.is_some() || lookup.has(Lookup::GRAD))
        };
        self.push_image_operands(call, lod, &mut operands);
        let ty = if is_sparse { self.pair_type([Type::INT, call.texel]) } else { call.texel };
        self.program.instruction(op, ty, &operands, span)
    }

    fn push_image_operands(&mut self, call: &Call, lod: Option<ExprId>, operands: &mut Operands) {
        let offset = call.get(Role::Offset);
        let offset_bit = match offset.map(|offset| self.program[offset].constness) {
            _ if call.lookup.has(Lookup::OFFSETS) => ImageOperands::ConstOffsets,
            Some(Constness::Runtime) => ImageOperands::Offset,
            _ => ImageOperands::ConstOffset,
        };
        let all = [
            (ImageOperands::Bias, call.get(Role::Bias)),
            (ImageOperands::Lod, lod),
            (ImageOperands::Grad, call.get(Role::GradX)),
            (ImageOperands::Grad, call.get(Role::GradY)),
            (offset_bit, offset),
            (ImageOperands::Sample, call.get(Role::Sample)),
            (ImageOperands::MinLod, call.get(Role::Clamp)),
        ];
        let mask = all.iter().filter(|(_, value)| value.is_some()).fold(0, |mask, (bit, _)| mask | bit.0);
        if mask != 0 {
            operands.push(self.program.literal(mask, call.span));
            operands.extend(all.into_iter().filter_map(|(_, value)| value));
        }
    }
}
