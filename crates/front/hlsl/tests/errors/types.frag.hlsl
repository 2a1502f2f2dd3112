struct Light { float3 color; };
cbuffer Fog {
    float4 tint : packoffset(c0);
    float density : packoffset(c0.z);
    float3 far : packoffset(c1.z);
};
StructuredBuffer<uint> counts;
StructuredBuffer<int2x2> grids;
const float gain = 2;

float4 main(float2 uv : UV, float lone, uint id : SV_Identity) : SV_Target {
    float3 wide = uv;
    float2 narrow = tint;
    float4 few = float4(uv, 1);
    int values[2] = { 1, 2, 3 };
    values[2] = 1 << 0.5;
    tint.x = 1;
    counts[0] = uv.xx = 0;
    InterlockedAdd(values[0], 1);
    bool2 both = uv > 0 && uv < 1;
    Light light = 1;
    return cross(uv) + (uv > 0 ? 1 : 0).x;
}
