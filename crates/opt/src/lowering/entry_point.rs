//! A text target holds one entry point.

use scoria_ir::{Builder, Decor, EntryPoint, Module, Type, Value};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, FunctionControl, StorageClass};

use crate::{Options, Pass, Step};

/// Keeps only the first entry point with this name and stage, where they are given, and what it reaches.
pub fn isolate_entry_point(
    module: &mut Module,
    name: Option<&str>,
    stage: Option<ExecutionModel>,
) -> Result<(), String> {
    let is_wanted = |entry: &EntryPoint| {
        name.is_none_or(|name| module[entry.name] == *name) && stage.is_none_or(|stage| entry.model == stage)
    };
    let Some(position) = module.entry_points.iter().position(is_wanted) else {
        let stage = stage.map_or(String::new(), |stage| format!("{stage} "));
        let name = name.map_or(String::new(), |name| format!(" `{name}`"));
        return Err(format!("the module has no {stage}entry point{name}"));
    };
    module.entry_points.swap(0, position);
    module.entry_points.truncate(1);
    for function in module.functions() {
        module[function].decorations.retain(|decor| decor.kind != Decoration::LinkageAttributes);
    }
    Ok(())
}

/// Inlines every call that the optimizer's limits allow, even of a function that asks to stay.
pub fn inline_everything(module: &mut Module) {
    module.functions().for_each(|function| module[function].control = FunctionControl::NONE);
    crate::run(module, &[Step::Pass(Pass::Inline)], &Options::default(), &mut |_, _, _| {});
}

/// The entry point's variable for a built-in input. If it has none, it gets one of the type `ty`.
pub fn built_in_input(module: &mut Module, built_in: BuiltIn, ty: Type) -> Value {
    let decor = Decor::with(Decoration::BuiltIn, built_in.0);
    let is_wanted = |&variable: &Value| {
        module.pointer_class(module[variable].ty) == Some(StorageClass::Input)
            && module.decorations(variable).contains(&decor)
    };
    if let Some(declared) = module.entry_points[0].interface.iter().copied().find(is_wanted) {
        return declared;
    }
    let variable = module.new_variable(StorageClass::Input, ty, None);
    let name = module.intern_name(&format!("gl_{built_in}"));
    module.decorate(variable, decor);
    module.set_name(variable, name);
    module.entry_points[0].interface.push(variable);
    variable
}

/// Adds code at the start of the entry point.
pub fn prepend_to_entry(module: &mut Module, add: impl FnOnce(&mut Builder)) {
    let function = module.entry_points[0].function;
    let Some(body) = module[function].body else { return };
    let rest = std::mem::take(&mut module[body].items);
    Builder::edit(module, |builder| {
        builder.begin_function(function);
        add(builder);
    });
    let added = std::mem::replace(&mut module[body].items, rest);
    module[body].items.splice(0..0, added);
}
