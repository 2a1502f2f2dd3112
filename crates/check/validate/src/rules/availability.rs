//! Whether the module's version, capabilities and extensions, and the environment, allow an opcode
//! or an enumerant.

use std::fmt::Display;

use scoria_spirv::{
    BuiltIn, Capability, Decoration, Extension, GroupOperation, Info, MemoryModel, Op, OpInfo, OperandKind,
    StorageClass, TargetEnv, Version,
};

use crate::fault::{Check, OneOf};
use crate::index::Node;

const STORAGE_16_BIT: [Capability; 4] = [
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

pub(super) fn opcode(inst: Node<'_>, info: &OpInfo) -> Check {
    let op = info.op();
    let is_reserved = (Op::ImageSparseSampleProjImplicitLod..=Op::ImageSparseSampleProjDrefExplicitLod).contains(&op);
    require!(inst, !is_reserved, "{op} is reserved and must not be used");
    let is_amd_ballot = (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&op);
    if is_amd_ballot && inst.module.has_extension(Extension::SPV_AMD_shader_ballot) {
        return Ok(());
    }
    capabilities(inst, info.capabilities(), &op)?;
    // A capability has its own versions and extensions, which stand for those of its opcodes.
    if info.capabilities().is_empty() || info.last_version().is_some() || op == Op::TerminateInvocation {
        version(inst, info, &op)?;
    }
    Ok(())
}

/// Checks an enumerant, or one bit of a mask.
#[inline]
pub(super) fn enumerant(inst: Node<'_>, kind: OperandKind, value: u32) -> Check {
    match kind.enumerant(value) {
        Some(info) if info.capabilities().is_empty() && is_in_version(inst, info) => Ok(()),
        Some(info) => guarded_enumerant(inst, kind, info),
        None => Ok(()),
    }
}

fn guarded_enumerant(inst: Node<'_>, kind: OperandKind, info: &Info) -> Check {
    let (module, value) = (inst.module, info.value());
    let needed = match kind {
        // These are the capabilities that it implies.
        OperandKind::Capability => &[],
        // Blocks such as `gl_PerVertex` declare these whether or not they are used.
        OperandKind::BuiltIn
            if matches!(BuiltIn(value), BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) =>
        {
            &[]
        }
        OperandKind::GroupOperation
            if GroupOperation(value) <= GroupOperation::ExclusiveScan
                && module.has_extension(Extension::SPV_AMD_shader_ballot) =>
        {
            &[]
        }
        OperandKind::Decoration if Decoration(value) == Decoration::FPRoundingMode && module.is_vulkan() => {
            &STORAGE_16_BIT[..]
        }
        _ => info.capabilities(),
    };
    let name = std::fmt::from_fn(|f| write!(f, "the {} {}", kind.name(), info.name()));
    capabilities(inst, needed, &name)?;
    version(inst, info, &name)
}

pub(super) fn capabilities(inst: Node<'_>, needed: &[Capability], what: &dyn Display) -> Check {
    require!(inst, needed.is_empty() || inst.module.has_any(needed), "{what} needs the capability {}", OneOf(needed));
    Ok(())
}

#[inline]
fn is_in_version(inst: Node<'_>, info: &Info) -> bool {
    let version = inst.module.version;
    info.version().is_some_and(|first| first <= version) && info.last_version().is_none_or(|last| version <= last)
}

fn version(inst: Node<'_>, info: &Info, what: &dyn Display) -> Check {
    let (version, extensions) = (inst.module.version, info.extensions());
    if let Some(last) = info.last_version() {
        require!(inst, version <= last, "{what} was removed after SPIR-V {last}, and the module is {version}");
    }
    if is_in_version(inst, info) || extensions.iter().any(|&extension| inst.module.has_extension(extension)) {
        return Ok(());
    }
    match (info.version(), extensions) {
        (None, []) => Ok(()),
        (None, _) => fail!(inst, "{what} needs the extension {}", OneOf(extensions)),
        (Some(first), []) => fail!(inst, "{what} needs SPIR-V {first}, but the module is {version}"),
        (Some(first), _) => fail!(inst, "{what} needs SPIR-V {first} or the extension {}", OneOf(extensions)),
    }
}

/// `OpCapability`, `OpExtension` and `OpMemoryModel`.
pub(super) fn declaration(inst: Node<'_>) -> Check {
    match inst.op() {
        Op::Capability => capability(inst, Capability(inst.word(0))),
        Op::Extension => extension(inst),
        Op::MemoryModel => memory_model(inst),
        _ => Ok(()),
    }
}

fn capability(inst: Node<'_>, capability: Capability) -> Check {
    use Capability as C;
    let (module, env) = (inst.module, inst.module.options.env);
    let is_in_vulkan = match capability {
        C::Addresses | C::Linkage | C::Vector16 | C::Float16Buffer | C::GenericPointer | C::AtomicStorage => false,
        C::ImageBasic | C::ImageReadWrite | C::ImageMipmap | C::LiteralSampler | C::ImageRect | C::SampledRect => false,
        C::Pipes | C::PipeStorage | C::DeviceEnqueue | C::SubgroupDispatch | C::NamedBarrier => false,
        C::UniformDecoration => false,
        C::Groups => module.has_extension(Extension::SPV_AMD_shader_ballot),
        C::ShaderLayer | C::ShaderViewportIndex => env >= TargetEnv::Vulkan1_2,
        _ => true,
    };
    // Tools name this environment for any SPIR-V 1.4, libraries too, and Khronos's validator lets them.
    vulkan!(
        inst,
        is_in_vulkan || env == TargetEnv::Vulkan1_1Spirv1_4,
        "",
        "the capability {capability} is not allowed in {env}"
    );
    if capability == C::CooperativeMatrixKHR && module.has(C::Shader) {
        capabilities(inst, &[C::VulkanMemoryModel], &"a shader with cooperative matrices")?;
    }
    Ok(())
}

fn extension(inst: Node<'_>) -> Check {
    let Some(extension) = Extension::from_name(&inst.string(0)) else { return Ok(()) };
    let first = match extension {
        Extension::SPV_KHR_workgroup_memory_explicit_layout
        | Extension::SPV_KHR_opacity_micromap
        | Extension::SPV_EXT_mesh_shader
        | Extension::SPV_EXT_shader_invocation_reorder
        | Extension::SPV_NV_shader_invocation_reorder
        | Extension::SPV_NV_cluster_acceleration_structure
        | Extension::SPV_NV_linear_swept_spheres
        | Extension::SPV_QCOM_image_processing
        | Extension::SPV_QCOM_image_processing2 => Version::V1_4,
        Extension::SPV_KHR_vulkan_memory_model | Extension::SPV_QCOM_cooperative_matrix_conversion => Version::V1_3,
        _ => return Ok(()),
    };
    let version = inst.module.version;
    require!(inst, version >= first, "{extension} needs SPIR-V {first}, but the module is {version}");
    Ok(())
}

fn memory_model(inst: Node<'_>) -> Check {
    let module = inst.module;
    require!(
        inst,
        module.memory_model == MemoryModel::Vulkan || !module.has(Capability::VulkanMemoryModel),
        "with the capability VulkanMemoryModel, the memory model must be Vulkan, not {}",
        module.memory_model
    );
    vulkan!(
        inst,
        module.is_logical(),
        "None-04635",
        "the addressing model must be Logical or PhysicalStorageBuffer64, not {}",
        module.addressing
    );
    let handle_mode = inst.next();
    if handle_mode.op() == Op::SamplerImageAddressingModeNV {
        require!(handle_mode, matches!(handle_mode.word(0), 32 | 64), "handles must be 32 or 64 bits wide");
    } else {
        require!(
            inst,
            !module.has(Capability::BindlessTextureNV),
            "BindlessTextureNV needs an OpSamplerImageAddressingModeNV"
        );
    }
    Ok(())
}

/// The storage classes that Vulkan has.
pub(super) fn storage_class(inst: Node<'_>, class: StorageClass) -> Check {
    let is_for_kernels =
        matches!(class, StorageClass::CrossWorkgroup | StorageClass::Generic | StorageClass::AtomicCounter)
            || class >= StorageClass::CodeSectionINTEL;
    vulkan!(inst, !is_for_kernels, "None-04643", "Vulkan does not have the storage class {class}");
    Ok(())
}
