//! Automatic locations for a stage's inputs and outputs, and for OpenGL's uniforms.

use std::ops::Range;

use scoria_ir::{Decor, Module, Type, TypeKind, Value};
use scoria_spirv::{Decoration, ExecutionModel, StorageClass};

/// Gives a location to each input and output that lacks one, counting up from 0 in order of declaration.
///
/// glslang counts the same way, but may collide with an explicit location where this steps over it.
pub fn assign_locations(module: &mut Module) {
    let Some(model) = module.entry_points.first().map(|entry| entry.model) else { return };
    for class in [StorageClass::Input, StorageClass::Output] {
        let (mut taken, mut unplaced): (Vec<Range<u32>>, _) = Default::default();
        for &variable in &module.globals {
            if module.pointer_class(module.type_of(variable)) == Some(class) {
                survey(module, variable, is_per_vertex(module, variable, model, class), &mut taken, &mut unplaced);
            }
        }
        place(module, taken, unplaced);
    }
}

/// Likewise for OpenGL's uniforms outside blocks. As in glslang, those that declare a binding come first, so this runs
/// before bindings are assigned.
pub fn assign_uniform_locations(module: &mut Module) {
    let (mut taken, mut unplaced) = (Vec::new(), Vec::new());
    for &variable in &module.globals {
        let TypeKind::Pointer { class: StorageClass::UniformConstant, pointee, .. } = module[module.type_of(variable)]
        else {
            continue;
        };
        let count = count(module, pointee, &|_| 1);
        match module.decoration(variable, Decoration::Location).and_then(Decor::literal) {
            Some(start) => taken.push(start..start.saturating_add(count)),
            None => unplaced.push((variable, count)),
        }
    }
    unplaced.sort_by_key(|&(variable, _)| module.decoration(variable, Decoration::Binding).is_none());
    place(module, taken, unplaced);
}

/// Gives each variable as many locations as it needs, stepping over those that are taken.
fn place(module: &mut Module, mut taken: Vec<Range<u32>>, unplaced: Vec<(Value, u32)>) {
    taken.sort_by_key(|range| range.start);
    let mut taken = taken.into_iter().peekable();
    let mut next = 0_u32;
    for (variable, count) in unplaced {
        while let Some(range) = taken.next_if(|range| range.start < next.saturating_add(count)) {
            next = next.max(range.end);
        }
        module.decorate(variable, Decor::with(Decoration::Location, next));
        next = next.saturating_add(count);
    }
}

/// Notes the locations that a variable has, or how many it needs.
fn survey(
    module: &Module,
    variable: Value,
    per_vertex: bool,
    taken: &mut Vec<Range<u32>>,
    unplaced: &mut Vec<(Value, u32)>,
) {
    let Some(mut ty) = module.pointee(module.type_of(variable)) else { return };
    if per_vertex && let TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } = module[ty] {
        ty = element;
    }
    let members = module.struct_data(module.strip_arrays(ty)).map_or(&[][..], |data| &data.members);
    let is_built_in = |decorations| Decor::find(decorations, Decoration::BuiltIn).is_some();
    if is_built_in(module.decorations(variable)) || members.iter().any(|member| is_built_in(&member.decorations)) {
        return;
    }
    let range = |decorations, ty| {
        let start = Decor::find(decorations, Decoration::Location)?.literal()?;
        Some(start..start.saturating_add(location_count(module, ty)))
    };
    let before = taken.len();
    taken.extend(range(module.decorations(variable), ty));
    taken.extend(members.iter().filter_map(|member| range(&member.decorations, member.ty)));
    if taken.len() == before {
        unplaced.push((variable, location_count(module, ty)));
    }
}

/// Whether the variable's outermost array runs over vertices or primitives, and so takes no locations.
fn is_per_vertex(module: &Module, variable: Value, model: ExecutionModel, class: StorageClass) -> bool {
    let block = module.pointee(module.type_of(variable)).and_then(|ty| module.struct_data(module.strip_arrays(ty)));
    let has = |kind| {
        module.decoration(variable, kind).is_some()
            || block.is_some_and(|block| block.members.iter().any(|member| member.decoration(kind).is_some()))
    };
    match (model, class) {
        (ExecutionModel::TessellationControl, _) | (ExecutionModel::TessellationEvaluation, StorageClass::Input) => {
            !has(Decoration::Patch)
        }
        (ExecutionModel::Geometry, StorageClass::Input) => true,
        (ExecutionModel::MeshEXT | ExecutionModel::MeshNV, StorageClass::Output) => true,
        (ExecutionModel::Fragment, StorageClass::Input) => has(Decoration::PerVertexKHR),
        _ => false,
    }
}

fn location_count(module: &Module, ty: Type) -> u32 {
    count(module, ty, &|leaf| match module[leaf] {
        TypeKind::Matrix { column, count } => count * location_count(module, column),
        _ => module.lanes(leaf).map_or(1, |(scalar, count)| (scalar.width() * count).div_ceil(128)),
    })
}

/// The sum of `of_leaf` over what is in a type's arrays and structs.
fn count(module: &Module, ty: Type, of_leaf: &dyn Fn(Type) -> u32) -> u32 {
    match module[ty] {
        TypeKind::Array { element, length, .. } => {
            let length = module.held_bits(length).map_or(1, |bits| bits.try_into().unwrap_or(u32::MAX));
            count(module, element, of_leaf).saturating_mul(length)
        }
        TypeKind::Struct(id) => {
            module[id].members.iter().map(|member| count(module, member.ty, of_leaf)).fold(0, u32::saturating_add)
        }
        _ => of_leaf(ty),
    }
}
