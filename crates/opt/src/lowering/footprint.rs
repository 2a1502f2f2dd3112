//! How much memory of its own an invocation takes. A driver for the CPU puts that on a stack, and checks nothing.

use scoria_ir::{Module, Type, Value};
use scoria_spirv::StorageClass;

/// The bytes of the entry point's variables, with no constant table, and of its largest value, which may be a copy.
/// Everything must have been inlined.
pub fn private_bytes(module: &Module) -> u64 {
    let function = &module[module.entry_points[0].function];
    let is_private = |&global: &Value| {
        module.pointer_class(module[global].ty) == Some(StorageClass::Private) && module.initializer(global).is_none()
    };
    let variables = module.globals.iter().copied().filter(is_private).chain(function.locals.iter().copied());
    let mut largest = 0;
    if let Some(body) = function.body {
        module.walk_insts(body, &mut |inst| largest = largest.max(bytes(module, module[inst].ty)));
    }
    let sizes = variables.filter_map(|variable| module.pointee(module[variable].ty)).map(|ty| bytes(module, ty));
    sizes.fold(largest, u64::saturating_add)
}

fn bytes(module: &Module, ty: Type) -> u64 {
    match (module.lanes(ty), module.struct_data(ty), module.part_type(ty, 0).zip(module.part_count(ty))) {
        (Some((scalar, count)), ..) => (scalar.width().div_ceil(8) * count.next_power_of_two()).into(),
        (_, Some(data), _) => data.members.iter().map(|member| bytes(module, member.ty)).fold(0, u64::saturating_add),
        (.., Some((part, count))) => bytes(module, part).saturating_mul(count.into()),
        _ => 0,
    }
}
