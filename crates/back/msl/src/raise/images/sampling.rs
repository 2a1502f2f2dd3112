//! Sampling and gathering.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, Value, Values};
use scoria_opt::lowering::Formula;
use scoria_spirv::{Dim, GlslStd450, Op};
use scoria_text::Result;

use super::texture::{Extras, Texture, axes, fit};
use crate::context::Context;
use crate::features::Feature;
use crate::intrinsic::Intrinsics;
use crate::raise::support::{convert, part, swizzle, widen};
use crate::unsupported;

pub(super) fn compares(op: Op) -> bool {
    matches!(
        op,
        Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageDrefGather
    )
}

fn sampler_of(module: &Module, mut sampled: Value) -> Result<Value> {
    while let (Op::CopyObject, Some(source)) = (module[sampled].op, module.arg(sampled, 0)) {
        sampled = source;
    }
    let sampler = module.arg(sampled, 1).filter(|_| module[sampled].op == Op::SampledImage);
    sampler.ok_or_else(|| unsupported("a sampler that is chosen at run time"))
}

/// `ImageQueryLod`.
pub(super) fn levels(
    builder: &mut Builder,
    context: &Context<'_>,
    inst: Value,
    texture: &Texture,
    args: &[Value],
) -> Result<Value> {
    let (&[sampled, coordinate], ty) = (args, builder[inst].ty) else { return Err(unsupported(Op::ImageQueryLod)) };
    if !texture.has_levels() {
        return Err(unsupported("asking for a level of detail in a 1D texture"));
    }
    context.options.require(Feature::LevelQuery)?;
    let place = swizzle(builder, coordinate, 0..axes(texture.ty.image.dim));
    let place = convert(builder, place, Scalar::F32);
    let arguments = [sampler_of(builder, sampled)?, widen(builder, place, axes(texture.ty.dim), 0.5)];
    let methods = [".calculate_clamped_lod", ".calculate_unclamped_lod"];
    let levels = methods.map(|method| texture.call(builder, method, Effect::Convergent, Type::F32, &arguments));
    Ok(builder.op(Op::CompositeConstruct, ty, &levels))
}

/// `args` are the sampled image, the coordinate, and any reference value or component.
pub(super) fn sample(
    builder: &mut Builder,
    context: &Context<'_>,
    inst: Value,
    texture: &Texture,
    args: &[Value],
    mut extras: Extras,
) -> Result<Value> {
    let (op, ty, effect) = (builder[inst].op, builder[inst].ty, builder.effect(inst));
    let &[sampled, coordinate, ref third @ ..] = args else { return Err(unsupported(op)) };
    let reference = third.first().copied().filter(|_| compares(op));
    if reference.is_some() && !texture.ty.is_depth {
        return Err(unsupported(format_args!("a depth comparison in a {} image", texture.ty.image.dim)));
    }
    let mut arguments = Values::from_slice(&[sampler_of(builder, sampled)?]);
    // A 1D texture takes no offset, so that goes into its coordinate.
    let shift = extras.offset.take_if(|_| texture.ty.dim == Dim::Dim1D);
    arguments.extend(place(builder, op, texture, coordinate, reference, shift));
    if matches!(op, Op::ImageGather | Op::ImageDrefGather) {
        let component = third.first().copied().filter(|_| reference.is_none());
        let texels = gather(builder, texture, &arguments, component, extras)?;
        return Ok(fit(builder, texels, ty));
    }
    if texture.has_levels() {
        arguments.extend(level_options(builder, context, texture, extras, reference.is_some())?);
    }
    arguments.extend(extras.offset.map(|offset| self::offset(builder, texture, offset)));
    let texel_type = texture.texel_type(builder);
    let texel = texture.call(
        builder,
        if reference.is_some() { ".sample_compare" } else { ".sample" },
        effect,
        texel_type,
        &arguments,
    );
    Ok(fit(builder, texel, ty))
}

/// The coordinate, and then any layer and reference value.
fn place(
    builder: &mut Builder,
    op: Op,
    texture: &Texture,
    coordinate: Value,
    reference: Option<Value>,
    shift: Option<Value>,
) -> Values {
    let (count, coordinate) = (axes(texture.ty.image.dim), convert(builder, coordinate, Scalar::F32));
    let is_projective = (Op::ImageSampleProjImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&op);
    let position = swizzle(builder, coordinate, 0..count);
    let next = (is_projective || texture.ty.is_arrayed).then(|| swizzle(builder, coordinate, count..count + 1));
    let width = shift.map(|_| texture.size(builder, "width", None));

    let formula = Formula::new(builder);
    let next = next.map(|next| formula.term(next));
    let project = |value: Value| {
        let value = formula.term(value).to(Scalar::F32);
        next.filter(|_| is_projective).map_or(value, |divisor| value / divisor)
    };
    let mut position = project(position);
    if let Some((shift, width)) = shift.zip(width) {
        position = position + formula.term(shift).to(Scalar::I32).to(Scalar::F32) / formula.term(width).to(Scalar::F32);
    }
    let layer = next.filter(|_| !is_projective).map(|layer| {
        layer.call(GlslStd450::RoundEven, &[]).call(GlslStd450::FMax, &[layer.like(0)]).to(Scalar::U32).value()
    });
    let (position, reference) = (position.value(), reference.map(|reference| project(reference).value()));
    [widen(builder, position, axes(texture.ty.dim), 0.5)].into_iter().chain(layer).chain(reference).collect()
}

fn offset(builder: &mut Builder, texture: &Texture, offset: Value) -> Value {
    let offset = convert(builder, offset, Scalar::I32);
    widen(builder, offset, axes(texture.ty.dim), 0.0)
}

fn level_options(
    builder: &mut Builder,
    context: &Context<'_>,
    texture: &Texture,
    mut extras: Extras,
    compares: bool,
) -> Result<Values> {
    if compares && !context.options.has(Feature::ComparisonAtLevel) {
        // Gradients of zero choose the first level, which is the one that may be asked for.
        let is_zero = |builder: &Builder, value: Value| builder.splat_bits(value) == Some(0);
        if extras.gradients.take_if(|gradients| gradients.iter().all(|&it| is_zero(builder, it))).is_some() {
            extras.level = Some(builder.const_null(Type::F32));
        }
        extras.bias.take_if(|&mut bias| is_zero(builder, bias));
        if extras.bias.is_some() || extras.gradients.is_some() || extras.level.is_some_and(|it| !is_zero(builder, it)) {
            context.options.require(Feature::ComparisonAtLevel)?;
        }
    }
    if extras.least_level.is_some() {
        context.options.require(Feature::MinimumLevel)?;
    }
    let number = |builder: &mut Builder, name: &str, value: Option<Value>| {
        let value = convert(builder, value?, Scalar::F32);
        Some(builder.option(name, &[value]))
    };
    let gradients = extras.gradients.map(|gradients| {
        let gradients = gradients.map(|gradient| {
            let gradient = convert(builder, gradient, Scalar::F32);
            widen(builder, gradient, axes(texture.ty.dim), 0.0)
        });
        let name = match texture.ty.dim {
            Dim::Cube => "gradientcube",
            Dim::Dim3D => "gradient3d",
            _ => "gradient2d",
        };
        builder.option(name, &gradients)
    });
    let (bias, level) = (number(builder, "bias", extras.bias), number(builder, "level", extras.level));
    Ok([bias, level, gradients, number(builder, "min_lod_clamp", extras.least_level)].into_iter().flatten().collect())
}

/// A gather that has no component compares.
fn gather(
    builder: &mut Builder,
    texture: &Texture,
    place: &[Value],
    component: Option<Value>,
    extras: Extras,
) -> Result<Value> {
    const COMPONENTS: [&str; 4] = ["component::x", "component::y", "component::z", "component::w"];
    if extras.bias.or(extras.level).is_some() {
        return Err(unsupported("a gather at a level or with a bias"));
    }
    let (method, ty) =
        (if component.is_some() { ".gather" } else { ".gather_compare" }, builder.lanes_type(texture.ty.scalar, 4));
    let component = match component.filter(|_| !texture.ty.is_depth).map(|component| builder.as_u32(component)) {
        Some(Some(lane @ 0..4)) => Some(builder.word(COMPONENTS[lane as usize])),
        Some(_) => return Err(unsupported("gathering a component that is not constant")),
        None => None,
    };
    // The component comes after the offset, which a cube does not have.
    let pair = builder.lanes_type(Scalar::I32, 2);
    let no_offset = (component.is_some() && texture.ty.dim != Dim::Cube).then(|| builder.const_null(pair));
    let gather_at = |builder: &mut Builder, given: Option<Value>| {
        let offset = given.map(|given| offset(builder, texture, given)).or(no_offset);
        let arguments: Values = place.iter().copied().chain(offset).chain(component).collect();
        texture.call(builder, method, Effect::Pure, ty, &arguments)
    };
    let Some(offsets) = extras.four_offsets else { return Ok(gather_at(builder, extras.offset)) };
    // Each offset names the corner of a footprint, whose texel a gather gives last.
    let texels = [0, 1, 2, 3].map(|index| {
        let offset = part(builder, offsets, index);
        let footprint = gather_at(builder, Some(offset));
        builder.extract(footprint, 3)
    });
    Ok(builder.op(Op::CompositeConstruct, ty, &texels))
}
