//! Turns image instructions, and atomics on texels, into methods of textures.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, Value, Values};
use scoria_opt::lowering::Rewrite;
use scoria_spirv::{Class, Dim, Op, StorageClass};
use scoria_text::Result;

use super::sampling;
use super::texture::{Extras, Texture, axes, fit};
use crate::context::Context;
use crate::intrinsic::Intrinsics;
use crate::raise::atomics::Atomic;
use crate::raise::barriers::ordered;
use crate::raise::support::{class, class_of, convert, lower, swizzle, widen};
use crate::unsupported;

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let is_about_texels = |module: &Module, inst: Value| match class_of(module, inst) {
        Some(Class::Image) => !matches!(module[inst].op, Op::Image | Op::SampledImage),
        Some(Class::Atomic) => module.arg(inst, 0).is_some_and(|it| class(module, it) == Some(StorageClass::Image)),
        _ => false,
    };
    lower(module, is_about_texels, |builder, inst| {
        let is_atomic = class_of(builder, inst) == Some(Class::Atomic);
        (if is_atomic { atomic(builder, context, inst) } else { operation(builder, context, inst) })
            .map(Rewrite::Replace)
    })
}

fn operation(builder: &mut Builder, context: &mut Context<'_>, inst: Value) -> Result<Value> {
    let (op, ty, effect, extras) =
        (builder[inst].op, builder[inst].ty, builder.effect(inst), Extras::of(builder, inst));
    let args: Values = builder.operands(inst).iter().map_while(|operand| operand.value()).collect();
    let image = args.first().copied().filter(|_| op != Op::ImageSparseTexelsResident).ok_or_else(|| unsupported(op))?;
    let texture = Texture::of(builder, context, image)?;
    match (op, &args[1..], extras) {
        (Op::ImageFetch | Op::ImageRead, &[coordinate], Some(extras)) => {
            let mut arguments = texture.texel(builder, context, coordinate, extras.offset);
            let sample = extras.sample.map(|sample| convert(builder, sample, Scalar::U32));
            arguments.extend(sample.or_else(|| texture.level(builder, extras.level)));
            if texture.ty.is_written {
                // Without this, a thread may not see its own writes.
                texture.call(builder, ".fence", Effect::Writes, Type::VOID, &[]);
            }
            let texel_type = texture.texel_type(builder);
            let texel = texture.call(builder, ".read", effect, texel_type, &arguments);
            Ok(fit(builder, texel, ty))
        }
        (Op::ImageWrite, ..) if texture.ty.image.multisampled => Err(unsupported("writing to a multisampled image")),
        (Op::ImageWrite, &[coordinate, texel], Some(extras)) => {
            let texel = convert(builder, texel, texture.ty.scalar);
            let mut arguments = Values::from_slice(&[widen(builder, texel, 4, 0.0)]);
            arguments.extend(texture.texel(builder, context, coordinate, None));
            arguments.extend(texture.level(builder, extras.level));
            Ok(texture.call(builder, ".write", effect, ty, &arguments))
        }
        (Op::ImageQuerySize | Op::ImageQuerySizeLod, level, _) => {
            Ok(size(builder, &texture, ty, level.first().copied()))
        }
        (Op::ImageQueryLevels | Op::ImageQuerySamples, ..) => {
            let count =
                texture.size(builder, if op == Op::ImageQueryLevels { "num_mip_levels" } else { "num_samples" }, None);
            Ok(builder.cast(ty, count))
        }
        (Op::ImageQueryLod, ..) => sampling::levels(builder, context, inst, &texture, &args),
        (.., Some(extras)) if (Op::ImageSampleImplicitLod..=Op::ImageDrefGather).contains(&op) => {
            sampling::sample(builder, context, inst, &texture, &args, extras)
        }
        _ => Err(unsupported(op)),
    }
}

fn size(builder: &mut Builder, texture: &Texture, ty: Type, level: Option<Value>) -> Value {
    let (image, level) = (texture.ty.image, texture.level(builder, level));
    let count = if image.dim == Dim::Cube { 2 } else { axes(image.dim) };
    let names = ["width", "height", "depth"].into_iter().take(count as usize);
    let mut sides: Values = names.map(|side| texture.size(builder, side, level)).collect();
    if (image.dim, texture.ty.dim) == (Dim::Buffer, Dim::Dim2D) {
        let rows = texture.size(builder, "height", None);
        sides[0] = builder.op(Op::IMul, Type::U32, &[sides[0], rows]);
    }
    sides.extend(image.arrayed.then(|| texture.size(builder, "array_size", None)));
    builder.op(Op::CompositeConstruct, ty, &sides)
}

/// Metal's atomics work on the first lane of a whole texel.
fn atomic(builder: &mut Builder, context: &mut Context<'_>, inst: Value) -> Result<Value> {
    let (op, atomic) = (builder[inst].op, Atomic::of(builder, inst)?);
    let mut pointer = atomic.pointer;
    while let (Op::CopyObject, Some(source)) = (builder[pointer].op, builder.arg(pointer, 0)) {
        pointer = source;
    }
    let texture = Texture::of(builder, context, pointer)?;
    let is_possible = atomic.stored.is_int() && !texture.ty.image.multisampled;
    let coordinate = builder.arg(pointer, 1).filter(|_| is_possible);
    let coordinate = coordinate.ok_or_else(|| unsupported(format_args!("{op} on this image")))?;
    let (place, texel_type) = (texture.texel(builder, context, coordinate, None), texture.texel_type(builder));
    ordered(builder, context, inst, |builder| {
        if atomic.verb == Atomic::COMPARE {
            let args = [&atomic.operands[..], &place].concat();
            return Ok(texture.call(
                builder,
                "spvTexelCompareExchange",
                Effect::Writes,
                Type::scalar(atomic.stored),
                &args,
            ));
        }
        let method = format!(".atomic_{}", atomic.verb);
        let texels: Values = atomic.operands.iter().map(|&operand| builder.cast(texel_type, operand)).collect();
        if op == Op::AtomicStore {
            return Ok(texture.call(builder, &method, Effect::Writes, Type::VOID, &[texels, place].concat()));
        }
        let old = texture.call(builder, &method, Effect::Writes, texel_type, &[place, texels].concat());
        Ok(swizzle(builder, old, 0..1))
    })
}
