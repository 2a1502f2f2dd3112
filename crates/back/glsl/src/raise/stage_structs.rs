//! Gives each member of a stage variable a variable of its own, where GLSL takes neither a struct nor a block: for a
//! vertex's inputs, a fragment's outputs, and anywhere in GLSL ES 3.00. Whole accesses have been split.

use rustc_hash::FxHashMap;
use scoria_ir::{Decor, Module, Value};
use scoria_opt::lowering::{Chain, Rewrite, rewrite};
use scoria_spirv::{Decoration, ExecutionModel, StorageClass};
use scoria_text::held_type;
use scoria_text::shading::{built_in, location_count, number};

use crate::Options;
use crate::features::STAGE_BLOCKS;

pub(super) fn is_split(module: &Module, variable: Value, options: &Options) -> bool {
    let Some(data) = module.struct_data(held_type(module, variable)) else { return false };
    let is_built_in = data.members.iter().any(|member| built_in(&member.decorations).is_some());
    match (module.pointer_class(module[variable].ty), module.entry_points[0].model) {
        _ if is_built_in => false,
        (Some(StorageClass::Input), ExecutionModel::Vertex)
        | (Some(StorageClass::Output), ExecutionModel::Fragment) => true,
        (Some(StorageClass::Input | StorageClass::Output), _) => !STAGE_BLOCKS.is_met(options),
        _ => false,
    }
}

pub(super) fn split(module: &mut Module, options: &Options) {
    let (mut members, mut interface) = (FxHashMap::default(), Vec::new());
    let mut waiting: Vec<Value> = module.entry_points[0].interface.iter().rev().copied().collect();
    while let Some(variable) = waiting.pop() {
        if is_split(module, variable, options) {
            let variables = member_variables(module, variable);
            waiting.extend(variables.iter().rev());
            members.insert(variable, variables);
        } else {
            interface.push(variable);
        }
    }
    if members.is_empty() {
        return;
    }
    module.entry_points[0].interface = interface;
    rewrite(module, &mut |builder, inst| {
        let Some(pointee) = builder.pointee(builder[inst].ty) else { return Rewrite::Keep };
        let chain = Chain::of(builder, inst);
        let (mut root, mut path) = (chain.root, &chain.indices[..]);
        while let (Some(variables), [index, rest @ ..]) = (members.get(&root), path)
            && let Some(&member) = builder.as_u32(*index).and_then(|index| variables.get(index as usize))
        {
            (root, path) = (member, rest);
        }
        if root == chain.root { Rewrite::Keep } else { Rewrite::Replace(builder.access_chain(pointee, root, path)) }
    });
}

/// Their names start with the struct's, which both stages that share it know.
fn member_variables(module: &mut Module, variable: Value) -> Vec<Value> {
    let (Some(class), Some(data)) =
        (module.pointer_class(module[variable].ty), module.struct_data(held_type(module, variable)))
    else {
        return Vec::new();
    };
    let (data, mut inherited) = (data.clone(), module.decorations(variable).to_vec());
    let mut location = number(&inherited, Decoration::Location).unwrap_or(0);
    inherited.retain(|decor| decor.kind != Decoration::Location);
    let mut variables = Vec::new();
    for member in data.members {
        let own = module.new_variable(class, member.ty, None);
        let words: Vec<&str> = [data.name, member.name].into_iter().flatten().map(|name| &module[name]).collect();
        let name = module.intern_name(&words.join("_"));
        module.set_name(own, name);
        location = number(&member.decorations, Decoration::Location).unwrap_or(location);
        let placed = Decor::with(Decoration::Location, location);
        inherited
            .iter()
            .cloned()
            .chain(member.decorations)
            .chain([placed])
            .for_each(|decor| module.decorate(own, decor));
        location = location.saturating_add(location_count(module, member.ty));
        variables.push(own);
    }
    variables
}
