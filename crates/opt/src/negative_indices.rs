//! Gives each negative constant index an unsigned type. SPIR-V forbids the one and allows the other, which means the same.
//!
//! Propagating constants makes such indices in correct code, as when `if (has_neighbour) a[i - 1]` is unrolled.

use scoria_ir::eval::Scalar;
use scoria_ir::{Id, Module, Value};
use scoria_spirv::{Op, StorageClass};

pub(crate) fn run(module: &mut Module) {
    for index in 0..module.value_count() {
        let is_chain = matches!(
            module.insts()[index].op,
            Op::AccessChain | Op::InBoundsAccessChain | Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR
        );
        if is_chain {
            mend(module, Value::from_index(index));
        }
    }
}

fn mend(module: &mut Module, chain: Value) {
    for position in 1..module.operands(chain).len() {
        if let Some((unsigned, bits)) = module.arg(chain, position).and_then(|index| negative(module, index))
            && module.pointer_class(module[chain].ty) != Some(StorageClass::PhysicalStorageBuffer)
        {
            module.operands_mut(chain)[position] = module.const_scalar(unsigned, bits).into();
        }
    }
}

/// The bits of a negative constant, with the unsigned type of its width.
fn negative(module: &Module, index: Value) -> Option<(Scalar, u64)> {
    let (bits, scalar) = (module.as_bits(index)?, module.as_scalar(module[index].ty)?);
    Some((Scalar::int(scalar.width(), false)?, bits)).filter(|_| scalar.is_signed() && scalar.sign_extend(bits) < 0)
}
