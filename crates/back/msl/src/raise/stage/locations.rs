//! Inputs and outputs with locations: vertex attributes, the values between stages, and colour attachments.

use std::collections::BTreeMap;

use scoria_ir::{Builder, Module, Type, Value};
use scoria_opt::lowering::prepend_to_entry;
use scoria_spirv::{Decoration, ExecutionModel, StorageClass};
use scoria_text::Result;

use super::{Leaf, leaves};
use crate::context::{Context, Field};
use crate::raise::support::{at_end, lanes_of, named_variable, pointee, swizzle};
use crate::unsupported;

/// A member of the struct of inputs or outputs, with what lies in it.
struct Member {
    attribute: String,
    ty: Type,
    /// Each with its first lane.
    leaves: Vec<(Leaf, u32)>,
}

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    for class in [StorageClass::Input, StorageClass::Output] {
        let is_output = class == StorageClass::Output;
        let mut located = leaves(module, context, class)?;
        located.retain(|leaf| leaf.built_in().is_none());
        let members = if is_output == (context.stage == ExecutionModel::Fragment) {
            merged(module, context, located, is_output)?
        } else {
            located.into_iter().map(|leaf| between_stages(module, leaf, is_output)).collect::<Result<_>>()?
        };

        let mut copies = Vec::new();
        for Member { attribute, ty, leaves } in members {
            let variable = match &leaves[..] {
                [(leaf, _)] if leaf.can_stand_for(ty) => leaf.variable,
                _ => {
                    let variable = named_variable(module, class, ty, &leaves[0].0.name);
                    copies.extend(leaves.into_iter().map(|(leaf, first)| (variable, leaf, first)));
                    variable
                }
            };
            (if is_output { &mut context.outputs } else { &mut context.inputs }).push(Field { variable, attribute });
        }
        if is_output && !copies.is_empty() {
            at_end(module, |builder| {
                copies.iter().for_each(|(member, leaf, first)| copy_out(builder, *member, leaf, *first))
            });
        } else if !copies.is_empty() {
            prepend_to_entry(module, |builder| {
                copies.iter().for_each(|(member, leaf, first)| copy_in(builder, *member, leaf, *first))
            });
        }
    }
    Ok(())
}

/// The attribute that pairs a vertex output with a fragment input.
pub(super) fn user_attribute(leaf: &Leaf) -> Result<String> {
    if leaf.has(Decoration::PerVertexKHR) {
        return Err(unsupported(format_args!("`{}`, which is per vertex,", leaf.name)));
    }
    Ok(match leaf.number(Decoration::Component) {
        None | Some(0) => format!("user(locn{})", leaf.location),
        Some(component) => format!("user(locn{}_{component})", leaf.location),
    })
}

fn between_stages(module: &Module, leaf: Leaf, is_output: bool) -> Result<Member> {
    let is_interpolated = !is_output && lanes_of(module, leaf.ty)?.0.is_float();
    let interpolation =
        match [Decoration::Sample, Decoration::Centroid, Decoration::NoPerspective].map(|kind| leaf.has(kind)) {
            _ if !is_interpolated => "",
            _ if leaf.has(Decoration::Flat) => ", flat",
            [true, _, true] => ", sample_no_perspective",
            [true, _, false] => ", sample_perspective",
            [false, true, true] => ", centroid_no_perspective",
            [false, true, false] => ", centroid_perspective",
            [false, false, true] => ", center_no_perspective",
            [false, false, false] => "",
        };
    Ok(Member { attribute: user_attribute(&leaf)? + interpolation, ty: leaf.ty, leaves: vec![(leaf, 0)] })
}

/// A vertex attribute or a colour attachment is one member, wide enough for all that is at its location.
fn merged(module: &mut Module, context: &Context<'_>, leaves: Vec<Leaf>, is_output: bool) -> Result<Vec<Member>> {
    let mut places: BTreeMap<(u32, u32), Vec<(Leaf, u32)>> = BTreeMap::new();
    for leaf in leaves {
        let [index, component] = [Decoration::Index, Decoration::Component].map(|kind| leaf.number(kind).unwrap_or(0));
        places.entry((leaf.location, index)).or_default().push((leaf, component));
    }
    let is_dual_source = places.keys().any(|&(_, index)| index > 0);
    let mut members = Vec::new();
    for ((location, index), leaves) in places {
        let mut width = if is_output && context.options.pads_fragment_outputs { 4 } else { 1 };
        for (leaf, first) in &leaves {
            width = first.saturating_add(lanes_of(module, leaf.ty)?.1).max(width);
        }
        if width > 4 {
            return Err(unsupported(format_args!("location {location}, which has {width} components,")));
        }
        let attribute = match (is_output, is_dual_source) {
            (false, _) => format!("attribute({location})"),
            (true, false) => format!("color({location})"),
            (true, true) => format!("color({location}), index({index})"),
        };
        members.push(Member { attribute, ty: module.lanes_type(lanes_of(module, leaves[0].0.ty)?.0, width), leaves });
    }
    Ok(members)
}

fn copy_in(builder: &mut Builder, member: Value, leaf: &Leaf, first: u32) {
    let (whole, count) = (builder.load(member), builder.part_count(leaf.ty).unwrap_or(1));
    let value = swizzle(builder, whole, first..first + count);
    leaf.store(builder, &[], value);
}

fn copy_out(builder: &mut Builder, member: Value, leaf: &Leaf, first: u32) {
    let ty = pointee(builder, member);
    let member = Leaf { variable: member, path: Vec::new(), ty, ..leaf.clone() };
    let (value, count) = (leaf.load(builder, &[]), builder.part_count(leaf.ty).unwrap_or(1));
    if builder.part_count(ty).unwrap_or(1) == count {
        return member.store(builder, &[], value);
    }
    for lane in 0..count {
        let number = swizzle(builder, value, lane..lane + 1);
        member.store(builder, &[first + lane], number);
    }
}
