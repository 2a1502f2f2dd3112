//! Spreading `NonUniform` from an index to the descriptor that it picks, which is where Vulkan looks for it.
//!
//! A front end marks what it sees. Once calls are inlined and variables are gone, an index that was marked far from
//! its use can be followed here.

use scoria_ir::{Flags, Module, TypeKind, Value};
use scoria_spirv::{Op, StorageClass};

use crate::instructions;

pub fn spread_non_uniform(module: &mut Module) {
    let is_marked = |module: &Module, value: Value| module[value].flags.has(Flags::NON_UNIFORM);
    // Definitions come before their uses, so one walk is enough.
    for inst in instructions(module, |inst| carries_mark(module, inst)) {
        if module.value_operands(inst).any(|operand| is_marked(module, operand)) {
            module[inst].flags |= Flags::NON_UNIFORM;
        }
    }
}

/// Whether the instruction gives a descriptor, a pointer into one, or an index computed from another.
fn carries_mark(module: &Module, inst: Value) -> bool {
    use StorageClass as Class;
    let ty = module.type_of(inst);
    match module[inst].op {
        Op::AccessChain | Op::InBoundsAccessChain => {
            matches!(module.pointer_class(ty), Some(Class::UniformConstant | Class::Uniform | Class::StorageBuffer))
        }
        Op::Load => !module.is_data(ty) && !matches!(module[ty], TypeKind::Pointer { .. }),
        Op::SampledImage | Op::Image | Op::ImageTexelPointer | Op::CopyObject | Op::Bitcast => true,
        Op::IAdd | Op::ISub | Op::IMul | Op::UConvert | Op::SConvert | Op::ConvertFToS | Op::ConvertFToU => true,
        _ => false,
    }
}
