//! Turns atomic instructions on memory into calls. Metal's take pointers to atomic types, and are all relaxed.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Effect, Module, Type, Value, Values};
use scoria_opt::lowering::{Formula, Rewrite};
use scoria_spirv::{Class, Op, StorageClass};
use scoria_text::Result;

use super::barriers::ordered;
use super::support::{arguments, class, class_of, lanes_of, lower, pointee};
use crate::context::Context;
use crate::features::Feature;
use crate::intrinsic::{Intrinsics, spelled_type};
use crate::unsupported;

/// An atomic instruction in Metal's terms.
pub(super) struct Atomic {
    pub pointer: Value,
    /// The end of the function's name, such as `fetch_add`.
    pub verb: &'static str,
    /// The type in memory, and that with the sign that the operation needs.
    pub stored: Scalar,
    pub scalar: Scalar,
    /// For an exchange with a comparison, the new value and then the expected one.
    pub operands: Values,
}

impl Atomic {
    pub(super) const COMPARE: &str = "compare";

    pub(super) fn of(builder: &mut Builder, inst: Value) -> Result<Self> {
        let (op, args) = (builder[inst].op, arguments(builder, inst));
        let [pointer, _scope, _semantics, ref rest @ ..] = args[..] else { return Err(unsupported(op)) };
        let stored = lanes_of(builder, pointee(builder, pointer))?.0;
        if stored.width() != 32 {
            return Err(unsupported(format_args!("an atomic of {} bits", stored.width())));
        }
        let (verb, scalar) = match op {
            Op::AtomicLoad => ("load", stored),
            Op::AtomicStore => ("store", stored),
            Op::AtomicExchange => ("exchange", stored),
            Op::AtomicCompareExchange => (Self::COMPARE, stored),
            Op::AtomicIAdd | Op::AtomicIIncrement | Op::AtomicFAddEXT => ("fetch_add", stored),
            Op::AtomicISub | Op::AtomicIDecrement => ("fetch_sub", stored),
            Op::AtomicAnd => ("fetch_and", stored),
            Op::AtomicOr => ("fetch_or", stored),
            Op::AtomicXor => ("fetch_xor", stored),
            Op::AtomicFMinEXT => ("fetch_min", stored),
            Op::AtomicFMaxEXT => ("fetch_max", stored),
            Op::AtomicSMin => ("fetch_min", Scalar::I32),
            Op::AtomicSMax => ("fetch_max", Scalar::I32),
            Op::AtomicUMin => ("fetch_min", Scalar::U32),
            Op::AtomicUMax => ("fetch_max", Scalar::U32),
            _ => return Err(unsupported(op)),
        };
        let operands = match op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => Values::from_slice(&[builder.const_scalar(scalar, 1)]),
            Op::AtomicCompareExchange => rest.iter().skip(1).copied().collect(),
            _ => Values::from_slice(rest),
        };
        Ok(Self { pointer, verb, stored, scalar, operands })
    }
}

pub(super) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    lower(
        module,
        |module, inst| class_of(module, inst) == Some(Class::Atomic),
        |builder, inst| {
            let (atomic, has_floats) = (Atomic::of(builder, inst)?, context.options.has(Feature::FloatAtomic));
            ordered(builder, context, inst, |builder| call(builder, &atomic, has_floats)).map(Rewrite::Replace)
        },
    )
}

fn call(builder: &mut Builder, atomic: &Atomic, has_floats: bool) -> Result<Value> {
    let class = class(builder, atomic.pointer).unwrap_or(StorageClass::StorageBuffer);
    // Metal can add floats only in device memory. All else on them works on their bits.
    let adds_floats = has_floats && class != StorageClass::Workgroup && atomic.verb == "fetch_add";
    let scalar = if atomic.scalar.is_float() && !adds_floats { Scalar::U32 } else { atomic.scalar };
    let cell = spelled_type(
        builder,
        match scalar {
            Scalar::F32 => "atomic_float",
            Scalar::I32 => "atomic_int",
            _ => "atomic_uint",
        },
    );
    let pointer_type = builder.pointer_type(class, cell);
    let mut args = Values::from_slice(&[builder.op(Op::Bitcast, pointer_type, &[atomic.pointer])]);

    let retrying = match atomic.verb {
        Atomic::COMPARE => Some("spvCompareExchange"),
        _ if scalar.is_float() == atomic.scalar.is_float() => None,
        "fetch_add" => Some("spvAtomicAdd"),
        "fetch_min" => Some("spvAtomicMin"),
        "fetch_max" => Some("spvAtomicMax"),
        _ => None,
    };
    if let Some(helper) = retrying {
        args.extend_from_slice(&atomic.operands);
        return Ok(builder.intrinsic(helper, Effect::Writes, Type::scalar(atomic.stored), &args));
    }
    args.extend(atomic.operands.iter().map(|&operand| Formula::new(builder).term(operand).bits_as(scalar).value()));
    args.push(builder.word("memory_order_relaxed"));
    let name = format!("atomic_{}_explicit", atomic.verb);
    if atomic.verb == "store" {
        return Ok(builder.intrinsic(&name, Effect::Writes, Type::VOID, &args));
    }
    let old = builder.intrinsic(&name, Effect::Writes, Type::scalar(scalar), &args);
    Ok(Formula::new(builder).term(old).bits_as(atomic.stored).value())
}
