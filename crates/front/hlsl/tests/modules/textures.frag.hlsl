// options: optimized
// 1 × OpImageSampleImplicitLod ConstOffset
// 1 × OpImageSampleDrefExplicitLod Lod
// 1 × OpImageSparseSampleExplicitLod Grad|MinLod
// 1 × OpImageGather ConstOffsets
// 1 × OpImageFetch Sample
// 1 × OpImageQuerySamples
// 1 × OpImageQueryLevels
// 1 × OpImageTexelPointer
// 1 × OpTypeImage Rgba8
// 1 × OpCapability SampledImageArrayNonUniformIndexing
// 1 × OpDecorate %out_var_SV_Target2 Location 2
// 1 × OpDecorate %in_var_INDEX Flat
// 1 × InterpolateAtSample
// 1 × PerVertexKHR
// 1 × OpExecutionMode DepthGreater
Texture2D textures[];
Texture2DArray<float> shadows;
Texture2DMS<float4> resolved;
RWTexture2D<uint> counts;
[[vk::image_format("rgba8")]] RWTexture2D<float4> canvas;
SamplerState smooth;
SamplerComparisonState compare;

float4 shifted(uint index, float2 uv, int2 offset) { return textures[index].Sample(smooth, uv, offset); }
void paint(RWTexture2D<float4> target, uint2 at) { target[at].yz += 1; }

float4 main(float2 uv : UV, uint index : INDEX, nointerpolation float corner : CORNER, out float depth : SV_DepthGreaterEqual) : SV_Target2 {
    uint status, width, height, levels;
    float4 sum = shifted(NonUniformResourceIndex(index), uv, int2(1, 0));
    sum += shadows.SampleCmpLevelZero(compare, float3(uv, 1), 0.5);
    sum += textures[0].SampleGrad(smooth, uv, uv, uv, 0, 1.0, status) * CheckAccessFullyMapped(status);
    sum += textures[0].GatherGreen(smooth, uv, int2(0, 1), int2(1, 0), int2(1, 1), int2(2, 2));
    sum += resolved.sample[index][uv] + resolved.GetSamplePosition(index).x;
    textures[0].GetDimensions(1, width, height, levels);
    RWTexture2D<uint> local = counts;
    InterlockedAdd(local[uv], levels);
    paint(canvas, uv);
    depth = EvaluateAttributeAtSample(uv.y, index) + GetAttributeAtVertex(corner, 1);
    return sum;
}
