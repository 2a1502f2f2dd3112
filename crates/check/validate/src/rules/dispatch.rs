//! Which family of rules each opcode belongs to.

use scoria_spirv::{Class, Op};

use super::flow::{self, Flow};
use super::types::Types;
use super::{
    access_chains, arithmetic, atomics, availability, composites, constants, conversions, cooperative, extended,
    functions, image, memory, names, rays, stage_specific, subgroups, synchronization, tensors, variables,
};
use crate::fault::Check;
use crate::index::Node;

#[inline(always)]
pub(super) fn check<'a>(inst: Node<'a>, class: Class, flow: &mut Flow, types: &mut Types<'a>) -> Check {
    match class {
        Class::Memory => memory_instruction(inst),
        Class::Arithmetic => arithmetic::arithmetic(inst),
        Class::Bit => arithmetic::bits(inst),
        Class::RelationalAndLogical => arithmetic::relation(inst),
        Class::Conversion => conversions::check(inst),
        Class::Composite => composites::check(inst),
        Class::ControlFlow => flow::check(inst, flow),
        Class::TypeDeclaration => types.check(inst),
        Class::ConstantCreation => constants::check(inst),
        Class::Function => functions::check(inst),
        Class::Image => image::check(inst),
        Class::Atomic => atomics::check(inst),
        Class::Barrier => synchronization::barrier(inst),
        Class::Group | Class::NonUniform => subgroups::check(inst),
        Class::Derivative => stage_specific::derivative(inst),
        Class::Primitive => stage_specific::primitive(inst),
        Class::Tensor => tensors::check(inst),
        Class::Extension if inst.op() != Op::Extension => extended::check(inst),
        Class::Extension | Class::ModeSetting => availability::declaration(inst),
        Class::Miscellaneous | Class::Reserved => unclassified(inst),
        Class::Debug => names::check(inst),
        // Decorations come before their targets, so they wait for the whole module.
        _ => Ok(()),
    }
}

#[inline(always)]
fn memory_instruction(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::Load => memory::load(inst),
        Op::Store => memory::store(inst),
        Op::Variable | Op::UntypedVariableKHR => variables::check(inst),
        _ if inst.base().is_some() => access_chains::check(inst),
        Op::CopyMemory | Op::CopyMemorySized => memory::copy(inst),
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => memory::compare_pointers(inst),
        Op::ArrayLength | Op::UntypedArrayLengthKHR => memory::array_length(inst),
        Op::RawAccessChainNV => access_chains::raw(inst),
        Op::BufferPointerEXT => access_chains::buffer_pointer(inst),
        Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT => image::texel_pointer(inst),
        _ => cooperative::check(inst),
    }
}

/// The grammar gives these no useful class. Each family passes over opcodes that are not its own.
fn unclassified(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::Undef | Op::PoisonKHR => constants::undefined(inst),
        Op::ConvertUToAccelerationStructureKHR => conversions::check(inst),
        Op::FDot2MixAcc16VALVE | Op::FDot2MixAcc32VALVE | Op::FDot4MixAcc32VALVE => arithmetic::mixed_dot(inst),
        _ => {
            stage_specific::miscellaneous(inst)?;
            cooperative::check(inst)?;
            tensors::check(inst)?;
            rays::check(inst)
        }
    }
}
