//! The methods of a texture that take a sampler.

use scoria_lower::{Constness, ExprKind, Extent};
use scoria_spirv::{Dim, ExecutionModel, ImageOperands, Op};

use super::textures::Extras;
use crate::check::{Term, Terms};
use crate::front::{Checked, Front};
use crate::types::{Base, Kind, Texture, Ty};

/// What a method does with the texels, or how it finds its level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Implicit,
    Bias,
    Level,
    LevelZero,
    Gradients,
    /// Gives this component of four texels.
    Gather(u32),
    /// Gives this component of `OpImageQueryLod`.
    Query(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Lookup {
    name: &'static str,
    mode: Mode,
    compares: bool,
}

const fn lookup(name: &'static str, mode: Mode, compares: bool) -> Lookup {
    Lookup { name, mode, compares }
}

static LOOKUPS: [Lookup; 21] = [
    lookup("Sample", Mode::Implicit, false),
    lookup("SampleBias", Mode::Bias, false),
    lookup("SampleLevel", Mode::Level, false),
    lookup("SampleGrad", Mode::Gradients, false),
    lookup("SampleCmp", Mode::Implicit, true),
    lookup("SampleCmpBias", Mode::Bias, true),
    lookup("SampleCmpLevel", Mode::Level, true),
    lookup("SampleCmpLevelZero", Mode::LevelZero, true),
    lookup("SampleCmpGrad", Mode::Gradients, true),
    lookup("Gather", Mode::Gather(0), false),
    lookup("GatherRed", Mode::Gather(0), false),
    lookup("GatherGreen", Mode::Gather(1), false),
    lookup("GatherBlue", Mode::Gather(2), false),
    lookup("GatherAlpha", Mode::Gather(3), false),
    lookup("GatherCmp", Mode::Gather(0), true),
    lookup("GatherCmpRed", Mode::Gather(0), true),
    lookup("GatherCmpGreen", Mode::Gather(1), true),
    lookup("GatherCmpBlue", Mode::Gather(2), true),
    lookup("GatherCmpAlpha", Mode::Gather(3), true),
    lookup("CalculateLevelOfDetail", Mode::Query(0), false),
    lookup("CalculateLevelOfDetailUnclamped", Mode::Query(1), false),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    LOOKUPS.iter().map(|lookup| lookup.name)
}

impl Lookup {
    pub(super) fn named(name: &str) -> Option<Self> {
        LOOKUPS.iter().find(|lookup| lookup.name == name).copied()
    }

    /// How many arguments say the level.
    fn level_count(self) -> usize {
        match self.mode {
            Mode::Bias | Mode::Level => 1,
            Mode::Gradients => 2,
            _ => 0,
        }
    }

    fn takes_clamp(self) -> bool {
        matches!(self.mode, Mode::Implicit | Mode::Bias | Mode::Gradients)
    }
}

impl Front<'_> {
    /// `method(sampler, position, [reference], level…, [offsets], [clamp], [status])`.
    pub(super) fn sample(
        &mut self,
        lookup: Lookup,
        image: Term,
        texture: Texture,
        arguments: &[Term],
    ) -> Checked<Term> {
        let fewest = 2 + usize::from(lookup.compares) + lookup.level_count();
        let offset_count = match lookup.mode {
            _ if texture.dim == Dim::Cube => 0,
            Mode::Gather(_) if arguments.len() >= fewest + 4 => 4,
            _ => 1,
        };
        let most = if let Mode::Query(_) = lookup.mode {
            2
        } else {
            fewest + offset_count + usize::from(lookup.takes_clamp()) + 1
        };
        self.require_count(lookup.name, (fewest as u8, most as u8), arguments.len())?;
        let combined = self.combine(image, texture, arguments[0])?;
        if let Mode::Query(component) = lookup.mode {
            let position = self.convert(arguments[1], Base::Float.lanes(texture.axes()))?;
            let both = self.instruction(Op::ImageQueryLod, Base::Float.vector(2), &[combined, position]);
            return Ok(self.part(both, component, Ty::FLOAT));
        }
        let mut fixed =
            Terms::from_slice(&[combined, self.convert(arguments[1], Base::Float.lanes(texture.coordinates()))?]);
        fixed.extend(lookup.compares.then(|| self.convert(arguments[2], Ty::FLOAT)).transpose()?);
        let (level, optional) = arguments[fixed.len()..].split_at(lookup.level_count());
        let (offsets, optional) = optional.split_at(offset_count.min(optional.len()));
        let offsets = offsets.iter().map(|offset| self.convert(*offset, Base::Int.lanes(texture.axes())));
        let offsets = offsets.collect::<Checked<Terms>>()?;
        if let Mode::Gather(component) = lookup.mode {
            let all = self.gather(lookup, texture, &fixed, component, &offsets, optional.first().copied())?;
            return Ok(self.with_base(all, if lookup.compares { Base::Float } else { texture.texel.base }));
        }
        let (clamp, status) = optional.split_at(usize::from(lookup.takes_clamp()).min(optional.len()));
        let clamp = clamp.first().map(|clamp| self.convert(*clamp, Ty::FLOAT)).transpose()?;
        let (is_explicit, extras) = self.sample_extras(lookup, texture, level, offsets.first().copied(), clamp)?;
        let ops = match (lookup.compares, is_explicit) {
            (false, false) => [Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod],
            (false, true) => [Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod],
            (true, false) => [Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod],
            (true, true) => [Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod],
        };
        let ty = texture.sampled_base().lanes(if lookup.compares { 1 } else { 4 });
        let result = self.image_instruction(ops, ty, &fixed, extras, status.first().copied())?;
        if lookup.compares { Ok(self.with_base(result, Base::Float)) } else { self.narrowed_texel(result, texture) }
    }

    /// The image with its sampler.
    fn combine(&mut self, image: Term, texture: Texture, sampler: Term) -> Checked<Term> {
        let sampler = match self.types.kind(sampler.ty) {
            Kind::Sampler { .. } => sampler,
            _ => {
                let ty = self.ty(Kind::Sampler { compares: false });
                self.convert(sampler, ty)?
            }
        };
        let is_combined =
            self.program.root_variable(sampler.id).is_some_and(|it| self.resources.combined_samplers.contains(&it));
        if let (true, ExprKind::Instruction(Op::Image, operands)) = (is_combined, self.program[image.id].kind) {
            return Ok(Term { id: self.program[operands][0], ..image });
        }
        let ty = self.sampled_image_type(texture);
        Ok(Term { id: self.program.instruction(Op::SampledImage, ty, &[image.id, sampler.id], self.here), ..image })
    }

    /// Whether neighbouring invocations give the derivatives that choose a level. Elsewhere the level is 0.
    fn has_derivatives(&self) -> bool {
        match self.options.stage {
            None | Some(ExecutionModel::Fragment) => true,
            Some(ExecutionModel::GLCompute | ExecutionModel::MeshEXT | ExecutionModel::TaskEXT) => {
                !self.options.follows_glslang() && self.options.shader_model >= (6, 6)
            }
            _ => false,
        }
    }

    /// The operands after a sample's position, and whether they give its level outright.
    fn sample_extras(
        &mut self,
        lookup: Lookup,
        texture: Texture,
        level: &[Term],
        offset: Option<Term>,
        mut clamp: Option<Term>,
    ) -> Checked<(bool, Extras)> {
        let ty = Base::Float.lanes(if lookup.mode == Mode::Gradients { texture.axes() } else { 1 });
        let level = level.iter().map(|argument| self.convert(*argument, ty)).collect::<Checked<Terms>>()?;
        let (is_implicit, mut extras) =
            (matches!(lookup.mode, Mode::Implicit | Mode::Bias) && self.has_derivatives(), Extras::default());
        match lookup.mode {
            Mode::Gradients => extras.push(ImageOperands::Grad, &level),
            Mode::Bias if is_implicit => extras.push(ImageOperands::Bias, &level),
            _ if is_implicit => {}
            _ => {
                let level = level.first().copied().unwrap_or_else(|| self.constant(Ty::FLOAT, &[0]));
                let clamped =
                    clamp.take().map(|least| self.standard(scoria_spirv::GlslStd450::FMax, Ty::FLOAT, &[level, least]));
                extras.push(ImageOperands::Lod, &[clamped.unwrap_or(level)]);
            }
        }
        self.push_offset(&mut extras, offset);
        clamp.into_iter().for_each(|clamp| extras.push(ImageOperands::MinLod, &[clamp]));
        Ok((!is_implicit, extras))
    }

    fn push_offset(&mut self, extras: &mut Extras, offset: Option<Term>) {
        match offset.map(|offset| (offset, self.program[offset.id].constness)) {
            Some((offset, Constness::Runtime)) => extras.push(ImageOperands::Offset, &[offset]),
            Some((offset, Constness::Constant))
                if self.program.scalars(offset.id).is_some_and(|all| all.iter().all(|it| *it == 0)) => {}
            Some((offset, _)) => extras.push(ImageOperands::ConstOffset, &[offset]),
            None => {}
        }
    }

    fn gather(
        &mut self,
        lookup: Lookup,
        texture: Texture,
        fixed: &[Term],
        component: u32,
        offsets: &[Term],
        status: Option<Term>,
    ) -> Checked<Term> {
        if !matches!(texture.dim, Dim::Dim2D | Dim::Cube) {
            return self.fail(format!("`{}` needs a 2D or a cube texture", lookup.name));
        } else if lookup.compares && component > 0 {
            return self.fail(format!("`{}` is not supported: Vulkan compares only the first component", lookup.name));
        }
        let (ty, mut extras) = (texture.sampled_base().vector(4), Extras::default());
        if offsets.len() == 4 && !offsets.iter().all(|offset| self.is_constant(*offset)) {
            // Each texel comes from a gather of its own.
            let fixed: Terms = fixed.iter().map(|operand| self.share(*operand)).collect();
            let texel = |(index, offset): (usize, &Term)| {
                let all = self.gather(lookup, texture, &fixed, component, &[*offset], status)?;
                Ok(self.part(all, index as u32, texture.sampled_base().ty()))
            };
            let texels = offsets.iter().enumerate().map(texel).collect::<Checked<Terms>>()?;
            return Ok(self.compose(ty, &texels));
        } else if offsets.len() == 4 {
            let array = self.array_of(offsets[0].ty, Extent::Fixed(4))?;
            extras.push(ImageOperands::ConstOffsets, &[self.compose(array, offsets)]);
        } else {
            self.push_offset(&mut extras, offsets.first().copied());
        }
        let fixed: Terms = fixed.iter().copied().chain((!lookup.compares).then(|| self.uint(component))).collect();
        let ops = if lookup.compares {
            [Op::ImageDrefGather, Op::ImageSparseDrefGather]
        } else {
            [Op::ImageGather, Op::ImageSparseGather]
        };
        self.image_instruction(ops, ty, &fixed, extras, status)
    }
}
