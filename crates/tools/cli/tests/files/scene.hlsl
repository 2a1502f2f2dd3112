#include "Common\tint.HLSLI"

cbuffer Scene : register(b1) { float4x4 project; float weights[2]; float bias; };
Texture2D albedo : register(t2);
SamplerState smooth : register(s3, space1);
StructuredBuffer<float> scales : register(t4);
RWBuffer<float> marks : register(u5);

float4 VSMain(float4 place : POSITION) : SV_Position { return mul(project, place) + bias; }

float4 PSMain(float4 place : SV_Position) : SV_Target {
    marks[0] = place;
    return tinted(albedo.Sample(smooth, place.xy)) * scales[0];
}
