//! What several passes need.

use std::ops::Range;

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Id, Module, Operand, Operands, Region, Terminator, Type, Value, Values};
use scoria_opt::lowering::{Formula, Rewrite, built_in_input, prepend_to_entry, rewrite};
use scoria_spirv::{BuiltIn, Class, Op, StorageClass};
use scoria_text::Result;

use crate::context::Context;
use crate::unsupported;

/// The ids of [`Module::insts`].
pub(super) fn all_values(module: &Module) -> impl Iterator<Item = Value> + use<> {
    (0..module.value_count()).map(Value::from_index)
}

/// Rewrites the instructions that `selects` picks, if there are any. An error gets its instruction's place.
pub(super) fn lower(
    module: &mut Module,
    selects: impl Fn(&Module, Value) -> bool,
    mut visit: impl FnMut(&mut Builder, Value) -> Result<Rewrite>,
) -> Result<()> {
    let mut outcome = Ok(());
    if all_values(module).any(|value| selects(module, value)) {
        rewrite(module, &mut |builder, inst| {
            if outcome.is_err() || !selects(builder, inst) {
                return Rewrite::Keep;
            }
            visit(builder, inst).unwrap_or_else(|error| {
                outcome = Err(error.at(builder, builder[inst].location));
                Rewrite::Keep
            })
        });
    }
    outcome
}

/// For an expression on specialization constants, that of its operation.
pub(super) fn operation_of(module: &Module, value: Value) -> Op {
    let op = module[value].op;
    if op != Op::SpecConstantOp {
        return op;
    }
    module.operands(value).first().and_then(|inner| inner.literal()).map_or(op, |inner| Op(inner as u16))
}

pub(super) fn class_of(module: &Module, inst: Value) -> Option<Class> {
    module[inst].op.info().map(|info| info.class)
}

pub(super) fn arguments(module: &Module, inst: Value) -> Values {
    module.value_operands(inst).collect()
}

/// Visits each instruction of the functions that the entry point reaches.
pub(super) fn for_each_inst(module: &Module, mut visit: impl FnMut(Value)) {
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        module.walk_insts(body, &mut visit);
    }
}

/// Visits each use of a value in `region`, at any depth, with the instruction that makes it if one does.
pub(super) fn for_each_use(module: &Module, region: Region, visit: &mut impl FnMut(Value, Option<Value>)) {
    module.walk_regions(region, &mut |region| {
        for &item in &module[region].items {
            match item {
                scoria_ir::Item::Inst(inst) => module.value_operands(inst).for_each(|used| visit(used, Some(inst))),
                scoria_ir::Item::Node(node) => module[node].kind.for_each_value(|used| visit(used, None)),
            }
        }
        module[region].terminator.for_each_value(|used| visit(used, None));
    });
}

pub(super) fn is_chain(module: &Module, value: Value) -> bool {
    matches!(module[value].op, Op::AccessChain | Op::InBoundsAccessChain)
}

pub(super) fn class(module: &Module, pointer: Value) -> Option<StorageClass> {
    module.pointer_class(module[pointer].ty)
}

pub(super) fn pointee(module: &Module, pointer: Value) -> Type {
    module.pointee(module[pointer].ty).unwrap_or(Type::VOID)
}

pub(super) fn name_of(module: &Module, value: Value) -> &str {
    module.name(value).map_or("", |name| &module[name])
}

pub(super) fn set_name(module: &mut Module, value: Value, name: &str) {
    let name = module.intern_name(name);
    module.set_name(value, name);
}

pub(super) fn named_variable(module: &mut Module, class: StorageClass, ty: Type, name: &str) -> Value {
    let variable = module.new_variable(class, ty, None);
    set_name(module, variable, name);
    variable
}

/// A pointer to the part that `indices` lead to.
pub(super) fn chain(builder: &mut Builder, base: Value, indices: &[Value]) -> Value {
    if indices.is_empty() {
        return base;
    }
    let step = |ty: Type, &index: &Value| builder.part_type(ty, builder.as_u32(index).unwrap_or(0)).unwrap_or(ty);
    let part = indices.iter().fold(pointee(builder, base), step);
    builder.access_chain(part, base, indices)
}

pub(super) fn load_at(builder: &mut Builder, base: Value, indices: &[Value]) -> Value {
    let pointer = chain(builder, base, indices);
    builder.load(pointer)
}

/// Reads a built-in input as lanes of `scalar`, whatever sign the shader has declared it with.
pub(super) fn built_in(builder: &mut Builder, context: &mut Context<'_>, which: BuiltIn, scalar: Scalar) -> Value {
    let ty = builder.lanes_type(scalar, if which == BuiltIn::FragCoord { 4 } else { 1 });
    let variable = built_in_input(builder, which, ty);
    *context.used.entry(variable) = true;
    let value = builder.load(variable);
    convert(builder, value, scalar)
}

pub(super) fn lanes_of(module: &Module, ty: Type) -> Result<(Scalar, u32)> {
    module.lanes(ty).ok_or_else(|| unsupported("arithmetic on what is neither a scalar nor a vector"))
}

/// The same numbers as another scalar.
pub(super) fn convert(builder: &mut Builder, value: Value, scalar: Scalar) -> Value {
    let is_integer = builder.as_scalar(builder[value].ty).is_some_and(Scalar::is_int) && scalar.is_int();
    match builder.as_u32(value).filter(|&number| is_integer && number <= i8::MAX as u32) {
        Some(number) => builder.const_scalar(scalar, number.into()),
        None => Formula::new(builder).term(value).to(scalar).value(),
    }
}

/// Some neighbouring lanes of a scalar or a vector.
pub(super) fn swizzle(builder: &mut Builder, value: Value, lanes: Range<u32>) -> Value {
    let (scalar, count) = builder.lanes(builder[value].ty).unwrap_or((Scalar::F32, 1));
    let ty = builder.lanes_type(scalar, lanes.len() as u32);
    match lanes.len() {
        _ if lanes == (0..count) || count == 1 => value,
        1 => part(builder, value, lanes.start),
        _ => {
            let operands: Operands =
                [value, value].map(Operand::Value).into_iter().chain(lanes.map(Operand::Literal)).collect();
            builder.inst(Op::VectorShuffle, ty, &operands)
        }
    }
}

/// A part of a composite, taken from what built it where that is known.
pub(super) fn part(builder: &mut Builder, whole: Value, index: u32) -> Value {
    let has_each_part = builder.part_count(builder[whole].ty) == Some(builder.operands(whole).len() as u32);
    let known = match builder[whole].op {
        Op::CompositeConstruct if has_each_part => builder.arg(whole, index as usize),
        _ if builder.is_global(whole) => builder.const_part(whole, index),
        _ => None,
    };
    known.unwrap_or_else(|| builder.extract(whole, index))
}

/// A vector of `count` lanes that starts with those of `value`, and then has `filler`.
pub(super) fn widen(builder: &mut Builder, value: Value, count: u32, filler: f64) -> Value {
    let (scalar, own) = builder.lanes(builder[value].ty).unwrap_or((Scalar::F32, count));
    if own >= count {
        return value;
    }
    let filler = builder.const_scalar(scalar, if scalar.is_float() { scalar.encode(filler) } else { filler as u64 });
    let parts: Values = [value].into_iter().chain((own..count).map(|_| filler)).collect();
    let ty = builder.lanes_type(scalar, count);
    builder.op(Op::CompositeConstruct, ty, &parts)
}

/// Adds code before all that the entry function does so far, unless that fails.
pub(super) fn at_start(module: &mut Module, add: impl FnOnce(&mut Builder) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    prepend_to_entry(module, |builder| outcome = add(builder));
    outcome
}

/// The regions that return from the entry function.
pub(super) fn exits(module: &Module) -> Vec<Region> {
    let mut exits = Vec::new();
    if let Some(body) = module[module.entry_points[0].function].body {
        module.walk_regions(body, &mut |region| {
            exits.extend(matches!(module[region].terminator, Terminator::Return(_)).then_some(region));
        });
    }
    exits
}

/// Adds code where the entry function returns. If that is not one place, a new entry function calls the old.
pub(super) fn at_end<T>(module: &mut Module, add: impl FnOnce(&mut Builder) -> T) -> T {
    let (entry, exits) = (module.entry_points[0].function, exits(module));
    Builder::edit(module, |builder| {
        if let [exit] = exits[..] {
            builder.begin_region(entry, exit);
        } else {
            builder[entry].name = Some(builder.intern_name("shade"));
            let wrapper = builder.new_function(None, Type::VOID, &[]);
            builder.entry_points[0].function = wrapper;
            builder.begin_function(wrapper);
            builder.call(entry, &[]);
        }
        add(builder)
    })
}
