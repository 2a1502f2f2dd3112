// `align` can only raise an alignment. With no packing named it is ignored, and an offset moves up.
// 1 × OpMemberDecorate %Packed 1 Offset 64
// 1 × OpMemberDecorate %Packed 2 Offset 72
// 1 × OpMemberDecorate %Loose 1 Offset 16
// 1 × OpMemberDecorate %Loose 2 Offset 28
#version 450
layout(binding = 0, std430) buffer Packed { float a; layout(align = 64) float b; layout(align = 4) vec2 c; };
layout(binding = 1) buffer Loose { float d; layout(offset = 4) vec3 e; layout(align = 64) float f; };

void main() {}
