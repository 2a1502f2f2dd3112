//! Does arithmetic on pointers in bytes, since a pointer's stride need not be the size of Metal's type. Afterwards,
//! `OpPtrAccessChain` and `OpPtrDiff` are C's `+` and `-`.

use scoria_ir::eval::Scalar;
use scoria_ir::{Builder, Module, Type, TypeKind, Value};
use scoria_opt::lowering::{Formula, Rewrite, reinterpret};
use scoria_spirv::{Op, StorageClass};
use scoria_text::Result;

use crate::bind::Space;
use crate::context::Context;
use crate::features::Feature;
use crate::raise::support::{arguments, chain, lower};
use crate::unsupported;

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let offset_type = if context.options.has(Feature::Integer64) { Scalar::I64 } else { Scalar::I32 };
    let is_arithmetic = |module: &Module, inst: Value| matches!(module[inst].op, Op::PtrAccessChain | Op::PtrDiff);
    lower(module, is_arithmetic, |builder, inst| {
        let (op, ty, args) = (builder[inst].op, builder[inst].ty, arguments(builder, inst));
        let [base, second, ref indices @ ..] = args[..] else { return Err(unsupported(op)) };
        let base_type = builder[base].ty;
        let TypeKind::Pointer { class, stride, .. } = builder[base_type] else { return Err(unsupported(op)) };
        let stride = stride.filter(|_| Space::of_class(class) == Space::Device);
        if op == Op::PtrDiff {
            let Some(stride) = stride else { return Ok(Rewrite::Keep) };
            let ends = [base, second].map(|pointer| bytes(builder, class, pointer));
            let distance = builder.op(Op::PtrDiff, Type::scalar(offset_type), &ends);
            let result = builder.as_scalar(ty).unwrap_or(offset_type);
            return Ok(Rewrite::Replace((Formula::new(builder).term(distance) / f64::from(stride)).to(result).value()));
        }
        let element = reinterpret(builder, second, true);
        let moved = match stride {
            Some(stride) => {
                let offset = (Formula::new(builder).term(element).to(offset_type) * f64::from(stride)).value();
                let start = bytes(builder, class, base);
                let moved = builder.op(Op::PtrAccessChain, builder[start].ty, &[start, offset]);
                builder.op(Op::Bitcast, base_type, &[moved])
            }
            None => builder.op(Op::PtrAccessChain, base_type, &[base, element]),
        };
        Ok(Rewrite::Replace(chain(builder, moved, indices)))
    })
}

fn bytes(builder: &mut Builder, class: StorageClass, pointer: Value) -> Value {
    let ty = builder.pointer_type(class, Type::scalar(Scalar::I8));
    builder.op(Op::Bitcast, ty, &[pointer])
}
