//! Legalization of resources. HLSL keeps textures and buffers in locals, structs, parameters and results, where Vulkan
//! wants each use to lead straight back to a global variable.
//!
//! Inlining, splitting and promotion resolve nearly all of them. `arrays` keeps a copied array of resources in its
//! global, and `tokens` handles what is chosen at run time.

mod arrays;
mod combine;
mod tokens;

use std::fmt;

use scoria_ir::{Function, Id, Location, Module, Type, TypeKind, Value};
use scoria_spirv::{Capability, FunctionControl, Op, StorageClass};

pub use self::combine::combine_samplers;
use crate::recipe::{Driver, MOST_ROUNDS};
use crate::support::{holds_resource, is_resource};
use crate::{Options, Pass};

/// A resource whose variable cannot be found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved {
    pub message: &'static str,
    pub location: Option<Location>,
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message)
    }
}

impl std::error::Error for Unresolved {}

/// Leaves no resource in a variable, an aggregate, a join or a function's result. A module that has none there is not
/// changed. Every declared resource and stage variable stays.
///
/// A call whose pointer argument logical addressing forbids is inlined too. And until this has run, the first operand
/// of `OpImageTexelPointer` may be an image that was loaded from such a variable, rather than a pointer to one.
pub fn resolve_resources(module: &mut Module) -> Result<(), Unresolved> {
    if !may_hide_resources(module) {
        return Ok(());
    }
    let functions = module.reachable_functions();
    if !functions.iter().any(|&function| hides_resources(module, function)) {
        return Ok(());
    }
    resolve(module, functions)?;
    point_to_images(module);
    Ok(())
}

fn point_to_images(module: &mut Module) {
    let mut texel_pointers = Vec::new();
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        module.walk_insts(body, &mut |inst| {
            texel_pointers.extend((module[inst].op == Op::ImageTexelPointer).then_some(inst))
        });
    }
    for inst in texel_pointers {
        let load = module.arg(inst, 0).filter(|&image| module[image].op == Op::Load);
        if let Some(pointer) = load.and_then(|load| module.arg(load, 0)) {
            module.operands_mut(inst)[0] = pointer.into();
        }
    }
}

fn resolve(module: &mut Module, functions: Vec<Function>) -> Result<(), Unresolved> {
    for &function in &functions {
        module[function].control = FunctionControl(module[function].control.0 & !FunctionControl::DontInline.0);
    }
    let (options, mut observer) = (Options::default(), |_, _, _: &Module| {});
    let mut driver = Driver::new(module, &options, &mut observer);
    driver.promotes_handles = true;
    driver.pass(Pass::Inline);
    let functions = driver.module.reachable_functions();
    localize_holders(driver.module, &functions);
    for _ in 0..MOST_ROUNDS {
        let forwarded = arrays::forward(driver.module, &functions);
        let made_work = forwarded | driver.pass(Pass::SplitAggregates) | driver.pass(Pass::Promote);
        driver.pass(Pass::Simplify);
        driver.pass(Pass::DeadCode);
        if !functions.iter().any(|&function| hides_resources(driver.module, function)) {
            return Ok(());
        }
        if !(made_work | driver.pass(Pass::Unroll)) {
            break;
        }
    }
    tokens::run(driver.module)?;
    driver.pass(Pass::Simplify);
    driver.pass(Pass::DeadCode);
    // Inlining ran out of budget, or a function calls itself.
    let stuck = module.reachable_functions().into_iter().find(|&function| hides_resources(module, function));
    let message = "a resource passes through this function, which cannot be inlined";
    stuck.map_or(Ok(()), |function| Err(Unresolved { message, location: module[function].location }))
}

/// Whether `ty` points to a variable of the shader's own that holds a resource.
fn points_to_holder(module: &Module, ty: Type) -> bool {
    let TypeKind::Pointer { class: StorageClass::Function | StorageClass::Private, pointee, .. } = module[ty] else {
        return false;
    };
    holds_resource(module, pointee)
}

/// Whether `value` is or holds a resource that has been moved, rather than derived from a variable or a parameter.
fn is_hidden(module: &Module, value: Value) -> bool {
    let ty = module[value].ty;
    if module.pointer_class(ty).is_some() && module.capabilities.iter().any(allows_variable_pointers) {
        return points_to_holder(module, ty);
    }
    if !is_resource(module, ty) || points_to_holder(module, ty) {
        return points_to_holder(module, ty) || holds_resource(module, ty);
    }
    let op = module[value].op;
    matches!(op, Op::Phi | Op::Select | Op::CompositeExtract | Op::FunctionCall | Op::Undef)
}

fn allows_variable_pointers(capability: &Capability) -> bool {
    matches!(*capability, Capability::VariablePointers | Capability::VariablePointersStorageBuffer)
}

/// SPIR-V passes a pointer to a buffer only as a variable pointer.
fn is_buffer_parameter(module: &Module, param: Value) -> bool {
    let class = module.pointer_class(module[param].ty);
    matches!(class, Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant))
        && !module.capabilities.iter().any(allows_variable_pointers)
}

/// Whether a call may not take `argument`: a pointer must be a whole variable, in a class that calls can pass.
fn is_forbidden_argument(module: &Module, argument: Value) -> bool {
    use StorageClass as Class;
    match module.pointer_class(module[argument].ty) {
        None | Some(Class::UniformConstant | Class::PhysicalStorageBuffer) => false,
        _ if module.capabilities.iter().any(allows_variable_pointers) => false,
        Some(Class::Function | Class::Private | Class::Workgroup) => module[argument].op == Op::AccessChain,
        Some(_) => true,
    }
}

fn hides_resources(module: &Module, function: Function) -> bool {
    let data = &module[function];
    let mut found = data.params.iter().any(|&param| is_buffer_parameter(module, param))
        || data.params.iter().chain(&data.locals).any(|&value| is_hidden(module, value));
    let Some(body) = data.body else { return found };
    module.walk_insts(body, &mut |inst| {
        let is_plain = |value: Value| matches!(module[module[value].ty], TypeKind::Scalar(_) | TypeKind::Vector { .. });
        found = found || module.value_operands(inst).any(|value| !is_plain(value) && is_hidden(module, value));
        found |= module[inst].op == Op::FunctionCall
            && module.value_operands(inst).any(|argument| is_forbidden_argument(module, argument));
    });
    found
}

/// Gives each entry point its own copy of the `Private` variables that hold resources, where no function is shared.
fn localize_holders(module: &mut Module, functions: &[Function]) {
    let holders: Vec<Value> =
        module.globals.iter().copied().filter(|&it| points_to_holder(module, module[it].ty)).collect();
    let is_entry = |function: &Function| module.entry_points.iter().any(|entry| entry.function == *function);
    if holders.is_empty() || !functions.iter().all(is_entry) {
        return;
    }
    for &function in functions {
        crate::localize::copy_into(module, function, &holders);
    }
    crate::dead_globals::retain(module, |_, global| !holders.contains(&global));
}

/// A quick look at every value ever made, which clears nearly all modules without a walk.
fn may_hide_resources(module: &Module) -> bool {
    let is_holder = |ty: Type| points_to_holder(module, ty) || !is_resource(module, ty) && holds_resource(module, ty);
    let holders: Vec<bool> = module.types().map(is_holder).collect();
    (0..module.value_count()).map(Value::from_index).any(|value| {
        let (op, ty) = (module[value].op, module[value].ty);
        let moves = matches!(op, Op::Phi | Op::Select | Op::CompositeExtract | Op::FunctionCall | Op::Undef);
        let is_passed_wrongly = match op {
            Op::FunctionParameter => is_buffer_parameter(module, value),
            Op::FunctionCall => module.value_operands(value).any(|argument| is_forbidden_argument(module, argument)),
            _ => false,
        };
        holders[ty.index()] || moves && is_resource(module, ty) || is_passed_wrongly
    })
}
