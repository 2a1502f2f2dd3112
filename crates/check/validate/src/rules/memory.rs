//! Loads, stores and copies, their memory operands, and other questions put to pointers.

use scoria_spirv::{AddressingModel, BuiltIn, Capability, Decoration, MemoryAccess, Op, StorageClass, Version};

use super::{composites, ids, synchronization, variables};
use crate::fault::Check;
use crate::index::{Contains, Form, Node};
use crate::stages;
use crate::want::{BOOL, INT, UINT};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Read,
    Write,
    Both,
}

#[inline(always)]
pub(super) fn pointer_class<'a>(inst: Node<'a>, pointer: Node<'a>) -> Check<StorageClass> {
    pointer.storage_class().filter(|_| !pointer.is_type()).ok_or_else(|| inst.mismatch(pointer, &"a pointer"))
}

#[inline]
pub(super) fn load(inst: Node<'_>) -> Check {
    let pointer = inst.arg(0);
    let class = pointer_class(inst, pointer)?;
    if !pointer.is_untyped_pointer() {
        inst.result_type_is(pointer.pointee(), "which the pointer points to")?;
    }
    if inst.contains(
        Contains::RUNTIME_ARRAY.or(Contains::STORAGE_ONLY).or(Contains::DESCRIPTOR).or(Contains::OTHER_POINTER),
    ) {
        unusual_load(inst, pointer, class)?;
    }
    if class == StorageClass::Output {
        vulkan!(
            inst,
            !inst.function().stages.intersects(stages::MESH_EXT),
            "MeshEXT-07107",
            "a mesh shader cannot read its outputs"
        );
    }
    access(inst, 1, class, Direction::Read, inst.ty())
}

fn unusual_load(inst: Node<'_>, pointer: Node<'_>, class: StorageClass) -> Check {
    let module = inst.module;
    require!(
        inst,
        !inst.contains(Contains::RUNTIME_ARRAY) || module.options.before_hlsl_legalization,
        "a runtime array cannot be loaded"
    );
    whole_small_value(inst, inst)?;
    ids::variable_pointer(inst, inst)?;
    let (vuid, heap) = match inst.ty().op() {
        _ if class != StorageClass::UniformConstant || !module.has(Capability::DescriptorHeapEXT) => return Ok(()),
        Op::TypeSampler => ("Result-11336", BuiltIn::SamplerHeapEXT),
        Op::TypeImage => ("Result-11337", BuiltIn::ResourceHeapEXT),
        Op::TypeAccelerationStructureKHR => ("Result-11339", BuiltIn::ResourceHeapEXT),
        _ => return Ok(()),
    };
    let origin = pointer.origin();
    let is_bound = origin.has(Decoration::Binding) || origin.built_in() == Some(heap) || !origin.is_variable();
    vulkan!(inst, is_bound, vuid, "{origin} must have a set and a binding, or be the {heap}");
    Ok(())
}

fn whole_small_value(inst: Node<'_>, value: Node<'_>) -> Check {
    require!(
        inst,
        !value.contains(Contains::STORAGE_ONLY) || value.shape().form != Form::Other,
        "without Int8, Int16 or Float16, such types move only as scalars, vectors or matrices, not as {}",
        value.as_type()
    );
    Ok(())
}

#[inline]
pub(super) fn store(inst: Node<'_>) -> Check {
    let (module, pointer, object) = (inst.module, inst.arg(0), inst.arg(1));
    let class = pointer_class(inst, pointer)?;
    if object.contains(Contains::STORAGE_ONLY.or(Contains::DESCRIPTOR)) {
        whole_small_value(inst, object)?;
        let is_allowed = module.options.before_hlsl_legalization;
        vulkan!(
            inst,
            is_allowed || !object.without_arrays().is_descriptor(),
            "OpTypeImage-06924",
            "an image, a sampler or an acceleration structure cannot be stored"
        );
    }
    if class != StorageClass::Function {
        writable(inst, pointer, class)?;
    }
    let pointee = pointer.pointee();
    if object.ty() != pointee && !pointer.is_untyped_pointer() {
        let is_relaxed = module.options.relax_struct_store && pointee.is_struct();
        if !(is_relaxed && composites::match_logically(pointee, object.ty(), true)) {
            inst.wants_type(object, pointee)?;
        }
    }
    require!(inst, !object.is_void(), "a void value cannot be stored");
    access(inst, 2, class, Direction::Write, object.ty())
}

fn writable(inst: Node<'_>, pointer: Node<'_>, class: StorageClass) -> Check {
    match class {
        StorageClass::UniformConstant
        | StorageClass::Input
        | StorageClass::PushConstant
        | StorageClass::ShaderRecordBufferKHR => {
            fail!(inst, "{pointer} points into {class}, which is read-only")
        }
        StorageClass::HitAttributeKHR => {
            let readers = stages::ANY_HIT.or(stages::CLOSEST_HIT);
            require!(
                inst,
                !inst.function().stages.intersects(readers),
                vuid = "HitAttributeKHR-04703",
                "hit attributes are read-only in {readers} shaders"
            );
        }
        StorageClass::Uniform => {
            let variable = pointer.origin();
            let is_uniform_block =
                variable.is_variable() && variable.data_type().without_array().has(Decoration::Block);
            vulkan!(inst, !is_uniform_block, "Uniform-06925", "{variable} is a uniform block, which is read-only");
        }
        _ => {}
    }
    Ok(())
}

/// Checks the memory operands at `at`, if any, of an access to a `ty` in `class`.
#[inline(always)]
pub(super) fn access(inst: Node<'_>, at: usize, class: StorageClass, direction: Direction, ty: Node<'_>) -> Check {
    if inst.len() <= at && class != StorageClass::PhysicalStorageBuffer {
        Ok(())
    } else {
        memory_operands(inst, at, class, direction, ty)
    }
}

/// The number of words that the memory operands at `at` take.
pub(super) fn operand_words(inst: Node<'_>, at: usize) -> usize {
    1 + MemoryAccess(inst.word(at)).bits().filter_map(MemoryAccess::info).map(|bit| bit.operands().len()).sum::<usize>()
}

fn memory_operands(inst: Node<'_>, at: usize, class: StorageClass, direction: Direction, ty: Node<'_>) -> Check {
    let (mask, mut parameter) = (MemoryAccess(inst.word(at)), at + 1);
    let is_physical = class == StorageClass::PhysicalStorageBuffer;
    require!(
        inst,
        !is_physical || inst.module.addressing != AddressingModel::Logical,
        "{class} needs PhysicalStorageBuffer64 addressing"
    );
    if mask.contains(MemoryAccess::Aligned) {
        let (alignment, needed) = (inst.word(parameter), if is_physical { largest_scalar(ty) } else { 0 });
        require!(inst, alignment.is_power_of_two(), "the alignment {alignment} must be a power of two");
        require!(
            inst,
            alignment >= needed,
            vuid = "PhysicalStorageBuffer64-06314",
            "the alignment is {alignment}, but {ty} holds scalars of {needed} bytes"
        );
        parameter += 1;
    } else {
        require!(
            inst,
            !is_physical,
            vuid = "PhysicalStorageBuffer64-04708",
            "an access to PhysicalStorageBuffer needs the Aligned operand"
        );
    }
    for (bit, forbidden) in
        [(MemoryAccess::MakePointerAvailable, Direction::Read), (MemoryAccess::MakePointerVisible, Direction::Write)]
    {
        if mask.contains(bit) {
            require!(
                inst,
                direction != forbidden,
                "{bit} does not go with {}",
                if forbidden == Direction::Read { "a read" } else { "a write" }
            );
            require!(inst, mask.contains(MemoryAccess::NonPrivatePointer), "{bit} needs NonPrivatePointer too");
            synchronization::memory_scope(inst, inst.arg(parameter))?;
            parameter += 1;
        }
    }
    let is_shared =
        synchronization::is_shared(class) || matches!(class, StorageClass::CrossWorkgroup | StorageClass::Generic);
    require!(
        inst,
        is_shared || !mask.contains(MemoryAccess::NonPrivatePointer),
        "NonPrivatePointer is for shared memory, which {class} is not"
    );
    Ok(())
}

/// The size in bytes of the largest scalar in a type.
fn largest_scalar(ty: Node<'_>) -> u32 {
    let sizes = [(Contains::PHYSICAL_POINTER.or(Contains::BITS_64), 8), (Contains::BITS_32, 4), (Contains::BITS_16, 2)];
    sizes.into_iter().find(|&(part, _)| ty.contains(part)).map_or(1, |(_, size)| size)
}

pub(super) fn copy(inst: Node<'_>) -> Check {
    let (target, source) = (inst.arg(0), inst.arg(1));
    let (target_class, source_class) = (pointer_class(inst, target)?, pointer_class(inst, source)?);
    let (to, from) = (target.pointee(), source.pointee());
    let ty = if to.exists() { to } else { from };
    let at = if inst.op() == Op::CopyMemory {
        require!(inst, ty.exists(), "one of the two pointers must be typed");
        require!(inst, !to.is_void() && !from.is_void(), "a pointer to void says nothing of how much to copy");
        require!(inst, !from.exists() || from == ty, "the target points to {to}, but the source to {from}");
        require!(inst, !ty.contains(Contains::STORAGE_ONLY), "without Int8, Int16 or Float16, {ty} cannot be copied");
        2
    } else {
        copy_size(inst, [target_class, source_class])?;
        3
    };
    let second = at + operand_words(inst, at);
    if second < inst.len() {
        require!(inst, inst.module.version >= Version::V1_4, "two sets of memory operands need SPIR-V 1.4");
        access(inst, at, target_class, Direction::Write, ty)?;
        access(inst, second, source_class, Direction::Read, ty)
    } else {
        access(inst, at, target_class, Direction::Both, ty)?;
        access(inst, at, source_class, Direction::Both, ty)
    }
}

fn copy_size(inst: Node<'_>, classes: [StorageClass; 2]) -> Check {
    let (module, size) = (inst.module, inst.arg(2));
    inst.wants(size, INT)?;
    let Some(bytes) = size.constant() else { return Ok(()) };
    require!(inst, bytes != 0 && !size.is_negative(), "the size {size} must be above 0");
    for class in classes.into_iter().filter(|_| module.has(Capability::Shader)) {
        let [for_bytes, for_halves] = variables::storage_capabilities(class);
        let units = [(for_bytes.unwrap_or(Capability::Int8), 1), (for_halves.unwrap_or(Capability::Int16), 2)];
        let unit = units.into_iter().find(|&(needed, _)| module.has(needed)).map_or(4, |(_, unit)| unit);
        require!(
            inst,
            bytes % unit == 0,
            vuid = "VUID-RuntimeSpirv-Size-11165",
            "with this module's capabilities, {class} is copied {unit} bytes at a time, but the size is {bytes}"
        );
    }
    Ok(())
}

pub(super) fn compare_pointers(inst: Node<'_>) -> Check {
    let (first, second) = (inst.arg(0), inst.arg(1));
    inst.result_is(if inst.op() == Op::PtrDiff { INT } else { BOOL })?;
    let class = pointer_class(inst, first)?;
    if inst.op() == Op::PtrDiff || !(first.is_untyped_pointer() || second.is_untyped_pointer()) {
        inst.wants_type(second, first.ty())?;
    }
    require!(inst, pointer_class(inst, second)? == class, "the two pointers must point into the same storage class");
    require!(
        inst,
        class != StorageClass::PhysicalStorageBuffer,
        "pointers into PhysicalStorageBuffer are compared as integers, not by {}",
        inst.op()
    );
    ids::variable_pointer(inst, first)
}

pub(super) fn array_length(inst: Node<'_>) -> Check {
    inst.result_is(UINT.bits(32 | 64))?;
    let is_untyped = inst.op() == Op::UntypedArrayLengthKHR;
    let (pointer, member) = (inst.arg(is_untyped.into()), inst.word(1 + usize::from(is_untyped)) as usize);
    let class = pointer_class(inst, pointer)?;
    inst.wants_kind(pointer, if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer })?;
    let block = if is_untyped { inst.arg(0) } else { pointer.pointee() };
    require!(inst, block.op() == Op::TypeStruct, "the array must be in a struct, which {block} is not");
    let is_last_and_open = block.arg(member).op() == Op::TypeRuntimeArray && member + 1 == block.len();
    require!(inst, is_last_and_open, "member {member} of {block} must be its last, and a runtime array");
    let is_uniform_block = class == StorageClass::Uniform && block.has(Decoration::Block);
    vulkan!(
        inst,
        !is_uniform_block,
        "OpArrayLength-11805",
        "the length of an array in a uniform block cannot be asked"
    );
    Ok(())
}
