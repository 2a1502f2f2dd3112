// flags: --target-env vulkan1.1 --msl-ios --msl-version 2.2 --msl-quad-subgroups
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint values[8]; } data;

void main() {
    uint value = data.values[gl_LocalInvocationIndex];
    data.values[gl_LocalInvocationIndex] = subgroupShuffleXor(value, 1) + subgroupBallot(value > 1).x + gl_SubgroupSize;
}
