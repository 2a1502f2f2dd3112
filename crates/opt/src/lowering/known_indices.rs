//! GLSL and HLSL refuse a constant index that is out of range, even in code that never runs, which unrolling often leaves.
//! Such an access is undefined, so the last element serves as well.

use scoria_ir::{Id, Module, Type, Value};
use scoria_spirv::{Op, StorageClass};

/// For an array whose length is not known. In these languages a length is an `int`.
const LAST_OF_ANY: u64 = i32::MAX as u64 - 1;

pub fn bound_known_indices(module: &mut Module) {
    for inst in (0..module.value_count()).map(Value::from_index) {
        // From an address, any index may be meant.
        let is_logical = || module.pointer_class(module[inst].ty) != Some(StorageClass::PhysicalStorageBuffer);
        let (first, is_chain) = match module[inst].op {
            Op::AccessChain | Op::InBoundsAccessChain if is_logical() => (1, true),
            Op::VectorExtractDynamic => (1, false),
            Op::VectorInsertDynamic => (2, false),
            _ => continue,
        };
        let base = module.arg(inst, 0).map(|base| module[base].ty);
        let mut whole = if is_chain { base.and_then(|pointer| module.pointee(pointer)) } else { base };
        for position in first..module.operands(inst).len() {
            let Some((ty, index)) = whole.zip(module.arg(inst, position)) else { break };
            if let Some(last) = last_if_past(module, ty, index) {
                module.operands_mut(inst)[position] = module.const_u32(last).into();
            }
            whole = module.part_type(ty, module.as_u32(index).unwrap_or(0));
        }
    }
}

fn last_if_past(module: &Module, whole: Type, index: Value) -> Option<u32> {
    let (bits, scalar) = (module.as_bits(index)?, module.as_scalar(module[index].ty)?);
    let last = module.part_count(whole).map_or(LAST_OF_ANY, |count| count.saturating_sub(1).into());
    (bits > last || scalar.is_signed() && scalar.sign_extend(bits) < 0).then_some(last as u32)
}
