//! Gives each member of a block of built-ins, such as `gl_PerVertex`, a variable of its own. Members that no code names
//! then vanish: a point size or a clip distance that is merely declared would change how Metal draws.

use rustc_hash::FxHashMap;
use scoria_ir::{Decor, Module, Value};
use scoria_opt::lowering::Rewrite;
use scoria_spirv::{BuiltIn, Decoration, Op, StorageClass};
use scoria_text::Result;

use crate::context::Context;
use crate::raise::support::{arguments, chain, class, for_each_use, is_chain, lower, named_variable, pointee};

pub(in crate::raise) fn run(module: &mut Module, context: &mut Context<'_>) -> Result<()> {
    let is_built_in_block = |&global: &Value| {
        let members = module.struct_data(pointee(module, global)).map(|data| &data.members);
        context.used.lookup(global)
            && module.initializer(global).is_none()
            && members
                .is_some_and(|members| members.iter().all(|member| member.decoration(Decoration::BuiltIn).is_some()))
    };
    let mut blocks: Vec<Value> = module.globals.iter().copied().filter(is_built_in_block).collect();
    if blocks.is_empty() {
        return Ok(());
    }
    for body in module.reachable_functions().into_iter().filter_map(|function| module[function].body) {
        for_each_use(module, body, &mut |used, user| {
            if module[used].op == Op::Variable
                && !user.is_some_and(|user| is_chain(module, user) && module.arg(user, 1).is_some())
            {
                blocks.retain(|&block| block != used);
            }
        });
    }
    blocks.iter().for_each(|&block| context.used[block] = false);

    let mut variables: FxHashMap<(Value, u32), Value> = FxHashMap::default();
    let names_member = |module: &Module, inst: Value| {
        is_chain(module, inst) && module.arg(inst, 0).is_some_and(|it| blocks.contains(&it))
    };
    lower(module, names_member, |builder, inst| {
        let [block, member, ref deeper @ ..] = arguments(builder, inst)[..] else { return Ok(Rewrite::Keep) };
        let index = builder.as_u32(member).unwrap_or(0);
        let variable = *variables.entry((block, index)).or_insert_with(|| member_variable(builder, block, index));
        *context.used.entry(variable) = true;
        Ok(Rewrite::Replace(chain(builder, variable, deeper)))
    })
}

fn member_variable(module: &mut Module, block: Value, index: u32) -> Value {
    let members = module.struct_data(pointee(module, block)).map_or(&[][..], |data| &data.members);
    let Some(member) = members.get(index as usize).cloned() else { return block };
    let built_in = BuiltIn(member.decoration(Decoration::BuiltIn).and_then(Decor::literal).unwrap_or(0));
    let class = class(module, block).unwrap_or(StorageClass::Output);
    let variable = named_variable(module, class, member.ty, &format!("gl_{built_in}"));
    for decor in module.decorations(block).to_vec().into_iter().chain(member.decorations) {
        module.decorate(variable, decor);
    }
    variable
}
