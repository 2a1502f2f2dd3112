//! Spells out `OpCopyLogical`. In Metal, arrays with different strides are different types too.

use scoria_ir::{Builder, Module, Type, Value};
use scoria_opt::lowering::Rewrite;
use scoria_spirv::Op;
use scoria_text::Result;

use super::parts;
use crate::context::Context;
use crate::raise::support::lower;

pub(in crate::raise) fn run(module: &mut Module, _: &mut Context<'_>) -> Result<()> {
    lower(
        module,
        |module, inst| module[inst].op == Op::CopyLogical,
        |builder, inst| {
            let ty = builder[inst].ty;
            Ok(builder.arg(inst, 0).map_or(Rewrite::Keep, |value| Rewrite::Replace(convert(builder, value, ty))))
        },
    )
}

fn convert(builder: &mut Builder, value: Value, ty: Type) -> Value {
    if builder[value].ty == ty { value } else { parts::map(builder, value, ty, &mut convert) }
}
