//! OpenGL has no separate textures and samplers. Each pair that is used together becomes one combined variable, and a
//! texture that is only fetched from or measured borrows one of its pairs.

use rustc_hash::FxHashMap;
use scoria_ir::{Builder, Module, TypeKind, Value};
use scoria_opt::lowering::{Chain, Rewrite, origin, rewrite, with_element};
use scoria_spirv::{Class, Op, StorageClass};
use scoria_text::{ImageAccess, Result, held_type, image_type, sampler_of};

use crate::unsupported;

/// A texture's variable, a sampler's if there is one, and whether they compare.
type Pair = (Value, Option<Value>, bool);

/// Gives the sampler's variable for each new variable that has one.
pub(super) fn combine(module: &mut Module) -> Result<FxHashMap<Value, Value>> {
    let (mut pairs, mut outcome) = (Vec::<(Pair, Value)>::new(), Ok(()));
    if !module.globals.iter().any(|&global| is_separate_texture(module, global)) {
        return Ok(FxHashMap::default());
    }
    for takes_sampler in [true, false] {
        rewrite(module, &mut |builder, inst| {
            let (op, access) = (builder[inst].op, ImageAccess::of(builder, inst));
            let is_user = op.info().is_some_and(|info| info.class == Class::Image) && builder.is_data(builder[inst].ty);
            let Some(handle) = builder.arg(inst, 0).filter(|_| is_user) else { return Rewrite::Keep };
            let (texture, sampler) =
                (origin(builder, handle), sampler_of(builder, handle).map(|it| origin(builder, it)));
            if !is_separate_texture(builder, texture) || sampler.is_some() != takes_sampler {
                return Rewrite::Keep;
            }
            if sampler.is_some_and(|sampler| builder[held_type(builder, sampler)] != TypeKind::Sampler) {
                outcome =
                    Err(unsupported("for OpenGL, an array of separate samplers").at(builder, builder[inst].location));
            }
            let wanted = (texture, sampler, access.is_some_and(|access| access.reference.is_some()));
            let fits =
                |(pair, _): &&(Pair, Value)| *pair == wanted || !takes_sampler && (pair.0, pair.2) == (texture, false);
            let combined = pairs.iter().find(fits).map(|(_, variable)| *variable).unwrap_or_else(|| {
                pairs.push((wanted, declare(builder, wanted)));
                pairs[pairs.len() - 1].1
            });
            builder.operands_mut(inst)[0] = load_like(builder, combined, handle).into();
            Rewrite::Keep
        });
    }
    outcome.map(|()| pairs.into_iter().filter_map(|((_, sampler, _), variable)| Some((variable, sampler?))).collect())
}

fn is_separate_texture(module: &Module, variable: Value) -> bool {
    let ty = module.strip_arrays(held_type(module, variable));
    module.is_global(variable) && matches!(module[ty], TypeKind::Image(image) if image.sampled != 2)
}

/// The new variable has the texture's binding and arrays.
fn declare(module: &mut Module, (texture, sampler, _): Pair) -> Value {
    let whole = held_type(module, texture);
    let combined = module.intern_type(TypeKind::SampledImage(module.strip_arrays(whole)));
    let ty = with_element(module, whole, combined);
    let variable = module.clone_inst(texture);
    module[variable].ty = module.pointer_type(StorageClass::UniformConstant, ty);
    module.globals.push(variable);
    let words: Vec<&str> =
        [Some(texture), sampler].into_iter().filter_map(|it| Some(&module[module.name(it?)?])).collect();
    let name = module.intern_name(&words.join("_"));
    module.set_name(variable, name);
    variable
}

/// The element of `combined` that is where `handle`'s texture is in its own variable.
fn load_like(builder: &mut Builder, combined: Value, mut handle: Value) -> Value {
    while image_type(builder, builder[handle].ty).is_some()
        && builder.pointee(builder[handle].ty).is_none()
        && let Some(from) = builder.arg(handle, 0).filter(|_| builder[handle].op != Op::Phi)
    {
        handle = from;
    }
    let (path, element) = (Chain::of(builder, handle).indices, builder.strip_arrays(held_type(builder, combined)));
    let pointer = builder.access_chain(element, combined, &path);
    builder.load(pointer)
}
