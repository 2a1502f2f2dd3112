// The subgroup operations that HLSL lacks.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uvec4 words[16][6]; };

void main() {
    uint at = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, value = at * at + 3u;
    uvec4 ballot = subgroupBallot(value % 3u == 1u);
    words[at][0] = uvec4(subgroupBallotBitCount(ballot), subgroupBallotInclusiveBitCount(ballot),
                         subgroupBallotExclusiveBitCount(ballot), subgroupBallotBitCount(uvec4(~0u)));
    words[at][1] = uvec4(subgroupBallotFindLSB(ballot), subgroupBallotFindMSB(ballot), subgroupInverseBallot(ballot),
                         subgroupBallotBitExtract(ballot, 2u));
    words[at][2] = uvec4(gl_SubgroupEqMask.x, gl_SubgroupGeMask.x, gl_SubgroupGtMask.x, gl_SubgroupLeMask.x);
    words[at][3] = gl_SubgroupLtMask | gl_SubgroupGeMask.yzwy;
    uint up = subgroupShuffleUp(value, 1u), down = subgroupShuffleDown(value, 1u);
    words[at][4] = uvec4(subgroupShuffleXor(value, 1u), lane > 0u ? up : 0u, lane < 3u ? down : 0u, subgroupInclusiveAdd(value));
    words[at][5] = uvec4(subgroupXor(bvec2(value > 9u, true)), subgroupAllEqual(uvec2(1u, at / 8u)), subgroupAnd(int(value) | -4));
}
