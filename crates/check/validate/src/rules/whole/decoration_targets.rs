//! What each decoration can be applied to.

use scoria_spirv::{
    BuiltIn, Capability, Class, Decoration, FPFastMathMode, FPRoundingMode, MemoryModel, Op, StorageClass, Version,
};

use crate::fault::{Check, OneOf};
use crate::index::{Contains, Decorated, Form, Node, Role};
use crate::rules::{names, synchronization};
use crate::want::{FLOAT, I32, NUMBER};

use Decoration as D;

#[rustfmt::skip]
const NOT_FOR_MEMBERS: &[Decoration] = &[
    D::Block, D::BufferBlock, D::GLSLShared, D::GLSLPacked, D::CPacked, D::ArrayStride,
    D::ArrayStrideIdEXT, D::Binding, D::DescriptorSet, D::InputAttachmentIndex, D::Index, D::CounterBuffer,
    D::LinkageAttributes, D::Aliased, D::AliasedPointer, D::RestrictPointer, D::Constant, D::FuncParamAttr,
    D::SpecId, D::Alignment, D::AlignmentId, D::MaxByteOffset, D::MaxByteOffsetId, D::Uniform,
    D::UniformId, D::NonUniform, D::SaturatedConversion, D::NoSignedWrap, D::NoUnsignedWrap, D::FPRoundingMode,
    D::FPFastMathMode, D::NoContraction,
];

pub(super) fn check<'a>(target: Node<'a>, decorated: &Decorated<'_>) -> Check {
    let (inst, decoration) = (target.module.node(decorated.source), decorated.decoration);
    vulkan!(
        inst,
        !matches!(decoration, D::GLSLShared | D::GLSLPacked),
        "GLSLShared-04669",
        "Vulkan does not have {decoration}"
    );
    match decorated.member {
        Some(member) => {
            names::member(inst, target, member)?;
            require!(inst, !NOT_FOR_MEMBERS.contains(&decoration), "{decoration} cannot decorate a member of a struct");
        }
        // Old compilers spread a block's layout over whole types by group, where it means nothing.
        None if decorated.is_from_group && matches!(decoration, D::RowMajor | D::ColMajor | D::GLSLShared) => {}
        None => {
            if let Some(wanted) = unmet_kind(target, decorated) {
                fail!(inst, "{decoration} must decorate {wanted}, but {target} is an {}", target.op());
            }
            storage_class(inst, target, decoration)?;
        }
    }
    particular(inst, target, decorated)
}

/// Words for what the target should be, if it is not that.
fn unmet_kind(target: Node<'_>, decorated: &Decorated<'_>) -> Option<&'static str> {
    let op = target.op();
    let is_memory = || {
        target.is_pointer()
            && (target.is_variable()
                || matches!(op, Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT))
    };
    let (holds, wanted) = match decorated.decoration {
        D::RelaxedPrecision => (!target.is_type(), "a value"),
        D::UTFEncodedKHR => (target.is_type() && target.is_array(), "an array type"),
        D::RowMajor | D::ColMajor | D::MatrixStride | D::OffsetIdEXT => (false, "a member of a struct"),
        D::SpecId => (
            matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstantDataKHR),
            "a scalar specialization constant",
        ),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => {
            (op == Op::TypeStruct, "a struct type")
        }
        D::ArrayStride => (target.is_type() && (target.is_array() || target.is_pointer()), "an array or pointer type"),
        D::ArrayStrideIdEXT => (
            target.is_type() && target.is_array() && target.contains(Contains::DESCRIPTOR),
            "an array type that holds descriptors",
        ),
        D::BuiltIn if decorated.built_in() == Some(BuiltIn::WorkgroupSize) && target.module.has(Capability::Shader) => {
            (target.is_constant(), "a constant, as WorkgroupSize")
        }
        D::BuiltIn
        | D::Invariant
        | D::Constant
        | D::Location
        | D::Index
        | D::Binding
        | D::DescriptorSet
        | D::InputAttachmentIndex => (target.is_variable(), "a variable"),
        D::NoPerspective
        | D::Flat
        | D::Patch
        | D::Centroid
        | D::Sample
        | D::Component
        | D::PerPrimitiveEXT
        | D::XfbBuffer
        | D::XfbStride
        | D::Stream
        | D::Restrict
        | D::Aliased
        | D::RestrictPointer
        | D::AliasedPointer
        | D::Volatile
        | D::Coherent
        | D::NonWritable
        | D::NonReadable => (is_memory(), "a variable or a pointer parameter"),
        D::Uniform | D::UniformId => (target.ty().exists() && !target.is_void(), "a value"),
        D::NoSignedWrap | D::NoUnsignedWrap => (
            matches!(
                op,
                Op::IAdd
                    | Op::ISub
                    | Op::IMul
                    | Op::ShiftLeftLogical
                    | Op::SNegate
                    | Op::ExtInst
                    | Op::ExtInstWithForwardRefsKHR
            ),
            "an integer addition, subtraction, multiplication, negation or left shift",
        ),
        D::FPRoundingMode => (op == Op::FConvert || !target.module.has(Capability::Shader), "an OpFConvert"),
        D::CooperativeMatrixTransposeEXT => (
            target.shape().form == Form::CooperativeMatrix
                && op.info().is_some_and(|info| info.class == Class::Conversion),
            "a conversion of a cooperative matrix",
        ),
        _ => return None,
    };
    (!holds).then_some(wanted)
}

/// The storage classes that Vulkan allows a decoration in.
fn storage_class(inst: Node<'_>, target: Node<'_>, decoration: Decoration) -> Check {
    use StorageClass as S;
    let (allowed, vuid): (&[_], _) = match decoration {
        D::Location | D::Component => (
            &[
                S::Input,
                S::Output,
                S::RayPayloadKHR,
                S::IncomingRayPayloadKHR,
                S::HitAttributeKHR,
                S::CallableDataKHR,
                S::IncomingCallableDataKHR,
                S::ShaderRecordBufferKHR,
                S::HitObjectAttributeNV,
                S::HitObjectAttributeEXT,
                S::TileImageEXT,
            ],
            "Location-06672",
        ),
        D::Index => (&[S::Output], ""),
        D::Binding | D::DescriptorSet => {
            (&[S::StorageBuffer, S::Uniform, S::UniformConstant, S::TileAttachmentQCOM], "DescriptorSet-06491")
        }
        D::InputAttachmentIndex => (&[S::UniformConstant], "InputAttachmentIndex-06678"),
        D::Flat | D::NoPerspective | D::Centroid | D::Sample => (&[S::Input, S::Output], "Flat-04670"),
        D::PerVertexKHR => (&[S::Input], "PerVertexKHR-06777"),
        _ => return Ok(()),
    };
    if let Some(class) = target.storage_class() {
        vulkan!(
            inst,
            allowed.contains(&class),
            vuid,
            "{decoration} is for {}, but {target} is in {class}",
            OneOf(allowed)
        );
    }
    Ok(())
}

/// The rules that only one or two decorations have.
fn particular<'a>(inst: Node<'a>, target: Node<'a>, decorated: &Decorated<'_>) -> Check {
    let (module, decoration, value) = (inst.module, decorated.decoration, decorated.value());
    match decoration {
        D::Coherent | D::Volatile => require!(
            inst,
            module.memory_model != MemoryModel::Vulkan,
            "the Vulkan memory model has memory operands in place of {decoration}"
        ),
        D::Component => return component(inst, target, decorated),
        D::NonWritable | D::NonReadable if decorated.member.is_none() => {
            return restricted_access(inst, target, decoration);
        }
        D::UniformId => return synchronization::execution_scope(inst, module.def(value)),
        D::FPFastMathMode => return fast_math(inst, FPFastMathMode(value)),
        D::FPRoundingMode => {
            let mode = FPRoundingMode(value);
            vulkan!(
                inst,
                matches!(mode, FPRoundingMode::RTE | FPRoundingMode::RTZ),
                "FPRoundingMode-04675",
                "Vulkan rounds by RTE or RTZ, not {mode}"
            );
        }
        D::ArrayStrideIdEXT | D::OffsetIdEXT => {
            inst.wants_constant(module.def(value), I32)?;
            require!(
                inst,
                target.contains(Contains::DESCRIPTOR),
                "{decoration} is for types that hold descriptors, which {target} does not"
            );
            require!(
                inst,
                decoration == D::OffsetIdEXT || module.def(value).constant() != Some(0),
                "a stride must be above 0"
            );
        }
        D::BuiltIn => vulkan!(
            inst,
            decorated.member.is_some() || !(target.has(D::Location) || target.has(D::Component)),
            "Location-04915",
            "the built-in variable {target} cannot have a Location or a Component"
        ),
        _ => {}
    }
    Ok(())
}

pub(super) fn fast_math(inst: Node<'_>, mode: FPFastMathMode) -> Check {
    let needed = FPFastMathMode::AllowContract | FPFastMathMode::AllowReassoc;
    require!(
        inst,
        !mode.contains(FPFastMathMode::AllowTransform) || mode.contains(needed),
        "AllowTransform needs {needed} too"
    );
    Ok(())
}

fn component<'a>(inst: Node<'a>, target: Node<'a>, decorated: &Decorated<'_>) -> Check {
    let is_interface = matches!(target.storage_class(), None | Some(StorageClass::Input | StorageClass::Output));
    require!(inst, is_interface || !target.is_variable(), "Component is for inputs and outputs, which {target} is not");
    let ty = decorated.member.map_or(target.data_type(), |member| target.arg(member as usize)).without_arrays();
    let (first, shape) = (decorated.value(), ty.shape());
    vulkan!(
        inst,
        ty.is(NUMBER.or_vector()),
        "Component-10583",
        "Component is for scalars, vectors and arrays of them, not for {ty}"
    );
    vulkan!(inst, first < 4, "Component-04920", "a location has components 0 to 3, not {first}");
    let is_wide = shape.width == 64;
    vulkan!(
        inst,
        !is_wide || shape.count <= 2,
        "Component-07703",
        "{ty} takes more than one location, so it cannot have a Component"
    );
    vulkan!(
        inst,
        !is_wide || first % 2 == 0,
        "Component-04923",
        "a 64-bit type starts at component 0 or 2, not {first}"
    );
    let (count, vuid) =
        if is_wide { (2 * u32::from(shape.count), "Component-04922") } else { (shape.count.into(), "Component-04921") };
    vulkan!(
        inst,
        first + count <= 4,
        vuid,
        "{ty} takes {count} components, which do not fit from component {first} on"
    );
    Ok(())
}

fn restricted_access(inst: Node<'_>, target: Node<'_>, decoration: Decoration) -> Check {
    let is_read_only = decoration == D::NonWritable;
    let ty = target.data_type().without_arrays();
    let is_allowed = match target.storage_class().unwrap_or_default() {
        _ if target.op() == Op::RawAccessChainNV => true,
        StorageClass::Uniform if target.op() == Op::BufferPointerEXT => !is_read_only,
        _ if target.is_untyped_pointer() => true,
        // From SPIR-V 1.4 on, NonWritable also marks constant tables.
        StorageClass::Function | StorageClass::Private => {
            inst.module.options.before_hlsl_legalization
                || (is_read_only && target.is_variable() && inst.module.version >= Version::V1_4)
        }
        StorageClass::Uniform | StorageClass::StorageBuffer => ty.is_struct(),
        _ => ty.op() == Op::TypeTensorARM || (ty.op() == Op::TypeImage && ty.word(5) != 1),
    };
    require!(inst, is_allowed, "{decoration} is for buffers and storage images, which {target} is not");
    Ok(())
}

/// A shader can choose how to round only where it stores a 16-bit float, so `inst` must do that
/// with any of its operands that has a rounding mode.
pub(super) fn rounded_operands(inst: Node<'_>) -> Check {
    if inst.block_index() == 0 || inst.op() == Op::FConvert || inst.role() == Role::NonSemantic {
        return Ok(());
    }
    for value in
        inst.id_operands().filter(|value| value.has(D::FPRoundingMode) && value.shape().form != Form::CooperativeMatrix)
    {
        let is_stored = inst.op() == Op::Store && value.is(FLOAT.bits(16).or_vector());
        let is_outside = inst
            .arg(0)
            .storage_class()
            .is_some_and(|class| inst.module.is_laid_out(class) || class == StorageClass::Output);
        require!(
            inst,
            is_stored && is_outside,
            "{value} has a rounding mode, so it can only be stored, as 16-bit floats, to a buffer or an output"
        );
    }
    Ok(())
}
