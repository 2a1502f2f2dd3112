//! Atomic instructions.

use scoria_spirv::{Capability, Op, StorageClass};

use super::memory::pointer_class;
use super::{availability, synchronization};
use crate::fault::Check;
use crate::index::{Form, Node};
use crate::want::{FLOAT, INT};

pub(super) fn check(inst: Node<'_>) -> Check {
    let (op, module, pointer) = (inst.op(), inst.module, inst.arg(0));
    let class = pointer_class(inst, pointer)?;
    let is_exchange = matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
    let ty = match op {
        Op::AtomicFlagTestAndSet | Op::AtomicFlagClear => return synchronization::scope_and_semantics(inst, 1),
        Op::AtomicStore => inst.arg(3).ty(),
        _ => inst.ty(),
    };
    data_type(inst, ty)?;
    vulkan!(
        inst,
        synchronization::is_shared(class),
        "None-04686",
        "atomic instructions are for shared memory, which {class} is not"
    );
    let is_allowed = synchronization::is_shared(class)
        || matches!(class, StorageClass::CrossWorkgroup | StorageClass::Generic | StorageClass::AtomicCounter)
        || (class == StorageClass::Function && !module.has(Capability::Shader));
    require!(inst, is_allowed, "atomic instructions cannot work on {class}");
    require!(
        inst,
        pointer.is_untyped_pointer() || pointer.pointee() == ty,
        "{pointer} must point to a {ty}, but it points to a {}",
        pointer.pointee()
    );
    synchronization::scope_and_semantics(inst, 1)?;
    inst.args(if is_exchange { 4 } else { 3 }).try_for_each(|value| inst.wants_type(value, ty))
}

fn data_type<'a>(inst: Node<'a>, ty: Node<'a>) -> Check {
    use Capability as C;
    let (op, shape) = (inst.op(), ty.shape());
    let is_half_vector = shape.form == Form::Vector && ty.is(FLOAT.bits(16).vector()) && matches!(shape.count, 2 | 4);
    let by_width = match op {
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT | Op::AtomicExchange if is_half_vector => {
            return availability::capabilities(inst, &[C::AtomicFloat16VectorNV], &"an atomic operation on a vector");
        }
        Op::AtomicFAddEXT => [C::AtomicFloat16AddEXT, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT],
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
            [C::AtomicFloat16MinMaxEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT]
        }
        _ => {
            inst.wants(
                ty,
                if matches!(op, Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange) { INT.or(FLOAT) } else { INT },
            )?;
            let needed: &[_] = if ty.is(INT.bits(64)) { &[C::Int64Atomics] } else { &[] };
            return availability::capabilities(inst, needed, &"an atomic operation on 64-bit integers");
        }
    };
    inst.wants(ty, FLOAT.bits(16 | 32 | 64))?;
    availability::capabilities(inst, &[by_width[usize::from(shape.width / 32)]], &format_args!("{op} on {ty}"))
}
