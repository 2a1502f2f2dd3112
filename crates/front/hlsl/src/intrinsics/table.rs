//! The predeclared functions and constants, by name.

use scoria_lower::ByClass;
use scoria_spirv::{BuiltIn, GlslStd450 as Std, GroupOperation, MemorySemantics, Op, Scope};

use super::Domain::{Any, Float, Integer, Number, Only, Single, Through};
use super::Meaning::{Barrier, Custom, Each, Generic, Input};
use super::Operation::{Core, Formula, Test, Wave};
use super::atomics::Atomic;
use super::{Domain, Intrinsic, Meaning, Operation, math, rays, vulkan, waves};
use crate::check::Operator;
use crate::types::{Base, Ty};

const fn standard(domain: Domain, instruction: Std) -> Meaning {
    Each(domain, Operation::Standard(ByClass::all(instruction)))
}

const fn by_class(float: Std, signed: Std, unsigned: Std) -> Meaning {
    Each(Number, Operation::Standard(ByClass::new(float, signed, unsigned, unsigned)))
}

const fn derivative(op: Op) -> Meaning {
    Each(Through(Base::Float), Core(op))
}

const fn across(domain: Domain, [float, signed, unsigned]: [Op; 3], group: GroupOperation) -> Meaning {
    Each(domain, Wave(ByClass::new(float, signed, unsigned, unsigned), Some(group.0)))
}

const fn atomic(atomic: Atomic) -> Meaning {
    Meaning::Atomic(atomic)
}

const SUM: [Op; 3] = [Op::GroupNonUniformFAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd];
const PRODUCT: [Op; 3] = [Op::GroupNonUniformFMul, Op::GroupNonUniformIMul, Op::GroupNonUniformIMul];
const MINIMUM: [Op; 3] = [Op::GroupNonUniformFMin, Op::GroupNonUniformSMin, Op::GroupNonUniformUMin];
const MAXIMUM: [Op; 3] = [Op::GroupNonUniformFMax, Op::GroupNonUniformSMax, Op::GroupNonUniformUMax];
const AND: [Op; 3] = [Op::GroupNonUniformBitwiseAnd; 3];
const OR: [Op; 3] = [Op::GroupNonUniformBitwiseOr; 3];
const XOR: [Op; 3] = [Op::GroupNonUniformBitwiseXor; 3];
const REDUCE: GroupOperation = GroupOperation::Reduce;
const PREFIX: GroupOperation = GroupOperation::ExclusiveScan;

const GROUP_MEMORY: u32 = MemorySemantics::AcquireRelease.0 | MemorySemantics::WorkgroupMemory.0;
const DEVICE_MEMORY: u32 =
    MemorySemantics::AcquireRelease.0 | MemorySemantics::UniformMemory.0 | MemorySemantics::ImageMemory.0;

const FLOAT3: Ty = Base::Float.vector(3);
const UINT3: Ty = Base::Uint.vector(3);

macro_rules! intrinsics {
    ($($name:literal $fewest:literal $(..= $most:literal)? => $meaning:expr;)*) => {
        pub(super) static INTRINSICS: &[Intrinsic] =
            &[$(Intrinsic { name: $name, counts: ($fewest, ($($most,)? $fewest,).0), meaning: $meaning },)*];
    };
}

intrinsics! {
    "abs" 1 => Each(Number, Formula(math::abs));
    "acos" 1 => standard(Single, Std::Acos);
    "all" 1 => Custom(|front, given| math::gather(front, Op::All, given[0]));
    "and" 2 => Custom(|front, given| front.each_boolean(Operator::And, [given[0], given[1]]));
    "any" 1 => Custom(|front, given| math::gather(front, Op::Any, given[0]));
    "asdouble" 2 => Each(Only(Base::Uint), Formula(math::asdouble));
    "asfloat" 1 => Custom(|front, given| math::reinterpret(front, given[0], Base::Float));
    "asfloat16" 1 => Custom(|front, given| math::reinterpret(front, given[0], Base::Float16));
    "asin" 1 => standard(Single, Std::Asin);
    "asint" 1 => Custom(|front, given| math::reinterpret(front, given[0], Base::Int));
    "asint16" 1 => Custom(|front, given| math::reinterpret(front, given[0], Base::Int16));
    "asuint" 1..=3 => Custom(math::asuint);
    "asuint16" 1 => Custom(|front, given| math::reinterpret(front, given[0], Base::Uint16));
    "atan" 1 => standard(Single, Std::Atan);
    "atan2" 2 => standard(Single, Std::Atan2);
    "ceil" 1 => standard(Float, Std::Ceil);
    "clamp" 3 => by_class(Std::FClamp, Std::SClamp, Std::UClamp);
    "clip" 1 => Custom(math::clip);
    "cos" 1 => standard(Single, Std::Cos);
    "cosh" 1 => standard(Single, Std::Cosh);
    "countbits" 1 => Each(Integer, Formula(math::countbits));
    "cross" 2 => Custom(math::cross);
    "ddx" 1 => derivative(Op::DPdx);
    "ddx_coarse" 1 => derivative(Op::DPdxCoarse);
    "ddx_fine" 1 => derivative(Op::DPdxFine);
    "ddy" 1 => derivative(Op::DPdy);
    "ddy_coarse" 1 => derivative(Op::DPdyCoarse);
    "ddy_fine" 1 => derivative(Op::DPdyFine);
    "degrees" 1 => standard(Single, Std::Degrees);
    "determinant" 1 => Custom(math::determinant);
    "distance" 2 => Custom(|front, given| math::measure(front, Std::Distance, given));
    "dot" 2 => Custom(math::dot);
    "exp" 1 => standard(Single, Std::Exp);
    "exp2" 1 => standard(Single, Std::Exp2);
    "f16tof32" 1 => Each(Only(Base::Uint), Formula(math::f16tof32));
    "f32tof16" 1 => Each(Only(Base::Float), Formula(math::f32tof16));
    "faceforward" 3 => standard(Float, Std::FaceForward);
    "firstbithigh" 1 => Each(Integer, Formula(math::firstbithigh));
    "firstbitlow" 1 => Each(Integer, Formula(math::firstbitlow));
    "floor" 1 => standard(Float, Std::Floor);
    "fma" 3 => standard(Float, Std::Fma);
    "fmod" 2 => Each(Float, Core(Op::FRem));
    "frac" 1 => standard(Float, Std::Fract);
    "frexp" 2 => Custom(|front, given| math::decompose(front, Std::FrexpStruct, given));
    "fwidth" 1 => derivative(Op::Fwidth);
    "isfinite" 1 => Each(Float, Formula(math::isfinite));
    "isinf" 1 => Each(Float, Test(Op::IsInf));
    "isnan" 1 => Each(Float, Test(Op::IsNan));
    "isnormal" 1 => Each(Float, Formula(math::isnormal));
    "ldexp" 2 => Each(Single, Formula(math::ldexp));
    "length" 1 => Custom(|front, given| math::measure(front, Std::Length, given));
    "lerp" 3 => standard(Float, Std::FMix);
    "log" 1 => standard(Single, Std::Log);
    "log10" 1 => Each(Single, Formula(math::log10));
    "log2" 1 => standard(Single, Std::Log2);
    "mad" 3 => Each(Number, Formula(math::mad));
    "max" 2 => by_class(Std::NMax, Std::SMax, Std::UMax);
    "min" 2 => by_class(Std::NMin, Std::SMin, Std::UMin);
    "modf" 2 => Custom(|front, given| math::decompose(front, Std::ModfStruct, given));
    "mul" 2 => Custom(math::mul);
    "normalize" 1 => standard(Float, Std::Normalize);
    "or" 2 => Custom(|front, given| front.each_boolean(Operator::Or, [given[0], given[1]]));
    "pow" 2 => standard(Single, Std::Pow);
    "printf" 1..=64 => Custom(vulkan::printf);
    "radians" 1 => standard(Single, Std::Radians);
    "rcp" 1 => Each(Float, Formula(math::rcp));
    "reflect" 2 => standard(Float, Std::Reflect);
    "refract" 3 => Custom(math::refract);
    "reversebits" 1 => Each(Integer, Formula(math::reversebits));
    "round" 1 => standard(Float, Std::RoundEven);
    "rsqrt" 1 => standard(Float, Std::InverseSqrt);
    "saturate" 1 => Each(Float, Formula(math::saturate));
    "select" 3 => Custom(|front, given| front.select(given[0], given[1], given[2]));
    "sign" 1 => Each(Number, Formula(math::sign));
    "sin" 1 => standard(Single, Std::Sin);
    "sincos" 3 => Custom(math::sincos);
    "sinh" 1 => standard(Single, Std::Sinh);
    "smoothstep" 3 => standard(Float, Std::SmoothStep);
    "sqrt" 1 => standard(Float, Std::Sqrt);
    "step" 2 => standard(Float, Std::Step);
    "tan" 1 => standard(Single, Std::Tan);
    "tanh" 1 => standard(Single, Std::Tanh);
    "transpose" 1 => Custom(|front, given| front.transpose(given[0]));
    "trunc" 1 => standard(Float, Std::Trunc);

    "AllMemoryBarrier" 0 => Barrier(Scope::Device.0, DEVICE_MEMORY | GROUP_MEMORY, false);
    "AllMemoryBarrierWithGroupSync" 0 => Barrier(Scope::Device.0, DEVICE_MEMORY | GROUP_MEMORY, true);
    "DeviceMemoryBarrier" 0 => Barrier(Scope::Device.0, DEVICE_MEMORY, false);
    "DeviceMemoryBarrierWithGroupSync" 0 => Barrier(Scope::Device.0, DEVICE_MEMORY, true);
    "GroupMemoryBarrier" 0 => Barrier(Scope::Workgroup.0, GROUP_MEMORY, false);
    "GroupMemoryBarrierWithGroupSync" 0 => Barrier(Scope::Workgroup.0, GROUP_MEMORY, true);

    "InterlockedAdd" 2..=3 => atomic(Atomic::Add);
    "InterlockedAnd" 2..=3 => atomic(Atomic::And);
    "InterlockedCompareExchange" 4 => atomic(Atomic::CompareExchange);
    "InterlockedCompareStore" 3 => atomic(Atomic::CompareExchange);
    "InterlockedExchange" 2..=3 => atomic(Atomic::Exchange);
    "InterlockedMax" 2..=3 => atomic(Atomic::Max);
    "InterlockedMin" 2..=3 => atomic(Atomic::Min);
    "InterlockedOr" 2..=3 => atomic(Atomic::Or);
    "InterlockedXor" 2..=3 => atomic(Atomic::Xor);

    "CheckAccessFullyMapped" 1 => Each(Only(Base::Uint), Test(Op::ImageSparseTexelsResident));
    "EvaluateAttributeAtCentroid" 1 => Custom(|front, given| front.interpolate(Std::InterpolateAtCentroid, given));
    "EvaluateAttributeCentroid" 1 => Custom(|front, given| front.interpolate(Std::InterpolateAtCentroid, given));
    "EvaluateAttributeAtSample" 2 => Custom(|front, given| front.interpolate(Std::InterpolateAtSample, given));
    "EvaluateAttributeSnapped" 2 => Custom(|front, given| front.interpolate(Std::InterpolateAtOffset, given));
    "GetAttributeAtVertex" 2 => Custom(|front, given| front.attribute_at_vertex(given[0], given[1]));
    "IsHelperLane" 0 => Custom(|front, _| Ok(front.effect(Op::IsHelperInvocationEXT, Ty::BOOL, &[])));
    "NonUniformResourceIndex" 1 => Custom(vulkan::non_uniform);
    "DispatchMesh" 4 => Custom(vulkan::dispatch_mesh);
    "SetMeshOutputCounts" 2 => Custom(vulkan::set_mesh_output_counts);

    "WaveActiveAllEqual" 1 => Each(Any, Formula(waves::all_equal));
    "WaveActiveAllTrue" 1 => Custom(|front, given| waves::vote(front, Op::GroupNonUniformAll, given[0]));
    "WaveActiveAnyTrue" 1 => Custom(|front, given| waves::vote(front, Op::GroupNonUniformAny, given[0]));
    "WaveActiveBallot" 1 => Custom(|front, given| waves::ballot(front, given[0]));
    "WaveActiveBitAnd" 1 => across(Integer, AND, REDUCE);
    "WaveActiveBitOr" 1 => across(Integer, OR, REDUCE);
    "WaveActiveBitXor" 1 => across(Integer, XOR, REDUCE);
    "WaveActiveCountBits" 1 => Custom(|front, given| waves::count_bits(front, REDUCE, given[0]));
    "WaveActiveMax" 1 => across(Number, MAXIMUM, REDUCE);
    "WaveActiveMin" 1 => across(Number, MINIMUM, REDUCE);
    "WaveActiveProduct" 1 => across(Number, PRODUCT, REDUCE);
    "WaveActiveSum" 1 => across(Number, SUM, REDUCE);
    "WaveGetLaneCount" 0 => Input(BuiltIn::SubgroupSize, Ty::UINT);
    "WaveGetLaneIndex" 0 => Input(BuiltIn::SubgroupLocalInvocationId, Ty::UINT);
    "WaveIsFirstLane" 0 => Custom(|front, _| Ok(front.wave(Op::GroupNonUniformElect, Ty::BOOL, None, &[])));
    "WaveMatch" 1 => Custom(waves::partition);
    "WaveMultiPrefixBitAnd" 2 => Custom(|front, given| waves::multi_prefix(front, AND, given));
    "WaveMultiPrefixBitOr" 2 => Custom(|front, given| waves::multi_prefix(front, OR, given));
    "WaveMultiPrefixBitXor" 2 => Custom(|front, given| waves::multi_prefix(front, XOR, given));
    "WaveMultiPrefixProduct" 2 => Custom(|front, given| waves::multi_prefix(front, PRODUCT, given));
    "WaveMultiPrefixSum" 2 => Custom(|front, given| waves::multi_prefix(front, SUM, given));
    "WavePrefixCountBits" 1 => Custom(|front, given| waves::count_bits(front, PREFIX, given[0]));
    "WavePrefixProduct" 1 => across(Number, PRODUCT, PREFIX);
    "WavePrefixSum" 1 => across(Number, SUM, PREFIX);
    "WaveReadLaneAt" 2 => Custom(|front, given| waves::read_lane(front, Op::GroupNonUniformShuffle, given));
    "WaveReadLaneFirst" 1 => Custom(|front, given| waves::read_lane(front, Op::GroupNonUniformBroadcastFirst, given));
    "QuadReadAcrossX" 1 => Custom(|front, given| waves::swap(front, given[0], 0));
    "QuadReadAcrossY" 1 => Custom(|front, given| waves::swap(front, given[0], 1));
    "QuadReadAcrossDiagonal" 1 => Custom(|front, given| waves::swap(front, given[0], 2));
    "QuadReadLaneAt" 2 => Custom(|front, given| waves::read_lane(front, Op::GroupNonUniformQuadBroadcast, given));

    "AcceptHitAndEndSearch" 0 => Custom(|front, _| Ok(front.effect(Op::TerminateRayKHR, Ty::VOID, &[])));
    "CallShader" 2 => Custom(rays::call_shader);
    "DispatchRaysDimensions" 0 => Input(BuiltIn::LaunchSizeKHR, UINT3);
    "DispatchRaysIndex" 0 => Input(BuiltIn::LaunchIdKHR, UINT3);
    "GeometryIndex" 0 => Input(BuiltIn::RayGeometryIndexKHR, Ty::UINT);
    "HitKind" 0 => Input(BuiltIn::HitKindKHR, Ty::UINT);
    "IgnoreHit" 0 => Custom(|front, _| Ok(front.effect(Op::IgnoreIntersectionKHR, Ty::VOID, &[])));
    "InstanceID" 0 => Input(BuiltIn::InstanceCustomIndexKHR, Ty::UINT);
    "InstanceIndex" 0 => Input(BuiltIn::InstanceId, Ty::UINT);
    "ObjectRayDirection" 0 => Input(BuiltIn::ObjectRayDirectionKHR, FLOAT3);
    "ObjectRayOrigin" 0 => Input(BuiltIn::ObjectRayOriginKHR, FLOAT3);
    "ObjectToWorld" 0 => Custom(|front, _| rays::transposed(front, BuiltIn::ObjectToWorldKHR));
    "ObjectToWorld3x4" 0 => Custom(|front, _| rays::transposed(front, BuiltIn::ObjectToWorldKHR));
    "ObjectToWorld4x3" 0 => Input(BuiltIn::ObjectToWorldKHR, rays::TRANSFORM);
    "PrimitiveIndex" 0 => Input(BuiltIn::PrimitiveId, Ty::UINT);
    "RayFlags" 0 => Input(BuiltIn::IncomingRayFlagsKHR, Ty::UINT);
    "RayTCurrent" 0 => Input(BuiltIn::RayTmaxKHR, Ty::FLOAT);
    "RayTMin" 0 => Input(BuiltIn::RayTminKHR, Ty::FLOAT);
    "ReportHit" 3 => Custom(rays::report_hit);
    "TraceRay" 8 => Custom(rays::trace_ray);
    "WorldRayDirection" 0 => Input(BuiltIn::WorldRayDirectionKHR, FLOAT3);
    "WorldRayOrigin" 0 => Input(BuiltIn::WorldRayOriginKHR, FLOAT3);
    "WorldToObject" 0 => Custom(|front, _| rays::transposed(front, BuiltIn::WorldToObjectKHR));
    "WorldToObject3x4" 0 => Custom(|front, _| rays::transposed(front, BuiltIn::WorldToObjectKHR));
    "WorldToObject4x3" 0 => Input(BuiltIn::WorldToObjectKHR, rays::TRANSFORM);

    "vk::RawBufferLoad" 1..=2 => Generic(vulkan::raw_load);
    "vk::RawBufferStore" 2..=3 => Generic(vulkan::raw_store);
    "vk::ReadClock" 1 => Custom(vulkan::read_clock);
    "vk::ext_execution_mode" 1..=8 => Custom(vulkan::execution_mode);
    "vk::reinterpret_pointer_cast" 1 => Generic(vulkan::pointer_cast);
    "vk::static_pointer_cast" 1 => Generic(vulkan::pointer_cast);
}

pub(super) static CONSTANTS: &[(&str, u32)] = &[
    ("RAY_FLAG_NONE", 0),
    ("RAY_FLAG_FORCE_OPAQUE", 0x1),
    ("RAY_FLAG_FORCE_NON_OPAQUE", 0x2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 0x4),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 0x8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40),
    ("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("COMMITTED_NOTHING", 0),
    ("COMMITTED_TRIANGLE_HIT", 1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 0xfe),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 0xff),
    ("vk::CrossDeviceScope", 0),
    ("vk::DeviceScope", 1),
    ("vk::WorkgroupScope", 2),
    ("vk::SubgroupScope", 3),
    ("vk::InvocationScope", 4),
    ("vk::QueueFamilyScope", 5),
];

/// How some names start that HLSL has and this compile does not, and what to say about each.
pub(super) static MISSING: &[(&str, &str)] = &[
    ("float16_t int16_t uint16_t", "16-bit types must be enabled, as by `-enable-16bit-types`"),
    ("tex1D tex2D tex3D texCUBE", "Direct3D 9's sampling is not supported: use a texture's `Sample` methods"),
    ("RasterizerOrdered", "rasterizer-ordered views are not supported"),
    ("FeedbackTexture", "sampler feedback is not supported: Vulkan does not have it"),
    ("SpirvType SpirvOpaqueType SampledTexture ext_result_id ext_type", "this part of `vk` is not supported"),
    ("ProcessTri ProcessQuad Process2D ProcessIsoline", "the helpers for tessellation factors are not supported"),
    ("GetRenderTargetSample abort errorf noise", "this intrinsic is not supported: Vulkan has nothing like it"),
    ("InterlockedCompareExchangeFloat InterlockedCompareStoreFloat", "Vulkan can compare and exchange only integers"),
];
