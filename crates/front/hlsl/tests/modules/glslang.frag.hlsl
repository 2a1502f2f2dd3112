// options: glslang 2018
// 1 × OpMemberDecorate %Inner 1 Offset 4
// 1 × OpMemberDecorate %Block 1 Offset 32
// 1 × OpMemberDecorate %Block 3 Offset 68
// 1 × OpMemberDecorate %_Global 1 Offset 16
// 1 × %first Binding 0
// 1 × %second Binding 0
// 1 × %third DescriptorSet 2
// 1 × %pair_0 Location 1
struct Inner { float a; float3 b; float c; };
cbuffer Block { Inner inner; float after; float pair[2]; float packed; };
float loose;
float3 aligned;
Texture2D first, second;
layout(set = 2, binding = 1) Texture2D third;
struct Input { float pair[2]; };

float4 main(Input input) : COLOR { return after + loose + input.pair[1]; }
