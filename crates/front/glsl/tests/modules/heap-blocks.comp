// Data has the scalar layout: `m` is at 1024 + 4, with rows 12 bytes apart, and `on` after its 24 bytes.
// Then `wide` starts at 128, and `tail` at 384 + 8 + 16, since a struct is padded to its alignment.
// 1 × OpConstant %uint 1028
// 1 × OpConstant %uint 1040
// 1 × OpConstant %uint 1052
// 1 × OpConstant %uint 1280
// 1 × OpConstant %uint 1432
// 1 × OpTranspose
// 2 × OpBufferPointerEXT
// 1 × BuiltIn SamplerHeapEXT
#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_structured_descriptor_heap : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require

layout(push_constant) uniform Push { uint start; } push;
layout(buffer_type, std430) buffer Results { vec4 all[]; };
layout(buffer_type) uniform Settings { vec2 scale; };
struct Pair { double a; float b; };
struct Material { vec2 tint; texture2D color; Settings settings; };

layout(heap_offset = 1024) resourceheap Fixed {
    uint count;
    layout(row_major) mat3x2 m;
    bool on;
    layout(descriptor_size = 128, r32f) image2D wide[2];
    layout(buffer_reference) buffer { float x; } far;
    Pair pair;
    float tail;
} heap;
layout(heap_offset = push.start) resourceheap Moving { Results results; Material materials[]; };
samplerheap Samplers { sampler samplers[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    Pair pair = heap.pair;
    vec2 at = heap.m[i] * materials[nonuniformEXT(i)].settings.scale * float(pair.a);
    if (heap.on) imageStore(heap.wide[1], ivec2(at), vec4(heap.tail + heap.far.x));
    results.all[i] = textureLod(sampler2D(materials[i].color, samplers[2]), at, 0.0);
}
