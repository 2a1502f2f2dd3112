//! Inputs and outputs. Metal's are single scalars and vectors, which are arguments and members of two structs.
//!
//! A variable that is just one of those stands for it. Any other stays a variable of the shader's own, which the entry
//! function fills at its start or copies out at its end.

pub(super) mod blocks;
pub(super) mod built_in_inputs;
pub(super) mod built_in_outputs;
pub(super) mod interpolation;
pub(super) mod locations;

use scoria_ir::{Builder, Decor, Module, Terminator, Type, TypeKind, Value, Values};
use scoria_opt::lowering;
use scoria_spirv::{BuiltIn, Decoration, Op, StorageClass};
use scoria_text::shading::MOST_LOCATIONS;
use scoria_text::{Error, Result};

use super::support::{chain, class, exits, name_of, pointee};
use crate::context::Context;
use crate::intrinsic::Intrinsics;
use crate::unsupported;

/// A built-in, or a scalar or a vector with a location: a variable, or a part of one.
#[derive(Clone)]
struct Leaf {
    variable: Value,
    path: Vec<u32>,
    ty: Type,
    name: String,
    location: u32,
    /// Its own, after those of all that contains it.
    decorations: Vec<Decor>,
}

impl Leaf {
    fn has(&self, kind: Decoration) -> bool {
        self.decorations.iter().any(|decor| decor.kind == kind)
    }

    fn number(&self, kind: Decoration) -> Option<u32> {
        self.decorations.iter().rfind(|decor| decor.kind == kind)?.literal()
    }

    fn built_in(&self) -> Option<BuiltIn> {
        self.number(Decoration::BuiltIn).map(BuiltIn)
    }

    /// Whether its variable can be the argument or the member, if that has the type `ty`.
    fn can_stand_for(&self, ty: Type) -> bool {
        self.path.is_empty() && self.ty == ty
    }

    /// A pointer to it, or to the part of it that `deeper` leads to.
    fn pointer(&self, builder: &mut Builder, deeper: &[u32]) -> Value {
        let indices: Values = self.path.iter().chain(deeper).map(|&index| builder.const_i32(index as i32)).collect();
        chain(builder, self.variable, &indices)
    }

    fn load(&self, builder: &mut Builder, deeper: &[u32]) -> Value {
        let pointer = self.pointer(builder, deeper);
        builder.load(pointer)
    }

    /// Also converts the value.
    fn store(&self, builder: &mut Builder, deeper: &[u32], value: Value) {
        let pointer = self.pointer(builder, deeper);
        let value = builder.cast(pointee(builder, pointer), value);
        builder.store(pointer, value);
    }

    /// How many elements, columns or members it has.
    fn length(&self, module: &Module, context: &Context<'_>) -> Result<u32> {
        let length = match module[self.ty] {
            TypeKind::Array { length, .. } => context.defaults.number(module, length),
            _ => module.part_count(self.ty).map(u64::from),
        };
        let length = length.ok_or_else(|| unsupported(format_args!("`{}`, which has no size,", self.name)))?;
        u32::try_from(length).ok().filter(|&length| length <= MOST_LOCATIONS).ok_or_else(|| self.too_large())
    }

    fn too_large(&self) -> Error {
        unsupported(format_args!("`{}`, which is past the limit of {MOST_LOCATIONS} locations,", self.name))
    }

    fn flatten(
        mut self,
        module: &Module,
        context: &Context<'_>,
        own: &[Decor],
        next: &mut u32,
        leaves: &mut Vec<Self>,
    ) -> Result<()> {
        self.decorations.extend_from_slice(own);
        *next = Decor::find(own, Decoration::Location).and_then(Decor::literal).unwrap_or(*next);
        if leaves.len() > MOST_LOCATIONS as usize {
            return Err(self.too_large());
        }
        if module.lanes(self.ty).is_some_and(|(scalar, _)| scalar.width() == 64) {
            return Err(unsupported(format_args!("`{}`, which has 64 bits,", self.name)));
        }
        if self.built_in().is_some() || module.lanes(self.ty).is_some() {
            leaves.push(Self { location: *next, ..self });
            *next = next.saturating_add(1);
            return Ok(());
        }
        for index in 0..self.length(module, context)? {
            let member = module.struct_data(self.ty).map(|data| &data.members[index as usize]);
            let suffix =
                member.and_then(|member| member.name).map_or_else(|| index.to_string(), |name| module[name].to_owned());
            let mut part = Self { name: format!("{}_{suffix}", self.name), ..self.clone() };
            part.ty = module.part_type(self.ty, index).unwrap_or(Type::VOID);
            part.path.push(index);
            part.flatten(module, context, member.map_or(&[], |member| &member.decorations), next, leaves)?;
        }
        Ok(())
    }
}

/// Those of the inputs that are used, or of all the outputs. A built-in output counts only if it is written.
fn leaves(module: &Module, context: &Context<'_>, class: StorageClass) -> Result<Vec<Leaf>> {
    leaves_of(module, context, class, |_| true)
}

fn built_in_leaves(module: &Module, context: &Context<'_>, class: StorageClass) -> Result<Vec<Leaf>> {
    let may_hold_one = |variable: Value| {
        module.lanes(pointee(module, variable)).is_none() || module.decoration(variable, Decoration::BuiltIn).is_some()
    };
    leaves_of(module, context, class, may_hold_one)
}

fn leaves_of(
    module: &Module,
    context: &Context<'_>,
    wanted: StorageClass,
    is_candidate: impl Fn(Value) -> bool,
) -> Result<Vec<Leaf>> {
    let (mut leaves, mut own) = (Vec::new(), Vec::new());
    let is_wanted =
        |&&it: &&Value| module[it].op == Op::Variable && class(module, it) == Some(wanted) && is_candidate(it);
    for &variable in module.globals.iter().filter(is_wanted) {
        let is_declared = wanted == StorageClass::Output && module.entry_points[0].interface.contains(&variable);
        let is_used = context.used.lookup(variable) || is_declared && module.initializer(variable).is_some();
        if !is_used && !is_declared {
            continue;
        }
        let (ty, name) = (pointee(module, variable), name_of(module, variable).to_owned());
        let whole = Leaf { variable, path: Vec::new(), ty, name, location: 0, decorations: Vec::new() };
        whole.flatten(module, context, module.decorations(variable), &mut 0, &mut own)?;
        leaves.extend(own.drain(..).filter(|leaf| is_used || leaf.built_in().is_none()));
    }
    Ok(leaves)
}

pub(super) fn fix_position(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let depth = context.options.fix_clip_space.then_some(lowering::DepthRange::ZeroToOne);
    lowering::fix_position(module, context.options.flip_y, depth);
    Ok(())
}

/// Makes the entry function return its outputs, and gives them their first values.
pub(super) fn return_outputs(module: &mut Module, context: &Context<'_>) {
    if context.outputs.is_empty() {
        return;
    }
    lowering::prepend_to_entry(module, |builder| {
        for field in &context.outputs {
            if let Some(initial) = builder.initializer(field.variable) {
                builder.store(field.variable, initial);
            }
        }
    });
    let out = Builder::edit(module, |builder| builder.word("out"));
    for exit in exits(module) {
        module[exit].terminator = Terminator::Return(Some(out));
    }
    let entry = module.entry_points[0].function;
    module[entry].return_type = module[out].ty;
}
