//! The names that HLSL keeps for itself, with those of the functions that the output may call.

/// Each has a space on both sides.
const WORDS: &str = " \
    abort abs acos all and any asdouble asfloat asfloat16 asin asint asint16 asm asm_fragment asuint asuint16 atan atan2 \
    auto break case catch cbuffer ceil centroid char clamp class clip column_major compile compile_fragment const \
    const_cast continue cos cosh countbits cross ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine default defined degrees \
    delete determinant discard distance do dot dst dynamic_cast else enum exp exp2 explicit export extern f16tof32 \
    f32tof16 faceforward false firstbithigh firstbitlow floor fma fmod for frac frexp friend fwidth fxgroup \
    globallycoherent goto groupshared if in indices inline inout interface isfinite isinf isnan ldexp length lerp line \
    lineadj linear lit log log10 log2 long mad main matrix max min modf mul mutable namespace new nointerpolation noise \
    noperspective normalize operator or out packoffset pass payload pixelfragment pixelshader point pow precise primitives \
    printf private protected public radians rcp reflect refract register reinterpret_cast return reversebits round \
    row_major rsqrt sample sampler sampler1D sampler2D sampler3D samplerCUBE sampler_state saturate select shared short \
    sign signed sin sincos sinh sizeof smoothstep snorm sqrt stateblock stateblock_state static static_cast step string \
    struct switch tan tanh tbuffer technique technique10 technique11 template texture texture1D texture2D texture3D \
    textureCUBE this throw transpose triangle triangleadj true trunc try typedef typename uniform union unorm unsigned \
    using vector vertexfragment vertexshader vertices virtual vk void volatile while \
    AppendStructuredBuffer BlendState Buffer ByteAddressBuffer CompileShader ComputeShader ConstantBuffer \
    ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader GeometryShader HullShader Hullshader InputPatch \
    IsHelperLane LineStream NULL NonUniformResourceIndex OutputPatch PixelShader PointStream RasterizerState RayDesc \
    RayQuery RaytracingAccelerationStructure RenderTargetView SamplerComparisonState SamplerState StructuredBuffer \
    SubpassInput SubpassInputMS Texture Texture3D TextureBuffer TriangleStream VertexShader ";

const PREFIXES: [&str; 18] = [
    "SPIRV_CROSS_",
    "SPIRV_Cross_",
    "SV_",
    "Texture1D",
    "Texture2D",
    "TextureCube",
    "RW",
    "RasterizerOrdered",
    "Interlocked",
    "WaveActive",
    "WavePrefix",
    "WaveRead",
    "WaveGet",
    "WaveIs",
    "QuadRead",
    "AllMemoryBarrier",
    "DeviceMemoryBarrier",
    "GroupMemoryBarrier",
];

/// Each may be followed by the size of a vector or a matrix.
const SCALARS: [&str; 21] = [
    "bool",
    "int",
    "uint",
    "dword",
    "half",
    "float",
    "double",
    "min10float",
    "min16float",
    "min12int",
    "min16int",
    "min16uint",
    "int16_t",
    "int32_t",
    "int64_t",
    "uint16_t",
    "uint32_t",
    "uint64_t",
    "float16_t",
    "float32_t",
    "float64_t",
];

pub(crate) fn is_reserved(name: &str) -> bool {
    let is_size = |rest: &str| matches!(rest.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']);
    SCALARS.iter().filter_map(|scalar| name.strip_prefix(scalar)).any(is_size)
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || scoria_text::is_listed(WORDS, name)
}
