//! The passes that bring the IR near to OpenCL C, in order.

mod atomics;
mod buffers;
mod formulas;
mod guards;
mod images;
mod numbers;

use scoria_ir::{Module, Type, TypeKind, Value};
use scoria_opt::lowering::{self, Rewrite, built_in_input, is_printf};
use scoria_spirv::{BuiltIn, Decoration, ExecutionModel, GlslStd450, Op};
use scoria_text::{Error, Result};

pub(crate) use self::buffers::Units;
use crate::{Accesses, unsupported};

/// What the printer needs beside the module.
pub(crate) struct Raised {
    pub(crate) units: Units,
    pub(crate) warnings: Vec<Error>,
}

pub(crate) fn raise(module: &mut Module, entry_point: Option<&str>, accesses: Accesses) -> Result<Raised> {
    let is_compute = |entry: &scoria_ir::EntryPoint| entry.model == ExecutionModel::GLCompute;
    if let Some(other) = module.entry_points.first().filter(|_| !module.entry_points.iter().any(is_compute)) {
        return Err(unsupported(format_args!("the {} stage", other.model)));
    }
    scoria_text::prepare(module, entry_point, Some(ExecutionModel::GLCompute))?;
    let warnings = [specialize(module), drop_messages(module)].into_iter().flatten().collect();
    lowering::inline_everything(module);
    if module.reachable_functions().len() > 1 {
        return Err(unsupported("a function that is too large or too deep to inline"));
    }
    let globals = module.globals.clone();
    lowering::store_shared_initializers(module, &globals, &mut |builder| {
        let index = built_in_input(builder, BuiltIn::LocalInvocationIndex, Type::U32);
        let index = builder.load(index);
        lowering::reinterpret(builder, index, false)
    });
    images::guard_and_shape(module)?;
    lowering::match_signs(module);
    // Each set of formulas uses a few operations that the other spells.
    lowering::expand(module, &lacks);
    formulas::expand(module);
    lowering::expand(module, &lacks);
    let units = buffers::address(module)?;
    if accesses == Accesses::Guarded {
        guards::guard(module, &units);
    }
    atomics::use_integers(module);
    numbers::wrap_around(module);
    numbers::round_halves(module);
    numbers::split_lanes(module);
    lowering::tidy_constructors(module);
    scoria_opt::legalize(module);
    Ok(Raised { units, warnings })
}

/// OpenCL C has no constant that could size an array and be computed from a macro.
fn specialize(module: &mut Module) -> Option<Error> {
    let is_open = module.globals.iter().any(|&global| module.decoration(global, Decoration::SpecId).is_some());
    scoria_opt::specialize(module);
    is_open.then(|| Error::new("OpenCL C has no specialization constants, so they are fixed at their defaults"))
}

fn drop_messages(module: &mut Module) -> Option<Error> {
    let mut warning = None;
    lowering::rewrite(module, &mut |builder, inst| {
        if !is_printf(builder, inst) {
            return Rewrite::Keep;
        }
        let message = "debugPrintfEXT prints nothing in OpenCL C";
        warning.get_or_insert_with(|| Error::new(message).at(builder, builder[inst].location));
        Rewrite::Remove
    });
    warning
}

/// What the shared formulas spell.
fn lacks(module: &Module, inst: Value) -> bool {
    let lane_count = |value: Value| module.lanes(module[value].ty).map(|(_, count)| count);
    match module[inst].op {
        Op::FOrdNotEqual | Op::FUnordEqual | Op::FUnordLessThan | Op::FUnordGreaterThan => true,
        Op::FUnordLessThanEqual | Op::FUnordGreaterThanEqual | Op::QuantizeToF16 | Op::OuterProduct => true,
        Op::SMod | Op::FMod | Op::CopyMemory | Op::CopyLogical => true,
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => true,
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => true,
        Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => true,
        Op::AtomicIIncrement | Op::AtomicIDecrement => true,
        Op::Select | Op::CompositeConstructReplicateEXT => {
            matches!(module[module[inst].ty], TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Matrix { .. })
        }
        // `as_type` leaves the order of the lanes to the device.
        Op::Bitcast => {
            lane_count(inst).zip(module.arg(inst, 0).and_then(lane_count)).is_some_and(|(to, from)| to != from)
        }
        Op::ExtInst => module.glsl_inst(inst).is_some_and(lacks_function),
        _ => false,
    }
}

fn lacks_function(function: GlslStd450) -> bool {
    use GlslStd450 as F;
    let packs = [F::PackSnorm4x8, F::PackUnorm4x8, F::PackSnorm2x16, F::PackUnorm2x16];
    let unpacks = [F::UnpackSnorm4x8, F::UnpackUnorm4x8, F::UnpackSnorm2x16, F::UnpackUnorm2x16];
    let others = [F::Modf, F::ModfStruct, F::Frexp, F::FrexpStruct, F::Ldexp, F::Determinant, F::MatrixInverse];
    packs.contains(&function) || unpacks.contains(&function) || others.contains(&function)
}
