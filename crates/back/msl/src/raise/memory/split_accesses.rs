//! Takes apart the loads and stores of aggregates that Metal cannot do whole. A store must leave the gaps between
//! members alone, and C++ cannot copy a volatile struct.

use scoria_ir::{Builder, Module, Operand, Type, TypeKind, Value, Values};
use scoria_opt::lowering::{Rewrite, origin};
use scoria_spirv::{MemoryAccess, Op};
use scoria_text::Result;

use super::parts;
use crate::bind::Space;
use crate::context::Context;
use crate::layout::Layout;
use crate::raise::support::{chain, class, lower, pointee};

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let accesses_aggregate = |module: &Module, inst: Value| {
        let pointer = module.arg(inst, 0).filter(|_| matches!(module[inst].op, Op::Load | Op::Store));
        pointer.is_some_and(|pointer| {
            is_aggregate(module, pointee(module, pointer))
                && matches!(class(module, pointer).map(Space::of_class), Some(Space::Device | Space::Threadgroup))
        })
    };
    lower(module, accesses_aggregate, |builder, inst| {
        let Some(pointer) = builder.arg(inst, 0) else { return Ok(Rewrite::Keep) };
        let resource = context.resources.iter().find(|resource| resource.variable == origin(builder, pointer));
        let is_marked = builder.memory_access(inst).contains(MemoryAccess::Volatile);
        let is_volatile = match resource {
            Some(resource) => resource.space(builder, context.options) == Space::volatile(context.options),
            None => is_marked && class(builder, pointer).map(Space::of_class) == Some(Space::Device),
        };
        let mut access = Access { layout: &context.layout, pointer, path: Values::new(), is_marked, is_volatile };
        Ok(match builder.arg(inst, 1).filter(|_| builder[inst].op == Op::Store) {
            Some(value) if access.must_split(builder, builder[value].ty) => {
                access.store(builder, value);
                Rewrite::Remove
            }
            None if is_volatile => Rewrite::Replace(access.load(builder, builder[inst].ty)),
            _ => Rewrite::Keep,
        })
    })
}

fn is_aggregate(module: &Module, ty: Type) -> bool {
    matches!(module[ty], TypeKind::Array { .. } | TypeKind::Struct(_))
}

struct Access<'a> {
    layout: &'a Layout,
    pointer: Value,
    /// Leads from the pointer to the part in hand.
    path: Values,
    /// Whether the instruction says that it is volatile, and whether the memory is so in Metal.
    is_marked: bool,
    is_volatile: bool,
}

impl Access<'_> {
    fn must_split(&self, module: &Module, ty: Type) -> bool {
        is_aggregate(module, ty) && (self.is_volatile || self.layout.whole(ty).is_some_and(|extent| extent.has_gaps))
    }

    fn leaf(&self, builder: &mut Builder, op: Op, ty: Type, value: Option<Value>) -> Value {
        let pointer = chain(builder, self.pointer, &self.path);
        let mark = self.is_marked.then_some(Operand::Literal(MemoryAccess::Volatile.0));
        let operands: Vec<Operand> = [pointer].into_iter().chain(value).map(Operand::Value).chain(mark).collect();
        builder.inst(op, ty, &operands)
    }

    fn store(&mut self, builder: &mut Builder, value: Value) {
        if !self.must_split(builder, builder[value].ty) {
            self.leaf(builder, Op::Store, Type::VOID, Some(value));
            return;
        }
        parts::take_apart(builder, value, &mut |builder, index, part| {
            self.path.push(index);
            self.store(builder, part);
            self.path.pop();
        });
    }

    fn load(&mut self, builder: &mut Builder, ty: Type) -> Value {
        if !is_aggregate(builder, ty) {
            return self.leaf(builder, Op::Load, ty, None);
        }
        parts::build(builder, ty, &mut |builder, index, part_type| {
            self.path.push(index);
            let part = self.load(builder, part_type);
            self.path.pop();
            part
        })
    }
}
