// flags: --target-env vulkan1.1
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { int values[16]; ivec4 results[16][3]; } data;

void main() {
    uint at = gl_LocalInvocationIndex;
    int value = data.values[at] - 3;
    data.results[at][0] = ivec4(subgroupExclusiveAdd(value), subgroupClusteredAdd(value, 2), subgroupClusteredMax(value, 4), subgroupQuadSwapDiagonal(value));
    data.results[at][1] = ivec4(subgroupAllEqual(value), subgroupXor(value > 0), gl_SubgroupGtMask.x, gl_SubgroupID);
    if (at % 3 != 0) {
        data.results[at][2] = ivec4(subgroupInclusiveMin(value), subgroupExclusiveAnd(value), subgroupBallotInclusiveBitCount(subgroupBallot(value < 0)), subgroupElect());
    }
}
