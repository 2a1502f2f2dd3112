//! Variables: what each storage class can hold.

use scoria_spirv::{Capability, Decoration, Dim, Op, StorageClass, TargetEnv};

use super::{availability, ids, types};
use crate::fault::Check;
use crate::index::{Contains, Node};

const RUNTIME_ARRAY_RULE: &str = "OpTypeRuntimeArray-04680";

#[inline]
pub(super) fn check(variable: Node<'_>) -> Check {
    let class = StorageClass(variable.word(0));
    let is_untyped = variable.op() == Op::UntypedVariableKHR;
    variable.wants_kind(variable.ty(), if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer })?;
    require!(
        variable,
        variable.storage_class() == Some(class),
        "the result type {} does not point into {class}",
        variable.ty()
    );
    require!(
        variable,
        (class == StorageClass::Function) == (variable.block_index() != 0),
        "the storage class must be Function inside a function, and only there"
    );
    if is_untyped {
        untyped(variable, class)?;
    }
    if let Some(value) = variable.optional_arg(1 + usize::from(is_untyped)) {
        initializer(variable, class, value)?;
    }
    let ty = variable.data_type();
    if ty.contains(Contains::OTHER_POINTER) && variable.module.restricts_pointers() {
        holds_pointer(variable, class, ty)?;
    }
    if ty.contains(Contains::STORAGE_ONLY) {
        small_types(variable, class, ty)?;
    }
    if ty.contains(Contains::RUNTIME_ARRAY) {
        runtime_array(variable, class, ty)?;
    }
    if variable.has(Decoration::Invariant) || ty.has_anywhere(Decoration::Invariant) {
        let is_interface = matches!(class, StorageClass::Input | StorageClass::Output);
        vulkan!(
            variable,
            is_interface,
            "Invariant-04677",
            "Invariant is for inputs and outputs, but this is in {class}"
        );
    }
    if matches!(class, StorageClass::Function | StorageClass::Private) {
        return Ok(());
    }
    shared_memory(variable, class, ty)?;
    if ty.exists() { resource(variable, class, ty) } else { Ok(()) }
}

fn untyped(variable: Node<'_>, class: StorageClass) -> Check {
    let Some(ty) = variable.optional_arg(1) else {
        let needs_type = matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup);
        vulkan!(
            variable,
            class == StorageClass::UniformConstant,
            "OpUntypedVariableKHR-11167",
            "a variable in {class} needs a data type"
        );
        require!(variable, !needs_type, "a variable in {class} needs a data type");
        vulkan!(
            variable,
            variable.is_heap(),
            "OpUntypedVariableKHR-11347",
            "only a descriptor heap may be without a data type"
        );
        return Ok(());
    };
    types::data_type(variable, ty)?;
    require!(
        variable,
        class != StorageClass::Workgroup || !variable.module.is_laid_out(class) || ty.has(Decoration::Block),
        "with an explicit layout, an untyped variable in Workgroup must be a struct decorated with Block"
    );
    Ok(())
}

fn initializer<'a>(variable: Node<'a>, class: StorageClass, value: Node<'a>) -> Check {
    let is_global_variable = value.is_variable() && value.block_index() == 0;
    require!(
        variable,
        value.is_constant() || is_global_variable,
        "the initializer {value} must be a constant or a global variable"
    );
    variable.wants_type(value, variable.data_type())?;
    let may_start_set = matches!(
        class,
        StorageClass::Output | StorageClass::Private | StorageClass::Function | StorageClass::Workgroup
    );
    let is_set_outside =
        matches!(class, StorageClass::Input | StorageClass::PushConstant | StorageClass::TaskPayloadWorkgroupEXT);
    let is_allowed = if variable.module.is_vulkan() { may_start_set } else { !is_set_outside };
    require!(variable, is_allowed, vuid = "OpVariable-04651", "a variable in {class} cannot have an initializer");
    let is_null = value.op() == Op::ConstantNull;
    vulkan!(
        variable,
        class != StorageClass::Workgroup || is_null,
        "OpVariable-04734",
        "an initializer in Workgroup must be OpConstantNull"
    );
    Ok(())
}

fn holds_pointer<'a>(variable: Node<'a>, class: StorageClass, ty: Node<'a>) -> Check {
    let part_with_pointer =
        |ty: &Node<'a>| ty.args(0).find(|part| part.is_type() && part.contains(Contains::OTHER_POINTER));
    if let Some(pointer) =
        std::iter::successors(Some(ty), |ty| part_with_pointer(ty).filter(|part| part.index() < ty.index()))
            .find(|ty| ty.is_pointer())
    {
        ids::variable_pointer(variable, pointer)?;
    }
    let is_own = matches!(class, StorageClass::Function | StorageClass::Private);
    require!(variable, is_own, "a variable that holds a logical pointer must be in Function or Private, not {class}");
    Ok(())
}

/// The capabilities that let a storage class hold 8-bit and 16-bit values without arithmetic on them.
pub(super) fn storage_capabilities(class: StorageClass) -> [Option<Capability>; 2] {
    use Capability as C;
    match class {
        StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
            [C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess].map(Some)
        }
        StorageClass::Uniform => {
            [C::UniformAndStorageBuffer8BitAccess, C::UniformAndStorageBuffer16BitAccess].map(Some)
        }
        StorageClass::PushConstant => [C::StoragePushConstant8, C::StoragePushConstant16].map(Some),
        StorageClass::Workgroup => {
            [C::WorkgroupMemoryExplicitLayout8BitAccessKHR, C::WorkgroupMemoryExplicitLayout16BitAccessKHR].map(Some)
        }
        StorageClass::Input | StorageClass::Output => [None, Some(C::StorageInputOutput16)],
        _ => [None; 2],
    }
}

fn small_types(variable: Node<'_>, class: StorageClass, ty: Node<'_>) -> Check {
    let is_storage_buffer = class == StorageClass::Uniform && ty.without_array().has(Decoration::BufferBlock);
    let needed = storage_capabilities(if is_storage_buffer { StorageClass::StorageBuffer } else { class });
    for ((part, bits), needed) in
        [(Contains::STORAGE_ONLY_8, 8), (Contains::STORAGE_ONLY_16, 16)].into_iter().zip(needed)
    {
        if ty.contains(part) {
            require!(
                variable,
                needed.is_some(),
                "a {bits}-bit type in {class} needs the capability Int8, Int16 or Float16"
            );
            availability::capabilities(variable, needed.as_slice(), &format_args!("a {bits}-bit type in {class}"))?;
        }
    }
    Ok(())
}

fn runtime_array(variable: Node<'_>, class: StorageClass, ty: Node<'_>) -> Check {
    if ty.op() == Op::TypeRuntimeArray {
        let is_descriptors =
            matches!(class, StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant);
        vulkan!(
            variable,
            is_descriptors && variable.module.has(Capability::RuntimeDescriptorArray),
            RUNTIME_ARRAY_RULE,
            "only descriptors can be a runtime array, with the capability RuntimeDescriptorArray"
        );
    }
    let block = ty.without_array();
    if block.is_struct() && block.args(0).any(|member| member.op() == Op::TypeRuntimeArray) {
        let is_buffer = match class {
            StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR => block.has(Decoration::Block),
            StorageClass::Uniform => block.is_block(),
            _ => false,
        };
        vulkan!(
            variable,
            is_buffer,
            RUNTIME_ARRAY_RULE,
            "{block} ends with a runtime array, so it must be the block of a buffer"
        );
    }
    Ok(())
}

/// The rules for every storage class but `Function` and `Private`.
fn shared_memory(variable: Node<'_>, class: StorageClass, ty: Node<'_>) -> Check {
    require!(
        variable,
        !matches!(class, StorageClass::Generic | StorageClass::PhysicalStorageBuffer),
        "no variable can be in {class}"
    );
    let is_cooperative_vector = ty.contains(Contains::ID_VECTOR) && !variable.module.has(Capability::LongVectorEXT);
    require!(
        variable,
        !is_cooperative_vector && !ty.contains(Contains::COOPERATIVE_MATRIX),
        "cooperative matrices and vectors can only be in Function or Private, not {class}"
    );
    require!(
        variable,
        !ty.contains(Contains::SUB_BYTE_FLOAT),
        "4-bit and 6-bit types can only be in Function or Private, not {class}"
    );
    match class {
        _ if !ty.contains(Contains::BOOL) => {}
        StorageClass::Input | StorageClass::Output => require!(
            variable,
            variable.has(Decoration::BuiltIn) || ty.without_arrays().has_anywhere(Decoration::BuiltIn),
            vuid = "Input-07290",
            "only built-in inputs and outputs can hold a Boolean"
        ),
        StorageClass::Workgroup => {}
        _ => {
            require!(variable, !variable.module.is_laid_out(class), "a Boolean has no size, so it cannot be in {class}")
        }
    }
    Ok(())
}

/// Vulkan's rules for variables that are bound or shared.
fn resource(variable: Node<'_>, class: StorageClass, ty: Node<'_>) -> Check {
    let element = ty.without_array();
    let (is_right, vuid, wanted) = match class {
        StorageClass::UniformConstant => (
            element.is_descriptor() || variable.is_heap(),
            "UniformConstant-04655",
            "a handle, such as an image, or an array of them",
        ),
        StorageClass::Uniform | StorageClass::StorageBuffer => {
            (element.is_struct(), "Uniform-06807", "a struct or an array of structs")
        }
        StorageClass::PushConstant => (ty.is_struct(), "PushConstant-06808", "a struct"),
        StorageClass::TileImageEXT => (
            element.op() == Op::TypeImage && Dim(element.word(1)) == Dim::TileImageDataEXT,
            "None-08724",
            "a tile image",
        ),
        _ => (true, "", ""),
    };
    vulkan!(variable, is_right, vuid, "a variable in {class} must be {wanted}, not {ty}");
    if matches!(class, StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer)
        && !variable.is_heap()
    {
        for needed in [Decoration::DescriptorSet, Decoration::Binding] {
            vulkan!(variable, variable.has(needed), "UniformConstant-06677", "a variable in {class} needs a {needed}");
        }
    }
    if variable.module.options.env == TargetEnv::OpenGl4_5
        && matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
    {
        require!(variable, variable.has(Decoration::Binding), "in OpenGL, a block in {class} needs a Binding");
    }
    let is_workgroup = class == StorageClass::Workgroup;
    let is_laid_out = if is_workgroup { element.has(Decoration::Block) } else { variable.module.is_laid_out(class) };
    vulkan!(
        variable,
        !ty.contains(Contains::LONG_VECTOR) || is_laid_out || is_workgroup,
        "Type-12297",
        "vectors of over four components cannot be in {class}"
    );
    vulkan!(
        variable,
        !(ty.contains(Contains::SPECIALIZED_VECTOR) && is_laid_out),
        "Function-12294",
        "a vector whose length is a specialization constant cannot be in a block"
    );
    Ok(())
}
