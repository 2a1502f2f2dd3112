//! Outputs with initializers, which no shading language has.

use scoria_ir::{Builder, Decor, Module, Type, TypeKind, Value};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, MemorySemantics, Op, Scope, StorageClass};

use super::{Formula, built_in_input, prepend_to_entry};

/// Turns the initializers into stores at the start of the entry point. A mesh shader may write nothing there, so for
/// one it gives the variable and changes nothing.
pub fn store_output_initializers(module: &mut Module) -> Result<(), Value> {
    let stage = module.entry_points[0].model;
    let is_output = |&variable: &Value| module.pointer_class(module[variable].ty) == Some(StorageClass::Output);
    let outputs = module.entry_points[0].interface.iter().copied().filter(is_output);
    let initialized: Vec<(Value, Value)> = outputs.filter_map(|it| Some((it, module.initializer(it)?))).collect();
    match initialized.first() {
        None => return Ok(()),
        Some(&(first, _)) if matches!(stage, ExecutionModel::MeshEXT | ExecutionModel::MeshNV) => return Err(first),
        Some(_) => {}
    }
    prepend_to_entry(module, |builder| {
        for (variable, value) in initialized {
            builder.rewrite(variable, Op::Variable, &[StorageClass::Output.0.into()]);
            match stage {
                ExecutionModel::TessellationControl => store_own_part(builder, variable, value),
                _ => _ = builder.store(variable, value),
            }
        }
        if stage == ExecutionModel::TessellationControl {
            let operands =
                [Scope::Workgroup.0, Scope::Invocation.0, MemorySemantics::NONE.0].map(|it| builder.const_u32(it));
            builder.op(Op::ControlBarrier, Type::VOID, &operands);
        }
    });
    Ok(())
}

/// Each invocation of a control shader sets its own vertex, and the first sets what belongs to the patch.
fn store_own_part(builder: &mut Builder, variable: Value, value: Value) {
    let input = built_in_input(builder, BuiltIn::InvocationId, Type::I32);
    let (invocation, whole) = (builder.load(input), builder[value].ty);
    let Some(vertex) = builder.part_type(whole, 0).filter(|_| is_per_vertex(builder, variable)) else {
        let is_first = Formula::new(builder).term(invocation).equals(0).value();
        builder.begin_if(is_first);
        builder.store(variable, value);
        return builder.end_node();
    };
    let table = builder.new_variable(StorageClass::Private, whole, Some(value));
    let [from, to] = [table, variable].map(|array| builder.access_chain(vertex, array, &[invocation]));
    let own = builder.load(from);
    builder.store(to, own);
}

/// Whether a stage variable's outer array is one of vertices or primitives, whose length the stage decides.
pub fn is_per_vertex(module: &Module, variable: Value) -> bool {
    use ExecutionModel as S;
    let TypeKind::Pointer { class, pointee, .. } = module[module[variable].ty] else { return false };
    let members = module.struct_data(module.strip_arrays(pointee)).into_iter().flat_map(|block| &block.members);
    let is_patch = |decorations: &[Decor]| {
        Decor::find(decorations, Decoration::Patch).is_some()
            || matches!(
                Decor::find(decorations, Decoration::BuiltIn).and_then(Decor::literal).map(BuiltIn),
                Some(BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter)
            )
    };
    let is_arrayed = matches!(
        (class, module.entry_points[0].model),
        (StorageClass::Input, S::Geometry | S::TessellationControl | S::TessellationEvaluation)
            | (StorageClass::Output, S::TessellationControl | S::MeshEXT)
    );
    is_arrayed
        && matches!(module[pointee], TypeKind::Array { .. })
        && !members.map(|member| &member.decorations[..]).chain([module.decorations(variable)]).any(is_patch)
}
