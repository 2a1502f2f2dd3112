// to: opencl-O
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, r32ui) uniform uimage2D counts;
layout(binding = 2) buffer Sums { double sum; } sums[2];

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float red = textureLod(source, vec2(at) / textureSize(source, 0), 0.0).r;
    imageStore(counts, at, imageLoad(counts, at) + 1);
    sums[gl_WorkGroupID.x].sum = subgroupAdd(red);
}
