//! Splits each combined image sampler into a texture, which keeps the variable, and a sampler.

use rustc_hash::FxHashMap;
use scoria_ir::{Module, Type, TypeKind, Value};
use scoria_opt::lowering::Rewrite;
use scoria_spirv::{Dim, Op, StorageClass};
use scoria_text::{Result, image_type};

use super::descriptor_of;
use crate::bind::{Kind, Origin, Resource};
use crate::context::Context;
use crate::raise::support::{load_at, lower, name_of, named_variable, pointee};

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let mut samplers: FxHashMap<Value, Value> = FxHashMap::default();
    for resource in std::mem::take(&mut context.resources) {
        context.resources.push(resource.clone());
        let TypeKind::SampledImage(image) = module[resource.element(module)] else { continue };
        let (variable, whole) = (resource.variable, pointee(module, resource.variable));
        let images = with_element(module, whole, image);
        module[variable].ty = module.pointer_type(StorageClass::UniformConstant, images);
        // A texel buffer is never sampled.
        if image_type(module, image).is_some_and(|image| image.dim != Dim::Buffer) {
            let (name, sampler) =
                (format!("{}Smplr", name_of(module, variable)), module.intern_type(TypeKind::Sampler));
            let ty = with_element(module, whole, sampler);
            let sampler = named_variable(module, StorageClass::UniformConstant, ty, &name);
            samplers.insert(variable, sampler);
            context.resources.push(Resource {
                variable: sampler,
                origin: Origin::PartOf(variable),
                kind: Kind::Sampler,
                ..resource
            });
        }
    }

    let loads_pair = |module: &Module, inst: Value| {
        module[inst].op == Op::Load && matches!(module[module[inst].ty], TypeKind::SampledImage(_))
    };
    lower(module, loads_pair, |builder, inst| {
        let Some((variable, index)) = descriptor_of(builder, inst) else { return Ok(Rewrite::Keep) };
        let parts = [Some(variable), samplers.get(&variable).copied()].into_iter().flatten();
        let (parts, ty) =
            (parts.map(|part| load_at(builder, part, index.as_slice())).collect::<Vec<_>>(), builder[inst].ty);
        Ok(Rewrite::Replace(builder.op(Op::SampledImage, ty, &parts)))
    })
}

/// `element`, or an array of it if `whole` is an array.
fn with_element(module: &mut Module, whole: Type, element: Type) -> Type {
    match module[whole] {
        TypeKind::Array { length, stride, .. } => module.intern_type(TypeKind::Array { element, length, stride }),
        TypeKind::RuntimeArray { stride, .. } => module.intern_type(TypeKind::RuntimeArray { element, stride }),
        _ => element,
    }
}
