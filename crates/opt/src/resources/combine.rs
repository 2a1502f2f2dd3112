//! Makes each texture a combined image sampler, which then samples with its own sampler. Separate samplers go.

use scoria_ir::{Builder, Module, Type, TypeKind, Value};
use scoria_spirv::{Dim, Op, Version};

use super::Unresolved;
use crate::dead_globals;
use crate::lowering::{Rewrite, bind_arguments, is_resource, rewrite};

/// Resources must have been resolved.
pub fn combine_samplers(module: &mut Module) -> Result<(), Unresolved> {
    bind_arguments(module, &|module, ty| is_resource(module, ty) && is_affected(module, ty));
    for variable in module.globals.clone() {
        combine_pointer(module, variable);
    }
    let mut unresolved = None;
    rewrite(module, &mut |builder, inst| {
        combine(builder, inst).unwrap_or_else(|| {
            let message = "this texture and its sampler cannot be combined, since they do not come from variables";
            unresolved.get_or_insert(Unresolved { message, location: builder[inst].location });
            Rewrite::Keep
        })
    });
    dead_globals::retain(module, |module, global| !is_sampler(module, module[global].ty));
    unresolved.map_or(Ok(()), Err)
}

/// None for a use that has no combined form.
fn combine(builder: &mut Builder, inst: Value) -> Option<Rewrite> {
    let (op, ty) = (builder[inst].op, builder[inst].ty);
    match op {
        _ if is_sampler(builder, ty) => return Some(Rewrite::Remove),
        Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => combine_pointer(builder, inst),
        Op::Load if is_texture(builder, ty) => {
            let combined_type = builder.pointee(builder.type_of(builder.arg(inst, 0)?)).filter(|&it| it != ty)?;
            let combined = builder.clone_inst(inst);
            builder[combined].ty = combined_type;
            builder.place(combined);
            return Some(Rewrite::Replace(builder.op(Op::Image, ty, &[combined])));
        }
        Op::SampledImage => {
            let combined = combined_origin(builder, builder.arg(inst, 0)?)?;
            // A shadow sampler's type says that its image has depth, and the texture's need not.
            builder[inst].ty = builder.type_of(combined);
            let decorations = builder[combined].flags.decorations();
            builder[inst].flags |= decorations;
            return Some(Rewrite::Replace(combined));
        }
        Op::Image => {
            if let TypeKind::SampledImage(image) = builder[builder.type_of(builder.arg(inst, 0)?)] {
                builder[inst].ty = image;
            }
        }
        _ if builder.value_operands(inst).any(|operand| is_sampler(builder, builder.type_of(operand))) => return None,
        _ => {}
    }
    Some(Rewrite::Keep)
}

/// The combined sampler that an image was taken from.
fn combined_origin(module: &Module, mut image: Value) -> Option<Value> {
    while module[image].op == Op::CopyObject {
        image = module.arg(image, 0)?;
    }
    module.arg(image, 0).filter(|_| module[image].op == Op::Image)
}

/// Makes a pointer to textures one to combined samplers.
fn combine_pointer(module: &mut Module, value: Value) {
    if let TypeKind::Pointer { class, pointee, .. } = module[module[value].ty]
        && is_texture(module, module.strip_arrays(pointee))
    {
        let pointee = combined_type(module, pointee);
        module[value].ty = module.pointer_type(class, pointee);
    }
}

fn combined_type(module: &mut Module, ty: Type) -> Type {
    let mut kind = module[ty];
    match &mut kind {
        TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } => {
            *element = combined_type(module, *element);
        }
        _ => kind = TypeKind::SampledImage(ty),
    }
    module.intern_type(kind)
}

/// An input attachment has no combined form, nor has a texel buffer from SPIR-V 1.6 on.
fn is_texture(module: &Module, ty: Type) -> bool {
    let TypeKind::Image(image) = module[ty] else { return false };
    image.sampled == 1 && image.dim != Dim::SubpassData && (image.dim != Dim::Buffer || module.version < Version::V1_6)
}

/// What a type is, or points to, under its arrays.
fn innermost(module: &Module, ty: Type) -> Type {
    module.strip_arrays(module.pointee(ty).unwrap_or(ty))
}

fn is_sampler(module: &Module, ty: Type) -> bool {
    module[innermost(module, ty)] == TypeKind::Sampler
}

fn is_affected(module: &Module, ty: Type) -> bool {
    let inner = innermost(module, ty);
    is_texture(module, inner) || matches!(module[inner], TypeKind::Sampler | TypeKind::SampledImage(_))
}
