//! The type rules of the instructions that passes take apart and rebuild. The validator has the rest.

use scoria_spirv::Op;

use super::{Checked, require};
use crate::{Module, Operand, Type, TypeKind, Value, Values};

pub(super) fn check(module: &Module, inst: Value) -> Checked {
    let (ty, operands) = (module[inst].ty, module.operands(inst));
    let args: Values = module.value_operands(inst).collect();
    let type_of = |value: Value| module[value].ty;
    let points_to = |pointer: Value, pointee: Type| {
        module.pointer_class(type_of(pointer)).is_some()
            && module.pointee(type_of(pointer)).is_none_or(|found| found == pointee)
    };
    let part_at = |whole: Value| {
        let mut indices = operands.iter().filter_map(|operand| operand.literal());
        indices.try_fold(type_of(whole), |ty, index| module.part_type(ty, index))
    };
    let holds = match (module[inst].op, &args[..]) {
        (Op::Load, &[pointer, ..]) => points_to(pointer, ty),
        (Op::Store, &[pointer, value, ..]) => points_to(pointer, type_of(value)),
        (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
            let step = |ty: Type, &index: &Value| module.part_type(ty, module.as_u32(index).unwrap_or(u32::MAX));
            let part = module.pointee(type_of(base)).and_then(|whole| indices.iter().try_fold(whole, step));
            part.is_some()
                && part == module.pointee(ty)
                && module.pointer_class(ty) == module.pointer_class(type_of(base))
        }
        (Op::CompositeExtract, &[whole]) => part_at(whole) == Some(ty),
        (Op::CompositeInsert, &[part, whole]) => type_of(whole) == ty && part_at(whole) == Some(type_of(part)),
        (Op::CompositeConstruct, parts) => match module[ty] {
            TypeKind::Vector { count, .. } => {
                parts.iter().map(|&part| module.lanes(type_of(part)).map_or(count, |lanes| lanes.1)).sum::<u32>()
                    == count
                    || parts.iter().any(|&part| module.lanes(type_of(part)).is_none())
            }
            TypeKind::Other { .. } => true,
            _ => {
                module.part_count(ty).is_none_or(|count| count as usize == parts.len())
                    && (0..).zip(parts).all(|(index, &part)| module.part_type(ty, index) == Some(type_of(part)))
            }
        },
        (Op::CopyObject | Op::FNegate | Op::LogicalNot, &[a]) => type_of(a) == ty,
        (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::LogicalAnd | Op::LogicalOr, &[a, b])
        | (Op::Select, &[_, a, b]) => type_of(a) == ty && type_of(b) == ty,
        (Op::IAdd | Op::ISub | Op::IMul | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor, &[a, b]) => {
            let shape = |ty: Type| module.lanes(ty).map(|(scalar, count)| (scalar.is_int(), scalar.width(), count));
            shape(type_of(a)) == shape(ty) && shape(type_of(b)) == shape(ty)
        }
        (Op::FunctionCall, args) => matches!(operands.first(), Some(&Operand::Function(callee))
            if module[callee].return_type == ty && args.len() == module[callee].params.len()),
        (Op::Load | Op::Store | Op::AccessChain | Op::CompositeExtract | Op::CompositeInsert | Op::Select, _) => false,
        _ => true,
    };
    require(holds, "its operands do not fit each other or its type")
}
