//! Functions, their parameters and calls.

use scoria_spirv::{Capability, Decoration, Op, StorageClass};

use super::{composites, cooperative, ids};
use crate::fault::Check;
use crate::index::{Node, Role};

pub(super) fn check(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::Function => definition(inst),
        Op::FunctionCall => call(inst),
        Op::FunctionParameter | Op::FunctionEnd => Ok(()),
        _ => cooperative::check(inst),
    }
}

/// The parameters that follow an `OpFunction`.
pub(super) fn parameters(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let following = std::iter::successors(Some(function.next()), |inst| Some(inst.next()));
    let heading = following.take_while(|inst| inst.exists() && !matches!(inst.op(), Op::Label | Op::FunctionEnd));
    heading.filter(|inst| inst.op() == Op::FunctionParameter)
}

/// The type of `function`, which `inst` is about to call.
pub(super) fn signature<'a>(inst: Node<'a>, function: Node<'a>) -> Check<Node<'a>> {
    require!(inst, function.op() == Op::Function, "{function} must be a function, but it is an {}", function.op());
    Ok(function.arg(1))
}

fn definition(inst: Node<'_>) -> Check {
    let signature = inst.arg(1);
    require!(
        inst,
        signature.op() == Op::TypeFunction,
        "{signature} must be an OpTypeFunction, but it is an {}",
        signature.op()
    );
    inst.result_type_is(signature.arg(0), "which its function type returns")?;
    let (count, expected) = (parameters(inst).count(), signature.args(1).len());
    require!(inst, count == expected, "its type has {expected} parameters, but {count} follow");
    for (parameter, ty) in parameters(inst).zip(signature.args(1)) {
        parameter.result_type_is(ty, "as the function's type says")?;
    }
    Ok(())
}

fn call(inst: Node<'_>) -> Check {
    let (module, callee) = (inst.module, inst.arg(0));
    let (arguments, types) = (inst.args(1), signature(inst, callee)?.args(1));
    inst.result_type_is(callee.ty(), "which the function returns")?;
    require!(inst, arguments.len() == types.len(), "{callee} takes {} arguments, not {}", types.len(), arguments.len());
    for (argument, ty) in arguments.zip(types) {
        require!(inst, argument.role() != Role::Function, "{argument} is a function, not a value");
        if !(module.options.before_hlsl_legalization && point_to_like_types(argument, ty)) {
            inst.wants_type(argument, ty)?;
        }
        if argument.role() == Role::LogicalPointer && module.restricts_pointers() {
            pointer_argument(inst, argument)?;
        }
    }
    ids::variable_pointer(inst, inst)
}

fn point_to_like_types(a: Node<'_>, b: Node<'_>) -> bool {
    let stride = |pointer: Node<'_>| pointer.as_type().decoration(Decoration::ArrayStride);
    a.pointee().exists()
        && stride(b).is_none_or(|wanted| stride(a) == Some(wanted))
        && composites::match_logically(a.pointee(), b.pointee(), true)
}

fn pointer_argument(inst: Node<'_>, pointer: Node<'_>) -> Check {
    let class = pointer.storage_class().unwrap_or_default();
    let may_be_inside = match class {
        StorageClass::UniformConstant | StorageClass::TileImageEXT | StorageClass::TileAttachmentQCOM => true,
        StorageClass::StorageBuffer => return ids::variable_pointer(inst, pointer),
        StorageClass::Workgroup => inst.module.has(Capability::VariablePointers),
        StorageClass::Function | StorageClass::Private | StorageClass::AtomicCounter => false,
        _ => fail!(inst, "{pointer} points into {class}, and such a pointer cannot be passed to a function"),
    };
    require!(
        inst,
        may_be_inside || pointer.is_variable() || pointer.op() == Op::FunctionParameter,
        "a pointer argument must be a whole variable or a parameter, but {pointer} is an {}",
        pointer.op()
    );
    Ok(())
}
