//! Makes the inputs that `interpolateAt…` is given Metal's interpolants, which are asked for a value at a place.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, Value, Values};
use scoria_opt::lowering::{Formula, Rewrite, origin, prepend_to_entry};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, GlslStd450, Op, StorageClass};
use scoria_text::Result;

use super::locations::user_attribute;
use super::{Leaf, leaves};
use crate::context::{Context, Field};
use crate::features::Feature;
use crate::intrinsic::{Intrinsics, spelled_type};
use crate::print::lanes_name;
use crate::raise::support::{
    arguments, built_in, convert, is_chain, lanes_of, load_at, lower, named_variable, pointee,
};
use crate::unsupported;

/// A part of an input, with the member that it comes from.
struct Interpolant {
    leaf: Leaf,
    member: Value,
    /// A flat part has one value everywhere, and is an ordinary member.
    is_flat: bool,
}

impl Interpolant {
    fn at(&self, builder: &mut Builder, method: &str, place: Option<Value>) -> Value {
        if self.is_flat {
            return builder.load(self.member);
        }
        builder.intrinsic(
            method,
            Effect::Convergent,
            self.leaf.ty,
            &[self.member].into_iter().chain(place).collect::<Values>(),
        )
    }
}

fn method(module: &Module, inst: Value) -> Option<&'static str> {
    match module.glsl_inst(inst)? {
        GlslStd450::InterpolateAtCentroid => Some(".interpolate_at_centroid"),
        GlslStd450::InterpolateAtSample => Some(".interpolate_at_sample"),
        GlslStd450::InterpolateAtOffset => Some(".interpolate_at_offset"),
        _ => None,
    }
}

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    if context.stage != ExecutionModel::Fragment {
        return Ok(());
    }
    let mut interpolants: Vec<Interpolant> = Vec::new();
    lower(
        module,
        |module, inst| method(module, inst).is_some(),
        |builder, inst| {
            context.options.require(Feature::Interpolant)?;
            let [pointer, ref place @ ..] = arguments(builder, inst)[..] else { return Ok(Rewrite::Keep) };
            let place = place.first().copied();
            let variable = origin(builder, pointer);
            if interpolants.iter().all(|known| known.leaf.variable != variable) {
                interpolants.extend(declare(builder, context, variable)?);
            }
            let place = place.map(|place| match builder.glsl_inst(inst) {
                // Metal measures from the pixel's corner, and Vulkan from its centre.
                Some(GlslStd450::InterpolateAtOffset) => {
                    (Formula::new(builder).term(place).to(Scalar::F32) + 0.5).value()
                }
                _ => convert(builder, place, Scalar::U32),
            });
            let method = method(builder, inst).unwrap_or_default();
            Ok(Rewrite::Replace(interpolate(builder, &interpolants, pointer, method, place)))
        },
    )?;
    if !interpolants.is_empty() {
        prepend_to_entry(module, |builder| {
            interpolants.iter().for_each(|interpolant| fill(builder, context, interpolant))
        });
    }
    Ok(())
}

/// Gives a variable its members. From then on it is not an input itself.
fn declare(module: &mut Module, context: &mut Context<'_>, variable: Value) -> Result<Vec<Interpolant>> {
    let mut own = leaves(module, context, StorageClass::Input)?;
    own.retain(|leaf| leaf.variable == variable);
    if own.is_empty() || own.iter().any(|leaf| leaf.built_in().is_some()) {
        return Err(unsupported("interpolating what is not an input with a location"));
    }
    context.used[variable] = false;
    let declare_leaf = |leaf: Leaf| {
        let is_flat = leaf.has(Decoration::Flat) || !lanes_of(module, leaf.ty)?.0.is_float();
        let perspective = if leaf.has(Decoration::NoPerspective) { "no_perspective" } else { "perspective" };
        let spelling = format!("interpolant<{}, interpolation::{perspective}>", lanes_name(module, leaf.ty)?);
        let ty: Type = if is_flat { leaf.ty } else { spelled_type(module, &spelling) };
        let member = named_variable(module, StorageClass::Input, ty, &format!("{}_interpolant", leaf.name));
        context
            .inputs
            .push(Field { variable: member, attribute: user_attribute(&leaf)? + if is_flat { ", flat" } else { "" } });
        Ok(Interpolant { leaf, member, is_flat })
    };
    own.into_iter().map(declare_leaf).collect()
}

/// Gives the variable the value that ordinary reads see.
fn fill(builder: &mut Builder, context: &mut Context<'_>, interpolant: &Interpolant) {
    let (method, place) = if interpolant.leaf.has(Decoration::Sample) {
        (".interpolate_at_sample", Some(built_in(builder, context, BuiltIn::SampleId, Scalar::U32)))
    } else if interpolant.leaf.has(Decoration::Centroid) {
        (".interpolate_at_centroid", None)
    } else {
        (".interpolate_at_center", None)
    };
    let value = interpolant.at(builder, method, place);
    interpolant.leaf.store(builder, &[], value);
}

fn interpolate(
    builder: &mut Builder,
    interpolants: &[Interpolant],
    pointer: Value,
    method: &str,
    place: Option<Value>,
) -> Value {
    let (variable, path) = (origin(builder, pointer), path_of(builder, pointer));
    let may_be_meant = |builder: &Builder, leaf: &Leaf| {
        let agrees = |(&own, &index): (&u32, &Value)| builder.as_u32(index).is_none_or(|index| index == own);
        leaf.variable == variable && leaf.path.iter().zip(&path).all(agrees)
    };
    let candidates: Vec<&Interpolant> = interpolants.iter().filter(|it| may_be_meant(builder, &it.leaf)).collect();
    if let [only] = candidates[..]
        && let Some(lane) = path.get(only.leaf.path.len()..)
    {
        let (value, ty) = (only.at(builder, method, place), pointee(builder, pointer));
        return lane.first().map_or(value, |&lane| builder.op(Op::VectorExtractDynamic, ty, &[value, lane]));
    }
    // An index is known only at run time, so each part that it may choose is interpolated.
    let copy = builder.local(pointee(builder, variable));
    for candidate in candidates {
        let value = candidate.at(builder, method, place);
        Leaf { variable: copy, ..candidate.leaf.clone() }.store(builder, &[], value);
    }
    load_at(builder, copy, &path)
}

/// The indices that lead from its variable to what `pointer` names.
fn path_of(module: &Module, pointer: Value) -> Values {
    let base = module.arg(pointer, 0).filter(|_| is_chain(module, pointer) || module[pointer].op == Op::CopyObject);
    base.map_or_else(Values::new, |base| {
        path_of(module, base).into_iter().chain(module.value_operands(pointer).skip(1)).collect()
    })
}
