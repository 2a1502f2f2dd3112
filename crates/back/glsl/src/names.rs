//! The names that GLSL keeps for itself. A variable would hide a built-in function, so those count too.

/// Each has a space on both sides.
const WORDS: &str = " \
    abs acos acosh active all allInvocations allInvocationsEqual any anyInvocation asin asinh asm atan atanh atomicAdd \
    atomicAnd atomicCompSwap atomicCounter atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicXor \
    atomic_uint attribute barrier bitCount bitfieldExtract bitfieldInsert bitfieldReverse bool break buffer case cast \
    ceil centroid clamp class coherent common const continue controlBarrier coopMatLoad coopMatMulAdd coopMatStore \
    coopmat cos cosh cross dFdx dFdxCoarse dFdxFine dFdy dFdyCoarse dFdyFine default defined degrees demote determinant \
    devicecoherent discard distance do dot double doubleBitsToInt64 doubleBitsToUint64 else EmitStreamVertex EmitVertex \
    EndPrimitive EndStreamPrimitive enum equal exp exp2 extern external faceforward false filter findLSB findMSB fixed \
    flat float float16BitsToInt16 float16BitsToUint16 floatBitsToInt floatBitsToUint floor fma for fract frexp ftransform \
    fwidth fwidthCoarse fwidthFine goto greaterThan greaterThanEqual groupMemoryBarrier half highp if imageLoad \
    imageSamples imageSize imageStore imulExtended in inline inout input int int16BitsToFloat16 int64BitsToDouble \
    intBitsToFloat interface interpolateAtCentroid interpolateAtOffset interpolateAtSample invariant inverse inversesqrt \
    isinf isnan layout ldexp length lessThan lessThanEqual log log2 long lowp main matrixCompMult max mediump \
    memoryBarrier memoryBarrierAtomicCounter memoryBarrierBuffer memoryBarrierImage memoryBarrierShared min mix mod modf \
    namespace noinline noise1 noise2 noise3 noise4 nonprivate noperspective normalize not notEqual out outerProduct output \
    pack16 pack32 pack64 packDouble2x32 packFloat2x16 packHalf2x16 packInt2x32 packSnorm2x16 packSnorm4x8 packUint2x32 \
    packUnorm2x16 packUnorm4x8 packed partition patch pow precise precision public queuefamilycoherent radians readonly \
    reflect refract resource restrict return round roundEven row_major sample sampler samplerShadow shadercallcoherent \
    shared short sign sin sinh sizeof smooth smoothstep sqrt static step struct subgroupcoherent subpassLoad subroutine \
    superp switch tan tanh template terminateInvocation texelFetch texelFetchOffset texture textureGather \
    textureGatherOffset textureGatherOffsets textureGrad textureGradOffset textureLod textureLodOffset textureOffset \
    textureProj textureProjGrad textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset \
    textureQueryLevels textureQueryLod textureSamples textureSize this transpose true trunc typedef uaddCarry uint \
    uint16BitsToFloat16 uint64BitsToDouble uintBitsToFloat umulExtended uniform union unpack16 unpack32 unpack8 \
    unpackDouble2x32 unpackFloat2x16 unpackHalf2x16 unpackInt2x32 unpackSnorm2x16 unpackSnorm4x8 unpackUint2x32 \
    unpackUnorm2x16 unpackUnorm4x8 unsigned using usubBorrow varying void volatile VULKAN while workgroupcoherent \
    writeonly ";

const PREFIXES: [&str; 5] = ["gl_", "GL_", "SPIRV_CROSS_", "SPIRV_Cross_", "imageAtomic"];
/// Extensions add types, qualifiers and functions with these.
const SUFFIXES: [&str; 8] = ["ARB", "EXT", "KHR", "NV", "AMD", "OES", "ARM", "QCOM"];

/// What may stand before the name of a family of types.
const TYPE_PREFIXES: [&str; 18] =
    ["", "b", "d", "f", "h", "i", "u", "f16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];
const TYPE_FAMILIES: [&str; 6] = ["vec", "mat", "sampler", "texture", "image", "subpassInput"];
/// What may follow it, in any number.
const TYPE_PARTS: [&str; 15] =
    ["1D", "2D", "3D", "2", "3", "4", "x", "Cube", "Rect", "Buffer", "MS", "Array", "Shadow", "Lod", "Proj"];

pub(crate) fn is_reserved(name: &str) -> bool {
    let is_subgroup_function =
        || name.strip_prefix("subgroup").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_sized_scalar =
        || name.ends_with("_t") && ["int", "uint", "float", "bfloat"].iter().any(|it| name.starts_with(it));
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.starts_with(char::is_lowercase) && SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || is_subgroup_function()
        || is_sized_scalar()
        || is_type(name)
        || scoria_text::is_listed(WORDS, name)
}

fn is_type(name: &str) -> bool {
    let after_prefix = TYPE_PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix));
    let mut after_family =
        after_prefix.flat_map(|rest| TYPE_FAMILIES.iter().filter_map(|family| rest.strip_prefix(family)));
    after_family.any(|mut rest| {
        let is_bare = rest.is_empty();
        while let Some(shorter) = TYPE_PARTS.iter().find_map(|part| rest.strip_prefix(part)) {
            rest = shorter;
        }
        rest.is_empty() && (!is_bare || name.ends_with("subpassInput"))
    })
}
