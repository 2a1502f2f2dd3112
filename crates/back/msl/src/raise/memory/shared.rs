//! Gives shared variables their initial values in code, since Metal's cannot have initializers.

use scoria_ir::eval::Scalar;
use scoria_ir::{Module, Value};
use scoria_opt::lowering::store_shared_initializers;
use scoria_spirv::BuiltIn;
use scoria_text::Result;

use crate::context::Context;
use crate::raise::support::built_in;

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let used: Vec<Value> = module.globals.iter().copied().filter(|&global| context.used.lookup(global)).collect();
    store_shared_initializers(module, &used, &mut |builder| {
        built_in(builder, context, BuiltIn::LocalInvocationIndex, Scalar::U32)
    });
    Ok(())
}
