// A write through a temporary `readonly` reference is a warning, and only the block that is never written stays `NonWritable`.
// 0 × OpMemberDecorate %Written 0 NonWritable
// 1 × OpMemberDecorate %Read 0 NonWritable
#version 460
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference) readonly buffer Written { float x; };
layout(buffer_reference) readonly buffer Read { float x; };
layout(push_constant) uniform Push { uvec2 to; Read from; };

void main() { Written(to).x = from.x; }
