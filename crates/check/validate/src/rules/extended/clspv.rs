//! `NonSemantic.ClspvReflection`, which describes OpenCL kernels that were compiled to shaders.

use scoria_spirv::{ClspvReflection, Info, Op};

use super::{import_version, remark, string};
use crate::fault::Check;
use crate::index::Node;
use crate::stages;
use crate::want::U32;

pub(super) const LAST_VERSION: u32 = 7;

pub(super) fn check(inst: Node<'_>, info: &Info) -> Check {
    use ClspvReflection as R;
    let (kind, version) = (R(info.value()), import_version(inst.arg(0)).unwrap_or(0));
    let first_version = match kind {
        _ if kind <= R::PropertyRequiredWorkgroupSize => 1,
        R::SpecConstantSubgroupMaxSize => 2,
        _ if kind <= R::ImageArgumentInfoChannelDataTypeUniform => 3,
        _ if kind <= R::ArgumentUniformTexelBuffer => 4,
        _ if kind <= R::PrintfBufferPointerPushConstant => 5,
        R::NormalizedSamplerMaskPushConstant => 6,
        _ => 7,
    };
    require!(
        inst,
        version >= first_version,
        "{kind} needs version {first_version} of its set, but {version} is imported"
    );
    remark(inst, info)?;
    if kind == R::Kernel {
        kernel(inst, version)?;
    }
    let is_argument = info.name().starts_with("Argument") && kind != R::ArgumentInfo;
    let is_of_kernel = is_argument
        || info.name().starts_with("ImageArgument")
        || matches!(kind, R::PropertyRequiredWorkgroupSize | R::NormalizedSamplerMaskPushConstant);
    for (at, operand) in inst.args(2).enumerate() {
        let refers_to = |wanted: R| {
            require!(
                inst,
                operand.extended().is_some() && operand.words()[..2] == [inst.word(0), wanted.0],
                "{operand} must be a {wanted} of the same import"
            );
            Ok(())
        };
        match (kind, at) {
            (R::Kernel | R::WorkgroupVariableSize, 0) => {}
            (_, 0) if is_of_kernel => refers_to(R::Kernel)?,
            _ if is_argument && at + 1 == info.operands().len() => refers_to(R::ArgumentInfo)?,
            (R::Kernel, 1 | 4) | (R::ArgumentInfo, 0 | 1) | (R::PrintfInfo, 1) => string(inst, operand)?,
            (R::ConstantDataStorageBuffer | R::ConstantDataUniform | R::ProgramScopeVariablesStorageBuffer, 2) => {
                string(inst, operand)?
            }
            (R::ConstantDataPointerPushConstant | R::ProgramScopeVariablePointerPushConstant, 2) => {
                string(inst, operand)?
            }
            _ => require!(
                inst,
                operand.op() == Op::Constant && operand.is(U32),
                "{operand} must be a 32-bit unsigned OpConstant"
            ),
        }
    }
    Ok(())
}

fn kernel(inst: Node<'_>, version: u32) -> Check {
    let (module, function, name) = (inst.module, inst.arg(2), inst.arg(3).string(0));
    require!(
        inst,
        version >= 5 || inst.len() == 4,
        "before version 5 of its set, Kernel has only a function and a name"
    );
    let entries = || module.entry_points.iter().filter(|entry| module.node(entry.index).arg(1) == function);
    require!(
        inst,
        entries().all(|entry| entry.stage == stages::COMPUTE),
        "{function} must be the entry point of compute shaders only"
    );
    require!(
        inst,
        entries().any(|entry| module.node(entry.index).string(2) == name),
        "{function} must be an entry point named \"{name}\""
    );
    Ok(())
}
