//! A function cannot return an array, so it writes one through a last parameter.

use scoria_ir::{Builder, Module, Operand, Operands, Terminator, Type, TypeKind};
use scoria_opt::lowering::{Rewrite, rewrite};
use scoria_spirv::{Op, StorageClass};

pub(super) fn pass_as_parameters(module: &mut Module) {
    let is_array = |module: &Module, ty: Type| matches!(module[ty], TypeKind::Array { .. });
    let mut functions = module.reachable_functions();
    functions.retain(|&function| is_array(module, module[function].return_type));
    if functions.is_empty() {
        return;
    }
    rewrite(module, &mut |builder, inst| {
        let ty = builder[inst].ty;
        if builder[inst].op != Op::FunctionCall || !is_array(builder, ty) {
            return Rewrite::Keep;
        }
        let (result, mut operands) = (builder.local(ty), Operands::from_slice(builder.operands(inst)));
        operands.push(Operand::Value(result));
        builder.inst(Op::FunctionCall, Type::VOID, &operands);
        Rewrite::Replace(builder.load(result))
    });
    Builder::edit(module, |builder| {
        for function in functions {
            let array = std::mem::replace(&mut builder[function].return_type, Type::VOID);
            let (pointer, name) = (builder.pointer_type(StorageClass::Function, array), builder.intern_name("result"));
            let (result, mut regions) = (builder.new_inst(Op::FunctionParameter, pointer, &[]), Vec::new());
            builder.set_name(result, name);
            builder[function].params.push(result);
            builder[function].body.inspect(|&body| builder.walk_regions(body, &mut |region| regions.push(region)));
            for region in regions {
                if let Terminator::Return(Some(value)) = builder[region].terminator {
                    builder.begin_region(function, region);
                    builder.store(result, value);
                    builder.return_(None);
                }
            }
        }
    });
}
