//! Automatic bindings and binding shifts. The numbers are glslang's, since applications have them built in.

use std::collections::{BTreeMap, BTreeSet};

use scoria_ir::{Decor, Module, Table, Type, TypeKind, Value};
use scoria_spirv::Decoration;

use crate::resource::{ResourceKind, resource};

/// A number added to the bindings of one kind of resource, from which its automatic bindings also start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub kind: ResourceKind,
    /// A shift for one set takes the place of one for all sets.
    pub set: Option<u32>,
    pub by: u32,
}

#[derive(Clone, Debug, Default)]
pub struct BindingOptions {
    /// Of several for the same resources, the last counts.
    pub shifts: Vec<Shift>,
    /// The set of resources that name none.
    pub default_set: u32,
    /// Whether a resource that lacks a binding gets 0, whatever else has that.
    pub defaults_to_zero: bool,
    /// Whether each element of an array has a binding, as in OpenGL.
    pub arrays_take_many: bool,
    /// Whether resources are shifted as the registers that Direct3D gives them.
    pub by_register: bool,
    /// Whether a combined sampler is then shifted as a texture.
    pub combined_as_texture: bool,
}

impl BindingOptions {
    fn shift(&self, kind: ResourceKind, set: u32) -> u32 {
        let find = |set| self.shifts.iter().rfind(|shift| shift.kind == kind && shift.set == set);
        find(Some(set)).or_else(|| find(None)).map_or(0, |shift| shift.by)
    }
}

/// Shifts the bindings that resources have, and gives a set and a binding to those that lack them.
///
/// In order of declaration, each takes the first free binding of its set from its shift on. In Vulkan an array takes one.
/// A resource that no code uses takes none, and is given binding 0.
pub fn assign_bindings(module: &mut Module, options: &BindingOptions) {
    let mut taken = BTreeSet::new();
    let mut unbound = Vec::new();
    for index in 0..module.globals.len() {
        let variable = module.globals[index];
        let Some((kind, ty)) = resource(module, module.type_of(variable)) else { continue };
        let kind = match kind {
            ResourceKind::CombinedSampler if options.by_register && options.combined_as_texture => {
                Some(ResourceKind::Texture)
            }
            _ if options.by_register => register_kind(module, variable, kind, ty),
            _ => Some(kind),
        };
        let literal = |kind| module.decoration(variable, kind).and_then(Decor::literal);
        let (declared_set, binding) = (literal(Decoration::DescriptorSet), literal(Decoration::Binding));
        let set = declared_set.unwrap_or(options.default_set);
        if declared_set.is_none() {
            module.decorate(variable, Decor::with(Decoration::DescriptorSet, set));
        }
        let (shift, count) = (
            kind.map_or(0, |kind| options.shift(kind, set)),
            if options.arrays_take_many { units(module, variable) } else { 1 },
        );
        let Some(binding) = binding.map(|binding| binding.saturating_add(shift)) else {
            unbound.push((variable, set, shift, count));
            continue;
        };
        taken.extend(places(set, binding, count));
        if shift > 0 {
            module.undecorate(variable, Decoration::Binding);
            module.decorate(variable, Decor::with(Decoration::Binding, binding));
        }
    }
    if unbound.is_empty() {
        return;
    }

    let used = used_values(module);
    // Where the search from each set and shift stopped last, which keeps the work linear.
    let mut resume = BTreeMap::new();
    for (variable, set, shift, count) in unbound {
        let mut binding = 0;
        if used[variable] && !options.defaults_to_zero {
            let next = resume.entry((set, shift, count)).or_insert(shift);
            while places(set, *next, count).any(|place| taken.contains(&place)) {
                *next = next.wrapping_add(1);
            }
            binding = *next;
            taken.extend(places(set, binding, count));
        }
        module.decorate(variable, Decor::with(Decoration::Binding, binding));
    }
}

fn places(set: u32, first: u32, count: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..count).map(move |index| (set, first.wrapping_add(index)))
}

/// How many of OpenGL's units a variable takes.
fn units(module: &Module, variable: Value) -> u32 {
    /// Far more than any driver has.
    const MOST: u32 = 1024;
    let levels = std::iter::successors(module.pointee(module.type_of(variable)), |&ty| match module[ty] {
        TypeKind::Array { element, .. } => Some(element),
        _ => None,
    });
    let lengths =
        levels.filter(|&ty| matches!(module[ty], TypeKind::Array { .. })).filter_map(|ty| module.part_count(ty));
    lengths.fold(1, u32::saturating_mul).min(MOST)
}

/// The kind whose shift applies to the register that Direct3D gives a resource. A read-only image has none.
fn register_kind(module: &Module, variable: Value, kind: ResourceKind, ty: Type) -> Option<ResourceKind> {
    let member = module.struct_data(ty).and_then(|block| block.members.first());
    let is_read_only = module.decoration(variable, Decoration::NonWritable).is_some()
        || member.is_some_and(|member| member.decoration(Decoration::NonWritable).is_some());
    match kind {
        ResourceKind::Image if is_read_only => None,
        ResourceKind::StorageBuffer if is_read_only => Some(ResourceKind::Texture),
        ResourceKind::StorageBuffer | ResourceKind::Image => Some(ResourceKind::UnorderedAccess),
        ResourceKind::AccelerationStructure => Some(ResourceKind::Texture),
        _ => Some(kind),
    }
}

fn used_values(module: &Module) -> Table<Value, bool> {
    let mut used = Table::filled(false, module.value_count());
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        module.walk_insts(body, &mut |inst| module.value_operands(inst).for_each(|operand| used[operand] = true));
    }
    used
}
