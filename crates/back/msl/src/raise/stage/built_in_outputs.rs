//! Built-in outputs.

use scoria_ir::eval::Scalar;
use scoria_ir::{Decor, Module, Type, TypeKind, Value};
use scoria_opt::lowering::Formula;
use scoria_spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use scoria_text::Result;

use super::{Leaf, built_in_leaves};
use crate::context::{Context, Field, has_mode};
use crate::features::Feature;
use crate::intrinsic::Intrinsics;
use crate::raise::resources::Auxiliary;
use crate::raise::support::{at_end, built_in, chain, load_at, named_variable, pointee};
use crate::unsupported;

/// At the end, the element `from` of a leaf, or all of it, goes to the element `to` of a member, or all of that.
struct Copy {
    leaf: Leaf,
    from: Option<u32>,
    member: Value,
    to: Option<u32>,
}

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let mut copies = Vec::new();
    for leaf in built_in_leaves(module, context, StorageClass::Output)? {
        let Some(which) = leaf.built_in() else { continue };
        if matches!(which, BuiltIn::ClipDistance | BuiltIn::CullDistance) {
            distances(module, context, which, &leaf, &mut copies)?;
        } else if let Some((attribute, ty)) = attribute(module, context, which, &leaf)? {
            if leaf.can_stand_for(ty) {
                context.outputs.push(Field { variable: leaf.variable, attribute: attribute.into() });
            } else {
                // Only the sample mask is an array, and Metal has one word of it.
                let from = matches!(module[leaf.ty], TypeKind::Array { .. }).then_some(0);
                let member = add_member(module, context, &format!("spv{which}"), ty, attribute);
                copies.push(Copy { leaf, from, member, to: None });
            }
        }
    }
    if !copies.is_empty() {
        at_end(module, |builder| {
            for Copy { leaf, from, member, to } in copies {
                let (value, to) = (leaf.load(builder, from.as_slice()), to.map(|to| builder.const_i32(to as i32)));
                let pointer = chain(builder, member, to.as_slice());
                let value = builder.cast(pointee(builder, pointer), value);
                builder.store(pointer, value);
            }
        });
    }
    if context.stage == ExecutionModel::Vertex {
        complete_vertex(module, context)?;
    }
    Ok(())
}

fn add_member(module: &mut Module, context: &mut Context<'_>, name: &str, ty: Type, attribute: &str) -> Value {
    let variable = named_variable(module, StorageClass::Output, ty, name);
    context.outputs.push(Field { variable, attribute: attribute.into() });
    variable
}

/// None for what Metal has no use for.
fn attribute(
    module: &mut Module,
    context: &mut Context<'_>,
    which: BuiltIn,
    leaf: &Leaf,
) -> Result<Option<(&'static str, Type)>> {
    let (options, position) = (context.options, module.lanes_type(Scalar::F32, 4));
    Ok(Some(match which {
        BuiltIn::Position if leaf.has(Decoration::Invariant) => match options.require(Feature::Invariance) {
            Ok(()) => ("position, invariant", position),
            Err(why) => {
                context.warn(module, None, format!("the position is not invariant: {why}"));
                ("position", position)
            }
        },
        BuiltIn::Position => ("position", position),
        BuiltIn::PointSize => ("point_size", Type::F32),
        BuiltIn::Layer if options.multiview => return Err(unsupported("writing the built-in Layer with multiview")),
        BuiltIn::Layer => options.require(Feature::Layer).map(|()| ("render_target_array_index", Type::U32))?,
        BuiltIn::ViewportIndex => {
            options.require(Feature::ViewportIndex).map(|()| ("viewport_array_index", Type::U32))?
        }
        BuiltIn::SampleMask => ("sample_mask", Type::U32),
        BuiltIn::FragStencilRefEXT => options.require(Feature::StencilOutput).map(|()| ("stencil", Type::U32))?,
        // With early tests, Vulkan ignores the depth that is written, and Metal forbids it.
        BuiltIn::FragDepth if has_mode(module, ExecutionMode::EarlyFragmentTests) => return Ok(None),
        BuiltIn::FragDepth if has_mode(module, ExecutionMode::DepthGreater) => ("depth(greater)", Type::F32),
        BuiltIn::FragDepth if has_mode(module, ExecutionMode::DepthLess) => ("depth(less)", Type::F32),
        BuiltIn::FragDepth => ("depth(any)", Type::F32),
        BuiltIn::PrimitiveShadingRateKHR => {
            context.warn(module, None, format!("the built-in {which} has no effect: Metal shades every pixel"));
            return Ok(None);
        }
        _ => return Err(unsupported(format_args!("the built-in output {which}"))),
    }))
}

/// Distances also travel as user values, since a fragment function can read no others.
fn distances(
    module: &mut Module,
    context: &mut Context<'_>,
    which: BuiltIn,
    leaf: &Leaf,
    copies: &mut Vec<Copy>,
) -> Result<()> {
    let count = leaf.length(module, context)?;
    let mut copy = |from: u32, member: Value, to: Option<u32>| {
        copies.push(Copy { leaf: leaf.clone(), from: Some(from), member, to })
    };
    let kind = if which == BuiltIn::ClipDistance { "clip" } else { "cull" };
    if which == BuiltIn::ClipDistance {
        // It must be a plain array, so it gets a type that no value has.
        let array = module.array_type(Type::F32, count, None);
        let array = module.decorated_type(array, vec![Decor::with(Decoration::BuiltIn, which.0)]);
        let member = add_member(module, context, "spvClipDistance", array, "clip_distance");
        (0..count).for_each(|index| copy(index, member, Some(index)));
    } else {
        context.warn(
            module,
            None,
            "the built-in CullDistance reaches the fragment shader, but Metal culls nothing by it",
        );
    }
    for index in 0..count {
        copy(
            index,
            add_member(module, context, &format!("{kind}{index}"), Type::F32, &format!("user({kind}{index})")),
            None,
        );
    }
    Ok(())
}

/// Each view is drawn to its layer, and a vertex function with any result must give a position.
fn complete_vertex(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    if context.options.multiview {
        context.options.require(Feature::Layer)?;
        let layer = add_member(module, context, "spvLayer", Type::U32, "render_target_array_index");
        at_end(module, |builder| {
            let (views, zero) = (Auxiliary::Views.variable(builder, context, None), builder.const_i32(0));
            let (view, first) =
                (built_in(builder, context, BuiltIn::ViewIndex, Scalar::U32), load_at(builder, views, &[zero]));
            let formula = Formula::new(builder);
            let index = (formula.term(view) - formula.term(first)).value();
            builder.store(layer, index);
        });
    }
    if !context.outputs.is_empty() && !context.outputs.iter().any(|field| field.attribute.starts_with("position")) {
        let ty = module.lanes_type(Scalar::F32, 4);
        add_member(module, context, "gl_Position", ty, "position");
    }
    Ok(())
}
