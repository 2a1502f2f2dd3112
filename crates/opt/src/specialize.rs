//! Specialization: fixing the specialization constants at their defaults, and folding what follows.

use scoria_ir::eval::Scalar;
use scoria_ir::{Flags, Id, Module, Operand, Operands, Value, Values};
use scoria_spirv::{Decoration, Op};

/// Each specialization constant that has an id, with that id and its type.
pub fn spec_constants(module: &Module) -> impl Iterator<Item = (u32, Value, Scalar)> + '_ {
    module.globals.iter().filter(|&&global| module[global].op == Op::SpecConstant).filter_map(|&global| {
        Some((module.decoration(global, Decoration::SpecId)?.literal()?, global, module.as_scalar(module[global].ty)?))
    })
}

/// Makes each scalar specialization constant an ordinary constant.
pub(crate) fn freeze(module: &mut Module) {
    module.globals.clone().into_iter().for_each(|global| freeze_spec_constant(module, global));
}

/// Makes `value` an ordinary constant with its default, if it is a scalar specialization constant.
pub fn freeze_spec_constant(module: &mut Module, value: Value) {
    if let (Op::SpecConstant, Some(scalar), Some(bits)) =
        (module[value].op, module.as_scalar(module[value].ty), module.held_bits(value))
    {
        let constant = module.const_scalar(scalar, bits);
        module.undecorate(value, Decoration::SpecId);
        module.specialize(value, constant);
    }
}

/// Folds the expressions whose operands are all constants. Operands are older than their users.
pub(crate) fn fold(module: &mut Module) {
    for value in (0..module.value_count()).map(Value::from_index) {
        if !module[value].flags.has(Flags::GLOBAL) || module.is_constant(value) {
            continue;
        }
        let (ty, operands) = (module[value].ty, Operands::from_slice(module.operands(value)));
        let parts: Values = module.value_operands(value).collect();
        let constant = match (module[value].op, &operands[..]) {
            _ if !parts.iter().all(|&part| module.is_constant(part)) => None,
            (Op::SpecConstantOp, [Operand::Literal(op), args @ ..]) => module.fold(Op(*op as u16), ty, args),
            (Op::SpecConstantComposite, _) => Some(module.const_composite(ty, &parts)),
            (Op::SpecConstantCompositeReplicateEXT, _) => {
                Some(module.intern_global(Op::ConstantCompositeReplicateEXT, ty, &operands))
            }
            _ => None,
        };
        if let Some(constant) = constant {
            module.specialize(value, constant);
        }
    }
}
