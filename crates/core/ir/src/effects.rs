//! What each instruction does besides computing its result. The grammar does not say, so this table does.

use scoria_spirv::{DebugInfo, GlslStd450, MemoryAccess, Op};

use crate::{ExtSet, Module, Operand, Value};

/// What a pass may do with an instruction, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Its result depends on its operands alone.
    Pure,
    /// Tells a debugger about a value. It keeps nothing alive and blocks no pass.
    Weak,
    /// Reads memory or other state. It can go if unused, but not past a write.
    Reads,
    /// Reads other invocations: derivatives and subgroup operations. It can go if unused, but is never
    /// moved, merged or duplicated across the edge of a region.
    Convergent,
    /// Anything else, and every opcode that the table does not list.
    Writes,
}

impl Effect {
    /// The name of an extended instruction set for what only a back end knows. An instruction's number is its effect.
    pub const TARGET_SET: &str = "Scoria.Target";

    /// The effect of an opcode, given harmless operands. [`Module::effect`] looks at the operands too.
    #[inline]
    pub fn of(op: Op) -> Self {
        EFFECTS.get(usize::from(op.0)).copied().unwrap_or_else(|| Self::look_up(op))
    }

    const fn look_up(op: Op) -> Self {
        match op {
            _ if within(op, Op::ConvertFToU, Op::QuantizeToF16)
                || within(op, Op::SNegate, Op::SMulExtended)
                || within(op, Op::Any, Op::FUnordGreaterThanEqual)
                || within(op, Op::ShiftRightLogical, Op::BitCount)
                || within(op, Op::VectorExtractDynamic, Op::Transpose)
                || within(op, Op::SDot, Op::SUDotAccSat)
                || within(op, Op::CreateTensorLayoutNV, Op::TensorViewSetStrideNV)
                || within(op, Op::ImageQueryFormat, Op::ImageQuerySize) =>
            {
                Self::Pure
            }
            Op::Nop
            | Op::Undef
            | Op::Bitcast
            | Op::ConvertPtrToU
            | Op::ConvertUToPtr
            | Op::ConvertUToAccelerationStructureKHR
            | Op::CopyLogical
            | Op::CompositeConstructReplicateEXT
            | Op::TensorViewSetClipNV | Op::TensorLayoutSetBlockSizeNV | Op::FmaKHR
            | Op::ExpectKHR
            | Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::ImageTexelPointer
            | Op::PtrEqual
            | Op::PtrNotEqual
            | Op::PtrDiff
            | Op::ArrayLength
            | Op::UntypedArrayLengthKHR
            | Op::CooperativeMatrixLengthKHR
            | Op::CooperativeMatrixLengthNV
            | Op::SampledImage
            | Op::Image
            | Op::ImageQueryLevels
            | Op::ImageQuerySamples
            | Op::ImageSparseTexelsResident
            // A sampled image cannot change while a shader runs.
            | Op::ImageSampleExplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjExplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageFetch
            | Op::ImageSparseSampleExplicitLod
            | Op::ImageSparseSampleDrefExplicitLod
            | Op::ImageSparseFetch => Self::Pure,

            Op::Load
            | Op::ImageRead
            | Op::ImageSparseRead
            | Op::BufferPointerEXT
            | Op::IsHelperInvocationEXT
            | Op::RayQueryGetIntersectionTypeKHR
            | Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => Self::Reads,
            _ if within(op, Op::RayQueryGetRayTMinKHR, Op::RayQueryGetIntersectionWorldToObjectKHR) => Self::Reads,

            _ if within(op, Op::DPdx, Op::FwidthCoarse)
                || within(op, Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap) =>
            {
                Self::Convergent
            }
            Op::ImageSampleImplicitLod
            | Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleProjImplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSparseSampleImplicitLod
            | Op::ImageSparseSampleDrefImplicitLod
            | Op::ImageQueryLod
            // With a bias, a gather takes derivatives.
            | Op::ImageGather
            | Op::ImageDrefGather
            | Op::ImageSparseGather
            | Op::ImageSparseDrefGather
            | Op::GroupNonUniformRotateKHR
            | Op::GroupNonUniformQuadAllKHR
            | Op::GroupNonUniformQuadAnyKHR
            | Op::SubgroupBallotKHR
            | Op::SubgroupFirstInvocationKHR
            | Op::SubgroupReadInvocationKHR
            | Op::SubgroupAllKHR
            | Op::SubgroupAnyKHR
            | Op::SubgroupAllEqualKHR
            | Op::CooperativeMatrixMulAddKHR
            | Op::CooperativeMatrixMulAddNV => Self::Convergent,

            _ => Self::Writes,
        }
    }
}

/// Whether `op` lies in a run of opcodes that the specification numbers together.
const fn within(op: Op, first: Op, last: Op) -> bool {
    first.0 <= op.0 && op.0 <= last.0
}

/// The core opcodes' effects, worked out at compile time.
static EFFECTS: [Effect; 512] = {
    let mut effects = [Effect::Writes; 512];
    let mut opcode = 0;
    while opcode < effects.len() {
        effects[opcode] = Effect::look_up(Op(opcode as u16));
        opcode += 1;
    }
    effects
};

impl Module {
    /// The effect of an instruction. A load from a `Volatile` variable is the caller's to notice.
    #[inline]
    pub fn effect(&self, inst: Value) -> Effect {
        match self[inst].op {
            Op::ExtInst => self.ext_inst_effect(inst),
            Op::Load if self.memory_access(inst).contains(MemoryAccess::Volatile) => Effect::Writes,
            // Its image operands may make it volatile.
            Op::ImageRead | Op::ImageSparseRead if self.reads_volatile_texel(inst) => Effect::Writes,
            op => Effect::of(op),
        }
    }

    /// The memory operands of a load or a store.
    #[inline]
    pub fn memory_access(&self, inst: Value) -> MemoryAccess {
        let position = if self[inst].op == Op::Load { 1 } else { 2 };
        MemoryAccess(self.operands(inst).get(position).and_then(|mask| mask.literal()).unwrap_or(0))
    }

    fn reads_volatile_texel(&self, inst: Value) -> bool {
        let mask = self.operands(inst).get(2).and_then(|mask| mask.literal()).unwrap_or(0);
        scoria_spirv::ImageOperands(mask).contains(scoria_spirv::ImageOperands::VolatileTexel)
    }

    fn ext_inst_effect(&self, inst: Value) -> Effect {
        let &[Operand::Set(set), Operand::Literal(number), ..] = self.operands(inst) else { return Effect::Writes };
        if set == ExtSet::GLSL {
            return match GlslStd450(number) {
                GlslStd450::Modf | GlslStd450::Frexp => Effect::Writes,
                GlslStd450::InterpolateAtCentroid
                | GlslStd450::InterpolateAtSample
                | GlslStd450::InterpolateAtOffset => Effect::Convergent,
                _ => Effect::Pure,
            };
        }
        match self.ext_set_name(set) {
            Effect::TARGET_SET => {
                let milder = [Effect::Pure, Effect::Reads, Effect::Convergent];
                milder.into_iter().find(|&effect| effect as u32 == number).unwrap_or(Effect::Writes)
            }
            "SPV_AMD_shader_trinary_minmax" => Effect::Pure,
            _ if self.is_debug_set(set)
                && matches!(DebugInfo(number), DebugInfo::DebugDeclare | DebugInfo::DebugValue) =>
            {
                Effect::Weak
            }
            _ => Effect::Writes,
        }
    }

    /// Whether `set` is one of the debug-information sets, which number their instructions alike.
    pub fn is_debug_set(&self, set: ExtSet) -> bool {
        let name = self.ext_set_name(set);
        name.starts_with("NonSemantic.Shader.DebugInfo.") || name == "OpenCL.DebugInfo.100" || name == "DebugInfo"
    }

    /// Which debug-information instruction `inst` is.
    #[inline]
    pub fn debug_inst(&self, inst: Value) -> Option<DebugInfo> {
        self.ext_inst(inst).filter(|&(set, _)| set != ExtSet::GLSL && self.is_debug_set(set)).map(|(_, n)| DebugInfo(n))
    }
}
